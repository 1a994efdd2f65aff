//! A module taken as the root of a configuration, with all that Terraform would find around it.

mod callees;
mod fingerprints;
mod wrapped;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::Release;

use crate::layout::{FolderInputs, other_tools};
use crate::paths::join;
use crate::resolver::{CallTree, SourceResolver};
use crate::role::is_mock;
use crate::scenario::Discovery;
use crate::secrets::{Configuration, Mask, Secrets, SharedSecrets};
use crate::{
    Code, CommandInput, Diagnostic, InitState, Location, Module, Package, Project, Providers,
    Reader, Reads, Role, Scenario, SourceFile, Stage, System, WorkingFolder, release,
};

pub struct Root {
    /// Where Terraform or its wrapper is started. It names the root.
    pub dir: Arc<Path>,
    pub module: Arc<Module>,
    pub project: Arc<Project>,
    pub release: Release,
    pub init: InitState,
    call_tree: Arc<CallTree>,
    pub providers: Providers,
    /// The default scenario comes first, and test runs last.
    pub scenarios: Vec<Scenario>,
    /// What is wrong with the var files, test files and settings.
    pub problems: Vec<Diagnostic>,
    pub secrets: Secrets,
    /// Each with the inputs that its runs start from.
    pub test_files: Vec<(Arc<SourceFile>, Scenario)>,
    /// Someone evidently plans this module by itself, so its defaults are meant to work.
    pub is_evident: bool,
    /// A backend or a state file may hold resources that exist already.
    pub(crate) may_have_state: bool,
    /// File functions read nothing outside this folder, apart from the modules in use.
    pub boundary: PathBuf,
    /// What a wrapper has Terraform run in, in place of `dir`.
    pub working_folder: Option<WorkingFolder>,
    /// What a wrapper downloads, whether or not that is at hand.
    pub wrapper_packages: Vec<Package>,
    /// What a wrapper's part in the root was made from.
    pub wrapper_reads: Option<Arc<Reads>>,
}

/// The command of Terraform's whose inputs are loaded.
#[derive(Clone, Copy, PartialEq)]
enum Command {
    Plan,
    Test,
}

impl Command {
    fn name(self) -> &'static str {
        match self {
            Command::Plan => "plan",
            Command::Test => "test",
        }
    }
}

impl Root {
    /// With `options`, the one scenario is what `terraform plan` makes of them. The runs of its test
    /// files are yet to be added, since they take evaluating.
    pub fn load(reader: &Reader, dir: &Path, options: &[CommandInput], working_dir: &Path) -> Root {
        Root::load_without(reader, dir, options, working_dir, &|_| false)
    }

    /// The same, but a var file for which `is_taken` holds is left to the wrapper that passes it.
    pub fn load_without(
        reader: &Reader,
        dir: &Path,
        options: &[CommandInput],
        working_dir: &Path,
        is_taken: &dyn Fn(&Path) -> bool,
    ) -> Root {
        // Options say what is planned, so no var files are looked for.
        let is_chosen = CommandInput::any_sets_variables(options);
        let inputs = if is_chosen { Arc::default() } else { reader.inputs_for(dir) };
        let mut inputs = Arc::unwrap_or_clone(inputs);
        inputs.deployments.retain(|it| !is_taken(&it.file));
        inputs.strays.retain(|it| !is_taken(&it.path));
        Root::load_for(Command::Plan, reader, dir, options, working_dir, &inputs)
    }

    /// Only what `terraform test` loads when given `options`.
    pub fn load_for_tests(
        reader: &Reader,
        dir: &Path,
        options: &[CommandInput],
        working_dir: &Path,
    ) -> Root {
        Root::load_for(Command::Test, reader, dir, options, working_dir, &FolderInputs::default())
    }

    fn load_for(
        command: Command,
        reader: &Reader,
        dir: &Path,
        options: &[CommandInput],
        working_dir: &Path,
        inputs: &FolderInputs,
    ) -> Root {
        let project = reader.project(dir);
        let mut problems = project.problems.clone();
        problems.extend(project.unused_excludes(reader));
        problems.extend(unreadable_folder(reader, dir));
        let init = InitState::load(reader, dir);
        let (release, call_tree) =
            release::detect(reader, dir, dir, &project, &init, &mut problems);
        let module = reader.module(dir, release.dialect);

        let mut discovery = Discovery {
            reader,
            dir,
            module: &module,
            project: &project,
            release,
            inputs,
            working_dir,
            problems: &mut problems,
        };
        let default = discovery.inputs_of(command.name(), options);
        let (mut scenarios, mut test_files) = (Vec::new(), Vec::new());
        if command == Command::Test {
            test_files = discovery.test_files(&default);
        } else if !CommandInput::any_sets_variables(options) {
            let has_own_options =
                ["TF_CLI_ARGS_plan", "TF_CLI_ARGS_test"].iter().any(|it| reader.env(it).is_some());
            let of_test = has_own_options.then(|| discovery.inputs_of("test", &[]));
            test_files = discovery.test_files(of_test.as_ref().unwrap_or(&default));
            let taken: Vec<_> = test_files.iter().map(|(_, base)| base).chain([&default]).collect();
            scenarios.extend(discovery.configured(&default));
            scenarios.extend(discovery.of_var_files(&default, &taken));
            discovery.problems.extend(other_tools::problems(reader, dir));
        }
        // A scenario of tfcond.toml may take the place of the default one.
        let default = scenarios.extract_if(.., |it| it.is_default()).next().unwrap_or(default);
        let has_inputs =
            !options.is_empty() || !scenarios.is_empty() || default.files().next().is_some();
        scenarios.insert(0, default);
        if command == Command::Plan {
            discovery.add_named_states(&mut scenarios, options);
            discovery.add_local_states(&mut scenarios);
        }

        let mut root = Root {
            dir: dir.into(),
            release,
            is_evident: module.is_deployable || has_inputs,
            may_have_state: module.has_backend || has_state(reader, dir, &scenarios),
            boundary: reader.boundary(dir),
            call_tree,
            module,
            project,
            init,
            providers: Providers::default(),
            scenarios,
            test_files,
            problems,
            secrets: Secrets::default(),
            working_folder: None,
            wrapper_packages: Vec::new(),
            wrapper_reads: None,
        };
        root.survey_modules(reader);
        root
    }

    /// Fills in what depends on all the modules that it calls.
    fn survey_modules(&mut self, reader: &Reader) {
        let configuration = self.configuration(reader);
        let providers = Providers::find(configuration.resolver, &configuration.tree);
        (self.secrets, self.providers) = (Secrets::find(&configuration), providers);
    }

    /// The text at `location`, made safe to show.
    pub fn quote(&self, location: &Location) -> String {
        Mask::apply(&self.masks(location), &location.file.text, location.range)
    }

    /// What must not be quoted of the text at `location`. A mask may reach beyond it.
    pub fn masks(&self, location: &Location) -> Vec<Mask> {
        self.secrets.masks(&self.module, location)
    }

    fn configuration<'a>(&'a self, reader: &'a Reader) -> Configuration<'a> {
        let plans = self.scenarios.iter().filter(|it| it.run().is_none());
        let scenarios = plans.chain(self.test_files.iter().map(|(_, base)| base));
        let paths = scenarios.flat_map(Scenario::files).unique();
        let tests = self.test_files.iter().map(|(file, _)| file.clone());
        let mocks = self.mock_files(reader);
        Configuration {
            resolver: self.resolver(reader),
            tree: self.likely_call_tree(reader),
            dir: &self.module.dir,
            module: &self.module,
            default: &self.scenarios[0],
            configured: self.project.scenarios_of(&self.dir),
            var_files: paths.filter_map(|path| reader.file(path, Role::Variables).ok()).collect(),
            test_files: tests.chain(mocks).collect(),
            wrapper_files: self.working_folder.as_ref().map_or(&[], |it| &it.instructions),
        }
    }

    /// Those in the `source` folder of any `mock_provider`.
    fn mock_files(&self, reader: &Reader) -> Vec<Arc<SourceFile>> {
        let blocks = self.test_files.iter().flat_map(|(file, _)| file.blocks());
        let providers = blocks.filter(|block| block.kind.text == "mock_provider");
        let dirs = providers.filter_map(|provider| {
            Some(join(&self.dir, provider.body.attribute("source")?.value.as_text()?))
        });
        let mut files = Vec::new();
        for dir in dirs.unique() {
            for entry in reader.list(&dir).unwrap_or_default().iter().filter(|it| is_mock(&it.name))
            {
                files.extend(reader.file(&dir.join(&entry.name), Role::Test).ok());
            }
        }
        files
    }

    pub(crate) fn resolver<'a>(&'a self, reader: &'a Reader) -> SourceResolver<'a> {
        SourceResolver { reader, dialect: self.release.dialect, init: Some(&self.init) }
    }

    pub fn validation_scenario(&self) -> Scenario {
        let workspace = self.scenarios[0].workspace.clone();
        Scenario { workspace, ..Scenario::empty(&self.module, Stage::Validate) }
    }
}

impl SharedSecrets {
    /// Tells other roots the secrets of `root`, and tells it theirs.
    pub fn exchange(&self, reader: &Reader, root: &mut Root) {
        self.publish(&root.dir, &root.secrets);
        if !self.is_known_to(root) {
            root.secrets = self.widen(&root.secrets, &root.configuration(reader));
        }
    }

    /// Whether `root` would learn nothing from another exchange.
    pub fn is_known_to(&self, root: &Root) -> bool {
        self.is_adopted_by(&root.secrets)
    }
}

fn unreadable_folder(reader: &Reader, dir: &Path) -> Option<Diagnostic> {
    let error = reader.list(dir).err().filter(|it| it.kind() != ErrorKind::NotFound)?;
    let location = Location::start_of(dir);
    let detail = format!(
        "Modules in it are not checked: {error}. Make it readable, or list it in .gitignore or \
        under `exclude` in tfcond.toml."
    );
    Some(
        Diagnostic::new(Code::UnreadableSource, location, "This folder cannot be read")
            .with_detail(detail),
    )
}

fn has_state(reader: &Reader, dir: &Path, scenarios: &[Scenario]) -> bool {
    if scenarios.iter().any(|it| it.state.is_some()) {
        return true;
    }
    let entries = reader.list(dir).unwrap_or_default();
    entries.iter().any(|it| matches!(it.name.as_str(), "terraform.tfstate" | "terraform.tfstate.d"))
}
