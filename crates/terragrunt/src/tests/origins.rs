use expect_test::expect;
use tfcond_value::PathStep;

use super::*;
use crate::Stack;

/// Shows the origin of each path, such as `tags.a` or `zones.0`.
fn show_origins(snapshot: &Snapshot, unit: &Unit, paths: &str) -> String {
    let step = |it: &str| it.parse().map_or(PathStep::Key(it.into()), PathStep::Index);
    let mut text = show_problems(&unit.problems);
    for path in paths.split(' ') {
        let mut steps = path.split('.');
        let (name, steps) = (steps.next().unwrap(), Vec::from_iter(steps.map(step)));
        let origin = unit.input_origin(&snapshot.reader(), name, &steps).unwrap();
        writeln!(text, "{path}: {}", place(&origin.value)).unwrap();
    }
    text
}

#[track_caller]
fn check_origins(fixture: &str, paths: &str, expected: Expect) {
    let snapshot = snapshot(fixture);
    expected.assert_eq(&show_origins(&snapshot, &unit(&snapshot), paths));
}

#[test]
fn a_merged_part_is_found_in_the_file_that_gave_it() {
    check_origins(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
inputs = { tags = { b = 2 }, zones = ["b"], size = null }
"#,
        "kept size tags.a tags.b zones.0 zones.1",
        expect![[r#"
            kept: root.hcl:2 `true`
            size: a/u/terragrunt.hcl:5 `null`
            tags.a: root.hcl:2 `1`
            tags.b: a/u/terragrunt.hcl:5 `2`
            zones.0: root.hcl:2 `"a"`
            zones.1: a/u/terragrunt.hcl:5 `"b"`
        "#]],
    );
}

#[test]
fn an_origin_is_followed_through_names_and_files() {
    check_origins(
        r#"
#- a/env.hcl
locals { env = "production" }
inputs = { tier = "gold" }
#- a/data.yaml
ports:
  - 80
  - 443
#- a/common.tfvars
owner = "me"
#- root.hcl
locals {
  env  = read_terragrunt_config(find_in_parent_folders("env.hcl"))
  team = "core"
}
inputs = merge(local.env.locals, local.env.inputs, yamldecode(file("a/data.yaml")))
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  expose = true
}
feature "size" { default = 3 }
locals { common = jsondecode(read_tfvars_file("../common.tfvars")) }
inputs = {
  team  = include.root.locals.team
  size  = feature.size.value
  owner = local.common.owner
  names = toset(["z", "b"])
}
"#,
        "env tier ports.1 team size owner names.0",
        expect![[r#"
            env: a/env.hcl:1 `"production"`
            tier: a/env.hcl:2 `"gold"`
            ports.1: a/data.yaml:3 `443`
            team: root.hcl:3 `"core"`
            size: a/u/terragrunt.hcl:5 `3`
            owner: a/common.tfvars:1 `"me"`
            names.0: a/u/terragrunt.hcl:11 `"b"`
        "#]],
    );
}

#[test]
fn an_unknown_or_broken_neighbour_hides_no_origin() {
    check_origins(
        r#"
#- a/u/terragrunt.hcl
locals { a = 1 }
inputs = merge(jsondecode(run_cmd("x")), { a = local.a, b = local.typo })
"#,
        "a",
        expect![[r#"
            a/u/terragrunt.hcl:2 `.typo` invalid-reference: local.typo is not declared | A file sees only the locals that it sets itself.
            a: a/u/terragrunt.hcl:1 `1`
        "#]],
    );
}

#[test]
fn the_entry_of_an_input_is_where_it_is_named() {
    let snapshot = snapshot("#- a/u/terragrunt.hcl\nlocals { x = 1 }\ninputs = { a = local.x }");
    let entry = unit(&snapshot).input_entry(&snapshot.reader(), "a").unwrap();
    assert_eq!((entry.key.unwrap().text(), entry.value.text()), ("a", "local.x"));
}

#[test]
fn an_included_file_is_evaluated_as_the_unit_sees_it() {
    let snapshot = snapshot(
        "#- root.hcl\nlocals { key = path_relative_to_include() }\n\
         #- a/u/terragrunt.hcl\ninclude { path = \"../../root.hcl\" }",
    );
    let unit = unit(&snapshot);
    let place = unit.files[1].locate(tfcond_syntax::TextRange::empty(20.into()));
    let value = unit.with_cursor(&snapshot.reader(), &place, |cursor| cursor.value());
    assert_eq!(value, Some(Ok("a/u".into())));
}

#[test]
fn stacks_pass_values_down_without_being_generated() {
    let snapshot = snapshot(
        r#"
#- root.hcl
inputs = { key = path_relative_to_include() }
#- live/terragrunt.stack.hcl
locals { env = "production" }
stack "app" {
  source = "../stacks/app"
  path   = "app"
  values = { env = local.env }
}
unit "lost" {
  source = "../units/lost"
  path   = "lost"
}
#- stacks/app/terragrunt.stack.hcl
unit "db" {
  source = "${get_repo_root()}/units/db"
  path   = "db"
  values = { env = values.env }
}
stack "again" {
  source = "${get_repo_root()}/stacks/app"
  path   = "again"
}
#- units/db/size.txt
5
#- units/db/terragrunt.hcl
include { path = find_in_parent_folders("root.hcl") }
inputs = { env = values.env, size = trimspace(file("size.txt")), tier = try(values.tier, 1) }
"#,
    );
    let (reader, env) = (snapshot.reader(), Env::default());
    let outer = Stack::read(&reader, &Folder::new("/repo/live"), &env);
    let inner = Stack::read(&reader, &outer.members[0].local_folder().unwrap(), &env);
    let unit = Unit::read(&reader, &inner.members[0].local_folder().unwrap(), &env);
    let problems = show_problems(&outer.problems) + &show_problems(&inner.problems);
    let shown = problems + &show_inputs(&unit) + &show_origins(&snapshot, &unit, "env tier");
    expect![[r#"
        live/terragrunt.stack.hcl:8 `"../units/lost"` unreadable-source: There is no folder at this source
        stacks/app/terragrunt.stack.hcl:7 `"${get_repo_root()}/stacks/app"` reference-cycle: This stack would generate itself without end
        env = "production"
        key = "live/.terragrunt-stack/app/.terragrunt-stack/db"
        size = "5"
        tier = 1
        env: live/terragrunt.stack.hcl:1 `"production"`
        tier: units/db/terragrunt.hcl:2 `1`
    "#]].assert_eq(&shown);
}
