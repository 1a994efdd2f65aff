//! Seeded random input never panics, and never lets a secret out.

use fastrand::Rng;
use itertools::Itertools;
use tfcond_eval::{evaluate, functions};

use crate::{World, parse, run};

const ATOMS: &str = r#"null true 0 -1 2.5 1e30 "" "a" "1" "%d" "10.0.0.0/8" [] {} [null] [1,"a"] {a=1}
    var.s var.n var.b var.l var.m var.d var.secrets var.token var.resource var.resource.port"#;

#[test]
fn random_expressions() {
    let mut rng = Rng::with_seed(1);
    let mut values = 0;
    for _ in 0..5000 {
        let text = expression(&mut rng, 3);
        let shown = match run(&text) {
            Ok(value) => {
                values += 1;
                format!("{} {:?}", value.display(), value.first_unknown().map(|it| &it.reason))
            }
            Err(error) => error.to_string(),
        };
        let is_declassified = text.contains("nonsensitive");
        assert!(is_declassified || !shown.contains("hunter2"), "{text}: {shown}");
    }
    assert!(values > 1000, "{values}");
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return rng.choice(ATOMS.split_whitespace().collect_vec()).unwrap().to_owned();
    }
    let [a, b, c] = [(); 3].map(|()| expression(rng, depth - 1));
    match rng.u8(..16) {
        0 => format!("({a} {} {b})", rng.choice(["+", "/", "%", "<", "==", "&&", "||"]).unwrap()),
        1 => format!("({a} ? {b} : {c})"),
        2 => format!("({a})[{b}]"),
        3 => format!("({a})[*].a"),
        4 => format!("[for k, v in {a} : [k, v, {b}]]"),
        5 => format!("{{ for k, v in {a} : v => {b}... }}"),
        6 => format!("\"${{{a}}}-${{{b}}}\""),
        7 => format!("[{a}, {b}]"),
        _ => {
            let function = rng.choice(functions()).unwrap();
            let count = function.parameters.len().clamp(1, 3);
            format!("{}({})", function.name, [a, b, c][..count].join(", "))
        }
    }
}

/// Whatever a pattern is made of, the three functions agree on whether it matches.
#[test]
fn random_patterns() {
    let pieces =
        r"a b é . ^ $ | * + ? *? ( ) ( ) (?: (?i) (?s: (?P<n> [ ] [^ - [:alpha:] {2} {1,3} {,
        \d \W \b \z \pL \P{Greek} \x{e9} \Q \E \1 \07 \"
            .split_whitespace()
            .collect_vec();
    let agreement = parse(
        r##"[for it in ["", "ab", "Aé1\n"] : can(regex(text, it)) == try(length(regexall(text, it)) > 0, false)
            && (can(regex(text, it)) || try(replace(it, "/${text}/", "#"), it) == it)] == [true, true, true]"##,
    );
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let text = (0..rng.u8(1..7)).map(|_| rng.choice(&pieces).unwrap()).join("");
        let world = World { text, ..World::default() };
        assert_eq!(evaluate(&agreement, &world), Ok(true.into()), "{}", world.text);
    }
}
