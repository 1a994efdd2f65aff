//! Whatever tfcond takes from a state, an apply of the edited configuration must leave as it is.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::folder::{Folder, TFCOND};
use crate::program;

const CONFIGURATION: &str = r#"
resource "random_string" "word" {
  length  = 12
  special = false
}
resource "random_pet" "pet" {
  keepers = { word = random_string.word.result }
  prefix  = "p"
}
resource "random_password" "secret" {
  length = 16
}
resource "random_id" "each" {
  for_each    = toset(["a", "é \"b\""])
  byte_length = 8
}
resource "null_resource" "trigger" {
  triggers = { n = 1 }
}
resource "local_file" "file" {
  filename        = "out.txt"
  content         = random_pet.pet.id
  file_permission = "0600"
}
resource "terraform_data" "data" {
  input            = { pet = random_pet.pet.id, sizes = [1, 2] }
  triggers_replace = 1
}
resource "terraform_data" "follower" {
  input = "kept"
  lifecycle {
    ignore_changes       = [input]
    replace_triggered_by = [null_resource.trigger]
  }
}
resource "terraform_data" "numbered" {
  count = 2
}
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.tfstate" }
}
"#;

/// The mirror has the providers under Terraform's registry only.
const REQUIREMENTS: &str = r#"terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
    null   = { source = "registry.terraform.io/hashicorp/null" }
    local  = { source = "registry.terraform.io/hashicorp/local" }
  }
}
"#;

const NET: &str = r#"{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "l",
  "outputs": {"zones": {"value": ["a", "b"], "type": ["set", "string"]}}, "resources": []}"#;

const EXPRESSIONS: &[&str] = &[
    "random_string.word.result",
    "random_string.word.special",
    "random_string.word.upper",
    "random_pet.pet.id",
    "random_pet.pet.length",
    "random_password.secret.result",
    r#"random_id.each["é \"b\""].hex"#,
    "null_resource.trigger.id",
    "local_file.file.content_sha1",
    "local_file.file.file_permission",
    "terraform_data.data.id",
    "terraform_data.data.output",
    "terraform_data.follower.id",
    "terraform_data.follower.output",
    "terraform_data.numbered[0].id",
    "terraform_data.numbered[1].id",
    "data.terraform_remote_state.net.outputs.zones",
];

const SWAP: &str = r#"for_each = toset(["0", "1"])
}
moved {
  from = terraform_data.numbered[0]
  to   = terraform_data.numbered["1"]
}
moved {
  from = terraform_data.numbered[1]
  to   = terraform_data.numbered["0"]"#;

const EDITS: &[(&str, &str)] = &[
    ("length  = 12", "length = 13"),
    ("special = false", ""),
    ("special = false", "special = false\n upper = false"),
    ("prefix  = \"p\"", "prefix = null"),
    ("keepers = { word = random_string.word.result }", ""),
    ("{ n = 1 }", "{ n = \"1\" }"),
    ("{ n = 1 }", "{}"),
    ("triggers = { n = 1 }", ""),
    ("file_permission = \"0600\"", ""),
    ("[1, 2]", "[2, 1]"),
    ("triggers_replace = 1", "triggers_replace = \"1\""),
    ("triggers_replace = 1", ""),
    ("\"kept\"", "\"ignored\""),
    ("count = 2", SWAP),
];

const STATES: [&str; 3] = ["raw.tfstate", "shown.json", "plan.json"];

#[test]
fn what_a_state_supplies_survives_an_apply() {
    compare_with("terraform", "terraform");
}

#[test]
fn what_a_state_of_opentofu_supplies_survives_an_apply() {
    compare_with("tofu", "opentofu");
}

fn compare_with(program: &str, dialect: &str) {
    let folder = Folder::with(&[
        ("main.tf", CONFIGURATION),
        ("versions.tf", REQUIREMENTS),
        ("net.tfstate", NET),
        ("tfcond.toml", &format!("dialect = \"{dialect}\"\n")),
    ]);
    let terraform = |folder: &Folder, arguments: &[&str]| run_offline(program, folder, arguments);
    terraform(&folder, &["init"]);
    terraform(&folder, &["apply", "-auto-approve"]);
    folder.write("raw.tfstate", &folder.read("terraform.tfstate"));
    folder.write("shown.json", &terraform(&folder, &["show", "-json"]));
    terraform(&folder, &["plan", "-out=saved"]);
    folder.write("plan.json", &terraform(&folder, &["show", "-json", "saved"]));
    let written = folder.read("out.txt");
    let (schemas, no_schemas) = (Folder::with(&[]), Folder::with(&[]));
    let cache = [("TFCOND_CACHE_DIR".to_owned(), schemas.root.display().to_string())];
    let offline = ["--map-root-user", "--net", TFCOND, "fetch"];
    assert!(program::run_with("unshare", &folder.root, &offline, &cache).status.success());

    for (old, new) in [("", "")].iter().chain(EDITS) {
        assert!(CONFIGURATION.contains(old), "{old}");
        let output = format!(
            "output \"all\" {{\n sensitive = true\n value = [{}]\n}}",
            EXPRESSIONS.join(", ")
        );
        folder.write("main.tf", &(CONFIGURATION.replacen(old, new, 1) + &output));
        folder.write("terraform.tfstate", &folder.read("raw.tfstate"));
        folder.write("out.txt", &written);
        terraform(&folder, &["apply", "-auto-approve"]);
        let applied: Vec<Value> =
            serde_json::from_str(&terraform(&folder, &["output", "-json", "all"])).unwrap();

        for (state, cache) in STATES.iter().flat_map(|it| [(it, &schemas), (it, &no_schemas)]) {
            let answers = evaluate(&folder, state, cache);
            assert_eq!(answers.len(), EXPRESSIONS.len());
            for ((expression, own), real) in EXPRESSIONS.iter().zip(answers).zip(&applied) {
                let case = format!("{expression} from {state}, with {old:?} as {new:?}: {own}");
                let is_secret = expression.contains("secret");
                if own["unknown"] != true || old.is_empty() || is_secret {
                    assert_eq!(
                        (&own["value"], &own["sensitive"]),
                        (real, &is_secret.into()),
                        "{case}"
                    );
                }
            }
        }
    }
}

fn run_offline(program: &str, folder: &Folder, arguments: &[&str]) -> String {
    let arguments = [&["--map-root-user", "--net", program], arguments].concat();
    let output = program::run("unshare", &folder.root, &arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn evaluate(folder: &Folder, state: &str, cache: &Folder) -> Vec<Value> {
    let mut command = Command::new(TFCOND);
    command.args(["eval", "--format", "json", "--state", state]).current_dir(&folder.root);
    command.env("TFCOND_CACHE_DIR", &cache.root).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(EXPRESSIONS.join("\n").as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
