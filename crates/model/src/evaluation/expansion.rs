//! `count`, `for_each` and `enabled`: which instances a block has.

use std::cell::OnceCell;

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::Attribute;
use tfcond_value::{Cause, Data, Marks, Reason, Type, Value, convert};

use super::{Frame, Instance, Slot};
use crate::state::Recording;
use crate::{Code, Diagnostic, InstanceKey, Repeat, Rule, Stage, Symbol};

/// About what it costs to keep an instance, in steps of evaluation.
const STEPS_PER_INSTANCE: usize = 20;

/// One instance of a resource or module call.
pub struct Repetition {
    pub key: InstanceKey,
    /// What `each.value` is.
    pub value: Option<Value>,
    pub(super) configured_object: Slot<Value>,
    pub(super) planned_object: Slot<Value>,
    recording: OnceCell<Box<Recording>>,
}

/// The instances of a resource or module call, and the value of them all.
#[derive(Default)]
pub(super) struct Expansion {
    pub(super) repetitions: Slot<Vec<Repetition>>,
    pub(super) value: Slot<Value>,
}

impl<'e> Instance<'e> {
    /// Only resources and module calls have any.
    pub(super) fn repetitions(self, owner: Symbol) -> &'e [Repetition] {
        let expansion = match owner {
            Symbol::Resource(index) => &self.state.resources[index],
            Symbol::Call(index) => &self.state.calls[index].expansion,
            _ => return &[],
        };
        let expand = || self.frame(owner).expand();
        self.evaluation.fill(&expansion.repetitions, expand).map_or(&[], Vec::as_slice)
    }

    /// What a reference to the whole block gives, from the value of the instance at each position.
    pub(super) fn gather(
        self,
        owner: Symbol,
        value_of: impl Fn(usize, Frame<'e>) -> Value,
    ) -> Value {
        let repetitions = self.repetitions(owner);
        let name = |repetition: &Repetition| match &repetition.key {
            InstanceKey::Name(name) => name.clone(),
            _ => SmolStr::default(),
        };
        let mut values = self.frames(owner).enumerate().map(|(at, frame)| value_of(at, frame));
        match (self.module().repeat(owner), repetitions) {
            (_, [Repetition { key: InstanceKey::Unknown(reason), .. }]) => {
                Value::unknown(Type::Dynamic, reason.clone())
            }
            (Repeat::Count(_), _) => Value::tuple(values),
            (Repeat::ForEach(_), _) => Value::object(repetitions.iter().map(name).zip(values)),
            (Repeat::Once | Repeat::Enabled(_), _) => values.next().unwrap_or(Value::NULL),
        }
    }
}

impl<'e> Frame<'e> {
    /// What this resource instance has taken from a state, once its value has been asked for.
    pub fn recording(self) -> Option<&'e Recording> {
        self.repetition?.recording.get().map(Box::as_ref)
    }

    pub(super) fn note_recording(self, recording: Recording) {
        if let Some(repetition) = self.repetition {
            repetition.recording.get_or_init(|| Box::new(recording));
        }
    }
}

impl Frame<'_> {
    fn expand(self) -> Vec<Repetition> {
        if matches!(self.owner, Symbol::Resource(_)) && self.instance.is_under_override() {
            return Vec::new();
        }
        let repeat = self.instance.module().repeat(self.owner);
        let Some(attribute) = repeat.attribute() else {
            return vec![Repetition::new(InstanceKey::Only, None)];
        };
        let evaluation = self.instance.evaluation;
        let value = self.compute(attribute);
        let expanded = match repeat {
            Repeat::Count(_) => self.by_count(&value),
            Repeat::ForEach(_) => self.by_for_each(&value),
            Repeat::Enabled(_) | Repeat::Once => by_enabled(&value),
        };
        let name = &attribute.name.text;
        let detail = match expanded {
            Err(Obstacle::Invalid(needed)) => {
                format!("It must be {needed}, but it is {}.", value.describe())
            }
            _ if evaluation.is_validation() => return Repetition::any(before_counting()),
            Ok(repetitions) => return repetitions,
            Err(Obstacle::Unknown(reason)) if self.is_unknown_to_terraform(attribute, &reason) => {
                format!(
                    "Terraform must know it while it plans, but {reason}. Make it from values that the \
                configuration states."
                )
            }
            Err(Obstacle::Unknown(reason)) => {
                let node = self.instance.node(self.owner);
                evaluation.note_limit(node, &reason, || attribute.value_location());
                return Repetition::any(reason);
            }
        };
        let summary = format!("Invalid {name}");
        let problem = Diagnostic::new(Code::EvaluationError, attribute.value_location(), summary);
        self.report(problem.with_detail(detail));
        let owner = self.instance.module().address(self.owner);
        Repetition::any(Reason::new(Cause::Mistake, format!("the {name} of {owner} is not valid")))
    }

    fn is_unknown_to_terraform(self, attribute: &Attribute, reason: &Reason) -> bool {
        reason.is_inherent()
            && !matches!(self.instance.evaluation.scenario.stage, Stage::Console)
            && self.instance.knows_as_much_as_terraform(&attribute.value)
    }

    fn by_count(self, value: &Value) -> Result<Vec<Repetition>, Obstacle> {
        let invalid = || Obstacle::Invalid("a whole number, zero or more");
        if self.instance.evaluation.root.release.dialect == Dialect::Terraform {
            refuse_marks(value, Marks::EPHEMERAL)?;
        }
        let count = known(convert(value, &Type::Number).map_err(|_| invalid())?)?;
        let count = count.as_usize().ok_or_else(invalid)?;
        self.afford_instances(count)?;
        Ok((0..count).map(|index| Repetition::new(InstanceKey::Index(index), None)).collect())
    }

    fn by_for_each(self, value: &Value) -> Result<Vec<Repetition>, Obstacle> {
        let invalid =
            || Obstacle::Invalid("a map, or a set of strings (toset makes one from a list)");
        refuse_marks(value, Marks::SENSITIVE | Marks::EPHEMERAL)?;
        match value.data() {
            Data::Unknown(unknown) => match unknown.ty {
                Type::Dynamic | Type::Map(_) | Type::Object(_) | Type::Set(_) => {
                    Err(Obstacle::Unknown(unknown.reason.clone()))
                }
                _ => Err(invalid()),
            },
            Data::Set(members)
                if members.iter().any(|it| it.is_known() && it.as_str().is_none()) =>
            {
                Err(invalid())
            }
            Data::Set(_) | Data::Map(_) | Data::Object(_) => {
                self.afford_instances(value.values().len())?;
                let repetition = |(key, element): (Value, &Value)| {
                    let key = InstanceKey::Name(known(key)?.as_str().ok_or_else(invalid)?.into());
                    Ok(Repetition::new(key, Some(element.clone().with_marks(value.marks()))))
                };
                value.pairs().into_iter().flatten().map(repetition).collect()
            }
            _ => Err(invalid()),
        }
    }

    fn afford_instances(self, instances: usize) -> Result<(), Obstacle> {
        let evaluation = self.instance.evaluation;
        if evaluation.is_validation() {
            return Err(Obstacle::Unknown(before_counting()));
        }
        evaluation.count_instances(instances).map_err(Obstacle::Unknown)?;
        let rules = self.instance.module().rules.iter().filter(|rule| rule.owner == self.owner);
        let steps = instances * (STEPS_PER_INSTANCE + rules.count() * Rule::STEPS_PER_VERDICT);
        evaluation.budget.take(steps).map_err(Obstacle::Unknown)
    }
}

enum Obstacle {
    Unknown(Reason),
    /// Says what the value must be.
    Invalid(&'static str),
}

fn before_counting() -> Reason {
    Reason::new(Cause::Inherent, "Terraform validates before it counts instances")
}

fn refuse_marks(value: &Value, refused: Marks) -> Result<(), Obstacle> {
    // Where Terraform knows more of the value, it may drop the mark.
    let is_certain = value.as_unknown().is_none_or(|unknown| unknown.reason.is_inherent());
    match value.marks() & refused {
        _ if !is_certain => Ok(()),
        marks if marks.contains(Marks::EPHEMERAL) => {
            Err(Obstacle::Invalid("a value that is not ephemeral"))
        }
        marks if marks.contains(Marks::SENSITIVE) => {
            Err(Obstacle::Invalid("a value that is not sensitive, since addresses would show it"))
        }
        _ => Ok(()),
    }
}

fn by_enabled(value: &Value) -> Result<Vec<Repetition>, Obstacle> {
    let invalid = || Obstacle::Invalid("true or false");
    refuse_marks(value, Marks::SENSITIVE | Marks::EPHEMERAL)?;
    let enabled = known(convert(value, &Type::Bool).map_err(|_| invalid())?)?;
    let is_enabled = enabled.as_bool().ok_or_else(invalid)?;
    Ok(if is_enabled { vec![Repetition::new(InstanceKey::Only, None)] } else { Vec::new() })
}

fn known(value: Value) -> Result<Value, Obstacle> {
    match value.first_unknown() {
        Some(unknown) => Err(Obstacle::Unknown(unknown.reason.clone())),
        None => Ok(value),
    }
}

impl Repetition {
    /// One that stands for however many there may be.
    fn any(reason: Reason) -> Vec<Repetition> {
        let each_value = Value::unknown(Type::Dynamic, reason.clone());
        vec![Repetition::new(InstanceKey::Unknown(reason), Some(each_value))]
    }

    fn new(key: InstanceKey, value: Option<Value>) -> Repetition {
        Repetition {
            key,
            value,
            configured_object: Slot::default(),
            planned_object: Slot::default(),
            recording: OnceCell::new(),
        }
    }
}
