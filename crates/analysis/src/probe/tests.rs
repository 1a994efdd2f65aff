mod crashes;
mod lifecycle;
mod versions;
mod wrappers;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, ROOT, render, settings};
use crate::{Analysis, Code, Diagnostic, Settings};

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

/// The probe's diagnostics on `text`, a line for each, with its witness and what each fix leaves.
fn brief(text: &str) -> String {
    let mut lines = String::new();
    let codes = [Code::ConditionCanCrash, Code::RequiresNewerVersion];
    for it in probed(&probing(text).analysis).iter().filter(|it| codes.contains(&it.code)) {
        let witness = it.witness.as_ref().map_or(String::new(), |it| format!(", for {it}"));
        lines +=
            &format!("{} `{}`: {}{witness}\n", it.severity.name(), it.location.text(), it.summary);
        for fix in &it.fixes {
            let first = &fix.edits[0].location;
            let mut fixed = first.file.text.to_string();
            for edit in fix.edits.iter().rev() {
                fixed.replace_range(Range::<usize>::from(edit.location.range), &edit.text);
            }
            lines += &format!("  fix: {}\n", fixed.lines().nth(first.line() - 1).unwrap());
        }
    }
    lines
}

/// For each declaration and condition, after `preamble`.
fn check_rules(preamble: &str, cases: &[(&str, &str)], expected: Expect) {
    let report = |(declaration, condition): &(&str, &str)| {
        format!(
            "== {condition}\n{}",
            brief(&format!("{preamble}\n{}", module(declaration, condition)))
        )
    };
    expected.assert_eq(&cases.iter().map(report).collect::<String>());
}

fn check_module(fixture: &str, expected: Expect) {
    expected.assert_eq(&render(&probed(&probing(fixture).analysis)));
}

#[test]
fn a_null_is_plausible_where_the_module_tests_for_one() {
    let rule = module("type = string", "length(var.x) > 0");
    check_module(
        &format!("{rule}locals {{ enabled = var.x != null }}"),
        expect![[r#"
            main.tf:4 warning condition-can-crash `var.x`: The condition crashes when var.x is null
              Terraform stops with an error on this input:
                x = null
              Invalid function argument: The "value" argument of length is invalid: it must not be null.
              Test for null first, as in var.x == null ? … : …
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
            main.tf:4 hint condition-can-crash `var.x`: The condition can crash
              Terraform stops with an error on this input:
                x = "a"
              Invalid function argument: The "map" argument of keys is invalid: a map or object is required, not the string "a".
              To show the error_message instead, wrap the condition in try(…, false).
              Unless this input is meant to pass, the caller only gets a worse message.
              fix: Refuse what crashes the condition
        "#]],
    );
}

#[test]
fn a_crash_that_the_inputs_show_is_reported_once() {
    check_module(
        &module("type = number; default = null", "var.x > 0"),
        expect![[r#"
            main.tf:5 warning condition-error `var.x`: Invalid operand
              Each operand of > must be a number, but this is null.
              var.x is null
              This is with an empty default or a placeholder. If a real plan replaces it, say how with a [[scenario]] in tfcond.toml.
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
            main.tf:19 hint condition-can-crash `[1]`: The condition can crash
              Terraform stops with an error on this input:
                x = ["a"]
              Invalid index: There is no element 1 in the tuple ["A"], whose last index is 0.
              To show the error_message instead, wrap the condition in try(…, false).
              Unless this input is meant to pass, the caller only gets a worse message.
              fix: Refuse what crashes the condition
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
