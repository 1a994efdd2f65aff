//! Tells of a crash: what input, what happens, and what to change.

use tfcond_eval::Error;
use tfcond_model::wording::excerpt;
use tfcond_model::{Caveat, Code, Diagnostic, Rule};
use tfcond_syntax::{Expr, ExprKind};
use tfcond_value::Value;

use super::intent::Intent;
use super::search::Crash;
use super::types::is_wrong_call;
use crate::crash_notes::{eager_message, failed_guard};
use crate::fixes::{fallback_of, null_operand, null_part};
use crate::slice::Slice;

pub(super) fn crash(slice: &Slice, crash: &Crash) -> Diagnostic {
    let (rule, error) = (slice.rule, &crash.error);
    let is_message = rule.message().is_some_and(|it| it.range.contains_range(error.range));
    let subject = if is_message { "The error message" } else { "The condition" };
    let summary = match null_reference(rule, error) {
        Some(name) => format!("{subject} crashes when {name} is null"),
        None => format!("{subject} can crash"),
    };
    let location = rule.block.site.locate(error.range);
    let mut diagnostic = Diagnostic::new(Code::ConditionCanCrash, location, summary);
    add_witness(&mut diagnostic, slice, crash, "Terraform stops");
    if let Some(note) = eager_message(rule, error) {
        diagnostic.add_line(note);
    }
    if let Some(whole) = rule.expression_around(error.range) {
        diagnostic.add_line(&advice(rule, whole, crash));
    }
    diagnostic
}

pub(super) fn add_crash_without_guards(diagnostic: &mut Diagnostic, slice: &Slice, crash: &Crash) {
    diagnostic.add_line("Older releases evaluate both sides of || and &&, even when one decides.");
    add_witness(diagnostic, slice, crash, "They stop");
    let is_default = |(position, input): (usize, &Option<Value>)| {
        input.as_ref().is_none_or(|it| {
            it.is_null() && slice.variable(position).default.as_ref().is_some_and(Value::is_null)
        })
    };
    if crash.inputs.iter().any(Option::is_some) && crash.inputs.iter().enumerate().all(is_default) {
        diagnostic.add_line("That null is the default, so it is enough to leave the variable out.");
    }
}

fn add_witness(diagnostic: &mut Diagnostic, slice: &Slice, crash: &Crash, who_stops: &str) {
    diagnostic
        .add_line(&format!("{who_stops} with an error on {}", slice.introduce(&crash.inputs)));
    diagnostic.add_line(&crash.error.to_string());
    diagnostic.witness = slice.witness(&crash.inputs);
    diagnostic.caveats.extend(match crash.intent {
        Intent::Allowed | Intent::Immaterial => None,
        Intent::Refused => Some(Caveat::RefusedAnyway),
        Intent::NotEvident => Some(Caveat::NotMeantToPass),
    });
}

/// The reference that is null, if that is what `error` is about.
fn null_reference(rule: &Rule, error: &Error) -> Option<String> {
    let whole = rule.expression_around(error.range)?;
    let range = match null_operand(whole, error) {
        None => null_part(whole, error)?,
        Some(null) if null.is_reference() => null.range,
        Some(Expr { kind: ExprKind::Call(call), .. }) if call.function_name() == "try" => {
            call.arguments
                .first()
                .filter(|it| it.is_reference() && call.arguments.len() == 2)?
                .range
        }
        Some(_) => return None,
    };
    let innermost = whole.path_to(range).last()?;
    innermost.is_reference().then(|| excerpt(rule.block.site.text(range)))
}

fn advice(rule: &Rule, whole: &Expr, crash: &Crash) -> String {
    let error = &crash.error;
    if is_wrong_call(whole, error) {
        return "Every input that reaches this call does the same. Correct the call.".into();
    }
    if crash.intent == Intent::Immaterial {
        return "Other values of that type do the same. Correct the expression or the type.".into();
    }
    if crash.intent != Intent::NotEvident
        && let Some(advice) = failed_guard(whole, error)
    {
        return advice;
    }
    if let Some(null) = null_operand(whole, error)
        && let ExprKind::Call(call) = &null.kind
        && fallback_of(null).is_some()
    {
        return format!(
            "An attribute that is left out is null, not missing, so {} does not use its fallback. \
            Test for null first, or give the attribute a default in optional().",
            call.function_name()
        );
    }
    let is_condition = rule.condition().is_some_and(|it| it.range == whole.range);
    if is_condition && !crash.intent.is_allowed() {
        return "To show the error_message instead, wrap the condition in try(…, false)."
            .to_owned();
    }
    match null_reference(rule, error) {
        Some(name) => format!("Test for null first, as in {name} == null ? … : …"),
        None => "Test for this case first, with a conditional.".to_owned(),
    }
}
