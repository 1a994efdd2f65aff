//! Decodes a long mapping a few entries at a time, so that an edit costs one section and a first
//! reading uses two cores.
//!
//! A cut inside a bracket or a quote leaves a section that does not decode, as does an alias to
//! another section. Then the text is decoded whole, which also gives the true error.

use std::hash::BuildHasher;
use std::ops::Range;
use std::thread;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::formats::document::Node;

const SHORTEST_TEXT: usize = 8 << 10;
const KEYS_PER_SECTION: u64 = 8;
/// With fewer sections to decode, starting a thread takes longer than it saves.
const SECTIONS_PER_THREAD: usize = 4;

/// Each section's bytes, and what they decode to by themselves.
pub(crate) type Sections = Vec<(Range<usize>, Node)>;

/// `None` if the text must be decoded whole. `known` has the sections of earlier texts.
pub(crate) fn decode(text: &str, known: &FxHashMap<&str, &Node>) -> Option<(Node, Sections)> {
    // Each of these reaches from one section into others.
    if text.len() < SHORTEST_TEXT
        || ["<<", "%TAG", "\n...", "\r..."].iter().any(|it| text.contains(it))
    {
        return None;
    }
    let ranges = cut(text);
    let missing: Vec<&str> =
        ranges.iter().map(|it| &text[it.clone()]).filter(|it| !known.contains_key(it)).collect();
    let mut decoded = decode_in_parallel(&missing)?.into_iter();
    let sections: Sections = (ranges.into_iter())
        .map(|range| {
            Some((
                range.clone(),
                known.get(&text[range]).copied().cloned().or_else(|| decoded.next())?,
            ))
        })
        .collect::<Option<_>>()?;
    Some((Node::joined(&sections)?, sections))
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

fn decode_in_parallel(sections: &[&str]) -> Option<Vec<Node>> {
    let decode_all = |sections: &[&str]| {
        sections.iter().map(|it| decode_section(it)).collect::<Option<Vec<_>>>()
    };
    if sections.len() < 2 * SECTIONS_PER_THREAD {
        return decode_all(sections);
    }
    let (first, second) = sections.split_at(sections.len() / 2);
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, || decode_all(second)).ok()?;
        let mut nodes = decode_all(first)?;
        nodes.extend(helper.join().ok()??);
        Some(nodes)
    })
}

fn decode_section(section: &str) -> Option<Node> {
    let node = super::decode(section).ok()?;
    (node.value.as_entries().is_some() && starts_plain_key(section, node.start())).then_some(node)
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
            let Some((joined, sections)) = decode(&text, &FxHashMap::default()) else { continue };
            in_sections += 1;

            let whole = super::super::decode(&text)
                .unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
            let known = sections
                .iter()
                .map(|(range, node)| (&text[range.clone()], node))
                .step_by(2)
                .collect();
            for node in [joined, decode(&text, &known).unwrap().0] {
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
