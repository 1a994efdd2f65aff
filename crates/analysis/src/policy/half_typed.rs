//! Tells the mistakes that may be nothing but text that is still being typed.

use tfcond_model::{Code, Diagnostic, Location, Rule};
use tfcond_syntax::Structure;

/// Whether a syntax error in the block that `diagnostic` is about says all there is to say.
pub(super) fn follows_from_syntax_error(diagnostic: &Diagnostic, rule: Option<&Rule>) -> bool {
    // A verdict that comes and goes with each key would be worse than one more entry.
    let is_verdict = rule.is_some_and(|rule| diagnostic.code == rule.kind.failure_code());
    if is_verdict || matches!(diagnostic.code, Code::SyntaxError | Code::LimitExceeded) {
        return false;
    }
    is_unfinished(&diagnostic.location)
        || rule.is_some_and(|rule| is_unfinished(&rule.condition_location()))
}

/// Whether the parser skipped a part of the top-level attribute, or of a block, around `place`.
fn is_unfinished(place: &Location) -> bool {
    let file = &place.file;
    let Some(nodes) = file.syntax.nodes_at(&file.text, place.range.start()) else { return false };
    // Text that is past a limit is not half typed.
    if nodes.item.errors.iter().all(|error| error.is_limit) {
        return false;
    }
    match &nodes.item.structure {
        // Locals have nothing to do with each other, and an unclosed block ends with the last.
        Some(Structure::Block(block)) if block.kind.text == "locals" => {
            let last = block.body.attributes.last();
            block.body.has_gaps && last.is_some_and(|it| it.name.range.start() <= nodes.offset)
        }
        Some(Structure::Block(_)) => nodes.blocks.iter().any(|block| block.body.has_gaps),
        Some(Structure::Attribute(_)) => true,
        None => false,
    }
}
