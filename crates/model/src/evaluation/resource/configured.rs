//! The arguments and nested blocks of a resource, as written.

use smol_str::SmolStr;
use tfcond_eval::evaluate;
use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Cause, Reason, Type, Value};

use super::Attributes;
use crate::module::{Table, iterator_name, nested_type};
use crate::{Code, Diagnostic, Environment, Frame, Resource, attribute_name};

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
            blocks: by_type(blocks, reason),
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

/// For each type of block, a tuple of their objects; unknown if their number is.
fn by_type<'e>(
    blocks: impl Iterator<Item = (&'e Block, Environment<'e>)>,
    reason: &Reason,
) -> Attributes {
    let mut groups: Table<SmolStr, Vec<_>> = Table::default();
    for (block, environment) in blocks {
        let group = groups.entry(nested_type(block).clone()).or_default();
        group.push(objects(block, &environment, reason));
    }
    let tuple = |group: Vec<_>| match group.into_iter().collect::<Result<Vec<Vec<Value>>, _>>() {
        Ok(objects) => Value::tuple(objects.into_iter().flatten()),
        Err(reason) => Value::unknown(Type::Dynamic, reason),
    };
    groups.into_iter().map(|(name, group)| (name, tuple(group))).collect()
}

fn objects<'e>(
    block: &'e Block,
    environment: &Environment<'e>,
    reason: &Reason,
) -> Result<Vec<Value>, Reason> {
    if block.kind.text != "dynamic" {
        return Ok(vec![object(block, environment, reason)]);
    }
    let parts = block.body.attribute("for_each").zip(block.body.blocks_of("content").next());
    let (for_each, content) =
        parts.ok_or_else(|| Reason::new(Cause::Mistake, "a dynamic block is incomplete"))?;
    let collection = iterated(for_each, environment);
    let evaluation = environment.frame.instance.evaluation;
    if evaluation.is_validation()
        && collection.as_unknown().is_some_and(|it| it.reason.is_inherent())
    {
        check_nested_for_each(content, &with_any_element(block, environment));
    }
    let elements = environment.dynamic_elements(iterator_name(block), &collection)?;
    evaluation.count_instances(collection.values().len())?;
    Ok(elements.map(|it| object(content, &it, reason).with_marks(collection.marks())).collect())
}

/// The value of a dynamic block's `for_each`.
fn iterated(for_each: &Attribute, environment: &Environment) -> Value {
    let collection = compute(for_each, environment);
    let is_iterable = collection.pairs().is_some() || !collection.is_known();
    let evaluation = environment.frame.instance.evaluation;
    if !is_iterable && (evaluation.is_validation() || evaluation.scenario.run().is_some()) {
        let location = environment.site.locate(for_each.value.range);
        let detail = format!("It must be a collection, but it is {}.", collection.describe());
        let problem = Diagnostic::new(Code::EvaluationError, location, "Invalid for_each");
        environment.frame.report(problem.with_detail(detail));
    }
    collection
}

/// In a dynamic block whose elements are unknown, Terraform evaluates no argument. It does expand
/// the dynamic blocks there.
fn check_nested_for_each<'e>(outer: &'e Block, environment: &Environment<'e>) {
    for block in &outer.body.blocks {
        if block.kind.text != "dynamic" {
            check_nested_for_each(block, environment);
        } else if let Some(for_each) = block.body.attribute("for_each") {
            let collection = iterated(for_each, environment);
            let may_have_elements = !collection.is_known() || collection.values().len() > 0;
            if may_have_elements && let Some(content) = block.body.blocks_of("content").next() {
                check_nested_for_each(content, &with_any_element(block, environment));
            }
        }
    }
}

fn with_any_element<'e>(dynamic: &'e Block, environment: &Environment<'e>) -> Environment<'e> {
    let reason = Reason::new(Cause::Inherent, "Terraform validates before it has any elements");
    let any = ["key", "value"].map(|name| (name, Value::unknown(Type::Dynamic, reason.clone())));
    environment.bind(iterator_name(dynamic), Value::object(any), None)
}

fn object<'e>(block: &'e Block, environment: &Environment<'e>, reason: &Reason) -> Value {
    let attributes = block.body.attributes.iter();
    let attributes = attributes.map(|it| (it.name.text.clone(), compute(it, environment)));
    let blocks = by_type(block.body.blocks.iter().map(|it| (&**it, environment.clone())), reason);
    Value::open_object(attributes.chain(blocks), reason.clone())
}

fn compute(attribute: &Attribute, environment: &Environment) -> Value {
    environment.frame.settle(environment.site, attribute, evaluate(&attribute.value, environment))
}
