//! Gathers a module's declarations, each with the blocks of override files that change it.

use std::iter;

use indexmap::map::Entry;
use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::{Attribute, Block, ExprKind};

use super::language::CONFIGURATION;
use super::schema::BodySchema;
use super::{Module, RuleKind, Table};
use crate::paths::file_name;
use crate::role::is_override;
use crate::{Code, Diagnostic, Located, Location, SourceFile};

pub(crate) const DUPLICATE: &str = "Duplicate declaration";

/// A block whose parts may come from several files.
pub(crate) struct Definition {
    pub(crate) block: Located<Block>,
    /// In the order in which they apply.
    pub(super) overrides: Vec<Located<Block>>,
    /// Later blocks of the same name, which are refused.
    pub(super) duplicates: Vec<Located<Block>>,
}

/// What a resource hands to its provider, or a call to its module.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) arguments: Vec<Located<Attribute>>,
    pub(super) blocks: Vec<Located<Block>>,
}

/// By keyword and labels.
type Definitions = Table<[SmolStr; 3], Definition>;

/// Returns the named blocks. Locals go straight into `module`.
pub(super) fn collect(module: &mut Module, dialect: Dialect) -> Vec<Definition> {
    let mut files = module.files.clone();
    files.sort_by_cached_key(|file| is_override_file(file));
    let (mut blocks, mut strays) = (Vec::new(), Vec::new());
    for file in &files {
        let overriding = is_override_file(file);
        for block in file.blocks() {
            if CONFIGURATION.takes(&block) {
                blocks.push((block, overriding));
            } else {
                strays.push(block.location());
            }
        }
    }
    module.strays = strays;

    let mut definitions = Definitions::with_capacity_and_hasher(blocks.len(), <_>::default());
    for (block, overriding) in blocks {
        match (block.kind.text.as_str(), overriding) {
            ("locals", _) => {
                block.attributes().for_each(|local| add_local(module, local, overriding))
            }
            (kind @ ("check" | "moved" | "import" | "language"), true) => {
                let summary = format!("{} cannot be in an override file", a_block(kind));
                module.problems.push(invalid(block.header_location(), summary));
            }
            // Terraform reads such a block, and then never merges it.
            ("ephemeral", true) if dialect == Dialect::Terraform => {}
            (
                "variable" | "output" | "module" | "check" | "resource" | "data" | "ephemeral"
                | "action",
                _,
            ) => add_named(module, &mut definitions, block, overriding),
            _ => {}
        }
    }
    definitions.into_values().collect()
}

fn add_named(
    module: &mut Module,
    definitions: &mut Definitions,
    block: Located<Block>,
    overriding: bool,
) {
    let label =
        |index: usize| block.labels.get(index).map(|it| it.text.clone()).unwrap_or_default();
    let key = [block.kind.text.clone(), label(0), label(1)];
    match (definitions.entry(key), overriding) {
        (Entry::Vacant(entry), false) => _ = entry.insert(Definition::new(block)),
        (Entry::Occupied(entry), false) => {
            let first = entry.into_mut();
            let problem = duplicate(block.header_location(), &first.block.header_location());
            module.problems.push(problem);
            first.duplicates.push(block);
        }
        (Entry::Occupied(entry), true) => {
            module.problems.extend(unfit_to_override(&block));
            entry.into_mut().overrides.push(block);
        }
        (Entry::Vacant(_), true) => {
            let name = label(block.labels.len() - 1);
            module.problems.extend(baseless(module, block.header_location(), &name))
        }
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

fn unfit_to_override(block: &Located<Block>) -> Vec<Diagnostic> {
    const ADVICE: &str = "Move this to the declaration that it overrides.";
    let holders = match block.kind.text.as_str() {
        "variable" | "output" => vec![block.clone()],
        _ => block.blocks_of("lifecycle").collect(),
    };
    let mut problems = Vec::new();
    for nested in holders.iter().flat_map(Located::blocks) {
        if RuleKind::of_block(&nested.kind.text).is_some() {
            let problem = invalid(nested.header_location(), "An override file cannot hold rules");
            problems.push(problem.with_detail(ADVICE));
        }
    }
    if let Some(attribute) = block.attribute("depends_on")
        && matches!(&attribute.value.kind, ExprKind::Tuple(list) if !list.is_empty())
    {
        let problem = invalid(attribute.name_location(), "An override file cannot set depends_on");
        problems.push(problem.with_detail(ADVICE));
    }
    problems
}

impl Definition {
    pub(crate) fn new(block: Located<Block>) -> Definition {
        Definition { block, overrides: Vec::new(), duplicates: Vec::new() }
    }

    pub(crate) fn label(&self, index: usize) -> SmolStr {
        self.block.labels[index].text.clone()
    }

    pub(super) fn is_overridden(&self) -> bool {
        !self.overrides.is_empty()
    }

    /// The block, then its overrides.
    pub(super) fn layers(&self) -> impl DoubleEndedIterator<Item = &Located<Block>> {
        iter::once(&self.block).chain(&self.overrides)
    }

    /// From the last layer that sets it.
    pub(crate) fn attribute(&self, name: &str) -> Option<Located<Attribute>> {
        self.layers().rev().find_map(|layer| layer.attribute(name))
    }

    /// All but the meta-arguments, which `schema` lists. An override's arguments replace their
    /// namesakes, and its blocks replace all those of their type.
    pub(super) fn contents(&self, schema: &BodySchema) -> Contents {
        let mut merged = Contents::default();
        for layer in self.layers().map(|layer| Contents::of(layer, schema)) {
            let is_replaced = |name: &SmolStr| {
                layer.arguments.iter().any(|it| it.name.text == *name)
                    || layer.blocks.iter().any(|it| nested_type(it) == name)
            };
            merged.arguments.retain(|argument| !is_replaced(&argument.name.text));
            merged.blocks.retain(|block| !is_replaced(nested_type(block)));
            merged.arguments.extend(layer.arguments);
            merged.blocks.extend(layer.blocks);
        }
        merged
    }
}

impl Contents {
    /// No name inside a `_` block is a meta-argument.
    fn of(block: &Located<Block>, schema: &BodySchema) -> Contents {
        let is_meta_block = |kind: &str| kind != "dynamic" && schema.lists_block(kind);
        let arguments = block.attributes().filter(|it| !schema.lists_argument(&it.name.text));
        let blocks = block.blocks().filter(|it| !is_meta_block(&it.kind.text));
        let mut contents = Contents { arguments: arguments.collect(), blocks: blocks.collect() };
        if let Some(escaped) = block.blocks_of("_").next() {
            contents.arguments.extend(escaped.attributes());
            contents.blocks.extend(escaped.blocks());
        }
        contents
    }
}

/// An argument of the `lifecycle` block inside `block`.
pub(super) fn lifecycle(block: &Located<Block>, name: &str) -> Option<Located<Attribute>> {
    block.blocks_of("lifecycle").next()?.attribute(name)
}

/// The type of the blocks that `block` stands for, which a `dynamic` block has as its label.
pub(crate) fn nested_type(block: &Block) -> &SmolStr {
    match block.labels.first() {
        Some(label) if block.kind.text == "dynamic" => &label.text,
        _ => &block.kind.text,
    }
}

pub(super) fn is_in_override(block: &Located<Block>) -> bool {
    is_override_file(&block.site.file)
}

pub(super) fn is_override_file(file: &SourceFile) -> bool {
    is_override(file_name(&file.path))
}

/// Such as "An output block".
pub(super) fn a_block(kind: &str) -> String {
    let article = if kind.starts_with(['a', 'e', 'i', 'o']) { "An" } else { "A" };
    format!("{article} {kind} block")
}

pub(crate) fn invalid(location: Location, summary: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidDeclaration, location, summary)
}

pub(super) fn duplicate(location: Location, first: &Location) -> Diagnostic {
    let detail =
        format!("It is also declared at {}:{}.", file_name(&first.file.path), first.line());
    invalid(location, DUPLICATE).with_detail(detail)
}

pub(super) fn baseless(module: &Module, location: Location, name: &str) -> Option<Diagnostic> {
    let detail = "An override file can only change what another file of the module declares.";
    (!module.may_hide(name)).then(|| invalid(location, "Nothing to override").with_detail(detail))
}
