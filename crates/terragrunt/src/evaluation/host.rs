//! Where paths lead, and which files may be read.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use smol_str::SmolStr;
use tfcond_eval::{CallResult, FileError, Function, Host, StepBudget};
use tfcond_model::paths::{join, relative, repository};
use tfcond_model::{FileAccess, Reader, System};
use tfcond_value::Value;

use super::{ConfigFrame, Usage, functions};

/// Units that are side by side find the same file.
#[derive(PartialEq, Eq, Hash)]
struct SearchAbove {
    start: PathBuf,
    name: Option<SmolStr>,
}

impl<'e> ConfigFrame<'e> {
    /// The folder of this file.
    pub(super) fn own_dir(self) -> &'e Path {
        self.config.path.parent().unwrap_or(&self.config.path)
    }

    /// What `get_terragrunt_dir()` gives: an included file takes the folder of the one that includes it.
    pub(super) fn terragrunt_dir(self) -> &'e Path {
        self.includer().unwrap_or(self).own_dir()
    }

    /// The nearest `name` in a folder above the unit. Without a name, the nearest unit's file.
    pub(super) fn find_above(self, name: Option<&str>) -> Option<PathBuf> {
        let (reader, folder) = (self.evaluation.reader, &self.config.folder);
        let start = self.terragrunt_dir().parent()?;
        let find = |_| {
            let mut candidates = start.ancestors().map(|dir| self.candidate_in(dir, name));
            candidates.find(|it| reader.canonicalize(&folder.real_path(it)).is_ok())
        };
        if folder.stack().is_some() {
            return find(None);
        }
        reader.memoize(SearchAbove { start: start.to_owned(), name: name.map(SmolStr::new) }, find)
    }

    pub(super) fn candidate_in(self, dir: &Path, name: Option<&str>) -> PathBuf {
        match name {
            Some(name) => join(dir, name.trim_start_matches('/')),
            None => self.config.folder.unit_file_in(self.evaluation.reader, dir),
        }
    }

    /// Another Terragrunt file, for the same unit.
    pub(super) fn open(self, path: &Path, usage: Usage) -> Result<ConfigFrame<'e>, FileError> {
        // Without a repository, nothing tells how far above a unit its files may be.
        let is_trusted = || {
            path.extension().is_some_and(|it| it == "hcl")
                && repository(self.evaluation.reader, &self.config.folder.dir).is_none()
        };
        if let Err(error) = self.permitted(path)
            && !is_trusted()
        {
            return Err(error);
        }
        let opened = self.evaluation.open(&self.config.folder, path, usage);
        opened.map_err(|error| self.file_error(&self.absolute(path), error))
    }

    /// The top of the repository, or else of what the user opened.
    pub(super) fn boundary(self) -> &'e Path {
        let mut folder = &*self.config.folder;
        while let Some(stack) = folder.stack() {
            folder = stack;
        }
        self.evaluation.boundary.get_or_init(|| self.evaluation.reader.boundary(&folder.dir))
    }

    /// For a message.
    pub(super) fn shown_path(self, path: &Path) -> Value {
        relative(path, self.boundary()).into()
    }
}

impl FileAccess for ConfigFrame<'_> {
    fn reader(&self) -> &Reader<'_> {
        self.evaluation.reader
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        self.config.folder.real_path(&join(self.own_dir(), path))
    }

    fn is_within_bounds(&self, real: &Path) -> bool {
        let holds = |dir: &Path| self.reader().holds(dir, real);
        holds(self.boundary()) || holds(&self.absolute(self.own_dir()))
    }

    fn may_files_be_made(&self) -> bool {
        true
    }

    fn note_size(&self, _: &Path, _: usize) {}
}

impl Host for ConfigFrame<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        self.read_file(path)
    }

    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        self.list_files(dir, max_depth)
    }

    /// `abspath` starts from where Terragrunt runs, unlike the functions that read files.
    fn root_dir(&self) -> &Path {
        &self.config.folder.dir
    }

    fn home_dir(&self) -> Option<&Path> {
        None
    }

    fn now(&self) -> SystemTime {
        self.reader().now()
    }

    fn budget(&self) -> Option<&StepBudget> {
        Some(&self.evaluation.budget)
    }

    fn functions(&self) -> &'static [Function] {
        functions()
    }

    fn call(&self, name: &str, arguments: &[Value]) -> CallResult {
        functions::call(*self, name, arguments)
    }
}
