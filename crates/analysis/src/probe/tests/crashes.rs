//! Which crashes are found, and which of them are warnings.

use expect_test::expect;

use super::{brief, check_module, check_rules, module};

const NUMBER: &str = "type = number; nullable = false";
const STRING: &str = "type = string; nullable = false";
const POOLS: &str = "type = map(object({ size = optional(number), kind = optional(string), tags = optional(list(string)), zones = optional(list(string), []), disk = optional(object({ kind = string })) }))";

/// A variable with two validations.
fn with_sibling(declaration: &str, sibling: &str, condition: &str) -> String {
    let sibling = format!("validation {{\ncondition = {sibling}\nerror_message = \"No.\"\n}}");
    module(&format!("{declaration}; {sibling}"), condition)
}

#[test]
fn a_crash_on_what_may_be_left_out_is_a_warning() {
    check_rules(
        "",
        &[
            (POOLS, "alltrue([for p in var.x : p.size > 0 && p.size < 9])"),
            (POOLS, "alltrue([for p in var.x : p.disk == null || p.size > 0])"),
            (POOLS, "alltrue([for p in var.x : p.disk.kind != \"\"])"),
            (POOLS, "alltrue(flatten([for p in var.x : [for t in p.tags : t != \"\"]]))"),
            (POOLS, "anytrue([for p in var.x : p.size > 0])"),
            (POOLS, "alltrue([for p in var.x : contains([\"a\"], p.kind)])"),
            (POOLS, "alltrue([for p in var.x : p.zones[0] != \"a\"])"),
        ],
        expect![[r#"
            == alltrue([for p in var.x : p.size > 0 && p.size < 9])
            warning `p.size`: The condition crashes when p.size is null, for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : p.size == null ? true : p.size > 0 && p.size < 9])
            == alltrue([for p in var.x : p.disk == null || p.size > 0])
            warning `p.size`: The condition crashes when p.size is null, for {"x":{"a":{"disk":{"kind":"a"}}}}
              fix: condition = alltrue([for p in var.x : p.disk == null || (p.size == null ? true : p.size > 0)])
            == alltrue([for p in var.x : p.disk.kind != ""])
            warning `.kind`: The condition crashes when p.disk is null, for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : p.disk == null ? true : p.disk.kind != ""])
            == alltrue(flatten([for p in var.x : [for t in p.tags : t != ""]]))
            warning `p.tags`: The condition crashes when p.tags is null, for {"x":{"a":{}}}
              fix: condition = alltrue(flatten([for p in var.x : p.tags == null ? [] : [for t in p.tags : t != ""]]))
            == anytrue([for p in var.x : p.size > 0])
            warning `p.size`: The condition crashes when p.size is null, for {"x":{"a":{}}}
            == alltrue([for p in var.x : contains(["a"], p.kind)])
            warning `p.kind`: The condition crashes when p.kind is null, for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : p.kind == null ? true : contains(["a"], p.kind)])
            == alltrue([for p in var.x : p.zones[0] != "a"])
            warning `[0]`: The condition can crash, for {"x":{"a":{}}}
        "#]],
    );
}

#[test]
fn a_crash_on_what_the_rule_provides_for_is_a_warning() {
    check_rules(
        "",
        &[
            ("type = string", "anytrue([var.x == null, length(var.x) > 0])"),
            (STRING, "anytrue([var.x == \"auto\", tonumber(var.x) > 0])"),
            ("type = string", "contains([\"a\", null], var.x)"),
            (POOLS, "alltrue([for p in var.x : try(p.size, 1) > 0])"),
            (STRING, "coalesce(var.x, \"\") != \"a\""),
            ("type = list(number)", "sum([for n in var.x : n if n > 1]) < 9"),
        ],
        expect![[r#"
            == anytrue([var.x == null, length(var.x) > 0])
            warning `var.x`: The condition crashes when var.x is null, for {"x":null}
              fix: condition = var.x == null ? true : anytrue([var.x == null, length(var.x) > 0])
            == anytrue([var.x == "auto", tonumber(var.x) > 0])
            warning `var.x`: The condition can crash, for {"x":"auto"}
            == contains(["a", null], var.x)
            warning `var.x`: The condition crashes when var.x is null, for {"x":null}
              fix: condition = var.x == null ? true : contains(["a", null], var.x)
            == alltrue([for p in var.x : try(p.size, 1) > 0])
            warning `try(p.size, 1)`: The condition crashes when p.size is null, for {"x":{"a":{}}}
              fix: condition = alltrue([for p in var.x : try(p.size, 1) == null ? true : try(p.size, 1) > 0])
            == coalesce(var.x, "") != "a"
            warning `coalesce(var.x, "")`: The condition can crash, for {"x":""}
            == sum([for n in var.x : n if n > 1]) < 9
            warning `[for n in var.x : n if n > 1]`: The condition can crash, for {"x":[1]}
        "#]],
    );
}

#[test]
fn a_crash_on_every_value_of_the_type_is_a_warning() {
    check_rules(
        "",
        &[
            ("type = string; default = null", "var.x == null ? true : contains(\"a\", var.x)"),
            ("type = list(number); default = null", "var.x == null ? true : var.x > 0"),
            ("type = list(number); default = []", "alltrue([for n in var.x : length(n) > 0])"),
            (
                "type = list(map(string)); default = []",
                "sum([for m in var.x : length(coalesce(m, []))]) < 9",
            ),
        ],
        expect![[r#"
            == var.x == null ? true : contains("a", var.x)
            warning `"a"`: The condition can crash, for {"x":"a"}
            == var.x == null ? true : var.x > 0
            warning `var.x`: The condition can crash, for {"x":[]}
            == alltrue([for n in var.x : length(n) > 0])
            warning `n`: The condition can crash, for {"x":[1]}
            == sum([for m in var.x : length(coalesce(m, []))]) < 9
            warning `coalesce(m, [])`: The condition can crash, for {"x":[{}]}
        "#]],
    );
}

#[test]
fn a_crash_on_what_would_be_refused_is_a_hint() {
    check_rules(
        "variable \"encrypt\" { default = false }",
        &[
            ("type = list(number)", "var.x[0] > 0"),
            ("type = list(number)", "max(var.x...) < 9"),
            ("type = list(number)", "index(var.x, 7) < 2"),
            ("type = list(number)", "one(var.x) != 7"),
            ("type = list(number)", "sum(var.x) > 0"),
            (STRING, "startswith(var.x, \"v\") ? tonumber(substr(var.x, 1, -1)) > 0 : true"),
            (NUMBER, "var.x == 4242 ? [][0] : true"),
            ("type = string", "alltrue([var.x != null, length(var.x) > 0])"),
            (POOLS, "alltrue([for p in var.x : try(p.size, 0) > 0])"),
            ("type = string; default = null", "var.encrypt ? length(var.x) > 0 : true"),
        ],
        expect![[r#"
            == var.x[0] > 0
            hint `[0]`: The condition can crash, for {"x":[]}
              fix: condition = try(var.x[0] > 0, false)
            == max(var.x...) < 9
            hint `max(var.x...)`: The condition can crash, for {"x":[]}
              fix: condition = try(max(var.x...) < 9, false)
            == index(var.x, 7) < 2
            hint `index(var.x, 7)`: The condition can crash, for {"x":[]}
              fix: condition = try(index(var.x, 7) < 2, false)
            == one(var.x) != 7
            hint `var.x`: The condition can crash, for {"x":[1,1]}
              fix: condition = try(one(var.x) != 7, false)
            == sum(var.x) > 0
            hint `var.x`: The condition can crash, for {"x":[]}
              fix: condition = try(sum(var.x) > 0, false)
            == startswith(var.x, "v") ? tonumber(substr(var.x, 1, -1)) > 0 : true
            hint `substr(var.x, 1, -1)`: The condition can crash, for {"x":"v"}
              fix: condition = try(startswith(var.x, "v") ? tonumber(substr(var.x, 1, -1)) > 0 : true, false)
            == var.x == 4242 ? [][0] : true
            hint `[0]`: The condition can crash, for {"x":4242}
              fix: condition = try(var.x == 4242 ? [][0] : true, false)
            == alltrue([var.x != null, length(var.x) > 0])
            hint `var.x`: The condition crashes when var.x is null, for {"x":null}
              fix: condition = try(alltrue([var.x != null, length(var.x) > 0]), false)
            == alltrue([for p in var.x : try(p.size, 0) > 0])
            hint `try(p.size, 0)`: The condition crashes when p.size is null, for {"x":{"a":{}}}
              fix: condition = try(alltrue([for p in var.x : try(p.size, 0) > 0]), false)
            == var.encrypt ? length(var.x) > 0 : true
            hint `var.x`: The condition crashes when var.x is null, for {"encrypt":true,"x":null}
              fix: condition = try(var.encrypt ? length(var.x) > 0 : true, false)
        "#]],
    );
}

#[test]
fn the_other_rules_tell_what_is_meant_to_pass() {
    let items = "type = list(object({ name = string, size = optional(number) }))";
    let sizes = "alltrue([for it in var.x : it.size > 0])";
    let reports = [
        with_sibling(items, "alltrue([for it in var.x : it.size != null])", sizes),
        with_sibling(items, "alltrue([for it in var.x : startswith(it.name, \"vm-\")])", sizes),
        with_sibling(STRING, "contains([\"1\", \"auto\"], var.x)", "tonumber(var.x) < 9"),
        with_sibling(STRING, "startswith(var.x, \"v\")", "tonumber(var.x) < 9"),
    ];
    expect![[r#"
        hint `it.size`: The condition crashes when it.size is null, for {"x":[{"name":"a"}]}
          fix: condition = try(alltrue([for it in var.x : it.size > 0]), false)
        --
        warning `it.size`: The condition crashes when it.size is null, for {"x":[{"name":"vm-"}]}
          fix: condition = alltrue([for it in var.x : it.size == null ? true : it.size > 0])
        --
        warning `var.x`: The condition can crash, for {"x":"auto"}
        --
        hint `var.x`: The condition can crash, for {"x":"a"}
          fix: condition = try(tonumber(var.x) < 9, false)
    "#]]
    .assert_eq(&reports.map(|it| brief(&it)).join("--\n"));
}

#[test]
fn a_precaution_elsewhere_does_not_invite_a_null_in_place_of_a_default() {
    let cases = [
        ("type = string; default = \"a\"", "length(var.x) > 0"),
        ("type = string; default = \"a\"; description = \"Or null.\"", "length(var.x) > 0"),
    ];
    check_rules(
        "locals { enabled = var.x != null }",
        &cases,
        expect![[r#"
        == length(var.x) > 0
        hint `var.x`: The condition crashes when var.x is null, for {"x":null}
          fix: condition = try(length(var.x) > 0, false)
          fix: condition = var.x == null ? true : length(var.x) > 0
        == length(var.x) > 0
        warning `var.x`: The condition crashes when var.x is null, for {"x":null}
          fix: condition = var.x == null ? true : length(var.x) > 0
    "#]],
    );
}

#[test]
fn the_search_goes_deep_and_across_variables() {
    let deep =
        (0..9).fold("number".to_owned(), |ty, _| format!("object({{ a = optional({ty}) }})"));
    let path = format!("var.x{}", ".a".repeat(8));
    let pools = "variable \"pools\" { type = map(object({ size = optional(number) })) }";
    let tier =
        module(STRING, "contains([\"s\", \"m\", \"l\"], var.tier)").replace("\"x\"", "\"tier\"");
    let reports = [
        module(&format!("type = {deep}"), &format!("can({path}.a) ? {path}.a > 0 : true")),
        module(STRING, "can(var.pools[var.x]) ? var.pools[var.x].size > 0 : false") + pools,
        module(NUMBER, "var.x <= { s = 1, m = 2 }[var.tier]") + &tier,
    ];
    expect![[r#"
        warning `var.x.a.a.a.a.a.a.a.a.a`: The condition crashes when var.x.a.a.a.a.a.a.a.a.a is null, for {"x":{"a":{"a":{"a":{"a":{"a":{"a":{"a":{"a":{}}}}}}}}}}
          fix: condition = can(var.x.a.a.a.a.a.a.a.a.a) ? var.x.a.a.a.a.a.a.a.a.a == null ? true : var.x.a.a.a.a.a.a.a.a.a > 0 : true
        --
        warning `var.pools[var.x].size`: The condition crashes when var.pools[var.x].size is null, for {"pools":{"a":{}},"x":"a"}
          fix: condition = can(var.pools[var.x]) ? var.pools[var.x].size == null ? true : var.pools[var.x].size > 0 : false
        --
        warning `[var.tier]`: The condition can crash, for {"tier":"l","x":1}
    "#]].assert_eq(&reports.map(|it| brief(&it)).join("--\n"));
}

#[test]
fn a_function_may_be_written_with_core() {
    let rule = module(POOLS, "core::alltrue([for p in var.x : core::lookup(p, \"size\", 1) > 0])");
    check_module(
        &rule,
        expect![[r#"
        main.tf:4 warning condition-can-crash `core::lookup(p, "size", 1)`: The condition can crash
          Terraform stops with an error on this input:
            x = { a = {} }
          Invalid operand: Each operand of > must be a number, but this is null.
          An attribute that is left out is null, not missing, so lookup does not use its fallback. Test for null first, or give the attribute a default in optional().
          fix: Allow core::lookup(p, "size", 1) to be null
    "#]],
    );
}

#[test]
fn a_hint_says_why_it_is_one() {
    check_module(
        &module(STRING, "tonumber(var.x) > 0"),
        expect![[r#"
        main.tf:5 hint condition-can-crash `var.x`: The condition can crash
          Terraform stops with an error on this input:
            x = "a"
          Invalid function argument: The "value" argument of tonumber is invalid: a number is required, not the string "a".
          To show the error_message instead, wrap the condition in try(…, false).
          Unless this input is meant to pass, the caller only gets a worse message.
          fix: Refuse what crashes the condition
    "#]],
    );
}

#[test]
fn a_proof_beside_a_crash_does_not_deny_it() {
    let declaration = "type = object({ a = optional(string) }); nullable = false";
    check_module(
        &module(declaration, "length(var.x.a) >= 0"),
        expect![[r#"
        main.tf:5 warning condition-never-fails `length(var.x.a) >= 0`: The condition never fails
          No value of length(var.x.a) makes this false. A length is never negative.
        main.tf:5 warning condition-can-crash `var.x.a`: The condition crashes when var.x.a is null
          Terraform stops with an error on this input:
            x = {}
          Invalid function argument: The "value" argument of length is invalid: it must not be null.
          Test for null first, as in var.x.a == null ? … : …
          fix: Allow var.x.a to be null
    "#]],
    );
}

#[test]
fn a_dynamic_block_does_not_invite_a_null_but_a_rule_does() {
    let declaration = "type = object({ a = optional(number) })";
    let condition = "var.x.a == null ? true : var.x.a > 0";
    let precaution = "resource \"a_b\" \"c\" {\ndynamic \"d\" {\nfor_each = var.x == null ? [] : [1]\ncontent {}\n}\n}";
    check_rules(
        precaution,
        &[(declaration, condition)],
        expect![[r#"
        == var.x.a == null ? true : var.x.a > 0
        hint `.a`: The condition crashes when var.x is null, for {"x":null}
          fix: condition = try(var.x.a == null ? true : var.x.a > 0, false)
          fix: condition = var.x == null ? true : var.x.a == null ? true : var.x.a > 0
    "#]],
    );
    let sibling = "var.x == null ? true : var.x.a != 7";
    check_module(
        &with_sibling(declaration, sibling, condition),
        expect![[r#"
        main.tf:8 warning condition-can-crash `.a`: The condition crashes when var.x is null
          Terraform stops with an error on this input:
            x = null
          Attempt to get attribute from null value: The value is null, so it has no attribute "a".
          Test for null first, as in var.x == null ? … : …
          fix: Allow var.x to be null
    "#]],
    );
}

#[test]
fn a_default_behind_a_missing_element_does_not_invite_an_empty_list() {
    let declaration = "type = list(object({ ids = optional(list(string), []) }))";
    check_rules(
        "",
        &[(declaration, "length(var.x[0].ids) == 0")],
        expect![[r#"
        == length(var.x[0].ids) == 0
        hint `[0]`: The condition can crash, for {"x":[]}
          fix: condition = try(length(var.x[0].ids) == 0, false)
    "#]],
    );
}

#[test]
fn a_call_that_cannot_work_is_a_warning() {
    let declaration = "type = list(string); default = []";
    check_rules(
        "",
        &[
            (declaration, "alltrue([for it in var.x : contains([\"a\", \"b\"])])"),
            (declaration, "alltrue([for it in var.x : regex(\"^a\", it) || regex(\"^b\", it)])"),
        ],
        expect![[r#"
            == alltrue([for it in var.x : contains(["a", "b"])])
            warning `contains`: The condition can crash, for {"x":["a"]}
            == alltrue([for it in var.x : regex("^a", it) || regex("^b", it)])
            warning `regex("^b", it)`: The condition can crash, for {"x":["b"]}
        "#]],
    );
}
