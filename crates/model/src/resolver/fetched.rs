//! Finds a module in what `tfcond fetch` has downloaded.

use std::path::{Path, PathBuf};

use globset::Glob;
use itertools::Itertools;

use super::{Resolution, ResolvedModule, SourceError, SourceResolver};
use crate::module::local_path;
use crate::paths::join;
use crate::{ModuleCache, Package, System};

/// Where `init` installs the package of each call, under the call's name.
const INIT_FOLDER: &str = ".terraform/modules";

/// A folder in a package.
pub(super) enum PackageFolder {
    /// As in `//subdir`, from the module that the package's own source names.
    FromModule(String),
    FromTop(PathBuf),
}

impl SourceResolver<'_> {
    pub(super) fn fetched(&self, package: Package, folder: PackageFolder) -> Resolution {
        let Some(cache) = ModuleCache::find(self.reader) else {
            return Err(SourceError::NotInstalled(package));
        };
        let Some(record) = cache.record(self.reader, &package) else {
            return Err(SourceError::NotInstalled(package));
        };
        let top = cache.packages_dir().join(&record.folder);
        let dir = match folder {
            PackageFolder::FromModule(subdir) => {
                let names = record.subdir.split('/').chain(subdir.split('/'));
                names.fold(top.clone(), |dir, name| self.folder_matching(&dir, name))
            }
            PackageFolder::FromTop(path) => join(&top, path),
        };
        if !dir.starts_with(&top) || self.reader.list(&dir).is_err() {
            return Err(SourceError::NotInPackage(package));
        }
        // It may be empty, if the call is only there to have its package installed.
        let module = self.reader.module(&dir, self.dialect);
        Ok(ResolvedModule { module, is_installed: true, fetched: Some(package) })
    }

    /// To pin a library of modules in one place, teams call it once as `module "library"` and
    /// use local sources such as `./.terraform/modules/library/network`.
    pub(super) fn package_behind(&self, dir: &Path) -> Option<(Package, PackageFolder)> {
        let installed = init_folder_around(dir)?;
        let mut path = dir.strip_prefix(installed).ok()?.iter();
        let key = path.next()?.to_str()?;

        let mut module = self.reader.module(installed.ancestors().nth(2)?, self.dialect);
        let mut names = key.split('.');
        let last = names.next_back()?;
        for name in names {
            let dir = join(&module.dir, module.calls.get(name)?.local_source()?);
            module = self.reader.module(&dir, self.dialect);
        }
        let call = module.calls.get(last)?;
        let source = call.source.as_ref()?.value.as_text()?;
        if local_path(source).is_some() {
            return None;
        }
        let version = match &call.version {
            Some(version) => Some(version.value.as_text()?),
            None => None,
        };
        let (package, _subdir) = Package::parse(source, version);
        Some((package, PackageFolder::FromTop(path.collect())))
    }

    /// A `//subdir` may be a pattern, for an archive whose one folder has its version in the name.
    fn folder_matching(&self, dir: &Path, name: &str) -> PathBuf {
        if name.contains(['*', '['])
            && let Ok(pattern) = Glob::new(name)
            && let Ok(entries) = self.reader.list(dir)
        {
            let matcher = pattern.compile_matcher();
            let matches = entries.iter().filter(|it| it.is_dir && matcher.is_match(&it.name));
            if let Ok(only) = matches.exactly_one() {
                return dir.join(&only.name);
            }
        }
        join(dir, name)
    }
}

pub(crate) fn init_folder_around(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|it| it.ends_with(INIT_FOLDER))
}
