//! Slips that the text of a condition shows, whatever the types.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_model::wording::excerpt;
use tfcond_model::{Fix, Rule, Site};
use tfcond_syntax::{BinaryOp, Expr, ExprKind};

use crate::context::tested_for_null;
use crate::fixes::{operator, operator_range};
use crate::infer::{Harm, Mistake, listed_operands};
use crate::message::Message;

pub(super) fn in_logic(rule: &Rule) -> Vec<Mistake> {
    let site = &rule.block.site;
    let (mut mistakes, mut in_chains) = (Vec::new(), FxHashSet::default());
    for expr in rule.condition().into_iter().flat_map(Expr::descendants) {
        mistakes.extend(inverted_guard(site, expr));
        if let ExprKind::Binary { op, left, .. } = &expr.kind
            && operator(left) == Some(*op)
        {
            in_chains.insert(left.range);
        }
        if !in_chains.contains(&expr.range) {
            mistakes.extend(repeated_operand(site, expr));
        }
    }
    mistakes.extend(any_for_all(rule));
    mistakes
}

/// A test that was copied and then not changed.
fn repeated_operand(site: &Site, expr: &Expr) -> Option<Mistake> {
    let operands = match (&expr.kind, listed_operands(expr)) {
        (_, Some((_, listed))) => listed.iter().collect(),
        (ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), .. }, _) => chain(expr, *op),
        (ExprKind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, right }, _) => {
            vec![&**left, right]
        }
        _ => return None,
    };
    let text = |it: &Expr| site.text(it.unwrapped().range);
    let repeat = operands.into_iter().duplicates_by(|it| text(it)).next()?;
    let summary = format!("{} is written twice", excerpt(text(repeat)));
    let explanation = "If the second was meant to test something else, that now goes unchecked. \
        Correct it, or remove it.";
    Some(Mistake::new(site.locate(repeat.range), summary, explanation))
}

/// The operands of `a && b && c`.
fn chain(mut expr: &Expr, joiner: BinaryOp) -> Vec<&Expr> {
    let mut operands = Vec::new();
    while let ExprKind::Binary { op, left, right } = &expr.kind
        && *op == joiner
    {
        operands.push(&**right);
        expr = left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}

/// As in `var.x != null || can(regex("a", var.x))`. Without `can` or `try`, that is a crash.
fn inverted_guard(site: &Site, expr: &Expr) -> Option<Mistake> {
    let (guard, if_true, if_false) = match &expr.kind {
        ExprKind::Binary { op: BinaryOp::And, left, right } => (left, Some(right), None),
        ExprKind::Binary { op: BinaryOp::Or, left, right } => (left, None, Some(right)),
        ExprKind::Conditional { condition, then, otherwise } => {
            (condition, Some(then), Some(otherwise))
        }
        _ => return None,
    };
    let guard = guard.unwrapped();
    let tested = site.text(tested_for_null(guard)?.range);
    let ExprKind::Binary { op, left, right } = &guard.kind else { return None };
    let (if_null, meant) = match op {
        BinaryOp::Equal => (if_true?, BinaryOp::NotEqual),
        _ => (if_false?, BinaryOp::Equal),
    };
    let ExprKind::Call(call) = &if_null.unwrapped().kind else { return None };
    let reads_it = if_null.descendants().iter().any(|it| site.text(it.range) == tested);
    if !matches!(call.function_name(), "can" | "try") || !reads_it {
        return None;
    }
    let summary = format!("{} is examined only when it is null", excerpt(tested));
    let title = format!("Change {} to {}", op.symbol(), meant.symbol());
    let explanation = format!("The test for null is the wrong way round. {title}.");
    let location = site.locate(operator_range(site, *op, left, right)?);
    let fix = Fix { title, ..Fix::correction(location, meant.symbol().to_owned()) };
    Some(Mistake::new(site.locate(guard.range), summary, explanation).mended_by(fix))
}

/// A condition that is `anytrue` over a loop, with a message about every element.
fn any_for_all(rule: &Rule) -> Option<Mistake> {
    let (site, condition) = (&rule.block.site, rule.condition()?.unwrapped());
    let ExprKind::Call(call) = &chain(condition, BinaryOp::Or).last()?.unwrapped().kind else {
        return None;
    };
    let [list] = &call.arguments[..] else { return None };
    let is_loop = match &list.kind {
        ExprKind::Call(it) if it.function_name() == "flatten" => {
            it.arguments.first().is_some_and(is_loop_over_input)
        }
        _ => is_loop_over_input(list),
    };
    if call.function_name() != "anytrue" || !is_loop {
        return None;
    }
    let message = Message::of(rule);
    let is_about_some = message.says(&["any", "least", "one", "some"]);
    if is_about_some || !message.says(&["all", "each", "every", "valid"]) {
        return None;
    }
    let summary = "One element that passes lets all the others through";
    let explanation = "The message asks this of every element. Use alltrue.";
    let location = site.locate(call.name.range);
    let fix = Fix::correction(location.clone(), "alltrue".to_owned());
    let mistake = Mistake::new(location, summary, explanation).mended_by(fix);
    Some(Mistake { harm: Harm::IfItAccepts, ..mistake })
}

/// Not one over the patterns or choices that a single value may match.
fn is_loop_over_input(expr: &Expr) -> bool {
    let ExprKind::For(it) = &expr.kind else { return false };
    matches!(&it.collection.split().0.kind, ExprKind::Variable(root) if root == "var")
}
