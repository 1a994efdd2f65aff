//! Finds the folder that a wrapper's own `source` names. It need not hold a module.

use std::path::{Path, PathBuf};

use tfcond_eval::Dialect;

use super::fetched::PackageFolder;
use super::{SourceError, SourceResolver};
use crate::artefacts::why_made_later;
use crate::{ModuleCache, Package, Reader, System};

pub struct SourceFolder {
    pub dir: PathBuf,
    /// The top of the download that holds it.
    pub package_dir: Option<PathBuf>,
}

impl SourceFolder {
    pub fn local(reader: &Reader, dir: &Path) -> Result<SourceFolder, SourceError> {
        if reader.list(dir).is_ok() {
            return Ok(SourceFolder { dir: dir.to_owned(), package_dir: None });
        }
        Err(why_made_later(reader, dir).map_or(SourceError::NoSuchFolder, SourceError::NotMadeYet))
    }

    pub fn fetched(
        reader: &Reader,
        package: Package,
        subdir: String,
    ) -> Result<SourceFolder, SourceError> {
        let resolver = SourceResolver { reader, dialect: Dialect::Terraform, init: None };
        let dir = resolver.fetched(package, PackageFolder::FromModule(subdir))?.module.dir.clone();
        Ok(SourceFolder { package_dir: ModuleCache::package_around(reader, &dir), dir })
    }
}
