//! `tfcond fetch` as a code action, with a script in the place of Terraform.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use super::call;
use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS};

const SOURCE: &str = "git::https://bot:hunter2@example.invalid/pool?ref=v1.0.0";

/// It has one module and one provider. `refuse` beside it makes it fail, and the pipe `hold` makes
/// it start a child that never ends.
const PROGRAM: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
here="${0%/*}"
cd "${1#-chdir=}" || exit 1
echo "$2" >> "$here/log"
if [ -p "$here/hold" ]; then sleep 600 > "$here/hold" & wait; fi
if [ -f "$here/refuse" ]; then
  echo "Error: Failed to [download](command:x)" >&2
  printf '\nNo access to https://bot:hunter2@example.invalid/pool\n' >&2
  exit 1
fi
address=registry.terraform.io/hashicorp/cloud
case "$2" in
get)
  mkdir -p .terraform/modules && cp -R "$here/pool" .terraform/modules/package0
  echo 'Error: subdir "tfcond-absent" not found' >&2; exit 1 ;;
version) echo "{\"provider_selections\": {\"$address\": \"1.0.0\"}}" ;;
providers)
  block='{"block": {"attributes": {"size": {"type": "number", "computed": true}}}}'
  echo "{\"provider_schemas\": {\"$address\": {\"resource_schemas\": {\"cloud_box\": $block}}}}" ;;
esac
"#;

const MOCKED_RUN: &str = r#"mock_provider "cloud" {}
run "sized" {
  assert {
    condition     = cloud_box.a.size == 0
    error_message = "No."
  }
}
"#;

fn with_program(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write(".bin/terraform", PROGRAM);
    folder.write(".bin/pool/main.tf", REPLICAS);
    fs::set_permissions(folder.path(".bin/terraform"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn with_call() -> Folder {
    with_program(&[("main.tf", &call("pool", SOURCE, "replicas = 9"))])
}

fn with_mocked_run() -> Folder {
    with_program(&[("main.tf", "resource \"cloud_box\" \"a\" {}\n"), ("a.tftest.hcl", MOCKED_RUN)])
}

fn start<'a>(folder: &'a Folder, file: &str) -> Client<'a> {
    let mut client = Client::spawn_with(folder, &[("PATH", folder.path(".bin"))]);
    client.initialize(json!({ "capabilities": { "window": { "workDoneProgress": true } } }));
    client.open(file);
    client.wait_until_idle();
    client
}

/// The command that the first action at `text` runs.
fn offer(client: &mut Client, file: &str, text: &str) -> Value {
    let (document, range) = (json!({ "uri": client.uri(file) }), client.range_of(file, text));
    let params =
        json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
    client.request("textDocument/codeAction", params)[0]["command"].clone()
}

fn fetch(client: &mut Client, uri: &str) -> String {
    run(client, json!({ "command": "tfcond.fetch", "arguments": [uri] }))
}

/// Gives the message that it ends with.
fn run(client: &mut Client, command: Value) -> String {
    client.received.retain(|it| it["method"] != "window/showMessage");
    client.request("workspace/executeCommand", command);
    message(client)
}

fn message(client: &mut Client) -> String {
    let message = client.first(|it| it["method"] == "window/showMessage");
    message["params"]["message"].as_str().unwrap().to_owned()
}

/// Starts a fetch that hangs. The pipe ends when the child of the script does.
fn start_hanging(client: &mut Client, folder: &Folder) -> File {
    assert!(Command::new("mkfifo").arg(folder.path(".bin/hold")).status().unwrap().success());
    let command = offer(client, "main.tf", "source");
    client.request("workspace/executeCommand", command);
    File::open(folder.path(".bin/hold")).unwrap()
}

fn assert_ended(mut pipe: File, folder: &Folder) {
    assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
    assert_eq!(fs::read_dir(folder.path(".cache/modules-v1/scratch")).unwrap().count(), 0);
    fs::remove_file(folder.path(".bin/hold")).unwrap();
}

#[test]
fn a_module_that_is_not_installed_is_one_action_away() {
    let folder = with_call();
    let mut client = start(&folder, "main.tf");
    assert_eq!(offer(&mut client, "main.tf", "replicas"), Value::Null);
    let command = offer(&mut client, "main.tf", "source");
    assert_eq!(command["command"], "tfcond.fetch");
    assert!(!folder.path(".bin/log").exists(), "it ran before it was asked to");

    let summary = "tfcond: 1 module: 1 fetched, 0 already in the cache, 0 failed.";
    assert_eq!(run(&mut client, command), summary);
    assert_eq!(client.codes("main.tf"), ["validation-failed"]);
    assert_eq!(offer(&mut client, "main.tf", "source"), Value::Null);
    let begin = client.first(|it| it["params"]["value"]["title"] == "tfcond fetch");
    assert_eq!(begin["params"]["value"]["cancellable"], true);
    let token = &begin["params"]["token"];
    client.first(|it| it["params"]["token"] == *token && it["params"]["value"]["kind"] == "end");
}

#[test]
fn so_is_the_schema_that_a_mock_lacks() {
    let folder = with_mocked_run();
    let mut client = start(&folder, "a.tftest.hcl");
    assert_contains(&client.hover("a.tftest.hcl", "run"), "needs the schema");
    let command = offer(&mut client, "a.tftest.hcl", "run");
    assert_contains(&run(&mut client, command), "1 provider schema: 1 fetched");
    client.wait_until_idle();
    assert_contains(&client.hover("a.tftest.hcl", "run"), "✓");
    assert_eq!(offer(&mut client, "a.tftest.hcl", "run"), Value::Null);
}

#[test]
fn a_failure_is_readable_and_has_no_credentials() {
    for (folder, what) in [
        (with_call(), "git::https://***@example.invalid/pool?ref=v1.0.0"),
        (with_mocked_run(), "the schema of hashicorp/cloud for `.`"),
    ] {
        folder.write(".bin/refuse", "");
        let mut client = start(&folder, "main.tf");
        let uri = client.uri("main.tf");
        let cause =
            "Failed to [download] (command:x) No access to https://***@example.invalid/pool";
        assert_eq!(fetch(&mut client, &uri), format!("tfcond: cannot fetch {what}: {cause}"));
        assert!(!json!(client.received).to_string().contains("hunter2"));

        fs::remove_file(folder.path(".bin/terraform")).unwrap();
        assert_contains(&fetch(&mut client, &uri), "neither `terraform` nor `tofu` is on PATH");
    }
}

#[test]
fn cancelling_ends_every_process_and_leaves_the_cache_sound() {
    let folder = with_call();
    let mut client = start(&folder, "main.tf");
    let uri = client.uri("");

    let pipe = start_hanging(&mut client, &folder);
    let report = client.first(|it| it["params"]["value"]["message"] == "Fetching 1 module");
    client.notify("window/workDoneProgress/cancel", json!({ "token": report["params"]["token"] }));
    assert_eq!(message(&mut client), "tfcond: the fetch is cancelled.");
    assert_ended(pipe, &folder);

    let pipe = start_hanging(&mut client, &folder);
    assert_contains(&fetch(&mut client, &uri), "already fetching");
    let cancel = offer(&mut client, "main.tf", "source");
    assert_eq!(run(&mut client, cancel), "tfcond: the fetch is cancelled.");
    assert_ended(pipe, &folder);

    assert_eq!(client.codes("main.tf"), ["module-not-installed"]);
    assert_contains(&fetch(&mut client, &uri), "1 fetched");
    assert_eq!(client.codes("main.tf"), ["validation-failed"]);
}

#[test]
fn a_fetch_ends_with_the_server() {
    let folder = with_call();
    let mut client = start(&folder, "main.tf");
    let pipe = start_hanging(&mut client, &folder);
    client.close_input();
    client.exit_status();
    assert_ended(pipe, &folder);
}

#[test]
fn only_the_workspace_and_open_files_are_fetched_for() {
    let (folder, elsewhere) = (with_call(), with_call());
    symlink(&elsewhere.root, folder.path("link")).unwrap();
    let mut client = start(&folder, "main.tf");
    let outside = format!("file://{}", elsewhere.root.display());
    for uri in [&outside, &client.uri("link"), &(client.uri("") + "/.."), "--update"] {
        assert_contains(&fetch(&mut client, uri), "neither a folder of the workspace nor an open");
    }
    assert!(!folder.path(".bin/log").exists());

    client.open_with(&format!("{outside}/main.tf"), &elsewhere.read("main.tf"));
    assert_contains(&fetch(&mut client, &outside), "1 fetched");
}

#[test]
fn says_so_if_the_call_is_not_saved() {
    let folder = with_program(&[("main.tf", "# Nothing yet\n")]);
    let mut client = start(&folder, "main.tf");
    client.replace("main.tf", "# Nothing yet", &call("pool", SOURCE, ""));
    client.wait_until_idle();
    let command = offer(&mut client, "main.tf", "source");
    assert_contains(&run(&mut client, command), "main.tf has unsaved edits");
}
