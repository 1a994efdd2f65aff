//! Syntax errors in the files that a configuration decodes.

use expect_test::expect;
use serde_json::json;

use super::shown;
use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::{Folder, SIZES};

const BROKEN: &str = "name: web\ncou\nzone: a\n";

#[test]
fn it_is_marked_where_it_is_being_typed() {
    let folder = Folder::with(&[("main.tf", SIZES), ("sizes.yaml", "count: 1")]);
    let mut client = Client::start(&folder);
    client.open("sizes.yaml");
    let texts = [
        BROKEN,
        "count: 1\nname: \"web\nzone: a\n",
        "count: 1\nzones: [a, b\nname: web\n",
        "count: 1\nzones: [\"a\"\n  \"b\"]\n",
        "count: 1\ntags:\n\tteam: a\n",
        "count: 1\ntags:\n    team: a\n  tier: b\n",
        "\u{feff}é: 1\r\ncou\r\nzone: a\r\n",
        "count: 1\n",
    ];
    let entries = texts.map(|text| {
        client.change("sizes.yaml", json!([{ "text": text }]));
        shown(&mut client, &["sizes.yaml", "main.tf"])
    });
    expect![[r#"
        sizes.yaml:2 error syntax-error: Invalid YAML: this key has no `:` after it.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:2 error syntax-error: Invalid YAML: this string has no closing quote.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:2 error syntax-error: Invalid YAML: this `[` has no closing `]`.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:3 error syntax-error: Invalid YAML: a comma or `]` is missing.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:3 error syntax-error: Invalid YAML: a tab cannot indent. Use spaces.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:4 error syntax-error: Invalid YAML: this does not line up with the entries above it, or a quote before it is not closed.
          -> main.tf:2 yamldecode reads the file here
        sizes.yaml:2 error syntax-error: Invalid YAML: this key has no `:` after it.
          -> main.tf:2 yamldecode reads the file here
    "#]].assert_eq(&entries.concat());
}

#[test]
fn each_way_to_a_file_leads_to_one_entry_there() {
    let module = r#"variable "size" {
  default = 1
  validation {
    condition     = var.size < yamldecode(file("a.yaml")).most
    error_message = "No."
  }
}
locals {
  twice = yamldecode(file("a.yaml"))
  text  = try(file("b.json"), "{}")
  named = jsondecode(local.text)
  rows  = csvdecode(file("c.csv"))
  all   = [for it in fileset(".", "all/*") : endswith(it, "json") ? jsondecode(file(it)) : yamldecode(file(it))]
  tried = try(yamldecode(file("tried.yaml")), {})
  asked = can(yamldecode(file("tried.yaml")))
}"#;
    let files = [
        ("main.tf", module),
        ("a.yaml", BROKEN),
        ("b.json", "{\n  \"a\": 1,\n}\n"),
        ("c.csv", "a,b\n1\n"),
        ("all/d.json", "{\n  \"a\": 1\n\n"),
        ("all/e.json", "[1 2]"),
        ("all/sound.yaml", "a: 1"),
        ("tried.yaml", BROKEN),
    ];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    expect![[r#"
        a.yaml:2 error syntax-error: Invalid YAML: this key has no `:` after it.
          -> main.tf:4 yamldecode reads the file here
          -> main.tf:9 yamldecode reads the file here
        b.json:2 error syntax-error: Invalid JSON: JSON allows no comma after the last element.
          -> main.tf:11 jsondecode reads the file here
        c.csv:2 error syntax-error: Invalid CSV: the row does not have as many fields as the header.
          -> main.tf:12 csvdecode reads the file here
        all/d.json:2 error syntax-error: Invalid JSON: expected a comma or `}` here.
          -> main.tf:13 jsondecode reads the file here
        all/e.json:1 error syntax-error: Invalid JSON: expected a comma or `]` here.
          -> main.tf:13 jsondecode reads the file here
    "#]]
    .assert_eq(&shown(&mut client, &files.map(|(name, _)| name)));
}

#[test]
fn terragrunt_leads_there_too() {
    let unit = "locals {\n  common = yamldecode(file(\"common.yaml\"))\n}\n";
    let files = [("terragrunt.hcl", unit), ("main.tf", ""), ("common.yaml", BROKEN)];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    expect![[r#"
        common.yaml:2 error syntax-error: Invalid YAML: this key has no `:` after it.
          -> terragrunt.hcl:2 yamldecode reads the file here
    "#]]
    .assert_eq(&shown(&mut client, &files.map(|(name, _)| name)));
}

#[test]
fn a_secret_on_the_broken_line_is_withheld() {
    let decodings =
        ["sensitive(yamldecode(file(\"a.yaml\")))", "yamldecode(sensitive(file(\"a.yaml\")))"];
    for decoding in decodings {
        for text in ["key: hunter1: hunter2", "key: \"hunter3", "a: 1\nhunter4\nb: 2"] {
            let module = format!("locals {{ keys = {decoding} }}");
            let folder = Folder::with(&[("main.tf", &module), ("a.yaml", text)]);
            for format in ["text", "json", "sarif", "github"] {
                let report = run(&folder, &["check", "--format", format]).stdout;
                assert_contains(&report, "Invalid YAML");
                assert!(!report.contains("hunter"), "{report}");
            }
        }
    }
}

#[test]
fn what_silenced_the_call_still_does() {
    let folder = Folder::with(&[("main.tf", SIZES), ("sizes.yaml", BROKEN)]);
    assert_eq!(run(&folder, &["check"]).status, 1);

    // As it was written when the call was marked.
    folder.write("baseline.json", include_str!("marked-on-call.json"));
    let report = run(&folder, &["check", "--baseline", "baseline.json"]);
    assert_contains(&report.stdout, "Silenced: 1 by the baseline.\nChecked 1 module: no problems.");

    folder.write("tfcond.toml", "[severity]\nevaluation-error = \"off\"");
    assert_eq!(run(&folder, &["check"]).status, 0);

    folder.write("tfcond.toml", "");
    folder.write(
        "main.tf",
        &SIZES.replace(".yaml\"))", ".yaml\")) # tfcond:ignore evaluation-error"),
    );
    assert_eq!(run(&folder, &["check"]).status, 0);
}
