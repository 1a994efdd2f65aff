//! Converting a value to a type.

use std::fmt;

use itertools::Itertools;
use smol_str::ToSmolStr;

use crate::display::Quoted;
use crate::unify::{converted_type, element_type_for};
use crate::{
    Data, Entries, MANY_PARTS, Number, NumberError, ObjectType, PathStep, Type, Unknown, Value,
    is_convertible, unify,
};

/// Shows neither marked values nor the keys inside them.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ConversionError {
    /// From the whole value down to the part at fault.
    pub path: Vec<PathStep>,
    /// Such as `a number is required, not "ten"`.
    pub message: String,
}

type Converted = Result<Value, ConversionError>;

/// A value that already has the type is shared, not copied.
pub fn convert(value: &Value, to: &Type) -> Converted {
    let converted = match (value.data(), to) {
        (_, Type::Dynamic)
        | (Data::Bool(_), Type::Bool)
        | (Data::Number(_), Type::Number)
        | (Data::String(_), Type::String) => return Ok(value.clone()),
        (Data::Bool(it), Type::String) => Ok(Value::from(if *it { "true" } else { "false" })),
        (Data::Number(number), Type::String) => Ok(Value::from(number.to_smolstr())),
        (Data::String(text), Type::Number) => match Number::parse(text) {
            Ok(number) => Ok(number.into()),
            Err(NumberError::Limit) => Ok(Value::unknown(Type::Number, Number::limit_reason())),
            Err(_) => Err(mismatch(value, to)),
        },
        (Data::String(text), Type::Bool) => match text.as_str() {
            "true" | "1" => Ok(Value::from(true)),
            "false" | "0" => Ok(Value::from(false)),
            _ => Err(mismatch(value, to)),
        },
        (Data::Null(from), _) if is_convertible(from, to) => {
            Ok(Value::null(converted_type(from, to)))
        }
        (Data::Unknown(unknown), _) if is_convertible(&unknown.ty, to) => {
            Ok(convert_unknown(value, unknown, to))
        }
        _ if is_shareable(value, to) => return Ok(value.clone()),
        _ => {
            let compute =
                || convert_collection(value, to).map_err(|error| without_secrets(error, value, to));
            if value.values().len() < MANY_PARTS {
                compute()
            } else {
                value.derived_value(("converted", to), compute)
            }
        }
    };
    Ok(converted?.with_marks(value.marks()))
}

fn is_shareable(value: &Value, to: &Type) -> bool {
    match (value.data(), to) {
        (Data::List(_), Type::List(element))
        | (Data::Set(_), Type::Set(element))
        | (Data::Map(_), Type::Map(element)) => {
            (element.is_dynamic() && !value.deep_marks().is_secret_to_terraform())
                || value.ty().element() == Some(&element.without_optional())
        }
        (Data::Tuple(_), Type::Tuple(_)) | (Data::Object(_), Type::Object(_)) => {
            has_type(value, to)
        }
        _ => false,
    }
}

/// Working out the type of a tuple or object would take as long as converting it.
fn has_type(value: &Value, ty: &Type) -> bool {
    match (value.data(), ty) {
        (Data::Tuple(elements), Type::Tuple(wanted)) => {
            elements.len() == wanted.len()
                && elements.iter().zip(wanted.iter()).all(|(it, ty)| has_type(it, ty))
        }
        (Data::Object(entries), Type::Object(wanted)) => {
            let mut pairs = entries.iter().zip(wanted.iter());
            entries.len() == wanted.len()
                && pairs
                    .all(|((name, it), wanted)| *name == wanted.name && has_type(it, &wanted.ty))
        }
        (Data::Tuple(_) | Data::Object(_), _) => false,
        _ => value.ty() == ty.without_optional(),
    }
}

fn convert_unknown(value: &Value, unknown: &Unknown, to: &Type) -> Value {
    if unknown.ty == *to {
        return value.clone();
    }
    // Where these fail, the provider's schema may hold a surprise, so that is no error.
    if let Some(Ok(converted)) = unknown.loose_value().map(|it| convert(it, to)) {
        return converted;
    }
    if let (Some(known), Type::Object(wanted)) = (unknown.known_attributes(), to) {
        return Value::object(wanted.iter().map(|it| {
            // Defaults pass an open object by, so what they could alter stays unknown.
            let given =
                known.get(&it.name).filter(|given| !given.is_null() && !it.ty.has_optional());
            let converted = given.and_then(|given| convert(given, &it.ty).ok());
            (it.name.clone(), converted.unwrap_or_else(|| unknown.derive(it.ty.clone())))
        }));
    }
    let converted = unknown.derive(converted_type(&unknown.ty, to));
    let converted = if unknown.not_null { converted.not_null() } else { converted };
    let (min, max) = value.length_bounds();
    match to {
        Type::Set(_) => converted.with_length(min.min(1), max),
        Type::List(_) | Type::Map(_) => converted.with_length(min, max),
        _ => converted,
    }
}

fn convert_collection(value: &Value, to: &Type) -> Converted {
    match (value.data(), to) {
        (
            Data::List(_) | Data::Set(_) | Data::Tuple(_),
            Type::List(element) | Type::Set(element),
        )
        | (Data::Map(_) | Data::Object(_), Type::Map(element)) => to_collection(value, to, element),
        (Data::Map(entries) | Data::Object(entries), Type::Object(wanted)) => {
            to_object(entries, wanted)
        }
        (Data::Tuple(elements), Type::Tuple(wanted)) => {
            if elements.len() != wanted.len() {
                let (wanted, given) = (wanted.len(), elements.len());
                return Err(error(format!("a tuple of length {wanted} is required, not {given}")));
            }
            convert_parts(value, elements.iter().zip(wanted.iter())).map(Value::tuple)
        }
        _ => Err(mismatch(value, to)),
    }
}

fn to_collection(value: &Value, to: &Type, wanted: &Type) -> Converted {
    let is_structure = matches!(value.data(), Data::Tuple(_) | Data::Object(_));
    if !is_structure && value.values().len() == 0 && !is_convertible(&value.ty(), to) {
        return Err(mismatch(value, to));
    }
    let (min_length, max_length) = value.length_bounds();
    if let (Type::List(_), true) = (to, min_length != max_length)
        && let Some(unknown) = value.first_unknown()
    {
        return convert(&unknown.derive(value.ty()), to);
    }
    let element = if is_structure && wanted.is_dynamic() {
        element_type_for(&value.ty(), wanted)
    } else {
        Some(wanted.clone())
    };
    let Some(element) = element else { return no_common_type(value, to) };
    let mut parts = convert_parts(value, value.values().zip(std::iter::repeat(&element)))?;
    let element = if parts.is_empty() && wanted.is_dynamic() {
        value.ty().element().unwrap_or(wanted).clone()
    } else if parts.is_empty() || !element.has_dynamic() {
        element.without_optional()
    } else {
        let may_unify = match to {
            Type::List(_) => is_structure,
            Type::Map(_) => !matches!(element, Type::Dynamic | Type::Tuple(_)),
            _ => false,
        };
        if may_unify {
            let Some(unified) = unify(parts.iter().map(Value::ty)) else {
                return no_common_type(value, to);
            };
            parts = convert_parts(value, parts.iter().zip(std::iter::repeat(&unified)))?;
        }
        let mut types = parts.iter().map(Value::ty).filter(|ty| !ty.is_dynamic()).dedup();
        let (first, None) = (types.next().unwrap_or(Type::Dynamic), types.next()) else {
            return no_common_type(value, to);
        };
        parts = convert_parts(value, parts.iter().zip(std::iter::repeat(&first)))?;
        first
    };
    Ok(match (to, value.as_entries()) {
        (_, Some(entries)) => Value::map(element, entries.keys().cloned().zip(parts)),
        (Type::Set(_), _) => Value::set(element, parts.into_iter().map(unmark_null)),
        _ if is_structure => Value::list(element, parts),
        _ => Value::list(element, parts.into_iter().map(unmark_null)),
    })
}

/// Attributes that the type does not name are dropped.
fn to_object(entries: &Entries, wanted: &ObjectType) -> Converted {
    let missing = wanted.iter().filter(|it| !it.optional && entries.get(&it.name).is_none());
    match missing.map(|it| Quoted(&it.name)).collect_vec().as_slice() {
        [] => {}
        [name] => return Err(error(format!("the attribute {name} is required"))),
        [names @ .., last] => {
            let names = names.iter().format(", ");
            return Err(error(format!("the attributes {names} and {last} are required")));
        }
    }
    let mut attributes = Vec::with_capacity(wanted.len());
    for it in wanted.iter() {
        let value = match entries.get(&it.name) {
            Some(given) => convert(given, &it.ty)
                .map_err(|error| error.inside(PathStep::Key(it.name.clone())))?,
            None => Value::null(it.ty.clone()),
        };
        attributes.push((it.name.clone(), unmark_null(value)));
    }
    Ok(Value::object(attributes))
}

fn convert_parts<'a>(
    whole: &Value,
    parts: impl Iterator<Item = (&'a Value, &'a Type)>,
) -> Result<Vec<Value>, ConversionError> {
    let mut converted = Vec::with_capacity(whole.values().len());
    for (index, (part, ty)) in parts.enumerate() {
        converted.push(convert(part, ty).map_err(|error| error.inside(whole.key_or_index(index)))?);
    }
    Ok(converted)
}

/// Terraform rebuilds the nulls in most converted collections, which loses their marks.
fn unmark_null(value: Value) -> Value {
    if value.is_null() { value.unmarked() } else { value }
}

fn no_common_type(value: &Value, to: &Type) -> Converted {
    match value.first_hidden_type() {
        Some(unknown) => Ok(unknown.derive(to.clone()).with_marks(value.deep_marks())),
        None => Err(error("all the elements must have the same type".to_owned())),
    }
}

fn mismatch(value: &Value, to: &Type) -> ConversionError {
    let wanted = match to {
        Type::List(element) if element.is_dynamic() => "a list".to_owned(),
        Type::Set(element) if element.is_dynamic() => "a set".to_owned(),
        Type::Map(element) if element.is_dynamic() => "a map".to_owned(),
        _ => to.with_article(),
    };
    error(format!("{wanted} is required, not {}", value.describe()))
}

fn without_secrets(cause: ConversionError, value: &Value, to: &Type) -> ConversionError {
    if value.marks().is_empty() || cause == mismatch(value, to) {
        return cause;
    }
    error(format!("the contents of {} do not fit the required type", value.describe()))
}

fn error(message: String) -> ConversionError {
    ConversionError { path: Vec::new(), message }
}

impl ConversionError {
    fn inside(mut self, step: PathStep) -> ConversionError {
        self.path.insert(0, step);
        self
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "at {}, ", self.path.iter().format(""))?;
        }
        f.write_str(&self.message)
    }
}
