//! The attributes of one resource instance, and the types that JSON has lost.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use smol_str::{SmolStr, ToSmolStr};
use tfcond_eval::from_json;
use tfcond_value::{Cause, Marks, Reason, Type, Value, convert, normalize};

pub(crate) struct Record {
    pub(crate) is_tainted: bool,
    /// The names that its block set. Only a plan tells, and it leaves out `dynamic` blocks.
    pub(crate) arguments: Option<Arc<[String]>>,
    /// A tree with `true` for each part that the plan does not know.
    pub(super) unknown: Option<Box<RawValue>>,
    attributes: Box<RawValue>,
    sensitivity: Option<Sensitivity>,
    object: OnceLock<Value>,
}

pub(super) enum Sensitivity {
    Paths(Box<RawValue>),
    /// With `true` for each sensitive part.
    Tree(Box<RawValue>),
}

#[derive(Deserialize)]
struct SensitiveStep {
    /// The name of an attribute, or an index with its type.
    value: Json,
}

impl Record {
    pub(super) fn new(attributes: Box<RawValue>, sensitivity: Option<Sensitivity>) -> Record {
        let object = OnceLock::new();
        Record {
            is_tainted: false,
            arguments: None,
            unknown: None,
            attributes,
            sensitivity,
            object,
        }
    }

    /// With its marks. Every array in it is a tuple, and every map an object.
    pub(crate) fn object(&self) -> &Value {
        self.object.get_or_init(|| {
            let mut object = decode(&self.attributes);
            if let Some(tree) = &self.unknown {
                object = with_unknowns(&object, &decode(tree));
            }
            match &self.sensitivity {
                None => object,
                Some(Sensitivity::Tree(tree)) => mark_tree(&object, &decode(tree)),
                Some(Sensitivity::Paths(paths)) => mark_paths(object, paths),
            }
        })
    }
}

pub(super) fn decode(json: &RawValue) -> Value {
    from_json(json.get()).unwrap_or_else(|| {
        let text = "the state has it in a form that tfcond cannot read";
        Value::unknown(Type::Dynamic, Reason::new(Cause::UnreadableFile, text))
    })
}

/// A recorded value as its type has it.
pub(crate) fn typed(value: &Value, ty: &Type) -> Value {
    if value.is_null() {
        return Value::null(ty.clone()).with_marks(value.marks());
    }
    let converted = match ty {
        Type::Dynamic => value_with_type(value),
        _ if ty.has_dynamic() => None,
        _ => convert(value, ty).ok(),
    };
    converted.unwrap_or_else(|| untyped(value))
}

/// What is certain of a recorded value whose type is not known. An array may be a list or a set,
/// and an object may be a map.
pub(crate) fn untyped(value: &Value) -> Value {
    let reason =
        || Reason::new(Cause::Provider, "the state does not tell its type, and no schema does");
    if may_hold_type(value) {
        return Value::unknown(Type::Dynamic, reason()).with_marks(value.deep_marks());
    }
    if value.pairs().is_none() {
        return value.clone();
    }
    let parts = parts(value).map(|(key, part)| (key, untyped(part)));
    Value::open_object(parts, reason()).with_marks(value.marks())
}

/// A raw state writes an attribute of any type as `{"value": …, "type": …}`.
fn value_with_type(wrapper: &Value) -> Option<Value> {
    let entries = wrapper.as_entries().filter(|entries| entries.len() == 2)?;
    let ty = serde_json::from_str(&entries.get("type")?.to_json()?).ok()?;
    let value = convert(entries.get("value")?, &Type::from_json(&ty)?).ok()?;
    Some(value.with_marks(wrapper.marks()))
}

fn may_hold_type(value: &Value) -> bool {
    value_with_type(value).is_some()
}

/// The elements of a tuple have their indexes as names.
fn parts(value: &Value) -> impl Iterator<Item = (SmolStr, &Value)> {
    value.values().enumerate().map(|(position, part)| match value.as_entries() {
        Some(entries) => (entries[position].0.clone(), part),
        None => (position.to_smolstr(), part),
    })
}

fn part<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value.as_entries() {
        Some(entries) => entries.get(key),
        None => value.as_elements()?.get(key.parse::<usize>().ok()?),
    }
}

fn map_parts(value: &Value, replace: impl Fn(&str, &Value) -> Value) -> Value {
    let replaced = parts(value).map(|(key, part)| (key.clone(), replace(&key, part)));
    let collection = match (value.as_entries(), value.as_elements()) {
        (Some(_), _) => Value::object(replaced),
        (_, Some(_)) => Value::tuple(replaced.map(|(_, part)| part)),
        (None, None) => return value.clone(),
    };
    collection.with_marks(value.marks())
}

fn with_unknowns(value: &Value, tree: &Value) -> Value {
    let unknown = || {
        let reason = Reason::new(Cause::Provider, "the plan has it only after apply");
        Value::unknown(Type::Dynamic, reason)
    };
    if tree.as_bool() == Some(true) || !tree.is_known() {
        return unknown();
    }
    let inner = |key: &str, it: &Value| match part(tree, key) {
        Some(tree) => with_unknowns(it, tree),
        None => it.clone(),
    };
    let known = map_parts(value, inner);
    let Some(entries) = known.as_entries() else { return known };
    // An object leaves its unknown attributes out.
    let left_out = parts(tree).filter(|(_, it)| it.as_bool() == Some(true));
    Value::object(entries.iter().cloned().chain(left_out.map(|(key, _)| (key, unknown()))))
}

fn mark_tree(value: &Value, tree: &Value) -> Value {
    if tree.as_bool() == Some(true) || !tree.is_known() {
        return value.clone().with_marks(Marks::SENSITIVE);
    }
    map_parts(value, |key, it| match part(tree, key) {
        Some(tree) => mark_tree(it, tree),
        None => it.clone(),
    })
}

fn mark_paths(object: Value, paths: &RawValue) -> Value {
    let Ok(paths) = serde_json::from_str::<Vec<Vec<SensitiveStep>>>(paths.get()) else {
        return object.with_marks(Marks::WITHHELD);
    };
    let paths: Vec<Vec<_>> =
        paths.iter().map(|it| it.iter().map(|it| it.key()).collect()).collect();
    let paths: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    // An attribute that is not there holds no secret.
    map_parts(&object, |key, it| mark(it, &paths_under(&paths, key)))
}

/// Where a path cannot be followed, as into a set, all that it has reached is withheld.
fn mark(value: &Value, paths: &[&[SmolStr]]) -> Value {
    if paths.is_empty() {
        return value.clone();
    }
    if paths.iter().any(|path| path.is_empty()) {
        return value.clone().with_marks(Marks::SENSITIVE);
    }
    if may_hold_type(value) || paths.iter().any(|path| part(value, &path[0]).is_none()) {
        return value.clone().with_marks(Marks::WITHHELD);
    }
    map_parts(value, |key, it| mark(it, &paths_under(paths, key)))
}

fn paths_under<'a>(paths: &[&'a [SmolStr]], key: &str) -> Vec<&'a [SmolStr]> {
    let split = paths.iter().filter_map(|path| path.split_first());
    split.filter(|(first, _)| *first == key).map(|(_, rest)| rest).collect()
}

impl SensitiveStep {
    fn key(&self) -> SmolStr {
        match self.value.get("value").unwrap_or(&self.value) {
            Json::String(name) => normalize(name),
            index => index.to_smolstr(),
        }
    }
}
