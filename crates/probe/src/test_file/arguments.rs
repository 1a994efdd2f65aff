//! What a plan hands to the providers.

use smol_str::SmolStr;
use tfcond_model::secrets::sounds_secret;
use tfcond_model::{BlockSchema, Environment, Evaluation, Node, Symbol, iterator_name};
use tfcond_syntax::{Attribute, Block};
use tfcond_value::Value;

use super::forms::{Cloud, Name};
use super::leaves::texts;

#[derive(Default)]
pub(super) struct Arguments {
    pub(super) texts: Vec<Argument>,
    /// How many required arguments are null, and how many blocks are too few or too many.
    pub(super) misfits: usize,
}

/// A string that a provider gets.
#[derive(Clone)]
pub(super) struct Argument {
    pub(super) cloud: Option<Cloud>,
    pub(super) name: Name,
    pub(super) is_secret: bool,
    pub(super) text: SmolStr,
}

impl Arguments {
    /// Those of the resources that the plan reaches.
    pub(super) fn of<'e>(
        evaluation: &'e Evaluation<'e>,
        is_reached: impl Fn(Node<'e>) -> bool,
    ) -> Arguments {
        let mut arguments = Arguments::default();
        for instance in evaluation.instances() {
            for (index, resource) in instance.module().resources.values().enumerate() {
                let (symbol, kind) = (Symbol::Resource(index), &resource.address.kind);
                if kind == "terraform_data" || !is_reached(instance.node(symbol)) {
                    continue;
                }
                let schema = instance.schema(resource).ok();
                let place = Place {
                    cloud: Cloud::of(kind),
                    name: Name::new(kind),
                    schema: schema.as_ref().map(|it| &*it.block),
                };
                for frame in instance.frames(symbol) {
                    for attribute in &resource.arguments {
                        let environment = Environment::new(&attribute.site, frame);
                        arguments.add_attribute(&place, attribute, &environment);
                    }
                    let blocks = resource.nested_blocks.iter();
                    let blocks = blocks.map(|it| (&**it, Environment::new(&it.site, frame)));
                    arguments.add_blocks(&place, blocks.collect());
                }
            }
        }
        arguments
    }

    fn add_attribute<'e>(
        &mut self,
        place: &Place,
        attribute: &'e Attribute,
        environment: &Environment<'e>,
    ) {
        let Ok(value) = environment.at(&attribute.value).value() else { return };
        let name = &attribute.name.text;
        let schema = place.schema.and_then(|it| it.attributes.get(name));
        if value.is_null() && schema.is_some_and(|it| it.required) {
            self.misfits += 1;
        }
        let is_secret =
            sounds_secret(name) || schema.is_some_and(|it| it.sensitive || it.write_only);
        let (cloud, name) = (place.cloud, place.name.child(name));
        let argument = |text| Argument { cloud, name: name.clone(), is_secret, text };
        self.texts.extend(texts(&value).into_iter().map(argument));
    }

    fn add_blocks<'e>(&mut self, place: &Place, blocks: Vec<(&'e Block, Environment<'e>)>) {
        // How many blocks each written one makes, if that is known.
        let mut counts: Vec<(&SmolStr, Option<usize>)> = Vec::new();
        for (block, environment) in blocks {
            let kind = &block.labels.first().unwrap_or(&block.kind).text;
            let contents = expanded(block, &environment);
            counts.push((kind, contents.as_ref().map(Vec::len)));
            let schema = place.schema.and_then(|it| it.blocks.get(kind)).map(|it| &*it.block);
            let inside = Place { cloud: place.cloud, name: place.name.child(kind), schema };
            for (Block { body, .. }, environment) in contents.into_iter().flatten() {
                body.attributes.iter().for_each(|it| self.add_attribute(&inside, it, &environment));
                self.add_blocks(
                    &inside,
                    body.blocks.iter().map(|it| (&**it, environment.clone())).collect(),
                );
            }
        }
        for (kind, schema) in place.schema.iter().flat_map(|it| &it.blocks) {
            let count: Option<usize> = counts.iter().filter(|it| it.0 == kind).map(|it| it.1).sum();
            let most = if schema.max_items == 0 { usize::MAX } else { schema.max_items };
            if count.is_some_and(|count| count < schema.min_items || count > most) {
                self.misfits += 1;
            }
        }
    }
}

/// A resource, or a block in one.
struct Place<'s> {
    cloud: Option<Cloud>,
    name: Name,
    schema: Option<&'s BlockSchema>,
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
    let collection: Value =
        environment.at(&block.body.attribute("for_each")?.value).value().ok()?;
    let elements = environment.dynamic_elements(iterator_name(block), &collection).ok()?;
    Some(elements.map(|it| (&**content, it)).collect())
}
