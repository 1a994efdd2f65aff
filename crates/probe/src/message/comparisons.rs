//! How a message orders two values, as in "min must not exceed max".

use itertools::Itertools;
use tfcond_syntax::BinaryOp::{self, Greater, GreaterOrEqual, Less, LessOrEqual};

use super::{Message, NEGATIONS, Token, has_any, is_supposed, last_clause};

const GREATER: &[&str] = &["greater", "more", "longer", "larger", "higher", "bigger"];
const LESS: &[&str] = &["less", "fewer", "shorter", "smaller", "lower"];
const DEMANDS: &[&str] = &["must", "should", "cannot", "can't", "may", "can", "needs", "to"];

pub(crate) struct Order<'t> {
    /// What has to hold of the subject and the other value.
    pub(crate) op: BinaryOp,
    pub(crate) subject: &'t [Token],
    /// It says what must be. Otherwise it is taken to say what went wrong.
    pub(crate) is_demand: bool,
}

impl Message {
    /// `None` unless it has one comparison, and that is not with a number.
    pub(crate) fn order(&self) -> Option<Order<'_>> {
        let splits = self.sentences().flat_map(|it| (0..it.len()).map(|at| it.split_at(at)));
        let stated =
            splits.filter_map(|(before, rest)| Some((before, leading_op(before, rest)?, rest)));
        let (before, op, rest) = stated.exactly_one().ok()?;
        let is_number =
            |it: &Token| it.is("one") || it.text.starts_with(|it: char| it.is_ascii_digit());
        if is_supposed(before) || rest.iter().take(6).any(is_number) {
            return None;
        }
        let subject = last_clause(before);
        // "A is smaller than B" tells of the failure.
        let tells_of_failure = has_any(subject, &["is", "are", "was"]) || rest[0].is("exceeds");
        // In "must be a pair, where a is less than b", it is part of the demand.
        let is_demand = has_any(if tells_of_failure { before } else { subject }, DEMANDS);
        if tells_of_failure == is_demand || has_any(before, &["ensure", "sure", "where", "that"]) {
            return None;
        }
        let is_denied = has_any(subject, NEGATIONS) != tells_of_failure;
        Some(Order { op: if is_denied { denied(op) } else { op }, subject, is_demand })
    }
}

fn leading_op(before: &[Token], rest: &[Token]) -> Option<BinaryOp> {
    let is_inclusive = has_any(&rest[..rest.len().min(4)], &["equal"])
        || has_any(&before[before.len().saturating_sub(3)..], &["equal"]);
    let [word, next, ..] = rest else { return None };
    let is_comparative = next.is_any(&["than", "or"]);
    Some(match is_inclusive {
        _ if word.is(">=") || word.is("at") && next.is("least") => GreaterOrEqual,
        _ if word.is("<=") || word.is("at") && next.is("most") => LessOrEqual,
        false if word.is_any(&["exceed", "exceeds"]) => Greater,
        true if is_comparative && word.is_any(GREATER) => GreaterOrEqual,
        false if is_comparative && word.is_any(GREATER) => Greater,
        true if is_comparative && word.is_any(LESS) => LessOrEqual,
        false if is_comparative && word.is_any(LESS) => Less,
        _ => return None,
    })
}

fn denied(op: BinaryOp) -> BinaryOp {
    match op {
        Greater => LessOrEqual,
        GreaterOrEqual => Less,
        Less => GreaterOrEqual,
        _ => Greater,
    }
}
