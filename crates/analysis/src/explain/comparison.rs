//! Explains comparisons and tests of membership.

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_model::Cursor;
use tfcond_syntax::{BinaryOp, ExprKind};
use tfcond_value::{PathStep, Value};

use super::naming::{Subject, inner_values, name, subjects};
use super::{Explainer, MOST_CAUSES, is_open};
use crate::values::state;

impl<'e> Explainer<'e> {
    pub(super) fn compare(
        &mut self,
        op: BinaryOp,
        left: &Cursor<'e>,
        right: &Cursor<'e>,
        truth: bool,
    ) {
        if subjects(left).is_empty() && !subjects(right).is_empty() {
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
        if means_not_empty(op, &right_value, truth) && self.surplus(left).is_some() {
            return;
        }

        if !truth && self.repeats(op, left, right).or_else(|| self.tally(op, left, right)).is_some()
        {
            return;
        }

        let has_own_name = !subjects(right).is_empty();
        let other = if has_own_name {
            format!("{} ({})", name(right), state(&right_value))
        } else {
            state(&right_value)
        };
        let relation = match (is_equality, are_equal, truth) {
            (true, true, _) if !has_own_name => String::new(),
            (true, true, _) => format!("equals {other}"),
            (true, false, _) => format!("is not {other}{}", type_note(&left_value, &right_value)),
            (false, _, true) => format!("is {} {other}", op.symbol()),
            (false, _, false) => format!("is not {} {other}", op.symbol()),
        };
        let text = clause(left, &left_value, &relation) + &inner_values(&[left, right]);
        let cause = self.add(text, [subjects(left), subjects(right)].concat());
        cause.is_guard = is_equality && !are_equal && right_value.is_null();
        cause.suggestion =
            nearest(&left_value, [&right_value]).filter(|_| is_equality && !are_equal);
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
                    if subjects(&chain.at(right)).is_empty() =>
                {
                    tests.push((chain.at(left), chain.at(right).value().ok()?));
                }
                _ => return None,
            }
        }
        let (tested, _) =
            tests.first().filter(|_| tests.iter().map(|it| it.0.text()).all_equal())?;
        let choices = tests.iter().map(|it| it.1.clone()).filter(|it| !it.is_null()).collect_vec();
        let choices = (choices.len() > 1).then(|| Value::tuple(choices))?;
        self.one_of(tested, &choices, &state(&choices), false)
    }

    /// Explains why the argument of `length` has elements.
    fn surplus(&mut self, length: &Cursor<'e>) -> Option<()> {
        let list = self.argument_of(length, &["length"])?;
        match &list.expr.kind {
            ExprKind::For(it) if is_open(&list.at(&it.collection)) => {
                let filter = it.filter.as_ref()?;
                list.kept_iterations(it)
                    .for_each(|turn| self.explain(&turn.environment.at(filter), true));
            }
            ExprKind::Call(call) if call.function_name() == "setsubtract" && is_open(&list) => {
                let [given, allowed] = call.arguments.as_slice() else { return None };
                let (given, allowed) = (list.at(given), list.at(allowed));
                let (extra, choices) = (list.value().ok()?, allowed.value().ok()?);
                for element in extra.values().take(MOST_CAUSES) {
                    let text = format!(
                        "{} has {}, which is not in {}",
                        name(&given),
                        state(element),
                        described(&allowed, &choices)
                    );
                    let subject = Subject {
                        cursor: given.clone(),
                        path: vec![PathStep::Member(element.clone())],
                    };
                    let subjects = if subjects(&given).is_empty() {
                        subjects(&allowed)
                    } else {
                        vec![subject]
                    };
                    self.add(text, subjects).suggestion = nearest(element, choices.values());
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
        if let (ExprKind::Bool(wanted), true) = (&wanted.expr.kind, truth) {
            let elements = self.elements(list)?;
            self.explain_those_that_are(elements, *wanted);
            return Some(());
        }
        let choices = list.value().ok()?;
        if !subjects(wanted).is_empty() {
            return self.one_of(wanted, &choices, &described(list, &choices), truth);
        }
        let verb = if truth { "contains" } else { "does not contain" };
        let relation = format!("{verb} {}", state(&wanted.value().ok()?));
        self.add(clause(list, &choices, &relation), subjects(list));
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
        let is_open_miss = !truth && choices.marks().is_empty();
        let note =
            choices.values().map(|choice| type_note(&value, choice)).find(|note| !note.is_empty());
        let note = note.filter(|_| is_open_miss).unwrap_or_default();
        let not = if truth { "" } else { "not " };
        let text = clause(wanted, &value, &format!("is {not}one of {shown}{note}"));
        self.add(text + &inner_values(&[wanted]), subjects(wanted)).suggestion =
            nearest(&value, choices.values()).filter(|_| is_open_miss);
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
    match list.expr.split().1.is_empty() {
        true => state(value),
        false => format!("{} ({})", name(list), state(value)),
    }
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

/// Points out two values that differ in type alone.
fn type_note(left: &Value, right: &Value) -> String {
    let differ_in_type_alone = left.deep_marks().is_empty()
        && right.deep_marks().is_empty()
        && !left.is_null()
        && left.ty() != right.ty()
        && tfcond_value::convert(right, &left.ty())
            .is_ok_and(|it| it.known_equals(left) == Some(true));
    match differ_in_type_alone {
        true => {
            format!(": {} never equals {}", left.ty().with_article(), right.ty().with_article())
        }
        false => String::new(),
    }
}

fn nearest<'v>(value: &Value, choices: impl IntoIterator<Item = &'v Value>) -> Option<Value> {
    let open_text = |value: &'v Value| value.as_str().filter(|_| value.marks().is_empty());
    let written = value.as_str().filter(|_| value.marks().is_empty())?;
    closest_name(written, choices.into_iter().filter_map(open_text)).map(Value::string)
}
