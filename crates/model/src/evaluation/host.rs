//! What file functions may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use itertools::Itertools;
use tfcond_eval::{FileError, Host, StepBudget};

use super::Evaluation;
use crate::paths::join;
use crate::{Basis, FileAccess, Reader, System};

impl Host for Evaluation<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        self.read_file(path)
    }

    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        self.list_files(dir, max_depth)
    }

    fn root_dir(&self) -> &Path {
        &self.root.dir
    }

    fn home_dir(&self) -> Option<&Path> {
        None
    }

    fn now(&self) -> SystemTime {
        self.reader.now()
    }

    fn budget(&self) -> Option<&StepBudget> {
        Some(&self.budget)
    }
}

impl FileAccess for Evaluation<'_> {
    fn reader(&self) -> &Reader<'_> {
        self.reader
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        join(self.root_dir(), path)
    }

    /// The repository, and the modules in use.
    fn is_within_bounds(&self, real: &Path) -> bool {
        let holds = |dir: &Path| self.reader.holds(dir, real);
        let modules = self.instances.iter().map(|instance| instance.placement.module.dir.as_path());
        holds(&self.root.boundary) || modules.dedup().any(holds)
    }

    /// Not if the user has said what is planned.
    fn may_files_be_made(&self) -> bool {
        self.scenario.basis != Basis::Stated || self.scenario.run().is_some()
    }

    fn note_size(&self, path: &Path, size: usize) {
        self.count_data(path, size);
    }
}
