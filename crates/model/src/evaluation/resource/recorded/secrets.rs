//! Withholds the secrets in a record that its own list of sensitive paths leaves out.

use smol_str::SmolStr;
use tfcond_value::{Marks, Value};

use super::super::Attributes;
use super::Lookup;
use crate::BlockSchema;
use crate::secrets::sounds_secret;

/// Older releases do not list what only the schema calls sensitive. With no schema, names must do.
const IN_SECRET_TYPES: &[&str] =
    &["password", "secret", "sensitive", "random_bytes", "ssm_parameter"];
const IN_SECRET_NAMES: &[&str] =
    &["connection_string", "kube_", "plaintext", "primary_key", "private_key", "secondary_key"];

/// Shorter text turns up in other values by chance.
const SHORTEST_ECHO: usize = 4;

impl Lookup<'_, '_> {
    pub(super) fn secret_attributes(&self) -> Vec<SmolStr> {
        let entries = self.record.object().as_entries().into_iter().flat_map(|it| it.iter());
        let secret = entries.filter(|(_, value)| !value.deep_marks().is_empty());
        secret.map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn withhold_secrets(&self, attributes: &mut Attributes) {
        let mut secrets = Vec::new();
        let configured = self.configured.arguments.values().chain(self.configured.blocks.values());
        for value in configured.chain([self.record.object()]) {
            add_secrets(value, Marks::empty(), &mut secrets);
        }
        let schema = self.frame.instance.schema(self.resource).ok();
        let is_of_secrets =
            IN_SECRET_TYPES.iter().any(|it| self.resource.address.kind.contains(it));
        for (name, value) in attributes {
            let is_suspect = match &schema {
                Some(schema) => holds_sensitive(&schema.block, name, value),
                None if self.resource.is_terraform_data() => false,
                None if is_of_secrets => !matches!(name.as_str(), "id" | "arn" | "name" | "length"),
                None => has_secret_name(name, value),
            };
            if is_suspect || repeats(value, &secrets) {
                *value = value.clone().with_marks(Marks::WITHHELD);
            }
        }
    }
}

/// `recorded`, marked at least as the value that it stands in for.
pub(super) fn in_place_of(configured: &Value, recorded: Value) -> Value {
    let has_inner_marks = parts(configured).any(|(_, part)| holds_marks(part));
    let inner = if has_inner_marks { Marks::WITHHELD } else { Marks::empty() };
    recorded.with_marks(configured.marks() | inner)
}

pub(super) fn withheld_unless_marked(value: &Value) -> Value {
    if holds_marks(value) {
        return value.clone();
    }
    value.clone().with_marks(Marks::WITHHELD)
}

/// The parts of a collection or an open object, with their names if they have any.
fn parts(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let entries = value.as_entries().or_else(|| value.as_unknown()?.known_attributes());
    let named = entries.into_iter().flat_map(|it| it.iter()).map(|(name, it)| (name.as_str(), it));
    named.chain(value.as_elements().unwrap_or_default().iter().map(|it| ("", it)))
}

/// Unlike `deep_marks`, it looks into open objects.
fn holds_marks(value: &Value) -> bool {
    !value.marks().is_empty() || parts(value).any(|(_, part)| holds_marks(part))
}

fn is_shown(value: &Value) -> bool {
    value.marks().is_empty() && !value.is_null()
}

fn add_secrets<'a>(value: &'a Value, around: Marks, secrets: &mut Vec<&'a str>) {
    let marks = around | value.marks();
    match value.as_str() {
        Some(text) if !marks.is_empty() && text.len() >= SHORTEST_ECHO => secrets.push(text),
        _ => parts(value).for_each(|(_, part)| add_secrets(part, marks, secrets)),
    }
}

/// Whether it shows any of `secrets`, as a URL may hold a password.
fn repeats(value: &Value, secrets: &[&str]) -> bool {
    if secrets.is_empty() || !is_shown(value) {
        return false;
    }
    value.as_str().is_some_and(|text| secrets.iter().any(|it| text.contains(it)))
        || parts(value).any(|(_, part)| repeats(part, secrets))
}

fn has_secret_name(name: &str, value: &Value) -> bool {
    let is_text = value.as_str().is_some() || parts(value).next().is_some();
    let is_suspect = sounds_secret(name) || IN_SECRET_NAMES.iter().any(|it| name.contains(it));
    is_shown(value)
        && (is_text && is_suspect || parts(value).any(|(name, it)| has_secret_name(name, it)))
}

/// Whether it shows something that the schema calls sensitive.
fn holds_sensitive(schema: &BlockSchema, name: &str, value: &Value) -> bool {
    let attribute = schema.attributes.get(name);
    if !is_shown(value) {
        return false;
    }
    if attribute.is_some_and(|it| it.sensitive) {
        return true;
    }
    let Some(nested) = attribute.and_then(|it| it.nested.as_ref()).or(schema.blocks.get(name))
    else {
        return false;
    };
    let in_object = |object: &Value| {
        is_shown(object) && parts(object).any(|(name, it)| holds_sensitive(&nested.block, name, it))
    };
    in_object(value) || parts(value).any(|(_, object)| in_object(object))
}
