//! Values: making them, and asking about them.

use std::sync::Arc;

use smol_str::SmolStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::collection::Summary;
use crate::{Elements, Entries, Number, Type, Unknown};

/// `==` is identity: the same type, data and marks. The language's own is [`Value::equals`].
/// `Debug` withholds marked parts, like every other rendering.
#[derive(Clone, PartialEq, Eq)]
pub struct Value {
    data: Data,
    marks: Marks,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Data {
    Null(Type),
    Unknown(Arc<Unknown>),
    Bool(bool),
    Number(Number),
    String(SmolStr),
    List(Elements),
    Set(Elements),
    Map(Entries),
    Tuple(Elements),
    Object(Entries),
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        const EPHEMERAL = 2;
        /// Plain to Terraform, but on its way into a secret, or perhaps meant as one. It travels
        /// and is hidden like the others, and must never change what the language does.
        const WITHHELD = 4;
    }
}

impl Marks {
    /// What to call a value that has these marks; `None` if there are none.
    pub fn name(self) -> Option<&'static str> {
        if self.is_empty() {
            return None;
        }
        Some(if self - Marks::WITHHELD == Marks::EPHEMERAL { "ephemeral" } else { "sensitive" })
    }

    /// What the language asks. Whether a value may be shown is [`Marks::is_empty`].
    pub fn is_secret_to_terraform(self) -> bool {
        self.intersects(Marks::SENSITIVE | Marks::EPHEMERAL)
    }
}

/// The text in Unicode's composed form (NFC), which all of Terraform's strings and keys have.
pub fn normalize(text: impl Into<SmolStr>) -> SmolStr {
    let text = text.into();
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

impl Value {
    /// The literal `null`, which has no type.
    pub const NULL: Value = Value::new(Data::Null(Type::Dynamic));

    pub(crate) const fn new(data: Data) -> Value {
        Value { data, marks: Marks::empty() }
    }

    pub fn null(ty: Type) -> Value {
        Value::new(Data::Null(ty.without_optional()))
    }

    pub fn string(text: impl Into<SmolStr>) -> Value {
        Value::new(Data::String(normalize(text)))
    }

    /// The value without regard to its marks: whoever shows it must check [`Value::marks`].
    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => elements.ty(),
            Data::Map(entries) | Data::Object(entries) => entries.ty(),
        }
    }

    /// Whether this is a bare `null` or an unknown of unknown type.
    pub fn is_untyped(&self) -> bool {
        match &self.data {
            Data::Null(ty) => ty.is_dynamic(),
            Data::Unknown(unknown) => unknown.ty.is_dynamic(),
            _ => false,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether the value is certain not to be null, even if it is unknown.
    pub fn is_not_null(&self) -> bool {
        self.as_unknown().map_or(!self.is_null(), |unknown| unknown.not_null)
    }

    /// True for a collection that merely holds unknowns.
    pub fn is_known(&self) -> bool {
        !matches!(self.data, Data::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.summary().has_unknown
    }

    /// Whether some part is an unknown whose type, or part of whose type, is not known either.
    pub(crate) fn has_unknown_type(&self) -> bool {
        self.summary().has_unknown_type
    }

    pub fn first_unknown(&self) -> Option<&Unknown> {
        if self.is_wholly_known() {
            return None;
        }
        self.as_unknown().or_else(|| self.values().find_map(Value::first_unknown))
    }

    /// An unknown part that Terraform may know, although we do not.
    pub fn first_hidden(&self) -> Option<&Unknown> {
        if self.is_wholly_known() {
            return None;
        }
        let unknown = self.as_unknown().filter(|it| !it.reason.is_inherent());
        unknown.or_else(|| self.values().find_map(Value::first_hidden))
    }

    /// An unknown part whose type Terraform may know, although we do not. With that type it may
    /// find a common type where we find none, so that must not be an error.
    pub fn first_hidden_type(&self) -> Option<&Unknown> {
        if !self.has_unknown_type() {
            return None;
        }
        let unknown = self.as_unknown().filter(|it| !it.reason.is_inherent());
        unknown.or_else(|| self.values().find_map(Value::first_hidden_type))
    }

    /// Roughly how many values a walk would visit, with long strings and numbers counting as several.
    pub fn size(&self) -> usize {
        self.summary().size as usize
    }

    /// How many levels of collections the value has.
    pub fn depth(&self) -> usize {
        self.summary().depth.into()
    }

    /// The marks on the value as a whole.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The marks on the value or on any part of it.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// Adds marks.
    pub fn with_marks(mut self, marks: Marks) -> Value {
        self.marks |= marks;
        self
    }

    /// Removes these marks from the value as a whole; its parts keep theirs.
    pub fn without_marks(mut self, marks: Marks) -> Value {
        self.marks -= marks;
        self
    }

    /// Removes the marks from the value as a whole; its parts keep theirs.
    pub fn unmarked(self) -> Value {
        self.without_marks(Marks::all())
    }

    /// Removes the marks from the value and from all its parts.
    pub fn deeply_unmarked(self) -> Value {
        let value = self.unmarked();
        if value.deep_marks().is_empty() {
            return value;
        }
        value.map_values(|part| part.clone().deeply_unmarked())
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(it) = self.data { Some(it) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(it) = &self.data { Some(it) } else { None }
    }

    /// A whole number, zero or more.
    pub fn as_usize(&self) -> Option<usize> {
        usize::try_from(self.as_number()?.to_i64()?).ok()
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_smol_str().map(SmolStr::as_str)
    }

    pub fn as_smol_str(&self) -> Option<&SmolStr> {
        if let Data::String(it) = &self.data { Some(it) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Data::Unknown(it) = &self.data { Some(it) } else { None }
    }

    pub(crate) fn summary(&self) -> Summary {
        let summary = match &self.data {
            Data::Bool(_) => Summary::LEAF,
            Data::Number(number) => Summary { size: number.size(), ..Summary::LEAF },
            Data::String(text) => Summary::of_text(text),
            Data::Null(ty) => Summary::of_type(ty),
            Data::Unknown(unknown) => Summary::of_unknown(unknown),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                elements.summary()
            }
            Data::Map(entries) | Data::Object(entries) => entries.summary(),
        };
        Summary { marks: summary.marks | self.marks, ..summary }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::new(Data::Bool(value))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::new(Data::Number(number))
    }
}

macro_rules! convert_with {
    ($make:expr => $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Value {
                $make(source)
            }
        }
    )*};
}

convert_with!(|integer| Value::from(Number::from(integer)) => i32, i64, usize);
convert_with!(Value::string => &str, String, SmolStr);
