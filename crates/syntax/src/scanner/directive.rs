//! Joins the pieces of a template into a tree, pairing its directives.

use std::borrow::Cow;
use std::vec;

use text_size::TextRange;

use super::Result;
use crate::{Expr, ExprKind, For, Name, SyntaxError, TemplatePart};

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Interpolation(Expr),
    Directive(Directive, TextRange),
}

pub(super) enum Directive {
    If(Expr),
    Else,
    EndIf,
    For { key_name: Option<Name>, value_name: Name, collection: Expr },
    EndFor,
}

type Pieces<'a> = vec::IntoIter<Piece<'a>>;

/// The `else`, `endif` or `endfor` that ends a run of parts.
type Closer = Option<(Directive, TextRange)>;

pub(super) fn assemble(pieces: Vec<Piece>, range: TextRange) -> Result<Expr> {
    let pieces = match <[Piece; 1]>::try_from(pieces) {
        Ok([Piece::Text(text)]) => return Ok(Expr { kind: ExprKind::String(text.into()), range }),
        Ok([Piece::Interpolation(only)]) => {
            return Ok(Expr { kind: ExprKind::Wrapped(Box::new(only)), range });
        }
        Ok(only) => only.into(),
        Err(pieces) => pieces,
    };
    match parts(&mut pieces.into_iter())? {
        (kind, None) => Ok(Expr { kind, range }),
        (_, Some((_, range))) => Err(unpaired(range)),
    }
}

fn parts(pieces: &mut Pieces) -> Result<(ExprKind, Closer)> {
    let mut parts = Vec::new();
    let mut text = String::new();
    let closer = loop {
        let part = match pieces.next() {
            Some(Piece::Text(more)) => {
                text.push_str(&more);
                continue;
            }
            Some(Piece::Interpolation(expr)) => TemplatePart::Interpolation(expr),
            Some(Piece::Directive(Directive::If(condition), opener)) => {
                TemplatePart::If(conditional(pieces, condition, opener)?)
            }
            Some(Piece::Directive(Directive::For { key_name, value_name, collection }, opener)) => {
                let (value, closer) = branch(pieces, opener, "endfor")?;
                let (Directive::EndFor, end) = closer else { return Err(unpaired(closer.1)) };
                let (key, groups, filter) = (None, false, None);
                let it = For { key_name, value_name, collection, key, value, groups, filter };
                TemplatePart::For(Expr {
                    kind: ExprKind::For(Box::new(it)),
                    range: opener.cover(end),
                })
            }
            Some(Piece::Directive(directive, range)) => break Some((directive, range)),
            None => break None,
        };
        flush(&mut text, &mut parts);
        parts.push(part);
    };
    if parts.is_empty() {
        return Ok((ExprKind::String(text.into()), closer));
    }
    flush(&mut text, &mut parts);
    parts.shrink_to_fit();
    Ok((ExprKind::Template(parts), closer))
}

fn flush(text: &mut String, parts: &mut Vec<TemplatePart>) {
    if !text.is_empty() {
        parts.push(TemplatePart::Text(text.as_str().into()));
        text.clear();
    }
}

fn conditional(pieces: &mut Pieces, condition: Expr, opener: TextRange) -> Result<Expr> {
    let (then, closer) = branch(pieces, opener, "endif")?;
    let (otherwise, closer) = match closer {
        (Directive::Else, range) => branch(pieces, range, "endif")?,
        (_, range) => {
            let range = TextRange::empty(range.start());
            (Expr { kind: ExprKind::String("".into()), range }, closer)
        }
    };
    let (Directive::EndIf, end) = closer else { return Err(unpaired(closer.1)) };
    let kind = ExprKind::Conditional {
        condition: Box::new(condition),
        then: Box::new(then),
        otherwise: Box::new(otherwise),
    };
    Ok(Expr { kind, range: opener.cover(end) })
}

/// The template between `opener` and the directive that ends it.
fn branch(
    pieces: &mut Pieces,
    opener: TextRange,
    keyword: &str,
) -> Result<(Expr, (Directive, TextRange))> {
    let (kind, Some(closer)) = parts(pieces)? else {
        return Err(SyntaxError::new(opener, format!("This has no closing `%{{ {keyword} }}`.")));
    };
    Ok((Expr { kind, range: TextRange::new(opener.end(), closer.1.start()) }, closer))
}

fn unpaired(range: TextRange) -> SyntaxError {
    SyntaxError::new(range, "This directive does not match the last open `%{ if }` or `%{ for }`.")
}
