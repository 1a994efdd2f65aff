use expect_test::expect;

use super::*;

#[track_caller]
fn check_settings(fixture: &str, expected: Expect) {
    let unit = unit(&snapshot(fixture));
    let mut text = show_problems(&unit.problems);
    if let Some(source) = &unit.source {
        writeln!(text, "source {} at {}", show(&source.value), place(&source.location())).unwrap();
    }
    for file in &unit.generated {
        let (path, contents) = (show(&file.path.value), show(&file.contents.value));
        let (if_exists, copied) = (file.if_exists, &file.copied_file);
        writeln!(text, "generate {path} = {contents}, {if_exists:?}, copies {copied:?}").unwrap();
    }
    for extra in &unit.extra_arguments {
        let arguments = show(&extra.arguments.as_ref().unwrap().value);
        writeln!(text, "arguments {}: {arguments}", extra.name).unwrap();
    }
    expected.assert_eq(&text);
}

#[test]
fn a_unit_overrides_blocks_by_name() {
    check_settings(
        r#"
#- common.tf
# common
#- root.hcl
terraform {
  source = "../root"
  extra_arguments "a" {
    commands  = get_terraform_commands_that_need_vars()
    arguments = ["root"]
  }
  extra_arguments "init" {
    commands  = ["init"]
    arguments = ["-upgrade"]
  }
}
generate "common" {
  path      = "common.tf"
  if_exists = "overwrite"
  contents  = file("common.tf")
}
generate "off" {
  path      = "off.tf"
  if_exists = "skip"
  contents  = ""
}
#- a/u/terragrunt.hcl
include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../own"
  extra_arguments "a" {
    commands  = ["plan"]
    arguments = ["own"]
  }
}
generate "off" {
  path      = "off.tf"
  if_exists = "skip"
  contents  = ""
  disable   = true
}
"#,
        expect![[r##"
            source "../own" at a/u/terragrunt.hcl:5 `"../own"`
            generate "common.tf" = "# common\n", Overwrite, copies Some("/repo/common.tf")
            arguments a: ["own"]
        "##]],
    );
}

#[test]
fn generate_may_be_taken_from_another_file() {
    check_settings(
        r#"
#- a/common.hcl
generate "g" {
  path      = "g.tf"
  if_exists = "error"
  contents  = "x${run_cmd("date")}"
}
#- a/u/terragrunt.hcl
generate = read_terragrunt_config("../common.hcl").generate
"#,
        expect![[r#"
            generate "g.tf" = unknown: it comes from run_cmd, which tfcond never runs, Error, copies None
        "#]],
    );
}
