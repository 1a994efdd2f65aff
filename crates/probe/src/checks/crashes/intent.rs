//! Whether the author meant a rule to accept the input that crashes it.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, references};
use tfcond_model::{Outcome, Rule, Status, attribute_name};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, FunctionCall};
use tfcond_value::Value;

use super::lenient::{self, StandIn};
use super::types::is_about_types;
use crate::fixes::{fallback_of, null_operand, null_part};
use crate::fuzz::near_miss;
use crate::input_tree::{Hint, InputTree, is_empty_collection};
use crate::sandbox::{NotReached, Sandbox};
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
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Allowed,
    /// Any input would do, since the rule mistakes a type.
    Immaterial,
    /// The rest of the rule, or another rule, refuses it.
    Refused,
    /// Nothing speaks for it: it is malformed text, say, or lacks the element that the rule reads.
    NotEvident,
}

impl Intent {
    pub(super) fn is_allowed(self) -> bool {
        matches!(self, Intent::Allowed | Intent::Immaterial)
    }
}

/// The sandbox has judged `inputs` last, and is left so.
pub(super) fn of(
    sandbox: &mut Sandbox,
    tree: &InputTree,
    inputs: &Inputs,
    error: &Error,
) -> Intent {
    let rule = sandbox.slice.rule;
    match result_as_meant(sandbox, rule, error) {
        Some(true) if sums_emptied_input(sandbox.slice, tree, inputs, error) => {
            return Intent::NotEvident;
        }
        Some(true) => return Intent::Allowed,
        Some(false) => return Intent::Refused,
        None => {}
    }
    let Some(condition) = rule.condition() else { return Intent::NotEvident };
    if is_about_unset(sandbox.slice, tree, inputs, error) {
        return if is_demanded(sandbox, condition, error) {
            Intent::Refused
        } else {
            Intent::Allowed
        };
    }
    if is_about_types(sandbox, tree, condition, error) {
        return Intent::Immaterial;
    }
    if is_about_choice(sandbox, tree, inputs, error) { Intent::Allowed } else { Intent::NotEvident }
}

/// Whether `rule` refuses the inputs that were judged last, or would if it did not crash.
pub(super) fn refuses(sandbox: &Sandbox, rule: &Rule) -> bool {
    match sandbox.judge_rule(rule) {
        Outcome::Fail(_) => true,
        Outcome::Error(error) => result_as_meant(sandbox, rule, &error) == Some(false),
        Outcome::Pass | Outcome::Unknown(_) => false,
    }
}

fn result_as_meant(sandbox: &Sandbox, rule: &Rule, error: &Error) -> Option<bool> {
    lenient::result(sandbox, rule, expected_value(rule, error).as_ref())
}

/// What the author expected of a function that gave null or an error instead.
fn expected_value(rule: &Rule, error: &Error) -> Option<StandIn> {
    let (site, condition) = (&rule.block.site, rule.condition()?);
    if let Some((expr, call)) = failed_call(condition, error, &["coalesce", "coalescelist"]) {
        let last = call.arguments.last().filter(|it| references(it).is_empty())?;
        return Some(StandIn::for_error(site, expr, site.text(last.range)));
    }
    if let Some(null) = null_operand(condition, error) {
        return Some(StandIn::for_null(site, null, site.text(fallback_of(null)?.range)));
    }
    let (expr, _) = failed_call(condition, error, &["sum"])?;
    (error.kind == ErrorKind::Other).then(|| StandIn::for_error(site, expr, "0"))
}

/// The call to one of `functions` that raised `error`.
fn failed_call<'e>(
    whole: &'e Expr,
    error: &Error,
    functions: &[&str],
) -> Option<(&'e Expr, &'e FunctionCall)> {
    whole.path_to(error.range).find_map(|expr| {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let is_from_within = expr.child_at(error.range).is_some_and(|it| it.range != error.range);
        (functions.contains(&call.function_name()) && !is_from_within).then_some((expr, &**call))
    })
}

/// Whether `sum` has nothing to add only because the caller wrote an empty collection, and not
/// because of a default or a filter.
fn sums_emptied_input(slice: &Slice, tree: &InputTree, inputs: &Inputs, error: &Error) -> bool {
    let Some(condition) = slice.rule.condition() else { return false };
    let Some((sum, _)) = failed_call(condition, error, &["sum"]) else { return false };
    let given = Value::object(slice.named(inputs));
    let steps = sum.descendants().into_iter().flat_map(|it| it.split().1);
    let mut names = steps.filter_map(attribute_name);
    names.any(|name| !tree.blank_by_default.contains(name) && has_empty(&given, name))
}

fn has_empty(value: &Value, name: &str) -> bool {
    value.as_entries().and_then(|it| it.get(name)).is_some_and(is_empty_collection)
        || value.values().any(|part| has_empty(part, name))
}

/// Whether the value at fault is one that the module lets a caller leave out, or set to null.
fn is_about_unset(slice: &Slice, tree: &InputTree, inputs: &Inputs, error: &Error) -> bool {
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

/// Whether a variable is given a null that only a precaution elsewhere in the module invites.
fn has_stray_null(slice: &Slice, inputs: &Inputs) -> bool {
    let is_stray = |position: usize| {
        !slice.variable(position).default.as_ref().is_some_and(Value::is_null)
            && !slice.context.tests[slice.variables[position]].invites_null
    };
    inputs.iter().positions(|it| it.as_ref().is_some_and(Value::is_null)).any(is_stray)
}

fn has_key(value: &Value, name: &str) -> bool {
    value.as_entries().is_some_and(|it| it.get(name).is_some())
        || value.values().any(|part| has_key(part, name))
}

/// Whether the rule is there to ask for the unset value in some cases, as in
/// `var.encrypt ? length(var.key) > 0 : true`. In all cases it cannot be, or it were not optional.
fn is_demanded(sandbox: &Sandbox, condition: &Expr, error: &Error) -> bool {
    let rule = sandbox.slice.rule;
    let site = &rule.block.site;
    let unset = site.text(null_part(condition, error).unwrap_or(error.range));
    let is_about_another = |guard: &Expr| {
        let mut read = guard.descendants().into_iter().filter(|it| !it.split().1.is_empty());
        read.any(|it| !unset.contains(site.text(it.range)))
    };
    let path = condition.path_to(error.range).tuple_windows();
    if !path.filter_map(|(parent, child)| guard_of(child, parent)).any(is_about_another) {
        return false;
    }
    // In `a ? x > 5 : x == null`, the value is given exactly when `a` holds.
    let is_test_for_unset = |branch: &Expr| {
        matches!(&branch.unwrapped().kind, ExprKind::Binary { op: BinaryOp::Equal, left, right }
            if site.text(left.range) == unset && right.kind == ExprKind::Null)
    };
    let forbids_it_otherwise = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Conditional { then, otherwise, .. }
            if is_test_for_unset(then) || is_test_for_unset(otherwise))
    };
    if condition.path_to(error.range).any(forbids_it_otherwise) {
        return true;
    }
    let message = rule.message().map_or("", |it| site.text(it.range)).to_lowercase();
    if DEMANDS.iter().any(|demand| message.contains(demand)) {
        return true;
    }
    let Some(null) = null_operand(condition, error) else { return false };
    let with = |value| lenient::result(sandbox, rule, Some(&StandIn::for_null(site, null, value)));
    with("\"\"") == Some(false) && with("\"a\"") == Some(true)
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

/// Whether the value at fault is one of the few that another rule allows.
fn is_about_choice(
    sandbox: &mut Sandbox,
    tree: &InputTree,
    inputs: &Inputs,
    error: &Error,
) -> bool {
    let (slice, release) = (sandbox.slice, sandbox.judged_release());
    let mut quoted = tree.hints.iter().filter_map(|hint| match hint {
        Hint::Text(text) if error.detail.contains(&format!("{text:?}")) => Some(text),
        _ => None,
    });
    quoted.any(|text| {
        let Some(near_miss) = near_miss(text) else { return false };
        let swap = |it: &Value| replaced(it, text, &near_miss);
        let others = inputs.iter().map(|input| input.as_ref().map(swap)).collect();
        let is_refused = match sandbox.judge(&others, release) {
            Ok(_) => {
                slice.siblings.iter().any(|it| sandbox.judge_rule(it).status() == Status::Fail)
            }
            Err(reason) => matches!(reason, NotReached::Variable(_)),
        };
        _ = sandbox.judge(inputs, release);
        is_refused
    })
}

fn replaced(value: &Value, old: &str, new: &Value) -> Value {
    if value.as_str() == Some(old) {
        return new.clone();
    }
    value.map_values(|part| replaced(part, old, new))
}
