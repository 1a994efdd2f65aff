//! Var files, laid out as teams do.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;

use super::{check, check_scenarios};
use crate::Changes;
use crate::fixture::Fixture;

const BACKEND: &str = "terraform {\n  backend \"s3\" {}\n}";

const PORT: &str = r#"variable "port" {
  validation {
    condition     = var.port > 1024
    error_message = "Too low."
  }
}"#;

/// A root with a backend and these required variables.
fn root(dir: &str, variables: &[&str]) -> String {
    let variables = variables.iter().map(|name| format!("variable {name:?} {{}}\n"));
    format!("\n#- {dir}/main.tf\n{BACKEND}\n{}", String::from_iter(variables))
}

/// A var file that sets each of `names` to 1.
fn file(path: &str, names: &[&str]) -> String {
    format!("\n#- {path}\n{}", String::from_iter(names.iter().map(|it| format!("{it} = 1\n"))))
}

fn repository(parts: &[String]) -> String {
    format!("locals {{}}{}", parts.concat())
}

#[test]
fn beside_and_above_the_root() {
    check_scenarios(
        &repository(&[
            root("a/infra", &["port"]),
            file("a/envs/prod.tfvars", &["port"]),
            root("b/infra", &["port"]),
            file("b/dev.tfvars", &["port"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn named_for_the_stack_over_the_common_file() {
    check_scenarios(
        &repository(&[
            root("stacks/api", &["region", "size"]),
            root("stacks/web-app", &["region", "size"]),
            file("vars/global.tfvars", &["region", "owner"]),
            file("vars/prod/common.tfvars", &["region"]),
            file("vars/prod/api.tfvars", &["size"]),
            file("vars/prod/web_app.tfvars", &["size"]),
            file("vars/dev/api/terraform.tfvars", &["size"]),
            file("vars/staging-web-app.tfvars", &["size"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn a_common_file_stands_alone_where_nothing_goes_over_it() {
    check_scenarios(
        &repository(&[
            root("api", &["region", "size"]),
            root("dns", &["region"]),
            file("common.tfvars", &["region"]),
            file("api/prod.tfvars", &["size"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn one_file_serves_several_roots() {
    let fixture = repository(&[
        root("parts/app", &["region", "size"]),
        root("parts/net", &["region", "cidr"]),
        root("parts/other", &["zone"]),
        file("envs/prod.tfvars", &["region", "size", "cidr", "colour"]),
    ]);
    check_scenarios(&fixture, expect![[""]]);
    check(&fixture, expect![[""]]);
}

#[test]
fn a_file_for_all_roots_goes_under_a_roots_own_of_that_name() {
    check_scenarios(
        &repository(&[
            root("app", &["region", "size"]),
            root("net", &["region"]),
            file("envs/prod.tfvars", &["region"]),
            file("app/prod.tfvars", &["size"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn a_folder_with_only_a_backend_is_an_environment() {
    let fixture = repository(&[
        root("app", &["region", "size"]),
        root("app/env/dev", &[]),
        file("app/env/dev/terraform.tfvars", &["region", "size"]),
        file("app/env/prod/terraform.tfvars", &["region", "size"]),
        file("app/env/prod/backend.tfvars", &["region"]),
        file("backends/prod.tfvars", &["bucket", "key", "region"]),
    ]);
    check_scenarios(&fixture, expect![[""]]);
    check(&fixture, expect![[""]]);
}

#[test]
fn files_that_set_different_things_go_together() {
    check_scenarios(
        &repository(&[
            root("app", &["books", "shelves", "token"]),
            file("app/demo/books.tfvars", &["books"]),
            file("app/demo/shelves.tfvars", &["shelves"]),
            file("app/envs/dev.tfvars", &["books"]),
            file("app/envs/prod.tfvars", &["shelves"]),
            file("app/envs/prod-secrets.tfvars", &["token"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn a_bad_value_is_an_error_in_whichever_part_holds_it() {
    check(
        &format!("{PORT}\nvariable \"zone\" {{}}\n#- a.tfvars\nport = 80\n#- b.tfvars\nzone = 1"),
        expect![[""]],
    );
}

#[test]
fn a_called_module_or_a_library_is_not_the_root() {
    let fixture = format!(
        "locals {{}}
#- live/main.tf\n{BACKEND}\nvariable \"port\" {{}}\nmodule \"web\" {{\n  source = \"../web\"\n  port = var.port\n}}
#- web/main.tf\n{PORT}
#- modules/paint/main.tf\nvariable \"colour\" {{}}
#- envs/web.tfvars\nport = 80
#- envs/paint.tfvars\ncolour = 1"
    );
    check_scenarios(&fixture, expect![[""]]);
    check(&fixture, expect![[""]]);
}

#[test]
fn a_file_goes_to_the_root_of_its_environment() {
    check_scenarios(
        &repository(&[
            root("live/dev/vpc", &["cidr"]),
            root("live/prod/vpc", &["cidr"]),
            file("vars/production/vpc.tfvars", &["cidr"]),
            file("tests/cases/small.tfvars", &["cidr"]),
        ]),
        expect![[""]],
    );
}

#[test]
fn named_for_a_workspace() {
    check_scenarios(
        r#"variable "size" {}
locals {
  limits = { blue = 1 }
  name   = terraform.workspace
}
#- envs/blue.tfvars
size = 1
#- envs/green.tfvars
size = 1
#- workspaces/red.tfvars
size = 1
#- other/main.tf
variable "size" {}
#- other/workspaces/red.tfvars
size = 1"#,
        expect![[""]],
    );
}

#[test]
fn what_is_not_read_is_reported_once_where_it_is() {
    check(
        r#"variable "size" { default = 1 }
#- old/terraform.tfvars
colour = 1
#- a/b/c/d/e/prod.tfvars
colour = 1
#- stack/app.tfcomponent.hcl
component "app" {}
#- stack/prod.tfdeploy.hcl
deployment "prod" {}
#- atmos.yaml
base_path: "."
#- mate/terramate.tm.hcl
terramate {}
#- mate/web/stack.tm.hcl
stack {}
#- unit/terragrunt.hcl
inputs = {}"#,
        expect![[""]],
    );
}

#[test]
fn an_edit_of_a_value_leaves_other_roots_judged() {
    let Fixture { mut system, analysis, .. } = Fixture::new(&repository(&[
        root("stacks/api", &["size"]),
        root("stacks/web", &["size"]),
        file("vars/api.tfvars", &["size"]),
        file("vars/web.tfvars", &["size"]),
    ]));
    let (edited, api) = (Path::new("/project/vars/api.tfvars"), Path::new("/project/stacks/api"));
    assert_eq!(analysis.root_of(edited).unwrap(), api);
    let (api, web) = (analysis.judge(api), analysis.judge("/project/stacks/web".as_ref()));
    assert!(!web.reads(edited));

    system.write(edited, "size = 2");
    let changes = Changes { edited: vec![edited.to_owned()], rearranged: false };
    let analysis = analysis.after(Arc::new(system.clone()), &changes);
    assert!(!analysis.is_current(&api) && analysis.is_current(&web));

    // Once it declares no variable, it is no longer a root that takes the file.
    let module = Path::new("/project/stacks/api/main.tf");
    system.write(module, BACKEND);
    let changes = Changes { edited: vec![module.to_owned()], rearranged: false };
    assert!(!analysis.after(Arc::new(system), &changes).is_current(&web));
}
