//! The real files, environment and clock.

mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;
use std::{env, fs, io};

use etcetera::BaseStrategy;
use itertools::Itertools;
use tfcond_analysis::paths::{self, Links};
use tfcond_analysis::{DirEntry, System, Walk};
use tfcond_model::{CACHE_DIR_VARIABLE, max_bytes_of};

#[derive(Default)]
pub(crate) struct Disk {
    /// Is told of each file that is read.
    pub(crate) links: Option<Arc<Links>>,
}

impl System for Disk {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        if let Some(links) = &self.links {
            links.note(path);
        }
        // Checked before opening, which on a named pipe would wait for a writer.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let limit = max_bytes_of(path);
        if metadata.len() > limit {
            let message = format!("larger than the limit of {} MB", limit >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(fs::read(path)?.into())
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        let entries = fs::read_dir(dir)?.map(|entry| {
            let entry = entry?;
            let kind = entry.file_type()?;
            let is_dir = kind.is_dir() || kind.is_symlink() && entry.path().is_dir();
            // A name that is not Unicode is kept, so that the failure to read it gets reported.
            Ok(DirEntry { name: entry.file_name().to_string_lossy().into_owned(), is_dir })
        });
        entries.process_results(|entries| entries.sorted().collect())
    }

    fn walk(&self, dir: &Path) -> Walk {
        walk::walk(self, dir)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let real = fs::canonicalize(path)?;
        Ok(real.to_str().and_then(paths::without_verbatim_prefix).map_or(real, PathBuf::from))
    }

    fn env(&self, name: &str) -> Option<String> {
        if name == CACHE_DIR_VARIABLE {
            return CACHE_DIR.clone();
        }
        env::var(name).ok()
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

/// With its links resolved, so that a file in it has one name.
static CACHE_DIR: LazyLock<Option<String>> = LazyLock::new(|| {
    let dir = match env::var_os(CACHE_DIR_VARIABLE) {
        Some(dir) if !dir.is_empty() => paths::join(&env::current_dir().ok()?, dir),
        _ => etcetera::choose_base_strategy().ok()?.cache_dir().join("tfcond"),
    };
    paths::real(&Disk::default(), &dir).into_os_string().into_string().ok()
});
