//! Which program, and which release of it, a root module is judged for.

use std::path::Path;

use tfcond_eval::{Dialect, Release};

use crate::role::is_opentofu;
use crate::{Initialized, Module, Problem, Project, Reader, Role};

/// Also reports the settings that name no release.
pub(crate) fn detect(
    reader: &Reader,
    dir: &Path,
    project: &Project,
    initialized: &Initialized,
    _problems: &mut Vec<Problem>,
) -> Release {
    let has_opentofu_tests = [dir.to_owned(), dir.join("tests")].iter().any(|dir| {
        let names = reader.snapshot.file_names(dir, Role::Test, Dialect::OpenTofu);
        names.iter().any(|name| is_opentofu(name))
    });
    let is_opentofu = reader.module(dir, Dialect::OpenTofu).is_opentofu
        || initialized.is_opentofu
        || has_opentofu_tests;
    let detected = if is_opentofu { Dialect::OpenTofu } else { Dialect::Terraform };
    Release::newest(project.dialect.unwrap_or(detected))
}

impl Module {
    /// What is wrong whatever the inputs are, if `release` loads the module.
    pub fn problems_in(&self, _release: Release) -> Vec<Problem> {
        self.problems.clone()
    }
}
