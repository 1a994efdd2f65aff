//! Generated tests for a module's validations.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tfcond_model::{Rule, Status};
use tfcond_probe::TestFile;
use tfcond_syntax::TextSize;

use crate::Analysis;

impl Analysis {
    /// Where the generated tests of the module in `root` go.
    pub fn test_file_path(root: &Path) -> PathBuf {
        TestFile::path_in(root)
    }

    /// The root for which to offer tests, if `offset` is in one of its validations.
    pub fn root_to_test(&self, file: &Path, offset: TextSize) -> Option<PathBuf> {
        let position = self.position(file, offset)?;
        if !position.blocks.iter().any(|block| block.kind.text == "validation") {
            return None;
        }
        let root = self.root_of(file)?;
        (file.parent() == Some(&root)).then_some(root)
    }

    /// Fails with a sentence that says why there can be no such file.
    pub fn test_file(&self, dir: &Path) -> Result<TestFile, String> {
        let reader = self.snapshot.reader();
        let root = self.root(&reader, dir);
        if root.module.dir != dir {
            return Err("it is a Terragrunt unit; name the folder of its module".to_owned());
        }
        let coverage = self.coverage(&[self.judge(dir)]);
        let is_covered = |rule: &Rule, status| {
            let place = rule.block.location();
            let Some(runs) = coverage.rules.iter().find(|it| it.rule == place) else {
                return false;
            };
            if status == Status::Pass { runs.passed > 0 } else { runs.failed > 0 }
        };
        TestFile::generate(&reader, &root, is_covered)
    }

    /// Writes the file to the real disk, unless something is at `path` already.
    pub fn create_test_file(path: &Path, file: &TestFile) -> io::Result<()> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let written = fs::File::create_new(path)?.write_all(file.text.as_bytes());
        // Half a test file would break `terraform test`, and stand in the way of the next attempt.
        written.inspect_err(|_| _ = fs::remove_file(path))
    }
}
