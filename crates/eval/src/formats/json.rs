//! JSON, with every digit of each number, and with the place of each element.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::json::{self, Property, ValueKind};
use tfcond_value::{JsonStyle, Value};

use super::document::{self, DecodeError, MAX_DEPTH, Member, Node};

type Result<T> = std::result::Result<T, DecodeError>;

pub(crate) fn decode(text: &str) -> Result<Node> {
    let (first, rest) = json::parse_first(text).map_err(|error| match error.is_limit {
        true => DecodeError::too_deep(),
        false => DecodeError::Invalid {
            problem: as_clause(&error.message).into(),
            offset: error.range.start().into(),
        },
    })?;
    // Terraform stops reading at a stray closing bracket.
    if !rest.is_empty() && !rest.starts_with([']', '}']) {
        return Err(DecodeError::Invalid {
            problem: "more text follows the value".into(),
            offset: text.len() - rest.len(),
        });
    }
    node(&first, 0)
}

fn node(written: &json::Value, depth: usize) -> Result<Node> {
    if depth > MAX_DEPTH {
        return Err(DecodeError::too_deep());
    }
    let range = written.range.into();
    let value = match &written.kind {
        ValueKind::Null => Value::NULL,
        ValueKind::Bool(it) => Value::from(*it),
        ValueKind::String(text) => Value::from(&*text.decoded),
        ValueKind::Number(digits) => document::number(digits).ok_or(DecodeError::Invalid {
            problem: "the number is too large".into(),
            offset: written.range.start().into(),
        })?,
        ValueKind::Array(elements) => {
            let members =
                elements.iter().map(|element| node(element, depth + 1).map(Member::element));
            return Ok(Node::sequence(members.try_collect()?, range));
        }
        ValueKind::Object(properties) => {
            let member = |Property { key, value }: &Property| {
                Ok(Member::entry(
                    SmolStr::new(&key.decoded),
                    key.range.into(),
                    node(value, depth + 1)?,
                ))
            };
            return without_conflicts(Node::mapping(
                properties.iter().map(member).try_collect()?,
                range,
            ));
        }
    };
    Ok(Node::scalar(value, range))
}

/// A sentence of the parser's, made fit to go on from a comma.
fn as_clause(sentence: &str) -> String {
    let (first, rest) = sentence.trim_end_matches('.').split_once(' ').unwrap_or((sentence, ""));
    let is_name = matches!(first, "JSON" | "Terraform");
    format!("{} {rest}", if is_name { first.to_owned() } else { first.to_lowercase() })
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
            let problem = "this key is repeated with a value of another type".into();
            return Err(DecodeError::Invalid { problem, offset: range.start().into() });
        }
    }
    Ok(object)
}

/// `None` if the value holds an infinity or an unknown.
pub(crate) fn encode(value: &Value) -> Option<String> {
    value.to_json_in(JsonStyle { quote, allows_infinity: false })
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
