//! Which parts of a value are secret.

use std::collections::BTreeSet;

use tfcond_eval::closest_name;
use tfcond_syntax::{Expr, Step, StepKind};
use tfcond_value::PathStep::{self, AnyElement, Decoded, Key};
use tfcond_value::{Data, Marks, Value};

/// Has only `Key`, `Decoded`, and `AnyElement` for one that it would take evaluating to tell.
pub(super) type ValuePath = Vec<PathStep>;

pub(super) fn prefixed(first: PathStep, rest: &[PathStep]) -> ValuePath {
    [&[first], rest].concat()
}

pub(super) fn step_for(key: &Expr) -> PathStep {
    key.as_text().map_or(AnyElement, |name| Key(name.into()))
}

pub(super) fn may_be_same(one: &PathStep, other: &PathStep) -> bool {
    one == other || matches!((one, other), (AnyElement, Key(_)) | (Key(_), AnyElement))
}

/// `name` if `keys` has it, and else the key that may be a slip for it.
pub(super) fn meant_key<'k>(name: &'k str, keys: impl Iterator<Item = &'k str> + Clone) -> &'k str {
    if keys.clone().any(|key| key == name) {
        name
    } else {
        closest_name(name, keys).unwrap_or(name)
    }
}

/// Where the part at `path` of a traversal's result lies in what the traversal starts from.
pub(super) fn through_steps(steps: &[Step], path: &[PathStep]) -> ValuePath {
    let Some((step, later)) = steps.split_first() else { return path.to_vec() };
    let rest = through_steps(later, path);
    match &step.kind {
        StepKind::Attribute(name) => prefixed(Key(name.clone()), &rest),
        StepKind::Index(key) => prefixed(step_for(key), &rest),
        StepKind::Splat(each) => prefixed(AnyElement, &through_steps(each, tail(&rest))),
    }
}

/// Whether a string or a number can have a part at `path`.
pub(super) fn fits_text(path: &[PathStep]) -> bool {
    matches!(path, [] | [Decoded, ..])
}

/// The path within an element. Each element of a secret is one too.
pub(super) fn tail(path: &[PathStep]) -> &[PathStep] {
    path.get(1..).unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Parts(pub(super) BTreeSet<ValuePath>);

impl Parts {
    pub(super) fn covers(&self, path: &[PathStep]) -> bool {
        (0..=path.len()).any(|length| self.0.contains(&path[..length]))
    }

    /// Returns the path that it added, if any. That is shorter than `path` where cycles and
    /// repeated references would make paths without end.
    pub(super) fn add<'p>(&mut self, path: &'p [PathStep]) -> Option<&'p [PathStep]> {
        const LONGEST_PATH: usize = 10;
        const MOST_PATHS: usize = 256;
        if self.covers(path) {
            return None;
        }
        let length = if self.0.len() < MOST_PATHS { LONGEST_PATH } else { 0 };
        let path = &path[..path.len().min(length)];
        self.0.insert(path.to_vec());
        Some(path)
    }

    pub(super) fn withhold(&self, value: Value) -> Value {
        self.0.iter().fold(value, |value, path| withhold_at(&value, path))
    }
}

fn withhold_at(value: &Value, path: &[PathStep]) -> Value {
    // An unset secret would only hide all that asks whether it is set.
    if value.is_null() || value.as_str() == Some("") {
        return value.clone();
    }
    let whole = || value.clone().with_marks(Marks::WITHHELD);
    let Some((step, rest)) = path.split_first() else { return whole() };
    match (value.data(), step) {
        (_, Decoded) => whole(),
        (Data::Map(entries) | Data::Object(entries), Key(name)) => {
            let mut keys = entries.iter().map(|(key, _)| key.as_str());
            let meant = Some(meant_key(name, keys.clone()));
            value.map_values(
                |it| if keys.next() == meant { withhold_at(it, rest) } else { it.clone() },
            )
        }
        (Data::Unknown(unknown), _) if unknown.known_attributes().is_some() => whole(),
        (_, AnyElement) => value.map_values(|element| withhold_at(element, rest)),
        _ => value.clone(),
    }
}
