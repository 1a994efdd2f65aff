//! Arguments that a provider is likely to need one of, or to take only one of.

use tfcond_syntax::Block;
use tfcond_value::Value;

use crate::module::nested_type;
use crate::{BlockSchema, Resource};

/// Two arguments that are both set, though one stands in for the other: a write-only twin, or the
/// prefix from which the provider would make the other up.
pub(super) fn rivals<'s>(object: &Value, schema: &'s BlockSchema) -> Option<(&'s str, &'s str)> {
    let entries = object.as_entries()?;
    let is_set = |name: &str| entries.get(name).is_some_and(|it| it.is_known() && !it.is_null());
    let is_computed = |name: &&str| schema.attributes.get(*name).is_some_and(|it| it.computed);
    schema.attributes.keys().find_map(|name| {
        let prefixed = || name.strip_suffix("_prefix").filter(is_computed);
        let plain = name.strip_suffix("_wo").or_else(prefixed)?;
        (is_set(plain) && is_set(name)).then_some((plain, name.as_str()))
    })
}

/// The IDs of other objects, if they are most of what a resource may be given and it is given
/// nothing. Such a resource often connects to one of several kinds of object.
pub(super) fn missing_target<'s>(object: &Value, schema: &'s BlockSchema) -> Option<Vec<&'s str>> {
    let entries = object.as_entries()?;
    let mut optional = Vec::new();
    for (name, attribute) in &schema.attributes {
        if !attribute.optional || attribute.computed || name == "tags" {
            continue;
        }
        if !entries.get(name)?.is_null() {
            return None;
        }
        optional.push(name.as_str());
    }
    let (ids, others): (Vec<_>, Vec<_>) = optional.into_iter().partition(|it| it.ends_with("_id"));
    (ids.len() > others.len().max(1)).then_some(ids)
}

/// The type of a block of several optional arguments that all come to nothing. It often needs one.
pub(super) fn blank_block<'s>(
    resource: &Resource,
    object: &Value,
    schema: &'s BlockSchema,
) -> Option<&'s str> {
    for (name, nested) in &schema.blocks {
        let arguments = &nested.block.attributes;
        let is_choice = arguments.len() > 1 && !arguments.values().any(|it| it.required);
        for block in object.as_entries()?.get(name)?.as_elements().unwrap_or_default() {
            if is_choice && sets_nothing(block) && writes_arguments(&resource.block, name) {
                return Some(name);
            }
            if let Some(inner) = blank_block(resource, block, &nested.block) {
                return Some(inner);
            }
        }
    }
    None
}

fn sets_nothing(block: &Value) -> bool {
    let is_unset = |it: &Value| it.is_null() || it.as_elements().is_some_and(<[_]>::is_empty);
    block.as_entries().is_some_and(|entries| entries.values().all(is_unset))
}

/// Whether a block of the type `name` in `parent` has arguments, and so is not empty on purpose.
fn writes_arguments(parent: &Block, name: &str) -> bool {
    parent.body.blocks.iter().any(|block| {
        let content = block.body.blocks_of("content").next().unwrap_or(block);
        nested_type(block) == name && !content.body.attributes.is_empty()
            || writes_arguments(block, name)
    })
}
