use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use tfcond_model::{MemorySystem, Root, Snapshot, Status};

use super::TestFile;

const SIZE: &str = r#"
variable "size" {
  type    = number
  default = 2
  validation {
    condition     = var.size < 10
    error_message = "The size is below 10."
  }
}
"#;

/// A line such as `#- tests/a.tftest.hcl` starts a file; text before the first is `main.tf`.
fn system(text: &str) -> MemorySystem {
    let mut system = MemorySystem::default();
    for file in format!("main.tf\n{text}").split("\n#- ") {
        let (name, contents) = file.split_once('\n').unwrap();
        system.write(Path::new("/project").join(name), format!("{contents}\n"));
    }
    system
}

/// `covered` are the statuses that every rule has in the existing tests.
fn generate_in(system: MemorySystem, covered: &[Status]) -> Result<TestFile, String> {
    let dir = Path::new("/project");
    let snapshot = Snapshot::new(Arc::new(system), [dir.to_owned()].into());
    let reader = snapshot.reader();
    let root = Root::load(&reader, dir, &[], dir).with_test_runs(&reader, dir);
    TestFile::generate(&reader, &root, |_, status| covered.contains(&status))
}

fn generate(text: &str) -> Result<TestFile, String> {
    generate_in(system(text), &[])
}

/// What comes before the runs, for a module that has `SIZE` too.
fn preamble(system: MemorySystem) -> String {
    let text = generate_in(system, &[]).unwrap().text;
    text.split_once("\n\n").unwrap().1.split_once("\n# The size").unwrap().0.to_owned()
}

fn with_size(text: &str) -> MemorySystem {
    system(&format!("{SIZE}{text}"))
}

#[test]
fn a_test_file_names_what_it_could_not_cover() {
    let file = generate(&SIZE.replace("< 10", "< 10 || var.size > 0")).unwrap();
    assert_eq!((file.runs, file.missing_runs.len()), (1, 1));
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        # The size is below 10.
        run "accepts_size" {
          command = plan

          variables {
            size = 1
          }
        }

        # Found no failing run for var.size: var.size < 10 || var.size > 0
    "##]]
    .assert_eq(&file.text);
}

#[test]
fn only_what_the_tests_lack_is_written() {
    let file = generate_in(system(SIZE), &[Status::Pass]).unwrap();
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        # The size is below 10.
        run "rejects_size" {
          command = plan

          variables {
            size = 11
          }

          expect_failures = [var.size]
        }
    "##]]
    .assert_eq(&file.text);
    let file = generate_in(system(SIZE), &[Status::Pass, Status::Fail]).unwrap();
    assert!(file.runs == 0 && file.summary("a").starts_with("Nothing to write"));
}

#[test]
fn inputs_take_the_form_of_the_arguments_that_they_reach() {
    let file = generate(
        r#"
variable "network" { type = object({ range = string, subnets = list(string) }) }
variable "logs" { type = string }
variable "key" {
  type    = string
  default = null
  validation {
    condition     = var.key == null ? true : startswith(var.key, "arn:aws:kms:")
    error_message = "Not a key."
  }
}
variable "key_vault_id" { type = string }
resource "azurerm_role_assignment" "this" { scope = var.key_vault_id }
resource "aws_vpc" "this" { cidr_block = var.network.range }
resource "aws_lb" "this" { subnets = var.network.subnets }
resource "azurerm_monitor_diagnostic_setting" "this" { log_analytics_workspace_id = var.logs }
"#,
    );
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        mock_provider "aws" {}

        mock_provider "azurerm" {}

        variables {
          key_vault_id = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example/providers/Microsoft.KeyVault/vaults/example"
          logs         = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example/providers/Microsoft.OperationalInsights/workspaces/example"
          network = {
            range   = "10.0.0.0/16"
            subnets = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef2"]
          }
        }

        # Not a key.
        run "rejects_key" {
          command = plan

          variables {
            key = "invalid"
          }

          expect_failures = [var.key]
        }

        # Not a key.
        run "accepts_key" {
          command = plan

          variables {
            key = "arn:aws:kms:us-east-1:123456789012:key/11111111-1111-4111-8111-111111111111"
          }
        }
    "##]].assert_eq(&file.unwrap().text);
}

#[test]
fn the_smallest_example_gives_the_shared_inputs() {
    let text = r#"
variable "tier" { type = string }
variable "group" { type = object({ name = string, role_arn = string }) }
variable "retries" { default = 1 }
resource "aws_thing" "this" { tier = var.tier }
#- examples/a-complete/main.tf
module "it" {
  source = "../.."
  tier   = "Premium"
  group  = { name = "the-longest-name-of-all", role_arn = "arn:aws:iam::1:role/admin" }
  size    = 7
  retries = 4
}
#- examples/basic/main.tf
variable "tier" {}
resource "aws_iam_role" "this" { name = "web" }
module "it" {
  source  = "acme/thing/aws"
  tier    = var.tier
  group   = { name = aws_iam_role.this.name, role_arn = aws_iam_role.this.arn }
  retries = 3
}
#- examples/basic/terraform.tfvars
tier = "Basic"
"#;
    expect![[r#"
        mock_provider "aws" {}

        variables {
          group = {
            name     = "web"
            role_arn = "arn:aws:iam::1:role/admin"
          }
          tier = "Basic"
        }
    "#]]
    .assert_eq(&preamble(with_size(text)));
}

#[test]
fn existing_tests_lend_their_inputs_and_mocks() {
    let text = r#"
variable "tier" { type = string }
data "aws_partition" "this" {}
data "aws_region" "this" {}
data "aws_vpc" "this" {}
locals { all = [data.aws_partition.this.partition, data.aws_region.this.name, data.aws_vpc.this.id] }
#- tests/own.tftest.hcl
mock_provider "aws" {
  source = "./tests/mocks"
  mock_data "aws_partition" { defaults = { partition = "aws-cn" } }
}
variables { tier = "Gold" }
run "plain" { command = plan }
#- tests/mocks/aws.tfmock.hcl
mock_data "aws_vpc" { defaults = { id = "vpc-1" } }
"#;
    expect![[r#"
        mock_provider "aws" {
          source = "./tests/mocks"

          mock_data "aws_partition" {
            defaults = { partition = "aws-cn" }
          }

          mock_data "aws_region" {
            defaults = { name = "us-east-1" }
          }
        }

        variables {
          tier = "Gold"
        }
    "#]]
    .assert_eq(&preamble(with_size(text)));
}

#[test]
fn data_sources_get_what_is_read_of_them() {
    let text = r#"
data "aws_availability_zones" "all" {}
data "aws_iam_policy_document" "trust" { count = 1 }
data "aws_eks_cluster" "this" { name = "main" }
data "terraform_remote_state" "network" { backend = "s3" }
locals {
  zones   = slice(data.aws_availability_zones.all.names, 0, 3)
  policy  = [for it in data.aws_iam_policy_document.trust : it.json]
  issuer  = data.aws_eks_cluster.this.identity[0].oidc[0].issuer
  cluster = [data.aws_eks_cluster.this.name, data.aws_eks_cluster.this.status]
  subnet  = data.terraform_remote_state.network.outputs.subnet_ids
}
"#;
    expect![[r#"
        mock_provider "aws" {
          mock_data "aws_availability_zones" {
            defaults = {
              names = ["us-east-1a", "us-east-1b", "us-east-1c"]
            }
          }

          mock_data "aws_eks_cluster" {
            defaults = {
              identity = [
                {
                  oidc = [
                    { issuer = "https://example.com" },
                  ]
                },
              ]
            }
          }

          mock_data "aws_iam_policy_document" {
            defaults = { json = "{\"Version\":\"2012-10-17\",\"Statement\":[]}" }
          }
        }

        override_data {
          target = data.terraform_remote_state.network
          values = {
            outputs = {
              subnet_ids = [
                "subnet-0123456789abcdef0",
                "subnet-0123456789abcdef2",
                "subnet-0123456789abcdef3",
              ]
            }
          }
        }
    "#]]
    .assert_eq(&preamble(with_size(text)));
}

#[test]
fn a_schema_says_what_can_be_mocked_and_what_is_secret() {
    let mut system = with_size(
        r#"
variable "phrase" { type = string }
data "aws_thing" "this" {}
resource "aws_store" "this" {
  content = var.phrase
  reads   = [data.aws_thing.this.labels[0], data.aws_thing.this.region, data.aws_thing.this.owner[0].arn]
}
#- examples/basic/main.tf
module "it" {
  source = "../.."
  phrase = "hunter2"
}
"#,
    );
    let schemas = r#"{
        "resource_schemas": {"aws_store": {"block": {"attributes": {
            "content": {"type": "string", "required": true, "sensitive": true},
            "reads": {"type": ["list", "string"], "optional": true}}}}},
        "data_source_schemas": {"aws_thing": {"block": {"attributes": {
            "labels": {"type": ["list", "string"], "computed": true},
            "owner": {"type": ["list", ["object", {"arn": "string", "age": "number"}]], "computed": true},
            "region": {"type": "string", "optional": true}}}}}}"#;
    system.add_schemas("hashicorp/aws", "6.0.0", schemas);
    expect![[r#"
        mock_provider "aws" {
          mock_data "aws_thing" {
            defaults = {
              labels = ["example", "example2", "example3"]
              owner = [
                {
                  age = null
                  arn = "arn:aws:iam::123456789012:role/example"
                },
              ]
            }
          }
        }

        variables {
          phrase = "example"
        }
    "#]]
    .assert_eq(&preamble(system));
}

#[test]
fn no_secret_is_copied() {
    let text = r#"
variable "pin" {
  type      = string
  sensitive = true
  default   = "hunter1"
  validation {
    condition     = length(var.pin) > 3
    error_message = "Too short."
  }
}
variable "label" { type = string }
variable "admin" { type = object({ user = string, password = string }) }
variable "environment" { type = list(object({ name = string, value = string })) }
variable "database" { type = string }
variable "connection" { type = string }
variable "passed_on" { type = string }
variable "marked" { type = string }
locals { hidden = sensitive(var.passed_on) }
data "aws_ssm_parameter" "this" {}
#- examples/basic/main.tf
variable "code" { sensitive = true }
module "it" {
  source      = "acme/thing/aws"
  pin         = "hunter2"
  label       = "from-hunter2"
  admin       = { user = "alice", password = "hunter3" }
  environment = [{ name = "API_TOKEN", value = "hunter4" }]
  database    = "postgres://root:hunter5@db/main"
  connection  = "Server=db;Password=hunter6"
  passed_on   = "hunter7"
  marked      = var.code
}
#- examples/basic/terraform.tfvars
code = "hunter8"
#- tests/own.tftest.hcl
mock_provider "aws" {
  mock_data "aws_ssm_parameter" { defaults = { value = "hunter9" } }
}
run "plain" { command = plan }
"#;
    let file = generate(text).unwrap();
    assert_eq!(file.runs, 2, "{}", file.text);
    assert!(file.text.contains("alice") && !file.text.contains("hunter"), "{}", file.text);
}

#[test]
fn aliases_and_the_providers_of_called_modules_are_mocked() {
    let text = r#"
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.east] }
  }
}
module "child" { source = "./child" }
#- child/main.tf
resource "google_storage_bucket" "this" {}
ephemeral "random_password" "this" { length = 8 }
"#;
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        mock_provider "aws" {}

        mock_provider "aws" {
          alias = "east"
        }

        mock_provider "google" {}

        # The size is below 10.
        run "rejects_size" {
          command = plan

          providers = {
            aws      = aws
            aws.east = aws.east
            google   = google
          }

          variables {
            size = 11
          }

          expect_failures = [var.size]
        }
    "##]]
    .assert_eq(&generate_in(with_size(text), &[Status::Pass]).unwrap().text);
}

#[test]
fn no_file_is_written_that_would_need_credentials() {
    let refusal = |text| generate_in(with_size(text), &[]).err().unwrap();
    let call = |child: &str| {
        format!("module \"child\" {{ source = \"./child\" }}\n#- child/main.tf\n{child}")
    };
    let foreign =
        "terraform {\nrequired_providers {\nhcloud = { source = \"hetznercloud/hcloud\" }\n}\n}";
    expect!["Terraform cannot mock ephemeral.aws_ssm_parameter.key, so the tests would need real credentials for aws"].assert_eq(&refusal("ephemeral \"aws_ssm_parameter\" \"key\" {}"));
    let [configured, foreign] = ["provider \"aws\" { region = \"us-east-1\" }", foreign].map(call);
    expect!["module.child configures the provider aws itself, so no mock reaches it and the tests would use real credentials; move its provider block to the caller"].assert_eq(&refusal(&configured));
    expect!["only module.child requires the provider hetznercloud/hcloud, so no test file can mock it; add it to this module's required_providers"].assert_eq(&refusal(&foreign));
}

#[test]
fn inputs_that_must_agree_are_spoilt_to_make_a_rule_fail() {
    let text = r#"
variable "pools" { type = map(string) }
variable "route" {
  type = object({ pool = string, digest = string })
  validation {
    condition     = sha1(var.route.digest) == "11f6ad8ec52a2984abaafd7c3b516503785c2072" ? contains(keys(var.pools), var.route.pool) : true
    error_message = "No such pool."
  }
}
#- examples/basic/main.tf
module "it" {
  source = "../.."
  pools  = { web = "large" }
  route  = { pool = "web", digest = "x" }
}
"#;
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        variables {
          pools = { web = "large" }
          route = {
            digest = "x"
            pool   = "web"
          }
        }

        run "accepts_the_base_inputs" {
          command = plan
        }

        # No such pool.
        run "rejects_route" {
          command = plan

          variables {
            pools = {}
          }

          expect_failures = [var.route]
        }
    "##]]
    .assert_eq(&generate(text).unwrap().text);
}

#[test]
fn a_failing_run_breaks_only_its_own_rule() {
    let text = r#"
variable "disk" {
  type = object({ image = optional(string), caching = optional(string, "None") })
  validation {
    condition     = sha1(coalesce(var.disk.image, "-")) == "11f6ad8ec52a2984abaafd7c3b516503785c2072"
    error_message = "No such image."
  }
  validation {
    condition     = contains(["None", "ReadOnly"], var.disk.caching)
    error_message = "No such caching."
  }
}
#- examples/basic/main.tf
module "it" {
  source = "../.."
  disk   = { image = "x" }
}
"#;
    let text = generate_in(system(text), &[Status::Pass]).unwrap().text;
    expect![[r#"
        run "rejects_disk_2" {
          command = plan

          variables {
            disk = {
              caching = "invalid"
              image   = "x"
            }
          }

          expect_failures = [var.disk]
        }
    "#]]
    .assert_eq(text.split_once("# No such caching.\n").unwrap().1);
}

#[test]
fn a_rule_is_left_to_the_base_inputs_if_a_provider_may_refuse_all_others() {
    let text = r#"
variable "pool" {
  type    = object({ spare = optional(number) })
  default = null
  validation {
    condition     = var.pool == null ? true : var.pool.spare != null
    error_message = "A pool has spares."
  }
}
"#;
    let accepting = |text: &str| generate_in(system(text), &[Status::Fail]).unwrap().text;
    assert!(accepting(text).contains("run \"accepts_pool\""));
    let used = format!("{text}resource \"aws_pool\" \"this\" {{ spare = try(var.pool.spare, 0) }}");
    assert!(accepting(&used).ends_with("run \"accepts_the_base_inputs\" {\n  command = plan\n}\n"));
}

#[test]
fn a_default_of_null_that_the_module_cannot_take_is_replaced() {
    let text = r#"
variable "groups" {
  type    = map(string)
  default = null
}
locals { names = [for it in var.groups : it] }
"#;
    assert_eq!(preamble(with_size(text)), "variables {\n  groups = {}\n}\n");
}

#[test]
fn what_stands_in_the_way_is_named() {
    let file = generate_in(with_size("locals { code = file(\"absent.zip\") }"), &[]).unwrap();
    expect!["no inputs were found with which the module plans (main.tf:10: A file is not at hand); mend that, or add an example or a test that gets past it, and generate again"].assert_eq(&file.warnings.join("\n"));
}
