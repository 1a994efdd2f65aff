//! Finds the scenarios of a root module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::{Dialect, Release};
use tfcond_value::{Marks, Value};

use super::{
    CommandInput, Input, InputSource, Layer, Scenario, ScenarioBasis, Stage, cli_args, var_file,
};
use crate::layout::{FolderInputs, fits, test_files};
use crate::paths::relative;
use crate::role::{automatic_rank, is_automatic};
use crate::{
    Caveat, Code, Diagnostic, Location, Module, Occurrence, Project, Reader, Role, SourceFile,
    System, Table, Within,
};

pub(crate) struct Discovery<'a> {
    pub(crate) reader: &'a Reader<'a>,
    /// Where Terraform runs.
    pub(crate) dir: &'a Path,
    pub(crate) module: &'a Arc<Module>,
    pub(crate) project: &'a Project,
    pub(crate) release: Release,
    pub(crate) inputs: &'a FolderInputs,
    /// Paths in names and messages start from it.
    pub(crate) working_dir: &'a Path,
    pub(crate) problems: &'a mut Vec<Diagnostic>,
}

impl Discovery<'_> {
    /// What a command of Terraform's, such as `plan`, loads when given `options`.
    pub(crate) fn inputs_of(&mut self, command: &str, options: &[CommandInput]) -> Scenario {
        self.inputs_around(command, options, |it, scenario| it.add_automatic(scenario, it.dir))
    }

    /// The environment, then what `add_files` adds, and then the options.
    pub(super) fn inputs_around(
        &mut self,
        command: &str,
        options: &[CommandInput],
        add_files: impl FnOnce(&mut Self, &mut Scenario),
    ) -> Scenario {
        let mut scenario = Scenario::empty(self.module, Stage::Plan);
        scenario.workspace = self.workspace().map(Into::into);
        if CommandInput::any_sets_variables(options) {
            scenario.basis = ScenarioBasis::Stated;
        }
        // Terraform parses only the text that wins, so a fault counts only while its text stands.
        let mut faults = Table::default();
        let module = self.module;
        let mut add_text = |scenario: &mut Scenario, name: &str, text: &str, source| {
            let Some(variable) = module.variables.get(name) else { return };
            let (input, fault) = Input::parse(variable, text, source);
            let inputs = [(variable.name.clone(), input)].into_iter().collect();
            scenario.layers.push(Arc::new(Layer::new(None, inputs)));
            faults.insert(&variable.name, fault);
        };

        for name in module.variables.keys() {
            if let Some(text) = self.reader.env(&format!("TF_VAR_{name}")) {
                add_text(&mut scenario, name, &text, InputSource::Environment);
            }
        }
        // Terraform is not run in a folder that holds nothing but var files.
        if !self.module.files.is_empty() || self.inputs.strays.is_empty() {
            add_files(self, &mut scenario);
        }
        let of_environment = self.options_of_environment(command);
        let of_environment = of_environment.iter().map(|it| (it, InputSource::CliArgs));
        for (option, source) in
            of_environment.chain(options.iter().map(|it| (it, InputSource::Flag)))
        {
            match option {
                CommandInput::File(path) => self.add_file(&mut scenario, path),
                // A test file may read it, or pass it to another module.
                CommandInput::Variable { name, value } if command == "test" && self.lacks(name) => {
                    let value = Value::string(value.as_str()).with_marks(Marks::WITHHELD);
                    let inputs = [(name.into(), Input { value, source })].into_iter().collect();
                    scenario.layers.push(Arc::new(Layer::new(None, inputs)));
                }
                CommandInput::Variable { name, value } => {
                    self.check_option(name, &source, &scenario);
                    add_text(&mut scenario, name, value, source);
                }
                CommandInput::State(_) => {}
            }
        }
        faults.retain(|name, _| scenario.input(name).is_some_and(|it| it.source.is_unwritten()));
        self.problems.extend(faults.into_values().flatten());
        scenario
    }

    /// Each test file, with the inputs that its runs start from.
    pub(crate) fn test_files(&mut self, default: &Scenario) -> Vec<(Arc<SourceFile>, Scenario)> {
        let (home, dialect) = (self.dir, self.release.dialect);
        let mut folders = Vec::new();
        test_files::find_folders(self.reader, home, home, 0, &mut folders);

        let mut files = Vec::new();
        for dir in folders {
            let names = self.reader.file_names(&dir, Role::Test, dialect);
            let mut paths: Vec<_> = names.into_iter().map(|name| dir.join(name)).collect();
            paths.retain(|it| {
                !self.project.excludes(it) && test_files::owner(self.reader, it) == Some(home)
            });
            if paths.is_empty() {
                continue;
            }
            // The var files of the test folder serve its own files, and in OpenTofu all others too.
            let mut base = default.clone();
            if dir != home {
                self.add_automatic(&mut base, &dir);
            } else if dialect == Dialect::OpenTofu {
                self.add_automatic(&mut base, &home.join(test_files::DEFAULT_FOLDER));
            }
            for path in paths {
                match self.reader.file(&path, Role::Test) {
                    Ok(file) => files.push((file, base.clone())),
                    Err(error) => self.problems.push(Diagnostic::unreadable(&path, &error)),
                }
            }
        }
        files
    }

    fn options_of_environment(&self, command: &str) -> Vec<CommandInput> {
        let mut options = cli_args::inputs(self.reader, command, self.dir);
        // The environment reaches every module of a repository, and is not meant for them all.
        if !self.reader.folders().iter().any(|folder| folder == self.dir) {
            options.retain(|option| match option {
                CommandInput::Variable { name, .. } => {
                    self.module.variables.contains_key(name.as_str())
                }
                CommandInput::File(path) => fits(self.reader, path, self.dir),
                CommandInput::State(_) => false,
            });
        }
        options
    }

    /// Adds `terraform.tfvars`, its JSON twin, and then the `*.auto.tfvars` files by name.
    fn add_automatic(&mut self, scenario: &mut Scenario, dir: &Path) {
        let mut names = self.reader.file_names(dir, Role::Variables, self.release.dialect);
        names.retain(|name| is_automatic(name));
        names.sort_by_key(|name| automatic_rank(name));
        names.iter().for_each(|name| self.add_file(scenario, &dir.join(name)));
    }

    pub(super) fn add_file(&mut self, scenario: &mut Scenario, path: &Path) {
        let layer = var_file::layer(self.reader, path);
        for mut problem in layer.problems.iter().cloned() {
            // The user says that it is passed as it is.
            if scenario.basis == ScenarioBasis::Stated {
                problem.caveats.retain(|it| *it != Caveat::InTemplate);
            }
            self.problems.push(problem);
        }
        let (audience, alone) = (self.inputs.shared.get(path), [self.dir.to_owned()]);
        let roots = audience.map_or(&alone[..], |it| &it.roots);
        for (name, input) in &layer.inputs {
            let InputSource::File(attribute) = &input.source else { continue };
            let is_for_another_root = audience.is_some_and(|it| !it.undeclared.contains(name));
            if self.lacks(name) && !is_for_another_root {
                let problem = self.undeclared(name, attribute.name_location(), roots, scenario);
                self.problems.push(problem.with_caveat(Caveat::TerraformWarns));
            }
        }
        scenario.layers.push(layer);
    }

    fn check_option(&mut self, name: &str, source: &InputSource, scenario: &Scenario) {
        if self.lacks(name)
            && let Some(file) = self.module.files.first()
        {
            let start = file.locate(Default::default());
            let mut problem = self.undeclared(name, start, &[self.dir.to_owned()], scenario);
            problem.detail = format!("{} sets it. {}", source.describe(name), problem.detail)
                .trim_end()
                .to_owned();
            self.problems.push(problem);
        }
    }

    /// Whether the module certainly has no variable `name`.
    pub(super) fn lacks(&self, name: &str) -> bool {
        let module = self.module;
        !module.files.is_empty() && !module.variables.contains_key(name) && !module.may_hide(name)
    }

    /// The problem with setting `name`, which none of the `roots` that are given it declares.
    pub(super) fn undeclared(
        &self,
        name: &str,
        place: Location,
        roots: &[PathBuf],
        scenario: &Scenario,
    ) -> Diagnostic {
        let first = relative(&roots[0], self.working_dir);
        let summary = match roots.len() {
            1 if first == "." => format!("The module in ./ has no variable {name:?}"),
            1 => format!("The module in {first} has no variable {name:?}"),
            count => format!("None of the {count} roots that are given {name:?} declares it"),
        };
        let mut problem = Diagnostic::new(Code::UndeclaredInput, place, summary);
        let within = Within::Scenario(scenario.name.clone());
        problem.occurrences.push(Occurrence { instance: String::new(), within, is_evident: false });
        problem.suggesting(name, self.module.variables.keys().map(|name| name.as_str()))
    }

    fn workspace(&self) -> Option<String> {
        let selected = || {
            let file =
                self.reader.file(&self.dir.join(".terraform/environment"), Role::Data).ok()?;
            Some(file.text.trim().to_owned())
        };
        self.stated_workspace().or_else(selected).filter(|name| !name.is_empty())
    }

    pub(super) fn stated_workspace(&self) -> Option<String> {
        self.reader.env("TF_WORKSPACE").or_else(|| self.project.workspace.clone())
    }
}
