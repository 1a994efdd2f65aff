//! Comparisons, and the logic that joins them.

use itertools::Itertools;
use tfcond_model::Fix;
use tfcond_model::wording::excerpt;
use tfcond_syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use tfcond_value::{Number, Type, Value, convert};

use super::{Inferrer, is_arithmetic};
use crate::fact::{Fact, Risk};
use crate::fixes::{operator, operator_range};
use crate::input_tree::Hint;

/// Trying every case takes the square of this.
const MOST_COMPARISONS: usize = 32;

enum Formula<'m> {
    Fixed(Option<bool>),
    Comparison(Comparison<'m>),
    Not(Box<Formula<'m>>),
    All(Vec<Formula<'m>>),
    Any(Vec<Formula<'m>>),
}

/// A number or string on the left, and a constant of its type on the right.
struct Comparison<'m> {
    text: &'m str,
    is_length: bool,
    may_be_null: bool,
    op: BinaryOp,
    constant: Value,
}

impl<'m> Inferrer<'m, '_> {
    pub(super) fn logic(&mut self, expr: &'m Expr) -> Fact {
        let mut crash = Risk::Never;
        let formula = self.formula(expr, &mut crash);
        let truth = formula.truth(None).or_else(|| self.try_every_case(expr, &formula));
        Fact::bool(truth, crash)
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
                if *op == BinaryOp::And { Formula::All(sides) } else { Formula::Any(sides) }
            }
            ExprKind::Binary { op, left, right } if !is_arithmetic(*op) => {
                self.comparison(*op, [left, right], crash)
            }
            _ if let Some((is_all, operands)) = listed_operands(expr) => {
                let operands = operands.iter().map(|it| self.formula(it, crash)).collect();
                if is_all { Formula::All(operands) } else { Formula::Any(operands) }
            }
            _ => {
                let fact = self.expr(expr);
                self.tree.hint(&fact.nodes, &Hint::Bool);
                *crash = fact.risk_as(&Type::Bool).max(*crash);
                Formula::Fixed(fact.truth())
            }
        }
    }

    fn comparison(&mut self, op: BinaryOp, sides: [&'m Expr; 2], crash: &mut Risk) -> Formula<'m> {
        let facts = sides.map(|side| self.expr(side));
        self.share_constants(&facts);
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        for fact in &facts {
            *crash = if is_equality { fact.crash } else { fact.risk_as(&Type::Number) }.max(*crash);
        }
        let (varying, fixed, op) =
            if facts[0].constant.is_some() { (1, 0, op.mirrored()) } else { (0, 1, op) };
        let (operand, other) = (&facts[varying], &facts[fixed]);
        if is_equality && let Some(is_equal) = self.equality(operand, other, sides) {
            return Formula::Fixed(Some(is_equal == (op == BinaryOp::Equal)));
        }
        let Some(constant) = other.constant.clone() else { return Formula::Fixed(None) };
        let is_ordered = operand.ty == Type::Number || is_equality && operand.ty == Type::String;
        let is_comparable =
            is_ordered && !constant.is_null() && operand.exact_type() == Some(&other.ty);
        if !self.is_in_rule || !is_comparable {
            return Formula::Fixed(None);
        }
        let text = self.text(sides[varying].range);
        let (is_length, may_be_null) = (operand.is_length, !self.is_ruled_out(operand.null));
        Formula::Comparison(Comparison { text, is_length, may_be_null, op, constant })
    }

    fn equality(&mut self, operand: &Fact, other: &Fact, sides: [&Expr; 2]) -> Option<bool> {
        if let (Some(operand), Some(other)) = (&operand.constant, &other.constant) {
            return operand.known_equals(other);
        }
        if other.constant.as_ref().is_some_and(Value::is_null) {
            self.tree.note_null_test(&operand.nodes);
            return if self.is_ruled_out(operand.null) { Some(false) } else { None };
        }
        let [one, another] = different_types(operand, other)?;
        // Nulls are equal whatever their types.
        if !self.is_ruled_out(operand.null.min(other.null)) {
            return None;
        }
        let explanation = format!(
            "This compares {one} with {another}, and values of different types are never equal. \
            Give both the same type."
        );
        let literal = sides.into_iter().find(|side| is_literal(side));
        let fix = literal.and_then(|literal| self.conversion(literal, other, &operand.ty));
        self.mistake(sides[0].range.cover(sides[1].range), explanation, fix);
        Some(false)
    }

    /// Wraps a literal in the function that gives it the type `ty`.
    fn conversion(&self, literal: &Expr, fact: &Fact, ty: &Type) -> Option<Fix> {
        let value = fact.constant.as_ref()?;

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

    /// A value that is only compared with constants has few cases: each constant, and the gaps.
    fn try_every_case(&mut self, expr: &Expr, formula: &Formula<'m>) -> Option<bool> {
        let mut comparisons = Vec::new();
        formula.collect(&mut comparisons);
        if comparisons.len() > MOST_COMPARISONS {
            return None;
        }
        let (text, truth) = comparisons.iter().unique_by(|it| it.text).find_map(|first| {
            let constants =
                comparisons.iter().filter(|it| it.text == first.text).map(|it| &it.constant);
            let cases = cases(first, constants.collect())?;
            let mut truths = cases.iter().map(|case| formula.truth(Some((first.text, case))));
            Some((first.text, truths.all_equal_value().ok()??))
        })?;
        let explanation = format!(
            "This is {truth} for every value of {}. Check the operators and what it is compared with.",
            excerpt(text)
        );
        let fix = self.swapped_operator(expr, comparisons.len());
        self.mistake(expr.range, explanation, fix);
        Some(truth)
    }

    fn swapped_operator(&self, expr: &Expr, comparisons: usize) -> Option<Fix> {
        let ExprKind::Binary { op, left, right } = &expr.kind else { return None };
        let is_comparison = |side: &Expr| {
            !matches!(operator(side.unwrapped()), None | Some(BinaryOp::And | BinaryOp::Or))
        };
        if comparisons != 2 || !is_comparison(left) || !is_comparison(right) {
            return None;
        }
        let meant = if *op == BinaryOp::Or { BinaryOp::And } else { BinaryOp::Or };
        let range = operator_range(&self.slice.rule.block.site, *op, left, right)?;
        let title = format!("Change {} to {}", op.symbol(), meant.symbol());
        Some(Fix { title, ..self.change(range, meant.symbol().to_owned()) })
    }
}

/// The two types in words, if they are certain to differ.
pub(super) fn different_types(one: &Fact, other: &Fact) -> Option<[String; 2]> {
    let (one, other) = (one.exact_type()?, other.exact_type()?);
    if one == other {
        return None;
    }
    if one.with_article() == other.with_article() {
        return Some(
            [one, other].map(|ty| format!("a value of type {}", excerpt(&ty.to_string()))),
        );
    }
    Some([one.with_article(), other.with_article()])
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

/// One value for each way that the comparisons with `constants` can come out.
fn cases(comparison: &Comparison, constants: Vec<&Value>) -> Option<Vec<Value>> {
    let mut cases: Vec<Value> = constants.iter().copied().cloned().collect();
    let numbers = constants.iter().filter_map(|it| it.as_number()).sorted().collect_vec();
    if numbers.is_empty() {
        // Longer than each of them, so equal to none.
        cases.push(format!("{}-", constants.iter().filter_map(|it| it.as_str()).format("")).into());
    } else {
        let (two, infinity) = (Number::from(2), Number::infinity());
        for (low, high) in numbers.into_iter().tuple_windows() {
            cases.push(low.add(high).ok()?.divide(&two).ok()?.into());
        }
        let least = if comparison.is_length { Number::from(0) } else { infinity.negate() };
        cases.retain(|case| case.as_number() >= Some(&least));
        cases.extend([least.into(), infinity.into()]);
    }
    if comparison.may_be_null {
        cases.push(Value::NULL);
    }
    Some(cases)
}

impl<'m> Formula<'m> {
    /// `case` gives the value of whatever is written as its text.
    fn truth(&self, case: Option<(&str, &Value)>) -> Option<bool> {
        let decide = |operands: &[Formula], deciding: bool| {
            let truths = operands.iter().map(|operand| operand.truth(case)).collect_vec();
            if truths.contains(&Some(deciding)) {
                Some(deciding)
            } else if truths.contains(&None) {
                None
            } else {
                Some(!deciding)
            }
        };
        match self {
            Formula::Fixed(truth) => *truth,
            Formula::Comparison(it) => match case {
                Some((text, value)) if text == it.text => it.truth(value),
                _ => None,
            },
            Formula::Not(operand) => operand.truth(case).map(|truth| !truth),
            Formula::All(operands) => decide(operands, false),
            Formula::Any(operands) => decide(operands, true),
        }
    }

    fn collect<'f>(&'f self, found: &mut Vec<&'f Comparison<'m>>) {
        match self {
            Formula::Fixed(_) => {}
            Formula::Comparison(comparison) => found.push(comparison),
            Formula::Not(operand) => operand.collect(found),
            Formula::All(operands) | Formula::Any(operands) => {
                operands.iter().for_each(|operand| operand.collect(found));
            }
        }
    }
}

impl Comparison<'_> {
    fn truth(&self, value: &Value) -> Option<bool> {
        let numbers = || value.as_number().zip(self.constant.as_number());
        match self.op {
            BinaryOp::Equal => value.known_equals(&self.constant),
            BinaryOp::NotEqual => value.known_equals(&self.constant).map(|is_equal| !is_equal),
            BinaryOp::Less => numbers().map(|(value, bound)| value < bound),
            BinaryOp::LessOrEqual => numbers().map(|(value, bound)| value <= bound),
            BinaryOp::Greater => numbers().map(|(value, bound)| value > bound),
            _ => numbers().map(|(value, bound)| value >= bound),
        }
    }
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Bool(_) | Number(_) | String(_) | Tuple(_) | Object(_))
}
