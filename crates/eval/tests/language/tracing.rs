//! Traces and references.

use std::fmt::Write;

use expect_test::{Expect, expect};
use itertools::Itertools;
use tfcond_eval::{Trace, references, trace};

use crate::{World, check_with, parse, run};

fn check(text: &str, expected: Expect) {
    let expr = parse(text);
    let trace = trace(&expr, &World::default());
    assert_eq!(trace.result, run(text));
    let mut outline = String::new();
    write_trace(&mut outline, text, &trace, 0);
    expected.assert_eq(&outline);
}

fn write_trace(outline: &mut String, text: &str, trace: &Trace<'_>, indent: usize) {
    let result =
        trace.result.as_ref().map_or_else(|it| it.to_string(), |it| it.display().to_string());
    writeln!(outline, "{:indent$}{} ⇒ {result}", "", &text[trace.expr.range]).unwrap();
    for child in &trace.children {
        write_trace(outline, text, child, indent + 2);
    }
    for round in &trace.iterations {
        let (key, value) = (round.key.display(), round.value.display());
        writeln!(outline, "{:indent$}  round {key}, {value}", "").unwrap();
        for part in [&round.filter, &round.key_result, &round.result].into_iter().flatten() {
            write_trace(outline, text, part, indent + 4);
        }
    }
}

#[test]
fn dropped_errors_are_kept() {
    check(
        "true || can(null.a) ? try({}.a, 1) : var.n",
        expect![[r#"
        true || can(null.a) ? try({}.a, 1) : var.n ⇒ 1
          true || can(null.a) ⇒ true
            true ⇒ true
            can(null.a) ⇒ false
              null.a ⇒ Attempt to get attribute from null value: The value is null, so it has no attribute "a".
                null ⇒ null
          try({}.a, 1) ⇒ 1
            {}.a ⇒ Unsupported attribute: The object has no attribute "a"; it is empty.
              {} ⇒ {}
            1 ⇒ 1
          var.n ⇒ (unknown number)
    "#]],
    );
}

#[test]
fn rounds() {
    check(
        r#"{ for k, v in ["a", "b"] : v => k if k > 0 }"#,
        expect![[r#"
        { for k, v in ["a", "b"] : v => k if k > 0 } ⇒ { b = 1 }
          ["a", "b"] ⇒ ["a", "b"]
            "a" ⇒ "a"
            "b" ⇒ "b"
          round 0, "a"
            k > 0 ⇒ false
              k ⇒ 0
              0 ⇒ 0
          round 1, "b"
            k > 0 ⇒ true
              k ⇒ 1
              0 ⇒ 0
            v ⇒ "b"
            k ⇒ 1
    "#]],
    );
}

#[test]
fn an_index_after_a_splat_appears_once() {
    check(
        "[[1], [2]][*][0]",
        expect![[r#"
        [[1], [2]][*][0] ⇒ [1, 2]
          [[1], [2]] ⇒ [[1], [2]]
            [1] ⇒ [1]
              1 ⇒ 1
            [2] ⇒ [2]
              2 ⇒ 2
          0 ⇒ 0
    "#]],
    );
}

#[test]
fn what_comes_out_of_a_marked_collection_is_withheld() {
    check(
        "[for k, v in var.secrets : try(v.a, k)]",
        expect![[r#"
        [for k, v in var.secrets : try(v.a, k)] ⇒ (sensitive value)
          var.secrets ⇒ (sensitive value)
          round (sensitive value), (sensitive value)
            try(v.a, k) ⇒ (sensitive value)
              v.a ⇒ Unsupported attribute: No more is shown, because the details could reveal a sensitive or ephemeral value.
                v ⇒ (sensitive value)
              k ⇒ (sensitive value)
    "#]],
    );
}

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
