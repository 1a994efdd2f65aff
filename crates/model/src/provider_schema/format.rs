//! A schema as `terraform providers schema -json` prints it, and as the cache keeps it.
//!
//! A kept schema has a line of JSON for each distinct block, which names the blocks in it by their
//! lines. The resource's own block is last. Recursive types, such as those of AWS WAF, are printed
//! as megabytes of repetition, and shrink to a few kilobytes.

mod choices;

use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tfcond_value::Type;

use self::choices::listed_choices;
use super::{AttributeSchema, BlockSchema, NestedSchema, NestingMode};
use crate::ResourceMode;

/// One entry of `provider_schemas`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrintedProvider {
    resource_schemas: BTreeMap<String, PrintedResource>,
    data_source_schemas: BTreeMap<String, PrintedResource>,
    ephemeral_resource_schemas: BTreeMap<String, PrintedResource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedResource {
    block: PrintedBlock,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedBlock {
    attributes: BTreeMap<String, AttributeEntry<PrintedNestedType>>,
    block_types: BTreeMap<String, NestedEntry<PrintedBlock>>,
}

#[derive(Deserialize)]
struct PrintedNestedType {
    nesting_mode: NestingMode,
    #[serde(default)]
    attributes: BTreeMap<String, AttributeEntry<PrintedNestedType>>,
}

#[derive(Serialize, Deserialize)]
struct KeptBlock {
    attributes: BTreeMap<String, AttributeEntry<NestedEntry<usize>>>,
    block_types: BTreeMap<String, NestedEntry<usize>>,
}

#[derive(Serialize, Deserialize)]
struct AttributeEntry<Nested> {
    #[serde(rename = "type")]
    ty: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nested_type: Option<Nested>,
    #[serde(default, skip_serializing_if = "Not::not")]
    required: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    optional: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    computed: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    sensitive: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    write_only: bool,
    /// Only its `choices` are kept.
    #[serde(default, skip_serializing)]
    description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct NestedEntry<Block> {
    nesting_mode: NestingMode,
    #[serde(default)]
    block: Block,
    #[serde(default)]
    min_items: usize,
    #[serde(default)]
    max_items: usize,
}

impl PrintedProvider {
    /// Each resource type, with its schema as the cache keeps it.
    pub(super) fn into_kept(self) -> impl Iterator<Item = (ResourceMode, String, String)> {
        let modes = [
            (ResourceMode::Managed, self.resource_schemas),
            (ResourceMode::Data, self.data_source_schemas),
            (ResourceMode::Ephemeral, self.ephemeral_resource_schemas),
        ];
        modes.into_iter().flat_map(|(mode, resources)| {
            resources.into_iter().map(move |(kind, resource)| {
                let mut lines = IndexSet::new();
                add_line(resource.block, &mut lines);
                (mode, kind, lines.iter().join("\n"))
            })
        })
    }
}

/// Gives the index of the line that holds `block`.
fn add_line(block: PrintedBlock, lines: &mut IndexSet<String>) -> usize {
    let mut kept = KeptBlock { attributes: BTreeMap::new(), block_types: BTreeMap::new() };
    for (name, attribute) in block.attributes {
        let AttributeEntry { required, optional, computed, sensitive, write_only, .. } = attribute;
        let nested_type =
            attribute.nested_type.map(|PrintedNestedType { nesting_mode, attributes }| {
                let block = add_line(PrintedBlock { attributes, ..PrintedBlock::default() }, lines);
                NestedEntry { nesting_mode, block, min_items: 0, max_items: 0 }
            });
        let mut choices = attribute.choices;
        if choices.is_empty() {
            choices = listed_choices(&attribute.description);
        }
        let attribute = AttributeEntry {
            ty: attribute.ty,
            nested_type,
            required,
            optional,
            computed,
            sensitive,
            write_only,
            description: String::new(),
            choices,
        };
        kept.attributes.insert(name, attribute);
    }
    for (name, NestedEntry { nesting_mode, block, min_items, max_items }) in block.block_types {
        let block = add_line(block, lines);
        kept.block_types.insert(name, NestedEntry { nesting_mode, block, min_items, max_items });
    }
    lines.insert_full(serde_json::to_string(&kept).expect("every key is a string")).0
}

/// `None` if the text is damaged.
pub(super) fn decode(kept: &[u8]) -> Option<Arc<BlockSchema>> {
    let mut blocks = Vec::new();
    for line in serde_json::Deserializer::from_slice(kept).into_iter::<KeptBlock>() {
        blocks.push(Arc::new(line.ok()?.decode(&blocks)?));
    }
    blocks.pop()
}

impl KeptBlock {
    fn decode(self, earlier: &[Arc<BlockSchema>]) -> Option<BlockSchema> {
        let attributes =
            self.attributes.into_iter().map(|(name, it)| Some((name.into(), it.decode(earlier)?)));
        let blocks =
            self.block_types.into_iter().map(|(name, it)| Some((name.into(), it.decode(earlier)?)));
        Some(BlockSchema::new(attributes.collect::<Option<_>>()?, blocks.collect::<Option<_>>()?))
    }
}

impl AttributeEntry<NestedEntry<usize>> {
    fn decode(self, earlier: &[Arc<BlockSchema>]) -> Option<AttributeSchema> {
        let AttributeEntry { required, optional, computed, sensitive, write_only, .. } = self;
        let (ty, nested) = match self.nested_type {
            Some(nested) => {
                let nested = nested.decode(earlier)?;
                (nested.type_as_attribute(), Some(nested))
            }
            None => (Type::from_json(&self.ty?)?, None),
        };
        let choices = self.choices;
        Some(AttributeSchema {
            ty,
            nested,
            required,
            optional,
            computed,
            sensitive,
            write_only,
            choices,
        })
    }
}

impl NestedEntry<usize> {
    fn decode(self, earlier: &[Arc<BlockSchema>]) -> Option<NestedSchema> {
        let NestedEntry { nesting_mode: nesting, block, min_items, max_items } = self;
        Some(NestedSchema { nesting, block: earlier.get(block)?.clone(), min_items, max_items })
    }
}
