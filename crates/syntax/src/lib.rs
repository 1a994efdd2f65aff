//! Turns text into a tree with byte ranges. Knows nothing about what the tree means.
//!
//! hcl-edit builds operators, calls, traversals and `for` expressions. It cannot recover
//! from an error and misreads some valid input, so it never sees source text: the `scanner` cuts
//! a file into blocks, attributes, elements and template parts, checks them, and hands over
//! the `skeleton` of each expression.
//!
//! Offsets have 32 bits, so callers refuse text of 4 GiB or more.

mod change;
mod expr;
mod file;
mod item;
pub mod json;
mod lexer;
mod limits;
mod partial;
mod scanner;
mod search;
mod skeleton;
mod structure;
mod untouched;

pub use text_size::{TextRange, TextSize};

pub use crate::change::TextChange;
pub use crate::expr::{
    BinaryOp, Expr, ExprKind, For, FunctionCall, ObjectItem, Step, StepKind, TemplatePart, UnaryOp,
};
pub use crate::file::{parse, reparse};
pub use crate::lexer::is_identifier;
pub use crate::limits::{MAX_NESTING, MAX_OPERATORS};
pub use crate::partial::PartialExpr;
pub use crate::search::NodesAt;
pub use crate::structure::{Attribute, Block, Body, File, Item, Name, Structure, SyntaxError};

use crate::scanner::Scanner;
use crate::skeleton::Skeleton;

/// Reads one expression as `terraform console` and `-var` do: it may span lines.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    Scanner::new(text, &mut Skeleton::default()).whole_expression()
}

/// Reads a template as `templatefile` does: there are no quotes and no backslash escapes.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    Scanner::new(text, &mut Skeleton::default()).whole_template()
}
