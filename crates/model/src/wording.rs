//! Small pieces of English that the probe and the analysis share.

use std::fmt::Display;

use itertools::Itertools;

/// Source text with each run of line breaks and indentation made one space.
pub fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).join(" ")
}

/// Source text that fits in a sentence.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut line = on_one_line(text);
    if let Some((end, _)) = line.char_indices().nth(LONGEST) {
        let between_words = line[..end].rfind(' ').filter(|&space| space > end / 2);
        line.replace_range(between_words.map_or(end, |space| space + 1).., "…");
    }
    line
}

/// Such as `a, b and c`, or `a, b and 7 more`.
pub fn enumerate(items: &[impl Display], most: usize) -> String {
    match items {
        [] => String::new(),
        [only] => only.to_string(),
        [first @ .., last] if items.len() <= most => {
            format!("{} and {last}", first.iter().join(", "))
        }
        _ => format!("{} and {} more", items[..most - 1].iter().join(", "), items.len() + 1 - most),
    }
}
