//! An error is something that a real plan would hit.

use expect_test::{Expect, expect};

use crate::fixture::Fixture;

const BACKEND: &str = "terraform {\n  backend \"local\" {}\n}\n";
const KEY: &str = r#"
variable "key" {
  type    = string
  default = null
  validation {
    condition     = !var.encrypt || var.key != null
    error_message = "No key."
  }
}
"#;
const TEAM: &str = r#"
variable "team" {
  validation {
    condition     = can(regex("^[a-z]+$", var.team))
    error_message = "No team."
  }
}
"#;

fn check(parts: &[&str], expected: Expect) {
    let diagnostics = Fixture::new(&parts.concat()).diagnostics();
    let lines = diagnostics.iter().filter(|it| !it.is_echo).map(|it| {
        let file = it.location.file.path.strip_prefix(crate::fixture::ROOT).unwrap().display();
        format!("{} {} {file} `{}`\n", it.severity.name(), it.code.name(), it.location.text())
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn a_rule_that_fails_on_blanks_alone_is_a_hint_whatever_else_is_written() {
    let module = r#"
variable "env" {}
variable "contacts" { default = [] }
locals { all = { env = var.env, contacts = var.contacts } }
output "env" {
  value = var.env
  precondition {
    condition     = length(local.all.contacts) > 0
    error_message = "No."
  }
}
#- prod.tfvars
env = "prod"
"#;
    check(
        &[BACKEND, module],
        expect![[r#"
        hint precondition-failed main.tf `length(local.all.contacts) > 0`
    "#]],
    );
}

#[test]
fn a_written_value_that_makes_a_blank_matter_is_an_error() {
    let off = "variable \"encrypt\" { default = false }";
    check(
        &[KEY, off, "\n#- prod.tfvars\nencrypt = true"],
        expect![[r#"
        error validation-failed prod.tfvars `true`
    "#]],
    );
}

#[test]
fn a_default_makes_a_blank_matter_only_in_a_root_that_keeps_state() {
    let on = "variable \"encrypt\" { default = true }";
    check(
        &[KEY, on],
        expect![[r#"
        hint validation-failed main.tf `null`
    "#]],
    );
    check(
        &[BACKEND, KEY, on],
        expect![[r#"
        error validation-failed main.tf `null`
    "#]],
    );
}

#[test]
fn a_written_value_is_an_error_beside_a_blank_that_takes_no_part() {
    let module = r#"
variable "settings" { default = { port = 80, host = "" } }
variable "tags" { default = {} }
locals { all = { port = var.settings.port, tags = var.tags } }
output "port" {
  value = local.all.port
  precondition {
    condition     = local.all.port > 1024
    error_message = "No."
  }
}
"#;
    check(
        &[module],
        expect![[r#"
        error precondition-failed main.tf `local.all.port > 1024`
    "#]],
    );
}

#[test]
fn outside_rules_a_blank_makes_it_a_warning() {
    let module = r#"
variable "shelves" { default = {} }
variable "shelf" {}
locals { floor = var.shelves[var.shelf] }
#- terraform.tfvars
shelf = "north"
"#;
    check(
        &[BACKEND, module],
        expect![[r#"
        warning evaluation-error main.tf `[var.shelf]`
    "#]],
    );
}

#[test]
fn a_scenario_of_the_settings_is_as_strict_as_terraform() {
    let module = r#"
variable "encrypt" { default = true }
variable "password" {}
variable "token" {}
locals { digest = filesha256("dist/bundle.zip") }
#- tfcond.toml
[[scenario]]
name    = "prod"
unknown = ["token"]
"#;
    check(
        &[KEY, module],
        expect![[r#"
            error validation-failed main.tf `null`
            error missing-input main.tf `variable "password"`
            hint unreadable-source main.tf `digest`
            error evaluation-error main.tf `"dist/bundle.zip"`
        "#]],
    );
}

#[test]
fn placeholders_are_blanks() {
    check(
        &[TEAM, "#- terraform.tfvars\nteam = \"<your-team>\""],
        expect![[r#"
        hint validation-failed terraform.tfvars `"<your-team>"`
    "#]],
    );
    check(
        &[TEAM, "#- examples/a/b.tfvars\nteam = \"\""],
        expect![[r#"
        hint validation-failed examples/a/b.tfvars `""`
    "#]],
    );
    check(
        &[TEAM, "#- prod.tfvars\nteam = \"\""],
        expect![[r#"
        error validation-failed prod.tfvars `""`
    "#]],
    );
    let call = "module \"a\" {\n  source = \"./a\"\n  team   = \"CHANGE_ME\"\n}\n#- a/main.tf";
    check(
        &[call, TEAM],
        expect![[r#"
        hint validation-failed main.tf `"CHANGE_ME"`
    "#]],
    );
}

#[test]
fn the_default_scenario_gives_way_to_var_files() {
    let module = TEAM.replace("  validation", "  default = \"NONE\"\n  validation");
    check(&[&module, "#- prod.tfvars\nteam = \"a\""], expect![[""]]);
    let files = "#- terraform.tfvars\nteam = \"A\"\n#- prod.tfvars\nteam = \"a\"";
    check(
        &[&module, files],
        expect![[r#"
        warning validation-failed terraform.tfvars `"A"`
    "#]],
    );
}

#[test]
fn a_missing_file_is_an_error_unless_something_makes_it() {
    let module = r#"
locals {
  ignored   = file("secrets/key.pem")
  built     = filesha256("lambda.zip")
  copied    = file("settings.yaml")
  scripted  = file("people.json")
  misspelt  = file("setings.yaml.example")
  unignored = file("kept.key")
}
#- .gitignore
secrets/
*.key
!kept.key
#- settings.yaml.example
size: 1
#- Makefile
people.json:
	./download > people.json
"#;
    check(
        &[module],
        expect![[r#"
            hint unreadable-source main.tf `ignored`
            hint unreadable-source main.tf `built`
            hint unreadable-source main.tf `copied`
            hint unreadable-source main.tf `scripted`
            error evaluation-error main.tf `"setings.yaml.example"`
            error evaluation-error main.tf `"kept.key"`
        "#]],
    );
}

#[test]
fn a_called_module_is_not_blamed_for_what_only_a_root_has() {
    let module = r#"
#- modules/a/main.tf
variable "kind" { default = "a" }
locals {
  script = file("${path.root}/start.txt")
  size   = { b = 1 }[var.kind]
}
"#;
    check(
        &[module],
        expect![[r#"
        hint evaluation-error modules/a/main.tf `"${path.root}/start.txt"`
        warning evaluation-error modules/a/main.tf `[var.kind]`
    "#]],
    );
}

#[test]
fn fragments_are_no_module_until_one_is_called() {
    let pieces = "\n#- pieces/a.tf\nlocals { a = [var.owner, var.region] }\n";
    check(
        &["locals {}", pieces],
        expect![[r#"
        hint invalid-reference pieces/a.tf `var.owner`
    "#]],
    );
    check(
        &["module \"a\" { source = \"./pieces\" }", pieces],
        expect![[r#"
        error invalid-reference pieces/a.tf `var.owner`
        error invalid-reference pieces/a.tf `var.region`
    "#]],
    );
    check(
        &["locals {}\n#- app/a.tf\nlocals { a = var.owner }"],
        expect![[r#"
        error invalid-reference app/a.tf `var.owner`
    "#]],
    );
    check(
        &["locals {}\n#- snippets/a.tf\nlocals { a = var.owner }"],
        expect![[r#"
        hint invalid-reference snippets/a.tf `var.owner`
    "#]],
    );
}

#[test]
fn a_template_is_not_a_broken_file() {
    let template = "#- new.tfvars\n{% if team %}\nteam = \"{{ team }}\"\n{% endif %}";
    check(
        &[TEAM, template],
        expect![[r#"
        hint syntax-error new.tfvars `{`
        hint validation-failed new.tfvars `"{{ team }}"`
    "#]],
    );
    check(
        &[TEAM, "#- new.tfvars\nteam = \"{{ team }}\" a"],
        expect![[r#"
            error syntax-error new.tfvars `a`
        "#]],
    );
}

#[test]
fn a_crash_is_marked_on_each_element_that_causes_it() {
    let module = r#"
variable "sizes" {
  validation {
    condition     = alltrue([for size in var.sizes : tonumber(size) > 3])
    error_message = "No."
  }
}
#- terraform.tfvars
sizes = ["5", "large", "small"]
"#;
    check(
        &[module],
        expect![[r#"
        error condition-error terraform.tfvars `"large"`
        error condition-error terraform.tfvars `"small"`
    "#]],
    );
}

#[test]
fn a_version_file_that_the_root_refuses_is_out_of_date() {
    let module = "terraform { required_version = \">= 1.13\" }\n#- .terraform-version\n1.9.8";
    check(
        &[module],
        expect![[r#"
        warning invalid-declaration main.tf `">= 1.13"`
    "#]],
    );
}

#[test]
fn a_sample_or_a_fixture_sets_no_deployment_aside() {
    let files = "#- terraform.tfvars\nteam = \"A\"\n#- example.tfvars\nteam = \"a\"\n#- tests/fixtures/b.tfvars\nteam = \"b\"";
    check(
        &[TEAM, files],
        expect![[r#"
        error validation-failed terraform.tfvars `"A"`
    "#]],
    );
}

#[test]
fn a_default_beside_a_blank_is_nobodys_choice() {
    let module = r#"
variable "allowed" { default = ["dev", "prod"] }
variable "env" {
  default = ""
  validation {
    condition     = contains(var.allowed, var.env)
    error_message = "No."
  }
}
"#;
    check(
        &[BACKEND, module],
        expect![[r#"
        hint validation-failed main.tf `""`
    "#]],
    );
}

#[test]
fn what_is_encrypted_is_unknown() {
    let module = r#"
locals { size = yamldecode(file("secrets.yaml")).size + var.hidden }
#- secrets.yaml
size: ENC[AES256_GCM,data:a,type:int]
sops:
  mac: ENC[AES256_GCM,data:b]
#- secrets.tf
"#;
    check(
        &[module, "\0GITCRYPT\0?"],
        expect![[r#"
        hint unreadable-source main.tf `size`
        warning unreadable-source secrets.tf ``
    "#]],
    );
}

#[test]
fn what_is_vendored_or_generated_is_no_error() {
    let module = r#"
module "shared" { source = "./shared/vpc" }
module "dns" { source = "./modules/dns" }
output "id" { value = local.generated }
#- .gitmodules
[submodule "shared"]
  path = shared
#- Terrafile
dns:
  version: v1
#- .gitignore
locals.tf
#- build.sh
./generate > locals.tf
"#;
    check(
        &[module],
        expect![[r#"
        hint module-not-installed main.tf `"./shared/vpc"`
        hint module-not-installed main.tf `"./modules/dns"`
        warning invalid-reference main.tf `local.generated`
    "#]],
    );
}

#[test]
fn a_relative_path_in_a_called_module_starts_at_its_caller() {
    check(
        &[r#"
locals { own = file("missing.txt") }
#- tests/reader/main.tf
locals {
  relative = file("./tests/data.txt")
  beside   = file("${path.module}/data.txt")
}
#- tests/data.txt
"#],
        expect![[r#"
            error evaluation-error main.tf `"missing.txt"`
            hint evaluation-error tests/reader/main.tf `"./tests/data.txt"`
            error evaluation-error tests/reader/main.tf `"${path.module}/data.txt"`
        "#]],
    );
}

#[test]
fn a_variable_with_no_default_is_no_excuse() {
    check(
        &[r#"
locals {}
#- modules/net/main.tf
variable "net" { type = object({ id = string }) }
data "thing" "a" {
  zone = var.net.zone
  lifecycle {
    postcondition {
      condition     = self.zone != ""
      error_message = "No."
    }
  }
}
"#],
        expect![[r#"
            error evaluation-error modules/net/main.tf `.zone`
        "#]],
    );
}
