//! The parts of the inputs that a rule reads, each with the tests that the rule puts it to.

mod walk;

use std::rc::Rc;

use smol_str::SmolStr;
use tfcond_eval::Pattern;
use tfcond_model::Symbol;
use tfcond_syntax::{BinaryOp, Expr};
use tfcond_value::{Defaults, PathStep, Type, Value};

pub(crate) use self::walk::parts;
use crate::input_tree::is_blank;
use crate::slice::Slice;

#[derive(Clone, PartialEq)]
pub(crate) struct Place {
    /// The position in the slice.
    pub(crate) variable: usize,
    pub(crate) path: Vec<PathStep>,
}

pub(crate) struct Part<'m> {
    pub(crate) place: Place,
    /// Of the attribute or the variable that it is, or is an element of.
    pub(crate) name: SmolStr,
    pub(crate) ty: Type,
    /// What it is when it is left out. `None` if it cannot be.
    pub(crate) default: Option<Value>,
    /// In the rule's condition.
    pub(crate) uses: Vec<Use<'m>>,
    /// In the locals and validations that come before the rule.
    pub(crate) earlier_tests: Vec<Test>,
}

pub(crate) struct Use<'m> {
    pub(crate) test: Test,
    /// The whole comparison or call.
    pub(crate) expr: &'m Expr,
    /// What stands for the part in it.
    pub(crate) subject: &'m Expr,
    /// What stands for the constant in it.
    pub(crate) constant: Option<&'m Expr>,
}

#[derive(Clone)]
pub(crate) enum Test {
    Null,
    /// Equality with any of these.
    OneOf(Vec<Value>),
    /// With the part on the left.
    Bound(Measure, BinaryOp, i64),
    Matches(Rc<Pattern>),
    /// It starts or ends with this, or holds it.
    Has(SmolStr),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    Value,
    Length,
}

impl Place {
    /// Whether `other` is this place or inside it.
    pub(crate) fn holds(&self, other: &Place) -> bool {
        self.variable == other.variable && other.path.starts_with(&self.path)
    }

    /// The place that holds it, unless it is a whole variable.
    pub(crate) fn parent(&self) -> Option<Place> {
        let (_, path) = self.path.split_last()?;
        Some(Place { variable: self.variable, path: path.to_vec() })
    }

    pub(crate) fn then(mut self, step: PathStep) -> Place {
        self.path.push(step);
        self
    }
}

impl Test {
    pub(crate) fn is_for_empty(&self) -> bool {
        match self {
            Test::OneOf(values) => values.iter().all(is_blank),
            Test::Bound(Measure::Length, BinaryOp::GreaterOrEqual | BinaryOp::Less, bound) => {
                *bound == 1
            }
            Test::Bound(Measure::Length, _, bound) => *bound == 0,
            _ => false,
        }
    }

    pub(crate) fn is_for_presence(&self) -> bool {
        matches!(self, Test::Null) || self.is_for_empty()
    }
}

impl<'m> Part<'m> {
    /// `None` if the type has no such part.
    pub(crate) fn declared(slice: &Slice, place: Place) -> Option<Part<'m>> {
        let variable = slice.variable(place.variable);
        let constraint = variable.constraint.as_ref()?;
        let (mut ty, mut defaults) = (&constraint.ty, &constraint.defaults);
        let (mut name, mut default) = (&variable.name, variable.default.clone());
        for step in &place.path {
            default = None;
            match (ty, step) {
                (Type::Object(object), PathStep::Key(key)) => {
                    if object.attribute(key)?.optional {
                        default = Some(defaults.value_of(key).cloned().unwrap_or(Value::NULL));
                    }
                    (name, defaults) = (key, defaults.inside_key(key));
                }
                (_, PathStep::Key(key)) => (name, defaults) = (key, &Defaults::None),
                _ => defaults = defaults.inside_index(0),
            }
            ty = ty.part(step)?;
        }
        let (name, ty) = (name.clone(), ty.clone());
        Some(Part { place, name, ty, default, uses: Vec::new(), earlier_tests: Vec::new() })
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = &Test> {
        self.uses.iter().map(|it| &it.test)
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = (&Use<'m>, &Pattern)> {
        self.uses.iter().filter_map(|it| match &it.test {
            Test::Matches(pattern) => Some((it, &**pattern)),
            _ => None,
        })
    }

    /// All that it is compared with for equality.
    pub(crate) fn choices(&self) -> impl Iterator<Item = &Value> {
        self.tests().flat_map(|test| match test {
            Test::OneOf(values) => values.as_slice(),
            _ => &[],
        })
    }

    pub(crate) fn bounds(
        &self,
        wanted: Measure,
    ) -> impl Iterator<Item = (&Use<'m>, BinaryOp, i64)> {
        self.uses.iter().filter_map(move |it| match it.test {
            Test::Bound(measure, op, bound) if measure == wanted => Some((it, op, bound)),
            _ => None,
        })
    }

    /// Whether it is in the variable that the rule validates.
    pub(crate) fn is_validated(&self, slice: &Slice) -> bool {
        slice.rule.owner == Symbol::Variable(slice.variables[self.place.variable])
    }

    pub(crate) fn is_collection(&self) -> bool {
        self.ty.element().is_some()
    }
}
