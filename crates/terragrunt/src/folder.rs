//! The folder of a unit or a stack, which need not be on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_model::{Reader, System, paths};

/// The names of a unit's file. Terragrunt takes the first that it finds.
pub const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];
pub const STACK_FILE: &str = "terragrunt.stack.hcl";
pub const VALUES_FILE: &str = "terragrunt.values.hcl";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Folder {
    /// Where Terragrunt runs.
    pub dir: PathBuf,
    /// Where the files are. It differs from `dir` if a stack is yet to copy them there.
    pub files: PathBuf,
    pub(crate) generator: Option<Arc<Generator>>,
}

/// The block of a stack that generates a folder.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Generator {
    pub(crate) stack: Folder,
    pub(crate) kind: MemberKind,
    pub(crate) name: SmolStr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Unit,
    Stack,
}

impl Folder {
    pub fn new(dir: impl Into<PathBuf>) -> Folder {
        let dir = dir.into();
        Folder { files: dir.clone(), dir, generator: None }
    }

    /// The stack that generates it.
    pub fn stack(&self) -> Option<&Folder> {
        Some(&self.generator.as_ref()?.stack)
    }

    /// Where the file that Terragrunt would see at `path` is now.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        let Some(stack) = self.stack() else { return path.to_owned() };
        paths::moved(path, &self.dir, &self.files).unwrap_or_else(|| stack.real_path(path))
    }

    /// The unit's file in `dir`, whether or not there is one.
    pub(crate) fn unit_file_in(&self, reader: &Reader, dir: &Path) -> PathBuf {
        let [json, native] = UNIT_FILES;
        let entries = reader.list(&self.real_path(dir)).unwrap_or_default();
        dir.join(if entries.iter().any(|it| it.name == json) { json } else { native })
    }
}

impl MemberKind {
    pub fn keyword(self) -> &'static str {
        match self {
            MemberKind::Unit => "unit",
            MemberKind::Stack => "stack",
        }
    }
}
