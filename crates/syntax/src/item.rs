//! Blocks and attributes, and what is kept of them when they are broken.
//!
//! Layout is a hint only once the grammar has failed. An attribute that does not parse is skipped
//! by its indentation, and a block whose braces do not pair is read again with indentation
//! deciding which brace is missing.

mod layout;

use std::mem;
use std::sync::Arc;

use crate::lexer::TokenKind::*;
use crate::lexer::{Token, token_at};
use crate::limits::{self, MAX_NESTING};
use crate::scanner::{OffsetMap, Result, Scanner};
use crate::skeleton::Skeleton;
use crate::untouched::UntouchedCollections;
use crate::{Attribute, Block, Body, Expr, ExprKind, Item, Name, Structure, SyntaxError};
use crate::{TextRange, TextSize};

use self::layout::Skipped;

pub(crate) struct ItemParser<'a> {
    scanner: Scanner<'a>,
    errors: Vec<SyntaxError>,
    /// Where each open block starts, outermost first.
    open_blocks: Vec<usize>,
    /// Set for the second reading of an item, after its braces did not pair.
    trusts_layout: bool,
    /// A heredoc parsed, but is the likely cause if the item turns out to have errors.
    has_runaway_heredoc: bool,
    failures_left: usize,
    gave_up: bool,
}

/// The braces of the item do not pair, so it has to be read again.
struct Unbalanced;

type Balanced<T> = std::result::Result<T, Unbalanced>;

enum Header {
    Attribute(Name),
    Block(Name, Vec<Name>),
}

const ONE_LINE_RULE: &str = "A block on one line holds a single attribute and then its `}`. For \
                             more, start a new line after `{`.";

impl<'a> ItemParser<'a> {
    pub(crate) fn new(
        text: &'a str,
        skeleton: &'a mut Skeleton,
        balanced_from: Option<usize>,
    ) -> ItemParser<'a> {
        let mut scanner = Scanner::new(text, skeleton);
        scanner.balanced_from = balanced_from;
        ItemParser {
            scanner,
            errors: Vec::new(),
            open_blocks: Vec::new(),
            trusts_layout: false,
            has_runaway_heredoc: false,
            failures_left: limits::max_failures(text),
            gave_up: false,
        }
    }

    /// Reads the top-level item whose first token is at `start`.
    pub(crate) fn item(&mut self, start: usize, untouched: UntouchedCollections<'a>) -> Item {
        self.scanner.untouched = untouched;
        self.scanner.origin = OffsetMap::At(start);
        self.trusts_layout = false;
        let structure = loop {
            self.scanner.restart(start);
            self.open_blocks.clear();
            self.errors.clear();
            (self.has_runaway_heredoc, self.gave_up) = (false, false);
            match self.structure(&mut false) {
                Ok(structure) if self.errors.is_empty() || !self.has_runaway_heredoc => {
                    break structure;
                }
                _ => {
                    self.count_failure();
                    self.trusts_layout = true;
                }
            }
        };
        let mut errors = mem::take(&mut self.errors);
        errors.sort_by_key(|error| error.range.start());
        let range = self.scanner.range(start, self.scanner.previous.end);
        Item { range: range + TextSize::new(start as u32), structure, errors }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.failures_left == 0
    }

    fn count_failure(&mut self) {
        self.failures_left = self.failures_left.saturating_sub(1);
    }

    fn structure(&mut self, has_gaps: &mut bool) -> Balanced<Option<Structure>> {
        let first = self.scanner.peek();
        if self.is_exhausted() {
            let range = self.scanner.range_of(first);
            self.give_up(limits::too_many_failures(range, self.scanner.text));
            *has_gaps = true;
            return Ok(None);
        }
        match self.header() {
            Ok(Header::Attribute(name)) => {
                let value = self.value(first, has_gaps);
                Ok(Some(Structure::Attribute(Arc::new(Attribute { name, value }))))
            }
            Ok(Header::Block(kind, labels)) => {
                let body = self.body(first)?;
                let range = self.scanner.range(first.start, self.scanner.previous.end);
                if self.scanner.previous.kind == CloseBrace {
                    self.end_of_block(first, has_gaps);
                }
                Ok(Some(Structure::Block(Arc::new(Block { kind, labels, body, range }))))
            }
            Err(error) => {
                let skipped = self.skip(first, first.start);
                self.report(error, &skipped);
                *has_gaps = true;
                Ok(None)
            }
        }
    }

    /// Reads up to and including `=` or `{`.
    fn header(&mut self) -> Result<Header> {
        let scanner = &mut self.scanner;
        let first = scanner.peek();
        let name = match first.kind {
            CloseBrace => return Err(scanner.error(first, "This `}` has no opening `{`.")),
            Quote => {
                let message =
                    "Expected an attribute's name or a block's type here, without quotes.";
                return Err(scanner.error(first, message));
            }
            _ => scanner.name("an attribute or a block")?,
        };
        if scanner.eat(Equals) {
            return Ok(Header::Attribute(name));
        }
        let mut labels = Vec::new();
        loop {
            match scanner.peek().kind {
                Quote => labels.push(scanner.label()?),
                Identifier => labels.push(scanner.name("a label")?),
                OpenBrace => break,
                _ if labels.is_empty() => return Err(scanner.expected("`=` or `{`")),
                _ => return Err(scanner.expected("the block's `{`")),
            }
        }
        scanner.bump();
        Ok(Header::Block(name, labels))
    }

    /// Reads what follows the `=` of the attribute named by `name`.
    fn value(&mut self, name: Token, has_gaps: &mut bool) -> Expr {
        let equals = self.scanner.previous;
        match exact_value(&mut self.scanner) {
            Ok(value) if !self.took_outer_brace(name) => value,
            Ok(value) if !self.trusts_layout => {
                self.has_runaway_heredoc |= self.scanner.previous.kind == Heredoc;
                value
            }
            _ => {
                let skipped = self.skip(name, equals.end);
                *has_gaps |= skipped.may_hide_items;
                self.value_within(equals, &skipped, exact_value)
            }
        }
    }

    /// Reads a broken value again as if the file ended after it, because the first attempt may
    /// have failed lines later, in text that is not at fault.
    fn value_within(
        &mut self,
        equals: Token,
        skipped: &Skipped,
        read: fn(&mut Scanner) -> Result<Expr>,
    ) -> Expr {
        let text = self.scanner.text;
        let balanced_from = self.scanner.balanced_from.take();
        self.scanner.text = &text[..skipped.next_start];
        self.scanner.restart(equals.start);
        self.scanner.bump();
        let result = read(&mut self.scanner);
        (self.scanner.text, self.scanner.balanced_from) = (text, balanced_from);
        self.scanner.restart(self.scanner.previous.end);
        result.unwrap_or_else(|error| {
            self.report(error, skipped);
            let start = token_at(text, equals.end).start.min(skipped.end);
            Expr { kind: ExprKind::Invalid, range: self.scanner.range(start, skipped.end) }
        })
    }

    /// Reads what follows the `{` of the block that starts with `kind`.
    fn body(&mut self, kind: Token) -> Balanced<Body> {
        let opener = self.scanner.previous;
        let mut body = Body::default();
        if self.open_blocks.len() == MAX_NESTING {
            self.give_up(limits::too_deep(self.scanner.range_of(opener)));
            return Ok(Body { has_gaps: true, ..body });
        }
        if !matches!(self.scanner.peek().kind, Newline | End | CloseBrace) {
            return Ok(self.one_line_body(kind));
        }
        self.open_blocks.push(kind.start);
        loop {
            let next = self.scanner.skip_newlines();
            if self.is_past_block(kind, next)? {
                // A broken attribute may well have taken the brace with it.
                if self.errors.is_empty() {
                    self.errors.push(self.scanner.unclosed(opener));
                }
                self.scanner.restart(self.scanner.previous.end);
                body.has_gaps = true;
                break;
            }
            if self.scanner.eat(CloseBrace) {
                break;
            }
            match self.structure(&mut body.has_gaps)? {
                Some(Structure::Attribute(attribute)) => body.attributes.push(attribute),
                Some(Structure::Block(block)) => body.blocks.push(block),
                None => {}
            }
        }
        self.open_blocks.pop();
        body.drop_repeated_attributes(&mut self.errors);
        Ok(body)
    }

    /// Whether `next` comes after where the missing `}` of the block should be.
    fn is_past_block(&self, kind: Token, next: Token) -> Balanced<bool> {
        if self.trusts_layout {
            return Ok(next.kind == End || self.is_outside_block(kind, next));
        }
        if !self.gave_up && (next.kind == End || self.scanner.balanced_from == Some(next.start)) {
            return Err(Unbalanced);
        }
        Ok(self.gave_up)
    }

    fn one_line_body(&mut self, kind: Token) -> Body {
        let (opener, first) = (self.scanner.previous, self.scanner.peek());
        let Ok(Header::Attribute(name)) = self.header() else {
            let skipped = self.skip(kind, opener.start);
            self.report(self.scanner.error(first, ONE_LINE_RULE), &skipped);
            return Body { has_gaps: true, ..Body::default() };
        };
        let equals = self.scanner.previous;
        let value = one_line_value(&mut self.scanner).unwrap_or_else(|_| {
            let skipped = self.skip(kind, opener.start);
            self.value_within(equals, &skipped, one_line_value)
        });
        let has_gaps = value.kind == ExprKind::Invalid;
        Body { attributes: vec![Arc::new(Attribute { name, value })], blocks: Vec::new(), has_gaps }
    }

    fn end_of_block(&mut self, kind: Token, has_gaps: &mut bool) {
        if !matches!(self.scanner.peek().kind, Newline | End) {
            let error = self.scanner.expected("a new line");
            let skipped = self.skip(kind, self.scanner.previous.end);
            self.report(error, &skipped);
            *has_gaps = true;
        }
    }

    /// Records the one error of the skipped text, and goes on after it.
    fn report(&mut self, mut error: SyntaxError, skipped: &Skipped) {
        let end = self.scanner.range(skipped.end, skipped.end).end();
        error.range = TextRange::new(error.range.start().min(end), error.range.end().min(end));
        self.errors.push(error);
        self.scanner.restart(skipped.end);
    }

    /// Skips the rest of the file.
    fn give_up(&mut self, error: SyntaxError) {
        self.errors.push(error);
        self.scanner.restart(self.scanner.text.len());
        self.gave_up = true;
    }
}

fn exact_value(scanner: &mut Scanner) -> Result<Expr> {
    let value = scanner.expression()?;
    let next = scanner.peek();
    if next.kind == Comma {
        let message = "Attributes are separated by line breaks. Remove this comma.";
        return Err(scanner.error(next, message));
    }
    scanner.end_of_value("an operator or a new line")?;
    Ok(value)
}

fn one_line_value(scanner: &mut Scanner) -> Result<Expr> {
    let value = scanner.expression()?;
    if scanner.eat(CloseBrace) {
        Ok(value)
    } else {
        Err(SyntaxError::new(value.range, ONE_LINE_RULE))
    }
}
