//! No input contradicts what is inferred about a random condition.

use fastrand::Rng;
use tfcond_eval::evaluate_constant;
use tfcond_model::Status;
use tfcond_syntax::parse_expression;

use super::{load, module};
use crate::context::ModuleContext;
use crate::fact::Risk;
use crate::infer::{Domain, infer};
use crate::sandbox::Sandbox;
use crate::slice::Slice;

const DECLARATION: &str = "nullable = false; type = object({ n = optional(number, 1), m = optional(number), \
    s = string, l = optional(list(number), []), t = optional(map(string)), o = optional(object({ b = bool })) })";

/// Each attribute's values: two full ones, then those with something null or empty.
const VALUES: &[(&str, &[&str])] = &[
    ("n", &["0", "1.5", "1", "-3", "7"]),
    ("m", &["1", "2", "null", "0"]),
    ("s", &["\"a\"", "\"1\"", "\"\"", "null"]),
    ("l", &["[1]", "[0, 2]", "[]", "[null]"]),
    ("t", &["{ a = \"a\" }", "{ b = \"1\" }", "{}", "null", "{ a = null }"]),
    ("o", &["{ b = true }", "{ b = false }", "null", "{ b = null }"]),
];

/// `B` stands for a condition, `V` for a value, `C` for a collection, `N` for what may be null
/// and `K` for a constant.
const GRAMMAR: &[(char, &[&str])] = &[
    (
        'B',
        &[
            "V == K",
            "V != K",
            "V > K",
            "K <= V",
            "V == V",
            "can(V)",
            "contains(C, V)",
            "var.x.o.b",
            "(B || B)",
            "(N == null || B)",
            "(N != null && B)",
            "(N == null ? B : B)",
            "N != null",
            "(B && B)",
            "!(B)",
            "can(B)",
            "try(B, B)",
            "(B ? B : true)",
            "alltrue([B, B])",
            "anytrue([B, B])",
            "alltrue([for e in C : B])",
            "anytrue([for e in C : B if B])",
            "anytrue([for e in C : B])",
            "alltrue(flatten([for e in C : [for e in C : B]]))",
            "can(regexall(\"a\", V))",
            "can(C)",
            "(N != K || N != K)",
            "(N == K && N != K)",
        ],
    ),
    (
        'V',
        &[
            "var.x.n",
            "var.x.m",
            "var.x.m",
            "var.x.s",
            "e",
            "var.x.l[0]",
            "var.x.t.a",
            "var.x.o.c",
            "K",
            "C",
            "length(V)",
            "try(V, V)",
            "try(V, K)",
            "coalesce(V, V)",
            "lookup(C, \"a\", V)",
            "lookup(var.x, \"m\", V)",
            "(B ? V : V)",
            "lower(V)",
            "\"-${V}\"",
            "tostring(V)",
            "index(C, V)",
            "keys(C)[0]",
        ],
    ),
    (
        'C',
        &[
            "var.x.l",
            "var.x.t",
            "var.x.o",
            "[1, 2]",
            "[\"a\"]",
            "[V, V]",
            "keys(C)",
            "values(C)",
            "try(C, [])",
            "coalesce(C, {})",
            "(B ? C : C)",
            "(B ? C : [])",
            "[for e in C : V]",
            "C[*]",
            "flatten(C)",
            "setsubtract(C, C)",
            "var.x",
            "[for e in C : B]",
        ],
    ),
    ('N', &["var.x.m", "var.x.s", "var.x.o", "e", "var.x.t"]),
    ('K', &["0", "1", "2", "\"a\"", "\"1\"", "null", "true", "[]", "{}"]),
];

fn expand(rng: &mut Rng, text: &str, depth: usize) -> String {
    let part = |symbol| match GRAMMAR.iter().find(|(it, _)| *it == symbol) {
        Some((_, forms)) => {
            let form = rng.choice(if depth == 0 { &forms[..4] } else { forms }).unwrap();
            expand(rng, form, depth.saturating_sub(1))
        }
        None => symbol.to_string(),
    };
    text.chars().map(part).collect()
}

#[test]
fn inferences_hold_for_every_input() {
    let count = std::env::var("TFCOND_COUNT").map_or(600, |it| it.parse().unwrap());
    let (mut rng, mut proofs) = (Rng::with_seed(1), 0);
    for round in 0..count {
        let condition =
            format!("alltrue([for e in [var.x.n] : {}])", expand(&mut rng, "B", 1 + round % 3));
        let root = load(&module(DECLARATION, &condition));
        let context = ModuleContext::new(&root.module, &root);
        let slice = Slice::new(&context, &context.module.rules[0], &[]).expect(&condition);
        let mut sandbox = Sandbox::new(&slice);
        for domain in [Domain::EveryInput, Domain::FullInputs] {
            let inference = infer(&sandbox, domain);
            proofs += usize::from(inference.truth.is_some());
            let is_full = domain == Domain::FullInputs;
            let is_safe = inference.crash <= if is_full { Risk::OnOmission } else { Risk::Never };
            for _ in 0..if is_safe || inference.truth.is_some() { 20 } else { 0 } {
                let attribute = |(name, values): &(&str, &[&str])| {
                    format!(
                        "{name} = {},",
                        rng.choice(if is_full { &values[..2] } else { values }).unwrap()
                    )
                };
                let text = format!("{{ {} }}", VALUES.iter().map(attribute).collect::<String>());
                let input = evaluate_constant(&parse_expression(&text).unwrap()).unwrap();
                let status =
                    sandbox.judge(&vec![Some(input)], context.release).ok().unwrap().status();
                let is_contradicted = match status {
                    Status::Pass | Status::Fail => inference.truth == Some(status == Status::Fail),
                    Status::Error => is_safe,
                    Status::Unknown => false,
                };
                assert!(!is_contradicted, "{condition} gives {status:?} for {text}");
            }
        }
    }
    assert!(proofs > count / 10, "only {proofs} proofs");
}
