//! The value of a resource, as far as its configuration tells without the provider's schema.

use smol_str::{SmolStr, ToSmolStr};
use tfcond_eval::evaluate;
use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Data, Marks, Reason, Type, Value, convert};

use super::expansion::gather;
use super::{Frame, Instance, Repetition, Slot};
use crate::module::{Table, iterator_name, nested_type};
use crate::{Environment, Resource, ResourceMode, Run, Symbol, attribute_name};

#[derive(Default)]
pub(super) struct ResourceState {
    repetitions: Slot<Vec<Repetition>>,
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
    /// Computes even what no rule reads, since a fault there fails a test too.
    pub(super) fn plan(self) {
        (0..self.module().locals.len()).for_each(|local| _ = self.local(local));
        (0..self.module().resources.len()).for_each(|resource| _ = self.resource(resource));
        self.outputs();
    }

    pub(super) fn resource_repetitions(self, index: usize) -> &'e [Repetition] {
        let expand =
            || self.frame(Symbol::Resource(index)).expand(&self.module().resources[index].repeat);
        self.evaluation
            .fill(&self.state.resources[index].repetitions, expand)
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn resource(self, index: usize) -> Value {
        self.value(&self.state.resources[index].value, || {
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

    fn configured(self, resource: &'e Resource) -> Value {
        let reason =
            Reason::new(format!("the configuration of {} does not set it", resource.address));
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

    fn planned(self, resource: &'e Resource) -> Value {
        let address = &resource.address;
        let reason = Reason::new(format!("it is for the provider of {address} to decide"));
        let run = self.instance.evaluation.scenario.run();
        let mut attributes: Table<SmolStr, Value> =
            run.into_iter().flat_map(|run| run.mocks.values(self, resource)).collect();
        let arguments =
            resource.arguments.iter().map(|it| (it.name.text.clone(), self.compute_copy(it, 5)));

        if address.kind == "terraform_data" {
            attributes
                .extend([("input".into(), Value::NULL), ("triggers_replace".into(), Value::NULL)]);
            attributes.extend(arguments);
            let is_overridden = run.is_some_and(|run| run.mocks.overrides(self));
            let is_new = !is_overridden && run.is_some_and(|run| run.is_stateless && !run.is_apply);
            let id_reason = if is_new { Run::after_apply() } else { reason.clone() };
            attributes
                .entry("id".into())
                .or_insert_with(|| Value::unknown(Type::String, id_reason).not_null());
            if !is_overridden && !resource.ignores_changes_to("input") {
                attributes.insert("output".into(), output_of(&attributes["input"], run, &reason));
            }
        } else {
            attributes.extend(
                arguments
                    .filter(|(_, value)| !value.is_null())
                    .chain(self.nested_blocks(resource, &reason)),
            );
            attributes.values_mut().for_each(|value| *value = whatever_the_schema(value, &reason));
        }
        Value::open_object(
            attributes.into_iter().filter(|(name, _)| !resource.ignores_changes_to(name)),
            reason,
        )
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

/// The `output` of a `terraform_data`. A plan knows it only if the state has it already.
fn output_of(input: &Value, run: Option<&Run>, reason: &Reason) -> Value {
    match run {
        _ if input.is_null() => input.clone().unmarked(),
        Some(run) if run.is_apply => input.clone(),
        Some(run) if run.is_stateless && input.first_hidden().is_none() => {
            Value::unknown(input.ty(), Run::after_apply())
        }
        _ => Value::unknown(input.ty(), reason.clone()),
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
            parts.ok_or_else(|| Reason::new("a dynamic block is incomplete"))?;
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
