//! The pieces of a text give what the whole does.

use fastrand::Rng;
use itertools::Itertools;
use tfcond_value::{PathStep, Value};

use crate::formats::document::Decoded;
use crate::formats::{json, yaml};

const ENTRIES: [&str; 9] = [
    "KEY: 1\n",
    "KEY:\n  a: [1, 2]\n",
    "KEY:\n- a\n- b: c\n",
    "KEY: |+\n  text\n\n",
    "KEY: a\r\n  b\r\n",
    "KEY:\n",
    "same: KEY\n",
    "# KEY\n",
    "? KEY\n: 1\n",
];
const RISKY: [&str; 12] = [
    "KEY: [\nKEY1, \nKEY2: 1]\n",
    "KEY: 'a\nKEY: b'\n",
    "KEY: &x 1\n",
    "KEY: *x\n",
    "KEY\n",
    "---\n",
    "...\n",
    "- KEY\n",
    "  KEY: 1\n",
    "{KEY: 1}\n",
    "<<: {KEY: 1}\n",
    "\tKEY: 1\n",
];

const ELEMENTS: [&str; 6] =
    ["- KEY\n", "- KEY: 1\n  b: [2]\n", "-\n  - KEY\n", "- |\n  KEY\n", "-\n", "# KEY\n"];
const HEADERS: [&str; 10] = [
    "all: \u{a0}\n",
    "",
    "",
    "---\n# all\n",
    "all:\n",
    "a: 1\nall:  \r\n# ---\n",
    "all: ~ #:\n",
    "all: |\n",
    "all:\n---\n",
    "all: &x\n",
];

#[test]
fn yaml_in_pieces() {
    let mut in_pieces = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let sound: &[&str] = if rng.bool() { &ENTRIES } else { &ELEMENTS };
        let mut members = (0..800).filter_map(|_| rng.choice(sound).copied()).collect_vec();
        for _ in 0..seed % 3 {
            let position = if rng.bool() { 0 } else { rng.usize(..members.len()) };
            members.insert(position, rng.choice(RISKY).unwrap());
        }
        let indent = " ".repeat(rng.usize(..3));
        let body = numbered(&members);
        let body = body.split_inclusive('\n').map(|line| format!("{indent}{line}")).join("");
        let footer = rng.choice(["", "", "z: 1\n", "'z': 1\n"]).unwrap();
        let text = format!("{}{body}{footer}", rng.choice(HEADERS).unwrap());
        // The second time, the pieces come from the cache.
        for node in [super::decode_yaml(&text), super::decode_yaml(&text)].into_iter().flatten() {
            assert_alike(&node, &yaml::decode(&text).unwrap(), seed);
            in_pieces += 1;
        }
    }
    assert!(in_pieces >= 50, "{in_pieces}");
}

#[test]
fn json_in_pieces() {
    let values = ["1", "\"KEY\"", "{\n  \"a\": [\n 1,\n 2]\n }", "[\n  null\n ]", "{}", "\"{\""];
    let risky = ["1}", "1]", "1,", "[", "", "\"a\nb\"", "1,\n \"key1\": true", "{\"b\":\n 1}"];
    let mut in_pieces = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let mut members = (0..800).filter_map(|_| rng.choice(values)).collect_vec();
        for _ in 0..seed % 2 {
            let position = rng.choice([0, 400, members.len()]).unwrap();
            members.insert(position, rng.choice(risky).unwrap());
        }
        let (opener, key, closer) = rng.choice([("{", "\"KEY\": ", "}"), ("[", "", "]")]).unwrap();
        let members = members.iter().map(|it| format!("\n {key}{it}")).collect_vec();
        let members =
            members.iter().enumerate().map(|(n, it)| it.replace("KEY", &format!("key{n}")));
        let all = format!("{opener}{}\n{closer}", { members }.join(","));
        let text = match rng.u8(..6) {
            0 => format!("{{\n\t\"a\": 1,\n\t\"all\": {}\n}}", all.replace('\n', "\n\t\t")),
            1 => format!("[\n  {}\n]\n", all.replace('\n', "\n  ")),
            2 => format!("\n {}\r\n", all.replace('\n', "\r\n")),
            3 => format!("{{\n \"all\": 1{}\n}}", all.replace('\n', "\n  ")),
            _ => all,
        };
        for node in [super::decode_json(&text), super::decode_json(&text)].into_iter().flatten() {
            assert_alike(&node, &json::decode(&text).unwrap(), seed);
            in_pieces += 1;
        }
    }
    assert!(in_pieces >= 80, "{in_pieces}");
}

fn numbered(members: &[&str]) -> String {
    members.iter().enumerate().map(|(n, it)| it.replace("KEY", &format!("key{n}"))).join("")
}

fn assert_alike(node: &Decoded, whole: &Decoded, seed: u64) {
    assert_eq!(node.value, whole.value, "seed {seed}");
    for path in paths(&whole.value) {
        assert_eq!(node.locate(&path), whole.locate(&path), "seed {seed}, {path:?}");
    }
}

/// To the value itself, and to every seventh part of it at each level.
fn paths(value: &Value) -> Vec<Vec<PathStep>> {
    let mut found = vec![Vec::new()];
    for (position, part) in value.values().enumerate() {
        if position % 7 == 0 || value.values().len() < 7 {
            let step = value.key_or_index(position);
            found.extend(paths(part).into_iter().map(|rest| [vec![step.clone()], rest].concat()));
        }
    }
    found
}
