//! Notes on crashes that Terraform's order of evaluation is behind.

use tfcond_eval::Error;
use tfcond_model::Rule;
use tfcond_syntax::Expr;

use crate::infer::listed_operands;

/// The note for an `error` in a part of the rule's message.
pub fn eager_message(rule: &Rule, error: &Error) -> Option<&'static str> {
    let message = rule.message()?.range;
    (message.contains_range(error.range) && message != error.range)
        .then_some("Terraform evaluates the message even when the condition holds.")
}

/// The note for the innermost list in `expr` whose first element was meant to prevent `error`.
pub fn failed_guard(expr: &Expr, error: &Error) -> Option<String> {
    let is_at_fault = |element: &Expr| element.range.contains_range(error.range);
    let lists = expr.path_to(error.range).filter_map(listed_operands);
    let (is_all, _) = lists.filter(|(_, list)| list.iter().skip(1).any(is_at_fault)).last()?;
    let (function, instead) =
        if is_all { ("alltrue", "a ? b : false") } else { ("anytrue", "a ? true : b") };
    Some(format!(
        "Arguments are all evaluated before {function} is called, so the first element guards \
        nothing. Write {instead} in place of {function}([a, b])."
    ))
}
