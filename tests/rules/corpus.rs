//! The modules that the tests run on.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::Value as Json;
use tfcond_model::{MemorySystem, Root, Snapshot};
use walkdir::WalkDir;

/// The release that the tests compare with.
const RELEASE: (&str, &str) = ("TFCOND_TERRAFORM_VERSION", "1.15.5");

pub(crate) struct Corpus {
    pub(crate) dirs: Vec<PathBuf>,
    pub(crate) snapshot: Snapshot,
    pub(crate) roots: Vec<Root>,
}

impl Corpus {
    pub(crate) fn load() -> Corpus {
        Corpus::load_or(own_modules())
    }

    /// Of the modules in `dir`, unless the environment names others.
    pub(crate) fn load_or(dir: PathBuf) -> Corpus {
        let named = env::var_os("TFCOND_CORPUS").map(|it| env::split_paths(&it).collect());
        let dirs: Vec<PathBuf> = named.unwrap_or_else(|| vec![dir]);
        let mut system = MemorySystem::default();
        system.env.insert(RELEASE.0.to_owned(), RELEASE.1.to_owned());
        for entry in dirs.iter().flat_map(WalkDir::new).flatten() {
            if entry.path().extension().is_some_and(|it| it == "tf" || it == "tofu") {
                system.write(entry.path(), std::fs::read(entry.path()).unwrap());
            }
        }
        let snapshot = Snapshot::new(Arc::new(system), dirs.as_slice().into());
        let load = |dir: PathBuf| Root::load(&snapshot.reader(), &dir, &[], &dir);
        let roots =
            dirs.iter().flat_map(|dir| snapshot.reader().roots_under(dir)).map(load).collect();
        Corpus { dirs, snapshot, roots }
    }
}

pub(crate) fn own_modules() -> PathBuf {
    dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/rules/modules"))
        .unwrap()
}

pub(crate) fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |it| it.parse().expect(name))
}

pub(crate) fn tfcond(dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfcond"));
    command.current_dir(dir).env(RELEASE.0, RELEASE.1);
    command
}

pub(crate) fn check(dir: &Path, options: &[&str]) -> Json {
    let output = tfcond(dir).args(["check", "--format", "json"]).args(options).output().unwrap();
    serde_json::from_slice(&output.stdout).expect("the report is JSON")
}
