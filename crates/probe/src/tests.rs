mod soundness;

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};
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
fn probed(text: &str) -> Vec<Diagnostic> {
    let root = load(text);
    let reports = crate::probe(&root, &|| false).unwrap();
    let diagnostics = crate::diagnostics(&root.module, reports, |_, _| false);
    diagnostics.into_iter().map(|(_, it)| it).sorted_by_key(|it| it.location.clone()).collect()
}

fn module(declaration: &str, condition: &str) -> String {
    let rule = format!("validation {{\ncondition = {condition}\nerror_message = \"No.\"\n}}");
    format!("variable \"x\" {{\n{}\n{rule}\n}}\n", declaration.replace("; ", "\n"))
}

/// The warnings for each declaration and condition, with the line that each fix leaves.
fn check(preamble: &str, cases: &[(&str, &str)], expected: Expect) {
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

const NUMBER: &str = "type = number; nullable = false";
const STRING: &str = "type = string; nullable = false";
const POOLS: &str = "type = map(object({ size = optional(number), tags = optional(list(string)), disk = optional(object({ kind = string })) }))";

#[test]
fn sound_rules_stay_quiet() {
    let cases = [
        ("type = string", "contains([\"a\", \"b\"], var.x)"),
        ("type = string", "var.x != null"),
        ("type = string; default = null", "var.x == null"),
        ("type = string; default = null", "var.x == null || length(var.x) > 0"),
        ("type = object({ a = optional(bool) })", "can(var.x.a)"),
        ("type = any", "length(merge(var.x, {})) > 0"),
        ("type = any", "try(var.x.a[0].b, 1) > 0"),
        ("type = map(string)", "try(var.x.anything, \"\") != \"a\""),
        (NUMBER, "var.x != 7919"),
        (NUMBER, "var.x < 1 || var.x > 1"),
        (NUMBER, "var.x > 1 && var.x < 2"),
        (STRING, "can(tonumber(var.x) > 0)"),
        (STRING, "var.x != \"\" && timecmp(plantimestamp(), \"2001-01-01T00:00:00Z\") > 0"),
        (STRING, "fileexists(var.x)"),
        (POOLS, "alltrue([for p in var.x : try(p.size, 1) == null ? true : p.size > 0])"),
    ];
    for (declaration, condition) in cases {
        assert_eq!(probed(&module(declaration, condition)), [], "{condition}");
    }
}

#[test]
fn impossible_paths_suggest_the_one_meant() {
    check(
        "",
        &[
            (POOLS, "alltrue([for p in values(var.x) : try(p.kind, \"\") != \"a\"])"),
            (
                POOLS,
                "alltrue([for p in var.x : try(p.disk.size > 1, true) && try(p.disk.size < 9, true)])",
            ),
            (POOLS, "alltrue([for p in var.x : lookup(p, \"sise\", 1) != 0])"),
            (POOLS, "can([for p in coalesce(var.x, {}) : p.disk[0].kind])"),
            ("type = list(object({ name = string }))", "can(var.x[*].nmae)"),
            ("type = set(string)", "try(var.x[0], \"\") != \"a\""),
        ],
        expect![[r#"
            == alltrue([for p in values(var.x) : try(p.kind, "") != "a"])
            impossible-path `p.kind`: p has no attribute "kind"
              fix: condition = alltrue([for p in values(var.x) : try(p.disk.kind, "") != "a"])
            == alltrue([for p in var.x : try(p.disk.size > 1, true) && try(p.disk.size < 9, true)])
            impossible-path `p.disk.size`: p.disk has no attribute "size"
              fix: condition = alltrue([for p in var.x : try(p.size > 1, true) && try(p.size < 9, true)])
            == alltrue([for p in var.x : lookup(p, "sise", 1) != 0])
            impossible-path `"sise"`: p has no attribute "sise"
              fix: condition = alltrue([for p in var.x : lookup(p, "size", 1) != 0])
            == can([for p in coalesce(var.x, {}) : p.disk[0].kind])
            impossible-path `p.disk[0]`: p.disk has no element 0
              fix: condition = can([for p in coalesce(var.x, {}) : p.disk.kind])
            == can(var.x[*].nmae)
            impossible-path `var.x[*].nmae`: var.x[*] has no attribute "nmae"
              fix: condition = can(var.x[*].name)
            == try(var.x[0], "") != "a"
            impossible-path `var.x[0]`: var.x has no element 0
        "#]],
    );
}

#[test]
fn fixed_results_are_proved() {
    check(
        "",
        &[
            (NUMBER, "can(var.x > 0)"),
            ("type = number", "can(var.x > 0)"),
            (STRING, "can(regexall(\"^a\", var.x))"),
            (NUMBER, "var.x >= 0 || var.x <= 10"),
            (NUMBER, "var.x > 10 && 5 > var.x"),
            (STRING, "var.x != \"a\" || var.x != \"b\""),
            (STRING, "length(var.x) >= 0"),
            (STRING, "var.x != null"),
            ("type = object({ a = optional(number, 1) })", "var.x == null || var.x.a != null"),
            (STRING, "contains([80, 443], var.x)"),
            (NUMBER, "var.x == \"1\""),
            ("type = set(string)", "var.x != []"),
            ("type = list(string)", "var.x == [\"a\"]"),
            ("type = string; default = null", "var.x == null || can(regex(\"(?=a)\", var.x))"),
            ("type = list(number)", "alltrue([for n in var.x : can(n > 0)])"),
        ],
        expect![[r#"
            == can(var.x > 0)
            condition-never-fails `can(var.x > 0)`: The condition never fails
              fix: condition = var.x > 0
            == can(var.x > 0)
            condition-never-fails `can(var.x > 0)`: The condition never fails, unless an input is null or empty
              fix: condition = var.x > 0
            == can(regexall("^a", var.x))
            condition-never-fails `can(regexall("^a", var.x))`: The condition never fails
              fix: condition = can(regex("^a", var.x))
            == var.x >= 0 || var.x <= 10
            condition-never-fails `var.x >= 0 || var.x <= 10`: The condition never fails
              fix: condition = var.x >= 0 && var.x <= 10
            == var.x > 10 && 5 > var.x
            condition-never-passes `var.x > 10 && 5 > var.x`: The condition never passes
              fix: condition = var.x > 10 || 5 > var.x
            == var.x != "a" || var.x != "b"
            condition-never-fails `var.x != "a" || var.x != "b"`: The condition never fails
              fix: condition = var.x != "a" && var.x != "b"
            == length(var.x) >= 0
            condition-never-fails `length(var.x) >= 0`: The condition never fails
            == var.x != null
            condition-never-fails `var.x != null`: The condition never fails
            == var.x == null || var.x.a != null
            condition-never-fails `var.x == null || var.x.a != null`: The condition never fails
            == contains([80, 443], var.x)
            condition-never-passes `contains([80, 443], var.x)`: The condition never passes
            == var.x == "1"
            condition-never-passes `var.x == "1"`: The condition never passes
              fix: condition = var.x == 1
            == var.x != []
            condition-never-fails `var.x != []`: The condition never fails
            == var.x == ["a"]
            condition-never-passes `var.x == ["a"]`: The condition never passes
              fix: condition = var.x == tolist(["a"])
            == var.x == null || can(regex("(?=a)", var.x))
            condition-never-passes `"(?=a)"`: The condition never passes, unless an input is null or empty
            == alltrue([for n in var.x : can(n > 0)])
            condition-never-fails `can(n > 0)`: The condition never fails, unless an input is null or empty
              fix: condition = alltrue([for n in var.x : (n > 0)])
        "#]],
    );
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
