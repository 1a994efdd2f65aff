//! A constant that is evaluated after an edit is what it would be afresh.

use fastrand::Rng;
use tfcond_eval::{Spelt, evaluate_constant, evaluate_edited_constant};
use tfcond_syntax::parse_expression;
use tfcond_value::Value;

/// The keys repeat, and two of them differ only until they are normalized.
const KEYS: [&str; 7] = ["a", "b", "c", "\"é\"", "\"e\u{301}\"", "1", "(\"a\")"];
const LEAVES: [&str; 8] = ["1", "2", "-0", "\"x\"", "null", "[]", "[for v in [1] : v]", "var.x"];

/// Each choice is made by the next of `choices`, so that changing one is a small edit.
fn constant(choices: &mut impl Iterator<Item = usize>, depth: usize) -> String {
    let choice = choices.next().unwrap();
    if depth == 0 {
        // An error is rare, since it leaves no value to reuse.
        return LEAVES[if choice == 0 { LEAVES.len() - 1 } else { choice % 7 }].to_owned();
    }
    let is_tuple = choice.is_multiple_of(2);
    let part = |_| {
        let (key, value) =
            (KEYS[choices.next().unwrap() % KEYS.len()], constant(choices, depth - 1));
        if is_tuple { value } else { format!("{key} = {value}") }
    };
    let parts = Vec::from_iter((0..choice % 5).map(part)).join(", ");
    if is_tuple { format!("[{parts}]") } else { format!("{{{parts}}}") }
}

fn after_edit(old_text: &str, text: &str) -> Option<(Value, Result<Value, String>)> {
    let (old_expr, expr) = (parse_expression(old_text).unwrap(), parse_expression(text).unwrap());
    let old_value = evaluate_constant(&old_expr).ok()?;
    let (old, new) = (Spelt { expr: &old_expr, text: old_text }, Spelt { expr: &expr, text });
    let value = evaluate_edited_constant(new, old, &old_value).map_err(|it| it.to_string());
    assert_eq!(value, evaluate_constant(&expr).map_err(|it| it.to_string()), "{old_text}\n{text}");
    Some((old_value, value))
}

#[test]
fn random_edits() {
    for mut rng in (0..2000).map(Rng::with_seed) {
        let mut choices = Vec::from_iter((0..200).map(|_| rng.usize(..70)));
        let before = constant(&mut choices.iter().copied(), 3);
        choices[rng.usize(..20)] = rng.usize(..70);
        after_edit(&before, &constant(&mut choices.iter().copied(), 3));
    }
}

#[test]
fn the_other_elements_are_shared() {
    let before = "{ all = [[1], [2], [3], [4]] }";
    for (after, expected) in [
        ("{ all = [[1], [20], [3], [4]] }", vec![true, false, true, true]),
        ("{ all = [[1], [5], [2], [3], [4]] }", vec![true, false, true, true, true]),
        ("{ all = [[1], [3], [4]] }", vec![true, false, true]),
    ] {
        let addresses = |value: &Value| {
            let all = value.attribute("all").unwrap();
            Vec::from_iter(all.values().map(|it| it.as_elements().unwrap().as_ptr()))
        };
        let (old, new) = after_edit(before, after).unwrap();
        let shared = addresses(&new.unwrap()).into_iter().map(|it| addresses(&old).contains(&it));
        assert_eq!(Vec::from_iter(shared), expected, "{after}");
    }
}
