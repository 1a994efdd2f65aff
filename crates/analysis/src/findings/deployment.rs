//! Whether a plan that somebody really makes would have a failure, given where its inputs come from.

use std::path::Path;

use tfcond_model::{
    Caveat, Evaluation, Input, InputSource, Scenario, ScenarioBasis, ScenarioKind, Stage, Symbol,
    VariableSource,
};

use super::blanks;
use super::influences::Influences;
use super::suppositions::{Failure, Supposition, Suppositions};
use crate::Settings;

/// What has gone wrong.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trouble {
    /// A rule is false, as its author meant it to be for such values.
    Refusal,
    /// A validation raises an error, which nobody writes one to do.
    BrokenValidation,
    Other,
}

pub(super) struct DeploymentFacts<'e> {
    evaluation: &'e Evaluation<'e>,
    suppositions: Suppositions<'e>,
    /// It is the default scenario of a root that has var files or configured scenarios.
    is_superseded: bool,
}

impl<'e> DeploymentFacts<'e> {
    pub(super) fn new(evaluation: &'e Evaluation<'e>, settings: &Settings) -> DeploymentFacts<'e> {
        let Evaluation { root, scenario, .. } = evaluation;
        DeploymentFacts {
            evaluation,
            suppositions: Suppositions::new(evaluation),
            is_superseded: scenario.is_default()
                && settings.scenarios(root).any(|it| supersedes(it, scenario, &root.dir)),
        }
    }

    pub(super) fn caveat(
        &self,
        failure: &Failure,
        trouble: Trouble,
        influences: &Influences,
    ) -> Option<Caveat> {
        let scenario = self.evaluation.scenario;
        if !matches!(scenario.stage, Stage::Plan) {
            return None;
        }
        if scenario.workspace.is_none()
            && influences.reads_workspace
            && !self.suppositions.remains(failure, Supposition::AnyWorkspace)
        {
            return Some(Caveat::AssumedWorkspace);
        }
        if let Some(caveat) = self.by_assumption(failure, influences) {
            return Some(caveat);
        }
        if scenario.basis == ScenarioBasis::Stated {
            return None;
        }
        if self.is_superseded {
            return Some(self.as_superseded(failure, influences));
        }
        self.by_foreign_environment(influences)
            .or_else(|| self.by_blanks(failure, trouble, influences))
            .or_else(|| self.by_guess(failure, influences))
            .or_else(|| self.by_own_defaults(trouble, influences))
    }

    /// Whether a var file, an option or the environment sets any of the influences.
    pub(super) fn is_chosen(&self, influences: &Influences) -> bool {
        let root = self.evaluation.root_instance();
        influences
            .inputs
            .iter()
            .any(|&index| matches!(root.variable_source(index), VariableSource::Input(_)))
    }

    /// Whether `symbol` is of a module that is only tested, and a test expects it to fail.
    pub(super) fn is_expected_by_test(&self, symbol: Symbol) -> bool {
        let root = self.evaluation.root;
        let mut runs = root.scenarios.iter().filter_map(Scenario::run);
        !root.is_evident && runs.any(|run| run.expects_failure_of(symbol, &root.module))
    }

    /// The other scenarios report whatever of it is real.
    fn as_superseded(&self, failure: &Failure, influences: &Influences) -> Caveat {
        if self.is_chosen(influences) && !self.involves_blank(failure, influences) {
            return Caveat::OverriddenElsewhere;
        }
        Caveat::NotDeployed
    }

    fn by_assumption(&self, failure: &Failure, influences: &Influences) -> Option<Caveat> {
        let name = influences.inputs.iter().find_map(|&it| self.suppositions.assumption(it))?;
        if self.suppositions.remains(failure, Supposition::NothingAssumed) {
            return None;
        }
        Some(Caveat::AssumedEnvironment(name.into()))
    }

    fn by_foreign_environment(&self, influences: &Influences) -> Option<Caveat> {
        if self.evaluation.is_planned_alone() {
            return None;
        }
        let root = self.evaluation.root_instance();
        influences.inputs.iter().find_map(|&index| match root.variable_source(index) {
            VariableSource::Input(Input {
                source: source @ (InputSource::Environment | InputSource::CliArgs),
                ..
            }) => {
                let name = &root.module().variables[index].name;
                Some(Caveat::ForeignEnvironment(source.describe(name)))
            }
            _ => None,
        })
    }

    fn by_blanks(
        &self,
        failure: &Failure,
        trouble: Trouble,
        influences: &Influences,
    ) -> Option<Caveat> {
        if !self.involves_blank(failure, influences) {
            return None;
        }
        if trouble == Trouble::Other {
            return Some(Caveat::InvolvesBlank);
        }
        let is_any_chosen = self.is_chosen(influences) || self.is_switched_on(influences);
        if is_any_chosen && !self.suppositions.remains(failure, Supposition::OnlyBlanks) {
            return None;
        }
        match trouble {
            Trouble::BrokenValidation => Some(Caveat::InvolvesBlank),
            _ => Some(Caveat::OnlyBlanks),
        }
    }

    /// Whether a default of `true` takes part. In a module that keeps no state, that is an offer to
    /// callers and nobody's choice.
    fn is_switched_on(&self, influences: &Influences) -> bool {
        let root = self.evaluation.root_instance();
        root.module().keeps_state
            && influences.inputs.iter().any(|&index| root.variable(index).as_bool() == Some(true))
    }

    fn involves_blank(&self, failure: &Failure, influences: &Influences) -> bool {
        influences.inputs.iter().any(|&index| self.suppositions.has_blank(index))
            && !self.suppositions.remains(failure, Supposition::BlanksFilledIn)
    }

    /// A default that breaks a rule is a mistake. One that breaks something else may be one that no
    /// caller keeps.
    fn by_own_defaults(&self, trouble: Trouble, influences: &Influences) -> Option<Caveat> {
        let variables = &self.evaluation.scenario.module.variables;
        let reads_default = influences.inputs.iter().any(|&it| variables[it].default.is_some());
        let applies =
            trouble == Trouble::Other && !self.evaluation.is_planned_alone() && reads_default;
        applies.then_some(Caveat::OwnDefaults)
    }

    fn by_guess(&self, failure: &Failure, influences: &Influences) -> Option<Caveat> {
        let may_be_mended = self.evaluation.scenario.basis == ScenarioBasis::Guessed
            && !influences.inputs.iter().all(|&it| self.suppositions.is_set_by_last_file(it))
            && !self.suppositions.remains(failure, Supposition::OnlyLastFile);
        may_be_mended.then_some(Caveat::GuessedLayers)
    }
}

fn supersedes(other: &Scenario, default: &Scenario, root: &Path) -> bool {
    // Only the way from the root to the file counts, since the root may be an example itself.
    let is_for_trying = |file: &Path| {
        let shared = root.ancestors().find(|it| file.starts_with(it)).unwrap_or(root);
        let mut folders = file.strip_prefix(shared).into_iter().flatten();
        blanks::is_sample(file, shared) || folders.any(|it| it == "tests" || it == "fixtures")
    };
    match other.kind {
        ScenarioKind::Configured => true,
        ScenarioKind::VarFile if other.files().last().is_some_and(|it| is_for_trying(it)) => false,
        // A guess is not enough to set aside var files that Terraform loads unasked.
        ScenarioKind::VarFile => {
            other.basis != ScenarioBasis::Guessed || default.files().next().is_none()
        }
        _ => false,
    }
}
