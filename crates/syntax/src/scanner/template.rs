//! Cuts strings, heredocs and template files into pieces. hcl-edit would lose escapes,
//! indentation and carriage returns in them.

use super::directive::{Directive, Piece, assemble};
use super::{Newlines, Result, Scanner};
use crate::lexer::{Token, TokenKind, content_start, line_end};
use crate::{Expr, ExprKind, Name, SyntaxError};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TemplateSyntax<'a> {
    Quoted,
    Heredoc { marker: &'a str },
    File,
}

impl<'a> Scanner<'a> {
    pub(crate) fn whole_template(&mut self) -> Result<Expr> {
        let opener = Token { kind: TokenKind::Quote, start: 0, end: content_start(self.text) };
        let (pieces, end) = self.pieces(opener, TemplateSyntax::File)?;
        assemble(pieces, self.range(0, end))
    }

    /// Reads the quoted string or heredoc that the next token opens.
    pub(crate) fn string(&mut self) -> Result<Expr> {
        let opener = self.peek();
        let form = match opener.kind {
            TokenKind::Heredoc => {
                TemplateSyntax::Heredoc { marker: heredoc_marker(self.source(opener)) }
            }
            _ => TemplateSyntax::Quoted,
        };
        let (mut pieces, end) = self.pieces(opener, form)?;
        if self.source(opener).starts_with("<<-") {
            unindent(&mut pieces);
        }
        self.resume(Token { end, ..opener });
        assemble(pieces, self.range(opener.start, end))
    }

    /// Also returns where the template ends. Each line of text is a piece of its own, as `~`
    /// strips no further than that.
    fn pieces(&mut self, opener: Token, form: TemplateSyntax) -> Result<(Vec<Piece<'a>>, usize)> {
        let outer_nesting = self.nesting;
        let mut pieces = Vec::new();
        let mut offset = opener.end;
        let mut strips_next = false;
        loop {
            if let Some(end) = self.closer_at(offset, opener, form)? {
                self.nesting = outer_nesting;
                return Ok((pieces, end));
            }
            if let [b'$' | b'%', b'{', rest @ ..] = &self.text.as_bytes()[offset..] {
                let strips = rest.starts_with(b"~");
                if strips && let Some(Piece::Text(text)) = pieces.last_mut() {
                    *text = text.trim_end().to_owned().into();
                }
                let end = offset + 2 + usize::from(strips);
                let sequence = Token { kind: TokenKind::OpenBrace, start: offset, end };
                pieces.push(self.sequence(sequence)?);
                match pieces.last() {
                    Some(Piece::Directive(Directive::If(_) | Directive::For { .. }, _)) => {
                        self.nesting += 1;
                    }
                    Some(Piece::Directive(Directive::EndIf | Directive::EndFor, _)) => {
                        self.nesting = outer_nesting.max(self.nesting.saturating_sub(1));
                    }
                    _ => {}
                }
                strips_next = self.next.kind == TokenKind::StripBrace;
                offset = self.next.end;
            } else {
                let text = self.literal(&mut offset, form)?;
                pieces.push(Piece::Text(if strips_next {
                    text.trim_start().to_owned().into()
                } else {
                    text
                }));
                strips_next = false;
            }
        }
    }

    /// If the template closes at `offset`, the end of what closes it.
    fn closer_at(
        &self,
        offset: usize,
        opener: Token,
        form: TemplateSyntax,
    ) -> Result<Option<usize>> {
        let bytes = self.text.as_bytes();
        match (form, bytes.get(offset)) {
            (TemplateSyntax::File, None) => Ok(Some(offset)),
            (TemplateSyntax::Quoted, Some(b'"')) => Ok(Some(offset + 1)),
            (TemplateSyntax::Quoted, None | Some(b'\n' | b'\r')) => Err(self.error(
                Token { end: offset, ..opener },
                "This string has no closing quote on its line. For several lines, use a heredoc.",
            )),
            (TemplateSyntax::Heredoc { .. }, None) => Err(self.error(
                Token { end: opener.start + self.source(opener).trim_end().len(), ..opener },
                "This heredoc never ends. Put its marker alone on a line, with a line break after.",
            )),
            (TemplateSyntax::Heredoc { marker }, _) if bytes[offset - 1] == b'\n' => {
                let end = line_end(bytes, offset);
                let line = &self.text[offset..end];
                let line = line.strip_suffix('\r').unwrap_or(line);
                let closes = end < bytes.len() && line.trim() == marker && !line.contains('\r');
                Ok(closes.then_some(offset + line.len()))
            }
            _ => Ok(None),
        }
    }

    /// Reads `${ }` or `%{ }` up to its closing brace. That is left as the next token, since what
    /// follows it is text.
    fn sequence(&mut self, opener: Token) -> Result<Piece<'a>> {
        self.resume(opener);
        self.inside(opener, Newlines::Ignore, |scanner| {
            if scanner.source(opener).starts_with('$') {
                let expr = scanner.expression()?;
                scanner.sequence_end(opener)?;
                return Ok(Piece::Interpolation(expr));
            }
            let directive = scanner.directive()?;
            let closer = scanner.sequence_end(opener)?;
            Ok(Piece::Directive(directive, scanner.range(opener.start, closer.end)))
        })
    }

    fn sequence_end(&mut self, opener: Token) -> Result<Token> {
        let token = self.peek();
        match token.kind {
            TokenKind::CloseBrace | TokenKind::StripBrace => Ok(token),
            TokenKind::Quote => Err(self.unclosed(opener)),
            TokenKind::Colon => Err(self.error(
                token,
                "Expected `}` here. If this is meant for another program, write `$${` for `${`.",
            )),
            _ => Err(self.expected("`}`")),
        }
    }

    fn directive(&mut self) -> Result<Directive> {
        let token = self.peek();
        if !matches!(self.source(token), "if" | "else" | "endif" | "for" | "endfor") {
            return Err(self.expected("`if`, `else`, `endif`, `for` or `endfor`"));
        }
        self.bump();
        Ok(match self.source(token) {
            "if" => Directive::If(self.expression()?),
            "else" => Directive::Else,
            "endif" => Directive::EndIf,
            "endfor" => Directive::EndFor,
            _ => {
                let (key_name, value_name) = self.for_names()?;
                Directive::For { key_name, value_name, collection: self.expression()? }
            }
        })
    }

    /// Reads a block's label, which is a string with nothing to evaluate.
    pub(crate) fn label(&mut self) -> Result<Name> {
        let Expr { kind, range } = self.string()?;
        match kind {
            ExprKind::String(text) => Ok(Name { text, range }),
            _ => Err(SyntaxError::new(range, "A label is plain text, without `${ }` or `%{ }`.")),
        }
    }
}

/// The `EOT` of `<<-EOT` and its line break.
pub(crate) fn heredoc_marker(opener: &str) -> &str {
    opener.trim_start_matches(['<', '-']).trim_end()
}

/// Removes the indentation that the lines of a `<<-` heredoc share. Blank lines stay as they are.
fn unindent(pieces: &mut [Piece]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let Piece::Text(text) = piece else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            lines.push(text);
        }
        starts_line = ends_line;
    }
    let indentation = |line: &str| line.chars().take_while(|it| it.is_whitespace()).count();
    let shared = lines.iter().map(|line| indentation(line)).min().unwrap_or(0);
    for line in lines {
        let length: usize = line.chars().take(shared).map(char::len_utf8).sum();
        line.to_mut().drain(..length);
    }
}
