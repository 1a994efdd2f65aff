//! Comparisons for equality that the types decide.

use std::mem::discriminant;

use smol_str::SmolStr;
use tfcond_model::Fix;
use tfcond_model::wording::excerpt;
use tfcond_syntax::{BinaryOp, Expr, ExprKind};
use tfcond_value::{PathStep, Type, Value, convert};

use super::{Domain, Harm, Inferrer, Mistake};
use crate::fact::{Fact, Risk};
use crate::input_tree::{is_blank, is_empty_collection};

/// One side of a comparison.
pub(super) struct Side<'e> {
    pub(super) expr: &'e Expr,
    pub(super) fact: Fact,
}

impl Inferrer<'_, '_> {
    /// Whether the two sides of `test` have types that keep them from being equal.
    pub(super) fn never_equal(
        &mut self,
        test: &Expr,
        op: BinaryOp,
        operand: &Side,
        other: &Side,
    ) -> bool {
        let Some([one, another]) = different_types(&operand.fact, &other.fact) else {
            return false;
        };
        // Nulls are equal whatever their types.
        if !self.is_ruled_out(operand.fact.null.min(other.fact.null)) {
            return false;
        }
        let text = excerpt(self.text(test.range));
        let summary = format!("{text} is always {}", op == BinaryOp::NotEqual);
        let is_empty = other.fact.constant.as_ref().is_some_and(is_empty_collection);
        let (advice, fix) = if is_empty && operand.fact.ty.element().is_some() {
            let meant = format!("length({}) {} 0", self.text(operand.expr.range), op.symbol());
            ("Test its length.", Some(self.change(test.range, meant)))
        } else {
            ("Give both the same type.", self.conversion(other, &operand.fact.ty))
        };
        let explanation = format!(
            "This compares {one} with {another}, and values of different types are never equal. \
            {advice}"
        );
        let mistake = Mistake::new(self.locate(test.range), summary, explanation);
        self.note(match fix {
            Some(fix) => mistake.mended_by(fix),
            // As in `var.port != null && var.port != ""`, where the first test does the work.
            None if other.fact.text() == Some("") && self.is_tested_for_null(&operand.fact) => {
                Mistake { harm: Harm::Never, ..mistake }
            }
            None => Mistake { harm: self.harm_unless_guard(operand.expr), ..mistake },
        });
        true
    }

    /// Wraps a literal in the function that gives it the type `ty`.
    fn conversion(&self, side: &Side, ty: &Type) -> Option<Fix> {
        let literal = side.expr;
        let value = side.fact.constant.as_ref().filter(|_| is_literal(literal))?;
        if ty.is_primitive() {
            let text = convert(value, ty).ok()?.display().in_full().to_string();
            return Some(self.change(literal.range, text));
        }
        let (function, reached) = match ty {
            Type::List(_) => ("tolist", Type::list(Type::Dynamic)),
            Type::Set(_) => ("toset", Type::set(Type::Dynamic)),
            Type::Map(_) => ("tomap", Type::map(Type::Dynamic)),
            _ => return None,
        };
        if convert(value, &reached).ok()?.ty() != *ty {
            return None;
        }
        Some(self.change(literal.range, format!("{function}({})", self.text(literal.range))))
    }

    fn is_tested_for_null(&self, fact: &Fact) -> bool {
        fact.nodes.iter().any(|&node| self.tree.nodes[node].is_tested_for_null)
    }

    /// Notes a test for null of what is never null.
    pub(super) fn check_null_test(&mut self, test: &Expr, op: BinaryOp, operand: &Side) {
        let summary = format!("{} is never null", excerpt(self.text(operand.expr.range)));
        let location = self.locate(test.range);
        match (&operand.expr.kind, &operand.fact.nodes[..]) {
            (ExprKind::Binary { .. } | ExprKind::Unary { .. }, _) => {
                let explanation = "Its operator binds more tightly than the comparison. Put the \
                    comparison in parentheses.";
                self.note(Mistake::new(location, summary, explanation));
            }
            // A call that may raise an error is tested that way on purpose.
            (ExprKind::Call(_), [])
                if operand.fact.null == Risk::Never && self.is_ruled_out(operand.fact.crash) =>
            {
                let explanation = "Compare it with a value that the function can give.";
                self.note(Mistake::new(location, summary, explanation));
            }
            (_, &[node]) => {
                let Some((name, default)) = self.default_of(node) else { return };
                let is_unset = is_unset(default);
                // With `""` or `[]`, the check for a wrong test of "unset" has more to say.
                let is_elsewhere = is_unset && !matches!(operand.fact.ty, Type::Object(_));
                let may_lack_parent = operand.fact.null > Risk::OnExplicitNull;
                let harm =
                    if is_elsewhere || may_lack_parent || self.is_read_elsewhere(operand.expr) {
                        Harm::Never
                    } else {
                        Harm::IfItRefuses(op == BinaryOp::NotEqual)
                    };
                let explanation = "When it is left out or given null, it gets its default. Test \
                    for that value, or remove the default.";
                let constant_for = is_unset.then_some(Domain::EveryInput);
                let mistake = Mistake::new(location, summary, explanation);
                self.note(Mistake { harm, constant_for, left_out: Some(name.clone()), ..mistake });
            }
            _ => {}
        }
    }

    /// The name of that part, and what takes the place of a null there, if anything does.
    fn default_of(&self, node: usize) -> Option<(&SmolStr, &Value)> {
        if self.tree.nodes[node].null != Risk::Never {
            return None;
        }
        let Some(parent) = self.tree.nodes[node].parent else {
            let variable = self.slice.variable(node);
            return Some((&variable.name, variable.default.as_ref()?));
        };
        let parent = &self.tree.nodes[parent];
        match parent.children.iter().find(|(_, child)| **child == node)? {
            (PathStep::Key(name), _) => Some((name, parent.defaults.value_of(name)?)),
            _ => None,
        }
    }
}

/// The two types in words, if they are certain to differ.
pub(super) fn different_types(one: &Fact, other: &Fact) -> Option<[String; 2]> {
    if [one, other].iter().any(|it| !it.is_exact || it.ty.is_dynamic()) {
        return None;
    }
    let (one, other) = (&one.ty, &other.ty);
    let is_open = one.has_dynamic() || other.has_dynamic();
    if one == other || is_open && discriminant(one) == discriminant(other) {
        return None;
    }
    if one.with_article() == other.with_article() {
        return Some(
            [one, other].map(|ty| format!("a value of type {}", excerpt(&ty.to_string()))),
        );
    }
    Some([one.with_article(), other.with_article()])
}

/// Whether a default stands for "not set".
fn is_unset(default: &Value) -> bool {
    match default.ty() {
        Type::Object(_) => default.values().all(|it| it.is_null() || is_unset(it)),
        _ => is_blank(default),
    }
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Bool(_) | Number(_) | String(_) | Tuple(_) | Object(_))
}
