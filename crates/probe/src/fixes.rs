//! Guards that work on every release. One is offered only if it ends the crash on the witness.

use std::ops::Range;

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, references};
use tfcond_model::wording::excerpt;
use tfcond_model::{Edit, Fix, Site};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, TextRange, TextSize, UnaryOp, parse_expression};

use crate::context::tested_for_null;
use crate::sandbox::Sandbox;

/// The part of `whole` that is null, if that is what `error` is about.
pub(crate) fn null_part(whole: &Expr, error: &Error) -> Option<TextRange> {
    if error.kind != ErrorKind::Null {
        return None;
    }
    let innermost = whole.path_to(error.range).last()?;
    if innermost.range == error.range {
        return Some(error.range);
    }
    // In `a.b.c`, an error at `.c` means that `a.b` is null.
    let ExprKind::Traversal { steps, .. } = &innermost.kind else { return None };
    let step = steps.iter().find(|step| step.range == error.range)?;
    Some(TextRange::new(innermost.range.start(), step.range.start()))
}

/// The same, if that part is an expression and not just the start of a traversal.
pub(crate) fn null_operand<'e>(whole: &'e Expr, error: &Error) -> Option<&'e Expr> {
    let range = null_part(whole, error)?;
    whole.path_to(range).last().filter(|it| it.range == range).map(Expr::unwrapped)
}

/// The constant, other than null, that a call to `try` or `lookup` falls back on.
pub(crate) fn fallback_of(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let fallback = match (call.function_name(), &call.arguments[..]) {
        ("try", [_, .., last]) | ("lookup", [_, _, last]) => last,
        _ => return None,
    };
    (fallback.kind != ExprKind::Null && references(fallback).is_empty()).then_some(fallback)
}

/// Turns a condition into `try(condition, false)`, so that what crashes it gets its message.
pub(crate) fn refusal(sandbox: &Sandbox, error: &Error) -> Option<Fix> {
    let rule = sandbox.slice.rule;
    let condition = rule.condition().filter(|it| it.range.contains_range(error.range))?;
    let edits = surround(&rule.block.site, condition, "try(", ", false)", false);
    verified("Refuse what crashes the condition".into(), edits.into(), sandbox, condition)
}

/// Turns `x > 0` into `x == null ? true : x > 0`, where `error` is about `x` being null.
pub(crate) fn null_guard(sandbox: &Sandbox, error: &Error) -> Option<Fix> {
    let rule = sandbox.slice.rule;
    let site = &rule.block.site;
    let whole = rule.expression_around(error.range)?;
    let null = null_part(whole, error)?;
    let name = site.text(null);
    if name.contains('\n') {
        return None;
    }

    // In a condition the guard goes as far out as it can. It must stay inside any guard or loop
    // that is there already, or the new test could itself crash.
    let is_message = rule.message().is_some_and(|message| message.range == whole.range);
    let path = whole.path_to(null).collect_vec();
    let mut depth = path.len() - 1;
    while !is_message && depth > 0 && !is_guarded(path[depth - 1], path[depth]) {
        depth -= 1;
    }
    while is_in_parentheses(site, path.get(depth)?) {
        depth += 1;
    }
    let (around, guarded) = (&path[..depth], path[depth]);

    let fallback = match guarded.kind {
        _ if is_message => "\"null\"",
        ExprKind::For(_) => "[]",
        // Under `!` or `anytrue`, it is not clear which result lets the null through.
        _ if around.iter().any(|it| is_not_or_anytrue(it)) => return None,
        _ => "true",
    };
    let is_operand = around.last().is_some_and(|parent| operator(parent).is_some());
    let edits = surround(site, guarded, &format!("{name} == null ? {fallback} : "), "", is_operand);
    verified(format!("Allow {} to be null", excerpt(name)), edits.into(), sandbox, whole)
}

/// Turns the `||` or `&&` that was meant to guard `range` into `? :`.
pub(crate) fn portable_guard(sandbox: &Sandbox, range: TextRange) -> Option<Fix> {
    let site = &sandbox.slice.rule.block.site;
    let whole = sandbox.slice.rule.expression_around(range)?;
    let path = whole.path_to(range).collect_vec();
    for (depth, chain) in path.iter().enumerate().rev() {
        let Some(op @ (BinaryOp::And | BinaryOp::Or)) = operator(chain) else { continue };
        let outer_op = path[..depth].last().and_then(|parent| operator(parent));
        if outer_op != Some(op)
            && let Some(edits) = split_chain(site, chain, op, range, outer_op.is_some())
            && let Some(fix) = verified("Guard with ? : instead".into(), edits, sandbox, whole)
        {
            return Some(fix);
        }
    }
    None
}

/// Splits `a || b || c` before the operand that holds `range`, and after each test for null.
fn split_chain(
    site: &Site,
    chain: &Expr,
    op: BinaryOp,
    range: TextRange,
    is_operand: bool,
) -> Option<Vec<Edit>> {
    let (mut edits, mut rest) = (Vec::new(), chain);
    while let ExprKind::Binary { left, right, .. } = &rest.kind
        && operator(rest) == Some(op)
    {
        let previous = match &left.kind {
            ExprKind::Binary { right, .. } if operator(left) == Some(op) => right,
            _ => left,
        };
        if right.range.contains_range(range) || tested_for_null(previous.unwrapped()).is_some() {
            let text = if op == BinaryOp::Or { "? true :" } else { "?" };
            let location = site.locate(operator_range(site, op, left, right)?);
            edits.push(Edit { location, text: text.to_owned() });
        }
        rest = left;
    }
    let endings = if op == BinaryOp::And { " : false".repeat(edits.len()) } else { String::new() };
    edits.extend(surround(site, chain, "", &endings, is_operand));
    Some(edits)
}

/// Inserts text on both sides of `expr`, and parentheses around it all if `expr` is an operand.
fn surround(site: &Site, expr: &Expr, before: &str, after: &str, is_operand: bool) -> [Edit; 2] {
    let insert = |offset, text| Edit { location: site.locate(TextRange::empty(offset)), text };
    let (open, close) = if is_operand { ("(", ")") } else { ("", "") };
    [
        insert(expr.range.start(), format!("{open}{before}")),
        insert(expr.range.end(), format!("{after}{close}")),
    ]
}

/// `None` if a comment leaves doubt about where it is.
pub(crate) fn operator_range(
    site: &Site,
    op: BinaryOp,
    left: &Expr,
    right: &Expr,
) -> Option<TextRange> {
    let between = site.text(TextRange::new(left.range.end(), right.range.start()));
    let (before, after) = between.split_once(op.symbol())?;
    if after.contains(op.symbol()) {
        return None;
    }
    Some(TextRange::at(left.range.end() + TextSize::of(before), TextSize::of(op.symbol())))
}

/// The fix, if `whole` with these edits has a value for the inputs that were judged last.
fn verified(title: String, mut edits: Vec<Edit>, sandbox: &Sandbox, whole: &Expr) -> Option<Fix> {
    edits.retain(|edit| !edit.text.is_empty());
    edits.sort_by_key(|edit| edit.location.range.start());
    let whole = sandbox.slice.rule.block.site.locate(whole.range);
    let mut text = format!("{}\n", whole.text());
    for edit in edits.iter().rev() {
        let range: Range<usize> = (edit.location.range - whole.range.start()).into();
        text.replace_range(range, &edit.text);
    }
    let value = sandbox.evaluate(&parse_expression(&text).ok()?).ok()?;
    (value.is_known() && value.ty().is_primitive()).then_some(Fix { title, is_safe: false, edits })
}

/// Whether `child` is evaluated only for some inputs, or for each of some elements.
fn is_guarded(parent: &Expr, child: &Expr) -> bool {
    match &parent.kind {
        ExprKind::Conditional { condition, .. } => condition.range != child.range,
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, right, .. } => {
            right.range == child.range
        }
        ExprKind::For(it) => it.value.range == child.range,
        _ => false,
    }
}

pub(crate) fn operator(expr: &Expr) -> Option<BinaryOp> {
    if let ExprKind::Binary { op, .. } = expr.kind { Some(op) } else { None }
}

fn is_in_parentheses(site: &Site, expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Wrapped(_)) && site.text(expr.range).starts_with('(')
}

fn is_not_or_anytrue(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        ExprKind::Call(call) => call.function_name() == "anytrue",
        _ => false,
    }
}
