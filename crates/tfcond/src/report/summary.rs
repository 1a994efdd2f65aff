//! What `--summary` adds: the verdicts of each scenario, and why some are unknown.

use std::cmp::Reverse;
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;
use serde::Serialize;
use tfcond_analysis::{Cause, ScenarioKind, Status};

use super::Report;
use crate::terminal::one_line;

#[derive(Serialize)]
pub(super) struct Summary {
    scenarios: Vec<Row>,
    /// The commonest first.
    unknowns: Vec<Unknowns>,
}

#[derive(Serialize)]
struct Row {
    root: Rc<str>,
    scenario: String,
    #[serde(flatten)]
    verdicts: Tally,
}

/// A rule that cannot be evaluated counts as failed.
#[derive(Default, Serialize)]
pub(super) struct Tally {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) unknown: usize,
}

#[derive(Serialize)]
struct Unknowns {
    count: usize,
    #[serde(flatten)]
    why: Explanation,
}

#[derive(Serialize, PartialEq, Eq, Hash)]
struct Explanation {
    cause: &'static str,
    summary: &'static str,
    mend: &'static str,
}

impl Summary {
    pub(super) fn new(report: &Report) -> Summary {
        let chosen = report.selection.settings.scenario.as_deref();
        let mut scenarios = Vec::new();
        for judgement in report.judgements.iter().filter(|judgement| judgement.is_module()) {
            let statuses = judgement
                .counted_results()
                .map(|it| (&it.scenario, it.counted_status()))
                .into_group_map();
            for scenario in judgement.scenarios() {
                let is_idle = scenario.kind == ScenarioKind::Default
                    && judgement.has_idle_default()
                    && !statuses.contains_key(&scenario.name);
                if !is_idle && chosen.is_none_or(|name| scenario.name == name) {
                    scenarios.push(Row {
                        root: report.name(&judgement.root),
                        scenario: scenario.name.to_string(),
                        verdicts: statuses
                            .get(&scenario.name)
                            .into_iter()
                            .flatten()
                            .copied()
                            .collect(),
                    });
                }
            }
        }
        let unknown = report.all_counted().filter(|it| it.counted_status() == Status::Unknown);
        let counts = unknown.filter_map(|result| result.cause).counts_by(explain);
        let unknowns = counts.into_iter().map(|(why, count)| Unknowns { count, why });
        let unknowns = unknowns.sorted_by_key(|it| (Reverse(it.count), it.why.cause)).collect();
        Summary { scenarios, unknowns }
    }
}

fn explain(cause: Cause) -> Explanation {
    let (cause, summary, mend) = match cause {
        Cause::NoInput => (
            "no-input",
            "an input has no value",
            "give it one in a var file, or in a [[scenario]] in tfcond.toml",
        ),
        Cause::UnreadableFile => (
            "input-not-readable",
            "a file cannot be read",
            "decrypt or build it in the repository before tfcond check",
        ),
        Cause::ModuleNotInstalled => {
            ("module-not-installed", "a module is not installed", "run tfcond fetch")
        }
        Cause::Provider => (
            "provider",
            "only a provider or the state knows a value",
            "mock it in a test run, or leave it to the plan",
        ),
        Cause::Mistake => (
            "mistake",
            "a value cannot be evaluated",
            "mend what is reported, or give the inputs that it needs",
        ),
        Cause::Unsupported => {
            ("unsupported", "tfcond does not work out a value", "leave it to the plan")
        }
        Cause::Limit | Cause::Runaway => {
            ("limit-reached", "a limit was reached", "see tfcond explain limit-exceeded")
        }
        Cause::AfterApply => (
            "after-apply",
            "a value is known only after apply",
            "mock it in a test run, or leave it to the apply",
        ),
        Cause::Undetermined | Cause::Inherent => {
            ("other", "a value is unknown for another reason", "--format json gives each reason")
        }
    };
    Explanation { cause, summary, mend }
}

/// Every line starts with our own text, or a CI log could take a name for a workflow command.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.scenarios.iter().map(|row| row.root.chars().count());
        let width = widths.fold("Root".len(), usize::max);
        writeln!(f, " Passed  Failed Unknown  {:width$}  Scenario", "Root")?;
        for Row { root, scenario, verdicts: Tally { passed, failed, unknown } } in &self.scenarios {
            let (root, scenario) = (one_line(root), one_line(scenario));
            writeln!(f, "{passed:7} {failed:7} {unknown:7}  {root:width$}  {scenario}")?;
        }
        if !self.unknowns.is_empty() {
            writeln!(f, "\nUnknown  Because")?;
        }
        for Unknowns { count, why } in &self.unknowns {
            writeln!(f, "{count:7}  {}; {}", why.summary, why.mend)?;
        }
        Ok(())
    }
}

impl FromIterator<Status> for Tally {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Tally {
        let mut tally = Tally::default();
        for status in statuses {
            match status {
                Status::Pass => tally.passed += 1,
                Status::Fail | Status::Error => tally.failed += 1,
                Status::Unknown => tally.unknown += 1,
            }
        }
        tally
    }
}
