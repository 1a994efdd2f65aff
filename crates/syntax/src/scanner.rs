//! A cursor over tokens that knows where line breaks count, and words the errors.
//!
//! No message quotes the text it is about, because a value may be a secret.

mod collection;
mod directive;
mod expression;
mod literal;
mod template;

use std::mem;

use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use crate::lexer::{
    CONFLICT_MARKER, Token, TokenKind, content_start, token_at, token_past_newlines,
};
use crate::limits::{self, MAX_NESTING};
use crate::skeleton::{Checkpoint, Skeleton};
use crate::untouched::UntouchedCollections;
use crate::{Expr, Name, SyntaxError};

pub(crate) use template::heredoc_marker;

pub(crate) type Result<T = ()> = std::result::Result<T, SyntaxError>;

pub(crate) struct Scanner<'a> {
    pub(crate) text: &'a str,
    pub(crate) origin: OffsetMap<'a>,
    /// From this offset on, the text is known to be whole items without errors. A brace that is
    /// still open there never closes, which saves reading to the end to find that out.
    pub(crate) balanced_from: Option<usize>,
    pub(crate) untouched: UntouchedCollections<'a>,
    pub(crate) previous: Token,
    next: Token,
    skeleton: &'a mut Skeleton,
    bracket: Option<Bracket>,
    nesting: usize,
    /// The most operators above any operand of the expression being read.
    operators: usize,
}

/// How offsets in the scanner's text become ranges in the tree.
pub(crate) enum OffsetMap<'a> {
    /// Ranges count from this offset.
    At(usize),
    /// The text was decoded from a JSON string. This has the place of each byte, and of the end.
    Table(&'a [TextSize]),
}

/// The innermost open bracket.
#[derive(Clone, Copy)]
struct Bracket {
    opener: Token,
    newlines: Newlines,
}

#[derive(Clone, Copy, PartialEq)]
enum Newlines {
    Count,
    Ignore,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, skeleton: &'a mut Skeleton) -> Scanner<'a> {
        let start = Token { kind: TokenKind::Newline, start: 0, end: 0 };
        Scanner {
            text,
            origin: OffsetMap::At(0),
            balanced_from: None,
            untouched: UntouchedCollections::default(),
            previous: start,
            next: start,
            skeleton,
            bracket: None,
            nesting: 0,
            operators: 0,
        }
    }

    pub(crate) fn whole_expression(&mut self) -> Result<Expr> {
        self.restart(content_start(self.text));
        self.bracket = Some(Bracket { opener: self.previous, newlines: Newlines::Ignore });
        let expr = self.expression()?;
        match self.peek().kind {
            TokenKind::End => Ok(expr),
            _ => Err(self.expected("an operator or the end of the expression")),
        }
    }

    /// Goes to `offset`, outside any expression.
    pub(crate) fn restart(&mut self, offset: usize) {
        self.skeleton.truncate(Checkpoint::default());
        (self.bracket, self.nesting, self.operators) = (None, 0, 0);
        self.resume(Token { kind: TokenKind::Newline, start: offset, end: offset });
    }

    fn resume(&mut self, after: Token) {
        self.previous = after;
        self.next = token_at(self.text, after.end);
    }

    pub(crate) fn peek(&mut self) -> Token {
        if self.next.kind == TokenKind::Newline
            && self.bracket.is_some_and(|bracket| bracket.newlines == Newlines::Ignore)
        {
            self.skip_newlines();
        }
        self.next
    }

    pub(crate) fn skip_newlines(&mut self) -> Token {
        if self.next.kind == TokenKind::Newline {
            self.next = token_past_newlines(self.text, self.next.end);
        }
        self.next
    }

    pub(crate) fn bump(&mut self) -> Token {
        let token = self.peek();
        self.resume(token);
        token
    }

    pub(crate) fn at(&mut self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    pub(crate) fn eat(&mut self, kind: TokenKind) -> bool {
        if !self.at(kind) {
            return false;
        }
        self.bump();
        true
    }

    pub(crate) fn expect(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    pub(crate) fn name(&mut self, what: &str) -> Result<Name> {
        let token = self.expect(TokenKind::Identifier, what)?;
        Ok(Name { text: SmolStr::new(self.source(token)), range: self.range_of(token) })
    }

    fn at_keyword(&mut self, keyword: &str) -> bool {
        self.at(TokenKind::Identifier) && self.source(self.next) == keyword
    }

    pub(crate) fn source(&self, token: Token) -> &'a str {
        &self.text[token.start..token.end]
    }

    pub(crate) fn range_of(&self, token: Token) -> TextRange {
        self.range(token.start, token.end)
    }

    pub(crate) fn range(&self, start: usize, end: usize) -> TextRange {
        let place = |offset: usize| match self.origin {
            OffsetMap::At(origin) => TextSize::new((offset - origin) as u32),
            OffsetMap::Table(places) => places[offset],
        };
        TextRange::new(place(start), place(end))
    }

    /// Reads what follows `opener`, which was just taken, under its rule for line breaks.
    fn inside<T>(
        &mut self,
        opener: Token,
        newlines: Newlines,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.bracket.replace(Bracket { opener, newlines });
        let result = self.nested(read);
        self.bracket = outer;
        result
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            return Err(limits::too_deep(self.range_of(self.previous)));
        }
        let outer = self.nesting;
        self.nesting += 1;
        let result = read(self);
        self.nesting = outer;
        result
    }

    /// Runs `read`, which adds to the count of the operators that it chains.
    fn chain(&mut self, read: impl FnOnce(&mut Self, &mut usize) -> Result) -> Result {
        let beside = mem::take(&mut self.operators);
        let mut chained = 0;
        read(self, &mut chained)?;
        self.check_operators(chained)?;
        self.operators = beside.max(self.operators + chained);
        Ok(())
    }

    fn check_operators(&self, chained: usize) -> Result {
        if self.operators + chained > limits::MAX_OPERATORS {
            return Err(limits::too_many_operators(self.range_of(self.previous)));
        }
        Ok(())
    }

    pub(crate) fn error(&self, token: Token, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.range_of(token), message)
    }

    /// The error for finding the next token where `what` should be.
    pub(crate) fn expected(&mut self, what: &str) -> SyntaxError {
        let found = self.peek();
        let opener = self.bracket.map(|it| it.opener).filter(|it| it.kind != TokenKind::Newline);
        match (found.kind, opener) {
            (TokenKind::Stray, _) => self.error(found, stray_message(self.source(found))),
            (TokenKind::UnclosedComment, _) => {
                self.error(found, "This comment has no closing `*/`.")
            }
            (TokenKind::End, Some(opener)) => self.unclosed(opener),
            (TokenKind::End | TokenKind::Newline, _) => {
                self.error(self.previous, format!("Expected {what} after this."))
            }
            _ => self.error(found, format!("Expected {what} here.")),
        }
    }

    pub(crate) fn unclosed(&self, opener: Token) -> SyntaxError {
        let closer = match opener.kind {
            TokenKind::OpenParen => ')',
            TokenKind::OpenBracket => ']',
            _ => '}',
        };
        self.error(opener, format!("This `{}` has no closing `{closer}`.", self.source(opener)))
    }

    /// The error for an expression that goes on over the line break beside `token`.
    pub(crate) fn needs_parentheses(&self, token: Token) -> SyntaxError {
        let message = "An expression ends with its line. To let it span lines, put parentheses \
                       around all of it.";
        self.error(token, message)
    }
}

fn stray_message(source: &str) -> &'static str {
    match source {
        "&" => "A single `&` is not an operator. Write `&&` for \"and\".",
        "|" => "A single `|` is not an operator. Write `||` for \"or\".",
        "'" | "`" | "“" | "”" | "‘" | "’" => "A string needs straight double quotes.",
        ";" => "Semicolons separate nothing. Use a new line, or a comma between elements.",
        "<<" => {
            "A heredoc starts with `<<EOT` or `<<-EOT`. Not even a space may follow on that line."
        }
        CONFLICT_MARKER => "A merge conflict starts here. Resolve it.",
        "\u{200b}" | "\u{feff}" => "An invisible character stands here. Delete it.",
        "$" => "`$` has no meaning outside a string. Write the expression without `${ }`.",
        "\r" => "A carriage return needs a line feed after it. Save with LF or CRLF line ends.",
        _ if source.starts_with(char::is_whitespace) => {
            "This looks like a space, but is another character. Replace it with a space."
        }
        _ => "This character cannot stand outside a string or a comment.",
    }
}
