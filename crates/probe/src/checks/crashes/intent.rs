//! Whether the author meant a rule to accept the input that crashes it.

mod unset;

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, references};
use tfcond_model::{Outcome, Rule, Status, attribute_name};
use tfcond_syntax::{Expr, ExprKind, FunctionCall};
use tfcond_value::Value;

use self::unset::{is_about_unset, of_unset};
use super::lenient::{self, StandIn};
use super::types::is_about_types;
use crate::context::{called, value_and_choices};
use crate::fixes::{fallback_of, null_operand};
use crate::fuzz::near_miss;
use crate::input_tree::{Hint, InputTree, is_empty_collection};
use crate::sandbox::{NotReached, Sandbox};
use crate::slice::{Inputs, Slice};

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
        Some(true) if indexes_emptied_default(sandbox.slice, inputs, error) => {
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

/// Whether the rule counts on an element that the default has, as in `[null]`, and nothing in it
/// provides for a caller who empties the collection.
fn indexes_emptied_default(slice: &Slice, inputs: &Inputs, error: &Error) -> bool {
    let ([Some(input)], Some(condition)) = (&inputs[..], slice.rule.condition()) else {
        return false;
    };
    let asks_for_length =
        |it: &&Expr| matches!(called(it), Some(("length", [of])) if of.split().1.len() == 1);
    error.kind == ErrorKind::BadIndex
        && is_empty_collection(input)
        && slice.variable(0).default.as_ref().is_some_and(|it| it.values().next().is_some())
        && !condition.descendants().iter().any(asks_for_length)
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
