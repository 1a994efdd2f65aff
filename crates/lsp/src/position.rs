//! Between the protocol's lines and columns and offsets in a text.

use ropey::{Rope, RopeSlice};
use tower_lsp::lsp_types::{ClientCapabilities, Position, PositionEncodingKind};

/// What a column counts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(crate) fn negotiate(client: &ClientCapabilities) -> Encoding {
        let offered = client.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        match offered {
            Some(offered) if offered.contains(&PositionEncodingKind::UTF8) => Encoding::Utf8,
            _ => Encoding::Utf16,
        }
    }

    pub(crate) fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    /// A position past the end of its line or of the text means that end. One inside a character
    /// means its start.
    pub(crate) fn char_index(self, text: &Rope, position: Position) -> usize {
        let (line_index, column) = (position.line as usize, position.character as usize);
        let Some(line) = text.get_line(line_index).map(without_line_end) else {
            return text.len_chars();
        };
        let characters = match self {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        text.line_to_char(line_index) + characters
    }

    pub(crate) fn position(self, text: &Rope, byte_offset: usize) -> Position {
        let char_index = text.byte_to_char(byte_offset.min(text.len_bytes()));
        let line = text.char_to_line(char_index);
        let before = text.slice(text.line_to_char(line)..char_index);
        let column = match self {
            Encoding::Utf8 => before.len_bytes(),
            Encoding::Utf16 => before.len_utf16_cu(),
        };
        Position::new(line as u32, column as u32)
    }
}

fn without_line_end(line: RopeSlice<'_>) -> RopeSlice<'_> {
    let backwards = line.chars_at(line.len_chars()).reversed();
    let line_end = backwards.take_while(|character| matches!(character, '\r' | '\n')).count();
    line.slice(..line.len_chars() - line_end)
}

#[cfg(test)]
mod tests {
    use super::Encoding::{Utf8, Utf16};
    use super::*;

    #[test]
    fn positions_are_clamped() {
        // `|` marks where the position falls.
        for (encoding, line, column, expected) in [
            (Utf16, 0, 2, "😀|é"),
            (Utf8, 0, 4, "😀|é"),
            (Utf16, 0, 1, "|😀é"),
            (Utf8, 0, 5, "😀|é"),
            (Utf16, 0, 99, "a|\r\nb"),
            (Utf16, 1, 0, "a\r|b"),
            (Utf16, 99, 0, "a\nb|"),
            (Utf16, 1, 0, "a\u{2028}\u{85}\u{b}\u{c}b\n|c"),
        ] {
            let mut text = Rope::from_str(&expected.replace('|', ""));
            text.insert_char(encoding.char_index(&text, Position::new(line, column)), '|');
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn offsets_survive_the_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = ["a", "é", "😀", "\n", "\r\n", "\r ", "\u{2028}"];
        let pieces: Vec<_> = (0..2000).filter_map(|_| random.choice(alphabet)).collect();
        let text = Rope::from_str(&pieces.concat());
        for encoding in [Utf8, Utf16] {
            let mut offset = 0;
            for piece in &pieces {
                offset += piece.len();
                let position = encoding.position(&text, offset);
                assert_eq!(text.char_to_byte(encoding.char_index(&text, position)), offset);
            }
        }
    }
}
