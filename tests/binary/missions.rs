//! The three requests that tfcond exists for: open, diagnostic, hover, an unsaved edit, gone.

use crate::client::{Client, assert_contains};
use crate::folder::Folder;

#[test]
fn self_in_a_precondition() {
    let module = r#"
resource "terraform_data" "service" {
  for_each = yamldecode(file("${path.module}/services.yaml"))
  input    = { replicas = each.value.replicas }

  lifecycle {
    precondition {
      condition     = self.input.replicas <= 5
      error_message = "${each.key} asks for ${self.input.replicas} replicas."
    }
  }
}
"#;
    let services = "billing:\n  replicas: 2\nsearch:\n  replicas: 97\n";
    let folder = Folder::with(&[("main.tf", module), ("services.yaml", services)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_contains(&client.messages("main.tf"), "search asks for 97 replicas.");
    assert_contains(&client.hover("main.tf", "self.input.replicas"), "97");

    client.open("services.yaml");
    client.replace("services.yaml", "97", "3");
    assert_eq!(client.codes("main.tf"), ["self-in-precondition"]);
    assert_eq!(client.codes("services.yaml"), [""; 0]);
}

#[test]
fn locals_and_other_variables_in_a_validation() {
    let module = r#"
variable "gateways" {
  default = ["edge_a"]
}

variable "egress" {
  type = list(string)

  validation {
    condition     = length(local.dangling) == 0
    error_message = "No gateway in ${join(", ", local.dangling)}, only in ${var.gateways[0]}."
  }
}

locals {
  dangling = [for name in var.egress : name if !contains(var.gateways, name)]
}
"#;
    let folder =
        Folder::with(&[("main.tf", module), ("terraform.tfvars", r#"egress = ["edge_b"]"#)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.open("terraform.tfvars");
    assert_contains(&client.messages("terraform.tfvars"), "No gateway in edge_b, only in edge_a.");
    assert_contains(&client.hover("main.tf", "local.dangling"), "\"edge_b\"");

    client.replace("terraform.tfvars", "edge_b", "edge_a");
    assert_eq!(client.codes("terraform.tfvars"), [""; 0]);
    assert_eq!(client.codes("main.tf"), ["validation-cycle"]);
}

#[test]
fn assert_functions_across_variables() {
    let network = r#"
terraform {
  required_providers {
    assert = { source = "hashicorp/assert" }
  }
}

variable "pool" {
  type    = string
  default = null
}

variable "range" {
  type    = string
  default = null

  validation {
    condition     = provider::assert::null(var.range) != provider::assert::null(var.pool)
    error_message = "Give exactly one of range and pool."
  }
}
"#;
    let inputs = "range = \"10.9.0.0/24\"\npool  = \"pool-1\"\n";
    let folder = Folder::with(&[("main.tf", network), ("terraform.tfvars", inputs)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.open("terraform.tfvars");
    assert_contains(&client.messages("terraform.tfvars"), "Give exactly one of range and pool.");
    assert_contains(&client.hover("main.tf", "var.pool"), "\"pool-1\"");

    client.replace("terraform.tfvars", "pool  = \"pool-1\"\n", "");
    assert_contains(&client.hover("main.tf", "var.pool"), "null");
    assert_eq!(client.codes("terraform.tfvars"), [""; 0]);
    assert_eq!(client.codes("main.tf"), [""; 0]);
}
