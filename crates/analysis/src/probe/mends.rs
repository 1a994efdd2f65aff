//! Guards that work on every release. One is offered only if it ends the crash on the witness.

use tfcond_eval::{Error, ErrorKind};
use tfcond_model::{Rule, Site};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, TextRange, TextSize, UnaryOp, parse_expression};

use super::fault::Mend;
use super::sandbox::Sandbox;
use super::survey::tested_for_null;
use crate::wording::excerpt;

type Edits = Vec<(TextRange, String)>;

/// The text in `whole` that is null.
pub(super) fn null_culprit(whole: &Expr, error: &Error) -> Option<TextRange> {
    let innermost =
        *ancestors(whole, error.range).last().filter(|_| error.kind == ErrorKind::Null)?;
    match &innermost.kind {
        _ if innermost.range == error.range => Some(error.range),
        ExprKind::Traversal { steps, .. } if steps.iter().any(|step| step.range == error.range) => {
            Some(TextRange::new(innermost.range.start(), error.range.start()))
        }
        _ => None,
    }
}

pub(super) fn expr_at(whole: &Expr, range: TextRange) -> Option<&Expr> {
    ancestors(whole, range).pop().filter(|expr| expr.range == range)
}

/// Puts `culprit == null ? … :` before the widest part in which nothing guards the culprit yet, so
/// that the test itself cannot crash.
pub(super) fn null_guard(
    rule: &Rule,
    sandbox: &Sandbox,
    whole: &Expr,
    culprit: TextRange,
) -> Option<Mend> {
    let site = &rule.block.site;
    let name = Some(site.text(culprit)).filter(|text| !text.contains('\n'))?;
    let path = ancestors(whole, culprit);
    let is_message = rule.message().is_some_and(|message| message.range == whole.range);
    let start = path.windows(2).rposition(|pair| is_guarded(pair[0], pair[1]));
    let start = if is_message { path.len() - 1 } else { start.map_or(0, |index| index + 1) };
    let is_negated = path[..start].iter().any(|expr| match &expr.kind {
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        ExprKind::Call(call) => call.function_name() == "anytrue",
        _ => false,
    });
    let start = start
        + path[start..]
            .iter()
            .take_while(|it| {
                matches!(it.kind, ExprKind::Wrapped(_)) && site.text(it.range).starts_with('(')
            })
            .count();
    let target = *path.get(start)?;
    let is_operand = start > 0 && matches!(path[start - 1].kind, ExprKind::Binary { .. });
    let fallback = match &target.kind {
        _ if is_message => "\"null\"",
        ExprKind::For(_) => "[]",
        _ if is_negated => return None,
        _ => "true",
    };
    let (open, close) = if is_operand { ("(", ")") } else { ("", "") };
    let edits = vec![
        insertion(target.range.start(), format!("{open}{name} == null ? {fallback} : ")),
        insertion(target.range.end(), close.to_owned()),
    ];
    verified(format!("Allow {} to be null", excerpt(name)), edits, site, sandbox, whole)
}

/// Turns the `||` or `&&` that was meant to guard `range` into `? :`.
pub(super) fn portable_guard(rule: &Rule, sandbox: &Sandbox, range: TextRange) -> Option<Mend> {
    let site = &rule.block.site;
    let whole = rule.expression_around(range)?;
    let path = ancestors(whole, range);
    (0..path.len()).rev().find_map(|index| {
        let parent = index.checked_sub(1).and_then(|parent| operator(path[parent]));
        let op = operator(path[index])
            .filter(|&op| matches!(op, BinaryOp::And | BinaryOp::Or) && parent != Some(op))?;
        let edits = split_chain(site, path[index], op, range, parent.is_some())?;
        verified("Guard with ? : instead".to_owned(), edits, site, sandbox, whole)
    })
}

/// Splits `a || b || c` before the operand that holds `range`, and after each test for null.
fn split_chain(
    site: &Site,
    chain: &Expr,
    op: BinaryOp,
    range: TextRange,
    is_operand: bool,
) -> Option<Edits> {
    let (mut edits, mut rest) = (Edits::new(), chain);
    while let ExprKind::Binary { left, right, .. } = &rest.kind
        && operator(rest) == Some(op)
    {
        let previous = match &left.kind {
            ExprKind::Binary { right, .. } if operator(left) == Some(op) => right,
            _ => left,
        };
        if right.range.contains_range(range) || tested_for_null(previous.unwrapped()).is_some() {
            let replacement = if op == BinaryOp::Or { "? true :" } else { "?" };
            edits.push((operator_range(site, op, left, right)?, replacement.to_owned()));
        }
        rest = left;
    }
    let endings = if op == BinaryOp::And { " : false".repeat(edits.len()) } else { String::new() };
    let (open, close) = if is_operand { ("(", ")") } else { ("", "") };
    edits.push(insertion(chain.range.start(), open.to_owned()));
    edits.push(insertion(chain.range.end(), endings + close));
    Some(edits)
}

/// `None` if a comment leaves doubt about where it is.
pub(super) fn operator_range(
    site: &Site,
    op: BinaryOp,
    left: &Expr,
    right: &Expr,
) -> Option<TextRange> {
    let between = site.text(TextRange::new(left.range.end(), right.range.start()));
    let (before, _) =
        between.split_once(op.symbol()).filter(|(_, after)| !after.contains(op.symbol()))?;
    Some(TextRange::at(left.range.end() + TextSize::of(before), TextSize::of(op.symbol())))
}

fn verified(
    title: String,
    mut edits: Edits,
    site: &Site,
    sandbox: &Sandbox,
    whole: &Expr,
) -> Option<Mend> {
    edits.retain(|(_, text)| !text.is_empty());
    edits.sort_by_key(|(range, _)| range.start());
    let mut text = site.text(whole.range).to_owned();
    for (range, replacement) in edits.iter().rev() {
        text.replace_range(
            std::ops::Range::<usize>::from(range - whole.range.start()),
            replacement,
        );
    }
    let value = sandbox.evaluate(&parse_expression(&format!("{text}\n")).ok()?).ok()?;
    (value.is_known() && value.ty().is_primitive()).then_some(Mend { title, edits })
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

/// The expressions around `range`, outermost first.
fn ancestors(whole: &Expr, range: TextRange) -> Vec<&Expr> {
    let found = std::iter::successors(Some(whole), |&expr| {
        let mut inner = None;
        expr.for_each_child(&mut |child| {
            inner = inner.or(child.range.contains_range(range).then_some(child))
        });
        inner
    });
    found.collect()
}

fn operator(expr: &Expr) -> Option<BinaryOp> {
    if let ExprKind::Binary { op, .. } = expr.kind { Some(op) } else { None }
}

fn insertion(offset: TextSize, text: String) -> (TextRange, String) {
    (TextRange::empty(offset), text)
}
