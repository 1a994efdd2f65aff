//! Blanks the lines of a TOML file that do not parse, so that the others still count.
//!
//! The parser's own recovery loses the rest of the file after a key that has no `=` yet.

use std::iter;
use std::ops::Range;

use toml::de::DeTable;

/// Each error takes a few readings of the file.
const MOST_READINGS: usize = 200;

pub(super) struct Recovered {
    /// It parses, and has the offsets of the original. Empty if there are too many errors.
    pub(super) text: String,
    /// Where each blanked key was.
    pub(super) lost_keys: Vec<usize>,
    pub(super) first_error: Option<(Range<usize>, String)>,
}

pub(super) fn recover(text: &str) -> Recovered {
    let mut recovered =
        Recovered { text: text.to_owned(), lost_keys: Vec::new(), first_error: None };
    let mut readings = 0..MOST_READINGS;
    while let Err(error) = DeTable::parse(&recovered.text) {
        let (text, span) = (&recovered.text, error.span().unwrap_or_default());
        let before = &text[..text.floor_char_boundary(span.start)];
        let lines = before.rmatch_indices('\n').map(|(end, _)| end + 1).chain(iter::once(0));
        let mut lines = lines.take_while(|_| readings.next().is_some());
        let start = lines.find(|&line| DeTable::parse(&text[..line]).is_ok());
        recovered.first_error.get_or_insert_with(|| describe(text, start, span, error.message()));
        match start {
            Some(start) => recovered.blank(start),
            None => recovered.text.clear(),
        }
    }
    recovered
}

/// `start` is that of the line on which the broken entry begins.
fn describe(
    text: &str,
    start: Option<usize>,
    span: Range<usize>,
    message: &str,
) -> (Range<usize>, String) {
    // An open bracket is noticed only at the next key, or at the end.
    let is_at_next = text.get(..span.start).is_some_and(|before| before.ends_with('\n'));
    match start {
        Some(start) if is_at_next && start < span.start => {
            (start..start + line_at(text, start).len(), "this value is not closed".to_owned())
        }
        _ => (span, message.trim_end_matches(", expected literal string").to_owned()),
    }
}

impl Recovered {
    /// Blanks the line at `start`, and if that is a header, all that is under it.
    fn blank(&mut self, start: usize) {
        let line = line_at(&self.text, start);
        let mut end = start + line.len();
        if line.trim_start().starts_with('[') {
            end = self.text[end..].find("\n[").map_or(self.text.len(), |next| end + next);
        } else {
            self.lost_keys.push(start);
        }
        self.text.replace_range(start..end, &" ".repeat(end - start));
    }
}

fn line_at(text: &str, start: usize) -> &str {
    text[start..].lines().next().unwrap_or_default()
}
