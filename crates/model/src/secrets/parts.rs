//! Which parts of a value are secret.

use std::collections::BTreeSet;

use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_syntax::{Expr, Step, StepKind};
use tfcond_value::{Data, Marks, Value};

/// The way to a part. An empty one leads to the whole.
pub(super) type Path = Vec<Part>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Part {
    Named(SmolStr),
    /// Every element, since which one it is may take evaluating.
    Any,
    /// What a text decodes to.
    Decoded,
}

impl Part {
    pub(super) fn of_key(key: &Expr) -> Part {
        key.as_text().map_or(Part::Any, |name| Part::Named(name.into()))
    }

    pub(super) fn may_be(&self, other: &Part) -> bool {
        match (self, other) {
            (Part::Any, Part::Named(_)) | (Part::Named(_), Part::Any) => true,
            _ => self == other,
        }
    }

    /// The part itself if `keys` has it, and else the key that may be a slip for it.
    pub(super) fn among<'k>(&self, keys: impl Iterator<Item = &'k str> + Clone) -> Part {
        match self {
            Part::Named(name) if !keys.clone().any(|key| key == name) => {
                Part::Named(closest_name(name, keys).unwrap_or(name).into())
            }
            _ => self.clone(),
        }
    }

    pub(super) fn before(self, rest: &[Part]) -> Path {
        [&[self], rest].concat()
    }
}

/// Where the part at `path` of a traversal's result lies in what the traversal starts from.
pub(super) fn through_steps(steps: &[Step], path: &[Part]) -> Path {
    let Some((step, later)) = steps.split_first() else { return path.to_vec() };
    let rest = through_steps(later, path);
    match &step.kind {
        StepKind::Attribute(name) => Part::Named(name.clone()).before(&rest),
        StepKind::Index(key) => Part::of_key(key).before(&rest),
        StepKind::Splat(each) => Part::Any.before(&through_steps(each, tail(&rest))),
    }
}

/// Whether a string or a number can have a part at `path`.
pub(super) fn fits_text(path: &[Part]) -> bool {
    matches!(path, [] | [Part::Decoded, ..])
}

/// The path within an element. Each element of a secret is one too.
pub(super) fn tail(path: &[Part]) -> &[Part] {
    path.get(1..).unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Parts(pub(super) BTreeSet<Path>);

impl Parts {
    pub(super) fn covers(&self, path: &[Part]) -> bool {
        (0..=path.len()).any(|length| self.0.contains(&path[..length]))
    }

    /// Returns the path that it added, if any. That is shorter than `path` where cycles and
    /// repeated references would make paths without end.
    pub(super) fn add<'p>(&mut self, path: &'p [Part]) -> Option<&'p [Part]> {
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

fn withhold_at(value: &Value, path: &[Part]) -> Value {
    // An unset secret would only hide all that asks whether it is set.
    if value.is_null() || value.as_str() == Some("") {
        return value.clone();
    }
    let whole = || value.clone().with_marks(Marks::WITHHELD);
    let Some((part, rest)) = path.split_first() else { return whole() };
    match (value.data(), part) {
        (_, Part::Decoded) => whole(),
        (Data::Map(entries) | Data::Object(entries), Part::Named(_)) => {
            let mut keys = entries.iter().map(|(key, _)| key.as_str());
            let part = part.among(keys.clone());
            value.map_values(|element| match (keys.next(), &part) {
                (Some(key), Part::Named(name)) if key == name => withhold_at(element, rest),
                _ => element.clone(),
            })
        }
        (Data::Unknown(unknown), _) if unknown.known_attributes().is_some() => whole(),
        (_, Part::Any) => value.map_values(|element| withhold_at(element, rest)),
        _ => value.clone(),
    }
}
