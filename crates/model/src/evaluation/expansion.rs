//! `count`, `for_each` and `enabled`: which instances a block has.

use std::fmt;

use smol_str::SmolStr;
use tfcond_value::{Data, Quoted, Reason, Type, Value, convert};

use super::{Evaluation, Frame, Slot};
use crate::{Code, Problem, Repeat, Rule};

/// How many instances one scenario may have.
const MAX_INSTANCES: usize = 100_000;

/// About what it costs to keep an instance, in steps of evaluation.
const STEPS_PER_INSTANCE: usize = 20;

/// One instance of a resource or module call.
pub struct Repetition {
    pub key: InstanceKey,
    /// What `each.value` is.
    pub value: Option<Value>,
    /// A resource's object, in each view.
    pub(super) objects: [Slot<Value>; 2],
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum InstanceKey {
    Only,
    Index(usize),
    Name(SmolStr),
    /// Stands for all the instances, of which there may be none.
    Unknown(Reason),
}

impl Frame<'_> {
    pub(super) fn expand(self, repeat: &Repeat) -> Vec<Repetition> {
        let Some(attribute) = repeat.attribute() else {
            return vec![Repetition::new(InstanceKey::Only, None)];
        };
        let evaluation = self.instance.evaluation;
        if evaluation.is_validation() {
            return Repetition::any(Reason::inherent(
                "Terraform validates before it counts instances",
            ));
        }
        let value = self.compute(attribute);
        let expanded = match repeat {
            Repeat::Count(_) => by_count(&value, evaluation),
            Repeat::ForEach(_) => by_for_each(&value, evaluation),
            Repeat::Enabled(_) | Repeat::Once => by_enabled(&value),
        };
        let affordable = expanded.and_then(|it| self.afford_instances(it.len()).map(|()| it));
        match affordable {
            Ok(repetitions) => repetitions,
            Err(Obstacle::Unknown(reason)) => {
                let node = self.instance.node(self.owner);
                evaluation.note_limit(node, &reason, || attribute.value_location());
                Repetition::any(reason)
            }
            Err(Obstacle::Invalid(needed)) => {
                let (name, location) = (&attribute.name.text, attribute.value_location());
                let problem =
                    Problem::new(Code::EvaluationError, location, format!("Invalid {name}"));
                let detail = format!("It must be {needed}, but it is {}.", value.describe());
                self.report(problem.with_detail(detail));
                let owner = self.instance.module().address(self.owner);
                Repetition::any(Reason::new(format!("the {name} of {owner} is not valid")))
            }
        }
    }

    fn afford_instances(self, instances: usize) -> Result<(), Obstacle> {
        let rules = self.instance.module().rules.iter().filter(|rule| rule.owner == self.owner);
        let steps = instances * (STEPS_PER_INSTANCE + rules.count() * Rule::STEPS_PER_VERDICT);
        self.instance.evaluation.allowance.take(steps).map_err(Obstacle::Unknown)
    }
}

enum Obstacle {
    Unknown(Reason),
    /// Says what the value must be.
    Invalid(&'static str),
}

fn by_count(value: &Value, evaluation: &Evaluation) -> Result<Vec<Repetition>, Obstacle> {
    let invalid = || Obstacle::Invalid("a whole number, zero or more");
    let count = known(convert(value, &Type::Number).map_err(|_| invalid())?)?;
    let count = count.as_usize().ok_or_else(invalid)?;
    evaluation.count_instances(count).map_err(Obstacle::Unknown)?;
    Ok((0..count).map(|index| Repetition::new(InstanceKey::Index(index), None)).collect())
}

fn by_for_each(value: &Value, evaluation: &Evaluation) -> Result<Vec<Repetition>, Obstacle> {
    let invalid = || Obstacle::Invalid("a map, or a set of strings (toset makes one from a list)");
    let named = |name: SmolStr, value: &Value| {
        Repetition::new(InstanceKey::Name(name), Some(value.clone()))
    };
    evaluation.count_instances(value.values().len()).map_err(Obstacle::Unknown)?;
    match value.data() {
        Data::Unknown(unknown) => Err(Obstacle::Unknown(unknown.reason.clone())),
        _ if !value.marks().is_empty() => Err(Obstacle::Invalid("neither sensitive nor ephemeral")),
        Data::Map(entries) | Data::Object(entries) => {
            Ok(entries.iter().map(|(name, value)| named(name.clone(), value)).collect())
        }
        Data::Set(_) => {
            let set = known(value.clone())?;
            set.values().map(|it| Ok(named(it.as_str().ok_or_else(invalid)?.into(), it))).collect()
        }
        _ => Err(invalid()),
    }
}

fn by_enabled(value: &Value) -> Result<Vec<Repetition>, Obstacle> {
    let invalid = || Obstacle::Invalid("true or false");
    let enabled = known(convert(value, &Type::Bool).map_err(|_| invalid())?)?
        .as_bool()
        .ok_or_else(invalid)?;
    Ok(enabled.then(|| Repetition::new(InstanceKey::Only, None)).into_iter().collect())
}

fn known(value: Value) -> Result<Value, Obstacle> {
    match value.first_unknown() {
        Some(unknown) => Err(Obstacle::Unknown(unknown.reason.clone())),
        None => Ok(value),
    }
}

impl Evaluation<'_> {
    /// Makes room for more instances of resources, modules or dynamic blocks, if there is any.
    pub(super) fn count_instances(&self, more: usize) -> Result<(), Reason> {
        let total = self.repetitions.get().saturating_add(more);
        if total > MAX_INSTANCES {
            return Err(Reason::limit(format!(
                "the scenario would have more than {MAX_INSTANCES} instances"
            )));
        }
        self.repetitions.set(total);
        Ok(())
    }
}

/// What a reference to the whole block gives, from the value of each instance.
pub(super) fn gather(
    repeat: &Repeat,
    repetitions: &[Repetition],
    value_of: impl Fn(usize) -> Value,
) -> Value {
    let name = |repetition: &Repetition| match &repetition.key {
        InstanceKey::Name(name) => name.clone(),
        _ => SmolStr::default(),
    };
    let mut values = (0..repetitions.len()).map(value_of);
    match (repeat, repetitions) {
        (_, [Repetition { key: InstanceKey::Unknown(reason), .. }]) => {
            Value::unknown(Type::Dynamic, reason.clone())
        }
        (Repeat::Count(_), _) => Value::tuple(values),
        (Repeat::ForEach(_), _) => Value::object(repetitions.iter().map(name).zip(values)),
        (Repeat::Once | Repeat::Enabled(_), _) => values.next().unwrap_or(Value::NULL),
    }
}

impl Repetition {
    /// One that stands for however many there may be.
    fn any(reason: Reason) -> Vec<Repetition> {
        let each_value = Value::unknown(Type::Dynamic, reason.clone());
        vec![Repetition::new(InstanceKey::Unknown(reason), Some(each_value))]
    }

    fn new(key: InstanceKey, value: Option<Value>) -> Repetition {
        Repetition { key, value, objects: Default::default() }
    }
}

impl InstanceKey {
    /// What `count.index` or `each.key` is.
    pub(super) fn value(&self, as_index: bool) -> Option<Value> {
        match (self, as_index) {
            (InstanceKey::Index(index), true) => Some(Value::from(*index)),
            (InstanceKey::Name(name), false) => Some(Value::string(name.clone())),
            (InstanceKey::Unknown(reason), true) => {
                Some(Value::unknown(Type::Number, reason.clone()))
            }
            (InstanceKey::Unknown(reason), false) => {
                Some(Value::unknown(Type::String, reason.clone()))
            }
            _ => None,
        }
    }
}

/// As in an address.
impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InstanceKey::Only => Ok(()),
            InstanceKey::Index(index) => write!(f, "[{index}]"),
            InstanceKey::Name(name) => write!(f, "[{}]", Quoted(name)),
            InstanceKey::Unknown(_) => f.write_str("[*]"),
        }
    }
}
