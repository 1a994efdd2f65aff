//! Types, and type constraints without their defaults.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use smol_str::SmolStr;

use crate::Fingerprint;
use crate::display::ObjectKey;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// `any` in a constraint; in a value, the type of a bare `null` or of an untyped unknown.
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<TupleType>),
    Object(Arc<ObjectType>),
}

/// Dereferences to the types of the elements.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TupleType {
    shape: Shape,
    elements: Vec<Type>,
}

/// Dereferences to the attributes, sorted by name.
#[derive(Debug, Eq)]
pub struct ObjectType {
    shape: Shape,
    attributes: Vec<AttributeType>,
    /// The type of the values that this constraint yields, where that differs from it.
    without_optional: Option<Type>,
    fingerprint: OnceLock<Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AttributeType {
    pub name: SmolStr,
    pub ty: Type,
    /// Only ever set in a constraint.
    pub optional: bool,
}

/// Facts about a whole type, kept so that asking for them needs no walk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) size: u32,
    pub(crate) depth: u16,
    has_dynamic: bool,
    has_optional: bool,
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
        let elements = Vec::from_iter(elements);
        Type::Tuple(Arc::new(TupleType { shape: Shape::around(&elements), elements }))
    }

    /// The names must differ.
    pub fn object<N: Into<SmolStr>>(attributes: impl IntoIterator<Item = (N, Type)>) -> Type {
        let required =
            |(name, ty): (N, _)| AttributeType { name: name.into(), ty, optional: false };
        Type::object_with_optional(attributes.into_iter().map(required).collect())
    }

    /// The names must differ.
    pub fn object_with_optional(mut attributes: Vec<AttributeType>) -> Type {
        attributes.sort_by(|left, right| left.name.cmp(&right.name));
        let mut shape = Shape::around(attributes.iter().map(|it| &it.ty));
        shape.has_optional |= attributes.iter().any(|it| it.optional);
        let without_optional = shape.has_optional.then(|| {
            Type::object(attributes.iter().map(|it| (it.name.clone(), it.ty.without_optional())))
        });
        Type::Object(Arc::new(ObjectType {
            shape,
            attributes,
            without_optional,
            fingerprint: OnceLock::new(),
        }))
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self, Type::Dynamic)
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::Bool | Type::Number | Type::String)
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The type of an object's attribute.
    pub fn attribute(&self, name: &str) -> Option<&Type> {
        let Type::Object(object) = self else { return None };
        object.attribute(name).map(|it| &it.ty)
    }

    /// Whether `any` occurs anywhere in the type.
    pub fn has_dynamic(&self) -> bool {
        self.shape().has_dynamic
    }

    /// Whether an optional attribute occurs anywhere in the type.
    pub(crate) fn has_optional(&self) -> bool {
        self.shape().has_optional
    }

    /// The type with every optional attribute made an ordinary one, as it is in a value.
    pub fn without_optional(&self) -> Type {
        if !self.has_optional() {
            return self.clone();
        }
        match self {
            Type::List(element) => Type::list(element.without_optional()),
            Type::Set(element) => Type::set(element.without_optional()),
            Type::Map(element) => Type::map(element.without_optional()),
            Type::Tuple(elements) => Type::tuple(elements.iter().map(Type::without_optional)),
            Type::Object(object) => object.without_optional.as_ref().unwrap_or(self).clone(),
            _ => self.clone(),
        }
    }

    /// A name for use in a sentence, such as `list of string`.
    pub fn friendly_name(&self) -> String {
        match self {
            Type::Dynamic => "any type".to_owned(),
            Type::List(element) => format!("list of {}", element.friendly_name()),
            Type::Set(element) => format!("set of {}", element.friendly_name()),
            Type::Map(element) => format!("map of {}", element.friendly_name()),
            Type::Tuple(_) => "tuple".to_owned(),
            Type::Object(_) => "object".to_owned(),
            Type::Bool | Type::Number | Type::String => self.to_string(),
        }
    }

    /// The friendly name after `a` or `an`.
    pub fn with_article(&self) -> String {
        match self {
            Type::Dynamic => "a value of any type".to_owned(),
            Type::Object(_) => "an object".to_owned(),
            _ => format!("a {}", self.friendly_name()),
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Type::Dynamic => Shape { has_dynamic: true, ..Shape::LEAF },
            Type::Bool | Type::Number | Type::String => Shape::LEAF,
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                Shape::around([&**element])
            }
            Type::Tuple(tuple) => tuple.shape,
            Type::Object(object) => object.shape,
        }
    }
}

impl Shape {
    const LEAF: Shape = Shape { size: 1, depth: 0, has_dynamic: false, has_optional: false };

    fn around<'a>(parts: impl IntoIterator<Item = &'a Type>) -> Shape {
        parts.into_iter().map(Type::shape).fold(Shape::LEAF, |whole, part| Shape {
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth.saturating_add(1)),
            has_dynamic: whole.has_dynamic || part.has_dynamic,
            has_optional: whole.has_optional || part.has_optional,
        })
    }
}

impl ObjectType {
    pub fn attribute(&self, name: &str) -> Option<&AttributeType> {
        let index = self.attributes.binary_search_by(|it| it.name.as_str().cmp(name)).ok()?;
        Some(&self.attributes[index])
    }

    pub(crate) fn has_same_names(&self, other: &ObjectType) -> bool {
        self.iter().map(|it| &it.name).eq(other.iter().map(|it| &it.name))
    }
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &ObjectType) -> bool {
        self.shape == other.shape && self.attributes == other.attributes
    }
}

impl Hash for ObjectType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.get_or_init(|| Fingerprint::of(&self.attributes)).hash(state);
    }
}

impl Deref for TupleType {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        &self.elements
    }
}

impl Deref for ObjectType {
    type Target = [AttributeType];

    fn deref(&self) -> &[AttributeType] {
        &self.attributes
    }
}

/// Terraform's constraint syntax.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Dynamic => f.write_str("any"),
            Type::Bool => f.write_str("bool"),
            Type::Number => f.write_str("number"),
            Type::String => f.write_str("string"),
            Type::List(element) => write!(f, "list({element})"),
            Type::Set(element) => write!(f, "set({element})"),
            Type::Map(element) => write!(f, "map({element})"),
            Type::Tuple(elements) => write!(f, "tuple([{}])", elements.iter().format(", ")),
            Type::Object(object) if object.is_empty() => f.write_str("object({})"),
            Type::Object(object) => write!(f, "object({{ {} }})", object.iter().format(", ")),
        }
    }
}

impl fmt::Display for AttributeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.optional {
            write!(f, "{} = optional({})", ObjectKey(&self.name), self.ty)
        } else {
            write!(f, "{} = {}", ObjectKey(&self.name), self.ty)
        }
    }
}
