//! What `tfcond fetch` asks of the user's program to get schemas, seen by a script in its place.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use expect_test::expect;
use serde_json::json;

use crate::client::{Client, assert_contains};
use crate::commands::{Run, command, finish};
use crate::folder::Folder;

/// It has hashicorp/cloud in versions 1.4.0 and 2.0.0, and only the first has the attribute `old`.
/// It logs what each `init` is asked for.
const PROGRAM: &str = r#"#!/bin/sh
log="${0%/*}/log"
cd "${1#-chdir=}" || exit 1
while read -r line; do case "$line" in wanted*) wanted="$line" ;; esac; done < main.tf
case "$wanted" in *'1.'*) version=1.4.0 name=old ;; *) version=2.0.0 name=new ;; esac
address=registry.terraform.io/hashicorp/cloud
case "$2" in
init)
  [ -f .terraform.lock.hcl ] && wanted="$wanted, locked"
  echo "$wanted" >> "$log"
  case "$wanted" in *hashicorp/cloud*) ;; *) printf 'Error: No such\nprovider\n' >&2; exit 1 ;; esac ;;
version) echo "{\"provider_selections\": {\"$address\": \"$version\"}}" ;;
providers)
  echo "schema of $version" >> "$log"
  block="{\"block\": {\"attributes\": {\"$name\": {\"type\": \"string\", \"computed\": true}}}}"
  echo "{\"provider_schemas\": {\"$address\": {\"resource_schemas\": {\"cloud_box\": $block, \"../../x\": $block}}}}" ;;
esac
"#;

const READS_OLD: &str = r#"
resource "cloud_box" "a" {
  lifecycle {
    postcondition {
      condition     = self.old != ""
      error_message = "No."
    }
  }
}
"#;

fn requiring(arguments: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    cloud = {{ {arguments} }}\n  }}\n}}\n")
}

fn with_program(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write(".bin/terraform", PROGRAM);
    fs::set_permissions(folder.path(".bin/terraform"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn run(folder: &Folder, arguments: &[&str]) -> Run {
    let mut command = command(folder, arguments);
    finish(command.env("PATH", folder.path(".bin")).env("TFCOND_CACHE_DIR", ".cache"), "")
}

/// What the program was asked since the last look.
fn take_log(folder: &Folder) -> String {
    let log = fs::read_to_string(folder.path(".bin/log")).unwrap_or_default();
    folder.write(".bin/log", "");
    log
}

#[test]
fn each_root_gets_the_version_that_init_would_take() {
    let lock = "provider \"registry.terraform.io/hashicorp/cloud\" {\n  version = \"1.4.0\"\n}\n";
    let folder = with_program(&[
        ("capped/main.tf", &(requiring("version = \">= 1, < 1.9\"") + READS_OLD)),
        ("locked/main.tf", READS_OLD),
        ("locked/.terraform.lock.hcl", lock),
        ("newest/main.tf", &(requiring("version = \">= 2\"") + READS_OLD)),
        ("range/main.tf", &(requiring("version = \"~> 2.0\"") + READS_OLD)),
    ]);
    run(&folder, &["fetch", "locked"]);
    folder.write("unfetched/main.tf", &READS_OLD.replace("old", "olt"));
    assert_eq!(run(&folder, &["check", "unfetched"]).status, 0);
    fs::remove_dir_all(folder.path("unfetched")).unwrap();

    expect![[r#"
        There is no remote module to fetch.
        4 provider schemas: 2 fetched, 2 already in the cache, 0 failed.
    "#]]
    .assert_eq(&run(&folder, &["fetch"]).stdout);
    expect![[r#"
        wanted = { source = "hashicorp/cloud", version = "1.4.0" }, locked
        schema of 1.4.0
        wanted = { source = "hashicorp/cloud" }
        schema of 2.0.0
        wanted = { source = "hashicorp/cloud", version = "< 1.9" }
    "#]]
    .assert_eq(&take_log(&folder));
    let status = |root| run(&folder, &["check", root]).status;
    assert_eq!(["capped", "locked", "newest", "range"].map(status), [0, 0, 1, 1]);

    assert_contains(&run(&folder, &["fetch"]).stdout, "0 fetched, 4 already in the cache");
    assert_eq!(take_log(&folder), "");
    run(&folder, &["fetch", "--update", "locked", "newest"]);
    assert_eq!(take_log(&folder), "wanted = { source = \"hashicorp/cloud\" }\n");
    assert!(!folder.path(".cache/modules-v1/x.jsonl").exists());
}

#[test]
fn a_provider_that_cannot_be_had_does_not_cost_the_others() {
    let lock = "provider \"registry.terraform.io/hashicorp/cloud\" {\n  version = \"1.4.0\"\n}\n";
    let others = "resource \"absent_thing\" \"a\" {}\nresource \"terraform_data\" \"a\" {}\n";
    let folder = with_program(&[
        ("main.tf", &format!("{READS_OLD}{others}")),
        ("early/main.tf", &requiring("version = \">= 3\"")),
        ("stale/main.tf", &requiring("version = \">= 2\"")),
        ("stale/.terraform.lock.hcl", lock),
    ]);
    let fetch = run(&folder, &["fetch"]);
    assert_eq!(fetch.status, 1);
    for message in [
        "cannot fetch the schema of hashicorp/absent for `.`",
        "No such provider",
        "cannot fetch the schema of hashicorp/cloud >= 3 for `early`",
        "cannot fetch the schema of hashicorp/cloud 1.4.0 for `stale`",
        "init -upgrade",
    ] {
        assert_contains(&fetch.stderr, message);
    }
    assert_contains(&run(&folder, &["check"]).stdout, "no attribute \"old\"");
}

#[test]
fn a_unit_has_the_lock_file_of_its_own_folder_or_else_of_its_module() {
    let lock = "provider \"registry.terraform.io/hashicorp/cloud\" {\n  version = \"1.4.0\"\n}\n";
    for dir in ["unit", "module"] {
        let folder = with_program(&[
            ("unit/terragrunt.hcl", "terraform {\n  source = \"../module\"\n}\n"),
            ("module/main.tf", READS_OLD),
            (&format!("{dir}/.terraform.lock.hcl"), lock),
        ]);
        run(&folder, &["fetch", "unit"]);
        assert_contains(&take_log(&folder), "version = \"1.4.0\" }, locked");
    }
}

#[test]
fn no_provider_is_started_if_the_user_says_so() {
    let folder = with_program(&[("main.tf", READS_OLD)]);
    assert_eq!(run(&folder, &["fetch", "--no-schemas"]).status, 0);
    assert_eq!(take_log(&folder), "");
}

#[test]
fn damaged_schemas_are_fetched_again() {
    let folder = with_program(&[("main.tf", READS_OLD)]);
    run(&folder, &["fetch"]);
    let mut versions = fs::read_dir(folder.path(".cache/modules-v1/schemas-v1")).unwrap();
    fs::remove_file(versions.next().unwrap().unwrap().path().join("provider")).unwrap();
    assert_eq!(run(&folder, &["check"]).status, 0);
    assert_contains(&run(&folder, &["fetch"]).stdout, "1 fetched");
    assert_eq!(run(&folder, &["check"]).status, 1);
}

#[test]
fn the_server_notices_a_fetched_schema() {
    let folder = with_program(&[("main.tf", READS_OLD)]);
    let mut client = Client::start_with(&folder, json!({ "capabilities": {} }));
    client.open("main.tf");
    assert_eq!(client.codes("main.tf"), [""; 0]);

    run(&folder, &["fetch"]);
    client.wait_for(|it| it["params"]["diagnostics"][0]["code"] == "condition-error");
}
