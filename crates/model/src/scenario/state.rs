//! Which state goes with each scenario.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;

use super::{CommandInput, Discovery, Scenario};
use crate::paths::{join, relative};
use crate::state::StateError;
use crate::{Caveat, Code, Diagnostic, Location, System};

#[derive(Clone, Hash)]
pub struct ScenarioState {
    pub file: Arc<Path>,
    /// It was found, and the inputs of several scenarios may have made it.
    pub(crate) is_shared: bool,
}

/// The settings of the `local` backend.
struct LocalBackend {
    path: PathBuf,
    workspace_dir: PathBuf,
}

impl Discovery<'_> {
    /// Gives each scenario the state of `--state`, or else that of `tfcond.toml`.
    pub(crate) fn add_named_states(
        &mut self,
        scenarios: &mut [Scenario],
        options: &[CommandInput],
    ) {
        for option in options {
            let CommandInput::State(path) = option else { continue };
            let path = &join(self.working_dir, path);
            if let Err(error) = self.reader.state(path) {
                self.problems.push(error.diagnostic(path));
            }
            return scenarios.iter_mut().for_each(|it| self.give(it, path, false));
        }
        // The inputs on the command line are not those of any scenario there.
        if !options.is_empty() {
            return;
        }
        for settings in self.project.scenarios_of(self.dir) {
            let scenario = scenarios.iter_mut().find(|it| it.name == settings.name);
            let Some((scenario, (path, place))) = scenario.zip(settings.state.as_ref()) else {
                continue;
            };
            match self.reader.state(path) {
                Ok(_) => {}
                Err(StateError::Missing) => self.problems.push(self.missing(path, place)),
                Err(error) => self.problems.push(error.diagnostic(path)),
            }
            self.give(scenario, path, false);
        }
    }

    /// Gives each scenario that has no state yet the one that the `local` backend keeps for its
    /// workspace, unless that is named as another's.
    pub(crate) fn add_local_states(&mut self, scenarios: &mut [Scenario]) {
        let Some(backend) = self.local_backend() else { return };
        let named = scenarios.iter().filter_map(|it| Some(it.state.as_ref()?.file.clone()));
        let named = named.collect_vec();
        let others = scenarios.iter_mut().filter(|it| it.state.is_none());
        let by_file = others.into_group_map_by(|it| backend.file_of(it.workspace.as_deref()));
        for (path, takers) in by_file.into_iter().sorted_by(|left, right| left.0.cmp(&right.0)) {
            if named.iter().any(|it| **it == path) || !self.is_usable(&path) {
                continue;
            }
            let is_shared = takers.iter().filter(|it| !it.is_default()).count() > 1;
            takers.into_iter().for_each(|it| self.give(it, &path, is_shared));
        }
    }

    fn give(&self, scenario: &mut Scenario, path: &Path, is_shared: bool) {
        scenario.evidence.push(format!("Its state is {}.", relative(path, self.working_dir)));
        scenario.state = Some(ScenarioState { file: path.into(), is_shared });
    }

    /// Nobody asked for this state, so what is wrong with it is no error.
    fn is_usable(&mut self, path: &Path) -> bool {
        let Ok(real) = self.reader.canonicalize(path) else { return false };
        if !self.reader.holds(&self.reader.boundary(self.dir), &real) {
            let summary = "This state file is outside the repository";
            let problem =
                Diagnostic::new(Code::UnreadableSource, Location::start_of(path), summary)
                    .with_detail("Name it with --state, or as the state of a [[scenario]].");
            self.problems.push(problem.with_caveat(Caveat::OnlyUnknown));
            return false;
        }
        let Err(error) = self.reader.state(path) else { return true };
        let caveat = match error {
            // Terraform is content with these.
            StateError::Empty
            | StateError::Encrypted
            | StateError::Older { .. }
            | StateError::TooLarge { .. } => Caveat::OnlyUnknown,
            _ => Caveat::MayBeSupplied,
        };
        self.problems.push(error.diagnostic(path).with_caveat(caveat));
        false
    }

    /// States are seldom committed, so a checkout may well lack it.
    fn missing(&self, path: &Path, place: &Location) -> Diagnostic {
        let summary = format!("The state file {} does not exist", relative(path, self.working_dir));
        Diagnostic::new(Code::UnreadableSource, place.clone(), summary)
            .with_detail("No value is taken from it. The path starts from the folder of this file.")
            .with_caveat(Caveat::MayBeSupplied)
    }

    /// `None` if the state is or may be elsewhere, which makes a file that is left here stale.
    fn local_backend(&self) -> Option<LocalBackend> {
        let module = self.module;
        if module.files.is_empty() || module.may_hide("backend") || module.may_hide("cloud") {
            return None;
        }
        // `terraform init` notes the backend with its `-backend-config` options.
        let noted = self.reader.read(&self.dir.join(".terraform/terraform.tfstate")).ok();
        let noted: Json = noted.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
        let noted = &noted["backend"];
        if noted["type"].as_str().is_some_and(|kind| kind != "local") {
            return None;
        }
        let settings = module.blocks_of("terraform");
        let blocks = settings.iter().flat_map(|it| &it.body.blocks);
        let block = blocks.rev().find(|it| it.kind.text == "backend" || it.kind.text == "cloud");
        if block.is_some_and(|it| it.labels.first().is_none_or(|kind| kind.text != "local")) {
            return None;
        }
        let setting = |name: &str, default: &str| {
            let written = match block.and_then(|it| it.body.attribute(name)) {
                Some(attribute) => attribute.value.as_text()?,
                None => default,
            };
            let given = block.and(noted["config"][name].as_str());
            Some(join(self.dir, given.unwrap_or(written)))
        };
        Some(LocalBackend {
            path: setting("path", "terraform.tfstate")?,
            workspace_dir: setting("workspace_dir", "terraform.tfstate.d")?,
        })
    }
}

impl LocalBackend {
    fn file_of(&self, workspace: Option<&str>) -> PathBuf {
        match workspace {
            None | Some("default") => self.path.clone(),
            Some(name) => join(&self.workspace_dir, name).join("terraform.tfstate"),
        }
    }
}
