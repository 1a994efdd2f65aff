//! The modules that `tfcond fetch` has downloaded.
//!
//! A package never changes once it is in `packages`. A record in `index` says which package answers
//! a source and a version constraint. Both are renamed into place, so a reader needs no lock.

mod package;
mod redaction;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::package::{Package, digest};
use crate::System;

/// The binary gives it a value where the user has not.
pub const CACHE_DIR_VARIABLE: &str = "TFCOND_CACHE_DIR";

pub struct ModuleCache {
    pub dir: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CacheRecord {
    /// The name of the package's folder.
    pub folder: String,
    /// A registry may publish one folder of a larger package as the module.
    pub subdir: String,
    /// The one that the registry chose.
    pub version: Option<String>,
    /// In seconds since 1970.
    pub fetched_at: u64,
}

impl ModuleCache {
    pub fn find(system: &dyn System) -> Option<ModuleCache> {
        let dir = PathBuf::from(system.env(CACHE_DIR_VARIABLE)?);
        Some(ModuleCache { dir: dir.join("modules-v1") })
    }

    pub fn index_dir(&self) -> PathBuf {
        self.dir.join("index")
    }

    pub fn packages_dir(&self) -> PathBuf {
        self.dir.join("packages")
    }

    pub fn record_path(&self, package: &Package) -> PathBuf {
        self.index_dir().join(format!("{}.json", package.key()))
    }

    /// A damaged record, or one whose package is gone, counts as absent and is fetched again.
    pub fn record(&self, system: &dyn System, package: &Package) -> Option<CacheRecord> {
        let bytes = system.read(&self.record_path(package)).ok()?;
        let record: CacheRecord = serde_json::from_slice(&bytes).ok()?;
        system.list(&self.packages_dir().join(&record.folder)).ok()?;
        Some(record)
    }

    /// The folder of the package that holds `path`.
    pub fn package_around(system: &dyn System, path: &Path) -> Option<PathBuf> {
        let packages = ModuleCache::find(system)?.packages_dir();
        let folder = path.strip_prefix(&packages).ok()?.iter().next()?;
        Some(packages.join(folder))
    }
}
