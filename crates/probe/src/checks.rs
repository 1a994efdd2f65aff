//! The kinds of fault that are looked for in a rule.

mod crashes;
mod proofs;
mod versions;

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
        report.diagnostics.extend(proofs::check(&sandbox, &inference));
        crashes::check(&mut sandbox, &inference, &mut report);
    }
    if report.diagnostics.is_empty() && report.too_new.is_empty() { None } else { Some(report) }
}
