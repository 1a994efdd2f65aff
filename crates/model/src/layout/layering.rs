//! Which var files are passed together with a given one.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::inventory::{ListedFile, ListedModule};
use super::naming;

/// A folder with more is a collection of alternatives.
const MOST_TOGETHER: usize = 40;

/// Var files, by the folder at and below which they may apply.
pub(super) struct ByFolder<'a>(FxHashMap<&'a Path, Vec<&'a ListedFile>>);

impl<'a> ByFolder<'a> {
    pub(super) fn new(files: impl Iterator<Item = &'a ListedFile>) -> ByFolder<'a> {
        let mut by_folder: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in files {
            let dir = file.folder();
            let outer = dir.parent().filter(|_| naming::is_shared_folder(dir));
            by_folder.entry(outer.unwrap_or(dir)).or_default().push(file);
        }
        ByFolder(by_folder)
    }

    fn at(&self, dir: &Path) -> &[&'a ListedFile] {
        self.0.get(dir).map_or(&[], Vec::as_slice)
    }
}

/// The `shared` files, such as `common.tfvars`, that go under `file` for `root`, the weakest first.
pub(super) fn bases<'a>(
    shared: &ByFolder<'a>,
    file: &ListedFile,
    root: &ListedModule,
) -> Vec<&'a ListedFile> {
    let keeps_to_itself = root.is_library || root.samples.is_some();
    let folders = file.folder().ancestors().chain(root.dir.ancestors()).unique();
    let folders = folders.filter(|dir| !keeps_to_itself || dir.starts_with(&root.dir));
    let outermost_first =
        folders.sorted_by_key(|dir| (file.path.starts_with(dir), dir.iter().count()));
    let found = outermost_first.flat_map(|dir| shared.at(dir)).copied();
    let is_below = |base: &&ListedFile| {
        // Of two shared files in one folder, neither is over the other.
        let is_peer = naming::is_shared(&file.path) && base.folder() == file.folder();
        base.count_in(root) > 0 && !is_peer && base.path != file.path
    };
    found.filter(is_below).collect()
}

/// The var files that lie in no module, by their names and each of the two folders around them.
pub(super) struct Namesakes<'a>(FxHashMap<(&'a Path, &'a str), Vec<&'a ListedFile>>);

impl<'a> Namesakes<'a> {
    pub(super) fn new(files: &[&'a ListedFile]) -> Namesakes<'a> {
        let homeless = files.iter().filter(|it| it.home.is_none() && it.environment.is_some());
        let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &file in homeless {
            for dir in file.folder().ancestors().take(2) {
                by_place.entry((dir, naming::stem(&file.path))).or_default().push(file);
            }
        }
        Namesakes(by_place)
    }

    /// What `envs/prod.tfvars` is to `stacks/web/prod.tfvars`: the part that all roots are given.
    pub(super) fn above(&self, file: &ListedFile, root: &ListedModule) -> Option<&'a ListedFile> {
        if root.is_library || root.samples.is_some() || !file.path.starts_with(&root.dir) {
            return None;
        }
        let stem = naming::stem(&file.path);
        let mut near = root.dir.ancestors().filter_map(|dir| self.0.get(&(dir, stem)));
        near.find_map(|files| {
            let is_above =
                |it: &&ListedFile| it.environment == file.environment && it.count_in(root) > 0;
            files.iter().copied().filter(is_above).exactly_one().ok()
        })
    }
}

/// Whether `file` sets most of `base` anew, so that they may be alternatives after all.
pub(super) fn replaces(file: &ListedFile, base: &ListedFile) -> bool {
    2 * file.outline.count_in(&base.outline.names) > base.outline.names.len()
}

/// Of a root's `files`, those beside or above `file` that may be other parts of the same inputs.
pub(super) fn complements<'a>(files: &ByFolder<'a>, file: &ListedFile) -> Vec<&'a ListedFile> {
    let folders = file.folder().ancestors().collect_vec().into_iter().rev();
    let near = folders.map(|dir| files.at(dir)).filter(|it| it.len() <= MOST_TOGETHER).flatten();
    let complements = |other: &&ListedFile| {
        // What `common/web.tfvars` sets, `prod/web.tfvars` is there to change.
        let is_its_base = naming::is_shared_folder(other.folder())
            && other.folder() != file.folder()
            && naming::stem(&other.path) == naming::stem(&file.path);
        other.path != file.path
            && !other.outline.is_empty()
            && (other.environment.is_none() || other.environment == file.environment)
            && (is_its_base || other.outline.names.is_disjoint(&file.outline.names))
    };
    near.copied().filter(complements).collect()
}

/// Whether they may each be picked from a folder of choices, as `envs/prod.tfvars` and
/// `regions/eu.tfvars` are. Samples in different folders each stand alone.
pub(super) fn are_on_different_axes(file: &ListedFile, other: &ListedFile) -> bool {
    let (names, others) = (&file.outline.names, &other.outline.names);
    file.samples.is_none()
        && other.samples.is_none()
        && file.folder() != other.folder()
        && file.environment.zip(other.environment).is_none_or(|(one, other)| one == other)
        && !names.is_empty()
        && !others.is_empty()
        && names.is_disjoint(others)
}

/// Those of `complements` that no other one is an alternative to.
pub(super) fn undisputed<'a>(complements: &[&'a ListedFile]) -> Vec<&'a ListedFile> {
    let counts = complements.iter().flat_map(|it| &it.outline.names).counts();
    let is_undisputed = |it: &&ListedFile| it.outline.names.iter().all(|name| counts[name] == 1);
    complements.iter().copied().filter(is_undisputed).collect()
}
