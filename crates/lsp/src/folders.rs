//! The workspace folders, which the editor may know by way of a link or in another spelling.
//!
//! Analysis works in the real folders, so that it meets each module once, and `..` leads where it
//! does for Terraform. Links inside a folder are left as they are.

#[cfg(test)]
mod tests;

use std::iter;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tfcond_analysis::{System, paths};
use tower_lsp::lsp_types::Url;

use crate::uri;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Folders(Vec<Folder>);

#[derive(Debug, Clone, PartialEq)]
struct Folder {
    own: Names,
    /// The folders around it, from the nearest outwards.
    around: Vec<Names>,
}

#[derive(Debug, Clone, PartialEq)]
struct Names {
    given: Url,
    real: PathBuf,
}

impl Folders {
    pub(crate) fn add(&mut self, disk: &dyn System, folders: Vec<Url>) {
        self.0.extend(folders.into_iter().filter_map(|uri| Folder::new(disk, uri)));
    }

    pub(crate) fn remove(&mut self, folders: &[Url]) {
        let removed: Vec<_> = folders.iter().map(uri::to_path).collect();
        self.0.retain(|folder| !removed.contains(&uri::to_path(&folder.own.given)));
    }

    pub(crate) fn real(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|folder| folder.own.real.as_path()).unique()
    }

    /// The name that analysis has for a path of the editor's.
    pub(crate) fn for_analysis(&self, disk: &dyn System, path: &Path) -> PathBuf {
        let around: Vec<_> =
            path.ancestors().skip(1).map(|it| (it, paths::real(disk, it))).collect();
        let entrance = around.iter().rfind(|(_, real)| self.real().any(|it| real.starts_with(it)));
        let fork = || around.iter().find(|(_, real)| self.real().any(|it| it.starts_with(real)));
        let moved = entrance.or_else(fork).and_then(|(dir, real)| paths::moved(path, dir, real));
        paths::as_listed(disk, moved.as_deref().unwrap_or(path))
    }

    /// The name that the editor has for a file that is not open.
    pub(crate) fn for_editor(&self, path: &Path) -> Option<Url> {
        let own = self.0.iter().map(|folder| &folder.own);
        let around = self.0.iter().flat_map(|folder| &folder.around);
        let mut known = own.chain(around);
        let spelled = known.find_map(|it| uri::under(&it.given, path.strip_prefix(&it.real).ok()?));
        spelled.or_else(|| Url::from_file_path(path).ok())
    }
}

impl Folder {
    fn new(disk: &dyn System, uri: Url) -> Option<Folder> {
        let path = uri::to_path(&uri)?;
        let outwards = iter::successors(Some(uri), uri::parent).take(path.ancestors().count());
        let mut names = outwards.map_while(|given| {
            Some(Names { real: paths::real(disk, &uri::to_path(&given)?), given })
        });
        Some(Folder { own: names.next()?, around: names.collect() })
    }
}
