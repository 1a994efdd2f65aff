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

const SPARE_NAMES: [&str; 6] =
    ["extra.txt", "apps/c.yaml", "terraform.tfvars", "app/more.tf", "override.tf", "envs/x.tfvars"];

#[test]
fn random_edits_creations_deletions_and_renames() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        // Module instances are reused only where no values are listed, as in the editor.
        let settings = Settings { list_values: seed % 2 == 0, ..settings() };
        let mut system = Fixture::new(WORKSPACE).system;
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

fn everything(analysis: &Analysis) -> String {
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
