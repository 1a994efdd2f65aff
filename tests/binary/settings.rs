//! The schema of `tfcond.toml`, and the example in the manual.

use std::process::Command;

use expect_test::expect_file;
use serde_json::json;
use tfcond_analysis::Code;

use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::{Folder, REPLICAS, TFCOND};

/// `UPDATE_EXPECT=1` writes it anew.
#[test]
fn the_schema_is_up_to_date() {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let texts = |description: &str| json!({ "type": "array", "items": { "type": "string" }, "description": description });
    let codes: Vec<&str> = Code::ALL.iter().map(|code| code.name()).collect();
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "tfcond.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "dialect": { "enum": ["terraform", "opentofu"], "description": "Detected if left out." },
            "version": text("The release of Terraform or OpenTofu to judge for, such as \"1.9\" or \"1.9.8\". Without it, a version manager's file or required_version decides."),
            "workspace": text("The value of terraform.workspace."),
            "exclude": texts("Patterns of the folders and files to leave out."),
            "severity": {
                "type": "object",
                "propertyNames": { "enum": codes },
                "additionalProperties": { "enum": ["error", "warning", "info", "hint", "off"] },
            },
            "scenario": {
                "type": "array",
                "items": {
                    "type": "object",
                    "additionalProperties": false,
                    "required": ["name"],
                    "properties": {
                        "name": text("\"default\" replaces the default scenario."),
                        "root": text("The folder of the root module. A {name} here or in var_files matches a path segment or part of one, and has the same value throughout the entry."),
                        "var_files": texts("The weakest first."),
                        "workspace": text("The value of terraform.workspace in this scenario."),
                        "state": text("A state, or the JSON of a state or plan, to take resource values from."),
                        "vars": { "type": "object", "description": "Values of variables, as -var gives them." },
                        "env": { "type": "object", "description": "Environment variables, such as TF_VAR_region." },
                        "unknown": texts("The variables that the pipeline sets."),
                    },
                },
            },
        },
    });
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tfcond.schema.json")]
        .assert_eq(&format!("{schema:#}\n"));
}

#[test]
fn the_example_in_the_manual_works() {
    let (_, example) = include_str!("../../docs/scenarios.md").split_once("```toml\n").unwrap();
    let folder = Folder::with(&[
        ("tfcond.toml", example.split_once("```").unwrap().0),
        ("stacks/app/main.tf", REPLICAS),
        ("vars/common.tfvars", "replicas = 1"),
        ("vars/production.tfvars", "replicas = 9"),
        ("tests/fixtures/broken.tf", "{"),
    ]);
    let output = Command::new(TFCOND)
        .args(["check", "--format", "github"])
        .current_dir(&folder.root)
        .output()
        .unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let errors: Vec<&str> = output.lines().filter(|line| line.starts_with("::error")).collect();
    assert!(
        matches!(errors[..], [only] if only.contains("vars/production.tfvars") && only.contains("In scenario production")),
        "{output}"
    );
}

#[test]
fn a_scenario_whose_var_file_is_missing_is_an_error_when_it_is_asked_for() {
    let settings = "[[scenario]]\nname = \"prod\"\nvar_files = [\"gone.tfvars\"]\n";
    let folder = Folder::with(&[("tfcond.toml", settings), ("main.tf", REPLICAS)]);
    let run = run(&folder, &["check", "--scenario", "prod"]);
    assert_contains(&run.stdout, "gone.tfvars");
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[test]
fn a_var_file_beside_the_root_is_judged_whichever_path_is_named() {
    let folder = Folder::with(&[
        ("infra/main.tf", REPLICAS),
        ("envs/prod.tfvars", "replicas = 9"),
        ("envs/old.tfvars", "colour = 1"),
    ]);
    for path in [".", "infra", "infra/main.tf", "envs", "envs/prod.tfvars"] {
        let run = run(&folder, &["check", "--format", "github", path]);
        assert_contains(&run.stdout, "::error file=envs/prod.tfvars,line=1,");
        assert_eq!(run.status, 1, "{path}");
    }
    assert_contains(&run(&folder, &["scenarios"]).stdout, "prod.tfvars fits no nearer root");
}

#[test]
fn inputs_with_no_module_at_all_are_listed_as_not_checked() {
    let folder = Folder::with(&[("prod.tfvars", "size = 1"), ("prod.tfdeploy.hcl", "")]);
    let run = run(&folder, &["check", "--deny-unchecked", "--format", "json"]);
    assert_contains(&run.stdout, "var-file-unused");
    assert_contains(&run.stdout, "inputs-from-another-tool");
    assert_eq!(run.status, 1);
}

#[test]
fn a_sensitive_value_in_the_settings_is_withheld() {
    let module = "variable \"pin\" {\n  sensitive = true\n  validation {\n    \
        condition = length(var.pin) > 9\n    error_message = \"Too short.\"\n  }\n}\n";
    let settings = "[[scenario]]\nname = \"a\"\nvars = { pin = \"hunter2\" }\n\
        [[scenario]]\nname = \"b\"\nenv = { TF_VAR_pin = \"hunter3\" }\n\
        [[scenario]]\nname = \"c\"\n[scenario.vars]\npin = \"hunter4\"\n";
    let folder = Folder::with(&[("tfcond.toml", settings), ("main.tf", module)]);
    let run = run(&folder, &["check"]);
    assert_contains(&run.stdout, "tfcond.toml:3");
    assert_contains(&run.stdout, "tfcond.toml:6");
    assert_contains(&run.stdout, "tfcond.toml:10");
    assert!(!run.stdout.contains("hunter"), "{}", run.stdout);
}

#[test]
fn a_var_file_that_is_passed_may_hold_no_placeholder() {
    let folder = Folder::with(&[("main.tf", REPLICAS), ("prod.tfvars", "replicas = __COUNT__")]);
    assert_eq!(run(&folder, &["check"]).status, 0);
    assert_eq!(run(&folder, &["check", "--var-file=prod.tfvars"]).status, 1);
}

#[test]
fn the_editor_pairs_a_var_file_as_it_is_typed() {
    let folder = Folder::with(&[
        ("infra/main.tf", REPLICAS),
        ("envs/prod.tfvars", "colour = 9"),
        ("stack/prod.tfdeploy.hcl", ""),
    ]);
    let mut client = Client::start(&folder);
    assert_eq!(client.codes("stack/prod.tfdeploy.hcl"), ["inputs-from-another-tool"]);
    assert_eq!(client.codes("envs/prod.tfvars"), ["var-file-unused"]);
    client.open("envs/prod.tfvars");
    client.replace("envs/prod.tfvars", "colour", "replicas");
    assert_eq!(client.codes("envs/prod.tfvars"), ["validation-failed"]);
    client.replace("envs/prod.tfvars", "replicas", "colour");
    assert_eq!(client.codes("envs/prod.tfvars"), ["var-file-unused"]);
}
