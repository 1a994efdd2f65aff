//! After `tfcond check --fix`, Terraform accepts a module and fails it as tfcond did before.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::case::copy_contents;
use crate::oracle::terraform;

const REFUSALS: [&str; 2] = ["self-in-precondition", "validation-cycle"];

#[test]
fn the_cases_that_terraform_refuses() {
    for (case, message) in [
        ("mission-self-in-precondition", "search asks for 9 replicas."),
        ("mission-local-from-own-variable", "No NAT gateway in: edge_b."),
    ] {
        let folder = TempDir::new().unwrap();
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
        copy_contents(&cases.join(case), folder.path());
        assert_eq!(check(folder.path()), [message.to_owned()].into());
    }
}

#[test]
fn self_among_heredocs_templates_and_for_variables() {
    let module = r#"
resource "terraform_data" "a" {
  for_each = { small = 2, large = 9 }
  input = {
    total = each.value + 1 # Counting itself.
    sizes = [{ n = each.value }][*].n
    note  = <<-EOT
      "${each.key}"
    EOT
    tags = {
      a = each.key // First.
      b = each.value > 5 ? "big" : "little"
    }
  }
  lifecycle {
    precondition {
      condition     = alltrue([for each in [2] : self.input.total * each < 10])
      error_message = "${self.input.note}has ${self.input.sizes[0]}: ${jsonencode(self.input.tags)}."
    }
    precondition {
      condition     = self.input.tags.b != "big"
      error_message = <<-EOT
        %{for each, tag in self.input.tags~}
        ${each} is ${tag} of ${self.input.total} in ${trimspace(self.input.note)}
        %{endfor~}
      EOT
    }
  }
}
"#;
    for line_end in ["\n", "\r\n"] {
        assert_eq!(check_module(&module.replace('\n', line_end)).len(), 2);
    }
}

#[test]
fn a_cycle_through_several_locals() {
    let module = r#"
variable "sizes" {
  default = [1, 9]
  validation {
    condition     = alltrue([for local in [0] : local == 0]) && !local.is_bad
    error_message = "${local.text}%{for var in [1]} ${local.big[0] + var}%{endfor}"
  }
}
locals {
  limit = 5
  big = [
    for size in var.sizes : size # Each by itself.
    if size > local.limit
  ]
  is_bad = length(local.big) > 0 || false
  text   = <<-EOT
    Too big: ${join(", ", local.big)}
  EOT
}
"#;
    assert_eq!(check_module(module), ["Too big: 9\n 10".to_owned()].into());
}

fn check_module(text: &str) -> BTreeSet<String> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("main.tf"), text).unwrap();
    check(folder.path())
}

/// Returns the messages that both give.
fn check(folder: &Path) -> BTreeSet<String> {
    let is_refused = |report: &Value| {
        let mut diagnostics = report["diagnostics"].as_array().unwrap().iter();
        diagnostics.any(|it| REFUSALS.contains(&it["code"].as_str().unwrap()))
    };
    let before = tfcond(folder, &[]);
    assert!(is_refused(&before));
    assert!(!terraform(folder, &["validate"]).status.success());
    assert!(!is_refused(&tfcond(folder, &["--fix"])));

    let failures = before["results"].as_array().unwrap().iter().filter(|it| it["status"] == "fail");
    let messages = failures.map(|it| it["message"].as_str().unwrap().to_owned()).collect();
    let fixed = fs::read_to_string(folder.join("main.tf")).unwrap();
    assert_eq!(planning_errors(folder), messages, "{fixed}");
    messages
}

fn tfcond(folder: &Path, options: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfcond"));
    command.args(["check", "--format", "json"]).args(options).current_dir(folder);
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

/// The text of each error, without the paragraph that names the rule.
fn planning_errors(folder: &Path) -> BTreeSet<String> {
    let log = terraform(folder, &["plan", "-json", "-input=false"]).stdout;
    let lines = serde_json::Deserializer::from_slice(&log).into_iter::<Value>().map(Result::unwrap);
    let errors = lines.filter(|line| line["diagnostic"]["severity"] == "error");
    let text = |line: Value| {
        let detail = line["diagnostic"]["detail"].as_str().unwrap();
        detail.split("\n\nThis was checked by").next().unwrap().trim().to_owned()
    };
    errors.map(text).collect()
}
