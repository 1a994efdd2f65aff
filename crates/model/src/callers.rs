//! The modules of a repository that call a given one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Reader;
use crate::layout::local_calls;

/// For each module's folder, those of the modules that call it.
type Callers = FxHashMap<PathBuf, Vec<PathBuf>>;

/// The folders whose modules call the one in `dir`, directly or not, nearest first. It loads
/// every module of the repository.
pub(crate) fn callers_of(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let top = reader.boundary(dir);
    let callers = reader.memoize(top.clone(), |_| Arc::new(callers_under(reader, &top)));

    let mut found = IndexSet::<&Path, FxBuildHasher>::from_iter([dir]);
    let mut next = 0;
    while let Some(&child) = found.get_index(next) {
        found.extend(callers.get(child).into_iter().flatten().map(PathBuf::as_path));
        next += 1;
    }
    found.into_iter().skip(1).map(Path::to_owned).collect()
}

fn callers_under(reader: &Reader, top: &Path) -> Callers {
    let mut callers = Callers::default();
    for dir in reader.roots_under(top) {
        for callee in local_calls(reader, &dir) {
            callers.entry(callee).or_default().push(dir.clone());
        }
    }
    callers
}
