//! Finds the inputs that all runs start from.

use itertools::Itertools;
use tfcond_model::{Rule, Status, Variable};
use tfcond_value::Value;

use super::forms::Name;
use super::leaves::{Assignment, overlaid, type_of};
use super::realism::{Proposal, Realism};
use super::samples::stand_in;
use super::trial::Aim;
use crate::context::ModuleContext;
use crate::examples::example;
use crate::slice::{Inputs, Slice};

/// How many samples are tried for one purpose.
pub(super) const MOST_SAMPLES: usize = 6;
/// How many rules that the inputs break can be given others.
const MOST_REPAIRS: usize = 100;

pub(super) fn shared_inputs(
    context: &ModuleContext,
    realism: &Realism,
    samples: &[Assignment],
) -> Assignment {
    let finder = Finder { context, realism, samples };
    finder.without_harmful_nulls(finder.repaired(finder.best_start().inputs))
}

/// A run is judged by all of the owner's rules, so the slice has them all.
pub(super) fn slice<'a>(context: &'a ModuleContext<'a>, rule: &'a Rule) -> Option<Slice<'a>> {
    Slice::new(context, rule, context.rules_of(rule.owner))
}

struct Finder<'a> {
    context: &'a ModuleContext<'a>,
    realism: &'a Realism<'a>,
    samples: &'a [Assignment],
}

impl Finder<'_> {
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
        for variable in self.context.module.variables.values().filter(|it| self.is_required(it)) {
            let name = Name::new(&variable.name);
            let made_up = || stand_in(type_of(variable), &name, self.realism.clouds);
            inputs.entry(variable.name.clone()).or_insert_with(made_up);
        }
        let improve = |it: &Assignment| self.realism.improve(&Assignment::new(), it, Aim::Plan);
        let errors = |inputs: &Assignment| self.realism.bench.run(inputs, Aim::Plan).errors.len();
        let mut kept = improve(&inputs).inputs;
        let mut least = errors(&kept);
        // One variable may be needed only until another is gone.
        for name in sample.keys().chain(sample.keys()) {
            let variable = &self.context.module.variables[name];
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
        variable.default.is_none() && !self.realism.bench.is_given(&variable.name)
    }

    /// Everyone sets it and it has no real default, so the provider may be what needs it.
    fn is_customary(&self, variable: &Variable) -> bool {
        variable.default.as_ref().is_some_and(|it| it.is_null() || it.as_str() == Some(""))
            && self.samples.iter().all(|sample| sample.contains_key(&variable.name))
    }

    /// Sets each variable whose default of null keeps the module from planning.
    fn without_harmful_nulls(&self, mut shared: Assignment) -> Assignment {
        let errors = |inputs: &Assignment| self.realism.bench.run(inputs, Aim::Plan).errors.len();
        let mut least = errors(&shared);
        for (name, variable) in &self.context.module.variables {
            let is_null = variable.default.as_ref().is_some_and(Value::is_null);
            if least == 0 || !is_null || shared.contains_key(name) {
                continue;
            }
            let value = stand_in(type_of(variable), &Name::new(name), self.realism.clouds);
            let own = Assignment::from([(name.clone(), value)]);
            let inputs = overlaid(&shared, &self.realism.improve(&shared, &own, Aim::Plan).inputs);
            let left = errors(&inputs);
            if left < least {
                (shared, least) = (inputs, left);
            }
        }
        shared
    }

    /// Gives one broken rule after another inputs that it accepts.
    fn repaired(&self, mut shared: Assignment) -> Assignment {
        let rules = self.context.module.rules.iter().collect_vec();
        let broken_by = |inputs: &Assignment| {
            self.realism
                .bench
                .statuses(inputs, &rules)
                .into_iter()
                .positions(Status::is_bad)
                .collect_vec()
        };
        let mut broken = broken_by(&shared);
        for attempt in 0..MOST_REPAIRS.min(2 * broken.len()) {
            let Some(&index) = broken.get(attempt % broken.len().max(1)) else { break };
            let Some(slice) = slice(self.context, rules[index]) else { continue };
            let is_progress = |own: &Assignment| {
                let left = broken_by(&overlaid(&shared, own));
                !left.contains(&index) && left.len() <= broken.len()
            };
            let named = |found: &Inputs| slice.named(found).collect();
            let Some(found) = example(&slice, Status::Pass, |it| is_progress(&named(it))) else {
                continue;
            };
            let improved = self.realism.improve(&shared, &named(&found), Aim::Plan);
            let own = if is_progress(&improved.inputs) { improved.inputs } else { named(&found) };
            shared.extend(own);
            broken = broken_by(&shared);
        }
        shared
    }
}
