//! Reading an attribute or an element.

use itertools::Itertools;
use tfcond_syntax::TextRange;
use tfcond_value::{Data, Type, Value, convert};

use crate::evaluator::{is_opaque, unknown_like};
use crate::{Error, ErrorKind, closest_name};

pub(crate) fn attribute(value: &Value, name: &str) -> Option<Value> {
    if !name.is_ascii() {
        return normalized_attribute(value, &tfcond_value::normalize(name));
    }
    normalized_attribute(value, name)
}

fn normalized_attribute(value: &Value, name: &str) -> Option<Value> {
    let Some(unknown) = value.as_unknown() else { return value.attribute(name) };
    let found = match &unknown.ty {
        Type::Dynamic => match unknown.known_attributes().and_then(|known| known.get(name)) {
            Some(known) => known.clone(),
            None => unknown.derive(Type::Dynamic),
        },
        Type::Map(element) => unknown.derive(Type::clone(element)),
        ty => unknown.derive(ty.attribute(name)?.clone()),
    };
    Some(found.with_marks(value.marks()))
}

pub(crate) fn index(value: &Value, key: &Value) -> Option<Value> {
    if value.is_null() || key.is_null() {
        return None;
    }
    if key.is_untyped() && is_opaque(key) {
        let cause = if value.is_known() { key } else { value };
        return Some(unknown_like(cause, Type::Dynamic).with_marks(value.marks()));
    }
    let Some(key_type) = key_type(value) else {
        let unknown = value.as_unknown().filter(|it| it.ty.is_dynamic())?;
        // An open object can stand for a list too, with its indexes as names.
        let name = unknown.known_attributes().and_then(|_| convert(key, &Type::String).ok());
        return match name.as_ref().unwrap_or(key).as_str() {
            Some(name) => attribute(value, name),
            None => Some(unknown.derive(Type::Dynamic).with_marks(value.marks())),
        };
    };
    let key = convert(key, &key_type).ok()?;
    let found = match (value.data(), key.data()) {
        (_, Data::Unknown(unknown)) => {
            let element = value.element_type();
            return Some(unknown.derive(element).with_marks(value.marks()));
        }
        // Only an object does not pass on the marks of the key.
        (Data::Object(_) | Data::Unknown(_), Data::String(name)) => return attribute(value, name),
        (_, Data::String(name)) => value.attribute(name)?,
        (Data::Unknown(unknown), _) => match &unknown.ty {
            Type::Tuple(elements) => unknown.derive(elements.get(key.as_usize()?)?.clone()),
            ty => return Some(unknown.derive(ty.element()?.clone()).with_marks(value.marks())),
        },
        _ => value.element(key.as_usize()?)?,
    };
    Some(found.with_marks(value.marks() | key.marks()))
}

/// `None` if the value cannot be indexed, or its type is not known.
fn key_type(value: &Value) -> Option<Type> {
    match value.data() {
        Data::List(_) | Data::Tuple(_) => Some(Type::Number),
        Data::Map(_) | Data::Object(_) => Some(Type::String),
        _ => match value.ty() {
            Type::List(_) | Type::Tuple(_) => Some(Type::Number),
            Type::Map(_) | Type::Object(_) => Some(Type::String),
            _ => None,
        },
    }
}

pub(crate) fn attribute_error(value: &Value, name: &str, range: TextRange) -> Error {
    if value.is_null() {
        let detail = format!("The value is null, so it has no attribute \"{name}\".");
        return Error::null(range, "Attempt to get attribute from null value", detail);
    }
    let ty = value.ty();
    let hint = match &ty {
        Type::Map(_) => return missing_key(value, &name.into(), range, "Missing map element"),
        Type::Object(_) => return missing_key(value, &name.into(), range, "Unsupported attribute"),
        Type::List(element) | Type::Set(element) if element.attribute(name).is_some() => {
            format!(" To read it from each element, write [*].{name}.")
        }
        _ => String::new(),
    };
    let detail = format!("The value is {}, which has no attributes.{hint}", value.describe());
    Error::new(range, "Unsupported attribute", detail).with_kind(ErrorKind::MissingAttribute)
}

pub(crate) fn index_error(value: &Value, key: &Value, range: TextRange) -> Error {
    const SUMMARY: &str = "Invalid index";
    if value.is_null() {
        let detail = format!("The value is null, so it has no element {}.", key.display());
        return Error::null(range, "Attempt to index null value", detail);
    }
    if key.is_null() {
        return Error::null(range, SUMMARY, "The index is null.");
    }
    let detail = match (key_type(value).map(|ty| convert(key, &ty)), value.ty()) {
        (None, Type::Set(_)) => {
            "A set has no indexes. Use a for expression, contains() or tolist().".to_owned()
        }
        (None, _) => format!("The value is {}, which has no elements.", value.describe()),
        (Some(Err(error)), ty) => format!("To index {}, {}.", ty.with_article(), error.message),
        (Some(Ok(key)), Type::Map(_) | Type::Object(_)) => {
            return missing_key(value, &key, range, SUMMARY);
        }
        (Some(Ok(key)), _) => {
            let found = match value.length_bounds().1 {
                length if length == 0 || !value.marks().is_empty() => value.describe(),
                length => format!("{}, whose last index is {}", value.describe(), length - 1),
            };
            format!("There is no element {} in {found}.", key.display())
        }
    };
    Error::new(range, SUMMARY, detail).with_kind(ErrorKind::BadIndex)
}

fn missing_key(value: &Value, key: &Value, range: TextRange, summary: &str) -> Error {
    let kind = match value.ty() {
        Type::Map(_) => ErrorKind::BadIndex,
        _ => ErrorKind::MissingAttribute,
    };
    let (phrase, closest) = describe_missing(value, key);
    Error::new(range, summary, format!("The {phrase}."))
        .with_kind(kind)
        .with_misspelling(key.as_str().unwrap_or_default(), closest.as_deref())
}

/// Such as `map has no key "c"; it has "a", "b"`, and the key that was probably meant.
pub(crate) fn describe_missing(value: &Value, key: &Value) -> (String, Option<String>) {
    const MOST_LISTED: usize = 8;
    let ty = value.ty();
    let (lacks, names) = match (&ty, value.as_entries()) {
        (Type::Object(it), _) => {
            ("object has no attribute", it.iter().map(|it| &*it.name).collect())
        }
        (_, entries) => (
            "map has no key",
            entries.iter().flat_map(|it| it.keys()).map(|it| &**it).collect_vec(),
        ),
    };
    let lacks = format!("{lacks} {}", key.display());
    let quote = |name: &str| Value::from(name).display().to_string();
    if !(value.marks() | key.marks()).is_empty() {
        return (lacks, None);
    }
    if let Some(closest) = key.as_str().and_then(|key| closest_name(key, names.iter().copied())) {
        return (format!("{lacks}; the closest is {}", quote(closest)), Some(closest.to_owned()));
    }
    let listed = names.iter().take(MOST_LISTED).map(|name| quote(name)).join(", ");
    let phrase = match names.len() {
        0 => format!("{lacks}; it is empty"),
        1..=MOST_LISTED => format!("{lacks}; it has {listed}"),
        count => format!("{lacks}; it has {listed} and {} more", count - MOST_LISTED),
    };
    (phrase, None)
}
