//! Tries chosen values on one part of the inputs, in every setting of the other parts.

mod samples;

use fastrand::Rng;
use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Edit, Rule, Status, Variable};
use tfcond_syntax::Expr;
use tfcond_value::{PathStep, Type, Value};

pub(crate) use self::samples::{measuring, samples};
use crate::edited::edited_condition;
use crate::fuzz::plainest;
use crate::parts::{Part, Place};
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice};

/// For all the trials of one rule.
const MOST_STEPS: usize = 100_000;
const MOST_SETTINGS: usize = 48;

/// Inputs, and what the rule makes of them.
pub(crate) struct Witness {
    pub(crate) inputs: Inputs,
    /// `Pass` or `Fail`.
    pub(crate) status: Status,
}

/// What one part is given.
pub(crate) struct Given {
    pub(crate) place: Place,
    /// `None` leaves it out.
    pub(crate) value: Option<Value>,
}

impl Given {
    pub(crate) fn left_out(part: &Part) -> Given {
        Given { place: part.place.clone(), value: None }
    }
}

pub(crate) struct Bench<'b, 'm> {
    sandbox: &'b mut Sandbox<'m>,
    pub(crate) slice: &'m Slice<'m>,
    parts: &'b [Part<'m>],
    last_step: usize,
}

/// The trials of one part.
pub(crate) struct Trials<'t, 'b, 'm> {
    bench: &'t mut Bench<'b, 'm>,
    part: &'t Part<'m>,
    samples: Vec<Value>,
    untried: std::vec::IntoIter<Inputs>,
    /// The settings in which the part decides the verdict, each with a value that passes.
    decisive: Vec<(Inputs, Value)>,
}

impl<'b, 'm> Bench<'b, 'm> {
    pub(crate) fn new(sandbox: &'b mut Sandbox<'m>, parts: &'b [Part<'m>]) -> Self {
        Bench { slice: sandbox.slice, last_step: sandbox.steps() + MOST_STEPS, sandbox, parts }
    }

    /// The parts that the condition itself reads.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &'b Part<'m>> + use<'b, 'm> {
        self.parts.iter().filter(|part| !part.uses.is_empty())
    }

    /// Those of them that hold no other.
    pub(crate) fn leaves(&self) -> Vec<&'b Part<'m>> {
        let held = |part: &Part| self.parts().filter(|it| part.place.holds(&it.place)).count();
        self.parts().filter(|part| held(part) == 1).collect()
    }

    pub(crate) fn only_leaf(&self) -> Option<&'b Part<'m>> {
        self.leaves().into_iter().exactly_one().ok()
    }

    pub(crate) fn trials<'t>(&'t mut self, part: &'t Part<'m>) -> Trials<'t, 'b, 'm> {
        let untried = self.settings(&[&part.place]).into_iter();
        Trials { bench: self, part, samples: samples(part), untried, decisive: Vec::new() }
    }

    /// Only if the rule gives `status` whatever the other parts are, and a pass is not undone by a
    /// rule beside it.
    pub(crate) fn always(&mut self, given: &[Given], status: Status) -> Option<Witness> {
        let mut first = None;
        for inputs in self.settings_with(given) {
            match self.judge(&inputs) {
                Some(found) if found != status => return None,
                Some(_) => _ = first.get_or_insert(inputs),
                None => {}
            }
        }
        let inputs = first?;
        let is_stopped = status == Status::Pass && self.objections(&inputs).contains(&true);
        (!is_stopped && !self.is_spent()).then_some(Witness { inputs, status })
    }

    /// The plainest setting of the other parts in which the rule gives `status`.
    pub(crate) fn sometimes(&mut self, given: &[Given], status: Status) -> Option<Witness> {
        self.settings_with(given).into_iter().find_map(|inputs| {
            (self.judge(&inputs) == Some(status)).then_some(Witness { inputs, status })
        })
    }

    /// Inputs that get `status` from the rule, and the other verdict once `edits` are made to its
    /// condition. Some parts may be `given`.
    pub(crate) fn changed_by(
        &mut self,
        edits: &[Edit],
        status: Status,
        given: &[Given],
    ) -> Option<Witness> {
        let edited = edited_condition(self.slice.rule, edits)?;
        for inputs in self.settings_with(given) {
            if self.judge(&inputs) == Some(status) && self.is_overturned(&edited, status) {
                return Some(Witness { inputs, status });
            }
        }
        None
    }

    /// Whether `edits` to the condition give the witness the other verdict.
    pub(crate) fn is_mended_by(&mut self, edits: &[Edit], witness: &Witness) -> bool {
        let Some(edited) = edited_condition(self.slice.rule, edits) else { return false };
        self.judge(&witness.inputs).is_some() && self.is_overturned(&edited, witness.status)
    }

    /// Whether the condition gives true on the witness after `edits`, too.
    pub(crate) fn still_passes(&mut self, edits: &[Edit], witness: &Witness) -> bool {
        let Some(edited) = edited_condition(self.slice.rule, edits) else { return true };
        self.judge(&witness.inputs);
        self.sandbox.evaluate(&edited).is_ok_and(|it| it.as_bool() == Some(true))
    }

    /// Whether another `rule` of the owner refuses the witness.
    pub(crate) fn is_stopped_by(&mut self, rule: &Rule, witness: &Witness) -> bool {
        self.judge(&witness.inputs);
        self.sandbox.judge_rule(rule).status() == Status::Fail
    }

    fn is_overturned(&self, edited: &Expr, status: Status) -> bool {
        let result = self.sandbox.evaluate(edited);
        result.is_ok_and(|it| it.as_bool() == Some(status == Status::Fail))
    }

    /// `None` if Terraform would not come to the rule, or if the steps are spent.
    fn judge(&mut self, inputs: &Inputs) -> Option<Status> {
        if self.is_spent() {
            return None;
        }
        self.sandbox
            .judge(inputs, self.slice.context.strictest_release())
            .ok()
            .map(|it| it.status())
    }

    fn is_spent(&self) -> bool {
        self.sandbox.steps() >= self.last_step
    }

    /// For each of the owner's rules, whether it stops `inputs`.
    fn objections(&mut self, inputs: &Inputs) -> Vec<bool> {
        self.judge(inputs);
        let rules = self.slice.context.rules_of(self.slice.rule.owner);
        rules.iter().map(|rule| self.sandbox.judge_rule(rule).status() <= Status::Fail).collect()
    }

    fn settings_with(&self, given: &[Given]) -> Vec<Inputs> {
        let mut settings = self.settings(&given.iter().map(|it| &it.place).collect_vec());
        for inputs in &mut settings {
            given.iter().for_each(|it| put(self.slice, inputs, &it.place, it.value.as_ref()));
        }
        settings
    }

    /// Ways to give the parts that have nothing to do with `subjects`, the plainest first.
    fn settings(&self, subjects: &[&Place]) -> Vec<Inputs> {
        let is_apart =
            |it: &&Part| subjects.iter().all(|s| !s.holds(&it.place) && !it.place.holds(s));
        let others = self.parts.iter().filter(is_apart).sorted_by_key(|it| it.place.path.len());
        let options = others.map(|part| (&part.place, options(part))).collect_vec();
        let counts = options.iter().map(|(_, values)| values.len());
        let mut picks = vec![vec![0; options.len()]];
        if counts.clone().fold(1, usize::saturating_mul) <= MOST_SETTINGS {
            picks.extend(counts.map(|count| 0..count).multi_cartesian_product().skip(1));
        } else {
            let mut rng = Rng::with_seed(1);
            let random = |_| counts.clone().map(|count| rng.usize(..count)).collect();
            picks.extend((1..MOST_SETTINGS).map(random));
        }
        picks.sort_by_key(|pick| pick.iter().filter(|&&index| index > 0).count());

        let variables = (0..self.slice.variables.len()).map(|it| self.slice.variable(it));
        let least = variables.map(|it| it.default.is_none().then(|| plainest(declared_type(it))));
        let least: Inputs = least.collect();
        let setting = |pick: Vec<usize>| {
            let mut inputs = least.clone();
            for ((place, values), index) in options.iter().zip(pick) {
                if let Some(value) = &values[index] {
                    put(self.slice, &mut inputs, place, Some(value));
                }
            }
            inputs
        };
        picks.into_iter().map(setting).collect()
    }
}

impl Trials<'_, '_, '_> {
    /// A value that the rule accepts.
    pub(crate) fn passing(&mut self) -> Option<Value> {
        self.setting(0).map(|(_, value)| value)
    }

    /// Only if the rule refuses `value` wherever the part decides. `None` leaves the part out.
    pub(crate) fn refused(&mut self, value: Option<&Value>) -> Option<Witness> {
        self.always(value, Status::Fail)
    }

    /// Only if the rule accepts `value` wherever the part decides, and no rule beside it objects.
    pub(crate) fn accepted(&mut self, value: &Value) -> Option<Witness> {
        let witness = self.always(Some(value), Status::Pass)?;
        let (setting, passing) = self.setting(0)?;
        let usual = self.bench.objections(&self.with(&setting, Some(&passing)));
        let objections = self.bench.objections(&witness.inputs);
        // In an object, another rule may object to an attribute that has nothing to do with this.
        let is_whole = self.part.place.path.is_empty();
        let is_stopped =
            objections.iter().zip(usual).any(|(&now, usual)| now && (is_whole || !usual));
        (!is_stopped && !self.bench.is_spent()).then_some(witness)
    }

    fn always(&mut self, value: Option<&Value>, status: Status) -> Option<Witness> {
        let (mut first, mut index) = (None, 0);
        while let Some((setting, _)) = self.setting(index) {
            let inputs = self.with(&setting, value);
            if self.bench.judge(&inputs)? != status {
                return None;
            }
            first.get_or_insert(inputs);
            index += 1;
        }
        if self.bench.is_spent() { None } else { Some(Witness { inputs: first?, status }) }
    }

    /// The decisive settings are found as they are needed, since most claims hold in the first.
    fn setting(&mut self, index: usize) -> Option<(Inputs, Value)> {
        let is_alone = self.bench.parts.len() == 1;
        while self.decisive.len() <= index {
            let setting = self.untried.next()?;
            let (mut passing, mut can_fail) = (None, is_alone);
            for sample in &self.samples {
                match self.bench.judge(&self.with(&setting, Some(sample))) {
                    Some(Status::Pass) => _ = passing.get_or_insert(sample),
                    Some(Status::Fail) => can_fail = true,
                    _ => {}
                }
                if let Some(passing) = passing
                    && can_fail
                {
                    self.decisive.push((setting, passing.clone()));
                    break;
                }
            }
        }
        Some(self.decisive[index].clone())
    }

    fn with(&self, setting: &Inputs, value: Option<&Value>) -> Inputs {
        let mut inputs = setting.clone();
        put(self.bench.slice, &mut inputs, &self.part.place, value);
        inputs
    }
}

/// What a part is given while another is tried. `None` leaves it alone.
fn options(part: &Part) -> Vec<Option<Value>> {
    let is_required = part.default.is_none() && part.ty.is_primitive();
    let left_alone = if is_required { None } else { Some(None) };
    left_alone.into_iter().chain(samples(part).into_iter().map(Some)).collect()
}

fn declared_type(variable: &Variable) -> &Type {
    variable.constraint.as_ref().map_or(&Type::Dynamic, |it| &it.ty)
}

/// Gives the part at `place` a value, or leaves it out. Whatever holds it is made if need be.
fn put(slice: &Slice, inputs: &mut Inputs, place: &Place, value: Option<&Value>) {
    let whole = &mut inputs[place.variable];
    *whole =
        replaced(declared_type(slice.variable(place.variable)), whole.take(), &place.path, value);
}

fn replaced(
    ty: &Type,
    old: Option<Value>,
    path: &[PathStep],
    new: Option<&Value>,
) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else { return new.cloned() };
    let old = old.unwrap_or_else(|| plainest(ty));
    let mut entries: Vec<(SmolStr, Value)> =
        old.as_entries().map(|it| it.to_vec()).unwrap_or_default();
    let inner = ty.part(step)?;
    let first = old.values().next().cloned();
    match step {
        PathStep::Key(name) => {
            entries.retain(|(key, _)| key != name);
            let value = replaced(inner, old.attribute(name), rest, new);
            entries.extend(value.map(|value| (name.clone(), value)));
        }
        PathStep::AnyKey => {
            let value = first.unwrap_or_else(|| plainest(ty.element().unwrap_or(ty)));
            entries = vec![(new?.as_smol_str()?.clone(), value)];
        }
        _ if matches!(ty, Type::Map(_)) || !entries.is_empty() => {
            let key = entries.first().map_or("a".into(), |(key, _)| key.clone());
            entries = vec![(key, replaced(inner, first, rest, new)?)];
        }
        _ => return Some(Value::tuple(replaced(inner, first, rest, new))),
    }
    Some(Value::object(entries))
}
