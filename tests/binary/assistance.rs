//! Inlay hints, completion, signatures, definitions and code actions, over the protocol.

mod navigation;

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::{Folder, REPLICAS};

const STAGE: &str = r#"variable "stage" {
  validation {
    condition     = contains(["dév", "prod"], var.stage)
    error_message = "No."
  }
}
"#;

/// Asks `method` right after the first `text` in a buffer.
fn ask(client: &mut Client, method: &str, name: &str, text: &str) -> Value {
    let position = client.range_of(name, text)["end"].take();
    let params = json!({ "textDocument": { "uri": client.uri(name) }, "position": position });
    client.request(&format!("textDocument/{method}"), params)
}

fn hints(client: &mut Client, name: &str) -> Value {
    let [start, end] = [0, 999].map(|line| json!({ "line": line, "character": 0 }));
    let range = json!({ "start": start, "end": end });
    let params = json!({ "textDocument": { "uri": client.uri(name) }, "range": range });
    client.request("textDocument/inlayHint", params)
}

#[test]
fn an_editor_that_asks_for_hints_only_once_gets_them() {
    let folder = Folder::with(&[("main.tf", REPLICAS), ("terraform.tfvars", "replicas = 1")]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_eq!(hints(&mut client, "main.tf")[0]["label"], "✓ pass");
}

#[test]
fn inlay_hints_are_refreshed_when_a_verdict_changes() {
    let files = [
        ("main.tf", REPLICAS),
        ("terraform.tfvars", "replicas = 1"),
        ("prod.tfvars", "replicas = 9"),
    ];
    let folder = Folder::with(&files);
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
    let is_refresh = |message: &Value| message["method"] == "workspace/inlayHint/refresh";
    client.open("prod.tfvars");
    client.open("main.tf");
    client.wait_for(is_refresh);
    let position = client.range_of("main.tf", "validation {")["end"].take();
    let expected = json!([{ "position": position, "label": "✓ 1  ✗ prod", "paddingLeft": true }]);
    assert_eq!(hints(&mut client, "main.tf"), expected);

    client.replace("prod.tfvars", "9", "8");
    client.wait_until_idle();
    client.replace("prod.tfvars", "8", "2");
    client.wait_for(is_refresh);
    assert_eq!(hints(&mut client, "main.tf")[0]["label"], "✓ 2");
    assert_eq!(client.received.iter().filter(|it| is_refresh(it)).count(), 2);
}

#[test]
fn an_allowed_value_replaces_the_string_being_typed() {
    let folder = Folder::with(&[("main.tf", STAGE), ("terraform.tfvars", "")]);
    let mut client = Client::start(&folder);
    client.open_with("terraform.tfvars", "/* 😀 */ stage = \"dé\"\r\n");
    let items = ask(&mut client, "completion", "terraform.tfvars", "\"d");
    let range = client.range_of("terraform.tfvars", "\"dé\"");
    assert_eq!(items[0]["textEdit"], json!({ "range": range, "newText": "\"dév\"" }));
    assert_eq!(items[1]["label"], "\"prod\"");
}

#[test]
fn an_item_replaces_what_follows_the_cursor_too() {
    let folder = Folder::with(&[("main.tf", STAGE)]);
    let mut client = Client::start(&folder);
    for (before, after) in [("", "\"old\""), ("\"a", ", b\""), ("nu", "ll"), ("", "12")] {
        client.open_with("a.tfvars", &format!("stage = {before}{after}\n"));
        let items = ask(&mut client, "completion", "a.tfvars", &format!("= {before}"));
        let range = client.range_of("a.tfvars", &format!("{before}{after}"));
        assert_eq!(items[1]["textEdit"], json!({ "range": range, "newText": "\"prod\"" }));
    }
    client.open_with("main.tf", &STAGE.replace("var.stage", "var.stable"));
    let items = ask(&mut client, "completion", "main.tf", "var.st");
    assert_eq!(items[0]["textEdit"]["range"], client.range_of("main.tf", "stable"));
}

#[test]
fn the_functions_on_offer_follow_the_version_file() {
    let folder = Folder::with(&[("main.tf", STAGE)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    for (version, expected) in [("1.9.8", true), ("1.5.7", false), ("1.9.8", true)] {
        folder.write(".terraform-version", version);
        client.report_changed(&[".terraform-version"]);
        client.wait_until_idle();
        let items = ask(&mut client, "completion", "main.tf", "= cont");
        let is_offered = items.as_array().unwrap().iter().any(|it| it["label"] == "templatestring");
        assert_eq!(is_offered, expected, "{version}");
    }
}

#[test]
fn a_half_typed_rule_gets_help_unless_that_is_turned_off() {
    let folder = Folder::with(&[("main.tf", STAGE), ("terraform.tfvars", "stage = ")]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.open("terraform.tfvars");
    client.replace("main.tf", "var.stage)", "var.stage");
    let answers = |client: &mut Client| {
        client.wait_until_idle();
        [
            ask(client, "completion", "main.tf", "var.")[0]["label"].clone(),
            ask(client, "completion", "terraform.tfvars", "= "),
            ask(client, "signatureHelp", "main.tf", "], ")["activeParameter"].take(),
            ask(client, "definition", "main.tf", "var.st")["range"].take(),
            hints(client, "main.tf")[0]["label"].clone(),
        ]
    };
    let declaration = client.range_of("main.tf", "variable \"stage\"");
    let expected = [json!("stage"), Value::Null, json!(1), declaration, json!("? unknown")];
    assert_eq!(answers(&mut client), expected);

    client.replace("main.tf", "var.stage", "var.stage)");
    assert_eq!(answers(&mut client)[1][1]["filterText"], "prod\"");
    let settings = json!({ "tfcond": {
        "nameCompletion": false, "valueCompletion": false, "signatureHelp": false,
        "definition": false, "inlayHints": false,
    } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    assert_eq!(answers(&mut client), [const { Value::Null }; 5]);
}

#[test]
fn code_actions_mend_or_silence_a_diagnostic() {
    let module = r#"resource "terraform_data" "a" {
  input = path.root
  lifecycle {
    precondition {
      condition     = self.input != ""
      error_message = "No."
    }
  }
}
"#;
    let folder = Folder::with(&[("main.tf", module)]);
    let mut client = Client::start(&folder);
    for (index, is_preferred) in [true, false, false].into_iter().enumerate() {
        client.open("main.tf");
        assert_eq!(client.codes("main.tf"), ["self-in-precondition"]);
        let (uri, range) = (client.uri("main.tf"), client.range_of("main.tf", "self"));
        let params = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
        let action = client.request("textDocument/codeAction", params)[index].take();
        assert_eq!(action["isPreferred"], is_preferred);
        let edit = &action["edit"]["changes"][&uri][0];
        client.change("main.tf", json!([{ "range": edit["range"], "text": edit["newText"] }]));
        assert_eq!(client.codes("main.tf"), [""; 0], "{action}");
    }
}
