//! What stays certain about unknowns, and the reasons that they carry.

use expect_test::expect;

use crate::check;

#[test]
fn refinements() {
    check(expect![[r#"
        "id-${var.s}" ⇒ (unknown string starting with "id-"), because s is unset
        ["x${var.s}" != null, "ab-${var.s}" == "b", length("ab-${var.s}") > 2, length(var.l) > -1] ⇒ [true, false, true, true]
        [(var.b ? 1 : 2) < 3, (var.b ? 1 : 2) == 5, var.b ? 1 : 1, var.s == 1] ⇒ [true, false, 1, false]
        length(var.b ? tolist(["a"]) : tolist(["b"])) ⇒ 1
        length(toset([var.s, "a"])) > 0 ⇒ true
        length(sort([var.s, "a"])) ⇒ 2
    "#]]);
}

#[test]
fn reasons_reach_the_result() {
    check(expect![[r#"
        1 + var.n ⇒ (unknown number), because n is unset
        var.b && false ⇒ false
        var.b && null.a ⇒ (unknown bool), because b is unset
        null.a && var.b ⇒ error: Attempt to get attribute from null value
        alltrue([var.b, false]) ⇒ (unknown bool), because b is unset
        alltrue([false, var.b]) ⇒ false
        anytrue([var.b, true]) ⇒ true
        [for v in ["a"] : v if v == var.s] ⇒ (unknown), because s is unset
        { (var.s) = 1 } ⇒ (unknown), because s is unset
        { for v in [var.s, null] : v => 1 } ⇒ (unknown), because s is unset
        true ? "a" : var.s[*].a ⇒ "a"
        lookup(var.d, null) ⇒ (unknown), because d is unset
        try([var.s], 1) ⇒ (unknown), because s is unset
        lookup(var.m, "a", 1) ⇒ (unknown string), because m is unset
        upper(var.l[0]) ⇒ (unknown string), because l is unset
        provider::aws::other("a") ⇒ (unknown), because only its provider can compute provider::aws::other
    "#]]);
}

#[test]
fn open_objects_and_loose_values() {
    check(expect![[r#"
        var.resource ⇒ { name = "web", port = 80 } (and unknown attributes), because the provider decides
        [var.resource != null, var.resource.name, var.resource["name"], lookup(var.resource, "name", 1)] ⇒ [true, "web", "web", "web"]
        var.resource.id ⇒ (unknown), because the provider decides
        lookup(var.resource, "id", 1) ⇒ (unknown), because the provider decides
        [var.resource.port + 1, "p${var.resource.port}", tostring(var.resource.port), can(var.resource.port)] ⇒ [81, "p80", "80", true]
        [var.resource.port == 81, var.resource.port == "http", contains([22, 443], var.resource.port)] ⇒ [false, false, false]
        var.resource.port == "80" ⇒ (unknown bool), because the provider decides
        contains([80], var.resource.port) ⇒ (unknown bool), because the provider decides
        flatten([var.resource.port, [1]])[1] ⇒ 1
    "#]]);
}

/// Terraform knows the types and perhaps the values of the attributes that we lack.
#[test]
fn gaps_cause_no_errors() {
    check(expect![[r#"
        setproduct([[var.d], null, 1], [1]) ⇒ error: Error in function call
        setproduct([[var.resource.id], null, 1], [1]) ⇒ (unknown), because the provider decides
        tolist([var.d, [1]]) ⇒ error: Invalid function argument
        tolist([var.resource.id, [1]]) ⇒ (unknown list of any type), because the provider decides
        true ? [var.resource.id, {}] : [] ⇒ (unknown), because the provider decides
        null.a || var.resource.enabled ⇒ (unknown bool), because the provider decides
        [var.resource.id, 1] == [1, var.resource.id] ⇒ (unknown bool), because the provider decides
        matchkeys(["a"], ["b"], [var.s]) ⇒ [] as list(string)
        matchkeys(["a"], ["b"], [var.resource.id]) ⇒ (unknown list of string), because the provider decides
        can(merge(true ? null : { a = 1 })) ⇒ (unknown bool), because merging only null objects of one type crashes this release
    "#]]);
}
