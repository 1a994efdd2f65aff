//! Finds what each run sets, over the inputs that all share.

use std::collections::BTreeSet;

use tfcond_model::paths::relative;
use tfcond_model::{Location, Module, Rule, Status, Symbol};
use tfcond_value::{Type, Value};

use super::leaves::{Assignment, is_filled, overlaid, type_of, type_of_part};
use super::realism::{Proposal, Realism};
use super::samples::completed;
use super::shared::{MOST_SAMPLES, shared_inputs, slice};
use super::trial::{Aim, Bench, words};
use super::variations::{grafted, mutations};
use crate::context::ModuleContext;
use crate::examples::example;
use crate::slice::{Inputs, Slice};

/// How many inputs are tried on the whole module for one run.
const MOST_OFFERS: usize = 12;

#[derive(Clone)]
pub(super) struct Search<'a> {
    context: &'a ModuleContext<'a>,
    realism: &'a Realism<'a>,
    bench: &'a Bench<'a>,
    /// With stand-ins for what they leave unknown.
    samples: Vec<Assignment>,
    pub(super) shared: Assignment,
    /// What goes wrong with the shared inputs already.
    errors: Vec<(Location, String)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        context: &'a ModuleContext<'a>,
        realism: &'a Realism<'a>,
        samples: &[Assignment],
    ) -> Search<'a> {
        let samples: Vec<_> =
            samples.iter().map(|it| completed(context.module, it, realism.clouds)).collect();
        let shared = shared_inputs(context, realism, &samples);
        let errors = realism.bench.run(&shared, Aim::Plan).errors;
        Search { context, realism, bench: realism.bench, samples, shared, errors }
    }

    /// The same search on another bench.
    pub(super) fn with_realism<'r>(&'r self, realism: &'r Realism<'r>) -> Search<'r> {
        Search { realism, bench: realism.bench, ..self.clone() }
    }

    /// What a run that `rule` accepts sets. That is nothing if the shared inputs show it as well.
    pub(super) fn accepted(&self, rule: &'a Rule) -> Option<Proposal> {
        let mut plain = Best::new(self, Aim::Accept(rule));
        plain.try_as_is(Proposal { inputs: Assignment::new(), doubts: 0 });
        let plain = plain.proposal;
        if plain.is_some() && self.exercises(&self.shared, rule) {
            return plain;
        }
        let (mut best, slice) = (Best::new(self, Aim::Accept(rule)), slice(self.context, rule));
        for sample in self.samples.iter().filter(|it| self.exercises(it, rule)).take(MOST_SAMPLES) {
            let parts = slice.as_ref().map(|slice| read_by(slice, sample));
            if parts.iter().chain([sample]).any(|it| best.offer(it)) {
                return best.proposal;
            }
        }
        if let Some(slice) = &slice {
            example(slice, Status::Pass, |found| {
                let own = self.assignment(slice, found);
                (plain.is_none() || self.exercises(&own, rule))
                    && (best.offer(&self.grafted(&own)) || best.offer(&own))
            });
        }
        // One run that a provider refuses has Terraform skip all those after it.
        match best.proposal {
            Some(proposal) if proposal.doubts == 0 => Some(proposal),
            doubtful => plain.or(doubtful),
        }
    }

    /// What a run that `rule` rejects sets.
    pub(super) fn rejected(&self, rule: &'a Rule) -> Option<Proposal> {
        let (mut best, slice) = (Best::new(self, Aim::Reject(rule)), slice(self.context, rule)?);
        let is_settled = |found: &Inputs| {
            let own = self.assignment(&slice, found);
            best.offer(&own) || best.offer(&self.grafted(&own))
        };
        if example(&slice, Status::Fail, is_settled).is_some() {
            return best.proposal;
        }
        // Inputs that must agree with each other are hard to make up, and easy to spoil.
        for sample in [&self.shared].into_iter().chain(self.samples.iter().take(MOST_SAMPLES)) {
            for mutant in mutations(&Value::object(read_by(&slice, sample))) {
                if best.offer(&mutant.as_entries()?.iter().cloned().collect()) {
                    return best.proposal;
                }
            }
        }
        best.proposal
    }

    /// What keeps the module from planning with the shared inputs, and so is in the way of most runs.
    pub(super) fn obstacle(&self) -> Option<String> {
        let (place, summary) = self.errors.first()?;
        let (path, line) = (relative(&place.file.path, &self.bench.root.dir), place.line());
        Some(format!(
            "no inputs were found with which the module plans ({path}:{line}: {summary}); mend that, or add an example or a test that gets past it, and generate again"
        ))
    }

    /// What a run must set for the slice's variables to be as they were `found`.
    fn assignment(&self, slice: &Slice, found: &Inputs) -> Assignment {
        let mut own: Assignment = slice.named(found).collect();
        for variable in slice.variables.iter().map(|&index| &self.module().variables[index]) {
            // Any other default may be a secret.
            if let Some(default) = &variable.default
                && !is_filled(default)
                && self.shared.contains_key(&variable.name)
            {
                own.entry(variable.name.clone()).or_insert_with(|| default.clone());
            }
        }
        own
    }

    /// `own`, filled up from inputs that work.
    fn grafted(&self, own: &Assignment) -> Assignment {
        let mut own = own.clone();
        for (name, value) in &mut own {
            let mut models =
                [&self.shared].into_iter().chain(&self.samples).filter_map(|it| it.get(name));
            if let Some(model) = models.find(|it| is_filled(it)) {
                *value = grafted(value, model, type_of(&self.module().variables[name]));
            }
        }
        own
    }

    /// Whether `inputs` give the rule something to look at, where a null or an empty list would not.
    fn exercises(&self, inputs: &Assignment, rule: &Rule) -> bool {
        let Symbol::Variable(index) = rule.owner else { return false };
        let variable = &self.module().variables[index];
        inputs.get(&variable.name).is_some_and(|it| fills(it, type_of(variable), &words(rule)))
    }

    fn module(&self) -> &'a Module {
        self.context.module
    }
}

/// The best inputs so far for one run.
struct Best<'s> {
    search: &'s Search<'s>,
    aim: Aim<'s>,
    proposal: Option<Proposal>,
    /// Its doubts, and then how many other rules it fails.
    blemishes: (usize, usize),
    seen: Vec<Assignment>,
}

impl<'s> Best<'s> {
    fn new(search: &'s Search<'s>, aim: Aim<'s>) -> Best<'s> {
        let blemishes = (usize::MAX, usize::MAX);
        Best { search, aim, proposal: None, blemishes, seen: Vec::new() }
    }

    /// Returns whether there is no need to look further.
    fn offer(&mut self, own: &Assignment) -> bool {
        let Search { realism, shared, .. } = self.search;
        if self.seen.contains(own) || !self.meets_aim(own) {
            return false;
        }
        self.seen.push(own.clone());
        // The search sets every variable that the rule reads, where the shared values often do.
        let mut trimmed = own.clone();
        trimmed.retain(|name, _| self.is_owner(name));
        let trimmed = (trimmed != *own && self.meets_aim(&trimmed)).then_some(trimmed);
        for own in trimmed.iter().chain([own]) {
            if !self.try_as_is(realism.improve(shared, own, self.aim)) {
                self.try_as_is(Proposal { inputs: own.clone(), doubts: 1 });
            }
            if self.blemishes == (0, 0) {
                return true;
            }
        }
        self.seen.len() >= MOST_OFFERS
    }

    /// Returns whether a run with it passes.
    fn try_as_is(&mut self, mut proposal: Proposal) -> bool {
        let Search { bench, shared, errors, .. } = self.search;
        proposal.inputs.retain(|name, value| shared.get(name) != Some(value));
        let trial = bench.run(&overlaid(shared, &proposal.inputs), self.aim);
        if !trial.passes || trial.errors.iter().any(|it| !errors.contains(it)) {
            return false;
        }
        let blemishes = (proposal.doubts, trial.bystanders);
        if blemishes < self.blemishes {
            (self.proposal, self.blemishes) = (Some(proposal), blemishes);
        }
        true
    }

    fn meets_aim(&self, own: &Assignment) -> bool {
        let Search { bench, shared, .. } = self.search;
        self.aim
            .verdict()
            .is_none_or(|(rule, it)| bench.statuses(&overlaid(shared, own), &[rule]) == [it])
    }

    fn is_owner(&self, name: &str) -> bool {
        let variable = self.search.module().variables.get_index_of(name).map(Symbol::Variable);
        variable == self.aim.verdict().map(|(rule, _)| rule.owner)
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
