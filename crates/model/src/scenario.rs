//! One set of inputs to a root module.

mod cli_args;
mod configured;
mod discover;
mod layer;
mod paired;
mod placeholder;
pub(crate) mod run;
mod state;
mod var_file;
mod workspace;
mod wrapped;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use self::discover::Discovery;
pub use self::layer::{ComputedInput, Input, InputSource, Layer, Written};
pub(crate) use self::state::ScenarioState;
pub use self::wrapped::{PassedInputs, PassedOption};
use crate::{Module, Run};

#[derive(Clone)]
pub struct Scenario {
    pub kind: ScenarioKind,
    pub name: SmolStr,
    pub module: Arc<Module>,
    pub stage: Stage,
    /// The weakest first.
    pub layers: Vec<Arc<Layer>>,
    /// `None` when nobody chose one.
    pub workspace: Option<SmolStr>,
    /// A test run has none.
    pub state: Option<ScenarioState>,
    pub basis: ScenarioBasis,
    pub env: ScenarioEnv,
    /// Why its files were taken to be for this root, and to go together.
    pub evidence: Vec<String>,
}

/// What `tfcond.toml` puts over the real environment.
pub type ScenarioEnv = Arc<BTreeMap<SmolStr, String>>;

/// How sure it is that somebody plans with just these inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScenarioBasis {
    /// The user said so, with options, in `tfcond.toml` or in a test.
    Stated,
    /// The layout of the repository shows it, though a pipeline may fill in the blanks.
    Found,
    /// Its last file is for this root, but may be passed along with others.
    Guessed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScenarioKind {
    /// What a bare `terraform plan` loads, or what `tfcond.toml` puts in its place.
    Default,
    /// A var file that was found near the module, over the default inputs.
    VarFile,
    /// A `[[scenario]]` of `tfcond.toml`.
    Configured,
    TestRun,
}

#[derive(Clone)]
pub enum Stage {
    /// The pass that Terraform makes before it plans: it enters every block once, whatever its
    /// count, and knows a variable only inside that variable's own rules.
    Validate,
    Plan,
    /// As a plan, except that a variable with no value stays unknown for good.
    Console,
    Test(Arc<Run>),
}

/// A `--var-file`, `--var` or `--state` option.
#[derive(Debug, Clone)]
pub enum CommandInput {
    File(PathBuf),
    Variable { name: String, value: String },
    State(PathBuf),
}

impl CommandInput {
    /// Whether any of `options` says what is planned. A state goes with whatever is.
    pub(crate) fn any_sets_variables(options: &[CommandInput]) -> bool {
        options.iter().any(|it| !matches!(it, CommandInput::State(_)))
    }
}

impl Scenario {
    /// The name of the default scenario.
    pub const DEFAULT: &str = "default";

    pub(crate) fn empty(module: &Arc<Module>, stage: Stage) -> Scenario {
        Scenario {
            kind: ScenarioKind::Default,
            name: Scenario::DEFAULT.into(),
            module: module.clone(),
            stage,
            layers: Vec::new(),
            workspace: None,
            state: None,
            basis: ScenarioBasis::Found,
            env: Arc::default(),
            evidence: Vec::new(),
        }
    }

    pub fn is_default(&self) -> bool {
        self.kind == ScenarioKind::Default
    }

    /// The value that wins for the variable `name`.
    pub fn input(&self, name: &str) -> Option<&Input> {
        self.layers.iter().rev().find_map(|layer| layer.get(name))
    }

    /// The files that the inputs come from, the weakest first.
    pub fn files(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.layers.iter().filter_map(|layer| layer.file.as_ref())
    }

    pub fn loads(&self, file: &Path) -> bool {
        self.files().any(|it| **it == *file)
    }

    pub fn run(&self) -> Option<&Run> {
        match &self.stage {
            Stage::Test(run) => Some(run),
            Stage::Validate | Stage::Plan | Stage::Console => None,
        }
    }
}
