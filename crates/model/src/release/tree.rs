//! A root and the modules that it calls, as far as that is plain without evaluating.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tfcond_eval::{Dialect, Feature, Release};

use super::{Folder, refusal};
use crate::paths::join;
use crate::{Call, Diagnostic, Initialized, Module};

/// Links can make a tree endless. A module that is left out only leaves the release newer.
const MOST_MODULES: usize = 500;

pub(super) struct Tree {
    /// The root comes first.
    pub(super) modules: Vec<Arc<Module>>,
}

impl Tree {
    pub(super) fn load(folder: &Folder, dialect: Dialect) -> Tree {
        let mut dirs = IndexSet::<PathBuf, FxBuildHasher>::from_iter([folder.dir.to_owned()]);
        // For each folder, how the keys of its calls start in the manifest of installed modules.
        let mut prefixes = vec![String::new()];
        let mut modules = Vec::new();
        while let Some(dir) = dirs.get_index(modules.len()) {
            let module = folder.reader.module(dir, dialect);
            for call in module.calls.values() {
                let key = format!("{}{}", prefixes[modules.len()], call.name);
                let child = match call.local_source() {
                    Some(path) => Some(join(&module.dir, path)),
                    None => installed_dir(folder.initialized, &key, call),
                };
                if dirs.len() < MOST_MODULES && child.is_some_and(|child| dirs.insert(child)) {
                    prefixes.push(key + ".");
                }
            }
            modules.push(module);
        }
        Tree { modules }
    }

    pub(super) fn root(&self) -> &Module {
        &self.modules[0]
    }

    /// Whether `release` has all that the modules use, and meets their constraints.
    pub(super) fn suits(&self, release: Release) -> bool {
        self.needs_beyond(release).is_empty() && self.allows(release)
    }

    pub(super) fn misplaced_imports(&self, release: Release) -> impl Iterator<Item = Diagnostic> {
        let is_refused = release.has(Feature::Import) && !release.has(Feature::ImportInChildModule);
        let children = self.modules[1..].iter().filter(move |_| is_refused);
        let imports = children.flat_map(|module| &module.imports);
        imports.map(move |it| refusal(Feature::ImportInChildModule, it.header_location(), release))
    }
}

fn installed_dir(initialized: &Initialized, key: &str, call: &Call) -> Option<PathBuf> {
    let version = call.version.as_ref().and_then(|it| it.value.as_text());
    initialized.module_dir(key, call.source.as_ref()?.value.as_text()?, version)
}
