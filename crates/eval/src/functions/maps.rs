//! Maps and objects.

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_value::{Cause, Data, MANY_PARTS, Marks, Reason, Type, Value, convert};

use super::{Arguments, CallError, CallResult, declare};
use crate::access::{attribute, describe_missing};
use crate::evaluator::unknown_like;
use crate::{ErrorKind, Feature};

declare! {
    /// The keys of a map or object, sorted.
    keys(map: any [UNKNOWN MARKED]) -> any = keys;
    /// The value at a key, or else the default. A key that holds null gives null.
    lookup(
        map: any [UNKNOWN UNTYPED MARKED],
        key: string [NULL UNKNOWN MARKED],
        default: any [OPTIONAL ANYTHING]
    ) -> any = lookup, may_be_null();
    /// Combines maps and objects, but not what is inside them. For each key, the last wins.
    merge(maps: any [VARIADIC NULL UNTYPED MARKED]) -> any = merge, typed_by(merged_type);
    /// Swaps the keys and the strings of a map of lists.
    transpose(map: map(list(string))) -> map(list(string)) = transpose;
    /// The values of a map or object, in the order of their keys.
    values(map: any [MARKED]) -> any = values, typed_by(values_type);
    /// Pairs a list of keys with a list of values.
    zipmap(keys: list(string) [MARKED], values: any [MARKED]) -> any = zip, typed_by(zipped_type);
}

const MAP: &str = "a map or object";

fn keys(arguments: &Arguments<'_>) -> CallResult {
    let map = &arguments[0];
    let keys = match map.as_unknown().map(|it| &it.ty) {
        // The index that `contains` makes of a long list is kept with that list.
        None if map.values().len() >= MANY_PARTS => map.derived("keys", || known_keys(map)),
        None => known_keys(map),
        Some(Type::Map(_)) => Some(unknown_like(map, Type::list(Type::String))),
        Some(Type::Object(it)) => Some(Value::tuple(it.iter().map(|it| it.name.clone().into()))),
        Some(_) => None,
    };
    Ok(keys.ok_or_else(|| arguments.mismatch(0, MAP))?.with_marks(map.marks()))
}

fn known_keys(map: &Value) -> Option<Value> {
    let names = map.as_entries()?.keys().cloned().map(Value::from);
    let is_map = matches!(map.data(), Data::Map(_));
    Some(if is_map { Value::list(Type::String, names) } else { Value::tuple(names) })
}

fn lookup(arguments: &Arguments<'_>) -> CallResult {
    let (map, key) = (&arguments[0], &arguments[1]);
    if map.is_untyped() {
        let known = key.as_str().and_then(|name| attribute(map, name));
        return Ok(known
            .unwrap_or_else(|| unknown_like(map, Type::Dynamic))
            .with_marks(key.marks()));
    }
    if key.is_null() {
        return Err(CallError::null(1));
    }
    let marks = map.marks() | key.marks();
    let ty = if let Data::Object(_) = map.data() { None } else { Some(map.ty()) };
    let element = match &ty {
        Some(Type::Map(element)) => element,
        Some(Type::Object(_)) | None => &Type::Dynamic,
        Some(_) => return Err(arguments.mismatch(0, MAP)),
    };
    // Terraform converts the default even where it is not needed.
    let default = arguments.get(2).map(|default| convert(default, element)).transpose();
    let default =
        default.map_err(|error| CallError::at(2, format!("to match the map, {error}")))?;
    let Some(name) = key.as_str() else {
        return Ok(unknown_like(key, element.clone()).with_marks(marks));
    };
    let found = match (attribute(map, name), default) {
        (Some(found), _) => found,
        (None, Some(default)) if map.is_known() => default,
        (None, Some(default)) => unknown_like(map, default.ty()),
        (None, None) => {
            let failure = CallError::new(format!("the {}", describe_missing(map, key).0));
            return Err(failure.with_kind(ErrorKind::BadIndex));
        }
    };
    Ok(found.with_marks(marks))
}

/// The one type of all the arguments, if they are maps that have it.
fn merged_map_type(arguments: &Arguments<'_>) -> Result<Option<Type>, CallError> {
    let mut are_maps = true;
    for (index, argument) in arguments.iter().enumerate() {
        match argument.as_entries().map_or_else(|| Some(argument.ty()), |_| None) {
            None => are_maps &= matches!(argument.data(), Data::Map(_)),
            Some(Type::Map(_)) => {}
            Some(Type::Object(_)) => are_maps = false,
            // Terraform checks no further than an argument without a type.
            Some(Type::Dynamic) => return Ok(None),
            Some(_) => return Err(arguments.mismatch(index, MAP)),
        }
    }
    if !are_maps {
        return Ok(None);
    }
    Ok(arguments.iter().map(Value::ty).all_equal_value().ok())
}

fn merged_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    if let Some(map) = merged_map_type(arguments)? {
        return Ok(map);
    }
    let mut attributes = BTreeMap::new();
    for argument in arguments.iter() {
        match (argument.ty(), argument.as_entries()) {
            (Type::Dynamic, _) => return Ok(Type::Dynamic),
            _ if argument.is_null() => {}
            (Type::Object(object), _) => {
                attributes.extend(object.iter().map(|it| (it.name.clone(), it.ty.clone())));
            }
            (_, Some(entries)) => {
                attributes.extend(entries.iter().map(|(key, value)| (key.clone(), value.ty())));
            }
            (_, None) => return Ok(Type::Dynamic),
        }
    }
    Ok(Type::object(attributes))
}

fn merge(arguments: &Arguments<'_>) -> CallResult {
    let map_type = merged_map_type(arguments)?;
    if !arguments.has(Feature::MergeNulls)
        && arguments.iter().all(Value::is_null)
        && let Ok(Type::Object(object)) = arguments.iter().map(Value::ty).all_equal_value()
        && !object.is_empty()
    {
        let reason = "merging only null objects of one type crashes this release";
        return Ok(Value::unknown(Type::Dynamic, Reason::new(Cause::Unsupported, reason)));
    }
    arguments.reserve(arguments.iter().map(|it| it.values().len()).sum())?;
    let (mut entries, mut marks) = (Vec::new(), Marks::empty());
    for (index, argument) in arguments.iter().enumerate().filter(|(_, it)| !it.is_null()) {
        marks |= argument.marks();
        match argument.as_entries() {
            Some(more) => entries.extend_from_slice(more),
            None if argument.as_elements().is_some_and(<[_]>::is_empty) => {}
            None => return Err(arguments.mismatch(index, MAP)),
        }
    }
    Ok(map_like(map_type.as_ref().and_then(Type::element), entries).with_marks(marks))
}

fn transpose(arguments: &Arguments<'_>) -> CallResult {
    arguments.require_wholly_known()?;
    let mut keys_by_string = BTreeMap::<&str, Vec<Value>>::new();
    for (key, list) in arguments[0].pairs().into_iter().flatten() {
        if list.is_null() || list.values().any(Value::is_null) {
            let message = format!("there is a null at {}", key.display());
            return Err(CallError::at(0, message).with_kind(ErrorKind::Null));
        }
        for string in list.values().filter_map(Value::as_str) {
            keys_by_string.entry(string).or_default().push(key.clone());
        }
    }
    let lists = keys_by_string.into_iter().map(|(it, keys)| (it, Value::list(Type::String, keys)));
    Ok(Value::map(Type::list(Type::String), lists))
}

fn values_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    match arguments[0].ty() {
        Type::Map(element) => Ok(Type::List(element)),
        Type::Object(attributes) => Ok(Type::tuple(attributes.iter().map(|it| it.ty.clone()))),
        _ => Err(arguments.mismatch(0, MAP)),
    }
}

fn values(arguments: &Arguments<'_>) -> CallResult {
    let map = &arguments[0];
    let values = match map.data() {
        Data::Map(_) => Value::list(arguments.element_type(0), map.values().cloned()),
        Data::Object(_) => Value::tuple(map.values().cloned()),
        _ => return Err(arguments.mismatch(0, MAP)),
    };
    Ok(values.with_marks(map.marks()))
}

/// The keys, which must be known, to go with this many values.
fn zipped_keys(arguments: &Arguments<'_>, count: usize) -> Result<Vec<SmolStr>, CallError> {
    let keys = arguments.elements(0);
    if keys.len() != count {
        let message = format!("it needs as many keys as values, not {} and {count}", keys.len());
        return Err(CallError::new(message));
    }
    let null =
        |index| CallError::at(0, format!("element {index} is null")).with_kind(ErrorKind::Null);
    let keys = keys.iter().enumerate();
    keys.map(|(index, key)| key.as_smol_str().cloned().ok_or_else(|| null(index))).collect()
}

fn zipped_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    match arguments[1].ty() {
        Type::List(element) => Ok(Type::Map(element)),
        Type::Tuple(_) if !arguments[0].is_wholly_known() => Ok(Type::Dynamic),
        Type::Tuple(types) => {
            let attributes = zipped_keys(arguments, types.len())?.into_iter().zip(types.to_vec());
            Ok(Type::object(BTreeMap::from_iter(attributes)))
        }
        _ => Err(arguments.mismatch(1, "a list or tuple")),
    }
}

fn zip(arguments: &Arguments<'_>) -> CallResult {
    let values = arguments.ordered_elements(1)?;
    if !arguments[0].is_wholly_known() {
        let unknown = unknown_like(&arguments[0], zipped_type(arguments)?);
        return Ok(unknown.with_marks(arguments.marks()));
    }
    let entries = zipped_keys(arguments, values.len())?.into_iter().zip(values.iter().cloned());
    let element = matches!(arguments[1].data(), Data::List(_)).then(|| arguments.element_type(1));
    let marks = arguments[0].deep_marks() | arguments[1].marks();
    Ok(map_like(element.as_ref(), entries.collect()).with_marks(marks))
}

/// A map if there is an element type, or else an object.
fn map_like(element: Option<&Type>, entries: Vec<(SmolStr, Value)>) -> Value {
    match element {
        Some(element) => Value::map(element.clone(), entries),
        None => Value::object(entries),
    }
}
