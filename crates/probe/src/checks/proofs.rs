//! Faults that the declared types prove: an impossible path, or a result that no input changes.

use tfcond_model::{Code, Diagnostic, Table};

use crate::infer::{Domain, Inference, infer};
use crate::sandbox::Sandbox;

/// `inference` is about full inputs.
pub(super) fn check(sandbox: &Sandbox, inference: &Inference) -> Vec<Diagnostic> {
    let fixed_result = fixed_result(sandbox, inference);
    if inference.impossible_paths.is_empty() {
        return Vec::from_iter(fixed_result);
    }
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
        if let Some(consequence) = &fixed_result {
            first.add_line(&format!("As a result, {}.", consequence.summary.to_lowercase()));
        }
    }
    paths.into_values().collect()
}

fn fixed_result(sandbox: &Sandbox, inference: &Inference) -> Option<Diagnostic> {
    let slice = sandbox.slice;
    let truth = inference.truth?;
    let is_always = infer(sandbox, Domain::EveryInput).truth == Some(truth);
    let code = if truth { Code::ConditionNeverFails } else { Code::ConditionNeverPasses };
    let verb = if truth { "fails" } else { "passes" };
    let exception = if is_always { "" } else { ", unless an input is null or empty" };
    let summary = format!("The condition never {verb}{exception}");
    if let Some(mistake) = &inference.mistake {
        let diagnostic = Diagnostic::new(code, mistake.location.clone(), summary);
        let fixes = Vec::from_iter(mistake.fix.clone());
        return Some(Diagnostic { fixes, ..diagnostic.with_detail(&mistake.explanation) });
    }
    // With no mistake behind it, this may be meant. A test for null is true for all full inputs,
    // and with a count, a condition that is always false is a way to refuse some inputs.
    if !is_always || !truth && slice.repeat().is_some() {
        return None;
    }
    let detail = format!(
        "It is {truth} for every value that the variables allow. Test something that a caller can \
        change, or remove the rule."
    );
    Some(Diagnostic::new(code, slice.rule.condition_location(), summary).with_detail(detail))
}
