//! One step into a value.

use std::fmt;

use smol_str::{SmolStr, ToSmolStr};
use tfcond_value::{Data, PathStep, Value, convert};

#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    Name(SmolStr),
    Index(usize),
    /// An element of a set, whose position says nothing about where it was written.
    Member(Value),
}

impl Key {
    /// The step to the element at `position`, and the key and value that a `for` would see there.
    /// Both carry the marks of the whole, so that neither is ever shown if that is secret.
    pub(crate) fn entry(collection: &Value, position: usize) -> (Key, Value, Value) {
        let (key, key_value, value) = match collection.data() {
            Data::Map(entries) | Data::Object(entries) => {
                let (name, value) = &entries[position];
                (Key::Name(name.clone()), Value::string(name.clone()), value.clone())
            }
            Data::Set(members) => {
                let member = &members[position];
                (Key::Member(member.clone()), member.clone(), member.clone())
            }
            _ => (
                Key::Index(position),
                Value::from(position),
                collection.element(position).unwrap_or(Value::NULL),
            ),
        };
        (key, key_value.with_marks(collection.marks()), value.with_marks(collection.marks()))
    }

    /// The step that `[key]` takes.
    pub fn from_value(key: &Value) -> Option<Key> {
        match key.data() {
            Data::String(name) => Some(Key::Name(name.clone())),
            _ => key.as_usize().map(Key::Index),
        }
    }

    pub(crate) fn name(&self) -> Option<SmolStr> {
        match self {
            Key::Name(name) => Some(name.clone()),
            Key::Index(index) => Some(index.to_smolstr()),
            Key::Member(_) => None,
        }
    }

    /// Which part of `collection` this leads to.
    pub(crate) fn position_in(&self, collection: &Value) -> Option<usize> {
        let position = match (self, collection.as_entries()) {
            (Key::Member(member), _) => {
                collection.values().position(|part| resembles(part, member))?
            }
            (_, Some(entries)) => {
                entries.binary_search_by_key(&&self.name()?, |(name, _)| name).ok()?
            }
            (Key::Index(index), None) => *index,
            (Key::Name(name), None) => name.parse().ok()?,
        };
        (position < collection.values().len()).then_some(position)
    }
}

/// Whether converting `written` to some type could give `converted`.
pub(crate) fn resembles(written: &Value, converted: &Value) -> bool {
    match (written.data(), converted.data()) {
        (Data::Map(given) | Data::Object(given), Data::Map(result) | Data::Object(result)) => {
            let mut shared =
                given.iter().filter_map(|(name, part)| Some((part, result.get(name)?)));
            shared.all(|(part, result)| part.is_null() || resembles(part, result))
        }
        (Data::List(given) | Data::Tuple(given) | Data::Set(given), Data::Set(result)) => {
            given.len() >= result.len()
                && given.first().is_none_or(|part| result.iter().any(|it| resembles(part, it)))
        }
        (
            Data::List(given) | Data::Tuple(given) | Data::Set(given),
            Data::List(result) | Data::Tuple(result),
        ) => {
            given.len() == result.len()
                && given.iter().zip(result.iter()).all(|(part, it)| resembles(part, it))
        }
        (Data::Null(_), Data::Null(_)) => true,
        (_, Data::String(_) | Data::Number(_) | Data::Bool(_)) => convert(written, &converted.ty())
            .is_ok_and(|it| it.known_equals(converted) == Some(true)),
        _ => false,
    }
}

impl From<&PathStep> for Key {
    fn from(step: &PathStep) -> Key {
        match step {
            PathStep::Key(name) => Key::Name(name.clone()),
            PathStep::Index(index) => Key::Index(*index),
        }
    }
}

/// As an index, such as `["ring"]` or `[0]`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Name(name) => write!(f, "[{}]", Value::string(name.clone()).display()),
            Key::Index(index) => write!(f, "[{index}]"),
            Key::Member(member) => write!(f, "[{}]", member.display().budget(40)),
        }
    }
}
