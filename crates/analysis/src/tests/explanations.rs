//! Which part of a condition decided it, and where that value was written.

use expect_test::expect;

use super::check;

#[test]
fn marks_each_failing_element() {
    check(
        r#"
variable "max" { default = 3 }
variable "roads" {
  type = map(object({ lanes = number }))
  validation {
    condition     = alltrue([for r in var.roads : r.lanes <= var.max])
    error_message = "No."
  }
}
#- terraform.tfvars
roads = {
  ring = { lanes = 6 }
  lane = { lanes = 1 }
  city = { lanes = 4 }
}
"#,
        expect![[r#"
            main.tf:5 echo validation-failed `alltrue([for r in var.roads : r.lanes <= var.max])`: No.
            terraform.tfvars:2 error validation-failed `6`: No.
              var.roads["ring"].lanes is 6, which is not <= var.max (3)
            terraform.tfvars:4 error validation-failed `4`: No.
              var.roads["city"].lanes is 4, which is not <= var.max (3)
        "#]],
    );
}

#[test]
fn finds_the_member_of_a_set_where_it_was_written() {
    check(
        r#"
variable "ports" {
  type = set(number)
  validation {
    condition     = length([for p in var.ports : p if p < 1024]) == 0
    error_message = "No."
  }
}
#- terraform.tfvars
ports = [8080, "80", 9000]
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `length([for p in var.ports : p if p < 1024]) == 0`: No.
            terraform.tfvars:1 error validation-failed `"80"`: No.
              p is 80, which is < 1024
              var.ports is [80, 8080, 9000]
        "#]],
    );
}

#[test]
fn suggests_the_nearest_allowed_value() {
    check(
        r#"
locals { tiers = ["free", "paid"] }
variable "tier" {
  validation {
    condition     = contains(local.tiers, var.tier)
    error_message = "No."
  }
}
variable "zones" {
  validation {
    condition     = length(setsubtract(var.zones, ["east", "west"])) == 0
    error_message = "No."
  }
}
#- terraform.tfvars
tier  = "payd"
zones = ["east", "wets"]
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `contains(local.tiers, var.tier)`: No.
            main.tf:10 echo validation-failed `length(setsubtract(var.zones, ["east", "west"])) == 0`: No.
            terraform.tfvars:1 error validation-failed `"payd"`: No.
              var.tier is "payd", which is not one of local.tiers (["free", "paid"]). Did you mean "paid"?
              fix: Change to "paid"
            terraform.tfvars:2 error validation-failed `"wets"`: No.
              var.zones has "wets", which is not in ["east", "west"]. Did you mean "west"?
              var.zones is ["east", "wets"]
              fix: Change to "west"
        "#]],
    );
}

#[test]
fn shows_the_error_that_can_or_try_swallowed() {
    check(
        r#"
variable "range" {
  validation {
    condition     = can(cidrhost(var.range, 0))
    error_message = "No."
  }
  validation {
    condition     = try(tonumber(var.range) > 0, false)
    error_message = "No."
  }
}
#- terraform.tfvars
range = "10.0.0.0"
"#,
        expect![[r#"
            main.tf:3 echo validation-failed `can(cidrhost(var.range, 0))`: No.
            main.tf:7 echo validation-failed `try(tonumber(var.range) > 0, false)`: No.
            terraform.tfvars:1 error validation-failed `"10.0.0.0"`: No.
              cidrhost(var.range, 0) fails: the "prefix" argument is invalid: a prefix such as "10.0.0.0/16" or "fd00::/48" is required, not the string "10.0.0.0"
            terraform.tfvars:1 error validation-failed `"10.0.0.0"`: No.
              tonumber(var.range) > 0 fails: the "value" argument of tonumber is invalid: a number is required, not the string "10.0.0.0"
        "#]],
    );
}

#[test]
fn leaves_out_a_null_guard() {
    check(
        r#"
variable "size" {
  validation {
    condition     = var.size == null || (var.size > 0 && var.size < 10)
    error_message = "No."
  }
  validation {
    condition     = var.size == null ? true : !(var.size >= 12)
    error_message = "No."
  }
}
#- terraform.tfvars
size = 12
"#,
        expect![[r#"
            main.tf:3 echo validation-failed `var.size == null || (var.size > 0 && var.size < 10)`: No.
            main.tf:7 echo validation-failed `var.size == null ? true : !(var.size >= 12)`: No.
            terraform.tfvars:1 error validation-failed `12`: No.
              var.size is 12, which is not < 10
            terraform.tfvars:1 error validation-failed `12`: No.
              var.size is 12, which is >= 12
        "#]],
    );
}

#[test]
fn spells_out_two_object_types_that_differ() {
    check(
        r#"
variable "listener" {
  type = object({ port = string })
  validation {
    condition     = var.listener == { port = 443 }
    error_message = "No."
  }
}
#- terraform.tfvars
listener = { port = 443 }
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `var.listener == { port = 443 }`: No.
            terraform.tfvars:1 error validation-failed `{ port = 443 }`: No.
              var.listener is { port = "443" }, which is not { port = 443 }: the types differ (object({ port = string }) and object({ port = number })), and Terraform does not convert values to compare them
        "#]],
    );
}

#[test]
fn says_when_only_the_types_differ() {
    check(
        r#"
variable "port" {
  type = string
  validation {
    condition     = contains([80, 443], var.port)
    error_message = "No."
  }
}
#- terraform.tfvars
port = 443
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `contains([80, 443], var.port)`: No.
            terraform.tfvars:1 error validation-failed `443`: No.
              var.port is "443", which is not one of [80, 443]: the types differ (a string and a number), and Terraform does not convert values to compare them
        "#]],
    );
}

#[test]
fn follows_locals_merge_and_for_each_into_yaml() {
    check(
        r#"
locals {
  read  = yamldecode(file("${path.module}/apps.yaml"))
  apps  = { for name, app in local.read : name => merge({ replicas = 1 }, app) }
}
module "app" {
  source   = "./app"
  for_each = local.apps
  replicas = each.value.replicas
}
#- app/main.tf
variable "replicas" {
  validation {
    condition     = var.replicas <= 5
    error_message = "No."
  }
}
#- apps.yaml
# größe
web: {}
search:
  replicas: 9
"#,
        expect![[r#"
            app/main.tf:3 echo validation-failed `var.replicas <= 5`: No.
            apps.yaml:4 error validation-failed `9`: No.
              var.replicas is 9, which is not <= 5
              For module.app["search"].
        "#]],
    );
}

#[test]
fn follows_flatten_and_outputs_into_json() {
    check(
        r#"
module "data" { source = "./data" }
resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = alltrue([for host in module.data.hosts : endswith(host, ".test")])
      error_message = "No."
    }
  }
}
#- data/main.tf
output "hosts" { value = flatten(jsondecode(file("${path.module}/zones.json"))[*].hosts) }
#- data/zones.json
[{"hosts": ["a.test"]},
 {"hosts": ["b.test", "c.example"]}]
"#,
        expect![[r#"
            data/zones.json:2 error precondition-failed `"c.example"`: No.
              endswith(module.data.hosts[2], ".test") is false (module.data.hosts[2] is "c.example")
            main.tf:5 echo precondition-failed `alltrue([for host in module.data.hosts : endswith(host, ".test")])`: No.
        "#]],
    );
}

#[test]
fn marks_a_key_that_the_rule_is_about() {
    check(
        r#"
variable "tags" {
  validation {
    condition     = alltrue([for key, _ in var.tags : key == lower(key)])
    error_message = "No."
  }
  validation {
    condition     = alltrue([for key in keys(var.tags) : length(key) < 5])
    error_message = "No."
  }
}
#- terraform.tfvars
tags = { Team = "a", owner = "b" }
"#,
        expect![[r#"
            main.tf:3 echo validation-failed `alltrue([for key, _ in var.tags : key == lower(key)])`: No.
            main.tf:7 echo validation-failed `alltrue([for key in keys(var.tags) : length(key) < 5])`: No.
            terraform.tfvars:1 error validation-failed `Team`: No.
              key is "Team", which is not lower(key) ("team"). Did you mean "team"?
              var.tags is { Team = "a", owner = "b" }
              fix: Change to team
            terraform.tfvars:1 error validation-failed `owner`: No.
              length(key) is 5, which is not < 5 (key is "owner")
              var.tags is { Team = "a", owner = "b" }
        "#]],
    );
}

#[test]
fn an_exclamation_mark_in_yaml_text_is_no_tag() {
    check(
        r#"
variable "limit" {
  default = 3
  validation {
    condition     = length(yamldecode(file("policy.yaml")).rule) < var.limit
    error_message = "No."
  }
}
#- policy.yaml
rule: |
  !matches('a', 'b')
"#,
        expect![[r#"
            main.tf:2 error validation-failed `3`: No.
              var.limit is 3, which is not > 19
            main.tf:4 echo validation-failed `length(yamldecode(file("policy.yaml")).rule) < var.limit`: No.
        "#]],
    );
}

#[test]
fn says_which_element_crashes() {
    check(
        r#"
variable "disks" {
  type = list(object({ size = optional(number) }))
  validation {
    condition     = alltrue([for d in var.disks : d.size > 0])
    error_message = "No."
  }
}
#- terraform.tfvars
disks = [
  { size = 1 },
  {},
]
"#,
        expect![[r#"
            main.tf:4 echo condition-error `d.size`: Invalid operand
            terraform.tfvars:3 error condition-error `{}`: Invalid operand
              Each operand of > must be a number, but this is null.
              This happens at var.disks[1].size.
              var.disks is [{ size = 1 }, { size = null }]
        "#]],
    );
}

#[test]
fn explains_that_anytrue_guards_nothing() {
    check(
        r#"
terraform {
  required_providers {
    is = { source = "hashicorp/assert" }
  }
}
variable "range" {
  type    = string
  default = null
  validation {
    condition     = anytrue([provider::is::null(var.range), provider::is::cidr(var.range)])
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:10 warning condition-error `var.range`: Invalid function argument
              The "prefix" argument of provider::is::cidr is invalid: it must not be null.
              Arguments are all evaluated before anytrue is called, so the first element guards nothing. Write a ? true : b in place of anytrue([a, b]).
              var.range is null
              This is with an empty default or a placeholder. If a real plan replaces it, say how with a [[scenario]] in tfcond.toml.
        "#]],
    );
}

/// Each diagnostic's mark and detail, for rules on `var.it` that may read `var.a` and `var.b`.
fn check_conditions(value: &str, conditions: &[&str], expected: expect_test::Expect) {
    let lines = conditions.iter().flat_map(|condition| {
        let fixture = format!(
            r#"
variable "a" {{ default = "x" }}
variable "b" {{ default = null }}
variable "it" {{
  validation {{
    condition     = {condition}
    error_message = "No."
  }}
}}
#- terraform.tfvars
it = {value}"#
        );
        let shown = crate::fixture::Fixture::new(&fixture)
            .diagnostics()
            .into_iter()
            .filter(|it| !it.is_echo);
        shown.map(|it| format!("`{}` {}\n", it.location.text(), it.detail.replace('\n', " | ")))
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn a_count_says_what_was_counted() {
    check_conditions(
        r#""z""#,
        &[
            "sum([var.a != null ? 1 : 0, var.b != null ? 1 : 0, var.it != null ? 1 : 0]) == 1",
            "(var.a == null ? 0 : 1) + (var.it == null ? 0 : 1) <= 1",
            "length(compact([var.a, var.b, var.it])) == 1",
            "length([for v in [var.a, var.b, var.it] : v if v != null]) < 2",
            "length([for v in [var.a, var.it] : v if v == \"y\"]) >= 1",
        ],
        expect![[r#"
            `"z"` 2 of 3 are set, but the rule needs exactly 1: var.a is "x"; var.it is "z" | var.b is null
            `"z"` 2 of 2 are set, but the rule needs at most 1: var.a is "x"; var.it is "z"
            `"z"` 2 of 3 are set, but the rule needs exactly 1: var.a is "x"; var.it is "z" | var.b is null
            `"z"` 2 of 3 are set, but the rule needs fewer than 2: var.a is "x"; var.it is "z" | var.b is null
            `"z"` 0 of 2 match, but the rule needs at least 1: var.a is "x", which is not "y"; var.it is "z", which is not "y"
        "#]],
    );
}

#[test]
fn repeats_and_rivals_are_marked_each() {
    check_conditions(
        r#"[{ name = "a", main = true }, { name = "b", main = false }, { main = true, name = "a" }]"#,
        &[
            "length(distinct(var.it[*].name)) == length(var.it)",
            "length(var.it) == length(toset([for v in var.it : v.name]))",
            "length([for v in var.it : v if v.main]) == 1",
            r#"alltrue([for v in values(var.it[1]) : v != "b"])"#,
        ],
        expect![[r#"
            `"a"` var.it[*].name has "a" more than once
            `"a"` var.it[2].name is "a", and so is var.it[0].name
            `true` 2 of 3 match, but the rule needs exactly 1: var.it[0].main is true; var.it[2].main is true
            `true` 2 of 3 match, but the rule needs exactly 1: var.it[0].main is true; var.it[2].main is true
            `"b"` var.it[1]["name"] is "b"
        "#]],
    );
}

#[test]
fn sentences_say_each_thing_once() {
    check_conditions(
        r#""prodd""#,
        &[
            r#"var.it == null || var.it == "dev" || var.it == "prod""#,
            r#"can(regex("^d", var.it))"#,
            "sensitive(length(var.it)) >= 9",
            r#"startswith(join("-", [var.it, var.it, var.it, var.it, var.it, var.it, var.it, var.it, var.it]), "a")"#,
        ],
        expect![[r#"
            `"prodd"` var.it is "prodd", which is not one of ["dev", "prod"]. Did you mean "prod"?
            `"prodd"` regex("^d", var.it) fails: the pattern does not match the string "prodd"
            `"prodd"` sensitive(length(var.it)) (sensitive) is not >= 9 | var.it is "prodd"
            `"prodd"` startswith(join("-", …), "a") is false | var.it is "prodd"
        "#]],
    );
}

#[test]
fn a_value_from_elsewhere_is_linked_to_its_rule_and_its_argument() {
    let fixture = crate::fixture::Fixture::new(
        r#"
locals { size = 99 }
module "pool" {
  source = "./pool"
  size   = local.size
}
#- pool/main.tf
variable "size" {
  validation {
    condition     = var.size < 5
    error_message = "No."
  }
}
"#,
    );
    let diagnostic = fixture.diagnostics().remove(0);
    let related: Vec<&str> = diagnostic.related.iter().map(|it| it.location.text()).collect();
    assert_eq!(
        (diagnostic.location.text(), related),
        ("99", vec!["var.size < 5", "size   = local.size"])
    );
}

#[test]
fn a_tuple_and_a_list_that_look_alike_are_told_apart() {
    check(
        r#"
variable "names" {
  default = ["a"]
  validation {
    condition     = var.names == split(",", "a")
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:2 error validation-failed `["a"]`: No.
              var.names is ["a"], which is not ["a"]: the types differ (a tuple and a list of string), and Terraform does not convert values to compare them
            main.tf:4 echo validation-failed `var.names == split(",", "a")`: No.
        "#]],
    );
}
