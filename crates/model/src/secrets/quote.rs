//! The one way to quote source: with what may be secret masked.

use std::sync::Arc;

use tfcond_syntax::{Item, Structure, TextRange, TextSize};

use super::Secrets;
use crate::{Location, Module, Role, SourceFile};

/// Text that must not be quoted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mask {
    pub range: TextRange,
    /// What to show in its place.
    pub label: &'static str,
}

impl Mask {
    pub fn secret(range: TextRange) -> Mask {
        Mask { range, label: "(sensitive)" }
    }

    /// For text that is not known to be plain.
    pub fn doubtful(range: TextRange) -> Mask {
        Mask { range, label: "…" }
    }

    /// The part of `source` at `range`. Keeps the number of lines, and nothing else of what is masked.
    pub fn apply(masks: &[Mask], source: &str, range: TextRange) -> String {
        let mut masks = masks.to_vec();
        masks.sort_by_key(|mask| (mask.range.start(), std::cmp::Reverse(mask.range.end())));
        let (mut text, mut copied) = (String::new(), range.start());
        for mask in masks {
            let rest = TextRange::new(copied, range.end());
            let Some(hidden) = mask.range.intersect(rest).filter(|it| !it.is_empty()) else {
                continue;
            };
            text += &source[TextRange::new(copied, hidden.start())];
            for line in source[hidden].split_inclusive('\n') {
                text += mask.label;
                text += if line.ends_with('\n') { "\n" } else { "" };
            }
            copied = hidden.end();
        }
        text + &source[TextRange::new(copied, range.end())]
    }
}

impl Secrets {
    /// `root` is the module that the var files are for.
    pub(crate) fn masks(&self, root: &Module, location: &Location) -> Vec<Mask> {
        let Location { file, range } = location;
        let items = &file.syntax.items;
        let first = items.partition_point(|item| item.range.end() < range.start());
        let items = items[first..].iter().take_while(|item| item.range.start() <= range.end());

        // No literal starts before its item, or the line that this starts on.
        let start = items.clone().next().map_or(range.start(), |item| item.range.start());
        let line = file.locate(TextRange::empty(start.min(range.start())));
        let from = file.locate(TextRange::empty(TextSize::of(line.line_and_before().1)));
        let literals = self.literals.range(from..);
        let literals =
            literals.take_while(|it| it.file.path == file.path && it.range.start() <= range.end());
        let mut masks: Vec<Mask> = literals.map(|it| Mask::secret(it.range)).collect();
        if file.role == Role::Variables {
            masks.extend(items.filter_map(|item| self.mask_input(root, file, item)));
        }
        if file.role == Role::Wrapper {
            masks.extend(self.mask_wrapper_lines(root, file, *range));
        }
        for mask in &mut masks {
            mask.range = with_comment(file, mask.range);
        }
        masks.retain(|mask| !mask.range.is_empty() && mask.range.intersect(*range).is_some());
        masks
    }

    /// Of a var file, only what is known to be plain is shown.
    fn mask_input(&self, root: &Module, file: &Arc<SourceFile>, item: &Item) -> Option<Mask> {
        let extent = file.extent(item);
        let to_line_end = |start| TextRange::new(start, file.line_end(extent.end()));
        let Some(Structure::Attribute(attribute)) = &item.structure else {
            return self.is_wary.then(|| Mask::doubtful(to_line_end(extent.start())));
        };
        let (name, value) = (&attribute.name.text, file.site(item).locate(attribute.value.range));
        let is_declared = root.variables.contains_key(name);
        let is_secret = self.inputs.contains_key(name);
        if !is_secret && is_declared && (item.errors.is_empty() || !self.is_wary) {
            return None;
        }
        let mask = if is_secret { Mask::secret } else { Mask::doubtful };
        if item.errors.is_empty() {
            if is_secret && self.is_in_value(&value) {
                // Its secret parts are among the literals, which leaves the comment after it.
                return Some(Mask::doubtful(TextRange::empty(value.range.end())));
            }
            return Some(mask(value.range));
        }
        let mut start = item.range.start() + attribute.name.range.end();
        if file.text[start.into()..].starts_with(" = ") {
            start += TextSize::of(" = ");
        } else if !is_secret && !is_declared && self.is_wary {
            // What looks like a name may be the next line of a secret that lost its quote.
            start = item.range.start();
        }
        Some(mask(to_line_end(start.min(item.range.end()))))
    }
}

/// A comment after a secret may hold the one before it.
fn with_comment(file: &SourceFile, range: TextRange) -> TextRange {
    let rest = TextRange::new(range.end(), file.line_end(range.end()));
    let is_comment =
        ["#", "//", "/*"].iter().any(|it| file.text[rest].trim_start().starts_with(it));
    if is_comment { range.cover(rest) } else { range }
}
