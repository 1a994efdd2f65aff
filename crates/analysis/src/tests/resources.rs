//! What is known of resources without their schemas.

mod mocks;
mod provisioners;
mod typed;
mod validators;
mod wiring;

use expect_test::expect;

use super::{check, check_results};

#[test]
fn self_in_a_precondition_is_the_configuration() {
    check_results(
        r#"
resource "cloud_vm" "this" {
  size = 4
  boot { encrypted = false }
  dynamic "disk" {
    for_each = [10, 20]
    content { size = disk.value }
  }
  lifecycle {
    precondition {
      condition     = self.size == 4
      error_message = "No."
    }
    precondition {
      condition     = self.boot.encrypted
      error_message = "No."
    }
    precondition {
      condition     = sum(self.disk[*].size) == 30
      error_message = "No."
    }
    precondition {
      condition     = self.disk[0].kind == "ssd"
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            default cloud_vm.this:9 pass
            default cloud_vm.this:13 fail No.
            default cloud_vm.this:17 pass
            default cloud_vm.this:21 unknown Unknown, because the configuration of cloud_vm.this does not set it.
        "#]],
    );
}

#[test]
fn a_provider_may_convert_or_fill_in() {
    check_results(
        r#"
resource "cloud_vm" "this" {
  name = "web"
  port = 80
  zone = null
  tags = { team = "a" }
  boot { encrypted = false }
  lifecycle {
    postcondition {
      condition     = self.name == "db"
      error_message = "No."
    }
    postcondition {
      condition     = self.port > 100
      error_message = "No."
    }
    postcondition {
      condition     = self.port == "80"
      error_message = "No."
    }
    postcondition {
      condition     = self.port == 81
      error_message = "No."
    }
    postcondition {
      condition     = self.zone == null
      error_message = "No."
    }
    postcondition {
      condition     = self.tags["team"] == "a"
      error_message = "No."
    }
    postcondition {
      condition     = length(self.tags) == 1
      error_message = "No."
    }
    postcondition {
      condition     = self.boot[0].encrypted
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            default cloud_vm.this:8 fail No.
            default cloud_vm.this:12 fail No.
            default cloud_vm.this:16 unknown Unknown, because it is for the provider of cloud_vm.this to decide.
            default cloud_vm.this:20 fail No.
            default cloud_vm.this:24 unknown Unknown, because it is for the provider of cloud_vm.this to decide.
            default cloud_vm.this:28 pass
            default cloud_vm.this:32 unknown Unknown, because it is for the provider of cloud_vm.this to decide.
            default cloud_vm.this:36 fail No.
        "#]],
    );
}

#[test]
fn other_resources_show_their_arguments_unless_changes_are_ignored() {
    check_results(
        r#"
resource "cloud_vm" "a" {
  for_each = toset(["x"])
  name     = each.key
  image    = "old"
  lifecycle { ignore_changes = [image] }
}
data "cloud_ip" "b" {
  lifecycle {
    precondition {
      condition     = cloud_vm.a["x"].name == "y"
      error_message = "No."
    }
    precondition {
      condition     = cloud_vm.a["x"].image == "new"
      error_message = "No."
    }
  }
}
ephemeral "cloud_token" "c" {
  role = "admin"
  lifecycle {
    postcondition {
      condition     = self.role != "admin"
      error_message = "Not ${self.role}."
    }
  }
}
terraform {
  backend "s3" {}
}
"#,
        expect![[r#"
            default data.cloud_ip.b:9 fail No.
            default data.cloud_ip.b:13 unknown Unknown, because it is for the provider of cloud_vm.a to decide.
            default ephemeral.cloud_token.c:22 fail Not (sensitive value).
        "#]],
    );
}

#[test]
fn modules_may_feed_each_other() {
    check_results(
        r#"
module "a" {
  source = "./m"
  in     = module.b.fixed
}
module "b" {
  source = "./m"
  in     = module.a.echo + 1
}
#- m/main.tf
variable "in" {
  validation {
    condition     = var.in < 2
    error_message = "No."
  }
}
output "fixed" { value = 1 }
output "echo" { value = var.in }
"#,
        expect![[r#"
            default module.a.var.in:2 pass
            default module.b.var.in:2 fail No.
        "#]],
    );
}

#[test]
fn override_files_are_merged() {
    check_results(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size > 5
    error_message = "No."
  }
}
locals { name = "a" }
resource "terraform_data" "this" {
  input = 1
  lifecycle {
    postcondition {
      condition     = self.input == local.name
      error_message = "No."
    }
  }
}
#- main_override.tf
variable "size" { default = 9 }
locals { name = "b" }
resource "terraform_data" "this" {
  input = "b"
}
"#,
        expect![[r#"
            default var.size:3 pass
            default terraform_data.this:12 pass
        "#]],
    );
}

#[test]
fn the_json_syntax_means_the_same() {
    check(
        r#"
#- main.tf.json
{"variable": {"size": {"type": "number", "default": "1",
  "validation": {"condition": "${var.size > 5}", "error_message": "Size ${var.size}."}}}}
"#,
        expect![[r#"
            main.tf.json:1 error validation-failed `"1"`: Size 1.
              var.size is 1, which is not > 5
            main.tf.json:2 echo validation-failed `"${var.size > 5}"`: Size 1.
        "#]],
    );
}

#[test]
fn validation_does_not_enter_a_dynamic_block_whose_elements_are_unknown() {
    check_results(
        r#"
variable "disks" { default = [] }
resource "aws_vm" "a" {
  dynamic "disk" {
    for_each = var.disks
    content { size = disk.size + true }
  }
}
#- a.tftest.hcl
mock_provider "aws" {}
run "a" { command = plan }
"#,
        expect![[r#"
            run a pass
        "#]],
    );
}

#[test]
fn validation_expands_the_dynamic_blocks_inside_an_unknown_one() {
    check_results(
        r#"
variable "disks" { default = [] }
resource "aws_vm" "a" {
  dynamic "disk" {
    for_each = var.disks
    content {
      dynamic "mount" {
        for_each = null
        content {}
      }
    }
  }
}
#- a.tftest.hcl
mock_provider "aws" {}
run "a" { command = plan }
"#,
        expect![[r#"
            run a fail
        "#]],
    );
}
