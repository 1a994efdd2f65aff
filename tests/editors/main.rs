//! Real editors, set up as the manual says. Each opens a failing file, sees the diagnostic and a
//! hover's value, edits without saving, and sees the diagnostic clear. Each does the same for a
//! Terragrunt unit, by editing the `root.hcl` that it includes. Each also sees a test run's outcome,
//! and sees it change with an edit of the module.

mod helix;
mod neighbours;

#[path = "../support/folder.rs"]
mod folder;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::folder::{Folder, REPLICAS, SIZES, TFCOND};

#[test]
fn neovim() {
    let workspace = workspace();
    run_neovim(&workspace, "module");
    assert_eq!(workspace.read("terraform.tfvars"), INPUTS);
}

#[test]
fn neovim_with_terragrunt() {
    let workspace = units();
    run_neovim(&workspace, "terragrunt");
    assert_eq!(workspace.read("root.hcl"), ROOT);
}

#[test]
fn neovim_with_tests() {
    run_neovim(&tested(), "runs");
}

#[test]
fn neovim_takes_the_next_step() {
    let (workspace, _library) = unfetched();
    let home = Folder::with(&[]);
    run_neovim_in(&home, &workspace, "next_step");
    run_neovim_in(&home, &workspace, "after_restart");
}

fn run_neovim(workspace: &Folder, test: &str) {
    run_neovim_in(&Folder::with(&[]), workspace, test);
}

fn run_neovim_in(home: &Folder, workspace: &Folder, test: &str) {
    output_of(
        program("nvim", home)
            .args(["--clean", "--headless", "-n", "--cmd", "set runtimepath+=$TFCOND_PLUGIN"])
            .args(["--cmd", "lua vim.lsp.enable('tfcond')", "-S"])
            .arg(repository().join("tests/editors/neovim.lua"))
            .env("TFCOND_PLUGIN", repository().join("editors/neovim"))
            .env("TFCOND_TEST", test)
            .current_dir(&workspace.root),
    );
}

#[test]
fn vs_code() {
    let (workspace, output) = (workspace(), Folder::with(&[]));
    workspace.write("prod.tfvars", "replicas = 95\n");
    let vsix = output.path("tfcond.vsix");
    let npm = || {
        let mut npm = Command::new("npm");
        npm.current_dir(repository().join("editors/vscode"));
        npm
    };
    output_of(npm().args(["run", "lint"]));
    output_of(npm().args(["run", "package", "--", TFCOND, "--out"]).arg(&vsix));
    let (units, tested) = (units(), tested());
    let (unfetched, library) = unfetched();
    let cache = library.path("cache");
    let folders = [
        ("TFCOND_UNFETCHED", &unfetched.root),
        ("TFCOND_CACHE_DIR", &cache),
        ("TFCOND_WORKSPACE", &workspace.root),
        ("TFCOND_UNITS", &units.root),
        ("TFCOND_TESTED", &tested.root),
    ];
    output_of(npm().arg("test").env("TFCOND_VSIX", &vsix).envs(folders));
    assert_eq!(units.read("root.hcl"), ROOT);
    assert_eq!(workspace.read("terraform.tfvars"), INPUTS);
}

/// Only a hover can show `ZEBRA`.
const LOCALS: &str = "locals {\n  a = upper(\"zebra\")\n  b = local.a\n}\n";
const INPUTS: &str = "replicas = 93\n";

/// Deleting the first digit of either value mends it.
fn workspace() -> Folder {
    Folder::with(&[
        ("main.tf", &format!("{LOCALS}{REPLICAS}")),
        ("terraform.tfvars", INPUTS),
        ("sizes.tf", SIZES),
        ("sizes.yaml", "count: 94\n"),
    ])
}

const ROOT: &str = "locals {\n  factor = 31\n}\n";
const UNIT: &str = r#"include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}
terraform {
  source = "../module"
}
inputs = {
  replicas = include.root.locals.factor * 3
}
"#;

/// The mark is in the unit, and deleting the first digit in `root.hcl` mends it.
fn units() -> Folder {
    Folder::with(&[("root.hcl", ROOT), ("app/terragrunt.hcl", UNIT), ("module/main.tf", REPLICAS)])
}

const OUTPUTS: &str = r#"output "double" {
  value = var.replicas * 2
}
resource "terraform_data" "a" {}
"#;
const RUNS: &str = r#"variables {
  replicas = 2
}
run "small" {}
run "double" {
  assert {
    condition     = output.double == 6
    error_message = "Not six."
  }
}
run "random" {
  assert {
    condition     = startswith(terraform_data.a.id, "a")
    error_message = "No."
  }
}
"#;

/// The run `double` fails until the 2 in `outputs.tf` is a 3.
fn tested() -> Folder {
    Folder::with(&[("main.tf", REPLICAS), ("outputs.tf", OUTPUTS), ("a.tftest.hcl", RUNS)])
}

/// A root, and the Git repository that it calls. Once that is fetched, `prod.tfvars` fails its rule.
fn unfetched() -> (Folder, Folder) {
    let library = Folder::with(&[("rules.tf", REPLICAS)]);
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"], &["tag", "v1.0.0"]]
    {
        output_of(Command::new("git").args(identity).args(arguments).current_dir(&library.root));
    }
    let source = format!("git::file://{}?ref=v1.0.0", library.root.display());
    let main = format!(
        "module \"pool\" {{\n  source   = \"{source}\"\n  replicas = var.size\n}}\nvariable \"size\" {{}}\n"
    );
    let files =
        [("main.tf", &*main), ("terraform.tfvars", "size = 1\n"), ("prod.tfvars", "size = 96\n")];
    (Folder::with(&files), library)
}

fn repository() -> PathBuf {
    dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap()
}

/// With `tfcond` on its PATH, and none of the user's configuration.
fn program(name: &str, home: &Folder) -> Command {
    let inherited = env::var_os("PATH").unwrap();
    let built = Path::new(TFCOND).parent().unwrap().to_owned();
    let path = env::join_paths([built].into_iter().chain(env::split_paths(&inherited))).unwrap();
    let mut command = Command::new(name);
    command.env("PATH", path).env("TFLINT_DISABLE_VERSION_CHECK", "1");
    for kind in ["CONFIG", "CACHE", "DATA", "STATE"] {
        command.env(format!("XDG_{kind}_HOME"), home.path(kind.to_lowercase()));
    }
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let name = command.get_program().to_owned();
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {name:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{name:?} failed:\n{stdout}\n{stderr}");
    stdout.into_owned()
}
