//! Values that cannot be computed yet, why not, and what is certain about them all the same.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::collection::sorted;
use crate::{Data, Entries, Number, Reason, Type, Value};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unknown {
    pub ty: Type,
    pub reason: Reason,
    pub not_null: bool,
    pub refinement: Refinement,
}

/// What holds for an unknown, provided that it is not null.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refinement {
    None,
    /// The start of a string.
    Prefix(SmolStr),
    /// The range of a number.
    Range(NumberRange),
    /// The size of a list, set or map, both ends included.
    Length {
        min: usize,
        max: usize,
    },
    /// See [`Value::open_object`].
    Attributes(Entries),
    /// See [`Value::loose`].
    Loose(Value),
}

/// Both ends are included; an open end is infinite.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NumberRange {
    pub min: Number,
    pub max: Number,
}

impl Value {
    pub fn unknown(ty: Type, reason: Reason) -> Value {
        Unknown::new(ty.without_optional(), reason).into()
    }

    /// An object of which only some attributes are known, such as a resource without its schema.
    /// It is a non-null unknown of unknown type, except that those attributes can be read.
    pub fn open_object<K: Into<SmolStr>>(
        known: impl IntoIterator<Item = (K, Value)>,
        reason: Reason,
    ) -> Value {
        let refinement = Refinement::Attributes(Entries::new(sorted(known), None));
        Unknown { ty: Type::Dynamic, reason, not_null: true, refinement }.into()
    }

    /// A primitive that a provider may have converted to another primitive type. It is a non-null
    /// unknown of unknown type, except that it converts to primitives as `primitive` does, and
    /// differs from whatever reads differently as a string.
    pub fn loose(primitive: Value, reason: Reason) -> Value {
        let marks = primitive.marks();
        let refinement = Refinement::Loose(primitive.unmarked());
        Value::from(Unknown { ty: Type::Dynamic, reason, not_null: true, refinement })
            .with_marks(marks)
    }

    /// Notes that an unknown is not null. As in Terraform, an untyped one takes no refinement.
    pub fn not_null(self) -> Value {
        match self.as_unknown() {
            Some(unknown) if !unknown.not_null => self.refine(|it| it.not_null = true),
            _ => self,
        }
    }

    /// Notes how an unknown string starts. What follows must not be able to alter the prefix.
    pub fn with_prefix(self, prefix: impl Into<SmolStr>) -> Value {
        let prefix = prefix.into();
        if prefix.is_empty() {
            return self;
        }
        self.refine(|it| it.refinement = Refinement::Prefix(prefix))
    }

    /// Notes the range of an unknown number.
    pub fn with_bounds(self, bounds: NumberRange) -> Value {
        self.refine(|it| it.refinement = Refinement::Range(bounds))
    }

    /// Notes the size of an unknown list, set or map. `usize::MAX` leaves the end open.
    pub fn with_length(self, min: usize, max: usize) -> Value {
        self.refine(|it| it.refinement = Refinement::Length { min, max })
    }

    fn refine(self, change: impl FnOnce(&mut Unknown)) -> Value {
        let Some(unknown) = self.as_unknown().filter(|it| !it.ty.is_dynamic()) else { return self };
        let mut unknown = unknown.clone();
        change(&mut unknown);
        unknown.only_possible_value().unwrap_or_else(|| unknown.into()).with_marks(self.marks())
    }

    /// The range of a number, known or not.
    pub fn bounds(&self) -> NumberRange {
        if let Some(number) = self.as_number() {
            return NumberRange { min: number.clone(), max: number.clone() };
        }
        match self.as_unknown().map(|it| &it.refinement) {
            Some(Refinement::Range(bounds)) => bounds.clone(),
            _ => NumberRange { min: Number::infinity().negate(), max: Number::infinity() },
        }
    }

    /// The least and the greatest number of elements that a collection may have, known or not.
    pub fn length_bounds(&self) -> (usize, usize) {
        let count = self.values().len();
        match self.data() {
            Data::Unknown(unknown) => match (&unknown.ty, &unknown.refinement) {
                (Type::Tuple(elements), _) => (elements.len(), elements.len()),
                (Type::Object(attributes), _) => (attributes.len(), attributes.len()),
                (_, Refinement::Length { min, max }) => (*min, *max),
                _ => (0, usize::MAX),
            },
            // Unknown members may turn out to repeat others.
            Data::Set(_) if !self.is_wholly_known() => (1, count),
            _ => (count, count),
        }
    }
}

impl Unknown {
    fn new(ty: Type, reason: Reason) -> Unknown {
        Unknown { ty, reason, not_null: false, refinement: Refinement::None }
    }

    /// Another unknown, for the same reason.
    pub fn derive(&self, ty: Type) -> Value {
        Value::unknown(ty, self.reason.clone())
    }

    /// How an unknown string starts; empty when that is not known.
    pub fn prefix(&self) -> &str {
        if let Refinement::Prefix(prefix) = &self.refinement { prefix } else { "" }
    }

    /// The known attributes of a [`Value::open_object`].
    pub fn known_attributes(&self) -> Option<&Entries> {
        if let Refinement::Attributes(known) = &self.refinement { Some(known) } else { None }
    }

    /// The primitive in a [`Value::loose`], without the marks of the whole.
    pub fn loose_value(&self) -> Option<&Value> {
        if let Refinement::Loose(value) = &self.refinement { Some(value) } else { None }
    }

    fn only_possible_value(&self) -> Option<Value> {
        if !self.not_null {
            return None;
        }
        let length = match &self.refinement {
            Refinement::Range(NumberRange { min, max })
                if min.equals(max) && !min.is_infinite() =>
            {
                return Some(min.clone().into());
            }
            Refinement::Length { min, max } if min == max => *min,
            _ => return None,
        };
        let element = self.ty.element()?.clone();
        let elements = std::iter::repeat_n(self.derive(element.clone()), length);
        match (&self.ty, length) {
            (Type::List(_), _) => Some(Value::list(element, elements)),
            (Type::Set(_), 0 | 1) => Some(Value::set(element, elements)),
            (Type::Map(_), 0) => Some(Value::map::<SmolStr>(element, [])),
            _ => None,
        }
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Value {
        Value::new(Data::Unknown(Arc::new(unknown)))
    }
}
