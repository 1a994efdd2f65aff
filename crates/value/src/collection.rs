//! Lists, sets, tuples, maps and objects.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use itertools::Either;
use smol_str::SmolStr;

use crate::derived::{Derived, SMALLEST_KEPT};
use crate::{Data, Exact, Fingerprint, Marks, Refinement, Type, Unknown, Value, normalize, set};

/// The contents of a list, set or tuple. Dereferences to a slice, in Terraform's order.
#[derive(Clone)]
pub struct Elements(Arc<Contents<Value>>);

/// The contents of a map or object. Dereferences to a slice, sorted by key.
#[derive(Clone)]
pub struct Entries(Arc<Contents<(SmolStr, Value)>>);

struct Contents<T> {
    items: Box<[T]>,
    summary: Summary,
    /// A tuple or object works out its type when first asked: most never are.
    ty: OnceLock<Type>,
    derived: Derived,
}

/// Facts about a whole value, kept so that asking for them needs no walk.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub(crate) size: u32,
    pub(crate) depth: u16,
    pub(crate) marks: Marks,
    pub(crate) has_unknown: bool,
    pub(crate) has_unknown_type: bool,
}

impl Value {
    pub fn tuple(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::new(Data::Tuple(Elements::new(Vec::from_iter(elements), None)))
    }

    /// Every element must already have the type `element`.
    pub fn list(element: Type, elements: impl IntoIterator<Item = Value>) -> Value {
        Value::new(Data::List(Elements::new(Vec::from_iter(elements), Some(Type::list(element)))))
    }

    /// Every element must already have the type `element`. Their marks move to the set.
    pub fn set(element: Type, elements: impl IntoIterator<Item = Value>) -> Value {
        let mut marks = Marks::empty();
        let unmarked = elements.into_iter().map(|element| {
            marks |= element.deep_marks();
            element.deeply_unmarked()
        });
        let members = set::sorted_members(unmarked.collect(), &element);
        Value::new(Data::Set(Elements::new(members, Some(Type::set(element))))).with_marks(marks)
    }

    /// Of two entries with one key, the later wins.
    pub fn object<K: Into<SmolStr>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::new(Data::Object(Entries::new(sorted(entries), None)))
    }

    /// Every value must already have the type `element`. Of two with one key, the later wins.
    pub fn map<K: Into<SmolStr>>(
        element: Type,
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Value {
        Value::new(Data::Map(Entries::new(sorted(entries), Some(Type::map(element)))))
    }

    /// The elements of a known list, set or tuple, without the marks of the whole.
    pub fn as_elements(&self) -> Option<&[Value]> {
        match self.data() {
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => Some(elements),
            _ => None,
        }
    }

    /// The entries of a known map or object, without the marks of the whole.
    pub fn as_entries(&self) -> Option<&Entries> {
        match self.data() {
            Data::Map(entries) | Data::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// An entry of a known map or object, with the marks of the whole.
    pub fn attribute(&self, name: &str) -> Option<Value> {
        Some(self.as_entries()?.get(name)?.clone().with_marks(self.marks()))
    }

    /// An element of a known list, set or tuple, with the marks of the whole.
    pub fn element(&self, index: usize) -> Option<Value> {
        Some(self.as_elements()?.get(index)?.clone().with_marks(self.marks()))
    }

    /// The element type of a list, set or map, known or not. For any other value, `any`.
    pub fn element_type(&self) -> Type {
        self.ty().element().cloned().unwrap_or(Type::Dynamic)
    }

    /// The direct parts of a known collection, without the marks of the whole. Else nothing.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        match self.as_entries() {
            Some(entries) => Either::Left(entries.values()),
            None => Either::Right(self.as_elements().unwrap_or_default().iter()),
        }
    }

    /// The keys and values that a `for` expression visits, without the marks of the whole.
    pub fn pairs(&self) -> Option<impl ExactSizeIterator<Item = (Value, &Value)>> {
        if let Some(entries) = self.as_entries() {
            let pairs = entries.iter().map(|(key, it)| (Value::new(Data::String(key.clone())), it));
            return Some(Either::Left(pairs));
        }
        let is_set = matches!(self.data(), Data::Set(_));
        let pairs = self.as_elements()?.iter().enumerate();
        Some(Either::Right(pairs.map(move |(index, element)| {
            (if is_set { element.clone() } else { Value::from(index) }, element)
        })))
    }

    /// Whether both are one collection in memory, whatever their marks.
    pub(crate) fn shares_contents_with(&self, other: &Value) -> bool {
        match (self.data(), other.data()) {
            (Data::List(own), Data::List(other))
            | (Data::Set(own), Data::Set(other))
            | (Data::Tuple(own), Data::Tuple(other)) => Arc::ptr_eq(&own.0, &other.0),
            (Data::Map(own), Data::Map(other)) | (Data::Object(own), Data::Object(other)) => {
                Arc::ptr_eq(&own.0, &other.0)
            }
            _ => false,
        }
    }

    /// Whether it is a collection that something else holds too.
    pub(crate) fn is_shared_collection(&self) -> bool {
        match self.data() {
            Data::List(it) | Data::Set(it) | Data::Tuple(it) => Arc::strong_count(&it.0) > 1,
            Data::Map(it) | Data::Object(it) => Arc::strong_count(&it.0) > 1,
            _ => false,
        }
    }

    /// The same collection with each direct part replaced by a value of the same type.
    pub fn map_values(&self, mut replace: impl FnMut(&Value) -> Value) -> Value {
        let element = || self.element_type();
        let replace_entry = |(key, value): &(SmolStr, Value)| (key.clone(), replace(value));
        let replaced = match self.data() {
            Data::Map(entries) => Value::map(element(), entries.iter().map(replace_entry)),
            Data::Object(entries) => Value::object(entries.iter().map(replace_entry)),
            Data::List(elements) => Value::list(element(), elements.iter().map(replace)),
            Data::Set(elements) => Value::set(element(), elements.iter().map(replace)),
            Data::Tuple(elements) => Value::tuple(elements.iter().map(replace)),
            _ => return self.clone(),
        };
        replaced.with_marks(self.marks())
    }
}

pub(crate) fn sorted<K: Into<SmolStr>>(
    entries: impl IntoIterator<Item = (K, Value)>,
) -> Vec<(SmolStr, Value)> {
    let mut entries: Vec<_> = entries.into_iter().map(|(key, it)| (normalize(key), it)).collect();
    if !entries.is_sorted_by(|left, right| left.0 < right.0) {
        entries.reverse();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries.dedup_by(|left, right| left.0 == right.0);
    }
    entries
}

impl Elements {
    fn new(items: Vec<Value>, ty: Option<Type>) -> Elements {
        Elements(Contents::new(Summary::around(items.iter().map(Value::summary)), items, ty))
    }

    pub(crate) fn ty(&self) -> Type {
        self.0.ty.get_or_init(|| Type::tuple(self.iter().map(Value::ty))).clone()
    }

    pub(crate) fn hash_exactly(&self, state: &mut impl Hasher) {
        self.0.hash_parts(self.iter().map(Exact), state);
    }
}

impl Entries {
    pub(crate) fn new(items: Vec<(SmolStr, Value)>, ty: Option<Type>) -> Entries {
        let parts = items.iter().map(|(key, value)| {
            let summary = value.summary();
            Summary { size: summary.size.saturating_add(text_size(key)), ..summary }
        });
        Entries(Contents::new(Summary::around(parts), items, ty))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let index = self.binary_search_by(|entry| entry.0.as_str().cmp(key)).ok()?;
        Some(&self[index].1)
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &SmolStr> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub(crate) fn ty(&self) -> Type {
        let attributes = self.iter().map(|(name, value)| (name.clone(), value.ty()));
        self.0.ty.get_or_init(|| Type::object(attributes)).clone()
    }

    pub(crate) fn hash_exactly(&self, state: &mut impl Hasher) {
        self.0.hash_parts(self.iter().map(|(key, value)| (key, Exact(value))), state);
    }
}

impl<T> Contents<T> {
    /// All but the smallest collections keep a fingerprint of their parts.
    fn hash_parts(&self, parts: impl Iterator<Item = impl Hash>, state: &mut impl Hasher) {
        let is_small = (self.summary.size as usize) < SMALLEST_KEPT;
        (is_small, self.items.len()).hash(state);
        if is_small {
            parts.for_each(|part| part.hash(state));
        } else {
            self.derived.fingerprint(|| Fingerprint::of_all(parts)).hash(state);
        }
    }

    fn new(summary: Summary, items: Vec<T>, ty: Option<Type>) -> Arc<Contents<T>> {
        let summary = match &ty {
            Some(ty) if items.is_empty() => Summary::of_type(ty),
            _ => summary,
        };
        Arc::new(Contents {
            items: items.into(),
            summary,
            ty: ty.map(OnceLock::from).unwrap_or_default(),
            derived: Derived::default(),
        })
    }
}

impl Summary {
    pub(crate) const LEAF: Summary = Summary {
        size: 1,
        depth: 0,
        marks: Marks::empty(),
        has_unknown: false,
        has_unknown_type: false,
    };

    pub(crate) fn of_text(text: &str) -> Summary {
        Summary { size: 1 + text_size(text), ..Summary::LEAF }
    }

    /// A value that is nothing but its type still costs a walk of that type.
    pub(crate) fn of_type(ty: &Type) -> Summary {
        let shape = ty.shape();
        Summary { size: shape.size, depth: shape.depth, ..Summary::LEAF }
    }

    pub(crate) fn of_unknown(unknown: &Unknown) -> Summary {
        let Summary { size, depth, .. } = match &unknown.refinement {
            Refinement::Attributes(attributes) => attributes.summary(),
            _ => Summary::of_type(&unknown.ty),
        };
        let has_unknown_type = unknown.ty.has_dynamic();
        Summary { size, depth, marks: Marks::empty(), has_unknown: true, has_unknown_type }
    }

    fn around(parts: impl Iterator<Item = Summary>) -> Summary {
        parts.fold(Summary::LEAF, |whole, part| Summary {
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth.saturating_add(1)),
            marks: whole.marks | part.marks,
            has_unknown: whole.has_unknown || part.has_unknown,
            has_unknown_type: whole.has_unknown_type || part.has_unknown_type,
        })
    }
}

/// Text weighs as much as the values that would fill the same memory.
fn text_size(text: &str) -> u32 {
    u32::try_from(text.len() / size_of::<Value>()).unwrap_or(u32::MAX - 1)
}

macro_rules! impl_contents {
    ($name:ident, $item:ty) => {
        impl $name {
            pub(crate) fn summary(&self) -> Summary {
                self.0.summary
            }

            pub(crate) fn derived(&self) -> &Derived {
                &self.0.derived
            }
        }

        impl Deref for $name {
            type Target = [$item];

            fn deref(&self) -> &[$item] {
                &self.0.items
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &$name) -> bool {
                // Where there are elements, their types settle the collection's.
                Arc::ptr_eq(&self.0, &other.0)
                    || self[..] == other[..] && (!self.is_empty() || self.ty() == other.ty())
            }
        }

        impl Eq for $name {}

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self[..].fmt(f)
            }
        }
    };
}

impl_contents!(Elements, Value);
impl_contents!(Entries, (SmolStr, Value));
