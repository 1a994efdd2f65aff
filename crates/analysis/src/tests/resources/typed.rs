//! The resources of a real provider whose schema is known.

use std::fmt::Write;
use std::sync::Arc;

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, render, settings};
use crate::{Analysis, Status};

const RANDOM: &str = r#"{"resource_schemas": {"random_id": {"block": {"attributes": {
    "byte_length": {"type": "number", "required": true},
    "prefix": {"type": "string", "optional": true},
    "hex": {"type": "string", "computed": true}
}}}}}"#;

/// The diagnostics, the verdicts that are unknown, and the runs, with the schemas fetched.
pub(super) fn check(fixture: &str, expected: Expect) {
    let mut fixture = Fixture::new(fixture);
    fixture.system.add_schemas("hashicorp/aws", "6.0.0", include_str!("schema.json"));
    fixture.system.add_schemas("hashicorp/random", "3.0.0", RANDOM);
    fixture.analysis = Analysis::new(Arc::new(fixture.system.clone()), settings());
    let mut text = render(&fixture.diagnostics());
    let judgement = fixture.judgements().remove(0);
    for it in judgement.results().filter(|it| it.status == Status::Unknown) {
        writeln!(text, "line {}: {}", it.rule.line(), it.message).unwrap();
    }
    for run in &judgement.runs {
        let reason = run.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        writeln!(text, "run {} {}{reason}", run.name, run.status.name()).unwrap();
    }
    expected.assert_eq(&text);
}

/// One `assert` block of four lines for each condition, which is also its message.
pub(super) fn asserts(conditions: &[&str]) -> String {
    let block = |it: &&str| format!("assert {{\ncondition = {it}\nerror_message = {it:?}\n}}\n");
    conditions.iter().map(block).collect()
}

#[test]
fn what_is_set_has_its_type_shape_and_marks_and_the_rest_is_unknown() {
    let checks = asserts(&[
        "aws_vm.a.zone != null",
        "length(aws_vm.a.groups) == 0",
        "aws_vm.a.role_arn == null",
        "aws_vm.a.size == 5 && aws_vm.a.name == \"7\" && aws_vm.a.tags.on == \"true\"",
        "length(aws_vm.a.disk) == 1 && aws_vm.a.disk[0].size == 10",
        "alltrue([for it in aws_vm.a.ingress : it.port == 22])",
        "issensitive(aws_vm.a.password) && aws_vm.a.password_wo == null",
    ]);
    let module = r#"provider "aws" {}
resource "aws_vm" "a" {
  name        = 7
  size        = "5"
  tags        = { on = true }
  groups      = []
  password    = "secret"
  password_wo = "secret"
  disk { size = "10" }
  ingress { port = "22" }
}"#;
    check(
        &format!("check \"c\" {{\n{checks}}}\n{module}"),
        expect![[r#"
        line 2: Unknown, because it is for the provider of aws_vm.a to decide.
        line 6: Unknown, because it is for the provider of aws_vm.a to decide.
        line 10: Unknown, because it is for the provider of aws_vm.a to decide.
    "#]],
    );
}

#[test]
fn a_failure_that_a_rewritten_string_would_mend_is_no_error() {
    check(
        r#"
provider "aws" {}
resource "aws_vm" "a" {
  name = "West Europe"
  size = 1
  lifecycle {
    postcondition {
      condition     = self.name == "westeurope"
      error_message = "Name."
    }
  }
}
resource "aws_vm" "b" {
  name = "b"
  size = 1
  lifecycle {
    postcondition {
      condition     = self.size == 2
      error_message = "Size."
    }
  }
}
"#,
        expect![[r#"
            main.tf:7 warning postcondition-failed `self.name == "westeurope"`: Name.
              self.name is "West Europe", which is not "westeurope". Did you mean "westeurope"?
              This takes the provider to keep the value as it is written. It may rewrite it, which no schema tells.
            main.tf:17 error postcondition-failed `self.size == 2`: Size.
              self.size is 1, which is not 2
        "#]],
    );
}

#[test]
fn outside_a_test_an_argument_that_does_not_fit_is_left_alone() {
    check(
        r#"
provider "aws" {}
resource "aws_vm" "a" {
  name  = "a"
  newer = true
  size  = "big"
  lifecycle {
    postcondition {
      condition     = self.name == "a"
      error_message = "Name."
    }
  }
}
"#,
        expect![""],
    );
}
