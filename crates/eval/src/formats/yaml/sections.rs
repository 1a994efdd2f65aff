//! Decodes a long mapping a few entries at a time, so that after an edit all sections but one
//! come from the cache.
//!
//! A cut inside a bracket or a quote leaves a section that does not decode, as does an alias to
//! another section. Then the text is decoded whole, which also gives the true error.

use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::cached;
use crate::formats::document::Decoded;

const SHORTEST_TEXT: usize = 8 << 10;
const KEYS_PER_SECTION: u64 = 8;
/// Merges, tag directives and the end of a document each reach from one section into others.
const CROSSES_SECTIONS: [&str; 4] = ["<<", "%TAG", "\n...", "\r..."];

/// `None` if the text must be decoded whole.
pub(crate) fn decode(text: &str) -> Option<Decoded> {
    if text.len() < SHORTEST_TEXT || CROSSES_SECTIONS.iter().any(|it| text.contains(it)) {
        return None;
    }
    let mut sections = Vec::new();
    for range in cut(text) {
        let section = &text[range.clone()];
        let node =
            cached(section, || decode_section(section), |_| Decoded::estimated_bytes(section))?;
        sections.push((range, node));
    }
    Decoded::joined(&sections)
}

/// Cuts before top-level keys. Their own text picks which, so an edit moves no other cut.
fn cut(text: &str) -> Vec<Range<usize>> {
    let line_starts = text.match_indices('\n').map(|(end, _)| end + 1);
    let keys = line_starts.filter(|&start| starts_plain_key(text, start)).skip(1);
    let is_cut = |&start: &usize| {
        FxBuildHasher.hash_one(text[start..].lines().next()).is_multiple_of(KEYS_PER_SECTION)
    };
    let cuts = [0].into_iter().chain(keys.filter(is_cut)).chain([text.len()]);
    cuts.tuple_windows().map(|(start, end)| start..end).collect()
}

fn starts_plain_key(text: &str, offset: usize) -> bool {
    let is_line_start = text[..offset].chars().next_back().is_none_or(|it| it == '\n');
    is_line_start && text[offset..].starts_with(|it: char| it.is_ascii_alphanumeric())
}

/// `None` unless the section is a mapping whose keys start their lines.
fn decode_section(section: &str) -> Option<Decoded> {
    let node = super::decode(section).ok()?;
    if node.value.as_entries().is_none() || !starts_plain_key(section, node.start()) {
        return None;
    }
    Some(node)
}

#[cfg(test)]
mod tests {
    use tfcond_value::PathStep;

    use super::*;

    const SOUND: [&str; 9] = [
        "KEY: 1\n",
        "KEY:\n  a: [1, 2]\n",
        "KEY:\n- a\n- b: c\n",
        "KEY: |+\n  text\n\n",
        "KEY: a\r\n  b\r\n",
        "KEY:\n",
        "same: KEY\n",
        "# KEY\n",
        "? KEY\n: 1\n",
    ];
    const RISKY: [&str; 12] = [
        "KEY: [\nKEY1, \nKEY2: 1]\n",
        "KEY: 'a\nKEY: b'\n",
        "KEY: &x 1\n",
        "KEY: *x\n",
        "KEY\n",
        "---\n",
        "...\n",
        "- KEY\n",
        "  KEY: 1\n",
        "{KEY: 1}\n",
        "<<: {KEY: 1}\n",
        "\tKEY: 1\n",
    ];

    #[test]
    fn sections_give_what_the_whole_text_does() {
        let mut in_sections = 0;
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut pieces: Vec<&str> = (0..700).filter_map(|_| random.choice(SOUND)).collect();
            for _ in 0..seed % 3 {
                let position = if random.bool() { 0 } else { random.usize(..pieces.len()) };
                pieces.insert(position, random.choice(RISKY).unwrap());
            }
            let text = pieces
                .iter()
                .enumerate()
                .map(|(n, it)| it.replace("KEY", &format!("key{n}")))
                .join("");
            let Some(joined) = decode(&text) else { continue };
            in_sections += 1;

            let whole = super::super::decode(&text)
                .unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
            let from_cache = decode(&text).unwrap();
            for node in [joined, from_cache] {
                assert_eq!(node.value, whole.value, "seed {seed}");
                assert_eq!(node.locate(&[]), whole.locate(&[]), "seed {seed}");
                for key in whole.value.as_entries().unwrap().keys() {
                    let path = [PathStep::Key(key.clone()), PathStep::Index(1)];
                    assert_eq!(node.locate(&path), whole.locate(&path), "seed {seed}, {key}");
                }
            }
        }
        assert!(in_sections >= 15, "{in_sections}");
    }
}
