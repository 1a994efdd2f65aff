//! Looks for inputs that give a rule some outcome, and makes them as plain as they can be.

mod generate;
mod matching;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::Release;
use tfcond_model::Outcome;
use tfcond_value::{Data, Value};

pub(crate) use self::generate::plainest;
use self::generate::{Generator, Style, WORD};
use crate::input_tree::InputTree;
use crate::sandbox::{Obstacle, Sandbox};
use crate::slice::{Inputs, Slice};

/// For one search, and again for shrinking what it finds.
const MOST_STEPS: usize = 200_000;
const MOST_TRIES: usize = 600;
const TRIES_PER_CHOICE: usize = 16;
/// Shrinking a value takes the square of its size.
const LARGEST_SHRUNK: usize = 1000;
/// How often the variables that fail their own validations are made up again in one try.
const MOST_REPAIRS: usize = 12;

/// The `fill_chance` and `hint_chance` of one try after another.
const STYLES: &[(u8, u8)] =
    &[(100, 100), (80, 80), (50, 80), (100, 30), (90, 90), (25, 50), (70, 30)];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Crash,
    /// A crash on a null, even one that the module never tests for.
    NullCrash,
    /// Asked for one rule at a time, so it can afford more and longer inputs.
    Example,
}

pub(crate) struct Fuzzer<'s, 'm> {
    sandbox: &'s mut Sandbox<'m>,
    slice: &'m Slice<'m>,
    generator: Generator<'s>,
    release: Release,
    tried: usize,
    most_tries: usize,
    last_step: usize,
}

impl<'s, 'm> Fuzzer<'s, 'm> {
    pub(crate) fn new(
        slice: &'m Slice<'m>,
        tree: &'s InputTree<'m>,
        sandbox: &'s mut Sandbox<'m>,
        goal: Goal,
        release: Release,
    ) -> Self {
        let choices = tree.nodes.len() + tree.names.len() + tree.hints.len() / 2;
        let (longest, most_tries) = match goal {
            Goal::Example => (300, MOST_TRIES),
            _ => (8, MOST_TRIES.min(TRIES_PER_CHOICE * (1 + choices))),
        };
        let style = Style {
            fill_chance: 0,
            hint_chance: 0,
            longest,
            has_any_null: goal == Goal::NullCrash,
        };
        let generator = Generator::new(slice, tree, style);
        let last_step = sandbox.steps() + MOST_STEPS;
        Fuzzer { sandbox, slice, generator, release, tried: 0, most_tries, last_step }
    }

    /// The next inputs that are `wanted`. That may put more questions to the sandbox.
    pub(crate) fn find(
        &mut self,
        mut wanted: impl FnMut(&Outcome, &Inputs, &mut Sandbox) -> bool,
    ) -> Option<(Inputs, Outcome)> {
        while self.tried < self.most_tries && self.sandbox.steps() < self.last_step {
            if let Some((inputs, outcome)) = self.next_try()
                && wanted(&outcome, &inputs, self.sandbox)
            {
                return Some((inputs, outcome));
            }
        }
        None
    }

    /// Drops and simplifies whatever it can while the inputs stay `wanted`.
    pub(crate) fn shrink(
        &mut self,
        mut inputs: Inputs,
        mut wanted: impl FnMut(&Outcome, &Inputs, &mut Sandbox) -> bool,
    ) -> Inputs {
        let last_step = self.sandbox.steps() + MOST_STEPS;
        for position in 0..inputs.len() {
            let Some(given) = inputs[position].clone() else { continue };
            if given.size() > LARGEST_SHRUNK {
                continue;
            }
            let mut candidate = inputs.clone();
            let mut holds = |value: Option<Value>| {
                candidate[position] = value;
                self.sandbox.steps() < last_step
                    && self
                        .sandbox
                        .judge(&candidate, self.release)
                        .is_ok_and(|outcome| wanted(&outcome, &candidate, self.sandbox))
            };
            // A null says more than leaving the variable out.
            inputs[position] = if !given.is_null() && holds(None) {
                None
            } else {
                Some(plainer(given, &mut |value| holds(Some(value))))
            };
        }
        inputs
    }

    fn next_try(&mut self) -> Option<(Inputs, Outcome)> {
        let style = &mut self.generator.style;
        (style.fill_chance, style.hint_chance) = STYLES[self.tried % STYLES.len()];
        self.tried += 1;
        let positions = 0..self.slice.variables.len();
        let mut inputs: Inputs = positions.map(|position| self.generator.input(position)).collect();
        for repair in 0..MOST_REPAIRS {
            match self.sandbox.judge(&inputs, self.release) {
                Ok(outcome) => return Some((inputs, outcome)),
                Err(Obstacle::Variable(position)) if self.sandbox.steps() < self.last_step => {
                    let style = &mut self.generator.style;
                    (style.fill_chance, style.hint_chance) = STYLES[repair % STYLES.len()];
                    inputs[position] = self.generator.input(position);
                }
                Err(_) => break,
            }
        }
        None
    }
}

/// One greedy pass over `value`, which `holds` already.
fn plainer(mut value: Value, holds: &mut dyn FnMut(Value) -> bool) -> Value {
    let plainest: Value = match value.data() {
        Data::String(_) => WORD.into(),
        Data::Number(_) => 1.into(),
        Data::Tuple(elements) => {
            let parts = elements.iter().map(|it| (SmolStr::default(), it.clone())).collect();
            return plainer_parts(
                parts,
                |parts| Value::tuple(parts.iter().map(|it| it.1.clone())),
                holds,
            );
        }
        Data::Object(entries) => {
            value = plainer_parts(entries.to_vec(), |parts| Value::object(parts.to_vec()), holds);
            let Some(only) = value.values().exactly_one().ok() else { return value };
            Value::object([(WORD, only.clone())])
        }
        _ => return value,
    };
    if plainest != value && holds(plainest.clone()) { plainest } else { value }
}

fn plainer_parts(
    mut parts: Vec<(SmolStr, Value)>,
    build: fn(&[(SmolStr, Value)]) -> Value,
    holds: &mut dyn FnMut(Value) -> bool,
) -> Value {
    for index in (0..parts.len()).rev() {
        let removed = parts.remove(index);
        if !holds(build(&parts)) {
            parts.insert(index, removed);
        }
    }
    for index in 0..parts.len() {
        parts[index].1 = plainer(parts[index].1.clone(), &mut |part| {
            parts[index].1 = part;
            holds(build(&parts))
        });
    }
    build(&parts)
}
