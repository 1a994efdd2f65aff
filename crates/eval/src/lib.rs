//! Evaluates expressions against a scope, as Terraform does. Knows nothing of modules or disks.
//!
//! What cannot be computed is unknown, never an error: `can()` would turn our gap into a failure.

mod access;
mod cache;
mod conditional;
mod constant;
mod error;
mod evaluator;
mod expression_budget;
mod for_expr;
mod formats;
mod functions;
mod operators;
pub mod pool;
mod positions;
mod references;
mod regex;
mod release;
mod scope;
mod sections;
mod sharing;
mod step_budget;
mod template;
mod traversal;
mod type_constraint;
mod unicode;

pub use crate::cache::cached;
pub use crate::constant::{Spelt, evaluate_constant, evaluate_edited_constant};
pub use crate::error::{Error, ErrorData, ErrorKind, Misspelling, closest_name};
pub use crate::evaluator::{apply_step, evaluate};
pub use crate::formats::document::ElementRanges;
pub use crate::formats::json::{decode_value as from_json, encode as to_go_json};
pub use crate::formats::outline::{Format, Outline};
pub use crate::functions::{
    Accepts, Arguments, CallError, CallResult, Function, Parameter, find_function, functions,
    resolve_function,
};
pub use crate::references::{Reference, references};
pub use crate::regex::{Pattern, PatternError, parse_pattern};
pub use crate::release::{Basis, Dialect, Feature, Release, Version};
pub use crate::scope::{EnclosingTemplate, FileError, Host, NestedScope, Scope};
pub use crate::sections::{FEWEST_ITEMS, Section, sections};
pub use crate::sharing::{CostlyExpressions, fingerprint};
pub use crate::step_budget::{Cost, StepBudget};
pub use crate::type_constraint::type_constraint;
