//! Explains comparisons and tests of membership.

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_model::Cursor;
use tfcond_syntax::{BinaryOp, ExprKind};
use tfcond_value::{PathStep, Value, convert};

use super::naming::{TestedValue, has_references, inner_values, name, tested_values};
use super::{Explainer, MOST_EXPLANATIONS, is_visible};
use crate::values::state;
use crate::wording::type_name;

impl<'e> Explainer<'e> {
    pub(super) fn compare(
        &mut self,
        op: BinaryOp,
        left: &Cursor<'e>,
        right: &Cursor<'e>,
        truth: bool,
    ) {
        if !has_references(left) && has_references(right) {
            return self.compare(op.mirrored(), right, left, truth);
        }
        let (Ok(left_value), Ok(right_value)) = (left.value(), right.value()) else { return };
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let are_equal = truth == (op == BinaryOp::Equal);
        if is_equality
            && let (Some(left_truth), Some(right_truth)) =
                (left_value.as_bool(), right_value.as_bool())
        {
            self.explain(left, left_truth);
            return self.explain(right, right_truth);
        }
        if means_not_empty(op, &right_value, truth) && self.unwanted_elements(left).is_some() {
            return;
        }

        if !truth && self.repeats(op, left, right).or_else(|| self.tally(op, left, right)).is_some()
        {
            return;
        }

        let has_own_name = has_references(right);
        let other = if has_own_name {
            format!("{} ({})", name(right), state(&right_value))
        } else {
            state(&right_value)
        };
        let is_mismatch = is_equality && !are_equal;
        let relation = if is_mismatch {
            format!("is not {other}{}", type_note(&left_value, &right_value))
        } else if !is_equality {
            format!("is {}{} {other}", if truth { "" } else { "not " }, op.symbol())
        } else if has_own_name {
            format!("equals {other}")
        } else {
            String::new()
        };
        let text = clause(left, &left_value, &relation) + &inner_values(&[left, right]);
        let explanation = self.add(text, [tested_values(left), tested_values(right)].concat());
        if is_mismatch {
            explanation.is_guard = right_value.is_null();
            explanation.suggestion = nearest(&left_value, [&right_value]);
        }
    }

    /// Explains `x == "a" || x == "b"` as one miss in a list.
    pub(super) fn alternatives(&mut self, chain: &Cursor<'e>) -> Option<()> {
        let (mut pending, mut tests) = (vec![chain.expr], Vec::new());
        while let Some(expr) = pending.pop() {
            match &expr.unwrapped().kind {
                ExprKind::Binary { op: BinaryOp::Or, left, right } => {
                    pending.extend([&**right, left])
                }
                ExprKind::Binary { op: BinaryOp::Equal, left, right }
                    if !has_references(&chain.at(right)) =>
                {
                    tests.push((chain.at(left), chain.at(right).value().ok()?));
                }
                _ => return None,
            }
        }
        let (tested, mut choices): (Vec<Cursor>, Vec<Value>) = tests.into_iter().unzip();
        choices.retain(|choice| !choice.is_null());
        if choices.len() < 2 || !tested.iter().map(Cursor::text).all_equal() {
            return None;
        }
        let choices = Value::tuple(choices);
        self.one_of(&tested[0], &choices, &state(&choices), false)
    }

    /// Explains why the argument of `length` has elements.
    fn unwanted_elements(&mut self, length: &Cursor<'e>) -> Option<()> {
        let list = self.argument_of(length, &["length"])?;
        match &list.expr.kind {
            ExprKind::For(it) if is_visible(&list.at(&it.collection)) => {
                let filter = it.filter.as_ref()?;
                list.kept_iterations(it)
                    .for_each(|turn| self.explain(&turn.environment.at(filter), true));
            }
            ExprKind::Call(call) if call.function_name() == "setsubtract" && is_visible(&list) => {
                let [given, allowed] = call.arguments.as_slice() else { return None };
                let (given, allowed) = (list.at(given), list.at(allowed));
                let (extra, choices) = (list.value().ok()?, allowed.value().ok()?);
                for element in extra.values().take(MOST_EXPLANATIONS) {
                    let text = format!(
                        "{} has {}, which is not in {}",
                        name(&given),
                        state(element),
                        described(&allowed, &choices)
                    );
                    let values = if has_references(&given) {
                        let path = vec![PathStep::Member(element.clone())];
                        vec![TestedValue { cursor: given.clone(), path }]
                    } else {
                        tested_values(&allowed)
                    };
                    self.add(text, values).suggestion = nearest(element, choices.values());
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Explains `contains(list, wanted)`.
    pub(super) fn membership(
        &mut self,
        list: &Cursor<'e>,
        wanted: &Cursor<'e>,
        truth: bool,
    ) -> Option<()> {
        if truth && let ExprKind::Bool(wanted) = &wanted.expr.kind {
            let elements = self.elements(list)?;
            self.explain_those_that_are(elements, *wanted);
            return Some(());
        }
        let choices = list.value().ok()?;
        if has_references(wanted) {
            return self.one_of(wanted, &choices, &described(list, &choices), truth);
        }
        let verb = if truth { "contains" } else { "does not contain" };
        let relation = format!("{verb} {}", state(&wanted.value().ok()?));
        self.add(clause(list, &choices, &relation), tested_values(list));
        Some(())
    }

    fn one_of(
        &mut self,
        wanted: &Cursor<'e>,
        choices: &Value,
        shown: &str,
        truth: bool,
    ) -> Option<()> {
        let value = wanted.value().ok()?;
        let (mut note, mut suggestion) = (String::new(), None);
        if !truth && choices.marks().is_empty() {
            let mut notes = choices.values().map(|choice| type_note(&value, choice));
            note = notes.find(|note| !note.is_empty()).unwrap_or_default();
            suggestion = nearest(&value, choices.values());
        }
        let not = if truth { "" } else { "not " };
        let text = clause(wanted, &value, &format!("is {not}one of {shown}{note}"));
        self.add(text + &inner_values(&[wanted]), tested_values(wanted)).suggestion = suggestion;
        Some(())
    }
}

/// Such as `x is 6, which is not < 5`. Of a secret, only the relation can be told.
fn clause(subject: &Cursor, value: &Value, relation: &str) -> String {
    let (name, state) = (name(subject), state(value));
    match relation {
        "" => format!("{name} is {state}"),
        _ if value.marks().is_empty() => format!("{name} is {state}, which {relation}"),
        _ => format!("{name} ({state}) {relation}"),
    }
}

fn described(list: &Cursor, value: &Value) -> String {
    let (_, steps) = list.expr.split();
    if steps.is_empty() { state(value) } else { format!("{} ({})", name(list), state(value)) }
}

/// Whether `length(x) OP bound` being `truth` comes down to `x` having elements.
fn means_not_empty(op: BinaryOp, bound: &Value, truth: bool) -> bool {
    matches!(
        (op, bound.as_number().and_then(|number| number.to_i64()), truth),
        (BinaryOp::Equal | BinaryOp::LessOrEqual, Some(0), false)
            | (BinaryOp::Less, Some(1), false)
            | (BinaryOp::NotEqual | BinaryOp::Greater, Some(0), true)
    )
}

/// Points out two values that would be equal if they had the same type. Empty for any others.
fn type_note(left: &Value, right: &Value) -> String {
    let (left_type, right_type) = (left.ty(), right.ty());
    let has_secrets = !(left.deep_marks() | right.deep_marks()).is_empty();
    let converts_to = |from: &Value, to: &Value| {
        convert(from, &to.ty()).is_ok_and(|it| it.known_equals(to) == Some(true))
    };
    let is_equal_if_converted = || converts_to(right, left) || converts_to(left, right);
    if has_secrets
        || left.is_null()
        || right.is_null()
        || left_type == right_type
        || !is_equal_if_converted()
    {
        return String::new();
    }
    let (mut this, mut other) = (left_type.with_article(), right_type.with_article());
    if this == other {
        (this, other) = (type_name(&left_type), type_name(&right_type));
    }
    let types = if this == other { String::new() } else { format!(" ({this} and {other})") };
    format!(": the types differ{types}, and Terraform does not convert values to compare them")
}

/// The choice that `value` may be a misspelling of.
fn nearest<'v>(value: &Value, choices: impl IntoIterator<Item = &'v Value>) -> Option<Value> {
    if !value.marks().is_empty() {
        return None;
    }
    let visible = choices.into_iter().filter(|choice| choice.marks().is_empty());
    closest_name(value.as_str()?, visible.filter_map(Value::as_str)).map(Value::string)
}
