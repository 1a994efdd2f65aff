//! What could not be looked at, and how to mend that.

use itertools::Itertools;
use tfcond_analysis::{Diagnostic, Gap, Severity};

use super::Report;
use crate::terminal::{count, one_line};

const MOST_NAMED: usize = 3;

pub(crate) struct Unchecked {
    pub(super) gap: Gap,
    pub(super) diagnostic: Diagnostic,
}

impl Unchecked {
    pub(super) fn new(diagnostic: Diagnostic) -> Option<Unchecked> {
        Some(Unchecked { gap: Gap::of(&diagnostic)?, diagnostic })
    }

    /// What was not looked at, and what to do.
    pub(super) fn summary(&self) -> String {
        format!("{}; {}.", self.diagnostic.summary.trim_end_matches('.'), self.gap.mend())
    }

    pub(super) fn message(&self) -> String {
        format!("{}\n{}", self.summary(), self.diagnostic.detail).trim_end().to_owned()
    }
}

/// Whether it is no fault, and is a diagnostic only so that an editor can show it.
pub(super) fn is_only_a_gap(diagnostic: &Diagnostic) -> bool {
    Gap::of(diagnostic).is_some()
        && diagnostic.code.severity() == Severity::Hint
        && diagnostic.severity == Severity::Hint
}

/// One for each kind, such as `Not checked: 212 calls of 9 modules are not installed; run tfcond
/// fetch.`
pub(super) fn lines(report: &Report) -> Vec<String> {
    let groups = report.unchecked.iter().into_group_map_by(|it| it.gap);
    let groups = groups.into_iter().sorted_by_key(|&(gap, _)| gap);
    groups.map(|(gap, entries)| line(report, gap, &entries)).collect()
}

fn line(report: &Report, gap: Gap, entries: &[&Unchecked]) -> String {
    let files = entries.iter().map(|it| report.file_name(&it.diagnostic.location));
    let files = files.unique().collect_vec();
    let mut named = files.iter().take(MOST_NAMED).join(", ");
    if files.len() > MOST_NAMED {
        named += &format!(" and {} more", files.len() - MOST_NAMED);
    }
    let number = entries.len();
    let are = if number == 1 { "is" } else { "are" };
    let what = match gap {
        Gap::RemoteModule => {
            let modules = entries.iter().map(|it| &it.diagnostic.summary).unique().count();
            format!("{} of {} {are} not installed", count(number, "call"), count(modules, "module"))
        }
        Gap::LocalModule => {
            format!("there is no module yet for {} (in {named})", count(number, "call"))
        }
        Gap::UnreadableInput => format!("{} cannot be read (at {named})", count(number, "input")),
        Gap::UnusedVarFile => {
            format!("{} {are} in no scenario ({named})", count(number, "var file"))
        }
        Gap::AnotherTool => {
            format!("another tool's inputs in {} ({named})", count(files.len(), "file"))
        }
        Gap::Limit => format!("a limit was reached in {} ({named})", count(number, "place")),
    };
    one_line(&format!("Not checked: {what}; {}.", gap.mend()))
}
