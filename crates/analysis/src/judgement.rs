//! All the verdicts and diagnostics of one root module.

mod preview;
mod scenario;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_model::{
    Code, Diagnostic, Reader, Reads, Role, Root, Scenario, ScenarioKind, SharedSteps, SourceFile,
    Status, pool,
};
use tfcond_value::{Cause, Reason};

pub use self::preview::{Mark, mark};
use self::scenario::{Judge, ScenarioJudgement};
pub use self::scenario::{RuleResult, RunResult};
use crate::findings::{self, Findings, Sighting};
use crate::probe::ProbeFindings;
use crate::{Analysis, Settings, policy};

pub struct Judgement {
    pub root: PathBuf,
    pub runs: Vec<RunResult>,
    pub(crate) probe: ProbeFindings,
    pub(crate) loaded: Arc<Root>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) reads: Arc<Reads>,
    /// The validation pass comes last.
    scenarios: Vec<Arc<ScenarioJudgement>>,
    diagnostics: Vec<Diagnostic>,
    /// How many of the diagnostics, from the first, come from loading the root.
    loading_count: usize,
}

/// Which of a root's test runs are judged.
#[derive(Clone, Copy, PartialEq)]
enum Runs {
    All,
    None,
}

pub struct ScenarioSummary {
    pub name: SmolStr,
    pub kind: ScenarioKind,
    /// The weakest first.
    pub files: Vec<Arc<Path>>,
    /// Why the files were taken to be for this root.
    pub evidence: Vec<String>,
}

/// The diagnostics of all the judgements, merged, in the order of their places. A file has them
/// under each name that it was read by, since an editor may open it by any.
pub fn diagnostics(judgements: &[Arc<Judgement>]) -> Vec<Diagnostic> {
    let sorted = judgements.iter().sorted_by_key(|it| &it.root);
    let sightings = sorted.flat_map(|it| it.sightings());
    findings::merge(sightings.filter(|it| it.diagnostic.silenced_by.is_none()), &Arc::clone)
}

impl Analysis {
    /// Judges every scenario of the module in `root`.
    pub fn judge(&self, root: &Path) -> Arc<Judgement> {
        self.judge_until(root, &AtomicBool::new(false)).expect("nobody can cancel it")
    }

    /// The same, but gives up soon after `is_cancelled` is set. The next try need not start over.
    pub fn judge_until(&self, root: &Path, is_cancelled: &AtomicBool) -> Option<Arc<Judgement>> {
        let earlier = self.judgements.lock().get(root).cloned();
        if earlier.as_ref().is_some_and(|it| self.is_current(it)) {
            return earlier;
        }
        let reader = self.snapshot.reader();
        let load = || self.load(&reader, root);
        let judgement = Arc::new(Judgement::new(
            &reader,
            &self.settings,
            load,
            earlier.as_deref(),
            Runs::All,
            is_cancelled,
        ));
        if is_cancelled.load(Ordering::Relaxed) {
            return None;
        }
        self.judgements.lock().insert(root.to_owned(), judgement.clone());
        Some(judgement)
    }

    /// Within one snapshot, a judgement can cease to be current only when this changes.
    pub fn secrets_revision(&self) -> u64 {
        self.secrets.revision()
    }
}

impl Judgement {
    fn new(
        reader: &Reader,
        settings: &Arc<Settings>,
        load: impl FnOnce() -> Root,
        earlier: Option<&Judgement>,
        runs_to_judge: Runs,
        is_cancelled: &AtomicBool,
    ) -> Judgement {
        let ((root, scenarios, files), reads) = reader.record(|| {
            let root = load();
            let scenarios =
                judge_all(reader, settings, &root, earlier, runs_to_judge, is_cancelled);
            let files = commented_files(reader, &root, &scenarios);
            (root, scenarios, files)
        });
        let mut findings = Findings::new(settings, &root);
        findings.add_root(reader);
        findings.add_all(files.iter().flat_map(policy::useless_comments));
        let mut diagnostics = findings.diagnostics;
        let loading_count = diagnostics.len();
        diagnostics.extend(with_each_limit_once(&scenarios));
        Judgement {
            root: root.dir.to_path_buf(),
            runs: runs(&scenarios),
            probe: ProbeFindings::after(earlier.map(|it| &it.probe), settings, &root),
            loaded: Arc::new(root),
            settings: settings.clone(),
            reads,
            scenarios,
            diagnostics,
            loading_count,
        }
    }

    /// All that the root has, whether or not they were judged.
    pub fn scenarios(&self) -> impl Iterator<Item = ScenarioSummary> {
        let of_wrapper = self.loaded.working_folder.iter().flat_map(|it| &it.instructions);
        let of_wrapper = of_wrapper.rev().map(|file| file.path.clone()).collect_vec();
        let summarize = move |it: &Scenario| ScenarioSummary {
            name: it.name.clone(),
            kind: it.kind,
            files: of_wrapper.iter().chain(it.files()).cloned().collect(),
            evidence: it.evidence.clone(),
        };
        self.loaded.scenarios.iter().map(summarize)
    }

    /// Whether the probe has yet to finish on it.
    pub fn awaits_probe(&self) -> bool {
        !self.probe.is_settled()
    }

    /// False for a folder that holds only inputs that no module takes.
    pub fn is_module(&self) -> bool {
        !self.loaded.module.files.is_empty() || !self.runs.is_empty()
    }

    /// All its diagnostics, before they are merged. The silenced ones are among them.
    pub fn sightings(&self) -> impl Iterator<Item = Sighting<'_>> {
        let diagnostics = self.diagnostics.iter().chain(self.probe.diagnostics());
        diagnostics.map(|diagnostic| Sighting {
            diagnostic,
            root: &self.loaded,
            settings: &self.settings,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = &RuleResult> {
        self.scenarios.iter().flat_map(|scenario| scenario.results())
    }

    /// Each of `runs`, with its verdicts and the diagnostics of its evaluation.
    pub(crate) fn judged_runs(
        &self,
    ) -> impl Iterator<Item = (&RunResult, &[RuleResult], &[Diagnostic])> {
        let judged = self.scenarios.iter().filter(|it| it.run.is_some());
        self.runs.iter().zip(judged).map(|(run, it)| (run, it.results(), &*it.diagnostics))
    }

    /// The diagnostics that hold whatever the inputs are: those of loading and of the validation pass.
    pub(crate) fn standing_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_validation = self.scenarios.last().into_iter().flat_map(|it| &it.diagnostics);
        self.diagnostics[..self.loading_count].iter().chain(of_validation)
    }

    /// Whether a rule in `file` fails, or cannot be evaluated.
    pub(crate) fn has_failure_in(&self, file: &Path) -> bool {
        let mut failures = self.scenarios.iter().flat_map(|it| &it.failures);
        failures.any(|(rule, _)| *rule.file.path == *file)
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.reads.include(file)
    }

    pub fn reads_any(&self, files: &FxHashSet<&Path>) -> bool {
        self.reads.files().any(|file| files.contains(file))
    }
}

fn judge_all(
    reader: &Reader,
    settings: &Settings,
    root: &Root,
    earlier: Option<&Judgement>,
    runs: Runs,
    is_cancelled: &AtomicBool,
) -> Vec<Arc<ScenarioJudgement>> {
    let mut scenarios: Vec<&Scenario> = settings.scenarios(root).collect();
    let judge = Judge::new(settings, root, scenarios.len(), is_cancelled);
    let share = SharedSteps::fair_share(scenarios.len());
    if runs == Runs::None {
        scenarios.retain(|it| it.run().is_none());
    }
    // After an edit to the module, the plans and the validation pass both start over. At other times
    // side by side they would only decode the same files twice.
    let is_module_edited = earlier.is_some_and(|it| !Arc::ptr_eq(&it.loaded.module, &root.module));
    let validate = |_| {
        if let Some(first) = scenarios.first() {
            judge.validate_early(&reader.for_other_thread(), first);
        }
    };
    let mut judged = pool::with_help(1, validate, |ask_for_help| {
        if is_module_edited {
            ask_for_help();
        }
        reader.in_parallel(&scenarios, |reader, it| judge.plan(reader, it, share))
    });

    // Those for which a share is too little get more, in turn, until a few have run away.
    let mut steps = SharedSteps::default();
    for (scenario, judged) in scenarios.iter().zip(&mut judged) {
        if judged.has_run_away && steps.left() > share {
            *judged = judge.plan(reader, scenario, steps.left());
        }
        if judged.has_run_away {
            steps.note_runaway();
        }
    }
    let default = match scenarios.first() {
        Some(first) if first.is_default() => Some(&*judged[0]),
        _ => None,
    };
    // Loading a run has validated its module, so a pass leaves nothing to explain.
    let passes =
        |it: &Arc<ScenarioJudgement>| it.run.as_ref().is_some_and(|it| it.status == Status::Pass);
    if settings.extent.is_tests() && !judged.is_empty() && judged.iter().all(passes) {
        judged.push(Arc::default());
    } else {
        judged.push(judge.validate(reader, default, steps.left()));
    }
    judged
}

/// The root's own files, and those others in which a comment has something to silence.
fn commented_files(
    reader: &Reader,
    root: &Root,
    judged: &[Arc<ScenarioJudgement>],
) -> Vec<Arc<SourceFile>> {
    let var_files = root.scenarios.iter().flat_map(Scenario::files).unique();
    let var_files = var_files.filter_map(|path| reader.file(path, Role::Variables).ok());
    let runs = root.scenarios.iter().filter_map(Scenario::run);
    let diagnostics = judged.iter().flat_map(|scenario| &scenario.diagnostics);
    let mut files = root.module.files.clone();
    files.extend(var_files);
    files.extend(root.working_folder.iter().flat_map(|it| it.instructions.clone()));
    files.extend(runs.map(|run| &run.block.site.file).dedup_by(|a, b| Arc::ptr_eq(a, b)).cloned());
    files.extend(diagnostics.map(|diagnostic| diagnostic.location.file.clone()));
    files.into_iter().unique_by(|file| file.path.clone()).collect()
}

/// Terraform skips the rest of a test file after a run that ends in an error. After one that
/// may, a failure stays: the file fails either way.
fn runs(scenarios: &[Arc<ScenarioJudgement>]) -> Vec<RunResult> {
    let (mut runs, mut stopped_files) = (Vec::new(), FxHashSet::default());
    let mut first_doubted = FxHashMap::default();
    for run in scenarios.iter().filter_map(|scenario| scenario.run.as_ref()) {
        let file = &run.location.file.path;
        if stopped_files.contains(file) {
            let reason =
                Reason::new(Cause::Undetermined, "an earlier run's error makes Terraform skip it");
            let (status, reason) = (Status::Unknown, Some(reason));
            runs.push(RunResult { status, reason, is_skipped: true, ..run.clone() });
        } else if let Some(earlier) = first_doubted.get(file)
            && run.status == Status::Pass
        {
            let text = format!("Terraform skips it if a provider refuses run \"{earlier}\"");
            let reason = Some(Reason::new(Cause::Undetermined, text));
            runs.push(RunResult { status: Status::Unknown, reason, ..run.clone() });
        } else {
            runs.push(run.clone());
        }
        if run.stops_file {
            stopped_files.insert(file);
        }
        if run.may_stop_file {
            first_doubted.entry(file).or_insert(&run.name);
        }
    }
    runs
}

/// A limit is reported where it first shows. The validation pass would only run into it again.
fn with_each_limit_once(scenarios: &[Arc<ScenarioJudgement>]) -> Vec<Diagnostic> {
    let mut limits: Vec<&Diagnostic> = Vec::new();
    let mut diagnostics = Vec::new();
    for (index, scenario) in scenarios.iter().enumerate() {
        let is_validation = index + 1 == scenarios.len();
        for diagnostic in &scenario.diagnostics {
            if diagnostic.code == Code::LimitExceeded && diagnostic.silenced_by.is_none() {
                let repeats = |earlier: &&Diagnostic| {
                    earlier.severity <= diagnostic.severity
                        && (is_validation || earlier.detail == diagnostic.detail)
                };
                if limits.iter().any(repeats) {
                    continue;
                }
                if !is_validation {
                    limits.push(diagnostic);
                }
            }
            diagnostics.push(diagnostic.clone());
        }
    }
    diagnostics
}
