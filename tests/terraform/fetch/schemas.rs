//! Schemas of real providers, from the mirror that `TF_CLI_CONFIG_FILE` names.

use std::collections::BTreeSet;
use std::env;
use std::process::{Command, Output};

use serde_json::Value;

use super::PROGRAMS;
use super::remote::text;
use crate::folder::{Folder, TFCOND};
use crate::program;

fn requiring(providers: &[(&str, &str)]) -> String {
    let entry = |(name, version): &(&str, &str)| {
        let source = format!("registry.terraform.io/hashicorp/{name}");
        format!("    {name} = {{ source = \"{source}\", version = \"{version}\" }}\n")
    };
    let entries: String = providers.iter().map(entry).collect();
    format!("terraform {{\n  required_providers {{\n{entries}  }}\n}}\n")
}

fn tfcond(folder: &Folder, arguments: &[&str]) -> Output {
    env::var_os("TF_CLI_CONFIG_FILE").expect("a mirror of providers is configured");
    let mut command = Command::new(TFCOND);
    command.args(arguments).current_dir(&folder.root).env("TFCOND_CACHE_DIR", ".cache");
    command.output().unwrap()
}

fn error_lines(report: &Output) -> BTreeSet<u64> {
    let report: Value = serde_json::from_slice(&report.stdout).unwrap();
    let errors = report["diagnostics"].as_array().unwrap().iter();
    let errors = errors.filter(|it| it["severity"] == "error");
    errors.map(|it| it["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn either_program_gets_the_locked_versions_whatever_the_backend() {
    for (program, dialect) in PROGRAMS.into_iter().zip(["terraform", "opentofu"]) {
        let folder = Folder::with(&[
            ("main.tf", &requiring(&[("null", ">= 3"), ("random", "~> 3")])),
            ("tfcond.toml", &format!("dialect = \"{dialect}\"\n")),
        ]);
        assert!(program::run(program, &folder.root, &["init"]).status.success());
        folder.write("backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
        folder.write(
            "pet.tf",
            "resource \"random_pet\" \"a\" {}\nlocals { a = random_pet.a.lenght }",
        );
        folder.write("old/main.tf", &requiring(&[("random", "~> 2")]));

        let fetch = tfcond(&folder, &["fetch"]);
        let summary = "3 provider schemas: 2 fetched, 0 already in the cache, 1 failed.";
        assert!(text(&fetch.stdout).ends_with(summary), "{fetch:?}");
        assert!(text(&fetch.stderr).contains("hashicorp/random ~> 2 for `old`"), "{fetch:?}");
        assert_eq!(error_lines(&tfcond(&folder, &["check", "--format=json"])), [2].into());
    }
}

#[test]
fn a_word_outside_the_choices_that_only_a_validator_lists_is_no_pass() {
    let resource = r#"
variable "bypass" {}
resource "azurerm_storage_account" "a" {
  name                     = "store"
  resource_group_name      = "group"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
  network_rules {
    default_action = "Deny"
    bypass         = [var.bypass]
  }
}
"#;
    let run = |word: &str| {
        format!("run \"{word}\" {{\n command = plan\n variables {{ bypass = \"{word}\" }}\n}}\n")
    };
    let runs = format!("mock_provider \"azurerm\" {{}}\n{}{}", run("Logging"), run("Loging"));
    let main = requiring(&[("azurerm", ">= 4")]) + resource;
    let folder = Folder::with(&[("main.tf", &main), ("a.tftest.hcl", &runs)]);
    assert!(tfcond(&folder, &["fetch"]).status.success());
    let report = tfcond(&folder, &["check", "--no-probe", "--format=json"]);
    let report: Value = serde_json::from_slice(&report.stdout).unwrap();
    assert_eq!([&report["runs"][0]["status"], &report["runs"][1]["status"]], ["pass", "unknown"]);
}

#[test]
fn steps_are_refused_where_terraform_refuses_them() {
    let firewall = |name: &str, rest: &str| {
        format!(
            "resource \"google_compute_firewall\" \"{name}\" {{\n  name = \"f\"\n  network = \"n\"\n  \
            source_ranges = [\"10.0.0.0/8\"]\n  allow {{ protocol = \"tcp\" }}\n  {rest}\n}}\n"
        )
    };
    let mut main = requiring(&[("google", ">= 7")]) + "variable \"index\" { default = 0 }\n";
    main += &(firewall("one", "") + &firewall("many", "count = 1"));
    let receivers = [
        "self",
        "google_compute_firewall.one",
        "google_compute_firewall.many[0]",
        "google_compute_firewall.many[var.index]",
        "(self)",
    ];
    let steps = [
        ".name",
        ".nme",
        ".name.more",
        ".allow[0]",
        ".allow.protocol",
        ".allow[var.index]",
        ".allow[*].protocl",
        ".source_ranges[0]",
        ".log_config[0].metadata",
        ".log_config[0].metdata",
        ".log_config[var.index].metdata",
        ".log_config.metadata",
        ".timeouts.create",
        ".timeouts.crate",
        ".timeouts[0]",
    ];
    for (index, (receiver, steps)) in itertools::iproduct!(receivers, steps).enumerate() {
        let condition = format!("condition = can({receiver}{steps}) || true");
        let rule =
            format!("lifecycle {{\npostcondition {{\n{condition}\nerror_message = \"No.\"\n}}\n}}");
        main += &firewall(&format!("f{index}"), &rule);
    }
    let folder = Folder::with(&[("main.tf", &main)]);
    assert!(tfcond(&folder, &["fetch"]).status.success());
    let found = error_lines(&tfcond(&folder, &["check", "--no-probe", "--format=json"]));

    assert!(program::run("terraform", &folder.root, &["init"]).status.success());
    let expected = error_lines(&program::run("terraform", &folder.root, &["validate", "-json"]));
    assert_eq!(expected.len(), 27);
    assert_eq!(found, expected);
}
