//! Generated tests for a module's validations.

use std::path::{Path, PathBuf};

use tfcond_model::System;
use tfcond_probe::TestFile;
use tfcond_syntax::TextSize;

use crate::Analysis;

impl Analysis {
    /// Where the generated tests of the module in `root` go.
    pub fn test_file_path(root: &Path) -> PathBuf {
        TestFile::path_in(root)
    }

    /// The root for which to offer tests, if `offset` is in one of its validations and it has none.
    pub fn root_to_test(&self, file: &Path, offset: TextSize) -> Option<PathBuf> {
        let position = self.position(file, offset)?;
        if !position.blocks.iter().any(|block| block.kind.text == "validation") {
            return None;
        }
        let root = self.root_of(file)?;
        if file.parent() != Some(&root) {
            return None;
        }
        let has_tests = self.snapshot.reader().canonicalize(&TestFile::path_in(&root)).is_ok();
        if has_tests { None } else { Some(root) }
    }

    /// Fails with a sentence that says why there can be no such file.
    pub fn test_file(&self, dir: &Path) -> Result<TestFile, String> {
        let reader = self.snapshot.reader();
        let root = self.root(&reader, dir);
        if root.module.dir != dir {
            return Err("it is a Terragrunt unit; name the folder of its module".to_owned());
        }
        TestFile::generate(&reader, &root)
    }
}
