//! Compares the merged inputs of generated units with `terragrunt render --json`.
//!
//! `TFCOND_SEED` and `TFCOND_COUNT` choose other units.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::Value as Json;
use tfcond_model::{MemorySystem, Snapshot};
use tfcond_terragrunt::{Env, Folder, Unit};
use tfcond_value::Value;

/// A key holds lists in all files or in none, since a deep merge refuses to mix them.
const LIST_KEYS: [&str; 2] = ["k", "l"];
const OTHER_KEYS: [&str; 4] = ["a", "b", "c", "d"];

const ANYWHERE: &[&str] = &[
    "null",
    "0",
    "1.5",
    "false",
    r#""""#,
    r#""é $${x}""#,
    "get_terragrunt_dir()",
    "get_original_terragrunt_dir()",
    "get_repo_root()",
    "get_path_from_repo_root()",
    "get_path_to_repo_root()",
    r#"get_parent_terragrunt_dir("i0")"#,
    r#"path_relative_to_include("i0")"#,
    r#"path_relative_from_include("i0")"#,
    r#"find_in_parent_folders("here.txt", "none")"#,
    r#"try(file("here.txt"), "none")"#,
    r#"get_env("TFCOND_GIVEN", "default")"#,
    r#"get_env("TFCOND_UNSET", "default")"#,
    r#"join(" ", get_terraform_commands_that_need_vars())"#,
    r#"read_terragrunt_config("none.hcl", { a = 1 })"#,
    r#"read_tfvars_file("${get_repo_root()}/common.tfvars")"#,
];
const OUTSIDE_LOCALS: &[&str] = &["local.own", "local.own.a", "feature.f.value"];
const READS: &[&str] = &[
    r#"read_terragrunt_config(find_in_parent_folders("env.hcl")).inputs"#,
    r#"read_terragrunt_config("../env.hcl").locals.own"#,
];

struct Generator {
    rng: Rng,
    leaves: Vec<String>,
}

impl Generator {
    fn value(&mut self, depth: u8) -> String {
        match self.rng.u8(..5) {
            0 | 1 if depth > 0 => self.map(depth - 1),
            _ => self.rng.choice(&self.leaves).unwrap().clone(),
        }
    }

    fn list(&mut self, depth: u8) -> String {
        match self.rng.u8(..8) {
            0 => "null".to_owned(),
            1 => r#"toset(["y", "x"])"#.to_owned(),
            _ => format!("[{}]", (0..self.rng.u8(..3)).map(|_| self.value(depth)).join(", ")),
        }
    }

    fn map(&mut self, depth: u8) -> String {
        let mut entries = Vec::new();
        for key in LIST_KEYS.into_iter().chain(OTHER_KEYS) {
            if self.rng.bool() {
                let value =
                    if LIST_KEYS.contains(&key) { self.list(depth) } else { self.value(depth) };
                entries.push(format!("{key} = {value}"));
            }
        }
        format!("{{ {} }}", entries.join(", "))
    }

    /// A file whose `inputs` may also use `extra`.
    fn file(&mut self, extra: &[String]) -> String {
        self.leaves = ANYWHERE.iter().map(|it| it.to_string()).collect();
        let own = format!("merge({{ a = 1 }}, {})", self.map(1));
        self.leaves.extend(OUTSIDE_LOCALS.iter().map(|it| it.to_string()));
        self.leaves.extend_from_slice(extra);
        let inputs = format!("merge({}, {})", self.map(1), self.map(2));
        format!("locals {{\n  own = {own}\n}}\ninputs = {inputs}\n")
    }

    /// Writes a unit, the files that it includes and one that they read, all under `top`.
    fn unit(&mut self, top: &Path, system: &mut MemorySystem) -> PathBuf {
        let feature =
            |default: u8| format!("feature \"f\" {{\n  default = {{ v = {default} }}\n}}\n");
        let (dir, mut text) = (top.join("env/unit"), feature(0));
        let mut extra: Vec<String> = READS.iter().map(|it| it.to_string()).collect();
        system.write(top.join("env/env.hcl"), feature(1) + &self.file(&[]));
        let mut exposed = Vec::new();
        for index in 0..self.rng.u8(1..4) {
            let folder = self.rng.choice([".", "env", "common"]).unwrap();
            let path = format!("{folder}/i{index}.hcl");
            system.write(top.join(&path), feature(0) + &self.file(&extra));
            let strategy = self.rng.choice(["shallow", "deep", "deep", "no_merge"]).unwrap();
            text += &format!(
                "include \"i{index}\" {{\n  path = \"../../{path}\"\n  expose = true\n  \
                 merge_strategy = \"{strategy}\"\n}}\n"
            );
            exposed.extend(["locals.own", "inputs"].map(|it| format!("include.i{index}.{it}")));
        }
        extra.extend(exposed);
        text += &self.file(&extra);
        system.write(dir.join("terragrunt.hcl"), text);
        for folder in [".", "env", "env/unit", "common"] {
            if self.rng.bool() {
                system.write(top.join(folder).join("here.txt"), folder);
            }
        }
        dir
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// The inputs of the unit in `dir`, with no network. `--all` would be quicker, but changes what
/// `get_original_terragrunt_dir()` gives.
fn render(dir: &Path) -> Json {
    let output = Command::new("unshare")
        .args(["--net", "--map-root-user", "terragrunt", "render", "--json"])
        .args(["--tf-path", "/bin/false", "--non-interactive"])
        .env("TFCOND_GIVEN", "given")
        .current_dir(dir)
        .output()
        .expect("unshare is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Json>(&output.stdout).unwrap()["inputs"].take()
}

#[test]
fn merged_inputs_are_those_of_terragrunt() {
    let temporary = tempfile::Builder::new().prefix("render").tempdir().unwrap();
    let top = temporary.path().canonicalize().unwrap();
    let mut system = MemorySystem::default();
    system.env.insert("TFCOND_GIVEN".into(), "given".into());
    system.write(top.join("common.tfvars"), "b = [1, \"x\"]\na = { c = true }\n");
    let (seed, count) = (setting("TFCOND_SEED", 1), setting("TFCOND_COUNT", 40));
    let mut generator = Generator { rng: Rng::with_seed(seed), leaves: Vec::new() };
    let dirs = (0..count).map(|n| generator.unit(&top.join(format!("n{n}")), &mut system));
    let dirs = dirs.collect_vec();
    for (path, bytes) in &system.files {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    assert!(Command::new("git").args(["init", "--quiet"]).arg(&top).status().unwrap().success());
    system.write(top.join(".git/HEAD"), "");

    let snapshot = Snapshot::new(Arc::new(system), [top].into());
    for dir in dirs {
        let unit = Unit::read(&snapshot.reader(), &Folder::new(&dir), &Env::default());
        let texts = unit.files.iter().map(|it| format!("{:?}\n{}", it.path, it.text)).join("\n");
        assert_eq!(unit.problems, [], "{texts}");
        let ours = Value::object(unit.inputs.clone()).to_json().expect("every input is known");
        let ours: Json = serde_json::from_str(&ours).unwrap();
        assert_eq!(ours, render(&dir), "seed {seed}\n{texts}");
    }
}
