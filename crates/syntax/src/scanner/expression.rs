//! Checks an expression while writing its skeleton. Nothing invalid may reach hcl-edit, which
//! takes exponential time to refuse some of it.

use hcl_edit::expr::BinaryOperator::{self, Minus, Mul};
use smol_str::SmolStr;

use super::{Newlines, Result, Scanner};
use crate::lexer::TokenKind::{self, *};
use crate::lexer::{Token, token_past_newlines};
use crate::{Expr, ExprKind, Name, SyntaxError};

impl Scanner<'_> {
    pub(crate) fn expression(&mut self) -> Result<Expr> {
        let start = self.skeleton.checkpoint();
        self.conditional()?;
        Ok(self.skeleton.build(start))
    }

    fn conditional(&mut self) -> Result {
        let start = self.skeleton.checkpoint();
        self.chain(Self::operations)?;
        if self.pass(Question, "?") {
            self.nested(Self::conditional)?;
            if !self.pass(Colon, ":") {
                return Err(self.expected_within_expression("`:` and the result for false"));
            }
            self.nested(Self::conditional)?;
        }
        self.skeleton.shorten(start);
        Ok(())
    }

    fn operations(&mut self, chained: &mut usize) -> Result {
        // For each precedence, where the left operand of such an operator would start.
        let mut starts = [self.skeleton.checkpoint(); 7];
        self.unary(chained)?;
        while let Operator(operator) = self.peek().kind {
            let precedence = usize::from(operator.precedence());
            self.skeleton.shorten(starts[precedence]);
            self.copy(spelling(operator));
            *chained += 1;
            self.check_operators(*chained)?;
            starts[precedence + 1..].fill(self.skeleton.checkpoint());
            self.unary(chained)?;
        }
        Ok(())
    }

    fn unary(&mut self, chained: &mut usize) -> Result {
        let start = self.skeleton.checkpoint();
        if self.pass(Bang, "!") || self.pass(Operator(Minus), "-") {
            self.nested(|scanner| scanner.unary(chained))?;
        } else {
            self.term()?;
            self.steps(chained)?;
        }
        self.skeleton.shorten(start);
        Ok(())
    }

    fn term(&mut self) -> Result {
        let token = self.peek();
        let operand = match token.kind {
            Identifier => return self.variable_or_call(),
            OpenParen => return self.enclosed("(", Self::parenthesized),
            OpenBracket if self.opens_for(token) => {
                return self.enclosed("[", |scanner| scanner.for_expression(CloseBracket, "]"));
            }
            OpenBrace if self.opens_for(token) => {
                return self.enclosed("{", |scanner| scanner.for_expression(CloseBrace, "}"));
            }
            OpenBracket => self.tuple()?,
            OpenBrace => self.object()?,
            Number => self.number()?,
            Quote | Heredoc => self.string()?,
            _ if self.previous.kind == Equals => return Err(self.expected("a value")),
            _ => return Err(self.expected_within_expression("a value")),
        };
        self.skeleton.push_operand(operand);
        Ok(())
    }

    fn variable_or_call(&mut self) -> Result {
        let name = self.name("a name")?;
        if matches!(self.peek().kind, OpenParen | DoubleColon) {
            return self.call(name);
        }
        let kind = match name.text.as_str() {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(name.text),
        };
        self.skeleton.push_operand(Expr { kind, range: name.range });
        Ok(())
    }

    fn call(&mut self, mut name: Name) -> Result {
        if self.at(DoubleColon) {
            let mut text = name.text.to_string();
            while self.eat(DoubleColon) {
                let part = self.name("the rest of the function's name")?;
                text.extend(["::", &part.text]);
                name.range = name.range.cover(part.range);
            }
            name.text = text.into();
        }
        if !self.at(OpenParen) {
            return Err(self.expected("`(` and the function's arguments"));
        }
        self.skeleton.push_name(name);
        self.enclosed("(", Self::arguments)
    }

    fn arguments(&mut self) -> Result {
        while !self.at(CloseParen) {
            self.conditional()?;
            if self.pass(Ellipsis, "...") {
                return self.require(CloseParen, ")", "the `)` that must follow `...`");
            }
            if !self.pass(Comma, ",") {
                break;
            }
        }
        self.require(CloseParen, ")", "a comma or `)`")
    }

    fn parenthesized(&mut self) -> Result {
        self.conditional()?;
        self.require(CloseParen, ")", "an operator or `)`")
    }

    fn opens_for(&self, opener: Token) -> bool {
        self.source(token_past_newlines(self.text, opener.end)) == "for"
    }

    fn for_expression(&mut self, closer: TokenKind, symbol: &str) -> Result {
        self.copy("for ");
        let (key_name, value_name) = self.for_names()?;
        if let Some(key_name) = key_name {
            self.skeleton.push_name(key_name);
            self.skeleton.push_symbol(",", value_name.range);
        }
        self.skeleton.push_name(value_name);
        self.skeleton.push_symbol(" in ", self.range_of(self.previous));
        self.conditional()?;
        self.require(Colon, ":", "`:` and the result for each element")?;
        self.conditional()?;
        if closer == CloseBrace {
            self.require(Arrow, "=>", "`=>` and the value for this key")?;
            self.conditional()?;
            self.pass(Ellipsis, "...");
        } else if matches!(self.peek().kind, Arrow | Ellipsis) {
            let message = "A `for` in `[ ]` has no keys. To build an object, put it in `{ }`.";
            return Err(self.error(self.next, message));
        }
        if self.at_keyword("if") {
            self.copy(" if ");
            self.conditional()?;
        }
        self.require(closer, symbol, "the end of the `for` expression")
    }

    /// Reads `key, value in` or `value in`.
    pub(super) fn for_names(&mut self) -> Result<(Option<Name>, Name)> {
        let first = self.name("a name for each element")?;
        let names = if self.eat(Comma) {
            (Some(first), self.name("a name for each value")?)
        } else {
            (None, first)
        };
        if !self.at_keyword("in") {
            return Err(self.expected("`in` and a collection"));
        }
        self.bump();
        Ok(names)
    }

    fn steps(&mut self, chained: &mut usize) -> Result {
        let mut in_dot_splat = false;
        loop {
            if self.pass(Dot, ".") {
                self.dot_step(&mut in_dot_splat)?;
            } else if self.at(OpenBracket) {
                in_dot_splat = false;
                self.bracket_step(chained)?;
            } else {
                return Ok(());
            }
        }
    }

    fn dot_step(&mut self, in_dot_splat: &mut bool) -> Result {
        let token = self.peek();
        match token.kind {
            Operator(Mul) if *in_dot_splat => {
                return Err(self.error(token, "One `.*` cannot follow another. Write `[*]`."));
            }
            Operator(Mul) => {
                *in_dot_splat = true;
                self.copy("*");
            }
            Number if self.source(token).contains('.') => {
                let message = "This reads as one number. Write each index in brackets: `[0][1]`.";
                return Err(self.error(token, message));
            }
            Number => {
                let number = self.number()?;
                self.skeleton.push_legacy_index(number);
            }
            _ => {
                let name = self.name("an attribute name")?;
                self.skeleton.push_name(name);
            }
        }
        Ok(())
    }

    fn bracket_step(&mut self, chained: &mut usize) -> Result {
        let opener = self.copy("[");
        // Unlike an index, `[*]` takes its rule for line breaks from the text around it.
        if self.pass(Operator(Mul), "*") {
            *chained += 1;
            self.check_operators(*chained)?;
            return self.require(CloseBracket, "]", "`]`");
        }
        self.inside(opener, Newlines::Ignore, |scanner| {
            scanner.conditional()?;
            scanner.require(CloseBracket, "]", "an operator or `]`")
        })
    }

    /// Checks that a value ends with its line, and that the next line is not meant to continue it.
    pub(crate) fn end_of_value(&mut self, what: &str) -> Result {
        if !matches!(self.peek().kind, Newline | End) {
            return Err(self.expected(what));
        }
        let following = self.skip_newlines();
        match following.kind {
            // An object's next key may be negative.
            Operator(Minus) if self.bracket.is_some() => Ok(()),
            Operator(_) | Question | Colon | Dot => Err(self.needs_parentheses(following)),
            _ => Ok(()),
        }
    }

    fn number(&mut self) -> Result<Expr> {
        let token = self.bump();
        let digits = self.source(token);
        // Only the form is checked: a float takes any number of digits, and any exponent.
        if digits.parse::<f32>().is_err() {
            return Err(self.error(token, "This is not a number. If it is text, put it in quotes."));
        }
        Ok(Expr { kind: ExprKind::Number(SmolStr::new(digits)), range: self.range_of(token) })
    }

    /// Like [`Self::expected`], but tells when what is missing seems to be on the next line.
    fn expected_within_expression(&mut self, what: &str) -> SyntaxError {
        let found = self.peek();
        if found.kind != Newline {
            return self.expected(what);
        }
        let first = token_past_newlines(self.text, found.end);
        let second = token_past_newlines(self.text, first.end);
        match (first.kind, second.kind) {
            (End | CloseBrace, _) | (_, Equals) => self.expected(what),
            _ => self.needs_parentheses(self.previous),
        }
    }

    /// Copies the opening bracket and has `read` take the rest, in which line breaks mean nothing.
    fn enclosed(&mut self, symbol: &str, read: impl FnOnce(&mut Self) -> Result) -> Result {
        let opener = self.copy(symbol);
        self.inside(opener, Newlines::Ignore, read)
    }

    /// Takes the next token, and writes it to the skeleton as `symbol`.
    fn copy(&mut self, symbol: &str) -> Token {
        let token = self.bump();
        self.skeleton.push_symbol(symbol, self.range_of(token));
        token
    }

    /// Copies the next token if it is of this kind.
    fn pass(&mut self, kind: TokenKind, symbol: &str) -> bool {
        if !self.at(kind) {
            return false;
        }
        self.copy(symbol);
        true
    }

    fn require(&mut self, kind: TokenKind, symbol: &str, what: &str) -> Result {
        if self.pass(kind, symbol) { Ok(()) } else { Err(self.expected(what)) }
    }
}

fn spelling(operator: BinaryOperator) -> &'static str {
    // `x-x` would be one name.
    if operator == Minus { " -" } else { operator.as_str() }
}
