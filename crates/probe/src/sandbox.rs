//! Judges a rule on made-up inputs. Files and the clock are unknown here, so that a result depends
//! on nothing but the slice's text.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use tfcond_eval::{Error, FileError, Host, Release, Scope, StepBudget, evaluate};
use tfcond_model::{Outcome, Repeat, Rule, Status, Symbol, Target};
use tfcond_syntax::{Expr, Step, TextRange};
use tfcond_value::{Cause, Data, Reason, Type, Value};

use crate::slice::{Inputs, Slice};

/// How many instances of a repeated resource are judged.
const MOST_INSTANCES: usize = 8;

/// Why Terraform would not get as far as the rule.
pub(crate) enum NotReached {
    /// The variable at this position of the slice is not valid.
    Variable(usize),
    Other,
}

pub(crate) struct Sandbox<'m> {
    pub(crate) slice: &'m Slice<'m>,
    release: Release,
    values: FxHashMap<Symbol, Value>,
    /// The key and value of the current instance.
    repetition: Option<(Value, Value)>,
    /// Never runs out: it only counts, and the search sets the limit.
    budget: StepBudget,
    has_read_outside: Cell<bool>,
}

impl<'m> Sandbox<'m> {
    pub(crate) fn new(slice: &'m Slice<'m>) -> Sandbox<'m> {
        let mut sandbox = Sandbox {
            slice,
            release: slice.context.release,
            values: FxHashMap::default(),
            repetition: None,
            budget: StepBudget::new(usize::MAX),
            has_read_outside: Cell::new(false),
        };
        for &index in slice.locals.iter().filter(|&&index| slice.is_constant(index)) {
            let shared = &slice.context.constants[index];
            // Not under the lock: a thread that evaluates may wait on the pool, and take up another
            // rule that needs this constant.
            let value = shared.get().cloned().unwrap_or_else(|| sandbox.local(index).ok());
            shared.get_or_init(|| value.clone());
            sandbox.values.extend(value.map(|value| (Symbol::Local(index), value)));
        }
        // Whether another rule has paid for the constants must not change what this one finds.
        sandbox.budget = StepBudget::new(usize::MAX);
        sandbox
    }

    /// The value of a local that no variable bears on, unless it has an error.
    pub(crate) fn constant(&self, local: usize) -> Option<&Value> {
        self.values.get(&Symbol::Local(local))
    }

    /// The work done so far.
    pub(crate) fn steps(&self) -> usize {
        usize::MAX - self.budget.left()
    }

    /// The worst outcome of the rule's instances. That instance stays the current one.
    pub(crate) fn judge(
        &mut self,
        inputs: &Inputs,
        release: Release,
    ) -> Result<Outcome, NotReached> {
        self.release = release;
        self.admit(inputs)?;
        let mut outcomes = Vec::new();
        for repetition in self.repetitions().ok_or(NotReached::Other)? {
            self.repetition = repetition;
            outcomes.push((self.judge_rule(self.slice.rule), self.repetition.take()));
        }
        let worst = outcomes.into_iter().min_by_key(|(outcome, _)| outcome.status());
        let (outcome, repetition) = worst.ok_or(NotReached::Other)?;
        self.repetition = repetition;
        Ok(outcome)
    }

    /// Takes `inputs` to be valid, even if parts of them are unknown. Its first instance becomes the
    /// current one. Returns false if they are certain to leave it with none.
    pub(crate) fn suppose(&mut self, inputs: &Inputs) -> bool {
        self.repetition = None;
        if self.assign(inputs).is_err() {
            return false;
        }
        let Some(repetitions) = self.repetitions() else { return true };
        self.repetition = repetitions.first().cloned().flatten();
        !repetitions.is_empty()
    }

    /// Whether the rule raises an error before any input is known. Terraform tries that first, so no
    /// input gets past it.
    pub(crate) fn crashes_on_unknown_inputs(&mut self, release: Release) -> bool {
        self.release = release;
        let reason = Reason::new(Cause::Inherent, "Terraform validates before it has the inputs");
        let unknown = Some(Value::unknown(Type::Dynamic, reason));
        self.suppose(&vec![unknown; self.slice.variables.len()])
            && self.judge_rule(self.slice.rule).status() == Status::Error
    }

    /// The release that was judged for last.
    pub(crate) fn judged_release(&self) -> Release {
        self.release
    }

    /// With the inputs that were judged last.
    pub(crate) fn judge_rule(&self, rule: &Rule) -> Outcome {
        let outcome = rule.judge(self);
        if self.has_read_outside.take() { Outcome::Unknown(outside()) } else { outcome }
    }

    /// With the inputs that were judged last.
    pub(crate) fn evaluate(&self, expr: &Expr) -> Result<Value, Error> {
        let result = evaluate(expr, self);
        if self.has_read_outside.take() {
            Ok(Value::unknown(Type::Dynamic, outside()))
        } else {
            result
        }
    }

    fn local(&self, index: usize) -> Result<Value, Error> {
        let context = self.slice.context;
        let local = &context.module.locals[index];
        context.secrets.withhold(&local.site, &local.value, self.evaluate(&local.value))
    }

    /// Does all that Terraform does before it comes to the rule.
    fn admit(&mut self, inputs: &Inputs) -> Result<(), NotReached> {
        let slice = self.slice;
        self.assign(inputs)?;
        let fails = |rule: &&&Rule| self.judge_rule(rule).status() != Status::Pass;
        let Some(failed) = slice.earlier_rules.iter().find(fails) else { return Ok(()) };
        let position = slice.variables.iter().position(|&it| Symbol::Variable(it) == failed.owner);
        Err(position.map_or(NotReached::Other, NotReached::Variable))
    }

    /// Gives the variables and locals their values.
    fn assign(&mut self, inputs: &Inputs) -> Result<(), NotReached> {
        let slice = self.slice;
        let secrets = slice.context.secrets;
        for (position, input) in inputs.iter().enumerate() {
            let variable = slice.variable(position);
            // Converting costs by what is given, and by the attributes that are filled in.
            self.budget.spend(input.as_ref().map_or(0, Value::size));
            let value = match input {
                Some(given) => variable.accept(given).ok(),
                None => variable.default.clone().map(|default| {
                    secrets.withhold_variable(variable, default.with_marks(variable.marks))
                }),
            };
            let value = value.ok_or(NotReached::Variable(position))?;
            self.budget.spend(input.as_ref().map_or(1, |_| value.size()));
            self.values.insert(Symbol::Variable(slice.variables[position]), value);
        }
        for &index in &slice.locals {
            if !slice.is_constant(index) {
                let value = self.local(index);
                self.values.insert(Symbol::Local(index), value.map_err(|_| NotReached::Other)?);
            } else if self.constant(index).is_none() {
                return Err(NotReached::Other);
            }
        }
        Ok(())
    }

    /// `None` unless it is certain which instances there are.
    fn repetitions(&self) -> Option<Vec<Option<(Value, Value)>>> {
        let Some(expr) = self.slice.repeat() else { return Some(vec![None]) };
        let value = self.evaluate(expr).ok()?;
        if !value.is_known() || value.marks().is_secret_to_terraform() {
            return None;
        }
        let is_name = |member: &Value| member.as_str().is_some();
        Some(match (self.slice.context.module.repeat(self.slice.repeated), value.data()) {
            (Repeat::Enabled(_), Data::Bool(true)) => vec![None],
            (Repeat::Count(_), Data::Number(count)) if count.is_integer() => {
                let indexes = (0..count.to_i64()?).take(MOST_INSTANCES);
                indexes.map(|index| Some((index.into(), Value::NULL))).collect()
            }
            (Repeat::ForEach(_), Data::Set(members)) if !members.iter().all(is_name) => {
                return None;
            }
            (Repeat::ForEach(_), Data::Set(_) | Data::Map(_) | Data::Object(_)) => {
                let pairs = value.pairs()?.take(MOST_INSTANCES);
                pairs.map(|(key, value)| Some((key, value.clone()))).collect()
            }
            _ => return None,
        })
    }
}

impl Scope for Sandbox<'_> {
    fn resolve(&self, root: &str, steps: &[Step], _: TextRange) -> Result<(Value, usize), Error> {
        let found = Target::parse(root, steps).ok().and_then(|(target, length)| {
            let value = match target {
                Target::EachKey | Target::CountIndex => &self.repetition.as_ref()?.0,
                Target::EachValue => &self.repetition.as_ref()?.1,
                _ => self.values.get(&self.slice.context.module.symbol(&target)?)?,
            };
            Some((value.clone(), length))
        });
        Ok(found.unwrap_or_else(|| (Value::unknown(Type::Dynamic, outside()), 0)))
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        // A provider that is not declared is no fault of the inputs.
        Some(self.slice.context.module.providers.get(local_name).map_or("", |source| source))
    }

    fn release(&self) -> Release {
        self.release
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Sandbox<'_> {
    fn read(&self, _: &str) -> Result<Arc<[u8]>, FileError> {
        Err(FileError::Unavailable(outside()))
    }

    fn files_under(&self, _: &str, _: Option<usize>) -> Result<Vec<String>, FileError> {
        Err(FileError::Unavailable(outside()))
    }

    fn root_dir(&self) -> &Path {
        self.has_read_outside.set(true);
        &self.slice.context.module.dir
    }

    fn home_dir(&self) -> Option<&Path> {
        None
    }

    fn now(&self) -> SystemTime {
        self.has_read_outside.set(true);
        SystemTime::UNIX_EPOCH
    }

    fn budget(&self) -> Option<&StepBudget> {
        Some(&self.budget)
    }
}

fn outside() -> Reason {
    Reason::new(Cause::Undetermined, "it depends on more than the inputs")
}
