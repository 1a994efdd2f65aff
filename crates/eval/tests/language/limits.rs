//! Blow-ups end as unknowns that name the limit, and `can` does not turn them into false.

use tfcond_eval::{StepBudget, evaluate, type_constraint};
use tfcond_value::Value;

use crate::{World, parse, run};

fn check(text: &str, limit: &str) {
    let value = run(&format!("can({text})")).unwrap();
    let reason = &value.first_unknown().expect("the result is unknown").reason;
    assert!(reason.is_limit() && reason.as_str().contains(limit), "{reason}");
}

/// Binds `x` to `start`, then `count` times to `step`.
fn iterate(start: &str, step: &str, count: usize) -> String {
    (0..count).fold(start.to_owned(), |inner, _| format!("[for x in [{inner}] : {step}][0]"))
}

fn with_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn steps() {
    let rounds = "[for a in range(1000) : [for b in range(1000) : big == [big, big, big]]]";
    check(&format!("[for big in [{}] : {rounds}]", iterate("1", "[x, x]", 12)), "10 million steps");
}

#[test]
fn sizes() {
    with_large_stack(|| {
        check("setproduct(range(1000), range(1000), range(1000))", "4 million elements");
        check(&iterate("1", "[x, x]", 40), "4 million elements");
        check(&iterate("1", "true ? null : [x, x]", 40), "limit of");
        check(&iterate(r#""ab""#, r#""${x}${x}""#, 40), "limit of");
        check(&iterate("1", "[[[[[[[[x]]]]]]]]", 40), "256 levels");
    });
}

#[test]
fn numbers() {
    check("1e999999999 > 1", "10,000 digits");
    check(r#"tonumber("1e-999999999")"#, "10,000 digits");
    check("1e9000 * 1e9000", "10,000 digits");
}

#[test]
fn defaults_inside_defaults() {
    with_large_stack(|| {
        let nest = |inner, _| format!("object({{ a = optional(list({inner}), [{{}}, {{}}]) }})");
        let constraint =
            type_constraint(&parse(&(0..40).fold("object({})".to_owned(), nest))).unwrap();
        let value = constraint.convert(&Value::object::<&str>([])).unwrap();
        assert!(value.first_unknown().unwrap().reason.is_limit());
    });
}

#[test]
fn the_deepest_expressions_fit_on_the_stack() {
    with_large_stack(|| {
        let text = format!("{}1{}{}", "abs(".repeat(250), " + 1".repeat(999), ")".repeat(250));
        assert_eq!(evaluate(&parse(&text), &World::default()), Ok(Value::from(1000)));
    });
}

#[test]
fn what_is_cached_costs_the_same_steps() {
    let yaml: String = (0..2000).map(|n| format!("cached{n}: [{n}]\n")).collect();
    let json = format!("[{}0]", "\"cached\", ".repeat(2000));
    for (expression, text) in [
        ("yamldecode(text)", yaml),
        ("jsondecode(text)", json),
        (r#"regexall("\\pL{40}cached", text)"#, "é".repeat(100)),
    ] {
        let spend = || {
            let budget = StepBudget::new(StepBudget::BASE);
            let world =
                World { text: text.clone(), budget: Some(budget.clone()), ..World::default() };
            assert!(evaluate(&parse(expression), &world).unwrap().is_wholly_known());
            StepBudget::BASE - budget.left()
        };
        let (miss, hit) = (spend(), spend());
        assert!(miss > 100, "{expression}: {miss}");
        assert_eq!(miss, hit, "{expression}");
    }
}
