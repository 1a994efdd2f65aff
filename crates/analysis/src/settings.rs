//! What the command line or the editor asks of an analysis.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tfcond_model::{CommandInput, Location, Root, Scenario, paths};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Outside a repository, file functions read only under these.
    pub folders: Vec<PathBuf>,
    /// Paths in messages and scenario names are relative to this.
    pub working_dir: PathBuf,
    pub inputs: Vec<CommandInput>,
    pub extent: Extent,
    /// The one scenario to judge.
    pub scenario: Option<String>,
    pub focus: ScenarioFocus,
    /// Whether to look for faults in the rules themselves.
    pub probe: bool,
    /// Whether each result lists the values that its rule read.
    pub list_values: bool,
}

/// The one scenario to judge in some roots. A root that lacks it is judged in full.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScenarioFocus {
    pub by_root: BTreeMap<PathBuf, String>,
    /// For the other roots.
    pub everywhere: Option<String>,
}

impl ScenarioFocus {
    pub(crate) fn of(&self, root: &Root) -> Option<&str> {
        let name = self.by_root.get(&*root.dir).or(self.everywhere.as_ref())?;
        root.scenarios.iter().any(|scenario| scenario.name == name).then_some(name)
    }
}

/// Which sorts of scenario are looked for.
#[derive(Debug, Clone, Default)]
pub enum Extent {
    #[default]
    Everything,
    /// Only the runs of the test files at or below these paths.
    Tests(Vec<PathBuf>),
}

impl Extent {
    pub fn is_tests(&self) -> bool {
        matches!(self, Extent::Tests(_))
    }

    pub(crate) fn has_test_file(&self, file: &Path) -> bool {
        match self {
            Extent::Everything => true,
            Extent::Tests(paths) => paths.iter().any(|path| file.starts_with(path)),
        }
    }

    fn has(&self, scenario: &Scenario) -> bool {
        match scenario.run() {
            Some(run) => self.has_test_file(&run.block.site.file.path),
            None => !self.is_tests(),
        }
    }
}

impl Settings {
    pub(crate) fn scenarios<'r>(&self, root: &'r Root) -> impl Iterator<Item = &'r Scenario> {
        let only = self.scenario.as_deref().or(self.focus.of(root));
        let wanted = root.scenarios.iter().filter(|it| self.extent.has(it));
        wanted.filter(move |it| only.is_none_or(|name| it.name == name))
    }

    /// Whether the user asked for this very folder, and not just for one around it.
    pub(crate) fn names(&self, dir: &Path) -> bool {
        self.folders.iter().any(|folder| folder == dir)
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        paths::relative(path, &self.working_dir)
    }

    /// Such as `envs/prod.tfvars:3`.
    pub(crate) fn cite(&self, location: &Location) -> String {
        let location = location.in_real_file();
        format!("{}:{}", self.relative(&location.file.path), location.line())
    }
}
