//! Explains rules that count: exactly one of these, and no two alike.

use rustc_hash::FxHashMap;
use tfcond_model::Cursor;
use tfcond_probe::tested_for_null;
use tfcond_syntax::{BinaryOp, ExprKind};
use tfcond_value::{PathStep, Value};

use super::naming::{TestedValue, has_references, name};
use super::{Explainer, MOST_EXPLANATIONS, is_null_test, is_visible};
use crate::values::state;

const MOST_NAMED: usize = 5;

/// One of the things that a rule counts.
struct Candidate<'e> {
    /// The test that it must pass, or else the value that must be there.
    cursor: Cursor<'e>,
    is_counted: bool,
}

impl<'e> Candidate<'e> {
    fn test(cursor: Cursor<'e>) -> Option<Candidate<'e>> {
        Some(Candidate { is_counted: cursor.truth()?, cursor })
    }

    fn value(cursor: Cursor<'e>) -> Option<Candidate<'e>> {
        let value = presence(&cursor)?.visible_value()?;
        Some(Candidate { cursor, is_counted: is_set(&value) })
    }

    /// Whether it is counted just if some reference is set.
    fn counts_presence(&self) -> bool {
        let value = presence(&self.cursor).and_then(|reference| reference.value().ok());
        value.is_some_and(|value| self.is_counted == is_set(&value))
    }
}

impl<'e> Explainer<'e> {
    /// Explains why `length(distinct(x)) == length(x)` is false.
    pub(super) fn repeats(
        &mut self,
        op: BinaryOp,
        left: &Cursor<'e>,
        right: &Cursor<'e>,
    ) -> Option<()> {
        let (list, whole) =
            [(left, right), (right, left)].into_iter().find_map(|(unique, whole)| {
                let unique = self.argument_of(unique, &["length"])?;
                Some((self.argument_of(&unique, &["distinct", "toset"])?, whole))
            })?;
        let value = list.value().ok()?;
        if !value.is_wholly_known() || !value.deep_marks().is_empty() {
            return None;
        }
        let elements = value.as_elements()?;
        if op != BinaryOp::Equal || whole.value().ok()? != Value::from(elements.len()) {
            return None;
        }
        let parts = self.elements(&list).unwrap_or_default();
        let (mut firsts, before) = (FxHashMap::default(), self.explanations.len());
        let repeats = elements.iter().enumerate().filter_map(|(index, element)| {
            let text = element.display().in_full().to_string();
            let first = *firsts.entry(text).or_insert(index);
            (first != index).then_some((first, index))
        });
        for (first, index) in repeats.take(MOST_EXPLANATIONS) {
            let shown = state(&elements[index]);
            let text =
                if parts.len() == elements.len() && name(&parts[index]) != name(&parts[first]) {
                    format!("{} is {shown}, and so is {}", name(&parts[index]), name(&parts[first]))
                } else {
                    format!("{} has {shown} more than once", name(&list))
                };
            let path = vec![PathStep::Index(index)];
            self.add(text, vec![TestedValue { cursor: list.clone(), path }]);
        }
        (self.explanations.len() > before).then_some(())
    }

    /// Explains why `count OP bound` is false, by what was counted.
    pub(super) fn tally(
        &mut self,
        op: BinaryOp,
        count: &Cursor<'e>,
        bound: &Cursor<'e>,
    ) -> Option<()> {
        let needed = match op {
            BinaryOp::Equal => "exactly",
            BinaryOp::LessOrEqual => "at most",
            BinaryOp::Less => "fewer than",
            BinaryOp::GreaterOrEqual => "at least",
            BinaryOp::Greater => "more than",
            _ => return None,
        };
        let number = bound.visible_value()?.as_usize()?;
        let candidates = self.candidates(count)?;
        let counted = candidates.iter().filter(|it| it.is_counted).count();
        let is_surplus = counted > number || op == BinaryOp::Less;
        if candidates.len() < 2 || (!is_surplus && candidates.len() > MOST_NAMED) {
            return None;
        }

        let before = self.explanations.len();
        for Candidate { cursor, .. } in candidates.iter().filter(|it| it.is_counted == is_surplus) {
            match presence(cursor) {
                Some(value) if self.explanations.len() < MOST_EXPLANATIONS => {
                    self.state_value(&value)
                }
                _ => self.explain(cursor, is_surplus),
            }
        }
        let (mut texts, values): (Vec<_>, Vec<_>) =
            self.explanations.drain(before..).map(|it| (it.text, it.values)).unzip();
        if texts.is_empty() {
            return None;
        }
        let is_presence = candidates.iter().all(Candidate::counts_presence);
        let verb = match (is_presence, counted == 1) {
            (true, true) => "is set",
            (true, false) => "are set",
            (false, true) => "matches",
            (false, false) => "match",
        };
        if texts.len() > MOST_NAMED {
            texts.truncate(MOST_NAMED);
            texts.push("…".to_owned());
        }
        let text = format!(
            "{counted} of {} {verb}, but the rule needs {needed} {number}: {}",
            candidates.len(),
            texts.join("; ")
        );
        self.add(text, values.concat());
        Some(())
    }

    fn candidates(&mut self, count: &Cursor<'e>) -> Option<Vec<Candidate<'e>>> {
        let count = self.definition(count);
        match &count.expr.kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                let is = |expr, number: usize| {
                    count.at(expr).value().is_ok_and(|it| it == Value::from(number))
                };
                let mut candidate = Candidate::test(count.at(condition))?;
                // The other way round, only a test for null is explained rightly.
                if is(then, 0) && is(otherwise, 1) && presence(&candidate.cursor).is_some() {
                    candidate.is_counted = !candidate.is_counted;
                } else if !is(then, 1) || !is(otherwise, 0) {
                    return None;
                }
                Some(vec![candidate])
            }
            ExprKind::Binary { op: BinaryOp::Add, left, right } => {
                self.candidates_of_all(&[count.at(left), count.at(right)])
            }
            _ => {
                if let Some(terms) = self.argument_of(&count, &["sum"]) {
                    let terms = self.elements(&terms)?;
                    return self.candidates_of_all(&terms);
                }
                let list = self.argument_of(&count, &["length"])?;
                self.candidates_in(&list)
            }
        }
    }

    /// What may or may not have got into a filtered or compacted list.
    fn candidates_in(&mut self, list: &Cursor<'e>) -> Option<Vec<Candidate<'e>>> {
        if let ExprKind::For(it) = &list.expr.kind {
            let filter = it.filter.as_ref()?;
            if it.groups || !is_visible(&list.at(&it.collection)) {
                return None;
            }
            return list
                .iterations(it)
                .map(|turn| Candidate::test(turn.environment.at(filter)))
                .collect();
        }
        let values = self.argument_of(list, &["compact"])?;
        self.elements(&values)?.into_iter().map(Candidate::value).collect()
    }

    fn candidates_of_all(&mut self, terms: &[Cursor<'e>]) -> Option<Vec<Candidate<'e>>> {
        let each: Option<Vec<_>> = terms.iter().map(|term| self.candidates(term)).collect();
        Some(each?.into_iter().flatten().collect())
    }

    /// The only argument of a call to one of `functions`, seen through locals.
    pub(super) fn argument_of(
        &mut self,
        cursor: &Cursor<'e>,
        functions: &[&str],
    ) -> Option<Cursor<'e>> {
        let ExprKind::Call(call) = &cursor.expr.unwrapped().kind else { return None };
        let [argument] = call.arguments.as_slice() else { return None };
        functions.contains(&call.function_name()).then(|| self.definition(&cursor.at(argument)))
    }

    fn definition(&mut self, cursor: &Cursor<'e>) -> Cursor<'e> {
        let mut cursor = cursor.at(cursor.expr.unwrapped());
        while let Some(definition) = self.enter_local(&cursor) {
            cursor = definition.at(definition.expr.unwrapped());
        }
        cursor
    }
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value.as_str() != Some("")
}

/// The reference that `cursor` is, or that it tests for null.
fn presence<'e>(cursor: &Cursor<'e>) -> Option<Cursor<'e>> {
    let expr = cursor.expr.unwrapped();
    let tested = match &expr.kind {
        ExprKind::Call(call) if is_null_test(call.function_name()) => call.arguments.first()?,
        ExprKind::Variable(_) | ExprKind::Traversal { .. } => cursor.expr,
        _ => tested_for_null(expr)?,
    };
    let tested = cursor.at(tested);
    if has_references(&tested) { Some(tested) } else { None }
}
