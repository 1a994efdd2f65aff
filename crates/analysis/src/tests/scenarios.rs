//! Which sets of inputs are found, and what they give.

mod layouts;
mod patterns;

use std::path::Path;

use expect_test::{Expect, expect};

use super::{check, check_results};
use crate::Code;
use crate::fixture::{Fixture, settings};

#[test]
fn var_files_are_paired_only_when_their_names_fit() {
    check_results(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
variable "region" {
  validation {
    condition     = var.region != ""
    error_message = "No."
  }
}
#- envs/prod/eu.tfvars
size = 20
#- dev.tfvars.json
{"size": 2, "region": "x"}
#- backend.tfvars
bucket = "b"
key    = "k"
region = ""
#- other/main.tf
variable "size" {}
#- other/terraform.tfvars
size = 30
"#,
        expect![[r#"
            default var.size:3 pass
            default var.region:9 unknown Unknown, because var.region is given no value.
            dev.tfvars.json var.size:3 pass
            dev.tfvars.json var.region:9 pass
            envs/prod/eu.tfvars var.size:3 fail Size 20.
            envs/prod/eu.tfvars var.region:9 unknown Unknown, because var.region is given no value.
        "#]],
    );
}

#[test]
fn settings_add_layers_and_a_workspace() {
    check_results(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10 && terraform.workspace == "live"
    error_message = "No."
  }
}
variable "zone" {}
#- tfcond.toml
[[scenario]]
name = "live"
var_files = ["vars/common.tfvars", "vars/live.tfvars"]
workspace = "live"
#- vars/common.tfvars
size = 20
#- vars/live.tfvars
size = 5
"#,
        expect![[r#"
            default var.size:3 fail No.
            live var.size:3 pass
        "#]],
    );
}

#[test]
fn settings_change_severities_and_exclude() {
    check(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
#- terraform.tfvars
size = 20
extra = 1
#- tfcond.toml
exclude = ["old/"]
[severity]
validation-failed = "warning"
undeclared-input = "off"
#- old/main.tf
broken {
"#,
        expect![[r#"
            main.tf:4 echo validation-failed `var.size < 10`: Size 20.
            terraform.tfvars:1 warning validation-failed `20`: Size 20.
              var.size is 20, which is not < 10
        "#]],
    );
}

#[test]
fn mistakes_in_the_settings() {
    check(
        r#"
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
#- tfcond.toml
[[scenario]]
name = "a"
var_files = ["gone.tfvars"]
#- b/main.tf
locals {}
#- b/tfcond.toml
workspaces = "x"
"#,
        expect![[r#"
            b/tfcond.toml:1 error invalid-setting `workspaces`: No setting is named "workspaces"
              Did you mean "workspace"?
              fix: Change to workspace
            tfcond.toml:3 error invalid-setting `"gone.tfvars"`: There is no file at "gone.tfvars"
              The path starts from the folder of tfcond.toml.
        "#]],
    );
}

#[test]
fn a_failure_in_an_installed_module_is_shown_at_the_argument() {
    check(
        r#"
module "pool" {
  source = "acme/pool/cloud"
  size   = 20
}
module "absent" { source = "acme/absent/cloud" }
resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = module.absent.ready
      error_message = "No."
    }
  }
}
#- .terraform/modules/modules.json
{"Modules": [{"Key": "pool", "Source": "acme/pool/cloud", "Dir": ".terraform/modules/pool"}]}
#- .terraform/modules/pool/main.tf
variable "size" {
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Size ${var.size}."
  }
}
variable "name" {
  default = ""
  validation {
    condition     = var.name != ""
    error_message = "No."
  }
}
"#,
        expect![[r#"
            main.tf:1 error validation-failed `module "pool"`: No.
              var.name is ""
              For module.pool.
            main.tf:3 error validation-failed `20`: Size 20.
              var.size is 20, which is not < 10
              For module.pool.
            main.tf:5 hint module-not-installed `"acme/absent/cloud"`: The module acme/absent/cloud is not installed
              Its rules are not judged until tfcond fetch or terraform init installs it.
        "#]],
    );
}

#[test]
fn an_installed_module_counts_only_while_the_call_still_names_it() {
    let is_judged = |call: &str, installed: &str| {
        let fixture = format!(
            r#"
module "a" {{
  {call}
  newer = 1
}}
#- .terraform/modules/modules.json
{{"Modules": [{{"Key": "a", "Dir": ".terraform/modules/a", {installed}}}]}}
#- .terraform/modules/a/main.tf
locals {{}}"#
        );
        Fixture::new(&fixture).diagnostics().iter().any(|it| it.code == Code::UndeclaredInput)
    };
    let registry = r#""Source": "registry.example/acme/pool/cloud", "Version": "5.1.2""#;
    let versions = [
        ("5.1.2", true),
        ("~> 5.0", true),
        (">= 4, < 6, != 5.0.0", true),
        ("5.2.0", false),
        ("~> 5.0.0", false),
        ("~> 6.0", false),
    ];
    for (version, expected) in versions {
        let call = format!("source = \"Acme/pool/cloud\"\nversion = \"{version}\"");
        assert_eq!(is_judged(&call, registry), expected, "{version}");
    }
    let git = r#""Source": "git::https://example.com/acme/pool.git?depth=1&ref=fix%2Fv1.2""#;
    assert!(is_judged(r#"source = "example.com/acme/pool?ref=fix/v1.2&depth=1""#, git));
    assert!(!is_judged(r#"source = "example.com/acme/pool?ref=fix/v2.1""#, git));
    assert!(!is_judged(r#"source = "example.com/acme/pool?ref=fix/v.2&depth=1""#, git));
    assert!(!is_judged(r#"source = "example.com/acme/poo?ref=fix/v1.2&depth=1""#, git));
    assert!(!is_judged(r#"source = "example.com/acme/pool?depth=1""#, git));
}

#[test]
fn a_failure_deep_in_an_installed_module_is_shown_at_the_argument() {
    check(
        r#"
module "pool" {
  source = "acme/pool/cloud"
  name   = "a"
  size   = 3
}
#- .terraform/modules/modules.json
{"Modules": [{"Key": "pool", "Source": "acme/pool/cloud", "Dir": ".terraform/modules/pool"}]}
#- .terraform/modules/pool/main.tf
variable "name" {}
variable "size" {}
module "disks" {
  source = "./disks"
  number = var.size * 2
}
#- .terraform/modules/pool/disks/main.tf
variable "number" {
  validation {
    condition     = var.number < 5
    error_message = "Too many."
  }
}
"#,
        expect![[r#"
            main.tf:4 error validation-failed `3`: Too many.
              var.number is 6, which is not < 5
              For module.pool.module.disks.
        "#]],
    );
}

#[test]
fn a_scenario_with_many_instances_loses_nothing() {
    let fixture = crate::fixture::Fixture::new(
        r#"
module "pool" {
  source = "./pool"
  count  = 2200
  size   = count.index == 2100 ? "big" : count.index
}
#- pool/main.tf
variable "size" {
  type = number
  validation {
    condition     = var.size % 1000 != 3 && (var.size != 2150 || file("${path.module}/late.txt") == "")
    error_message = "Not ${var.size}."
  }
}
#- pool/late.txt
text
"#,
    );
    let judgement = fixture.judgements().remove(0);
    let unusual = judgement.results().filter(|it| it.status != crate::Status::Pass);
    let unusual: Vec<String> = unusual.map(|it| format!("{} {}", it.address, it.message)).collect();
    expect![[r#"
        [
            "module.pool[3].var.size Not 3.",
            "module.pool[1003].var.size Not 1003.",
            "module.pool[2003].var.size Not 2003.",
            "module.pool[2100].var.size Unknown, because the value given to var.size is not valid.",
            "module.pool[2150].var.size Not 2150.",
        ]
    "#]]
    .assert_debug_eq(&unusual);
    assert_eq!(judgement.results().count(), 2200);
    assert!(judgement.reads("/project/pool/late.txt".as_ref()));
    assert!(fixture.diagnostics().iter().any(|it| it.code == crate::Code::InvalidValue));
}

const PORT: &str = r#"
variable "port" {
  default = 8080
  validation {
    condition     = var.port > 1024
    error_message = "Too low."
  }
}
"#;

#[test]
fn a_var_file_that_cannot_be_loaded_is_reported() {
    let files = r#"#- a.tfvars
port: 80
#- b.tfvars.json
{"port": 80 "zone": "a"}
#- c.tfvars
port { number = 80 }
#- d.tfvars
{"data": "ENC[AES256_GCM,data:cG9ydA==]", "sops": {"mac": "ENC[AES256_GCM,data:bWFj]"}}
"#;
    check(
        &format!("{PORT}{files}"),
        expect![[r#"
            a.tfvars:1 error syntax-error `:`: Expected `=` or `{` here.
            b.tfvars.json:1 error syntax-error `"`: Expected a comma or `}` here.
            c.tfvars:1 error invalid-declaration `port`: A var file cannot hold blocks
              Set a variable with NAME = VALUE.
            d.tfvars:1 warning unreadable-source ``: This file is encrypted
              What it declares or sets is unknown. Decrypt it to have that judged.
        "#]],
    );
}

#[test]
fn a_scenario_outlives_a_missing_file_and_a_nearer_settings_file() {
    let files = r#"#- app/tfcond.toml
workspace = "live"
#- tfcond.toml
[[scenario]]
name = "low"
root = "app"
var_files = ["vars/gone.tfvars", "vars/low.tfvars"]
#- vars/low.tfvars
port = 80
"#;
    check(
        &format!("\n\n#- app/main.tf{PORT}{files}"),
        expect![[r#"
            app/main.tf:4 echo validation-failed `var.port > 1024`: Too low.
            tfcond.toml:4 error invalid-setting `"vars/gone.tfvars"`: There is no file at "vars/gone.tfvars"
              The path starts from the folder of tfcond.toml.
            vars/low.tfvars:1 error validation-failed `80`: Too low.
              var.port is 80, which is not > 1024
              In scenario low.
              In root module app.
        "#]],
    );
}

#[test]
fn cli_args_supply_inputs_to_the_modules_that_take_them() {
    let files = "#- low.tfvars\nport = 80\n#- other/main.tf\nvariable \"zone\" {}";
    let mut fixture = crate::fixture::Fixture::new(&format!("{PORT}{files}"));
    fixture
        .system
        .env
        .insert("TF_CLI_ARGS_plan".into(), "-input=false -var-file low.tfvars".into());
    fixture.system.env.insert("TF_CLI_ARGS".into(), "-var 'port=81'".into());
    fixture.analysis = crate::Analysis::new(
        std::sync::Arc::new(fixture.system.clone()),
        crate::fixture::settings(),
    );
    expect![[r#"
        main.tf:1 error validation-failed `variable "port"`: Too low.
          var.port is "81", which is not > 1024
          var.port is set by TF_CLI_ARGS.
        main.tf:4 echo validation-failed `var.port > 1024`: Too low.
    "#]]
    .assert_eq(&crate::fixture::render(&fixture.diagnostics()));
}

#[test]
fn a_source_is_made_from_constants() {
    let call = r#"
variable "kind" {
  default = "web"
  const   = true
}
module "service" {
  source = "./${var.kind}"
  port   = 80
}
#- web/main.tf"#;
    check(
        &format!("{call}{PORT}"),
        expect![[r#"
        main.tf:7 error validation-failed `80`: Too low.
          var.port is 80, which is not > 1024
          For module.service.
        web/main.tf:4 echo validation-failed `var.port > 1024`: Too low.
    "#]],
    );
}

/// Each scenario but a bare default one, with its root, how sure it is, its files and its workspace.
fn check_scenarios(fixture: &str, expected: Expect) {
    let relative = |path: &Path| settings().relative(path);
    let mut text = String::new();
    for judgement in Fixture::new(fixture).judgements() {
        for it in judgement.loaded.scenarios.iter().filter(|it| !it.is_default()) {
            let (root, files) = (relative(&judgement.root), it.files().map(|it| relative(it)));
            let files = files.collect::<Vec<_>>().join(" ");
            let workspace = it.workspace.as_ref().map(|name| format!(" in {name}"));
            let workspace = workspace.unwrap_or_default();
            text += &format!("{root}: {} = {files} ({:?}){workspace}\n", it.name, it.basis);
        }
    }
    expected.assert_eq(&text);
}
