//! All the verdicts and findings of one root module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_model::{
    Address, Evaluation, Location, Outcome, Prediction, Reader, Reads, Root, RuleKind, Scenario,
    Status, Verdict,
};
use tfcond_value::Reason;

use crate::findings::{Finding, Findings};
use crate::probe::Probe;
use crate::{ReferencedValue, Settings, values};

pub struct Judgement {
    pub root: PathBuf,
    pub scenarios: Vec<ScenarioSummary>,
    pub results: Vec<RuleResult>,
    pub runs: Vec<RunResult>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) probe: Probe,
    pub(crate) loaded: Arc<Root>,
    pub(crate) reads: Reads,
}

pub struct ScenarioSummary {
    pub name: SmolStr,
    /// The weakest first.
    pub files: Vec<Arc<Path>>,
}

/// One verdict.
pub struct RuleResult {
    pub scenario: SmolStr,
    pub kind: RuleKind,
    pub address: Address,
    pub rule: Location,
    pub status: Status,
    /// The test expects it to fail, or expects a failure that keeps Terraform from reaching it.
    pub is_excused: bool,
    /// The rule's own message if it fails; else what went wrong, or what is not known.
    pub message: String,
    /// Empty unless the settings ask for them.
    pub values: Vec<ReferencedValue>,
}

pub struct RunResult {
    pub location: Location,
    pub name: SmolStr,
    pub status: Status,
    /// Why the status is unknown.
    pub reason: Option<Reason>,
}

impl Judgement {
    pub(crate) fn new(
        reader: Reader,
        settings: &Settings,
        root: Arc<Root>,
        earlier: Option<&Judgement>,
    ) -> Judgement {
        let mut judge = Judge {
            settings,
            findings: Findings::new(settings, &root),
            results: Vec::new(),
            runs: Vec::new(),
            stopped_file: None,
        };
        for scenario in settings.scenarios(&root) {
            judge.plan(&Evaluation::new(&reader, &root, scenario));
        }
        judge.validate(&Evaluation::new(&reader, &root, &root.validation_scenario()));

        let Judge { findings, results, runs, .. } = judge;
        let summarize =
            |it: &Scenario| ScenarioSummary { name: it.name.clone(), files: it.files.clone() };
        Judgement {
            root: root.module.dir.clone(),
            scenarios: root.scenarios.iter().map(summarize).collect(),
            results,
            runs,
            findings: findings
                .finish()
                .into_iter()
                .map(|it| it.without_secrets_of(&root))
                .collect(),
            probe: Probe::after(earlier.map(|it| &it.probe), settings, &root),
            loaded: root,
            reads: reader.into_reads(),
        }
    }

    /// Whether a change to `file` could change this judgement.
    pub fn reads(&self, file: &Path) -> bool {
        self.reads.include(file)
    }
}

struct Judge<'a> {
    settings: &'a Settings,
    findings: Findings<'a>,
    results: Vec<RuleResult>,
    runs: Vec<RunResult>,
    /// The test file whose remaining runs Terraform will skip.
    stopped_file: Option<Arc<Path>>,
}

impl Judge<'_> {
    fn plan(&mut self, evaluation: &Evaluation) {
        let verdicts = evaluation.verdicts();
        let faults = evaluation.faults();
        let prediction = evaluation.scenario.run().map(|run| {
            let prediction = Prediction::new(evaluation, run, &verdicts, &faults);
            let location = run.block.header_location();
            let is_skipped = self.stopped_file.as_ref() == Some(&location.file.path);
            if prediction.stops_file {
                self.stopped_file = Some(location.file.path.clone());
            }
            let (status, reason) = match is_skipped {
                true => (
                    Status::Unknown,
                    Some(Reason::new("an earlier run's error makes Terraform skip it")),
                ),
                false => (prediction.status, prediction.reason.clone()),
            };
            self.runs.push(RunResult { location, name: run.name.clone(), status, reason });
            prediction
        });
        self.findings.add_scenario(evaluation, &verdicts, faults, prediction.as_ref());
        self.add_results(&verdicts, prediction.as_ref());
    }

    /// Adds what Terraform's validation pass finds and no plan would: faults in blocks that have
    /// no instance, and in branches that no scenario takes.
    fn validate(&mut self, evaluation: &Evaluation) {
        let mut verdicts = evaluation.verdicts();
        verdicts.retain(Verdict::fails_validation);
        if !verdicts.is_empty() {
            let bad = self
                .results
                .iter()
                .filter(|it| it.status.is_bad() && it.scenario == Scenario::DEFAULT);
            let known: FxHashSet<_> =
                bad.map(|result| (result.rule.clone(), result.address.without_keys())).collect();
            verdicts.retain(|it| {
                !known.contains(&(it.rule.block.location(), it.frame.address().without_keys()))
            });
        }
        self.findings.add_scenario(evaluation, &verdicts, evaluation.faults(), None);
        if self.settings.scenarios(evaluation.root).any(|it| it.name == Scenario::DEFAULT) {
            self.add_results(&verdicts, None);
        }

        let mut seen = FxHashSet::default();
        for instance in evaluation.instances() {
            if !instance.is_installed() && seen.insert(&instance.module().dir) {
                self.findings.add_module(instance.module());
            }
        }
    }

    fn add_results(&mut self, verdicts: &[Verdict], prediction: Option<&Prediction>) {
        let result = |verdict| RuleResult::new(verdict, prediction, self.settings.list_values);
        self.results.extend(verdicts.iter().map(result));
    }
}

impl RuleResult {
    fn new(verdict: &Verdict, prediction: Option<&Prediction>, list_values: bool) -> RuleResult {
        RuleResult {
            scenario: verdict.frame.instance.evaluation.scenario.name.clone(),
            kind: verdict.rule.kind,
            address: verdict.frame.address(),
            rule: verdict.rule.block.location(),
            status: verdict.outcome.status(),
            is_excused: verdict.outcome.status().is_bad()
                && prediction.is_some_and(|it| it.excuses(verdict)),
            message: match &verdict.outcome {
                Outcome::Pass => String::new(),
                Outcome::Fail(message) => message.clone(),
                Outcome::Unknown(reason) => format!("Unknown, because {reason}."),
                Outcome::Error(error) => error.to_string(),
            },
            values: if list_values { values::of(verdict) } else { Vec::new() },
        }
    }
}
