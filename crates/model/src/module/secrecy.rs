//! Whether a variable or output with a mistake in it may have been meant to be sensitive.

use tfcond_syntax::{Attribute, Block, Structure};

use super::schema::BodySchema;
use super::variable::flag;
use super::{Definition, Module};
use crate::Located;
use crate::source::has_word;

pub(crate) const SECRECY_FLAGS: [&str; 2] = ["sensitive", "ephemeral"];

/// The places in a module's files, besides its sound declarations, at which a secret may show.
#[derive(Default)]
pub(crate) struct SecretStarts {
    /// What seem to be variables and outputs, and have a flag that is not plainly off.
    pub(crate) flagged_blocks: Vec<Located<Block>>,
    /// The attributes that call `sensitive` or read a file, each with the `for_each` around it.
    pub(crate) calls: Vec<(Located<Attribute>, Option<Located<Attribute>>)>,
    /// Text with a syntax error has a flag in it.
    pub(crate) has_broken_flag: bool,
}

pub(super) fn is_in_doubt(definition: &Definition, schema: &BodySchema) -> bool {
    let mut blocks = definition.layers().chain(&definition.duplicates);
    blocks.any(|block| may_hide_flag(block, schema) || is_followed_by_argument(block))
        || definition.duplicates.iter().any(|block| may_set_flag(block))
}

/// Text that could not be read may declare a variable or output again, as sensitive.
pub(super) fn doubt_redeclared(module: &mut Module) {
    if !SECRECY_FLAGS.iter().any(|flag| module.broken_text_may_hide(flag)) {
        return;
    }
    for index in 0..module.variables.len() {
        let is_named = module.broken_text_may_hide(&module.variables[index].name);
        module.variables[index].may_be_secret |= is_named;
    }
    for index in 0..module.outputs.len() {
        let is_named = module.broken_text_may_hide(super::key(&module.outputs, index).as_str());
        module.outputs[index].may_be_secret |= is_named;
    }
}

fn may_hide_flag(block: &Located<Block>, schema: &BodySchema) -> bool {
    let is_misplaced = |nested: &Block| {
        !schema.has_block(&nested.kind.text) || nested.body.has_gaps || may_set_flag(nested)
    };
    let is_unreadable = |name| block.body.attribute(name).is_some_and(|it| flag(it).is_none());
    block.body.has_gaps
        || block.body.attributes.iter().any(|it| !schema.has_argument(&it.name.text))
        || block.body.blocks.iter().any(|nested| is_misplaced(nested))
        || SECRECY_FLAGS.into_iter().any(is_unreadable)
        || is_broken_around_flag(block)
}

fn may_set_flag(block: &Block) -> bool {
    SECRECY_FLAGS
        .iter()
        .filter_map(|name| block.body.attribute(name))
        .any(|it| flag(it) != Some(false))
}

/// The parser drops a repeated argument, and a broken value may swallow the next line.
fn is_broken_around_flag(block: &Located<Block>) -> bool {
    let is_broken =
        block.site.file.item_at(block.site.start).is_some_and(|item| !item.errors.is_empty());
    is_broken && SECRECY_FLAGS.iter().any(|flag| has_word(block.site.text(block.range), flag))
}

/// A brace too many leaves the rest of a block's arguments outside it.
fn is_followed_by_argument(block: &Located<Block>) -> bool {
    let items = &block.site.file.syntax.items;
    let next = items.get(items.partition_point(|item| item.range.start() <= block.site.start));
    next.is_some_and(|item| matches!(item.structure, Some(Structure::Attribute(_))))
}
