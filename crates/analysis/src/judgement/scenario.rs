//! The verdicts and diagnostics of one scenario, kept for as long as what it read stays the same.

mod run;
mod validation;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_model::{
    Address, Diagnostic, Evaluation, InstanceResult, Location, Outcome, Prediction, Reader, Root,
    RuleKind, SavedVerdict, Scenario, ScenarioKind, Stage, Status, Verdict,
};
use tfcond_value::{Cause, Fingerprint, Reason};

use crate::findings::{Findings, provisos};
use crate::{ReferencedValue, Settings, values};

/// What the explanations of one root may spend on evaluating again, and the least for a scenario.
const EXPLANATION_STEPS: usize = 5_000_000;
const FEWEST_EXPLANATION_STEPS: usize = 500_000;

#[derive(Default)]
pub(super) struct ScenarioJudgement {
    results: OnceLock<Vec<RuleResult>>,
    /// What `results` are made from once they are asked for, which most never are.
    saved: Option<(Scenario, Arc<InstanceResult>)>,
    pub(super) failures: FxHashSet<FailedRule>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) run: Option<RunResult>,
    pub(super) has_run_away: bool,
}

/// A rule with a bad verdict, and the declaration that it belongs to.
type FailedRule = (Location, Address);

/// One verdict.
#[derive(Clone)]
pub struct RuleResult {
    pub scenario: SmolStr,
    pub scenario_kind: ScenarioKind,
    /// The name of the `run` block, in a test run.
    pub run_name: Option<SmolStr>,
    /// The strongest file that the inputs come from.
    pub input_file: Option<Arc<Path>>,
    pub kind: RuleKind,
    pub address: Address,
    pub rule: Location,
    pub status: Status,
    /// Why the status is unknown.
    pub cause: Option<Cause>,
    /// The test expects it to fail, or expects a failure that keeps Terraform from reaching it.
    pub is_excused: bool,
    /// False if an override or an expected failure of the test keeps Terraform from it.
    pub is_reached: bool,
    /// The rule's own message if it fails; else what went wrong, or what is not known.
    pub message: String,
    /// For a pass: the state that it rests on, and what must hold for that to be right.
    pub proviso: Option<String>,
    /// Empty unless the settings ask for them.
    pub values: Vec<ReferencedValue>,
}

#[derive(Clone)]
pub struct RunResult {
    pub location: Location,
    pub name: SmolStr,
    pub status: Status,
    /// Why the status is unknown.
    pub reason: Option<Reason>,
    /// An earlier run's error makes Terraform skip it, so its status is unknown.
    pub is_skipped: bool,
    pub(super) stops_file: bool,
    pub(super) may_stop_file: bool,
}

pub(super) struct Judge<'a> {
    settings: &'a Settings,
    root: &'a Root,
    scenario_count: usize,
    is_cancelled: &'a AtomicBool,
    /// Those of the root that are the same for all its scenarios.
    expected_failures: Fingerprint,
    for_runs: OnceLock<Fingerprint>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        root: &'a Root,
        scenario_count: usize,
        is_cancelled: &'a AtomicBool,
    ) -> Judge<'a> {
        let expected_failures = root.fingerprint_of_expected_failures();
        Judge {
            settings,
            root,
            scenario_count,
            is_cancelled,
            expected_failures,
            for_runs: OnceLock::new(),
        }
    }

    pub(super) fn plan(
        &self,
        reader: &Reader,
        scenario: &Scenario,
        steps: usize,
    ) -> Arc<ScenarioJudgement> {
        if self.is_cancelled() {
            return Arc::default();
        }
        if let Stage::Test(run) = &scenario.stage {
            return self.run(reader, scenario, run, steps);
        }
        let judge = || {
            let evaluation = self.evaluation(reader, scenario, steps);
            if self.needs_frames(scenario) {
                return evaluation.judged(|it| self.judge_plan(it));
            }
            let prepare = |reader: &Reader| self.validate_early(reader, scenario);
            evaluation.judged_with_reuse(|it| self.judge_plan(it), prepare)
        };
        self.memoize(reader, scenario, (steps, self.explanation_steps()), judge)
    }

    fn evaluation<'e>(
        &'e self,
        reader: &'e Reader,
        scenario: &'e Scenario,
        steps: usize,
    ) -> Evaluation<'e> {
        Evaluation::with_steps(reader, self.root, scenario, steps).until(self.is_cancelled)
    }

    /// `given` is all that `judge` depends on, beside the root, the scenario and what it reads.
    fn memoize<G: PartialEq + Send + Sync + 'static, T: Send + Sync + 'static>(
        &self,
        reader: &Reader,
        scenario: &Scenario,
        given: G,
        judge: impl FnOnce() -> T,
    ) -> Arc<T> {
        let given = Arc::new((self.root.fingerprint_for(scenario), self.expected_failures, given));
        let key = (self.root.dir.clone(), scenario.name.clone());
        let (_, judgement) = reader.memoize_if(
            key,
            |(earlier, _): &(Option<Arc<_>>, Arc<T>)| earlier.as_ref() == Some(&given),
            |_| {
                self.root.note_sources(reader, scenario);
                let judgement = Arc::new(judge());
                // What was cut short fits nothing.
                (if self.is_cancelled() { None } else { Some(given.clone()) }, judgement)
            },
        );
        judgement
    }

    fn judge_plan(&self, evaluation: &Evaluation) -> ScenarioJudgement {
        let (verdicts, faults) = (evaluation.verdicts(), evaluation.faults());
        if self.is_cancelled() {
            return ScenarioJudgement::default();
        }
        let run = evaluation.scenario.run();
        let prediction = run.map(|run| Prediction::new(evaluation, run, &verdicts, &faults));
        let mut findings = Findings::new(self.settings, self.root);
        findings.add_scenario(
            evaluation,
            &verdicts,
            faults,
            prediction.as_ref(),
            self.explanation_steps(),
        );
        let (results, mut saved) = (OnceLock::new(), None);
        if prediction.is_some() || self.needs_frames(evaluation.scenario) {
            let mut listed =
                verdicts.iter().map(|it| self.result(it, prediction.as_ref())).collect_vec();
            if run.is_none() && evaluation.scenario.state.is_some() {
                let provisos = provisos::of_passes(evaluation, &verdicts, self.settings);
                listed.iter_mut().zip(provisos).for_each(|(it, proviso)| it.proviso = proviso);
            }
            results.get_or_init(|| listed);
        } else {
            saved = Some((evaluation.scenario.clone(), evaluation.result().clone()));
        }
        let run = run.zip(prediction).map(|(run, prediction)| RunResult {
            location: run.block.header_location(),
            name: run.name.clone(),
            status: prediction.status,
            reason: prediction.reason,
            is_skipped: false,
            stops_file: prediction.stops_file,
            may_stop_file: prediction.may_stop_file,
        });
        ScenarioJudgement {
            results,
            saved,
            failures: verdicts
                .iter()
                .filter(|it| it.outcome.status().is_bad())
                .map(failed_rule)
                .collect(),
            diagnostics: findings.diagnostics,
            run,
            has_run_away: evaluation.has_run_away(),
        }
    }

    fn result<'e>(&self, verdict: &Verdict<'e>, prediction: Option<&Prediction<'e>>) -> RuleResult {
        RuleResult {
            is_excused: verdict.outcome.status().is_bad()
                && prediction.is_some_and(|it| it.excuses(verdict)),
            is_reached: prediction.is_none_or(|it| it.reaches(verdict)),
            values: if self.settings.list_values { values::of(verdict) } else { Vec::new() },
            ..RuleResult::new(verdict.frame.instance.evaluation.scenario, &verdict.save())
        }
    }

    /// Listing values, and finding what rests on a state, take the frame of every verdict.
    fn needs_frames(&self, scenario: &Scenario) -> bool {
        self.settings.list_values || scenario.state.is_some()
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    fn explanation_steps(&self) -> usize {
        (EXPLANATION_STEPS / self.scenario_count.next_power_of_two()).max(FEWEST_EXPLANATION_STEPS)
    }
}

impl ScenarioJudgement {
    pub(super) fn results(&self) -> &[RuleResult] {
        self.results.get_or_init(|| match &self.saved {
            Some((scenario, saved)) => {
                saved.verdicts().map(|it| RuleResult::new(scenario, it)).collect()
            }
            None => Vec::new(),
        })
    }
}

fn failed_rule(verdict: &Verdict) -> FailedRule {
    (verdict.rule.block.location(), verdict.frame.address().without_keys())
}

impl RuleResult {
    fn new(scenario: &Scenario, verdict: &SavedVerdict) -> RuleResult {
        RuleResult {
            scenario: scenario.name.clone(),
            scenario_kind: scenario.kind,
            run_name: scenario.run().map(|run| run.name.clone()),
            input_file: scenario.files().last().cloned(),
            kind: verdict.kind,
            address: verdict.address.clone(),
            rule: verdict.rule.in_real_file(),
            status: verdict.outcome.status(),
            cause: match &verdict.outcome {
                Outcome::Unknown(reason) => Some(reason.cause),
                Outcome::Pass | Outcome::Fail(_) | Outcome::Error(_) => None,
            },
            is_excused: false,
            is_reached: true,
            message: match &verdict.outcome {
                Outcome::Pass => String::new(),
                Outcome::Fail(message) => message.clone(),
                Outcome::Unknown(reason) => format!("Unknown, because {reason}."),
                Outcome::Error(error) => error.to_string(),
            },
            proviso: None,
            values: Vec::new(),
        }
    }
}
