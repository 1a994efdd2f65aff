//! Modules, scenarios, instances and verdicts. Knows nothing of editors, async or the disk.
//!
//! A [`Snapshot`] loads a [`Module`] from each folder. A [`Root`] adds the [`Scenario`]s that it
//! finds around one, and an [`Evaluation`] of a scenario gives the [`Verdict`]s.

mod address;
mod code;
mod cursor;
mod evaluation;
mod initialized;
mod json_schema;
mod key;
mod location;
mod module;
mod origin;
pub mod paths;
mod problem;
mod project;
mod reader;
mod reference;
mod release;
mod role;
mod root;
mod scenario;
pub mod secrets;
mod snapshot;
mod source;
mod system;
mod testing;
mod version;

pub use tfcond_eval::Version;

pub use crate::address::*;
pub use crate::code::{Code, Severity};
pub use crate::cursor::{Binding, Cursor, Element, Environment, Iteration};
pub use crate::evaluation::{
    Evaluation, Fault, Frame, Instance, InstanceKey, Memo, Node, Outcome, Repetition, STACK_BYTES,
    Status, Supply, Verdict,
};
pub use crate::initialized::Initialized;
pub use crate::key::Key;
pub use crate::location::{Located, Location, Site};
pub use crate::module::{
    Call, Module, Output, Rejection, Repeat, Resource, Rule, RuleKind, Symbol, Table, Variable,
    iterator_name,
};
pub use crate::origin::Origin;
pub use crate::problem::{Correction, Problem};
pub use crate::project::{ConfiguredScenario, Project, SETTINGS_FILE};
pub use crate::reader::{Reader, Reads};
pub use crate::reference::{ResourceAddress, ResourceMode, Target, attribute_name, range_through};
pub use crate::role::Role;
pub use crate::root::Root;
pub use crate::scenario::{CommandInput, Input, InputSource, Scenario, Stage};
pub use crate::snapshot::Snapshot;
pub use crate::source::SourceFile;
pub use crate::system::{Changes, Entry, MAX_FILE_BYTES, MemorySystem, System};
pub use crate::testing::{Prediction, Run};
pub use crate::version::*;
