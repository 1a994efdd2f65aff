//! What file functions may read.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_eval::{FileError, Format, Host, Outline, StepBudget};
use tfcond_value::{Cause, Reason};

use super::Evaluation;
use crate::layout::artefacts::why_made_later;
use crate::paths::join;
use crate::{Basis, MAX_FILE_BYTES, ModuleCache, Role, SourceFile, System};

/// How many more entries `fileset` may come to again, by way of links, than it comes to once.
/// Ends a loop of links.
const MOST_LISTED_AGAIN: usize = 5000;

impl Host for Evaluation<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let path = self.permitted(path)?;
        let bytes = self.reader.read(&path).map_err(|error| self.file_error(&path, error))?;
        self.count_data(&path, bytes.len());
        Ok(bytes)
    }

    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        let system = self.reader;
        let (mut files, mut visited, mut spare) =
            (Vec::new(), FxHashSet::default(), MOST_LISTED_AGAIN);
        let mut pending = vec![(self.permitted(dir)?, String::new(), 1)];
        while let Some((dir, prefix, depth)) = pending.pop() {
            let entries = system.list(&dir).map_err(|error| self.file_error(&dir, error))?;
            let real = system.canonicalize(&dir).map_err(file_error)?;
            self.count_data(&real, entries.len());
            if visited.insert(real) {
                spare += entries.len();
            } else {
                let endless = || {
                    Reason::new(
                        Cause::Runaway,
                        "links in the folder lead to the same files again and again",
                    )
                };
                spare = spare
                    .checked_sub(entries.len())
                    .ok_or_else(|| FileError::Unavailable(endless()))?;
            }
            for entry in entries.iter() {
                let name = format!("{prefix}{}", entry.name);
                if !entry.is_dir {
                    files.push(name);
                } else if max_depth.is_none_or(|max| depth < max) {
                    pending.push((self.permitted(dir.join(&entry.name))?, name + "/", depth + 1));
                }
            }
        }
        Ok(files)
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

/// A YAML or JSON file that the configuration decodes.
pub(crate) struct Document {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) outline: Outline,
}

impl Evaluation<'_> {
    pub(crate) fn document(&self, path: &str, format: Format) -> Option<Document> {
        let file = self.reader.file(&self.permitted(path).ok()?, Role::Data).ok()?;
        let outline = Outline::new(&file.text, format)?;
        Some(Document { file, outline })
    }

    /// A missing file is unknown if it may yet be made, unless the user has said what is planned.
    fn file_error(&self, path: &Path, error: io::Error) -> FileError {
        let is_strict = self.scenario.basis == Basis::Stated && self.scenario.run().is_none();
        if error.kind() == ErrorKind::NotFound
            && !is_strict
            && let Some(why) = why_made_later(self.reader, path)
        {
            let text = format!("it reads a file that may be made before a plan, since {why}");
            return FileError::Unavailable(Reason::new(Cause::UnreadableFile, text));
        }
        file_error(error)
    }

    /// The absolute path, if it and its links stay inside the repository or a module in use.
    fn permitted(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        let system = self.reader;
        let path = join(self.root_dir(), path);
        // Of a missing file, it is the nearest folder that exists which says where it would be.
        let real = path
            .ancestors()
            .find_map(|ancestor| system.canonicalize(ancestor).ok())
            .unwrap_or_default();
        let holds = |dir: &Path| {
            let package = ModuleCache::package_around(system, dir);
            let dir = package.as_deref().unwrap_or(dir);
            system.canonicalize(dir).is_ok_and(|dir| real.starts_with(dir))
        };
        let modules = self.instances.iter().map(|instance| instance.placement.module.dir.as_path());
        if holds(&self.root.boundary) || modules.dedup().any(holds) {
            return Ok(path);
        }
        let reason = Reason::new(Cause::UnreadableFile, "it reads a path outside the repository");
        Err(FileError::Unavailable(reason))
    }
}

fn file_error(error: io::Error) -> FileError {
    match error.kind() {
        ErrorKind::NotFound => FileError::NotFound,
        ErrorKind::InvalidInput | ErrorKind::IsADirectory | ErrorKind::NotADirectory => {
            FileError::NotAFile
        }
        ErrorKind::FileTooLarge => FileError::Unavailable(Reason::new(
            Cause::Limit,
            format!("it reads a file of over {} MB", MAX_FILE_BYTES >> 20),
        )),
        _ => FileError::Unavailable(Reason::new(
            Cause::UnreadableFile,
            format!("a file cannot be read ({error})"),
        )),
    }
}
