use expect_test::expect;

use super::check;

#[test]
fn nulls_unknowns_and_marks() {
    check(expect![[r#"
        [provider::a::null(null), provider::a::null(tostring(null)), provider::a::null(""), provider::a::not_null(tostring(null)), provider::a::not_null([null])] ⇒ [true, true, false, false, true]
        provider::a::null(var.s) ⇒ unknown, because s is unset
        provider::a::not_null("a${var.s}") ⇒ unknown, because s is unset
        provider::a::not_null([var.s]) ⇒ unknown, because s is unset
        provider::a::contains(["a", var.s], "a") ⇒ unknown, because s is unset
        provider::a::true(null) ⇒ The "value" argument of provider::a::true is invalid: it must not be null.
        provider::a::key("a", { a = "b", c = null }) ⇒ The "map" argument of provider::a::key is invalid: one of its elements is null.
        provider::a::empty(sensitive("")) ⇒ (sensitive value)
    "#]]);
}

#[test]
fn numbers() {
    check(expect![[r#"
        [for n in [0, 1, 2, 3] : provider::a::between(1, 2, n)] ⇒ [false, true, true, false]
        [for n in [0, 1, 2] : [provider::a::less(1, n), provider::a::less_or_equal(1, n), provider::a::equal(1, n)]] ⇒ [[true, true, false], [false, true, true], [false, false, false]]
        [for n in [0, 1, 2] : [provider::a::greater(1, n), provider::a::greater_or_equal(1, n), provider::a::not_equal(1, n)]] ⇒ [[false, false, true], [false, true, false], [true, true, true]]
        [for n in [-1, 0, "0.5"] : [provider::a::negative(n), provider::a::positive(n)]] ⇒ [[true, false], [false, false], [false, true]]
        [for n in range(100, 600) : n if provider::a::http_success(n) || provider::a::http_redirect(n)] ⇒ [200, 201, 202, 203, 204, 205, 206, 207, 208, 226, 300, 301, 302, 303, 304, 305, 307, 308]
        [for n in range(417, 600) : n if provider::a::http_client_error(n)] ⇒ [417, 418, 421, 422, 423, 424, 425, 426, 428, 429, 431, 451]
        [for n in range(100, 600) : n if provider::a::http_server_error(n)] ⇒ [500, 501, 502, 503, 504, 505, 506, 507, 508, 510, 511]
        provider::a::http_success(200.5) ⇒ The "status" argument of provider::a::http_success is invalid: a whole number is required, not the number 200.5.
    "#]]);
}

#[test]
fn strings_and_collections() {
    check(expect![[r#"
        [provider::a::true(true), provider::a::true("false"), provider::a::false(false), provider::a::empty(" "), provider::a::not_empty(" ")] ⇒ [true, false, true, false, true]
        [provider::a::starts_with("a", "ab"), provider::a::starts_with("ab", "a"), provider::a::ends_with("b", "ab"), provider::a::ends_with("a", "ab")] ⇒ [true, false, true, false]
        [for s in ["é-1", "É-1", "Éa", "1", "日"] : [provider::a::lowercased(s), provider::a::uppercased(s)]] ⇒ [[true, false], [false, true], [false, false], [true, true], [false, false]]
        [provider::a::regex("b", "abc"), provider::a::regex("^\\d$", "٣"), provider::a::regex("(a)(?P<n>b)", "ab")] ⇒ [true, false, true]
        provider::a::regex("(", "a") ⇒ The "pattern" argument of provider::a::regex is invalid: a `(` is never closed.
        [provider::a::contains([1, 2], 2), provider::a::contains([], "a"), provider::a::key("a", { a = 1 }), provider::a::key(1, { a = 1 }), provider::a::value(1, { a = 1 })] ⇒ [true, false, true, false, true]
        [provider::a::expired("2023-11-14T22:13:19Z"), provider::a::expired("2023-11-14T22:13:19-01:00")] ⇒ [true, false]
        provider::a::expired("2023-11-14") ⇒ false
    "#]]);
}

#[test]
fn addresses() {
    check(expect![[r#"
        [for s in ["1.2.3.4", "::1", "::ffff:1.2.3.4"] : [provider::a::ip(s), provider::a::ipv4(s), provider::a::ipv6(s)]] ⇒ [[true, true, false], [true, false, true], [true, true, false]]
        [for s in ["01.2.3.4", "1.2.3", "fe80::1%a", "1.2.3.4/8"] : provider::a::ip(s) || provider::a::ipv4(s) || provider::a::ipv6(s)] ⇒ [false, false, false, false]
        [for s in ["1.2.3.4/8", "::/0", "::ffff:1.2.3.4/120"] : [provider::a::cidr(s), provider::a::cidrv4(s), provider::a::cidrv6(s)]] ⇒ [[true, true, false], [true, false, true], [true, true, false]]
        [for s in ["1.2.3.4", "1.2.3.4/33", "010.0.0.0/8"] : provider::a::cidr(s)] ⇒ [false, false, false]
        provider::a::cidrv4("1.2.3.4") ⇒ false
    "#]]);
}

#[test]
fn documents() {
    check(expect![[r#"
        [for s in ["{}", "null", "[]", "1", "{}}", ""] : try(provider::a::valid_json(s), "error")] ⇒ [true, true, false, false, false, false]
        [for s in ["a: 1", "", "~", "- a", "a", "a: [", "a: 1\na: 2"] : try(provider::a::valid_yaml(s), "error")] ⇒ [true, true, true, false, false, false, false]
        provider::a::valid_yaml("a: &a {b: 1}\nc: {<<: *a, b: 2}") ⇒ true
        provider::a::valid_yaml("a: !Ref b") ⇒ unknown, because only the provider can judge this YAML
    "#]]);
}
