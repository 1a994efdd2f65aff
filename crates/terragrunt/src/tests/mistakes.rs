use expect_test::expect;

use super::*;

#[test]
fn a_syntax_error_has_no_sequel() {
    check(
        r#"
#- a/u/terragrunt.hcl
locals {
  a = 1 +
  b
}
inputs = { a = local.a, b = local.b, c = 3 }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `+` syntax-error: An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = unknown: it has a syntax error
            b = unknown: terragrunt.hcl has an error
            c = 3
        "#]],
    );
    check(
        r#"
#- root.hcl
inputs = {
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
inputs = { a = 1 }
"#,
        expect![[r#"
            root.hcl:1 `{` syntax-error: This `{` has no closing `}`.
            a = 1
            others: it has a syntax error
        "#]],
    );
}

#[test]
fn a_missing_include_leaves_the_units_own_inputs() {
    check(
        r#"
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  expose = true
}
inputs = { a = 1, b = include.root.locals.b, c = dependency.c.outputs.c }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `find_in_parent_folders("root.hcl")` evaluation-error: Error in function call | The call to find_in_parent_folders fails: there is no root.hcl in any folder above "a/u".
            a = 1
            b = unknown: terragrunt.hcl has an error
            c = unknown: terragrunt.hcl has an error
            others: terragrunt.hcl has an error
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
include "root" {
  path = "../nope.hcl"
}
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `"../nope.hcl"` unreadable-source: There is no file to include at "a/nope.hcl"
            others: terragrunt.hcl has an error
        "#]],
    );
}

#[test]
fn includes_cannot_go_round() {
    check(
        r#"
#- a/u/terragrunt.hcl
include "root" {
  path = "terragrunt.hcl"
}
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `"terragrunt.hcl"` reference-cycle: terragrunt.hcl includes itself
            others: terragrunt.hcl has an error
        "#]],
    );
    check(
        r#"
#- root.hcl
include "back" {
  path = "terragrunt.hcl"
}
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
"#,
        expect![[r#"
            root.hcl:1 `include "back"` invalid-declaration: A file that is included cannot include another | Move this block to the unit, or use read_terragrunt_config.
            others: root.hcl has an error
        "#]],
    );
}

#[test]
fn reads_and_locals_cannot_go_round() {
    check(
        r#"
#- a/x.hcl
locals { y = read_terragrunt_config("y.hcl") }
#- a/y.hcl
locals { x = read_terragrunt_config("x.hcl") }
#- a/u/terragrunt.hcl
inputs = { a = read_terragrunt_config("../x.hcl").locals.y.locals.x }
"#,
        expect![[r#"
            a/y.hcl:1 `"x.hcl"` evaluation-error: Invalid function argument | The "path" argument of read_terragrunt_config is invalid: reading x.hcl leads back to this call, without end.
            a = unknown: y.hcl has an error
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
locals {
  a = local.b
  b = local.a
}
inputs = { a = local.a }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `a` reference-cycle: local.a depends on itself
            a = unknown: local.a depends on itself
        "#]],
    );
}

#[test]
fn each_unknown_reference_is_reported_once() {
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
dependency "vpc" { config_path = "../vpc" }
locals {
  region = "eu"
  early  = dependency.vpc.outputs.id
}
inputs = {
  a = local.regoin
  b = dependency.db.outputs.id
  c = var.c
  d = include.root.locals.team
  e = get_evn("E")
  f = local.early
  g = try(local.none, "caught")
}
"#,
        expect![[r#"
            a/u/terragrunt.hcl:7 `dependency` invalid-reference: dependency cannot be read here | Terragrunt works out locals before it reads dependencies. Use it in inputs.
            a/u/terragrunt.hcl:10 `.regoin` invalid-reference: local.regoin is not declared | Did you mean "region"?
            a/u/terragrunt.hcl:11 `.db` invalid-reference: dependency.db is not declared | There is no block dependency "db".
            a/u/terragrunt.hcl:12 `var` invalid-reference: Terragrunt has no name var | Its names start with local, include, dependency, feature or values. Text needs quotes.
            a/u/terragrunt.hcl:13 `.root` invalid-reference: This include is not exposed | Add expose = true to its block.
            a/u/terragrunt.hcl:14 `get_evn` evaluation-error: Call to unknown function | There is no function named get_evn. Did you mean get_env?
            a = unknown: terragrunt.hcl has an error
            b = unknown: terragrunt.hcl has an error
            c = unknown: terragrunt.hcl has an error
            d = unknown: terragrunt.hcl has an error
            e = unknown: terragrunt.hcl has an error
            f = unknown: terragrunt.hcl has an error
            g = "caught"
            kept = true
            size = 1
            tags = { a = 1, b = 1 }
            zones = ["a"]
        "#]],
    );
}

#[test]
fn a_misnamed_block_or_attribute_is_reported() {
    check(
        r#"
#- a/u/terragrunt.hcl
input = { a = 1 }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:1 `input` invalid-declaration: Terragrunt has no block or attribute named input | Did you mean "inputs"?
            others: terragrunt.hcl has an error
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
inputs {
  a = 1
}
"#,
        expect![[r#"
            a/u/terragrunt.hcl:1 `inputs` invalid-declaration: inputs is not a block | Write inputs = ... with an equals sign.
            others: terragrunt.hcl has an error
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
region = "eu"
"#,
        expect![[r#"
            a/u/terragrunt.hcl:1 `region` invalid-declaration (doubted): Terragrunt has no block or attribute named region | A value for a variable belongs in inputs.
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
inputs = [1]
"#,
        expect![[r#"
            a/u/terragrunt.hcl:1 `inputs` invalid-declaration: inputs must be a map, not of type tuple
            others: terragrunt.hcl has an error
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
locals {}
locals {}
generate "g" { path = "g.tf" }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:2 `locals` invalid-declaration: This file already has a block locals | Terragrunt takes only one.
            a/u/terragrunt.hcl:3 `generate "g"` invalid-declaration: This generate block has no if_exists
        "#]],
    );
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  merge_strategy = "depe"
}
"#,
        expect![[r#"
            a/u/terragrunt.hcl:3 `"depe"` invalid-declaration: There is no merge strategy "depe" | It must be "shallow", "deep" or "no_merge". Did you mean "deep"?
            others: terragrunt.hcl has an error
        "#]],
    );
}

#[test]
fn a_deep_merge_refuses_a_list_over_something_else() {
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
inputs = { tags = { a = [1] } }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:5 `[1]` evaluation-error: This list cannot be merged with what an included file sets | A deep merge joins a list only to another list.
            kept = true
            size = 1
            tags = { a = [1], b = 1 }
            zones = ["a"]
        "#]],
    );
}

#[test]
fn a_long_chain_of_locals_is_cut_short() {
    let chain: String = (0..5000).map(|n| format!("l{n} = local.l{}\n", n + 1)).collect();
    let text = format!("locals {{\n{chain}l5000 = 1\n}}\ninputs = {{ a = local.l0 }}");
    check(
        &format!("#- a/u/terragrunt.hcl\n{text}"),
        expect![[r#"
        a = unknown: it is at the end of a chain of over 100 references
    "#]],
    );
}
