//! The kinds of fault that are looked for in a rule.

mod crashes;
mod proofs;
mod versions;

use crate::infer::{Domain, infer};
use crate::report::Report;
use crate::sandbox::Sandbox;
use crate::slice::Slice;

/// `None` if the rule has no fault.
pub(crate) fn run(slice: &Slice) -> Option<Report> {
    let mut report = Report::new(slice.rule);
    versions::check(slice, &mut report);
    if !slice.variables.is_empty() {
        let mut sandbox = Sandbox::new(slice);
        let inference = infer(slice, &sandbox, Domain::FullInputs);
        proofs::check(slice, &inference, &sandbox, &mut report);
        crashes::check(slice, &inference, &mut sandbox, &mut report);
    }
    if report.is_empty() { None } else { Some(report) }
}
