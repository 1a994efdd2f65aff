//! JSON, with every digit of each number, and with the place of each element.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::json::{self, JsonKind, Property};
use tfcond_value::{JsonStyle, Value};

use super::document::{self, DecodeError, Decoded, DecodedChild, MAX_DEPTH};

type Result<T> = std::result::Result<T, DecodeError>;

pub(crate) fn decode(text: &str) -> Result<Decoded> {
    let (first, rest) = json::parse_first(text).map_err(|error| {
        if error.is_limit {
            return DecodeError::too_deep();
        }
        DecodeError::Invalid {
            problem: as_clause(&error.message).into(),
            offset: error.range.start().into(),
        }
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

/// What `jsondecode` gives; `None` if it fails, or gives up.
pub fn decode_value(text: &str) -> Option<Value> {
    decode(text).ok().map(|decoded| decoded.value)
}

fn node(written: &json::JsonValue, depth: usize) -> Result<Decoded> {
    if depth > MAX_DEPTH {
        return Err(DecodeError::too_deep());
    }
    let range = written.range.into();
    let value = match &written.kind {
        JsonKind::Null => Value::NULL,
        JsonKind::Bool(it) => Value::from(*it),
        JsonKind::String(text) => Value::from(&*text.decoded),
        JsonKind::Number(digits) => document::number(digits).ok_or(DecodeError::Invalid {
            problem: "the number is too large".into(),
            offset: written.range.start().into(),
        })?,
        JsonKind::Array(elements) => {
            let members =
                elements.iter().map(|element| node(element, depth + 1).map(DecodedChild::element));
            return Ok(Decoded::sequence(members.try_collect()?, range));
        }
        JsonKind::Object(properties) => {
            let member = |Property { key, value }: &Property| {
                Ok(DecodedChild::entry(
                    SmolStr::new(&key.decoded),
                    key.range.into(),
                    node(value, depth + 1)?,
                ))
            };
            return without_conflicts(Decoded::mapping(
                properties.iter().map(member).try_collect()?,
                range,
            ));
        }
    };
    Ok(Decoded::scalar(value, range))
}

/// Turns a sentence of the parser into a clause, with no capital and no full stop.
fn as_clause(sentence: &str) -> String {
    let (first, rest) = sentence.trim_end_matches('.').split_once(' ').unwrap_or((sentence, ""));
    let is_name = matches!(first, "JSON" | "Terraform");
    format!("{} {rest}", if is_name { first.to_owned() } else { first.to_lowercase() })
}

/// A key may repeat, and its last value wins, but only if all its values have one type.
fn without_conflicts(object: Decoded) -> Result<Decoded> {
    if object.members().len() == object.value.values().len() {
        return Ok(object);
    }
    for DecodedChild { key, node, .. } in object.members() {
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
pub fn encode(value: &Value) -> Option<String> {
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
