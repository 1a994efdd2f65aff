//! One mistake makes one entry, in the file where it is to be mended.

mod data_files;
mod settings;
mod typing;

use std::fmt::Write;

use expect_test::expect;
use serde_json::Value;

use crate::client::Client;
use crate::folder::{Folder, REPLICAS};

/// What the editor shows in `files`, each entry with its related places.
fn shown(client: &mut Client, files: &[&str]) -> String {
    let line_of = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap() + 1;
    let mut text = String::new();
    for file in files {
        for it in client.diagnostics(file) {
            let level = it["severity"].as_u64().unwrap() as usize;
            let severity = ["error", "warning", "info", "hint"][level - 1];
            let message = it["message"].as_str().unwrap().replace('\n', "\n  ");
            let (line, code) = (line_of(&it), it["code"].as_str().unwrap());
            writeln!(text, "{file}:{line} {severity} {code}: {message}").unwrap();
            for related in it["relatedInformation"].as_array().into_iter().flatten() {
                let (place, message) = (&related["location"], related["message"].as_str().unwrap());
                let name = place["uri"].as_str().unwrap().rsplit('/').next().unwrap();
                writeln!(text, "  -> {name}:{} {message}", line_of(place)).unwrap();
            }
        }
    }
    text
}

#[test]
fn a_failure_is_one_error_and_a_hint_on_its_rule() {
    let folder = Folder::with(&[("main.tf", REPLICAS), ("envs/prod.tfvars", "replicas = 9")]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    expect![[r#"
        envs/prod.tfvars:1 error validation-failed: 9 replicas are too many.
          var.replicas is 9, which is not <= 5
          -> main.tf:5 The validation that fails
        main.tf:5 hint validation-failed: Fails at envs/prod.tfvars:1: 9 replicas are too many.
          var.replicas is 9, which is not <= 5
          In scenario envs/prod.tfvars.
          -> prod.tfvars:1 The value comes from here
    "#]]
    .assert_eq(&shown(&mut client, &["envs/prod.tfvars", "main.tf"]));
}

#[test]
fn a_half_typed_condition_is_not_blamed_on_the_values() {
    let module = r#"variable "pools" {
  type = list(object({ size = number }))
  validation {
    condition     = alltrue([for pool in var.pools : pool.size < 5])
    error_message = "Too large."
  }
}"#;
    let files = ["main.tf", "dev.tfvars", "prod.tfvars"];
    let pools = "pools = [{ size = 1 }]";
    let folder = Folder::with(&[(files[0], module), (files[1], pools), (files[2], pools)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    for (whole, half) in [("pool.size", "pool.si"), ("alltrue(", "alltr("), ("alltrue(", "(")] {
        client.change("main.tf", serde_json::json!([{ "text": module.replace(whole, half) }]));
        let counts = files.map(|file| client.diagnostics(file).len());
        assert_eq!(counts, [1, 0, 0], "{}", shown(&mut client, &files));
    }
}

#[test]
fn a_new_variable_is_missed_once_in_a_test_file() {
    let runs = "run \"a\" {}\nrun \"b\" {}\nrun \"c\" {}";
    let folder = Folder::with(&[("main.tf", REPLICAS), ("a.tftest.hcl", runs)]);
    let mut client = Client::start(&folder);
    expect![[r#"
        a.tftest.hcl:1 warning missing-input: The test has no value for var.replicas
          The test fails unless its command line or TF_VAR_replicas sets it. Set it in a variables block.
          -> a.tftest.hcl:2 This run has none either
          -> a.tftest.hcl:3 This run has none either
    "#]].assert_eq(&shown(&mut client, &["a.tftest.hcl"]));
}
