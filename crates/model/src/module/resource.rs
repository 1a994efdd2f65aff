//! A managed resource, data source or ephemeral resource.

use tfcond_syntax::{Attribute, Block, Expr, ExprKind, Step, StepKind};

use super::Definition;
use super::definition::{Contents, lifecycle};
use super::language::{DATA, RESOURCE};
use crate::{Located, Location, ResourceAddress, ResourceMode};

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
    /// Its `replace_triggered_by`.
    pub(crate) triggers: Option<Located<Attribute>>,
    pub(crate) provisioners: Vec<Located<Block>>,
    pub(crate) connection: Option<Located<Block>>,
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
        let is_managed = address.mode == ResourceMode::Managed;
        let Contents { arguments, blocks } =
            definition.contents(if is_managed { &RESOURCE } else { &DATA });
        let last_set = |kind| {
            let mut sets =
                definition.layers().map(|layer| layer.blocks_of(kind).collect::<Vec<_>>());
            sets.rfind(|set| is_managed && !set.is_empty()).unwrap_or_default()
        };
        Resource {
            address,
            block: definition.block.clone(),
            repeat: Repeat::of(definition),
            arguments,
            nested_blocks: blocks,
            provider: definition.attribute("provider"),
            depends_on: definition.block.attribute("depends_on"),
            check,
            triggers: lifecycle(&definition.block, "replace_triggered_by"),
            provisioners: last_set("provisioner"),
            connection: last_set("connection").pop(),
            ignore_changes: ignore_changes(definition),
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Located<Attribute>> {
        self.arguments.iter().find(|argument| argument.name.text == name)
    }

    /// The local name of its provider. `None` if its `provider` argument makes no sense.
    pub fn provider_name(&self) -> Option<&str> {
        let Some(provider) = &self.provider else { return self.address.kind.split('_').next() };
        match &provider.value.split().0.kind {
            ExprKind::Variable(name) => Some(name),
            ExprKind::Null => Some("null"),
            _ => provider.value.as_text()?.split('.').next(),
        }
    }

    /// What is wrong with `step` straight after its name, which not even `try` hides.
    pub(crate) fn wrong_key(&self, step: &Step) -> Option<String> {
        let address = &self.address;
        match (&self.repeat, &step.kind) {
            (Repeat::Count(_), StepKind::Attribute(name)) => {
                Some(format!("{address} has count, so name an instance: {address}[0].{name}."))
            }
            (Repeat::ForEach(_), StepKind::Attribute(_)) => {
                Some(format!("{address} has for_each, so name an instance: {address}[\"KEY\"]."))
            }
            (Repeat::Once, StepKind::Index(_))
                if step.is_literal() && !self.block.body.has_gaps =>
            {
                Some(format!("{address} has neither count nor for_each, so it takes no key."))
            }
            _ => None,
        }
    }

    pub fn is_remote_state(&self) -> bool {
        self.address.mode == ResourceMode::Data && self.address.kind == "terraform_remote_state"
    }

    /// Whether a plan keeps the whole value in the state, and not only some of its parts.
    pub(crate) fn ignores_all_of(&self, name: &str) -> bool {
        let is_word = |expr: &Expr, word: &str| match &expr.kind {
            ExprKind::Variable(it) => it == word,
            _ => expr.as_text() == Some(word),
        };
        self.ignore_changes.as_ref().is_some_and(|attribute| match &attribute.value.kind {
            ExprKind::Tuple(paths) => paths.iter().any(|path| is_word(path, name)),
            _ => is_word(&attribute.value, "all"),
        })
    }

    /// Whether a plan may keep the value in the state instead of the configured one.
    pub(crate) fn ignores_changes_to(&self, name: &str) -> bool {
        self.ignore_changes.as_ref().is_some_and(|attribute| match &attribute.value.kind {
            ExprKind::Tuple(paths) => paths.iter().any(|path| first_name(path) == Some(name)),
            _ => true,
        })
    }

    /// The name that each path in `ignore_changes` starts with, and where the path is.
    pub(crate) fn ignored_names(&self) -> Vec<(&str, Location)> {
        let Some(attribute) = &self.ignore_changes else { return Vec::new() };
        let ExprKind::Tuple(paths) = &attribute.value.kind else { return Vec::new() };
        let names = paths.iter().filter_map(|path| Some((first_name(path)?, path.range)));
        names.map(|(name, range)| (name, attribute.site.locate(range))).collect()
    }
}

fn first_name(path: &Expr) -> Option<&str> {
    match &path.split().0.kind {
        ExprKind::Variable(name) => Some(name),
        // An older way to write a path is in quotes.
        _ => path.as_text()?.split(['.', '[']).next(),
    }
}

/// An override can neither take back `all` nor empty the list.
fn ignore_changes(definition: &Definition) -> Option<Located<Attribute>> {
    let mut chosen = None;
    for attribute in definition.layers().filter_map(|layer| lifecycle(layer, "ignore_changes")) {
        match &attribute.value.kind {
            ExprKind::Tuple(paths) if paths.is_empty() => {}
            ExprKind::Tuple(_) => chosen = Some(attribute),
            _ => return Some(attribute),
        }
    }
    chosen
}

impl Repeat {
    pub(super) fn of(definition: &Definition) -> Repeat {
        let count = definition.attribute("count").map(Repeat::Count);
        let for_each = || definition.attribute("for_each").map(Repeat::ForEach);
        let enabled = || lifecycle(&definition.block, "enabled").map(Repeat::Enabled);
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
