//! Limits, as in "between 1 and 63 characters" or "must not exceed 9".

use itertools::Itertools;
use tfcond_syntax::BinaryOp::{self, Equal, Greater, GreaterOrEqual, Less, LessOrEqual};

use super::exclusions::{exceptions, is_excluded};
use super::{
    Message, NEGATIONS, Token, TokenKind, ends_with, has_any, is_supposed, last_clause,
    unknown_words,
};

/// What stands before the number. The first that fits counts.
const PHRASES: &[(BinaryOp, &[&str])] = &[
    (GreaterOrEqual, &["greater than or equal to", "greater or equal to", "greater or equal than"]),
    (GreaterOrEqual, &["or greater than", "at least", "minimum", "min", ">=", "≥"]),
    (LessOrEqual, &["less than or equal to", "less or equal to", "less or equal than"]),
    (LessOrEqual, &["or less than", "at most", "up to", "maximum", "max", "<=", "≤"]),
    (Greater, &["greater than", "more than", "longer than", "larger than", "higher than"]),
    (Greater, &["above", "exceed", ">"]),
    (Less, &["less than", "fewer than", "shorter than", "smaller than", "lower than"]),
    (Less, &["below", "under", "<"]),
    (Equal, &["exactly"]),
];
const FILLERS: &[&str] = &["of", "is", "be", "length", "lenght", "value", "values", "the", ":"];
const DEMANDS: &[&str] = &[
    "must", "should", "can", "cannot", "can't", "may", "needs", "only", "valid", "allowed", "max",
    "maximum", "min", "minimum", "between", "range", "least", "most",
];
const CHARACTERS: &[&str] = &["character", "characters", "char", "chars", "letters", "long"];
const NUMERALS: &[&str] =
    &["digit", "digits", "numbers", "numerals", "integers", "places", "decimals"];
const MEASURES: &[&str] = &[
    "second", "minute", "hour", "day", "week", "month", "year", "kb", "mb", "gb", "tb", "kib",
    "mib", "gib", "tib", "percent",
];
/// These may follow a limit without changing what it means.
const CLOSERS: &[&str] = &[
    "in",
    "length",
    "inclusive",
    "or",
    "more",
    "less",
    "fewer",
    "greater",
    "got",
    "allowed",
    "if",
    "set",
    "when",
    "specified",
    "provided",
    "null",
];
/// With these, a limit may be that of something which the value is only a piece of.
const WHOLES: &[&str] =
    &["full", "total", "combined", "including", "plus", "resulting", "final", "its"];

/// The least and the most are both allowed.
pub(crate) struct Limit<'t> {
    pub(crate) least: Option<i64>,
    pub(crate) most: Option<i64>,
    pub(crate) unit: Unit,
    /// How many digits a number is padded to, as in "01 to 99".
    pub(crate) width: usize,
    /// As it is written.
    pub(crate) text: String,
    /// The start of its sentence.
    pub(crate) before: &'t [Token],
    pub(crate) sentence: &'t [Token],
    /// The rest of its clause.
    tail: &'t [Token],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Characters,
    Digits,
    /// As in "8 hex digits", which may be only a piece of the text.
    CharactersOfOneKind,
    /// Of time or size, which the rule may count in another unit.
    Measure,
    Unstated,
}

impl Message {
    pub(crate) fn has_number(&self, wanted: i64) -> bool {
        self.tokens.iter().any(|it| number(&it.text) == Some(wanted))
    }

    pub(crate) fn limits(&self) -> Vec<Limit<'_>> {
        let mut limits = Vec::new();
        for sentence in self.sentences().filter(|it| has_any(it, DEMANDS)) {
            let mut at = 0;
            while at < sentence.len() {
                let Some((limit, end)) = range(sentence, at)
                    .or_else(|| bound(sentence, at))
                    .or_else(|| digits(sentence, at))
                else {
                    at += 1;
                    continue;
                };
                let is_example = has_any(limit.before, &["e.g", "example", "like", "such"]);
                let is_claimed =
                    !is_supposed(limit.before) && !is_example && !is_excluded(sentence, at..end);
                if is_claimed && !limit.is_cut_short() {
                    limits.push(limit);
                }
                at = end;
            }
        }
        limits
    }
}

impl Limit<'_> {
    /// Whether its sentence may make an exception of `wanted`. One that is not a plain list of
    /// numbers may be about any.
    pub(crate) fn may_except(&self, wanted: i64) -> bool {
        let exceptions = exceptions(self.sentence);
        let numbers = exceptions.iter().filter_map(|it| number(&it.text)).collect_vec();
        let is_span = |at| range(exceptions, at).or_else(|| bound(exceptions, at)).is_some();
        !exceptions.is_empty()
            && (numbers.is_empty()
                || numbers.contains(&wanted)
                || (0..exceptions.len()).any(is_span))
    }

    /// Whether its clause has words that we do not know, beyond a name for what is counted.
    pub(crate) fn is_hedged(&self) -> bool {
        let most = if self.unit == Unit::Characters { 0 } else { 1 };
        unknown_words(self.tail, &[CLOSERS, CHARACTERS, &["alphanumeric"]]) > most
            || has_any(self.sentence, WHOLES)
    }

    /// Unlike "zones from 1 to 4", which may be about the elements.
    pub(crate) fn is_evidently_a_count(&self) -> bool {
        !self.tail.is_empty() || has_any(self.before, &["number", "length", "count", "size"])
    }

    /// As in "64 thousand", or in "1-1024 cannot be used", where it is only the subject.
    fn is_cut_short(&self) -> bool {
        let Some(next) = self.tail.first() else { return false };
        let is_verb = next.is_any(&["is", "are"]) && !has_any(self.tail, &["allowed", "valid"]);
        let is_denied =
            self.tail.iter().take(2).any(|it| it.is_any(NEGATIONS)) && next.kind == TokenKind::Word;
        number(&next.text).is_some()
            || next.is_any(&["thousand", "million", "billion"])
            || is_verb
            || is_denied
    }

    /// Whether it says "between", which may or may not take in the ends.
    pub(crate) fn has_vague_ends(&self) -> bool {
        ends_with(without_fillers(self.before), "between")
            && !self.sentence.iter().any(|it| it.has_stem("inclu"))
    }

    pub(crate) fn allows(&self, number: i64) -> bool {
        self.least.is_none_or(|it| it <= number) && self.most.is_none_or(|it| number <= it)
    }
}

/// "1-5", "1 to 5" or "between 1 and 5", and where it ends.
fn range(sentence: &[Token], at: usize) -> Option<(Limit<'_>, usize)> {
    let (before, rest) = sentence.split_at(at);
    let is_between = ends_with(without_fillers(before), "between");
    let is_link = |it: &Token| it.is_any(&["to", "-", "through"]) || is_between && it.is("and");
    let (low, high, length) = match rest {
        [low, link, high, ..] if is_link(link) => (&*low.text, &*high.text, 3),
        [low, _, link, high, ..] if is_between && is_link(link) => (&*low.text, &*high.text, 4),
        // These are the digits of a class of characters.
        [both, ..] if both.text == "0-9" => return None,
        _ => {
            let (low, high) = rest[0].text.split_once(['-', '–'])?;
            (low, high, 1)
        }
    };
    let (least, most) = (number(low)?, number(high)?);
    let is_reversed = has_any(last_clause(before), NEGATIONS);
    if least >= most || is_reversed || has_any(sentence, &["exclusive", "exclusively"]) {
        return None;
    }
    let limit = Limit {
        least: Some(least),
        most: Some(most),
        unit: unit(before, &rest[length..]),
        width: if low.starts_with('0') { low.len() } else { 0 },
        text: format!("{low} to {high}"),
        before,
        sentence,
        tail: first_clause(&rest[length..]),
    };
    Some((limit, at + length))
}

/// "At most 5" or "5 or fewer", and where it ends.
fn bound(sentence: &[Token], at: usize) -> Option<(Limit<'_>, usize)> {
    let (before, after) = (&sentence[..at], &sentence[at + 1..]);
    let number = number(&sentence[at].text).or_else(|| spelt_number(&sentence[at], after))?;
    let mut op = trailing_op(after).or_else(|| leading_op(before)).or_else(|| extreme(before))?;
    if has_any(last_clause(before), NEGATIONS) {
        op = match op {
            Greater => LessOrEqual,
            Less => GreaterOrEqual,
            _ => return None,
        };
    }
    let (least, most, words) = match op {
        Greater => (Some(number + 1), None, "more than"),
        GreaterOrEqual => (Some(number), None, "at least"),
        Less => (None, Some(number - 1), "less than"),
        LessOrEqual => (None, Some(number), "at most"),
        _ => (Some(number), Some(number), "exactly"),
    };
    let (unit, text) = (unit(before, after), format!("{words} {number}"));
    Some((
        Limit { least, most, unit, width: 0, text, before, sentence, tail: first_clause(after) },
        at + 1,
    ))
}

/// "12-digit", and where it ends.
fn digits(sentence: &[Token], at: usize) -> Option<(Limit<'_>, usize)> {
    let (before, text) = (&sentence[..at], &sentence[at].text);
    let count = Some(number(text.strip_suffix("-digit")?)?);
    let (unit, text, tail) = (Unit::Digits, text.clone(), first_clause(&sentence[at + 1..]));
    let limit = Limit { least: count, most: count, unit, width: 0, text, before, sentence, tail };
    (!has_any(sentence, NEGATIONS) && !has_any(sentence, &["or", "to"])).then_some((limit, at + 1))
}

fn leading_op(before: &[Token]) -> Option<BinaryOp> {
    let before = without_fillers(before);
    // Without "equal to", the "or" of "or less than" joins two clauses.
    let fits = |phrase: &&str| {
        ends_with(before, phrase) && (!phrase.starts_with("or ") || has_any(before, &["equal"]))
    };
    PHRASES.iter().find(|(_, phrases)| phrases.iter().any(fits)).map(|(op, _)| *op)
}

/// "The maximum delay of a message is", before its number.
fn extreme(before: &[Token]) -> Option<BinaryOp> {
    let [clause @ .., verb] = last_clause(before) else { return None };
    match clause.iter().take(2).find(|it| it.has_stem("max") || it.has_stem("min")) {
        Some(it) if verb.is("is") && it.is_any(&["max", "maximum"]) => Some(LessOrEqual),
        Some(it) if verb.is("is") && it.is_any(&["min", "minimum"]) => Some(GreaterOrEqual),
        _ => None,
    }
}

/// "At least one" is too often about something other than a count of elements.
fn spelt_number(word: &Token, after: &[Token]) -> Option<i64> {
    let words = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let (_, number) = words.into_iter().zip(2..).find(|(it, _)| word.is(it))?;
    (!after.first()?.is("of")).then_some(number)
}

fn trailing_op(after: &[Token]) -> Option<BinaryOp> {
    let (_, word) = after.iter().take(3).tuple_windows().find(|(or, _)| or.is("or"))?;
    if after.iter().take(4).any(|it| it.is("than")) {
        None
    } else if word.is_any(&["more", "greater", "higher", "longer", "larger", "above"]) {
        Some(GreaterOrEqual)
    } else if word.is_any(&["fewer", "less", "lower", "shorter", "smaller", "below"]) {
        Some(LessOrEqual)
    } else {
        None
    }
}

fn unit(before: &[Token], after: &[Token]) -> Unit {
    let is_adjective = |it: &&Token| it.is_any(&["or", "fewer", "less", "more", "alphanumeric"]);
    let mut next_words = after.iter().take(3).take_while(|it| it.kind == TokenKind::Word);
    let counts_characters = next_words.any(|it| it.is_any(CHARACTERS) || it.is_any(NUMERALS));
    match after.iter().find(|it| !is_adjective(it)) {
        Some(next) if next.is_any(CHARACTERS) => Unit::Characters,
        Some(next) if next.is("digits") => Unit::Digits,
        Some(next) if MEASURES.iter().any(|it| next.has_stem(it)) => Unit::Measure,
        _ if counts_characters => Unit::CharactersOfOneKind,
        _ if has_any(before, &["length"]) && after.is_empty() => Unit::Characters,
        _ => Unit::Unstated,
    }
}

fn first_clause(tokens: &[Token]) -> &[Token] {
    tokens.split(|it| it.is_any(&[",", "and", "but", "with"])).next().unwrap_or_default()
}

fn without_fillers(tokens: &[Token]) -> &[Token] {
    let fillers = tokens.iter().rev().take_while(|it| it.is_any(FILLERS)).count();
    &tokens[..tokens.len() - fillers]
}

fn number(text: &str) -> Option<i64> {
    /// Leaves room to count past it.
    const LARGEST: i64 = 1 << 50;
    let number: i64 = text.replace(',', "").parse().ok()?;
    (-LARGEST..LARGEST).contains(&number).then_some(number)
}
