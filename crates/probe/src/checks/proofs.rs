//! Faults that the declared types and the rule's text prove: an impossible path, a result that no
//! input changes, or a part that has no effect.

mod choices;
mod parts;
mod slips;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic, Rule, Table};
use tfcond_syntax::{BinaryOp, Expr, ExprKind};

use crate::context::tested_for_null;
use crate::fixes::operator;
use crate::infer::{Domain, Inference, Mistake, infer};
use crate::message::Message;
use crate::sandbox::Sandbox;

/// `inference` is about full inputs.
pub(super) fn check(sandbox: &mut Sandbox, inference: &Inference) -> Vec<Diagnostic> {
    let fixed_result = fixed_result(sandbox, inference);
    if !inference.impossible_paths.is_empty() {
        return impossible_paths(inference, fixed_result.as_ref());
    }
    if let Some(diagnostic) = fixed_result {
        return vec![diagnostic];
    }
    let slips = slips::in_logic(sandbox.slice.rule);
    let mistakes: Vec<&Mistake> = inference.mistakes.iter().chain(&slips).collect();
    let mut diagnostics = parts::harmful(sandbox, &inference.tree, &mistakes);
    diagnostics.extend(choices::mistyped(sandbox));
    diagnostics
}

fn impossible_paths(inference: &Inference, fixed_result: Option<&Diagnostic>) -> Vec<Diagnostic> {
    // A path that is repeated gets one warning, whose fix corrects it everywhere.
    let mut paths: Table<&str, Diagnostic> = Table::default();
    for path in &inference.impossible_paths {
        if let Some(first) = paths.get_mut(path.summary.as_str()) {
            for (fix, repeat) in first.fixes.iter_mut().zip(&path.fixes) {
                fix.edits.extend_from_slice(&repeat.edits);
            }
            continue;
        }
        let first = paths.entry(&path.summary).or_insert(path.clone());
        if let Some(consequence) = fixed_result {
            let effect = match consequence.code {
                Code::RedundantRule => "the condition never fails".to_owned(),
                _ => consequence.summary.to_lowercase(),
            };
            first.add_line(&format!("As a result, {effect}."));
        }
    }
    paths.into_values().collect()
}

fn fixed_result(sandbox: &Sandbox, inference: &Inference) -> Option<Diagnostic> {
    let slice = sandbox.slice;
    let truth = inference.truth?;
    let is_always = infer(sandbox, Domain::EveryInput).truth == Some(truth);
    if truth && is_always && Message::of(slice.rule).asks_only_for_a_type() {
        let (location, summary) =
            (slice.rule.condition_location(), "The type already ensures what the rule asks for");
        let detail = "Terraform refuses a value of another type before it comes to the rule. \
            Remove the rule. To keep out null, write nullable = false.";
        return Some(Diagnostic::new(Code::RedundantRule, location, summary).with_detail(detail));
    }
    let code = if truth { Code::ConditionNeverFails } else { Code::ConditionNeverPasses };
    let verb = if truth { "fails" } else { "passes" };
    let exception = if is_always { "" } else { ", unless an input is null or empty" };
    let summary = format!("The condition never {verb}{exception}");
    let is_cause = |it: &&Mistake| match it.constant_for {
        Some(Domain::FullInputs) => is_always || it.may_matter(),
        Some(Domain::EveryInput) => is_always,
        None => false,
    };
    let cause = inference.mistakes.iter().rfind(is_cause);
    let cause = cause.filter(|it| !(is_always && only_keeps_out_null(slice.rule, it)));
    // Where the value cannot be null, a guard the wrong way round keeps its test from ever running.
    let inverted_guard = slips::first_inverted_guard(slice.rule).filter(|_| is_always);
    if let Some(mistake) = cause.or(inverted_guard.as_ref()) {
        let detail = format!("{}. {}", mistake.summary, mistake.explanation);
        let diagnostic = Diagnostic::new(code, mistake.location.clone(), summary);
        let fixes = Vec::from_iter(mistake.fix.clone());
        let may_be_meant = truth && only_says_empty_or_not(slice.rule);
        let caveats = Vec::from_iter(may_be_meant.then_some(Caveat::MayBeMeant));
        return Some(Diagnostic { fixes, caveats, ..diagnostic.with_detail(detail) });
    }
    // With no mistake behind it, this may be meant. A test for null is true for all full inputs,
    // and with a count, a condition that is always false is a way to refuse some inputs.
    if !is_always || !truth && slice.repeat().is_some() {
        return None;
    }
    let location = slice.rule.condition_location();
    let parts = slice.rule.condition()?.descendants();
    if truth && parts.iter().any(|it| tested_for_null(it).is_some()) {
        let summary = "The rule refuses a null that cannot occur";
        let detail = "The value has a default, is not nullable, or comes from a function that raises \
            an error instead. Remove the rule, or put can around that function.";
        return Some(Diagnostic::new(Code::RedundantRule, location, summary).with_detail(detail));
    }
    let detail = format!(
        "No value that the variables allow makes it {}. Test something that a caller can change, \
        or remove the rule.",
        !truth
    );
    Some(Diagnostic::new(code, location, summary).with_detail(detail))
}

/// Whether the rule only holds lengths against zero, and its message allows an empty value too.
fn only_says_empty_or_not(rule: &Rule) -> bool {
    let is_about_emptiness = |it: &Expr| match &it.kind {
        ExprKind::Call(call) => ["length", "alltrue"].contains(&call.function_name()),
        ExprKind::Number(number) => number == "0",
        ExprKind::String(_) => false,
        _ => true,
    };
    rule.condition().into_iter().flat_map(Expr::descendants).all(is_about_emptiness)
        && Message::of(rule).allows_empty()
}

/// Whether `mistake` is the test of a rule that says no more than "must not be null".
fn only_keeps_out_null(rule: &Rule, mistake: &Mistake) -> bool {
    let parts = rule.condition().into_iter().flat_map(Expr::descendants);
    let Ok(test) = parts.filter(|it| tested_for_null(it).is_some()).exactly_one() else {
        return false;
    };
    operator(test) == Some(BinaryOp::NotEqual)
        && rule.block.site.locate(test.range) == mistake.location
        && Message::of(rule).says(&["null", "non-null"])
}
