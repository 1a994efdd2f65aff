//! The status of an open file's module, and a focus that belongs to it.

use serde_json::{Value, json};

use super::CALLER;
use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS};

fn status(client: &mut Client, file: &str) -> Value {
    client.wait_until_idle();
    client.request("tfcond/status", json!({ "uri": client.uri(file) }))
}

/// Passed, failed, unknown and unchecked.
fn counts(client: &mut Client, file: &str) -> [u64; 4] {
    let status = status(client, file);
    ["passed", "failed", "unknown", "unchecked"].map(|it| status[it].as_u64().unwrap())
}

/// Gives what the editor is to keep.
fn focus(client: &mut Client, arguments: Value) -> Value {
    let params = json!({ "command": "tfcond.focusScenario", "arguments": arguments });
    client.request("workspace/executeCommand", params)
}

/// In both, `default` passes and `prod.tfvars` fails.
fn two_roots() -> Folder {
    let folder = Folder::with(&[]);
    for root in ["a", "b"] {
        folder.write(&format!("{root}/main.tf"), REPLICAS);
        folder.write(&format!("{root}/terraform.tfvars"), "replicas = 1");
        folder.write(&format!("{root}/prod.tfvars"), "replicas = 9");
    }
    folder
}

fn failures(client: &mut Client) -> [usize; 2] {
    ["a/prod.tfvars", "b/prod.tfvars"].map(|name| client.diagnostics(name).len())
}

#[test]
fn counts_the_checks_of_the_open_files_module_and_follows_edits() {
    let folder = two_roots();
    folder.write("a/remote.tf", "module \"far\" { source = \"team/far/aws\" }");
    folder.write("a/far.tf", "check \"far\" {\n  assert {\n    condition = module.far.ok\n    error_message = \"No.\"\n  }\n}\n");
    let mut client = Client::start(&folder);
    client.open("a/prod.tfvars");
    let expected = json!({
        "module": "a", "scenarios": ["default", "a/prod.tfvars"],
        "focus": [], "outOfFocus": 0, "focusedElsewhere": 0,
        "passed": 1, "failed": 1, "unknown": 2, "unchecked": 1,
        "toFetch": client.uri("a"), "working": false,
    });
    assert_eq!(status(&mut client, "a/prod.tfvars"), expected);
    assert_eq!(client.params_of("tfcond/statusChanged").count(), 0);

    for (old, new) in [("9", "8"), ("8", "7"), ("7", "2")] {
        client.replace("a/prod.tfvars", old, new);
        client.wait_until_idle();
    }
    assert_eq!(client.params_of("tfcond/statusChanged").count(), 1);
    assert_eq!(counts(&mut client, "a/prod.tfvars"), [2, 0, 2, 1]);

    client.open_with("notes.yaml", "");
    assert_eq!(status(&mut client, "notes.yaml")["module"], Value::Null);
}

#[test]
fn a_run_that_lacks_its_expected_failure_counts_as_failed() {
    let run = "run \"a\" {\n  command = plan\n  variables { replicas = 1 }\n  expect_failures = [var.replicas]\n}\n";
    let folder = Folder::with(&[("main.tf", REPLICAS), ("a.tftest.hcl", run)]);
    let mut client = Client::start(&folder);
    client.open("a.tftest.hcl");
    assert_eq!(status(&mut client, "a.tftest.hcl")["failed"], 1);
    client.replace("a.tftest.hcl", "= 1", "= 9");
    assert_eq!(status(&mut client, "a.tftest.hcl")["failed"], 0);
}

#[test]
fn numbers_that_are_not_final_say_so() {
    let folder = two_roots();
    let mut client = Client::start(&folder);
    client.open("a/prod.tfvars");
    for (old, new, failed) in [("9", "1", 0), ("1", "9", 1)].repeat(10) {
        client.replace("a/prod.tfvars", old, new);
        loop {
            client.received.clear();
            let now =
                client.request("tfcond/status", json!({ "uri": client.uri("a/prod.tfvars") }));
            if now["working"] == false {
                assert_eq!(now["failed"], failed);
                break;
            }
            client.first(|it| it["method"] == "tfcond/statusChanged");
        }
    }
}

#[test]
fn a_called_module_counts_its_own_rules_in_its_callers() {
    let caller = format!("{CALLER}{}", REPLICAS.replace("= number", "= number\n  default = 1"));
    let run = "run \"a\" {\n  command = plan\n  variables { replicas = 9 }\n  expect_failures = [var.replicas]\n}\n";
    let files = [("app/main.tf", REPLICAS), ("app/a.tftest.hcl", run), ("live/main.tf", &caller)];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    client.open("app/main.tf");
    assert_eq!(counts(&mut client, "app/main.tf"), [1, 1, 1, 0]);
    client.open("live/main.tf");
    assert_eq!(counts(&mut client, "live/main.tf"), [1, 1, 0, 0]);

    client.replace("live/main.tf", CALLER, "");
    assert_eq!(counts(&mut client, "app/main.tf"), [1, 0, 1, 0]);
}

#[test]
fn a_focus_narrows_one_module_and_is_told_of() {
    let folder = two_roots();
    let mut client = Client::start(&folder);
    client.open("a/main.tf");
    client.open("b/main.tf");
    let (a, b) = (client.uri("a/main.tf"), client.uri("b/main.tf"));
    assert_eq!(focus(&mut client, json!(["default", a])), json!({ client.uri("a"): "default" }));
    assert_eq!(failures(&mut client), [0, 1]);

    let facts = |it: Value| json!([it["focus"], it["outOfFocus"], it["focusedElsewhere"]]);
    assert_eq!(facts(status(&mut client, "a/main.tf")), json!([["default"], 1, 0]));
    assert_eq!(facts(status(&mut client, "b/main.tf")), json!([[], 0, 1]));
    let params =
        json!({ "textDocument": { "uri": a }, "range": client.range_of("a/main.tf", REPLICAS) });
    let hints = client.request("textDocument/inlayHint", params).to_string();
    assert_contains(&hints, "focus on default: 1 scenario is not judged");

    // As Helix sends it.
    focus(&mut client, json!(["default", "b/main.tf"]));
    assert_eq!(failures(&mut client), [0, 0]);
    focus(&mut client, json!(["prod", b]));
    let warning = client.first(|it| it["method"] == "window/showMessage").to_string();
    assert_contains(&warning, "It has: default, b/prod.tfvars");
    assert_eq!(focus(&mut client, json!([null, a])), json!({ client.uri("b"): "default" }));
    assert_eq!(failures(&mut client), [1, 0]);
    assert_eq!(focus(&mut client, json!([])), json!({}));
    assert_eq!(failures(&mut client), [1, 1]);
}

#[test]
fn a_focus_that_the_editor_kept_is_back_after_a_restart() {
    let folder = two_roots();
    let mut client = Client::start(&folder);
    client.open("a/main.tf");
    let kept = focus(&mut client, json!(["default", "a/main.tf"]));
    for kept in [kept, json!({ "a": "default", "b": "deleted", "gone": "default" })] {
        let options = json!({ "initializationOptions": { "focus": kept } });
        let mut client = Client::start_with(&folder, options);
        assert_eq!(failures(&mut client), [0, 1]);
        let reminder = client.first(|it| it["method"] == "window/showMessage").to_string();
        assert_contains(&reminder, "the focus is on default in `a`");
    }
}
