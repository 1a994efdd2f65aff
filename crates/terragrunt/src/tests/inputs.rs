use std::collections::BTreeMap;

use expect_test::expect;
use tfcond_model::Changes;

use super::*;

#[test]
fn a_shallow_merge_replaces_top_level_keys() {
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
inputs = { tags = { b = 2 }, zones = ["b"], size = null }
"#,
        expect![[r#"
            kept = true
            size = null
            tags = { b = 2 }
            zones = ["b"]
        "#]],
    );
}

#[test]
fn a_deep_merge_joins_maps_and_lists() {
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
inputs = { tags = { b = 2 }, zones = ["b"], size = null }
"#,
        expect![[r#"
            kept = true
            size = null
            tags = { a = 1, b = 2 }
            zones = ["a", "b"]
        "#]],
    );
}

#[test]
fn no_merge_takes_only_what_is_asked_for() {
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  merge_strategy = "no_merge"
  expose = true
}
inputs = { team = include.root.locals.team, size = include.root.inputs.size }
"#,
        expect![[r#"
            size = 1
            team = "core"
        "#]],
    );
}

#[test]
fn an_include_needs_no_label() {
    check(
        r#"
#- terragrunt.hcl
locals { a = 1 }
inputs = { b = 2 }
#- a/u/terragrunt.hcl
include {
  path   = find_in_parent_folders()
  expose = true
}
inputs = { a = include.locals.a }
"#,
        expect![[r#"
            a = 1
            b = 2
        "#]],
    );
}

#[test]
fn paths_depend_on_the_file_that_asks() {
    check(
        r#"
#- name.txt
top
#- root.hcl
locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }
inputs = merge(local.env.locals, {
  dir    = get_terragrunt_dir()
  parent = get_parent_terragrunt_dir()
  to     = path_relative_to_include()
  from   = path_relative_from_include()
  text   = trimspace(file("name.txt"))
})
#- a/env.hcl
locals {
  read_dir      = get_terragrunt_dir()
  read_original = get_original_terragrunt_dir()
  read_way      = get_path_to_repo_root()
  read_fallback = read_terragrunt_config("none.hcl", "fallback")
}
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
"#,
        expect![[r#"
            dir = "/repo/a/u"
            from = "../.."
            parent = "/repo"
            read_dir = "/repo/a"
            read_fallback = "fallback"
            read_original = "/repo/a/u"
            read_way = ".."
            text = "top"
            to = "a/u"
        "#]],
    );
}

#[test]
fn what_is_never_run_spoils_only_what_reads_it() {
    check(
        r#"
#- a/u/terragrunt.hcl
dependency "vpc" {
  config_path  = "../vpc"
  mock_outputs = { id = "mock" }
}
locals {
  secrets = yamldecode(sops_decrypt_file("secrets.yaml"))
  user    = run_cmd("whoami")
}
inputs = merge({ before = 1 }, local.secrets, {
  account = get_aws_account_id()
  env     = "prod"
  user    = local.user
  vpc     = dependency.vpc.outputs.id
})
"#,
        expect![[r#"
            account = unknown: only AWS knows it, and tfcond opens no connection
            before = unknown: it comes from sops_decrypt_file, and tfcond decrypts nothing
            env = "prod"
            user = unknown: it comes from run_cmd, which tfcond never runs
            vpc = unknown: it comes from dependency.vpc
            others: it comes from sops_decrypt_file, and tfcond decrypts nothing
        "#]],
    );
}

#[test]
fn an_unknown_key_spoils_only_the_entries_before_it() {
    check(
        r#"
#- a/u/terragrunt.hcl
inputs = { a = 1, (get_env("KEY")) = 2, b = 3 }
"#,
        expect![[r#"
            a = unknown: the environment variable KEY is not set
            b = 3
            others: the environment variable KEY is not set
        "#]],
    );
}

#[test]
fn a_deep_merge_with_an_unknown_keeps_what_is_certain() {
    check(
        r#"
#- root.hcl
inputs = jsondecode(run_cmd("x"))
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
inputs = { tags = { b = 2 }, zones = ["b"], size = null }
"#,
        expect![[r#"
            size = null
            tags = unknown: it comes from run_cmd, which tfcond never runs
            zones = unknown: it comes from run_cmd, which tfcond never runs
            others: it comes from run_cmd, which tfcond never runs
        "#]],
    );
}

#[test]
fn the_environment_is_withheld_and_a_default_is_a_guess() {
    check(
        r#"
#- a/u/terragrunt.hcl
inputs = {
  real    = "x-${get_env("REAL", "d")}"
  guess   = upper(get_env("STAGE", "dev"))
  unset   = get_env("UNSET")
  literal = 1
}
"#,
        expect![[r#"
            guess = "DEV" (if STAGE is unset)
            literal = 1
            real = (sensitive value)
            unset = unknown: the environment variable UNSET is not set
        "#]],
    );
    check(
        r#"
#- a/u/terragrunt.hcl
inputs = { text = file(get_env("KEY_FILE", "none.pem")) }
"#,
        expect![[r#"
            a/u/terragrunt.hcl:1 `get_env("KEY_FILE", "none.pem")` evaluation-error (doubted): Invalid function argument | The "path" argument of file is invalid: there is no file at "none.pem". | This rests on the default of an environment variable that is not set.
            text = unknown: terragrunt.hcl has an error (if KEY_FILE is unset)
        "#]],
    );
}

#[test]
fn a_feature_is_its_nearest_default() {
    check(
        r#"
#- root.hcl
feature "a" { default = 1 }
feature "b" { default = 1 }
inputs = { in_root = feature.b.value }
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
feature "b" { default = 2 }
inputs = { a = feature.a.value, b = feature.b.value }
"#,
        expect![[r#"
            a = 1
            b = 2
            in_root = 1
        "#]],
    );
}

#[test]
fn json_is_read_too() {
    check(
        r#"
#- root.hcl
locals { team = "core" }
inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 1, kept = true }
#- a/u/terragrunt.hcl.json
{
  "include": { "path": "${find_in_parent_folders(\"root.hcl\")}" },
  "locals": { "n": 2 },
  "inputs": { "size": "${local.n + 1}" }
}
"#,
        expect![[r#"
            kept = true
            size = 3
            tags = { a = 1, b = 1 }
            zones = ["a"]
        "#]],
    );
}

#[test]
fn an_include_in_json_may_have_a_label() {
    check(
        r#"
#- root.hcl
locals { a = 1 }
#- a/u/terragrunt.hcl.json
{
  "include": { "root": { "path": "../../root.hcl", "expose": true } },
  "inputs": { "a": "${include.root.locals.a}" }
}
"#,
        expect![[r#"
            a = 1
        "#]],
    );
}

#[test]
fn a_var_file_may_have_any_name() {
    check(
        r#"
#- a/u/vars.json
{ "locals": "${literal}" }
#- a/u/terragrunt.hcl
inputs = jsondecode(read_tfvars_file("vars.json"))
"#,
        expect![[r#"
            locals = "$${literal}"
        "#]],
    );
}

#[test]
fn an_encrypted_file_is_unknown() {
    check(
        "#- a/secrets.hcl\n\0GITCRYPT\0{=\n\
         #- a/u/terragrunt.hcl\ninputs = { a = read_terragrunt_config(\"../secrets.hcl\").locals.a }",
        expect![[r#"
            a = unknown: secrets.hcl is encrypted
        "#]],
    );
}

#[test]
fn values_come_from_the_file_beside_the_unit() {
    check(
        r#"
#- a/u/terragrunt.values.hcl
a = 1
#- a/u/terragrunt.hcl
inputs = { a = values.a, b = try(values.b, 2) }
"#,
        expect![[r#"
            a = 1
            b = 2
        "#]],
    );
}

#[test]
fn a_unit_for_stacks_to_copy_is_not_faulted_where_it_stands() {
    check(
        r#"
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
inputs = { a = values.a }
"#,
        expect![[r#"
            a = unknown: no stack gives this file its values
            others: terragrunt.hcl has an error
        "#]],
    );
}

#[test]
fn a_scenario_feeds_get_env_in_the_open() {
    let snapshot = snapshot("#- a/u/terragrunt.hcl\ninputs = { a = get_env(\"REAL\", \"d\") }");
    let env = Env::new(BTreeMap::from([("REAL".into(), "prod".into())]));
    let unit = Unit::read(&snapshot.reader(), &Folder::new("/repo/a/u"), &env);
    assert_eq!(show_inputs(&unit), "a = \"prod\"\n");
}

#[test]
fn units_share_an_included_file_and_see_it_change() {
    let include = "include { path = find_in_parent_folders(\"root.hcl\") }\n";
    let mut system =
        system(&format!("#- a/u/terragrunt.hcl\n{include}#- a/v/terragrunt.hcl\n{include}"));
    system.write("/repo/root.hcl", "inputs = { a = 1 }");
    let before = Snapshot::new(Arc::new(system.clone()), [PathBuf::from(TOP)].into());
    let other = Unit::read(&before.reader(), &Folder::new("/repo/a/v"), &Env::default());
    assert!(Arc::ptr_eq(&unit(&before).files[1], &other.files[1]));

    system.write("/repo/root.hcl", "inputs = { a = 2 }");
    let changes = Changes { edited: vec!["/repo/root.hcl".into()], rearranged: false };
    assert_eq!(show_inputs(&unit(&before.after(Arc::new(system), &changes))), "a = 2\n");
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let inputs = r#"{ a = file("/etc/key"), b = read_terragrunt_config("/etc/key.hcl").locals }"#;
    let files = "#- /etc/key\nsecret\n#- /etc/key.hcl\nlocals { a = 1 }";
    check(
        &format!("#- a/u/terragrunt.hcl\ninputs = {inputs}\n{files}"),
        expect![[r#"
        a = unknown: it reads a path outside the repository
        b = unknown: it reads a path outside the repository
    "#]],
    );
}
