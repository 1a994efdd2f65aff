//! What `gen-tests` writes passes under `terraform test`.

use std::fs;

use tempfile::TempDir;

use crate::corpus::{own_modules, tfcond};
use crate::program;

#[test]
fn generated_tests_pass() {
    for (module, runs) in [("network", 18), ("legacy", 4)] {
        let dir = TempDir::with_prefix("tfcond-").unwrap();
        let dir = dir.path();
        fs::copy(own_modules().join(module).join("main.tf"), dir.join("main.tf")).unwrap();
        let written = tfcond(dir).arg("gen-tests").output().unwrap();
        let expected = format!("Wrote {runs} runs to tests/validations.tftest.hcl.\n");
        assert_eq!(String::from_utf8_lossy(&written.stdout), expected);

        let tested = program::run("terraform", dir, &["test", "-no-color"]);
        let log = [tested.stdout, tested.stderr].concat();
        let log = String::from_utf8_lossy(&log);
        assert!(log.contains(&format!("{runs} passed, 0 failed")), "{log}");
        assert!(program::run("terraform", dir, &["fmt", "-check", "-recursive"]).status.success());
    }
}
