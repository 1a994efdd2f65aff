//! Decodes a long collection a few members at a time, side by side. After an edit, all the pieces
//! but one come from the cache.
//!
//! The cuts go by indentation alone. A wrong one, such as inside a quote, leaves a piece that does
//! not decode. Then the text is decoded whole, which also gives the true error.

mod json;
#[cfg(test)]
mod tests;
mod yaml;

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

pub(super) use self::json::decode as decode_json;
pub(super) use self::yaml::decode as decode_yaml;
use super::document::{Decoded, DecodedChild, MAX_DEPTH};
use crate::cache::all_cached;

const SHORTEST_TEXT: usize = 8 << 10;
const USUAL_PIECE_BYTES: u64 = 2 << 10;

/// How the members of one collection are written.
trait Layout: Copy + Hash + Sync {
    /// Whether a line that starts like `text` starts a member.
    fn starts_member(self, text: &str) -> bool;

    /// The members in `piece`, with ranges that count from its start.
    fn decode_piece(self, piece: &str) -> Option<Decoded>;

    /// The same for a piece of one long member, if its value can be cut in turn.
    fn decode_long_member(self, piece: &str, depth: usize) -> Option<Decoded>;
}

/// The members that `text` consists of, and where the last one ends. `depth` counts the collections
/// around them.
fn members(layout: impl Layout, text: &str, depth: usize) -> Option<(Vec<DecodedChild>, usize)> {
    const DEEPEST_CUT: usize = 8;
    if depth > DEEPEST_CUT {
        return None;
    }
    let ranges = cut(layout, text);
    let pieces = ranges.iter().map(|it| (layout, depth, &text[it.clone()])).collect_vec();
    let decode = |&(_, _, piece): &(_, _, &str)| {
        let is_long = piece.len() >= SHORTEST_TEXT;
        let in_pieces = if is_long { layout.decode_long_member(piece, depth + 1) } else { None };
        let node = in_pieces.or_else(|| layout.decode_piece(piece))?;
        (depth + node.value.depth() < MAX_DEPTH).then_some(node)
    };
    let nodes = all_cached(&pieces, decode, |(_, _, piece)| Decoded::estimated_bytes(piece));

    let (mut members, mut end) = (Vec::new(), 0);
    for (range, node) in ranges.iter().zip(nodes) {
        let node = node?;
        members.extend(node.members().iter().map(|member| member.moved_by(range.start)));
        end = range.start + node.end();
    }
    Some((members, end))
}

/// The members' own text picks the cuts, so that an edit to one moves no other. A long member is a
/// piece by itself.
fn cut(layout: impl Layout, text: &str) -> Vec<Range<usize>> {
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1));
    let starts = line_starts.filter(|&start| layout.starts_member(&text[start..])).skip(1);
    let mut cuts = vec![0];
    for (start, end) in [0].into_iter().chain(starts).chain([text.len()]).tuple_windows() {
        let member = &text[start..end];
        if member.len() >= SHORTEST_TEXT {
            cuts.push(start);
        }
        if FxBuildHasher.hash_one(member) % USUAL_PIECE_BYTES < member.len() as u64 {
            cuts.push(end);
        }
    }
    cuts.push(text.len());
    cuts.into_iter().dedup().tuple_windows().map(|(start, end)| start..end).collect()
}
