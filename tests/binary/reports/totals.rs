//! The last line of a report counts no failure that the reader would look for in vain.

use crate::client::assert_contains;
use crate::commands::run;
use crate::folder::Folder;

const MODULE: &str = r#"variable "size" {
  default = 9

  validation {
    condition     = var.size < 5
    error_message = "Too large."
  }
}
"#;

fn report(files: &[(&str, &str)]) -> String {
    run(&Folder::with(files), &["check", "--no-probe"]).stdout
}

#[test]
fn a_default_that_is_never_deployed_is_not_counted_as_failing() {
    let report = report(&[("main.tf", MODULE), ("prod.tfvars", "size = 1")]);
    assert_contains(&report, "no problems. Verdicts: 1 passed, 0 failed, 0 unknown.");
}

#[test]
fn a_reported_failure_of_that_default_is_counted() {
    let report = report(&[
        ("main.tf", MODULE),
        ("prod.tfvars", "size = 1"),
        ("terraform.tfvars", "size = 8"),
    ]);
    assert_contains(&report, "1 warning. Verdicts: 1 passed, 1 failed, 0 unknown.");
}

#[test]
fn an_expected_failure_is_counted_as_passed() {
    let test = r#"run "large" {
  command = plan
  variables { size = 7 }
  expect_failures = [var.size]
}
"#;
    let report = report(&[("main.tf", &MODULE.replace('9', "1")), ("a.tftest.hcl", test)]);
    assert_contains(&report, "no problems. Verdicts: 2 passed, 0 failed, 0 unknown.");
}
