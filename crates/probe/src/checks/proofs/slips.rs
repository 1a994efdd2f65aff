//! Slips that the text of a condition shows, whatever the types.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_eval::references;
use tfcond_model::wording::excerpt;
use tfcond_model::{Fix, Rule, Site};
use tfcond_syntax::{BinaryOp, Expr, ExprKind};

use crate::context::{called, tested_for_null};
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

pub(super) fn first_inverted_guard(rule: &Rule) -> Option<Mistake> {
    let parts = rule.condition()?.descendants();
    parts.into_iter().find_map(|part| inverted_guard(&rule.block.site, part))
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

/// As in `var.x != null || can(regex("a", var.x))`, or the same with `""`. If nothing catches the
/// null, that is a crash.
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
    let ExprKind::Binary { op, left, right } = &guard.kind else { return None };
    let (if_unset, meant) = match op {
        BinaryOp::Equal => (if_true?, BinaryOp::NotEqual),
        BinaryOp::NotEqual => (if_false?, BinaryOp::Equal),
        _ => return None,
    };
    let (tested, unset) = match tested_for_null(guard) {
        Some(tested) => (site.text(tested.range), "null"),
        None if right.as_text() == Some("") => (site.text(left.range), "empty"),
        None => return None,
    };
    let reads_it = |expr: &Expr| expr.descendants().iter().any(|it| site.text(it.range) == tested);
    let examines_it = |expr: &Expr| match called(expr) {
        Some(("can" | "try", _)) => reads_it(expr),
        Some(("contains", [_, value])) => {
            reads_it(value) && (unset == "empty" || !value.is_reference())
        }
        _ => false,
    };
    if !chain(if_unset.unwrapped(), BinaryOp::And).into_iter().any(examines_it) {
        return None;
    }
    let summary = format!("{} is examined only when it is {unset}", excerpt(tested));
    let title = format!("Change {} to {}", op.symbol(), meant.symbol());
    let explanation = format!("The test for {unset} is the wrong way round. {title}.");
    let location = site.locate(operator_range(site, *op, left, right)?);
    let fix = Fix { title, ..Fix::correction(location, meant.symbol().to_owned()) };
    Some(Mistake::new(site.locate(guard.range), summary, explanation).mended_by(fix))
}

/// A condition that is `anytrue` over a loop, with a message about every element.
fn any_for_all(rule: &Rule) -> Option<Mistake> {
    let site = &rule.block.site;
    let ExprKind::Call(call) = &unguarded(rule.condition()?).kind else { return None };
    let ("anytrue", [list]) = (call.function_name(), &call.arguments[..]) else { return None };
    let list = match called(list) {
        Some(("flatten", [nested])) => nested,
        _ => list,
    };
    let ExprKind::For(it) = &list.kind else { return None };
    let reads_input = |expr| references(expr).iter().any(|it| it.root == "var");
    let collection = match called(&it.collection) {
        Some(("keys" | "values", [map])) => map,
        _ => &it.collection,
    };
    // Not a loop over the patterns or choices that a single value may match.
    if !collection.is_reference() || !reads_input(collection) {
        return None;
    }
    let message = Message::of(rule);
    let lists_choices = message.has_phrase("be one of") && !reads_input(&it.value);
    let is_about_some =
        message.says(&["any", "least", "some"]) || message.says(&["one"]) && !lists_choices;
    if is_about_some || !message.says(&["all", "each", "every", "valid"]) && !lists_choices {
        return None;
    }
    let summary = "One element that passes lets all the others through";
    let explanation = "The message asks this of every element. Use alltrue.";
    let location = site.locate(call.name.range);
    let fix = Fix::correction(location.clone(), "alltrue".to_owned());
    let mistake = Mistake::new(location, summary, explanation).mended_by(fix);
    Some(Mistake { harm: Harm::IfItAccepts, ..mistake })
}

/// The `b` of `a || b`, `a ? true : b` and `a ? b : true`.
fn unguarded(condition: &Expr) -> &Expr {
    let is_bool = |it: &Expr| matches!(it.kind, ExprKind::Bool(_));
    match &condition.unwrapped().kind {
        ExprKind::Binary { op: BinaryOp::Or, right, .. } => unguarded(right),
        ExprKind::Conditional { then, otherwise, .. } if is_bool(then) => unguarded(otherwise),
        ExprKind::Conditional { then, otherwise, .. } if is_bool(otherwise) => unguarded(then),
        _ => condition.unwrapped(),
    }
}
