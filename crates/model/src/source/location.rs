//! Places in source files.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use tfcond_syntax::json::Strings;
use tfcond_syntax::{Attribute, Block, ExprKind, TextRange, TextSize};
use tfcond_value::PathStep;

use super::SourceFile;
use crate::Role;

/// A range of a file.
#[derive(Debug, Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: TextRange,
}

impl Location {
    /// For a file that cannot be read, or a folder.
    pub(crate) fn start_of(path: &Path) -> Location {
        let file = SourceFile::new(path.into(), Role::Data, &[], &Strings::Literal, None);
        Arc::new(file).locate(TextRange::default())
    }

    /// For a place in generated text, what generates that.
    pub fn in_real_file(&self) -> Location {
        self.file.writer.as_ref().unwrap_or(self).clone()
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range]
    }

    pub fn line(&self) -> usize {
        self.file.line_column(self.range.start()).0
    }

    /// The whole line that this starts on, and the text before that line.
    pub fn line_and_before(&self) -> (&str, &str) {
        let text = &self.file.text;
        let (before, rest) =
            text.split_at(text[..self.range.start().into()].rfind('\n').map_or(0, |end| end + 1));
        (rest.lines().next().unwrap_or_default(), before)
    }

    /// Whether the top-level block or attribute around it has a syntax error.
    pub(crate) fn is_in_broken_item(&self) -> bool {
        self.file.item_at(self.range.start()).is_some_and(|item| !item.errors.is_empty())
    }

    pub fn contains(&self, other: &Location) -> bool {
        self.file.path == other.file.path && self.range.contains_range(other.range)
    }

    fn key(&self) -> (&Path, TextSize, TextSize) {
        (&self.file.path, self.range.start(), self.range.end())
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.file.path == other.file.path
    }
}

impl Eq for Location {}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Where a top-level item starts: what the ranges in its tree count from.
#[derive(Debug, Clone)]
pub struct Site {
    pub file: Arc<SourceFile>,
    pub start: TextSize,
}

impl Site {
    pub fn locate(&self, range: TextRange) -> Location {
        self.file.locate(range + self.start)
    }

    pub fn text(&self, range: TextRange) -> &str {
        &self.file.text[range + self.start]
    }

    pub fn holding<T>(&self, node: &Arc<T>) -> Located<T> {
        Located { site: self.clone(), node: node.clone() }
    }
}

/// A block or attribute that knows where it is.
#[derive(Debug)]
pub struct Located<T> {
    pub site: Site,
    pub node: Arc<T>,
}

impl<T> Clone for Located<T> {
    fn clone(&self) -> Self {
        self.site.holding(&self.node)
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.node
    }
}

impl Located<Attribute> {
    pub fn name_location(&self) -> Location {
        self.site.locate(self.name.range)
    }

    pub fn value_location(&self) -> Location {
        self.site.locate(self.value.range)
    }

    /// Where the part of the value at `path` is written out, or else the nearest part around it.
    pub fn part_location(&self, path: &[PathStep]) -> Location {
        let mut expr = &self.value;
        for step in path {
            let part = match (&expr.unwrapped().kind, step) {
                (ExprKind::Tuple(elements), PathStep::Index(index)) => elements.get(*index),
                (ExprKind::Object(items), PathStep::Key(name)) => {
                    items.iter().rfind(|it| it.key.as_text() == Some(name)).map(|it| &it.value)
                }
                _ => None,
            };
            let Some(part) = part else { break };
            expr = part;
        }
        self.site.locate(expr.range)
    }
}

impl Located<Block> {
    pub fn location(&self) -> Location {
        self.site.locate(self.range)
    }

    pub fn header_location(&self) -> Location {
        self.site.locate(self.header())
    }

    pub fn attribute(&self, name: &str) -> Option<Located<Attribute>> {
        self.body.attribute(name).map(|attribute| self.site.holding(attribute))
    }

    pub fn attributes(&self) -> impl Iterator<Item = Located<Attribute>> {
        self.body.attributes.iter().map(|attribute| self.site.holding(attribute))
    }

    /// Its own attributes, and then those of the blocks in it, at every depth.
    pub(crate) fn all_attributes(&self) -> Vec<Located<Attribute>> {
        self.attributes().chain(self.blocks().flat_map(|block| block.all_attributes())).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = Located<Block>> {
        self.body.blocks.iter().map(|block| self.site.holding(block))
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Located<Block>> {
        self.body.blocks_of(kind).map(|block| self.site.holding(block))
    }
}
