//! Buffers, their names, and positions in them.

use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS};

const INPUTS: &str = "terraform.tfvars";
const FAILING_DEFAULT: &str = r#"variable "size" {
  default = 9
  validation {
    condition     = var.size <= 5
    error_message = "Too big."
  }
}
"#;

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn a_diagnostic_sits_on_the_value_and_links_to_its_rule() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (INPUTS, "replicas = 9")]);
    let mut client = Client::start(&folder);
    let [diagnostic] = &client.diagnostics(INPUTS)[..] else { panic!("expected one diagnostic") };
    assert_eq!(diagnostic["range"], range(0, 11, 12));
    assert_eq!(diagnostic["severity"], 1);
    assert_eq!(diagnostic["code"], "validation-failed");
    assert_eq!(diagnostic["source"], "tfcond");
    assert_eq!(diagnostic["relatedInformation"][0]["location"]["uri"], client.uri("main.tf"));
}

#[test]
fn columns_count_in_the_negotiated_encoding() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    for (offered, column) in [(json!(["utf-16"]), 19), (json!(["utf-16", "utf-8"]), 22)] {
        let capabilities = json!({ "general": { "positionEncodings": offered } });
        let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
        client.open_with(INPUTS, "\r\nreplicas = /*é😀*/ 1\r\n");
        client.change(INPUTS, json!([{ "range": range(1, column, column + 1), "text": "77" }]));
        assert_eq!(client.diagnostics(INPUTS)[0]["range"], range(1, column, column + 2));
    }
}

#[test]
fn a_byte_order_mark_on_disk_takes_no_column() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (INPUTS, "\u{feff}replicas = 9")]);
    let mut client = Client::start(&folder);
    assert_eq!(client.diagnostics(INPUTS)[0]["range"], range(0, 11, 12));
    client.open_with(INPUTS, "replicas = 9");
    assert_eq!(client.diagnostics(INPUTS)[0]["range"], range(0, 11, 12));
}

#[test]
fn positions_out_of_range_are_clamped() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.open_with(INPUTS, "replicas = 1\n");
    let changes = json!([
        { "range": range(0, 500, 900), "text": "2" },
        { "range": range(70, 9, 3), "text": "# end" },
    ]);
    client.change(INPUTS, changes);
    assert_contains(&client.messages(INPUTS), "12 replicas are too many.");
    let position = json!({ "line": u32::MAX, "character": u32::MAX });
    let params = json!({ "textDocument": { "uri": client.uri(INPUTS) }, "position": position });
    assert_eq!(client.request("textDocument/hover", params), Value::Null);
}

#[test]
fn buffers_with_no_file_behind_them_are_judged_and_cleared_under_their_own_names() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    for name in [
        "untitled:Untitled-1",
        "file:///c%3A/no%20such%20folder/main.tf",
        "file:///D:/no-such-folder/main.tf",
        "new folder/é #1/main.tf",
    ] {
        client.open_with(name, FAILING_DEFAULT);
        assert_contains(&client.messages(name), "Too big.");
        assert_contains(&client.hover(name, "var.size"), "9");
        client.close(name);
        assert_eq!(client.messages(name), "", "{name}");
    }
}

#[test]
fn the_old_side_of_a_diff_is_left_alone() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    client.open_with("git:/main.tf", FAILING_DEFAULT);
    client.replace("git:/main.tf", "9", "8");
    assert_eq!(client.hover("git:/main.tf", "var.size"), "");
    client.wait_until_idle();
    assert_eq!(client.received, [Value::Null; 0]);
}

#[test]
fn closing_a_buffer_discards_its_edits() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (INPUTS, "replicas = 9")]);
    let mut client = Client::start(&folder);
    client.open(INPUTS);
    client.replace(INPUTS, "9", "1");
    assert_eq!(client.messages("main.tf"), "");
    client.close(INPUTS);
    assert_contains(&client.messages("main.tf"), "9 replicas are too many.");
}

#[test]
fn each_version_is_answered_and_other_files_only_when_they_change() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (INPUTS, "replicas = 9 # a")]);
    let mut client = Client::start(&folder);
    client.open(INPUTS);
    let about_the_module = client.publications("main.tf");
    client.replace(INPUTS, "# a", "# b");
    assert_eq!(client.publications(INPUTS).last().unwrap()["version"], 2);
    assert_eq!(client.publications("main.tf"), about_the_module);
}

#[test]
fn a_fix_is_offered_as_a_code_action() {
    let folder = Folder::with(&[("main.tf", REPLICAS), (INPUTS, "replicsa = 1")]);
    let mut client = Client::start(&folder);
    client.open(INPUTS);
    client.wait_until_idle();
    let uri = client.uri(INPUTS);
    let mut actions_at = |column| {
        let (document, context) = (json!({ "uri": uri }), json!({ "diagnostics": [] }));
        let range = range(0, column, column);
        let params = json!({ "textDocument": document, "range": range, "context": context });
        client.request("textDocument/codeAction", params)
    };
    assert_eq!(actions_at(11), json!([]));
    let action = &actions_at(3)[0];
    assert_eq!(action["kind"], "quickfix");
    assert_eq!(
        action["edit"]["changes"][&uri],
        json!([{ "range": range(0, 0, 8), "newText": "replicas" }])
    );
}
