//! Strings that match a pattern.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

const LONGEST: usize = 2000;

/// Anchors and word boundaries are left to luck: whoever uses the text evaluates the rule on it.
pub(super) fn matching_text(pattern: &Hir, rng: &mut Rng) -> String {
    let mut text = String::new();
    let mut steps_left = 4 * LONGEST;
    write(pattern, rng, &mut text, &mut steps_left);
    text
}

fn write(pattern: &Hir, rng: &mut Rng, text: &mut String, steps_left: &mut usize) {
    if *steps_left == 0 || text.len() > LONGEST {
        return;
    }
    *steps_left -= 1;
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => *text += &String::from_utf8_lossy(&literal.0),
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
            let preferred = if rng.u8(..4) == 0 { "1A-a" } else { "a1A-" };
            let mut readable = preferred.chars().chain(' '..='~');
            text.extend(readable.find(holds).or(class.iter().next().map(|range| range.start())));
        }
        HirKind::Repetition(repetition) => {
            let count = (repetition.min + rng.u32(..3)).min(repetition.max.unwrap_or(u32::MAX));
            (0..count).for_each(|_| write(&repetition.sub, rng, text, steps_left));
        }
        HirKind::Capture(capture) => write(&capture.sub, rng, text, steps_left),
        HirKind::Concat(parts) => parts.iter().for_each(|it| write(it, rng, text, steps_left)),
        HirKind::Alternation(parts) => {
            write(&parts[rng.usize(..parts.len())], rng, text, steps_left)
        }
    }
}
