//! What a sentence takes out of what it allows, as in "any port other than 22".

use std::ops::Range;

use super::{Token, has_any};

/// These stand before what they exclude.
const LEADING: &[&str] =
    &["except", "excepting", "exception", "excluding", "exclude", "excludes", "besides"];
/// These may also stand after it, as in "22 is reserved".
const ON_EITHER_SIDE: &[&str] = &["reserved", "excluded"];

pub(super) fn excludes(tokens: &[Token]) -> bool {
    !exceptions(tokens).is_empty()
}

/// The end of `sentence`, from the first word of exclusion. Empty if it has none.
pub(super) fn exceptions(sentence: &[Token]) -> &[Token] {
    let start = (0..sentence.len()).find(|&at| starts_exclusion(&sentence[at..]));
    &sentence[start.unwrap_or(sentence.len())..]
}

/// Whether the tokens in `range` may be what `sentence` excludes.
pub(super) fn is_excluded(sentence: &[Token], range: Range<usize>) -> bool {
    sentence.len() - exceptions(sentence).len() <= range.start
        || has_any(&sentence[range.end..], ON_EITHER_SIDE)
}

fn starts_exclusion(tokens: &[Token]) -> bool {
    match tokens {
        [word, ..] if word.is_any(LEADING) || word.is_any(ON_EITHER_SIDE) => true,
        [first, second, ..] if first.is("other") => second.is("than"),
        [first, second, ..] if first.is_any(&["apart", "aside"]) => second.is("from"),
        [first, second, third, ..] => first.is("but") && second.is("not") && third.is_value(),
        _ => false,
    }
}
