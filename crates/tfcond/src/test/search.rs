//! From the paths and filters on the command line to the test files that they name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tfcond_analysis::{Analysis, Role, System, paths};

use crate::selection::Selection;

#[derive(Default)]
pub(super) struct Tests {
    /// The folders that `terraform test` would be run in.
    pub(super) roots: BTreeSet<PathBuf>,
    /// The test files that are asked for, or folders of them.
    pub(super) paths: Vec<PathBuf>,
}

impl Tests {
    pub(super) fn find(selection: &Selection, filters: &[PathBuf]) -> Result<Tests> {
        let analysis = selection.analysis();
        let mut tests = Tests::default();
        for dir in &selection.dirs {
            tests.add_folder(selection, &analysis, dir)?;
        }
        for file in &selection.files {
            tests.add_file(selection, &analysis, file)?;
        }
        if filters.is_empty() {
            return Ok(tests);
        }
        let mut filtered = Tests::default();
        for filter in filters {
            let files = tests.matching(selection, filter);
            ensure!(!files.is_empty(), "--filter {} matches no test file", filter.display());
            files.iter().try_for_each(|file| filtered.add_file(selection, &analysis, file))?;
        }
        Ok(filtered)
    }

    fn add_folder(&mut self, selection: &Selection, analysis: &Analysis, dir: &Path) -> Result<()> {
        let walk = selection.disk.walk(dir);
        if let Some(folder) = walk.unreadable.first() {
            let name = selection.relative(folder);
            bail!("cannot look for tests in {name}; make it readable, or list it in .gitignore");
        }
        let files = walk.files.iter().filter(|file| Role::of(file) == Role::Test);
        self.roots.extend(files.filter_map(|file| analysis.root_of(file)));
        // Terraform runs its tests even if Git ignores them, or they are behind a link.
        if dir.join("tests").is_dir() && analysis.is_module(dir) {
            self.roots.insert(dir.to_owned());
        }
        self.paths.push(dir.to_owned());
        Ok(())
    }

    fn add_file(&mut self, selection: &Selection, analysis: &Analysis, file: &Path) -> Result<()> {
        let name = selection.relative(file);
        ensure!(
            Role::of(file) == Role::Test,
            "{name} is not a test file; name a .tftest.hcl file or a folder"
        );
        let root =
            analysis.root_of(file).with_context(|| format!("tfcond.toml excludes {name}"))?;
        let real_root = selection.real(&root);
        self.paths.extend(paths::moved(file, &root, &real_root));
        self.roots.insert(real_root);
        Ok(())
    }

    /// A filter starts from a root, as it does for Terraform, or from the working directory.
    fn matching(&self, selection: &Selection, filter: &Path) -> Vec<PathBuf> {
        let starts = self.roots.iter().chain([&selection.settings.working_dir]);
        let is_asked_for = |file: &PathBuf| self.paths.iter().any(|path| file.starts_with(path));
        let files = starts.map(|start| paths::join(start, filter));
        files.filter(|file| file.is_file() && is_asked_for(file)).collect()
    }
}
