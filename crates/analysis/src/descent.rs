//! Goes down into an expression, to the part that stands at a range.

use std::ptr;

use tfcond_model::{Cursor, Namespace};
use tfcond_syntax::{ExprKind, TextRange};
use tfcond_value::Value;

/// How many turns of `for` expressions are followed to one place.
pub(crate) const MOST_TURNS: usize = 1000;

/// The innermost expression of `cursor` around `range`, once for each turn of the `for`
/// expressions on the way, with the keys of those turns.
pub(crate) fn cursors_at<'e, N: Namespace<'e>>(
    cursor: Cursor<'e, N>,
    range: TextRange,
) -> Vec<(String, Cursor<'e, N>)> {
    let mut found = Vec::new();
    descend(cursor, range, String::new(), &mut found);
    found
}

fn descend<'e, N: Namespace<'e>>(
    cursor: Cursor<'e, N>,
    range: TextRange,
    turn: String,
    found: &mut Vec<(String, Cursor<'e, N>)>,
) {
    match (cursor.expr.child_at(range), &cursor.expr.kind) {
        (None, _) => found.push((turn, cursor)),
        (Some(inner), ExprKind::For(it)) if !ptr::eq(inner, &it.collection) => {
            let is_filter = it.filter.as_ref().is_some_and(|filter| ptr::eq(filter, inner));
            // Of an unknown or secret collection, one turn that shows nothing stands for all.
            if let Ok(collection) = cursor.at(&it.collection).value()
                && (!collection.is_known() || !collection.marks().is_empty())
            {
                let environment = cursor.any_iteration(it, &collection);
                return descend(environment.at(inner), range, turn, found);
            }
            for iteration in cursor.iterations(it).filter(|turn| is_filter || turn.is_kept(it)) {
                if found.len() == MOST_TURNS {
                    break;
                }
                let turn = format!("{turn}{}", iteration.key.in_brackets());
                descend(iteration.environment.at(inner), range, turn, found);
            }
        }
        (Some(inner), _) => descend(cursor.at(inner), range, turn, found),
    }
}

/// The innermost expression of `cursor` around `range`, where each `for` variable is an unknown of
/// the right type. It needs no element to exist.
pub(crate) fn any_cursor_at(cursor: Cursor, range: TextRange) -> Cursor {
    cursor.expr.path_to(range).skip(1).fold(cursor, |outer, inner| match &outer.expr.kind {
        ExprKind::For(it) if !ptr::eq(inner, &it.collection) => {
            let collection = outer.at(&it.collection).value().unwrap_or(Value::NULL);
            outer.any_iteration(it, &collection).at(inner)
        }
        _ => outer.at(inner),
    })
}
