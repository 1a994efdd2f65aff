//! JSON values with what general parsers drop: ranges, repeated keys and all of a number's digits.

use std::borrow::Cow;
use std::iter;

use text_size::{TextRange, TextSize};

use crate::SyntaxError;
use crate::lexer::CONFLICT_MARKER;
use crate::limits::{self, MAX_NESTING};

pub struct JsonValue<'a> {
    pub kind: JsonKind<'a>,
    pub range: TextRange,
}

pub enum JsonKind<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    String(JsonString<'a>),
    Array(Vec<JsonValue<'a>>),
    Object(Vec<Property<'a>>),
}

pub struct Property<'a> {
    pub key: JsonString<'a>,
    pub value: JsonValue<'a>,
}

pub struct JsonString<'a> {
    pub decoded: Cow<'a, str>,
    /// Includes the quotes.
    pub range: TextRange,
    /// What stands between the quotes.
    source: &'a str,
}

type Result<T> = std::result::Result<T, SyntaxError>;

pub(super) fn parse(text: &str) -> Result<JsonValue<'_>> {
    let mut parser = JsonParser { text, offset: 0 };
    let root = parser.value(0)?;
    if parser.peek().is_some() {
        return Err(parser.expected("the end of the file"));
    }
    match root.kind {
        JsonKind::Array(_) | JsonKind::Object(_) => Ok(root),
        _ => Err(SyntaxError::new(root.range, "Expected a JSON object here.")),
    }
}

/// The value that `text` starts with, and what follows it and its white space.
pub fn parse_first(text: &str) -> Result<(JsonValue<'_>, &str)> {
    let mut parser = JsonParser { text, offset: 0 };
    let first = parser.value(0)?;
    parser.peek();
    Ok((first, &text[parser.offset..]))
}

/// Why JSON cannot go on with `rest`, if that is something people often leave in a JSON file.
fn foreign_syntax(rest: &str) -> Option<&'static str> {
    Some(match rest.chars().next()? {
        '\u{feff}' => "Terraform refuses JSON with a byte order mark. Save it as UTF-8 without one",
        '/' | '#' => "JSON has no comments",
        '\'' | '“' | '”' | '‘' | '’' => "JSON needs straight double quotes",
        '<' if rest.starts_with(CONFLICT_MARKER) => "JSON cannot hold a merge conflict. Resolve it",
        _ => return None,
    })
}

struct JsonParser<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> JsonParser<'a> {
    fn value(&mut self, depth: usize) -> Result<JsonValue<'a>> {
        let first = self.peek();
        let start = self.offset;
        let kind = match first {
            Some(b'[' | b'{') if depth == MAX_NESTING => {
                return Err(limits::too_deep(range(start, start + 1)));
            }
            Some(b'[') => JsonKind::Array(self.list(b']', |parser| parser.value(depth + 1))?),
            Some(b'{') => JsonKind::Object(self.list(b'}', |parser| parser.property(depth + 1))?),
            Some(b'"') => JsonKind::String(self.string()?),
            _ => self.word()?,
        };
        Ok(JsonValue { kind, range: range(start, self.offset) })
    }

    fn list<T>(&mut self, closer: u8, element: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.offset += 1;
        let mut elements = Vec::new();
        while !self.eat(closer) {
            let comma = self.offset;
            if !elements.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("a comma or `{}`", char::from(closer))));
            }
            if self.peek() == Some(closer) {
                let message = "JSON allows no comma after the last element.";
                return Err(SyntaxError::new(range(comma, comma + 1), message));
            }
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    fn property(&mut self, depth: usize) -> Result<Property<'a>> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if !self.eat(b':') {
            return Err(self.expected("`:` and a value"));
        }
        Ok(Property { key, value: self.value(depth)? })
    }

    fn word(&mut self) -> Result<JsonKind<'a>> {
        let rest = &self.text[self.offset..];
        let is_part = |it: char| it.is_ascii_alphanumeric() || matches!(it, '+' | '-' | '.');
        let word = &rest[..rest.find(|it| !is_part(it)).unwrap_or(rest.len())];
        let kind = match word {
            "null" => JsonKind::Null,
            "true" => JsonKind::Bool(true),
            "false" => JsonKind::Bool(false),
            _ if is_number(word) => JsonKind::Number(word),
            _ => return Err(self.expected("a JSON value")),
        };
        self.offset += word.len();
        Ok(kind)
    }

    fn string(&mut self) -> Result<JsonString<'a>> {
        let start = self.offset;
        let mut end = start + 1;
        loop {
            match self.text.as_bytes().get(end) {
                Some(b'"') => break,
                Some(b'\\') => match character(&self.text[end..]) {
                    Some((_, length)) => end += length,
                    None => {
                        let message = "This is not a JSON escape. Write `\\\\` for a backslash.";
                        return Err(SyntaxError::new(range(end, end + 1), message));
                    }
                },
                Some(b' '..) => end += 1,
                _ => {
                    let message = "This string needs a closing quote before any line break or tab.";
                    return Err(SyntaxError::new(range(start, end), message));
                }
            }
        }
        self.offset = end + 1;
        let source = &self.text[start + 1..end];
        let decoded = if source.contains('\\') {
            characters(source).map(|(character, _)| character).collect()
        } else {
            Cow::Borrowed(source)
        };
        Ok(JsonString { decoded, range: range(start, self.offset), source })
    }

    fn peek(&mut self) -> Option<u8> {
        let rest = self.text[self.offset..].trim_start_matches([' ', '\t', '\r', '\n']);
        self.offset = self.text.len() - rest.len();
        rest.bytes().next()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let end = self.text.ceil_char_boundary(self.offset + 1);
        let message = match foreign_syntax(&self.text[self.offset..]) {
            Some(cause) => format!("{cause}."),
            None => format!("Expected {what} here."),
        };
        SyntaxError::new(range(self.offset, end), message)
    }
}

impl JsonString<'_> {
    /// Where each decoded byte was written, and then the closing quote, if the opening one is at
    /// `quote`.
    pub(super) fn places(&self, quote: TextSize) -> Vec<TextSize> {
        let mut places = Vec::with_capacity(self.decoded.len() + 1);
        let mut place = quote + TextSize::of('"');
        for (character, length) in characters(self.source) {
            places.extend(iter::repeat_n(place, character.len_utf8()));
            place += TextSize::new(length as u32);
        }
        places.push(place);
        places
    }
}

/// Each character of a checked string, with the length that it was written in.
fn characters(mut source: &str) -> impl Iterator<Item = (char, usize)> {
    iter::from_fn(move || character(source).inspect(|(_, length)| source = &source[*length..]))
}

fn character(source: &str) -> Option<(char, usize)> {
    let Some(escape) = source.strip_prefix('\\') else {
        return source.chars().next().map(|it| (it, it.len_utf8()));
    };
    let decoded = match escape.chars().next()? {
        literal @ ('"' | '\\' | '/') => literal,
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        _ => {
            let first = code_unit(source)?;
            let units = iter::once(first).chain(code_unit(&source[6..]));
            let decoded = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((decoded, 6 * decoded.len_utf16()));
        }
    };
    Some((decoded, 2))
}

fn code_unit(source: &str) -> Option<u16> {
    let digits = source.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}

fn is_number(word: &str) -> bool {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
    let starts_well = matches!(mantissa.as_bytes(), [b'0'] | [b'0', b'.', ..] | [b'1'..=b'9', ..]);
    starts_well && !mantissa.ends_with('.') && word.parse::<f32>().is_ok()
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}
