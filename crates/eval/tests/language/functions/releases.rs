//! What changed from one release to the next.

use expect_test::{Expect, expect};
use tfcond_eval::Dialect::{self, OpenTofu, Terraform};

use super::check_in;
use crate::World;
use crate::world::release;

fn check(dialect: Dialect, version: &str, table: Expect) {
    check_in(&World { release: release(dialect, version), ..World::default() }, table);
}

#[test]
fn terraform_0_14() {
    check(
        Terraform,
        "0.14.11",
        expect![[r#"
            list("a") ⇒ unknown, because tfcond does not compute list, which Terraform has since removed
            one([1]) ⇒ The function one needs Terraform 0.15. The root is judged for Terraform 0.14.11, as the test says. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn terraform_1_5() {
    check(
        Terraform,
        "1.5.7",
        expect![[r#"
            nonsensitive("a") ⇒ The "value" argument of nonsensitive is invalid: it must be sensitive before Terraform 1.7, and the root is judged for Terraform 1.5.7, as the test says.
            core::upper("a") ⇒ A function name with :: needs Terraform 1.8. The root is judged for Terraform 1.5.7, as the test says. Use a newer version, or do without this feature.
            issensitive(1) ⇒ The function issensitive needs Terraform 1.8. The root is judged for Terraform 1.5.7, as the test says. Use a newer version, or do without this feature.
            list("a") ⇒ The function list was removed. Write tolist([...]).
            defaults({}, {}) ⇒ The function defaults was removed. Write optional(TYPE, DEFAULT) in the variable's type.
        "#]],
    );
}

#[test]
fn terraform_1_9() {
    check(
        Terraform,
        "1.9.8",
        expect![[r#"
            true || [][0] ⇒ There is no element 0 in an empty tuple. A guard by || or && needs Terraform 1.12, and the root is judged for Terraform 1.9.8, as the test says. A conditional, test ? a : b, skips the error in every release.
            true || (true || [][0]) ⇒ There is no element 0 in an empty tuple. A guard by || or && needs Terraform 1.12, and the root is judged for Terraform 1.9.8, as the test says. A conditional, test ? a : b, skips the error in every release.
            false || [][0] ⇒ There is no element 0 in an empty tuple.
            element(tolist(["a", "b"]), -1) ⇒ The "index" argument of element is invalid: it must not be negative before Terraform 1.10, and the root is judged for Terraform 1.9.8, as the test says.
            format("%v", null) ⇒ unknown, because this release may not format a bare null
            convert(1, string) ⇒ The function convert needs Terraform 1.15. The root is judged for Terraform 1.9.8, as the test says. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn terraform_1_11() {
    check(
        Terraform,
        "1.11.2",
        expect![[r#"
            element(tolist(["a", "b"]), -1) ⇒ "b"
            element(["a", "b"], -2) ⇒ "a"
            element(["a", "b"], -1) ⇒ The "index" argument of element is invalid: it must not be negative before Terraform 1.12, and the root is judged for Terraform 1.11.2, as the test says.
        "#]],
    );
}

#[test]
fn terraform_1_16() {
    check(
        Terraform,
        "1.16.0",
        expect![[r#"
            [contains(["a", null], tostring(null)), contains(["a"], tostring(null))] ⇒ [true, false]
            contains(["a"], null) ⇒ unknown, because a null has no type
            merge(true ? null : { a = 1 }) ⇒ {}
            yamldecode("<<: [{a: 1}]") ⇒ The "yaml" argument of yamldecode is invalid: at line 1, column 1 of the YAML, `<<` takes a single mapping.
            cidrsubnets("fd00::/16", 48) ⇒ The "bits" argument of cidrsubnets is invalid: a number from 1 to 32 is required, not the number 48.
            assumenotnull(1) ⇒ The function assumenotnull is only in OpenTofu. The root is judged for Terraform. If it is meant for OpenTofu, set dialect = "opentofu" in tfcond.toml.
        "#]],
    );
}

#[test]
fn opentofu_1_12() {
    check(
        OpenTofu,
        "1.12.0",
        expect![[r#"
            yamldecode("{a: 0, <<: [{a: 1, b: 1}, {b: 2}]}") ⇒ { a = 1, b = 2 }
            yamldecode("<<: [1]") ⇒ The "yaml" argument of yamldecode is invalid: at line 1, column 1 of the YAML, `<<` takes only mappings.
            [for it in [null, {}] : issensitive({ a = sensitive(1) } == it)] ⇒ [false, true]
            convert(1, string) ⇒ The function convert needs OpenTofu 1.13. The root is judged for OpenTofu 1.12, as the test says. Use a newer version, or do without this feature.
        "#]],
    );
}

#[test]
fn opentofu_1_13() {
    check(
        OpenTofu,
        "1.13.0",
        expect![[r#"
            cidrsubnets("fd00::/16", 48) ⇒ ["fd00::/64"]
            convert({}, object({ a = optional(string, 1) })) ⇒ { a = "1" }
            [assumeequal(1, "1"), assumeequal(var.s, "a")] ⇒ ["1", "a"]
            assumeequal("b", "a") ⇒ The "actual" argument of assumeequal is invalid: the string "a" is required, not the string "b".
            assumenotnull(var.s) != null ⇒ true
            [can(assumenotnull(tostring(null))), can(assumenotnull(var.d))] ⇒ [false, false]
            startswith(assumestringprefix(var.s, "arn:"), "arn:") ⇒ true
            assumestringprefix("urn:a", "arn:") ⇒ The "string" argument of assumestringprefix is invalid: it does not start with "arn:".
            [length(assumelistlengthmin(var.l, 1)) > 0, length(assumemaplengthmax(var.m, 2)) < 3] ⇒ [true, true]
            assumesetlength(["a", "a"], 1, 1) ⇒ ["a"]
            assumelistlength(["a"], 2, 3) ⇒ The "list" argument of assumelistlength is invalid: its length is not as assumed.
        "#]],
    );
}
