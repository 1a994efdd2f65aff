//! Finds the scenarios of a root module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::{Dialect, Release};

use super::{
    Basis, CommandInput, Input, InputSource, Layer, Scenario, ScenarioKind, Stage, cli_args,
    var_file,
};
use crate::layout::{MAX_VAR_FILE_DEPTH, test_files};
use crate::paths::relative;
use crate::role::is_automatic;
use crate::wording::enumerate;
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
    /// Paths in names and messages start from it.
    pub(crate) working_dir: &'a Path,
    pub(crate) problems: &'a mut Vec<Diagnostic>,
}

impl Discovery<'_> {
    /// What a command of Terraform's, such as `plan`, loads when given `options`.
    pub(crate) fn inputs_of(&mut self, command: &str, options: &[CommandInput]) -> Scenario {
        let mut scenario = Scenario::empty(self.module, Stage::Plan);
        scenario.workspace = self.workspace().map(Into::into);
        if !options.is_empty() {
            scenario.basis = Basis::Stated;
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
        self.add_automatic(&mut scenario, self.dir);
        let of_environment = self.options_of_environment(command);
        let of_environment = of_environment.iter().map(|it| (it, InputSource::CliArgs));
        for (option, source) in
            of_environment.chain(options.iter().map(|it| (it, InputSource::Flag)))
        {
            match option {
                CommandInput::File(path) => self.add_file(&mut scenario, path),
                CommandInput::Variable { name, value } => {
                    self.problems.extend(undeclared_option(module, name, &source));
                    add_text(&mut scenario, name, value, source);
                }
            }
        }
        faults.retain(|name, _| scenario.input(name).is_some_and(|it| it.source.is_unwritten()));
        self.problems.extend(faults.into_values().flatten());
        scenario
    }

    /// A scenario for each var file that fits the module, and that none of `taken` loads.
    pub(crate) fn of_var_files(
        &mut self,
        default: &Scenario,
        taken: &[&Scenario],
    ) -> Vec<Scenario> {
        let mut candidates = Vec::new();
        if !self.module.variables.is_empty() {
            self.find_var_files(self.dir, 0, &mut candidates);
        }
        candidates.retain(|path| {
            let is_layer = self
                .project
                .scenarios_of(self.dir)
                .iter()
                .flat_map(|it| &it.var_files)
                .any(|it| it.0 == *path);
            !is_layer && !taken.iter().any(|it| it.loads(path)) && !self.project.excludes(path)
        });
        let layers =
            self.reader.in_parallel(&candidates, |reader, path| var_file::layer(reader, path));

        let mut scenarios = Vec::new();
        for (path, layer) in candidates.iter().zip(layers) {
            if self.fits(path) {
                let (kind, name) = (ScenarioKind::VarFile, relative(path, self.working_dir).into());
                let mut scenario = Scenario { kind, name, ..default.clone() };
                self.add_file(&mut scenario, path);
                scenarios.push(scenario);
            } else {
                // Whichever module it is for, Terraform cannot load it.
                self.problems.extend(
                    layer.problems.iter().filter(|it| it.code != Code::NotConstant).cloned(),
                );
            }
        }
        scenarios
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
                CommandInput::File(path) => self.fits(path),
            });
        }
        options
    }

    fn fits(&self, path: &Path) -> bool {
        self.reader.file(path, Role::Variables).is_ok_and(|file| var_file::fits(&file, self.module))
    }

    /// Adds `terraform.tfvars`, its JSON twin, and then the `*.auto.tfvars` files by name.
    fn add_automatic(&mut self, scenario: &mut Scenario, dir: &Path) {
        let mut names = self.reader.file_names(dir, Role::Variables, self.release.dialect);
        names.retain(|name| is_automatic(name));
        names.sort_by_key(|name| {
            !matches!(name.as_str(), "terraform.tfvars" | "terraform.tfvars.json")
        });
        names.iter().for_each(|name| self.add_file(scenario, &dir.join(name)));
    }

    pub(super) fn add_file(&mut self, scenario: &mut Scenario, path: &Path) {
        let layer = var_file::layer(self.reader, path);
        self.problems.extend(layer.problems.iter().cloned());
        for input in layer.inputs.values() {
            let InputSource::File(attribute) = &input.source else { continue };
            let undeclared = self.module.undeclared_input(attribute);
            self.problems.extend(undeclared.map(|it| it.with_caveat(Caveat::TerraformWarns)));
        }
        scenario.layers.push(layer);
    }

    /// The problem with setting `name`, which none of the `roots` that are given it declares.
    pub(super) fn undeclared(
        &self,
        name: &str,
        place: Location,
        roots: &[PathBuf],
        scenario: &Scenario,
    ) -> Diagnostic {
        let roots: Vec<_> = roots.iter().map(|root| relative(root, self.working_dir)).collect();
        let summary = match &roots[..] {
            [only] if only == "." => format!("The root module has no variable {name:?}"),
            [only] => format!("The module in {only} has no variable {name:?}"),
            _ => format!("None of the modules in {} has a variable {name:?}", enumerate(&roots, 3)),
        };
        let mut problem = Diagnostic::new(Code::UndeclaredInput, place, summary);
        let within = Within::Scenario(scenario.name.clone());
        problem.occurrences.push(Occurrence { instance: String::new(), within, is_evident: false });
        problem.suggesting(name, self.module.variables.keys().map(|name| name.as_str()))
    }

    /// A folder that is a module itself keeps its var files.
    fn find_var_files(&self, dir: &Path, depth: usize, found: &mut Vec<PathBuf>) {
        for entry in self.reader.list(dir).unwrap_or_default().iter() {
            let is_searched =
                entry.is_dir && !entry.name.starts_with('.') && entry.name != "node_modules";
            if entry.has_role(Role::Variables) {
                found.push(dir.join(&entry.name));
            } else if is_searched
                && depth < MAX_VAR_FILE_DEPTH
                && !self.reader.is_module(&dir.join(&entry.name))
            {
                self.find_var_files(&dir.join(&entry.name), depth + 1, found);
            }
        }
    }

    fn workspace(&self) -> Option<String> {
        let selected = || {
            let file =
                self.reader.file(&self.dir.join(".terraform/environment"), Role::Data).ok()?;
            Some(file.text.trim().to_owned())
        };
        let chosen = self.reader.env("TF_WORKSPACE").or_else(|| self.project.workspace.clone());
        chosen.or_else(selected).filter(|name| !name.is_empty())
    }
}

fn undeclared_option(module: &Module, name: &str, source: &InputSource) -> Option<Diagnostic> {
    if module.variables.contains_key(name) || module.may_hide(name) {
        return None;
    }
    let start = module.files.first()?.locate(Default::default());
    let problem = Diagnostic::new(
        Code::UndeclaredInput,
        start,
        format!("The module has no variable {name:?}"),
    )
    .with_detail(format!("{} sets it.", source.describe(name)));
    Some(problem.suggesting(name, module.variables.keys().map(|name| name.as_str())))
}
