//! An attribute's value while it is being typed, when the file's tree holds nothing of it.
//!
//! The text up to the cursor is parsed by itself, with whatever is open closed.

use tfcond_model::Site;
use tfcond_syntax::{Expr, ExprKind, Name, PartialExpr, TextRange, TextSize};

use crate::position::Position;

/// Stands for the word at the cursor.
const HOLE: &str = "_";

pub(crate) struct Typing<'a> {
    /// Where the value starts.
    pub(crate) site: Site,
    pub(crate) before: &'a str,
    pub(crate) after: &'a str,
}

/// An expression that was cut short, and the last character that it had.
pub(crate) struct Fragment {
    pub(crate) expr: Expr,
    pub(crate) tip: TextRange,
}

impl Position {
    /// `None` outside an attribute's value.
    pub(crate) fn typing(&self) -> Option<Typing<'_>> {
        let attribute = self.attribute.as_ref()?;
        if self.offset <= attribute.name.range.end() {
            return None;
        }
        let start = attribute.value.range.start().min(self.offset);
        let separator = self.site.text(TextRange::new(attribute.name.range.end(), start));
        let is_in_comment =
            start < attribute.value.range.start() && PartialExpr::read(separator).is_none();
        if !separator.contains(['=', ':']) || is_in_comment {
            return None;
        }
        let site = Site { file: self.site.file.clone(), start: self.site.start + start };
        let rest = &self.site.file.text[site.start.into()..];
        let (before, after) = rest.split_at((self.offset - start).into());
        Some(Typing { site, before, after })
    }
}

impl Typing<'_> {
    /// The run of characters around the cursor that `is_part` accepts.
    pub(crate) fn word(&self, is_part: fn(char) -> bool) -> TextRange {
        let rest = self.after.len() - self.after.trim_start_matches(is_part).len();
        let start = TextSize::of(self.before.trim_end_matches(is_part));
        TextRange::new(start, TextSize::of(self.before) + TextSize::of(&self.after[..rest]))
    }

    /// The text before `word`, and then a [`HOLE`].
    pub(crate) fn with_hole(&self, word: TextRange) -> Option<Fragment> {
        Fragment::new(&format!("{}{HOLE}", &self.before[..word.start().into()]))
    }
}

impl Fragment {
    pub(crate) fn new(text: &str) -> Option<Fragment> {
        let last = TextSize::of(text.chars().next_back()?);
        let tip = TextRange::at(TextSize::of(text) - last, last);
        Some(Fragment { expr: PartialExpr::read(text)?.expression()?, tip })
    }

    /// The expressions around the tip, the outermost first.
    pub(crate) fn path(&self) -> Vec<&Expr> {
        self.expr.path_to(self.tip).collect()
    }

    /// The `for` variables that the tip sees, the innermost first.
    pub(crate) fn bound_names(&self) -> Vec<&Name> {
        let loops = self.path().into_iter().rev().filter_map(|expr| match &expr.kind {
            ExprKind::For(it) if !it.collection.range.contains_range(self.tip) => Some(it),
            _ => None,
        });
        loops.flat_map(|it| it.names()).collect()
    }
}

pub(crate) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}
