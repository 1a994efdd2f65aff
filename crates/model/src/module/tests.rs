//! After any edits, a module that is made from its last version is the one that a cold start makes.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use crate::{Changes, Dialect, MemorySystem, Module, Snapshot};

const VARIABLES: &str = r#"variable "a" {
  type     = object({ n = optional(number, 1) })
  default  = {}
  nullable = false
  validation {
    condition     = var.a.n < local.b
    error_message = "Not ${var.b}."
  }
}
variable "b" {
  type      = list(string)
  default   = ["x"]
  sensitive = true
}
output "a" {
  value = module.a.out
  precondition {
    condition     = x_y.a[0].id != terraform.applying
    error_message = "No."
  }
}
"#;

const MAIN: &str = r#"locals {
  a = var.a.n + local.b
  b = length(var.b)
}
locals {
  c = x_y.b.id
}
resource "x_y" "a" {
  count = local.a
  name  = count.index
  dynamic "d" {
    for_each = var.b
    content { name = d.value }
  }
}
resource "x_y" "b" {
  name       = x_y.a[0].id
  depends_on = [module.b]
}
module "a" {
  source = "./m"
  in     = local.c
}
module "b" {
  source = "./m"
  in     = module.a.out
}
check "a" {
  data "x_y" "c" { name = local.a }
  assert {
    condition     = data.x_y.c.ok
    error_message = "No."
  }
}
"#;

const OVERRIDES: &str = r#"variable "b" {
  default = []
}
resource "x_y" "b" {
  count = var.a.n
}
"#;

#[test]
fn random_edits() {
    let dir = Path::new("/module");
    let all = [("variables.tf", VARIABLES), ("main.tf", MAIN), ("override.tf", OVERRIDES)];
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let files = if seed % 4 == 0 { &all[..] } else { &all[..2] };
        let mut system = MemorySystem::default();
        files.iter().for_each(|(name, text)| system.write(dir.join(name), text));
        let start = |system: &MemorySystem| Snapshot::new(Arc::new(system.clone()), [].into());
        let mut snapshot = start(&system);
        for step in 0..40 {
            let (name, original) = rng.choice(files).unwrap();
            let path = dir.join(name);
            let text = str::from_utf8(&system.files[&path]).unwrap();
            let text = if rng.bool() { edited(text, &mut rng) } else { edited(original, &mut rng) };
            system.write(&path, if rng.u8(..4) == 0 { *original } else { &text });
            let changes = Changes { edited: vec![path], rearranged: false };
            snapshot = snapshot.after(Arc::new(system.clone()), &changes);
            let [warm, cold] = [&snapshot, &start(&system)]
                .map(|it| describe(&it.reader().module(dir, Dialect::Terraform)));
            assert_eq!(warm, cold, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn an_edit_that_changes_no_reference_keeps_the_graph() {
    let (dir, mut system) = (Path::new("/module"), MemorySystem::default());
    let path = dir.join("variables.tf");
    system.write(dir.join("main.tf"), MAIN);
    system.write(&path, VARIABLES);
    let first = Snapshot::new(Arc::new(system.clone()), [].into());
    let reader = first.reader();
    let (before, _kept_from_sweep) = reader.record(|| reader.module(dir, Dialect::Terraform));
    system.write(&path, VARIABLES.replace("number, 1", "number, 20"));
    let second = first.after(Arc::new(system), &Changes { edited: vec![path], rearranged: false });
    let after = second.reader().module(dir, Dialect::Terraform);
    assert!(Arc::ptr_eq(&before.graph, &after.graph));
    assert_ne!(before.variables["a"].default, after.variables["a"].default);
}

fn edited(text: &str, rng: &mut Rng) -> String {
    const SWAPS: [(&str, &str); 10] = [
        (".a", ".b"),
        (".b", ".a"),
        (".b", ".c"),
        ("\"b\"", "\"c\""),
        ("var.", "local."),
        ("local.", "var."),
        ("count", "for_each"),
        ("string", "number"),
        (" = ", " "),
        ("}", ""),
    ];
    let mut lines = text.lines().map(str::to_owned).collect_vec();
    let (index, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    match rng.u8(..8) {
        0 if lines.len() > 1 => _ = lines.remove(index),
        1 => lines.insert(other, lines[index].clone()),
        2 => lines.swap(index, index.saturating_sub(1)),
        3 => lines.insert(index, String::new()),
        _ => {
            let swaps = SWAPS.iter().filter(|(old, _)| lines[index].contains(old)).collect_vec();
            if let Some((old, new)) = rng.choice(swaps) {
                lines[index] = lines[index].replacen(old, new, 1);
            }
        }
    }
    lines.join("\n") + "\n"
}

fn describe(module: &Module) -> String {
    let edges = module.graph.all_edges().collect_vec();
    let outputs = module.waits.output_reads.iter().map(|it| (it.call, &it.output)).collect_vec();
    let order = (edges, outputs, &module.call_order, module.may_cycle_through_calls);
    let mut text = format!("{:?}\n{:?}\n{order:?}\n", module.problems, module.features);
    writeln!(text, "{:?}", module.needs().collect_vec()).unwrap();
    for it in module.variables.values() {
        let places = [&it.type_attribute, &it.default_attribute];
        let places = places.map(|it| it.as_ref().map(|it| it.value_location()));
        let facts = (&it.constraint, &it.default, it.is_nullable, it.marks, it.may_be_secret);
        writeln!(text, "{:?} {places:?} {facts:?}", it.block.location()).unwrap();
    }
    for it in &module.rules {
        writeln!(text, "{:?}", (it.owner, &it.reads, &it.refusal, &it.correction, &it.cycle))
            .unwrap();
    }
    text
}
