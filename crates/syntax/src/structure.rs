//! Files, blocks and attributes.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use text_size::TextRange;

use crate::{Expr, ExprKind, FunctionCall};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
}

/// One top-level block or attribute.
///
/// Every range inside it counts from `range.start()`, so an item that an edit merely moved is
/// reused as it is.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// Where the item is in the file.
    pub range: TextRange,
    /// `None` when no attribute or block header could be made out, or an attribute is repeated.
    pub structure: Option<Structure>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Structure {
    Attribute(Arc<Attribute>),
    Block(Arc<Block>),
}

#[derive(Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

#[derive(Debug, PartialEq)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    pub range: TextRange,
}

#[derive(Debug, Default, PartialEq)]
pub struct Body {
    pub attributes: Vec<Arc<Attribute>>,
    pub blocks: Vec<Arc<Block>>,
    /// Some text directly in this body was skipped, so what seems absent may be half typed.
    pub has_gaps: bool,
}

/// An identifier or a block label.
#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Name {
    pub text: SmolStr,
    pub range: TextRange,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SyntaxError {
    pub message: String,
    pub range: TextRange,
    /// The text may be valid Terraform, but is past what this parser takes.
    pub is_limit: bool,
}

impl File {
    /// Takes items as they were parsed. Of attributes with the same name, the first counts.
    pub(crate) fn new(mut items: Vec<Item>) -> File {
        let mut names = FxHashSet::default();
        for item in &mut items {
            if let Some(Structure::Attribute(attribute)) = &item.structure
                && !names.insert(attribute.name.text.clone())
            {
                item.errors.extend(attribute.repetition_error());
                item.structure = None;
            }
        }
        File { items }
    }
}

impl Attribute {
    /// A half-written attribute has its one error already.
    fn repetition_error(&self) -> Option<SyntaxError> {
        if self.value.kind == ExprKind::Invalid {
            return None;
        }
        let Name { text, range } = &self.name;
        let message =
            format!("`{}` is already set above. Remove one of them.", text.escape_debug());
        Some(SyntaxError::new(*range, message))
    }
}

impl SyntaxError {
    pub(crate) fn new(range: TextRange, message: impl Into<String>) -> SyntaxError {
        SyntaxError { message: message.into(), range, is_limit: false }
    }
}

impl Block {
    /// The block's type and labels.
    pub fn header(&self) -> TextRange {
        self.labels.last().map_or(self.kind.range, |label| self.kind.range.cover(label.range))
    }
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Arc<Attribute>> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Block>> {
        self.blocks.iter().filter(move |block| block.kind.text == kind)
    }

    /// Visits the function calls in it, at every depth.
    pub fn for_each_call(&self, visit: &mut impl FnMut(&FunctionCall)) {
        self.attributes.iter().for_each(|attribute| attribute.value.for_each_call(visit));
        self.blocks.iter().for_each(|block| block.body.for_each_call(visit));
    }

    /// Keeps the first attribute of each name, and reports the others.
    pub(crate) fn drop_repeated_attributes(&mut self, errors: &mut Vec<SyntaxError>) {
        let mut names = FxHashSet::with_capacity_and_hasher(self.attributes.len(), <_>::default());
        self.attributes.retain(|attribute| {
            let is_first = names.insert(attribute.name.text.clone());
            if !is_first {
                errors.extend(attribute.repetition_error());
            }
            is_first
        });
    }
}
