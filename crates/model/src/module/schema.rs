//! What a body may hold, as a table, and the check of a body against it.

mod check;

use tfcond_eval::Feature;
use tfcond_syntax::json;
pub(crate) use tfcond_syntax::json::Strings;
use tfcond_syntax::{Attribute, Block};

pub(crate) use self::check::Checker;
use crate::Located;

pub(crate) struct Schema {
    entries: &'static [Entry],
    others: Others,
    /// How JSON reads the strings of an argument whose entry does not say.
    strings: Strings,
}

/// What a body takes beside its entries.
#[derive(Clone, Copy)]
enum Others {
    Nothing,
    Arguments,
    Anything,
    /// Any argument, and any block whose body keeps to this schema.
    AnythingAround(&'static Schema),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    name: &'static str,
    shape: Shape,
    is_required: bool,
    is_single: bool,
    feature: Option<Feature>,
    strings: Option<Strings>,
    value_check: Option<ValueCheck>,
}

#[derive(Clone, Copy)]
enum Shape {
    Argument,
    Block { labels: &'static [&'static str], body: &'static Schema },
    RefusedArgument { advice: &'static str },
    RefusedBlock { advice: &'static str },
}

pub(crate) type ValueCheck = fn(&mut Checker, &Located<Attribute>);

/// A body that is not checked at all.
pub(crate) static UNCHECKED: Schema = Schema::open(&[]);

impl Schema {
    /// A body that takes only `entries`.
    pub(crate) const fn closed(entries: &'static [Entry]) -> Schema {
        Schema { entries, others: Others::Nothing, strings: Strings::Template }
    }

    /// A body that takes arguments of any name too.
    pub(crate) const fn any_arguments(entries: &'static [Entry]) -> Schema {
        Schema { others: Others::Arguments, ..Schema::closed(entries) }
    }

    /// A body that takes any other argument and block too.
    pub(crate) const fn open(entries: &'static [Entry]) -> Schema {
        Schema { others: Others::Anything, ..Schema::closed(entries) }
    }

    /// The same, with `nested` as the schema of those other blocks.
    pub(crate) const fn open_around(entries: &'static [Entry], nested: &'static Schema) -> Schema {
        Schema { others: Others::AnythingAround(nested), ..Schema::closed(entries) }
    }

    /// In JSON its strings are plain text, not templates.
    pub(crate) const fn literal(self) -> Schema {
        Schema { strings: Strings::Literal, ..self }
    }

    fn is_closed(&self) -> bool {
        matches!(self.others, Others::Nothing)
    }

    /// Whether `name` is an argument that the table allows.
    pub(crate) fn has_argument(&self, name: &str) -> bool {
        self.entry(name, Sort::Argument).is_some_and(Entry::is_allowed)
    }

    /// Whether `kind` is a block that the table allows.
    pub(crate) fn has_block(&self, kind: &str) -> bool {
        self.entry(kind, Sort::Block).is_some_and(Entry::is_allowed)
    }

    /// Whether the table has a word on this argument, to allow it or to refuse it.
    pub(crate) fn lists_argument(&self, name: &str) -> bool {
        self.entry(name, Sort::Argument).is_some()
    }

    pub(crate) fn lists_block(&self, kind: &str) -> bool {
        self.entry(kind, Sort::Block).is_some()
    }

    /// Whether `block` has the keyword and the number of labels that some entry asks for.
    pub(crate) fn takes(&self, block: &Block) -> bool {
        let shape = self.entry(&block.kind.text, Sort::Block).map(|entry| entry.shape);
        matches!(shape, Some(Shape::Block { labels, .. }) if labels.len() == block.labels.len())
    }

    fn entry(&self, name: &str, sort: Sort) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name && entry.sort() == sort)
    }
}

impl json::Schema for Schema {
    fn block(&self, name: &str) -> Option<(usize, &dyn json::Schema)> {
        match self.entry(name, Sort::Block)?.shape {
            Shape::Block { labels, body } => Some((labels.len(), body)),
            // Where a block is refused, an argument of its name may be allowed.
            _ => None,
        }
    }

    fn strings(&self, name: &str) -> Strings {
        self.entry(name, Sort::Argument).and_then(|entry| entry.strings).unwrap_or(self.strings)
    }
}

pub(crate) const fn argument(name: &'static str) -> Entry {
    Entry::new(name, Shape::Argument)
}

/// `labels` says what each label is, such as `["type", "name"]`.
pub(crate) const fn block(
    kind: &'static str,
    labels: &'static [&'static str],
    body: &'static Schema,
) -> Entry {
    Entry::new(kind, Shape::Block { labels, body })
}

/// An argument that is not allowed here, and what to do about it.
pub(crate) const fn refused_argument(name: &'static str, advice: &'static str) -> Entry {
    Entry::new(name, Shape::RefusedArgument { advice })
}

pub(crate) const fn refused_block(kind: &'static str, advice: &'static str) -> Entry {
    Entry::new(kind, Shape::RefusedBlock { advice })
}

impl Entry {
    const fn new(name: &'static str, shape: Shape) -> Entry {
        Entry {
            name,
            shape,
            is_required: false,
            is_single: false,
            feature: None,
            strings: None,
            value_check: None,
        }
    }

    pub(crate) const fn required(self) -> Entry {
        Entry { is_required: true, ..self }
    }

    /// A body takes at most one such block.
    pub(crate) const fn once(self) -> Entry {
        Entry { is_single: true, ..self }
    }

    /// Only the releases that have `feature` take it.
    pub(crate) const fn needs(self, feature: Feature) -> Entry {
        Entry { feature: Some(feature), ..self }
    }

    /// How JSON reads the argument's strings.
    pub(crate) const fn read_as(self, strings: Strings) -> Entry {
        Entry { strings: Some(strings), ..self }
    }

    /// `check` is given the argument unless it is half typed.
    pub(crate) const fn checked_by(self, check: ValueCheck) -> Entry {
        Entry { value_check: Some(check), ..self }
    }

    fn sort(&self) -> Sort {
        match self.shape {
            Shape::Argument | Shape::RefusedArgument { .. } => Sort::Argument,
            Shape::Block { .. } | Shape::RefusedBlock { .. } => Sort::Block,
        }
    }

    fn is_allowed(&self) -> bool {
        matches!(self.shape, Shape::Argument | Shape::Block { .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Argument,
    Block,
}
