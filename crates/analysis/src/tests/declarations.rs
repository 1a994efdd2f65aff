//! What Terraform refuses as it loads a module.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use tfcond_model::{Module, Root, Snapshot};

use super::{check, check_results};
use crate::fixture::{Fixture, ROOT};

fn with_module<T>(fixture: &str, read: impl FnOnce(&Module) -> T) -> T {
    let snapshot = Snapshot::new(Arc::new(Fixture::new(fixture).system), [ROOT.into()].into());
    read(&Root::load(&snapshot.reader(), Path::new(ROOT), &[], Path::new(ROOT)).module)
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
        expect![[r#"
            main.tf:1 error invalid-declaration `region`: There is no region argument here
              This place takes no arguments.
            main.tf:3 error invalid-declaration `defualt`: There is no defualt argument here
              Did you mean "default"?
              fix: Change to default
            main.tf:4 error invalid-declaration `validation`: There is no validation argument here
              It is a block: write validation { … }, with no =.
            main.tf:6 error invalid-declaration `variable "count"`: A variable cannot be named count
              That name has a meaning of its own in a module block.
            main.tf:7 error invalid-declaration `output "b"`: An output block needs value = …
            main.tf:8 error invalid-declaration `"c d"`: "c d" is not a valid name
              A name has letters, digits, _ and -, and starts with a letter or _.
            main.tf:10 error invalid-declaration `tags`: There is no tags block here
              To set an argument, write tags = { … }.
            main.tf:13 error invalid-declaration `for_each`: for_each is not allowed here
              A check runs once. Test every element in one condition, with alltrue.
            main.tf:15 error invalid-declaration `conditon`: There is no conditon argument here
              Did you mean "condition"?
              fix: Change to condition
            main.tf:20 error invalid-declaration `inptu`: There is no inptu argument here
              Did you mean "input"?
              fix: Change to input
            main.tf:21 error invalid-declaration `id`: id cannot be set
              The provider computes it.
            main.tf:22 error not-constant `var.a`: Terraform allows no reference in "create_before_destroy"
              It reads this before it evaluates anything. Write the value out, and quote it if it is text.
            main.tf:23 error invalid-declaration `lifecycle`: Only one lifecycle block is allowed here
              There is another above.
            main.tf:26 error invalid-declaration `ignore_changes`: ignore_changes is not allowed here
              It is for resource blocks only.
            main.tf:28 error invalid-declaration `dynamic "port"`: A dynamic block needs a content block
            main.tf:31 error invalid-declaration `required_providers`: A required_providers block is not allowed here
              It belongs inside a terraform block.
        "#]],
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
        expect![[r#"
            main.tf:1 error invalid-declaration `varaible`: There is no varaible block here
              Did you mean "variable"?
              fix: Change to variable
            main.tf:2 error invalid-declaration `variable "b" "c"`: A variable block takes a name
            main.tf:3 error invalid-declaration `valeu`: There is no valeu argument here
              Did you mean "value"?
              fix: Change to value
            main.tf:7 error invalid-declaration `di`: There is no di argument here
              Did you mean "id"?
              fix: Change to id
        "#]],
    );
}

#[test]
fn a_half_typed_body_has_only_its_syntax_error() {
    check(
        "output \"a\" {\n  val\n}\noutput \"b\" {\n  valu =\n}",
        expect![[r#"
        main.tf:2 error syntax-error `val`: Expected `=` or `{` after this.
        main.tf:5 error syntax-error `=`: Expected a value after this.
    "#]],
    );
}

#[test]
fn broken_text_hides_whole_names_only() {
    check(
        "output \"a\" { value = [var.zone, var.zones] }\n#- b.tf\nvariable zones \"",
        expect![[r#"
            b.tf:1 error syntax-error `"`: This string has no closing quote on its line. For several lines, use a heredoc.
            main.tf:1 error invalid-reference `var.zone`: Undeclared variable
              This module does not declare var.zone.
        "#]],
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
    check(
        main,
        expect![[r#"
            main.tf:3 error invalid-declaration `for_each`: for_each cannot be used with count
              Each says how many instances there are. Keep one of them.
            main.tf:5 error invalid-declaration `x_y.b.id`: depends_on takes a whole object, not a part of it
              Leave out the attribute.
            main.tf:5 error invalid-declaration `x_y.b[count.index]`: depends_on cannot compute what it waits for
              Name a resource or a module, with no computed key and no [*].
            main.tf:7 error invalid-declaration `rule[*].port`: ignore_changes cannot compute what it ignores
              Name an argument, as in tags["team"], or write ignore_changes = all.
            main.tf:8 error invalid-declaration `local.p`: replace_triggered_by takes only resources
              For any other value, name a terraform_data that has it as its input.
            main.tf:12 error invalid-declaration `local.p`: A provisioner with when = destroy cannot read this
              It can read self, count.index and each.key. Keep the value in an argument of the resource.
            main.tf:18 error invalid-reference `var.nope`: Undeclared variable
              This module does not declare var.nope.
            main.tf:21 error invalid-reference `x_y.c.id`: Invalid reference
              x_y.c has for_each, so name an instance: x_y.c["KEY"].
            main.tf:21 error invalid-reference `x_y.b[0]`: Invalid reference
              x_y.b has neither count nor for_each, so it takes no key.
        "#]],
    );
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
    check(
        &[main, CHILD].concat(),
        expect![[r#"
        main.tf:7 error invalid-declaration `module "a"`: A module block needs source = …
        main.tf:8 error invalid-declaration `"modules/m"`: This is no module source
          A folder starts with ./ or ../, and a registry's module is NAMESPACE/NAME/SYSTEM.
        main.tf:11 error invalid-declaration `version`: Only a module from a registry takes a version
          Remove it.
        main.tf:13 error not-constant `local.source`: A module's source must be known before the plan
          It reads var.plain, which Terraform allows only with const = true. OpenTofu needs no const.
        main.tf:18 error invalid-declaration `used`: Duplicate declaration
          It is also declared at main.tf:17.
        main.tf:19 error invalid-declaration `lifecycle`: A module block takes no lifecycle block
          Put a rule in a validation of the module's variable, or in the lifecycle block of a terraform_data resource.
    "#]],
    );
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
        expect![[r#"
            main.tf:2 error invalid-declaration `"latest"`: This is no version constraint
              Write one such as "1.2.3", "~> 1.2" or ">= 1.2, < 2.0".
            main.tf:4 error invalid-declaration `cloud`: A module takes only one backend or cloud block
              It is also declared at main.tf:3.
            main.tf:6 error invalid-declaration `sourse`: A required provider has no sourse
              Did you mean "source"?
              fix: Change to source
            main.tf:8 error invalid-declaration `required_providers`: A module takes only one required_providers block
              It is also declared at main.tf:5.
            main.tf:10 error invalid-reference `var.nope`: Undeclared variable
              This module does not declare var.nope.
            main.tf:11 error invalid-declaration `provider "x"`: Duplicate declaration
              It is also declared at main.tf:10. Give one of them another alias.
            main.tf:11 error invalid-declaration `count`: count is not allowed here
              Terraform keeps the name for itself.
            main.tf:15 error invalid-declaration `x_y.a`: x_y.a is still declared
              Delete its block, or this moved block.
            main.tf:22 error invalid-declaration `"x_y.c"`: from must be the address of a resource or module
              Use no quotes, and compute no key.
            main.tf:23 error invalid-declaration `import`: An import block needs id = …
            main.tf:23 error invalid-reference `x_y.d`: There is nothing to import into
              Declare it, or have a plan with -generate-config-out write its block.
        "#]],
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
        expect![[r#"
            a.tf.json:2 error invalid-declaration `"defalt"`: There is no defalt key here
              Did you mean "default"?
              fix: Change to "default"
            a.tf.json:5 error invalid-reference `var.nope`: Undeclared variable
              This module does not declare var.nope.
        "#]],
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
        expect![[r#"
            main.tf:3 error invalid-value `"x"`: Invalid value for var.a
              var.a: a number is required, not the string "x".
            override.tf:2 error invalid-declaration `depends_on`: An override file cannot set depends_on
              Move this to the declaration that it overrides.
            override.tf:3 error invalid-declaration `moved`: A moved block cannot be in an override file
            override.tf:7 error invalid-declaration `provider "x"`: Nothing to override
              An override file can only change what another file of the module declares.
        "#]],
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
        expect![[r#"
            default check.all:9 fail [{"x":1},{"x":2},{"x":null},"1"]
        "#]],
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
    check_results(
        &[main, CHILD].concat(),
        expect![[r#"
        default check.b:14 pass
    "#]],
    );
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
    check(
        &[main, CHILD].concat(),
        expect![[r#"
        main.tf:9 error reference-cycle `resource "terraform_data" "a"`: terraform_data.a depends on itself
          terraform_data.a → module.waiting → terraform_data.a
        main.tf:10 error reference-cycle `module "whole"`: module.whole depends on itself
          module.whole → module.whole
          What names a module, but not one of its outputs by a fixed path, waits for all its arguments.
    "#]],
    );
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

#[test]
fn a_cycle_through_arguments_and_outputs() {
    let main = r#"
module "a" {
  source = "./m"
  used   = module.b.echo
}
module "b" {
  source = "./m"
  used   = module.a.echo
}
module "fine" {
  source = "./m"
  unused = module.fine.echo
}
"#;
    check(
        &[main, CHILD].concat(),
        expect![[r#"
        main.tf:1 error reference-cycle `module "a"`: module.a depends on itself
          module.a → module.b → module.a
    "#]],
    );
}

#[test]
fn a_key_that_names_no_instance_is_reported_once() {
    check(
        "resource \"terraform_data\" \"a\" { count = 1 }\noutput \"b\" { value = terraform_data.a.id }",
        expect![[r#"
            main.tf:2 error invalid-reference `terraform_data.a.id`: Invalid reference
              terraform_data.a has count, so name an instance: terraform_data.a[0].id.
        "#]],
    );
}

#[test]
fn validation_enters_a_module_whose_source_is_a_constant() {
    check(
        r#"
variable "kind" { const = true }
locals { folder = "./${var.kind}" }
module "service" {
  source = local.folder
  count  = 0
  inner  = "deep"
}
#- terraform.tfvars
kind = "web"
#- web/main.tf
variable "inner" { const = true }
module "inner" {
  source = "./${var.inner}"
  port   = 80
  spare  = 1
}
#- web/deep/main.tf
variable "port" {
  validation {
    condition     = var.port > 1024
    error_message = "Too low."
  }
}
"#,
        expect![[r#"
            web/deep/main.tf:3 echo validation-failed `var.port > 1024`: Too low.
            web/main.tf:3 hint module-not-installed `"./${var.inner}"`: The source or version of module.inner is not known
              Its rules are not judged until a var file or a [[scenario]] gives the value.
            web/main.tf:4 error validation-failed `80`: Too low.
              var.port is 80, which is not > 1024
              For module.service.module.inner.
            web/main.tf:5 error undeclared-input `spare`: module.inner has no variable "spare"
        "#]],
    );
}

#[test]
fn a_move_is_blocked_only_in_a_module_that_has_an_instance() {
    let workspace = |count: usize| {
        let child =
            "#- m/main.tf\nresource \"x_y\" \"a\" {}\nmoved {\n  from = x_y.a\n  to   = x_y.b\n}\n";
        format!("module \"m\" {{\n  source = \"./m\"\n  count  = {count}\n}}\n{child}")
    };
    check(
        &workspace(0),
        expect![[r#"
        m/main.tf:3 hint invalid-declaration `x_y.a`: x_y.a is still declared
          Delete its block, or this moved block.
          This matters only if the module is planned by itself.
    "#]],
    );
    check(
        &workspace(2),
        expect![[r#"
        m/main.tf:3 error invalid-declaration `x_y.a`: x_y.a is still declared
          Delete its block, or this moved block.
          For module.m[0] and module.m[1].
    "#]],
    );
}
