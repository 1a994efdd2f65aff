//! Comparisons, and the logic that joins them.

use tfcond_model::Fix;
use tfcond_model::wording::excerpt;
use tfcond_syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use tfcond_value::Type;

use super::equality::Side;
use super::formula::{Basis, Comparison, Formula};
use super::{Harm, Inferrer, Mistake, is_arithmetic};
use crate::fact::{Fact, Risk};
use crate::fixes::operator_range;
use crate::input_tree::Hint;

impl<'m> Inferrer<'m, '_> {
    pub(super) fn logic(&mut self, expr: &'m Expr) -> Fact {
        let mut crash = Risk::Never;
        let formula = self.formula(expr, &mut crash);
        self.note_fixed_parts(&formula);
        Fact::bool(formula.fixed_result(), crash)
    }

    fn formula(&mut self, expr: &'m Expr, crash: &mut Risk) -> Formula<'m> {
        match &expr.kind {
            ExprKind::Wrapped(inner) => self.formula(inner, crash),
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Formula::Not(Box::new(self.formula(operand, crash)))
            }
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let first = self.formula(left, crash);
                let second =
                    self.assuming(left, *op == BinaryOp::And, |walk| walk.formula(right, crash));
                let sides = vec![first, second];
                // One side may drop the other's error.
                *crash = Risk::Maybe.min(*crash);
                if *op == BinaryOp::And {
                    Formula::All(expr, sides)
                } else {
                    Formula::Any(expr, sides)
                }
            }
            ExprKind::Binary { op, left, right } if !is_arithmetic(*op) => {
                self.comparison(expr, *op, [left, right], crash)
            }
            _ if let Some((is_all, operands)) = listed_operands(expr) => {
                let operands = operands.iter().map(|it| self.formula(it, crash)).collect();
                if is_all { Formula::All(expr, operands) } else { Formula::Any(expr, operands) }
            }
            _ => {
                let fact = self.expr(expr);
                self.tree.hint(&fact.nodes, &Hint::Bool);
                *crash = fact.risk_as(&Type::Bool).max(*crash);
                Formula::Fixed(fact.truth())
            }
        }
    }

    fn comparison(
        &mut self,
        expr: &'m Expr,
        op: BinaryOp,
        sides: [&'m Expr; 2],
        crash: &mut Risk,
    ) -> Formula<'m> {
        let facts = sides.map(|side| self.expr(side));
        self.share_constants(&facts);
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        for fact in &facts {
            *crash = if is_equality { fact.crash } else { fact.risk_as(&Type::Number) }.max(*crash);
        }
        let [left, right] = facts;
        let left = Side { expr: sides[0], fact: left };
        let right = Side { expr: sides[1], fact: right };
        let (operand, op, other) = match left.fact.constant {
            Some(_) => (right, op.mirrored(), left),
            None => (left, op, right),
        };
        if is_equality && self.never_equal(expr, op, &operand, &other) {
            return Formula::Fixed(Some(op == BinaryOp::NotEqual));
        }
        let Some(constant) = other.fact.constant else { return Formula::Fixed(None) };
        let comparison = Comparison {
            expr,
            operand: operand.expr,
            text: self.text(operand.expr.range),
            is_length: operand.fact.is_length,
            may_be_null: !self.is_ruled_out(operand.fact.null),
            op,
            constant,
        };
        if let Some(value) = &operand.fact.constant {
            self.note_decided(expr.range);
            return Formula::Fixed(comparison.truth(value));
        }
        let is_comparable = if comparison.constant.is_null() {
            is_equality
        } else {
            let ty = &operand.fact.ty;
            let is_ordered = *ty == Type::Number || is_equality && *ty == Type::String;
            is_ordered && operand.fact.exact_type() == Some(&other.fact.ty)
        };
        if is_equality && comparison.constant.is_null() {
            self.tree.note_null_test(&operand.fact.nodes);
            self.check_null_test(expr, op, &operand);
        }
        match (is_comparable, self.is_in_rule) {
            (true, true) => Formula::Comparison(comparison),
            // Outside the rule there is no text to tell operands apart by.
            (true, false) => Formula::Fixed(Formula::Comparison(comparison).fixed_result()),
            (false, _) => Formula::Fixed(None),
        }
    }

    /// Notes the smallest parts whose comparisons cover every value, or none. Returns whether there
    /// is one.
    fn note_fixed_parts(&mut self, formula: &Formula<'m>) -> bool {
        if formula.operands().iter().filter(|it| self.note_fixed_parts(it)).count() > 0 {
            return true;
        }
        let expr = match formula {
            Formula::Fixed(_) | Formula::Not(_) => return false,
            Formula::Comparison(it) => it.expr,
            Formula::All(expr, _) | Formula::Any(expr, _) => expr,
        };
        let Some((text, truth)) = formula.try_every_case(Basis::Comparisons) else { return false };
        let summary = format!("No value of {} makes this {}", excerpt(text), !truth);
        let fix = self.swapped_operator(expr, formula);
        let (harm, advice) = match (formula, &fix) {
            (Formula::Comparison(it), _) => {
                (self.harm_unless_guard(it.operand), "A length is never negative.".to_owned())
            }
            (_, Some(fix)) => (Harm::Always, format!("{}.", fix.title)),
            (_, None) => (Harm::Always, "Check the operators and the constants.".to_owned()),
        };
        self.note(Mistake { fix, harm, ..Mistake::new(self.locate(expr.range), summary, advice) });
        true
    }

    fn swapped_operator(&self, expr: &Expr, formula: &Formula) -> Option<Fix> {
        let ExprKind::Binary { op, left, right } = &expr.kind else { return None };
        let [Formula::Comparison(one), Formula::Comparison(other)] = formula.operands() else {
            return None;
        };
        // The other operator would fix the result the other way.
        if one.is_opposite_of(other) {
            return None;
        }
        let meant = if *op == BinaryOp::Or { BinaryOp::And } else { BinaryOp::Or };
        let range = operator_range(&self.slice.rule.block.site, *op, left, right)?;
        let title = format!("Change {} to {}", op.symbol(), meant.symbol());
        Some(Fix { title, ..self.change(range, meant.symbol().to_owned()) })
    }
}

/// For `alltrue([a, b])` and `anytrue([a, b])`: whether it is the first, and the operands.
pub(crate) fn listed_operands(expr: &Expr) -> Option<(bool, &[Expr])> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let [Expr { kind: ExprKind::Tuple(operands), .. }] = &call.arguments[..] else { return None };
    match call.function_name() {
        name @ ("alltrue" | "anytrue") if !call.expands_last => Some((name == "alltrue", operands)),
        _ => None,
    }
}
