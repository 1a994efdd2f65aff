//! What `gen-tests` writes passes under `terraform test`. `docs/gen-tests.md` has the command that
//! measures this on other modules.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value as Json;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::corpus::{own_modules, tfcond};
use crate::program;

const TEST_FILE: &str = "tests/generated.tftest.hcl";

#[test]
fn generated_tests_pass() {
    for (module, runs) in [("network", 15), ("legacy", 4)] {
        let score = Score::of(&own_modules().join(module));
        assert_eq!((score.passed, score.runs), (runs, runs), "{}", score.log);
    }
}

#[test]
fn generated_tests_pass_with_real_providers() {
    let score = Score::of(&own_modules().with_file_name("cloud"));
    assert_eq!((score.passed, score.runs), (6, 6), "{}", score.log);
}

#[test]
#[ignore = "needs modules from elsewhere, named in TFCOND_MODULES"]
fn nine_in_ten_generated_runs_pass() {
    let modules = env::var_os("TFCOND_MODULES").expect("TFCOND_MODULES names some modules");
    let (mut passed, mut runs) = (0, 0);
    for module in env::split_paths(&modules) {
        let score = Score::of(&module);
        eprintln!(
            "{}: {} of {} runs pass\n{}",
            module.display(),
            score.passed,
            score.runs,
            score.log
        );
        (passed, runs) = (passed + score.passed, runs + score.runs);
    }
    eprintln!("{passed} of {runs} runs pass");
    assert!(runs > 0 && 10 * passed >= 9 * runs);
}

struct Score {
    /// Those in the file, so one that Terraform skips has not passed.
    runs: usize,
    passed: usize,
    /// What `gen-tests` says, and Terraform's errors.
    log: String,
}

impl Score {
    fn of(module: &Path) -> Score {
        let scratch = TempDir::with_prefix("tfcond-").unwrap();
        let dir = &copy(module, &scratch.path().join("repository"));
        let run_tfcond = |arguments: &[&str]| {
            let cache = scratch.path().join("cache");
            let output =
                tfcond(dir).args(arguments).env("TFCOND_CACHE_DIR", cache).output().unwrap();
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
        };
        // An example may need what cannot be had, and `gen-tests` says if that matters.
        run_tfcond(&["fetch"]);
        let mut log = run_tfcond(&["gen-tests", "--output", TEST_FILE]);
        let Ok(text) = fs::read_to_string(dir.join(TEST_FILE)) else {
            return Score { runs: 0, passed: 0, log };
        };
        let terraform = |arguments: &[&str]| program::run("terraform", dir, arguments);
        assert!(terraform(&["fmt", "-check", TEST_FILE]).status.success(), "{text}");
        let init = terraform(&["init", "-backend=false", "-no-color"]);
        assert!(init.status.success(), "{}", String::from_utf8_lossy(&init.stderr));

        let tested = terraform(&["test", "-json", &format!("-filter={TEST_FILE}")]);
        let mut passed = 0;
        for message in serde_json::Deserializer::from_slice(&tested.stdout).into_iter::<Json>() {
            let message = message.unwrap();
            let (run, diagnostic) = (&message["test_run"], &message["diagnostic"]);
            passed += usize::from(run["progress"] == "complete" && run["status"] == "pass");
            if diagnostic["severity"] == "error" {
                log += &format!(
                    "{}: {} {}\n",
                    message["@testrun"], diagnostic["summary"], diagnostic["detail"]
                );
            }
        }
        Score { runs: text.lines().filter(|it| it.starts_with("run \"")).count(), passed, log }
    }
}

/// Copies the repository around a public module, which may call its neighbours, and returns the
/// module's new folder. Lock files are left out, since they name versions that a mirror may lack.
fn copy(module: &Path, to: &Path) -> PathBuf {
    let is_own = module.starts_with(own_modules().parent().unwrap());
    let top = match module.ancestors().find(|it| it.join(".git").exists()) {
        Some(repository) if !is_own => repository,
        _ => module,
    };
    fs::create_dir_all(to.join(".git")).unwrap();
    let entries = WalkDir::new(top).min_depth(1).follow_links(true).into_iter();
    for entry in
        entries.filter_entry(|it| !it.file_name().to_string_lossy().starts_with('.')).flatten()
    {
        let target = to.join(entry.path().strip_prefix(top).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
    to.join(module.strip_prefix(top).unwrap())
}
