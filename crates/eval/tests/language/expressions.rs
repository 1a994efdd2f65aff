//! Known values. Terraform gives the same results.

use expect_test::expect;

use crate::check;

#[test]
fn arithmetic() {
    check(expect![[r#"
        [0.1 + 0.2 == 0.3, 10 / 3 * 3 == 10, 1.1 + 2.2 == 3.3, 1.1 * 1.1 == 1.21] ⇒ [true, true, false, false]
        [1e30 + 1, 9223372036854775807 + 1, "2" * "1p4"] ⇒ [1000000000000000000000000000001, 9223372036854775808, 32]
        [5 % 0, -5 % 3, 5.5 % 2, 0 * -1, 1 / 0] ⇒ [5, -2, 1.5, -0, +Inf]
        length("a") / length("abc") ⇒ 0.33333333333333333334
        [pow(2, 100), pow(2, 0.3), log(1000, 10), pow(1.1, 10)] ⇒ [1267650600228229400000000000000, 1.2311444133449163, 2.9999999999999996, 2.593742460100002]
        [pow(0.1, 1) == 0.1, pow(0.1, 1) > 0.1] ⇒ [true, true]
        [parseint("-ff", 16), parseint("Z", 62), floor(-1.5), ceil(-0.5)] ⇒ [-255, 61, -2, 0]
        range(3, 0, -1.5) ⇒ [3, 1.5] as list(number)
        0 / 0 ⇒ error: Operation failed
        signum(0.5) ⇒ error: Invalid function argument
        range(1025) ⇒ error: Error in function call
    "#]]);
}

#[test]
fn logic() {
    check(expect![[r#"
        [false && null.a, null.a && false, true || null.a, null.a || true] ⇒ [false, false, true, true]
        [null && true, true && null, null || true, "true" && "1"] ⇒ [false, false, true, true]
        null || false ⇒ error: Invalid operand
        true && null.a ⇒ error: Attempt to get attribute from null value
        false && 1 ⇒ error: Invalid operand
        [1 == "1", [1] == tolist([1]), tostring(null) == tonumber(null), "e\u0301" == "\u00e9"] ⇒ [false, false, true, true]
    "#]]);
}

#[test]
fn conditionals() {
    check(expect![[r#"
        true ? 1 : "a" ⇒ "1"
        true ? 1 : "a${null}" ⇒ "1"
        true ? 1 : null.a ⇒ 1
        true ? null : "a" ⇒ null as string
        true ? [1] : [] ⇒ [1] as list(number)
        true ? { a = 1 } : { b = "x" } ⇒ { a = "1" } as map(string)
        true ? ["a"] : toset([1]) ⇒ error: Inconsistent conditional result types
        true ? 1 : [null.a] ⇒ error: Inconsistent conditional result types
        true ? { a = 1, b = true, c = null } : tomap({ a = "x" }) ⇒ error: Inconsistent conditional result types
        true ? [[1], [1, 2]] : tolist([]) ⇒ error: Inconsistent conditional result types
        null ? 1 : 2 ⇒ error: Invalid condition
    "#]]);
}

#[test]
fn for_expressions() {
    check(expect![[r#"
        [for k, v in { b = 1, a = 2 } : "${k}${v}"] ⇒ ["a2", "b1"]
        [for k, v in toset(["b", "a"]) : k if v != "b"] ⇒ ["a"]
        { for v in [1, 2, 3] : v % 2 => v... } ⇒ { "0" = [2], "1" = [1, 3] }
        [for x in [1] : [for x in [x + 1] : x]] ⇒ [[2]]
        { for v in [1, 1] : v => v } ⇒ error: Duplicate object key
        [for v in [] : v if null.a] ⇒ error: Attempt to get attribute from null value
        [for v in "ab" : v] ⇒ error: Iteration over non-iterable value
        "%{for v in [1, 2]}${v}%{if v < 2}, %{endif}%{endfor}" ⇒ "1, 2"
    "#]]);
}

#[test]
fn traversals() {
    check(expect![[r#"
        [[{ a = [1, 2] }, { a = [3, 4] }].*.a[0], [{ a = [1, 2] }, { a = [3, 4] }][*].a[0]] ⇒ [[1, 2], [1, 3]]
        [null[*], "a"[*], { a = 1 }[*].a] ⇒ [[], ["a"], [1]]
        toset([{ a = 1 }])[*].a ⇒ [1] as list(number)
        [["a"]["0"], { "1" = 2 }[1], { a = 1, a = 2 }.a] ⇒ ["a", 2, 2]
        tolist(null)[*] ⇒ error: Splat of null value
        toset([1])[0] ⇒ error: Invalid index
        [1][0.5] ⇒ error: Invalid index
    "#]]);
}

#[test]
fn conversions() {
    check(expect![[r#"
        tolist([1, "a", true]) ⇒ ["1", "a", "true"] as list(string)
        tomap({ a = null, b = [1] }) ⇒ { a = null, b = [1] } as map(tuple([number]))
        toset([[9], [10], true ? null : [1], [9]]) ⇒ [[10], [9], null] as set(tuple([number]))
        toset([10, 9, 0, -0]) ⇒ [-0, 0, 9, 10] as set(number)
        convert([{}, { a = 2 }], list(object({ a = optional(string, "x"), b = optional(bool) }))) ⇒ [{ a = "x", b = null }, { a = "2", b = null }] as list(object({ a = string, b = bool }))
        convert({}, object({ a = optional(object({ b = optional(number, 1) }), {}) })) ⇒ { a = { b = 1 } }
        convert({ a = { b = 1 }, c = { b = "x" } }, map(object({ b = any }))) ⇒ { a = { b = "1" }, c = { b = "x" } } as map(object({ b = string }))
        tolist([1, true]) ⇒ error: Invalid function argument
        tolist([null, [1]]) ⇒ error: Invalid function argument
        tonumber("0x10") ⇒ error: Invalid function argument
    "#]]);
}

#[test]
fn collections() {
    check(expect![[r#"
        concat(tolist([1]), tolist(["a"])) ⇒ ["1", "a"] as list(string)
        merge(tomap({ a = 1 }), tomap({ b = 2 })) ⇒ { a = 1, b = 2 } as map(number)
        merge({ a = 1 }, null, tomap({ b = "x" })) ⇒ { a = 1, b = "x" }
        [lookup({ a = null }, "a", 1), lookup(tomap({ a = "x" }), "b", 1), element([1, 2, 3], -1)] ⇒ [null, "1", 3]
        distinct([1, "1", 2]) ⇒ ["1", "2"] as list(string)
        flatten([[1, [2]], toset([3]), null]) ⇒ [1, 2, 3, null]
        setproduct(["a"], toset([2, 1])) ⇒ [["a", 1], ["a", 2]] as set(tuple([string, number]))
        setsubtract([1, 2], ["1"]) ⇒ ["2"] as set(string)
        matchkeys(["a", "b"], [1, 2], ["2"]) ⇒ ["b"] as list(string)
        transpose({ a = ["x"], b = ["x", "y"] }) ⇒ { x = ["a", "b"], y = ["b"] } as map(list(string))
        coalesce(null, "", 1) ⇒ "1"
        coalesce(["a"], toset([1])) ⇒ [1] as set(number)
        [alltrue([]), alltrue([null]), anytrue([null, "true"]), length("👩‍👩‍👧é\r\n"), max([1, 3]...)] ⇒ [true, false, true, 3, 3]
        setunion(["a"], [null], [{ a = 1 }]) ⇒ error: Error in function call
    "#]]);
}

#[test]
fn marks() {
    check(expect![[r#"
        [issensitive(sensitive(1) + 1), issensitive([sensitive(1)]), issensitive(toset([sensitive(1)]))] ⇒ [true, false, true]
        [issensitive(true ? 1 : sensitive(2)), issensitive(true || sensitive(false))] ⇒ [true, true]
        [issensitive(length([sensitive(1)])), issensitive([sensitive(1)] == null), can(sensitive(1))] ⇒ [false, true, true]
        [issensitive({ a = 1 }[sensitive("a")]), issensitive(tomap({ a = 1 })[sensitive("a")])] ⇒ [false, true]
        nonsensitive([for v in sensitive([1]) : issensitive(v)]) ⇒ [false]
        issensitive(true ? null : sensitive([1])[*].a[0]) ⇒ true
        issensitive("%{if false}a${sensitive({})}%{endif}") ⇒ true
        ephemeralasnull([var.token, 1]) ⇒ [null, 1]
    "#]]);
}
