//! Tokens outside strings. A string is only opened here, since the scanner reads its inside.

use hcl_edit::expr::BinaryOperator;
use memchr::{memchr, memmem};
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Identifier,
    Number,
    Quote,
    /// `<<MARKER` or `<<-MARKER`, with its line break.
    Heredoc,
    /// Includes `-`, which may be unary, and `*`, which may be a splat.
    Operator(BinaryOperator),
    Bang,
    Question,
    Colon,
    DoubleColon,
    Comma,
    Dot,
    Ellipsis,
    Equals,
    Arrow,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// `~}`
    StripBrace,
    Newline,
    End,
    UnclosedComment,
    /// Text that is wrong wherever it stands.
    Stray,
}

pub(crate) const CONFLICT_MARKER: &str = "<<<<<<<";

/// The first token at or after `offset`, past spaces and comments.
pub(crate) fn token_at(text: &str, offset: usize) -> Token {
    use BinaryOperator as Op;
    use TokenKind::*;

    let start = skip_trivia(text.as_bytes(), offset);
    let (kind, length) = match &text.as_bytes()[start..] {
        [] => (End, 0),
        [b'\n', ..] => (Newline, 1),
        [b'\r', b'\n', ..] => (Newline, 2),
        digits @ [b'0'..=b'9', ..] => (Number, number_length(digits)),
        [b'"', ..] => (Quote, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b'~', b'}', ..] => (StripBrace, 2),
        [b',', ..] => (Comma, 1),
        [b'?', ..] => (Question, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b':', b':', ..] => (DoubleColon, 2),
        [b':', ..] => (Colon, 1),
        [b'=', b'=', ..] => (Operator(Op::Eq), 2),
        [b'=', b'>', ..] => (Arrow, 2),
        [b'=', ..] => (Equals, 1),
        [b'!', b'=', ..] => (Operator(Op::NotEq), 2),
        [b'!', ..] => (Bang, 1),
        rest if rest.starts_with(CONFLICT_MARKER.as_bytes()) => (Stray, CONFLICT_MARKER.len()),
        [b'<', b'<', ..] => heredoc_length(&text[start..]).map_or((Stray, 2), |it| (Heredoc, it)),
        [b'<', b'=', ..] => (Operator(Op::LessEq), 2),
        [b'<', ..] => (Operator(Op::Less), 1),
        [b'>', b'=', ..] => (Operator(Op::GreaterEq), 2),
        [b'>', ..] => (Operator(Op::Greater), 1),
        [b'&', b'&', ..] => (Operator(Op::And), 2),
        [b'|', b'|', ..] => (Operator(Op::Or), 2),
        [b'+', ..] => (Operator(Op::Plus), 1),
        [b'-', ..] => (Operator(Op::Minus), 1),
        [b'*', ..] => (Operator(Op::Mul), 1),
        [b'/', b'*', ..] => (UnclosedComment, 2),
        [b'/', ..] => (Operator(Op::Div), 1),
        [b'%', ..] => (Operator(Op::Mod), 1),
        _ => match identifier_length(&text[start..]) {
            0 => (Stray, text.ceil_char_boundary(start + 1) - start),
            length => (Identifier, length),
        },
    };
    Token { kind, start, end: start + length }
}

/// Like [`token_at`], but also past line breaks.
pub(crate) fn token_past_newlines(text: &str, offset: usize) -> Token {
    let mut token = token_at(text, offset);
    while token.kind == TokenKind::Newline {
        token = token_at(text, token.end);
    }
    token
}

/// Whether `text` can be written without quotes as a name.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && identifier_length(text) == text.len()
}

/// Where the text starts, after any byte order mark.
pub(crate) fn content_start(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}

/// The offset of the next line feed, or of the end of the text.
pub(crate) fn line_end(bytes: &[u8], offset: usize) -> usize {
    memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length)
}

fn skip_trivia(bytes: &[u8], mut offset: usize) -> usize {
    loop {
        match &bytes[offset..] {
            [b' ' | b'\t', ..] => offset += 1,
            [b'#', ..] | [b'/', b'/', ..] => return line_end(bytes, offset),
            [b'/', b'*', comment @ ..] => match memmem::find(comment, b"*/") {
                Some(length) => offset += length + "/**/".len(),
                None => return offset,
            },
            _ => return offset,
        }
    }
}

fn identifier_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || is_xid_start(first)) {
        return 0;
    }
    let ascii =
        text.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)).count();
    text[ascii..]
        .find(|next| next != '-' && !is_xid_continue(next))
        .map_or(text.len(), |more| ascii + more)
}

/// Like Terraform, takes in all of `1.2.3` and leaves it to be refused as a whole.
fn number_length(bytes: &[u8]) -> usize {
    let (mut offset, mut length) = (0, 0);
    loop {
        offset += match &bytes[offset..] {
            [b'0'..=b'9' | b'.', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return length,
        };
        if bytes[offset - 1] != b'.' {
            length = offset;
        }
    }
}

fn heredoc_length(text: &str) -> Option<usize> {
    let marker = text.strip_prefix("<<-").or(text.strip_prefix("<<"))?;
    let rest = &marker[identifier_length(marker)..];
    let body = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n"))?;
    (rest.len() < marker.len()).then_some(text.len() - body.len())
}
