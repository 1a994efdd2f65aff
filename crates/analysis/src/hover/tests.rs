use std::path::Path;

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, ROOT};

/// Hovers at the `$0` of each place, which is found in the fixture by the text around it.
fn check(fixture: &str, places: &[&str], expected: Expect) {
    let hovers = places.iter().map(|place| {
        let marked = fixture.replacen(&place.replace("$0", ""), place, 1);
        let fixture = Fixture::new(&marked);
        fixture.judgements();
        let (file, offset) = fixture.cursor.expect(place);
        let hover = fixture.analysis.hover(&file, offset);
        let text = hover.map_or("nothing".to_owned(), |hover| {
            assert!(hover.location.range.contains_inclusive(offset), "{place}");
            hover.markdown.replace("\n\n", "\n")
        });
        format!("== {place}\n{text}\n")
    });
    expected.assert_eq(&hovers.collect::<String>());
}

#[test]
fn self_each_and_count_have_a_row_for_each_instance() {
    check(
        r#"
resource "terraform_data" "service" {
  for_each = yamldecode(file("services.yaml"))
  input    = { replicas = each.value.replicas }
  lifecycle {
    precondition {
      condition     = self.input.replicas <= 5
      error_message = "${each.key} asks for too many."
    }
    precondition {
      condition     = startswith(self.id, "a")
      error_message = "No."
    }
  }
}
resource "terraform_data" "copy" {
  count = 2
  input = count.index
}
#- services.yaml
billing:
  replicas: 2
search:
  replicas: 9
"#,
        &["self.input.rep$0licas", "pre$0condition", "self.i$0d", "each.val$0ue", "count.in$0dex"],
        expect![[r#"
            == self.input.rep$0licas
            `self.input.replicas`: `number`
            ```hcl
            2  # terraform_data.service["billing"] · from services.yaml:2
            9  # terraform_data.service["search"] · from services.yaml:4
            ```
            ---
            ✗ **fail** for `terraform_data.service["search"]`
            ```text
            search asks for too many.
            ```
            ✓ **pass** for `terraform_data.service["billing"]`
            == pre$0condition
            **precondition** of `terraform_data.service`
            ✗ **fail** for `terraform_data.service["search"]`
            ```text
            search asks for too many.
            self.input.replicas is 9, which is not <= 5
            each.key is "search"
            ```
            ✓ **pass** for `terraform_data.service["billing"]`
            ```text
            each.key is "billing"
            self.input.replicas is 2
            ```
            == self.i$0d
            `self.id`
            ```hcl
            unknown, because the configuration of terraform_data.service does not set it
            ```
            ---
            ? **unknown** for `terraform_data.service["billing"]` and `terraform_data.service["search"]`
            ```text
            Unknown, because the configuration of terraform_data.service does not set it.
            ```
            == each.val$0ue
            `each.value`: `object({ replicas = number })`
            ```hcl
            # terraform_data.service["billing"] · from services.yaml:2
            {
              replicas = 2
            }
            # terraform_data.service["search"] · from services.yaml:4
            {
              replicas = 9
            }
            ```
            == count.in$0dex
            `count.index`: `number`
            ```hcl
            0  # terraform_data.copy[0] · from main.tf:16
            1  # terraform_data.copy[1] · from main.tf:16
            ```
        "#]],
    );
}

#[test]
fn null_unknown_and_text_are_told_apart() {
    check(
        r#"
variable "absent" {
  type    = string
  default = null
}
variable "required" { type = string }
variable "text" { default = "null" }
locals {
  all = [var.absent, var.required, var.text]
  bad = upper(var.absent)
  far = module.remote
}
module "remote" { source = "some/where/else" }
"#,
        &["var.ab$0sent", "var.re$0quired", "var.te$0xt", "a$0ll =", "up$0per", "module.re$0mote"],
        expect![[r#"
            == var.ab$0sent
            `var.absent`: `string`
            ```hcl
            null  # from the default at main.tf:3
            ```
            == var.re$0quired
            `var.required`: `string`
            ```hcl
            unknown, because var.required is given no value
            ```
            == var.te$0xt
            `var.text`: `string`
            ```hcl
            "null"  # from the default at main.tf:6
            ```
            == a$0ll =
            `local.all`: `tuple([string, string, string])`
            ```hcl
            [null, (unknown string), "null"]
            # Partly unknown, because var.required is given no value
            ```
            == up$0per
            ```hcl
            upper(string: string) -> string
            ```
            The string in upper case.
            ```hcl
            error: Invalid function argument: The "string" argument of upper is invalid: it must not be null.
            ```
            == module.re$0mote
            `module.remote`
            ```hcl
            unknown, because module.remote is not installed
            ```
        "#]],
    );
}

#[test]
fn scenarios_and_elements_share_a_row_where_they_agree() {
    check(
        r#"
variable "max" { default = 3 }
variable "roads" {
  type = map(object({ lanes = number }))
  validation {
    condition     = alltrue([for r in var.roads : r.lanes <= var.max])
    error_message = "Too *wide*: <b>[x](y)</b> ```."
  }
  validation {
    condition     = length(var.roads) > 0
    error_message = "None."
  }
}
#- dev.tfvars
roads = { lane = { lanes = 1 } }
#- prod.tfvars
roads = {
  ring = { lanes = 6 }
  lane = { lanes = 1 }
}
"#,
        &["r.la$0nes", "var.m$0ax", "vali$0dation", "ro$0ads = {\n", "variable \"ro$0ads\""],
        expect![[r#"
            == r.la$0nes
            `r.lanes`: `number`
            ```hcl
            # ["lane"] in dev.tfvars and ["lane"] in prod.tfvars · from dev.tfvars:1, prod.tfvars:3
            1
            # ["ring"] in prod.tfvars · from prod.tfvars:2
            6
            # the default inputs
            unknown, because var.roads is given no value
            ```
            ---
            ✗ **fail** for `prod.tfvars`
            ````text
            Too *wide*: <b>[x](y)</b> ```.
            ````
            ? **unknown** for the default inputs
            ```text
            Unknown, because var.roads is given no value.
            ```
            ✓ **pass** for `dev.tfvars`
            == var.m$0ax
            `var.max`: `number`
            ```hcl
            3  # from the default at main.tf:1
            ```
            ---
            ✗ **fail** for `prod.tfvars`
            ````text
            Too *wide*: <b>[x](y)</b> ```.
            ````
            ? **unknown** for the default inputs
            ```text
            Unknown, because var.roads is given no value.
            ```
            ✓ **pass** for `dev.tfvars`
            == vali$0dation
            **validation** of `var.roads`
            ✗ **fail** for `prod.tfvars`
            ````text
            Too *wide*: <b>[x](y)</b> ```.
            var.roads["ring"].lanes is 6, which is not <= var.max (3)
            ````
            ? **unknown** for the default inputs
            ```text
            Unknown, because var.roads is given no value.
            var.max is 3
            ```
            ✓ **pass** for `dev.tfvars`
            ```text
            var.max is 3
            var.roads is { lane = { lanes = 1 } }
            ```
            == ro$0ads = {

            `var.roads`: `map(object({ lanes = number }))`
            ```hcl
            # prod.tfvars
            {
              lane = {
                lanes = 1
              }
              ring = {
                lanes = 6
              }
            }
            ```
            ---
            ✗ **fail** for `prod.tfvars`: `alltrue([for r in var.roads : r.lanes <= var.max])`
            ````text
            Too *wide*: <b>[x](y)</b> ```.
            var.roads["ring"].lanes is 6, which is not <= var.max (3)
            ````
            ✓ **pass** for `prod.tfvars`: `length(var.roads) > 0`
            == variable "ro$0ads"
            `var.roads`: `map(object({ lanes = number }))`
            ```hcl
            # dev.tfvars · from dev.tfvars:1
            {
              lane = {
                lanes = 1
              }
            }
            # prod.tfvars · from prod.tfvars:1
            {
              lane = {
                lanes = 1
              }
              ring = {
                lanes = 6
              }
            }
            # the default inputs
            unknown, because var.roads is given no value
            ```
            ---
            ✗ **fail** for `prod.tfvars`: `alltrue([for r in var.roads : r.lanes <= var.max])`
            ````text
            Too *wide*: <b>[x](y)</b> ```.
            var.roads["ring"].lanes is 6, which is not <= var.max (3)
            ````
            ? **unknown** for the default inputs: `alltrue([for r in var.roads : r.lanes <= var.max])`
            ```text
            Unknown, because var.roads is given no value.
            ```
            ✓ **pass** for `dev.tfvars`: `alltrue([for r in var.roads : r.lanes <= var.max])`
            ? **unknown** for the default inputs: `length(var.roads) > 0`
            ```text
            Unknown, because var.roads is given no value.
            ```
            ✓ **pass** for `dev.tfvars` and `prod.tfvars`: `length(var.roads) > 0`
        "#]],
    );
}

#[test]
fn a_module_argument_shows_its_rules() {
    check(
        r#"
module "by_pool" {
  source = "./network"
  range  = null
}
module "by_range" {
  source = "./network"
  range  = "10.0.0.0/8"
}
#- network/main.tf
terraform {
  required_providers {
    assert = { source = "hashicorp/assert" }
  }
}
variable "range" {
  type = string
  validation {
    condition     = anytrue([provider::assert::null(var.range), provider::assert::cidr(var.range)])
    error_message = "No."
  }
}
"#,
        &["ra$0nge  = null", "\"10.$00", "::nu$0ll(", "var.ra$0nge"],
        expect![[r#"
            == ra$0nge  = null
            `var.range`: `string`
            ```hcl
            null  # module.by_pool
            ```
            ---
            ! **error** for `module.by_pool`: `anytrue([provider::assert::null(var.range), provider::assert::cidr(var.range)])`
            ```text
            Invalid function argument: The "prefix" argument of provider::assert::cidr is invalid: it must not be null.
            Arguments are all evaluated before anytrue is called, so the first element guards nothing. Write a ? true : b in place of anytrue([a, b]).
            ```
            == "10.$00
            `var.range`: `string`
            ```hcl
            "10.0.0.0/8"  # module.by_range
            ```
            ---
            ✓ **pass** for `module.by_range`: `anytrue([provider::assert::null(var.range), provider::assert::cidr(var.range)])`
            == ::nu$0ll(
            ```hcl
            null(value: any) -> bool
            ```
            Whether the value is null.
            ```hcl
            # module.by_pool
            true
            # module.by_range
            false
            # the default inputs
            unknown, because var.range is given no value
            ```
            ---
            ! **error** for `module.by_pool`
            ```text
            Invalid function argument: The "prefix" argument of provider::assert::cidr is invalid: it must not be null.
            Arguments are all evaluated before anytrue is called, so the first element guards nothing. Write a ? true : b in place of anytrue([a, b]).
            var.range is null
            ```
            ? **unknown** for the default inputs
            ```text
            Unknown, because var.range is given no value.
            ```
            ✓ **pass** for `module.by_range`
            ```text
            var.range is "10.0.0.0/8"
            ```
            == var.ra$0nge
            `var.range`: `string`
            ```hcl
            # module.by_pool · from main.tf:3
            null
            # module.by_range · from main.tf:7
            "10.0.0.0/8"
            # the default inputs
            unknown, because var.range is given no value
            ```
            ---
            ! **error** for `module.by_pool`
            ```text
            Invalid function argument: The "prefix" argument of provider::assert::cidr is invalid: it must not be null.
            Arguments are all evaluated before anytrue is called, so the first element guards nothing. Write a ? true : b in place of anytrue([a, b]).
            ```
            ? **unknown** for the default inputs
            ```text
            Unknown, because var.range is given no value.
            ```
            ✓ **pass** for `module.by_range`
        "#]],
    );
}

#[test]
fn a_module_shows_the_values_of_indirect_callers() {
    check(
        r#"
module "other" { source = "./other" }
module "outer" { source = "./outer" }
#- other/main.tf
module "loop" { source = "../other" }
#- outer/main.tf
module "inner" {
  source = "../inner"
  size   = 7
}
#- inner/main.tf
variable "size" { default = 1 }
output "size" { value = var.size }
"#,
        &["var.si$0ze"],
        expect![[r#"
            == var.si$0ze
            `var.size`: `number`
            ```hcl
            1  # the default inputs · from the default at inner/main.tf:1
            7  # module.outer.module.inner and module.inner in outer · from outer/main.tf:3
            ```
        "#]],
    );
}

#[test]
fn a_test_shows_its_inputs_and_assertions() {
    check(
        r#"
variable "size" {
  validation {
    condition     = var.size < 5
    error_message = "Too big."
  }
}
output "double" { value = var.size * 2 }
#- tests/a.tftest.hcl
run "small" {
  variables {
    size = 2
  }
  assert {
    condition     = output.double == 5
    error_message = "Not five."
  }
}
"#,
        &["si$0ze = 2", "output.dou$0ble", "ass$0ert"],
        expect![[r#"
            == si$0ze = 2
            `var.size`: `number`
            ```hcl
            2  # tests/a.tftest.hcl::small
            ```
            ---
            ✓ **pass** for `tests/a.tftest.hcl::small`: `var.size < 5`
            == output.dou$0ble
            `output.double`: `number`
            ```hcl
            4  # tests/a.tftest.hcl::small
            ```
            ---
            ✗ **fail** for `tests/a.tftest.hcl::small`
            ```text
            Not five.
            ```
            == ass$0ert
            **assert** of `run.small`
            ✗ **fail** for `tests/a.tftest.hcl::small`
            ```text
            Not five.
            output.double is 4, which is not 5
            ```
        "#]],
    );
}

#[test]
fn without_an_instance_or_element_there_is_still_something_to_say() {
    check(
        r#"
variable "names" {
  type    = list(string)
  default = []
}
locals {
  loud = [for name in var.names : upper(name)]
}
resource "terraform_data" "off" {
  count = 0
  input = max(count.index, length(var.names))
  lifecycle {
    precondition {
      condition     = count.index < 1
      error_message = "No."
    }
  }
}
"#,
        &["up$0per", "ma$0x(", "len$0gth", "pre$0condition"],
        expect![[r#"
            == up$0per
            ```hcl
            upper(string: string) -> string
            ```
            The string in upper case.
            No value: the `count`, `for_each` or `for` around this is empty with every input that tfcond knows of. To see one, set inputs in a var file or a test.
            == ma$0x(
            ```hcl
            max(numbers: number...) -> number
            ```
            The greatest of the numbers.
            No value: the `count`, `for_each` or `for` around this is empty with every input that tfcond knows of. To see one, set inputs in a var file or a test.
            == len$0gth
            ```hcl
            length(value: any) -> number
            ```
            The number of elements in a collection, or of characters in a string.
            ```hcl
            0
            ```
            == pre$0condition
            **precondition** of `terraform_data.off`
            No value: the `count`, `for_each` or `for` around this is empty with every input that tfcond knows of. To see one, set inputs in a var file or a test.
        "#]],
    );
}

#[test]
fn a_refused_reference_shows_what_it_would_give() {
    check(
        r#"
locals { zones = ["a", "b"] }
variable "zone" {
  type        = list(string)
  description = "One of ${join(", ", local.zones)}."
}
"#,
        &["One$0 of", "li$0st(", "  $0 = list"],
        expect![[r#"
            == One$0 of
            `"One of ${join(", ", local.zones)}."`: `string`
            ```hcl
            "One of a, b."
            ```
            Terraform does not allow references here. If it did, this would be the value.
            == li$0st(
            nothing
            ==   $0 = list
            nothing
        "#]],
    );
}

#[test]
fn a_half_typed_neighbour_costs_nothing() {
    check(
        r#"
locals {
  broken = [1, var.
  sound  = 1 + 2
}
"#,
        &["1 $0+ 2", "va$0r."],
        expect![[r#"
            == 1 $0+ 2
            `1 + 2`: `number`
            ```hcl
            3
            ```
            == va$0r.
            nothing
        "#]],
    );
}

#[test]
fn large_values_and_many_rows_are_cut() {
    let fixture = Fixture::new("locals {\n  a = [for n in range(1000) : $0n]\n  b = local.a\n}");
    let (file, offset) = fixture.cursor.unwrap();
    let rows = fixture.analysis.hover(&file, offset).unwrap().markdown;
    assert!(rows.contains("9  # [9]\n# … and 990 more"), "{rows}");
    let value = fixture.analysis.hover(&file, offset + crate::TextSize::new(12)).unwrap().markdown;
    assert!(value.lines().count() < 60 && value.contains(" more\n]"), "{value}");
}

#[test]
fn no_place_shows_a_secret_or_panics() {
    let fixture = Fixture::new(
        r#"
variable "keys" {
  sensitive = true
  default   = { hunter1 = "hunter2" }
  validation {
    condition     = alltrue([for name, key in var.keys : tonumber(key) > 0 && name == "é"])
    error_message = "Not ${jsonencode(var.keys)}."
  }
}
variable "token" { ephemeral = true }
locals {
  mixed = { open = 1, keys = var.keys, token = upper(var.token) }
  each  = [for name, part in local.mixed : [name, part]]
}
resource "terraform_data" "a" {
  dynamic "key" {
    for_each = var.keys
    content { pair = [key.key, key.value] }
  }
}
#- terraform.tfvars
token = "hunter3"
keys  = { hunter4 = "hunter5", hunter6 = "1" }
"#,
    );
    let mut shown = 0;
    for (file, text) in &fixture.system.files {
        for offset in 0..=text.len() as u32 + 1 {
            let Some(hover) = fixture.analysis.hover(file, offset.into()) else { continue };
            assert!(!hover.markdown.to_lowercase().contains("hunter"), "{}", hover.markdown);
            shown += usize::from(hover.markdown.contains("(sensitive value)"));
        }
    }
    assert!(shown > 50, "{shown}");
}

#[test]
fn a_count_of_null_tests_is_explained_whichever_side_null_is_on() {
    check(
        r#"
variable "a" { default = "x" }
variable "b" {
  default = "y"
  validation {
    condition     = (null != var.a ? 1 : 0) + (null == var.b ? 0 : 1) == 1
    error_message = "No."
  }
}
"#,
        &["vari$0able \"b\""],
        expect![[r#"
            == vari$0able "b"
            `var.b`: `string`
            ```hcl
            "y"  # from the default at main.tf:3
            ```
            ---
            ✗ **fail**: `(null != var.a ? 1 : 0) + (null == var.b ? 0 : 1) == 1`
            ```text
            No.
            2 of 2 are set, but the rule needs exactly 1: var.a is "x"; var.b is "y"
            ```
        "#]],
    );
}

#[test]
fn a_hover_is_the_same_before_the_runs_are_judged() {
    const MODULE: &str = r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < local.most
    error_message = "Too large."
  }
}
variable "password" {
  default   = "hunter2"
  sensitive = true
}
locals {
  most = 5
  kept = terraform_data.a[0].output
}
resource "terraform_data" "a" {
  count = var.size
  input = "${var.size}-${count.index}"
  lifecycle {
    ignore_changes = [input]
    postcondition {
      condition     = self.output != ""
      error_message = "Empty."
    }
  }
}
resource "terraform_data" "b" {
  for_each = toset([local.kept])
  input    = [each.key, var.password]
}
output "kept" { value = local.kept }
#- main.tftest.hcl
run "first" {
  variables { size = 2 }
}
run "second" {
  command = plan
  variables { size = SIZE }
}
run "third" {
  command = plan
  variables { size = 9 }
  expect_failures = [var.size]
}
run "example" {
  module { source = "./example" }
}
run "example_again" {
  command = plan
  module { source = "./example" }
}
#- example/main.tf
resource "terraform_data" "size" { input = 4 }
module "it" {
  source = "SOURCE"
  size   = terraform_data.size.output
}
#- example/other/main.tf
variable "size" {}"#;
    for (size, source) in [("3", "./other"), ("length(run.first.kept)", "./other"), ("3", "../")] {
        let text = MODULE.replace("SIZE", size).replace("SOURCE", source);
        let (fresh, judged) = (Fixture::new(&text), Fixture::new(&text));
        judged.analysis.judge(ROOT.as_ref());
        let file = Path::new(ROOT).join("main.tf");
        for offset in (0..text.find("#-").unwrap() as u32 - 1).step_by(3) {
            let [before, after] = [&fresh, &judged]
                .map(|it| it.analysis.hover(&file, offset.into()).map(|it| it.markdown));
            assert_eq!(before, after, "at {offset}");
        }
    }
}
