//! Tuples and objects. They can be very long, so each element gets a skeleton of its own. That
//! also keeps them from hcl-edit's check for repeated keys, which is quadratic and too strict.

use smol_str::SmolStr;

use super::{Newlines, Result, Scanner};
use crate::lexer::TokenKind::*;
use crate::{Expr, ExprKind, ObjectItem};

impl Scanner<'_> {
    pub(super) fn tuple(&mut self) -> Result<Expr> {
        let opener = self.bump();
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
