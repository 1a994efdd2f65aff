//! Inputs that are made from ones that work.

use itertools::Itertools;
use tfcond_value::{Type, Value};

use super::leaves::{rebuilt, type_of_part};
use crate::fuzz::plainest;

/// How many changes to one value are tried.
const MOST_MUTATIONS: usize = 400;

/// `found`, with what `model` has wherever `found` has nothing to say. An element of a list or a map
/// takes after the model's first.
pub(super) fn grafted(found: &Value, model: &Value, ty: &Type) -> Value {
    match (ty, found.as_entries(), model.as_entries()) {
        (Type::Object(_), Some(own), Some(others)) => {
            let parts = own.iter().map(|(name, part)| match others.get(name) {
                Some(other) => (name.clone(), grafted(part, other, type_of_part(ty, Some(name)))),
                None => (name.clone(), part.clone()),
            });
            Value::object(others.iter().cloned().chain(parts))
        }
        (Type::List(element) | Type::Set(element) | Type::Map(element), ..)
            if !element.is_primitive() =>
        {
            match model.values().next() {
                Some(first) => rebuilt(found, |_, part| grafted(part, first, element)),
                None => found.clone(),
            }
        }
        _ if *ty != Type::Bool && *found == plainest(ty) && !model.is_null() => model.clone(),
        _ => found.clone(),
    }
}

/// Each differs from the collection in one part.
pub(super) fn mutations(collection: &Value) -> Vec<Value> {
    let mut mutants = Vec::new();
    for (position, part) in collection.values().enumerate() {
        let mut others: Vec<Value> = match part.ty() {
            Type::String => vec!["invalid".into(), "".into()],
            Type::Number => vec![0.into(), 100_000.into()],
            Type::Bool => vec![(part.as_bool() != Some(true)).into()],
            _ if part.as_entries().is_some() => vec![Value::object::<&str>([])],
            _ => vec![Value::tuple([]), Value::tuple(part.values().chain(part.values()).cloned())],
        };
        others.push(Value::NULL);
        others.extend(mutations(part));
        mutants.extend(others.iter().take(MOST_MUTATIONS).map(|other| {
            let mut positions = 0..;
            rebuilt(collection, |_, it| {
                if positions.next() == Some(position) { other } else { it }.clone()
            })
        }));
        if mutants.len() >= MOST_MUTATIONS {
            break;
        }
    }
    mutants.into_iter().take(MOST_MUTATIONS).collect_vec()
}
