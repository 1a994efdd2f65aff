//! The outside world, as the model sees it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// Larger files are not read.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_STATE_BYTES: u64 = 128 << 20;

/// The most that a [`System`] reads of a file, which is more if its name may be that of a state.
pub fn max_bytes_of(path: &Path) -> u64 {
    match path.extension() {
        Some(extension) if extension == "tfstate" || extension == "json" => MAX_STATE_BYTES,
        _ => MAX_FILE_BYTES,
    }
}

/// Files, environment and clock. Every path is absolute, with no `.` or `..` in it.
pub trait System: Send + Sync {
    /// Fails with `InvalidInput` for anything but a regular file, and with `FileTooLarge` past
    /// [`max_bytes_of`] the file.
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>>;

    /// The files and folders directly in `dir`, sorted by name. A link counts as its target.
    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>>;

    fn walk(&self, dir: &Path) -> Walk;

    /// The path with its links resolved.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    fn env(&self, name: &str) -> Option<String>;

    fn now(&self) -> SystemTime;
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DirEntry {
    pub name: String,
    pub is_dir: bool,
}

/// What lies at any depth under a folder, without what is hidden or what Git ignores.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Walk {
    /// Sorted. A link counts as a file, and is not followed.
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub unreadable: Vec<PathBuf>,
    /// The folders and the files of rules on which the result depends.
    pub consulted: Vec<PathBuf>,
}

/// How the files differ from those of an earlier reader.
#[derive(Debug, Clone, Default)]
pub struct Changes {
    /// Files that exist before and after, with other contents.
    pub edited: Vec<PathBuf>,
    /// A file or folder was created, deleted or renamed, so any path may have changed.
    pub rearranged: bool,
}

/// A system with no disk behind it.
#[derive(Debug, Clone, Default)]
pub struct MemorySystem {
    pub files: BTreeMap<PathBuf, Arc<[u8]>>,
    pub env: BTreeMap<String, String>,
}

impl MemorySystem {
    pub fn write(&mut self, path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) {
        self.files.insert(path.into(), contents.as_ref().into());
    }

    fn relative_paths<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.files.keys().filter_map(move |path| path.strip_prefix(dir).ok())
    }
}

impl System for MemorySystem {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.canonicalize(path)?;
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::InvalidInput.into())
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        self.canonicalize(dir)?;
        if self.files.contains_key(dir) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let entry = |path: &Path| {
            let name = path.iter().next()?.to_string_lossy().into_owned();
            Some(DirEntry { name, is_dir: path.iter().count() > 1 })
        };
        let mut entries: Vec<DirEntry> = self.relative_paths(dir).filter_map(entry).collect();
        entries.dedup();
        Ok(entries.into())
    }

    fn walk(&self, dir: &Path) -> Walk {
        let is_visible =
            |path: &&Path| path.iter().all(|name| !name.to_string_lossy().starts_with('.'));
        let files = self.relative_paths(dir).filter(is_visible).map(|path| dir.join(path));
        Walk { files: files.collect(), ..Walk::default() }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.relative_paths(path)
            .next()
            .map(|_| path.to_owned())
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}
