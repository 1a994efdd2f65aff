//! Rewrites that mend a diagnostic.
//!
//! None is offered in JSON, which has no comments, and would need each expression escaped.

mod cycle;
mod self_reference;
mod silence;
mod substitution;
#[cfg(test)]
mod tests;

use tfcond_model::Location;

pub(crate) use self::cycle::inline_locals;
pub(crate) use self::self_reference::without_self;
pub use self::silence::silencing_fix;

/// The spaces and tabs that start the line of `location`.
fn indentation(location: &Location) -> &str {
    let line = location.line_and_before().0;
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
