//! Limits that bound the depth of a tree and the time spent on broken text.

use text_size::TextRange;

use crate::SyntaxError;

/// How deep blocks may nest and, counted apart from them, brackets, conditionals, unary
/// operators and template directives.
pub const MAX_NESTING: usize = 256;

/// How many binary operators and splats may lie between an expression and any of its operands.
pub const MAX_OPERATORS: usize = 1000;

/// How often the parser may fail in one file. Each failure may have read to the end of the file,
/// so a large file is allowed fewer.
pub(crate) fn max_failures(text: &str) -> usize {
    (50_000_000 / text.len().max(1)).clamp(8, 1000)
}

pub(crate) fn too_deep(range: TextRange) -> SyntaxError {
    limit(range, format!("This is nested deeper than tfcond's limit of {MAX_NESTING} levels."))
}

pub(crate) fn too_many_operators(range: TextRange) -> SyntaxError {
    limit(range, format!("This chains more than tfcond's limit of {MAX_OPERATORS} operators."))
}

pub(crate) fn too_many_failures(range: TextRange, text: &str) -> SyntaxError {
    let attempts = max_failures(text);
    let message = format!(
        "The rest of this file is not read: its syntax errors used up tfcond's limit of \
         {attempts} attempts to recover."
    );
    limit(range, message)
}

fn limit(range: TextRange, message: String) -> SyntaxError {
    SyntaxError { message, range, is_limit: true }
}
