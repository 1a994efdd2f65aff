//! Temporary folders to run tfcond in.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub(crate) const TFCOND: &str = env!("CARGO_BIN_EXE_tfcond");

/// A module with one rule, which `replicas = 9` fails.
pub(crate) const REPLICAS: &str = r#"variable "replicas" {
  type = number

  validation {
    condition     = var.replicas <= 5
    error_message = "${var.replicas} replicas are too many."
  }
}
"#;

/// A module with one rule, which `count: 9` in `sizes.yaml` fails.
pub(crate) const SIZES: &str = r#"locals {
  sizes = yamldecode(file("${path.module}/sizes.yaml"))
}

output "count" {
  value = local.sizes.count

  precondition {
    condition     = local.sizes.count <= 5
    error_message = "A count of ${local.sizes.count} is too high."
  }
}
"#;

pub(crate) struct Folder {
    pub(crate) root: PathBuf,
    _guard: TempDir,
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Folder {
        let guard = TempDir::with_prefix("tfcond-").unwrap();
        let folder = Folder { root: dunce::canonicalize(guard.path()).unwrap(), _guard: guard };
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}
