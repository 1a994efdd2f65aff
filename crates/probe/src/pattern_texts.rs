//! The texts that a pattern describes, leaving its anchors aside.

use itertools::Itertools;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

/// No longer text is made.
pub(crate) const LONGEST: usize = 1100;
const MOST_CHOICES: usize = 64;

/// The fewest and the most characters.
pub(crate) fn lengths(pattern: &Hir) -> (usize, usize) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => (0, 0),
        HirKind::Literal(literal) => {
            let length = String::from_utf8_lossy(&literal.0).chars().count();
            (length, length)
        }
        HirKind::Class(_) => (1, 1),
        HirKind::Repetition(it) => {
            let (least, most) = lengths(&it.sub);
            let times = it.max.map_or(usize::MAX, |max| max as usize);
            (least.saturating_mul(it.min as usize), most.saturating_mul(times))
        }
        HirKind::Capture(it) => lengths(&it.sub),
        HirKind::Concat(parts) => parts
            .iter()
            .map(lengths)
            .fold((0, 0), |sum, it| (sum.0.saturating_add(it.0), sum.1.saturating_add(it.1))),
        HirKind::Alternation(branches) => {
            let each = branches.iter().map(lengths);
            each.fold((usize::MAX, 0), |all, it| (all.0.min(it.0), all.1.max(it.1)))
        }
    }
}

/// Whether a group that can take several characters may stand up to `times` times.
pub(crate) fn repeats_group(pattern: &Hir, times: i64) -> bool {
    match pattern.kind() {
        HirKind::Repetition(it) => it.max.map(i64::from) == Some(times) && lengths(&it.sub).1 > 1,
        kind => kind.subs().iter().any(|it| repeats_group(it, times)),
    }
}

/// How many characters it spells out, as in a prefix.
pub(crate) fn fixed_length(pattern: &Hir) -> usize {
    match pattern.kind() {
        HirKind::Literal(_) => lengths(pattern).0,
        HirKind::Capture(it) => fixed_length(&it.sub),
        HirKind::Concat(parts) => parts.iter().map(fixed_length).sum(),
        HirKind::Alternation(branches) => branches.iter().map(fixed_length).max().unwrap_or(0),
        _ => 0,
    }
}

/// Whether it has a place for `character`.
pub(crate) fn admits(pattern: &Hir, character: char) -> bool {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).contains(character),
        HirKind::Class(Class::Unicode(class)) => holds(class, character),
        kind => kind.subs().iter().any(|it| admits(it, character)),
    }
}

/// Whether it provides for the empty text, as `^$|…` does.
pub(crate) fn has_empty_choice(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Alternation(branches) => branches.iter().any(|it| lengths(it).1 == 0),
        kind => kind.subs().iter().any(has_empty_choice),
    }
}

/// A plain text that matches, as near to `length` as a greedy choice gets.
pub(crate) fn text_near(pattern: &Hir, length: usize) -> String {
    let least = lengths(pattern).0;
    let mut text = String::new();
    if least <= LONGEST {
        write(pattern, &mut length.min(LONGEST).saturating_sub(least), &mut text);
    }
    text
}

/// `spare` is how many characters to write beyond the fewest.
fn write(pattern: &Hir, spare: &mut usize, text: &mut String) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => *text += &String::from_utf8_lossy(&literal.0),
        HirKind::Class(Class::Unicode(class)) => text.extend(readable(class)),
        HirKind::Repetition(it) => {
            (0..it.min).for_each(|_| write(&it.sub, spare, text));
            let least = lengths(&it.sub).0;
            for _ in it.min..it.max.unwrap_or(u32::MAX) {
                let before = *spare;
                if before < least.max(1) {
                    break;
                }
                *spare -= least;
                write(&it.sub, spare, text);
                if *spare == before {
                    break;
                }
            }
        }
        HirKind::Capture(it) => write(&it.sub, spare, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, spare, text)),
        HirKind::Alternation(branches) => {
            let least = lengths(pattern).0;
            let wanted = least + *spare;
            let distance = |branch: &&Hir| {
                let (least, most) = lengths(branch);
                (least > wanted, wanted.saturating_sub(most))
            };
            let Some(branch) = branches.iter().min_by_key(distance) else { return };
            *spare = spare.saturating_sub(lengths(branch).0 - least);
            write(branch, spare, text);
        }
    }
}

pub(crate) fn readable(class: &ClassUnicode) -> Option<char> {
    "a1A-_.".chars().chain(' '..='~').find(|&it| holds(class, it))
}

pub(crate) fn holds(class: &ClassUnicode, character: char) -> bool {
    class.iter().any(|range| (range.start()..=range.end()).contains(&character))
}

/// Every text, if the pattern is a list of a few words.
pub(crate) fn choices(pattern: &Hir) -> Option<Vec<String>> {
    let texts = match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Capture(it) => choices(&it.sub)?,
        HirKind::Alternation(branches) => {
            branches.iter().map(choices).collect::<Option<Vec<_>>>()?.concat()
        }
        HirKind::Concat(parts) => parts.iter().try_fold(vec![String::new()], |starts, part| {
            let ends = choices(part)?;
            let joined = starts.iter().cartesian_product(&ends).map(|(a, b)| format!("{a}{b}"));
            (starts.len() * ends.len() <= MOST_CHOICES).then(|| joined.collect())
        })?,
        HirKind::Class(_) | HirKind::Repetition(_) => return None,
    };
    (texts.len() <= MOST_CHOICES).then_some(texts)
}
