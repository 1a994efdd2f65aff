//! Modules with mocked tests, one in each folder of the one that `TFCOND_SUITES` names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;

use crate::client::binary;
use crate::folder::Folder;
use crate::timing::{Samples, timed};
use crate::{program, real};

/// Sorted, and none if the variable is not set.
pub(crate) fn all() -> Vec<PathBuf> {
    let Some(folder) = env::var_os("TFCOND_SUITES") else { return Vec::new() };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    // The comparison with Terraform keeps its answers in a hidden folder there.
    let is_hidden = |path: &Path| path.file_name().unwrap().to_string_lossy().starts_with('.');
    paths.filter(|path| path.is_dir() && !is_hidden(path)).sorted().collect()
}

/// A copy of a suite, for which `terraform init` and `tfcond fetch` have run.
pub(crate) struct Suite {
    module: Folder,
    cache: Folder,
}

pub(crate) struct Timing {
    /// The median.
    pub(crate) milliseconds: f64,
    /// The last line, such as `Success! 3 passed, 0 failed.`
    pub(crate) totals: String,
}

impl Suite {
    pub(crate) fn prepare(source: &Path) -> Suite {
        let suite = Suite { module: Folder::with(&[]), cache: Folder::with(&[]) };
        real::copy(source, &suite.module.root);
        let init = program::run("terraform", &suite.module.root, &["init", "-backend=false"]);
        for output in [init, suite.tfcond("fetch").output().unwrap()] {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        suite
    }

    pub(crate) fn time_tfcond(&self) -> Timing {
        self.time(21, self.tfcond("test"))
    }

    /// With no network, so that a provider that a test forgot to mock reaches nothing.
    pub(crate) fn time_terraform(&self) -> Timing {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--net", "terraform", "test", "-no-color"]);
        command.env("CHECKPOINT_DISABLE", "1");
        self.time(3, command)
    }

    fn tfcond(&self, subcommand: &str) -> Command {
        let mut command = Command::new(binary());
        command.arg(subcommand).env("TFCOND_CACHE_DIR", &self.cache.root);
        command.current_dir(&self.module.root);
        command
    }

    fn time(&self, count: usize, mut command: Command) -> Timing {
        command.current_dir(&self.module.root);
        let mut totals = String::new();
        let mut run = || {
            let output = command.output().unwrap();
            let stdout = String::from_utf8_lossy(&output.stdout);
            totals = stdout.lines().last().unwrap_or_default().to_owned();
            assert!(totals.contains(" passed, "), "{}", String::from_utf8_lossy(&output.stderr));
        };
        Timing { milliseconds: Samples::take(count, || timed(&mut run)).median(), totals }
    }
}
