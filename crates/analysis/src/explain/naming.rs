//! The values that the parts of a condition test, and what to call them.

use std::ops::Range;

use itertools::Itertools;
use tfcond_eval::references;
use tfcond_model::wording::{enumerate, excerpt};
use tfcond_model::{Cursor, range_through};
use tfcond_syntax::ExprKind;
use tfcond_value::PathStep;

use crate::values::state;

/// The part at `path` of an expression's value.
#[derive(Clone)]
pub(crate) struct TestedValue<'e> {
    pub(crate) cursor: Cursor<'e>,
    pub(crate) path: Vec<PathStep>,
}

pub(super) fn has_references(cursor: &Cursor) -> bool {
    !references(cursor.expr).is_empty()
}

/// The references in an expression.
pub(crate) fn tested_values<'e>(cursor: &Cursor<'e>) -> Vec<TestedValue<'e>> {
    references(cursor.expr)
        .iter()
        .map(|it| TestedValue { cursor: cursor.at(it.expr), path: Vec::new() })
        .collect()
}

/// The text of an expression, with each `for` variable spelt out as the element that it is now:
/// `r.lanes` becomes `var.roads["ring"].lanes`.
pub(crate) fn name(cursor: &Cursor) -> String {
    let cursor = cursor.at(cursor.expr.unwrapped());
    let mut text = cursor.root().quote(&cursor.location());
    if text != cursor.text() {
        return excerpt(&text);
    }
    for reference in references(cursor.expr).iter().rev() {
        let range = range_through(reference.expr, 0) - cursor.expr.range.start();
        let is_as_written = text.get(Range::<usize>::from(range)) == Some(reference.root);
        if is_as_written && let Some(element) = element_name(&cursor, reference.root) {
            text.replace_range(Range::<usize>::from(range), &element);
        }
    }
    let shown = excerpt(&text);
    match &cursor.expr.kind {
        // The short arguments are the ones that tell which element this is.
        ExprKind::Call(call) if shown.ends_with('…') && call.arguments.len() <= 3 => {
            const LONGEST_ARGUMENT: usize = 40;
            let arguments = call.arguments.iter().map(|argument| {
                let is_short = usize::from(argument.range.len()) <= LONGEST_ARGUMENT;
                if is_short || matches!(argument.kind, ExprKind::Call(_)) {
                    name(&cursor.at(argument))
                } else {
                    "…".to_owned()
                }
            });
            format!("{}({})", call.name.text, arguments.collect_vec().join(", "))
        }
        _ => shown,
    }
}

fn element_name(cursor: &Cursor, variable: &str) -> Option<String> {
    let binding = cursor.environment.binding(variable)?;
    let element = binding.element.as_ref()?;
    if element.is_key || matches!(element.key, PathStep::Member(_)) {
        return None;
    }
    let collection = without_fallbacks(element.collection.clone())?;
    let (collection, key) = match (&collection.expr.kind, &element.key) {
        (ExprKind::Tuple(elements), PathStep::Index(index)) => {
            let element = collection.at(elements.get(*index)?);
            return element.expr.is_reference().then(|| name(&element));
        }
        (ExprKind::Call(call), PathStep::Index(index)) if call.function_name() == "values" => {
            let map = collection.at(call.arguments.first()?);
            let key = map.value().ok()?.as_entries()?.keys().nth(*index)?.clone();
            (map, PathStep::Key(key))
        }
        (_, key) => (collection, key.clone()),
    };
    if !collection.expr.is_reference() || !binding.value.marks().is_empty() {
        return None;
    }
    Some(name(&collection) + &key.in_brackets())
}

/// Defaults for a missing collection change nothing about which element this is.
fn without_fallbacks(mut cursor: Cursor) -> Option<Cursor> {
    loop {
        cursor = match &cursor.expr.kind {
            ExprKind::Wrapped(inner) => cursor.at(inner),
            ExprKind::Conditional { .. } => cursor.taken_branch()?,
            ExprKind::Call(call) if matches!(call.function_name(), "try" | "coalesce") => {
                let mut arguments = call.arguments.iter().map(|argument| cursor.at(argument));
                arguments.find(|argument| argument.value().is_ok_and(|value| !value.is_null()))?
            }
            _ => return Some(cursor),
        };
    }
}

/// Such as ` (r.name is "a")`: the `for` variables inside operands, which no list of values has.
pub(super) fn inner_values(operands: &[&Cursor]) -> String {
    let mut lines = Vec::new();
    for operand in operands.iter().filter(|it| !it.expr.unwrapped().is_reference()) {
        for reference in references(operand.expr) {
            let variable = operand.at(reference.expr);
            if operand.environment.binding(reference.root).is_some()
                && operands.iter().all(|it| name(it) != name(&variable))
                && let Ok(value) = variable.value()
            {
                lines.push(format!("{} is {}", name(&variable), state(&value)));
            }
        }
    }
    let lines = lines.into_iter().unique().collect_vec();
    if lines.is_empty() { String::new() } else { format!(" ({})", enumerate(&lines, 3)) }
}
