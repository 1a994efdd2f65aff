//! A managed resource, data source or ephemeral resource.

use tfcond_eval::references;
use tfcond_syntax::{Attribute, Block, ExprKind};

use super::Definition;
use crate::{Located, ResourceAddress};

pub struct Resource {
    pub address: ResourceAddress,
    pub block: Located<Block>,
    pub repeat: Repeat,
    /// What goes to the provider: everything but the meta-arguments.
    pub arguments: Vec<Located<Attribute>>,
    pub nested_blocks: Vec<Located<Block>>,
    pub(crate) provider: Option<Located<Attribute>>,
    pub(crate) depends_on: Option<Located<Attribute>>,
    /// The check block that alone can see it.
    pub(crate) check: Option<usize>,
    ignore_changes: Option<Located<Attribute>>,
}

/// What decides how many instances a resource or module call has.
#[derive(Clone)]
pub enum Repeat {
    Once,
    Count(Located<Attribute>),
    ForEach(Located<Attribute>),
    /// OpenTofu's `enabled`: one instance or none.
    Enabled(Located<Attribute>),
}

impl Resource {
    pub(super) fn new(
        address: ResourceAddress,
        definition: &Definition,
        check: Option<usize>,
    ) -> Resource {
        let is_argument =
            |name: &str| !matches!(name, "count" | "for_each" | "provider" | "depends_on");
        let is_nested = |kind: &str| !matches!(kind, "lifecycle" | "provisioner" | "connection");
        Resource {
            address,
            block: definition.block.clone(),
            repeat: Repeat::of(definition),
            arguments: definition
                .attributes
                .iter()
                .filter(|it| is_argument(&it.name.text))
                .cloned()
                .collect(),
            nested_blocks: definition
                .blocks
                .iter()
                .filter(|it| is_nested(&it.kind.text))
                .cloned()
                .collect(),
            provider: definition.attribute("provider").cloned(),
            depends_on: definition.attribute("depends_on").cloned(),
            check,
            ignore_changes: definition.lifecycle("ignore_changes"),
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Located<Attribute>> {
        self.arguments.iter().find(|argument| argument.name.text == name)
    }

    /// Whether a plan may keep the value in the state instead of the configured one.
    pub(crate) fn ignores_changes_to(&self, name: &str) -> bool {
        self.ignore_changes.as_ref().is_some_and(|attribute| match &attribute.value.kind {
            ExprKind::Tuple(paths) => paths.iter().any(|path| {
                path.as_text() == Some(name) || references(path).iter().any(|it| it.root == name)
            }),
            _ => true,
        })
    }
}

impl Repeat {
    pub(super) fn of(definition: &Definition) -> Repeat {
        let count = definition.attribute("count").cloned().map(Repeat::Count);
        let for_each = || definition.attribute("for_each").cloned().map(Repeat::ForEach);
        let enabled = || definition.lifecycle("enabled").map(Repeat::Enabled);
        count.or_else(for_each).or_else(enabled).unwrap_or(Repeat::Once)
    }

    pub fn attribute(&self) -> Option<&Located<Attribute>> {
        match self {
            Repeat::Once => None,
            Repeat::Count(attribute) | Repeat::ForEach(attribute) | Repeat::Enabled(attribute) => {
                Some(attribute)
            }
        }
    }
}
