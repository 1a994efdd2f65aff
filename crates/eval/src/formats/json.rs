//! JSON, with every digit of each number, and with the place of each element.

use std::fmt::Write;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::json::foreign_syntax;
use tfcond_value::{Data, Value};

use super::document::{self, DecodeError, MAX_DEPTH, Member, Node};

type Result<T> = std::result::Result<T, DecodeError>;

pub(crate) fn decode(text: &str) -> Result<Node> {
    let mut parser = Parser { text, position: 0 };
    let node = parser.node(0)?;
    match parser.next_sign() {
        // Terraform stops reading at a stray closing bracket.
        None | Some(b']' | b'}') => Ok(node),
        Some(_) => Err(parser.unexpected("more text follows the value")),
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Parser<'a> {
    fn node(&mut self, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(DecodeError::too_deep());
        }
        let sign = self.next_sign();
        let start = self.position;
        let value = match sign {
            Some(b'[') => {
                let members = self.members("]", |it| it.node(depth + 1).map(Member::element))?;
                return Ok(Node::sequence(members, start..self.position));
            }
            Some(b'{') => {
                let members = self.members("}", |it| it.entry(depth + 1))?;
                return without_conflicts(Node::mapping(members, start..self.position));
            }
            Some(b'"') => self.string()?.into(),
            Some(b'-' | b'0'..=b'9') => self.number().ok_or(self.error("a digit is missing"))?,
            _ if self.eat("true") => true.into(),
            _ if self.eat("false") => false.into(),
            _ if self.eat("null") => Value::NULL,
            _ => return Err(self.unexpected("expected a value")),
        };
        Ok(Node::scalar(value, start..self.position))
    }

    fn members(
        &mut self,
        closer: &str,
        member: impl Fn(&mut Self) -> Result<Member>,
    ) -> Result<Vec<Member>> {
        self.position += 1;
        let mut members = Vec::new();
        while !self.eat_sign(closer) {
            if !members.is_empty() && !self.eat(",") {
                return Err(self.unexpected("expected a comma or a closing bracket"));
            }
            members.push(member(self)?);
        }
        Ok(members)
    }

    fn entry(&mut self, depth: usize) -> Result<Member> {
        if self.next_sign() != Some(b'"') {
            return Err(self.unexpected("expected a key in double quotes"));
        }
        let start = self.position;
        let key = self.string()?;
        let key_range = start..self.position;
        if !self.eat_sign(":") {
            return Err(self.unexpected("expected a colon after the key"));
        }
        Ok(Member::entry(key, key_range, self.node(depth)?))
    }

    fn string(&mut self) -> Result<SmolStr> {
        self.position += 1;
        let mut unescaped = String::new();
        loop {
            let plain = self.run(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            if self.eat("\"") {
                return Ok(if unescaped.is_empty() {
                    plain.into()
                } else {
                    (unescaped + plain).into()
                });
            }
            if !self.rest().starts_with('\\') {
                return Err(self.error("the string is not closed, or holds a control character"));
            }
            unescaped += plain;
            self.escape(&mut unescaped).ok_or(self.error("the escape is not valid"))?;
        }
    }

    fn escape(&mut self, unescaped: &mut String) -> Option<()> {
        let mut units = Vec::new();
        while self.eat("\\u") {
            let digits = self.rest().get(..4).filter(|it| !it.starts_with('+'))?;
            units.push(u16::from_str_radix(digits, 16).ok()?);
            self.position += 4;
        }
        if !units.is_empty() {
            *unescaped += &String::from_utf16_lossy(&units);
            return Some(());
        }
        unescaped.push(match *self.rest().as_bytes().get(1)? {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            sign @ (b'"' | b'\\' | b'/') => sign.into(),
            _ => return None,
        });
        self.position += 2;
        Some(())
    }

    fn number(&mut self) -> Option<Value> {
        let start = self.position;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            self.position += usize::from(self.rest().starts_with(['+', '-']));
            self.digits()?;
        }
        document::number(&self.text[start..self.position])
    }

    fn digits(&mut self) -> Option<&str> {
        Some(self.run(|byte| byte.is_ascii_digit())).filter(|digits| !digits.is_empty())
    }

    /// Skips white space, and gives the byte after it.
    fn next_sign(&mut self) -> Option<u8> {
        self.run(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        self.text.as_bytes().get(self.position).copied()
    }

    fn eat_sign(&mut self, sign: &str) -> bool {
        self.next_sign();
        self.eat(sign)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.position += if is_next { text.len() } else { 0 };
        is_next
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| belongs(byte)).count();
        self.position += length;
        &rest[..length]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn unexpected(&self, problem: &'static str) -> DecodeError {
        self.error(foreign_syntax(self.rest()).unwrap_or(problem))
    }

    fn error(&self, problem: &'static str) -> DecodeError {
        DecodeError::Invalid { problem, offset: self.position }
    }
}

/// A key may repeat, and its last value wins, but only if all its values have one type.
fn without_conflicts(object: Node) -> Result<Node> {
    if object.members().len() == object.value.values().len() {
        return Ok(object);
    }
    for Member { key, node, .. } in object.members() {
        if let Some((name, range)) = key
            && object.value.attribute(name).is_some_and(|last| last.ty() != node.value.ty())
        {
            let problem = "this key is repeated with a value of another type";
            return Err(DecodeError::Invalid { problem, offset: range.start().into() });
        }
    }
    Ok(object)
}

/// `None` if the value holds an infinity or an unknown.
pub(crate) fn encode(value: &Value) -> Option<String> {
    let mut text = String::new();
    write_value(value, &mut text)?;
    Some(text)
}

fn write_value(value: &Value, text: &mut String) -> Option<()> {
    match value.data() {
        Data::Unknown(_) => return None,
        Data::Number(number) if number.is_infinite() => return None,
        Data::Null(_) => *text += "null",
        Data::Bool(it) => write!(text, "{it}").ok()?,
        Data::Number(number) => write!(text, "{number}").ok()?,
        Data::String(string) => *text += &quote(string),
        Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
            text.push('[');
            for (index, element) in elements.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write_value(element, text)?;
            }
            text.push(']');
        }
        Data::Map(entries) | Data::Object(entries) => {
            text.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write!(text, "{}:", quote(key)).ok()?;
                write_value(value, text)?;
            }
            text.push('}');
        }
    }
    Some(())
}

/// Go also escapes what could end a script in a web page.
pub(crate) fn quote(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let is_unsafe = |it| matches!(it, '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    if !quoted.contains(is_unsafe) {
        return quoted;
    }
    let escape =
        |it| if is_unsafe(it) { format!("\\u{:04x}", u32::from(it)) } else { it.to_string() };
    quoted.chars().map(escape).join("")
}
