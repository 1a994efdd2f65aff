//! Values that do not fit the variables that they are given to.

use expect_test::expect;

use super::check;

#[test]
fn a_wrong_type_is_marked_at_the_element_and_fails_no_rule() {
    check(
        r#"
variable "ports" {
  type = list(number)
  validation {
    condition     = length(var.ports) > 5
    error_message = "No."
  }
}
#- terraform.tfvars
ports = [1, "two"]
"#,
        expect![[r#"
            terraform.tfvars:1 error invalid-value `"two"`: Invalid value for var.ports
              var.ports[1]: a number is required, not the string "two".
        "#]],
    );
}

#[test]
fn a_required_variable_with_no_value_is_quiet() {
    check(
        r#"
variable "name" {
  type = string
  validation {
    condition     = length(var.name) > 3
    error_message = "No."
  }
}
"#,
        expect![[r#""#]],
    );
}

#[test]
fn an_undeclared_name_in_a_var_file_is_a_warning() {
    check(
        r#"
variable "region" {}
#- terraform.tfvars
regoin = "east"
"#,
        expect![[r#"
            terraform.tfvars:1 warning undeclared-input `regoin`: The module in ./ has no variable "regoin"
              Did you mean "region"?
              In scenario default.
              fix: Change to region
        "#]],
    );
}

#[test]
fn a_call_is_checked_against_its_module() {
    check(
        r#"
module "a" {
  source = "./pool"
  szie   = 1
}
module "b" {
  source = "./pool"
  count  = 0
  size   = "big"
  name   = null
}
module "c" { source = "./gone" }
#- pool/main.tf
variable "size" { type = number }
variable "name" { nullable = false }
"#,
        expect![[r#"
            main.tf:1 error missing-input `module "a"`: Missing required argument
              The module has no default for name.
            main.tf:3 error undeclared-input `szie`: The module in ./pool has no variable "szie"
              Did you mean "size"?
              fix: Change to size
            main.tf:8 error invalid-value `"big"`: Invalid value for var.size
              var.size: a number is required, not the string "big".
            main.tf:9 error invalid-value `null`: Invalid value for var.name
              It cannot be null: it has nullable = false and no default.
            main.tf:11 error unreadable-source `"./gone"`: There is no such folder
              A local source starts from the calling module's folder.
        "#]],
    );
}

#[test]
fn an_attribute_that_the_type_drops() {
    check(
        r#"
variable "queue" { type = object({ retries = optional(number) }) }
locals { wide = { retries = 1, arn = "x" } }
module "a" {
  source = "./queue"
  queue  = local.wide
}
#- queue/main.tf
variable "queue" { type = object({ retries = number }) }
#- terraform.tfvars
queue = { retrys = 5 }
"#,
        expect![[r#"
            terraform.tfvars:1 warning dropped-attribute `retrys`: "retrys" has no effect
              The type of var.queue has no such attribute, so Terraform drops it silently. Did you mean "retries"?
              fix: Change to retries
        "#]],
    );
}

#[test]
fn defaults_and_descriptions_are_constants() {
    check(
        r#"
locals { stages = ["dev"] }
variable "stage" {
  description = "One of ${join(", ", local.stages)}."
  default     = local.stages[0]
  validation {
    condition     = var.stage == "x"
    error_message = "No."
  }
}
variable "size" {
  type    = number
  default = "big"
}
"#,
        expect![[r#"
            main.tf:3 error not-constant `local.stages`: Terraform allows no reference in "description"
              It reads this before it evaluates anything. Write the value out, and quote it if it is text.
            main.tf:4 error not-constant `local.stages[0]`: Terraform allows no reference in "default"
              It reads this before it evaluates anything. Write the value out, and quote it if it is text.
            main.tf:12 error invalid-value `"big"`: Invalid value for var.size
              var.size: a number is required, not the string "big".
        "#]],
    );
}

#[test]
fn bad_input_costs_one_diagnostic_each() {
    check(
        r#"
locals {
  a       = local.b
  b       = local.a
  missing = yamldecode(file("gone.yaml"))
  typo    = var.szie
  derived = local.missing.name
}
variable "size" {
  default = 1
  validation {
    condition     = var.size > local.a
    error_message = "No."
  }
  validation {
    condition     = var.size > local.derived
    error_message = "No."
  }
  validation {
    condition     = var.size > 5
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:2 error reference-cycle `a`: local.a depends on itself
              local.a → local.b → local.a
            main.tf:4 error evaluation-error `"gone.yaml"`: Invalid function argument
              The "path" argument of file is invalid: there is no file at "gone.yaml".
            main.tf:5 error invalid-reference `var.szie`: Undeclared variable
              This module does not declare var.szie. Did you mean var.size?
              fix: Change to var.size
            main.tf:9 error validation-failed `1`: No.
              var.size is 1, which is not > 5
            main.tf:19 echo validation-failed `var.size > 5`: No.
        "#]],
    );
}

#[test]
fn a_half_typed_expression_costs_its_attribute_only() {
    check(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size > var.
    error_message = "No."
  }
  validation {
    condition     = var.size > 5
    error_message = "No."
  }
}
locals {
  half = [1,
  rest = 2
}
variable "other" {
  default = 1
  validation {
    condition     = var.other > local.rest
    error_message = "No."
  }
  validation {
    condition     = var.other > local.half[0]
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:2 error validation-failed `1`: No.
              var.size is 1, which is not > 5
            main.tf:4 error syntax-error `.`: Expected an attribute name after this.
            main.tf:8 echo validation-failed `var.size > 5`: No.
            main.tf:13 error syntax-error `[`: This `[` has no closing `]`.
            main.tf:17 error validation-failed `1`: No.
              var.other is 1, which is not > local.rest (2)
            main.tf:19 echo validation-failed `var.other > local.rest`: No.
        "#]],
    );
}

#[test]
fn a_broken_var_file_does_not_expose_the_defaults() {
    check(
        r#"
variable "name" {
  default = ""
  validation {
    condition     = var.name != ""
    error_message = "No."
  }
}
#- terraform.tfvars.json
{"name": "web",
"#,
        expect![[r#"
            terraform.tfvars.json:3 error syntax-error ``: Expected a key in double quotes here.
        "#]],
    );
}

#[test]
fn counts_that_terraform_refuses() {
    check(
        r#"
variable "zones" { type = list(string) }
variable "keys" {
  type      = set(string)
  sensitive = true
}
variable "size" {
  type      = number
  ephemeral = true
}
variable "enabled" { type = bool }
resource "terraform_data" "list" { for_each = var.zones }
resource "terraform_data" "secret" { for_each = var.keys }
resource "terraform_data" "passing" { count = var.size }
resource "terraform_data" "broken" { count = [1][3] }
resource "terraform_data" "random" { for_each = toset([uuid()]) }
resource "terraform_data" "maybe" { count = uuid() == "" && var.enabled ? 1 : 0 }
"#,
        expect![[r#"
            main.tf:11 error evaluation-error `var.zones`: Invalid for_each
              It must be a map, or a set of strings (toset makes one from a list), but it is an unknown list of string.
            main.tf:12 error evaluation-error `var.keys`: Invalid for_each
              It must be a value that is not sensitive, since addresses would show it, but it is a sensitive value.
            main.tf:13 error evaluation-error `var.size`: Invalid count
              It must be a value that is not ephemeral, but it is an ephemeral value.
            main.tf:14 error evaluation-error `[3]`: Invalid index
              There is no element 3 in the tuple [1], whose last index is 0.
            main.tf:15 error evaluation-error `toset([uuid()])`: Invalid for_each
              Terraform must know it while it plans, but uuid gives a new value during apply. Make it from values that the configuration states.
        "#]],
    );
}
