//! The kinds of fault that are looked for in a rule.

mod crashes;
mod first_element;
mod intent;
mod proofs;
mod versions;
pub(crate) mod wrappers;

use tfcond_model::Code;

pub(crate) use self::intent::key;
use crate::infer::{Domain, infer};
use crate::report::RuleReport;
use crate::sandbox::Sandbox;
use crate::slice::Slice;

/// `None` if the rule has no fault.
pub(crate) fn run(slice: &Slice) -> Option<RuleReport> {
    let rule = slice.rule.block.location();
    let mut report = RuleReport { rule, diagnostics: Vec::new(), too_new: Vec::new() };
    versions::check(slice, &mut report);
    if !slice.variables.is_empty() {
        let mut sandbox = Sandbox::new(slice);
        let inference = infer(&sandbox, Domain::FullInputs);
        report.diagnostics.extend(proofs::check(&mut sandbox, &inference));

        crashes::check(&mut sandbox, &inference, &mut report);
        let proofs = [Code::ImpossiblePath, Code::ConditionNeverFails, Code::ConditionNeverPasses];
        if !report.diagnostics.iter().any(|it| proofs.contains(&it.code)) {
            report.diagnostics.extend(intent::check(&mut sandbox));
            report.diagnostics.extend(first_element::check(&mut sandbox, &inference.tree));
        }
    }
    if report.diagnostics.is_empty() && report.too_new.is_empty() { None } else { Some(report) }
}
