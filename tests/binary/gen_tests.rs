//! Generated tests, on the command line and in the server.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::client::{Client, assert_contains, binary};
use crate::folder::{Folder, REPLICAS};

const TEST_FILE: &str = "tests/validations.tftest.hcl";
const PASSING_TEST: &str = "run \"few\" {\n  variables {\n    replicas = 2\n  }\n}\n";

fn generate(folder: &Folder) -> Output {
    Command::new(binary()).arg("gen-tests").current_dir(&folder.root).output().unwrap()
}

#[test]
fn gen_tests_overwrites_nothing() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (TEST_FILE, "# Mine.")]);
    let refused = generate(&folder);
    assert_eq!(refused.status.code(), Some(2));
    assert_contains(&String::from_utf8_lossy(&refused.stderr), "exists already");
    assert_eq!(folder.read(TEST_FILE), "# Mine.");
}

#[test]
fn gen_tests_writes_only_what_the_tests_lack() {
    let folder = Folder::with(&[("main.tf", REPLICAS), ("tests/own.tftest.hcl", PASSING_TEST)]);
    assert_contains(&String::from_utf8_lossy(&generate(&folder).stdout), "Wrote 1 run to");
    let text = folder.read(TEST_FILE);
    assert_contains(&text, "expect_failures = [var.replicas]");

    let again = generate(&folder);
    assert_eq!(again.status.code(), Some(0));
    assert_contains(
        &String::from_utf8_lossy(&again.stdout),
        "Nothing to write: the existing tests",
    );
    assert_eq!(folder.read(TEST_FILE), text);
}

/// Picks the code action, and returns the message that it ends with.
fn generate_in(client: &mut Client) -> String {
    client.wait_until_idle();
    client.received.clear();
    let params = json!({
        "textDocument": { "uri": client.uri("main.tf") },
        "range": client.range_of("main.tf", "condition"),
        "context": { "diagnostics": [] },
    });
    let command = client.request("textDocument/codeAction", params)[0]["command"].take();
    client.request("workspace/executeCommand", command);
    let is_message = |it: &Value| it["method"] == "window/showMessage";
    let message = client.received.iter().find(|it| is_message(it)).cloned();
    let message = message.unwrap_or_else(|| client.wait_for(is_message));
    message["params"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn the_code_action_saves_and_shows_the_file_or_says_why_not() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_contains(&generate_in(&mut client), &format!("Wrote 2 runs to {TEST_FILE}"));
    assert_contains(&folder.read(TEST_FILE), "run \"rejects_replicas\"");
    let shown: Vec<_> = client.params_of("window/showDocument").collect();
    assert_eq!(shown, [&json!({ "uri": client.uri(TEST_FILE), "takeFocus": true })]);

    assert_contains(&generate_in(&mut client), "Nothing to write");
    assert_eq!(client.params_of("window/showDocument").count(), 0);
}

#[test]
fn the_code_action_takes_a_free_name() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (TEST_FILE, PASSING_TEST)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_contains(&generate_in(&mut client), "Wrote 1 run to tests/validations_2.tftest.hcl");
    assert_contains(&folder.read("tests/validations_2.tftest.hcl"), "run \"rejects_replicas\"");
    assert_eq!(folder.read(TEST_FILE), PASSING_TEST);
}
