//! Finds the nodes at an offset.

use std::sync::Arc;
use std::{iter, ptr};

use text_size::{TextRange, TextSize};

use crate::{Attribute, Block, Expr, ExprKind, File, Item, Structure};

/// The block or attribute at an offset, and all that encloses it.
pub struct NodesAt<'a> {
    pub item: &'a Item,
    /// Counts from the start of the item, as the ranges of its nodes do.
    pub offset: TextSize,
    /// The outermost first.
    pub blocks: Vec<&'a Arc<Block>>,
    pub attribute: Option<&'a Arc<Attribute>>,
}

impl File {
    /// The item that has the byte at `offset`, even one that did not parse.
    pub fn item_at(&self, offset: TextSize) -> Option<&Item> {
        let item = self.last_item_from(offset)?;
        if item.range.contains(offset) { Some(item) } else { None }
    }

    /// What a caret at `offset` is in, or at the end of. `text` is the text of this file.
    ///
    /// A half-typed block or attribute also takes in the blank space after it, where the rest is
    /// about to be typed.
    pub fn nodes_at(&self, text: &str, offset: TextSize) -> Option<NodesAt<'_>> {
        let item = self.last_item_from(offset)?;
        let before = text.get(item.range.start().into()..offset.into())?;
        let caret =
            Caret { offset: TextSize::of(before), typed_end: TextSize::of(before.trim_end()) };

        let mut nodes = NodesAt { item, offset: caret.offset, blocks: Vec::new(), attribute: None };
        match item.structure.as_ref()? {
            Structure::Attribute(attribute) if caret.is_in_attribute(attribute) => {
                nodes.attribute = Some(attribute);
            }
            Structure::Block(block) if caret.is_in_block(block) => {
                nodes.blocks = iter::successors(Some(block), |outer| {
                    outer.body.blocks.iter().rfind(|inner| caret.is_in_block(inner))
                })
                .collect();
                let attributes = &nodes.blocks.last()?.body.attributes;
                nodes.attribute = attributes.iter().rfind(|it| caret.is_in_attribute(it));
            }
            _ => return None,
        }
        Some(nodes)
    }

    /// The last item that starts at `offset` or before it.
    fn last_item_from(&self, offset: TextSize) -> Option<&Item> {
        let count = self.items.partition_point(|item| item.range.start() <= offset);
        self.items[..count].last()
    }
}

impl<'a> NodesAt<'a> {
    /// The expressions around the offset, the outermost first.
    pub fn expressions(&self) -> Vec<&'a Expr> {
        match self.attribute {
            Some(attribute) if attribute.value.range.contains_inclusive(self.offset) => {
                attribute.value.path_to(TextRange::empty(self.offset)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the byte at the offset is part of a string or a heredoc.
    pub fn is_in_string(&self) -> bool {
        self.expressions().iter().any(|expr| {
            matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_))
                && expr.range.contains(self.offset)
        })
    }
}

impl Expr {
    /// This expression, then each one inside it that is around `range`, the outermost first.
    pub fn path_to(&self, range: TextRange) -> impl Iterator<Item = &Expr> {
        iter::successors(Some(self), move |outer| outer.child_at(range))
    }

    /// The direct sub-expression around `range`. An empty range belongs to what follows it.
    ///
    /// The `var` of `var.name` means nothing alone, so it does not count as a sub-expression.
    pub fn child_at(&self, range: TextRange) -> Option<&Expr> {
        let (source, _) = self.split();
        let mut found = None;
        self.for_each_child(&mut |child| {
            let is_root_name = self.is_reference() && ptr::eq(child, source);
            let is_around = child.range.contains_range(range) && range.start() < child.range.end();
            if is_around && !is_root_name {
                found = Some(child);
            }
        });
        found
    }
}

/// Both offsets count from the start of an item.
struct Caret {
    offset: TextSize,
    /// Where the text before the caret ends, not counting blank space.
    typed_end: TextSize,
}

impl Caret {
    fn is_in_block(&self, block: &Block) -> bool {
        if block.body.has_gaps {
            return self.continues(block.range);
        }
        block.range.contains_inclusive(self.offset)
    }

    fn is_in_attribute(&self, attribute: &Attribute) -> bool {
        let range = attribute.name.range.cover(attribute.value.range);
        if attribute.value.kind == ExprKind::Invalid {
            return self.continues(range);
        }
        range.contains_inclusive(self.offset)
    }

    /// Whether the caret is in `range`, or has only blank space between it and `range`.
    fn continues(&self, range: TextRange) -> bool {
        range.start() <= self.offset && self.typed_end <= range.end()
    }
}
