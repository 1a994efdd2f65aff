//! One name for a file that many modules link to.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::selection::Selection;

pub(crate) struct RealPaths<'a> {
    selection: &'a Selection,
    known: RefCell<FxHashMap<Arc<Path>, Arc<Path>>>,
}

impl RealPaths<'_> {
    pub(crate) fn new(selection: &Selection) -> RealPaths<'_> {
        RealPaths { selection, known: RefCell::default() }
    }

    pub(crate) fn of(&self, path: &Arc<Path>) -> Arc<Path> {
        self.known.borrow_mut().entry(path.clone()).or_insert_with(|| self.resolve(path)).clone()
    }

    /// A link that leads out of the project keeps its name, since no pull request has its target.
    fn resolve(&self, path: &Arc<Path>) -> Arc<Path> {
        let Selection { bounds, disk, settings, .. } = self.selection;
        let real = self.selection.real(path);
        if real.starts_with(&settings.working_dir) || bounds.allow(&**disk, &real) {
            real.into()
        } else {
            path.clone()
        }
    }
}
