//! The probe and the generated tests, in the server and on the command line.

use std::process::Command;

use serde_json::json;

use crate::client::{Client, binary};
use crate::folder::{Folder, REPLICAS};

const TEST_FILE: &str = "tests/validations.tftest.hcl";

#[test]
fn a_warning_does_not_flicker_while_typing() {
    let text = REPLICAS.replace("var.replicas <= 5", "can(var.replicas <= 5)");
    let folder = Folder::with(&[("main.tf", &text)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_eq!(client.codes("main.tf"), ["condition-never-fails"]);

    let settled = client.publications("main.tf").len();
    for (old, new) in [("variable", "\nvariable"), ("<= 5", "<= 50")] {
        client.replace("main.tf", old, new);
        client.wait_until_idle();
    }
    let later = client.publications("main.tf").split_off(settled);
    assert!(later.len() >= 2);
    assert!(later.iter().all(|it| it["diagnostics"][0]["code"] == "condition-never-fails"));

    client.replace("main.tf", "can(", "(");
    assert!(client.codes("main.tf").is_empty());
}

#[test]
fn a_code_action_has_the_editor_create_the_tests() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let capabilities =
        json!({ "workspace": { "workspaceEdit": { "resourceOperations": ["create"] } } });
    let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
    client.open("main.tf");
    client.wait_until_idle();
    let params = json!({
        "textDocument": { "uri": client.uri("main.tf") },
        "range": client.range_of("main.tf", "condition"),
        "context": { "diagnostics": [] },
    });
    let command = client.request("textDocument/codeAction", params)[0]["command"].take();
    client.request("workspace/executeCommand", command);
    let is_edit = |message: &serde_json::Value| message["method"] == "workspace/applyEdit";
    let request = client.received.iter().find(|it| is_edit(it)).cloned();
    let request = request.unwrap_or_else(|| client.wait_for(is_edit));
    let changes = &request["params"]["edit"]["documentChanges"];
    assert_eq!(changes[0], json!({ "kind": "create", "uri": client.uri(TEST_FILE) }));
    assert!(
        changes[1]["edits"][0]["newText"].as_str().unwrap().contains("run \"replicas_1_fails\"")
    );
}

#[test]
fn gen_tests_overwrites_nothing() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let generate =
        || Command::new(binary()).arg("gen-tests").current_dir(&folder.root).output().unwrap();
    assert!(generate().status.success());
    assert!(folder.read(TEST_FILE).contains("expect_failures = [var.replicas]"));

    folder.write(TEST_FILE, "# Mine.");
    let refused = generate();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("exists already"));
    assert_eq!(folder.read(TEST_FILE), "# Mine.");
}
