//! Test files, and what is predicted of their runs.

use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};
use itertools::Itertools;

use super::{check, check_results};
use crate::fixture::{Fixture, ROOT, render, settings};
use crate::{Analysis, MemorySystem};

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
            main.tftest.hcl::planned run:25 pass
            run applied pass
            run planned fail
        "#]],
    );
}

const NAME: &str = r#"
variable "name" { default = "a" }
output "name" { value = var.name }
resource "terraform_data" "this" { input = var.name }
"#;

const LIMITED: &str = r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Too big."
  }
}
output "size" { value = var.size }
"#;

const OPENTOFU: &str = "#- tfcond.toml\ndialect = \"opentofu\"\n";

/// The status of each run of every root, and then the diagnostics in short. A line that starts
/// with `assert` and a condition stands for a whole block.
fn check_runs(parts: &[&str], expected: Expect) {
    let expand = |line: &str| match line.trim_start().strip_prefix("assert ") {
        Some(condition) => {
            format!("assert {{\ncondition = {condition}\nerror_message = \"No.\"\n}}")
        }
        None => line.to_owned(),
    };
    let fixture = Fixture::new(&parts.concat().lines().map(expand).join("\n"));
    let mut lines = Vec::new();
    for judgement in fixture.judgements() {
        lines
            .extend(judgement.runs.iter().map(|it| format!("{}: {}\n", it.name, it.status.name())));
    }
    for it in fixture.diagnostics().iter().filter(|it| !it.is_echo) {
        let (marked, detail) = (it.location.text(), it.detail.lines().next().unwrap_or_default());
        let line = format!("{} `{marked}`: {} | {detail}", it.severity.name(), it.summary);
        lines.push(line.trim_end_matches([' ', '|']).to_owned() + "\n");
    }
    expected.assert_eq(&lines.concat());
}

#[test]
fn a_test_file_goes_to_the_module_that_it_fits() {
    check_runs(
        &[
            LIMITED,
            r#"
#- tests/helper.tf
variable "own" { default = 1 }
#- tests/outer.tftest.hcl
run "of_the_parent" {
  assert output.size == 1
}
#- tests/own.tftest.hcl
run "of_the_helper" {
  assert var.own == 1
}
#- tests/unit/terraform.tfvars
size = 2
#- tests/unit/deep.tftest.hcl
run "with_its_var_file" {
  assert output.size == 2
}
#- child/main.tf
output "own" { value = 3 }
#- child/test/a.tftest.hcl
run "of_the_child" {
  assert output.own == 3
}
"#,
        ],
        expect![[r#"
            of_the_parent: pass
            with_its_var_file: pass
            of_the_child: pass
            of_the_helper: pass
        "#]],
    );
}

#[test]
fn the_var_files_of_the_test_folder_reach_further_in_opentofu() {
    let tests = r#"
#- tests/terraform.tfvars
name = "b"
#- main.tftest.hcl
run "beside" {
  assert var.name == "b"
}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
            beside: fail
            error `var.name == "b"`: No. | var.name is "a", which is not "b"
        "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
            beside: pass
        "#]],
    );
}

#[test]
fn what_the_language_lacks_is_refused() {
    check_runs(
        &[
            NAME,
            r#"
#- a.tftest.hcl
variable {}
mock_resource "cloud_vm" {}
mock_provider "cloud" { source = "./mocks" }
mock_provider "cloud" {}
run "one" {
  command = "plan"
  asert {}
  expect_failure = []
  providers = { cloud = clod }
}
run "one" {
  command = aply
  variables {}
  variables {}
  override_data { target = terraform_data.this }
  override_resource {
    target = terraform_data.thus
    values = { id = var.name }
  }
}
run "has space" {
  module { source = "./nowhere" }
}
#- b.tftest.hcl
run "never_started" {}
#- mocks/a.tfmock.hcl
mock_data "cloud_zone" { default = {} }
"#,
        ],
        expect![[r#"
            one: fail
            one: unknown
            has space: unknown
            never_started: unknown
            error `variable`: A variable block takes a name
            error `mock_resource "cloud_vm"`: A mock_resource block is not allowed here | Move it into a mock_provider block.
            error `mock_provider "cloud"`: Duplicate configuration of provider cloud | There is another at a.tftest.hcl:3.
            error `"plan"`: command must be plan or apply | Write the bare word, with no quotes.
            error `asert`: There is no asert block here | Did you mean "assert"?
            error `expect_failure`: There is no expect_failure argument here | Did you mean "expect_failures"?
            error `clod`: The test file has no provider clod | Did you mean "cloud"?
            error `"one"`: Duplicate run "one" | There is another at a.tftest.hcl:5.
            error `aply`: command must be plan or apply | Did you mean "apply"?
            error `variables`: Only one variables block is allowed here | There is another above.
            error `terraform_data.this`: override_data cannot override terraform_data.this | Use override_resource.
            warning `terraform_data.thus`: The module has no terraform_data.thus to override | Did you mean "this"?
            error `var.name`: No reference is allowed in values | A mock cannot read variables or runs. Write the value out.
            error `"has space"`: A run cannot have this name | Use letters, digits, _ and -, and start with a letter or _.
            error `"./nowhere"`: There is no such folder | In a test file, a path starts from the module under test, not from the file.
            error `default`: There is no default argument here | Did you mean "defaults"?
        "#]],
    );
}

#[test]
fn variables_see_what_each_program_lets_them() {
    let tests = r#"
#- file.tftest.hcl
variables {
  name   = var.helper
  helper = "b"
}
run "neighbour_in_file" {
  assert var.name == "b"
}
#- default.tftest.hcl
run "default_of_module" {
  variables { name = "${var.name}b" }
}
#- run.tftest.hcl
run "neighbour_in_run" {
  variables {
    other = "b"
    name  = var.other
  }
}
#- undeclared.tftest.hcl
run "undeclared" {
  assert var.nme == "a"
}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
            default_of_module: fail
            neighbour_in_file: pass
            neighbour_in_run: fail
            undeclared: fail
            error `var.name`: var.name has no value here | The module's default does not count here. Set it in the file's variables block.
            error `var.other`: var.other has no value here | A run's variables cannot read each other. Move it to the file's variables block.
            error `var.nme`: Undeclared variable | The module has no variable "nme". Did you mean var.name?
        "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
            default_of_module: pass
            neighbour_in_file: fail
            neighbour_in_run: fail
            undeclared: fail
            error `var.helper`: var.helper has no value here | In OpenTofu a test's variables cannot read each other. Set it in a var file.
            error `var.other`: var.other has no value here | In OpenTofu a test's variables cannot read each other. Set it in a var file.
            error `var.nme`: Undeclared variable | The module has no variable "nme". Did you mean var.name?
        "#]],
    );
}

#[test]
fn only_some_outputs_of_earlier_runs_can_be_read() {
    let tests = r#"
output "id" { value = terraform_data.this.id }
#- a.tftest.hcl
run "planned" { command = plan }
run "known" {
  command = plan
  variables { name = run.planned.name }
}
run "unknown" {
  variables { name = run.planned.id }
}
#- b.tftest.hcl
run "applied" {}
run "misspelt" {
  variables { name = run.applied.nam }
}
#- c.tftest.hcl
run "early" {
  variables { name = run.late.name }
}
run "late" {}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
            planned: pass
            known: pass
            unknown: fail
            applied: pass
            misspelt: fail
            early: fail
            late: unknown
            error `run.planned.id`: Reference to unknown value | run.planned does not know it, because terraform_data has it only after apply. Take it from a run that applies.
            error `.nam`: Unsupported attribute | The object has no attribute "nam"; the closest is "name".
            error `run.late`: run.late has not run yet | A run can read only those above it.
        "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
            planned: pass
            known: fail
            unknown: unknown
            applied: pass
            misspelt: fail
            early: fail
            late: unknown
            error `run.planned`: OpenTofu has no outputs of run.planned here | It keeps only those of the last run that applied each module.
            error `run.planned`: OpenTofu has no outputs of run.planned here | It keeps only those of the last run that applied each module.
            error `.nam`: Unsupported attribute | The object has no attribute "nam"; the closest is "name".
            error `run.late`: run.late has not run yet | A run can read only those above it.
        "#]],
    );
}

#[test]
fn a_required_variable_may_come_from_the_command_line() {
    check_runs(
        &[r#"
variable "region" {}
#- main.tftest.hcl
run "unset" {}
"#],
        expect![[r#"
            unset: unknown
            warning `run "unset"`: The test has no value for var.region | The test fails unless its command line or TF_VAR_region sets it. Set it in a variables block.
        "#]],
    );
}

#[test]
fn an_expected_failure_names_instances_by_their_keys() {
    check_runs(
        &[r#"
variable "limit" { default = 9 }
resource "terraform_data" "app" {
  for_each = toset(["web app", "batch job"])
  lifecycle {
    precondition {
      condition     = length(each.key) <= var.limit
      error_message = "Too long."
    }
  }
}
#- main.tftest.hcl
run "that_instance" {
  command         = plan
  expect_failures = [resource.terraform_data.app["batch job"]]
  variables { limit = 8 }
}
run "not_the_other" {
  command         = plan
  expect_failures = [terraform_data.app["batch job"]]
  variables { limit = 1 }
}
"#],
        expect![[r#"
            that_instance: pass
            not_the_other: fail
            error `1`: Too long. | length(each.key) is 7, which is not <= var.limit (1)
        "#]],
    );
}

#[test]
fn what_waits_for_an_expected_failure_has_no_value() {
    let tests = r#"
#- main.tftest.hcl
variables { size = 20 }
run "the_variable" {
  command         = plan
  expect_failures = [var.size]
  assert var.size == 20
}
run "an_output" {
  command         = plan
  expect_failures = [var.size]
  assert output.size == 20
}
"#;
    check_runs(
        &[LIMITED, tests],
        expect![[r#"
            the_variable: pass
            an_output: fail
            error `output.size == 20`: Unknown condition value | It is unknown, because the expected failure stops the plan before it has this value. Make this assertion in a run that expects no failure.
        "#]],
    );
    check_runs(
        &[LIMITED, tests, OPENTOFU],
        expect![[r#"
            the_variable: pass
            an_output: fail
            error `output.size == 20`: No.
        "#]],
    );
}

#[test]
fn an_apply_starts_with_a_plan() {
    check_runs(
        &[r#"
resource "terraform_data" "this" {
  input = 1
  lifecycle {
    postcondition {
      condition     = self.output == 2
      error_message = "No."
    }
  }
}
#- main.tftest.hcl
run "fails_in_time" { expect_failures = [terraform_data.this] }
"#],
        expect![[r#"
            fails_in_time: pass
        "#]],
    );
    check_runs(
        &[
            LIMITED,
            r#"
variable "counted" { default = false }
resource "terraform_data" "first" { input = 1 }
resource "terraform_data" "second" { count = var.counted ? terraform_data.first.output : 0 }
#- a.tftest.hcl
run "fails_too_early" {
  expect_failures = [var.size]
  variables { size = 20 }
}
#- b.tftest.hcl
run "cannot_count" {
  variables { counted = true }
}
"#,
        ],
        expect![[r#"
            fails_too_early: fail
            cannot_count: fail
            error `var.size`: var.size fails too early | The failure ends the plan, so there is nothing to apply. Set command = plan.
            error `var.counted ? terraform_data.first.output : 0`: Invalid count | Terraform must know it while it plans, but terraform_data has it only after apply. Make it from values that the configuration states.
        "#]],
    );
}

#[test]
fn a_run_sees_the_state_of_its_key() {
    check_runs(
        &[
            NAME,
            r#"
#- main.tftest.hcl
run "create" {}
run "unchanged" {
  command = plan
  assert terraform_data.this.output == "a"
}
run "elsewhere" {
  command   = plan
  state_key = "other"
  assert terraform_data.this.output == "a"
}
"#,
        ],
        expect![[r#"
            create: pass
            unchanged: pass
            elsewhere: fail
            error `terraform_data.this.output == "a"`: Unknown condition value | This run only plans, and terraform_data has it only after apply. Test what the configuration sets, or set command = apply.
        "#]],
    );
}

#[test]
fn only_terraform_keeps_what_a_mock_has_applied() {
    let tests = r#"
#- main.tftest.hcl
mock_provider "terraform" {
  alias = "fake"
  mock_resource "terraform_data" { defaults = { id = "first", output = "b" } }
}
run "create" {
  providers = { terraform = terraform.fake }
  assert terraform_data.this.output == "b"
}
run "again" {
  override_resource {
    target = terraform_data.this
    values = { id = "second" }
  }
  assert terraform_data.this.id == "first"
}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
            create: pass
            again: pass
        "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
            create: pass
            again: fail
            error `terraform_data.this.id == "first"`: No. | terraform_data.this.id is "second", which is not "first"
        "#]],
    );
}

#[test]
fn only_opentofu_has_the_values_of_a_mock_in_a_plan() {
    let tests = r#"
resource "cloud_vm" "this" {}
#- main.tftest.hcl
mock_provider "cloud" {
  mock_resource "cloud_vm" { defaults = { id = "vm-1", note = "a" } }
}
run "maybe_an_argument" {
  command = plan
  assert cloud_vm.this.note != "b"
}
run "planned" {
  command = plan
  assert cloud_vm.this.id == "vm-1"
}
"#;
    check_runs(
        &[tests],
        expect![[r#"
            maybe_an_argument: unknown
            planned: fail
            error `cloud_vm.this.id == "vm-1"`: Unknown condition value | This run only plans, and the mock of cloud_vm.this takes effect only at apply. Test what the configuration sets, or set command = apply.
        "#]],
    );
    check_runs(
        &[tests, OPENTOFU],
        expect![[r#"
            maybe_an_argument: pass
            planned: pass
        "#]],
    );
}

#[test]
fn mock_files_may_be_json() {
    check_runs(
        &[r#"
resource "cloud_vm" "this" {}
#- mocks/cloud.tfmock.json
{ "mock_resource": { "cloud_vm": { "defaults": { "ip": "10.0.0.1" } } } }
#- main.tftest.hcl
mock_provider "cloud" {
  source          = "./mocks"
  override_during = plan
}
run "planned" {
  command = plan
  assert cloud_vm.this.ip == "10.0.0.1"
}
"#],
        expect![[r#"
            planned: pass
        "#]],
    );
}

#[test]
fn an_override_of_one_module_instance_leaves_the_others() {
    check_runs(
        &[r#"
variable "sizes" { default = [1, 2] }
module "pool" {
  source = "./pool"
  count  = 2
  size   = var.sizes[count.index]
}
#- main.tftest.hcl
override_module {
  target  = module.pool[0]
  outputs = { key = "k" }
}
run "outputs" {
  assert issensitive(module.pool[0].key) && module.pool[0].size == null
  assert module.pool[1].size == 2
}
run "rules" {
  variables { sizes = [20, 30] }
}
#- pool/main.tf
variable "size" {}
output "key" {
  value     = "x"
  sensitive = true
}
output "size" {
  value = var.size
  precondition {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
"#],
        expect![[r#"
            outputs: pass
            rules: fail
            error `30`: Size 30. | var.size is 30, which is not < 10
        "#]],
    );
}

#[test]
fn no_run_passes_beside_a_module_that_is_refused() {
    let tests = r#"
#- setup/main.tf
check "empty" {}
#- a.tftest.hcl
run "of_the_root" {}
#- b.tftest.hcl
run "of_the_setup" {
  module { source = "./setup" }
}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
            of_the_root: unknown
            of_the_setup: fail
            error `check "empty"`: A check block needs an assert block
        "#]],
    );
}

#[test]
fn tests_need_no_root_module_unless_they_run_it() {
    let tests = r#"
run "named" {
  module { source = "./pool" }
  assert {
    condition     = output.size == 2
    error_message = "No."
  }
}
run "unnamed" {}
"#;
    let mut system = MemorySystem::default();
    system.write(Path::new(ROOT).join("pool/main.tf"), LIMITED);
    system.write(Path::new(ROOT).join("tests/a.tftest.hcl"), tests);
    let analysis = Analysis::new(Arc::new(system.clone()), settings());
    let diagnostics = Fixture { system, analysis, cursor: None }.diagnostics();
    expect![[r#"
        tests/a.tftest.hcl:5 error assertion-failed `output.size == 2`: No.
          output.size is 1, which is not 2
        tests/a.tftest.hcl:9 warning invalid-declaration `run "unnamed"`: This run has no module to test
          No folder at or above this file has a .tf file. Move the file into its module's tests folder, or give the run a module block.
    "#]].assert_eq(&render(&diagnostics));
}

#[test]
fn opentofu_fails_no_run_for_what_its_plan_leaves_open() {
    let rest = r#"
resource "terraform_data" "sized" { input = var.size }
output "id" { value = terraform_data.sized.id }
#- a.tftest.hcl
run "pending_output" {
  command = plan
  assert output.id == null
}
run "blocked_resource" {
  command         = plan
  expect_failures = [var.size]
  variables { size = 20 }
  assert try(terraform_data.sized.input, 4) > 0
}
run "applied" {}
run "kept_output" {
  command         = plan
  expect_failures = [var.size]
  variables { size = 20 }
  assert output.size > 0
}
"#;
    check_runs(
        &[LIMITED, rest, OPENTOFU],
        expect![[r#"
        pending_output: unknown
        blocked_resource: unknown
        applied: pass
        kept_output: unknown
    "#]],
    );
}

#[test]
fn opentofu_holds_the_overrides_of_a_file_to_each_module() {
    let rest = r#"
#- setup/main.tf
locals {}
#- a.tftest.hcl
override_resource { target = terraform_data.this }
run "root" {}
run "setup" {
  module { source = "./setup" }
}
"#;
    check_runs(
        &[NAME, rest, OPENTOFU],
        expect![[r#"
        root: pass
        setup: fail
        error `terraform_data.this`: The module has no terraform_data.this to override
    "#]],
    );
}

#[test]
fn no_run_passes_where_none_starts() {
    let constant = "#- a.tftest.hcl\nrun \"first\" {}\nrun \"constant\" {\nassert true\n}\n";
    check_runs(
        &[NAME, constant],
        expect![[r#"
        first: unknown
        constant: fail
        error `true`: Terraform refuses this condition | The condition reads nothing, so it always gives the same result.
    "#]],
    );
    let var_file = "#- terraform.tfvars\nname = [\n#- a.tftest.hcl\nrun \"first\" {}\n";
    check_runs(
        &[NAME, var_file],
        expect![[r#"
        first: unknown
        error `[`: This `[` has no closing `]`.
    "#]],
    );
}

#[test]
fn validation_reaches_a_module_with_no_instance() {
    let rest = r#"
module "none" {
  source = "./none"
  count  = 0
}
#- none/main.tf
resource "terraform_data" "numbers" { for_each = toset([1]) }
#- a.tftest.hcl
run "first" {}
"#;
    check_runs(
        &[rest],
        expect![[r#"
        first: fail
        error `toset([1])`: Invalid for_each | It must be a map, or a set of strings (toset makes one from a list), but it is the set of number [1].
    "#]],
    );
}

#[test]
fn a_mistake_behind_a_computed_source_fails_the_run() {
    let rest = r#"
variable "folder" { default = "child" }
module "child" { source = "./${var.folder}" }
#- child/main.tf
output "broken" { value = var.undeclared }
#- a.tftest.hcl
run "first" {}
"#;
    check_runs(
        &[rest, OPENTOFU],
        expect![[r#"
        first: fail
        error `var.undeclared`: Undeclared variable | This module does not declare var.undeclared.
    "#]],
    );
}

#[test]
fn opentofu_counts_by_an_ephemeral_value_and_stores_none() {
    let rest = r#"
variable "passing" {
  default   = 1
  ephemeral = true
}
resource "terraform_data" "counted" { count = var.passing }
resource "terraform_data" "stored" { input = var.passing }
"#;
    check_runs(
        &[rest, OPENTOFU],
        expect![[r#"
        error `var.passing`: The input of terraform_data cannot be ephemeral | It is stored. Pass it through ephemeralasnull().
    "#]],
    );
}

#[test]
fn opentofu_may_not_convert_a_variable_for_an_assertion() {
    let rest = r#"
variable "size" { type = number }
#- a.tftest.hcl
run "converted" {
  variables { size = "1" }
  assert var.size == 1
}
run "exact" {
  variables { size = 1 }
  assert var.size == 1
}
"#;
    check_runs(
        &[rest, OPENTOFU],
        expect![[r#"
        converted: fail
        exact: pass
        error `var.size == 1`: No. | var.size is "1", which is not 1: the types differ (a string and a number), and Terraform does not convert values to compare them
    "#]],
    );
    let set = r#"
variable "zones" { type = set(string) }
#- terraform.tfvars
zones = ["b", "a"]
#- a.tftest.hcl
run "order" {
  assert join("", var.zones) == "ba"
}
"#;
    check_runs(
        &[set, OPENTOFU],
        expect![[r#"
        order: pass
    "#]],
    );
}

#[test]
fn an_error_in_one_file_keeps_the_runs_of_all_from_starting() {
    let first = "#- a.tftest.hcl\nrun \"first\" {}\n";
    let constant = "#- b.tftest.hcl\nrun \"constant\" {\nassert true\n}\n";
    check_runs(
        &[NAME, first, constant],
        expect![[r#"
        first: unknown
        constant: fail
        error `true`: Terraform refuses this condition | The condition reads nothing, so it always gives the same result.
    "#]],
    );
    check_runs(
        &[NAME, first, "#- terraform.tfvars\nblock {}\n"],
        expect![[r#"
        first: unknown
        error `block`: A var file cannot hold blocks | Set a variable with NAME = VALUE.
    "#]],
    );
}

#[test]
fn terraform_starts_no_run_if_one_reads_a_later_one() {
    let tests = r#"
#- a.tftest.hcl
run "first" {}
run "early" {
  variables { name = run.late.name }
}
run "late" {}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
        first: unknown
        early: fail
        late: unknown
        error `run.late`: run.late has not run yet | A run can read only those above it.
    "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
        first: pass
        early: fail
        late: unknown
        error `run.late`: run.late has not run yet | A run can read only those above it.
    "#]],
    );
}

#[test]
fn only_opentofu_computes_a_source_in_the_module_of_a_run() {
    let rest = r#"
#- setup/main.tf
locals { folder = "./child" }
module "child" { source = local.folder }
#- setup/child/main.tf
locals {}
#- a.tftest.hcl
run "setup" {
  module { source = "./setup" }
}
"#;
    check_runs(
        &[NAME, rest],
        expect![[r#"
        setup: fail
        error `local.folder`: A module that a run names cannot compute a source | Terraform loads it with no values. Write the source out, or test this module from its own folder.
    "#]],
    );
    check_runs(
        &[NAME, rest, OPENTOFU],
        expect![[r#"
        setup: pass
    "#]],
    );
}

#[test]
fn an_assertion_is_judged_by_what_the_stopped_plan_has() {
    let rest = r#"
resource "terraform_data" "many" {
  count = 2
  lifecycle {
    precondition {
      condition     = var.size < 5
      error_message = "Too many."
    }
  }
}
output "waiting" {
  value      = 1
  depends_on = [terraform_data.many]
}
#- a.tftest.hcl
variables { size = 7 }
run "instances" {
  command         = plan
  expect_failures = [terraform_data.many]
  assert length(terraform_data.many) == 2 || var.size == 7
}
run "output" {
  command         = plan
  expect_failures = [terraform_data.many]
  assert output.waiting == null
}
"#;
    check_runs(
        &[LIMITED, rest, OPENTOFU],
        expect![[r#"
        instances: unknown
        output: pass
    "#]],
    );
}

#[test]
fn an_expected_failure_comes_before_opentofu_reads_enabled() {
    let rest = r#"
resource "terraform_data" "this" {
  input = var.size
  lifecycle { enabled = "maybe" }
}
#- a.tftest.hcl
run "stopped" {
  command         = plan
  expect_failures = [var.size]
  variables { size = 20 }
}
"#;
    check_runs(
        &[LIMITED, rest, OPENTOFU],
        expect![[r#"
        stopped: pass
        error `"maybe"`: Invalid enabled | It must be true or false, but it is the string "maybe".
    "#]],
    );
}

#[test]
fn an_unknown_run_says_what_the_release_may_do_to_its_input() {
    let reasons = |text: &str| {
        let judgements = Fixture::new(text).judgements();
        let runs = judgements.iter().flat_map(|it| &it.runs);
        runs.filter_map(|run| run.reason.as_ref()).join("\n")
    };
    let sensitive =
        "variable \"a\" {}\n#- a.tftest.hcl\nrun \"a\" {\nvariables { a = sensitive(1) }\n}\n";
    expect!["OpenTofu may refuse a sensitive or ephemeral value in a test's variables"]
        .assert_eq(&reasons(&[sensitive, OPENTOFU].concat()));
    let ephemeral = "terraform { required_version = \"~> 1.15.0\" }\nvariable \"a\" {\ndefault = 1\nephemeral = true\n}\n#- a.tftest.hcl\nrun \"a\" {}\n";
    expect!["this release may lose the default of an ephemeral variable when a run applies"]
        .assert_eq(&reasons(ephemeral));
}

#[test]
fn only_opentofu_evaluates_the_variables_of_an_overridden_instance() {
    let call = |target: &str, size: &str| {
        format!(
            r#"
variable "sizes" {{ default = [20] }}
module "pool" {{
  source = "./pool"
  count  = 1
  size   = {size}
}}
#- a.tftest.hcl
run "overridden" {{
  override_module {{ target = {target} }}
}}
#- pool/main.tf
{LIMITED}"#
        )
    };
    assert_eq!(statuses(&call("module.pool[0]", "var.sizes[0]")), "pass");
    assert_eq!(statuses(&call("module.pool[0]", "var.sizes[1]")), "pass");
    assert_eq!(statuses(&call("module.pool[0]", "20")), "fail");
    assert_eq!(statuses(&(call("module.pool", "var.sizes[0]") + OPENTOFU)), "fail");
}

fn statuses(text: &str) -> String {
    let judgements = Fixture::new(text).judgements();
    judgements.iter().flat_map(|it| &it.runs).map(|run| run.status.name()).join(" ")
}

#[test]
fn only_opentofu_evaluates_the_modules_below_an_overridden_one() {
    let below = |inner: &str| {
        format!(
            r#"
module "outer" {{ source = "./outer" }}
#- a.tftest.hcl
run "overridden" {{
  command = plan
  override_module {{ target = module.outer }}
}}
#- outer/main.tf
locals {{ sizes = [20] }}
module "inner" {{
  source = "./inner"
  count  = 1
  size   = local.sizes[count.index]
}}
#- outer/inner/main.tf
{inner}
"#
        )
    };
    let resource = "variable \"size\" {}\nresource \"terraform_data\" \"a\" { count = 1 }\n";
    let reader = format!("{resource}output \"a\" {{ value = terraform_data.a[0].input }}");
    for (inner, in_opentofu) in [(LIMITED, "fail"), (resource, "pass"), (&reader, "unknown")] {
        assert_eq!(statuses(&below(inner)), "pass");
        assert_eq!(statuses(&(below(inner) + OPENTOFU)), in_opentofu);
    }
}

#[test]
fn opentofu_keeps_the_module_override_of_an_earlier_file() {
    let text = r#"
module "pool" { source = "./pool" }
#- pool/main.tf
locals {}
#- a.tftest.hcl
run "before" {}
#- tests/b.tftest.hcl
override_module { target = module.pool }
run "overridden" {}
#- tests/c.tftest.hcl
run "left_over" {}
run "replaced" {
  override_module { target = module.pool }
}
run "undone" {}
"#;
    assert_eq!(statuses(text), "pass pass pass pass pass");
    assert_eq!(statuses(&(text.to_owned() + OPENTOFU)), "pass pass unknown pass pass");
}

#[test]
fn opentofu_may_skip_the_runs_after_a_marked_input() {
    let text = r#"
variable "size" { default = 1 }
#- a.tftest.hcl
run "before" {}
run "marked" {
  variables { size = sensitive(5) }
}
run "after" {}
#- b.tftest.hcl
run "elsewhere" {}
"#;
    assert_eq!(statuses(text), "pass pass pass pass");
    assert_eq!(statuses(&(text.to_owned() + OPENTOFU)), "pass unknown unknown pass");
}

#[test]
fn no_run_passes_where_the_arguments_of_a_call_stop_init() {
    let call = |arguments: &str| {
        format!(
            r#"
module "pool" {{
  source = "./pool"
  {arguments}
}}
#- pool/main.tf
variable "size" {{}}
#- setup/main.tf
locals {{}}
#- a.tftest.hcl
run "setup" {{
  module {{ source = "./setup" }}
}}
"#
        )
    };
    assert_eq!(statuses(&call("size = 1")), "pass");
    assert_eq!(statuses(&call("")), "unknown");
    assert_eq!(statuses(&call("size = 1\nextra = 2")), "unknown");
}

#[test]
fn no_run_passes_beside_one_whose_module_has_a_refused_rule() {
    let rest = r#"
#- setup/main.tf
check "constant" {
  assert true
}
#- a.tftest.hcl
run "first" {}
run "setup" {
  module { source = "./setup" }
}
"#;
    check_runs(
        &[NAME, rest],
        expect![[r#"
            first: unknown
            setup: fail
            error `true`: Terraform refuses this condition | The condition reads nothing, so it always gives the same result.
        "#]],
    );
}

#[test]
fn validation_knows_a_chosen_workspace() {
    let rest = r#"
resource "terraform_data" "none" {
  count = 0
  lifecycle {
    precondition {
      condition     = tonumber(terraform.workspace) > 0
      error_message = "No."
    }
  }
}
#- a.tftest.hcl
run "first" {}
#- tfcond.toml
workspace = "staging"
"#;
    check_runs(
        &[rest],
        expect![[r#"
        first: fail
        error `terraform.workspace`: Invalid function argument | The "value" argument of tonumber is invalid: a number is required, not the string "staging".
    "#]],
    );
}

#[test]
fn only_opentofu_refuses_a_mock_of_an_argument() {
    let tests = r#"
#- a.tftest.hcl
override_resource {
  target = terraform_data.this
  values = { input = "b" }
}
run "first" {}
"#;
    check_runs(
        &[NAME, tests],
        expect![[r#"
        first: pass
    "#]],
    );
    check_runs(
        &[NAME, tests, OPENTOFU],
        expect![[r#"
        first: fail
        error `resource "terraform_data" "this"`: A mock cannot give the input of terraform_data.this | OpenTofu mocks only what a provider computes. Remove it from the test's mock or override.
    "#]],
    );
}

#[test]
fn opentofu_may_give_an_assertion_the_text_of_a_variable() {
    let text = r#"
variable "zones" { type = list(string) }
#- a.tftest.hcl
run "first" {
  assert {
    condition     = length(var.zones) == 1
    error_message = "No."
  }
}
"#;
    let mut fixture = Fixture::new(&[text, OPENTOFU].concat());
    fixture.system.env.insert("TF_VAR_zones".into(), r#"["a"]"#.into());
    fixture.analysis = Analysis::new(Arc::new(fixture.system.clone()), settings());
    assert_eq!(fixture.judgements()[0].runs[0].status.name(), "unknown");
}

#[test]
fn an_expected_failure_does_not_excuse_an_input_of_the_wrong_type() {
    let rest = r#"
variable "limit" {
  type    = number
  default = 1
  validation {
    condition     = var.limit <= var.size
    error_message = "No."
  }
}
#- a.tftest.hcl
run "first" {
  command         = plan
  expect_failures = [var.size]
  variables {
    size  = 20
    limit = {}
  }
}
"#;
    let judgements = Fixture::new(&[LIMITED, rest].concat()).judgements();
    assert_eq!(judgements[0].runs[0].status.name(), "fail");
}

#[test]
fn an_output_that_fails_as_expected_is_not_evaluated() {
    let text = r#"
variable "sizes" { default = [1] }
output "first" {
  value = var.sizes[0]
  precondition {
    condition     = length(var.sizes) > 0
    error_message = "No."
  }
}
#- a.tftest.hcl
run "empty" {
  command         = plan
  expect_failures = [output.first]
  variables { sizes = [] }
}
"#;
    check_runs(&[text], expect!["empty: pass\n"]);
}

#[test]
fn a_refused_run_is_explained_by_its_own_module() {
    let fixture = Fixture::new(
        r#"
#- a/main.tf
resource "terraform_data" "a" {
  count = 0
  input = 1 + true
}
#- b/main.tf
resource "terraform_data" "b" {
  count = 0
  lifecycle {
    precondition {
      condition     = path.module * 2 > 0
      error_message = "No."
    }
  }
}
#- main.tf
locals {}
#- a.tftest.hcl
run "a" {
  module { source = "./a" }
}
#- b.tftest.hcl
run "b" {
  module { source = "./b" }
}"#,
    );
    let suite = fixture.analysis.judge(Path::new(ROOT)).suite();
    let gists = suite.files.iter().map(|file| file.runs[0].outcome.gist().unwrap());
    expect![[r#"
        Invalid operand
        The module of this run does not pass validation"#]]
    .assert_eq(&gists.collect_vec().join("\n"));
}

#[test]
fn an_error_may_be_of_the_instance_that_a_precondition_stops() {
    let text = r#"
resource "terraform_data" "a" {
  for_each = { set = "a", unset = null }
  input    = upper(each.value)
  lifecycle {
    precondition {
      condition     = each.value != null
      error_message = "No."
    }
  }
}
#- a.tftest.hcl
run "one_of_two" {
  command         = plan
  expect_failures = [terraform_data.a]
}"#;
    check_runs(
        &[text],
        expect![[r#"
        one_of_two: unknown
        hint `each.value != null`: No. | each.value is null
    "#]],
    );
}

#[test]
fn a_mock_of_a_provider_that_no_module_needs_may_not_be_installed() {
    let text = r#"
module "child" { source = "./child" }
#- child/main.tf
resource "random_pet" "a" {}
#- a.tftest.hcl
mock_provider "random" {}
run "needed" { command = plan }
#- b.tftest.hcl
mock_provider "null" {}
run "not_needed" { command = plan }"#;
    check_runs(
        &[text],
        expect![[r#"
        needed: pass
        not_needed: unknown
    "#]],
    );
}

#[test]
fn a_real_remote_state_may_be_missing_and_its_backend_misspelt() {
    let text = r#"
variable "backend" { default = "local" }
data "terraform_remote_state" "a" { backend = var.backend }
#- a.tftest.hcl
run "real" { command = plan }
#- b.tftest.hcl
override_data { target = data.terraform_remote_state.a }
run "overridden" { command = plan }
run "misspelt" {
  command = plan
  variables { backend = "locale" }
}"#;
    check_runs(
        &[text],
        expect![[r#"
        real: unknown
        overridden: pass
        misspelt: unknown
    "#]],
    );
}
