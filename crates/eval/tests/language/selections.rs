//! An index of a large collection gives what going through it does.

use fastrand::Rng;
use itertools::Itertools;

use crate::parse;
use crate::world::{World, release};
use tfcond_eval::{Dialect, evaluate};

const COMMON: [&str; 6] = ["1", "2", "\"1\"", "\"a\"", "null", "[1]"];
const RARE: [&str; 7] = ["1.0", "0.1", "-0", "0", "var.s", "var.token", "{ a = true }"];
/// `WRAP(…)` is where parentheses keep the index from being used.
const FILTERS: [&str; 7] = [
    "WRAP(it.key) == WANTED",
    "WANTED == WRAP(it.key)",
    "WRAP(k) == WANTED",
    "WRAP(it.key) == WANTED && k != 3",
    "it.missing > 1 && (WRAP(it.key) == WANTED)",
    "WRAP(it.key) == WANTED && it.key",
    "WRAP(it.key) == WANTED && var.token != it.key",
];

#[test]
fn a_filter_by_equality() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let version = if rng.bool() { "1.15.5" } else { "1.11.0" };
        let world = World { release: release(Dialect::Terraform, version), ..World::default() };
        let items = keys(&mut rng).iter().map(|key| format!("{{ key = {key} }}")).join(", ");
        let filter = rng.choice(FILTERS).unwrap().replace("WANTED", wanted(&mut rng));
        let result = |filter: String| {
            let text = format!("[for k, it in [{items}] : [k, it] if {filter}]");
            evaluate(&parse(&text), &world).map_err(|error| error.summary.clone())
        };
        let plain = filter.replace("WRAP(it.key)", "it.key").replace("WRAP(k)", "k");
        assert_eq!(result(plain), result(filter.replace("WRAP", "")), "seed {seed}");
    }
}

#[test]
fn a_search_of_a_list() {
    let world = World::default();
    let value = |text: String| evaluate(&parse(&text), &world).ok();
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let list = format!("[{}]", (0..40).map(|_| rng.choice(COMMON).unwrap()).join(", "));
        let wanted = rng.choice(["1", "1.0", "3", "\"1\"", "\"b\"", "[1]", "[2]"]).unwrap();
        let positions = format!("[for k, it in {list} : k if (it) == {wanted}]");
        assert_eq!(value(format!("index({list}, {wanted})")), value(format!("{positions}[0]")));
        let is_found = value(format!("length({positions}) > 0"));
        assert_eq!(value(format!("contains({list}, {wanted})")), is_found);
    }
}

fn keys(rng: &mut Rng) -> Vec<&'static str> {
    let mut keys = (0..40).map(|_| rng.choice(COMMON).unwrap()).collect_vec();
    keys[rng.usize(..40)] = wanted(rng);
    keys
}

fn wanted(rng: &mut Rng) -> &'static str {
    if rng.bool() { rng.choice(COMMON).unwrap() } else { rng.choice(RARE).unwrap() }
}
