//! `# tfcond:ignore CODE` comments.

use tfcond_model::{Code, Location, Rule};

use crate::{Diagnostic, TextSize};

pub(crate) const DIRECTIVE: &str = "tfcond:ignore";

/// A comment on a rule silences all its failures. One on a value also silences the echo on the rule.
pub(crate) fn applies(diagnostic: &Diagnostic, rule: Option<&Rule>) -> bool {
    let is_silenced = |location: &Location| is_silenced(location, diagnostic.code);
    is_silenced(&diagnostic.location)
        || rule.is_some_and(|rule| {
            is_silenced(&rule.block.header_location()) || is_silenced(&rule.condition_location())
        })
        || diagnostic.is_echo
            && diagnostic.related.iter().all(|related| is_silenced(&related.location))
}

/// Looks at the line that `location` starts on, and at the comment lines right above it.
fn is_silenced(location: &Location, code: Code) -> bool {
    let (line, before) = location.line_and_before();
    let is_comment = |line: &&str| {
        ["#", "//"]
            .iter()
            .any(|opener| line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with(opener))
    };
    let above: usize =
        before.split_inclusive('\n').rev().take_while(is_comment).map(str::len).sum();
    let start = before.len() - above;
    let text = &location.file.text[start..before.len() + line.len()];
    text.match_indices(DIRECTIVE).any(|(offset, _)| {
        let codes = text[offset + DIRECTIVE.len()..].lines().next().unwrap_or_default();
        text[..offset].trim_end_matches([' ', '\t']).ends_with(['#', '/'])
            && codes.split([' ', '\t', ',']).any(|name| name == code.name())
            && !location.file.is_in_string(TextSize::new((start + offset) as u32))
    })
}
