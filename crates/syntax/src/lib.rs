//! Turns text into a tree with byte ranges. Knows nothing about what the tree means.

mod expr;
mod structure;

pub use text_size::{TextRange, TextSize};

pub use crate::expr::{
    BinaryOp, Call, Expr, ExprKind, For, ObjectItem, Step, StepKind, TemplatePart, UnaryOp,
};
pub use crate::structure::{Attribute, Block, Body, File, Item, Name, Structure, SyntaxError};
