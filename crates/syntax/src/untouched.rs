//! The literal tuples and objects that an edit has left alone, in an item that must be read again.
//!
//! One attribute may hold all of a team's inventory, and copying its elements is several times
//! quicker than reading them. What brackets enclose reads the same wherever it stands.

use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use crate::{Body, Expr, ExprKind, Item, ObjectItem, Structure, TextChange};

/// By where each starts in the new text. None is inside another.
#[derive(Default)]
pub(crate) struct UntouchedCollections<'a>(FxHashMap<usize, &'a Expr>);

impl<'a> UntouchedCollections<'a> {
    pub(crate) fn in_item(old: &'a Item, change: TextChange) -> UntouchedCollections<'a> {
        let mut search = Search { found: FxHashMap::default(), origin: old.range.start(), change };
        match &old.structure {
            Some(Structure::Attribute(attribute)) => search.expr(&attribute.value),
            Some(Structure::Block(block)) => search.body(&block.body),
            None => {}
        }
        UntouchedCollections(search.found)
    }

    /// The one at `offset` in the text, with its ranges counted so that it begins at `start`. `None`
    /// if it holds more than literals, or has more than `levels` of brackets.
    pub(crate) fn copy(&self, offset: usize, start: TextSize, levels: usize) -> Option<Expr> {
        let old = self.0.get(&offset)?;
        copy(old, &|range| range - old.range.start() + start, levels)
    }
}

struct Search<'a> {
    found: FxHashMap<usize, &'a Expr>,
    /// What the ranges of the item count from.
    origin: TextSize,
    change: TextChange,
}

impl<'a> Search<'a> {
    fn body(&mut self, body: &'a Body) {
        body.attributes.iter().for_each(|attribute| self.expr(&attribute.value));
        body.blocks.iter().for_each(|block| self.body(&block.body));
    }

    fn expr(&mut self, expr: &'a Expr) {
        if matches!(expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_))
            && let Some(range) = self.change.untouched(expr.range + self.origin)
        {
            self.found.insert(range.start().into(), expr);
        } else {
            expr.for_each_child(&mut |child| self.expr(child));
        }
    }
}

fn copy(expr: &Expr, moved: &impl Fn(TextRange) -> TextRange, levels: usize) -> Option<Expr> {
    let kind = match &expr.kind {
        ExprKind::Null => ExprKind::Null,
        ExprKind::Bool(value) => ExprKind::Bool(*value),
        ExprKind::Number(digits) => ExprKind::Number(digits.clone()),
        ExprKind::String(text) => ExprKind::String(text.clone()),
        ExprKind::Tuple(elements) => {
            let (mut copies, levels) = (Vec::with_capacity(elements.len()), levels.checked_sub(1)?);
            for element in elements {
                copies.push(copy(element, moved, levels)?);
            }
            ExprKind::Tuple(copies)
        }
        ExprKind::Object(items) => {
            let (mut copies, levels) = (Vec::with_capacity(items.len()), levels.checked_sub(1)?);
            for ObjectItem { key, value } in items {
                let (key, value) = (copy(key, moved, levels)?, copy(value, moved, levels)?);
                copies.push(ObjectItem { key, value });
            }
            ExprKind::Object(copies)
        }
        _ => return None,
    };
    Some(Expr { kind, range: moved(expr.range) })
}
