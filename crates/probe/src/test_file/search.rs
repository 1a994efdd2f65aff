//! Finds the inputs that all runs share, and those of each run.

use std::collections::BTreeSet;

use itertools::Itertools;
use tfcond_model::paths::relative;
use tfcond_model::{Module, Rule, Status, Symbol, Variable};
use tfcond_value::{Type, Value};

use super::forms::Name;
use super::leaves::{Assignment, is_filled, overlaid, rebuilt, type_of, type_of_part};
use super::realism::{Proposal, Realism};
use super::samples::{completed, stand_in};
use super::trial::{Aim, Bench};
use crate::context::ModuleContext;
use crate::examples::example;
use crate::slice::{Inputs, Slice};

/// How many samples are tried as the shared inputs, and for one run.
const MOST_SAMPLES: usize = 6;
/// How many rules that the shared inputs break can be given other inputs.
const MOST_REPAIRS: usize = 100;
/// How many changes to one sample are tried in order to break a rule.
const MOST_MUTATIONS: usize = 400;

pub(super) struct Search<'a> {
    context: &'a ModuleContext<'a>,
    realism: &'a Realism<'a>,
    bench: &'a Bench<'a>,
    /// With stand-ins for what they leave unknown.
    samples: Vec<Assignment>,
    pub(super) shared: Proposal,
    /// Those that the shared inputs have already.
    flaws: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        context: &'a ModuleContext<'a>,
        realism: &'a Realism<'a>,
        samples: &[Assignment],
    ) -> Search<'a> {
        let samples = samples.iter().map(|it| completed(context.module, it, realism.clouds));
        let mut search = Search {
            context,
            realism,
            bench: realism.bench,
            samples: samples.collect(),
            shared: Proposal { inputs: Assignment::new(), doubts: 0 },
            flaws: 0,
        };
        search.shared = search.best_start();
        search.repair_shared();
        search.flaws = search.bench.run(&search.shared.inputs, Aim::Plan).flaws();
        search
    }

    /// What a run that `rule` accepts sets. That is nothing if the shared inputs show it as well.
    pub(super) fn accepted(&self, rule: &'a Rule) -> Option<Proposal> {
        let aim = Aim::Accept(rule);
        let shared = self.checked(Proposal { inputs: Assignment::new(), doubts: 0 }, aim);
        if shared.is_some() && self.exercises(&self.shared.inputs, rule) {
            return shared;
        }
        let mut best = Best::default();
        let slice = self.slice(rule);
        let samples = self.samples.iter().filter(|it| self.exercises(it, rule));
        for sample in samples.take(MOST_SAMPLES) {
            let parts = slice.as_ref().map(|slice| read_by(slice, sample));
            if parts.iter().chain([sample]).any(|it| best.offer(self.propose(it, aim))) {
                return best.0;
            }
        }
        if let Some(slice) = &slice {
            example(slice, Status::Pass, |found| {
                let own = self.assignment(slice, found);
                (shared.is_none() || self.exercises(&own, rule))
                    && best.offer(self.propose(&own, aim))
            });
        }
        // One run that a provider refuses has Terraform skip all those after it.
        match best.0 {
            Some(proposal) if proposal.doubts == 0 => Some(proposal),
            doubtful => shared.or(doubtful),
        }
    }

    /// What a run that `rule` rejects sets.
    pub(super) fn rejected(&self, rule: &'a Rule) -> Option<Proposal> {
        let (aim, mut best) = (Aim::Reject(rule), Best::default());
        let slice = self.slice(rule)?;
        example(&slice, Status::Fail, |it| {
            best.offer(self.propose(&self.assignment(&slice, it), aim))
        });
        if best.0.is_some() {
            return best.0;
        }
        // Inputs that must agree with each other are hard to make up, and easy to spoil.
        let samples = self.samples.iter().take(MOST_SAMPLES);
        for sample in [&self.shared.inputs].into_iter().chain(samples) {
            let whole = Value::object(read_by(&slice, sample));
            for mutant in mutations(&whole).into_iter().take(MOST_MUTATIONS) {
                let own: Assignment = mutant.as_entries()?.iter().cloned().collect();
                let inputs = overlaid(&self.shared.inputs, &own);
                if self.bench.statuses(&inputs, &[rule]) == [Status::Fail]
                    && best.offer(self.propose(&own, aim))
                {
                    return best.0;
                }
            }
        }
        best.0
    }

    /// What keeps the module from planning with the shared inputs, and so stands in the way of most runs.
    pub(super) fn obstacle(&self) -> Option<String> {
        let error = self.bench.run(&self.shared.inputs, Aim::Plan).errors.into_iter().next()?;
        let path = relative(&error.file.path, &self.bench.root.dir);
        Some(format!(
            "no inputs were found with which the plan gets past {path}:{}; add an example or a test that has some, and generate again",
            error.line()
        ))
    }

    /// The sample that does best once it is cut down to what the module needs.
    fn best_start(&self) -> Proposal {
        let nothing = Assignment::new();
        let mut best = self.start_from(self.samples.first().unwrap_or(&nothing));
        for sample in self.samples.iter().take(MOST_SAMPLES).chain([&nothing]).skip(1) {
            if best.0 == (0, 0) {
                break;
            }
            best = std::cmp::min_by_key(best, self.start_from(sample), |(flaws, _)| *flaws);
        }
        best.1
    }

    /// With how many errors and doubts it has.
    fn start_from(&self, sample: &Assignment) -> ((usize, usize), Proposal) {
        let mut inputs = sample.clone();
        for variable in self.module().variables.values().filter(|it| self.is_required(it)) {
            let name = Name::new(&variable.name);
            let made_up = || stand_in(type_of(variable), &name, self.realism.clouds);
            inputs.entry(variable.name.clone()).or_insert_with(made_up);
        }
        let improve = |it: &Assignment| self.realism.improve(&Assignment::new(), it, Aim::Plan);
        let errors = |inputs: &Assignment| self.bench.run(inputs, Aim::Plan).flaws();
        let mut kept = improve(&inputs).inputs;
        let mut least = errors(&kept);
        // One variable may be needed only until another is gone.
        for name in sample.keys().chain(sample.keys()) {
            let variable = &self.module().variables[name];
            if self.is_required(variable) {
                continue;
            }
            let Some(value) = kept.remove(name) else { continue };
            let left = errors(&kept);
            if left < least || left == least && !self.is_customary(variable) {
                least = left;
                inputs.remove(name);
            } else {
                kept.insert(name.clone(), value);
            }
        }
        let proposal = improve(&inputs);
        ((errors(&proposal.inputs), proposal.doubts), proposal)
    }

    fn is_required(&self, variable: &Variable) -> bool {
        variable.default.is_none() && !self.bench.is_given(&variable.name)
    }

    /// Everyone sets it and it has no real default, so the provider may be what needs it.
    fn is_customary(&self, variable: &Variable) -> bool {
        variable.default.as_ref().is_some_and(|it| it.is_null() || it.as_str() == Some(""))
            && self.samples.iter().all(|sample| sample.contains_key(&variable.name))
    }

    /// Gives one broken rule after another inputs that it accepts.
    fn repair_shared(&mut self) {
        let rules = self.module().rules.iter().collect_vec();
        let broken_by = |inputs: &Assignment| {
            self.bench.statuses(inputs, &rules).into_iter().positions(Status::is_bad).collect_vec()
        };
        let mut shared = self.shared.clone();
        let mut broken = broken_by(&shared.inputs);
        for attempt in 0..MOST_REPAIRS.min(2 * broken.len()) {
            let Some(&index) = broken.get(attempt % broken.len().max(1)) else { break };
            let Some(slice) = self.slice(rules[index]) else { continue };
            let is_progress = |own: &Assignment| {
                let left = broken_by(&overlaid(&shared.inputs, own));
                !left.contains(&index) && left.len() <= broken.len()
            };
            let named = |found: &Inputs| slice.named(found).collect();
            let Some(found) = example(&slice, Status::Pass, |it| is_progress(&named(it))) else {
                continue;
            };
            let improved = self.realism.improve(&shared.inputs, &named(&found), Aim::Plan);
            let own = if is_progress(&improved.inputs) { improved.inputs } else { named(&found) };
            shared.inputs.extend(own);
            shared.doubts += improved.doubts;
            broken = broken_by(&shared.inputs);
        }
        self.shared = shared;
    }

    /// `own` made realistic, if a run with it passes.
    fn propose(&self, own: &Assignment, aim: Aim) -> Option<Proposal> {
        let mut own = own.clone();
        own.retain(|name, value| self.shared.inputs.get(name) != Some(value));
        let (rule, wanted) = aim.verdict()?;
        if self.bench.statuses(&overlaid(&self.shared.inputs, &own), &[rule]) != [wanted] {
            return None;
        }
        let improved = self.realism.improve(&self.shared.inputs, &own, aim);
        let doubts = if matches!(aim, Aim::Accept(_)) { 1 } else { improved.doubts };
        self.checked(improved, aim).or_else(|| self.checked(Proposal { inputs: own, doubts }, aim))
    }

    fn checked(&self, mut proposal: Proposal, aim: Aim) -> Option<Proposal> {
        proposal.inputs.retain(|name, value| self.shared.inputs.get(name) != Some(value));
        let trial = self.bench.run(&overlaid(&self.shared.inputs, &proposal.inputs), aim);
        (trial.passes && trial.flaws() <= self.flaws).then_some(proposal)
    }

    /// What a run must set for the slice's variables to be as they were `found`.
    fn assignment(&self, slice: &Slice, found: &Inputs) -> Assignment {
        let mut own: Assignment = slice.named(found).collect();
        for variable in slice.variables.iter().map(|&index| &self.module().variables[index]) {
            // Any other default may be a secret.
            if let Some(default) = &variable.default
                && !is_filled(default)
                && self.shared.inputs.contains_key(&variable.name)
            {
                own.entry(variable.name.clone()).or_insert_with(|| default.clone());
            }
        }
        own
    }

    /// Whether `inputs` give the rule something to look at, where a null or an empty list would not.
    fn exercises(&self, inputs: &Assignment, rule: &Rule) -> bool {
        let Symbol::Variable(index) = rule.owner else { return false };
        let variable = &self.module().variables[index];
        let condition = rule.condition_location();
        let words = condition.text().split(|it: char| !it.is_alphanumeric() && it != '_');
        inputs.get(&variable.name).is_some_and(|it| fills(it, type_of(variable), &words.collect()))
    }

    /// A run is judged by all of the owner's rules, so the slice has them all.
    fn slice(&self, rule: &'a Rule) -> Option<Slice<'a>> {
        Slice::new(self.context, rule, self.context.rules_of(rule.owner))
    }

    fn module(&self) -> &'a Module {
        self.context.module
    }
}

/// The proposal with the fewest doubts so far.
#[derive(Default)]
struct Best(Option<Proposal>);

impl Best {
    /// Returns whether there is no need to look further.
    fn offer(&mut self, proposal: Option<Proposal>) -> bool {
        self.0 = self.0.take().into_iter().chain(proposal).min_by_key(|it| it.doubts);
        self.0.as_ref().is_some_and(|it| it.doubts == 0)
    }
}

fn read_by(slice: &Slice, sample: &Assignment) -> Assignment {
    let names = slice.variables.iter().map(|&index| &slice.context.module.variables[index].name);
    names.filter_map(|name| Some((name.clone(), sample.get(name)?.clone()))).collect()
}

/// Whether the value has something at the end of a path whose attributes are among `words`.
fn fills(value: &Value, ty: &Type, words: &BTreeSet<&str>) -> bool {
    match ty {
        Type::Object(object) if object.iter().any(|it| words.contains(it.name.as_str())) => {
            let mut named = object.iter().filter(|it| words.contains(it.name.as_str()));
            named
                .any(|it| value.attribute(&it.name).is_some_and(|part| fills(&part, &it.ty, words)))
        }
        Type::Object(_) => !value.is_null(),
        Type::List(_) | Type::Set(_) | Type::Map(_) => {
            value.values().any(|it| fills(it, type_of_part(ty, None), words))
        }
        _ => is_filled(value),
    }
}

/// Each differs from the collection in one part.
fn mutations(collection: &Value) -> Vec<Value> {
    let mut mutants = Vec::new();
    for (position, part) in collection.values().enumerate() {
        let mut others: Vec<Value> = match part.ty() {
            Type::String => vec!["invalid".into(), "".into()],
            Type::Number => vec![0.into(), 100_000.into()],
            Type::Bool => vec![(part.as_bool() != Some(true)).into()],
            _ if part.as_entries().is_some() => vec![Value::object::<&str>([])],
            _ => vec![Value::tuple([]), Value::tuple(part.values().chain(part.values()).cloned())],
        };
        others.push(Value::NULL);
        others.extend(mutations(part));
        mutants.extend(others.iter().take(MOST_MUTATIONS).map(|other| {
            let mut positions = 0..;
            rebuilt(collection, |_, it| {
                if positions.next() == Some(position) { other } else { it }.clone()
            })
        }));
        if mutants.len() >= MOST_MUTATIONS {
            break;
        }
    }
    mutants
}
