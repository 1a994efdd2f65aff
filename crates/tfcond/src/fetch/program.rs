//! Runs the user's own `terraform` or `tofu` on a generated file in a scratch folder.

mod get;
mod provider;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use itertools::Itertools;
use tfcond_analysis::Dialect;

pub(super) use self::get::Download;

/// Variables that are meant for the user's own configuration or repository. A Git hook has the
/// last ones set, and with them a clone would write to that repository.
const NOT_PASSED_ON: [&str; 9] = [
    "TF_CLI_ARGS",
    "TF_LOG",
    "TF_VAR_",
    "TF_WORKSPACE",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// Downloads run side by side, so none can ask for a password.
const NO_PROMPTS: [(&str, &str); 3] =
    [("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never"), ("SSH_ASKPASS_REQUIRE", "force")];

pub(super) struct Program {
    path: PathBuf,
    /// It starts there, since a version manager's shim chooses the release by the folder.
    root: PathBuf,
}

struct Transcript {
    has_succeeded: bool,
    output: String,
    /// Says how the program ended, if the program itself said nothing.
    errors: String,
}

impl Program {
    pub(super) fn find(dialect: Dialect, root: &Path) -> Result<Program> {
        let names = match dialect {
            Dialect::Terraform => ["terraform", "tofu"],
            Dialect::OpenTofu => ["tofu", "terraform"],
        };
        let path = names.iter().find_map(|name| which::which(name).ok()).context(
            "neither `terraform` nor `tofu` is on PATH; install one, since it does the downloading",
        )?;
        // The folder of a stack's unit is yet to be generated.
        let root = root.ancestors().find(|dir| dir.is_dir()).unwrap_or(root);
        Ok(Program { path: std::path::absolute(path)?, root: root.to_owned() })
    }

    fn furnish(&self, scratch: &Path, configuration: &str) -> Result<()> {
        fs::write(scratch.join("main.tf"), configuration)?;
        // tfenv and tofuenv look for these from the folder that `-chdir` names.
        for name in [".terraform-version", ".opentofu-version"] {
            let mut candidates = self.root.ancestors().map(|dir| dir.join(name));
            if let Some(file) = candidates.find(|file| file.is_file()) {
                fs::copy(file, scratch.join(name))?;
            }
        }
        Ok(())
    }

    fn run(&self, scratch: &Path, arguments: &[&str]) -> Result<Transcript> {
        let finished = (self.command(scratch).args(arguments).output())
            .with_context(|| format!("cannot run {}", self.path.display()))?;
        let output = String::from_utf8_lossy(&finished.stdout).into_owned();
        let mut errors = String::from_utf8_lossy(&finished.stderr).into_owned();
        if errors.trim().is_empty() {
            errors = format!("{} ended with {}\n{output}", self.path.display(), finished.status);
        }
        Ok(Transcript { has_succeeded: finished.status.success(), output, errors })
    }

    fn command(&self, scratch: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.arg([OsStr::new("-chdir="), scratch.as_os_str()].join(OsStr::new("")));
        command.current_dir(&self.root).stdin(Stdio::null());
        for (name, _) in env::vars_os() {
            if NOT_PASSED_ON.iter().any(|it| name.to_string_lossy().starts_with(it)) {
                command.env_remove(name);
            }
        }
        command.envs(NO_PROMPTS).env("TF_DATA_DIR", ".terraform").env("CHECKPOINT_DISABLE", "1");
        command
    }
}

/// A line for each paragraph of the program's errors, without its excerpts of the generated file.
fn readable(errors: &str) -> String {
    let start = errors.find("Error: ").unwrap_or(0);
    let paragraphs = errors[start..].split("\n\n");
    let of_cause = paragraphs.filter(|it| !it.trim_start().starts_with("on main.tf line"));
    let text = of_cause.map(|it| it.split_whitespace().join(" ")).join("\n");
    text.trim_start_matches("Error: ").trim_end().to_owned()
}
