//! Text that is half typed draws one error, and leaves the verdicts around it as they were.

use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::folder::Folder;

const MODULE: &str = r#"variable "size" {
  type    = number
  default = 3
  validation {
    condition     = var.size <= local.most
    error_message = "Too big."
  }
}
variable "pools" {
  type    = map(object({ tier = optional(number, 1) }))
  default = { a = {} }
  validation {
    condition     = alltrue([for pool in var.pools : pool.tier < 3])
    error_message = "No such tier."
  }
}
locals {
  most = 5
}
resource "terraform_data" "pool" {
  for_each = var.pools
  input    = each.key
}
output "size" {
  value = var.size
}
"#;

const RUNS: &str = r#"run "small" {
  variables {
    size = 2
  }
  assert {
    condition     = output.size == 2
    error_message = "Not two."
  }
}
run "large" {
  command = plan
  variables {
    size = 7
  }
  expect_failures = [var.size]
}
run "wrong" {
  assert {
    condition     = output.size == 4
    error_message = "Not four."
  }
}
"#;

const FILES: [(&str, &str); 3] =
    [("main.tf", MODULE), ("prod.tfvars", "size = 9\n"), ("a.tftest.hcl", RUNS)];

/// The first lines of the errors and warnings in all the files.
fn entries(client: &mut Client) -> Vec<String> {
    let all = FILES.iter().flat_map(|(file, _)| client.diagnostics(file));
    let listed = all.filter(|it| it["severity"].as_u64().unwrap() <= 2);
    listed.map(|it| it["message"].as_str().unwrap().lines().next().unwrap().to_owned()).collect()
}

fn labels(client: &mut Client, file: &str) -> Vec<Value> {
    let [start, end] = [0, 999].map(|line| json!({ "line": line, "character": 0 }));
    let range = json!({ "start": start, "end": end });
    let params = json!({ "textDocument": { "uri": client.uri(file) }, "range": range });
    let hints = client.request("textDocument/inlayHint", params);
    hints.as_array().unwrap().iter().map(|hint| hint["label"].clone()).collect()
}

/// Types all but the last character of `block` at the top of `file`.
fn type_block(file: &str, block: &str) {
    let folder = Folder::with(&FILES);
    let mut client = Client::start(&folder);
    client.open(file);
    let (entries_before, labels_before) = (entries(&mut client), labels(&mut client, file));
    for end in 1..block.len() {
        let typed = &block[..end];
        client.change(file, json!([{ "text": format!("{typed}\n\n{}", folder.read(file)) }]));
        let entries = entries(&mut client);
        assert_eq!(entries.len(), entries_before.len() + 1, "{typed}\n{entries:#?}");
        assert!(entries_before.iter().all(|it| entries.contains(it)), "{typed}\n{entries:#?}");
        let labels = labels(&mut client, file);
        assert!(labels.ends_with(&labels_before), "{typed}\n{labels:#?}");
    }
}

#[test]
fn a_new_variable() {
    let block = r#"variable "zones" {
  type = list(object({ id = string }))
  validation {
    condition     = length(var.zones) > local.most
    error_message = "Few."
  }
}"#;
    type_block("main.tf", block);
}

#[test]
fn a_new_resource() {
    let block = r#"resource "terraform_data" "copy" {
  for_each = var.pools
  input    = "${each.value.tier}"
}"#;
    type_block("main.tf", block);
}

#[test]
fn a_new_value() {
    type_block("prod.tfvars", "pools = {\n  b = { tier = 2 }\n}");
}

#[test]
fn a_new_run() {
    let block = r#"run "new" {
  command = plan
  variables {
    size = 1
  }
  assert {
    condition     = output.size == 1
    error_message = "Not one."
  }
}"#;
    type_block("a.tftest.hcl", block);
}

#[test]
fn what_a_half_typed_line_will_declare_is_not_missed() {
    let folder = Folder::with(&FILES);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    let before = entries(&mut client);
    let lines = [
        ("variable \"size\" {", "variable \"si"),
        ("variable \"pools\" {", "vari"),
        ("output \"size\" {", "output"),
        ("most = 5", "mo"),
        ("for_each = var.pools", "for_"),
        ("type    = map(object({ tier = optional(number, 1) }))", "ty"),
        ("validation {", "valid"),
        ("default = 3", "defau"),
    ];
    for (whole, half) in lines {
        client.change("main.tf", json!([{ "text": MODULE.replacen(whole, half, 1) }]));
        let mut new = entries(&mut client);
        new.retain(|it| !before.contains(it));
        assert_eq!(new.len(), 1, "{half}: {new:#?}");
    }
}

#[test]
fn a_half_typed_run_is_not_judged_by_what_it_lacks() {
    let (folder, file) = (Folder::with(&FILES), "a.tftest.hcl");
    let mut client = Client::start(&folder);
    client.open(file);
    let (before, last_label) = (entries(&mut client), labels(&mut client, file).pop());
    let lines = [("[var.size]", "[var."), ("size = 7", "si"), ("error_message = \"Not two.\"", "")];
    for (whole, half) in lines {
        client.change(file, json!([{ "text": RUNS.replacen(whole, half, 1) }]));
        assert_eq!(entries(&mut client).len(), before.len() + 1, "{half}");
        let labels = labels(&mut client, file);
        assert_eq!(labels.last(), last_label.as_ref(), "{half}");
        assert!(labels.iter().all(|it| !it.to_string().contains("skip")), "{labels:?}");
    }
}

#[test]
fn the_hover_agrees_with_the_hint() {
    let (folder, file) = (Folder::with(&FILES), "a.tftest.hcl");
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.open(file);
    client.wait_until_idle();
    assert_eq!(labels(&mut client, "main.tf")[0], "✓ 3  ✗ prod  (1 expected to fail)");
    let hover = client.hover("main.tf", "validation");
    assert_contains(&hover, "**fail**, as the test expects, for `a.tftest.hcl::large`");

    client.replace(file, "output.size == 4", "output.");
    client.wait_until_idle();
    assert_eq!(labels(&mut client, file)[0], "✓ pass");
    assert_contains(&client.hover(file, "run"), "✓ **pass**, once the error elsewhere");
}
