//! Looks for inputs that give a rule some outcome, and makes them as plain as they can be.

mod focus;
mod generate;
mod matching;

use fastrand::Rng;
use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::Release;
use tfcond_model::Outcome;
use tfcond_value::{Data, Value};

pub(crate) use self::focus::Focus;
use self::generate::WORD;
pub(crate) use self::generate::{Goal, plainest};
use crate::input_tree::InputTree;
use crate::sandbox::{NotReached, Sandbox};
use crate::slice::Inputs;

/// For one search, and again for shrinking what it finds.
const MOST_STEPS: usize = 200_000;
const MOST_TRIES: usize = 600;
const TRIES_PER_CHOICE: usize = 16;
/// Shrinking a value takes the square of its size.
const LARGEST_SHRUNK: usize = 1000;
/// How often the variables that fail their own validations are made up again in one try.
const MOST_REPAIRS: usize = 12;

pub(crate) struct Fuzzer<'s, 'm> {
    sandbox: &'s mut Sandbox<'m>,
    tree: &'s InputTree<'s>,
    goal: Goal,
    rng: Rng,
    release: Release,
    tried: usize,
    most_tries: usize,
    last_step: usize,
    /// Every other try takes the next of these.
    foci: Vec<Focus>,
}

impl<'s, 'm> Fuzzer<'s, 'm> {
    pub(crate) fn new(
        sandbox: &'s mut Sandbox<'m>,
        tree: &'s InputTree,
        goal: Goal,
        release: Release,
    ) -> Self {
        let choices = tree.nodes.len() + tree.names.len() + tree.hints.len() / 2;
        let most_tries = match goal {
            Goal::Example => MOST_TRIES,
            Goal::Crash | Goal::NullCrash => MOST_TRIES.min(TRIES_PER_CHOICE * (1 + choices)),
        };
        let rng = Rng::with_seed(1);
        let last_step = sandbox.steps() + MOST_STEPS;
        let foci = if goal == Goal::Crash { focus::absences(tree) } else { Vec::new() };
        Fuzzer { sandbox, tree, goal, rng, release, tried: 0, most_tries, last_step, foci }
    }

    pub(crate) fn with_focus(self, focus: Focus) -> Self {
        Fuzzer { foci: vec![focus], ..self }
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
            // That says more than leaving the variable out.
            let default = &self.sandbox.slice.variable(position).default;
            let spells_out_null = given.is_null() && default.as_ref().is_some_and(Value::is_null);
            let mut candidate = inputs.clone();
            let mut holds = |value: Option<Value>| {
                candidate[position] = value;
                if self.sandbox.steps() >= last_step {
                    return false;
                }
                let outcome = self.sandbox.judge(&candidate, self.release);
                outcome.is_ok_and(|outcome| wanted(&outcome, &candidate, self.sandbox))
            };
            inputs[position] = if !spells_out_null && holds(None) {
                None
            } else {
                Some(plainer(given, &mut |value| holds(Some(value))))
            };
        }
        inputs
    }

    fn next_try(&mut self) -> Option<(Inputs, Outcome)> {
        let positions = 0..self.sandbox.slice.variables.len();
        let (turn, count) = (self.tried / 2, self.foci.len());
        let (focus, style) = match (count, self.tried % 2) {
            (0, _) => (None, self.tried),
            (_, 0) => (Some(self.foci[turn % count].clone()), turn / count),
            _ => (None, turn),
        };
        let focus = focus.as_ref();
        self.tried += 1;

        let mut inputs: Inputs =
            positions.map(|position| generate::input(self, position, style, focus)).collect();
        for repair in 0..MOST_REPAIRS {
            match self.sandbox.judge(&inputs, self.release) {
                Ok(outcome) => return Some((inputs, outcome)),
                Err(NotReached::Variable(position)) if self.sandbox.steps() < self.last_step => {
                    inputs[position] = generate::input(self, position, repair, focus);
                }
                Err(_) => break,
            }
        }
        None
    }
}

/// The text with its last character twice. That is as well formed as `text`, so a rule that takes
/// only one of the two most likely has a list of choices, or a limit on the length.
pub(crate) fn near_miss(text: &str) -> Option<Value> {
    Some(format!("{text}{}", text.chars().last()?).into())
}

/// One greedy pass over `value`, which `holds` already.
fn plainer(mut value: Value, holds: &mut dyn FnMut(Value) -> bool) -> Value {
    let plainest: Value = match value.data() {
        Data::String(_) => WORD.into(),
        Data::Number(_) => 1.into(),
        Data::Tuple(elements) => {
            let tuple =
                |parts: &[(SmolStr, Value)]| Value::tuple(parts.iter().map(|it| it.1.clone()));
            let parts = elements.iter().map(|it| (SmolStr::default(), it.clone())).collect();
            return plainer_parts(parts, tuple, holds);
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
