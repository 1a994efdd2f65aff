//! Reads a file item by item, reusing those that an edit left alone.

use text_size::{TextRange, TextSize};

use crate::change::{common_prefix, common_suffix};
use crate::item::ItemParser;
use crate::lexer::{TokenKind, content_start, token_past_newlines};
use crate::skeleton::Skeleton;
use crate::untouched::UntouchedCollections;
use crate::{File, Item, TextChange};

/// Parses a file in the native syntax. Offsets count a leading byte order mark.
pub fn parse(text: &str) -> File {
    reparse(text, "", &File::default())
}

/// Gives the same as [`parse`], but shares the untouched items of `previous`, which must be the
/// parse of `previous_text`.
pub fn reparse(text: &str, previous_text: &str, previous: &File) -> File {
    let unchanged = Unchanged::between(previous_text, text, &previous.items);
    let mut skeleton = Skeleton::default();
    let mut parser = ItemParser::new(text, &mut skeleton, unchanged.balanced_from());
    let mut items = Vec::with_capacity(unchanged.old_items.len());
    let mut offset = content_start(text);
    loop {
        let first = token_past_newlines(text, offset);
        if first.kind == TokenKind::End {
            return File::new(items);
        }
        let item = match unchanged.untouched_item(first.start) {
            Some(item) if !parser.is_exhausted() => moved(item, first.start),
            _ => unchanged.read_again(&mut parser, first.start),
        };
        offset = item.range.end().into();
        items.push(item);
    }
}

/// What two versions of a text have in common. The prefix and the suffix may overlap.
struct Unchanged<'a> {
    old_items: &'a [Item],
    change: TextChange,
    prefix: usize,
    old_suffix_start: usize,
    new_suffix_start: usize,
}

impl<'a> Unchanged<'a> {
    fn between(old: &str, new: &str, old_items: &'a [Item]) -> Unchanged<'a> {
        let suffix = common_suffix(old.as_bytes(), new.as_bytes());
        Unchanged {
            old_items,
            change: TextChange::between(old, new),
            prefix: common_prefix(old.as_bytes(), new.as_bytes()),
            old_suffix_start: old.len() - suffix,
            new_suffix_start: new.len() - suffix,
        }
    }

    /// The old item that parsing at `start` is sure to give again. One with errors never is, as
    /// its extent may depend on any text after it.
    fn untouched_item(&self, start: usize) -> Option<&'a Item> {
        let in_prefix = || match self.old_items_from(start) {
            // An item is read up to the first character of the next one's name.
            [item, next, ..]
                if next.structure.is_some()
                    && start_of(next) + char::MAX_LEN_UTF8 <= self.prefix =>
            {
                Some(item)
            }
            _ => None,
        };
        self.item_in_suffix(start).or_else(in_prefix).filter(|item| item.errors.is_empty())
    }

    /// Keeps the old tree for an item that comes out the same.
    fn read_again(&self, parser: &mut ItemParser<'a>, start: usize) -> Item {
        let Some(old) = self.item_in_suffix(start).or_else(|| self.old_items_from(start).first())
        else {
            return parser.item(start, UntouchedCollections::default());
        };
        let mut item = parser.item(start, UntouchedCollections::in_item(old, self.change));
        if old.structure == item.structure {
            item.structure = old.structure.clone();
        }
        item
    }

    fn item_in_suffix(&self, start: usize) -> Option<&'a Item> {
        let old_start = start.checked_sub(self.new_suffix_start)? + self.old_suffix_start;
        self.old_items_from(old_start).first()
    }

    /// Empty unless an old item starts exactly at `old_start`.
    fn old_items_from(&self, old_start: usize) -> &'a [Item] {
        let index = self.old_items.binary_search_by_key(&old_start, start_of);
        index.map_or(&[], |index| &self.old_items[index..])
    }

    /// Where the untouched items without errors that end the new text begin.
    fn balanced_from(&self) -> Option<usize> {
        let is_sound =
            |item: &&Item| item.errors.is_empty() && start_of(item) >= self.old_suffix_start;
        let first = self.old_items.iter().rev().take_while(is_sound).last()?;
        Some(start_of(first) - self.old_suffix_start + self.new_suffix_start)
    }
}

fn start_of(item: &Item) -> usize {
    item.range.start().into()
}

fn moved(item: &Item, start: usize) -> Item {
    Item { range: TextRange::at(TextSize::new(start as u32), item.range.len()), ..item.clone() }
}
