//! The commands, aimed at Terragrunt units and their files.

use std::path::Path;
use std::process::Command;

use crate::folder::{Folder, TFCOND};

/// The last line that a command prints in one of the cases.
fn last_line(case: &str, arguments: &str) -> String {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/units").join(case);
    let output = Command::new(TFCOND).args(arguments.split(' ')).current_dir(dir).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    text.lines().last().unwrap().trim().to_owned()
}

#[test]
fn a_path_stands_for_the_units_that_read_it() {
    for (case, arguments, start) in [
        ("hierarchy", "check root.hcl", "Checked 3 modules: 2 errors."),
        ("hierarchy", "check prod/env.hcl", "Checked 1 module: 1 error."),
        ("hierarchy", "check dev/app/terragrunt.hcl", "Checked 1 module: no problems."),
        ("hierarchy", "check dev/app --var env=test", "Checked 1 module: 1 error."),
        ("generated-variables", "check aws", "Checked 2 modules: 1 error."),
        ("stack-values", "check live/terragrunt.stack.hcl", "Checked 3 modules: 1 error."),
        ("stack-values", "check live/.terragrunt-stack/small", "Checked 1 module: no problems."),
    ] {
        let line = last_line(case, arguments);
        assert!(line.starts_with(start), "{arguments}: {line}");
    }
}

#[test]
fn eval_and_scenarios_see_what_a_unit_passes() {
    assert_eq!(last_line("hierarchy", "eval --dir prod/app var.env"), r#""production""#);
    assert_eq!(
        last_line("stack-values", "eval --dir live/.terragrunt-stack/big var.memory"),
        "1000"
    );
    assert_eq!(
        last_line("precedence", "scenarios required-beats-var"),
        "default: required-beats-var/terragrunt.hcl, shared.tfvars"
    );
}

#[test]
fn a_mistake_in_a_unit_is_reported_without_its_secret() {
    let source = "terraform {\n  source = \"../module\"\n}\n";
    for (text, said) in [
        (format!("{source}inputs = [{{ pin = \"hunter2\" }}]"), "inputs must be a map"),
        (format!("{source}inputs = {{\n  pasword = \"hunter2\"\n}}"), "Did you mean \"password\""),
        ("terraform {\n  source = \"git::https://a:hunter2@example.invalid/b?ref=${local.c}\"\n}".into(), "local.c"),
        (format!("{source}include {{\n  path = \"../root.hcl\"\n  merge_stratgy = \"deep\"\n}}"), "Unsupported argument"),
        ("terraform {\n  sorce = \"../module\"\n}\ninputs = {}".into(), "Unsupported argument"),
    ] {
        let module = "variable \"password\" { sensitive = true }\nvariable \"pin\" { sensitive = true }";
        let folder = Folder::with(&[("module/main.tf", module), ("root.hcl", ""), ("unit/terragrunt.hcl", &text)]);
        let output = Command::new(TFCOND).arg("check").current_dir(&folder.root).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(report.contains(said) && !report.contains("hunter2"), "{text}\n{report}");
    }
}

#[test]
fn rules_in_generated_text_that_is_withheld_are_listed_as_unchecked() {
    let unit = r#"
generate "rules" {
  path      = "rules.tf"
  if_exists = "overwrite"
  contents  = <<-END
    variable "region" {
      default = "${get_env("REGION_OF_TEST")}"
      validation {
        condition     = var.region == "earth"
        error_message = "No."
      }
    }
  END
}
"#;
    let folder = Folder::with(&[("main.tf", ""), ("terragrunt.hcl", unit)]);
    let mut command = Command::new(TFCOND);
    command.args(["check", "--deny-unchecked"]).env("REGION_OF_TEST", "mars");
    let output = command.current_dir(&folder.root).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    assert!(report.contains("Not checked") && !report.contains("mars"), "{report}");
}
