//! Files as editors and Windows save them give Terraform's result, or a message that names the cause.

use std::fs;

use crate::client::assert_contains;
use crate::commands::run;
use crate::folder::Folder;

const MODULE: &str = r#"variable "name" {
  default = null
}

locals {
  json = [for path in fileset(".", "data/*.json") : jsondecode(file(path)).name]
  yaml = [for path in fileset(".", "data/*.yaml") : yamldecode(file(path)).name]
  name = one(compact(concat([var.name], local.json, local.yaml)))
}

output "name" {
  value = local.name

  precondition {
    condition     = local.name == null
    error_message = "Read ${jsonencode(local.name)}."
  }
}
"#;

const VARS: &str = "terraform.tfvars";
const JSON_VARS: &str = "terraform.tfvars.json";
const JSON: &str = "data/my é.json";
const YAML: &str = "data/my é.yaml";
const SETTINGS: &str = "tfcond.toml";

#[track_caller]
fn check(file: &str, bytes: impl AsRef<[u8]>, expected: &str) -> String {
    let folder = Folder::with(&[("main.tf", MODULE), (file, "")]);
    fs::write(folder.path(file), bytes).unwrap();
    let report = run(&folder, &["check", "--no-probe"]).stdout;
    assert_contains(&report, expected);
    report
}

#[test]
fn what_terraform_reads_is_read_alike() {
    let texts = [
        (VARS, "\u{feff}name\t= \"Café\"\r\n"),
        (VARS, "name = \"Cafe\u{301}\""),
        (JSON_VARS, "{\r\n\t\"name\": \"Caf\\u00e9\"\r\n}"),
        (JSON, "{\r\n\t\"name\": \"Café\"\r\n}"),
        (YAML, "\u{feff}---\r\nname: Café  # Note\r\n"),
    ];
    for (file, text) in texts {
        check(file, text, r#"Read "Café"."#);
    }
    check(VARS, "name = <<EOT\r\na\r\nEOT\r\n", r#"Read "a\r\n"."#);
    check(SETTINGS, "\u{feff}workspace = \"é\"\r\n", "1 passed");
}

#[test]
fn windows_1252_is_refused_only_where_terraform_refuses_it() {
    let accepted: [(_, &[u8]); 2] =
        [(VARS, b"# Caf\xe9\nname = \"Caf\""), (JSON_VARS, b"{\"name\": \"Caf\xe9\"}")];
    for (file, bytes) in accepted {
        assert!(!check(file, bytes, "Read \"Caf").contains("UTF-8"));
    }
    check(VARS, b"name = \"Caf\xe9\"", "Windows-1252");
    check(SETTINGS, b"exclude = [\"caf\xe9\"]", "Windows-1252");
}

#[test]
fn utf_16_is_named() {
    let bytes = Vec::from_iter("\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes));
    for file in [VARS, JSON_VARS, JSON, YAML, SETTINGS, "other.tf"] {
        check(file, &bytes, "Save it as UTF-8");
    }
}

#[test]
fn slips_in_json_are_named() {
    for file in [JSON_VARS, JSON] {
        check(file, "\u{feff}{}", "byte order mark");
        check(file, "{\n  // Note\n}", "JSON has no comments");
        check(file, "{\"name\": “a”}", "straight double quotes");
        check(file, "{\n<<<<<<< HEAD\n}", "merge conflict");
    }
}

#[test]
fn slips_in_native_syntax_are_named() {
    check(VARS, "name = <<EOT \na\nEOT\n", "Not even a space");
    check(VARS, "<<<<<<< HEAD\nname = 1\n", "merge conflict");
    check(VARS, "name = 1\n\u{feff}other = 2\n", "invisible character");
    check(VARS, "name\u{a0}= 1\n", "looks like a space");
}

#[test]
fn a_data_file_that_cannot_be_decoded_is_named() {
    check(JSON, "{,}", "--> data/my é.json:1:2");
    check(YAML, "a:\n\tb: 1", "--> data/my é.yaml:2:1");

    let secret = r#"locals { a = jsondecode(file(sensitive("${"hun"}ter2"))) }"#;
    let report = run(&Folder::with(&[("main.tf", secret), ("hunter2", "{")]), &["check"]).stdout;
    assert_contains(&report, "jsondecode");
    assert!(!report.contains("hunter2"), "{report}");
}
