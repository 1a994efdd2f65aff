//! Tuples and objects. They can be very long, so each element gets a skeleton of its own. That
//! also keeps them from hcl-edit's check for repeated keys, which is quadratic and too strict.

use smol_str::SmolStr;

use super::{Newlines, Result, Scanner};
use crate::lexer::Token;
use crate::lexer::TokenKind::{self, *};
use crate::limits::MAX_NESTING;
use crate::{Expr, ExprKind, ObjectItem};

impl Scanner<'_> {
    pub(super) fn tuple(&mut self) -> Result<Expr> {
        let opener = self.bump();
        if let Some(tuple) = self.untouched_collection(opener, CloseBracket) {
            return Ok(tuple);
        }
        let mut elements = Vec::new();
        self.inside(opener, Newlines::Ignore, |scanner| {
            while !scanner.at(CloseBracket) {
                elements.push(scanner.expression()?);
                if !scanner.eat(Comma) && !scanner.at(CloseBracket) {
                    return Err(scanner.expected("a comma or `]`"));
                }
            }
            Ok(())
        })?;
        let closer = self.bump();
        elements.shrink_to_fit();
        Ok(Expr { kind: ExprKind::Tuple(elements), range: self.range(opener.start, closer.end) })
    }

    pub(super) fn object(&mut self) -> Result<Expr> {
        let opener = self.bump();
        if let Some(object) = self.untouched_collection(opener, CloseBrace) {
            return Ok(object);
        }
        let mut items = Vec::new();
        self.inside(opener, Newlines::Count, |scanner| {
            while scanner.skip_newlines().kind != CloseBrace {
                if scanner.balanced_from == Some(scanner.next.start) {
                    return Err(scanner.unclosed(opener));
                }
                items.push(scanner.object_item()?);
            }
            Ok(())
        })?;
        let closer = self.bump();
        items.shrink_to_fit();
        Ok(Expr { kind: ExprKind::Object(items), range: self.range(opener.start, closer.end) })
    }

    /// Passes over what `opener` starts, if the last version of the text has its tree.
    fn untouched_collection(&mut self, opener: Token, closer: TokenKind) -> Option<Expr> {
        let start = self.range_of(opener).start();
        let copy = self.untouched.copy(opener.start, start, MAX_NESTING - self.nesting)?;
        let end = opener.start + usize::from(copy.range.len());
        // A broken value is read as if the text ended early.
        if end > self.text.len() {
            return None;
        }
        self.resume(Token { kind: closer, start: end - 1, end });
        Some(copy)
    }

    fn object_item(&mut self) -> Result<ObjectItem> {
        let first = self.peek();
        let mut key = self.expression()?;
        if matches!(key.kind, ExprKind::Variable(_) | ExprKind::Null | ExprKind::Bool(_)) {
            key.kind = ExprKind::String(SmolStr::new(self.source(first)));
        }
        if !self.eat(Equals) && !self.eat(Colon) {
            return Err(self.expected("`=` and a value"));
        }
        let value = self.expression()?;
        if !self.eat(Comma) && !self.at(CloseBrace) {
            self.end_of_value("a comma, a new line or `}`")?;
        }
        Ok(ObjectItem { key, value })
    }
}
