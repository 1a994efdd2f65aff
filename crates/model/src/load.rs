//! Parsed files and modules, each made once for as long as its text stays the same.

mod json_schema;

use std::io;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::Block;

use crate::role::{TofuFiles, is_loaded_by, is_opentofu};
use crate::{
    Caveat, Diagnostic, Located, Location, Module, Reader, Role, SourceFile, System, artefacts,
};

impl SourceFile {
    /// The file that `text` would be if it were written to `path`.
    pub fn draft(path: &Path, role: Role, text: &str) -> Arc<SourceFile> {
        Arc::new(SourceFile::new(path.into(), role, text.as_bytes(), json_schema::of(role), None))
    }
}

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

    /// A file that is nowhere on disk. Its path is `name` under that of the file that writes it.
    pub(crate) fn generated_file(
        &self,
        name: &str,
        text: &SmolStr,
        writer: &Location,
    ) -> Arc<SourceFile> {
        self.memoize((name.to_owned(), text.clone(), writer.clone()), |_| {
            // It holds on to the writer's file, so it must not outlive that.
            _ = self.read(&writer.file.path);
            let path = writer.file.path.join(name);
            let role = match Role::of(&path) {
                Role::Configuration => Role::Configuration,
                _ => Role::Variables,
            };
            let schema = json_schema::of(role);
            let mut file = SourceFile::new(path.into(), role, text.as_bytes(), schema, None);
            file.writer = Some(writer.clone());
            Arc::new(file)
        })
    }

    /// The module that `dialect` makes of the files in `dir`.
    pub fn module(&self, dir: &Path, dialect: Dialect) -> Arc<Module> {
        self.memoize((dir.to_owned(), dialect), |outdated: Option<Arc<Module>>| {
            let names = self.file_names(dir, Role::Configuration, dialect);
            let load = |reader: &Reader, name: &String| {
                let path = dir.join(name);
                if reader.is_encrypted(&path) {
                    return Err(Diagnostic::encrypted(&path));
                }
                reader
                    .file(&path, Role::Configuration)
                    .map_err(|error| Diagnostic::unreadable(&path, &error))
            };
            // After an edit, all files but one are parsed already.
            let files = match outdated {
                Some(_) => names.iter().map(|name| load(self, name)).collect(),
                None => self.in_parallel(&names, load),
            };
            let mut module = Module::new(dir, files, dialect, &outdated.unwrap_or_default());
            allow_for_generated_file(self, &mut module);
            Arc::new(module)
        })
    }

    /// The module in `dir`, where it is not known which program it is for. OpenTofu loads the most,
    /// but where that comes to the same, most roots have Terraform's at hand anyway.
    pub fn likely_module(&self, dir: &Path) -> Arc<Module> {
        let is_same = TofuFiles::among(&self.list(dir).unwrap_or_default(), Role::Configuration)
            != TofuFiles::Lone
            && self.has_only_settings_for_opentofu(dir);
        self.module(dir, if is_same { Dialect::Terraform } else { Dialect::OpenTofu })
    }

    /// As when `versions.tofu` only gives OpenTofu its own `required_version`.
    pub(crate) fn has_only_settings_for_opentofu(&self, dir: &Path) -> bool {
        let entries = self.list(dir).unwrap_or_default();
        let own =
            entries.iter().filter(|it| is_opentofu(&it.name) && it.has_role(Role::Configuration));
        let mut files =
            own.filter_map(|it| self.file(&dir.join(&it.name), Role::Configuration).ok());
        let is_settings =
            |block: Located<Block>| matches!(&*block.kind.text, "terraform" | "language");
        files.all(|file| file.blocks().all(is_settings))
    }

    /// Whether `dir` holds any configuration file.
    pub fn is_module(&self, dir: &Path) -> bool {
        self.list(dir)
            .is_ok_and(|entries| entries.iter().any(|it| it.has_role(Role::Configuration)))
    }

    /// Whether `dir` holds a module, or a file of a wrapper that may bring one.
    pub(crate) fn may_be_root(&self, dir: &Path) -> bool {
        let entries = self.list(dir).unwrap_or_default();
        entries.iter().any(|it| it.has_role(Role::Configuration) || it.has_role(Role::Wrapper))
    }

    /// The sorted names of the files in `dir` that have `role`, and that `dialect` would load.
    pub(crate) fn file_names(&self, dir: &Path, role: Role, dialect: Dialect) -> Vec<String> {
        let entries = self.list(dir).unwrap_or_default();
        let names: Vec<String> =
            entries.iter().filter(|it| it.has_role(role)).map(|it| it.name.clone()).collect();
        names.iter().filter(|name| is_loaded_by(dialect, name, &names)).cloned().collect()
    }
}

/// A name that nothing declares may be declared in a file that a script writes before a plan.
fn allow_for_generated_file(reader: &Reader, module: &mut Module) {
    let mut strangers = module.problems.iter_mut().filter(|it| it.is_about_stranger()).peekable();
    if strangers.peek().is_some()
        && let Some(name) = artefacts::missing_configuration(reader, &module.dir)
    {
        for problem in strangers {
            problem.caveats.push(Caveat::MayBeSupplied);
            problem.add_line(&format!("It may be in {name}, which a script writes."));
        }
    }
}
