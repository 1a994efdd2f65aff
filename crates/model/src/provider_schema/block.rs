//! What a provider says of a resource type, or of a block in one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use tfcond_value::Type;

pub struct BlockSchema {
    pub attributes: BTreeMap<SmolStr, AttributeSchema>,
    pub blocks: BTreeMap<SmolStr, NestedSchema>,
    /// The object type of its value, with an attribute for each attribute and block.
    pub ty: Type,
}

pub struct AttributeSchema {
    /// The type of its value, also where that follows from `nested`.
    pub ty: Type,
    /// Set for a `nested_type`, whose own attributes have flags. It has no blocks.
    pub nested: Option<NestedSchema>,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    /// The values that its validator or its description lists. The provider may take others.
    pub choices: Vec<String>,
}

pub struct NestedSchema {
    pub nesting: NestingMode,
    pub block: Arc<BlockSchema>,
    pub min_items: usize,
    /// Zero for no limit.
    pub max_items: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NestingMode {
    /// An object, or null.
    Single,
    /// An object, even if the block is absent.
    Group,
    List,
    Set,
    Map,
}

impl BlockSchema {
    pub(super) fn new(
        attributes: BTreeMap<SmolStr, AttributeSchema>,
        mut blocks: BTreeMap<SmolStr, NestedSchema>,
    ) -> BlockSchema {
        blocks.retain(|name, _| !attributes.contains_key(name));
        let of_attributes = attributes.iter().map(|(name, it)| (name.clone(), it.ty.clone()));
        let of_blocks = blocks.iter().map(|(name, it)| (name.clone(), it.type_as_block()));
        let ty = Type::object(of_attributes.chain(of_blocks));
        BlockSchema { attributes, blocks, ty }
    }
}

impl NestedSchema {
    /// Blocks that may differ in type make a tuple or an object, whose type only the value tells.
    pub fn type_as_block(&self) -> Type {
        match self.nesting {
            NestingMode::List | NestingMode::Map if self.block.ty.has_dynamic() => Type::Dynamic,
            _ => self.type_as_attribute(),
        }
    }

    pub(super) fn type_as_attribute(&self) -> Type {
        let object = self.block.ty.clone();
        match self.nesting {
            NestingMode::Single | NestingMode::Group => object,
            NestingMode::List => Type::list(object),
            NestingMode::Set => Type::set(object),
            NestingMode::Map => Type::map(object),
        }
    }
}
