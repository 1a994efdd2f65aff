//! Var files, laid out as teams do.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;

use super::{check, check_scenarios};
use crate::fixture::Fixture;
use crate::{Changes, Severity};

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
        expect![[r#"
            a/infra: a/envs/prod.tfvars = a/envs/prod.tfvars (Found)
            b/infra: b/dev.tfvars = b/dev.tfvars (Found)
        "#]],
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
        expect![[r#"
            stacks/api: vars/dev/api/terraform.tfvars = vars/global.tfvars vars/dev/api/terraform.tfvars (Found)
            stacks/api: vars/prod/api.tfvars = vars/global.tfvars vars/prod/common.tfvars vars/prod/api.tfvars (Found)
            stacks/web-app: vars/prod/web_app.tfvars = vars/global.tfvars vars/prod/common.tfvars vars/prod/web_app.tfvars (Found)
            stacks/web-app: vars/staging-web-app.tfvars = vars/global.tfvars vars/staging-web-app.tfvars (Found)
        "#]],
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
        expect![[r#"
            api: api/prod.tfvars = common.tfvars api/prod.tfvars (Found)
            dns: common.tfvars = common.tfvars (Found)
        "#]],
    );
}

#[test]
fn a_near_miss_does_not_take_a_file_from_the_module_around_it() {
    check_scenarios(
        &repository(&[
            root("bucket", &["name", "create_alb"]),
            root("queue", &["name"]),
            file("queue/test/a.tfvars", &["name", "create_dlq"]),
            file("queue/test/b.tfvars", &["name", "create_alb"]),
        ]),
        expect![[r#"
            bucket: queue/test/b.tfvars = queue/test/b.tfvars (Found)
        "#]],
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
    check_scenarios(
        &fixture,
        expect![[r#"
        parts/app: envs/prod.tfvars = envs/prod.tfvars (Guessed)
        parts/net: envs/prod.tfvars = envs/prod.tfvars (Guessed)
    "#]],
    );
    check(
        &fixture,
        expect![[r#"
            envs/prod.tfvars:4 warning undeclared-input `colour`: None of the 2 roots that are given "colour" declares it
              In scenario envs/prod.tfvars.
              In root modules parts/app and parts/net.
        "#]],
    );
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
        expect![[r#"
            app: app/prod.tfvars = envs/prod.tfvars app/prod.tfvars (Guessed)
            net: envs/prod.tfvars = envs/prod.tfvars (Found)
        "#]],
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
    check_scenarios(
        &fixture,
        expect![[r#"
        app: app/env/dev/terraform.tfvars = app/env/dev/terraform.tfvars (Found)
        app: app/env/prod/terraform.tfvars = app/env/prod/terraform.tfvars (Found)
    "#]],
    );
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
        expect![[r#"
            app: app/demo/books.tfvars = app/demo/shelves.tfvars app/demo/books.tfvars (Guessed)
            app: app/demo/shelves.tfvars = app/demo/books.tfvars app/demo/shelves.tfvars (Guessed)
            app: app/envs/dev.tfvars = app/envs/dev.tfvars (Guessed)
            app: app/envs/prod-secrets.tfvars = app/envs/prod.tfvars app/envs/prod-secrets.tfvars (Guessed)
            app: app/envs/prod.tfvars = app/envs/prod-secrets.tfvars app/envs/prod.tfvars (Guessed)
        "#]],
    );
}

#[test]
fn a_bad_value_is_an_error_in_whichever_part_holds_it() {
    check(
        &format!("{PORT}\nvariable \"zone\" {{}}\n#- a.tfvars\nport = 80\n#- b.tfvars\nzone = 1"),
        expect![[r#"
            a.tfvars:1 error validation-failed `80`: Too low.
              var.port is 80, which is not > 1024
            main.tf:3 echo validation-failed `var.port > 1024`: Too low.
        "#]],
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
    check_scenarios(
        &fixture,
        expect![[r#"
        live: envs/web.tfvars = envs/web.tfvars (Found)
    "#]],
    );
    check(
        &fixture,
        expect![[r#"
        envs/paint.tfvars:1 hint var-file-unused ``: No root takes this var file
          Its values are not judged. List it under var_files of a [[scenario]] in tfcond.toml, or under exclude if nothing uses it.
        envs/web.tfvars:1 error validation-failed `80`: Too low.
          var.port is 80, which is not > 1024
          For module.web.
          In root module live.
        web/main.tf:3 echo validation-failed `var.port > 1024`: Too low.
    "#]],
    );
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
        expect![[r#"
            live/prod/vpc: vars/production/vpc.tfvars = vars/production/vpc.tfvars (Found)
        "#]],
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
        expect![[r#"
            .: envs/blue.tfvars = envs/blue.tfvars (Found) in blue
            .: envs/green.tfvars = envs/green.tfvars (Found)
            .: workspaces/red.tfvars = workspaces/red.tfvars (Found) in red
            other: other/workspaces/red.tfvars = other/workspaces/red.tfvars (Found)
        "#]],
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
        expect![[r#"
            a/b/c/d/e/prod.tfvars:1 hint var-file-unused ``: No root takes this var file
              Its values are not judged. List it under var_files of a [[scenario]] in tfcond.toml, or under exclude if nothing uses it.
            atmos.yaml:1 hint inputs-from-another-tool ``: The inputs that Atmos gives are not read
              To have a component judged, write its var file with `atmos terraform generate varfile`, and pass that with --var-file.
            mate/terramate.tm.hcl:1 hint inputs-from-another-tool ``: The inputs that Terramate gives are not read
              Run `terramate generate` first: the Terraform files and var files that it writes are judged. Give other inputs in a [[scenario]] of tfcond.toml.
            old/terraform.tfvars:1 hint var-file-unused ``: No root takes this var file
              Its values are not judged. List it under var_files of a [[scenario]] in tfcond.toml, or under exclude if nothing uses it.
            stack/prod.tfdeploy.hcl:1 hint inputs-from-another-tool ``: The inputs that Terraform Stacks gives are not read
              To have a deployment judged, give its component's inputs as the vars of a [[scenario]] in tfcond.toml.
        "#]],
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

fn errors(fixture: &str) -> usize {
    let diagnostics = Fixture::new(fixture).diagnostics();
    diagnostics.iter().filter(|it| it.severity == Severity::Error && !it.is_echo).count()
}

#[test]
fn a_name_or_two_tie_a_file_to_no_root_far_away() {
    check_scenarios(
        &repository(&[
            root("e2e/setup", &["prefix", "region", "owner", "zone"]),
            file("cases/project/no_prefix.tfvars", &["prefix"]),
            file("cases/project/full.tfvars", &["prefix", "region", "owner"]),
        ]),
        expect![[r#"
            e2e/setup: cases/project/full.tfvars = cases/project/full.tfvars (Found)
        "#]],
    );
}

#[test]
fn a_placeholder_is_unknown_and_a_mistake_is_an_error() {
    let errors_of = |name, value| errors(&format!("{PORT}\n#- {name}.tfvars\nport = {value}"));
    let placeholders = [
        "#{port}#",
        "[#{port}#]",
        "<your port>",
        "__PORT__",
        "\"${PORT}\"",
        "${PORT}",
        "$(port)",
        "$PORT",
        "@PORT@",
    ];
    for value in placeholders {
        assert_eq!(errors_of("prod", value), 0, "{value}");
    }
    assert_eq!(errors_of("prod.example", "PORT"), 0);
    for value in ["PORT", "http", "\"${var.x}\"", "${var.x}", "# <port>", "\"<port>\" 1"] {
        assert_ne!(errors_of("prod", value), 0, "{value}");
    }
    assert_eq!(
        errors(&format!("{PORT}\nvariable \"a\" {{}}\n#- prod.tfvars\na = <a>\nport = 80")),
        1
    );
}

#[test]
fn a_broken_file_that_no_root_takes_is_no_error() {
    assert_eq!(errors(&format!("{PORT}\n#- old.tfvars\ncolour = = 1")), 0);
}

#[test]
fn a_file_from_another_folder_of_choices_may_be_passed_too() {
    check_scenarios(
        &repository(&[
            root("app", &["zone", "region"]),
            file("app/envs/prod.tfvars", &["zone"]),
            file("app/regions/eu.tfvars", &["region"]),
        ]),
        expect![[r#"
            app: app/envs/prod.tfvars = app/envs/prod.tfvars (Guessed)
            app: app/regions/eu.tfvars = app/regions/eu.tfvars (Guessed)
        "#]],
    );
}

#[test]
fn one_environment_that_is_a_workspace_speaks_for_the_others() {
    let module = "variable \"size\" {}\nlocals {\n  is_small = contains([\"dev\", \"stg\"], terraform.workspace)\n}";
    let files =
        ["dev", "large", "prod", "staging"].map(|it| file(&format!("{it}.tfvars"), &["size"]));
    check_scenarios(
        &format!("{module}{}", files.concat()),
        expect![[r#"
            .: dev.tfvars = dev.tfvars (Found) in dev
            .: large.tfvars = large.tfvars (Found)
            .: prod.tfvars = prod.tfvars (Found) in prod
            .: staging.tfvars = staging.tfvars (Found)
        "#]],
    );
}

#[test]
fn one_value_that_copies_of_a_rule_refuse_is_one_error() {
    let roots = ["a", "b", "c"].map(|dir| format!("\n#- {dir}/main.tf\n{BACKEND}\n{PORT}"));
    assert_eq!(
        errors(&format!("locals {{}}{}\n#- envs/prod.tfvars\nport = 80", roots.concat())),
        1
    );
}
