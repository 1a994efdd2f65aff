//! How the inputs of an included file combine with those above them.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use tfcond_value::{Marks, PathStep, Reason, Type, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Each top-level key is replaced.
    Shallow,
    /// Maps are merged at every depth, and lists are joined.
    Deep,
}

/// A map of which only some keys may be known.
#[derive(Clone, Default)]
pub(crate) struct PartialMap {
    pub(crate) known: BTreeMap<SmolStr, Value>,
    /// Why it may have other keys too.
    pub(crate) rest: Option<Reason>,
    marks: Marks,
}

/// Which of two merged values a part comes from.
pub(crate) enum Side {
    Lower,
    Upper,
}

impl PartialMap {
    /// A null counts as empty. `None` for what cannot be a map.
    pub(crate) fn new(value: &Value) -> Option<PartialMap> {
        let unknown = value.as_unknown();
        let entries = match unknown {
            Some(unknown) => unknown.known_attributes(),
            None if value.is_null() => None,
            None => Some(value.as_entries()?),
        };
        let marks = value.marks();
        let entries = entries.into_iter().flat_map(|it| it.iter().cloned());
        let known = entries.map(|(key, part)| (key, part.with_marks(marks))).collect();
        Some(PartialMap { known, rest: unknown.map(|it| it.reason.clone()), marks })
    }

    pub(crate) fn unknown(reason: Reason) -> PartialMap {
        PartialMap { rest: Some(reason), ..PartialMap::default() }
    }

    pub(crate) fn into_value(self) -> Value {
        let value = match self.rest {
            Some(reason) => Value::open_object(self.known, reason),
            None => Value::object(self.known),
        };
        value.with_marks(self.marks)
    }

    /// Puts `upper` over this map. `clashes` gets the path of each list that meets something else.
    pub(crate) fn merge(
        mut self,
        upper: PartialMap,
        strategy: Strategy,
        clashes: &mut Vec<Vec<PathStep>>,
    ) -> PartialMap {
        let unknown = |reason: &Reason| Value::unknown(Type::Dynamic, reason.clone());
        if let Some(reason) = &upper.rest {
            let exposed = self.known.iter_mut().filter(|(key, _)| !upper.known.contains_key(*key));
            exposed.for_each(|(_, value)| *value = unknown(reason));
        }
        for (key, mut value) in upper.known {
            if strategy == Strategy::Deep
                && let Some(lower) = self.known.remove(&key).or(self.rest.as_ref().map(unknown))
            {
                let earlier = clashes.len();
                value = merge_deeply(&lower, value, clashes);
                for path in &mut clashes[earlier..] {
                    path.insert(0, PathStep::Key(key.clone()));
                }
            }
            self.known.insert(key, value);
        }
        PartialMap { rest: upper.rest.or(self.rest), marks: self.marks | upper.marks, ..self }
    }
}

/// What a map holds under `key`, even if its other keys are not known.
pub(crate) fn known_part(map: &Value, key: &str) -> Option<Value> {
    match map.as_unknown() {
        Some(unknown) => {
            Some(unknown.known_attributes()?.get(key)?.clone().with_marks(map.marks()))
        }
        None => map.attribute(key),
    }
}

fn merge_deeply(lower: &Value, upper: Value, clashes: &mut Vec<Vec<PathStep>>) -> Value {
    if lower.is_null() || upper.is_null() {
        return upper;
    }
    if let Some(later) = upper.as_elements() {
        if let Some(unknown) = lower.as_unknown() {
            return unknown.derive(Type::Dynamic);
        }
        let Some(earlier) = lower.as_elements() else {
            clashes.push(Vec::new());
            return upper;
        };
        let joined = Value::tuple(earlier.iter().chain(later).cloned());
        return joined.with_marks(lower.marks() | upper.marks());
    }
    match (PartialMap::new(lower), PartialMap::new(&upper)) {
        (Some(lower), Some(map)) if upper.is_known() || !map.known.is_empty() => {
            lower.merge(map, Strategy::Deep, clashes).into_value()
        }
        _ => upper,
    }
}

/// Where the part at `path` of a merge comes from. Rewrites `path` to lead to it there.
pub(crate) fn side_of(
    lower: &Value,
    upper: &Value,
    strategy: Strategy,
    path: &mut [PathStep],
) -> Side {
    let Some((step, rest)) = path.split_first_mut() else { return Side::Upper };
    if let (Some(earlier), Some(later)) = (lower.as_elements(), upper.as_elements()) {
        let joined = Value::tuple(earlier.iter().chain(later).cloned());
        let Some(position) = step.position_in(&joined) else { return Side::Upper };
        if position < earlier.len() {
            *step = lower.step_to(position);
            return Side::Lower;
        }
        *step = upper.step_to(position - earlier.len());
        return Side::Upper;
    }
    let part = |value: &Value| known_part(value, &step.name()?);
    match (part(lower), part(upper)) {
        (Some(_), None) => Side::Lower,
        (Some(lower), Some(upper)) if strategy == Strategy::Deep => {
            side_of(&lower, &upper, strategy, rest)
        }
        _ => Side::Upper,
    }
}
