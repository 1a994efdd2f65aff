//! The range or the length that a message states, against the one that the rule keeps to.

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic, Fix, Status};
use tfcond_syntax::{BinaryOp, ExprKind};
use tfcond_value::{Type, Value};

use super::{Finding, description_of_value, edit, fix, source, unless_corroborated};
use crate::message::limits::{Limit, Unit};
use crate::message::{Message, has_any, mentions};
use crate::parts::{Measure, Part, Test, Use};
use crate::pattern_texts::{fixed_length, has_empty_choice, lengths, repeats_group, text_near};
use crate::trials::{Bench, Witness, measuring};

/// With these, a length may be that of a piece of the text.
const PIECES: &[&str] = &[
    "segment",
    "segments",
    "label",
    "labels",
    "part",
    "parts",
    "component",
    "followed",
    "plus",
    "after",
    "combined",
    "total",
    "where",
];
/// How many numbers of a range are tried on a pattern.
const MOST_NUMBERS: usize = 300;
/// A pattern with a first, a middle and a last class needs so many characters. Nobody misses the
/// shorter names, though the message may say "1 to 63".
const SHORTEST_NAME: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Lower,
    Upper,
}

impl Side {
    fn of<T>(self, (least, most): (T, T)) -> T {
        if self == Side::Lower { least } else { most }
    }
}

/// A limit, with what it is about.
struct Claim<'c, 'm> {
    limit: &'c Limit<'c>,
    part: &'c Part<'m>,
    measure: Measure,
    /// "message" or "description".
    author: &'c str,
}

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let finding = broken_limit(bench, message, "message").or_else(|| {
        // A description tells of much else, and may give only the usual values.
        let finding = broken_limit(bench, &description_of_value(bench)?, "description")?;

        let is_refusal = finding.witness.status == Status::Fail;
        is_refusal.then_some(Finding { caveat: Some(Caveat::MayBeMeant), ..finding })
    });
    Some(finding?.report(bench))
}

fn broken_limit<'m>(
    bench: &mut Bench<'_, 'm>,
    message: &Message,
    author: &str,
) -> Option<Finding<'m>> {
    let limits = message.limits();
    let claims = limits.iter().filter_map(|limit| claim(bench, limit, author)).collect_vec();
    for claim in &claims {
        for side in [Side::Lower, Side::Upper] {
            // Two limits on one side are for different cases, which we cannot tell apart.
            let is_rival = |it: &&Claim| {
                it.part.place == claim.part.place
                    && it.measure == claim.measure
                    && it.end(side).is_some()
            };
            if claims.iter().filter(is_rival).count() == 1
                && let Some(finding) = claim.check_end(bench, message, side)
            {
                return Some(finding);
            }
        }
    }
    let [only] = &claims[..] else { return None };
    only.check_every_number(bench)
}

/// `None` unless it is clear which part the limit is about.
fn claim<'c, 'm>(
    bench: &Bench<'c, 'm>,
    limit: &'c Limit<'c>,
    author: &'c str,
) -> Option<Claim<'c, 'm>> {
    let all = bench.parts().cartesian_product([Measure::Value, Measure::Length]);
    let all = all.map(|(part, measure)| Claim { limit, part, measure, author });
    let mut fitting = all.filter(Claim::fits).collect_vec();
    if fitting.len() > 1 {
        fitting.retain(|it| mentions(limit.before, &it.part.name));
    }
    fitting.into_iter().exactly_one().ok()
}

impl<'m> Claim<'_, 'm> {
    fn fits(&self) -> bool {
        let Claim { limit, part, measure, .. } = *self;
        let has_bound = part.bounds(measure).any(|(it, ..)| !it.test.is_for_empty());
        let is_range = limit.least.is_some() && limit.most > limit.least;
        let has_pattern = part.patterns().next().is_some() && !has_any(limit.sentence, PIECES);
        match (measure, limit.unit) {
            (_, Unit::CharactersOfOneKind) => false,
            (Measure::Value, Unit::Characters | Unit::Digits) => false,
            (Measure::Value, _) => has_bound || is_range && is_number_by_pattern(part),
            (Measure::Length, Unit::Characters) => {
                part.ty == Type::String && (has_bound || has_pattern)
            }
            (Measure::Length, Unit::Digits) => has_pattern && is_number_by_pattern(part),
            (Measure::Length, Unit::Unstated) => has_bound && part.is_collection(),
            (Measure::Length, Unit::Measure) => false,
        }
    }

    fn end(&self, side: Side) -> Option<i64> {
        side.of((self.limit.least, self.limit.most))
    }

    /// The rule's comparisons on one side, each with the last number that it lets through.
    fn bounds(&self, side: Side) -> Vec<(&Use<'m>, i64)> {
        let last = |(it, op, bound): (_, _, i64)| match (op, side) {
            (BinaryOp::Greater, Side::Lower) => Some((it, bound.saturating_add(1))),
            (BinaryOp::Less, Side::Upper) => Some((it, bound.saturating_sub(1))),
            (BinaryOp::GreaterOrEqual, Side::Lower) | (BinaryOp::LessOrEqual, Side::Upper) => {
                Some((it, bound))
            }
            (BinaryOp::Equal, _) if bound != 0 => Some((it, bound)),
            _ => None,
        };
        self.part.bounds(self.measure).filter_map(last).collect()
    }

    fn check_end(
        &self,
        bench: &mut Bench<'_, 'm>,
        message: &Message,
        side: Side,
    ) -> Option<Finding<'m>> {
        let end = self.end(side)?;
        let bounds = self.bounds(side);
        // The message may give the rule's number in another place, or say "less than" for "at most".
        let is_stated = |last| {
            let is_looser = if side == Side::Upper { last > end } else { last < end };
            let is_named = match last {
                0 if self.limit.most.is_none() && end == 1 => false,
                0 => message.has_number(0) || message.says(&["zero"]),
                _ => message.has_number(last),
            };
            is_looser && is_named
        };
        let agrees = |last| last == end || is_stated(last) || self.is_in_other_unit(end, last);
        if bounds.iter().any(|&(_, last)| agrees(last)) {
            return None;
        }
        if self.is_about_something_else(bench, end)
            || self.is_count_of_groups(end)
            || self.is_length_of_piece(side, end)
        {
            return None;
        }
        let beyond = if side == Side::Lower { end - 1 } else { end + 1 };
        let mut trials = bench.trials(self.part);
        // "Between 0 and 1" often leaves out its ends.
        let is_open = self.limit.least == Some(0) && (end == 0 || end == 1);
        let is_stricter = |last| if side == Side::Upper { last < end } else { last > end };
        let has_cause =
            bounds.iter().any(|&(_, last)| is_stricter(last)) || self.is_ruled_out_by_pattern(end);
        let refused =
            if has_cause && !is_open { trials.refused(Some(&self.value(end)?)) } else { None };
        let (number, witness) = match refused {
            Some(witness) => (end, witness),
            None if self.is_exception(beyond)
                || message.has_number(beyond) && bounds.is_empty() =>
            {
                return None;
            }
            None => (beyond, trials.accepted(&self.value(beyond)?)?),
        };
        let bound = bounds.first().map(|(it, _)| *it);
        let fix = bound.and_then(|it| moved_bound(bench, it, side, end));
        let finding = self.finding(number, witness, bound, fix)?;
        // "Between 0 and 100" may well mean `< 100`.
        let is_written = |it: &Use| matches!(it.test, Test::Bound(_, _, it) if it == number);
        let is_vague =
            number == end && self.limit.has_vague_ends() && bound.is_some_and(is_written);
        // A pattern that does not spell out the end may only count the digits.
        let is_rough = number == beyond
            && self.measure == Measure::Value
            && bound.is_none()
            && self.part.patterns().next().is_some()
            && !source(bench.slice, finding.at).contains(&end.to_string());
        if is_vague || is_rough {
            return Some(Finding { caveat: Some(Caveat::MayBeMeant), ..finding });
        }
        let may_be_of_elements = self.part.is_collection() && !self.limit.is_evidently_a_count();
        let is_corroborated =
            !self.limit.is_hedged() && !may_be_of_elements && self.is_borne_out(side, end);
        Some(Finding { caveat: unless_corroborated(is_corroborated), ..finding })
    }

    /// Whether the rule evidently has the same limit in mind: its own number is a slip away from
    /// the stated `end`, or it keeps to the other end of the range.
    fn is_borne_out(&self, side: Side, end: i64) -> bool {
        let other = if side == Side::Lower { Side::Upper } else { Side::Lower };
        let keeps_other_end = self.limit.least < self.limit.most
            && self.end(other).is_some_and(|it| self.own_ends(other).contains(&it));
        let is_reversed = self.part.bounds(self.measure).any(|(.., bound)| bound == end);
        let is_spelt_by_pattern = self.measure == Measure::Value && is_number_by_pattern(self.part);
        keeps_other_end
            || is_reversed
            || is_spelt_by_pattern
            || self.own_ends(side).into_iter().any(|it| is_slip(it, end))
    }

    /// The last numbers that the rule's comparisons and patterns let through on one side.
    fn own_ends(&self, side: Side) -> Vec<i64> {
        let mut ends = self.bounds(side).into_iter().map(|(_, last)| last).collect_vec();
        if self.measure == Measure::Length {
            let whole = self.part.patterns().filter(|(_, it)| fixed_length(&it.hir) == 0);
            ends.extend(whole.filter_map(|(_, it)| i64::try_from(side.of(lengths(&it.hir))).ok()));
        }
        ends
    }

    /// Whether it is the length of what follows a prefix, as for the name in an ARN.
    fn is_length_of_piece(&self, side: Side, end: i64) -> bool {
        self.measure == Measure::Length
            && self.part.patterns().any(|(_, it)| {
                let fixed = fixed_length(&it.hir);
                let rest = side.of(lengths(&it.hir)).saturating_sub(fixed);
                fixed > 0 && usize::try_from(end) == Ok(rest)
            })
    }

    /// A pattern can have holes anywhere in a range.
    fn check_every_number(&self, bench: &mut Bench<'_, 'm>) -> Option<Finding<'m>> {
        if self.measure != Measure::Value || !is_number_by_pattern(self.part) {
            return None;
        }
        let (least, most) = self.limit.least.zip(self.limit.most)?;
        let stride = usize::try_from(most - least).ok()? / MOST_NUMBERS + 1;
        let mut trials = bench.trials(self.part);
        let refused = |number| Some((number, trials.refused(Some(&self.value(number)?))?));
        let (number, witness) = (least..=most).step_by(stride).find_map(refused)?;
        let takes_both_ends = [least, most]
            .iter()
            .all(|&it| self.value(it).and_then(|it| trials.accepted(&it)).is_some());
        let finding = self.finding(number, witness, None, None)?;
        Some(Finding { caveat: unless_corroborated(takes_both_ends), ..finding })
    }

    fn value(&self, number: i64) -> Option<Value> {
        if self.measure == Measure::Value && self.part.ty == Type::String {
            return Some(format!("{number:0width$}", width = self.limit.width).into());
        }
        measuring(self.part, self.measure, number)
    }

    /// As with "7 days" and 604800.
    fn is_in_other_unit(&self, stated: i64, written: i64) -> bool {
        let (small, large) = (stated.min(written), stated.max(written));
        self.limit.unit == Unit::Measure && small > 0 && large / small >= 7
    }

    /// Whether the condition has the number in a test of something else, such as a sum.
    fn is_about_something_else(&self, bench: &Bench, end: i64) -> bool {
        let is_own = |range| self.part.uses.iter().any(|it| it.expr.range.contains_range(range));
        let exprs = bench.slice.rule.condition().into_iter().flat_map(|it| it.descendants());
        exprs.filter(|it| !is_own(it.range)).any(|it| match &it.kind {
            ExprKind::Number(digits) => {
                digits.parse::<i64>().is_ok_and(|it| it != 0 && it.abs_diff(end) <= 1)
            }
            _ => false,
        })
    }

    /// Providers write a length as `([a-z]-?){1,100}`, and modules copy that.
    fn is_count_of_groups(&self, end: i64) -> bool {
        self.measure == Measure::Length
            && self.part.patterns().any(|(_, it)| repeats_group(&it.hir, end))
    }

    fn is_ruled_out_by_pattern(&self, number: i64) -> bool {
        let mut spans = self.part.patterns().map(|(_, it)| lengths(&it.hir));
        match (self.measure, usize::try_from(number)) {
            (Measure::Length, Ok(length)) => {
                spans.any(|(least, most)| length < least && least > SHORTEST_NAME || length > most)
            }
            _ => is_number_by_pattern(self.part),
        }
    }

    /// Whether the rule lets `number` through on purpose, as with 0 for "off".
    fn is_exception(&self, number: i64) -> bool {
        let value = self.value(number);
        let mut bounds = self.part.bounds(self.measure);
        bounds.any(|(_, op, it)| it == number && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual))
            || self.part.choices().any(|it| Some(it) == value.as_ref())
            || self.part.default == value
            || number == 0 && self.part.patterns().any(|(_, it)| has_empty_choice(&it.hir))
    }

    fn finding(
        &self,
        number: i64,
        witness: Witness,
        bound: Option<&Use<'m>>,
        fix: Option<Fix>,
    ) -> Option<Finding<'m>> {
        if self.limit.may_except(number) {
            return None;
        }
        let verb = if witness.status == Status::Pass { "accepts" } else { "refuses" };
        let what = match self.measure {
            Measure::Value => number.to_string(),
            Measure::Length => format!("a length of {number}"),
        };
        let pattern = self.part.patterns().next().map(|(it, _)| it);
        let any_bound = self.part.bounds(self.measure).next().map(|(it, ..)| it);
        debug_assert_eq!(self.limit.allows(number), witness.status == Status::Fail);
        Some(Finding {
            code: Code::ConditionContradictsMessage,
            at: bound.or(pattern).or(any_bound)?.expr,
            summary: format!(
                "The {} says {}, but the rule {verb} {what}",
                self.author, self.limit.text
            ),
            witness,
            advice: format!("Give the rule and the {} the same limit.", self.author),
            fix,
            caveat: None,
        })
    }
}

/// Whether they are one apart, or have several digits and differ in just one.
fn is_slip(one: i64, other: i64) -> bool {
    let (digits, others) = (one.to_string(), other.to_string());
    let differing = digits.chars().zip(others.chars()).filter(|(a, b)| a != b).count();
    one.abs_diff(other) <= 1 || digits.len() > 1 && digits.len() == others.len() && differing == 1
}

/// The pattern may also take a range of numbers, as in "80-90".
fn is_number_by_pattern(part: &Part) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|it| it.is_ascii_digit());
    let takes_numbers = |pattern| {
        let longest = text_near(pattern, 40);
        is_number(&longest)
            || longest.splitn(2, '-').all(is_number) && is_number(&text_near(pattern, 0))
    };
    part.patterns().any(|(_, it)| takes_numbers(&it.hir))
}

fn moved_bound(bench: &Bench, bound: &Use, side: Side, end: i64) -> Option<Fix> {
    let ExprKind::Binary { op, left, right } = &bound.expr.kind else { return None };
    if *op == BinaryOp::Equal || !matches!(right.kind, ExprKind::Number(_)) {
        return None;
    }
    let op = if side == Side::Lower { ">=" } else { "<=" };
    let text = format!("{} {op} {end}", source(bench.slice, left));
    Some(fix(format!("Change to {op} {end}"), vec![edit(bench.slice, bound.expr.range, text)]))
}
