//! Types and values as JSON.

use std::fmt::Write;

use serde_json::json;

use crate::{Data, Type, Value};

/// The points in which writers of JSON differ.
#[derive(Clone, Copy)]
pub struct JsonStyle {
    pub quote: fn(&str) -> String,
    /// JSON has no infinity. It is written as the string `"+Inf"` or `"-Inf"`, or else refused.
    pub allows_infinity: bool,
}

impl Type {
    /// The reverse of [`Type::to_json`]. `None` if it is no type.
    pub fn from_json(json: &serde_json::Value) -> Option<Type> {
        if let Some(name) = json.as_str() {
            return match name {
                "dynamic" => Some(Type::Dynamic),
                "bool" => Some(Type::Bool),
                "number" => Some(Type::Number),
                "string" => Some(Type::String),
                _ => None,
            };
        }
        let [kind, parts, ..] = json.as_array()?.as_slice() else { return None };
        match kind.as_str()? {
            "list" => Type::from_json(parts).map(Type::list),
            "set" => Type::from_json(parts).map(Type::set),
            "map" => Type::from_json(parts).map(Type::map),
            "tuple" => {
                let elements = parts.as_array()?.iter().map(Type::from_json);
                elements.collect::<Option<Vec<_>>>().map(Type::tuple)
            }
            "object" => {
                let attributes = parts.as_object()?.iter();
                let attributes = attributes.map(|(name, it)| Some((name, Type::from_json(it)?)));
                attributes.collect::<Option<Vec<_>>>().map(Type::object)
            }
            _ => None,
        }
    }

    /// As `terraform output -json` writes it.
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
    /// JSON text, so that numbers keep all their digits; `None` if any part is unknown.
    ///
    /// JSON is the one rendering that shows sensitive and ephemeral parts.
    pub fn to_json(&self) -> Option<String> {
        self.to_json_in(JsonStyle { quote: |text| json!(text).to_string(), allows_infinity: true })
    }

    /// `None` too for an infinity that the style refuses.
    pub fn to_json_in(&self, style: JsonStyle) -> Option<String> {
        let mut text = String::new();
        write_json(self, style, &mut text)?;
        Some(text)
    }
}

fn write_json(value: &Value, style: JsonStyle, text: &mut String) -> Option<()> {
    let JsonStyle { quote, allows_infinity } = style;
    match value.data() {
        Data::Unknown(_) => return None,
        Data::Null(_) => *text += "null",
        Data::Bool(it) => write!(text, "{it}").ok()?,
        Data::Number(number) if number.is_infinite() && !allows_infinity => return None,
        Data::Number(number) if number.is_infinite() => *text += &quote(&number.to_string()),
        Data::Number(number) => write!(text, "{number}").ok()?,
        Data::String(string) => *text += &quote(string),
        Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
            text.push('[');
            for (index, element) in elements.iter().enumerate() {
                if index > 0 {
                    text.push(',');
                }
                write_json(element, style, text)?;
            }
            text.push(']');
        }
        Data::Map(entries) | Data::Object(entries) => {
            text.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                if index > 0 {
                    text.push(',');
                }
                *text += &quote(key);
                text.push(':');
                write_json(value, style, text)?;
            }
            text.push('}');
        }
    }
    Some(())
}
