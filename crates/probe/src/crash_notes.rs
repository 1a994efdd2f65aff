//! Notes on crashes that Terraform's order of evaluation is behind.

use tfcond_eval::Error;
use tfcond_model::Rule;
use tfcond_syntax::{Expr, ExprKind};

/// The note for an `error` in a part of the rule's message.
pub fn eager_message(rule: &Rule, error: &Error) -> Option<&'static str> {
    let message = rule.message()?.range;
    (message.contains_range(error.range) && message != error.range)
        .then_some("Terraform evaluates the message even when the condition holds.")
}

/// The note for the innermost list in `expr` whose first element was meant to prevent `error`.
pub fn failed_guard(expr: &Expr, error: &Error) -> Option<String> {
    expr.path_to(error.range).filter_map(|it| guard_in_list(it, error)).last()
}

fn guard_in_list(expr: &Expr, error: &Error) -> Option<String> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let [Expr { kind: ExprKind::Tuple(elements), .. }] = call.arguments.as_slice() else {
        return None;
    };
    let function = call.function_name();
    let instead = match function {
        "anytrue" => "a ? true : b",
        "alltrue" => "a ? b : false",
        _ => return None,
    };
    let is_past_first =
        elements.iter().skip(1).any(|element| element.range.contains_range(error.range));
    is_past_first.then(|| {
        format!(
            "Arguments are all evaluated before {function} is called, so the first element guards \
            nothing. Write {instead} in place of {function}([a, b])."
        )
    })
}
