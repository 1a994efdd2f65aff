//! Test files, and what is predicted of their runs.

use expect_test::expect;

use super::{check, check_results};

#[test]
fn an_expected_failure_is_quiet_and_a_missing_one_is_not() {
    check(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
#- tests/size.tftest.hcl
run "big" {
  command         = plan
  expect_failures = [var.size]
  variables { size = 20 }
}
run "small" {
  command         = plan
  expect_failures = [var.size]
}
run "unexpected" {
  variables { size = 30 }
}
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `var.size < 10`: Size 30.
            tests/size.tftest.hcl:8 error expected-failure-missing `var.size`: var.size does not fail
              Its rules all pass with this run's inputs.
            tests/size.tftest.hcl:11 error validation-failed `30`: Size 30.
              var.size is 30, which is not < 10
        "#]],
    );
}

#[test]
fn mocks_and_overrides_give_values() {
    check_results(
        r#"
data "cloud_zone" "this" {}
resource "cloud_vm" "this" {}
module "net" { source = "acme/net/cloud" }
#- main.tftest.hcl
mock_provider "cloud" {
  mock_data "cloud_zone" { defaults = { name = "east" } }
  mock_resource "cloud_vm" { defaults = { id = "vm-1" } }
}
override_module {
  target  = module.net
  outputs = { size = 2 }
}
run "applied" {
  assert {
    condition     = "${data.cloud_zone.this.name}/${cloud_vm.this.id}/${module.net.size}" == "east/vm-1/2"
    error_message = "No."
  }
}
run "planned" {
  command = plan
  override_data {
    target = data.cloud_zone.this
    values = { name = "west" }
  }
  assert {
    condition     = data.cloud_zone.this.name == "east"
    error_message = "No."
  }
  assert {
    condition     = cloud_vm.this.id == "vm-1"
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tftest.hcl::applied run:10 pass
            main.tftest.hcl::planned run:21 fail No.
            main.tftest.hcl::planned run:25 unknown Unknown, because it is for the provider of cloud_vm.this to decide.
            run applied pass
            run planned fail
        "#]],
    );
}
