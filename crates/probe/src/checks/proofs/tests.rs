use expect_test::expect;

use crate::tests::{NUMBER, POOLS, STRING, check, module, probed};

const PAIR: &str =
    "type = object({ a = optional(string), b = optional(string) }); nullable = false";
const NAMES: &str = "type = list(string); nullable = false";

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
            (POOLS, "try(var.x.size, 1) > 0"),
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
            == try(var.x.size, 1) > 0
            impossible-path `var.x.size`: var.x is a map, and "size" is an attribute of its elements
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
            (STRING, "var.x != null || can(regex(\"^a\", var.x))"),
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
            redundant-rule `var.x != null`: The rule refuses a null that cannot occur
            == var.x == null || var.x.a != null
            redundant-rule `var.x == null || var.x.a != null`: The rule refuses a null that cannot occur
            == var.x != null || can(regex("^a", var.x))
            condition-never-fails `var.x != null`: The condition never fails
              fix: condition = var.x == null || can(regex("^a", var.x))
            == contains([80, 443], var.x)
            condition-never-passes `contains([80, 443], var.x)`: The condition never passes
            == var.x == "1"
            condition-never-passes `var.x == "1"`: The condition never passes
              fix: condition = var.x == 1
            == var.x != []
            condition-never-fails `var.x != []`: The condition never fails
              fix: condition = length(var.x) != 0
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
fn the_type_fixes_the_result() {
    check(
        "",
        &[
            (PAIR, r#"!contains(keys(var.x), "c")"#),
            (PAIR, r#"length(setsubtract(keys(var.x), ["a", "b"])) == 0"#),
            (PAIR, r#"keys(var.x)[0] == "b""#),
            (PAIR, "length(var.x) == 1"),
            (POOLS, "alltrue([for p in coalesce(var.x, {}) : length(p) <= 3])"),
            (NAMES, r#"try(index(["s", "m"], var.x) >= 0, false)"#),
            (NAMES, r#"can(regex("^a", var.x))"#),
            (NAMES, r#"can([for n in var.x : contains(["s", "m"], n)])"#),
            ("type = list(any); nullable = false", r#"contains(["s", "m"], var.x)"#),
            ("type = string; default = null", r#"var.x != null || var.x != """#),
        ],
        expect![[r#"
            == !contains(keys(var.x), "c")
            condition-never-fails `keys(var.x)`: The condition never fails
            == length(setsubtract(keys(var.x), ["a", "b"])) == 0
            condition-never-fails `keys(var.x)`: The condition never fails
            == keys(var.x)[0] == "b"
            condition-never-passes `keys(var.x)`: The condition never passes
            == length(var.x) == 1
            condition-never-passes `length(var.x)`: The condition never passes
            == alltrue([for p in coalesce(var.x, {}) : length(p) <= 3])
            condition-never-fails `length(p)`: The condition never fails
            == try(index(["s", "m"], var.x) >= 0, false)
            condition-never-passes `index(["s", "m"], var.x)`: The condition never passes
            == can(regex("^a", var.x))
            condition-never-passes `var.x`: The condition never passes
            == can([for n in var.x : contains(["s", "m"], n)])
            condition-never-fails `can([for n in var.x : contains(["s", "m"], n)])`: The condition never fails, unless an input is null or empty
              fix: condition = alltrue([for n in var.x : contains(["s", "m"], n)])
            == contains(["s", "m"], var.x)
            condition-never-passes `contains(["s", "m"], var.x)`: The condition never passes
            == var.x != null || var.x != ""
            condition-never-fails `var.x != null || var.x != ""`: The condition never fails
              fix: condition = var.x != null && var.x != ""
        "#]],
    );
}

#[test]
fn a_part_without_effect_has_a_witness_or_a_proof() {
    check(
        "",
        &[
            ("type = any", r#"can([for k in keys(var.x) : contains(["a"], k)]) || var.x == {}"#),
            (STRING, "can(tonumber(var.x) > 0)"),
            (NAMES, "var.x == [] || length(var.x) == 2"),
            (NAMES, r#"length([for n in var.x : n == "a"]) == 1"#),
            (PAIR, "can(var.x.a)"),
            (PAIR, r#"try(var.x.a, "") != "" || var.x.b != null"#),
            (PAIR, r#"lookup(var.x, "a", "s") == "s""#),
            (PAIR, r#"contains(keys(var.x), "a") && var.x.b != "s""#),
            (PAIR, r#"var.x.a != null || can(regex("^s", var.x.a))"#),
            (PAIR, "var.x.a == null && var.x.b == null && var.x.a == null"),
            (PAIR, r#"var.x.b != "s" && (var.x.a != "s" || var.x.a != "m")"#),
            (
                "type = object({ a = optional(string), b = optional(object({}), {}) })",
                "var.x.a == null || var.x.b == null",
            ),
            (STRING, r#"contains(["s", "m ", "l"], var.x)"#),
            (STRING, r#"contains(["s, m", "l"], var.x)"#),
            (STRING, r#"contains(["s", "XL"], lower(var.x))"#),
            (STRING, r#"substr(var.x, 0, 3) != "arn:""#),
            (STRING, "trimspace(var.x) != null"),
            (r#"type = object({ a = optional(string, "") }); nullable = false"#, "var.x.a != null"),
        ],
        expect![[r#"
            == can([for k in keys(var.x) : contains(["a"], k)]) || var.x == {}
            ineffective-test `can([for k in keys(var.x) : contains(["a"], k)])`: can ignores the results of this loop
              for {"x":{"a b":"a"}}
              fix: condition = try(alltrue([for k in keys(var.x) : contains(["a"], k)]), false) || var.x == {}
            == can(tonumber(var.x) > 0)
            ineffective-test `can(tonumber(var.x) > 0)`: can ignores the result of this test
              for {"x":"0"}
              fix: condition = try(tonumber(var.x) > 0, false)
            == var.x == [] || length(var.x) == 2
            ineffective-test `var.x == []`: var.x == [] is always false
              for {"x":[]}
              fix: condition = length(var.x) == 0 || length(var.x) == 2
            == length([for n in var.x : n == "a"]) == 1
            ineffective-test `n == "a"`: length counts every element, whatever this test gives
              for {"x":["aaa","a"]}
              fix: condition = length([for n in var.x : true if n == "a"]) == 1
            == can(var.x.a)
            condition-never-fails `can(var.x.a)`: The condition never fails
              fix: condition = var.x.a != null
            == try(var.x.a, "") != "" || var.x.b != null
            ineffective-test `try(var.x.a, "")`: When var.x.a is left out, this gives null, not ""
              for {"x":{}}
              fix: condition = (var.x.a == null ? "" : var.x.a) != "" || var.x.b != null
            == lookup(var.x, "a", "s") == "s"
            ineffective-test `lookup(var.x, "a", "s")`: When var.x["a"] is left out, this gives null, not "s"
              for {"x":{}}
              fix: condition = (var.x["a"] == null ? "s" : var.x["a"]) == "s"
            == contains(keys(var.x), "a") && var.x.b != "s"
            ineffective-test `keys(var.x)`: keys(var.x) is the same for every input
            == var.x.a != null || can(regex("^s", var.x.a))
            ineffective-test `var.x.a != null`: var.x.a is examined only when it is null
              for {"x":{}}
              fix: condition = var.x.a == null || can(regex("^s", var.x.a))
            == var.x.a == null && var.x.b == null && var.x.a == null
            ineffective-test `var.x.a == null`: var.x.a == null is written twice
            == var.x.b != "s" && (var.x.a != "s" || var.x.a != "m")
            ineffective-test `var.x.a != "s" || var.x.a != "m"`: No value of var.x.a makes this false
              fix: condition = var.x.b != "s" && (var.x.a != "s" && var.x.a != "m")
            == var.x.a == null || var.x.b == null
            ineffective-test `var.x.b == null`: var.x.b is never null
              for {"x":{"a":"a"}}
            == contains(["s", "m ", "l"], var.x)
            mistyped-choice `"m "`: "m " has a stray character
              fix: condition = contains(["s", "m", "l"], var.x)
            == contains(["s, m", "l"], var.x)
            mistyped-choice `"s, m"`: "s, m" is a single choice
              fix: condition = contains(["s", "m", "l"], var.x)
            == contains(["s", "XL"], lower(var.x))
            mistyped-choice `"XL"`: lower(var.x) is never "XL"
            == substr(var.x, 0, 3) != "arn:"
            mistyped-choice `"arn:"`: substr(var.x, 0, 3) is never "arn:"
            == trimspace(var.x) != null
            condition-never-fails `trimspace(var.x) != null`: The condition never fails
            == var.x.a != null
            condition-never-fails `var.x.a != null`: The condition never fails
        "#]],
    );
}

#[test]
fn a_part_that_is_only_redundant_stays_quiet() {
    let cases = [
        (NAMES, r#"var.x == [] || alltrue([for n in var.x : n != "a"])"#),
        (NAMES, "length(var.x) >= 0 && length(var.x) <= 3"),
        (STRING, r#"can(index(["s", "m"], var.x) >= 0)"#),
        (STRING, r#"contains(["s", "extra large"], var.x)"#),
        (STRING, r#"contains(["s", "m", "s,m"], var.x)"#),
        (PAIR, r#"try(var.x.a, "") != "s""#),
        (PAIR, r#"(var.x.a != null && var.x.b == "s") || var.x.b != "s""#),
        (r#"type = object({ a = optional(string, "s") })"#, r#"var.x.a == null || var.x.a == "s""#),
        ("type = number", r#"var.x != null && var.x != """#),
        (PAIR, "contains(keys(var.x), var.x.a == null ? \"a\" : var.x.a)"),
        (NAMES, r#"anytrue([for n in var.x : n == "s"])"#),
        (
            "type = object({ a = optional(number, 1) })",
            "try(var.x.a, null) != null ? var.x.a <= 5 : true",
        ),
        ("type = map(object({ main = bool }))", "try(var.x.main.main, true)"),
    ];
    for (declaration, condition) in cases {
        assert_eq!(probed(&module(declaration, condition)), [], "{condition}");
    }
}

#[test]
fn anytrue_is_suspect_if_the_message_speaks_of_every_element() {
    let text = module(NAMES, r#"anytrue([for n in var.x : n == "s"])"#);
    let [found] = &probed(&text.replace("No.", "Each size must be s."))[..] else { panic!() };
    assert_eq!((found.location.text(), &*found.fixes[0].edits[0].text), ("anytrue", "alltrue"));
    assert_eq!(probed(&text.replace("No.", "Of all sizes, at least one must be s.")), []);
}

#[test]
fn a_rule_that_only_says_not_null_is_redundant() {
    let rule = crate::tests::module(
        "type = object({ a = optional(object({ b = optional(string) }), {}) }); nullable = false",
        "var.x.a != null",
    );
    let code = |message| crate::tests::probed(&rule.replace("No.", message))[0].code.name();
    assert_eq!(code("a must not be null."), "redundant-rule");
    assert_eq!(code("a must be set."), "condition-never-fails");
}

#[test]
fn two_joined_choices_in_a_long_list_are_slips() {
    let count = |others: &str| {
        let condition = format!(r#"contains(["a, b", "c, d", {others}], var.x)"#);
        crate::tests::probed(&crate::tests::module(STRING, &condition)).len()
    };
    assert_eq!(count(r#""e", "f", "g", "h", "i", "j", "k", "l""#), 1);
    assert_eq!(count(r#""e""#), 0);
}

#[test]
fn can_is_not_taken_from_a_test_that_is_never_true() {
    check(
        "",
        &[
            (NAMES, r#"can(var.x == ["a"])"#),
            (NUMBER, "can(var.x < 1 && var.x > 5)"),
            (STRING, "can(contains([1, 2], var.x))"),
            (STRING, "length(var.x) > 2 && can(var.x == 3)"),
            (STRING, r#"can(regex("^a", var.x) == true)"#),
            (STRING, r#"can(regex("^(a|b)$", var.x) == true)"#),
            (STRING, r#"can(regex("^[a-z]+", var.x) == "a")"#),
        ],
        expect![[r#"
            == can(var.x == ["a"])
            condition-never-fails `can(var.x == ["a"])`: The condition never fails
            == can(var.x < 1 && var.x > 5)
            condition-never-fails `can(var.x < 1 && var.x > 5)`: The condition never fails
            == can(contains([1, 2], var.x))
            condition-never-fails `can(contains([1, 2], var.x))`: The condition never fails
            == length(var.x) > 2 && can(var.x == 3)
            ineffective-test `can(var.x == 3)`: can ignores the result of this test
            == can(regex("^a", var.x) == true)
            == can(regex("^(a|b)$", var.x) == true)
            == can(regex("^[a-z]+", var.x) == "a")
            ineffective-test `can(regex("^[a-z]+", var.x) == "a")`: can ignores the result of this test
              for {"x":"aa"}
              fix: condition = try(regex("^[a-z]+", var.x) == "a", false)
            pattern-too-loose `"^[a-z]+"`: The pattern also accepts "a or so"
              for {"x":"a or so"}
              fix: condition = can(regex("^[a-z]+$", var.x) == "a")
        "#]],
    );
}
