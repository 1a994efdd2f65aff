//! The value of a resource, as far as its configuration tells without the provider's schema.

mod builtin;
mod computed;

use smol_str::{SmolStr, ToSmolStr};
use tfcond_eval::evaluate;
use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Cause, Data, Marks, Reason, Type, Value, convert};

use self::computed::Computed;
use super::expansion::gather;
use super::{Frame, Instance, Repetition, Slot};
use crate::module::{Table, iterator_name, nested_type};
use crate::testing::Prior;
use crate::{Code, Diagnostic, Environment, Resource, ResourceMode, Symbol, attribute_name};

#[derive(Default)]
pub(super) struct ResourceState {
    pub(super) repetitions: Slot<Vec<Repetition>>,
    value: Slot<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    /// The arguments and nested blocks as written: `self` in a precondition.
    Configured,
    /// What holds for the planned object, however the provider converts and completes it.
    Planned,
}

impl<'e> Instance<'e> {
    pub(super) fn resource_repetitions(self, index: usize) -> &'e [Repetition] {
        let expand = || {
            if self.is_overridden() {
                return Vec::new();
            }
            self.frame(Symbol::Resource(index)).expand(&self.module().resources[index].repeat)
        };
        self.evaluation
            .fill(&self.state.resources[index].repetitions, expand)
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn resource(self, index: usize) -> Value {
        self.value(&self.state.resources[index].value, || {
            if self.is_overridden() {
                return Value::unknown(
                    Type::Dynamic,
                    Reason::new(Cause::Undetermined, "the test overrides its module"),
                );
            }
            let repetitions = self.resource_repetitions(index);
            gather(&self.module().resources[index].repeat, repetitions, |position| {
                let frame = self.frame(Symbol::Resource(index)).repeating(&repetitions[position]);
                frame.object(View::Planned).unwrap_or(Value::NULL)
            })
        })
    }
}

impl<'e> Frame<'e> {
    /// The object of the resource instance that this frame is in.
    pub(super) fn object(self, view: View) -> Option<Value> {
        let Symbol::Resource(index) = self.owner else { return None };
        let resource = &self.instance.module().resources[index];
        let frame = Frame { rule: None, ..self };
        Some(self.instance.value(&self.repetition?.objects[view as usize], || {
            let object = match view {
                View::Configured => frame.configured(resource),
                View::Planned => frame.planned(resource),
            };
            let is_ephemeral = resource.address.mode == ResourceMode::Ephemeral;
            object.with_marks(if is_ephemeral { Marks::EPHEMERAL } else { Marks::empty() })
        }))
    }

    /// What an apply would leave in the state for the resource instance that this frame is in.
    pub(crate) fn applied_object(self) -> Option<Value> {
        self.object(View::Planned)
    }

    fn configured(self, resource: &'e Resource) -> Value {
        let reason = Reason::new(
            Cause::Provider,
            format!("the configuration of {} does not set it", resource.address),
        );
        let arguments =
            resource.arguments.iter().map(|it| (it.name.text.clone(), self.compute(it)));
        let blocks = self.nested_blocks(resource, &reason).into_iter().map(|(name, value)| {
            // Only the schema tells a single nested block from a list of one, so go by how it is read.
            let single =
                value.as_elements().filter(|it| it.len() == 1 && self.reads_attribute_of(&name));
            (name, single.map_or_else(|| value.clone(), |blocks| blocks[0].clone()))
        });
        Value::open_object(arguments.chain(blocks), reason.clone())
    }

    /// `terraform_data` keeps these two arguments in the state.
    fn refuse_ephemeral(self, resource: &Resource, values: &Table<SmolStr, Value>) {
        for argument in &resource.arguments {
            let name = &argument.name.text;
            let is_stored = name == "input" || name == "triggers_replace";
            // Where Terraform knows more of the value, it may drop the mark.
            if let Some(value) = values.get(name).filter(|it| it.first_hidden().is_none())
                && is_stored
                && value.deep_marks().contains(Marks::EPHEMERAL)
            {
                let summary = format!("The {name} of terraform_data cannot be ephemeral");
                let problem =
                    Diagnostic::new(Code::InvalidValue, argument.value_location(), summary);
                self.report(
                    problem.with_detail("It is stored. Pass it through ephemeralasnull()."),
                );
            }
        }
    }

    fn planned(self, resource: &'e Resource) -> Value {
        let address = &resource.address;
        let reason =
            Reason::new(Cause::Provider, format!("it is for the provider of {address} to decide"));
        let mut arguments: Table<SmolStr, Value> = (resource.arguments.iter())
            .map(|it| (it.name.text.clone(), self.compute_copy(it, 5)))
            .collect();
        let prior = self.prior(resource);
        let computed = Computed::new(self, resource, &arguments, &prior);
        if resource.is_terraform_data() {
            self.refuse_ephemeral(resource, &arguments);
            return builtin::object(self, resource, arguments, prior, computed, reason);
        }

        arguments.retain(|_, value| !value.is_null());
        arguments.extend(self.nested_blocks(resource, &reason));
        // A real provider may replace the object, and then nothing of the old one is kept.
        let prior = match (prior, &computed) {
            (Prior::Applied(_), Computed::ByProvider) => Prior::Unknown,
            (prior, _) => prior,
        };
        let configured = arguments.into_iter().map(|(name, value)| {
            let value = whatever_the_schema(&value, &reason);
            let value = unless_ignored(resource, &name, value, &prior, &reason);
            (name, value)
        });
        let mut attributes = computed.attributes(resource, &reason);
        attributes.extend(configured);
        Value::open_object(attributes, reason)
    }

    fn prior(self, resource: &Resource) -> Prior {
        let evaluation = self.instance.evaluation;
        match evaluation.scenario.run() {
            _ if resource.address.mode != ResourceMode::Managed => Prior::Absent,
            Some(run) => run.state.prior(self, resource),
            None if evaluation.starts_from_nothing() => Prior::Absent,
            None => Prior::Unknown,
        }
    }

    fn nested_blocks(self, resource: &'e Resource, reason: &Reason) -> Table<SmolStr, Value> {
        let blocks = resource
            .nested_blocks
            .iter()
            .map(|block| (&**block, Environment::new(&block.site, self)));
        Nested { frame: self, reason }.by_type(blocks)
    }

    /// Whether a rule of this resource reads `self.NAME.ATTRIBUTE`.
    fn reads_attribute_of(self, name: &str) -> bool {
        let rules = self.instance.module().rules.iter().filter(|rule| rule.owner == self.owner);
        rules.flat_map(|rule| rule.references()).any(|reference| {
            let [block, attribute, ..] = reference.steps else { return false };
            reference.root == "self"
                && attribute_name(block).is_some_and(|it| it == name)
                && attribute_name(attribute).is_some()
        })
    }
}

/// What an argument is planned as, given that `ignore_changes` keeps what the state has.
fn unless_ignored(
    resource: &Resource,
    name: &str,
    configured: Value,
    prior: &Prior,
    reason: &Reason,
) -> Value {
    if matches!(prior, Prior::Absent) || !resource.ignores_changes_to(name) {
        return configured;
    }
    // Of a collection, only some parts may be ignored.
    let is_whole = |old: &Value| {
        old.ty().is_primitive()
            || old.as_unknown().is_some_and(|it| it.loose_value().is_some())
            || old.known_equals(&configured) == Some(true)
    };
    match prior.attribute(name) {
        Some(old) if is_whole(&old) => old,
        _ => Value::unknown(Type::Dynamic, reason.clone()),
    }
}

struct Nested<'e, 'r> {
    frame: Frame<'e>,
    reason: &'r Reason,
}

impl<'e> Nested<'e, '_> {
    /// For each type of block, a tuple of their objects; unknown if their number is.
    fn by_type(
        &self,
        blocks: impl Iterator<Item = (&'e Block, Environment<'e>)>,
    ) -> Table<SmolStr, Value> {
        let mut groups: Table<SmolStr, Result<Vec<Value>, Reason>> = Table::default();
        for (block, environment) in blocks {
            let group = groups.entry(nested_type(block).clone()).or_insert(Ok(Vec::new()));
            match (group.as_mut(), self.objects(block, &environment)) {
                (Ok(objects), Ok(more)) => objects.extend(more),
                (Ok(_), Err(reason)) => *group = Err(reason),
                (Err(_), _) => {}
            }
        }
        let tuple = |group: Result<_, _>| {
            group.map_or_else(|reason| Value::unknown(Type::Dynamic, reason), Value::tuple)
        };
        groups.into_iter().map(|(name, group)| (name, tuple(group))).collect()
    }

    fn objects(
        &self,
        block: &'e Block,
        environment: &Environment<'e>,
    ) -> Result<Vec<Value>, Reason> {
        if block.kind.text != "dynamic" {
            return Ok(vec![self.object(block, environment)]);
        }
        let parts = block.body.attribute("for_each").zip(block.body.blocks_of("content").next());
        let (for_each, content) =
            parts.ok_or_else(|| Reason::new(Cause::Mistake, "a dynamic block is incomplete"))?;
        let collection = self.compute(for_each, environment);
        let elements = environment.dynamic_elements(iterator_name(block), &collection)?;
        self.frame.instance.evaluation.count_instances(collection.values().len())?;
        Ok(elements
            .map(|inner| self.object(content, &inner).with_marks(collection.marks()))
            .collect())
    }

    fn object(&self, block: &'e Block, environment: &Environment<'e>) -> Value {
        let attributes = block
            .body
            .attributes
            .iter()
            .map(|it| (it.name.text.clone(), self.compute(it, environment)));
        let blocks =
            self.by_type(block.body.blocks.iter().map(|block| (&**block, environment.clone())));
        Value::open_object(attributes.chain(blocks), self.reason.clone())
    }

    fn compute(&self, attribute: &Attribute, environment: &Environment<'e>) -> Value {
        self.frame.settle(environment.site, attribute, evaluate(&attribute.value, environment))
    }
}

/// What is certain of a configured value once an unknown schema has converted it.
///
/// A number may become a string and the reverse, an object may gain attributes or become a map, a
/// tuple may become a list or a set, and a null may be filled in.
fn whatever_the_schema(value: &Value, reason: &Reason) -> Value {
    let convertible = |ty| convert(value, &ty).is_ok();
    let parts = |parts: &mut dyn Iterator<Item = (SmolStr, &Value)>| {
        Value::open_object(
            parts.map(|(key, part)| (key, whatever_the_schema(part, reason))),
            reason.clone(),
        )
    };
    let certain = match value.data() {
        Data::String(_) if !convertible(Type::Number) && !convertible(Type::Bool) => value.clone(),
        Data::String(_) | Data::Number(_) | Data::Bool(_) => {
            Value::loose(value.clone(), reason.clone())
        }
        Data::Map(entries) | Data::Object(entries) => {
            parts(&mut entries.iter().map(|(key, part)| (key.clone(), part)))
        }
        // Only a list can be indexed, and a list keeps its order.
        Data::List(elements) | Data::Tuple(elements) | Data::Set(elements) => {
            parts(&mut elements.iter().enumerate().map(|(index, part)| (index.to_smolstr(), part)))
        }
        Data::Unknown(unknown) => match unknown.known_attributes() {
            Some(entries) => parts(&mut entries.iter().map(|(key, part)| (key.clone(), part))),
            None if unknown.loose_value().is_some() => value.clone(),
            None => unknown.derive(Type::Dynamic),
        },
        Data::Null(_) => Value::unknown(Type::Dynamic, reason.clone()),
    };
    certain.with_marks(value.marks())
}
