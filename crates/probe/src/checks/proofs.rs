//! Faults that the declared types prove: an impossible path, or a result that no input changes.

use itertools::Itertools;
use tfcond_model::wording::excerpt;
use tfcond_model::{Code, Diagnostic, Edit, Fix, Site};

use crate::infer::{Domain, ImpossiblePath, Inference, infer};
use crate::report::Report;
use crate::sandbox::Sandbox;
use crate::slice::Slice;

/// `inference` is about full inputs.
pub(super) fn check(slice: &Slice, inference: &Inference, sandbox: &Sandbox, report: &mut Report) {
    let fixed_result = fixed_result(slice, inference, sandbox);
    let paths = &inference.impossible_paths;
    for path in paths.iter().unique_by(|path| &path.summary) {
        let mut diagnostic = impossible_path(&slice.rule.block.site, path, paths);
        if let Some(consequence) = &fixed_result {
            diagnostic.add_line(&format!("{}.", consequence.summary));
        }
        report.diagnostics.push(diagnostic);
    }
    if paths.is_empty() {
        report.diagnostics.extend(fixed_result);
    }
}

/// Its fix also corrects the repeats of `path` among `all`.
fn impossible_path(site: &Site, path: &ImpossiblePath, all: &[ImpossiblePath]) -> Diagnostic {
    let diagnostic = Diagnostic::new(Code::ImpossiblePath, site.locate(path.range), &path.summary);
    let Some(meant) = &path.meant else {
        return diagnostic
            .with_detail(format!("{} Correct the path or the type.", path.explanation));
    };
    let repeats = all.iter().filter(|it| it.summary == path.summary);
    let edits = repeats
        .filter_map(|it| Some(Edit { location: site.locate(it.range), text: it.meant.clone()? }));
    let title = format!("Change to {}", excerpt(meant));
    Diagnostic {
        fixes: vec![Fix { title, is_safe: false, edits: edits.collect() }],
        ..diagnostic.with_detail(format!("{} Did you mean {meant}?", path.explanation))
    }
}

fn fixed_result(slice: &Slice, inference: &Inference, sandbox: &Sandbox) -> Option<Diagnostic> {
    let truth = inference.truth?;
    let is_always = infer(slice, sandbox, Domain::EveryInput).truth == Some(truth);
    let (code, verb) = if truth {
        (Code::ConditionNeverFails, "fails")
    } else {
        (Code::ConditionNeverPasses, "passes")
    };
    let exception = if is_always { "" } else { ", unless an input is null or empty" };
    let summary = format!("The condition never {verb}{exception}");
    if let Some(mistake) = inference.mistakes.last() {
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
