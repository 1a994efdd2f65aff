//! How an editor shows the echo of a failure on its rule.

use std::path::Path;

use itertools::Itertools;
use tfcond_model::paths::relative;
use tfcond_model::{Diagnostic, Related, Severity};

use crate::wording::enumerate;

const MOST_PLACES: usize = 3;

/// The severity and the message for an editor, which lists every diagnostic by itself.
///
/// An echo is a hint that points to the failure. VS Code leaves hints out of its Problems panel,
/// and Neovim and Helix count them apart from errors, yet all three show them on the rule.
pub fn in_editor(diagnostic: &Diagnostic) -> (Severity, String) {
    if !diagnostic.is_echo {
        return (diagnostic.severity, diagnostic.message());
    }
    let dir = diagnostic.location.file.path.parent().unwrap_or(Path::new(""));
    let cite = |Related { location, .. }: &Related| {
        format!("{}:{}", relative(&location.file.path, dir), location.line())
    };
    let places = diagnostic.related.iter().map(cite).unique().collect_vec();
    let message = format!("Fails at {}: {}", enumerate(&places, MOST_PLACES), diagnostic.message());
    (Severity::Hint, message)
}
