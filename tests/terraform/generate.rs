//! Seeded random cases: expressions from `grammar.txt`, and typed variables with their inputs.

use std::collections::HashMap;

use fastrand::Rng;

use crate::case::Case;

const GRAMMAR: &str = include_str!("grammar.txt");

/// At this depth only leaves are chosen.
const MAX_DEPTH: u32 = 4;

pub(crate) fn cases(seed: u64, count: usize) -> Vec<Case> {
    let mut generator = Generator { rules: parse_grammar(), rng: Rng::with_seed(seed) };
    (0..count).map(|_| generator.case()).collect()
}

type Rules = HashMap<&'static str, Vec<&'static str>>;

fn parse_grammar() -> Rules {
    let mut rules = Rules::new();
    let mut name = "";
    for line in GRAMMAR.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut choices = line;
        if !line.starts_with(' ') {
            (name, choices) = line.split_once(':').expect("a rule starts with its name");
        }
        for choice in choices.split('¦').map(str::trim).filter(|choice| !choice.is_empty()) {
            let (weight, choice) = choice.split_once('×').unwrap_or(("1", choice));
            let weight = weight.parse().expect("a weight is a number");
            rules.entry(name).or_default().extend(std::iter::repeat_n(choice.trim(), weight));
        }
    }
    rules
}

struct Generator {
    rules: Rules,
    rng: Rng,
}

impl Generator {
    fn case(&mut self) -> Case {
        if self.one_in(25) {
            let (constraint, input) = self.constraint_and_input(0, "constant");
            return Case::Variable { constraint, input };
        }
        Case::Expression { expr: self.choose("case", 0) }
    }

    fn choose(&mut self, rule: &str, depth: u32) -> String {
        let choices = self.rules.get(rule).unwrap_or_else(|| panic!("no rule `{rule}`"));
        let mut rest = choices[self.rng.usize(..choices.len())];
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('«') {
            let (name, after) = after.split_once('»').expect("a closing »");
            text += &unescape(before);
            text += &self.expand(name, depth);
            rest = after;
        }
        text + &unescape(rest)
    }

    fn expand(&mut self, name: &str, depth: u32) -> String {
        if let Some(name) = name.strip_prefix('"') {
            return quote(&self.expand(name.trim_end_matches('"'), depth));
        }
        if let Some((name, separator)) = name.split_once('*') {
            let items: Vec<_> =
                (0..self.rng.usize(..4)).map(|_| self.expand(name, depth)).collect();
            return items.join(separator);
        }
        if name == "conversion" {
            let (constraint, input) = self.constraint_and_input(0, "Any");
            return format!("convert({input}, {constraint})");
        }
        if name.starts_with(char::is_uppercase) {
            return self.value(name, depth);
        }
        self.choose(name, depth)
    }

    /// An expression that is usually, but not always, of the kind that `rule` names.
    fn value(&mut self, rule: &str, depth: u32) -> String {
        if depth == 0 {
            return self.choose(rule, 1);
        }
        let rule = if self.one_in(40) { "Any" } else { rule };
        let leaf = format!("{rule}.leaf");
        let stops = self.rng.u32(..MAX_DEPTH + 2) <= depth + 1 && self.rules.contains_key(&*leaf);
        let value = self.choose(if stops { &leaf } else { rule }, depth + 1);
        match self.rng.u8(..120) {
            0..3 => format!("sensitive({value})"),
            3 => format!("(local.b ? {value} : {})", self.value(rule, depth + 1)),
            4 => format!("(true ? null : {value})"),
            5 => "local.d".to_owned(),
            _ => value,
        }
    }

    /// A type constraint and an input that mostly fits it. The misfits come from `stray`.
    fn constraint_and_input(&mut self, depth: u32, stray: &str) -> (String, String) {
        let shape = self.shape(depth);
        (self.constraint(&shape), self.input(&shape, stray))
    }

    fn shape(&mut self, depth: u32) -> Shape {
        match self.rng.u32(depth * 2..13) {
            0 | 3 | 6 => {
                let names = ["a", "b", "c"].into_iter().take(self.rng.usize(..4));
                Shape::Object(names.map(|name| (name, self.shape(depth + 1))).collect())
            }
            1 | 4 | 7 => {
                let kind = ["list", "set", "map"][self.rng.usize(..3)];
                Shape::Collection(kind, Box::new(self.shape(depth + 1)))
            }
            2 => Shape::Tuple((0..self.rng.u8(..3)).map(|_| self.shape(depth + 1)).collect()),
            _ => Shape::Named(["string", "number", "bool", "any"][self.rng.usize(..4)]),
        }
    }

    fn constraint(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Named(name) => (*name).to_owned(),
            Shape::Collection(kind, element) => format!("{kind}({})", self.constraint(element)),
            Shape::Tuple(elements) => {
                format!("tuple([{}])", commas(elements.iter().map(|it| self.constraint(it))))
            }
            Shape::Object(attributes) => {
                let attributes = attributes.iter().map(|(name, shape)| {
                    let constraint = self.constraint(shape);
                    match self.rng.u8(..4) {
                        0 => format!("{name} = {constraint}"),
                        1 => format!("{name} = optional({constraint})"),
                        _ => format!(
                            "{name} = optional({constraint}, {})",
                            self.input(shape, "constant")
                        ),
                    }
                });
                format!("object({{{}}})", commas(attributes))
            }
        }
    }

    fn input(&mut self, shape: &Shape, stray: &str) -> String {
        match self.rng.u8(..30) {
            0 => return self.expand(stray, 2),
            1 | 2 => return "null".to_owned(),
            _ => {}
        }
        match shape {
            Shape::Named("any") => self.expand(stray, 2),
            Shape::Named(name) => self.choose(&format!("constant.{name}"), 0),
            Shape::Collection("map", element) => {
                let keys = ["a", "b", "k"].into_iter().take(self.rng.usize(..4));
                let items = keys.map(|key| format!("{key} = {}", self.input(element, stray)));
                format!("{{{}}}", commas(items))
            }
            Shape::Collection(_, element) => {
                format!("[{}]", commas((0..self.rng.u8(..4)).map(|_| self.input(element, stray))))
            }
            Shape::Tuple(elements) => {
                format!("[{}]", commas(elements.iter().map(|it| self.input(it, stray))))
            }
            Shape::Object(attributes) => {
                let extra = self.one_in(10).then(|| "extra = 1".to_owned());
                let mut given = Vec::new();
                for (name, shape) in attributes {
                    if !self.one_in(4) {
                        given.push(format!("{name} = {}", self.input(shape, stray)));
                    }
                }
                format!("{{{}}}", commas(given.into_iter().chain(extra)))
            }
        }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }
}

enum Shape {
    Named(&'static str),
    Collection(&'static str, Box<Shape>),
    Tuple(Vec<Shape>),
    Object(Vec<(&'static str, Shape)>),
}

fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn unescape(text: &str) -> String {
    let signs = [("⏎", "\n"), ("␍", "\r"), ("⇥", "\t"), ("␣", " "), ("∅", "")];
    signs.iter().fold(text.to_owned(), |text, (sign, meaning)| text.replace(sign, meaning))
}

fn quote(text: &str) -> String {
    let escapes = [
        ("\\", "\\\\"),
        ("\"", "\\\""),
        ("\n", "\\n"),
        ("\r", "\\r"),
        ("\t", "\\t"),
        ("${", "\\u0024{"),
        ("%{", "\\u0025{"),
    ];
    let text =
        escapes.iter().fold(text.to_owned(), |text, (raw, escape)| text.replace(raw, escape));
    format!("\"{text}\"")
}
