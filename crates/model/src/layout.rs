//! Which folders are roots, and which root a file belongs to.

pub(crate) mod artefacts;
pub mod fragments;
pub(crate) mod test_files;

use std::path::{Path, PathBuf};

use crate::{Reader, Role, System};

/// How many folders below a module its var files may lie.
pub(crate) const MAX_VAR_FILE_DEPTH: usize = 4;

impl Reader<'_> {
    /// The folders under `dir` that hold a module or only tests, or that cannot be read, sorted.
    pub fn roots_under(&self, dir: &Path) -> Vec<PathBuf> {
        let walk = self.walk(dir);
        let root_of = |file: &PathBuf| match Role::of(file) {
            Role::Configuration => file.parent().map(Path::to_owned),
            // Tests can run other modules from a folder that holds none.
            Role::Test => test_files::owner(self, file)
                .map(Path::to_owned)
                .filter(|root| root.starts_with(dir) && !self.is_module(root)),
            _ => None,
        };
        let mut roots: Vec<PathBuf> = walk.files.iter().filter_map(root_of).collect();
        roots.extend(walk.unreadable);
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|root| !self.project(root).excludes(root));
        roots
    }

    /// The roots that take `file` as a var file.
    pub fn roots_taking(&self, file: &Path) -> Vec<PathBuf> {
        Vec::from_iter(self.root_of(file))
    }

    /// The folder of the nearest module around `file`.
    pub fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let mut dirs = file.ancestors().skip(1).take(1 + MAX_VAR_FILE_DEPTH);
        let root = match Role::of(file) {
            Role::Test => test_files::owner(self, file).map(Path::to_owned)?,
            _ => dirs.find(|dir| self.is_module(dir))?.to_owned(),
        };
        (!self.project(&root).excludes(file)).then_some(root)
    }
}
