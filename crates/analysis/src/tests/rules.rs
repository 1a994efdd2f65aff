//! Rules that Terraform refuses.

use expect_test::expect;

use super::check;

#[test]
fn self_in_a_precondition_gets_a_verdict_too() {
    check(
        r#"
resource "terraform_data" "this" {
  input = 9
  lifecycle {
    precondition {
      condition     = self.input < 5
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            main.tf:5 error self-in-precondition `self`: Terraform does not allow self in a precondition
              terraform plan will reject this, although tfcond can check it against the resource's arguments. Replace self with the argument's expression, or change the block to a postcondition.
              fix: Make it a postcondition
            main.tf:5 error precondition-failed `self.input < 5`: No.
              self.input is 9, which is not < 5
        "#]],
    );
}

#[test]
fn a_cycle_through_a_local_gets_a_verdict_too() {
    check(
        r#"
variable "names" {
  default = ["a", "long"]
  validation {
    condition     = length(local.long) == 0
    error_message = "No."
  }
}
locals { long = [for name in var.names : name if length(name) > 3] }
"#,
        expect![[r#"
            main.tf:2 error validation-failed `"long"`: No.
              length(var.names[1]) is 4, which is > 3 (var.names[1] is "long")
              local.long is ["long"]
            main.tf:4 echo validation-failed `length(local.long) == 0`: No.
            main.tf:4 error validation-cycle `local.long`: Terraform refuses this as a cycle: var.names → local.long → var.names
              Terraform validates var.names before it evaluates anything that refers to it, so the validation cannot use such a value. Replace the locals with their expressions, or move the check to a precondition.
              fix: Inline the locals that refer to var.names
        "#]],
    );
}

#[test]
fn two_variables_that_read_each_other() {
    check(
        r#"
variable "a" {
  default = 1
  validation {
    condition     = var.a < var.b
    error_message = "No."
  }
}
variable "b" {
  default = 2
  validation {
    condition     = var.b > var.a
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:4 error validation-cycle `var.b`: Terraform refuses this as a cycle: var.a → var.b → var.a
              Terraform validates var.a before it evaluates anything that refers to it, so the validation cannot use such a value. Move one of the validations in the cycle to a precondition.
            main.tf:11 error validation-cycle `var.a`: Terraform refuses this as a cycle: var.b → var.a → var.b
              Terraform validates var.b before it evaluates anything that refers to it, so the validation cannot use such a value. Move one of the validations in the cycle to a precondition.
        "#]],
    );
}

#[test]
fn references_that_are_not_allowed() {
    check(
        r#"
variable "a" {
  default = 1
  validation {
    condition     = var.b > 0
    error_message = "No."
  }
  validation {
    condition     = var.a > try(local.mx, 0)
    error_message = "No."
  }
  validation {
    condition     = var.a > count.index
    error_message = "No."
  }
}
variable "b" {}
locals { max = 1 }
resource "terraform_data" "this" {
  count = 0
  lifecycle {
    precondition {
      condition     = true
      error_message = "No."
    }
    postcondition {
      condition     = terraform_data.this[0].id != ""
      error_message = "No."
    }
    precondition {
      condition     = data.cloud_ip.scoped.ok
      error_message = "No."
    }
  }
}
check "up" {
  data "cloud_ip" "scoped" {}
  assert {
    condition     = data.cloud_ip.scoped.ok
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:4 error condition-error `var.b > 0`: Terraform refuses this condition
              The condition must read var.a, which it validates.
            main.tf:8 error condition-error `local.mx`: Undeclared local value
              This module does not declare local.mx. Did you mean local.max?
              fix: Change to local.max
            main.tf:12 error condition-error `count.index`: Invalid reference
              count.index exists only inside a block that has count.
            main.tf:22 error condition-error `true`: Terraform refuses this condition
              The condition reads nothing, so it always gives the same result.
            main.tf:26 error condition-error `terraform_data.this[0].id`: Invalid reference
              A rule cannot name its own resource. Use self.
            main.tf:30 error condition-error `data.cloud_ip.scoped`: Invalid reference
              A data source in a check block can be read only by that check.
        "#]],
    );
}

#[test]
fn rules_in_the_wrong_place() {
    check(
        r#"
variable "a" { default = 1 }
output "a" {
  value = 1
  postcondition {
    condition     = var.a > 0
    error_message = "No."
  }
  precondition { condition = var.a > 0 }
}
#- override.tf
variable "a" {
  validation {
    condition     = var.a > 5
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:4 error invalid-declaration `postcondition`: A postcondition block is not allowed here
              It belongs inside the lifecycle block of a resource.
            main.tf:8 error condition-error `precondition`: Missing required argument
              Every precondition block needs error_message = ….
            override.tf:2 error invalid-declaration `validation`: An override file cannot hold rules
              Move this to the declaration that it overrides.
        "#]],
    );
}

#[test]
fn an_old_assert_provider() {
    check(
        r#"
terraform {
  required_providers {
    assert = { source = "hashicorp/assert" }
  }
}
variable "a" {
  validation {
    condition     = provider::assert::not_null(var.a)
    error_message = "No."
  }
}
#- .terraform.lock.hcl
provider "registry.terraform.io/hashicorp/assert" {
  version = "0.14.0"
}
"#,
        expect![[r#"
            main.tf:8 warning outdated-assert-provider `provider::assert::not_null`: not_null is unreliable in hashicorp/assert 0.14.0
              Before 0.15.0, it treats a null that has a type, or an unknown value, as not null, so terraform plan may give a different result. Upgrade the provider, or use == null or != null.
        "#]],
    );
}

#[test]
fn a_rule_in_the_wrong_place_is_not_passed_over() {
    check(
        r#"
check "empty" {}
resource "terraform_data" "a" {
  precondition {
    condition     = path.module == "a"
    error_message = "No."
  }
}
variable "size" {
  validations {
    condition     = var.size > 1
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:1 error invalid-declaration `check "empty"`: A check block needs an assert block
            main.tf:3 error invalid-declaration `precondition`: A precondition block is not allowed here
              It belongs inside a lifecycle block.
            main.tf:9 error invalid-declaration `validations`: There is no validations block here
              Did you mean "validation"?
              fix: Change to validation
        "#]],
    );
}
