//! Why an expression has no value.

use std::fmt;
use std::ops::Deref;

use tfcond_syntax::TextRange;
use tfcond_value::{Cause, Marks, Reason, Type, Value};

/// Dereferences to its [`ErrorData`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<ErrorData>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ErrorData {
    /// The sub-expression or step at fault.
    pub range: TextRange,
    /// A short title.
    pub summary: String,
    /// Whole sentences. Shows the offending value, unless that is marked.
    pub detail: String,
    pub kind: ErrorKind,
    pub misspelling: Option<Misspelling>,
    /// What Terraform carries on with. Its type counts even where the error is dropped:
    /// `true ? 1 : "a${null}"` is a string.
    stand_in: Option<Value>,
    /// The detail quotes no value, so it may be shown even for a secret.
    is_discreet: bool,
}

/// A name that is probably misspelt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Misspelling {
    pub written: String,
    pub meant: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// A null argument, operand, condition, key or interpolation, or a step into null.
    Null,
    /// An object has no such attribute.
    MissingAttribute,
    /// A list or map has no such element.
    BadIndex,
    MissingFile,
    UnknownFunction,
    Arity,
    /// A name that means nothing, in a language where `try` can catch that.
    UnknownName,
    Other,
}

pub(crate) const WITHHELD: &str = "the details could reveal a sensitive or ephemeral value";

impl Error {
    pub fn new(range: TextRange, summary: impl Into<String>, detail: impl Into<String>) -> Error {
        let (summary, detail) = (summary.into(), detail.into());
        Error(Box::new(ErrorData {
            range,
            summary,
            detail,
            kind: ErrorKind::Other,
            misspelling: None,
            stand_in: None,
            is_discreet: false,
        }))
    }

    pub fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_sentence(mut self, sentence: &str) -> Error {
        self.0.detail = format!("{} {sentence}", self.detail);
        self
    }

    pub fn with_misspelling(mut self, written: &str, meant: Option<&str>) -> Error {
        self.0.misspelling =
            meant.map(|meant| Misspelling { written: written.into(), meant: meant.into() });
        self
    }

    pub(crate) fn null(range: TextRange, summary: &str, detail: impl Into<String>) -> Error {
        Error::new(range, summary, detail).with_kind(ErrorKind::Null)
    }

    pub(crate) fn with_stand_in(mut self, value: Value) -> Error {
        self.0.stand_in = Some(value);
        self
    }

    pub(crate) fn without_stand_in(mut self) -> Error {
        self.0.stand_in = None;
        self
    }

    pub(crate) fn stand_in(&self) -> Value {
        self.stand_in.clone().unwrap_or_else(|| placeholder(Type::Dynamic))
    }

    /// Hides the detail if there are any `marks`, those of the value that the error is about.
    pub(crate) fn withheld_if(mut self, marks: Marks) -> Error {
        if !marks.is_empty() {
            self.0.detail = format!("No more is shown, because {WITHHELD}.");
            self.0.misspelling = None;
        }
        self
    }

    pub(crate) fn discreet(mut self) -> Error {
        self.0.is_discreet = true;
        self
    }

    /// Hides the detail. For an expression that computes a secret from values without marks.
    pub fn withheld(self) -> Error {
        use ErrorKind::{Arity, MissingFile, UnknownFunction};
        if self.is_discreet || matches!(self.kind, Arity | MissingFile | UnknownFunction) {
            return self;
        }
        self.withheld_if(Marks::WITHHELD)
    }
}

impl Deref for Error {
    type Target = ErrorData;

    fn deref(&self) -> &ErrorData {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.summary, self.detail)
    }
}

impl std::error::Error for Error {}

/// An unknown that is only there for its type.
pub(crate) fn placeholder(ty: Type) -> Value {
    Value::unknown(ty, Reason::new(Cause::Inherent, "a part of it failed"))
}

/// Keeps the first error of an expression while the rest of it is evaluated.
#[derive(Default)]
pub(crate) struct FirstError(Option<Error>);

impl FirstError {
    /// The value, or else what to carry on with.
    pub(crate) fn recover(&mut self, result: Result<Value, Error>) -> Value {
        result.unwrap_or_else(|error| {
            let stand_in = error.stand_in();
            self.record(error);
            stand_in
        })
    }

    pub(crate) fn record(&mut self, error: Error) {
        self.0.get_or_insert(error);
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn finish(self, value: Value) -> Result<Value, Error> {
        match self.0 {
            Some(error) => Err(error.with_stand_in(value)),
            None => Ok(value),
        }
    }

    /// Gives up with `error`, or with the earlier one that may have caused it.
    pub(crate) fn abort(self, error: Error) -> Error {
        self.0.unwrap_or(error).without_stand_in()
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 100;
    let allowed = (name.len() / 3).clamp(1, 3);
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}
