//! Tells in constant time whether two values, however large, are the same in every respect.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_stable_hash::{FromStableHash, SipHasher128Hash, StableSipHasher128};

use crate::{Data, Refinement, Unknown, Value};

/// A hash of 128 bits, which is enough to stand for what it was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint([u64; 2]);

/// A value that hashes like another only if nothing computed from them could differ. Types, marks,
/// the precision of numbers and the reasons of unknowns all count.
#[derive(Clone, Copy)]
pub struct Exact<'a>(pub &'a Value);

impl Fingerprint {
    pub fn of(content: impl Hash) -> Fingerprint {
        let mut hasher = StableSipHasher128::new();
        content.hash(&mut hasher);
        hasher.finish()
    }

    pub fn of_all(items: impl IntoIterator<Item = impl Hash>) -> Fingerprint {
        let mut hasher = StableSipHasher128::new();
        items.into_iter().for_each(|item| item.hash(&mut hasher));
        hasher.finish()
    }
}

impl FromStableHash for Fingerprint {
    type Hash = SipHasher128Hash;

    fn from(SipHasher128Hash(halves): SipHasher128Hash) -> Fingerprint {
        Fingerprint(halves)
    }
}

impl Hash for Exact<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Exact(value) = self;
        (discriminant(value.data()), value.marks()).hash(state);
        match value.data() {
            Data::Null(ty) => ty.hash(state),
            Data::Unknown(unknown) => hash_unknown(unknown, state),
            Data::Bool(it) => it.hash(state),
            Data::Number(number) => number.hash_exactly(state),
            Data::String(text) => text.hash(state),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                elements.hash_exactly(state);
            }
            Data::Map(entries) | Data::Object(entries) => entries.hash_exactly(state),
        }
        // A collection may declare a type that its elements do not show.
        if matches!(value.data(), Data::List(_) | Data::Set(_) | Data::Map(_)) {
            value.ty().hash(state);
        }
    }
}

fn hash_unknown(unknown: &Unknown, state: &mut impl Hasher) {
    let Unknown { ty, reason, not_null, refinement } = unknown;
    (ty, reason, not_null, discriminant(refinement)).hash(state);
    match refinement {
        Refinement::None => {}
        Refinement::Prefix(prefix) => prefix.hash(state),
        Refinement::Range(range) => {
            range.min.hash_exactly(state);
            range.max.hash_exactly(state);
        }
        Refinement::Length { min, max } => (min, max).hash(state),
        Refinement::Attributes(entries) => entries.hash_exactly(state),
        Refinement::Loose(value) => Exact(value).hash(state),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::{Cause, Marks, Number, Reason, Type};

    fn samples() -> Vec<Value> {
        let unknown = |text: &str| Value::unknown(Type::String, Reason::new(Cause::NoInput, text));
        let number = |text| Value::from(Number::parse(text).unwrap());
        let leaves = [
            Value::NULL,
            Value::null(Type::String),
            Value::null(Type::object([("a", Type::Bool)])),
            Value::null(Type::object([("b", Type::Bool)])),
            Value::from(1),
            number("1"),
            number("0"),
            number("-0"),
            number("0.1"),
            number("0.10000000000000000000000001"),
            Value::from("1"),
            Value::from("1").with_marks(Marks::SENSITIVE),
            unknown("a"),
            unknown("b"),
            unknown("a").not_null(),
            unknown("a").with_prefix("x"),
            Value::list(Type::String, []),
            Value::list(Type::Number, []),
            Value::set(Type::Number, []),
            Value::tuple([]),
        ];
        let wrap = |it: &Value| {
            [
                it.clone(),
                Value::tuple([it.clone(), true.into()]),
                Value::list(it.ty(), [it.clone()]),
                Value::list(it.ty(), vec![it.clone(); 10]),
                Value::object([("a", it.clone())]),
                Value::object([("b", it.clone())]),
                Value::map(it.ty(), [("a", it.clone())]),
            ]
        };
        leaves.iter().flat_map(wrap).collect()
    }

    #[test]
    fn only_the_same_value_has_the_same_fingerprint() {
        let fingerprints = || samples().iter().map(|it| Fingerprint::of(Exact(it))).collect_vec();
        assert_eq!(fingerprints(), fingerprints());
        assert!(fingerprints().iter().all_unique());
    }
}
