//! What could be typed at the cursor.

mod allowed;
mod attributes;
mod names;
#[cfg(test)]
mod tests;
mod values;

use tfcond_model::Location;

#[derive(Debug, Clone)]
pub struct Completions {
    /// The word that an item takes the place of.
    pub replaced: Location,
    pub items: Vec<Completion>,
}

#[derive(Debug, Clone)]
pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    /// A type or a signature.
    pub detail: Option<String>,
    /// Plain text.
    pub help: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Value,
    Variable,
    Attribute,
    /// The first part of a reference, such as `var`.
    Namespace,
    Function,
}

/// With `None`, the next scenario is asked.
fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    if items.is_empty() { None } else { Some(items) }
}

impl Completion {
    fn new(kind: CompletionKind, text: impl Into<String>) -> Completion {
        Completion { text: text.into(), kind, detail: None, help: None }
    }
}
