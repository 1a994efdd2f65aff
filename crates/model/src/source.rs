//! A file's text and syntax.

mod location;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, iter};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::find_function;
use tfcond_syntax::{self as syntax, Attribute, Block, Item, Structure, TextRange, TextSize};

pub use self::location::{Located, Location, Site};
use crate::Role;

pub struct SourceFile {
    pub path: Arc<Path>,
    pub role: Role,
    pub text: String,
    pub syntax: syntax::File,
    /// What generates it, if it is nowhere on disk.
    pub writer: Option<Location>,
    /// The bytes were not UTF-8, so `text` has replacement characters in it.
    is_lossy: bool,
    line_starts: OnceLock<Vec<TextSize>>,
    /// The text of each item that was not read whole.
    skipped: OnceLock<Vec<TextRange>>,
    /// The name of each function that it calls, with the indexes of the blocks that do.
    calls: OnceLock<FxHashMap<SmolStr, Vec<usize>>>,
    reads_files: OnceLock<bool>,
}

impl SourceFile {
    /// Parses `bytes`, reusing what has not changed since `previous`. `schema` is for JSON.
    pub(crate) fn new(
        path: Arc<Path>,
        role: Role,
        bytes: &[u8],
        schema: &dyn syntax::json::BodyGrammar,
        previous: Option<&SourceFile>,
    ) -> SourceFile {
        let (text, is_lossy) = match str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), false),
            Err(_) => (String::from_utf8_lossy(bytes).into_owned(), true),
        };
        let syntax = match previous {
            _ if role == Role::Data => syntax::File::default(),
            _ if is_json(&path) => syntax::json::parse(&text, schema),
            Some(previous) => syntax::reparse(&text, &previous.text, &previous.syntax),
            None => syntax::parse(&text),
        };
        SourceFile {
            path,
            role,
            text,
            syntax,
            writer: None,
            is_lossy,
            line_starts: OnceLock::new(),
            skipped: OnceLock::new(),
            calls: OnceLock::new(),
            reads_files: OnceLock::new(),
        }
    }

    /// The line and column of `offset`, both from 1. Columns count characters.
    pub fn line_column(&self, offset: TextSize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let first = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
            let later = self.text.match_indices('\n').map(|(newline, _)| newline + 1);
            iter::once(first).chain(later).map(|start| TextSize::new(start as u32)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let before = TextRange::new(starts[line - 1].min(offset), offset);
        (line, self.text[before].chars().count() + 1)
    }

    /// Where the line that holds `offset` ends, before its line break.
    pub(crate) fn line_end(&self, offset: TextSize) -> TextSize {
        offset + TextSize::of(self.text[offset.into()..].lines().next().unwrap_or_default())
    }

    pub fn locate(self: &Arc<Self>, range: TextRange) -> Location {
        Location { file: self.clone(), range }
    }

    pub fn site(self: &Arc<Self>, item: &Item) -> Site {
        Site { file: self.clone(), start: item.range.start() }
    }

    pub fn blocks(self: &Arc<Self>) -> impl Iterator<Item = Located<Block>> {
        self.syntax.items.iter().filter_map(|item| self.block_of(item))
    }

    pub(crate) fn blocks_of<'a>(
        self: &'a Arc<Self>,
        kind: &'a str,
    ) -> impl Iterator<Item = Located<Block>> {
        self.syntax.items.iter().filter_map(move |item| match &item.structure {
            Some(Structure::Block(block)) if block.kind.text == kind => self.block_of(item),
            _ => None,
        })
    }

    /// Their names, as written.
    pub(crate) fn called_functions(&self) -> impl Iterator<Item = &str> {
        self.calls().keys().map(SmolStr::as_str)
    }

    /// The top-level blocks that call a function for whose name, as written, `is_wanted` holds.
    pub(crate) fn blocks_calling(
        self: &Arc<Self>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Located<Block>> {
        let wanted = self.calls().iter().filter(|(name, _)| is_wanted(name));
        let items = wanted.flat_map(|(_, items)| items).sorted_unstable().dedup();
        items.filter_map(|&index| self.block_of(&self.syntax.items[index])).collect()
    }

    /// Whether any of its blocks calls a function that does.
    pub(crate) fn reads_files(&self) -> bool {
        let reads = |name: &SmolStr| find_function(name).is_some_and(|it| it.reads_files);
        *self.reads_files.get_or_init(|| self.calls().keys().any(reads))
    }

    fn calls(&self) -> &FxHashMap<SmolStr, Vec<usize>> {
        self.calls.get_or_init(|| {
            let mut calls: FxHashMap<SmolStr, Vec<usize>> = FxHashMap::default();
            for (index, item) in self.syntax.items.iter().enumerate() {
                let Some(Structure::Block(block)) = &item.structure else { continue };
                block.body.for_each_call(&mut |call| {
                    calls.entry(call.name.text.clone()).or_default().push(index)
                });
            }
            calls
        })
    }

    fn block_of(self: &Arc<Self>, item: &Item) -> Option<Located<Block>> {
        match &item.structure {
            Some(Structure::Block(block)) => Some(self.site(item).holding(block)),
            _ => None,
        }
    }

    pub fn attributes(self: &Arc<Self>) -> impl Iterator<Item = Located<Attribute>> {
        self.syntax.items.iter().filter_map(|item| match &item.structure {
            Some(Structure::Attribute(attribute)) => Some(self.site(item).holding(attribute)),
            _ => None,
        })
    }

    /// Whether `name` occurs in text that was skipped, and so may be declared or set there.
    pub fn may_hide(&self, name: &str) -> bool {
        self.may_hide_among(name, |_| true)
    }

    pub(crate) fn may_hide_among(&self, name: &str, counts: impl Fn(TextRange) -> bool) -> bool {
        let has_skipped_text = |item: &&Item| match &item.structure {
            Some(Structure::Attribute(_)) => false,
            Some(Structure::Block(block)) => block.body.has_gaps,
            None => true,
        };
        let skipped = self.skipped.get_or_init(|| {
            self.syntax.items.iter().filter(has_skipped_text).map(|it| self.extent(it)).collect()
        });
        self.is_utf16()
            || skipped.iter().any(|&range| counts(range) && has_word(&self.text[range], name))
    }

    /// The text that an item stands for. One error loses all of a JSON file.
    pub(crate) fn extent(&self, item: &Item) -> TextRange {
        match item.structure {
            None if self.is_json() => TextRange::up_to(TextSize::of(&self.text)),
            _ => item.range,
        }
    }

    pub fn is_json(&self) -> bool {
        is_json(&self.path)
    }

    pub(crate) fn is_utf16(&self) -> bool {
        self.is_lossy && self.text.contains('\0')
    }

    /// Where bytes that were not UTF-8 stood.
    pub(crate) fn replaced(&self) -> impl Iterator<Item = TextRange> {
        let text = if self.is_lossy { self.text.as_str() } else { "" };
        text.match_indices(char::REPLACEMENT_CHARACTER)
            .map(|(start, text)| TextRange::at(TextSize::new(start as u32), TextSize::of(text)))
    }

    /// Whether `offset` is inside a string or a heredoc.
    pub fn is_in_string(&self, offset: TextSize) -> bool {
        self.syntax.nodes_at(&self.text, offset).is_some_and(|nodes| nodes.is_in_string())
    }

    pub(crate) fn item_at(&self, offset: TextSize) -> Option<&Item> {
        self.syntax.item_at(offset)
    }
}

/// Whether `text` has `word` as a whole name, other than as a step such as `.word`.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let continues_name = |it: char| it.is_alphanumeric() || it == '_' || it == '-';
    text.match_indices(word).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        !before.ends_with(continues_name)
            && !before.ends_with('.')
            && !after.starts_with(continues_name)
    })
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
