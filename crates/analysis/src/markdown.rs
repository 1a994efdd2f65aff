//! Markdown in which the user's text stays text.

use itertools::Itertools;

/// Plain text, on one line.
pub(crate) fn text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let line = text.split_whitespace().join(" ");
    let is_word_at = |index: Option<usize>| {
        index.and_then(|it| line.as_bytes().get(it)).is_some_and(u8::is_ascii_alphanumeric)
    };
    for (index, character) in line.char_indices() {
        let is_special = match character {
            // Inside a word it is no emphasis, and some editors show the backslash.
            '_' => !is_word_at(index.checked_sub(1)) || !is_word_at(Some(index + 1)),
            '#' | '-' | '+' | '=' => index == 0,
            _ => "\\`*[]<>|~&$".contains(character),
        };
        escaped.extend(is_special.then_some('\\'));
        escaped.push(if character.is_control() { char::REPLACEMENT_CHARACTER } else { character });
    }
    escaped
}

/// Inline code.
pub(crate) fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.replace(char::is_control, " "))
}

/// A block of code.
pub(crate) fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!(
        "{fence}{language}\n{}\n{fence}",
        text.replace(|it: char| it.is_control() && it != '\n', " ")
    )
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
