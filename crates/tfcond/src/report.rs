//! What `check` found, and the formats that it is written in.

pub(crate) mod github;
pub(crate) mod json;
pub(crate) mod sarif;
pub(crate) mod text;
mod unchecked;

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_analysis::{Diagnostic, Judgement, RuleResult, Severity, Status};

use self::unchecked::{Unchecked, is_only_a_gap};
use crate::selection::Selection;
use crate::terminal::count;

pub(crate) struct Report<'a> {
    pub(crate) judgements: Vec<Arc<Judgement>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) unchecked: Vec<Unchecked>,
    /// How many fixes were applied on the way.
    pub(crate) fixed: usize,
    selection: &'a Selection,
    /// Thousands of results share a few files.
    names: RefCell<FxHashMap<OsString, Rc<str>>>,
}

impl Report<'_> {
    pub(crate) fn new(selection: &Selection, fixed: usize) -> Result<Report<'_>> {
        let judgements = selection.judge()?;
        let mut diagnostics = tfcond_analysis::diagnostics(&judgements);
        let unchecked = diagnostics.iter().filter_map(Unchecked::of).collect();
        diagnostics.retain(|it| !is_only_a_gap(it));
        Ok(Report {
            judgements,
            diagnostics,
            unchecked,
            fixed,
            selection,
            names: RefCell::default(),
        })
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// The diagnostics without their echoes, for formats that show related places.
    fn findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| !diagnostic.is_echo)
    }

    fn results(&self) -> impl Iterator<Item = (&Judgement, &RuleResult)> {
        self.judgements.iter().flat_map(|it| it.results().map(move |result| (&**it, result)))
    }

    /// The path from the working directory.
    fn name(&self, path: &Path) -> Rc<str> {
        let mut names = self.names.borrow_mut();
        if let Some(name) = names.get(path.as_os_str()) {
            return name.clone();
        }
        names.entry(path.into()).or_insert(self.selection.relative(path).into()).clone()
    }

    /// The lines that end a report for people.
    fn closing_lines(&self) -> String {
        unchecked::lines(self).into_iter().chain([self.totals()]).join("\n")
    }

    /// Such as `Checked 2 modules: 1 error. Verdicts: 9 passed, 1 failed, 3 unknown.`
    fn totals(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
        let found = severities.map(|severity| (self.count(severity), severity.name()));
        let found =
            found.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| count(n, noun)).join(", ");
        let found = if found.is_empty() { "no problems" } else { &found };
        let mut summary = format!("Checked {}: {found}.", count(self.judgements.len(), "module"));

        let verdicts = self.results().map(|(_, result)| result.status);
        summary += &tally("Verdicts", verdicts).unwrap_or_else(|| " No rules to judge.".to_owned());
        let runs = self.judgements.iter().flat_map(|judgement| &judgement.runs);
        summary += &tally("Test runs", runs.map(|run| run.status)).unwrap_or_default();
        if self.fixed > 0 {
            summary += &format!(" Fixed {}.", count(self.fixed, "problem"));
        }
        summary
    }
}

fn tally(title: &str, statuses: impl Iterator<Item = Status>) -> Option<String> {
    let (mut passed, mut failed, mut unknown) = (0, 0, 0);
    for status in statuses {
        match status {
            Status::Pass => passed += 1,
            Status::Fail | Status::Error => failed += 1,
            Status::Unknown => unknown += 1,
        }
    }
    (passed + failed + unknown > 0)
        .then(|| format!(" {title}: {passed} passed, {failed} failed, {unknown} unknown."))
}
