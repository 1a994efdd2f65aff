//! Types and values as `terraform output -json` writes them.

use serde_json::json;

use crate::{Data, Type, Value};

impl Type {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Type::Dynamic => json!("dynamic"),
            Type::Bool | Type::Number | Type::String => json!(self.to_string()),
            Type::List(element) => json!(["list", element.to_json()]),
            Type::Set(element) => json!(["set", element.to_json()]),
            Type::Map(element) => json!(["map", element.to_json()]),
            Type::Tuple(elements) => {
                json!(["tuple", Vec::from_iter(elements.iter().map(Type::to_json))])
            }
            Type::Object(object) => {
                let attributes = object.iter().map(|it| (it.name.to_string(), it.ty.to_json()));
                json!(["object", serde_json::Map::from_iter(attributes)])
            }
        }
    }
}

impl Value {
    /// JSON text, so that numbers keep all their digits; `None` if any part is unknown. JSON has
    /// no infinity, so that becomes the string `"+Inf"` or `"-Inf"`.
    ///
    /// This is the one rendering that shows sensitive and ephemeral parts.
    pub fn to_json(&self) -> Option<String> {
        let mut text = String::new();
        write_json(self, &mut text)?;
        Some(text)
    }
}

fn write_json(value: &Value, text: &mut String) -> Option<()> {
    let quote = |text: &str| json!(text).to_string();
    match value.data() {
        Data::Unknown(_) => return None,
        Data::Null(_) => *text += "null",
        Data::Bool(it) => *text += &it.to_string(),
        Data::Number(number) if number.is_infinite() => *text += &quote(&number.to_string()),
        Data::Number(number) => *text += &number.to_string(),
        Data::String(string) => *text += &quote(string),
        Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
            text.push('[');
            for (index, element) in elements.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write_json(element, text)?;
            }
            text.push(']');
        }
        Data::Map(entries) | Data::Object(entries) => {
            text.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                *text += &quote(key);
                text.push(':');
                write_json(value, text)?;
            }
            text.push('}');
        }
    }
    Some(())
}
