//! What holds of an expression for every input.

use std::rc::Rc;

use tfcond_value::{Type, Value};

const MOST_SOURCES: usize = 32;

/// Which inputs can make something happen, from none to all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Risk {
    Never,
    /// Only one with `null` written in it.
    OnExplicitNull,
    /// Only one with a null in it, which leaving something out can also cause.
    OnOmission,
    Maybe,
    Always,
}

/// All but `crash` is about the value that the expression has if it has one.
#[derive(Clone)]
pub(crate) struct Fact {
    pub(crate) ty: Type,
    /// Otherwise it may also be an empty collection of another type, or have been converted to fit
    /// one. It still has no part that `ty` lacks.
    pub(crate) is_exact: bool,
    /// It is a list, set or map that is inexact only because `[]` or `{}` may stand in for it.
    pub(crate) has_exact_elements: bool,
    pub(crate) constant: Option<Value>,
    pub(crate) null: Risk,
    pub(crate) crash: Risk,
    /// The parts of the inputs that it may be.
    pub(crate) nodes: Vec<usize>,
    /// If it has parts, it is one of `nodes`.
    pub(crate) is_input: bool,
    /// The parts of the inputs that it is computed from.
    pub(crate) sources: Vec<usize>,
    /// What holds of each element of a sequence that the rule builds.
    pub(crate) element: Option<Rc<Fact>>,
    /// It is empty only if a collection in the inputs is.
    pub(crate) is_filled: bool,
    /// It is a length, or a sum of lengths.
    pub(crate) is_length: bool,
}

impl Fact {
    pub(crate) fn unknown() -> Fact {
        Fact { null: Risk::Maybe, ..Fact::of_type(Type::Dynamic, Risk::Maybe) }
    }

    /// A value that is not null.
    pub(crate) fn of_type(ty: Type, crash: Risk) -> Fact {
        Fact {
            ty,
            is_exact: true,
            has_exact_elements: false,
            constant: None,
            null: Risk::Never,
            crash,
            nodes: Vec::new(),
            is_input: false,
            sources: Vec::new(),
            element: None,
            is_filled: false,
            is_length: false,
        }
    }

    pub(crate) fn constant(value: Value) -> Fact {
        let null = if value.is_null() { Risk::Maybe } else { Risk::Never };
        Fact { null, constant: Some(value.clone()), ..Fact::of_type(value.ty(), Risk::Never) }
    }

    pub(crate) fn bool(truth: Option<bool>, crash: Risk) -> Fact {
        Fact { constant: truth.map(Value::from), ..Fact::of_type(Type::Bool, crash) }
    }

    /// `crash` must cover that of the elements.
    pub(crate) fn sequence(element: Fact, crash: Risk) -> Fact {
        let element = Fact { crash: Risk::Never, ..element };
        let sources = element.sources.clone();
        Fact { element: Some(Rc::new(element)), sources, ..Fact::of_type(Type::Dynamic, crash) }
    }

    pub(crate) fn made_from<'f>(mut self, parts: impl IntoIterator<Item = &'f Fact>) -> Fact {
        for part in parts {
            self.sources = union(self.sources, &part.sources);
        }
        self
    }

    /// What holds of a value that is this one or `other`.
    pub(crate) fn or(self, other: Fact) -> Fact {
        let (null, crash) =
            (self.null.max(other.null), self.crash.max(other.crash).min(Risk::Maybe));
        match (self.is_blank(), other.is_blank()) {
            (true, false) => other.or(self),
            (false, true) => {
                let is_exact = self.is_exact && other.constant.as_ref().is_some_and(Value::is_null);
                let has_exact_elements =
                    self.has_exact_elements || self.is_exact && self.ty.element().is_some();
                Fact {
                    is_exact,
                    has_exact_elements,
                    constant: None,
                    null,
                    crash,
                    is_filled: false,
                    ..self
                }
            }
            _ => {
                let is_alike = self.ty == other.ty;
                let elements = self.element.zip(other.element);
                let element = elements.map(|(a, b)| Rc::new(Fact::clone(&a).or(Fact::clone(&b))));
                Fact {
                    ty: if is_alike { self.ty } else { Type::Dynamic },
                    is_exact: self.is_exact && other.is_exact,
                    has_exact_elements: false,
                    constant: self.constant.filter(|it| other.constant.as_ref() == Some(it)),
                    null,
                    crash,
                    nodes: union(self.nodes, &other.nodes),
                    is_input: false,
                    sources: union(self.sources, &other.sources),
                    element,
                    is_filled: false,
                    is_length: false,
                }
            }
        }
    }

    /// What still holds once it has been converted to a type that it shares with another value.
    pub(crate) fn converted(self) -> Fact {
        Fact { element: None, ..self }
    }

    /// Whether it is a list or a set, or a tuple that the rule builds.
    pub(crate) fn is_sequence(&self) -> bool {
        self.element.is_some() || matches!(self.ty, Type::List(_) | Type::Set(_))
    }

    pub(crate) fn is_collection(&self) -> bool {
        self.element.is_some() && self.ty.is_dynamic()
            || !(self.ty.is_primitive() || self.ty.is_dynamic())
    }

    pub(crate) fn truth(&self) -> Option<bool> {
        self.constant.as_ref()?.as_bool()
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.constant.as_ref()?.as_str()
    }

    /// The type, if every value has just that one.
    pub(crate) fn exact_type(&self) -> Option<&Type> {
        (self.is_exact && !self.ty.has_dynamic()).then_some(&self.ty)
    }

    /// When it fails to give a value of `ty`, or one that always converts to it.
    pub(crate) fn risk_as(&self, ty: &Type) -> Risk {
        let fits = self
            .exact_type()
            .is_some_and(|it| it == ty || it.is_primitive() && *ty == Type::String);
        self.risk_unless(fits)
    }

    /// When it fails to give a value that is not null, if that is all it takes.
    pub(crate) fn risk_unless(&self, fits: bool) -> Risk {
        self.crash.max(if fits { self.null } else { Risk::Maybe })
    }

    /// A bare `null`, `[]` or `{}`: what people fall back on.
    fn is_blank(&self) -> bool {
        self.constant.as_ref().is_some_and(|it| {
            it.is_untyped()
                || matches!(self.ty, Type::Tuple(_) | Type::Object(_)) && it.values().len() == 0
        })
    }
}

fn union(mut all: Vec<usize>, more: &[usize]) -> Vec<usize> {
    for &node in more {
        if all.len() < MOST_SOURCES && !all.contains(&node) {
            all.push(node);
        }
    }
    all
}
