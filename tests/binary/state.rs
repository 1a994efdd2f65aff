//! States on the command line and in the editor.

use std::fs;

use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::Folder;

const MODULE: &str = r#"resource "random_password" "db" {
  length = 9

  lifecycle {
    postcondition {
      condition     = self.id == "good" && self.result != "" || self.result == "x"
      error_message = "Got ${self.id} and ${self.result}."
    }
  }
}
"#;

fn state(id: &str) -> String {
    format!(
        r#"{{"version": 4, "resources": [{{"mode": "managed", "type": "random_password", "name": "db",
        "instances": [{{"attributes": {{"id": "{id}", "length": 9, "result": "hunter2"}},
        "sensitive_attributes": [[{{"type": "get_attr", "value": "result"}}]]}}]}}]}}"#
    )
}

#[test]
fn the_option_goes_with_a_scenario_and_no_format_shows_a_secret() {
    let settings = "[[scenario]]\nname = \"prod\"\nstate = \"good.json\"";
    let (good, bad) = (state("good"), state("bad"));
    let damaged = bad.replace("9,", "9");
    let folder = Folder::with(&[
        ("main.tf", MODULE),
        ("tfcond.toml", settings),
        ("good.json", &good),
        ("bad.json", &bad),
        ("damaged.json", &damaged),
    ]);
    let check =
        |more: &[&str]| run(&folder, &[&["check", "--scenario", "prod"], more].concat()).stdout;
    assert!(!check(&[]).contains("Got"));
    for format in ["text", "json", "sarif", "github"] {
        for (file, expected) in [
            ("bad.json", "This is with values from bad.json (random_password.db)."),
            ("damaged.json", "This state file is damaged at line 2"),
        ] {
            let report = check(&["--state", file, "--format", format]);
            assert_contains(&report, expected);
            assert!(!report.contains("hunter2"), "{report}");
        }
    }
    assert_contains(&run(&folder, &["check", "--state", "none.json"]).stderr, "none.json");
}

#[test]
fn the_server_follows_a_state_through_creation_change_and_deletion() {
    let folder = Folder::with(&[("main.tf", MODULE)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_eq!(client.messages("main.tf"), "");
    for id in ["first", "second"] {
        folder.write("terraform.tfstate", &state(id));
        client.report_changed(&["terraform.tfstate"]);
        assert_contains(&client.messages("main.tf"), &format!("Got {id} and (sensitive value)."));
    }
    fs::remove_file(folder.path("terraform.tfstate")).unwrap();
    client.report_changed(&["terraform.tfstate"]);
    assert_eq!(client.messages("main.tf"), "");
}

#[test]
fn every_format_tells_of_a_pass_that_a_removed_argument_would_undo() {
    let module = r#"resource "cloud_vm" "a" { size = "s" }
check "recorded" {
  assert {
    condition     = cloud_vm.a.zone == "east"
    error_message = "No."
  }
  assert {
    condition     = cloud_vm.a.size == "s"
    error_message = "No."
  }
}
"#;
    let state = r#"{"version": 4, "resources": [{"mode": "managed", "type": "cloud_vm", "name": "a",
        "instances": [{"attributes": {"size": "s", "zone": "east"}}]}]}"#;
    let folder = Folder::with(&[("main.tf", module), ("terraform.tfstate", state)]);
    let proviso = "from terraform.tfstate (cloud_vm.a), if no argument was removed since";
    for format in ["text", "json", "sarif", "github"] {
        let report = run(&folder, &["check", "--format", format]).stdout;
        assert_eq!(report.matches(proviso).count(), 1, "{report}");
    }
    let line = format!("Assumed: main.tf:3 passes with values {proviso}.");
    assert_contains(&run(&folder, &["check"]).stdout, &line);

    let eval = |arguments: &[&str]| run(&folder, &[&["eval"], arguments].concat()).stdout;
    assert_eq!(eval(&["upper(cloud_vm.a.zone)"]), format!("\"EAST\"  # {proviso}\n"));
    assert_eq!(eval(&["cloud_vm.a.size"]), "\"s\"\n");
    assert!(!eval(&["cloud_vm.a.other"]).contains(proviso));
    let json = eval(&["cloud_vm.a.zone", "--format", "json"]);
    assert_contains(&json, &format!(r#""sensitive":false,"proviso":"{proviso}"}}"#));
}
