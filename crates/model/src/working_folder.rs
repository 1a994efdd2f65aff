//! The folder that a wrapper, such as Terragrunt, puts together and then runs Terraform in.
//!
//! Nothing is copied. The module is made of the files where they are, so that diagnostics, hovers
//! and fixes are about what the user edits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::Dialect;

use crate::paths::{join, moved};
use crate::role::is_loaded_by;
use crate::{Diagnostic, Location, Module, Reader, Role, SourceFile, System};

#[derive(Default)]
pub struct WorkingFolder {
    /// The folder that is copied first. Relative paths start from it.
    pub module_dir: PathBuf,
    /// Its files replace those of the same name.
    pub own_dir: PathBuf,
    /// These are written last.
    pub generated: Vec<GeneratedFile>,
    /// Some files may be missing, which can declare and set anything.
    pub is_partial: bool,
    /// The wrapper says where the state is kept.
    pub has_backend: bool,
    pub downloads: Vec<Download>,
    /// Where an earlier run left what `init` installs.
    pub initialized_dir: Option<PathBuf>,
    /// The wrapper's own files, which say all this.
    pub instructions: Vec<Arc<SourceFile>>,
}

/// A folder that nobody edits.
#[derive(Clone)]
pub struct Download {
    pub dir: PathBuf,
    /// What asks for it.
    pub source: Location,
}

pub struct GeneratedFile {
    /// From the working folder.
    pub path: String,
    pub contents: Contents,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Contents {
    CopyOf(PathBuf),
    Text { text: SmolStr, writer: Location },
    Unknown,
}

impl WorkingFolder {
    /// What lies directly in it and has `role`, by name.
    pub(crate) fn files(&self, reader: &Reader, role: Role) -> BTreeMap<String, Contents> {
        let mut files = BTreeMap::new();
        for dir in [&self.module_dir, &self.own_dir] {
            for entry in reader.list(dir).unwrap_or_default().iter().filter(|it| it.has_role(role))
            {
                files.insert(entry.name.clone(), Contents::CopyOf(dir.join(&entry.name)));
            }
        }
        for GeneratedFile { path, contents } in &self.generated {
            if !path.contains('/') && Role::of(Path::new(path)) == role {
                files.insert(path.clone(), contents.clone());
            }
        }
        files
    }

    /// Where the file or folder that Terraform would find at `path` really is.
    pub fn real_path(&self, reader: &Reader, path: &Path) -> PathBuf {
        if let Some(Contents::CopyOf(original)) = self.generated_at(path) {
            return original.clone();
        }
        match moved(path, &self.module_dir, &self.own_dir) {
            Some(own) if reader.canonicalize(&own).is_ok() && reader.list(path).is_err() => own,
            _ => path.to_owned(),
        }
    }

    pub fn generated_at(&self, path: &Path) -> Option<&Contents> {
        let file = self.generated.iter().rfind(|it| join(&self.module_dir, &it.path) == path)?;
        Some(&file.contents)
    }

    pub fn download_around(&self, path: &Path) -> Option<&Download> {
        self.downloads.iter().find(|it| path.starts_with(&it.dir))
    }

    /// Working folders that come to the same files share their module.
    pub fn module(&self, reader: &Reader, dialect: Dialect) -> Arc<Module> {
        let mut files = self.files(reader, Role::Configuration);
        let names: Vec<String> = files.keys().cloned().collect();
        files.retain(|name, _| is_loaded_by(dialect, name, &names));

        let key = (self.module_dir.clone(), files.clone(), self.is_partial, dialect);
        reader.memoize(key, |outdated: Option<Arc<Module>>| {
            let earlier = outdated.unwrap_or_default();
            let is_partial = self.is_partial || files.values().any(|it| *it == Contents::Unknown);
            let files = files.iter().filter_map(|(name, it)| it.parse(reader, name)).collect();
            if is_partial {
                return Arc::new(Module::partial(&self.module_dir, files, dialect, &earlier));
            }
            Arc::new(Module::new(&self.module_dir, files, dialect, &earlier))
        })
    }
}

impl Contents {
    /// As a file called `name`. `None` if it is unknown.
    pub(crate) fn parse(
        &self,
        reader: &Reader,
        name: &str,
    ) -> Option<Result<Arc<SourceFile>, Diagnostic>> {
        let role = Role::of(Path::new(name));
        match self {
            Contents::CopyOf(path) => {
                Some(reader.file(path, role).map_err(|error| Diagnostic::unreadable(path, &error)))
            }
            Contents::Text { text, writer } => Some(Ok(reader.generated_file(name, text, writer))),
            Contents::Unknown => None,
        }
    }
}
