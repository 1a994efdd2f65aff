//! The workspace folders, which the editor may know by way of a link.
//!
//! Analysis works in the real folders, so that it meets each module once, and `..` leads where it
//! does for Terraform. Links inside a folder are left as they are.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use tfcond_analysis::{System, paths};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Folders(Vec<Folder>);

#[derive(Debug, Clone, PartialEq)]
struct Folder {
    given: PathBuf,
    real: PathBuf,
}

impl Folders {
    pub(crate) fn add(&mut self, disk: &dyn System, folders: Vec<PathBuf>) {
        let resolve = |given: PathBuf| Folder { real: paths::real(disk, &given), given };
        self.0.extend(folders.into_iter().map(resolve));
    }

    pub(crate) fn remove(&mut self, folders: &[PathBuf]) {
        self.0.retain(|folder| !folders.contains(&folder.given));
    }

    pub(crate) fn real(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|folder| folder.real.as_path()).unique()
    }

    /// The name that analysis has for a path of the editor's.
    pub(crate) fn for_analysis(&self, disk: &dyn System, path: &Path) -> PathBuf {
        let around: Vec<_> =
            path.ancestors().skip(1).map(|it| (it, paths::real(disk, it))).collect();
        let entrance = around.iter().rfind(|(_, real)| self.real().any(|it| real.starts_with(it)));
        let fork = || around.iter().find(|(_, real)| self.real().any(|it| it.starts_with(real)));
        let moved = entrance.or_else(fork).and_then(|(dir, real)| paths::moved(path, dir, real));
        moved.unwrap_or_else(|| path.to_owned())
    }

    /// The name that the editor has for a file that is not open.
    pub(crate) fn for_editor(&self, path: &Path) -> PathBuf {
        let moved = self.0.iter().find_map(|it| paths::moved(path, &it.real, &it.given));
        moved.unwrap_or_else(|| path.to_owned())
    }
}
