//! Objects and arrays whose members each start a line.

use std::ops::Range;

use super::{Layout, SHORTEST_TEXT, members};
use crate::formats::document::{Decoded, DecodedChild};
use crate::formats::json;

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, Hash)]
struct Brackets {
    indent: usize,
    opener: char,
    closer: char,
}

/// `None` if the text must be decoded whole.
pub(in crate::formats) fn decode(text: &str) -> Option<Decoded> {
    collection(text, 0)
}

fn collection(text: &str, depth: usize) -> Option<Decoded> {
    let start = text.len() - text.trim_start_matches(SPACE).len();
    let written = text.trim_matches(SPACE);
    let (opener, closer) = if written.starts_with('{') { ('{', '}') } else { ('[', ']') };
    if written.len() < SHORTEST_TEXT {
        return None;
    }
    let inside = written.strip_prefix(opener)?.strip_suffix(closer)?;
    let before_first = &inside[..inside.find(|it| !SPACE.contains(&it))?];
    let (_, indent) = before_first.rsplit_once('\n')?;
    let brackets = Brackets { indent: indent.len(), opener, closer };
    // With a space for the opener and a comma for the closer, all the pieces are alike.
    let (members, _) = members(brackets, &format!("{} {inside},", &text[..start]), depth)?;
    let count = members.len();
    let node = brackets.around(members, start..start + written.len());
    let repeats_a_key = node.value.values().len() < count;
    if repeats_a_key { None } else { Some(node) }
}

/// The members in a piece, without the comma that must follow them.
fn without_comma(piece: &str) -> Option<&str> {
    piece.trim_end_matches(SPACE).strip_suffix(',')
}

impl Brackets {
    fn around(self, members: Vec<DecodedChild>, range: Range<usize>) -> Decoded {
        let collection = if self.opener == '{' { Decoded::mapping } else { Decoded::sequence };
        collection(members, range)
    }
}

impl Layout for Brackets {
    fn starts_member(self, text: &str) -> bool {
        let Some((indent, [first, ..])) = text.as_bytes().split_at_checked(self.indent) else {
            return false;
        };
        !b" \t\r\n}],".contains(first) && indent.iter().all(|it| b" \t".contains(it))
    }

    fn decode_piece(self, piece: &str) -> Option<Decoded> {
        // The opener takes the place of the space that the piece starts with, so ranges stay.
        let members = without_comma(piece)?.strip_prefix(SPACE)?;
        let text = format!("{}{members}{}", self.opener, self.closer);
        let node = json::decode(&text).ok()?;
        (node.end() == text.len() && !node.members().is_empty()).then_some(node)
    }

    fn decode_long_member(self, piece: &str, depth: usize) -> Option<Decoded> {
        let member = without_comma(piece)?;
        let (header, value) = member.split_at(member.find(['{', '['])?);
        let key = self.decode_piece(&format!("{header}null,"))?;
        let [key] = key.members() else { return None };
        let node = collection(value, depth)?.moved_by(header.len());
        Some(self.around(vec![DecodedChild { node, ..key.clone() }], 0..member.len()))
    }
}
