mod lifecycle;
mod soundness;

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, ROOT, render, settings};
use crate::{Analysis, Diagnostic, Settings, Severity};

fn probing(text: &str) -> Fixture {
    let fixture = Fixture::new(text);
    let system = Arc::new(fixture.system.clone());
    Fixture { analysis: Analysis::new(system, Settings { probe: true, ..settings() }), ..fixture }
}

fn probed(analysis: &Analysis) -> Vec<Diagnostic> {
    let judgement = analysis.judge(Path::new(ROOT));
    analysis.probe(&judgement, &|| false);
    crate::diagnostics(&[judgement])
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
        let diagnostics = probed(&probing(source).analysis);
        for it in diagnostics.iter().filter(|it| it.severity == Severity::Warning) {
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

fn check_module(fixture: &str, expected: Expect) {
    expected.assert_eq(&render(&probed(&probing(fixture).analysis)));
}

const NUMBER: &str = "type = number; nullable = false";
const STRING: &str = "type = string; nullable = false";
const POOLS: &str = "type = map(object({ size = optional(number), tags = optional(list(string)), disk = optional(object({ kind = string })) }))";

#[test]
fn crashes_have_a_plain_witness_and_a_guard() {
    check(
        "",
        &[
            (POOLS, "alltrue([for p in var.x : p.size > 0 && p.size < 9])"),
            (POOLS, "alltrue([for p in var.x : p.disk == null || p.size > 0])"),
            (POOLS, "alltrue([for p in var.x : p.disk.kind != \"\"])"),
            (POOLS, "alltrue(flatten([for p in var.x : [for t in p.tags : t != \"\"]]))"),
            (POOLS, "anytrue([for p in var.x : p.size > 0])"),
            ("type = list(number)", "var.x[0] > 0"),
            (STRING, "startswith(var.x, \"v\") ? tonumber(substr(var.x, 1, -1)) > 0 : true"),
            (NUMBER, "var.x == 4242 ? [][0] : true"),
            ("type = string", "anytrue([var.x == null, length(var.x) > 0])"),
        ],
        expect![[r#"
            == alltrue([for p in var.x : p.size > 0 && p.size < 9])
            condition-can-crash `p.size`: The condition can crash
              for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : p.size == null ? true : p.size > 0 && p.size < 9])
            == alltrue([for p in var.x : p.disk == null || p.size > 0])
            condition-can-crash `p.size`: The condition can crash
              for {"x":{"a":{"disk":{"kind":"a"}}}}
              fix: condition = alltrue([for p in var.x : p.disk == null || (p.size == null ? true : p.size > 0)])
            == alltrue([for p in var.x : p.disk.kind != ""])
            condition-can-crash `.kind`: The condition can crash
              for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : p.disk == null ? true : p.disk.kind != ""])
            == alltrue(flatten([for p in var.x : [for t in p.tags : t != ""]]))
            condition-can-crash `p.tags`: The condition can crash
              for {"x":{"a":{}}}
              fix: condition = alltrue(flatten([for p in var.x : p.tags == null ? [] : [for t in p.tags : t != ""]]))
            == anytrue([for p in var.x : p.size > 0])
            condition-can-crash `p.size`: The condition can crash
              for {"x":{"a":{}}}
            == var.x[0] > 0
            condition-can-crash `[0]`: The condition can crash
              for {"x":[]}
            == startswith(var.x, "v") ? tonumber(substr(var.x, 1, -1)) > 0 : true
            condition-can-crash `substr(var.x, 1, -1)`: The condition can crash
              for {"x":"v"}
            == var.x == 4242 ? [][0] : true
            condition-can-crash `[0]`: The condition can crash
              for {"x":4242}
            == anytrue([var.x == null, length(var.x) > 0])
            condition-can-crash `var.x`: The condition can crash
              for {"x":null}
              fix: condition = var.x == null ? true : anytrue([var.x == null, length(var.x) > 0])
        "#]],
    );
}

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
        let mut diagnostics = probed(&probing(&module(declaration, condition)).analysis);
        diagnostics.retain(|it| it.severity == Severity::Warning);
        assert_eq!(render(&diagnostics), "", "{condition}");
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
fn features_need_their_releases() {
    let cases = [
        ("type = number; default = null", "var.x == null || var.x > 0"),
        ("type = list(number)", "var.x != null && length(var.x) > 0 && var.x[0] > 0"),
        (NUMBER, "var.x < 0 || var.x > 9"),
        (STRING, "strcontains(var.x, path.module)"),
    ];
    check(
        "terraform { required_version = \"~> 1.3, < 1.15\" }",
        &cases,
        expect![[r#"
        == var.x == null || var.x > 0
        requires-newer-version `var.x`: A guard by || or && needs Terraform 1.12, but required_version allows 1.3.0
          for {"x":null}
          fix: condition = var.x == null ? true : var.x > 0
          fix: terraform { required_version = "~> 1.12, < 1.15" }
        == var.x != null && length(var.x) > 0 && var.x[0] > 0
        requires-newer-version `[0]`: A guard by || or && needs Terraform 1.12, but required_version allows 1.3.0
          for {"x":[]}
          fix: condition = var.x != null ? length(var.x) > 0 ? var.x[0] > 0 : false : false
          fix: terraform { required_version = "~> 1.12, < 1.15" }
        == var.x < 0 || var.x > 9
        == strcontains(var.x, path.module)
        requires-newer-version `strcontains`: The function strcontains needs Terraform 1.5, but required_version allows 1.3.0
          fix: terraform { required_version = "~> 1.5, < 1.15" }
        requires-newer-version `path.module`: A validation that reads more than its own variable needs Terraform 1.9, but required_version allows 1.3.0
          fix: terraform { required_version = "~> 1.9, < 1.15" }
    "#]],
    );
    let quiet = || {
        expect![[r#"
        == var.x == null || var.x > 0
    "#]]
    };
    check("terraform { required_version = \">= 1.12.0\" }", &cases[..1], quiet());
    check("terraform { required_version = \"< 2.0\" }", &cases[..1], quiet());
    check(
        "terraform { required_version = \">= 1.10\" }\n#- main.tofu\nterraform { required_version = \">= 1.10\" }",
        &cases[..1],
        quiet(),
    );
}

#[test]
fn a_null_is_plausible_where_the_module_tests_for_one() {
    let rule = module("type = string", "length(var.x) > 0");
    check_module(
        &format!("{rule}locals {{ enabled = var.x != null }}"),
        expect![[r#"
        main.tf:4 warning condition-can-crash `var.x`: The condition can crash
          Invalid function argument: The "value" argument of length is invalid: it must not be null.
          This input shows it:
            x = null
          fix: Allow var.x to be null
    "#]],
    );
}

#[test]
fn any_kind_of_value_is_plausible_where_the_module_tests_the_kind() {
    let rule = module("type = any", "length(keys(var.x)) > 0");
    check_module(&rule, expect![""]);
    check_module(
        &format!("{rule}locals {{ is_map = can(keys(var.x)) }}"),
        expect![[r#"
        main.tf:4 warning condition-can-crash `var.x`: The condition can crash
          Invalid function argument: The "map" argument of keys is invalid: a map or object is required, not the string "a".
          This input shows it:
            x = "a"
    "#]],
    );
}

#[test]
fn a_crash_that_the_inputs_show_is_reported_once() {
    check_module(
        &module("type = number; default = null", "var.x > 0"),
        expect![[r#"
        main.tf:5 error condition-error `var.x`: Invalid operand
          Each operand of > must be a number, but this is null.
          var.x is null
          fix: Allow var.x to be null
    "#]],
    );
}

#[test]
fn only_inputs_that_reach_a_precondition_count() {
    let output = |name: &str, condition: &str| {
        format!(
            "output \"{name}\" {{\nvalue = 1\nprecondition {{\ncondition = {condition}\nerror_message = \"No.\"\n}}\n}}\n"
        )
    };
    let fixture = [
        module("type = list(string)", "length(var.x) > 0"),
        "locals { names = [for name in var.x : upper(name)] }\n".to_owned(),
        output("first", "local.names[0] != \"A\""),
        output("second", "local.names[1] != \"A\""),
    ];
    check_module(
        &fixture.concat(),
        expect![[r#"
        main.tf:19 warning condition-can-crash `[1]`: The condition can crash
          Invalid index: There is no element 1 in the tuple ["A"], whose last index is 0.
          This input shows it:
            x = ["a"]
    "#]],
    );
}

#[test]
fn a_hover_shows_examples_and_no_secret() {
    let hover = |text: &str| {
        let fixture = probing(&text.replace("validation {", "vali$0dation {"));
        let (file, offset) = fixture.cursor.unwrap();
        let markdown = fixture.analysis.hover(&file, offset).unwrap().markdown;
        markdown.rsplit_once("```hcl\n").unwrap().1.to_owned()
    };
    expect![[r##"
        # passes
        x = "v1"
        # fails
        x = "a"
        ```"##]]
    .assert_eq(&hover(&module(
        "type = string",
        "length(var.x) < 9 && can(regex(\"^v[0-9]$\", var.x))",
    )));
    let secret =
        module("type = string; sensitive = true; default = \"hunter2\"", "var.x == local.expected");
    expect![[r##"
        # passes with the defaults
        # fails
        x = "a"
        ```"##]]
    .assert_eq(&hover(&format!("{secret}locals {{ expected = \"hunter2\" }}")));
}

#[test]
fn a_test_file_names_what_it_could_not_cover() {
    let fixture =
        module(NUMBER, "var.x >= 0 || var.x <= 10") + "variable \"other\" { type = list(string) }";
    let file = probing(&fixture).analysis.test_file(Path::new(ROOT)).unwrap();
    assert_eq!((file.runs, file.gaps.len()), (1, 1));
    expect![[r##"
        # Written by `tfcond gen-tests`, and yours to edit.

        variables {
          other = []
          x     = 1
        }

        # var.x >= 0 || var.x <= 10
        run "x_1_passes" {
          command = plan

          variables {
            x = 1
          }
        }

        # Found no failing run for var.x: var.x >= 0 || var.x <= 10
    "##]]
    .assert_eq(&file.text);
}
