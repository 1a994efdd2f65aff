//! What one root finds secret in a file is secret for every root that reads the file.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_value::PathStep::Key;

use super::flow::Flow;
use super::parts::{Parts, ValuePath, prefixed};
use super::{Configuration, Secrets};
use crate::System;

/// The secret parts of files, by their paths with links resolved. A var file counts as an object
/// of inputs. So do the command line and the environment together, under the empty path.
pub(super) type Claims = FxHashMap<PathBuf, Parts>;

#[derive(Default)]
pub struct SharedSecrets {
    /// For each file, which of the roots that were loaded so far claim each part.
    files: Mutex<FxHashMap<PathBuf, FxHashMap<ValuePath, FxHashSet<PathBuf>>>>,
    /// Counts the times that a part came to be claimed, or ceased to be.
    revision: AtomicU64,
}

impl SharedSecrets {
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::SeqCst)
    }

    pub(crate) fn publish(&self, root: &Path, secrets: &Secrets) {
        let mut files = self.files.lock();
        for (file, parts) in &secrets.claims {
            let claimants = files.entry(file.clone()).or_default();
            let count_before = claimants.len();
            claimants.values_mut().for_each(|roots| _ = roots.remove(root));
            for path in &parts.0 {
                claimants.entry(path.clone()).or_default().insert(root.to_owned());
            }
            let count_with_new = claimants.len();
            claimants.retain(|_, roots| !roots.is_empty());
            if count_with_new > count_before || claimants.len() < count_with_new {
                self.revision.fetch_add(1, Ordering::SeqCst);
            }
        }
    }

    /// A root's `own` secrets, and all that follows from those of the others.
    pub(crate) fn widen(&self, own: &Secrets, configuration: &Configuration) -> Secrets {
        Secrets { claims: own.claims.clone(), ..Flow::run(configuration, self.foreign_to(own)) }
    }

    pub(crate) fn is_adopted_by(&self, secrets: &Secrets) -> bool {
        // It is asked of every root at each edit.
        let next_revision = self.revision() + 1;
        if secrets.complete_before.load(Ordering::Relaxed) == next_revision {
            return true;
        }
        let is_adopted = self.foreign_to(secrets) == secrets.adopted;
        if is_adopted {
            secrets.complete_before.store(next_revision, Ordering::Relaxed);
        }
        is_adopted
    }

    fn foreign_to(&self, secrets: &Secrets) -> Claims {
        let (files, mut foreign) = (self.files.lock(), Claims::default());
        for (file, own) in &secrets.claims {
            let claimed = files.get(file).into_iter().flat_map(|it| it.keys());
            for path in claimed.filter(|path| !own.covers(path)) {
                foreign.entry(file.clone()).or_default().0.insert(path.clone());
            }
        }
        foreign
    }
}

impl Flow<'_> {
    pub(super) fn start_at_adopted_inputs(&mut self) {
        if self.secrets.adopted.is_empty() {
            return;
        }
        let reader = self.root.resolver.reader;
        let files = self.root.var_files.iter().filter_map(|it| reader.canonicalize(&it.path).ok());
        let files = files.chain(self.root.wrapper_files.iter().map(|it| it.path.to_path_buf()));
        let claims = files.chain([PathBuf::new()]).filter_map(|it| self.secrets.adopted.get(&it));
        for path in claims.flat_map(|parts| parts.0.clone()).collect::<Vec<_>>() {
            if let [Key(name), rest @ ..] = &path[..] {
                self.add_root_variable(name, rest);
            }
        }
    }

    pub(super) fn claim_inputs(&mut self) {
        let Secrets { inputs, claims, .. } = &mut self.secrets;
        let claim = |is_set: &dyn Fn(&str) -> bool| {
            let set = inputs.iter().filter(|(name, _)| is_set(name));
            let paths = set.flat_map(|(name, parts)| {
                parts.0.iter().map(|path| prefixed(Key(name.clone()), path))
            });
            Parts(paths.collect())
        };
        for file in &self.root.var_files {
            if let Ok(path) = self.root.resolver.reader.canonicalize(&file.path) {
                claims.insert(path, claim(&|name| file.text.contains(name)));
            }
        }
        let default = self.root.default;
        let is_unwritten =
            |name: &str| default.input(name).is_some_and(|it| it.source.is_unwritten());
        if self.root.module.variables.keys().any(|name| is_unwritten(name)) {
            claims.insert(PathBuf::new(), claim(&is_unwritten));
        }
    }
}
