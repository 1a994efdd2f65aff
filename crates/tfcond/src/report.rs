//! What `check` found, and the formats that it is written in.

mod assumed;
pub(crate) mod github;
pub(crate) mod json;
pub(crate) mod sarif;
mod summary;
pub(crate) mod text;
mod unchecked;

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_analysis::{
    Diagnostic, Gap, Judgement, Location, RuleResult, Severity, Sighting, Silencer, Status,
};

use self::summary::{Summary, Tally};
use self::unchecked::{Unchecked, is_only_a_gap};
use crate::baseline::Baseline;
use crate::real_paths::RealPaths;
use crate::selection::Selection;
use crate::terminal::count;

pub(crate) struct Report<'a> {
    judgements: &'a [Arc<Judgement>],
    diagnostics: Vec<Diagnostic>,
    /// Without their echoes.
    silenced: Vec<Diagnostic>,
    pub(crate) unchecked: Vec<Unchecked>,
    /// How many entries of the baseline, if there is one, match nothing any more.
    stale_entries: Option<usize>,
    summary: Option<Summary>,
    /// How many fixes were applied on the way.
    pub(crate) fixed: usize,
    selection: &'a Selection,
    real_paths: RealPaths<'a>,
    /// Thousands of results share a few files.
    names: RefCell<FxHashMap<OsString, Rc<str>>>,
}

/// What a baseline may record: all that is shown as a fault.
pub(crate) fn faults(judgements: &[Arc<Judgement>]) -> Vec<Sighting<'_>> {
    let is_fault = |it: &Diagnostic| it.silenced_by.is_none() && !is_only_a_gap(it);
    sightings(judgements).filter(|it| is_fault(it.diagnostic)).collect()
}

fn sightings(judgements: &[Arc<Judgement>]) -> impl Iterator<Item = Sighting<'_>> {
    judgements.iter().flat_map(|judgement| judgement.sightings())
}

impl<'a> Report<'a> {
    pub(crate) fn new(
        selection: &'a Selection,
        judgements: &'a [Arc<Judgement>],
        baseline: Option<&Baseline>,
    ) -> Report<'a> {
        let real_paths = RealPaths::new(selection);
        let merge = |sightings: Vec<Sighting>| {
            tfcond_analysis::merge(sightings.into_iter(), &|path| real_paths.of(path))
        };

        let mut shown = faults(judgements);
        let is_silenced_by = |silencer| move |it: &Sighting| it.diagnostic.silenced_by == silencer;
        let mut silenced = Vec::new();
        for silencer in [Silencer::Comment, Silencer::Settings] {
            silenced.extend(merge(
                sightings(judgements).filter(is_silenced_by(Some(silencer))).collect(),
            ));
        }
        let mut stale_entries = None;
        if let Some(baseline) = baseline {
            let comparison = baseline.compare(selection, judgements, shown);
            let silenced_by = Some(Silencer::Baseline);
            silenced.extend(
                merge(comparison.known).into_iter().map(|it| Diagnostic { silenced_by, ..it }),
            );
            shown = comparison.new;
            stale_entries = Some(comparison.stale_entries);
        }
        silenced.retain(|it| !it.is_echo);

        let gaps = sightings(judgements).filter(|it| Gap::is_listed(it.diagnostic));
        Report {
            judgements,
            diagnostics: merge(shown),
            silenced,
            unchecked: merge(gaps.collect()).into_iter().filter_map(Unchecked::new).collect(),
            stale_entries,
            summary: None,
            fixed: 0,
            selection,
            real_paths,
            names: RefCell::default(),
        }
    }

    pub(crate) fn add_summary(&mut self) {
        self.summary = Some(Summary::new(self));
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    fn count_silenced(&self, silencer: Silencer) -> usize {
        self.silenced.iter().filter(|it| it.silenced_by == Some(silencer)).count()
    }

    /// The diagnostics without their echoes, for formats that show related places.
    fn findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| !diagnostic.is_echo)
    }

    fn results(&self) -> impl Iterator<Item = (&Judgement, &RuleResult)> {
        self.judgements.iter().flat_map(|it| it.results().map(move |result| (&**it, result)))
    }

    fn all_counted(&self) -> impl Iterator<Item = &RuleResult> {
        self.judgements.iter().flat_map(|it| it.counted_results())
    }

    /// The path from the working directory.
    fn name(&self, path: &Path) -> Rc<str> {
        let mut names = self.names.borrow_mut();
        if let Some(name) = names.get(path.as_os_str()) {
            return name.clone();
        }
        names.entry(path.into()).or_insert(self.selection.relative(path).into()).clone()
    }

    /// The name of the file that is to be edited, whichever link it was read by.
    fn file_name(&self, location: &Location) -> Rc<str> {
        self.name(&self.real_paths.of(&location.file.path))
    }

    fn file_label(&self, location: &Location) -> String {
        self.selection.label(&self.real_paths.of(&location.file.path))
    }

    /// The lines that end a report for people.
    pub(crate) fn closing_lines(&self) -> String {
        let mut lines = Vec::from_iter(self.summary.as_ref().map(Summary::to_string));
        lines.extend(unchecked::lines(self));
        lines.extend(assumed::lines(self));
        lines.extend(self.silenced_line());
        match self.stale_entries {
            None | Some(0) => {}
            Some(1) => lines.push(
                "1 entry of the baseline no longer matches; --write-baseline drops it.".to_owned(),
            ),
            Some(stale) => lines.push(format!(
                "{stale} entries of the baseline no longer match; --write-baseline drops them."
            )),
        }
        lines.push(self.totals());
        lines.join("\n")
    }

    /// Such as `Silenced: 2 by comments, 30 by the baseline.`
    fn silenced_line(&self) -> Option<String> {
        if self.silenced.is_empty() {
            return None;
        }
        let counts = [
            (self.count_silenced(Silencer::Comment), "comments"),
            (self.count_silenced(Silencer::Settings), "tfcond.toml"),
            (self.count_silenced(Silencer::Baseline), "the baseline"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts = counts.map(|(number, silencer)| format!("{number} by {silencer}"));
        Some(format!("Silenced: {}.", counts.format(", ")))
    }

    /// Such as `Checked 2 modules: 1 error. Verdicts: 9 passed, 1 failed, 3 unknown.`
    fn totals(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
        let found = severities.map(|severity| (self.count(severity), severity.name()));
        let found =
            found.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| count(n, noun)).join(", ");
        let modules = self.judgements.iter().filter(|judgement| judgement.is_module()).count();
        let found = if found.is_empty() { "no problems" } else { &found };
        let mut summary = format!("Checked {}: {found}.", count(modules, "module"));

        let verdicts = self.all_counted().map(RuleResult::counted_status);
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
    let Tally { passed, failed, unknown } = statuses.collect();
    (passed + failed + unknown > 0)
        .then(|| format!(" {title}: {passed} passed, {failed} failed, {unknown} unknown."))
}
