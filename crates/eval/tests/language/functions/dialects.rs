use expect_test::expect;
use tfcond_eval::Dialect;

use super::{check, check_in};
use crate::World;
use crate::world::release;

#[test]
fn opentofu() {
    let world = World { release: release(Dialect::OpenTofu, "1.11.5"), ..World::default() };
    check_in(
        &world,
        expect![[r#"
        [urldecode("a+b%20%C3%A9"), can(urldecode("%z"))] ⇒ ["a b é", false]
        [base64gunzip("H4sIAAAAAAAA/ypJLS4BAAAA//8BAAD//wx+f9gEAAAA"), can(base64gunzip("aGk="))] ⇒ ["test", false]
        [for it in ["10.1.2.3", "10.0.0.0/7", "10.255.0.0/16", "11.0.0.0"] : cidrcontains("10.0.0.0/8", it)] ⇒ [true, false, true, false]
        cidrcontains("10.0.0.0/8", "::1") ⇒ The call to cidrcontains fails: one argument is IPv4, and the other IPv6.
        [templatestring("$${a}", { a = [1] }), templatestring("$${fileexists(\"none.txt\")}", {})] ⇒ [[1], false]
        templatefile("endless.tftpl", {}) ⇒ unknown, because templates are nested 16 deep
    "#]],
    );
}

#[test]
fn terraform() {
    check(expect![[r#"
        urldecode("a") ⇒ The function urldecode is only in OpenTofu. The root is judged for Terraform. If it is meant for OpenTofu, set dialect = "opentofu" in tfcond.toml.
        templatestring("$${a}", { a = 1 }) ⇒ The "template" argument of templatestring is invalid: it must be a reference, such as `local.template`.
        can(templatefile("endless.tftpl", {})) ⇒ false
    "#]]);
}

#[test]
fn the_host_supplies_folders_and_time() {
    check(expect![[r#"
        [abspath("a/../b"), pathexpand("~/a"), templatefile("~/name.tftpl", { name = "you" })] ⇒ ["/project/b", "/home/me/a", "Hello,\n  YOU"]
        plantimestamp() ⇒ "2023-11-14T22:13:20Z"
        can(file("locked.txt")) ⇒ unknown, because locked.txt is out of reach
    "#]]);
}
