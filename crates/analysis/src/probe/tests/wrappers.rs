//! Values that a module allows and a module that it calls refuses.

use expect_test::expect;

use super::{check_module, module, probed, probing};
use crate::Code;

/// A variable's declaration and condition.
type Rule<'a> = (&'a str, &'a str);

const STRING: &str = "type = string";
const COLOURS: Rule = (STRING, "contains([\"red\", \"green\", \"blue\"], var.x)");
const FEWER_COLOURS: Rule = (STRING, "contains([\"red\", \"green\"], var.x)");

fn project(wrapper: Rule, call: &str, child: Rule) -> String {
    format!(
        "{}variable \"on\" {{ default = false }}\nlocals {{ loud = upper(jsonencode(var.x)) }}\n\
        module \"child\" {{\nsource = \"./child\"\n{}\n}}\n#- child/main.tf\n{}",
        module(wrapper.0, wrapper.1),
        call.replace("; ", "\n"),
        module(child.0, child.1),
    )
}

fn findings((wrapper, call, child): (Rule, &str, Rule)) -> String {
    let diagnostics = probed(&probing(&project(wrapper, call, child)).analysis);
    let found = diagnostics.iter().filter(|it| it.code == Code::ChildRefusesValue);
    found.map(|it| format!("{}, for {}\n", it.summary, it.witness.as_ref().unwrap())).collect()
}

#[test]
fn the_warning_quotes_the_child() {
    check_module(
        &project(COLOURS, "x = var.x", FEWER_COLOURS),
        expect![[r#"
        main.tf:4 warning child-refuses-value `contains(["red", "green", "blue"], var.x)`: The rule allows "blue", which module.child refuses
          The rule passes and the call fails on this input:
            x = "blue"
          module.child says: No.
          Refuse the value here too, or allow it there.
    "#]],
    );
}

#[test]
fn choices_and_bounds_are_held_against_the_child() {
    let items = (
        "type = map(object({ name = string, colour = string }))",
        "alltrue([for it in var.x : contains([\"red\", \"blue\"], it.colour)])",
    );
    let cases = [
        (COLOURS, "count = var.on ? 1 : 0; x = var.x", FEWER_COLOURS),
        (COLOURS, "x = local.loud", (STRING, "!strcontains(var.x, \"GREEN\")")),
        ((STRING, "can(regex(\"^(red|blue)$\", var.x))"), "x = var.x", FEWER_COLOURS),
        (items, "for_each = var.x; x = each.value.colour", FEWER_COLOURS),
        (
            ("type = number", "var.x >= 1 && var.x < 100"),
            "x = var.x",
            ("type = number", "var.x <= 50"),
        ),
        ((STRING, "length(var.x) <= 8"), "x = \"${var.x}-db\"", (STRING, "length(var.x) <= 8")),
    ];
    expect![[r#"
        The rule allows "blue", which module.child refuses, for {"on":true,"x":"blue"}
        --
        The rule allows "green", which module.child refuses, for {"x":"green"}
        --
        The rule allows "blue", which module.child refuses, for {"x":"blue"}
        --
        The rule allows "blue", which module.child refuses, for {"x":{"a":{"colour":"blue","name":"a"}}}
        --
        The rule allows 99, which module.child refuses, for {"x":99}
        --
        The rule allows 8 characters, which module.child refuses, for {"x":"aaaaaaaa"}
    "#]]
    .assert_eq(&cases.map(findings).join("--\n"));
}

#[test]
fn what_the_wrapper_leaves_to_the_child_is_no_fault() {
    let pair = "type = object({ colour = string, size = number })";
    let cases = [
        (FEWER_COLOURS, "x = var.x", COLOURS),
        ((STRING, "var.x != \"\""), "x = var.x", FEWER_COLOURS),
        ((STRING, "length(var.x) <= 8"), "x = var.x", FEWER_COLOURS),
        ((STRING, "startswith(var.x, \"r\")"), "x = var.x", FEWER_COLOURS),
        (("type = number", "var.x > 0"), "x = var.x", ("type = number", "var.x <= 50")),
        (COLOURS, "count = var.x == \"blue\" ? 0 : 1; x = var.x", FEWER_COLOURS),
        (COLOURS, "x = var.x == \"blue\" ? \"red\" : var.x", FEWER_COLOURS),
        (
            (pair, "contains([\"red\", \"blue\"], var.x.colour)"),
            "x = var.x",
            (pair, "var.x.colour == \"red\" || var.x.size > 7"),
        ),
        (("type = string; sensitive = true", COLOURS.1), "x = var.x", FEWER_COLOURS),
    ];
    for case in cases {
        assert_eq!(findings(case), "", "{case:?}");
    }
}
