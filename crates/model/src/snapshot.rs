//! The workspace at one moment, with what has been parsed and loaded from it so far.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tfcond_eval::Dialect;

use crate::paths::file_name;
use crate::project::SETTINGS_FILE;
use crate::release::Surroundings;
use crate::role::{is_opentofu, opentofu_twin};
use crate::{Changes, Module, Project, Role, SourceFile, System};

pub struct Snapshot {
    pub system: Arc<dyn System>,
    /// The folders that the user opened.
    pub(crate) folders: Arc<[PathBuf]>,
    files: Cache<Parsed>,
    /// One cache for each dialect.
    modules: [Cache<Arc<Module>>; 2],
    projects: Cache<Arc<Project>>,
    /// Not handed on to the next snapshot.
    pub(crate) surroundings: Surroundings,
}

pub(crate) type Cache<T> = Mutex<FxHashMap<Arc<Path>, T>>;

#[derive(Clone)]
struct Parsed {
    file: Arc<SourceFile>,
    /// An outdated file is kept for the blocks that its next version shares with it.
    is_current: bool,
}

impl Snapshot {
    pub fn new(system: Arc<dyn System>, folders: Arc<[PathBuf]>) -> Snapshot {
        Snapshot {
            system,
            folders,
            files: Cache::default(),
            modules: Default::default(),
            projects: Cache::default(),
            surroundings: Surroundings::default(),
        }
    }

    /// The next snapshot, which keeps all that `changes` left alone.
    pub fn after(&self, system: Arc<dyn System>, changes: &Changes) -> Snapshot {
        let mut next = Snapshot::new(system, self.folders.clone());
        let files = next.files.get_mut();
        files.clone_from(&self.files.lock());
        if affect_everything(changes) {
            files.retain(|_, parsed| std::mem::take(&mut parsed.is_current));
            return next;
        }
        for (modules, earlier) in next.modules.iter_mut().zip(&self.modules) {
            modules.get_mut().clone_from(&earlier.lock());
        }
        next.projects.get_mut().clone_from(&self.projects.lock());
        for path in &changes.edited {
            if let Some(parsed) = files.get_mut(path.as_path()) {
                parsed.is_current = false;
            }
            if let Some(dir) = module_of(path) {
                next.modules.iter_mut().for_each(|modules| _ = modules.get_mut().remove(dir));
            }
        }
        next
    }

    pub fn file(&self, path: &Path, role: Role) -> io::Result<Arc<SourceFile>> {
        let previous =
            self.files.lock().get(path).filter(|parsed| parsed.file.role == role).cloned();
        if let Some(Parsed { file, is_current: true }) = previous {
            return Ok(file);
        }
        let bytes = self.system.read(path)?;
        let file = match previous.map(|parsed| parsed.file) {
            Some(file) if file.text.as_bytes() == &*bytes => file,
            previous => Arc::new(SourceFile::new(path.into(), role, &bytes, previous.as_deref())),
        };
        self.files
            .lock()
            .insert(file.path.clone(), Parsed { file: file.clone(), is_current: true });
        Ok(file)
    }

    pub(crate) fn module(&self, dir: &Path, dialect: Dialect) -> Arc<Module> {
        cached(&self.modules[dialect as usize], dir, || Module::load(self, dir, dialect))
    }

    pub(crate) fn project(&self, dir: &Path) -> Arc<Project> {
        cached(&self.projects, dir, || Project::find(self, dir))
    }

    /// Whether `dir` holds any configuration file.
    pub(crate) fn is_module(&self, dir: &Path) -> bool {
        let entries = self.system.list(dir).unwrap_or_default();
        entries.iter().any(|entry| entry.has_role(Role::Configuration))
    }

    /// The sorted names of the files in `dir` that have `role`, and that the dialect would load.
    pub(crate) fn file_names(&self, dir: &Path, role: Role, dialect: Dialect) -> Vec<String> {
        let entries = self.system.list(dir).unwrap_or_default();
        let names: Vec<&String> =
            entries.iter().filter(|it| it.has_role(role)).map(|it| &it.name).collect();
        let is_terraform = dialect == Dialect::Terraform;
        let is_loaded = |name: &&String| match is_terraform {
            true => !is_opentofu(name),
            false => opentofu_twin(name).is_none_or(|twin| !names.contains(&&twin)),
        };
        names.iter().copied().filter(is_loaded).cloned().collect()
    }
}

/// The lock is not held while computing, so that other threads go on with other folders.
pub(crate) fn cached<T: ?Sized>(
    cache: &Cache<Arc<T>>,
    dir: &Path,
    compute: impl FnOnce() -> Arc<T>,
) -> Arc<T> {
    if let Some(found) = cache.lock().get(dir) {
        return found.clone();
    }
    let computed = compute();
    cache.lock().entry(dir.into()).or_insert(computed).clone()
}

fn affect_everything(changes: &Changes) -> bool {
    changes.rearranged || changes.edited.iter().any(|path| file_name(path) == SETTINGS_FILE)
}

/// The folder of the module that `file` is a part of.
pub(crate) fn module_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| Role::of(file) == Role::Configuration)
}
