//! The real files, environment and clock.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fs, io};

use ignore::WalkBuilder;
use itertools::Itertools;
use tfcond_analysis::{Entry, MAX_FILE_BYTES, System};

pub(crate) struct Disk;

impl System for Disk {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        // Checked before opening, which on a named pipe would wait for a writer.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            let message = format!("larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(fs::read(path)?.into())
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[Entry]>> {
        let entries = fs::read_dir(dir)?.flatten().filter_map(|entry| {
            let kind = entry.file_type().ok()?;
            let is_dir = kind.is_dir() || kind.is_symlink() && entry.path().is_dir();
            Some(Entry { name: entry.file_name().into_string().ok()?, is_dir })
        });
        Ok(entries.sorted().collect())
    }

    fn walk(&self, dir: &Path) -> Vec<PathBuf> {
        let entries = WalkBuilder::new(dir)
            .ignore(false)
            .git_global(false)
            .require_git(false)
            .build()
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        files.map(ignore::DirEntry::into_path).sorted().collect()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        env::var(name).ok()
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}
