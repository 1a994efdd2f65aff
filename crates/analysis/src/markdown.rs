//! Markdown in which the user's text stays text.

/// Inline code.
pub(crate) fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.replace(char::is_control, " "))
}

/// A block of code. Empty for an empty text.
pub(crate) fn block(language: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let fence = fence(text, 3);
    let text = text.replace(|it: char| it.is_control() && it != '\n', " ");
    format!("{fence}{language}\n{text}\n{fence}")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
