//! How functions such as `file` and `fileset` get at files.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfcond_eval::{FileError, Format, Outline};
use tfcond_value::{Cause, Reason};

use crate::artefacts::why_made_later;
use crate::paths::as_listed;
use crate::{MAX_FILE_BYTES, ModuleCache, Reader, Role, SourceFile, System};

/// How many more entries `fileset` may come to again, by way of links, than it comes to once.
/// Ends a loop of links.
const MOST_LISTED_AGAIN: usize = 5000;

/// A YAML or JSON file that the configuration decodes.
pub struct Document {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) outline: Outline,
}

pub trait FileAccess {
    fn reader(&self) -> &Reader<'_>;

    /// Where a path that the configuration wrote leads.
    fn absolute(&self, path: &Path) -> PathBuf;

    /// Whether a path without links in it may be read.
    fn is_within_bounds(&self, real: &Path) -> bool;

    /// Whether a missing file may be made before a plan.
    fn may_files_be_made(&self) -> bool;

    /// Is told the bytes of each file that is read, and the entries of each folder.
    fn note_size(&self, path: &Path, size: usize);

    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let path = self.permitted(path)?;
        let bytes = self.reader().read(&path).map_err(|error| self.file_error(&path, error))?;
        if self.reader().is_encrypted(&path) {
            let reason = Reason::new(Cause::UnreadableFile, "it reads a file that is encrypted");
            return Err(FileError::Unavailable(reason));
        }
        self.note_size(&path, bytes.len());
        Ok(bytes)
    }

    fn list_files(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        let system = self.reader();
        let (mut files, mut visited, mut spare) =
            (Vec::new(), FxHashSet::default(), MOST_LISTED_AGAIN);
        let mut pending = vec![(self.permitted(dir)?, String::new(), 1)];
        while let Some((dir, prefix, depth)) = pending.pop() {
            let entries = system.list(&dir).map_err(|error| self.file_error(&dir, error))?;
            let real = system.canonicalize(&dir).map_err(file_error)?;
            self.note_size(&real, entries.len());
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

    fn document(&self, path: &str, format: Format) -> Option<Document> {
        let path = as_listed(self.reader(), &self.permitted(path).ok()?);
        let file = self.reader().file(&path, Role::Data).ok()?;
        let outline = Outline::new(&file.text, format)?;
        Some(Document { file, outline })
    }

    /// A missing file is unknown if it may yet be made.
    fn file_error(&self, path: &Path, error: io::Error) -> FileError {
        if error.kind() == ErrorKind::NotFound
            && self.may_files_be_made()
            && let Some(why) = why_made_later(self.reader(), path)
        {
            let text = format!("it reads a file that may be made before a plan, since {why}");
            return FileError::Unavailable(Reason::new(Cause::UnreadableFile, text));
        }
        file_error(error)
    }

    /// The absolute path, if it and its links stay within bounds.
    fn permitted(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        let system = self.reader();
        let path = self.absolute(path.as_ref());
        // Of a missing file, it is the nearest folder that exists which says where it would be.
        let real = path
            .ancestors()
            .find_map(|ancestor| system.canonicalize(ancestor).ok())
            .unwrap_or_default();
        if self.is_within_bounds(&real) {
            return Ok(path);
        }
        let reason = Reason::new(Cause::UnreadableFile, "it reads a path outside the repository");
        Err(FileError::Unavailable(reason))
    }
}

impl Reader<'_> {
    /// Whether `real`, which has no links in it, is in `dir` or in the fetched package around that.
    pub fn holds(&self, dir: &Path, real: &Path) -> bool {
        let package = ModuleCache::package_around(self, dir);
        let dir = package.as_deref().unwrap_or(dir);
        self.canonicalize(dir).is_ok_and(|dir| real.starts_with(dir))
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
