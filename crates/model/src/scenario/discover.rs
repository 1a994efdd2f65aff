//! Finds the scenarios of a root module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::Release;

use super::{CommandInput, InputSource, Scenario, Stage, cli_args, var_file};
use crate::paths::relative;
use crate::role::is_automatic;
use crate::{Code, Module, Problem, Project, Reader, Role, Table};

/// How many folders below a module its var files may lie.
pub(crate) const MAX_VAR_FILE_DEPTH: usize = 4;

pub(crate) struct Discovery<'a> {
    pub(crate) reader: &'a Reader<'a>,
    pub(crate) module: &'a Arc<Module>,
    pub(crate) project: &'a Project,
    pub(crate) problems: &'a mut Vec<Problem>,
    pub(crate) release: Release,
}

impl Discovery<'_> {
    /// What a command of Terraform's, such as `plan`, loads when given `options`.
    pub(crate) fn inputs_of(&mut self, command: &str, options: &[CommandInput]) -> Scenario {
        let (module, snapshot) = (self.module, self.reader.snapshot);
        let mut scenario = Scenario::empty(module, Stage::Plan);
        scenario.workspace = self.workspace().map(Into::into);
        // Terraform parses only the text that wins, so a fault counts only while its text stands.
        let mut faults = Table::default();
        for variable in module.variables.values() {
            if let Some(text) = snapshot.system.env(&format!("TF_VAR_{}", variable.name)) {
                let fault = scenario.add_text(variable, &text, InputSource::Environment);
                faults.insert(&variable.name, fault);
            }
        }
        self.add_automatic(&mut scenario, &module.dir);

        let mut of_environment = cli_args::inputs(&*snapshot.system, command, &module.dir);
        // The environment reaches every module of a repository, and is not meant for them all.
        if !(snapshot.folders.contains(&module.dir)) {
            of_environment.retain(|option| self.takes(option));
        }
        let of_environment = of_environment.iter().map(|it| (it, InputSource::CliArgs));
        for (option, source) in
            of_environment.chain(options.iter().map(|it| (it, InputSource::Flag)))
        {
            match option {
                CommandInput::File(path) => self.add_file(&mut scenario, path),
                CommandInput::Variable { name, value } => match module.variables.get(name.as_str())
                {
                    Some(variable) => {
                        faults.insert(&variable.name, scenario.add_text(variable, value, source));
                    }
                    None => self.problems.extend(undeclared_option(module, name, &source)),
                },
            }
        }
        faults.retain(|name, _| !matches!(scenario.inputs[*name].source, InputSource::File(_)));
        self.problems.extend(faults.into_values().flatten());
        scenario
    }

    fn takes(&self, option: &CommandInput) -> bool {
        match option {
            CommandInput::Variable { name, .. } => {
                self.module.variables.contains_key(name.as_str())
            }
            CommandInput::File(path) => (self.reader.file(path, Role::Variables))
                .is_ok_and(|file| var_file::fits(&file, self.module)),
        }
    }

    /// The scenarios of `tfcond.toml`, then one for each other var file that fits the module.
    pub(crate) fn others(
        &mut self,
        default: &Scenario,
        taken: &[Arc<Path>],
        working_dir: &Path,
    ) -> Vec<Scenario> {
        let mut scenarios = Vec::new();
        for configured in self.project.scenarios.iter().filter(|it| it.root == self.module.dir) {
            let mut scenario =
                Scenario { name: configured.name.as_str().into(), ..default.clone() };
            scenario.workspace =
                configured.workspace.as_deref().map(Into::into).or(scenario.workspace);
            for path in &configured.var_files {
                match self.reader.file(path, Role::Variables) {
                    Ok(file) => scenario.add_file(&file, self.problems),
                    // The project reports it, where tfcond.toml names the file.
                    Err(_) => scenario.forget_inputs(path, |_| true),
                }
            }
            scenarios.push(scenario);
        }

        let mut candidates = Vec::new();
        if !self.module.variables.is_empty() {
            self.find_var_files(&self.module.dir, 0, &mut candidates);
        }
        candidates.retain(|path| {
            let is_layer = self.project.scenarios.iter().any(|it| it.var_files.contains(path));
            !is_layer && !taken.iter().any(|it| **it == **path) && !self.project.excludes(path)
        });
        for path in candidates {
            match self.reader.file(&path, Role::Variables) {
                Ok(file) if var_file::fits(&file, self.module) => {
                    let name = relative(&path, working_dir).into();
                    let mut scenario = Scenario { name, ..default.clone() };
                    scenario.add_file(&file, self.problems);
                    scenarios.push(scenario);
                }
                // Whichever module it is for, Terraform cannot load it.
                Ok(file) => self.problems.extend(var_file::problems(&file)),
                Err(error) => self.problems.push(Problem::unreadable(&path, &error)),
            }
        }
        scenarios
    }

    /// Adds `terraform.tfvars`, its JSON twin, and then the `*.auto.tfvars` files by name.
    pub(crate) fn add_automatic(&mut self, scenario: &mut Scenario, dir: &Path) {
        let mut names = self.reader.snapshot.file_names(dir, Role::Variables, self.release.dialect);
        names.retain(|name| is_automatic(name));
        names.sort_by_key(|name| {
            !matches!(name.as_str(), "terraform.tfvars" | "terraform.tfvars.json")
        });
        names.iter().for_each(|name| self.add_file(scenario, &dir.join(name)));
    }

    fn add_file(&mut self, scenario: &mut Scenario, path: &Path) {
        match self.reader.file(path, Role::Variables) {
            Ok(file) => scenario.add_file(&file, self.problems),
            Err(error) => {
                self.problems.push(Problem::unreadable(path, &error));
                scenario.forget_inputs(path, |_| true);
            }
        }
    }

    /// A folder that is a module itself keeps its var files.
    fn find_var_files(&self, dir: &Path, depth: usize, found: &mut Vec<PathBuf>) {
        let snapshot = self.reader.snapshot;
        for entry in snapshot.system.list(dir).unwrap_or_default().iter() {
            if entry.has_role(Role::Variables) {
                found.push(dir.join(&entry.name));
            } else if entry.is_dir
                && depth < MAX_VAR_FILE_DEPTH
                && !entry.name.starts_with('.')
                && entry.name != "node_modules"
            {
                let below = dir.join(&entry.name);
                if !snapshot.is_module(&below) {
                    self.find_var_files(&below, depth + 1, found);
                }
            }
        }
    }

    fn workspace(&self) -> Option<String> {
        let selected = || {
            let path = self.module.dir.join(".terraform/environment");
            Some(self.reader.file(&path, Role::Data).ok()?.text.trim().to_owned())
        };
        let system = &self.reader.snapshot.system;
        let chosen = system.env("TF_WORKSPACE").or_else(|| self.project.workspace.clone());
        chosen.or_else(selected).filter(|name| !name.is_empty())
    }
}

fn undeclared_option(module: &Module, name: &str, source: &InputSource) -> Option<Problem> {
    let start = module.files.first().filter(|_| !module.may_hide(name))?.locate(Default::default());
    let problem =
        Problem::new(Code::UndeclaredInput, start, format!("The module has no variable {name:?}"));
    Some(
        problem
            .with_detail(format!("{} sets it.", source.describe(name)))
            .suggesting(name, module.variables.keys().map(|name| name.as_str())),
    )
}
