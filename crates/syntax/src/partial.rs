//! The start of an expression, as typed so far.

use std::iter;

use crate::lexer::TokenKind::*;
use crate::lexer::{Token, token_at, token_past_newlines};
use crate::scanner::heredoc_marker;
use crate::{Expr, parse_expression};

/// An attribute's value up to some point, and what is still open there.
pub struct PartialExpr<'a> {
    text: &'a str,
    /// The outermost first.
    open: Vec<Open<'a>>,
}

enum Open<'a> {
    Code(OpenCode<'a>),
    Template(OpenTemplate<'a>),
}

#[derive(Default)]
struct OpenCode<'a> {
    closer: &'static str,
    function: Option<&'a str>,
    commas: usize,
    /// How many `?` wait for their `:`.
    questions: usize,
    is_object: bool,
    /// The separators that the current item has yet to get.
    lacks: &'static [&'static str],
}

struct OpenTemplate<'a> {
    start: usize,
    /// `None` in quotes.
    marker: Option<&'a str>,
    /// What ends each open directive.
    directives: Vec<&'static str>,
}

impl<'a> PartialExpr<'a> {
    /// `None` if `text` ends in a comment, or after the attribute's last line.
    pub fn read(text: &'a str) -> Option<PartialExpr<'a>> {
        let mut partial = PartialExpr { text, open: vec![Open::Code(OpenCode::default())] };
        let mut offset = 0;
        while offset < text.len() {
            offset = match partial.open.last()? {
                Open::Code(_) => partial.code(offset)?,
                Open::Template(_) => partial.template(offset)?,
            };
        }
        (!partial.open.is_empty()).then_some(partial)
    }

    /// The expression that closing everything gives. The text must end in an operand.
    pub fn expression(&self) -> Option<Expr> {
        let mut text = self.text.to_owned();
        for open in self.open.iter().rev() {
            match open {
                Open::Code(code) => {
                    let lacking = iter::repeat_n(&":", code.questions).chain(code.lacks);
                    text.extend(lacking.flat_map(|separator| [" ", separator, " null"]));
                    text += code.closer;
                }
                Open::Template(template) => {
                    text.extend(template.directives.iter().rev().copied());
                    text.extend(template.marker.map_or(["\"", "", ""], |it| ["\n", it, "\n"]));
                }
            }
        }
        parse_expression(&text).ok()
    }

    /// Each open call with the index of its last argument, the innermost first.
    pub fn calls(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.open.iter().rev().filter_map(|open| match open {
            Open::Code(code) => Some((code.function?, code.commas)),
            Open::Template(_) => None,
        })
    }

    /// Where the string starts whose text this ends in.
    pub fn string_start(&self) -> Option<usize> {
        match self.open.last()? {
            Open::Template(template) => Some(template.start),
            Open::Code(_) => None,
        }
    }

    /// Reads a token, or the name of a function with its `(`. Returns where that ends.
    fn code(&mut self, offset: usize) -> Option<usize> {
        let (text, is_outermost) = (self.text, self.open.len() == 1);
        let Some(Open::Code(code)) = self.open.last_mut() else { return None };
        let token = token_at(text, offset);
        match token.kind {
            End if !text[offset..].trim().is_empty() => return None,
            UnclosedComment => return None,
            Newline if is_outermost => return None,
            Identifier => {
                let (name_end, next) = past_name(text, token);
                if next.kind != OpenParen {
                    return Some(name_end);
                }
                let function = Some(&text[token.start..name_end]);
                self.open.push(Open::Code(OpenCode {
                    closer: ")",
                    function,
                    ..OpenCode::default()
                }));
                return Some(next.end);
            }
            OpenParen | OpenBracket | OpenBrace => self.open.push(Open::Code(opened(text, token))),
            CloseParen | CloseBracket | CloseBrace | StripBrace => _ = self.open.pop(),
            Quote | Heredoc => {
                let marker =
                    (token.kind == Heredoc).then(|| heredoc_marker(&text[token.start..token.end]));
                let template = OpenTemplate { start: token.start, marker, directives: Vec::new() };
                self.open.push(Open::Template(template));
            }
            Question => code.questions += 1,
            Colon if code.questions > 0 => code.questions -= 1,
            Colon | Equals | Arrow => code.lacks = code.lacks.get(1..).unwrap_or_default(),
            Comma | Newline if code.is_object => code.lacks = &["="],
            Comma => code.commas += 1,
            _ => {}
        }
        Some(token.end)
    }

    /// Reads a character, an escape, or the opening of a sequence. Returns where that ends.
    fn template(&mut self, offset: usize) -> Option<usize> {
        let Some(Open::Template(template)) = self.open.last_mut() else { return None };
        let (before, rest) = self.text.split_at(offset);
        let closing_line = || {
            if !before.ends_with('\n') {
                return None;
            }
            let line = rest.lines().next()?;
            (Some(line.trim()) == template.marker).then_some(line.len())
        };
        let length = match (rest.as_bytes(), template.marker) {
            _ if let Some(length) = closing_line() => {
                self.open.pop();
                length
            }
            ([b'"', ..], None) => {
                self.open.pop();
                1
            }
            ([b'\n', ..], None) => return None,
            ([b'\\', b'"' | b'\\', ..], None) => 2,
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
            ([sign @ (b'$' | b'%'), b'{', inside @ ..], _) => {
                let length = 2 + usize::from(inside.starts_with(b"~"));
                let keyword = token_at(rest, length);
                match (sign, &rest[keyword.start..keyword.end]) {
                    (b'%', "if") => template.directives.push("%{endif}"),
                    (b'%', "for") => template.directives.push("%{endfor}"),
                    (b'%', "endif" | "endfor") => _ = template.directives.pop(),
                    _ => {}
                }
                self.open.push(Open::Code(OpenCode { closer: "}", ..OpenCode::default() }));
                length
            }
            _ => rest.ceil_char_boundary(1),
        };
        Some(offset + length)
    }
}

/// The end of a name that may have `::` in it, and the token after it.
fn past_name(text: &str, mut last: Token) -> (usize, Token) {
    loop {
        let next = token_at(text, last.end);
        if !matches!((last.kind, next.kind), (Identifier, DoubleColon) | (DoubleColon, Identifier))
        {
            return (last.end, next);
        }
        last = next;
    }
}

fn opened<'a>(text: &str, opener: Token) -> OpenCode<'a> {
    let first = token_past_newlines(text, opener.end);
    let is_for = &text[first.start..first.end] == "for";
    let (closer, lacks): (_, &[&str]) = match (opener.kind, is_for) {
        (OpenBracket, true) => ("]", &[":"]),
        (OpenBracket, false) => ("]", &[]),
        (OpenBrace, true) => ("}", &[":", "=>"]),
        (OpenBrace, false) => ("}", &["="]),
        _ => (")", &[]),
    };
    OpenCode {
        closer,
        lacks,
        is_object: opener.kind == OpenBrace && !is_for,
        ..OpenCode::default()
    }
}
