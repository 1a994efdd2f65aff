//! What is kept quiet, lowered to a hint or merged.

use expect_test::expect;

use super::{check, check_results};

#[test]
fn defaults_of_a_reusable_module_are_hints() {
    check(
        r#"
variable "id" { default = null }
variable "name" {
  default = null
  validation {
    condition     = (var.name == null) != (var.id == null)
    error_message = "No."
  }
}
variable "zone" {
  default = ""
  validation {
    condition     = var.zone != ""
    error_message = "No."
  }
}
variable "size" {
  default = 1
  validation {
    condition     = var.size > 5
    error_message = "No."
  }
}
resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = var.id != null
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            main.tf:3 hint validation-failed `null`: No.
              var.name is null
              var.id is null
              This is with the module's own defaults, which a caller can replace.
            main.tf:5 echo validation-failed `(var.name == null) != (var.id == null)`: No.
            main.tf:10 hint validation-failed `""`: No.
              var.zone is ""
              This is with the module's own defaults, which a caller can replace.
            main.tf:12 echo validation-failed `var.zone != ""`: No.
            main.tf:17 error validation-failed `1`: No.
              var.size is 1, which is not > 5
            main.tf:19 echo validation-failed `var.size > 5`: No.
            main.tf:26 hint precondition-failed `var.id != null`: No.
              var.id is null
              This is with the module's own defaults, which a caller can replace.
        "#]],
    );
}

#[test]
fn defaults_of_an_evident_root_are_errors() {
    check(
        r#"
terraform {
  backend "local" {}
}
variable "zone" {
  default = ""
  validation {
    condition     = var.zone != ""
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:5 error validation-failed `""`: No.
              var.zone is ""
            main.tf:7 echo validation-failed `var.zone != ""`: No.
        "#]],
    );
}

#[test]
fn a_caller_that_sets_neither_is_blamed() {
    check(
        r#"
module "bare" { source = "./net" }
#- net/main.tf
variable "id" { default = null }
variable "name" {
  default = null
  validation {
    condition     = (var.name == null) != (var.id == null)
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:1 error validation-failed `module "bare"`: No.
              var.name is null
              var.id is null
              For module.bare.
            net/main.tf:3 hint validation-failed `null`: No.
              var.name is null
              var.id is null
              This is with the module's own defaults, which a caller can replace.
            net/main.tf:5 echo validation-failed `(var.name == null) != (var.id == null)`: No.
        "#]],
    );
}

#[test]
fn what_follows_from_a_failure_is_not_repeated() {
    check(
        r#"
variable "range" {
  validation {
    condition     = can(cidrhost(var.range, 0))
    error_message = "No."
  }
}
variable "size" {
  validation {
    condition     = var.size < length(var.range)
    error_message = "No."
  }
}
locals { gateway = cidrhost(var.range, 1) }
module "net" {
  source = "./net"
  range  = var.range
}
resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = endswith(var.range, "/24")
      error_message = "No."
    }
  }
}
#- net/main.tf
variable "range" {
  validation {
    condition     = strcontains(var.range, "/")
    error_message = "No."
  }
}
#- terraform.tfvars
range = "x"
size  = 5
"#,
        expect![[r#"
            main.tf:3 echo validation-failed `can(cidrhost(var.range, 0))`: No.
            main.tf:9 echo validation-failed `var.size < length(var.range)`: No.
            terraform.tfvars:1 error validation-failed `"x"`: No.
              cidrhost(var.range, 0) raises an error: The "prefix" argument of cidrhost is invalid: a prefix such as "10.0.0.0/16" or "fd00::/48" is required, not the string "x"
              var.range is "x"
            terraform.tfvars:2 hint validation-failed `5`: No.
              var.size is 5, which is not < length(var.range) (1)
              var.range is "x"
              Terraform gets to this rule only once var.range is valid.
        "#]],
    );
}

#[test]
fn one_failure_in_many_places_is_one_diagnostic() {
    check(
        r#"
variable "limit" {}
resource "terraform_data" "this" {
  count = 3
  lifecycle {
    precondition {
      condition     = count.index < 1
      error_message = "Slot ${count.index}."
    }
  }
}
#- envs/a.tfvars
limit = 1
"#,
        expect![[r#"
            main.tf:6 error precondition-failed `count.index < 1`: Slot 1.
              count.index is 1, which is not < 1
              For terraform_data.this[1], terraform_data.this[2], terraform_data.this[1] in envs/a.tfvars and terraform_data.this[2] in envs/a.tfvars.
              For terraform_data.this[2] it says: Slot 2.
        "#]],
    );
}

#[test]
fn an_instance_that_may_not_exist_does_not_fail() {
    check_results(
        r#"
variable "enabled" { type = bool }
variable "name" { default = null }
resource "terraform_data" "this" {
  count = var.enabled ? 1 : 0
  lifecycle {
    precondition {
      condition     = var.name != null
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            default terraform_data.this[*]:6 unknown Unknown, because it fails only if this instance exists, and var.enabled is given no value.
        "#]],
    );
}

#[test]
fn a_workspace_that_nobody_chose_gives_a_hint() {
    check(
        r#"
resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = contains(["dev", "prod"], terraform.workspace)
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            main.tf:4 hint precondition-failed `contains(["dev", "prod"], terraform.workspace)`: No.
              terraform.workspace is "default", which is not one of ["dev", "prod"]
              This assumes the default workspace. Set workspace in tfcond.toml to choose another.
        "#]],
    );
}

#[test]
fn a_comment_silences_one_place() {
    check(
        r#"
variable "sizes" {
  validation {
    condition     = alltrue([for s in var.sizes : s > 0])
    error_message = "No."
  }
}
variable "name" {
  validation {
    condition     = var.name != "" # tfcond:ignore validation-failed
    error_message = "No."
  }
}
#- terraform.tfvars
name = ""
sizes = [
  # tfcond:ignore validation-failed
  -1,
  -2, # tfcond:ignore syntax-error
]
"#,
        expect![[r#"
            main.tf:3 echo validation-failed `alltrue([for s in var.sizes : s > 0])`: No.
            terraform.tfvars:5 error validation-failed `-2`: No.
              var.sizes[1] is -2, which is not > 0
        "#]],
    );
}
