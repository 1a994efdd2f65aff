//! Reading from a snapshot, with a record of what was read.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfcond_eval::Dialect;

use crate::paths::file_name;
use crate::snapshot::module_of;
use crate::{Memo, Module, Role, SETTINGS_FILE, Snapshot, SourceFile};

/// A view of a snapshot that notes what is read through it.
pub struct Reader<'s> {
    pub snapshot: &'s Snapshot,
    pub(crate) memo: Option<&'s Memo>,
    /// How many evaluations through it have reached a limit.
    pub(crate) runaways: Cell<u32>,
    reads: RefCell<Reads>,
}

/// The files and module folders that a result came from.
#[derive(Debug, Default)]
pub struct Reads {
    paths: FxHashSet<PathBuf>,
    every_module: bool,
}

impl<'s> Reader<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Reader<'s> {
        Reader::with_memo(snapshot, None)
    }

    /// Evaluations through this reader reuse what `memo` holds, and add to it.
    pub fn with_memo(snapshot: &'s Snapshot, memo: Option<&'s Memo>) -> Reader<'s> {
        Reader { snapshot, memo, runaways: Cell::new(0), reads: RefCell::default() }
    }

    pub(crate) fn file(&self, path: &Path, role: Role) -> io::Result<Arc<SourceFile>> {
        self.note(path);
        self.snapshot.file(path, role)
    }

    pub(crate) fn module(&self, dir: &Path, dialect: Dialect) -> Arc<Module> {
        self.note(dir);
        self.snapshot.module(dir, dialect)
    }

    pub(crate) fn bytes(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.note(path);
        self.snapshot.system.read(path)
    }

    pub(crate) fn note(&self, path: &Path) {
        let paths = &mut self.reads.borrow_mut().paths;
        if !paths.contains(path) {
            paths.insert(path.to_owned());
        }
    }

    /// For a result that an edit of any module may change.
    pub(crate) fn note_every_module(&self) {
        self.reads.borrow_mut().every_module = true;
    }

    pub fn into_reads(self) -> Reads {
        self.reads.into_inner()
    }
}

impl Reads {
    pub fn include(&self, file: &Path) -> bool {
        file_name(file) == SETTINGS_FILE
            || self.paths.contains(file)
            || module_of(file).is_some_and(|dir| self.every_module || self.paths.contains(dir))
    }

    /// A test for including any of `files`, which takes no longer for thousands than for one.
    pub fn including_any(files: &[PathBuf]) -> impl Fn(&Reads) -> bool + use<> {
        let has_settings = files.iter().any(|file| file_name(file) == SETTINGS_FILE);
        let has_module = files.iter().any(|file| module_of(file).is_some());
        let modules = files.iter().filter_map(|file| module_of(file)).map(Path::to_owned);
        let paths: FxHashSet<PathBuf> = files.iter().cloned().chain(modules).collect();
        move |reads| {
            has_settings || has_module && reads.every_module || !reads.paths.is_disjoint(&paths)
        }
    }
}
