//! Plausible inputs that make a rule raise an error, in the root's release or in an older one.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, Feature};
use tfcond_model::{Code, Diagnostic, Outcome, Rule, RuleKind, Status};
use tfcond_syntax::ExprKind;
use tfcond_value::Value;

use super::versions;
use crate::crash_notes::{eager_message, failed_guard};
use crate::fact::Risk;
use crate::fixes;
use crate::fuzz::{Fuzzer, Goal};
use crate::infer::Inference;
use crate::report::RuleReport;
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice};

pub(super) fn check(sandbox: &mut Sandbox, inference: &Inference, report: &mut RuleReport) {
    let slice = sandbox.slice;
    if !may_crash(slice, inference) {
        return;
    }
    let rule = slice.rule;
    if let Some((inputs, error)) = find_crash(sandbox, inference, None) {
        let is_message = rule.message().is_some_and(|it| it.range.contains_range(error.range));
        let summary =
            if is_message { "The error message can crash" } else { "The condition can crash" };
        let location = rule.block.site.locate(error.range);
        let mut diagnostic = Diagnostic::new(Code::ConditionCanCrash, location, summary);
        add_witness(&mut diagnostic, slice, &inputs, "");
        diagnostic.add_line(&error.to_string());
        add_advice(&mut diagnostic, rule, &error);
        diagnostic.fixes.extend(fixes::null_guard(sandbox, &error));
        report.diagnostics.push(diagnostic);
    }
    for feature in versions::relied_on(slice) {
        if let Some((inputs, error)) = find_crash(sandbox, inference, Some(feature))
            && let Some((needed, mut diagnostic)) =
                versions::diagnostic(slice, error.range, feature.name(), feature)
        {
            add_witness(&mut diagnostic, slice, &inputs, " in older releases");
            diagnostic.add_line(&error.to_string());
            if feature == Feature::ShortCircuit {
                diagnostic.add_line(
                    "Those releases evaluate both sides of || and &&, even when one side decides. \
                    Guard with ? : instead, or raise required_version.",
                );
                diagnostic.fixes.extend(fixes::portable_guard(sandbox, error.range));
            } else {
                diagnostic.add_line("Test for null first, or raise required_version.");
                diagnostic.fixes.extend(fixes::null_guard(sandbox, &error));
            }
            report.too_new.push((needed, diagnostic));
        }
    }
}

fn may_crash(slice: &Slice, inference: &Inference) -> bool {
    if !slice.is_self_contained || slice.rule.kind == RuleKind::Postcondition {
        return false;
    }
    match inference.crash {
        Risk::Never => false,
        Risk::OnExplicitNull => inference.tree.nodes.iter().any(|node| node.takes_explicit_null()),
        Risk::OnOmission | Risk::Maybe | Risk::Always => true,
    }
}

/// With a `cure`, finds a crash that ends with the release that brings it. Without, any other crash.
/// The sandbox is left with the inputs, so that a fix can be tried on them.
fn find_crash(
    sandbox: &mut Sandbox,
    inference: &Inference,
    cure: Option<Feature>,
) -> Option<(Inputs, Error)> {
    let slice = sandbox.slice;
    let current = slice.context.release;
    let release = cure.map_or(Some(current), |feature| current.last_without(feature))?;
    let lacking = versions::relied_on(slice).filter(|it| !current.has(*it)).collect_vec();
    let is_witness = |outcome: &Outcome, inputs: &Inputs, sandbox: &mut Sandbox| {
        let Outcome::Error(error) = outcome else { return false };
        if !is_worth_reporting(sandbox.slice.rule, error, inference) {
            return false;
        }
        let mut is_cured_by = |feature| {
            let outcome = current.first_with(feature).and_then(|it| sandbox.judge(inputs, it).ok());
            outcome.is_some_and(|it| matches!(it.status(), Status::Pass | Status::Fail))
        };
        match cure {
            Some(feature) => is_cured_by(feature),
            None => !lacking.iter().copied().any(is_cured_by),
        }
    };
    let mut fuzzer = Fuzzer::new(sandbox, &inference.tree, Goal::Crash, release);
    let (inputs, Outcome::Error(first)) = fuzzer.find(is_witness)? else { return None };
    let inputs = fuzzer.shrink(inputs, |outcome, inputs, sandbox| {
        matches!(outcome, Outcome::Error(error) if error.range == first.range)
            && is_witness(outcome, inputs, sandbox)
    });
    let Ok(Outcome::Error(error)) = sandbox.judge(&inputs, release) else { return None };
    Some((inputs, error))
}

fn is_worth_reporting(rule: &Rule, error: &Error, inference: &Inference) -> bool {
    let range = rule.block.site.locate(error.range).range;
    let mut overlaps =
        inference.impossible_paths.iter().filter_map(|it| it.location.range.intersect(range));
    if overlaps.any(|overlap| !overlap.is_empty()) {
        return false;
    }
    // The type that an `any` should have is a guess, and a wrong guess is no fault of the rule.
    let is_guessed =
        inference.tree.nodes.iter().any(|it| it.ty.is_dynamic() && !it.is_tested_for_shape);
    match error.kind {
        ErrorKind::Null | ErrorKind::BadIndex => true,
        ErrorKind::MissingAttribute | ErrorKind::Other => !is_guessed,
        ErrorKind::MissingFile
        | ErrorKind::UnknownFunction
        | ErrorKind::UnknownName
        | ErrorKind::Arity => false,
    }
}

fn add_witness(diagnostic: &mut Diagnostic, slice: &Slice, inputs: &Inputs, when: &str) {
    let tfvars = slice.tfvars(inputs);
    if tfvars.is_empty() {
        diagnostic.add_line(&format!("The defaults make it raise an error{when}."));
    } else {
        diagnostic.add_line(&format!("This input makes it raise an error{when}:"));
        tfvars.lines().for_each(|line| diagnostic.add_line(&format!("  {line}")));
    }
    diagnostic.witness = Value::object(slice.named(inputs)).to_json();
}

fn add_advice(diagnostic: &mut Diagnostic, rule: &Rule, error: &Error) {
    let Some(whole) = rule.expression_around(error.range) else { return };
    if let Some(note) = eager_message(rule, error) {
        diagnostic.add_line(note);
    }
    if let Some(null) = fixes::null_part(whole, error)
        && let Some(expr) = whole.path_to(null).last()
        && expr.range == null
        && matches!(&expr.kind, ExprKind::Call(call) if call.name.text == "lookup")
    {
        diagnostic.add_line(
            "An omitted attribute is null, not absent, so lookup does not use its default.",
        );
    }
    match failed_guard(whole, error) {
        Some(advice) => diagnostic.add_line(&advice),
        None if error.kind == ErrorKind::Null => {
            diagnostic.add_line("Use ? : to test for null first.")
        }
        None => diagnostic.add_line("Use ? : to test for this case first."),
    }
}
