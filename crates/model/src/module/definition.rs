//! Gathers a module's top-level blocks, and merges its override files into them.

use indexmap::map::Entry;
use smol_str::{SmolStr, format_smolstr};
use tfcond_syntax::{Attribute, Block, ExprKind};

use super::{Module, RuleKind, Table};
use crate::paths::file_name;
use crate::role::is_override;
use crate::{Code, Located, Location, Problem};

/// A block whose parts may come from several files.
pub(crate) struct Definition {
    pub(crate) block: Located<Block>,
    pub(crate) attributes: Vec<Located<Attribute>>,
    pub(crate) blocks: Vec<Located<Block>>,
}

/// By keyword and labels.
type Definitions = Table<[SmolStr; 3], Definition>;

/// Returns the named blocks. Locals and settings go straight into `module`.
pub(super) fn collect(module: &mut Module) -> Vec<Definition> {
    let mut definitions = Definitions::default();
    let (overrides, bases): (Vec<_>, Vec<_>) =
        module.files.iter().cloned().partition(|file| is_override(file_name(&file.path)));

    for (files, overriding) in [(bases, false), (overrides, true)] {
        for block in files.iter().flat_map(|file| file.blocks()) {
            match block.kind.text.as_str() {
                "variable" | "output" | "module" | "check" => {
                    add_named(module, &mut definitions, block, 1, overriding)
                }
                "resource" | "data" | "ephemeral" => {
                    add_named(module, &mut definitions, block, 2, overriding)
                }
                _ => add_unnamed(module, &block, overriding),
            }
        }
    }
    definitions.into_values().collect()
}

fn add_named(
    module: &mut Module,
    definitions: &mut Definitions,
    block: Located<Block>,
    labels: usize,
    overriding: bool,
) {
    if block.labels.len() != labels {
        let needed = if labels == 1 { "a name" } else { "a type and a name" };
        let summary = format!("A {} block takes {needed}", block.kind.text);
        return module.problems.push(invalid(block.header_location(), summary));
    }
    let label =
        |index: usize| block.labels.get(index).map(|it| it.text.clone()).unwrap_or_default();
    match (definitions.entry([block.kind.text.clone(), label(0), label(1)]), overriding) {
        (Entry::Vacant(entry), false) => _ = entry.insert(Definition::new(block)),
        (Entry::Occupied(mut entry), true) => entry.get_mut().merge(&block, &mut module.problems),
        (Entry::Occupied(entry), false) => {
            let first = entry.get().block.header_location();
            module.problems.push(duplicate(block.header_location(), &first));
        }
        (Entry::Vacant(_), true) => {
            module.problems.extend(baseless(module, block.header_location(), &label(labels - 1)))
        }
    }
}

fn add_unnamed(module: &mut Module, block: &Located<Block>, overriding: bool) {
    match block.kind.text.as_str() {
        "locals" => block.attributes().for_each(|local| add_local(module, local, overriding)),
        "terraform" => add_settings(module, block),
        // An empty provider block only says that the caller must pass one.
        "provider" => {
            module.is_deployable |= !block.body.blocks.is_empty()
                || block.body.attributes.iter().any(|it| it.name.text != "alias");
        }
        _ => {}
    }
}

fn add_local(module: &mut Module, local: Located<Attribute>, overriding: bool) {
    match (module.locals.get(&local.name.text), overriding) {
        (Some(first), false) => {
            module.problems.push(duplicate(local.name_location(), &first.name_location()))
        }
        (None, true) => {
            module.problems.extend(baseless(module, local.name_location(), &local.name.text))
        }
        _ => _ = module.locals.insert(local.name.text.clone(), local),
    }
}

fn add_settings(module: &mut Module, block: &Located<Block>) {
    module.is_opentofu |= block.body.blocks_of("encryption").next().is_some();
    module.required_versions.extend(block.attribute("required_version"));
    module.is_deployable |=
        block.body.blocks.iter().any(|it| it.kind.text == "backend" || it.kind.text == "cloud");
    for provider in block.body.blocks_of("required_providers").flat_map(|it| &it.body.attributes) {
        module.providers.insert(provider.name.text.clone(), provider_source(provider));
    }
}

/// As `namespace/type`. Empty if it is still being typed.
fn provider_source(provider: &Attribute) -> SmolStr {
    let source = match &provider.value.kind {
        ExprKind::Invalid => return SmolStr::default(),
        ExprKind::Object(items) => items.iter().find(|item| item.key.as_text() == Some("source")),
        _ => None,
    };
    let source = source
        .map_or(Some(provider.name.text.as_str()), |item| item.value.as_text())
        .unwrap_or_default();
    match source.to_lowercase().split('/').collect::<Vec<_>>()[..] {
        [kind] => format_smolstr!("hashicorp/{kind}"),
        ["registry.terraform.io" | "registry.opentofu.org", namespace, kind] => {
            format_smolstr!("{namespace}/{kind}")
        }
        ref parts => parts.join("/").into(),
    }
}

impl Definition {
    pub(crate) fn new(block: Located<Block>) -> Definition {
        Definition {
            attributes: block.attributes().collect(),
            blocks: block.blocks().collect(),
            block,
        }
    }

    pub(crate) fn label(&self, index: usize) -> SmolStr {
        self.block.labels[index].text.clone()
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Located<Attribute>> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    pub(crate) fn blocks_of(&self, kind: &str) -> impl DoubleEndedIterator<Item = &Located<Block>> {
        self.blocks.iter().filter(move |block| block.kind.text == kind)
    }

    pub(crate) fn lifecycle(&self, name: &str) -> Option<Located<Attribute>> {
        self.blocks_of("lifecycle").rev().find_map(|lifecycle| lifecycle.attribute(name))
    }

    /// Attributes replace their namesakes, and nested blocks replace all those of their type.
    fn merge(&mut self, other: &Located<Block>, problems: &mut Vec<Problem>) {
        let is_rule = |block: &Located<Block>| RuleKind::of_block(&block.kind.text).is_some();
        let nested = other
            .blocks()
            .chain(other.blocks_of("lifecycle").flat_map(|it| it.blocks().collect::<Vec<_>>()));
        problems.extend(nested.filter(is_rule).map(|rule| {
            invalid(rule.header_location(), "An override file cannot hold rules")
                .with_detail("Move this block to the declaration that it overrides.")
        }));

        let replaced = |name: &str| {
            other.body.attribute(name).is_some()
                || other.body.blocks.iter().any(|it| nested_type(it) == name)
        };
        self.attributes.retain(|attribute| !replaced(&attribute.name.text));
        self.blocks.retain(|block| {
            block.kind.text == "lifecycle" || is_rule(block) || !replaced(nested_type(block))
        });
        self.attributes.extend(other.attributes());
        self.blocks.extend(other.blocks().filter(|block| !is_rule(block)));
    }
}

/// The type of the blocks that `block` stands for, which a `dynamic` block has as its label.
pub(crate) fn nested_type(block: &Block) -> &SmolStr {
    match block.labels.first() {
        Some(label) if block.kind.text == "dynamic" => &label.text,
        _ => &block.kind.text,
    }
}

pub(super) fn invalid(location: Location, summary: impl Into<String>) -> Problem {
    Problem::new(Code::InvalidDeclaration, location, summary)
}

fn duplicate(location: Location, first: &Location) -> Problem {
    let detail =
        format!("It is also declared at {}:{}.", file_name(&first.file.path), first.line());
    invalid(location, "Duplicate declaration").with_detail(detail)
}

fn baseless(module: &Module, location: Location, name: &str) -> Option<Problem> {
    let detail = "An override file can only change what another file of the module declares.";
    (!module.may_hide(name)).then(|| invalid(location, "Nothing to override").with_detail(detail))
}
