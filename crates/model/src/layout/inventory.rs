//! The modules and var files of a repository, before any are paired.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_eval::Dialect;

use super::outline::{ModuleOutline, VarFileOutline};
use super::{MAX_VAR_FILE_DEPTH, naming};
use crate::paths::{file_name, real};
use crate::role::is_automatic;
use crate::{DirEntry, Reader, Role, System, Walk};

#[derive(Default)]
pub(super) struct Inventory {
    /// Sorted by folder.
    pub(super) modules: Vec<ListedModule>,
    /// Those that Terraform loads only when told to, sorted by path.
    pub(super) files: Vec<ListedFile>,
    /// Each root with a file that Terraform or `tfcond.toml` gives it.
    pub(super) given: Vec<(PathBuf, PathBuf)>,
}

pub(super) struct ListedModule {
    pub(super) dir: PathBuf,
    pub(super) outline: Arc<ModuleOutline>,
    /// It is there to be called.
    pub(super) is_library: bool,
    /// The folder of examples or tests that it is in.
    pub(super) samples: Option<PathBuf>,
    pub(super) environment: Option<&'static str>,
    /// `tfcond.toml` says what it is planned with.
    pub(super) is_configured: bool,
    /// Var files lie in or below its folder.
    pub(super) has_own_files: bool,
}

pub(super) struct ListedFile {
    pub(super) path: PathBuf,
    pub(super) outline: Arc<VarFileOutline>,
    /// The index of the nearest module around it.
    pub(super) home: Option<usize>,
    /// The folder of examples or tests that it is in.
    pub(super) samples: Option<PathBuf>,
    pub(super) environment: Option<&'static str>,
    /// `tfcond.toml` lists it.
    pub(super) is_configured: bool,
    /// Another var file is a link to it.
    pub(super) is_link_target: bool,
    pub(super) is_ignored: bool,
    /// It is for `-backend-config`.
    pub(super) is_for_backend: bool,
}

impl Inventory {
    /// `dirs` are the folders of the modules in `walk`, which is that of `top`.
    pub(super) fn take(reader: &Reader, top: &Path, walk: &Walk, dirs: &[PathBuf]) -> Inventory {
        let paths = var_files(reader, top, walk, dirs);
        if paths.is_empty() {
            return Inventory::default();
        }
        let mut inventory = Inventory::default();
        inventory.add_modules(reader, top, dirs, &paths);
        inventory.add_files(reader, top, walk, paths);
        inventory
    }

    pub(super) fn module_in(&self, dir: &Path) -> Option<usize> {
        self.modules.binary_search_by_key(&dir, |it| &it.dir).ok()
    }

    fn add_modules(&mut self, reader: &Reader, top: &Path, dirs: &[PathBuf], files: &[PathBuf]) {
        let outlines = reader.in_parallel(dirs, |reader, dir| ModuleOutline::read(reader, dir));
        let outlines: BTreeMap<_, _> = dirs.iter().zip(outlines).collect();
        let callers = outlines.iter().filter(|(dir, _)| samples_around(dir, top).is_none());
        let called: FxHashSet<_> = callers.flat_map(|(_, it)| &it.calls).collect();
        let folders_of_files: FxHashSet<_> = files.iter().flat_map(|it| it.ancestors()).collect();
        let may_lend = |dir: &Path, it: &ModuleOutline| {
            it.does_nothing && !it.is_deployable && folders_of_files.contains(dir)
        };
        let mut lenders = FxHashSet::default();
        if outlines.iter().any(|(dir, it)| may_lend(dir, it)) {
            lenders.extend(dirs.iter().flat_map(|dir| lenders_to(reader, dir)));
        }

        for (&dir, outline) in &outlines {
            // Such a folder is a part of other roots: their backend, or files that they link to.
            let holds_only_backend = outline.does_nothing && outline.variables.is_empty();
            if holds_only_backend || may_lend(dir, outline) && lenders.contains(&real(reader, dir))
            {
                continue;
            }
            let inner = dir.strip_prefix(top).unwrap_or(dir);
            let project = reader.project(dir);
            let configured = project.scenarios_of(dir).iter().flat_map(|it| &it.var_files);
            self.given.extend(configured.map(|(path, _)| (dir.clone(), path.clone())));
            self.modules.push(ListedModule {
                dir: dir.clone(),
                outline: outline.clone(),
                is_library: called.contains(dir) && !outline.has_backend
                    || is_among_modules(inner) && !outline.is_deployable,
                samples: samples_around(dir, top),
                environment: naming::environment(inner),
                is_configured: !project.scenarios_of(dir).is_empty(),
                has_own_files: false,
            });
        }
    }

    fn add_files(&mut self, reader: &Reader, top: &Path, walk: &Walk, paths: Vec<PathBuf>) {
        let configured: FxHashSet<_> = self.given.iter().map(|(_, path)| path.clone()).collect();
        let target = |path: &PathBuf| {
            let target = real(reader, path);
            (target != real(reader, folder(path)).join(file_name(path))).then_some(target)
        };
        let targets: FxHashSet<_> = paths.iter().filter_map(target).collect();
        let outlines = reader.in_parallel(&paths, |reader, it| VarFileOutline::read(reader, it));

        for (path, outline) in paths.into_iter().zip(outlines) {
            let mut around = path.ancestors().skip(1).take(1 + MAX_VAR_FILE_DEPTH);
            let home = around.find_map(|dir| self.module_in(dir));
            if is_automatic(file_name(&path)) {
                if self.module_in(folder(&path)).is_some() {
                    self.given.push((folder(&path).to_owned(), path));
                    continue;
                }
                if !reader.file_names(folder(&path), Role::Test, Dialect::OpenTofu).is_empty() {
                    continue;
                }
            }
            let inner = path.strip_prefix(top).unwrap_or(&path);
            let is_all_declared =
                home.is_some_and(|it| outline.names.is_subset(&self.modules[it].outline.variables));
            let is_for_backend = outline.resembles_backend()
                && (naming::mentions_backend(inner) || outline.locates_state() && !is_all_declared);
            if let Some(home) = home {
                self.modules[home].has_own_files |= !is_for_backend;
            }
            self.files.push(ListedFile {
                home,
                samples: samples_around(&path, top),
                environment: naming::environment(inner),
                is_configured: configured.contains(&path),
                is_link_target: targets.contains(&real(reader, &path)) && target(&path).is_none(),
                is_ignored: walk.files.binary_search(&path).is_err(),
                is_for_backend,
                outline,
                path,
            });
        }
    }
}

impl ListedFile {
    pub(super) fn folder(&self) -> &Path {
        folder(&self.path)
    }

    /// How many of the variables of `module` it sets.
    pub(super) fn count_in(&self, module: &ListedModule) -> usize {
        self.outline.count_in(&module.outline.variables)
    }

    pub(super) fn fits(&self, module: &ListedModule) -> bool {
        self.outline.fits(&module.outline.variables)
    }
}

/// Whether it is plain, without a look at the rest of the repository, that no var file has to do
/// with the module in `dir`. A library takes only those that lie in it, or that it is told to.
pub(super) fn is_beyond_var_files(reader: &Reader, dir: &Path) -> bool {
    dir.strip_prefix(reader.boundary(dir)).is_ok_and(is_among_modules)
        && reader.project(dir).scenarios_of(dir).is_empty()
        && !has_var_files(reader, dir, MAX_VAR_FILE_DEPTH)
        && !ModuleOutline::read(reader, dir).is_deployable
}

/// `inner` starts from the top of the repository.
fn is_among_modules(inner: &Path) -> bool {
    inner.iter().any(|name| name == "modules")
}

fn has_var_files(reader: &Reader, dir: &Path, depth: usize) -> bool {
    reader.list(dir).unwrap_or_default().iter().any(|entry| {
        entry.has_role(Role::Variables)
            || is_searched(entry)
                && depth > 0
                && has_var_files(reader, &dir.join(&entry.name), depth - 1)
    })
}

fn is_searched(entry: &DirEntry) -> bool {
    entry.is_dir && !entry.name.starts_with('.') && entry.name != "node_modules"
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn samples_around(path: &Path, top: &Path) -> Option<PathBuf> {
    let inside = path.ancestors().take_while(|it| *it != top);
    inside.filter(|it| naming::is_for_samples(file_name(it))).last().map(Path::to_owned)
}

/// Folders are listed anew, since the usual `.gitignore` hides var files, committed or not.
fn var_files(reader: &Reader, top: &Path, walk: &Walk, modules: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = BTreeSet::new();
    modules.iter().for_each(|dir| find_below(reader, dir, MAX_VAR_FILE_DEPTH, &mut found));
    let walked =
        walk.files.iter().map(|it| folder(it)).chain(walk.consulted.iter().map(|it| &**it));
    for dir in walked.filter(|dir| dir.starts_with(top)).unique() {
        find_below(reader, dir, 0, &mut found);
    }
    let repository = &reader.project(top).repository;
    let is_wanted = |path: &PathBuf| {
        let project = reader.project(folder(path));
        project.repository == *repository && !project.excludes(path)
    };
    found.into_iter().filter(is_wanted).collect()
}

/// Unlike a walk, it follows links and enters what Git ignores, but no other module.
fn find_below(reader: &Reader, dir: &Path, depth: usize, found: &mut BTreeSet<PathBuf>) {
    for entry in reader.list(dir).unwrap_or_default().iter() {
        if entry.has_role(Role::Variables) {
            found.insert(dir.join(&entry.name));
        } else if is_searched(entry) && depth > 0 && !reader.is_module(&dir.join(&entry.name)) {
            find_below(reader, &dir.join(&entry.name), depth - 1, found);
        }
    }
}

/// The other folders that the files of the module in `dir` are links into.
fn lenders_to(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let names = reader.file_names(dir, Role::Configuration, Dialect::OpenTofu);
    let folders = names.iter().map(|name| folder(&real(reader, &dir.join(name))).to_owned());
    folders.filter(|it| *it != real(reader, dir)).collect()
}
