//! Guesses from indentation and the shape of lines where broken text was meant to end.

use memchr::memrchr;

use super::ItemParser;
use crate::lexer::TokenKind::*;
use crate::lexer::{Token, line_end, token_at, token_past_newlines};
use crate::scanner::heredoc_marker;

#[derive(Clone, Copy)]
pub(super) struct Skipped {
    /// The end of the last broken token.
    pub(super) end: usize,
    /// The start of the first token after it that is not a line break.
    pub(super) next_start: usize,
    /// A skipped line might have been an attribute or a block of its own.
    pub(super) may_hide_items: bool,
}

/// What a line starts with.
#[derive(PartialEq)]
enum LineKind {
    Attribute,
    Block,
    ClosingBrace,
    Other,
}

impl ItemParser<'_> {
    /// Finds the end of the broken attribute or block that starts with `first`, reading from
    /// `offset`. It runs up to the next item or `}` that is not indented under it.
    pub(super) fn skip(&mut self, first: Token, offset: usize) -> Skipped {
        self.count_failure();
        let text = self.scanner.text;
        let own = indentation(text, first);
        let parent = self.open_blocks.last().map(|&start| indentation_at(text, start));
        let is_indented = parent.is_none_or(|parent| parent < own);

        let mut skipped = Skipped { end: offset, next_start: offset, may_hide_items: false };
        // Where to end if an open bracket turns out not to hold the unindented lines after it.
        let mut fallback = None;
        let mut depth = 0_usize;
        loop {
            let mut token = token_at(text, skipped.end);
            if matches!(token.kind, Newline | End) {
                token = token_past_newlines(text, token.start);
                skipped.next_start = token.start;
                let (shape, indentation) = (shape(text, token), indentation(text, token));
                let is_over = match shape {
                    _ if token.kind == End || self.is_exhausted() => true,
                    LineKind::ClosingBrace if parent.is_none() => false,
                    LineKind::ClosingBrace if is_indented => indentation < own,
                    LineKind::ClosingBrace => depth == 0,
                    LineKind::Attribute if indentation <= own && depth > 0 => {
                        fallback = fallback.or(Some(skipped));
                        self.scanner.balanced_from == Some(token.start)
                    }
                    LineKind::Attribute | LineKind::Block => indentation <= own,
                    LineKind::Other => false,
                };
                if is_over {
                    return fallback.unwrap_or(skipped);
                }
                skipped.may_hide_items |= match shape {
                    LineKind::Attribute => depth == 0,
                    LineKind::Block => true,
                    LineKind::ClosingBrace | LineKind::Other => false,
                };
            }
            match token.kind {
                OpenParen | OpenBracket | OpenBrace => depth += 1,
                CloseParen | CloseBracket | CloseBrace => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                fallback = None;
            }
            skipped.end = self.end_of(token, own);
        }
    }

    /// The end of `token`, or of the string that it opens, in an item indented by `own`.
    fn end_of(&mut self, token: Token, own: usize) -> usize {
        let text = self.scanner.text;
        if !matches!(token.kind, Quote | Heredoc | UnclosedComment) {
            return token.end;
        }
        self.scanner.restart(token.start);
        let end = if token.kind != UnclosedComment && self.scanner.string().is_ok() {
            Some(self.scanner.previous.end)
        } else {
            self.count_failure();
            if token.kind == Heredoc { heredoc_end(text, token) } else { None }
        };
        end.filter(|&end| !is_runaway_heredoc(&text[token.start..end], own))
            .unwrap_or_else(|| text[..line_end(text.as_bytes(), token.start)].trim_end().len())
    }

    /// Whether the value just read took a `}` that is laid out as an enclosing block's.
    pub(super) fn took_outer_brace(&self, name: Token) -> bool {
        let (text, last) = (self.scanner.text, self.scanner.previous);
        let own = || indentation(text, name);
        match last.kind {
            CloseBrace => indentation(text, last) < own(),
            Heredoc => is_runaway_heredoc(&text[last.start..last.end], own()),
            _ => false,
        }
    }

    /// Whether `next` is laid out as lying outside the block that starts with `kind`.
    pub(super) fn is_outside_block(&self, kind: Token, next: Token) -> bool {
        let text = self.scanner.text;
        let (own, indentation) = (indentation(text, kind), indentation(text, next));
        match shape(text, next) {
            LineKind::ClosingBrace => indentation < own,
            LineKind::Block => indentation <= own,
            // An attribute in the first column is more often unindented than top-level.
            LineKind::Attribute => indentation <= own && own > 0,
            LineKind::Other => false,
        }
    }
}

fn shape(text: &str, first: Token) -> LineKind {
    match first.kind {
        CloseBrace => return LineKind::ClosingBrace,
        Identifier => {}
        _ => return LineKind::Other,
    }
    let mut next = token_at(text, first.end);
    if next.kind == Equals {
        return LineKind::Attribute;
    }
    if matches!(&text[first.start..first.end], "for" | "if" | "in") {
        return LineKind::Other;
    }
    while next.kind == Identifier {
        next = token_at(text, next.end);
    }
    if matches!(next.kind, Quote | OpenBrace) { LineKind::Block } else { LineKind::Other }
}

fn indentation(text: &str, token: Token) -> usize {
    indentation_at(text, token.start)
}

/// How many spaces and tabs start the line that holds `offset`.
fn indentation_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset];
    let line = &before[memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Whether an indented heredoc seems to lack its marker, and to end at a later heredoc's: it runs
/// out of the block that it is in, and into another.
fn is_runaway_heredoc(source: &str, own: usize) -> bool {
    let Some((_, heredoc)) = source.split_once("<<-") else { return false };
    let outdented = heredoc.lines().filter(|line| line.len() - line.trim_start().len() < own);
    outdented.skip_while(|line| line.trim() != "}").any(|line| line.trim_end().ends_with('{'))
}

/// The end of the first line that holds only the heredoc's marker.
fn heredoc_end(text: &str, opener: Token) -> Option<usize> {
    let marker = heredoc_marker(&text[opener.start..opener.end]);
    let mut start = opener.end;
    for line in text[opener.end..].split_inclusive('\n') {
        if line.trim() == marker {
            return Some(start + line.trim_end().len());
        }
        start += line.len();
    }
    None
}
