//! What a body may hold, as a table, and the check of a body against it.

mod check;

use tfcond_eval::Feature;
use tfcond_syntax::json::{self, Strings};
use tfcond_syntax::{Attribute, Block};

pub(crate) use self::check::Checker;
pub(super) use self::check::SoundBlocks;
use crate::Located;

pub(crate) struct BodySchema {
    fields: &'static [Field],
    others: Others,
    /// How JSON reads the strings of an argument whose field does not say.
    strings: Strings,
}

/// What a body takes beside its fields.
#[derive(Clone, Copy)]
enum Others {
    Nothing,
    Arguments,
    /// Any argument, and any block whose body keeps to this schema.
    Anything(&'static BodySchema),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    name: &'static str,
    sort: FieldKind,
    /// For a block: what each label is, such as `["type", "name"]`.
    labels: &'static [&'static str],
    body: Option<&'static BodySchema>,
    /// Set if it is not allowed here: what to do about it.
    advice: Option<&'static str>,
    is_required: bool,
    is_single: bool,
    feature: Option<Feature>,
    strings: Option<Strings>,
    value_check: Option<ValueCheck>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FieldKind {
    Argument,
    Block,
}

type ValueCheck = fn(&mut Checker, &Located<Attribute>);

/// A body that is not checked at all.
pub(crate) static UNCHECKED: BodySchema = BodySchema::open(&[]);

impl BodySchema {
    /// A body that takes only `fields`.
    pub(crate) const fn closed(fields: &'static [Field]) -> BodySchema {
        BodySchema { fields, others: Others::Nothing, strings: Strings::Template }
    }

    /// A body that takes arguments of any name too.
    pub(crate) const fn any_arguments(fields: &'static [Field]) -> BodySchema {
        BodySchema { others: Others::Arguments, ..BodySchema::closed(fields) }
    }

    /// A body that takes any other argument and block too.
    pub(crate) const fn open(fields: &'static [Field]) -> BodySchema {
        BodySchema::open_around(fields, &UNCHECKED)
    }

    /// The same, with `nested` as the schema of those other blocks.
    pub(crate) const fn open_around(
        fields: &'static [Field],
        nested: &'static BodySchema,
    ) -> BodySchema {
        BodySchema { others: Others::Anything(nested), ..BodySchema::closed(fields) }
    }

    /// In JSON its strings are plain text, not templates.
    pub(crate) const fn literal(self) -> BodySchema {
        BodySchema { strings: Strings::Literal, ..self }
    }

    fn is_closed(&self) -> bool {
        matches!(self.others, Others::Nothing)
    }

    /// Whether `name` is an argument that the table allows.
    pub(crate) fn has_argument(&self, name: &str) -> bool {
        self.field(name, FieldKind::Argument).is_some_and(Field::is_allowed)
    }

    /// Whether `kind` is a block that the table allows.
    pub(crate) fn has_block(&self, kind: &str) -> bool {
        self.field(kind, FieldKind::Block).is_some_and(Field::is_allowed)
    }

    /// Whether the table has a word on this argument, to allow it or to refuse it.
    pub(crate) fn lists_argument(&self, name: &str) -> bool {
        self.field(name, FieldKind::Argument).is_some()
    }

    pub(crate) fn lists_block(&self, kind: &str) -> bool {
        self.field(kind, FieldKind::Block).is_some()
    }

    /// Whether `block` has the keyword and the number of labels that some field asks for.
    pub(crate) fn takes(&self, block: &Block) -> bool {
        let field = self.field(&block.kind.text, FieldKind::Block);
        field.is_some_and(|it| it.is_allowed() && it.labels.len() == block.labels.len())
    }

    fn field(&self, name: &str, sort: FieldKind) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name && field.sort == sort)
    }
}

impl json::BodyGrammar for BodySchema {
    fn block(&self, name: &str) -> Option<(usize, &dyn json::BodyGrammar)> {
        let field = self.field(name, FieldKind::Block)?;
        Some((field.labels.len(), field.body?))
    }

    fn strings(&self, name: &str) -> Strings {
        let field = self.field(name, FieldKind::Argument);
        field.and_then(|field| field.strings).unwrap_or(self.strings)
    }
}

pub(crate) const fn argument(name: &'static str) -> Field {
    Field::new(name, FieldKind::Argument)
}

/// An argument that holds keywords or addresses, which JSON writes without `${…}`.
pub(crate) const fn naming(name: &'static str) -> Field {
    Field { strings: Some(Strings::Expression), ..argument(name) }
}

/// An argument that Terraform reads before it evaluates anything.
pub(crate) const fn constant(name: &'static str, check: ValueCheck) -> Field {
    Field { strings: Some(Strings::Literal), ..argument(name).checked_by(check) }
}

pub(crate) const fn block(
    kind: &'static str,
    labels: &'static [&'static str],
    body: &'static BodySchema,
) -> Field {
    Field { labels, body: Some(body), ..Field::new(kind, FieldKind::Block) }
}

/// An argument that is not allowed here, and what to do about it.
pub(crate) const fn refused_argument(name: &'static str, advice: &'static str) -> Field {
    Field { advice: Some(advice), ..argument(name) }
}

pub(crate) const fn refused_block(kind: &'static str, advice: &'static str) -> Field {
    Field { advice: Some(advice), ..Field::new(kind, FieldKind::Block) }
}

impl Field {
    const fn new(name: &'static str, sort: FieldKind) -> Field {
        Field {
            name,
            sort,
            labels: &[],
            body: None,
            advice: None,
            is_required: false,
            is_single: false,
            feature: None,
            strings: None,
            value_check: None,
        }
    }

    pub(crate) const fn required(self) -> Field {
        Field { is_required: true, ..self }
    }

    /// A body takes at most one such block.
    pub(crate) const fn once(self) -> Field {
        Field { is_single: true, ..self }
    }

    /// Only the releases that have `feature` take it.
    pub(crate) const fn needs(self, feature: Feature) -> Field {
        Field { feature: Some(feature), ..self }
    }

    /// `check` is given the argument unless it is half typed.
    pub(crate) const fn checked_by(self, check: ValueCheck) -> Field {
        Field { value_check: Some(check), ..self }
    }

    fn is_allowed(&self) -> bool {
        self.advice.is_none()
    }
}
