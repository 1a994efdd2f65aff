//! A condition as it would be after a fix.

use std::ops::Range;

use itertools::Itertools;
use tfcond_model::{Edit, Rule};
use tfcond_syntax::{Expr, parse_expression};

/// `None` if the edits overlap, or are not all in the condition.
pub(crate) fn edited_condition<'e>(
    rule: &Rule,
    edits: impl IntoIterator<Item = &'e Edit>,
) -> Option<Expr> {
    let edits = edits.into_iter().sorted_by_key(|it| it.location.range.start()).collect_vec();
    if edits.iter().tuple_windows().any(|(a, b)| a.location.range.end() > b.location.range.start())
    {
        return None;
    }
    let condition = rule.condition_location();
    let mut text = format!("{}\n", condition.text());
    for edit in edits.iter().rev() {
        let range: Range<usize> = edit.location.range.checked_sub(condition.range.start())?.into();
        text.get(range.clone())?;
        text.replace_range(range, &edit.text);
    }
    parse_expression(&text).ok()
}
