//! A module taken as the root of a configuration, with all that Terraform would find around it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::Release;

use crate::initialized::Initialized;
use crate::scenario::{Discovery, MAX_VAR_FILE_DEPTH};
use crate::secrets::Secrets;
use crate::{
    Code, CommandInput, Module, Problem, Project, Reader, Role, Scenario, Snapshot, Stage, release,
    testing,
};

pub struct Root {
    pub module: Arc<Module>,
    pub project: Arc<Project>,
    pub release: Release,
    pub initialized: Initialized,
    /// The default scenario comes first, and test runs last.
    pub scenarios: Vec<Scenario>,
    /// What is wrong with the var files, test files and settings.
    pub problems: Vec<Problem>,
    pub secrets: Secrets,
    /// Someone evidently plans this module by itself, so its defaults are meant to work.
    pub is_evident: bool,
    /// A backend or a state file may hold resources that exist already.
    pub(crate) may_have_state: bool,
    /// File functions read nothing outside this folder, apart from the modules in use.
    pub(crate) boundary: PathBuf,
}

impl Root {
    /// With `options`, the one scenario is what `terraform plan` makes of them.
    pub fn load(reader: &Reader, dir: &Path, options: &[CommandInput], working_dir: &Path) -> Root {
        let snapshot = reader.snapshot;
        let project = snapshot.project(dir);
        let mut problems = project.problems.clone();
        problems.extend(unreadable_folder(snapshot, dir));
        let initialized = Initialized::load(reader, dir);
        let release = release::detect(reader, dir, &project, &initialized, &mut problems);
        let module = reader.module(dir, release.dialect);
        let mut discovery = Discovery {
            reader,
            module: &module,
            project: &project,
            problems: &mut problems,
            release,
        };
        let mut scenarios = vec![discovery.inputs_of("plan", options)];
        let mut tests = Vec::new();
        if options.is_empty() {
            let has_own_options = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS_test"]
                .iter()
                .any(|name| snapshot.system.env(name).is_some());
            let of_test = has_own_options.then(|| discovery.inputs_of("test", &[]));
            tests = discovery.test_files(of_test.as_ref().unwrap_or(&scenarios[0]));
            let bases = tests.iter().map(|(_, base)| base).chain(&scenarios);
            let taken: Vec<_> = bases.flat_map(|scenario| scenario.files.iter().cloned()).collect();
            scenarios.extend(discovery.others(&scenarios[0], &taken, working_dir));
            // A scenario of tfcond.toml may take the place of the default one.
            if let Some(index @ 1..) = scenarios.iter().rposition(|it| it.name == Scenario::DEFAULT)
            {
                scenarios[0] = scenarios.remove(index);
            }
        }

        let has_inputs =
            !options.is_empty() || scenarios.len() > 1 || !scenarios[0].files.is_empty();
        let mut root = Root {
            release,
            is_evident: module.is_deployable || has_inputs,
            may_have_state: module.has_backend || has_state_file(snapshot, dir),
            boundary: snapshot.boundary(dir),
            module,
            project,
            initialized,
            scenarios,
            problems: Vec::new(),
            secrets: Secrets::default(),
        };
        root.secrets = Secrets::find(reader, &root, &tests);
        for (file, base) in &tests {
            let runs = testing::scenarios(reader, &root, file, base, working_dir, &mut problems);
            root.scenarios.extend(runs);
        }
        Root { problems, ..root }
    }

    pub fn validation_scenario(&self) -> Scenario {
        let workspace = self.scenarios[0].workspace.clone();
        Scenario { workspace, ..Scenario::empty(&self.module, Stage::Validate) }
    }
}

fn unreadable_folder(snapshot: &Snapshot, dir: &Path) -> Option<Problem> {
    let error = snapshot.system.list(dir).err().filter(|it| it.kind() != ErrorKind::NotFound)?;
    let location = Problem::unreadable(dir, &error).location;
    let detail = format!(
        "Modules in it are not checked: {error}. Make it readable, or list it in .gitignore or \
        under `exclude` in tfcond.toml."
    );
    Some(
        Problem::new(Code::UnreadableSource, location, "This folder cannot be read")
            .with_detail(detail),
    )
}

fn has_state_file(snapshot: &Snapshot, dir: &Path) -> bool {
    let entries = snapshot.system.list(dir).unwrap_or_default();
    entries.iter().any(|it| matches!(it.name.as_str(), "terraform.tfstate" | "terraform.tfstate.d"))
}

impl Snapshot {
    /// The folders under `dir` that hold a module or only tests, or that cannot be read, sorted.
    pub fn roots_under(&self, dir: &Path) -> Vec<PathBuf> {
        let walk = self.system.walk(dir);
        let root_of = |file: &PathBuf| match Role::of(file) {
            Role::Configuration => file.parent().map(Path::to_owned),
            // Tests can run other modules from a folder that holds none.
            Role::Test => testing::root_of(self, file)
                .filter(|root| root.starts_with(dir) && !self.is_module(root)),
            _ => None,
        };
        let mut roots: Vec<PathBuf> = walk.files.iter().filter_map(root_of).collect();
        roots.extend(walk.unreadable);
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|root| !self.project(root).excludes(root));
        roots
    }

    /// The folder of the nearest module around `file`.
    pub fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let mut dirs = file.ancestors().skip(1).take(1 + MAX_VAR_FILE_DEPTH);
        let root = match Role::of(file) {
            Role::Test => testing::root_of(self, file)?,
            _ => dirs.find(|dir| self.is_module(dir))?.to_owned(),
        };
        (!self.project(&root).excludes(file)).then_some(root)
    }
}
