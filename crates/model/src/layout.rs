//! Which folders are roots, and which root a file belongs to.

pub mod fragments;
mod inventory;
mod layering;
mod naming;
pub(crate) mod other_tools;
mod outline;
mod pairing;
mod takers;
pub(crate) mod test_files;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use self::inventory::Inventory;
pub(crate) use self::naming::{is_sample, spellings_of, stem};
use self::other_tools::Tool;
pub(crate) use self::outline::{fits, local_calls};
use self::pairing::Pairings;
pub(crate) use self::pairing::{Deployment, FolderInputs, Stray};
use crate::{Reader, Role, System, Walk};

/// How many folders below a module its var files may lie.
const MAX_VAR_FILE_DEPTH: usize = 4;

/// The layout of one repository.
struct Index {
    /// The folders of the modules that a walk finds, sorted.
    modules: Vec<PathBuf>,
    pairings: Pairings,
}

impl Reader<'_> {
    /// The folders under `dir` that there is something to say about, sorted. Each holds a module,
    /// only tests, or only inputs that are not judged, or else it cannot be read.
    pub fn roots_under(&self, dir: &Path) -> Vec<PathBuf> {
        let walk = self.walk(dir);
        let root_of = |file: &PathBuf| match Role::of(file) {
            // Tests can run other modules from a folder that holds none.
            Role::Test => test_files::owner(self, file)
                .map(Path::to_owned)
                .filter(|root| root.starts_with(dir) && !self.is_module(root)),
            _ => self.own_folder(file),
        };
        let mut roots: Vec<PathBuf> = walk.files.iter().filter_map(root_of).collect();
        roots.extend(self.modules_in(&walk));
        roots.extend(walk.unreadable);
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|root| !self.project(root).excludes(root));
        // Roots are judged in parallel, and each thread would otherwise make an index of its own.
        roots.iter().for_each(|root| _ = self.index_for(root));
        roots
    }

    /// The folder whose judgement has most to say about `file`. That is usually the nearest module
    /// around it.
    pub fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let around = match Role::of(file) {
            Role::Test => test_files::owner(self, file),
            _ => self.module_around(file),
        };
        let takers = self.roots_taking(file);
        let root = match around {
            Some(around) if takers.iter().any(|it| it == around) => around.to_owned(),
            _ => (takers.into_iter().next())
                .or_else(|| self.own_folder(file))
                .or(around.map(Path::to_owned))?,
        };
        (!self.project(&root).excludes(file)).then_some(root)
    }

    /// The roots that take `file` as a var file, sorted.
    pub fn roots_taking(&self, file: &Path) -> Vec<PathBuf> {
        if Role::of(file) != Role::Variables {
            return Vec::new();
        }
        let dir = self.module_around(file).or(file.parent()).unwrap_or(file);
        self.index_for(dir).pairings.roots.get(file).into_iter().flatten().cloned().collect()
    }

    /// The var files that go with the module in `dir`, and those there that go with none.
    pub(crate) fn inputs_for(&self, dir: &Path) -> Arc<FolderInputs> {
        let dir = dir.to_owned();
        self.distill(move |reader| {
            // Pairing reads every module of the repository, which an opened file should not wait for.
            if inventory::is_beyond_var_files(reader, &dir) {
                return Arc::default();
            }
            reader.index_for(&dir).pairings.by_folder.get(&dir).cloned().unwrap_or_default()
        })
    }

    /// The folder of `file`, if that is where it is said that nothing reads the file.
    fn own_folder(&self, file: &Path) -> Option<PathBuf> {
        let dir = file.parent()?;
        let is_reported_there = match Role::of(file) {
            Role::Variables => self.inputs_for(dir).strays.iter().any(|it| it.path == file),
            _ => Tool::of(file).is_some() && !other_tools::starting_in(self, dir).is_empty(),
        };
        is_reported_there.then(|| dir.to_owned())
    }

    fn module_around<'f>(&self, file: &'f Path) -> Option<&'f Path> {
        file.ancestors().skip(1).take(1 + MAX_VAR_FILE_DEPTH).find(|dir| self.is_module(dir))
    }

    /// Sorted.
    fn modules_in(&self, walk: &Walk) -> Vec<PathBuf> {
        let files = walk.files.iter().filter(|file| Role::of(file) == Role::Configuration);
        let dirs = files.filter_map(|file| file.parent()).sorted_unstable().dedup();
        dirs.filter(|dir| !self.project(dir).excludes(dir)).map(Path::to_owned).collect()
    }

    /// A module that the walk of its repository leaves out is taken by itself.
    fn index_for(&self, dir: &Path) -> Arc<Index> {
        let index = self.index(&self.boundary(dir));
        let is_left_out = index.modules.binary_search_by_key(&dir, |it| it).is_err();
        if is_left_out && self.is_module(dir) { self.index(dir) } else { index }
    }

    fn index(&self, top: &Path) -> Arc<Index> {
        self.memoize(top.to_owned(), |_| {
            let (walk, repository) = (self.walk(top), &self.project(top).repository);
            let mut modules = self.modules_in(&walk);
            modules.retain(|dir| self.project(dir).repository == *repository);
            let inventory = Inventory::take(self, top, &walk, &modules);
            Arc::new(Index { modules, pairings: Pairings::new(self, top, &inventory) })
        })
    }
}
