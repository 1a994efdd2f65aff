//! Finds the module that a `source` names, or says why it cannot be had.

mod error;
mod fetched;
mod tree;
mod wrapped;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::Dialect;
use tfcond_syntax::Block;

pub use self::error::SourceError;
use self::fetched::PackageFolder;
pub(crate) use self::fetched::init_folder_around;
pub(crate) use self::tree::{CallTree, Follow};
pub use self::wrapped::SourceFolder;
use crate::artefacts::why_made_later;
use crate::module::local_path;
use crate::paths::{as_listed, join, real};
use crate::version::meets;
use crate::{InitState, Module, Package, Reader, System};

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

#[derive(Clone)]
pub(crate) struct ResolvedModule {
    pub(crate) module: Arc<Module>,
    /// It was fetched, so the user does not edit it.
    pub(crate) is_installed: bool,
    /// The package that holds it, if it is in the cache of `tfcond fetch`.
    pub(crate) fetched: Option<Package>,
}

/// All that decides where a local source leads, apart from the files.
#[derive(PartialEq, Eq, Hash)]
struct LocalSource {
    /// Quicker to hash than a path.
    from: OsString,
    path: String,
    leaves_real_folder: bool,
    dialect: Dialect,
}

pub(crate) type Resolution = Result<ResolvedModule, SourceError>;

impl SourceResolver<'_> {
    pub(crate) fn resolve(&self, request: &ModuleRequest) -> Resolution {
        match local_path(request.source) {
            Some(path) => self.local(request, path),
            None => self.remote(request),
        }
    }

    /// The module that a test run's `module` block names in place of the one in `dir`. `None` if it
    /// has no source.
    pub(crate) fn resolve_for_run(&self, dir: &Path, block: &Block) -> Option<Resolution> {
        let text = |name| block.body.attribute(name)?.value.as_text();
        let (source, version) = (text("source")?, text("version"));
        // The manifest lists a run's module under a key of its own making.
        let resolver = SourceResolver { init: None, ..*self };
        Some(resolver.resolve(&ModuleRequest { from: dir, key: "", source, version }))
    }

    /// A root may have thousands of calls of one module, and each scenario resolves them all.
    fn local(&self, request: &ModuleRequest, path: String) -> Resolution {
        // Terraform resolves the links in a called module's folder, so `..` leaves the real one.
        let leaves_real_folder = request.key.contains('.') && path.starts_with("../");
        let (from, dialect) = (request.from.into(), self.dialect);
        let key = LocalSource { from, path: path.clone(), leaves_real_folder, dialect };
        self.reader.memoize(key, |_| {
            let from =
                if leaves_real_folder { &real(self.reader, request.from) } else { request.from };
            self.in_folder(as_listed(self.reader, &join(from, path)))
        })
    }

    fn in_folder(&self, dir: PathBuf) -> Resolution {
        let module = self.reader.module(&dir, self.dialect);
        if !module.files.is_empty() {
            let is_installed = init_folder_around(&dir).is_some();
            return Ok(ResolvedModule { module, is_installed, fetched: None });
        }
        if self.reader.list(&dir).is_ok() {
            return Err(SourceError::NoFiles { dir });
        }
        if let Some((package, folder)) = self.package_behind(&dir) {
            return self.fetched(package, folder);
        }
        match why_made_later(self.reader, &dir) {
            Some(why) => Err(SourceError::NotMadeYet(why)),
            None => Err(SourceError::NoSuchFolder),
        }
    }

    /// What `init` installed comes first, since that is what a plan here would use.
    fn remote(&self, request: &ModuleRequest) -> Resolution {
        let &ModuleRequest { key, source, version, .. } = request;
        let mut outdated = None;
        if let Some(listed) = self.init.and_then(|init| init.module(key, source))
            && self.reader.list(&listed.dir).is_ok()
        {
            match (listed.version(), version) {
                (Some(installed), Some(wanted)) if !meets(installed, wanted) => {
                    outdated = Some((listed.dir.clone(), installed));
                }
                _ => {
                    let module = self.reader.module(&listed.dir, self.dialect);
                    return Ok(ResolvedModule { module, is_installed: true, fetched: None });
                }
            }
        }
        let (package, subdir) = Package::parse(source, version);
        match (self.fetched(package, PackageFolder::FromModule(subdir)), outdated) {
            (Err(SourceError::NotInstalled(package)), Some((dir, installed))) => {
                Err(SourceError::Outdated { package, dir, installed })
            }
            (resolution, _) => resolution,
        }
    }
}

/// The package that it took from the cache, or looked for there.
pub(crate) fn package_of(resolution: &Resolution) -> Option<&Package> {
    match resolution {
        Ok(resolved) => resolved.fetched.as_ref(),
        Err(error) => error.package(),
    }
}
