//! Each edit here changes something that decides a section's result, and none of its items.

use std::path::Path;
use std::sync::Arc;

use tfcond_model::Evaluation;

use super::incremental::everything;
use crate::fixture::{Fixture, ROOT, settings};
use crate::{Analysis, Changes, MemorySystem, Settings};

const ITEMS: &str = r#"
locals {
  items = { for i in range(40) : "key${i}" => "val${i}" }
}
"#;

const SHOW: &str = r#"
output "shown" {
  value = 1
  precondition {
    condition     = length(local.shown) < 0
    error_message = jsonencode(local.shown)
  }
}
"#;

const CHILD: &str = r#"
#- child/main.tf
variable "n" {
  type = number
  validation {
    condition     = var.n >= 0
    error_message = "Negative."
  }
}
output "n" { value = var.n }
"#;

#[test]
fn the_names_and_the_form_of_a_loop() {
    let shown = r#"locals { shown = [for k, v in local.items : upper(k)] }"#;
    check(&format!("{ITEMS}{shown}{SHOW}"), &[("for k, v", "for v, k")]);

    let as_value = r#"{ for v in local.items : upper(v) => v != "" }"#;
    let as_filter = r#"[ for v in local.items : upper(v) if v != "" ]"#;
    check(&format!("{ITEMS}locals {{ shown = {as_value} }}{SHOW}"), &[(as_value, as_filter)]);
}

#[test]
fn a_resource_that_no_round_reads() {
    let workspace = r#"
resource "aws_subnet" "a" { availability_zone = ["a"][1] }
locals {
  none = [for k, v in local.items : "${k}${aws_subnet.a.availability_zone}" if v == upper(v)]
}
resource "terraform_data" "a" {
  for_each = local.items
  input    = [for x in compact([]) : "${x}${each.key}${aws_subnet.a.availability_zone}"]
}
"#;
    check(&format!("{ITEMS}{workspace}"), &[("range(40)", "range(41)")]);
}

#[test]
fn an_argument_that_becomes_secret() {
    let workspace = r#"
module "a" {
  source = "./child"
  count  = 8
  n      = count.index + 7001
}
locals { shown = module.a[*].n }
output "first" {
  value     = module.a[0].n
  sensitive = false
}
"#;
    let edits = [("sensitive = false", "sensitive = true"), ("n      =", "m      =")];
    check(&format!("{workspace}{SHOW}{CHILD}"), &edits);
}

#[test]
fn the_same_block_in_two_instances() {
    let workspace = r#"
module "a" { source = "./pool" }
module "b" { source = "./pool" }
#- pool/main.tf
module "each" {
  source = "../child"
  count  = 8
  n      = count.index
}
"#;
    let shown = check(&format!("{workspace}{CHILD}"), &[("module \"b\"", "module \"c\"")]);
    assert!(shown.contains("module.c.module.each[7].var.n"), "{shown}");
}

#[test]
fn an_edit_never_makes_a_scenario_run_away() {
    let names = Vec::from_iter((0..40).map(|it| format!("\"n{it}_\""))).join(", ");
    let workspace = format!(
        "locals {{\n  names = [{names}]\n}}\nlocals {{\n  \
        all = [for it in local.names : \"${{it}}${{sum([for n in range(200) : n * 2])}}\"]\n}}\n"
    );
    let Fixture { mut system, mut analysis, .. } = Fixture::new(&workspace);
    // As a judgement would, these keep the sections from being swept out of the memo.
    let mut all_reads = Vec::new();
    for index in 0..40 {
        analysis = edit(&analysis, &mut system, &format!("\"n{index}_"), &format!("\"m{index}_"));
        let reader = analysis.snapshot.reader();
        let root = analysis.load(&reader, ROOT.as_ref());
        let evaluation = Evaluation::with_steps(&reader, &root, &root.scenarios[0], 10_000);
        let (has_run_away, reads) = reader.record(|| evaluation.judged(|it| it.has_run_away()));
        assert!(!has_run_away, "edit {index}");
        all_reads.push(reads);
    }
}

/// Holds the results after each replacement in `main.tf` to those of a cold start, and to those of
/// one that reuses no instance. Returns the last.
fn check(workspace: &str, edits: &[(&str, &str)]) -> String {
    let mut system = Fixture::new(workspace).system;
    let start = |system: &MemorySystem, list_values| {
        Analysis::new(Arc::new(system.clone()), Settings { list_values, ..settings() })
    };
    let diagnostics =
        |it: &Analysis| format!("{:#?}", crate::diagnostics(&[it.judge(ROOT.as_ref())]));
    let mut analysis = start(&system, false);
    // Loops are kept only from the first edit on.
    for (old, new) in [("", "\n")].iter().chain(edits) {
        analysis = edit(&analysis, &mut system, old, new);
        assert_eq!(everything(&analysis), everything(&start(&system, false)), "{new}");
        assert_eq!(diagnostics(&analysis), diagnostics(&start(&system, true)), "{new}");
    }
    everything(&analysis)
}

fn edit(analysis: &Analysis, system: &mut MemorySystem, old: &str, new: &str) -> Analysis {
    let path = Path::new(ROOT).join("main.tf");
    let text = String::from_utf8(system.files[&path].to_vec()).unwrap();
    assert!(text.contains(old), "{old}");
    system.write(&path, text.replacen(old, new, 1));
    analysis.after(Arc::new(system.clone()), &Changes { edited: vec![path], rearranged: false })
}
