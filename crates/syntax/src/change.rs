//! What two versions of a text have in common.

use text_size::{TextRange, TextSize};

/// The one stretch of a text that holds all its differences from the next version.
#[derive(Debug, Clone, Copy)]
pub struct TextChange {
    replaced: TextRange,
    new_length: TextSize,
}

impl TextChange {
    pub fn between(old: &str, new: &str) -> TextChange {
        let prefix = old.floor_char_boundary(common_prefix(old.as_bytes(), new.as_bytes()));
        let suffix = common_suffix(&old.as_bytes()[prefix..], &new.as_bytes()[prefix..]);
        let end = old.ceil_char_boundary(old.len() - suffix);
        let size = |bytes: usize| TextSize::new(bytes as u32);
        TextChange {
            replaced: TextRange::new(size(prefix), size(end)),
            new_length: size(new.len() - prefix - (old.len() - end)),
        }
    }

    /// Where a range of the old text is in the new. `None` if the change took one of its ends.
    pub fn moved(self, range: TextRange) -> Option<TextRange> {
        if range.contains_range(self.replaced) {
            return Some(TextRange::new(range.start(), self.shifted(range.end())));
        }
        self.untouched(range)
    }

    /// The same, but `None` too if the change is inside the range.
    pub(crate) fn untouched(self, range: TextRange) -> Option<TextRange> {
        if range.end() <= self.replaced.start() {
            Some(range)
        } else if range.start() >= self.replaced.end() {
            Some(TextRange::new(self.shifted(range.start()), self.shifted(range.end())))
        } else {
            None
        }
    }

    fn shifted(self, offset: TextSize) -> TextSize {
        offset - self.replaced.len() + self.new_length
    }
}

/// Comparing this many bytes at a time is far quicker than comparing each.
const CHUNK: usize = 256;

pub(crate) fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    let chunks = CHUNK * count_equal(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
    chunks + count_equal(old[chunks..].iter(), new[chunks..].iter())
}

pub(crate) fn common_suffix(old: &[u8], new: &[u8]) -> usize {
    let chunks = CHUNK * count_equal(old.rchunks_exact(CHUNK), new.rchunks_exact(CHUNK));
    chunks + count_equal(old.iter().rev().skip(chunks), new.iter().rev().skip(chunks))
}

fn count_equal<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved<'a>(old: &str, word: &str, new: &'a str) -> Option<&'a str> {
        let range = TextRange::at(TextSize::new(old.find(word)? as u32), TextSize::of(word));
        Some(&new[TextChange::between(old, new).moved(range)?])
    }

    #[test]
    fn a_range_follows_its_text() {
        assert_eq!(moved("a = 1, b = 2", "a", "a = 100, b = 2"), Some("a"));
        assert_eq!(moved("a = 1, b = 2", "b = 2", "a = 100, b = 2"), Some("b = 2"));
        assert_eq!(moved("a = 12, b", "12", "a = 152, b"), Some("152"));
        assert_eq!(moved("a = 'é', b", "é", "a = 'è', b"), Some("è"));
        assert_eq!(moved("a = 'é', b", "é", "a = 'ũ', b"), Some("ũ"));
        assert_eq!(moved("a = 1, b = 2", "1, b", "a = 1, c + 2"), None);
    }
}
