//! Symbolic links give one file many names.
//!
//! A linked file is a part of the module that holds the link, so analysis goes by names. Whoever
//! learns of a change to a file asks here for all the names that it was read by.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::System;

/// `path` with its links resolved, or where it would be if it existed.
pub fn real(system: &dyn System, path: &Path) -> PathBuf {
    system.canonicalize(path).unwrap_or_else(|_| in_real_folder(system, path))
}

/// `path` with the links to its folder resolved. It may still be a link itself.
pub fn in_real_folder(system: &dyn System, path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real(system, folder).join(name),
        _ => path.to_owned(),
    }
}

/// The names by which files were read. Each is resolved once, and only if somebody asks.
#[derive(Default)]
pub struct Links(Mutex<Names>);

#[derive(Default)]
struct Names {
    all: FxHashSet<Arc<Path>>,
    unresolved: Vec<Arc<Path>>,
    by_real_path: FxHashMap<PathBuf, Vec<Arc<Path>>>,
}

impl Links {
    pub fn note(&self, name: &Path) {
        let mut names = self.0.lock();
        if !names.all.contains(name) {
            let name: Arc<Path> = name.into();
            names.all.insert(name.clone());
            names.unresolved.push(name);
        }
    }

    /// The names noted so far that lead to the same file as `path`.
    pub fn names(&self, system: &dyn System, path: &Path) -> Vec<PathBuf> {
        let mut names = self.0.lock();
        for name in mem::take(&mut names.unresolved) {
            names.by_real_path.entry(real(system, &name)).or_default().push(name);
        }
        let found = names.by_real_path.get(&real(system, path));
        found.into_iter().flatten().map(|name| name.to_path_buf()).collect()
    }

    /// `files` and their other names, each once.
    pub fn widen(&self, system: &dyn System, files: &[PathBuf]) -> Vec<PathBuf> {
        let real_paths: FxHashSet<_> = files.iter().map(|file| real(system, file)).collect();
        let others = real_paths.iter().flat_map(|file| self.names(system, file));
        FxHashSet::from_iter(files.iter().cloned().chain(others)).into_iter().collect()
    }
}
