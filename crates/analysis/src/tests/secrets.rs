//! Sensitive and ephemeral values show nowhere.

#[path = "../../../../tests/support/planted.rs"]
mod planted;

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use tfcond_model::Role;

use crate::fixture::{Fixture, ROOT, render, settings};
use crate::{Analysis, Excerpt, Excerpts, MemorySystem, Settings, TextRange, TextSize};

const SECRET: &str = "hunter2";

const WORKSPACE: &str = r#"
variable "password" {
  default   = "hunter2"
  sensitive = true
  validation {
    condition     = contains(["hunter1"], var.password)
    error_message = "No."
  }
  validation {
    condition     = can(tonumber(local.derived)) || var.password == ""
    error_message = "Not ${var.password}."
  }
}
variable "tokens" {
  type      = map(object({ value = string }))
  ephemeral = true
  validation {
    condition     = alltrue([for key, token in var.tokens : startswith(token.value, "x") && key != ""])
    error_message = "No."
  }
  validation {
    condition     = length([for token in var.tokens : token if tonumber(token.value) > 0]) == 0
    error_message = "No."
  }
}
variable "pins" {
  type      = map(number)
  sensitive = true
}
variable "key" {
  default   = "hunter2"
  sensitive = true
}
locals {
  derived = "${var.key}!"
  broken  = cidrhost(var.key, 1)
  nested  = { inner = [var.key] }
}
module "child" {
  source = "./child"
  secret = "hunter2"
}
resource "terraform_data" "each" {
  for_each = toset([var.key])
}
resource "cloud_user" "this" {
  password = var.key
  lifecycle {
    postcondition {
      condition     = self.password == "x" || length(setsubtract(local.nested.inner, ["a"])) == 0
      error_message = "Not ${self.password} or ${jsonencode(local.nested)}."
    }
  }
}
#- child/main.tf
variable "secret" {
  type      = number
  sensitive = true
}
#- terraform.tfvars
tokens  = { hunter2 = { value = "hunter2", hunter2x = 1 } }
pins    = { hunter2 = "hunter2" }
pasword = "hunter2"
#- main.tftest.hcl
run "a" {
  variables { key = "hunter2" }
}
"#;

#[test]
fn no_diagnostic_or_result_holds_a_secret() {
    let fixture = Fixture::new(WORKSPACE);
    let diagnostics = fixture.diagnostics();
    assert!(diagnostics.len() > 10);
    let mut shown = format!("{diagnostics:#?}");
    for result in fixture.judgements()[0].results() {
        shown += &format!("{} {} {:?}\n", result.address, result.message, result.values);
    }
    assert!(!shown.contains(SECRET), "{shown}");
}

#[test]
fn an_ephemeral_output_marks_its_value() {
    let fixture = Fixture::new(
        r#"
module "child" { source = "./child" }
check "token" {
  assert {
    condition     = module.child.token == ""
    error_message = "No."
  }
}
#- child/main.tf
output "token" {
  value     = "hunter2"
  ephemeral = true
}
"#,
    );
    assert_eq!(fixture.diagnostics()[0].detail, r#"module.child.token (ephemeral) is not """#);
}

#[test]
fn no_hover_holds_a_secret() {
    check_hovers(WORKSPACE);
}

fn check_hovers(workspace: &str) {
    let fixture = Fixture::new(workspace);
    for (path, bytes) in &fixture.system.files {
        let hovers = (0..bytes.len() as u32)
            .filter_map(|offset| fixture.analysis.hover(path, TextSize::new(offset)));
        for hover in hovers {
            assert!(!hover.markdown.contains(SECRET), "{:?}: {}", hover.location, hover.markdown);
        }
    }
}

#[test]
fn no_hover_holds_what_goes_into_a_secret() {
    check_hovers(
        r#"
locals {
  plain = sensitive(trimspace(file("password.txt")))
  core  = core::sensitive([for line in split("\n", file("password.txt")) : line])
}
module "child" {
  source = "./child"
  secret = trimspace(file("password.txt"))
}
module "unused" {
  source = "./child"
  count  = 0
  secret = file("password.txt")
}
output "password" {
  value     = file("password.txt")
  sensitive = true
}
#- child/main.tf
variable "secret" { ephemeral = true }
#- password.txt
hunter2
"#,
    );
}

#[test]
fn reports_are_told_to_mask_every_secret_in_the_source() {
    check_masks(WORKSPACE);
}

#[test]
fn a_secret_is_masked_in_the_file_that_it_was_passed_from() {
    check_masks(
        r#"
variable "plain" {}
module "child" {
  source   = "./child"
  for_each = yamldecode(file("users.yaml"))
  password = each.value.password
  token    = var.plain.token
}
#- child/main.tf
variable "password" { sensitive = true }
variable "token" { ephemeral = true }
#- users.yaml
first: { password: hunter2, age: 9 }
#- terraform.tfvars
plain = { token = "hunter2", age = 9 }
"#,
    );
}

fn check_masks(workspace: &str) {
    let fixture = Fixture::new(workspace);
    let judgements = fixture.judgements();
    let excerpts = Excerpts::new(&judgements);
    for (path, bytes) in &fixture.system.files {
        let file = fixture.analysis.snapshot.reader().file(path, Role::of(path)).unwrap();
        for (offset, _) in str::from_utf8(bytes).unwrap().match_indices(SECRET) {
            let start = TextSize::of(&file.text[..offset]);
            let Excerpt { before, marked, after } =
                excerpts.around(&file.locate(TextRange::empty(start)));
            assert!(!(before + &marked + &after).contains(SECRET), "{path:?} at {offset}");
        }
    }
}

/// `TFCOND_SEEDS` asks for a longer round.
#[test]
fn no_answer_holds_a_planted_secret() {
    let seeds = std::env::var("TFCOND_SEEDS").map_or(100, |it| it.parse().unwrap());
    let mut leaks = String::new();
    for seed in 0..seeds {
        let workspace = planted::workspace(seed);
        let mut system = MemorySystem { env: workspace.environment.clone(), ..Default::default() };
        for (name, text) in &workspace.files {
            system.write(Path::new(ROOT).join(name), text);
        }
        if let Some(leak) = all_answers(&system).iter().find(|it| planted::has_secret(it)) {
            writeln!(leaks, "seed {seed}: {leak}\n{workspace:?}\n").unwrap();
        }
    }
    assert!(leaks.is_empty(), "{leaks}");
}

/// All that an editor or a report can be told about the files.
fn all_answers(system: &MemorySystem) -> Vec<String> {
    let analysis = Analysis::new(Arc::new(system.clone()), Settings { probe: true, ..settings() });
    let roots = analysis.roots_under(Path::new(ROOT));
    roots.iter().for_each(|root| _ = analysis.judge(root));
    let judgements: Vec<_> = roots.iter().map(|root| analysis.judge(root)).collect();
    judgements.iter().for_each(|judgement| analysis.probe(judgement, &|| false));

    let mut answers = Vec::new();
    let excerpts = Excerpts::new(&judgements);
    for diagnostic in crate::diagnostics(&judgements) {
        answers.push(format!("{diagnostic:?} {:?}", crate::silencing_fix(&diagnostic)));
        let related = diagnostic.related.iter().map(|related| &related.location);
        for location in related.chain([&diagnostic.location]) {
            let Excerpt { before, marked, after } = excerpts.around(location);
            answers.push(format!("{location:?}: {before}{marked}{after}"));
        }
    }
    for result in judgements.iter().flat_map(|judgement| judgement.results()) {
        answers.push(format!("{} {} {:?}", result.address, result.message, result.values));
    }
    answers.extend(roots.iter().filter_map(|root| Some(analysis.test_file(root).ok()?.text)));
    for (path, bytes) in &system.files {
        answers.push(format!("{:?}", analysis.inlay_hints(path, &judgements)));
        // Each place where a word starts.
        let starts = (1..bytes.len())
            .filter(|&it| bytes[it].is_ascii_graphic() && !bytes[it - 1].is_ascii_alphanumeric());
        for offset in starts.map(|offset| TextSize::new(offset as u32)) {
            answers.push(format!("{:?}", analysis.hover(path, offset)));
            answers.push(format!("{:?}", analysis.complete_name(path, offset)));
            answers.push(format!("{:?}", analysis.complete_value(path, offset)));
            answers.push(format!("{:?}", analysis.signature_help(path, offset)));
        }
    }
    answers
}

#[test]
fn what_stands_beside_a_secret_is_shown() {
    let fixture = Fixture::new(
        r#"
variable "env" { default = "prod" }
variable "password" { default = "hunter2" }
variable "users" { default = { ann = { word = "hunter2", age = 9 } } }
variable "plain" { default = "open" }
module "child" {
  source   = "./child"
  for_each = var.users
  first    = each.value.word
  second   = "${var.env}-${var.password}"
}
locals {
  summary = { env = var.env, password = var.password }
  opened  = nonsensitive(sensitive(var.plain))
}
output "summary" {
  value     = local.summary
  sensitive = true
}
check "all" {
  assert {
    condition     = length([var.env, var.password, var.users, local.opened]) == 0
    error_message = "${var.env} has ${var.password}."
  }
}
#- child/main.tf
variable "first" { sensitive = true }
variable "second" { sensitive = true }
"#,
    );
    expect![[r#"
        main.tf:21 warning assertion-failed `length([var.env, var.password, var.users, local.opened]) == 0`: prod has (sensitive value).
          length([var.env, var.password, var.users, local.opened]) is 4, which is not 0
          local.opened is "open"
          var.env is "prod"
          var.password is sensitive
          var.users is { ann = { age = 9, word = (sensitive value) } }
    "#]].assert_eq(&render(&fixture.diagnostics()));
}

#[test]
fn withholding_changes_no_verdict() {
    let fixture = Fixture::new(
        r#"
variable "names" {
  default = ["a"]
  validation {
    condition     = issensitive(var.names)
    error_message = "Not ${var.names[0]}."
  }
}
locals { safe = sensitive(var.names) }
resource "terraform_data" "each" {
  for_each = toset(var.names)
}
output "names" { value = var.names }
"#,
    );
    expect![[r#"
        main.tf:2 error validation-failed `["a"]`: Not (sensitive value).
          issensitive(var.names) is false
          var.names is sensitive
          var.names[0] is sensitive
        main.tf:4 echo validation-failed `issensitive(var.names)`: Not (sensitive value).
    "#]]
    .assert_eq(&render(&fixture.diagnostics()));
}

#[test]
fn a_secret_is_masked_in_blocks_that_the_module_leaves_out() {
    check_masks(
        r#"
variable "word" { sensitive = true }
variable "word" { default = "hunter2" }
locals {
  first = "x"
  safe  = sensitive(local.first)
}
locals { first = "hunter2" }
modul "child" { hidden = "hunter2" }
module "other" { source = "./child", hidden = "hunter2" }
#- override.tf
variable "wrod" { default = "hunter2" }
#- main.tftest.hcl
word = "hunter2"
run "a" { word = "hunter2" }
"#,
    );
}

#[test]
fn a_secret_in_a_mock_file_is_withheld() {
    let workspace = r#"
data "x_vault" "db" {}
locals { safe = sensitive(data.x_vault.db.word) }
#- tests/main.tftest.hcl
mock_provider "x" { source = "./tests/mocks" }
run "a" {
  assert {
    condition     = data.x_vault.db.word == data.x_vault.db.user
    error_message = "No."
  }
}
#- tests/mocks/x.tfmock.hcl
mock_data "x_vault" {
  defaults = { word = "hunter2", user = "ann" }
}
"#;
    check_masks(workspace);
    let answers = all_answers(&Fixture::new(workspace).system).concat();
    assert!(answers.contains("ann") && !answers.contains(SECRET), "{answers}");
}
