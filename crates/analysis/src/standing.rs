//! How a module stands: what was judged, what came of it, and what a fetch would add.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_model::{Location, Role, ScenarioKind, Status};
use tfcond_syntax::TextRange;
use tfcond_value::Cause;

use crate::gap::Gap;
use crate::{Analysis, InlayHint, Judgement, RuleResult, RunOutcome};

/// The sum of the judgements that one file has a part in.
#[derive(Debug, Default)]
pub struct ModuleStanding {
    pub scenarios: Vec<SmolStr>,
    /// The scenarios that their roots are narrowed to.
    pub focus: Vec<SmolStr>,
    /// How many scenarios the focus leaves without verdicts.
    pub out_of_focus: usize,
    /// A failure that a test expects is among these.
    pub passed: usize,
    /// A rule that cannot be evaluated is among these.
    pub failed: usize,
    pub unknown: usize,
    /// How many calls and inputs could not be looked at.
    pub unchecked: usize,
}

impl ModuleStanding {
    /// `own` is the root around `file`, and `others` read the file too.
    pub fn new(file: &Path, own: Option<&Judgement>, others: &[Arc<Judgement>]) -> ModuleStanding {
        // A caller's other rules say nothing of this module, but any rule may rest on an input.
        let module = own.filter(|_| Role::of(file) == Role::Configuration);
        let module_files: Option<FxHashSet<_>> = module.map(|own| {
            let files = own.loaded.module.files.iter();
            files
                .map(|it| it.locate(TextRange::default()).in_real_file().file.path.clone())
                .collect()
        });
        let concerns_module =
            |place: &Location| module_files.as_ref().is_none_or(|it| it.contains(&place.file.path));

        let mut standing = ModuleStanding::default();
        let mut gaps = FxHashSet::default();
        for judgement in own.into_iter().chain(others.iter().map(Arc::as_ref)) {
            let is_own = own.is_some_and(|own| own.root == judgement.root);
            let counts = |place: &Location| is_own || concerns_module(place);
            standing.add_scenarios(judgement);
            for result in judgement.counted_results().filter(|it| counts(&it.rule)) {
                standing.add_result(result);
            }
            gaps.extend(judgement.gaps().filter(|(_, place)| counts(place)));
        }
        standing.failed += own.map_or(0, Judgement::runs_failed_without_verdict);
        ModuleStanding {
            scenarios: standing.scenarios.iter().unique().cloned().collect(),
            focus: standing.focus.iter().unique().cloned().collect(),
            unchecked: gaps.len(),
            ..standing
        }
    }

    fn add_scenarios(&mut self, judgement: &Judgement) {
        self.scenarios.extend(judgement.loaded.scenarios.iter().map(|it| it.name.clone()));
        self.focus.extend(judgement.focus().map(SmolStr::new));
        self.out_of_focus += judgement.out_of_focus();
    }

    fn add_result(&mut self, result: &RuleResult) {
        match result.counted_status() {
            Status::Pass => self.passed += 1,
            Status::Fail | Status::Error => self.failed += 1,
            Status::Unknown => self.unknown += 1,
        }
    }
}

impl RuleResult {
    /// A failure that a test expects counts as a pass.
    pub fn counted_status(&self) -> Status {
        if self.is_excused { Status::Pass } else { self.status }
    }
}

impl Analysis {
    /// Says at the end of a file's first line that a focus leaves scenarios out.
    pub fn focus_hint(&self, path: &Path, judgements: &[Arc<Judgement>]) -> Option<InlayHint> {
        let narrowed = judgements.iter().filter(|it| it.out_of_focus() > 0).collect_vec();
        let left_out = match narrowed.iter().map(|it| it.out_of_focus()).sum() {
            0 => return None,
            1 => "1 scenario is".to_owned(),
            count => format!("{count} scenarios are"),
        };
        let names = narrowed.iter().filter_map(|it| it.focus()).unique().join(", ");
        let file = self.source(path)?;
        let end = file.text.find(['\r', '\n']).unwrap_or(file.text.len());
        Some(InlayHint {
            location: file.locate(TextRange::empty(end.try_into().ok()?)),
            label: format!("focus on {names}: {left_out} not judged")
                .replace(char::is_control, " "),
        })
    }
}

impl Judgement {
    /// Such as a run that lacks the failure which it expects.
    fn runs_failed_without_verdict(&self) -> usize {
        let failed = self.judged_runs().filter(|(run, ..)| run.status == Status::Fail);
        failed
            .filter(|(_, results, _)| !results.iter().any(|it| it.counted_status().is_bad()))
            .count()
    }

    /// The one scenario that an editor's focus narrows it to.
    pub fn focus(&self) -> Option<&str> {
        self.settings.focus.of(&self.loaded)
    }

    pub fn has_scenario(&self, name: &str) -> bool {
        self.loaded.scenarios.iter().any(|scenario| scenario.name == name)
    }

    /// Whether it is judged with var files, so that nobody expects `default` to have all its inputs.
    pub fn has_idle_default(&self) -> bool {
        let mut judged = self.settings.scenarios(&self.loaded);
        judged.any(|it| matches!(it.kind, ScenarioKind::VarFile | ScenarioKind::Configured))
    }

    /// Its results, without an idle `default`'s lack of inputs, or its failures that draw no diagnostic.
    pub fn counted_results(&self) -> impl Iterator<Item = &RuleResult> {
        let is_idle = self.has_idle_default();
        let reported: FxHashSet<_> = self
            .sightings()
            .filter_map(|it| {
                Some((it.occurrence()?.within.scenario(), it.diagnostic.rule.as_ref()?))
            })
            .collect();
        self.results().filter(move |it| {
            if !is_idle || it.scenario_kind != ScenarioKind::Default {
                return true;
            }
            if it.status.is_bad() {
                return reported.contains(&(it.scenario.as_str(), &it.rule));
            }
            it.cause != Some(Cause::NoInput)
        })
    }

    /// The sources of the modules that `tfcond fetch` would get, and the runs in `file` that wait for it.
    pub fn awaiting_fetch(&self, file: &Path) -> Vec<Location> {
        let modules = self.gaps().filter(|(gap, _)| *gap == Gap::RemoteModule);
        let runs = self.runs_in(file).into_iter().filter(|run| match &run.outcome {
            RunOutcome::Unknown(doubt) if doubt.reason.cause == Cause::ModuleNotInstalled => {
                self.gaps().any(|(gap, _)| gap == Gap::RemoteModule)
            }
            // Of all that is left to a provider, only a mock's missing schema names the command.
            RunOutcome::Unknown(doubt) => doubt.reason.as_str().contains("tfcond fetch"),
            _ => false,
        });
        modules.map(|(_, place)| place.clone()).chain(runs.map(|run| run.block)).collect()
    }

    fn out_of_focus(&self) -> usize {
        if self.focus().is_some() { self.loaded.scenarios.len() - 1 } else { 0 }
    }

    fn gaps(&self) -> impl Iterator<Item = (Gap, &Location)> {
        let listed = self.sightings().map(|it| it.diagnostic).filter(|it| Gap::is_listed(it));
        listed.filter_map(|it| Some((Gap::of(it)?, &it.location)))
    }
}
