//! `.tftest.hcl` files: loads each run as a scenario, and predicts its outcome.

mod assertion;
mod expected;
mod loader;
mod mocks;
mod outputs;
mod overrides;
mod prediction;
mod report;
mod scope;
mod state;
mod validated;
mod variables;

use std::path::PathBuf;

use smol_str::SmolStr;
use tfcond_syntax::Attribute;

pub use self::prediction::Prediction;
use crate::{Code, Diagnostic, Located};

/// Runs with the same key share a state.
#[derive(Clone, PartialEq, Eq, Hash)]
enum StateKey {
    /// By `state_key`. That of the root module is empty.
    Named(SmolStr),
    Module(PathBuf),
}

fn no_such_folder(source: &Located<Attribute>) -> Diagnostic {
    Diagnostic::new(Code::UnreadableSource, source.value_location(), "There is no such folder")
        .with_detail("In a test file, a path starts from the module under test, not from the file.")
}
