//! Finds the parts and their tests in the text of a rule.

use std::rc::Rc;

use tfcond_eval::{parse_pattern, references};
use tfcond_model::{Symbol, attribute_name};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, For, FunctionCall, Step, StepKind};
use tfcond_value::{PathStep, Type, Value};

use super::{Measure, Part, Place, Test, Use};
use crate::context::called;
use crate::sandbox::Sandbox;

/// These give what their first argument is, as far as a test of it goes.
const TRANSPARENT: &[&str] = &[
    "try",
    "coalesce",
    "lower",
    "upper",
    "trimspace",
    "tonumber",
    "tostring",
    "tolist",
    "toset",
    "nonsensitive",
];

/// Those that the condition reads come first.
pub(crate) fn parts<'m>(sandbox: &Sandbox<'m>) -> Vec<Part<'m>> {
    let slice = sandbox.slice;
    let mut walk = Walk { sandbox, parts: Vec::new(), bindings: Vec::new(), is_in_rule: true };
    slice.rule.condition().into_iter().for_each(|it| walk.visit(it));
    walk.is_in_rule = false;
    let locals = slice.locals.iter().filter(|&&index| !slice.is_constant(index));
    let locals = locals.map(|&index| &slice.context.module.locals[index].value);
    let conditions = slice.earlier_rules.iter().filter_map(|rule| rule.condition());
    locals.chain(slice.repeat()).chain(conditions).for_each(|it| walk.visit(it));
    for part in walk.parts.iter_mut().filter(|it| it.ty.is_dynamic()) {
        let is_text = part.patterns().next().is_some()
            || part.default.as_ref().is_some_and(|it| it.as_str().is_some());
        if is_text {
            part.ty = Type::String;
        }
    }
    walk.parts
}

struct Walk<'s, 'm> {
    sandbox: &'s Sandbox<'m>,
    parts: Vec<Part<'m>>,
    /// The names that enclosing `for` expressions bind, innermost last.
    bindings: Vec<(&'m str, Option<Place>)>,
    is_in_rule: bool,
}

impl<'m> Walk<'_, 'm> {
    fn visit(&mut self, expr: &'m Expr) {
        let is_noted = match &expr.kind {
            ExprKind::Binary { op, left, right } => self
                .comparison(expr, *op, left, right)
                .or_else(|| self.comparison(expr, op.mirrored(), right, left)),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::For(it) => return self.for_expr(it),
            _ => self.note(Test::Other, expr, expr, None),
        };
        if is_noted.is_none() {
            expr.for_each_child(&mut |child| self.visit(child));
        }
    }

    fn for_expr(&mut self, it: &'m For) {
        self.visit(&it.collection);
        let (key, value) = self.entries(&it.collection);
        let outer = self.bindings.len();
        self.bindings.extend(it.key_name.as_ref().map(|name| (name.text.as_str(), key)));
        self.bindings.push((&it.value_name.text, value));
        it.body().for_each(|part| self.visit(part));
        self.bindings.truncate(outer);
    }

    /// The places of the keys and of the values that a loop over `collection` visits.
    fn entries(&self, collection: &Expr) -> (Option<Place>, Option<Place>) {
        let inside = |whole, step| self.place(whole).map(|it| it.then(step));
        match called(collection) {
            Some(("keys", [map])) => (None, inside(map, PathStep::AnyKey)),
            Some(("values", [map])) => (None, inside(map, PathStep::AnyElement)),
            _ => (inside(collection, PathStep::AnyKey), inside(collection, PathStep::AnyElement)),
        }
    }

    fn comparison(
        &mut self,
        expr: &'m Expr,
        op: BinaryOp,
        left: &'m Expr,
        right: &'m Expr,
    ) -> Option<()> {
        use BinaryOp::*;
        if !matches!(op, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) {
            return None;
        }
        let constant = self.constant(right)?;
        let bound = || constant.as_number().filter(|it| it.is_integer())?.to_i64();
        let measured = match called(left) {
            Some(("try", [first, ..])) => first,
            _ => left,
        };
        let (test, subject) = match (called(measured), op) {
            (Some(("length", [subject])), _) => {
                (Test::Bound(Measure::Length, op, bound()?), subject)
            }
            (_, Equal | NotEqual) if constant.is_null() => (Test::Null, left),
            (_, Equal | NotEqual) => (Test::OneOf(vec![constant]), left),
            _ => (Test::Bound(Measure::Value, op, bound()?), left),
        };
        self.note(test, expr, subject, Some(right))
    }

    fn call(&mut self, expr: &'m Expr, call: &'m FunctionCall) -> Option<()> {
        match (call.function_name(), &call.arguments[..]) {
            ("contains" | "index", [list, subject]) => {
                let values = self.constant(list)?.as_elements()?.to_vec();
                self.note(Test::OneOf(values), expr, subject, Some(list))
            }
            ("regex" | "regexall", [written, subject]) => {
                let pattern = parse_pattern(self.constant(written)?.as_str()?).ok()?;
                self.note(Test::Matches(Rc::new(pattern)), expr, subject, Some(written))
            }
            ("startswith" | "endswith" | "strcontains", [subject, piece]) => {
                let text = self.constant(piece)?.as_smol_str()?.clone();
                self.note(Test::Has(text), expr, subject, Some(piece))
            }
            ("setsubtract", [subject, list]) => {
                let test = Test::OneOf(self.constant(list)?.as_elements()?.to_vec());
                let element = self.entries(subject).1?;
                self.note_at(element, Use { test, expr, subject, constant: Some(list) })
            }
            ("lookup", _) => self.note(Test::Other, expr, expr, None),
            _ => None,
        }
    }

    /// `None` if `subject` is no part of the inputs.
    fn note(
        &mut self,
        test: Test,
        expr: &'m Expr,
        subject: &'m Expr,
        constant: Option<&'m Expr>,
    ) -> Option<()> {
        self.note_at(self.place(subject)?, Use { test, expr, subject, constant })?;
        if let Some(("try" | "coalesce", [_, fallbacks @ ..])) = called(subject) {
            fallbacks.iter().for_each(|it| self.visit(it));
        }
        Some(())
    }

    fn note_at(&mut self, place: Place, mut it: Use<'m>) -> Option<()> {
        let slice = self.sandbox.slice;
        // What a secret is compared with must not become a witness.
        let is_secret = slice.context.secrets.is_in(slice.variable(place.variable));
        if is_secret && matches!(it.test, Test::OneOf(_) | Test::Has(_)) && !it.test.is_for_empty()
        {
            it.test = Test::Other;
        }
        if self.parts.iter().all(|part| part.place != place) {
            self.parts.push(Part::declared(slice, place.clone())?);
        }
        let part = self.parts.iter_mut().find(|part| part.place == place)?;
        if self.is_in_rule {
            part.uses.push(it);
        } else {
            part.earlier_tests.push(it.test);
        }
        Some(())
    }

    fn place(&self, expr: &Expr) -> Option<Place> {
        match called(expr) {
            Some(("lookup", [map, key, ..])) => {
                return Some(self.place(map)?.then(PathStep::Key(key.as_text()?.into())));
            }
            Some((name, [first, ..])) if TRANSPARENT.contains(&name) => return self.place(first),
            _ => {}
        }
        let (source, steps) = expr.unwrapped().split();
        let ExprKind::Variable(root) = &source.kind else { return None };
        let (start, steps) = self.start(root, steps)?;
        steps.iter().try_fold(start, |place, step| match (attribute_name(step), &step.kind) {
            (Some(name), _) => Some(place.then(PathStep::Key(name.clone()))),
            (None, StepKind::Index(_)) => Some(place.then(PathStep::AnyElement)),
            _ => None,
        })
    }

    /// The place that a reference starts from, and the steps that are left.
    fn start<'e>(&self, root: &str, steps: &'e [Step]) -> Option<(Place, &'e [Step])> {
        if let Some((_, place)) = self.bindings.iter().rfind(|(name, _)| *name == root) {
            return Some((place.clone()?, steps));
        }
        let slice = self.sandbox.slice;
        let (first, rest) = steps.split_first()?;
        if root == "each" {
            let repeat = slice.repeat()?;
            if references(repeat).iter().any(|it| it.root == "each") {
                return None;
            }
            let (key, value) = self.entries(repeat);
            return Some((if attribute_name(first)? == "key" { key } else { value }?, rest));
        }
        let Symbol::Variable(index) = slice.context.module.referent(root, steps)? else {
            return None;
        };
        let variable = slice.variables.iter().position(|&it| it == index)?;
        Some((Place { variable, path: Vec::new() }, rest))
    }

    fn constant(&self, expr: &Expr) -> Option<Value> {
        let slice = self.sandbox.slice;
        let is_constant = references(expr).iter().all(|it| {
            let symbol = slice.context.module.referent(it.root, it.steps);
            matches!(symbol, Some(Symbol::Local(index)) if slice.is_constant(index))
        });
        if !is_constant {
            return None;
        }
        let value = self.sandbox.evaluate(expr).ok()?;
        (value.is_wholly_known() && value.deep_marks().is_empty()).then_some(value)
    }
}
