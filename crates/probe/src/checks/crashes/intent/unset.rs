//! Whether a value that is left out, or null, was meant to pass.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind};
use tfcond_model::{Rule, Site, attribute_name};
use tfcond_syntax::{BinaryOp, Expr, ExprKind};
use tfcond_value::Value;

use super::{Intent, expected_value, failed_call};
use crate::checks::crashes::lenient::{self, StandIn};
use crate::context::{picks_case, tested_for_null};
use crate::fixes::{null_operand, null_part};
use crate::input_tree::{InputTree, has_key};
use crate::message::Message;
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice};

/// How a message says that something has to be given.
const DEMANDS: &[&str] = &[
    "required",
    "requires",
    "at least one",
    "must be set",
    "must also be",
    "must be provided",
    "must be specified",
    "must be defined",
    "must provide",
    "must specify",
    "must set",
    "must be a non-empty",
    "must be non-empty",
    "must not be empty",
    "cannot be empty",
];

/// Whether the value at fault is one that the module lets a caller leave out, or set to null.
pub(super) fn is_about_unset(
    slice: &Slice,
    tree: &InputTree,
    inputs: &Inputs,
    error: &Error,
) -> bool {
    let Some(whole) = slice.rule.expression_around(error.range) else { return false };
    if error.kind == ErrorKind::Null {
        // Whoever writes `coalesce(a, b)` counts on one of them.
        return failed_call(whole, error, &["coalesce"]).is_none()
            && !has_stray_null(slice, inputs);
    }
    let Some(innermost) = whole.path_to(error.range).last() else { return false };
    let given = Value::object(slice.named(inputs));
    let steps = innermost.descendants().into_iter().flat_map(|it| it.split().1);
    // The steps after the one that fails were never taken.
    let mut names =
        steps.filter(|it| it.range.start() < error.range.end()).filter_map(attribute_name);
    names.any(|name| tree.blank_by_default.contains(name) && !has_key(&given, name))
}

/// A rule may be there to ask for the unset value in some cases, as in
/// `var.encrypt ? length(var.key) > 0 : true`. In all cases it cannot be, if leaving the value out
/// is what unsets it.
pub(super) fn of_unset(
    sandbox: &Sandbox,
    inputs: &Inputs,
    condition: &Expr,
    error: &Error,
) -> Intent {
    let (slice, rule) = (sandbox.slice, sandbox.slice.rule);
    let site = &rule.block.site;
    let unset = site.text(null_part(condition, error).unwrap_or(error.range));
    let is_about_another = |guard: &&Expr| {
        let mut read = guard.descendants().into_iter().filter(|it| !it.split().1.is_empty());
        read.any(|it| !unset.contains(site.text(it.range)))
    };
    let path = condition.path_to(error.range).tuple_windows();
    let guards = path.filter_map(|(parent, child)| guard_of(child, parent));
    let guards = guards.filter(is_about_another).collect_vec();
    // A count picks the case as a guard does.
    if slice.repeat().is_some() && message_demands(rule) {
        return Intent::Refused;
    }
    if guards.is_empty() {
        let is_refused = explicit_nulls(slice, inputs).next().is_some()
            && message_demands(rule)
            && refuses_blank(sandbox, condition, error);
        return if is_refused { Intent::Refused } else { Intent::Allowed };
    }
    if is_forbidden_otherwise(site, condition, unset, error)
        || message_demands(rule)
        || refuses_blank(sandbox, condition, error)
    {
        return Intent::Refused;
    }
    let expects_a_value = expected_value(rule, error).is_some();
    let is_needed =
        |guard: &&Expr| picks_case(guard) || is_compared_with(site, guard, condition, error);
    if !expects_a_value && guards.iter().any(is_needed) && !Message::of(rule).supposes_a_value() {
        return Intent::NotEvident;
    }
    Intent::Allowed
}

/// Whether a variable is given a null that only a precaution elsewhere in the module invites.
fn has_stray_null(slice: &Slice, inputs: &Inputs) -> bool {
    explicit_nulls(slice, inputs).any(|it| !slice.context.tests[slice.variables[it]].invites_null)
}

/// The positions of the variables that are given null, though that is not their default.
fn explicit_nulls(slice: &Slice, inputs: &Inputs) -> impl Iterator<Item = usize> {
    let is_null = |it: &Option<Value>| it.as_ref().is_some_and(Value::is_null);
    inputs.iter().positions(is_null).filter(move |&it| !is_null(&slice.variable(it).default))
}

fn message_demands(rule: &Rule) -> bool {
    let message = rule.message().map_or("", |it| rule.block.site.text(it.range)).to_lowercase();
    DEMANDS.iter().any(|demand| message.contains(demand))
}

/// Whether the rule would refuse an empty text in place of the null, and accept another.
fn refuses_blank(sandbox: &Sandbox, condition: &Expr, error: &Error) -> bool {
    let (rule, Some(null)) = (sandbox.slice.rule, null_operand(condition, error)) else {
        return false;
    };
    let stand_in = |value| StandIn::for_null(&rule.block.site, null, value);
    let with = |value| lenient::result(sandbox, rule, Some(&stand_in(value)));
    with("\"\"") == Some(false) && with("\"a\"") == Some(true)
}

/// In `a ? x > 5 : x == null`, the value is given exactly when `a` holds.
fn is_forbidden_otherwise(site: &Site, condition: &Expr, unset: &str, error: &Error) -> bool {
    let is_test_for_unset = |branch: &Expr| {
        matches!(&branch.unwrapped().kind, ExprKind::Binary { op: BinaryOp::Equal, left, right }
            if site.text(left.range) == unset && right.kind == ExprKind::Null)
    };
    condition.path_to(error.range).any(|expr| {
        matches!(&expr.kind, ExprKind::Conditional { then, otherwise, .. }
            if is_test_for_unset(then) || is_test_for_unset(otherwise))
    })
}

/// As in `a == null ? true : a < b`, where `a` is no use without `b`.
fn is_compared_with(site: &Site, guard: &Expr, condition: &Expr, error: &Error) -> bool {
    let path = condition.path_to(error.range).tuple_windows();
    let Some((comparison, _)) = path.last() else { return false };
    let ExprKind::Binary { left, right, .. } = &comparison.kind else { return false };
    let mut guarded = guard.descendants().into_iter().filter_map(tested_for_null);
    guarded.any(|it| [left, right].iter().any(|side| site.text(side.range) == site.text(it.range)))
}

/// The test that decides whether `child` matters to `parent`.
fn guard_of<'e>(child: &Expr, parent: &'e Expr) -> Option<&'e Expr> {
    let guard = match &parent.kind {
        ExprKind::Conditional { condition, .. } => condition,
        ExprKind::Binary { op: BinaryOp::Or, left, .. } => left,
        ExprKind::For(it) => it.filter.as_ref()?,
        _ => return None,
    };
    (guard.range != child.range).then_some(guard)
}
