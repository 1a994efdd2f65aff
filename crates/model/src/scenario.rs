//! One set of inputs to a root module.

mod cli_args;
mod discover;
mod var_file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_syntax::Attribute;
use tfcond_value::Value;

pub(crate) use self::discover::{Discovery, MAX_VAR_FILE_DEPTH};
use crate::{Located, Module, Run};

#[derive(Clone)]
pub struct Scenario {
    pub name: SmolStr,
    pub module: Arc<Module>,
    pub stage: Stage,
    /// The files that the inputs come from, the weakest first.
    pub files: Vec<Arc<Path>>,
    pub inputs: FxHashMap<SmolStr, Input>,
    /// `None` when nobody chose one.
    pub workspace: Option<SmolStr>,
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

/// A value for a root variable, before conversion.
#[derive(Clone)]
pub struct Input {
    pub value: Value,
    pub source: InputSource,
}

#[derive(Clone)]
pub enum InputSource {
    File(Located<Attribute>),
    Unreadable,
    Flag,
    Environment,
    /// A `-var` in `TF_CLI_ARGS` or its like.
    CliArgs,
}

/// A `--var-file` or `--var` option.
#[derive(Debug, Clone)]
pub enum CommandInput {
    File(PathBuf),
    Variable { name: String, value: String },
}

impl Scenario {
    /// What a bare `terraform plan` loads.
    pub const DEFAULT: &str = "default";

    pub(crate) fn empty(module: &Arc<Module>, stage: Stage) -> Scenario {
        let (name, module) = (Scenario::DEFAULT.into(), module.clone());
        Scenario {
            name,
            module,
            stage,
            files: Vec::new(),
            inputs: FxHashMap::default(),
            workspace: None,
        }
    }

    pub fn run(&self) -> Option<&Run> {
        match &self.stage {
            Stage::Test(run) => Some(run),
            Stage::Validate | Stage::Plan | Stage::Console => None,
        }
    }
}
