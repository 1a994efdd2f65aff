//! What file functions may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use itertools::Itertools;
use tfcond_eval::{CostlyExpressions, FileError, Host, StepBudget};
use tfcond_value::{Cause, Fingerprint, Reason, Value};

use super::Evaluation;
use crate::paths::{join, moved, relative};
use crate::{Contents, FileAccess, Reader, ScenarioBasis, System};

impl Host for Evaluation<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let Some(folder) = &self.root.working_folder else { return self.read_file(path) };
        let wanted = join(self.root_dir(), path);
        match (folder.generated_at(&wanted), self.read_file(path)) {
            (Some(Contents::Text { text, .. }), _) => Ok(text.as_bytes().into()),
            (Some(Contents::Unknown), _) => Err(not_at_hand()),
            // The copy that Terraform runs in has other folders around it.
            (None, Err(FileError::NotFound))
                if folder.is_partial || !wanted.starts_with(self.root_dir()) =>
            {
                Err(not_at_hand())
            }
            (_, result) => result,
        }
    }

    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        let files = self.list_files(dir, max_depth);
        let Some(folder) = &self.root.working_folder else { return files };
        if folder.is_partial {
            return Err(not_at_hand());
        }
        let wanted = join(self.root_dir(), dir);
        let own = moved(&wanted, &folder.module_dir, &folder.own_dir);
        let own = own.and_then(|it| self.list_files(it.to_str()?, max_depth).ok());
        let generated = folder.generated.iter().filter_map(|file| {
            let path = join(&folder.module_dir, &file.path);
            path.starts_with(&wanted).then(|| relative(&path, &wanted))
        });
        let added = own.into_iter().flatten().chain(generated);
        Ok(files?.into_iter().chain(added).unique().collect())
    }

    fn root_dir(&self) -> &Path {
        &self.root.module.dir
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

    fn recall(
        &self,
        work: Fingerprint,
        compute: &mut dyn FnMut() -> Option<(Value, usize)>,
    ) -> Option<(Value, usize)> {
        self.recall_evaluated(work, Option::is_some, compute)
    }

    fn costly_expressions(&self) -> Option<&CostlyExpressions> {
        Some(&self.shared.costly)
    }

    fn share(&self, key: Fingerprint, compute: &mut dyn FnMut() -> Option<Value>) -> Option<Value> {
        self.shared_result(key, compute)
    }
}

impl FileAccess for Evaluation<'_> {
    fn reader(&self) -> &Reader<'_> {
        self.reader
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        let path = join(self.root_dir(), path);
        match &self.root.working_folder {
            Some(folder) => folder.real_path(self.reader, &path),
            None => path,
        }
    }

    /// The repository, and the modules in use.
    fn is_within_bounds(&self, real: &Path) -> bool {
        let holds = |dir: &Path| self.reader.holds(dir, real);
        let modules = self.instances.iter().map(|instance| instance.placement.module.dir.as_path());
        holds(&self.root.boundary) || modules.dedup().any(holds)
    }

    /// Not if the user has said what is planned.
    fn may_files_be_made(&self) -> bool {
        self.scenario.basis != ScenarioBasis::Stated || self.scenario.run().is_some()
    }

    fn note_size(&self, path: &Path, size: usize) {
        self.count_data(path, size);
    }
}

fn not_at_hand() -> FileError {
    let text = "it reads a file that only the working folder of a real run may have";
    FileError::Unavailable(Reason::new(Cause::UnreadableFile, text))
}
