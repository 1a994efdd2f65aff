//! Test runs under `mock_provider`, with the provider's schema.

use expect_test::{Expect, expect};

use super::typed::{asserts, check};

const VM: &str = r#"
variable "port" { default = 80 }
variable "size" { default = 1 }
resource "aws_vm" "a" {
  name = "a"
  size = var.size
  boot = { image = "linux" }
  disk { size = 10 }
  rule { port = var.port }
  lifecycle { ignore_changes = [size] }
}
output "id" { value = aws_vm.a.id }
"#;

const MOCK: &str = "mock_provider \"aws\" {}\n";

fn run(name: &str, settings: &str, conditions: &[&str]) -> String {
    format!("run \"{name}\" {{\n{settings}\n{}}}\n", asserts(conditions))
}

fn check_file(file: &str, module: &str, test: &[&str], expected: Expect) {
    check(&format!("{module}\n#- {file}\n{}", test.concat()), expected);
}

fn check_test(module: &str, test: &[&str], expected: Expect) {
    check_file("a.tftest.hcl", module, test, expected);
}

#[test]
fn a_plan_has_nulls_and_unknowns_and_an_apply_makes_values_up() {
    let unset = "aws_vm.a.tags == null && aws_vm.a.role_arn == null";
    let made_up = [
        unset,
        "aws_vm.a.cores == 0 && length(aws_vm.a.ingress) == 0",
        "aws_vm.a.id != null && aws_vm.a.id != \"\" && length(aws_vm.a.boot.digest) == 8",
        "output.id == aws_vm.a.id && aws_vm.a.id != aws_vm.a.zone",
        "jsondecode(jsonencode({ a = 1, b = output.id })).a == 1",
    ];
    check_test(
        VM,
        &[
            MOCK,
            &run("plan", "command = plan", &[unset]),
            &run("apply", "state_key = \"other\"", &made_up),
            &run("lucky", "state_key = \"other\"", &["can(regex(\"^[a-z]\", output.id))"]),
            &run("never", "state_key = \"other\"", &["startswith(output.id, \"vm-\")"]),
            &run("early", "command = plan", &["aws_vm.a.zone != \"\""]),
        ],
        expect![[r#"
            a.tftest.hcl:42 error assertion-failed `startswith(output.id, "vm-")`: startswith(output.id, "vm-")
              startswith(output.id, "vm-") is unknown, because the mock makes up the id of aws_vm.a at random
              output.id is unknown, because the mock makes up the id of aws_vm.a at random
              No made-up string passes. Give the value in the test's mock or override.
            a.tftest.hcl:49 error condition-error `aws_vm.a.zone != ""`: Unknown condition value
              This run only plans, and the mock of aws_vm.a takes effect only at apply. Test what the configuration sets, or set command = apply.
            line 34: Unknown, because the mock makes up the id of aws_vm.a at random.
            line 48: Unknown, because the mock of aws_vm.a takes effect only at apply.
            run plan pass
            run apply pass
            run lucky unknown: the mock makes up the id of aws_vm.a at random
            run never fail
            run early fail
        "#]],
    );
}

#[test]
fn a_mock_reaches_only_computed_attributes_and_an_applied_object_keeps_them() {
    let mock = r#"mock_provider "aws" {
  mock_resource "aws_vm" {
    override_during = plan
    defaults = { id = 12, role_arn = "x", name = "x", disk = { id = "d" }, rule = { id = "r" } }
  }
}
"#;
    let first = [
        "output.id == \"12\" && aws_vm.a.role_arn == null && aws_vm.a.name == \"a\"",
        "aws_vm.a.disk[0].id == \"d\" && one(aws_vm.a.rule).id == \"r\"",
    ];
    let changes = "command = plan\nvariables {\nport = 443\nsize = 2\n}\n\
        override_resource {\ntarget = aws_vm.a\nvalues = { id = 13 }\n}";
    let changed = ["output.id == \"12\" && aws_vm.a.size == 1", "one(aws_vm.a.rule).id == null"];
    check_test(
        VM,
        &[
            mock,
            &run("plan", "command = plan", &first),
            &run("apply", "", &first),
            &run("same", "command = plan", &first),
            &run("changed", changes, &changed),
        ],
        expect![[r#"
            run plan pass
            run apply pass
            run same pass
            run changed pass
        "#]],
    );
}

#[test]
fn a_data_source_waits_for_a_change_to_what_it_names() {
    let module = r#"
resource "aws_vm" "a" { name = "a" }
locals { name = aws_vm.a.name }
data "aws_image" "direct" { name = aws_vm.a.name }
data "aws_image" "indirect" { name = local.name }
"#;
    let (direct, indirect) =
        ("data.aws_image.direct.id != \"\"", "data.aws_image.indirect.id != \"\"");
    check_test(
        module,
        &[
            MOCK,
            &run("read", "command = plan", &[indirect]),
            &run("apply", "", &[direct]),
            &run("unchanged", "command = plan", &[direct]),
            &run("new", "command = plan\nstate_key = \"other\"", &[direct]),
        ],
        expect![[r#"
            a.tftest.hcl:27 error condition-error `data.aws_image.direct.id != ""`: Unknown condition value
              This run only plans, and data.aws_image.direct is read only at apply, since it depends on aws_vm.a. Test what the configuration sets, or set command = apply.
            line 26: Unknown, because data.aws_image.direct is read only at apply, since it depends on aws_vm.a.
            run read pass
            run apply pass
            run unchanged pass
            run new fail
        "#]],
    );
}

#[test]
fn what_the_schema_refuses_fails_a_run_even_with_no_instance() {
    let module = r#"
resource "aws_vm" "misspelt" {
  count = 0
  name  = "a"
  sise  = 1
}
resource "aws_vm" "lacking" {
  name = "a"
  disk {}
}
resource "aws_vm" "mistyped" {
  count = 0
  name  = "a"
  size  = "big"
}
"#;
    check_test(
        module,
        &[MOCK, &run("r", "command = plan", &[])],
        expect![[r#"
        main.tf:4 error invalid-value `sise`: aws_vm has no argument "sise" here
          hashicorp/aws 6.0.0 refuses it, even under a mock. Did you mean "size"?
          fix: Change to size
        main.tf:8 error invalid-value `disk`: aws_vm.lacking lacks size
          hashicorp/aws 6.0.0 requires that, even under a mock.
        main.tf:13 error invalid-value `"big"`: In aws_vm.mistyped, size does not have its type
          size: a number is required, not the string "big".
        run r fail
    "#]],
    );
}

#[test]
fn what_the_inputs_make_of_an_argument_must_fit_too() {
    let module = r#"
variable "name" { default = "a" }
variable "disks" { default = [] }
resource "aws_vm" "a" {
  name = var.name
  dynamic "disk" {
    for_each = var.disks
    content { size = disk.value }
  }
}
"#;
    let file = |name: &str, variable: &str| {
        let run = run(name, &format!("variables {{ {variable} }}"), &[]);
        format!("#- {name}.tftest.hcl\n{MOCK}{run}")
    };
    let files = [
        file("fits", "disks = [1]"),
        file("many", "disks = [1, 2]"),
        file("no_disks", "disks = null"),
        file("no_name", "name = null"),
    ];
    check(
        &format!("{module}{}", files.concat()),
        expect![[r#"
        main.tf:4 error invalid-value `var.name`: In aws_vm.a, name is required
          Its value is null.
          In test run no_name.tftest.hcl::no_name.
        main.tf:5 error invalid-value `dynamic "disk"`: In aws_vm.a, disk has the wrong number of blocks
          The provider takes at most 1, and gets 2.
          In test run many.tftest.hcl::many.
        main.tf:6 error evaluation-error `var.disks`: Invalid for_each
          It must be a collection, but it is null.
          In test run no_disks.tftest.hcl::no_disks.
        run fits pass
        run many fail
        run no_disks fail
        run no_name fail
    "#]],
    );
}

#[test]
fn a_made_up_string_that_a_provider_may_refuse_keeps_a_run_from_passing() {
    let module = r#"
variable "form" { default = "arn:aws:iam::123456789012:role/%s" }
data "aws_image" "a" {}
resource "aws_vm" "a" {
  name     = data.aws_image.a.id
  role_arn = format(var.form, data.aws_image.a.id)
}
"#;
    let with =
        |name, form| run(name, &format!("command = plan\nvariables {{ form = {form:?} }}"), &[]);
    check_test(
        module,
        &[
            MOCK,
            &run("in_the_tail", "command = plan", &[]),
            &with("bare", "%s"),
            &with("as_account", "arn:aws:iam::%s:root"),
        ],
        expect![[r#"
            run in_the_tail pass
            run bare unknown: the provider may refuse the role_arn of aws_vm.a, which has a string that a mock makes up
            run as_account unknown: the provider may refuse the role_arn of aws_vm.a, which has a string that a mock makes up
        "#]],
    );
}

#[test]
fn so_do_other_values_that_validators_often_refuse() {
    let module = r#"
variable "arn" { default = null }
variable "groups" { default = null }
variable "port" { default = 80 }
resource "aws_vm" "a" {
  name     = ""
  role_arn = var.arn
  groups   = var.groups
  rule { port = var.port }
}
"#;
    let with =
        |name, variable| run(name, &format!("command = plan\nvariables {{ {variable} }}"), &[]);
    check_test(
        module,
        &[
            MOCK,
            &with("fine", ""),
            &with("empty", "arn = \"\""),
            &with("gap", "groups = [null]"),
            &with("blank", "port = null"),
        ],
        expect![[r#"
            run fine pass
            run empty unknown: the provider may refuse the role_arn of aws_vm.a, which has an empty string
            run gap unknown: the provider may refuse the groups of aws_vm.a, which has a null element
            run blank unknown: the provider may refuse the rule of aws_vm.a, which has only null or empty arguments
        "#]],
    );
}

#[test]
fn an_argument_that_crashes_fails_a_run_with_no_instance_and_no_schema() {
    let module = "resource \"terraform_data\" \"a\" {\ncount = 0\ninput = 1 + true\n}";
    check_test(
        module,
        &[&run("r", "", &[])],
        expect![[r#"
        main.tf:3 error evaluation-error `true`: Invalid operand
          Each operand of + must be a number, but this is the bool true.
        run r fail
    "#]],
    );
}

#[test]
fn a_block_in_json_is_no_unknown_argument() {
    let module = r#"#- vm.tf.json
{"resource": {"aws_vm": {"a": {"name": "a", "disk": {"size": 1}}}}}"#;
    check_test(
        &format!("locals {{}}\n{module}"),
        &[MOCK, &run("r", "", &[])],
        expect![[r#"
        run r pass
    "#]],
    );
}

#[test]
fn an_expression_that_no_made_up_string_gets_through_fails_the_run() {
    let module = r#"
data "aws_image" "a" {}
locals { group = split("/", data.aws_image.a.id)[4] }
"#;
    check_test(
        module,
        &[MOCK, &run("r", "command = plan", &[])],
        expect![[r#"
        main.tf:2 error evaluation-error `[4]`: Invalid index
          There is no element 4 in the list of string ["zqxsrtpq"], whose last index is 0.
          This is with a sample of the strings that a mock makes up at random. To give them values, set defaults in a mock_resource or mock_data block.
        run r fail
    "#]],
    );
}

#[test]
fn a_name_that_the_random_provider_draws_equals_itself() {
    let module = r#"
variable "name" {}
resource "aws_vm" "a" { name = var.name }
#- setup/main.tf
resource "random_id" "a" { byte_length = 4 }
output "name" { value = "vm-${random_id.a.hex}" }"#;
    let settings = "command = plan\nvariables { name = run.setup.name }";
    check_test(
        module,
        &[
            MOCK,
            &run("setup", "module { source = \"./setup\" }", &[]),
            &run("r", settings, &["aws_vm.a.name == run.setup.name", "length(var.name) == 11"]),
        ],
        expect![[r#"
            run setup pass
            run r pass
        "#]],
    );
}

#[test]
fn opentofu_fills_a_plan_in_and_refuses_what_terraform_passes_over() {
    let mock =
        |values: &str| format!("override_resource {{\ntarget = aws_vm.a\nvalues = {values}\n}}");
    check_file(
        "a.tofutest.hcl",
        &format!("{VM}#- main.tofu\n{VM}"),
        &[
            MOCK,
            &run("plan", "command = plan", &["aws_vm.a.id != \"\" && aws_vm.a.cores == 0"]),
            &run("plain", &mock("{ role_arn = \"x\", idd = 1 }"), &[]),
        ],
        expect![[r#"
            a.tofutest.hcl:12 error invalid-value `{ role_arn = "x", idd = 1 }`: A mock cannot give this idd of aws_vm.a
              The provider has no such attribute, which OpenTofu refuses.
            a.tofutest.hcl:12 error invalid-value `{ role_arn = "x", idd = 1 }`: A mock cannot give this role_arn of aws_vm.a
              OpenTofu mocks only what a provider computes. Remove it from the test's mock or override.
            run plan pass
            run plain fail
        "#]],
    );
}

#[test]
fn ignore_changes_names_what_the_schema_has() {
    let module = "resource \"aws_vm\" \"a\" {\ncount = 0\nname = \"a\"\n\
        lifecycle { ignore_changes = [id, tags[\"a\"], disk[0].size, tgs[\"a\"], \"sise\"] }\n}";
    check_test(
        module,
        &[MOCK, &run("a", "", &[])],
        expect![[r#"
        main.tf:4 error invalid-value `tgs["a"]`: aws_vm has no attribute "tgs" here
          hashicorp/aws 6.0.0 refuses it, even under a mock. Did you mean "tags"?
          fix: Change to tags["a"]
        main.tf:4 error invalid-value `"sise"`: aws_vm has no attribute "sise" here
          hashicorp/aws 6.0.0 refuses it, even under a mock. Did you mean "size"?
          fix: Change to "size"
        run a fail
    "#]],
    );
}

#[test]
fn a_run_needs_each_alias_that_its_module_does_not_configure() {
    let module = r#"
provider "aws" { alias = "own" }
resource "aws_vm" "a" {
  provider = aws.own
  name     = "a"
}
resource "aws_vm" "b" {
  provider = aws.east
  name     = "b"
}
#- b.tftest.hcl
mock_provider "aws" {}
run "missing" {}"#;
    let tests = [
        MOCK,
        "mock_provider \"aws\" { alias = \"east\" }\n",
        &run("handed", "", &[]),
        &run("listed", "providers = { aws.east = aws }", &[]),
        &run("left_out", "providers = { aws = aws }", &[]),
    ];
    check_test(
        module,
        &tests,
        expect![[r#"
        a.tftest.hcl:9 error invalid-declaration `run "left_out"`: This run has no provider aws.east, which its module uses
          Add a mock_provider or provider block with that alias. If the run has providers, list it there too.
        b.tftest.hcl:2 error invalid-declaration `run "missing"`: This run has no provider aws.east, which its module uses
          Add a mock_provider or provider block with that alias. If the run has providers, list it there too.
        run handed unknown: a test file has an error
        run listed unknown: a test file has an error
        run left_out fail
        run missing fail
    "#]],
    );
}

#[test]
fn the_null_provider_can_be_named() {
    check_test(
        "resource \"null_resource\" \"a\" { provider = null.other }",
        &[&run("a", "", &[])],
        expect![[r#"
            a.tftest.hcl:1 error invalid-declaration `run "a"`: This run has no provider null.other, which its module uses
              Add a mock_provider or provider block with that alias. If the run has providers, list it there too.
            run a fail
        "#]],
    );
}
