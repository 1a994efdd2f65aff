//! The outcomes of test runs, over the protocol.

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS};

const FILE: &str = "tests/a.tftest.hcl";
const OUTPUTS: &str = r#"output "double" {
  value = var.replicas * 2
}
resource "terraform_data" "a" {}
"#;
const RUNS: &str = r#"variables {
  replicas = 2
}
run "expected" {
  command = plan
  variables { replicas = 9 }
  expect_failures = [var.replicas]
}
run "wrong" {
  assert {
    condition     = output.double == 6
    error_message = "Not *six*."
  }
}
run "random" {
  assert {
    condition     = startswith(terraform_data.a.id, "a")
    error_message = "No."
  }
}
run "stops" {
  variables { replicas = 8 }
}
run "later" {}
"#;

fn module() -> Folder {
    Folder::with(&[("main.tf", REPLICAS), ("outputs.tf", OUTPUTS), (FILE, RUNS)])
}

fn run_hints(client: &mut Client) -> String {
    client.wait_until_idle();
    let [start, end] = [0, 999].map(|line| json!({ "line": line, "character": 0 }));
    let range = json!({ "start": start, "end": end });
    let params = json!({ "textDocument": { "uri": client.uri(FILE) }, "range": range });
    let hints = client.request("textDocument/inlayHint", params);
    let line = |hint: &Value| {
        let text = RUNS.lines().nth(hint["position"]["line"].as_u64()? as usize)?;
        let before = &text[..hint["position"]["character"].as_u64()? as usize];
        Some(format!("{before} {}\n", hint["label"].as_str()?))
    };
    hints.as_array().unwrap().iter().filter_map(line).filter(|it| it.starts_with("run")).collect()
}

#[test]
fn hints_follow_an_unsaved_edit_of_the_module() {
    let folder = module();
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
    let is_refresh = |message: &Value| message["method"] == "workspace/inlayHint/refresh";
    client.open(FILE);
    client.wait_for(is_refresh);
    client.open("outputs.tf");
    expect![[r#"
        run "expected" { ✓ pass
        run "wrong" { ✗ fail: Not *six*.
        run "random" { ? unknown: it is for the provider of terraform_data.a to decide
        run "stops" { ✗ fail: 8 replicas are too many.
        run "later" { – skip: run "stops" ends in an error
    "#]]
    .assert_eq(&run_hints(&mut client));

    client.replace("outputs.tf", "* 2", "* 3");
    client.wait_for(is_refresh);
    assert_contains(&run_hints(&mut client), "run \"wrong\" { ✓ pass\n");
    assert_contains(&client.hover(FILE, "run \"wrong"), "Its assertion holds.");
}

#[test]
fn a_hover_gives_the_answer_the_values_and_the_origin() {
    let folder = module();
    let mut client = Client::start(&folder);
    client.open(FILE);
    let names = ["expected", "wrong", "random", "stops", "later"];
    let hovers = names.map(|name| client.hover(FILE, &format!("run \"{name}")) + "\n");
    expect![[r#"
        ✓ **pass**: run `expected`

        `var.replicas` fails, as the run expects. It has no assertion.
        =====
        ✗ **fail**: run `wrong`

        ```text
        Not *six*.
        output.double is 4, which is not 6
        ```

        From `output.double == 6` at `tests/a.tftest.hcl:11`
        =====
        ? **unknown**: run `random`

        ```text
        Unknown, because it is for the provider of terraform_data.a to decide.
        Run tfcond fetch if a mock lacks its schema.
        Otherwise give the value in a mock or an override, or leave this run to Terraform.
        ```

        From `startswith(terraform_data.a.id, "a")` at `tests/a.tftest.hcl:17`
        =====
        ✗ **fail**: run `stops`

        ```text
        8 replicas are too many.
        var.replicas is 8, which is not <= 5
        ```

        From `8` at `tests/a.tftest.hcl:22`

        The validation that fails: `var.replicas <= 5` at `main.tf:5`
        =====
        – **skip**: run `later`

        Run `stops` ends in an error, so Terraform skips the rest of this file.
    "#]]
    .assert_eq(&hovers.join("=====\n"));
}

#[test]
fn a_hover_withholds_a_secret() {
    let module = REPLICAS.replace("type = number", "sensitive = true");
    let module = module.replace("${var.replicas}", "These");
    let test = "run \"a\" {\n  variables { replicas = 987654 }\n}\n";
    let folder = Folder::with(&[("main.tf", &module), (FILE, test)]);
    let mut client = Client::start(&folder);
    client.open(FILE);
    let hover = client.hover(FILE, "run");
    assert_contains(&hover, "These replicas are too many.");
    assert!(!hover.contains("987654"), "{hover}");
}

#[test]
fn a_run_outside_the_focus_says_so() {
    let folder = module();
    let mut client = Client::start(&folder);
    client.open(FILE);
    let focus =
        json!({ "command": "tfcond.focusScenario", "arguments": [format!("{FILE}::wrong")] });
    client.request("workspace/executeCommand", focus);
    let hints = run_hints(&mut client);
    assert_contains(&hints, "run \"expected\" { ? unknown: the focus is on another scenario\n");
    assert_contains(&hints, "run \"wrong\" { ✗ fail");
}

fn start_explorer(folder: &Folder) -> Client<'_> {
    let capabilities = json!({ "experimental": { "testExplorer": true } });
    Client::start_with(folder, json!({ "capabilities": capabilities }))
}

fn changed_root(client: &mut Client) -> Value {
    client.wait_for(|it| it["method"] == "tfcond/testsChanged")["params"]["roots"][0].take()
}

fn statuses(files: &Value) -> String {
    files[0]["runs"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()).join(" ")
}

#[test]
fn an_explorer_hears_of_tests_that_appear_change_and_go() {
    let folder = module();
    let mut client = start_explorer(&folder);
    let params = json!({ "root": changed_root(&mut client) });
    let files = client.request("tfcond/tests", params.clone());
    assert_eq!(files[0]["uri"], client.uri(FILE));
    assert_eq!(statuses(&files), "pass fail unknown fail skip");
    let message = &files[0]["runs"][1]["messages"][0];
    assert_eq!(message["text"], "Not *six*.\noutput.double is 4, which is not 6");
    assert_eq!(message["location"]["range"]["start"], json!({ "line": 10, "character": 20 }));

    client.open("outputs.tf");
    client.wait_until_idle();
    client.replace("outputs.tf", "* 2", "* 3");
    assert_eq!(changed_root(&mut client), params["root"]);
    let files = client.request("tfcond/tests", params.clone());
    assert_eq!(statuses(&files), "pass pass unknown fail skip");

    client.wait_until_idle();
    std::fs::remove_file(folder.path(FILE)).unwrap();
    client.report_changed(&[FILE]);
    assert_eq!(changed_root(&mut client), params["root"]);
    assert_eq!(client.request("tfcond/tests", params), json!([]));
}

#[test]
fn an_explorer_gets_the_errors_of_a_broken_file() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (FILE, "= 1\n")]);
    let mut client = start_explorer(&folder);
    let params = json!({ "root": changed_root(&mut client) });
    let files = client.request("tfcond/tests", params);
    assert_eq!(files[0]["errors"][0]["location"]["uri"], client.uri(FILE));
}

#[test]
fn an_error_in_another_scenario_is_not_one_of_the_tests() {
    let folder = module();
    folder.write("prod.tfvars", "replicas = 1\n= 2\n");
    let mut client = start_explorer(&folder);
    let params = json!({ "root": changed_root(&mut client) });
    assert_eq!(client.codes("prod.tfvars"), ["syntax-error"]);
    assert_eq!(client.request("tfcond/tests", params)[0]["errors"], json!([]));
}

#[test]
fn coverage_counts_the_runs_that_pass_and_fail_each_rule() {
    let folder = module();
    let mut client = start_explorer(&folder);
    let params = json!({ "roots": [changed_root(&mut client)] });
    let mut rules = client.request("tfcond/coverage", params);
    assert_eq!(rules[0]["location"].take()["uri"], client.uri("main.tf"));
    let name = "validation of var.replicas";
    assert_eq!(rules, json!([{ "name": name, "location": null, "passed": 2, "failed": 2 }]));
}

#[test]
fn other_clients_hear_nothing() {
    let folder = module();
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    assert_eq!(client.params_of("tfcond/testsChanged").count(), 0);
}
