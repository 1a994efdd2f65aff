//! Block mappings and block sequences.

use super::{Layout, SHORTEST_TEXT, members};
use crate::formats::document::{Decoded, DecodedChild};
use crate::formats::yaml::{self, is_break};

/// Merges, tag directives and the end of a document each reach from one piece into others. So
/// does an alias, but that fails to decode.
const CROSSES_PIECES: [&str; 4] = ["<<", "%TAG", "\n...", "\r..."];

const SPACE: [char; 3] = [' ', '\r', '\n'];

#[derive(Clone, Copy, Hash)]
struct Block {
    indent: usize,
    is_sequence: bool,
}

/// `None` if the text must be decoded whole.
pub(in crate::formats) fn decode(text: &str) -> Option<Decoded> {
    if text.len() < SHORTEST_TEXT || CROSSES_PIECES.iter().any(|it| text.contains(it)) {
        return None;
    }
    let (block, start) = Block::first_in(text)?;
    block.decode(text, start, 0)
}

impl Block {
    /// The collection that `text` starts with, and where it does.
    fn first_in(text: &str) -> Option<(Block, usize)> {
        let is_blank = |line: &&str| {
            matches!(line.trim_matches(SPACE), "" | "---")
                || line.trim_start_matches(SPACE).starts_with('#')
        };
        let line_start: usize = text.split_inclusive('\n').take_while(is_blank).map(str::len).sum();
        let line = &text[line_start..];
        let content = line.trim_start_matches(' ');
        let block =
            Block { indent: line.len() - content.len(), is_sequence: content.starts_with('-') };
        block.starts_member(line).then_some((block, line_start + block.indent))
    }

    fn decode(self, text: &str, start: usize, depth: usize) -> Option<Decoded> {
        let (members, end) = members(self, text, depth)?;
        let collection = if self.is_sequence { Decoded::sequence } else { Decoded::mapping };
        Some(collection(members, start..end))
    }
}

impl Layout for Block {
    fn starts_member(self, text: &str) -> bool {
        let Some((indent, rest)) = text.as_bytes().split_at_checked(self.indent) else {
            return false;
        };
        let is_start = match rest {
            [b'-', b' ' | b'\r' | b'\n', ..] => self.is_sequence,
            [first, ..] => !self.is_sequence && first.is_ascii_alphanumeric(),
            [] => false,
        };
        is_start && indent.iter().all(|&it| it == b' ')
    }

    fn decode_piece(self, piece: &str) -> Option<Decoded> {
        let node = yaml::decode(piece).ok()?;
        let (_, start) = Block::first_in(piece)?;
        let is_collection = match self.is_sequence {
            true => node.value.as_elements().is_some(),
            false => node.value.as_entries().is_some(),
        };
        (is_collection && node.start() == start).then_some(node)
    }

    fn decode_long_member(self, piece: &str, depth: usize) -> Option<Decoded> {
        let (_, start) = Block::first_in(piece)?;
        let (header, body) = piece.split_at(start + piece[start..].find('\n')? + 1);
        let is_key = |text: &str| !text.contains([':', '#']) && !text.contains(is_break);
        let is_bare_key =
            header[start..].trim_end_matches(SPACE).strip_suffix(':').is_some_and(is_key);
        // Read by itself, the value could pass for a document of its own.
        let starts_document =
            body.match_indices("---").any(|(at, _)| at == 0 || body[..at].ends_with(is_break));
        if self.is_sequence || !is_bare_key || starts_document {
            return None;
        }
        let (inner, inner_start) = Block::first_in(body)?;
        if inner.indent < self.indent + usize::from(!inner.is_sequence) {
            return None;
        }
        let key = self.decode_piece(header)?;
        let [key] = key.members() else { return None };
        let node = inner.decode(body, inner_start, depth)?.moved_by(header.len());
        let range = start..node.end();
        Some(Decoded::mapping(vec![DecodedChild { node, ..key.clone() }], range))
    }
}
