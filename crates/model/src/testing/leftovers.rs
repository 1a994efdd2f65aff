//! OpenTofu undoes the `override_module` blocks of a run, but never those of a file. They stay in
//! force for the files after it, unless `-filter` runs those alone.

use std::path::Path;

use rustc_hash::FxHashMap;
use tfcond_value::{Cause, Reason, Type, Value};

use crate::Location;
use crate::address::{ObjectAddress, WrittenAddress};
use crate::paths::file_name;
use crate::scenario::run::{Mock, Mocks, Override, Overrides, Standing};

pub(super) const UNDER_LEFTOVER: Standing = Standing::Uncertain(
    Cause::Undetermined,
    "a module is overridden by the test file before it, and OpenTofu does not undo that. Move \
    the override_module into that file's runs",
);

/// The module calls that stay overridden, each with the place that did it.
#[derive(Default, Clone)]
pub(super) struct Leftovers(FxHashMap<WrittenAddress, Location>);

impl Leftovers {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives `mocks` those that its run and file do not replace. One command runs the files in
    /// `folders` together.
    pub(super) fn add_to(&self, mocks: &mut Mocks, folders: &[&Path]) {
        let mut left = Overrides::default();
        for (target, location) in &self.0 {
            let is_replaced = mocks.overrides.iter().any(|it| it.by_target.contains_key(target));
            let is_run_together = folders.iter().any(|&it| location.file.path.parent() == Some(it));
            if is_run_together && !is_replaced {
                left.by_target.insert(target.clone(), vec![unknown_override(target, location)]);
                left.has_modules = true;
            }
        }
        mocks.left_over = left.into();
    }

    pub(super) fn note_run(&mut self, mocks: &Mocks) {
        let [of_run, of_file] = &mocks.overrides;
        for it in of_file.by_target.values().flatten() {
            if matches!(it.target.object(), ObjectAddress::Call(_)) {
                self.0.insert(it.target.without_keys(), it.location.clone());
            }
        }
        self.0.retain(|target, _| !of_run.by_target.contains_key(target));
    }
}

fn unknown_override(target: &WrittenAddress, location: &Location) -> Override {
    let file = file_name(&location.file.path);
    let text = format!(
        "{target} is overridden by the test file {file}, which OpenTofu does not undo. Move that \
        override_module into its runs"
    );
    let values = Value::unknown(Type::Dynamic, Reason::new(Cause::Undetermined, text));
    let mock = Mock { values, ..Mock::default() };
    Override { target: target.clone(), mock, location: location.clone() }
}
