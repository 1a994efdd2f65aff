//! What depends on the program and its release.

use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};

use super::check_results;
use crate::Analysis;
use crate::fixture::{Fixture, ROOT, render, settings};

/// The release of each root, and then the diagnostics.
fn check(text: &str, expected: Expect) {
    check_in(&[], text, expected);
}

fn check_in(env: &[(&str, &str)], text: &str, expected: Expect) {
    let mut system = Fixture::new(text).system;
    system.env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let analysis = Analysis::new(Arc::new(system), crate::Settings { probe: true, ..settings() });
    let (mut actual, mut judgements) = (String::new(), Vec::new());
    for dir in analysis.roots_under(Path::new(ROOT)) {
        let judgement = analysis.judge(&dir);
        analysis.probe(&judgement, &|| false);
        let name = tfcond_model::paths::relative(&dir, Path::new(ROOT));
        actual += &format!("{name}: {}\n", judgement.loaded.release.with_basis());
        judgements.push(judgement);
    }
    expected.assert_eq(&(actual + &render(&crate::diagnostics(&judgements))));
}

#[test]
fn opentofu_files_take_the_place_of_their_twins() {
    check_results(
        r#"
broken {
#- main.tofu
variable "on" {
  default = false
  validation {
    condition     = cidrcontains("10.0.0.0/8", "10.1.1.1") || var.on
    error_message = "No."
  }
}
resource "terraform_data" "this" {
  lifecycle {
    enabled = var.on
    precondition {
      condition     = var.on
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            default var.on:3 pass
        "#]],
    );
}

#[test]
fn required_version_gives_the_newest_release_that_it_allows() {
    check(
        r#"
terraform { required_version = ">= 0.12" }
#- series/main.tf
terraform { required_version = "~> 1.9.0" }
#- minor/main.tf
terraform { required_version = "~> 1.9" }
#- old/main.tf
terraform { required_version = "~> 0.12" }
#- range/main.tf
terraform { required_version = ">= 1.3, < 1.6, != 1.5.7" }
#- future/main.tf
terraform { required_version = ">= 1.40" }
#- caller/main.tf
module "m" { source = "../series" }
#- clash/main.tf
terraform { required_version = ">= 1.12" }
module "m" { source = "../series" }
#- none/main.tf
terraform { required_version = "> 1.9, < 1.8" }
"#,
        expect![[r#"
            .: Terraform 1.17
            caller: Terraform 1.9.8, the newest that required_version allows
            clash: Terraform 1.17
            future: Terraform 1.40, the newest that required_version allows
            minor: Terraform 1.17
            none: Terraform 1.17
            old: Terraform 0.15.5, the newest that required_version allows
            range: Terraform 1.5.6, the newest that required_version allows
            series: Terraform 1.9.8, the newest that required_version allows
            none/main.tf:1 error invalid-declaration `"> 1.9, < 1.8"`: The module does not allow Terraform 1.17
              No release of Terraform meets the constraints of all the modules.
            series/main.tf:1 error invalid-declaration `"~> 1.9.0"`: The module does not allow Terraform 1.17
              No release of Terraform meets the constraints of all the modules.
        "#]],
    );
}

#[test]
fn version_managers_pin_the_folders_below_them() {
    check(
        r#"
locals {}
#- .terraform-version
# Ours.
v1.9.5
#- inherits/main.tf
locals {}
#- asdf/main.tf
locals {}
#- asdf/.tool-versions
nodejs 20
terraform 1.10.1 1.5.7 # Both.
#- mise/main.tf
locals {}
#- mise/mise.toml
[tools]
terraform = ["1.11", "1.5"]
#- nested/main.tf
locals {}
#- nested/.config/mise/config.toml
[tools]
"aqua:opentofu/opentofu" = { version = "1.8.2" }
#- switch/main.tf
locals {}
#- switch/.tfswitch.toml
version = "1.4.6"
#- floats/main.tf
terraform { required_version = "~> 1.12.0" }
#- floats/.terraform-version
latest:^1
#- wrong/main.tf
locals {}
#- wrong/.tfswitchrc
newest
#- repository/main.tf
locals {}
#- repository/.git/HEAD
ref: main
"#,
        expect![[r#"
            .: Terraform 1.9.5, as .terraform-version says
            asdf: Terraform 1.10.1, as .tool-versions says
            floats: Terraform 1.12.2, the newest that required_version allows
            inherits: Terraform 1.9.5, as .terraform-version says
            mise: Terraform 1.11.4, as mise.toml says
            nested: OpenTofu 1.8.2, as .config/mise/config.toml says
            repository: Terraform 1.17
            switch: Terraform 1.4.6, as .tfswitch.toml says
            wrong: Terraform 1.17
            wrong/.tfswitchrc:1 warning invalid-setting `newest`: .tfswitchrc names no release of Terraform
              It is ignored. Write a version such as 1.17 or 1.17.0.
        "#]],
    );
}

#[test]
fn the_environment_comes_first_and_then_the_settings() {
    check_in(
        &[("TFCOND_TERRAFORM_VERSION", "1.12.1"), ("TFCOND_OPENTOFU_VERSION", "")],
        r#"
locals {}
#- tfcond.toml
version = "1.10"
#- .terraform-version
1.5.7
#- tofu/main.tofu
locals {}
"#,
        expect![[r#"
            .: Terraform 1.12.1, as TFCOND_TERRAFORM_VERSION says
            tofu: OpenTofu 1.10.10, as tfcond.toml says
        "#]],
    );
}

#[test]
fn a_value_that_names_no_release_is_reported() {
    check_in(
        &[("TFCOND_TERRAFORM_VERSION", "one")],
        r#"
locals {}
#- tofu/main.tofu
locals {}
#- tofu/tfcond.toml
version = "1.5.7"
"#,
        expect![[r#"
            .: Terraform 1.17
            tofu: OpenTofu 1.13
            main.tf:1 error invalid-setting ``: TFCOND_TERRAFORM_VERSION names no release of Terraform
              It is ignored. Write a version such as 1.17 or 1.17.0.
            tofu/tfcond.toml:1 error invalid-setting `"1.5.7"`: tfcond.toml names no release of OpenTofu
              It is ignored. Write a version such as 1.13 or 1.13.0.
        "#]],
    );
}

#[test]
fn a_pin_must_meet_the_constraints() {
    check(
        r#"
terraform { required_version = ">= 1.12" }
#- .terraform-version
1.9.8
"#,
        expect![[r#"
            .: Terraform 1.17
            main.tf:1 warning invalid-declaration `">= 1.12"`: The module does not allow Terraform 1.9.8
              The release would be Terraform 1.9.8, as .terraform-version says. That seems out of date, so it is passed over. Change one of the two.
        "#]],
    );
}

#[test]
fn opentofu_reads_constraints_in_its_own_way() {
    check(
        r#"
terraform { required_version = ">= 1.15" }
#- a.tofu
locals {}
#- hint/main.tf
terraform { required_version = "~> 1.9.0" }
#- hint/a.tofu
locals {}
#- outgrown/main.tf
terraform { required_version = "~> 1.9.0" }
resource "terraform_data" "x" {
  lifecycle { enabled = true }
}
#- binding/main.tofu
terraform { required_version = "~> 1.9.0" }
resource "terraform_data" "x" {
  lifecycle { enabled = true }
}
#- language/main.tf
language {
  compatible_with { opentofu = "~> 1.12.0" }
}
"#,
        expect![[r#"
            .: OpenTofu 1.13
            binding: OpenTofu 1.9.4, the newest that required_version allows
            hint: OpenTofu 1.9.4, the newest that required_version allows
            language: OpenTofu 1.12.6, the newest that required_version allows
            outgrown: OpenTofu 1.13
            binding/main.tofu:3 error invalid-declaration `enabled`: enabled in a lifecycle block needs OpenTofu 1.11
              The root is judged for OpenTofu 1.9.4, the newest that required_version allows. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn what_the_release_lacks_is_one_error() {
    check(
        r#"
terraform { required_version = "~> 1.4.0" }
variable "most" { default = "b" }
variable "zone" {
  type    = string
  default = "b"
  validation {
    condition     = strcontains(var.zone, var.most)
    error_message = "No."
  }
}
output "n" {
  type  = number
  value = 1
}
"#,
        expect![[r#"
            .: Terraform 1.4.7, the newest that required_version allows
            main.tf:7 error condition-error `strcontains`: Call to unknown function
              The function strcontains needs Terraform 1.5. The root is judged for Terraform 1.4.7, the newest that required_version allows. Use a newer version, or do without this feature.
              var.most is "b"
              var.zone is "b"
            main.tf:7 error invalid-declaration `var.most`: A validation that reads more than its own variable needs Terraform 1.9
              The root is judged for Terraform 1.4.7, the newest that required_version allows. Use a newer version, or do without this feature.
            main.tf:12 error invalid-declaration `type`: The type argument of an output needs Terraform 1.15
              The root is judged for Terraform 1.4.7, the newest that required_version allows. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn an_import_in_a_child_needs_a_newer_release() {
    check(
        r#"
terraform { required_version = "~> 1.15.0" }
module "m" { source = "./m" }
#- m/main.tf
resource "terraform_data" "x" {}
import {
  to = terraform_data.x
  id = "x"
}
"#,
        expect![[r#"
            .: Terraform 1.15.9, the newest that required_version allows
            m: Terraform 1.17
            m/main.tf:2 error invalid-declaration `import`: An import block in a child module needs Terraform 1.16
              The root is judged for Terraform 1.15.9, the newest that required_version allows. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn a_guard_that_the_release_lacks_is_reported_once() {
    check(
        r#"
terraform { required_version = "~> 1.9.0" }
variable "zone" {
  type    = string
  default = null
  validation {
    condition     = var.zone == null || contains(["a"], var.zone)
    error_message = "No."
  }
}
#- terraform.tfvars
zone = null
#- spared/main.tf
terraform { required_version = "~> 1.9.0" }
variable "zone" {
  type    = string
  default = "a"
  validation {
    condition     = var.zone == null || contains(["a"], var.zone)
    error_message = "No."
  }
}
"#,
        expect![[r#"
            .: Terraform 1.9.8, the newest that required_version allows
            spared: Terraform 1.9.8, the newest that required_version allows
            main.tf:1 warning requires-newer-version `"~> 1.9.0"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.9.0
              It is in main.tf, line 6. Older releases evaluate both sides of || and &&, even when one decides.
              They stop with an error on this input:
                zone = null
              Invalid function argument: The "value" argument of contains is invalid: it must not be null.
              That null is the default, so it is enough to leave the variable out.
              Write required_version = ">= 1.12", or guard with ? : instead.
              fix: Raise required_version to ">= 1.12"
              fix: Guard with ? : instead
            main.tf:6 echo condition-error `var.zone`: Invalid function argument
            spared/main.tf:1 warning requires-newer-version `"~> 1.9.0"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.9.0
              It is in main.tf, line 6. Older releases evaluate both sides of || and &&, even when one decides.
              They stop with an error on this input:
                zone = null
              Invalid function argument: The "value" argument of contains is invalid: it must not be null.
              Write required_version = ">= 1.12", or guard with ? : instead.
              fix: Raise required_version to ">= 1.12"
              fix: Guard with ? : instead
            terraform.tfvars:1 error condition-error `null`: Invalid function argument
              The "value" argument of contains is invalid: it must not be null before Terraform 1.16, and the root is judged for Terraform 1.9.8, the newest that required_version allows. A guard by || or && needs Terraform 1.12. A conditional, test ? a : b, skips the error in every release.
              var.zone is null
        "#]],
    );
}

#[test]
fn a_null_in_contains_is_held_against_the_oldest_release() {
    check(
        r#"
terraform { required_version = ">= 1.13" }
variable "zone" {
  type    = string
  default = null
  validation {
    condition     = !contains(["a"], var.zone)
    error_message = "No."
  }
}
"#,
        expect![[r#"
            .: Terraform 1.17
            main.tf:6 warning condition-can-crash `var.zone`: The condition crashes when var.zone is null
              Terraform stops with an error on this input:
                zone = null
              Invalid function argument: The "value" argument of contains is invalid: it must not be null.
              Test for null first, as in var.zone == null ? … : …
              It crashes before Terraform 1.16, and the module allows those releases.
              fix: Allow var.zone to be null
        "#]],
    );
}

#[test]
fn pipelines_that_run_only_opentofu_choose_it() {
    let modules = "locals {}\n#- locked/main.tf\nlocals {}\n#- locked/.terraform.lock.hcl\n\
        provider \"registry.terraform.io/hashicorp/null\" {}\n#- .git/HEAD\n";
    let tofu = "#- .github/workflows/test.yml\n- uses: opentofu/setup-opentofu@v2\n";
    let gitlab = "#- .gitlab-ci.yml\n- component: $CI_SERVER_FQDN/components/opentofu/apply@2\n";
    for pipeline in [tofu, gitlab] {
        check(
            &format!("{modules}{pipeline}"),
            expect![[r#"
            .: OpenTofu 1.13
            locked: Terraform 1.17
        "#]],
        );
    }
    let deploy = |step: &str| format!("{tofu}#- .github/workflows/deploy.yml\n{step}\n");
    for pipeline in [
        deploy("- uses: hashicorp/setup-terraform@v3"),
        deploy("- run: terraform validate"),
        deploy("- run: terraform -chdir=infra init"),
        tofu.replace("- uses", "# - uses"),
    ] {
        check(
            &format!("{modules}{pipeline}"),
            expect![".: Terraform 1.17\nlocked: Terraform 1.17\n"],
        );
    }
}

#[test]
fn twins_make_a_module_for_both_programs() {
    check(
        r#"
output "n" {
  type  = number
  value = 1
}
#- versions.tf
terraform { required_version = ">= 1.15" }
#- versions.tofu
terraform { required_version = ">= 1.8" }
#- function/main.tf
output "in" { value = cidrcontains("10.0.0.0/8", "10.0.0.1") }
#- function/versions.tf
terraform { required_version = ">= 1.5" }
#- function/versions.tofu
terraform { required_version = ">= 1.8" }
#- rewritten/main.tf
locals {}
#- rewritten/main.tofu
locals {}
#- typed/main.tf
output "n" {
  type  = number
  value = 1
}
#- typed/extra.tf
locals {}
#- typed/extra.tofu
locals {}
#- tested/main.tf
locals {}
#- tested/test/unit/a.tofutest.hcl
run "a" {}
#- mistake/main.tf
locals {}
#- mistake/main.tofu
output "n" {
  type  = number
  value = 1
}
"#,
        expect![[r#"
            .: Terraform 1.17
            function: OpenTofu 1.13
            mistake: OpenTofu 1.13
            rewritten: OpenTofu 1.13
            tested: OpenTofu 1.13
            typed: Terraform 1.17
            mistake/main.tofu:2 error invalid-declaration `type`: The type argument of an output is only in Terraform
              The root is judged for OpenTofu. If it is meant for Terraform, set dialect = "terraform" in tfcond.toml.
        "#]],
    );
}

#[test]
fn a_call_tree_has_one_dialect() {
    check(
        r#"
locals {}
#- live/main.tofu
module "m" { source = "../modules/outer" }
#- live/inside/main.tf
locals {}
#- modules/outer/main.tf
module "m" { source = "../inner" }
#- modules/inner/main.tf
output "in" { value = cidrcontains("10.0.0.0/8", "10.0.0.1") }
#- modules/enabled/main.tf
resource "terraform_data" "x" {
  lifecycle { enabled = true }
}
#- user/main.tf
module "m" { source = "../modules/enabled" }
"#,
        expect![[r#"
            .: Terraform 1.17
            live: OpenTofu 1.13
            live/inside: OpenTofu 1.13
            modules/enabled: OpenTofu 1.13
            modules/inner: OpenTofu 1.13
            modules/outer: OpenTofu 1.13
            user: OpenTofu 1.13
        "#]],
    );
}

#[test]
fn a_slip_does_not_make_a_root_opentofus() {
    check(
        r#"
output "in" { value = cidrcontains("10.0.0.0/8", "10.0.0.1") }
variable "path" { default = "a" }
terraform {
  backend "local" { path = var.path }
}
"#,
        expect![[r#"
            .: Terraform 1.17
            main.tf:1 error evaluation-error `cidrcontains`: Call to unknown function
              The function cidrcontains is only in OpenTofu. The root is judged for Terraform. If it is meant for OpenTofu, set dialect = "opentofu" in tfcond.toml.
            main.tf:4 error invalid-declaration `var.path`: A backend block that reads a value is only in OpenTofu
              The root is judged for Terraform. If it is meant for OpenTofu, set dialect = "opentofu" in tfcond.toml.
        "#]],
    );
}

#[test]
fn a_child_need_only_suit_its_callers() {
    check(
        r#"
locals {}
#- .terraform-version
1.5.7
#- new/main.tf
module "m" { source = "../shared" }
#- new/.terraform-version
1.15.5
#- shared/main.tf
terraform { required_version = ">= 1.15" }
output "n" {
  type  = number
  value = 1
}
#- unused/main.tf
output "n" {
  type  = number
  value = 1
}
"#,
        expect![[r#"
            .: Terraform 1.5.7, as .terraform-version says
            new: Terraform 1.15.5, as .terraform-version says
            shared: Terraform 1.15.5, as .terraform-version says
            unused: Terraform 1.5.7, as .terraform-version says
            unused/main.tf:2 error invalid-declaration `type`: The type argument of an output needs Terraform 1.15
              The root is judged for Terraform 1.5.7, as .terraform-version says. Use a newer version, or do without this feature.
        "#]],
    );
}
