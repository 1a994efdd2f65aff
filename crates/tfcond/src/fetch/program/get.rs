//! Has the program download packages.
//!
//! `get` also loads each module and downloads all that it calls, and fails on one that this release
//! does not accept. So it is asked for a folder that no package has. It then stops right after the
//! download, and what it prints tells how far it came.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tempfile::TempDir;
use tfcond_model::Package;
use tfcond_value::Quoted;

use super::{Program, Transcript, readable};

const ABSENT_FOLDER: &str = "tfcond-absent";

/// A finished run of `get`. Its files go when it is dropped.
pub(in crate::fetch) struct Attempt {
    scratch: TempDir,
    progress: String,
    errors: String,
}

pub(in crate::fetch) struct Download {
    pub(in crate::fetch) dir: PathBuf,
    /// Where the source's own module is in `dir`.
    pub(in crate::fetch) subdir: String,
    pub(in crate::fetch) version: Option<String>,
}

impl Program {
    pub(in crate::fetch) fn get(&self, scratch: TempDir, packages: &[Package]) -> Result<Attempt> {
        let blocks = packages.iter().enumerate().map(|(index, it)| module_block(index, it));
        self.furnish(scratch.path(), &blocks.collect::<String>())?;
        let Transcript { output, errors, .. } = self.run(scratch.path(), &["get", "-no-color"])?;
        Ok(Attempt { scratch, progress: output, errors })
    }
}

impl Attempt {
    /// `None` unless the package with this index is all there. A failed clone leaves files too.
    pub(in crate::fetch) fn download(&self, index: usize) -> Option<Download> {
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
    pub(in crate::fetch) fn errors(&self) -> String {
        let generated = [
            format!("//{ABSENT_FOLDER}"),
            format!(" \"{}\"", block_name(0)),
            " (main.tf:1)".to_owned(),
            " (from main.tf:1)".to_owned(),
        ];
        generated.iter().fold(readable(&self.errors), |text, it| text.replace(it, ""))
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
