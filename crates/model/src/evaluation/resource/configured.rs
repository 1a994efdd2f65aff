//! The arguments and nested blocks of a resource, as written.

use smol_str::SmolStr;
use tfcond_eval::evaluate;
use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Cause, Reason, Type, Value};

use super::Attributes;
use crate::module::{Table, iterator_name, nested_type};
use crate::{Environment, Frame, Resource, attribute_name};

pub(super) struct Configured {
    pub(super) arguments: Attributes,
    /// For each type of block, a tuple of their objects.
    pub(super) blocks: Attributes,
}

impl Configured {
    /// `reason` says why what a nested block leaves out is unknown.
    pub(super) fn new<'e>(frame: Frame<'e>, resource: &'e Resource, reason: &Reason) -> Configured {
        let arguments = resource.arguments.iter();
        let blocks = resource.nested_blocks.iter();
        let blocks = blocks.map(|block| (&**block, Environment::new(&block.site, frame)));
        Configured {
            arguments: arguments
                .map(|it| (it.name.text.clone(), frame.compute_copy(it, 5)))
                .collect(),
            blocks: Nested { frame, reason }.by_type(blocks),
        }
    }

    pub(super) fn into_object(mut self, frame: Frame, reason: Reason) -> Value {
        // Only the schema tells a single nested block from a list of one, so go by how it is read.
        for (name, blocks) in &mut self.blocks {
            if let Some([single]) = blocks.as_elements()
                && reads_attribute_of(frame, name)
            {
                *blocks = single.clone();
            }
        }
        Value::open_object(self.arguments.into_iter().chain(self.blocks), reason)
    }
}

/// Whether a rule of this resource reads `self.NAME.ATTRIBUTE`.
fn reads_attribute_of(frame: Frame, name: &str) -> bool {
    let rules = frame.instance.module().rules.iter().filter(|rule| rule.owner == frame.owner);
    rules.flat_map(|rule| rule.references()).any(|reference| {
        let [block, attribute, ..] = reference.steps else { return false };
        reference.root == "self"
            && attribute_name(block).is_some_and(|it| it == name)
            && attribute_name(attribute).is_some()
    })
}

struct Nested<'e, 'r> {
    frame: Frame<'e>,
    reason: &'r Reason,
}

impl<'e> Nested<'e, '_> {
    /// For each type of block, a tuple of their objects; unknown if their number is.
    fn by_type(&self, blocks: impl Iterator<Item = (&'e Block, Environment<'e>)>) -> Attributes {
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
