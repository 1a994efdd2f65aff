//! A variable's `type`, with the defaults of its `optional()` attributes.

use std::convert::Infallible;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use smol_str::SmolStr;

use crate::derived::SMALLEST_KEPT;
use crate::{ConversionError, Data, Exact, Fingerprint, MANY_PARTS, Type, Value, convert, unify};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub ty: Type,
    pub defaults: Defaults,
}

/// Has the shape of the type, as far down as there are defaults.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Defaults {
    #[default]
    None,
    /// For every element of a list, set or map.
    Collection(Box<Defaults>),
    Tuple(Vec<Defaults>),
    Object {
        /// The default of each attribute that has one, converted and with its own defaults.
        values: Vec<(SmolStr, Value)>,
        nested: Vec<(SmolStr, Defaults)>,
    },
}

impl Constraint {
    /// `any`, which is also what a variable without a `type` has.
    pub const ANY: Constraint = Constraint { ty: Type::Dynamic, defaults: Defaults::None };

    /// Fills in the defaults, then converts.
    pub fn convert(&self, value: &Value) -> Result<Value, ConversionError> {
        let compute = || match self.with_elements_converted(value) {
            Some(value) => convert(&value, &self.ty),
            None => convert(&self.apply_defaults(value), &self.ty),
        };
        if value.size() < SMALLEST_KEPT { compute() } else { value.derived_value(self, compute) }
    }

    /// After an edit, a long tuple or object is a new one with nearly all its old elements, each of
    /// which has kept its conversion. `None` unless the elements can be converted one by one.
    fn with_elements_converted(&self, value: &Value) -> Option<Value> {
        let ((Data::Tuple(_), Type::List(ty) | Type::Set(ty)) | (Data::Object(_), Type::Map(ty))) =
            (value.data(), &self.ty)
        else {
            return None;
        };
        let lasting = value.values().filter(|it| it.is_shared_collection()).count();
        if lasting < MANY_PARTS.max(value.values().len() / 2) || ty.has_dynamic() {
            return None;
        }
        let defaults = match &self.defaults {
            Defaults::None => Defaults::None,
            Defaults::Collection(element) => (**element).clone(),
            Defaults::Tuple(_) | Defaults::Object { .. } => return None,
        };
        let element = Constraint { ty: (**ty).clone(), defaults };
        let question = Fingerprint::of(&element);
        let mut is_valid = true;
        let converted = value.map_values(|part| {
            let compute = || convert(&element.apply_defaults(part), &element.ty);
            let converted = part.derived_value(question, compute);
            is_valid &= converted.is_ok();
            converted.unwrap_or(Value::NULL)
        });
        is_valid.then_some(converted)
    }

    /// Fills in attributes that are absent or null. A value of the wrong shape is left for
    /// conversion to refuse.
    pub fn apply_defaults(&self, value: &Value) -> Value {
        self.defaults.apply(value)
    }
}

impl From<Type> for Constraint {
    fn from(ty: Type) -> Constraint {
        Constraint { ty, defaults: Defaults::None }
    }
}

impl Defaults {
    /// The default of an object's attribute.
    pub fn value_of(&self, name: &str) -> Option<&Value> {
        let Defaults::Object { values, .. } = self else { return None };
        values.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The defaults inside an object's attribute or a map's element.
    pub fn inside_key(&self, name: &str) -> &Defaults {
        match self {
            Defaults::Collection(element) => element,
            Defaults::Object { nested, .. } => {
                nested.iter().find(|(key, _)| key == name).map_or(&Defaults::None, |(_, it)| it)
            }
            _ => &Defaults::None,
        }
    }

    /// The defaults inside an element of a list, set or tuple.
    pub fn inside_index(&self, index: usize) -> &Defaults {
        match self {
            Defaults::Collection(element) => element,
            Defaults::Tuple(elements) => elements.get(index).unwrap_or(&Defaults::None),
            _ => &Defaults::None,
        }
    }

    fn apply(&self, value: &Value) -> Value {
        if matches!(self, Defaults::None) {
            return value.clone();
        }
        if value.values().len() < MANY_PARTS {
            return self.fill_in(value);
        }
        let Ok(filled) =
            value.derived_value::<Infallible>(("filled in", self), || Ok(self.fill_in(value)));
        filled
    }

    fn may_change(&self, value: &Value) -> bool {
        if matches!(self, Defaults::None) {
            return false;
        }
        let Some(entries) = value.as_entries() else {
            let mut elements = value.values().enumerate();
            return elements.any(|(index, element)| self.inside_index(index).may_change(element));
        };
        let may_be_unset = |name| entries.get(name).is_none_or(|given| !given.is_not_null());
        self.values().iter().any(|(name, _)| may_be_unset(name))
            || entries.iter().any(|(key, given)| self.inside_key(key).may_change(given))
    }

    fn fill_in(&self, value: &Value) -> Value {
        if !self.may_change(value) {
            return value.clone();
        }
        let filled = if let Some(elements) = value.as_elements() {
            let filled = elements.iter().enumerate();
            Value::tuple(filled.map(|(index, element)| self.inside_index(index).apply(element)))
        } else if let Some(entries) = value.as_entries() {
            let given = entries.iter().map(|(key, it)| (key.clone(), self.apply_to_entry(key, it)));
            let absent = self.values().iter().filter(|(name, _)| entries.get(name).is_none());
            Value::object(given.chain(absent.cloned()))
        } else {
            return value.clone();
        };
        restore_kind(value, filled).with_marks(value.marks())
    }

    fn apply_to_entry(&self, key: &str, given: &Value) -> Value {
        let inside = self.inside_key(key);
        match self.value_of(key) {
            Some(default) if given.is_null() => default.clone(),
            Some(default) if default.is_not_null() => inside.apply(given).not_null(),
            _ => inside.apply(given),
        }
    }

    fn values(&self) -> &[(SmolStr, Value)] {
        if let Defaults::Object { values, .. } = self { values } else { &[] }
    }
}

impl Hash for Defaults {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Defaults::None => {}
            Defaults::Collection(element) => element.hash(state),
            Defaults::Tuple(elements) => elements.hash(state),
            Defaults::Object { values, nested } => {
                (values.len(), nested).hash(state);
                values.iter().for_each(|(name, value)| (name, Exact(value)).hash(state));
            }
        }
    }
}

/// A list, set or map stays one if its filled elements still have a common type.
fn restore_kind(original: &Value, filled: Value) -> Value {
    let collection = match original.data() {
        Data::List(_) => Type::list,
        Data::Set(_) => Type::set,
        Data::Map(_) => Type::map,
        _ => return filled,
    };
    if filled.values().len() == 0 {
        return original.clone();
    }
    let element = unify(filled.values().map(Value::ty));
    element.and_then(|element| convert(&filled, &collection(element)).ok()).unwrap_or(filled)
}
