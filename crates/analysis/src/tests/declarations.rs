//! What Terraform refuses as it loads a module.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use tfcond_model::{Module, Reader, Root, Snapshot};

use super::{check, check_results};
use crate::fixture::{Fixture, ROOT};

fn with_module<T>(fixture: &str, read: impl FnOnce(&Module) -> T) -> T {
    let snapshot = Snapshot::new(Arc::new(Fixture::new(fixture).system), [ROOT.into()].into());
    read(&Root::load(&Reader::new(&snapshot), Path::new(ROOT), &[], Path::new(ROOT)).module)
}

const CHILD: &str = r#"
#- m/main.tf
variable "used" { default = 1 }
variable "unused" { default = 1 }
output "echo" { value = var.used }
output "fixed" { value = 1 }
"#;

#[test]
fn arguments_and_blocks_out_of_place() {
    check(
        r#"
region = "eu"
variable "a" {
  defualt = 1
  validation = true
}
variable "count" { default = 1 }
output "b" {}
output "c d" { value = 1 }
locals {
  tags { a = 1 }
}
check "e" {
  for_each = {}
  assert {
    conditon      = var.a == 1
    error_message = "No."
  }
}
resource "terraform_data" "f" {
  inptu = 1
  id    = "x"
  lifecycle { create_before_destroy = var.a }
  lifecycle {}
}
data "x_y" "g" {
  lifecycle { ignore_changes = all }
  rule {
    dynamic "port" { for_each = [] }
  }
}
required_providers {}
"#,
        expect![[]],
    );
}

#[test]
fn one_mistake_has_one_diagnostic() {
    check(
        r#"
varaible "a" {}
variable "b" "c" {}
output "d" { valeu = [var.a, var.b] }
resource "terraform_data" "e" { count = 1 }
import {
  to = terraform_data.e[0]
  di = "x"
}
"#,
        expect![[]],
    );
}

#[test]
fn a_half_typed_body_has_only_its_syntax_error() {
    check("output \"a\" {\n  val\n}\noutput \"b\" {\n  valu =\n}", expect![[]]);
}

#[test]
fn broken_text_hides_whole_names_only() {
    check(
        "output \"a\" { value = [var.zone, var.zones] }\n#- b.tf\nvariable zones \"",
        expect![[]],
    );
}

#[test]
fn meta_arguments() {
    let main = r#"
resource "x_y" "a" {
  count      = 1
  for_each   = {}
  provider   = local.p
  depends_on = [x_y.b.id, x_y.b[count.index]]
  lifecycle {
    ignore_changes       = [rule[*].port]
    replace_triggered_by = [local.p]
  }
  provisioner "local-exec" {
    when    = destroy
    command = local.p
  }
}
resource "x_y" "b" {
  provider   = null
  depends_on = [x_y.b, "x_y.c"]
  provisioner "local-exec" { command = "${x_y.b.id} ${var.nope}" }
}
resource "x_y" "c" { for_each = {} }
locals { p = try(x_y.c.id, x_y.b[0].id) }
"#;
    check(main, expect![[]]);
}

#[test]
fn calls() {
    let main = r#"
variable "plain" { default = "./m" }
variable "fixed" {
  default = "./m"
  const   = true
}
locals { source = var.plain }
module "a" {}
module "b" { source = "modules/m" }
module "c" {
  source  = "./m"
  version = "1.0.0"
}
module "d" { source = local.source }
module "e" { source = var.fixed }
module "f" {
  source = "./m"
  used   = 1
  _ { used = 2 }
  lifecycle { prevent_destroy = true }
}
"#;
    check(&[main, CHILD].concat(), expect![[]]);
}

#[test]
fn settings_and_moves() {
    check(
        r#"
terraform {
  required_version = "latest"
  backend "s3" {}
  cloud {}
  required_providers {
    x = { sourse = "a/x" }
  }
  required_providers {}
}
provider "x" { region = var.nope }
provider "x" { count = 1 }
provider "unused" { region = var.nope }
resource "x_y" "a" {}
moved {
  from = x_y.a
  to   = x_y.b
}
moved {
  from = x_y.a
  to   = x_y.a[0]
}
removed { from = "x_y.c" }
import { to = x_y.d }
"#,
        expect![[]],
    );
}

#[test]
fn json_is_held_to_the_same_tables() {
    check(
        r#"
#- a.tf.json
{
  "variable": {"a": {"defalt": 1}},
  "resource": {"x_y": {"b": {
    "provider": "x.west",
    "size": "${var.nope}",
    "rule": {"dynamic": {"port": {"for_each": [], "content": {"n": "${port.value}"}}}},
    "lifecycle": {"ignore_changes": ["tags[\"a\"]"]}
  }}},
  "moved": [{"from": "x_y.a", "to": "x_y.b"}]
}
"#,
        expect![[]],
    );
}

#[test]
fn what_an_override_may_not_do() {
    check(
        r#"
variable "a" {
  type    = number
  default = "x"
}
output "b" { value = 1 }
#- override.tf
variable "a" { default = 1 }
output "b" { depends_on = [var.a] }
moved {
  from = x_y.a
  to   = x_y.b
}
provider "x" { alias = "west" }
"#,
        expect![[]],
    );
}

#[test]
fn overridden_types_and_defaults() {
    check_results(
        r#"
variable "kept" { type = object({ x = optional(number, 1) }) }
variable "both" { type = object({ x = optional(number, 1) }) }
variable "typed" { default = {} }
variable "twice" {
  type    = string
  default = 1
}
check "all" {
  assert {
    condition     = var.twice == null
    error_message = jsonencode([var.kept, var.both, var.typed, var.twice])
  }
}
#- override.tf
variable "kept" { type = object({ x = optional(number, 2) }) }
variable "both" {
  type    = object({ x = optional(number, 2) })
  default = {}
}
variable "typed" { type = object({ x = optional(number, 2) }) }
variable "twice" { type = any }
#- terraform.tfvars
kept = {}
"#,
        expect![[]],
    );
}

#[test]
fn escaped_arguments_and_the_built_in_provider() {
    let main = r#"
terraform {
  required_providers {
    terraform = {}
  }
}
module "m" {
  source = "./m"
  _ { used = 7 }
}
resource "terraform_data" "a" {
  _ { input = module.m.echo }
}
check "b" {
  assert {
    condition     = provider::terraform::encode_expr(terraform_data.a.input) == "7"
    error_message = "No."
  }
}
"#;
    check_results(&[main, CHILD].concat(), expect![[]]);
}

#[test]
fn cycles_around_calls() {
    let main = r#"
module "fine" {
  source = "./m"
  used   = module.fine.fixed
}
module "waiting" {
  source     = "./m"
  depends_on = [terraform_data.a]
}
resource "terraform_data" "a" { input = module.waiting.fixed }
module "whole" {
  source = "./m"
  count  = 1
  unused = module.whole[count.index].fixed
}
"#;
    check(&[main, CHILD].concat(), expect![[]]);
}

#[test]
fn overrides_replace_settings() {
    let fixture = r#"
terraform {
  required_version = "< 1.0"
  backend "s3" {}
}
#- override.tf
terraform {
  required_version = ">= 1.5"
  backend "local" {}
}
"#;
    with_module(fixture, |module| {
        let versions = module.required_versions.iter().map(|it| it.value.as_text());
        assert_eq!(versions.collect::<Vec<_>>(), [Some(">= 1.5")]);
        assert!(module.is_deployable && !module.has_backend);
    });
}

#[test]
fn a_mistake_may_hide_sensitive() {
    let is_in_doubt = |text| with_module(text, |module| module.variables["a"].may_be_secret);
    for text in [
        "variable \"a\" { sensitiv = true }",
        "variable \"a\" {\n  sensitive true\n}",
        "variable \"a\" {\n  sensitive = false\n  sensitive = true\n}",
        "variable \"a\" {\n  validation { sensitive = true }\n}",
        "variable \"a\" {}\nvariable \"a\" { sensitive = true }",
        "variable \"a\" {}\nsensitive = true",
        "variable \"a\" {}\n#- override.tf\nvariabel \"a\" { sensitive = true }",
    ] {
        assert!(is_in_doubt(text), "{text}");
    }
    assert!(!is_in_doubt("variable \"a\" { sensitive = false }"));
    assert!(!is_in_doubt("variable \"a\" {\n  validation {\n    condition = var.\n  }\n}"));
}
