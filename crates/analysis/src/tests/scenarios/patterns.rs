//! Patterns, `vars`, `env` and `unknown` in `tfcond.toml`.

use expect_test::{Expect, expect};

use super::{check, check_results, check_scenarios};

const STACK: &str = r#"variable "env" { default = "trial" }
variable "nodes" {
  default = 3
  validation {
    condition     = var.env != "live" || var.nodes >= 3
    error_message = "Too few."
  }
}"#;

fn monorepo(settings: &str) -> String {
    format!(
        "locals {{}}
#- stacks/api/main.tf\n{STACK}
#- stacks/web-app/main.tf\n{STACK}
#- vars/common.tfvars\nnodes = 3
#- vars/live-api.tfvars\nnodes = 4
#- vars/live-web-app.tfvars\nnodes = 2
#- vars/trial-api.tfvars\nnodes = 1
#- tfcond.toml\n{settings}"
    )
}

fn check_settings(settings: &str, expected: Expect) {
    check(&monorepo(settings), expected);
}

#[test]
fn an_entry_stands_for_each_combination_that_exists() {
    let settings = r#"[[scenario]]
name = "{env}"
root = "stacks/{stack}"
var_files = ["vars/common.tfvars", "vars/{env}-{stack}.tfvars"]
vars = { env = "{env}" }
workspace = "{stack}-{env}""#;
    check_scenarios(
        &monorepo(settings),
        expect![[r#"
        stacks/api: live = vars/common.tfvars vars/live-api.tfvars (Stated) in api-live
        stacks/api: trial = vars/common.tfvars vars/trial-api.tfvars (Stated) in api-trial
        stacks/web-app: live = vars/common.tfvars vars/live-web-app.tfvars (Stated) in web-app-live
    "#]],
    );
    check_settings(
        settings,
        expect![[r#"
            stacks/web-app/main.tf:5 echo validation-failed `var.env != "live" || var.nodes >= 3`: Too few.
            vars/live-web-app.tfvars:1 error validation-failed `2`: Too few.
              var.nodes is 2, which is not >= 3
              var.env is "live"
              In scenario live.
              In root module stacks/web-app.
        "#]],
    );
}

#[test]
fn a_pattern_does_not_stand_for_a_file_listed_with_it() {
    check_scenarios(
        r#"variable "size" {}
#- common.tfvars
size = 1
#- prod.tfvars
size = 2
#- tfcond.toml
[[scenario]]
name = "{env}"
var_files = ["common.tfvars", "{env}.tfvars"]"#,
        expect![[r#"
            .: prod = common.tfvars prod.tfvars (Stated)
        "#]],
    );
}

#[test]
fn mistakes_in_patterns_and_names() {
    check_settings(
        r#"exclude = ["legacy", "vars/**"]
[[scenario]]
name = "a"
root = "stack/{stack}"
[[scenario]]
name = "b"
root = "stacks/{stack}"
var_files = ["var/{stack}.tfvars"]
[[scenario]]
name = "{enw}"
root = "stacks/{stack}"
[[scenario]]
name = "d"
root = "stacks/{a}{b}"
[[scenario]]
name = "e"
root = "stacks/{stack}"
vars = { node = 3 }
unknown = ["nodes", "password"]"#,
        expect![[r#"
            tfcond.toml:1 warning unused-setting `"legacy"`: "legacy" excludes nothing
              No file or folder that would be checked matches it. A pattern starts from the folder of this file; begin it with **/ to match at any depth.
            tfcond.toml:4 error invalid-setting `"stack/{stack}"`: "stack/{stack}" matches no folder with Terraform files
              The path starts from the folder of tfcond.toml.
            tfcond.toml:8 error invalid-setting `"var/{stack}.tfvars"`: "var/{stack}.tfvars" matches no file that goes with the paths before it, as for stack = "api"
              The path starts from the folder of tfcond.toml.
            tfcond.toml:10 error invalid-setting `"{enw}"`: Nothing gives {enw} a value
              Use it in root or var_files too, or write {{enw}} for the text itself.
            tfcond.toml:14 error invalid-setting `"stacks/{a}{b}"`: Two names stand side by side
              Put some text between them, to show where the first ends.
            tfcond.toml:18 error undeclared-input `node`: None of the 2 roots that are given "node" declares it
              Did you mean "nodes"?
              In scenario e.
              In root modules stacks/api and stacks/web-app.
              fix: Change to nodes
            tfcond.toml:19 error undeclared-input `"password"`: None of the 2 roots that are given "password" declares it
              In scenario e.
              In root modules stacks/api and stacks/web-app.
        "#]],
    );
}

#[test]
fn two_combinations_cannot_have_one_name() {
    check(
        r#"variable "size" {}
#- a.tfvars
size = 1
#- b.tfvars
size = 2
#- tfcond.toml
[[scenario]]
name = "all"
var_files = ["{env}.tfvars"]"#,
        expect![[r#"
            tfcond.toml:2 error invalid-setting `"all"`: This root gets two scenarios named "all"
              One is for env = "a", and one for env = "b". Put {env} in the name.
        "#]],
    );
}

#[test]
fn braces_and_stars_in_paths_that_exist_are_plain_text() {
    check_scenarios(
        r#"locals {}
#- {app}/main.tf
variable "size" {}
#- web/main.tf
variable "size" {}
#- {env}[*].tfvars
size = 1
#- tfcond.toml
[[scenario]]
name = "{live}"
root = "{app}"
var_files = ["{env}[*].tfvars"]"#,
        expect![[r#"
            {app}: {live} = {env}[*].tfvars (Stated)
        "#]],
    );
}

const SHOWN: &str = r#"variable "a" {}
variable "b" {}
variable "c" { type = list(number) }
variable "d" { default = 1 }
check "values" {
  assert {
    condition     = var.a == ""
    error_message = "${var.a} ${var.b} ${jsonencode(var.c)}"
  }
  assert {
    condition     = var.d == 1
    error_message = "No."
  }
}
#- terraform.tfvars
a = "file"
b = "file""#;

#[test]
fn env_is_weaker_than_a_file_and_vars_are_stronger() {
    let settings = r#"[[scenario]]
name = "default"
env = { TF_VAR_a = "env", TF_VAR_c = "[1, 2]" }
vars = { b = "{{text}}" }
unknown = ["d"]"#;
    check_results(
        &format!("{SHOWN}\n#- tfcond.toml\n{settings}"),
        expect![[r#"
        default check.values:6 fail file {text} [1,2]
        default check.values:10 unknown Unknown, because tfcond.toml lists var.d as unknown.
    "#]],
    );
}

#[test]
fn a_failure_is_marked_on_the_value_in_the_settings() {
    check(
        r#"variable "size" {
  type = number
  validation {
    condition     = var.size < 10
    error_message = "Too big."
  }
}
variable "zones" { type = list(number) }
#- tfcond.toml
[[scenario]]
name = "a"
vars = { size = 20, zones = [1, "two"] }
[[scenario]]
name = "b"
env = { TF_VAR_size = "30", TF_VAR_zones = "[1," }"#,
        expect![[r#"
            main.tf:4 echo validation-failed `var.size < 10`: Too big.
            tfcond.toml:3 error validation-failed `20`: Too big.
              var.size is 20, which is not < 10
              In scenario a.
            tfcond.toml:3 error invalid-value `[1, "two"]`: Invalid value for var.zones
              var.zones[1]: a number is required, not the string "two".
              In scenario a.
            tfcond.toml:6 error validation-failed `"30"`: Too big.
              var.size is 30, which is not < 10
              In scenario b.
            tfcond.toml:6 error invalid-value `"[1,"`: Invalid value for var.zones
              What tfcond.toml gives is not a constant expression. This `[` has no closing `]`.
        "#]],
    );
}
