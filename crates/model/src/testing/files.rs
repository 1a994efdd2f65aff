//! Which test files belong to a module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::scenario::Discovery;
use crate::{Problem, Role, Scenario, Snapshot, SourceFile};

/// The folder of the module that a test file tests.
pub(crate) fn root_of(snapshot: &Snapshot, file: &Path) -> Option<PathBuf> {
    file.ancestors().skip(1).find(|dir| snapshot.is_module(dir)).map(Path::to_owned)
}

impl Discovery<'_> {
    /// Each test file, with the inputs that its runs start from.
    pub(crate) fn test_files(&mut self, default: &Scenario) -> Vec<(Arc<SourceFile>, Scenario)> {
        let mut files = Vec::new();
        for dir in [self.module.dir.clone(), self.module.dir.join("tests")] {
            let names = self.reader.snapshot.file_names(&dir, Role::Test, self.release.dialect);
            let paths = names.into_iter().map(|name| dir.join(name));
            for path in paths.filter(|path| !self.project.excludes(path)) {
                let mut base = default.clone();
                if dir != self.module.dir {
                    self.add_automatic(&mut base, &dir);
                }
                match self.reader.file(&path, Role::Test) {
                    Ok(file) => files.push((file, base)),
                    Err(error) => self.problems.push(Problem::unreadable(&path, &error)),
                }
            }
        }
        files
    }
}
