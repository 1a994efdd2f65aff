//! What lies around a root: the enclosing folders, and the modules that call it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tfcond_eval::Dialect;

use crate::paths::join;
use crate::{Entry, Reader, System};

/// For each module's folder, those of the modules that call it.
type Callers = FxHashMap<PathBuf, Vec<PathBuf>>;

/// `dir`, and then the folders around it up to the boundary.
pub(super) fn enclosing<'d>(reader: &Reader, dir: &'d Path) -> impl Iterator<Item = &'d Path> {
    let top = reader.boundary(dir);
    dir.ancestors().take_while(move |it| it.starts_with(&top))
}

/// The files in `dir`, sorted by name. Of its folders, which may be thousands, only those that can
/// hold a tool's settings are kept.
pub(super) fn entries(reader: &Reader, dir: &Path) -> Arc<[Entry]> {
    reader.memoize(dir.to_owned(), |_| {
        let entries = reader.list(dir).unwrap_or_default();
        let is_kept = |it: &&Entry| !it.is_dir || it.name.starts_with('.') || it.name == "mise";
        entries.iter().filter(is_kept).cloned().collect()
    })
}

/// The folders whose modules call the one in `dir`, directly or not, nearest first.
pub(super) fn callers_of(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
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
        let module = reader.module(&dir, Dialect::OpenTofu);
        for source in module.calls.values().filter_map(|call| call.local_source()) {
            callers.entry(join(&dir, source)).or_default().push(dir.clone());
        }
    }
    callers
}
