//! Provider configurations that a test run, or a module call, fails to hand over.

use expect_test::expect;

use crate::tests::check;

const LISTS_EAST: &str = r#"terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.east] }
  }
}"#;

#[test]
fn a_listed_alias_is_needed_even_if_nothing_uses_it() {
    let runs = "#- a.tftest.hcl\nrun \"lacking\" {}\n\
        #- b.tftest.hcl\nmock_provider \"aws\" { alias = \"east\" }\nrun \"given\" {}";
    check(
        &format!("{LISTS_EAST}\n{runs}"),
        expect![[r#"
        a.tftest.hcl:1 error invalid-declaration `run "lacking"`: This run has no provider aws.east, which its module uses
          Add a mock_provider or provider block with that alias. If the run has providers, list it there too.
    "#]],
    );
}

#[test]
fn a_call_passes_what_its_module_takes() {
    let fixture = r#"
module "sound" {
  source    = "./lists"
  providers = { aws.east = aws }
}
module "lacking" { source = "./lists" }
module "other" {
  source    = "./lists"
  providers = { aws.east = google }
}
module "unlisted" { source = "./uses" }
module "twice" {
  source    = "./configures"
  providers = { aws = aws }
}
module "repeated" {
  source = "./configures"
  count  = 1
}
#- a.tftest.hcl
run "r" { command = plan }
#- uses/main.tf
resource "aws_vm" "a" { provider = aws.east }
#- configures/main.tf
provider "aws" { region = "r" }
#- lists/main.tf
"#;
    check(
        &format!("{fixture}{LISTS_EAST}"),
        expect![[r#"
        main.tf:5 error invalid-declaration `module "lacking"`: module.lacking is not passed aws.east, which it lists in configuration_aliases
          Pass it one, as in providers = { aws.east = aws }.
        main.tf:8 error invalid-declaration `google`: module.other is passed another provider than it requires
          There aws.east is hashicorp/aws, and here google is hashicorp/google.
        main.tf:10 error invalid-declaration `module "unlisted"`: module.unlisted is not passed aws.east, which it uses
          Pass it one, as in providers = { aws.east = aws }.
        main.tf:13 error invalid-declaration `aws`: module.twice configures aws itself
          Remove this entry, or the provider block in that module.
        main.tf:17 error invalid-declaration `count`: This module cannot be called with count
          It, or one that it calls, has its own provider "aws". Move that to the root module.
    "#]],
    );
}
