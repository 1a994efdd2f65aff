//! What becomes of each test run, and why.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::wording::excerpt;
use tfcond_model::{
    Code, Diagnostic, Location, Module, Prediction, Role, Run, Scenario, SourceFile, Status,
};
use tfcond_value::{Cause, Reason};

use crate::findings::{self, Sighting};
use crate::position::Position;
use crate::wording::symbol;
use crate::{Judgement, RuleResult, RunResult};

/// The tests of one root.
pub struct Suite {
    /// In the order in which Terraform runs them.
    pub files: Vec<TestedFile>,
    /// The errors that belong to no one run, such as a syntax error in a test file.
    pub errors: Vec<Diagnostic>,
}

pub struct TestedFile {
    pub path: Arc<Path>,
    pub runs: Vec<TestedRun>,
}

pub struct TestedRun {
    pub name: SmolStr,
    pub block: Location,
    pub header: Location,
    pub outcome: RunOutcome,
}

pub enum RunOutcome {
    Pass {
        assertions: usize,
        /// The addresses of what fails as `expect_failures` says.
        expected_failures: Vec<String>,
        /// The configuration has providers, so [`RunOutcome::PROVIDER_CAVEAT`] applies.
        has_providers: bool,
    },
    /// With the assertions and errors that decide it.
    Fail(Vec<Diagnostic>),
    Unknown(Doubt),
    /// The error in this earlier run ends the file.
    Skip {
        after: SmolStr,
    },
}

/// Why the outcome of a run is unknown.
pub struct Doubt {
    pub reason: Reason,
    /// How to get an answer.
    pub mend: String,
    /// What is missing, or else the condition that has no verdict.
    pub place: Option<Location>,
}

impl RunOutcome {
    pub const PROVIDER_CAVEAT: &str = "Providers check their arguments too, even under a mock. \
        tfcond runs no provider, so Terraform may still refuse a value.";

    /// As Terraform has it, apart from `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            RunOutcome::Pass { .. } => "pass",
            RunOutcome::Fail(_) => "fail",
            RunOutcome::Unknown(_) => "unknown",
            RunOutcome::Skip { .. } => "skip",
        }
    }

    /// What decides it, in a few words.
    pub fn gist(&self) -> Option<String> {
        let gist = match self {
            RunOutcome::Pass { .. } => return None,
            RunOutcome::Fail(causes) => causes.first()?.summary.clone(),
            RunOutcome::Unknown(doubt) => doubt.reason.to_string(),
            RunOutcome::Skip { after } => format!("run \"{after}\" ends in an error"),
        };
        Some(excerpt(&gist).replace(char::is_control, " "))
    }

    /// Whether only an error elsewhere in its file keeps it from passing. While that is being typed,
    /// the editor goes on showing a pass.
    pub(crate) fn would_pass(&self) -> bool {
        matches!(self, RunOutcome::Unknown(doubt) if Prediction::would_pass(&doubt.reason))
    }

    pub(crate) fn symbol(&self) -> char {
        match self {
            RunOutcome::Pass { .. } => symbol(Status::Pass),
            RunOutcome::Fail(_) => symbol(Status::Fail),
            RunOutcome::Unknown(_) => symbol(Status::Unknown),
            RunOutcome::Skip { .. } => '–',
        }
    }
}

impl Judgement {
    /// Whether the root has a test file, even an empty one.
    pub fn has_tests(&self) -> bool {
        !self.loaded.test_files.is_empty()
    }

    pub fn suite(&self) -> Suite {
        let paths = self.loaded.test_files.iter().map(|(file, _)| &file.path);
        let paths = paths.filter(|path| self.settings.extent.has_test_file(path));
        let paths = paths.sorted_by_key(|path| path.as_os_str());
        let files: Vec<_> =
            paths.map(|it| TestedFile { path: it.clone(), runs: self.runs_in(it) }).collect();
        Suite { errors: self.errors_beside(&files), files }
    }

    pub(crate) fn runs_in(&self, file: &Path) -> Vec<TestedRun> {
        let runs = self.loaded.scenarios.iter().filter_map(Scenario::run);
        let runs = runs.filter(|run| *run.block.site.file.path == *file);
        let mut judged =
            self.judged_runs().filter(|(it, ..)| *it.location.file.path == *file).peekable();
        let mut last_started = SmolStr::default();
        let mut tested = Vec::new();
        for run in runs {
            let header = run.block.header_location();
            let outcome = match judged.next_if(|(it, ..)| it.location == header) {
                None => RunOutcome::Unknown(Doubt::out_of_focus()),
                Some((result, ..)) if result.is_skipped => {
                    RunOutcome::Skip { after: last_started.clone() }
                }
                Some((result, verdicts, diagnostics)) => {
                    last_started = run.name.clone();
                    self.outcome(run, result, verdicts, diagnostics)
                }
            };
            tested.push(TestedRun {
                name: run.name.clone(),
                block: run.block.location(),
                header,
                outcome,
            });
        }
        tested
    }

    fn outcome(
        &self,
        run: &Run,
        result: &RunResult,
        verdicts: &[RuleResult],
        diagnostics: &[Diagnostic],
    ) -> RunOutcome {
        if let Some(reason) = &result.reason {
            return RunOutcome::Unknown(match self.gap(run, reason.cause, diagnostics) {
                Some(gap) => Doubt::of_gap(reason, gap),
                None => Doubt::of_verdicts(reason, verdicts),
            });
        }
        if result.status != Status::Pass {
            let mut causes = self.merged(self.causes_of_failure(run, diagnostics));
            if causes.is_empty() {
                causes.push(refusal_of_module(run));
            }
            return RunOutcome::Fail(causes);
        }
        let expected = verdicts.iter().filter(|it| it.is_reached && it.status == Status::Fail);
        RunOutcome::Pass {
            assertions: run.assertions.len(),
            expected_failures: expected.map(|it| it.address.to_string()).unique().collect(),
            has_providers: self.loaded.providers.requirements().next().is_some(),
        }
    }

    /// The diagnostic that names what `run` lacks.
    fn gap<'a>(&'a self, run: &Run, cause: Cause, own: &'a [Diagnostic]) -> Option<&'a Diagnostic> {
        let codes: &[Code] = match cause {
            Cause::NoInput => &[Code::MissingInput],
            // A run that has no module at all is an invalid declaration.
            Cause::ModuleNotInstalled => &[Code::ModuleNotInstalled, Code::InvalidDeclaration],
            Cause::UnreadableFile => &[Code::UnreadableSource],
            Cause::Limit | Cause::Runaway => &[Code::LimitExceeded],
            _ => return None,
        };
        let block = run.block.location();
        let in_block = self.standing_diagnostics().filter(|it| block.contains(&it.location));
        in_block.chain(own).find(|it| codes.contains(&it.code))
    }

    /// Its own errors. If it has none, Terraform refuses to start it for one around it.
    fn causes_of_failure<'a>(&'a self, run: &Run, own: &'a [Diagnostic]) -> Vec<&'a Diagnostic> {
        let block = run.block.location();
        let in_block = self.standing_diagnostics().filter(|it| block.contains(&it.location));
        let errors = in_block.chain(own).filter(|it| is_error(it)).collect_vec();
        if !errors.is_empty() {
            return errors;
        }
        let is_unrelated = |it: &Diagnostic| {
            let file = &it.location.file;
            let mut runs = self.loaded.scenarios.iter().filter_map(Scenario::run);
            Role::of(&file.path) == Role::Test && file.path != block.file.path
                || !self.is_loaded_by_tests(file)
                || runs.any(|run| run.block.location().contains(&it.location))
        };
        let around = self.standing_diagnostics().filter(|it| is_error(it) && !is_unrelated(it));
        let (others, near): (Vec<_>, Vec<_>) =
            around.partition(|it| self.is_in_module_of_another_run(&it.location, run));
        // Its own module may call that one.
        let around = if near.is_empty() && self.calls_modules(run) { others } else { near };
        // What the policy goes easy on can fail a run all the same.
        if around.is_empty() { own.iter().collect() } else { around }
    }

    fn module_of(&self, run: &Run) -> Option<&Module> {
        let is_own = |it: &Run| it.block.location() == run.block.location();
        let scenario = self.loaded.scenarios.iter().find(|it| it.run().is_some_and(is_own))?;
        Some(&scenario.module)
    }

    fn calls_modules(&self, run: &Run) -> bool {
        self.module_of(run).is_some_and(|it| !it.calls.is_empty())
    }

    fn is_in_module_of_another_run(&self, place: &Location, run: &Run) -> bool {
        let holds = |module: &Module| module.files.iter().any(|it| it.path == place.file.path);
        self.loaded.scenarios.iter().any(|it| holds(&it.module))
            && !self.module_of(run).is_some_and(holds)
    }

    fn errors_beside(&self, files: &[TestedFile]) -> Vec<Diagnostic> {
        let outcomes = || files.iter().flat_map(|file| &file.runs).map(|run| &run.outcome);
        let is_obstructed = outcomes().any(
            |it| matches!(it, RunOutcome::Unknown(doubt) if doubt.reason.cause == Cause::Mistake),
        );
        let extent = &self.settings.extent;
        let counts = |it: &&Diagnostic| {
            let file = &it.location.file;
            if Role::of(&file.path) == Role::Test && extent.has_test_file(&file.path) {
                // One that is too large, or a link to nothing, has no runs to say that it is unread.
                return is_error(it) || file.role != Role::Test;
            }
            let spoils_settings = extent.is_tests() && it.code == Code::InvalidSetting;
            is_error(it) && (is_obstructed && self.is_loaded_by_tests(file) || spoils_settings)
        };
        let errors = self.standing_diagnostics().filter(counts);
        let mut errors = self.merged(errors.collect());
        for outcome in outcomes() {
            if let RunOutcome::Fail(causes) = outcome {
                errors.retain(|error| causes.iter().all(|it| it.location != error.location));
            }
        }
        errors
    }

    /// False for the var files of other scenarios.
    fn is_loaded_by_tests(&self, file: &SourceFile) -> bool {
        let mut bases = self.loaded.test_files.iter().map(|(_, base)| base);
        file.role != Role::Variables || bases.any(|base| base.loads(&file.path))
    }

    /// Silenced ones stay, since no comment makes Terraform pass a run.
    fn merged(&self, diagnostics: Vec<&Diagnostic>) -> Vec<Diagnostic> {
        // The run is known, so only the instances are left to name.
        let mut diagnostics =
            diagnostics.into_iter().filter(|it| !it.is_echo).cloned().collect_vec();
        diagnostics
            .iter_mut()
            .flat_map(|it| &mut it.occurrences)
            .for_each(|it| it.is_evident = true);
        let (root, settings) = (&*self.loaded, &*self.settings);
        let sightings =
            diagnostics.iter().map(|diagnostic| Sighting { diagnostic, root, settings });
        findings::merge(sightings, &Arc::clone)
    }
}

/// What validation finds in a module other than the root is reported when that module is checked.
fn refusal_of_module(run: &Run) -> Diagnostic {
    let summary = "The module of this run does not pass validation";
    Diagnostic::new(Code::InvalidDeclaration, run.block.header_location(), summary)
        .with_detail("Run tfcond check in its folder to see why.")
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_fatal() && diagnostic.code != Code::LimitExceeded
}

impl Doubt {
    pub fn message(&self) -> String {
        format!("Unknown, because {}.\n{}", self.reason, self.mend)
    }

    fn of_gap(reason: &Reason, gap: &Diagnostic) -> Doubt {
        let advice = if gap.detail.is_empty() { mend(reason.cause) } else { &gap.detail };
        Doubt {
            reason: reason.clone(),
            mend: format!("{}. {advice}", gap.summary.trim_end_matches('.')),
            place: Some(gap.location.clone()),
        }
    }

    fn of_verdicts(reason: &Reason, verdicts: &[RuleResult]) -> Doubt {
        let has_reason = |it: &&RuleResult| {
            it.is_reached && it.cause == Some(reason.cause) && it.message.contains(reason.as_str())
        };
        let place = verdicts.iter().find(has_reason).and_then(|it| condition_of(&it.rule));
        Doubt { reason: reason.clone(), mend: mend(reason.cause).to_owned(), place }
    }

    fn out_of_focus() -> Doubt {
        let reason = Reason::new(Cause::Undetermined, "the focus is on another scenario");
        Doubt { reason, mend: "Clear the focus to have every run judged.".to_owned(), place: None }
    }
}

fn condition_of(rule: &Location) -> Option<Location> {
    let position = Position::new(&rule.file, rule.range.start())?;
    let condition = position.blocks.last()?.body.attribute("condition")?;
    Some(position.site.locate(condition.value.range))
}

fn mend(cause: Cause) -> &'static str {
    match cause {
        Cause::NoInput => "Set it in a variables block of the test, in a var file, or with --var.",
        Cause::UnreadableFile => "Correct the path, or decrypt or build the file first.",
        Cause::ModuleNotInstalled => "Run tfcond fetch.",
        Cause::Provider => {
            "Run tfcond fetch if a mock lacks its schema.\nOtherwise give the value in a mock or an \
            override, or leave this run to Terraform."
        }
        Cause::AfterApply => "Give the value in a mock or an override, or set command = apply.",
        Cause::Mistake => "Correct the error that is reported.",
        Cause::Limit | Cause::Runaway => "See tfcond explain limit-exceeded.",
        Cause::Unsupported | Cause::Undetermined | Cause::Inherent => {
            "Only running the test can tell."
        }
    }
}
