//! What Terraform has recorded of the objects that it manages: a state, or a plan.

mod error;
mod format;
mod record;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_value::Value;

pub(crate) use self::error::StateError;
pub(crate) use self::record::{Record, typed, untyped};
use crate::Reader;

#[derive(Default)]
pub(crate) struct StateFile {
    pub(crate) format: StateFormat,
    /// By the address of the resource instance.
    records: FxHashMap<String, Record>,
    /// Only a raw state's are kept.
    outputs: Vec<format::RootOutput>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum StateFormat {
    /// A `terraform.tfstate`.
    #[default]
    Raw,
    /// What `terraform show -json` prints of a state.
    Shown,
    /// What it prints of a plan.
    Plan,
}

/// What one resource instance has taken from a state.
pub struct Recording {
    pub file: Arc<Path>,
    /// As the file has it.
    pub address: String,
    pub doubt: Option<StateDoubt>,
    pub(crate) attributes: Vec<SmolStr>,
    /// A plan would leave the whole object as it is.
    pub(crate) is_unchanged: bool,
}

/// Why a plan may yet find other values than the recorded ones.
#[derive(Clone, Copy, PartialEq)]
pub enum StateDoubt {
    ReadAgain,
    NoSchema,
    DefaultOrRemoved,
    SharedByScenarios,
}

impl Reader<'_> {
    pub(crate) fn state(&self, path: &Path) -> Result<Arc<StateFile>, StateError> {
        self.memoize(path.to_owned(), |_| {
            let bytes = self.read_large(path).map_err(|error| StateError::of_io(path, &error))?;
            match format::parse(&bytes) {
                Ok(state) => Ok(Arc::new(state)),
                Err(_) if self.is_encrypted(path) => Err(StateError::Encrypted),
                Err(error) => Err(error),
            }
        })
    }
}

impl StateFile {
    pub(crate) fn record(&self, address: &str) -> Option<&Record> {
        self.records.get(address)
    }

    pub(crate) fn output_bytes(&self) -> usize {
        self.outputs.iter().map(format::RootOutput::bytes).sum()
    }

    /// The outputs of its root module, with the sensitive ones withheld.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = (SmolStr, Value)> {
        self.outputs.iter().map(|output| (output.name.clone(), output.value()))
    }
}

impl Recording {
    /// Whether the attribute `name` is taken from it; with no name, whether any is.
    pub fn supplies(&self, name: Option<&str>) -> bool {
        self.attributes.iter().any(|it| name.is_none_or(|name| it == name))
    }
}

impl StateDoubt {
    /// What must hold for a recorded value to be right, in a few words.
    pub fn proviso(self) -> &'static str {
        match self {
            StateDoubt::ReadAgain => "if a plan reads the same again",
            StateDoubt::NoSchema | StateDoubt::DefaultOrRemoved => {
                "if no argument was removed since"
            }
            StateDoubt::SharedByScenarios => "if the state is this scenario's",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            StateDoubt::ReadAgain => {
                "A plan reads a data source again, and may find another value."
            }
            StateDoubt::NoSchema => {
                "This assumes that no argument was removed since the last apply. Run tfcond fetch \
                to have that checked."
            }
            StateDoubt::DefaultOrRemoved => {
                "This assumes that no argument was removed since the last apply. Give the JSON of \
                a plan as the state to be sure."
            }
            StateDoubt::SharedByScenarios => {
                "This assumes that the state is this scenario's. Give each [[scenario]] its state \
                in tfcond.toml."
            }
        }
    }
}
