//! The way to a part of a value, or of every value of a type.

use std::cmp::Ordering;
use std::fmt;

use smol_str::{SmolStr, ToSmolStr};

use crate::{Data, Quoted, Type, Value, convert, is_identifier, set};

/// One step of a path. An empty path leads to the whole.
///
/// The first three kinds lead to one part of one value. The others describe parts where there is
/// no value yet, only a type or an expression.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PathStep {
    /// To an attribute of an object, or to the element of a map under this key.
    Key(SmolStr),
    Index(usize),
    /// To this element of a set, whose position says nothing about where it was written.
    Member(Value),
    AnyElement,
    /// To the keys of a map, rather than to the elements under them.
    AnyKey,
    /// Into what a string decodes to, as JSON for example.
    Decoded,
}

impl PathStep {
    /// The step that `[key]` takes.
    pub fn from_value(key: &Value) -> Option<PathStep> {
        match key.data() {
            Data::String(name) => Some(PathStep::Key(name.clone())),
            _ => key.as_usize().map(PathStep::Index),
        }
    }

    /// The key or the index as text, which is how a map takes either.
    pub fn name(&self) -> Option<SmolStr> {
        match self {
            PathStep::Key(name) => Some(name.clone()),
            PathStep::Index(index) => Some(index.to_smolstr()),
            _ => None,
        }
    }

    /// The position of the element of `collection` that this leads to.
    pub fn position_in(&self, collection: &Value) -> Option<usize> {
        let position = match (self, collection.as_entries()) {
            (PathStep::Member(member), _) => {
                collection.values().position(|element| element.may_convert_to(member))?
            }
            (_, Some(entries)) => {
                entries.binary_search_by_key(&&self.name()?, |(name, _)| name).ok()?
            }
            (PathStep::Index(index), None) => *index,
            (_, None) => self.name()?.parse().ok()?,
        };
        (position < collection.values().len()).then_some(position)
    }

    /// Always in brackets: `["name"]`, where `Display` writes `.name`.
    pub fn in_brackets(&self) -> String {
        match self {
            PathStep::Key(name) => format!("[{}]", Value::string(name.clone()).display()),
            _ => self.to_string(),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            PathStep::Key(_) => 0,
            PathStep::Index(_) => 1,
            PathStep::Member(_) => 2,
            PathStep::AnyElement => 3,
            PathStep::AnyKey => 4,
            PathStep::Decoded => 5,
        }
    }
}

impl Value {
    /// The step to the element at `position`, which must exist.
    pub fn step_to(&self, position: usize) -> PathStep {
        match self.data() {
            Data::Set(members) => PathStep::Member(members[position].clone()),
            _ => self.key_or_index(position),
        }
    }

    /// Like [`Value::step_to`], but the elements of a set count by their position too.
    pub fn key_or_index(&self, position: usize) -> PathStep {
        match self.as_entries() {
            Some(entries) => PathStep::Key(entries[position].0.clone()),
            None => PathStep::Index(position),
        }
    }

    /// The key and the value that a `for` sees at `position`, which must exist. Both carry the
    /// marks of the whole, so that neither is shown if that is secret.
    pub fn pair_at(&self, position: usize) -> (Value, Value) {
        let (key, value) = match self.data() {
            Data::Map(entries) | Data::Object(entries) => {
                let (name, value) = &entries[position];
                (Value::string(name.clone()), value.clone())
            }
            Data::Set(members) => (members[position].clone(), members[position].clone()),
            _ => (Value::from(position), self.element(position).unwrap_or(Value::NULL)),
        };
        (key.with_marks(self.marks()), value.with_marks(self.marks()))
    }

    /// The part at `path`, or the last that exists on the way, with the marks of all around it.
    pub fn deepest_part(&self, path: &[PathStep]) -> Value {
        let mut part = self.clone();
        for step in path {
            let Some(position) = step.position_in(&part) else { break };
            (_, part) = part.pair_at(position);
        }
        part
    }

    /// Whether converting this to some type could give `converted`.
    pub fn may_convert_to(&self, converted: &Value) -> bool {
        match (self.data(), converted.data()) {
            (Data::Map(given) | Data::Object(given), Data::Map(result) | Data::Object(result)) => {
                given.iter().all(|(name, part)| {
                    part.is_null() || result.get(name).is_none_or(|it| part.may_convert_to(it))
                })
            }
            (Data::List(given) | Data::Tuple(given) | Data::Set(given), Data::Set(result)) => {
                let is_kept = |part: &Value| result.iter().any(|it| part.may_convert_to(it));
                given.len() >= result.len() && given.first().is_none_or(is_kept)
            }
            (
                Data::List(given) | Data::Tuple(given) | Data::Set(given),
                Data::List(result) | Data::Tuple(result),
            ) => {
                given.len() == result.len()
                    && given.iter().zip(result.iter()).all(|(part, it)| part.may_convert_to(it))
            }
            (Data::Null(_), Data::Null(_)) => true,
            (_, Data::String(_) | Data::Number(_) | Data::Bool(_)) => {
                convert(self, &converted.ty())
                    .is_ok_and(|it| it.known_equals(converted) == Some(true))
            }
            _ => false,
        }
    }
}

impl Type {
    /// The type of the part that `step` leads to, if values of this type can have one.
    pub fn part(&self, step: &PathStep) -> Option<&Type> {
        match (self, step) {
            (Type::Map(_) | Type::Dynamic, PathStep::AnyKey) => Some(&Type::String),
            (Type::Dynamic, _) | (Type::String, PathStep::Decoded) => Some(&Type::Dynamic),
            (Type::Object(_), PathStep::Key(name)) => self.attribute(name),
            (Type::Tuple(elements), PathStep::Index(index)) => elements.get(*index),
            (Type::Map(element), PathStep::Key(_))
            | (Type::List(element), PathStep::Index(_))
            | (Type::Set(element), PathStep::Member(_)) => Some(element),
            (_, PathStep::AnyElement) => self.element(),
            _ => None,
        }
    }
}

impl Ord for PathStep {
    fn cmp(&self, other: &PathStep) -> Ordering {
        match (self, other) {
            (PathStep::Key(left), PathStep::Key(right)) => left.cmp(right),
            (PathStep::Index(left), PathStep::Index(right)) => left.cmp(right),
            (PathStep::Member(left), PathStep::Member(right)) => set::compare_members(left, right),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for PathStep {
    fn partial_cmp(&self, other: &PathStep) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As in a reference: `.name`, `["a key"]`, `[0]` or `[*]`.
impl fmt::Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PathStep::Key(name) if is_identifier(name) => write!(f, ".{name}"),
            PathStep::Key(key) => write!(f, "[{}]", Quoted(key)),
            PathStep::Index(index) => write!(f, "[{index}]"),
            PathStep::Member(member) => write!(f, "[{}]", member.display().budget(40)),
            PathStep::AnyElement => f.write_str("[*]"),
            PathStep::AnyKey => f.write_str(" (any key)"),
            PathStep::Decoded => f.write_str(" (decoded)"),
        }
    }
}
