//! The free names of an expression.

use expect_test::expect;
use itertools::Itertools;
use tfcond_eval::references;

use crate::{check_with, parse};

#[test]
fn free_names() {
    let table = expect![[r#"
        a.b[c.d] + f(g) ⇒ a.b[c.d], c.d, g
        [for k, v in v : "${k}${v.a}${x}" if y[v]] ⇒ v, x, y[v]
        [[for x in a : x], x] ⇒ a, x
        convert(a, list(string)) ⇒ a
    "#]];
    check_with(table, |text| {
        references(&parse(text)).iter().map(|it| &text[it.expr.range]).join(", ")
    });
}
