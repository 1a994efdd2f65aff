use std::cmp::Reverse;
use std::sync::Arc;

use expect_test::{Expect, expect};
use itertools::Itertools;

use crate::fixture::{Fixture, settings};
use crate::{Analysis, Code, Diagnostic, Fix};

/// Shows the lines that the first fix of the first such diagnostic writes. A safe fix must leave
/// no such diagnostic behind, bring no new one, and change no verdict.
fn check(code: Code, fixture: &str, expected: Expect) {
    let before = Fixture::new(fixture);
    let diagnostics = before.diagnostics();
    let diagnostic = diagnostics.iter().find(|it| it.code == code).expect("no such diagnostic");
    let Some(fix) = diagnostic.fixes.first() else { return expected.assert_eq("no fix") };
    let (after, lines) = apply(&before, fix);
    if fix.is_safe {
        assert_eq!(verdicts(&after), verdicts(&before), "{lines}");
        let is_old = |new: &Diagnostic| diagnostics.iter().any(|it| it.summary == new.summary);
        assert!(after.diagnostics().iter().all(|it| it.code != code && is_old(it)), "{lines}");
    }
    expected.assert_eq(&format!(
        "{}{}\n{lines}",
        fix.title,
        if fix.is_safe { " (safe)" } else { "" }
    ));
}

/// The fixed workspace, and its new lines.
fn apply(fixture: &Fixture, fix: &Fix) -> (Fixture, String) {
    let file = &fix.edits[0].location.file;
    let mut text = file.text.clone();
    for edit in fix.edits.iter().sorted_by_key(|it| Reverse(it.location.range.start())) {
        text.replace_range(std::ops::Range::<usize>::from(edit.location.range), &edit.text);
    }
    let new = text.lines().filter(|line| !file.text.lines().contains(line));
    let lines = new.map(|line| format!("{line}\n")).collect();
    let mut system = fixture.system.clone();
    system.write(&*file.path, text);
    let analysis = Analysis::new(Arc::new(system.clone()), settings());
    (Fixture { system, analysis, cursor: None }, lines)
}

fn verdicts(fixture: &Fixture) -> Vec<String> {
    let judgements = fixture.judgements();
    let bad = judgements.iter().flat_map(|it| it.results()).filter(|it| it.status.is_bad());
    bad.map(|it| format!("{} {} {}", it.address, it.status.name(), it.message)).collect()
}

fn check_self(arguments: &str, condition: &str, message: &str, expected: Expect) {
    let fixture = format!(
        r#"
locals {{ list = [{{ n = 1 }}, {{ n = 2 }}] }}
resource "any_kind" "a" {{
  for_each = {{ small = 2, large = 9 }}
  {arguments}
  lifecycle {{
    precondition {{ # Why.
      condition     = {condition}
      error_message = {message}
    }}
  }}
}}"#
    );
    check(Code::SelfInPrecondition, &fixture, expected);
}

#[test]
fn self_gives_way_to_the_part_of_a_literal() {
    let arguments = "input = { name = each.key, sizes = [0, each.value] }";
    let message = r#""${self.input["name"]} asks for ${self.input.sizes[1]}.""#;
    check_self(
        arguments,
        "self.input.sizes.1 <= 5 # Fair.",
        message,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = each.value <= 5 # Fair.
                  error_message = "${each.key} asks for ${each.value}."
        "#]],
    );
    check_self(
        r#"input = { a = 1, (each.key) = 2 }"#,
        "self.input.a == 1",
        r#""No.""#,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = { a = 1, (each.key) = 2 }.a == 1
        "#]],
    );
}

#[test]
fn parentheses_go_where_the_meaning_needs_them() {
    let arguments = "sum = each.value + 1\n  all = local.list[*].n";
    let condition = "self.sum * 2 < max(self.sum, self.all[1], length(self.all))";
    check_self(
        arguments,
        condition,
        r#""%{if self.sum > 3}${self.sum}%{endif}!""#,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = (each.value + 1) * 2 < max(each.value + 1, (local.list[*].n)[1], length(local.list[*].n))
                  error_message = "%{if (each.value + 1) > 3}${each.value + 1}%{endif}!"
        "#]],
    );
}

#[test]
fn several_lines_are_indented_anew_except_in_a_heredoc() {
    let arguments =
        "list = [\n    each.value, # Own.\n  ]\n  text = <<-EOT\n    ${each.key}\n  EOT";
    check_self(
        arguments,
        "sum(self.list) < 5",
        r#""Not ${self.text}.""#,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = sum([
                    each.value, # Own.
                  ]) < 5
                  error_message = "Not ${(<<-EOT
                  )}."
        "#]],
    );
}

#[test]
fn a_for_variable_that_would_capture_is_renamed() {
    let condition =
        "alltrue([for each in [3] : each < self.max && [for each in [1] : each][0] > 0])";
    check_self(
        "max = each.value",
        condition,
        r#""No.""#,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = alltrue([for each_item in [3] : each_item < each.value && [for each in [1] : each][0] > 0])
        "#]],
    );
}

#[test]
fn self_is_followed_into_nested_blocks() {
    let blocks = "disk {\n    size = each.value\n  }\n  nic { id = 1 }\n  nic { id = each.key }";
    check_self(
        blocks,
        "self.disk.size < 5",
        r#""No ${self.nic[1].id}.""#,
        expect![[r#"
            Replace self with the arguments' expressions (safe)
                  condition     = each.value < 5
                  error_message = "No ${each.key}."
        "#]],
    );
}

#[test]
fn what_cannot_be_written_out_moves_to_a_postcondition() {
    check_self(
        "name = each.key",
        "self.id != self.name",
        r#""No.""#,
        expect![[r#"
            Make it a postcondition (safe)
                postcondition { # Why.
        "#]],
    );
    check_self(
        r#"name = "fixed""#,
        r#"self.name != """#,
        r#""No.""#,
        expect![[r#"
            Make it a postcondition (safe)
                postcondition { # Why.
        "#]],
    );
    check_self(
        "name = each.key",
        "self[each.key] != 1",
        r#""No.""#,
        expect![[r#"
            Make it a postcondition
                postcondition { # Why.
        "#]],
    );
}

fn check_cycle(locals: &str, condition: &str, message: &str, expected: Expect) {
    let fixture = format!(
        r#"
variable "sizes" {{
  default = [1, 9]
  validation {{
    condition     = {condition}
    error_message = {message}
  }}
}}
#- locals.tf
locals {{
  limit = 5
  {locals}
}}"#
    );
    check(Code::ValidationCycle, &fixture, expected);
}

#[test]
fn only_the_locals_on_the_cycle_are_written_out() {
    let locals =
        "all = var.sizes\n  big = [\n    for n in local.all : n\n    if n > local.limit\n  ]
  count = length(local.big) + 0";
    check_cycle(
        locals,
        "local.count * 2 == 0",
        r#""Not ${local.big[0]}.""#,
        expect![[r#"
            Inline the locals that refer to var.sizes (safe)
                condition     = (length([
                  for n in var.sizes : n
                  if n > local.limit
                ]) + 0) * 2 == 0
                error_message = "Not ${[
                  for n in var.sizes : n
                  if n > local.limit
                ][0]}."
        "#]],
    );
}

#[test]
fn a_local_is_not_captured() {
    let condition = "alltrue([for var in [3] : var > local.total])";
    check_cycle(
        "total = sum(var.sizes)",
        condition,
        r#""No.""#,
        expect![[r#"
            Inline the locals that refer to var.sizes (safe)
                condition     = alltrue([for var_item in [3] : var_item > sum(var.sizes)])
        "#]],
    );
}

#[test]
fn some_cycles_have_no_fix() {
    let through_resource =
        "id = terraform_data.a.input\n}\nresource \"terraform_data\" \"a\" {\n  input = var.sizes";
    check_cycle(through_resource, "local.id != var.sizes", r#""No.""#, expect!["no fix"]);
    let endless = "a = [local.b, var.sizes]\n  b = local.a";
    check_cycle(endless, "local.a != 1", r#""No.""#, expect!["no fix"]);
    check_cycle("a = var.sizes[0]", "local.limit > 1", r#""${local.a}!""#, expect!["no fix"]);
    let doubling = (1..40).map(|n| format!("a{n} = local.a{0} + local.a{0}", n - 1)).join("\n");
    let doubling = format!("a0 = var.sizes[0]\n{doubling}");
    check_cycle(&doubling, "local.a39 > 0", r#""No.""#, expect!["no fix"]);
}

#[test]
fn json_is_left_alone() {
    let fixture = r#"
#- main.tf.json
{"resource": {"terraform_data": {"a": {"input": "${path.root}", "lifecycle": {"precondition":
  {"condition": "${self.input != 1}", "error_message": "No."}}}}}}"#;
    check(Code::SelfInPrecondition, &format!("locals {{}}{fixture}"), expect!["no fix"]);
}

const STAGE: &str = r#"
variable "app" {
  type = object({ stage = string, zone = optional(string) })
  validation {
    condition     = contains(["live", "test"], var.app.stage)
    error_message = "No."
  }
}
#- terraform.tfvars
app = { stage = "live" }"#;

#[test]
fn a_slip_gets_the_nearest_value_or_name() {
    let slip = |old, new| STAGE.replace(old, new);
    check(Code::ValidationFailed, &slip("= \"live\"", "= \"lvie\""), expect!["no fix"]);
    check(
        Code::DroppedAttribute,
        &slip("\" }", "\", zome = \"a\" }"),
        expect![[r#"
            Change to zone
            app = { stage = "live", zone = "a" }
        "#]],
    );
    check(
        Code::UndeclaredInput,
        &slip("app = ", "ap = "),
        expect![[r#"
            Change to app
            app = { stage = "live" }
        "#]],
    );
    check(
        Code::ConditionError,
        &slip("var.app.", "var.apps."),
        expect![[r#"
            Change to var.app
                condition     = contains(["live", "test"], var.app.stage)
        "#]],
    );
    check(
        Code::ConditionError,
        &slip("app.stage", "app.stgae"),
        expect![[r#"
            Change to .stage
                condition     = contains(["live", "test"], var.app.stage)
        "#]],
    );
    check(
        Code::ConditionError,
        &slip("contains", "contain"),
        expect![[r#"
            Change to contains
                condition     = contains(["live", "test"], var.app.stage)
        "#]],
    );
    check(
        Code::EvaluationError,
        &slip("variable", "locals { a = var.app[\"zon\"] }\nvariable"),
        expect![[r#"
            Change to ["zone"]
            locals { a = var.app["zone"] }
        "#]],
    );
}

#[test]
fn each_silencing_comment_works_and_changes_no_verdict() {
    let fixture = Fixture::new(
        "
variable \"size\" {
\tvalidation {
\t\tcondition     = var.size < 5
\t\terror_message = \"No.\"
\t}
}
output \"a\" {
  value = 1
  precondition {
    condition     = yamldecode(file(\"a.yaml\")).sizes[0] < 5 && var.other != 0
    error_message = <<-EOT
      Not ${upper([])}.
    EOT
  }
}
variable \"other\" { default = 1 }
resource \"terraform_data\" \"a\" {
  for_each = yamldecode(file(\"a.yaml\"))
  lifecycle {
    precondition {
      condition     = each.value[0] < 5
      error_message = \"No.\"
    }
  }
}
#- a.yaml
sizes:
  - 9
#- big.tfvars
\u{feff}size = 9\r
",
    );
    let mut comments = String::new();
    for diagnostic in fixture.diagnostics() {
        let fix = crate::silencing_fix(&diagnostic).unwrap();
        let (after, lines) = apply(&fixture, &fix);
        assert_eq!(verdicts(&after), verdicts(&fixture));
        let is_same = |it: &Diagnostic| {
            it.code == diagnostic.code
                && it.location.file.path == diagnostic.location.file.path
                && it.location.text() == diagnostic.location.text()
        };
        assert!(!after.diagnostics().iter().any(is_same), "{lines}");
        comments +=
            &format!("{} {:?}\n", settings().cite(&fix.edits[0].location), fix.edits[0].text);
    }
    expect![[r##"
        a.yaml:2 "  # tfcond:ignore precondition-failed\n"
        big.tfvars:1 "# tfcond:ignore validation-failed\r\n"
        main.tf:3 "\t\t# tfcond:ignore validation-failed\n"
        main.tf:9 "  # tfcond:ignore condition-error\n"
        main.tf:21 "      # tfcond:ignore precondition-failed\n"
    "##]]
    .assert_eq(&comments);
}
