mod evidence;
mod misreadings;
mod soundness;
mod worth;

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use expect_test::Expect;
use itertools::Itertools;
use tfcond_model::{Diagnostic, MemorySystem, Root, Snapshot};

use crate::context::ModuleContext;
use crate::slice::Slice;

/// A line such as `#- main.tofu` starts a file; text before the first is `main.tf`.
pub(crate) fn with_root<T>(text: &str, ask: impl FnOnce(&Snapshot, Root) -> T) -> T {
    let (mut system, dir) = (MemorySystem::default(), Path::new("/project"));
    for file in format!("main.tf\n{text}").split("\n#- ") {
        let (name, contents) = file.split_once('\n').unwrap();
        system.write(dir.join(name), format!("{contents}\n"));
    }
    let snapshot = Snapshot::new(Arc::new(system), [dir.to_owned()].into());
    ask(&snapshot, Root::load(&snapshot.reader(), dir, &[], dir))
}

fn load(text: &str) -> Root {
    with_root(text, |_, root| root)
}

/// In the order of their places.
pub(crate) fn probed(text: &str) -> Vec<Diagnostic> {
    let root = load(text);
    let reports = crate::probe(&root, &|| false).unwrap();
    let diagnostics = crate::diagnostics(&root.module, reports, |_, _| false);
    diagnostics.into_iter().map(|(_, it)| it).sorted_by_key(|it| it.location.clone()).collect()
}

pub(crate) fn module(declaration: &str, condition: &str) -> String {
    let rule = format!("validation {{\ncondition = {condition}\nerror_message = \"No.\"\n}}");
    format!("variable \"x\" {{\n{}\n{rule}\n}}\n", declaration.replace("; ", "\n"))
}

/// The warnings for each declaration and condition, with the line that each fix leaves.
pub(crate) fn check(preamble: &str, cases: &[(&str, &str)], expected: Expect) {
    let mut text = String::new();
    for (declaration, condition) in cases {
        let source = format!("{preamble}\n{}", module(declaration, condition));
        let source = source.trim_start();
        writeln!(text, "== {condition}").unwrap();
        for it in probed(source) {
            writeln!(text, "{} `{}`: {}", it.code.name(), it.location.text(), it.summary).unwrap();
            it.witness.iter().for_each(|witness| writeln!(text, "  for {witness}").unwrap());
            for fix in &it.fixes {
                let mut fixed = source.to_owned();
                for edit in fix.edits.iter().rev() {
                    fixed.replace_range(
                        std::ops::Range::<usize>::from(edit.location.range),
                        &edit.text,
                    );
                }
                let line = fixed.lines().nth(fix.edits[0].location.line() - 1).unwrap();
                writeln!(text, "  fix: {line}").unwrap();
            }
        }
    }
    expected.assert_eq(&text);
}

pub(crate) const NUMBER: &str = "type = number; nullable = false";
pub(crate) const STRING: &str = "type = string; nullable = false";
pub(crate) const POOLS: &str = "type = map(object({ size = optional(number), tags = optional(list(string)), disk = optional(object({ kind = string })) }))";

#[test]
fn sound_rules_stay_quiet() {
    let cases = [
        ("type = string", "contains([\"a\", \"b\"], var.x)"),
        ("type = string", "var.x != null"),
        ("type = string; default = null", "var.x == null"),
        ("type = string; default = null", "var.x == null || length(var.x) > 0"),
        ("type = any", "length(merge(var.x, {})) > 0"),
        ("type = any", "try(var.x.a[0].b, 1) > 0"),
        ("type = map(string)", "try(var.x.anything, \"\") != \"a\""),
        (NUMBER, "var.x != 7919"),
        (NUMBER, "var.x < 1 || var.x > 1"),
        (NUMBER, "var.x > 1 && var.x < 2"),
        (STRING, "var.x != \"\" && timecmp(plantimestamp(), \"2001-01-01T00:00:00Z\") > 0"),
        (STRING, "fileexists(var.x)"),
        (POOLS, "alltrue([for p in var.x : try(p.size, 1) == null ? true : p.size > 0])"),
    ];
    for (declaration, condition) in cases {
        assert_eq!(probed(&module(declaration, condition)), [], "{condition}");
    }
}

#[test]
fn a_rule_that_only_moved_is_not_probed_again() {
    let rule = module("type = list(number); description = \"Sizes\"", "var.x[0] > 0");
    let key = |text: &str| {
        let root = load(text);
        let context = ModuleContext::new(&root.module, &root);
        Slice::new(&context, &root.module.rules[0], &[]).unwrap().key()
    };
    let moved = format!("locals {{ a = 1 }}\n{}", rule.replace("Sizes", "All the sizes"));
    assert_eq!(key(&rule), key(&moved));
    assert_ne!(key(&rule), key(&rule.replace("list(number)", "list(string)")));
}

#[test]
fn a_kept_report_moves_with_its_rule() {
    let rule = module("type = object({ size = optional(number) })", "var.x.size > 0");
    for (blank_lines, line) in [("", 4), ("\n\n", 6)] {
        let [crash] = &probed(&format!("{blank_lines}{rule}"))[..] else { panic!("one crash") };
        assert_eq!((crash.location.line(), crash.location.text()), (line, "var.x.size"));
        assert_eq!(crash.fixes[0].edits[0].location.range.start(), crash.location.range.start());
    }
}
