//! After any edits, the results are those of a cold start.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

use crate::fixture::{Fixture, ROOT, settings};
use crate::{Analysis, Changes, MemorySystem, Settings};

const WORKSPACE: &str = r#"
variable "size" {
  type    = number
  default = 4
  validation {
    condition     = var.size < local.limit
    error_message = "Size ${var.size}."
  }
}
locals {
  limit = 5
  apps  = { for name in fileset("apps", "*.yaml") : name => yamldecode(file("apps/${name}")) }
  extra = fileexists("extra.txt") ? length(file("extra.txt")) : 0
}
module "app" {
  source   = "./app"
  for_each = local.apps
  port     = each.value.port + local.extra
  size     = var.size
}
output "ports" {
  value = [for app in module.app : app.next]
  precondition {
    condition     = alltrue([for app in module.app : app.next < 90])
    error_message = "Too high."
  }
}
#- app/main.tf
variable "port" {
  type = number
  validation {
    condition     = var.port > 80
    error_message = "Port ${var.port}."
  }
}
variable "size" { default = 1 }
resource "terraform_data" "this" {
  count = var.size % 3
  input = var.port + count.index
  lifecycle {
    postcondition {
      condition     = self.input != 82 && trimspace(file("${path.module}/mode.txt")) != "3"
      error_message = "Taken."
    }
  }
}
output "next" { value = var.port + 1 }
#- app/mode.txt
1
#- apps/a.yaml
port: 81
#- apps/b.yaml
port: 85
#- envs/prod.tfvars
size = 2
#- tfcond.toml
workspace = "w1"
#- main.tftest.hcl
run "a" {
  variables { size = 1 }
  assert {
    condition     = output.ports[0] == 82
    error_message = "Other port."
  }
}
run "b" {
  command = plan
  variables { size = run.a.ports[0] - 80 }
  assert {
    condition     = length(output.ports) < 7
    error_message = "Too many."
  }
}
run "c" {
  command = plan
  variables { size = 8 }
  expect_failures = [var.size]
}
#- tests/other.tftest.hcl
variables { size = 0 }
override_module {
  target  = module.app
  outputs = { next = 85 }
}
run "d" {
  assert {
    condition     = output.ports[0] > 83
    error_message = "Too low."
  }
}
"#;

/// Its blocks and loops have enough items to be kept in sections. Each takes something from outside
/// the item in another way.
const REPEATED: &str = r#"
variable "token" {
  default   = "t1"
  sensitive = true
}
locals {
  items  = yamldecode(file("items.yaml"))
  quotas = jsondecode(file("quotas.json"))
  sizes  = { for k, v in local.items : "${k}-${v.size % 9}" => max(v.size, local.quotas.least) }
  names  = [for v in local.items : lower(v.peer) if abs(v.size) != 3]
  loads  = { for k, v in local.items : k => sum([for g in v.groups : local.quotas.of[g]]) }
  peers  = { for k, v in local.items : format("%s%d", k, 0) => try(local.items[v.peer].size, 4) }
  keyed  = { for k, v in local.items : replace(k, "n17", "n1${local.quotas.least}7") => v }
  shares = [for v in local.items : tostring(18 / (v.size - 9) + tonumber(file("base.txt")))]
}
module "first" {
  source   = "./item"
  for_each = local.keyed
  size     = each.value.size + lookup(local.quotas.of, each.value.groups[0], 1)
  options  = merge(local.quotas.options, { load = try(local.loads[each.key], 0) })
}
module "second" {
  source = "./item"
  count  = length(local.names)
  size   = try(module.first[local.names[count.index]].next, 2)
  label  = count.index == 5 ? var.token : "l${count.index}"
}
resource "terraform_data" "each" {
  for_each = local.items
  input    = [1, 2, 3, 4, 5, 6, 7, 8][each.value.size]
  lifecycle {
    precondition {
      condition     = contains(keys(local.items), each.value.peer) && local.peers["${each.key}0"] < 8
      error_message = "Peer ${each.value.peer}."
    }
    precondition {
      condition     = alltrue([for g in each.value.groups : local.quotas.of[g] < 7])
      error_message = "Groups."
    }
  }
}
output "all" {
  value = 1
  precondition {
    condition     = length(local.sizes) + length(local.shares) + sum(module.second[*].next) < 0
    error_message = "${jsonencode([local.sizes, local.shares, local.names, module.first])}"
  }
}
#- item/main.tf
variable "size" {
  type = number
  validation {
    condition     = var.size < 8
    error_message = "Size ${var.size}."
  }
}
variable "label" { default = "" }
variable "options" {
  type    = object({ load = optional(number, 0), mode1 = optional(string) })
  default = {}
}
output "next" { value = (var.size + var.options.load + length(var.label)) % 8 }
#- base.txt
1
#- quotas.json
{ "least": 2, "of": { "g0": 1, "g1": 2, "g2": 3 }, "options": { "mode1": "a" } }
#- items.yaml
"#;

const SPARE_NAMES: [&str; 6] =
    ["extra.txt", "apps/c.yaml", "terraform.tfvars", "app/more.tf", "override.tf", "envs/x.tfvars"];

#[test]
fn random_edits_creations_deletions_and_renames() {
    for seed in 0..60 {
        // Module instances are reused only where no values are listed, as in the editor.
        let settings = Settings { list_values: seed % 2 == 0, ..settings() };
        compare_after_changes(WORKSPACE, &settings, seed);
    }
}

#[test]
fn random_changes_around_many_instances() {
    let item = |n: usize| {
        format!("n{n}: {{size: {}, peer: n{}, groups: [g{}, g1]}}\n", n % 4, n / 2, n % 3)
    };
    for seed in 0..24 {
        // Only so many make sections of more than one.
        let count = if seed == 0 { 300 } else { 36 };
        let workspace = REPEATED.to_owned() + &String::from_iter((0..count).map(item));
        compare_after_changes(&workspace, &Settings { list_values: false, ..settings() }, seed);
    }
}

const INVENTORY: &str = r#"
variable "items" {
  type = map(object({ size = number, tags = optional(list(string), ["t"]) }))
  validation {
    condition     = alltrue([for it in var.items : it.size < 8])
    error_message = jsonencode(var.items)
  }
}
"#;

#[test]
fn random_changes_inside_one_large_input() {
    let items = (0..40).map(|n| format!("\"n{n}\": {{ \"size\": {}, \"tags\": [{n}] }}", n % 9));
    let items = Vec::from_iter(items).join(",\n");
    let var_files = [
        format!("#- terraform.tfvars\nitems = {{\n{items}\n}}\n"),
        format!("#- terraform.tfvars.json\n{{ \"items\": {{\n{items}\n}} }}\n"),
    ];
    for (seed, var_file) in (0..24).zip(var_files.iter().cycle()) {
        compare_after_changes(&format!("{INVENTORY}{var_file}"), &settings(), seed);
    }
}

fn compare_after_changes(workspace: &str, settings: &Settings, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut system = Fixture::new(workspace).system;
    let mut analysis = Analysis::new(Arc::new(system.clone()), settings.clone());
    for step in 0..25 {
        let changes = change(&mut system, &mut rng);
        analysis = analysis.after(Arc::new(system.clone()), &changes);
        // Some snapshots are passed over, as when the user types quickly.
        if rng.u8(..4) > 0 {
            let cold = Analysis::new(Arc::new(system.clone()), settings.clone());
            assert_eq!(everything(&analysis), everything(&cold), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn a_number_that_is_equal_but_prints_differently_counts_as_changed() {
    let rule = "variable \"n\" {\n validation {\n condition = var.n[0] > 0\n error_message = \"Not ${var.n[0]}.\"\n }\n}";
    let Fixture { mut system, mut analysis, .. } =
        Fixture::new(&format!("{rule}\n#- terraform.tfvars\nn = [1]"));
    let path = Path::new(ROOT).join("terraform.tfvars");
    for number in ["-2", "0", "-0"] {
        system.write(&path, format!("n = [{number}]"));
        analysis = analysis.after(
            Arc::new(system.clone()),
            &Changes { edited: vec![path.clone()], rearranged: false },
        );
        assert_eq!(
            analysis.judge(ROOT.as_ref()).results().next().unwrap().message,
            format!("Not {number}.")
        );
    }
}

fn change(system: &mut MemorySystem, rng: &mut Rng) -> Changes {
    let path: PathBuf = rng.choice(system.files.keys()).unwrap().clone();
    let mut bytes = system.files[&path].to_vec();
    let spare = Path::new(ROOT).join(rng.choice(SPARE_NAMES).unwrap());
    let digits: Vec<usize> =
        (0..bytes.len()).filter(|&index| bytes[index].is_ascii_digit()).collect();
    match (rng.u8(..20), rng.choice(digits)) {
        (action @ 0..3, _) => {
            if action != 0 && system.files.len() > 3 {
                system.files.remove(&path);
            }
            if action != 1 {
                system.write(spare, bytes);
            }
            return Changes { edited: Vec::new(), rearranged: true };
        }
        (3, _) if !bytes.is_empty() => _ = bytes.remove(rng.usize(..bytes.len())),
        (4.., Some(digit)) if rng.u8(..8) > 0 => bytes[digit] = rng.u8(b'0'..=b'9'),
        _ => bytes.insert(0, b'\n'),
    }
    system.write(&path, bytes);
    Changes { edited: vec![path], rearranged: false }
}

pub(super) fn everything(analysis: &Analysis) -> String {
    let judgements: Vec<_> =
        analysis.roots_under(ROOT.as_ref()).iter().map(|root| analysis.judge(root)).collect();
    let mut text = format!("{:#?}", crate::diagnostics(&judgements));
    for judgement in &judgements {
        for it in judgement.results() {
            text += &format!(
                "{} {} {:?} {:?} {} {:?}\n",
                it.scenario, it.address, it.rule, it.status, it.message, it.values
            );
        }
        for run in &judgement.runs {
            text += &format!("{} {:?} {:?} {:?}\n", run.name, run.location, run.status, run.reason);
        }
    }
    text
}
