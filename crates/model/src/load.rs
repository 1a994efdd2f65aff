//! Parsed files and modules, each made once for as long as its text stays the same.

mod json_schema;

use std::io;
use std::path::Path;
use std::sync::Arc;

use tfcond_eval::Dialect;

use crate::role::{is_opentofu, opentofu_twin};
use crate::{Diagnostic, Module, Reader, Role, SourceFile, System};

impl Reader<'_> {
    pub fn file(&self, path: &Path, role: Role) -> io::Result<Arc<SourceFile>> {
        let parse = |outdated: Option<Option<Arc<SourceFile>>>| {
            let (bytes, schema) = (self.read(path).ok()?, json_schema::of(role));
            Some(Arc::new(SourceFile::new(
                path.into(),
                role,
                &bytes,
                schema,
                outdated.flatten().as_deref(),
            )))
        };
        match self.memoize((path.to_owned(), role), parse) {
            Some(file) => Ok(file),
            None => Err(self.read(path).err().unwrap_or_else(|| io::ErrorKind::Interrupted.into())),
        }
    }

    /// The module that `dialect` makes of the files in `dir`.
    pub(crate) fn module(&self, dir: &Path, dialect: Dialect) -> Arc<Module> {
        self.memoize((dir.to_owned(), dialect), |outdated: Option<Arc<Module>>| {
            let names = self.file_names(dir, Role::Configuration, dialect);
            let load = |reader: &Reader, name: &String| {
                let path = dir.join(name);
                reader
                    .file(&path, Role::Configuration)
                    .map_err(|error| Diagnostic::unreadable(&path, &error))
            };
            // After an edit, all files but one are parsed already.
            let files = match outdated {
                Some(_) => names.iter().map(|name| load(self, name)).collect(),
                None => self.in_parallel(&names, load),
            };
            Arc::new(Module::new(dir, files, dialect))
        })
    }

    /// Whether `dir` holds any configuration file.
    pub fn is_module(&self, dir: &Path) -> bool {
        self.list(dir)
            .is_ok_and(|entries| entries.iter().any(|it| it.has_role(Role::Configuration)))
    }

    /// The sorted names of the files in `dir` that have `role`, and that `dialect` would load.
    pub(crate) fn file_names(&self, dir: &Path, role: Role, dialect: Dialect) -> Vec<String> {
        let entries = self.list(dir).unwrap_or_default();
        let names: Vec<&String> =
            entries.iter().filter(|it| it.has_role(role)).map(|it| &it.name).collect();
        let is_loaded = |name: &&String| match dialect {
            Dialect::Terraform => !is_opentofu(name),
            Dialect::OpenTofu => opentofu_twin(name).is_none_or(|twin| !names.contains(&&twin)),
        };
        names.iter().copied().filter(is_loaded).cloned().collect()
    }
}
