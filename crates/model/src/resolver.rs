//! Finds the module that a `source` names, or says why it cannot be had.

mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::Dialect;

pub(crate) use self::tree::{CallTree, Follow};
use crate::module::local_path;
use crate::paths::{join, real};
use crate::version::meets;
use crate::{InitState, Module, Reader, System, Version};

#[derive(Clone, Copy)]
pub(crate) struct SourceResolver<'a> {
    pub(crate) reader: &'a Reader<'a>,
    pub(crate) dialect: Dialect,
    /// `None` where no installed module can be meant.
    pub(crate) init: Option<&'a InitState>,
}

/// What a `module` block asks for.
pub(crate) struct ModuleRequest<'a> {
    /// The folder of the calling module.
    pub(crate) from: &'a Path,
    /// The names of the calls from the root down to this one, joined with dots.
    pub(crate) key: &'a str,
    pub(crate) source: &'a str,
    pub(crate) version: Option<&'a str>,
}

pub(crate) struct ResolvedModule {
    pub(crate) module: Arc<Module>,
    /// It was fetched, so the user does not edit it.
    pub(crate) is_installed: bool,
}

#[derive(Debug)]
pub enum SourceError {
    NotInstalled {
        source: String,
        version: Option<String>,
    },
    /// The call no longer allows the installed version, whose rules may differ.
    Outdated {
        dir: PathBuf,
        installed: Version,
    },
    NoSuchFolder,
    NoFiles {
        dir: PathBuf,
    },
}

impl SourceResolver<'_> {
    pub(crate) fn resolve(&self, request: &ModuleRequest) -> Result<ResolvedModule, SourceError> {
        let (dir, is_installed) = match local_path(request.source) {
            Some(path) => (self.local_dir(request, &path), false),
            None => (self.installed_dir(request)?, true),
        };
        let module = self.reader.module(&dir, self.dialect);
        if !module.files.is_empty() {
            return Ok(ResolvedModule { module, is_installed });
        }
        if !is_installed && self.reader.list(&dir).is_err() {
            return Err(SourceError::NoSuchFolder);
        }
        Err(SourceError::NoFiles { dir })
    }

    /// The module that a test run names in place of the one in `dir`.
    pub(crate) fn resolve_for_run(
        &self,
        dir: &Path,
        source: &str,
    ) -> Result<ResolvedModule, SourceError> {
        // The manifest lists a run's module under a key of its own making.
        let resolver = SourceResolver { init: None, ..*self };
        resolver.resolve(&ModuleRequest { from: dir, key: "", source, version: None })
    }

    /// Terraform resolves the links in a called module's folder, so `..` leaves the real one.
    fn local_dir(&self, request: &ModuleRequest, path: &str) -> PathBuf {
        let is_from_child = request.key.contains('.');
        if is_from_child && path.starts_with("../") {
            return join(&real(self.reader, request.from), path);
        }
        join(request.from, path)
    }

    fn installed_dir(&self, request: &ModuleRequest) -> Result<PathBuf, SourceError> {
        let &ModuleRequest { key, source, version, .. } = request;
        let Some(module) = self.init.and_then(|init| init.module(key, source)) else {
            let (source, version) = (source.to_owned(), version.map(str::to_owned));
            return Err(SourceError::NotInstalled { source, version });
        };
        if let (Some(installed), Some(wanted)) = (module.version(), version)
            && !meets(installed, wanted)
        {
            return Err(SourceError::Outdated { dir: module.dir.clone(), installed });
        }
        Ok(module.dir.clone())
    }
}
