//! Where tfcond may write.

use std::path::{Path, PathBuf};

use super::real;
use crate::System;

/// The repository around each folder that the user chose, or without one that folder itself.
pub struct WriteBounds(Vec<PathBuf>);

impl WriteBounds {
    pub fn around<'a>(
        system: &dyn System,
        folders: impl IntoIterator<Item = &'a Path>,
    ) -> WriteBounds {
        let outermost = |folder| repository(system, folder).unwrap_or(folder);
        WriteBounds(folders.into_iter().map(|folder| real(system, outermost(folder))).collect())
    }

    /// Whether a write to `path` stays inside, wherever its links lead.
    pub fn allow(&self, system: &dyn System, path: &Path) -> bool {
        let target = real(system, path);
        self.0.iter().any(|folder| target.starts_with(folder))
    }
}

/// The nearest Git repository at or around `dir`.
pub fn repository<'a>(system: &dyn System, dir: &'a Path) -> Option<&'a Path> {
    dir.ancestors().find(|dir| system.canonicalize(&dir.join(".git")).is_ok())
}
