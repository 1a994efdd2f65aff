//! The strings and numbers that a plan hands to the providers.

use smol_str::SmolStr;
use tfcond_model::secrets::sounds_secret;
use tfcond_model::{BlockSchema, Environment, Evaluation, Node, Symbol, iterator_name};
use tfcond_syntax::{Attribute, Block};

use super::forms::{Cloud, Name};
use super::leaves::texts;

pub(super) struct Argument {
    pub(super) cloud: Option<Cloud>,
    pub(super) name: Name,
    pub(super) is_secret: bool,
    pub(super) text: SmolStr,
}

/// Those of the resources that the plan reaches.
pub(super) fn arguments<'e>(
    evaluation: &'e Evaluation<'e>,
    is_reached: impl Fn(Node<'e>) -> bool,
) -> Vec<Argument> {
    let mut found = Vec::new();
    for instance in evaluation.instances() {
        for (index, resource) in instance.module().resources.values().enumerate() {
            let (symbol, kind) = (Symbol::Resource(index), &resource.address.kind);
            if kind == "terraform_data" || !is_reached(instance.node(symbol)) {
                continue;
            }
            let schema = instance.schema(resource).ok();
            let schema = schema.as_ref().map(|it| &*it.block);
            let place = Place { cloud: Cloud::of(kind), name: Name::new(kind), schema };
            for frame in instance.frames(symbol) {
                for attribute in &resource.arguments {
                    place.add_attribute(
                        attribute,
                        &Environment::new(&attribute.site, frame),
                        &mut found,
                    );
                }
                for block in &resource.nested_blocks {
                    place.add_block(block, &Environment::new(&block.site, frame), &mut found);
                }
            }
        }
    }
    found
}

/// A resource, or a block in one.
struct Place<'s> {
    cloud: Option<Cloud>,
    name: Name,
    schema: Option<&'s BlockSchema>,
}

impl Place<'_> {
    fn add_attribute<'e>(
        &self,
        attribute: &'e Attribute,
        environment: &Environment<'e>,
        found: &mut Vec<Argument>,
    ) {
        let Ok(value) = environment.at(&attribute.value).value() else { return };
        let name = &attribute.name.text;
        let schema = self.schema.and_then(|it| it.attributes.get(name));
        let is_secret =
            sounds_secret(name) || schema.is_some_and(|it| it.sensitive || it.write_only);
        let argument =
            |text| Argument { cloud: self.cloud, name: self.name.child(name), is_secret, text };
        found.extend(texts(&value).into_iter().map(argument));
    }

    fn add_block<'e>(
        &self,
        block: &'e Block,
        environment: &Environment<'e>,
        found: &mut Vec<Argument>,
    ) {
        let kind = &block.labels.first().unwrap_or(&block.kind).text;
        let schema = self.schema.and_then(|it| it.blocks.get(kind)).map(|it| &*it.block);
        let inside = Place { cloud: self.cloud, name: self.name.child(kind), schema };
        for (Block { body, .. }, environment) in expanded(block, environment).unwrap_or_default() {
            body.attributes.iter().for_each(|it| inside.add_attribute(it, &environment, found));
            body.blocks.iter().for_each(|it| inside.add_block(it, &environment, found));
        }
    }
}

/// The blocks that `block` stands for; `None` if their number is unknown.
fn expanded<'e>(
    block: &'e Block,
    environment: &Environment<'e>,
) -> Option<Vec<(&'e Block, Environment<'e>)>> {
    if block.kind.text != "dynamic" {
        return Some(vec![(block, environment.clone())]);
    }
    let content = block.body.blocks_of("content").next()?;
    let collection = environment.at(&block.body.attribute("for_each")?.value).value().ok()?;
    let elements = environment.dynamic_elements(iterator_name(block), &collection).ok()?;
    Some(elements.map(|it| (&**content, it)).collect())
}
