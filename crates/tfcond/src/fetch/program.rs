//! Has the user's own `terraform` or `tofu` download packages.
//!
//! `get` also loads each module and downloads all that it calls, and fails on one that this release
//! does not accept. So it is asked for a folder that no package has. It then stops right after the
//! download, and what it prints tells how far it came.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use itertools::Itertools;
use tempfile::TempDir;
use tfcond_analysis::Dialect;
use tfcond_model::Package;
use tfcond_value::Quoted;

const ABSENT_FOLDER: &str = "tfcond-absent";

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

/// A finished run of `get`. Its files go when it is dropped.
pub(super) struct Attempt {
    scratch: TempDir,
    progress: String,
    errors: String,
}

pub(super) struct Download {
    pub(super) dir: PathBuf,
    /// Where the source's own module is in `dir`.
    pub(super) subdir: String,
    pub(super) version: Option<String>,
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

    pub(super) fn get(&self, scratch: TempDir, packages: &[Package]) -> Result<Attempt> {
        let blocks = packages.iter().enumerate().map(|(index, it)| module_block(index, it));
        fs::write(scratch.path().join("main.tf"), blocks.collect::<String>())?;
        // tfenv and tofuenv look for these from the folder that `-chdir` names.
        for name in [".terraform-version", ".opentofu-version"] {
            let mut candidates = self.root.ancestors().map(|dir| dir.join(name));
            if let Some(file) = candidates.find(|file| file.is_file()) {
                fs::copy(file, scratch.path().join(name))?;
            }
        }

        let output = (self.command(scratch.path()).output())
            .with_context(|| format!("cannot run {}", self.path.display()))?;
        let progress = String::from_utf8_lossy(&output.stdout).into_owned();
        let mut errors = String::from_utf8_lossy(&output.stderr).into_owned();
        if errors.trim().is_empty() {
            errors = format!("{} ended with {}\n{progress}", self.path.display(), output.status);
        }
        Ok(Attempt { scratch, progress, errors })
    }

    fn command(&self, scratch: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.arg([OsStr::new("-chdir="), scratch.as_os_str()].join(OsStr::new("")));
        command.args(["get", "-no-color"]).current_dir(&self.root).stdin(Stdio::null());
        for (name, _) in env::vars_os() {
            if NOT_PASSED_ON.iter().any(|it| name.to_string_lossy().starts_with(it)) {
                command.env_remove(name);
            }
        }
        command.envs(NO_PROMPTS).env("TF_DATA_DIR", ".terraform").env("CHECKPOINT_DISABLE", "1");
        command
    }
}

impl Attempt {
    /// `None` unless the package with this index is all there. A failed clone leaves files too.
    pub(super) fn download(&self, index: usize) -> Option<Download> {
        let name = block_name(index);
        let dir = self.scratch.path().join(".terraform/modules").join(&name);
        let version = self.version(&name);
        let absent = match version {
            Some(_) => self.installed_folder(&name)?,
            None => self.folder_not_found()?,
        };
        let subdir = absent.strip_suffix(ABSENT_FOLDER)?.trim_matches('/').to_owned();
        Some(Download { dir, subdir, version })
    }

    /// What the program said of a single package, without what refers to the generated file.
    pub(super) fn errors(&self) -> String {
        let start = self.errors.find("Error: ").unwrap_or(0);
        let paragraphs = self.errors[start..].split("\n\n");
        let of_cause = paragraphs.filter(|it| !it.trim_start().starts_with("on main.tf line"));
        let text = of_cause.map(|it| it.split_whitespace().join(" ")).join("\n");
        let generated = [
            format!("//{ABSENT_FOLDER}"),
            format!(" \"{}\"", block_name(0)),
            " (main.tf:1)".to_owned(),
            " (from main.tf:1)".to_owned(),
        ];
        let text = generated.iter().fold(text, |text, it| text.replace(it, ""));
        text.trim_start_matches("Error: ").trim_end().to_owned()
    }

    /// From `Downloading ADDRESS VERSION for NAME...`, which has a version only for a registry.
    fn version(&self, name: &str) -> Option<String> {
        let end = format!(" for {name}...");
        let mut lines = self.progress.lines();
        let download = lines.find_map(|it| it.strip_prefix("Downloading ")?.strip_suffix(&end))?;
        let (_address, version) = download.split_once(' ')?;
        version.starts_with(|it: char| it.is_ascii_digit()).then(|| version.to_owned())
    }

    /// From `- NAME in .terraform/modules/NAME/FOLDER`, which follows a registry's download.
    fn installed_folder(&self, name: &str) -> Option<String> {
        let start = format!("- {name} in ");
        let path = self.progress.lines().find_map(|it| it.strip_prefix(&start))?.replace('\\', "/");
        let (_, folder) = path.split_once(&format!(".terraform/modules/{name}/"))?;
        Some(folder.to_owned())
    }

    /// From `subdir "FOLDER" not found`, which follows any other download.
    fn folder_not_found(&self) -> Option<String> {
        let unwrapped = self.errors.split_whitespace().join(" ");
        let (_, rest) = unwrapped.split_once("subdir \"")?;
        let (folder, _) = rest.split_once("\" not found")?;
        Some(folder.to_owned())
    }
}

fn block_name(index: usize) -> String {
    format!("package{index}")
}

fn module_block(index: usize, package: &Package) -> String {
    let mut arguments = format!("  source = {}\n", Quoted(&package.source_of(ABSENT_FOLDER)));
    if let Some(constraint) = package.constraint() {
        arguments += &format!("  version = {}\n", Quoted(constraint));
    }
    format!("module \"{}\" {{\n{arguments}}}\n", block_name(index))
}
