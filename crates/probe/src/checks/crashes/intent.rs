//! Whether the author meant a rule to accept the input that crashes it.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, references};
use tfcond_model::{Outcome, Rule, Site, Status, attribute_name};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, FunctionCall};
use tfcond_value::Value;

use super::lenient::{self, StandIn};
use super::types::is_about_types;
use crate::context::{called, picks_case, tested_for_null, value_and_choices};
use crate::fixes::{fallback_of, null_operand, null_part};
use crate::fuzz::near_miss;
use crate::input_tree::{Hint, InputTree, has_key, is_empty_collection};
use crate::message::Message;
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
/// With these, a rule looks at the form of a text before it relies on it.
const TESTS_OF_FORM: &[&str] =
    &["can", "try", "length", "regexall", "contains", "strcontains", "startswith", "endswith"];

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
        Some(true) if !is_about_malformed_text(sandbox, error) => return Intent::Allowed,
        Some(false) => return Intent::Refused,
        _ => {}
    }
    let Some(condition) = rule.condition() else { return Intent::NotEvident };
    if is_about_unset(sandbox.slice, tree, inputs, error) {
        return of_unset(sandbox, inputs, condition, error);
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

/// Whether the value at fault is a text that the rule neither names nor tests the form of, such as a
/// version without a dot. That another part of the rule lets it by is then an accident.
fn is_about_malformed_text(sandbox: &Sandbox, error: &Error) -> bool {
    let rule = sandbox.slice.rule;
    let Some(condition) = rule.condition().filter(|_| error.kind != ErrorKind::Null) else {
        return false;
    };
    let Some(failed) = condition.path_to(error.range).last() else { return false };
    let text = |it: &Expr| rule.block.site.text(it.range);
    let is_test_of_form = |it: &&Expr| {
        !it.range.contains_range(error.range)
            && called(it).is_some_and(|(name, _)| TESTS_OF_FORM.contains(&name))
    };
    let tests = condition.descendants().into_iter().filter(is_test_of_form);
    let tested = tests.flat_map(Expr::descendants).map(text).collect_vec();
    let lists = condition.descendants().into_iter().filter_map(value_and_choices).collect_vec();
    let is_malformed = |operand: &Expr| {
        let own = lists.iter().filter(|(value, _)| text(value).contains(text(operand)));
        let named = own.flat_map(|(_, choices)| *choices).filter(|it| it.as_text().is_some());
        lenient::crashes_on_other_text(sandbox, failed, operand, &named.map(text).join(", "))
    };
    whole_references(failed).into_iter().filter(|it| !tested.contains(&text(it))).any(is_malformed)
}

/// The references in `expr`, without the names that they start from.
fn whole_references(expr: &Expr) -> Vec<&Expr> {
    let references = expr.descendants().into_iter().filter(|it| it.is_reference());
    references.unique_by(|it| it.range.start()).collect()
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
    explicit_nulls(slice, inputs).any(|it| !slice.context.tests[slice.variables[it]].invites_null)
}

/// The positions of the variables that are given null, though that is not their default.
fn explicit_nulls(slice: &Slice, inputs: &Inputs) -> impl Iterator<Item = usize> {
    let is_null = |it: &Option<Value>| it.as_ref().is_some_and(Value::is_null);
    inputs.iter().positions(is_null).filter(move |&it| !is_null(&slice.variable(it).default))
}

/// A rule may be there to ask for the unset value in some cases, as in
/// `var.encrypt ? length(var.key) > 0 : true`. In all cases it cannot be, if leaving the value out
/// is what unsets it.
fn of_unset(sandbox: &Sandbox, inputs: &Inputs, condition: &Expr, error: &Error) -> Intent {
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
