//! Modules, scenarios, instances and verdicts. Knows nothing of editors, async or the disk.
//!
//! A [`Reader`] loads a [`Module`] from each folder. A [`Root`] adds the [`Scenario`]s that it
//! finds around one, and an [`Evaluation`] of a scenario gives the [`Verdict`]s.

mod address;
mod artefacts;
mod cache;
mod callers;
mod code;
mod diagnostic;
mod encryption;
mod evaluation;
mod file_access;
mod init;
mod layout;
mod load;
mod memo;
mod module;
pub mod paths;
mod project;
mod provider_schema;
mod reference;
mod release;
mod resolver;
mod role;
mod root;
mod scenario;
pub mod secrets;
mod source;
mod state;
mod system;
mod testing;
mod version;
pub mod wording;
mod working_folder;

pub use tfcond_eval::pool::{self, STACK_BYTES};
pub use tfcond_eval::{Dialect, Version};

pub use crate::address::{Address, InstanceKey, ModuleAddress};
pub use crate::cache::{CACHE_DIR_VARIABLE, CacheRecord, ModuleCache, Package, digest};
pub use crate::code::{Code, Severity};
pub use crate::diagnostic::{Caveat, Diagnostic, Edit, Fix, Occurrence, Related, Silencer, Within};
pub use crate::evaluation::{
    Binding, Cursor, Element, Environment, Evaluation, Frame, Instance, InstanceResult, Iteration,
    Lead, Namespace, Node, Origin, Outcome, Repetition, SavedVerdict, SharedSteps, Status, Tracer,
    VariableSource, Verdict,
};
pub use crate::file_access::{Document, FileAccess};
pub use crate::init::{InitState, LockedProvider};
pub use crate::layout::fragments;
pub use crate::memo::{Reader, Reads, Snapshot};
pub use crate::module::{
    Module, ModuleCall, Output, Rejection, Repeat, Resource, Rule, RuleKind, Symbol, Table,
    Variable, iterator_name,
};
pub use crate::project::{ConfiguredScenario, Project, SETTINGS_FILE};
pub use crate::provider_schema::{
    AttributeSchema, BlockSchema, NestedSchema, NestingMode, NoSchema, PrintedProvider,
    ProviderRequirement, Providers, ResourceSchema, SchemaRecord, VersionBasis,
};
pub use crate::reference::{ResourceAddress, ResourceMode, Target, attribute_name, range_through};
pub use crate::resolver::{SourceError, SourceFolder};
pub use crate::role::{Role, is_automatic};
pub use crate::root::Root;
pub use crate::scenario::run::Run;
pub use crate::scenario::{
    CommandInput, ComputedInput, Input, InputSource, Layer, PassedInputs, PassedOption, Scenario,
    ScenarioBasis, ScenarioEnv, ScenarioKind, Stage, Written,
};
pub use crate::source::{Located, Location, Site, SourceFile};
pub use crate::state::Recording;
pub use crate::system::{
    Changes, DirEntry, MAX_FILE_BYTES, MemorySystem, System, Walk, max_bytes_of,
};
pub use crate::testing::Prediction;
pub use crate::version::Clause;
pub use crate::working_folder::{Contents, Download, GeneratedFile, WorkingFolder};
