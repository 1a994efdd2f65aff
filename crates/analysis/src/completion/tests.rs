use expect_test::{Expect, expect};
use itertools::Itertools;

use super::CompletionKind;
use crate::fixture::Fixture;

/// What is offered when each of `texts` stands in place of `HERE`, and the word that it replaces.
/// Of the functions, only those that start with that word are listed.
fn check(fixture: &str, texts: &[&str], expected: Expect) {
    let lines = texts.iter().map(|text| {
        let Fixture { analysis, cursor, .. } = Fixture::new(&fixture.replace("HERE", text));
        let (file, offset) = cursor.unwrap();
        let found =
            analysis.complete_value(&file, offset).or(analysis.complete_name(&file, offset));
        let offer = found.map_or("nothing".to_owned(), |found| {
            assert!(found.replaced.range.contains_inclusive(offset), "{text}");
            let word = found.replaced.text();
            let items = found.items.iter().filter(|it| {
                it.kind != CompletionKind::Function || !word.is_empty() && it.text.starts_with(word)
            });
            format!("[{word}] {}", items.map(|it| &it.text).join(" "))
        });
        format!("{}  →  {offer}\n", text.replace('\n', "⏎"))
    });
    expected.assert_eq(&lines.collect::<String>());
}

fn variable(name: &str, ty: &str, conditions: &[&str]) -> String {
    let rule =
        |it| format!("  validation {{\n    condition = {it}\n    error_message = \"No.\"\n  }}\n");
    format!("variable \"{name}\" {{\n  type = {ty}\n{}}}\n", conditions.iter().map(rule).join(""))
}

fn stage() -> String {
    variable("stage", "string", &[r#"contains(["dev", "prod"], var.stage)"#])
}

#[test]
fn values_come_from_whatever_a_rule_compares_with() {
    let module = [
        "locals {\n  sizes = { small = 1, large = 2 }\n  zones = { eu = [\"eu-1\"], us = [\"us-1\"] }\n}\n".to_owned(),
        variable("chain", "number", &["var.chain == 1 || 3 == var.chain || var.chain == null"]),
        variable("keys", "string", &["contains(keys(local.sizes), lower(var.keys))"]),
        variable("index", "string", &["can(local.sizes[var.index])"]),
        variable("any", "string", &[r#"anytrue([for it in ["a", "b"] : it == var.any])"#]),
        variable("pattern", "string", &[r#"can(regex("^(On|Off)$", var.pattern))"#]),
        variable("free", "string", &[r#"can(regex("^[a-z]+|x$", var.free))"#]),
        variable("region", "string", &[r#"var.region == "us" ? var.zone == "us-1" : true"#]),
        variable("zone", "string", &["contains(local.zones[var.region], var.zone)"]),
    ];
    check(
        &format!("{}#- terraform.tfvars\nHERE", module.concat()),
        &[
            "chain = $0",
            "keys = $0",
            "index = $0",
            "any = $0",
            "pattern = $0",
            "free = $0",
            "region = \"eu\"\nzone = $0",
            "zone = \"eu-1\"\nregion = $0",
        ],
        expect![[r#"
            chain = $0  →  [] 1 3
            keys = $0  →  [] "large" "small"
            index = $0  →  [] "large" "small"
            any = $0  →  [] "a" "b"
            pattern = $0  →  [] "On" "Off"
            free = $0  →  nothing
            region = "eu"⏎zone = $0  →  [] "eu-1"
            zone = "eu-1"⏎region = $0  →  [] "us"
        "#]],
    );
}

#[test]
fn what_another_rule_rejects_is_not_offered() {
    let module = [
        variable(
            "short",
            "string",
            &[r#"contains(["a", "long"], var.short)"#, "length(var.short) < 3"],
        ),
        variable("user", "string", &[r#"!contains(["root"], var.user) && var.user != "admin""#]),
        variable("secret", "string", &[r#"contains(sensitive(["hunter2"]), var.secret)"#]),
    ];
    let texts = ["short = $0", "user = $0", "secret = $0"];
    check(
        &format!("{}#- a.tfvars\nHERE", module.concat()),
        &texts,
        expect![[r#"
            short = $0  →  [] "a"
            user = $0  →  nothing
            secret = $0  →  nothing
        "#]],
    );
}

#[test]
fn nested_parts_have_their_own_values() {
    let module = [
        variable(
            "zones",
            "set(string)",
            &[
                r#"length(setsubtract(var.zones, ["a", "b"])) == 0"#,
                "length(var.zones) > 2",
                r#"contains(var.zones, "a")"#,
            ],
        ),
        variable(
            "pools",
            "map(object({ kind = string, disks = optional(list(object({ tier = string }))) }))",
            &[
                r#"alltrue([for name, it in var.pools : contains(["web", "db"], name) && contains(["spot"], it.kind)])"#,
                r#"length([for disk in flatten([for it in var.pools : try(it.disks, [])]) : 1 if !contains(["ssd", "hdd"], disk.tier)]) == 0"#,
            ],
        ),
    ];
    check(
        &format!("{}#- terraform.tfvars\nHERE", module.concat()),
        &[
            "zones = [\"a\", $0]",
            "zones = $0",
            "pools = {\n  web = {\n    kind = $0\n  }\n}",
            "pools = { db = { disks = [{ tier = \"$0",
            "pools = {\n  $0\n}",
            "pools = { db = { nosuch = $0 } }",
        ],
        expect![[r#"
            zones = ["a", $0]  →  [] "a" "b"
            zones = $0  →  nothing
            pools = {⏎  web = {⏎    kind = $0⏎  }⏎}  →  [] "spot"
            pools = { db = { disks = [{ tier = "$0  →  ["] "ssd" "hdd"
            pools = {⏎  $0⏎}  →  [] "web" "db"
            pools = { db = { nosuch = $0 } }  →  nothing
        "#]],
    );
}

#[test]
fn the_whole_literal_is_replaced() {
    check(
        &format!("{}#- terraform.tfvars\nHERE\nother = \"x\"", stage()),
        &[
            "stage = \"$0\"",
            "stage = \"p$0r\"",
            "stage = \"pr$0",
            "stage = pr$0",
            "stage =$0",
            "stage = \"dev\"$0",
            "stage = 1 # $0",
            "sta$0ge = 1",
            "stage =\n$0",
        ],
        expect![[r#"
            stage = "$0"  →  [""] "dev" "prod"
            stage = "p$0r"  →  ["pr"] "dev" "prod"
            stage = "pr$0  →  ["pr] "dev" "prod"
            stage = pr$0  →  [pr] "dev" "prod"
            stage =$0  →  [] "dev" "prod"
            stage = "dev"$0  →  nothing
            stage = 1 # $0  →  nothing
            sta$0ge = 1  →  nothing
            stage =⏎$0  →  nothing
        "#]],
    );
}

#[test]
fn an_existing_value_is_replaced_from_anywhere_in_it() {
    let zones =
        variable("zones", "set(string)", &[r#"length(setsubtract(var.zones, ["a"])) == 0"#]);
    check(
        &format!("{}{zones}#- terraform.tfvars\nHERE\nother = \"x\"", stage()),
        &[
            r#"stage = $0"dev""#,
            r#"stage =$0 "dev" # "why""#,
            r#"stage = "a$0, b = [c]""#,
            r#"stage = "a$0\"b""#,
            r#"stage = "a$0${lower("B")}""#,
            r#"stage = $0lower("B")"#,
            r#"stage = va$0r.x["a"]"#,
            r#"stage = -$01.5e+3"#,
            r#"stage = $0["dev"]"#,
            r#"stage = /* $0 */ "dev""#,
            r#"zones = ["x$0,y", "b"]"#,
            r#"zones = ["x", $0"b"]"#,
            r#"zones = [$0"x,y", ?]"#,
            r#"zones = ["x$0, "b"]"#,
        ],
        expect![[r#"
            stage = $0"dev"  →  ["dev"] "dev" "prod"
            stage =$0 "dev" # "why"  →  [ "dev"] "dev" "prod"
            stage = "a$0, b = [c]"  →  ["a, b = [c]"] "dev" "prod"
            stage = "a$0\"b"  →  ["a\"b"] "dev" "prod"
            stage = "a$0${lower("B")}"  →  ["a${lower("B")}"] "dev" "prod"
            stage = $0lower("B")  →  [lower("B")] "dev" "prod"
            stage = va$0r.x["a"]  →  [var.x["a"]] "dev" "prod"
            stage = -$01.5e+3  →  [-1.5e+3] "dev" "prod"
            stage = $0["dev"]  →  [["dev"]] "dev" "prod"
            stage = /* $0 */ "dev"  →  nothing
            zones = ["x$0,y", "b"]  →  ["x,y"] "a"
            zones = ["x", $0"b"]  →  ["b"] "a"
            zones = [$0"x,y", ?]  →  ["x,y"] "a"
            zones = ["x$0, "b"]  →  ["x] "a"
        "#]],
    );
    check(
        &format!("{}#- terraform.tfvars.json\n{{HERE}}", stage()),
        &[r#""stage": $0"dev""#, r#""stage": "d$0,v", "other": 1"#],
        expect![[r#"
            "stage": $0"dev"  →  ["dev"] "dev" "prod"
            "stage": "d$0,v", "other": 1  →  ["d,v"] "dev" "prod"
        "#]],
    );
}

#[test]
fn values_are_offered_wherever_a_variable_is_set() {
    let call =
        format!("module \"a\" {{\n  source = \"./a\"\n  HERE\n}}\n#- a/main.tf\n{}", stage());
    check(
        &call,
        &["stage = $0", "count = 0\n  stage = true ? \"$0\"", "stage = upper($0)"],
        expect![[r#"
            stage = $0  →  [] "dev" "prod"
            count = 0⏎  stage = true ? "$0"  →  [""] "dev" "prod"
            stage = upper($0)  →  nothing
        "#]],
    );
    let test = format!("{}#- tests/a.tftest.hcl\nHERE", stage());
    let texts =
        ["variables {\n  stage = $0\n}", "run \"a\" {\n  variables {\n    stage = \"$0\n  }\n}"];
    check(
        &test,
        &texts,
        expect![[r#"
            variables {⏎  stage = $0⏎}  →  [] "dev" "prod"
            run "a" {⏎  variables {⏎    stage = "$0⏎  }⏎}  →  ["] "dev" "prod"
        "#]],
    );
    check(
        &stage().replace("type = string", "HERE"),
        &["default = $0"],
        expect![[r#"
            default = $0  →  [] "dev" "prod"
        "#]],
    );
    check(
        &format!("{}#- a.tfvars.json\nHERE", stage()),
        &["{\"stage\": \"$0\"}"],
        expect![[r#"
            {"stage": "$0"}  →  [""] "dev" "prod"
        "#]],
    );
}

const RULE: &str = r#"
terraform {
  required_providers {
    assert = { source = "hashicorp/assert" }
  }
}
variable "disks" {
  type    = list(object({ size = number, tuning = optional(object({ iops = number })) }))
  default = []
}
variable "login" {
  type      = object({ user = string, keys = map(string) })
  default   = { user = "a", keys = { hunter2 = "b" } }
  sensitive = true
}
locals { apps = { web = { port = 80 }, db = { engine = "pg" }, "no name" = {} } }
data "cloud_image" "base" { family = "a" }
module "child" { source = "./child" }
resource "terraform_data" "app" {
  for_each = local.apps
  input    = { name = each.key }
  lifecycle {
    precondition {
      condition     = HERE
      error_message = "No."
    }
  }
}
#- child/main.tf
output "size" { value = 1 }
"#;

#[test]
fn references_and_functions() {
    check(
        RULE,
        &[
            "$0",
            "alltrue([for k, v in local.apps : start$0",
            "provider::assert::not_n$0",
            "var.$0",
            "1 < var.di$0sks",
            "\"${local.$0}\"",
            "data.$0",
            "data.cloud_image.$0",
            "each.$0",
            "\"var.$0\"",
            "1$0",
            "true # var.$0",
        ],
        expect![[r#"
            $0  →  [] var local module data self each path terraform
            alltrue([for k, v in local.apps : start$0  →  [start] k v var local module data self each path terraform startswith
            provider::assert::not_n$0  →  [provider::assert::not_n] var local module data self each path terraform provider::assert::not_null
            var.$0  →  [] disks login
            1 < var.di$0sks  →  [disks] disks login
            "${local.$0}"  →  [] apps
            data.$0  →  [] cloud_image
            data.cloud_image.$0  →  [] base
            each.$0  →  [] key value
            "var.$0"  →  nothing
            1$0  →  nothing
            true # var.$0  →  nothing
        "#]],
    );
}

#[test]
fn attributes_follow_values_and_types() {
    check(
        RULE,
        &[
            "self.$0",
            "self.input.$0 == 1",
            "each.value.$0",
            "local.apps.$0",
            "module.child.$0",
            "data.cloud_image.base.$0",
            "var.disks[0].$0",
            "var.disks[*].tuning.$0",
            "alltrue([\n        for disk in var.disks : disk.tuning.$0\n      ])",
            "[for var in local.apps : 1 if var.$0",
            "var.login.$0",
            "var.login.keys.$0",
        ],
        expect![[r#"
            self.$0  →  [] input
            self.input.$0 == 1  →  [] name
            each.value.$0  →  [] engine port
            local.apps.$0  →  [] db web
            module.child.$0  →  [] size
            data.cloud_image.base.$0  →  [] family
            var.disks[0].$0  →  [] size tuning
            var.disks[*].tuning.$0  →  [] iops
            alltrue([⏎        for disk in var.disks : disk.tuning.$0⏎      ])  →  [] iops
            [for var in local.apps : 1 if var.$0  →  [] engine port
            var.login.$0  →  [] keys user
            var.login.keys.$0  →  nothing
        "#]],
    );
    check(
        &RULE.replace("for_each = local.apps", "count = 0"),
        &["self.$0", "count.$0"],
        expect![[r#"
            self.$0  →  [] input
            count.$0  →  [] index
        "#]],
    );
}

#[test]
fn names_are_left_to_terraform_ls_outside_rules() {
    check(
        "variable \"a\" {}\nlocals { b = HERE }",
        &["var.$0"],
        expect![[r#"
            var.$0  →  nothing
        "#]],
    );
}

#[test]
fn no_cut_of_a_file_panics() {
    let text =
        RULE.replace("HERE", "[for é in var.disks : \"${é.size}%{if self.input}\" if upper(é)]");
    let end = text.find("#- ").unwrap();
    let mut answers = 0;
    for cut in (text.find("lifecycle").unwrap()..end).filter(|&it| text.is_char_boundary(it)) {
        for rest in ["", &text[cut..]] {
            let Fixture { analysis, cursor, .. } =
                Fixture::new(&format!("{}$0{rest}", &text[..cut]));
            let (file, offset) = cursor.unwrap();
            answers += usize::from(analysis.complete_name(&file, offset).is_some())
                + usize::from(analysis.complete_value(&file, offset).is_some())
                + usize::from(analysis.signature_help(&file, offset).is_some())
                + usize::from(analysis.definition(&file, offset).is_some());
        }
    }
    assert!(answers > 100, "{answers}");
}
