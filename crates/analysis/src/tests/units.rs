//! Terragrunt units as roots. What Terragrunt itself does with a unit is recorded in `tests/units`.

use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};
use itertools::Itertools;

use super::check;
use crate::fixture::{Fixture, ROOT, render};
use crate::{Changes, diagnostics};

const MODULE: &str = r#"
#- module/main.tf
variable "env" {
  type = string
  validation {
    condition     = contains(["dev", "prod"], var.env)
    error_message = "Unknown environment."
  }
}
variable "login" {
  type      = string
  default   = null
  sensitive = true
}
#- live/app/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../../module"
}
"#;

fn with_root(text: &str) -> String {
    format!("{MODULE}#- live/root.hcl\n{text}")
}

fn check_hover(root: &str, expected: Expect) {
    let fixture = Fixture::new(&with_root(root));
    fixture.judgements();
    let (file, offset) = fixture.cursor.unwrap();
    expected.assert_eq(&fixture.analysis.hover(&file, offset).unwrap().markdown);
}

#[test]
fn a_fix_changes_the_value_in_the_file_that_wrote_it() {
    check(
        &with_root("locals {\n  env = \"prd\"\n}\ninputs = { env = local.env }"),
        expect![[r#"
        live/root.hcl:2 error validation-failed `"prd"`: Unknown environment.
          var.env is "prd", which is not one of ["dev", "prod"]. Did you mean "prod"?
          In root module live/app.
          fix: Change to "prod"
        module/main.tf:4 echo validation-failed `contains(["dev", "prod"], var.env)`: Unknown environment.
    "#]],
    );
}

#[test]
fn a_failure_that_rests_on_the_default_of_get_env_is_a_warning() {
    let root = with_root(r#"inputs = { env = get_env("STAGE", "none") }"#);
    check(
        &root,
        expect![[r#"
        live/root.hcl:1 warning validation-failed `get_env("STAGE", "none")`: Unknown environment.
          var.env is "none", which is not one of ["dev", "prod"]
          This assumes that STAGE is not set. Set it, or give it under `env` in a [[scenario]] of tfcond.toml.
          In root module live/app.
        module/main.tf:4 echo validation-failed `contains(["dev", "prod"], var.env)`: Unknown environment.
    "#]],
    );
    let settings = "#- tfcond.toml\n[[scenario]]\nname = \"default\"\nroot = \"live/app\"\nenv = { STAGE = \"dev\" }";
    check(&format!("{root}\n{settings}"), expect![""]);
}

#[test]
fn a_shared_input_is_a_slip_only_if_no_unit_takes_it() {
    let other = r#"
#- live/other/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
#- live/other/main.tf
variable "NAME" {}"#;
    let root = with_root(r#"inputs = { envs = "dev" }"#) + other;
    check(&root.replace("NAME", "envs"), expect![""]);
    check(
        &root.replace("NAME", "env"),
        expect![[r#"
        live/root.hcl:1 warning undeclared-input `envs`: The module has no variable "envs"
          Terragrunt passes it, and Terraform ignores it. Did you mean "env"?
          fix: Change to env
    "#]],
    );
}

#[test]
fn unknown_generated_text_may_declare_anything() {
    let root = r#"generate "more" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = run_cmd("generator")
}
#- module/locals.tf
locals {
  region = var.region
}"#;
    check(&with_root(root), expect![""]);
    let bad = with_root(&format!("inputs = {{ env = \"test\" }}\n{root}"));
    assert!(render(&Fixture::new(&bad).diagnostics()).contains(r#"var.env is "test""#));
}

#[test]
fn the_environment_may_choose_between_a_release_and_the_working_copy() {
    let source =
        r#"get_env("STAGE") == "prod" ? "git::https://example.com/a.git" : "../../module""#;
    let files = with_root(r#"inputs = { env = "test" }"#);
    check(
        &files.replace("\"../../module\"", source),
        expect![[r#"
        live/root.hcl:1 error validation-failed `"test"`: Unknown environment.
          var.env is "test", which is not one of ["dev", "prod"]
          In root module live/app.
        module/main.tf:4 echo validation-failed `contains(["dev", "prod"], var.env)`: Unknown environment.
    "#]],
    );
}

#[test]
fn a_var_file_that_a_unit_passes_is_no_scenario_of_the_module() {
    let root = r#"terraform {
  extra_arguments "files" {
    commands           = ["plan"]
    required_var_files = [find_in_parent_folders("common.tfvars")]
  }
}
#- live/common.tfvars
env = "dev"
login = "a""#;
    let judgements = Fixture::new(&with_root(root)).judgements();
    let scenarios = judgements.iter().flat_map(|it| it.scenarios());
    assert_eq!(scenarios.map(|it| it.name).unique().collect_vec(), ["default"]);
    assert_eq!(render(&diagnostics(&judgements)), "");
}

#[test]
fn an_edit_of_an_included_file_changes_the_verdict() {
    let mut fixture = Fixture::new(&with_root(r#"inputs = { env = "dev" }"#));
    let path = Path::new(ROOT).join("live/root.hcl");
    for (env, failures) in [("dev", 0), ("abc", 1), ("prod", 0)] {
        fixture.system.write(&path, format!("inputs = {{ env = {env:?} }}"));
        let changes = Changes { edited: vec![path.clone()], rearranged: false };
        fixture.analysis = fixture.analysis.after(Arc::new(fixture.system.clone()), &changes);
        assert_eq!(fixture.diagnostics().iter().filter(|it| !it.is_echo).count(), failures);
    }
}

#[test]
fn hovers_show_values_origins_and_verdicts() {
    let locals = "locals {\n  env = \"dev\"\n  word = \"hunter2\"\n}\n";
    check_hover(
        &format!("{locals}inputs = {{ e$0nv = local.env }}"),
        expect![[r#"
        `var.env`: `string`

        ```hcl
        "dev"  # live/app · from live/root.hcl:2
        ```

        ---

        ✓ **pass** for `live/app`: `contains(["dev", "prod"], var.env)`"#]],
    );
    check_hover(
        &format!("{locals}inputs = {{ env = local.e$0nv }}"),
        expect![[r#"
        `local.env`: `string`

        ```hcl
        "dev"  # live/app · from live/root.hcl:2
        ```"#]],
    );
    check_hover(
        &format!("{locals}inputs = {{ login = local.wo$0rd }}"),
        expect![[r#"
        `(sensitive)`

        ```hcl
        (sensitive value)  # live/app · from live/root.hcl:3
        ```"#]],
    );
}

#[test]
fn allowed_values_are_offered() {
    let texts = [
        "inputs = {\n  env = $0\n}",
        "inputs = {\n  env = \"p$0\n}",
        "inputs = merge({}, { env = \"$0\" })",
        "locals {\n  stage = \"$0\"\n}\ninputs = { env = local.stage }",
    ];
    for text in texts {
        let fixture = Fixture::new(&with_root(text));
        fixture.judgements();
        let (file, offset) = fixture.cursor.unwrap();
        let items = fixture.analysis.complete_value(&file, offset).expect(text).items;
        assert_eq!(items.iter().map(|it| &it.text).join(" "), r#""dev" "prod""#, "{text}");
    }
}
