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
              This is with an empty default or a placeholder, which a real plan would replace.
            main.tf:5 echo validation-failed `(var.name == null) != (var.id == null)`: No.
            main.tf:10 hint validation-failed `""`: No.
              var.zone is ""
              This is with an empty default or a placeholder, which a real plan would replace.
            main.tf:12 echo validation-failed `var.zone != ""`: No.
            main.tf:17 error validation-failed `1`: No.
              var.size is 1, which is not > 5
            main.tf:19 echo validation-failed `var.size > 5`: No.
            main.tf:26 hint precondition-failed `var.id != null`: No.
              var.id is null
              This is with an empty default or a placeholder, which a real plan would replace.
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
              This is with an empty default or a placeholder, which a real plan would replace.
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
              cidrhost(var.range, 0) fails: the "prefix" argument is invalid: a prefix such as "10.0.0.0/16" or "fd00::/48" is required, not the string "x"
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
              For terraform_data.this[1] and terraform_data.this[2], in scenario envs/a.tfvars.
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

#[test]
fn what_waits_for_a_failed_precondition_is_not_repeated() {
    check(
        r#"
resource "terraform_data" "first" {
  for_each = { small = 1, large = 9 }
  input    = each.value
  lifecycle {
    precondition {
      condition     = each.value < 5
      error_message = "Too large."
    }
    postcondition {
      condition     = self.input == 3
      error_message = "Not three."
    }
  }
}
output "size" {
  value = 1
  precondition {
    condition     = terraform_data.first["large"].input < 5
    error_message = "Too large again."
  }
}
"#,
        expect![[r#"
            main.tf:6 error precondition-failed `each.value < 5`: Too large.
              each.value is 9, which is not < 5
              For terraform_data.first["large"].
            main.tf:10 error postcondition-failed `self.input == 3`: Not three.
              self.input is 1, which is not 3
              For terraform_data.first["small"].
            main.tf:18 hint precondition-failed `terraform_data.first["large"].input < 5`: Too large again.
              terraform_data.first["large"].input is 9, which is not < 5
              Terraform gets to this rule only once the conditions of terraform_data.first hold.
        "#]],
    );
}

#[test]
fn data_that_breaks_a_default_limit_is_an_error() {
    check(
        r#"
variable "most" { default = 5 }
resource "terraform_data" "app" {
  for_each = yamldecode(file("apps.yaml"))
  lifecycle {
    precondition {
      condition     = each.value <= var.most
      error_message = "Too many."
    }
  }
}
#- apps.yaml
web: 9
"#,
        expect![[r#"
            apps.yaml:1 error precondition-failed `9`: Too many.
              each.value is 9, which is not <= var.most (5)
              For terraform_data.app["web"].
            main.tf:6 echo precondition-failed `each.value <= var.most`: Too many.
        "#]],
    );
}

#[test]
fn the_environment_is_meant_for_the_root() {
    let mut fixture = crate::fixture::Fixture::new(
        r#"
variable "name" {
  validation {
    condition     = length(var.name) < 3
    error_message = "Too long."
  }
}
variable "zones" { type = list(string) }
#- terraform.tfvars
zones = []
#- modules/app/main.tf
variable "name" {
  validation {
    condition     = var.name == lower(var.name)
    error_message = "Not lower case."
  }
}
"#,
    );
    fixture.system.env.insert("TF_VAR_name".into(), "Shop".into());
    fixture.system.env.insert("TF_VAR_zones".into(), "[overridden".into());
    let system = std::sync::Arc::new(fixture.system.clone());
    fixture.analysis = crate::Analysis::new(system, crate::fixture::settings());
    expect![[r#"
        main.tf:1 error validation-failed `variable "name"`: Too long.
          length(var.name) is 4, which is not < 3
          var.name is "Shop"
          var.name is set by TF_VAR_name.
        main.tf:3 echo validation-failed `length(var.name) < 3`: Too long.
        modules/app/main.tf:1 hint validation-failed `variable "name"`: Not lower case.
          var.name is "Shop", which is not lower(var.name) ("shop"). Did you mean "shop"?
          var.name is set by TF_VAR_name.
          TF_VAR_name reaches this module only if it is planned by itself.
        modules/app/main.tf:3 echo validation-failed `var.name == lower(var.name)`: Not lower case.
    "#]]
    .assert_eq(&crate::fixture::render(&fixture.diagnostics()));
}

#[test]
fn a_failure_in_every_workspace_is_an_error() {
    check(
        r#"
locals { service = { name = "app-${terraform.workspace}", port = 80 } }
resource "terraform_data" "this" {
  for_each = toset(["name", "port"])
  lifecycle {
    precondition {
      condition     = each.key == "name" ? local.service.name == "app-live" : true
      error_message = "Not live."
    }
    precondition {
      condition     = each.key == "port" ? local.service.port > 1024 : true
      error_message = "Too low."
    }
  }
}
"#,
        expect![[r#"
            main.tf:6 hint precondition-failed `each.key == "name" ? local.service.name == "app-live" : true`: Not live.
              local.service.name is "app-default", which is not "app-live"
              each.key is "name"
              This assumes the default workspace. Set workspace in tfcond.toml to choose another.
              For terraform_data.this["name"].
            main.tf:10 error precondition-failed `each.key == "port" ? local.service.port > 1024 : true`: Too low.
              local.service.port is 80, which is not > 1024
              each.key is "port"
              For terraform_data.this["port"].
        "#]],
    );
}

#[test]
fn only_a_root_must_declare_its_sensitive_outputs() {
    let module = r#"
variable "pin" { sensitive = true }
output "label" { value = "pin-${var.pin}" }
"#;
    check(
        &format!("{module}#- child/main.tf{module}"),
        expect![[r#"
        child/main.tf:2 hint invalid-root-output `output "label"`: Output refers to sensitive values
          In a root module such an output needs sensitive = true. If the value is safe to show, pass it through nonsensitive().
          This matters only if the module is planned by itself.
        main.tf:2 error invalid-root-output `output "label"`: Output refers to sensitive values
          In a root module such an output needs sensitive = true. If the value is safe to show, pass it through nonsensitive().
    "#]],
    );
}

#[test]
fn a_string_silences_nothing() {
    check(
        r#"
variable "note" {
  default = "see # tfcond:ignore validation-failed in the manual"
  validation {
    condition     = length(var.note) < 9
    error_message = "Too long."
  }
}
"#,
        expect![[r#"
            main.tf:2 error validation-failed `"see # tfcond:ignore validation-failed in the manual"`: Too long.
              length(var.note) is 51, which is not < 9
              var.note is "see # tfcond:ignore validation-failed in the manual"
            main.tf:4 echo validation-failed `length(var.note) < 9`: Too long.
        "#]],
    );
}

#[test]
fn validation_finds_a_mistake_in_an_argument_behind_a_broken_precondition() {
    check(
        r#"
locals { size = { min = 1 } }
resource "terraform_data" "a" {
  input = local.size.mni
  lifecycle {
    precondition {
      condition     = local.size.max > 0
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            main.tf:3 error evaluation-error `.mni`: Unsupported attribute
              The object has no attribute "mni"; the closest is "min".
              fix: Change to .min
            main.tf:6 error condition-error `.max`: Unsupported attribute
              The object has no attribute "max"; it has "min".
              local.size is { min = 1 }
        "#]],
    );
}
