//! Terragrunt units that include one `root.hcl` and share one module. One has a bad input.

use std::process::Command;

use crate::client::binary;
use crate::folder::Folder;
use crate::program;
use crate::timing::{self, Samples, timed};

const MODULE: &str = r#"variable "env" {
  type = string

  validation {
    condition     = contains(["dev", "staging", "prod"], var.env)
    error_message = "Unknown environment."
  }
}

variable "name" {
  type = string

  validation {
    condition     = can(regex("^[a-z0-9-]+$", var.name))
    error_message = "Not a name."
  }
}

variable "replicas" {
  type = number

  validation {
    condition     = var.replicas <= 5
    error_message = "Too many replicas."
  }
}

resource "terraform_data" "this" {
  input = "${var.env}-${var.name}"
}
"#;

const ROOT: &str = r#"locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.env
}

remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${path_relative_to_include()}/terraform.tfstate" }
}

inputs = {
  env = local.env
}
"#;

const ENVIRONMENTS: [&str; 3] = ["dev", "staging", "prod"];

pub(crate) fn write(count: usize) -> Folder {
    let folder = Folder::with(&[("modules/app/main.tf", MODULE), ("live/root.hcl", ROOT)]);
    for env in ENVIRONMENTS {
        folder.write(&format!("live/{env}/env.hcl"), &format!("locals {{\n  env = {env:?}\n}}\n"));
    }
    for (index, env) in ENVIRONMENTS.iter().cycle().take(count).enumerate() {
        let replicas = if index == count / 2 { 9 } else { 1 + index % 5 };
        let unit = format!(
            r#"include "root" {{
  path = find_in_parent_folders("root.hcl")
}}

terraform {{
  source = "../../../modules//app"
}}

inputs = {{
  name     = "app-{index}"
  replicas = {replicas}
}}
"#
        );
        folder.write(&format!("live/{env}/app-{index}/terragrunt.hcl"), &unit);
    }
    folder
}

/// The median milliseconds of `tfcond check`, which must find the bad input.
pub(crate) fn check(folder: &Folder) -> f64 {
    let output = Command::new(binary()).arg("check").current_dir(&folder.root).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("replicas = 9") && report.contains("1 error"), "{report}");
    timing::check(folder, &[])
}

/// The median milliseconds of Terragrunt's own check of the inputs.
pub(crate) fn validate(folder: &Folder) -> f64 {
    let arguments = ["hcl", "validate", "--all", "--inputs", "--tf-path", "terraform"];
    let run = || {
        let output = program::run("terragrunt", &folder.root, &arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    Samples::take(3, || timed(run)).median()
}
