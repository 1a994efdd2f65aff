//! The language's `==`.

use std::hash::{Hash, Hasher};

use crate::{Data, Reason, Refinement, Type, Unknown, Value, convert};

impl Value {
    /// A bool, perhaps unknown, with the marks of both sides. Nothing is converted.
    pub fn equals(&self, other: &Value) -> Value {
        // Whether a collection is null says nothing about its marked parts.
        let marks = if self.is_null() != other.is_null() {
            self.marks() | other.marks()
        } else {
            self.deep_marks() | other.deep_marks()
        };
        match compare(self, other) {
            Ok(equal) => Value::from(equal),
            Err(reason) => Value::unknown(Type::Bool, reason.clone()).not_null(),
        }
        .with_marks(marks)
    }

    /// What [`Value::equals`] gives, if that is known.
    pub fn known_equals(&self, other: &Value) -> Option<bool> {
        compare(self, other).ok()
    }
}

/// A value as a key that is compared with the language's `==`. An unknown matches nothing.
#[derive(Debug, Clone, Copy)]
pub struct Equal<'a>(pub &'a Value);

impl PartialEq for Equal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.known_equals(other.0) == Some(true)
    }
}

impl Eq for Equal<'_> {}

impl Hash for Equal<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// The error says why there is no answer yet.
fn compare<'a>(left: &'a Value, right: &'a Value) -> Result<bool, &'a Reason> {
    match (left.data(), right.data()) {
        (Data::String(left), Data::String(right)) => Ok(left == right),
        (Data::Number(left), Data::Number(right)) => Ok(left.equals(right)),
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        (Data::Unknown(unknown), _) => compare_unknown(unknown, right),
        (_, Data::Unknown(unknown)) => compare_unknown(unknown, left),
        (Data::Null(_), Data::Null(_)) => Ok(true),
        (Data::List(_), Data::List(_))
        | (Data::Set(_), Data::Set(_))
        | (Data::Map(_), Data::Map(_))
        | (Data::Tuple(_), Data::Tuple(_))
        | (Data::Object(_), Data::Object(_)) => compare_collections(left, right),
        _ => Ok(false),
    }
}

fn compare_collections<'a>(left: &'a Value, right: &'a Value) -> Result<bool, &'a Reason> {
    let unknown = || left.first_unknown().or_else(|| right.first_unknown());
    if (left.has_unknown_type() || right.has_unknown_type())
        && let Some(unknown) = unknown()
    {
        return if may_match(&left.ty(), &right.ty()) { Err(&unknown.reason) } else { Ok(false) };
    }
    if left.ty() != right.ty() {
        return Ok(false);
    }
    if let (Data::Set(_), Some(unknown)) = (left.data(), unknown()) {
        return Err(&unknown.reason);
    }
    if left.values().len() != right.values().len() {
        return Ok(false);
    }
    if let (Data::Map(left), Data::Map(right)) = (left.data(), right.data())
        && left.keys().ne(right.keys())
    {
        return Ok(false);
    }
    let mut parts = left.values().zip(right.values()).map(|(left, right)| compare(left, right));
    parts.find(|equal| *equal != Ok(true)).unwrap_or(Ok(true))
}

fn compare_unknown<'a>(unknown: &'a Unknown, other: &Value) -> Result<bool, &'a Reason> {
    if may_equal(unknown, other) { Err(&unknown.reason) } else { Ok(false) }
}

fn may_equal(unknown: &Unknown, other: &Value) -> bool {
    if other.is_null() {
        return !unknown.not_null;
    }
    if let Some(loose) = unknown.loose_value() {
        return may_equal_loose(loose, other);
    }
    if !other.is_known() {
        return true;
    }
    let types_match = if unknown.ty.has_dynamic() || other.has_unknown_type() {
        may_match(&unknown.ty, &other.ty())
    } else {
        unknown.ty == other.ty()
    };
    types_match
        && match (&unknown.refinement, other.data()) {
            (Refinement::Prefix(prefix), Data::String(text)) => text.starts_with(prefix.as_str()),
            (Refinement::Range(bounds), Data::Number(number)) => {
                (&bounds.min..=&bounds.max).contains(&number)
            }
            (Refinement::Length { min, max }, _) => {
                let (other_min, other_max) = other.length_bounds();
                other_max >= *min && other_min <= *max
            }
            _ => true,
        }
}

/// Whether the provider could have picked a type under which the two are equal.
fn may_equal_loose(loose: &Value, other: &Value) -> bool {
    let equal_as = |ty| match (convert(loose, ty), convert(other, ty)) {
        (Ok(left), Ok(right)) => left.known_equals(&right) != Some(false),
        _ => false,
    };
    if other.is_untyped() {
        [Type::String, Type::Number, Type::Bool].iter().any(equal_as)
    } else {
        !other.is_known() || equal_as(&other.ty())
    }
}

/// Whether filling in the `any` parts could make the two types the same.
fn may_match(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Dynamic, _) | (_, Type::Dynamic) => true,
        (Type::List(left), Type::List(right))
        | (Type::Set(left), Type::Set(right))
        | (Type::Map(left), Type::Map(right)) => may_match(left, right),
        (Type::Tuple(left), Type::Tuple(right)) => {
            left.len() == right.len()
                && left.iter().zip(right.iter()).all(|(left, right)| may_match(left, right))
        }
        (Type::Object(left), Type::Object(right)) => {
            left.has_same_names(right)
                && left.iter().zip(right.iter()).all(|(left, right)| may_match(&left.ty, &right.ty))
        }
        _ => left == right,
    }
}

/// Values hash alike when they are identical, and also when [`Value::equals`] holds.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self.data()).hash(state);
        match self.data() {
            Data::Null(_) | Data::Unknown(_) => {}
            Data::Bool(it) => it.hash(state),
            Data::Number(number) => number.hash(state),
            Data::String(text) => text.hash(state),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                elements[..].hash(state);
            }
            Data::Map(entries) | Data::Object(entries) => entries[..].hash(state),
        }
    }
}
