//! The scenarios of a root for which a wrapper runs Terraform.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::configured::environment;
use super::{CommandInput, Discovery, Layer, Scenario, ScenarioEnv, var_file};
use crate::paths::file_name;
use crate::role::{automatic_rank, is_automatic};
use crate::{Contents, Diagnostic, Role, WorkingFolder};

/// What a wrapper passes to Terraform, the weakest first.
#[derive(Default)]
pub struct PassedInputs {
    /// `TF_VAR_*` variables that the real environment overrides.
    pub under_environment: Layer,
    pub over_environment: Vec<Layer>,
    /// By the name of the var file that it writes them to, which says when they are loaded.
    pub automatic: Vec<(String, Layer)>,
    pub options: Vec<PassedOption>,
    pub problems: Vec<Diagnostic>,
}

pub enum PassedOption {
    Variables(Layer),
    File(PathBuf),
}

/// What is passed when these variables are put over the real environment.
type Pass<'a> = &'a dyn Fn(&ScenarioEnv) -> PassedInputs;

impl Discovery<'_> {
    /// The default scenario, and without `options` those of `tfcond.toml`.
    pub(crate) fn wrapped(
        &mut self,
        folder: &WorkingFolder,
        pass: Pass,
        options: &[CommandInput],
    ) -> Vec<Scenario> {
        let is_chosen = CommandInput::any_sets_variables(options);
        let configured = if is_chosen { &[] } else { self.project.scenarios_of(self.dir) };
        let mut scenarios = Vec::new();
        if !configured.iter().any(|it| it.name == Scenario::DEFAULT) {
            let (scenario, weakest) = self.passed(folder, pass(&Arc::default()), options);
            scenarios.push(self.complete(scenario, weakest));
        }
        for settings in configured {
            let (base, weakest) = self.passed(folder, pass(&environment(settings)), options);
            let scenario = self.of_settings(settings, &base);
            scenarios.push(self.complete(scenario, weakest));
        }
        scenarios.sort_by_key(|it| !it.is_default());
        self.add_named_states(&mut scenarios, options);
        scenarios
    }

    /// All the layers from the environment's up, and the one that goes under them.
    fn passed(
        &mut self,
        folder: &WorkingFolder,
        passed: PassedInputs,
        options: &[CommandInput],
    ) -> (Scenario, Layer) {
        self.problems.extend(passed.problems);
        let scenario = self.inputs_around("plan", options, |discovery, scenario| {
            scenario.layers.extend(passed.over_environment.into_iter().map(Arc::new));
            discovery.add_automatic_of(scenario, folder, passed.automatic);
            for option in passed.options {
                match option {
                    PassedOption::Variables(layer) => scenario.layers.push(Arc::new(layer)),
                    PassedOption::File(path) => discovery.add_passed_file(scenario, folder, &path),
                }
            }
        });
        (scenario, passed.under_environment)
    }

    /// Terraform parses only the text that wins, so a fault counts only where its text stands.
    fn complete(&mut self, mut scenario: Scenario, weakest: Layer) -> Scenario {
        scenario.layers.insert(0, Arc::new(weakest));
        for (index, layer) in scenario.layers.iter().enumerate() {
            for (name, fault) in &layer.faults {
                if scenario.layers[index + 1..].iter().all(|it| it.get(name).is_none()) {
                    self.problems.push(fault.clone());
                }
            }
        }
        scenario
    }

    fn add_automatic_of(
        &mut self,
        scenario: &mut Scenario,
        folder: &WorkingFolder,
        written: Vec<(String, Layer)>,
    ) {
        let mut files = folder.files(self.reader, Role::Variables);
        files.retain(|name, _| is_automatic(name));
        let mut layers: BTreeMap<String, Layer> = written.into_iter().collect();
        let mut names: Vec<String> = files.keys().chain(layers.keys()).cloned().collect();
        names.sort_by(|a, b| (automatic_rank(a), a).cmp(&(automatic_rank(b), b)));
        for name in names {
            match (layers.remove(&name), files.remove(&name)) {
                (Some(layer), _) => scenario.layers.push(Arc::new(layer)),
                (None, Some(contents)) => self.add_contents(scenario, folder, &name, &contents),
                (None, None) => {}
            }
        }
    }

    fn add_passed_file(&mut self, scenario: &mut Scenario, folder: &WorkingFolder, path: &Path) {
        let contents = match folder.generated_at(path) {
            Some(contents) => contents.clone(),
            None => Contents::CopyOf(folder.real_path(self.reader, path)),
        };
        self.add_contents(scenario, folder, file_name(path), &contents);
    }

    fn add_contents(
        &mut self,
        scenario: &mut Scenario,
        folder: &WorkingFolder,
        name: &str,
        contents: &Contents,
    ) {
        let layer = match contents {
            Contents::CopyOf(path) if path.starts_with(&folder.own_dir) => {
                return self.add_file(scenario, path);
            }
            // Other roots are given it too, so it may well set what this one does not declare.
            Contents::CopyOf(path) => var_file::layer(self.reader, path),
            Contents::Text { text, writer } => {
                let file = self.reader.generated_file(name, text, writer);
                Arc::new(var_file::parse(&file, None))
            }
            Contents::Unknown => Arc::new(Layer::unreadable(&folder.own_dir.join(name), None)),
        };
        self.problems.extend(layer.problems.iter().cloned());
        scenario.layers.push(layer);
    }
}
