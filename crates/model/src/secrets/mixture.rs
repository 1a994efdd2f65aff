//! Tells the secret from the plain in a value that is made of both, such as
//! `"${var.env}-${var.password}"`.

use tfcond_syntax::{Expr, ExprKind, Step};
use tfcond_value::PathStep::{self, AnyElement};

use super::doubt::sounds_secret;
use super::flow::keeps_shape;
use super::parts::{ValuePath, prefixed, step_for};
use super::reads::is_read;
use crate::{Module, Symbol, attribute_name};

/// How many locals deep an object is looked for.
const MOST_HOPS: usize = 3;

/// The parts of `operands` that explain why their mixture is secret; all of them if none does.
pub(super) fn secret_parts<'e>(
    module: Option<&Module>,
    operands: Vec<&'e Expr>,
) -> Vec<(&'e Expr, ValuePath)> {
    let mut found = Vec::new();
    for &operand in &operands {
        found.extend(suspects(module, operand, MOST_HOPS).into_iter().map(|path| (operand, path)));
    }
    let is_explained = !found.is_empty();
    for operand in operands {
        if !is_explained || matches!(operand.kind, ExprKind::String(_) | ExprKind::Number(_)) {
            found.push((operand, ValuePath::new()));
        }
    }
    found
}

/// The paths of the parts of a value that are likely to be secret.
fn suspects(module: Option<&Module>, expr: &Expr, hops: usize) -> Vec<ValuePath> {
    let within = |expr| suspects(module, expr, hops);
    let under = |step: PathStep, expr| -> Vec<ValuePath> {
        within(expr).iter().map(|path| prefixed(step.clone(), path)).collect()
    };
    match &expr.kind {
        ExprKind::Wrapped(inner) => within(inner),
        ExprKind::Conditional { then, otherwise, .. } => [within(then), within(otherwise)].concat(),
        ExprKind::Call(call) if keeps_shape(call) && !call.expands_last => {
            call.arguments.iter().flat_map(within).collect()
        }
        ExprKind::For(it) if !it.groups => under(AnyElement, &it.value),
        ExprKind::Object(items) => {
            let paths = items.iter().map(|item| match item.key.as_text() {
                Some(name) if sounds_secret(name) => vec![vec![step_for(&item.key)]],
                _ => under(step_for(&item.key), &item.value),
            });
            paths.flatten().collect()
        }
        _ if expr.descendants().into_iter().any(|it| is_suspect(module, it)) => {
            vec![ValuePath::new()]
        }
        _ => match (referent(module, expr), expr.split().1) {
            (Some((module, Symbol::Local(index))), [_]) if hops > 0 => {
                suspects(Some(module), &module.locals[index].value, hops - 1)
            }
            _ => Vec::new(),
        },
    }
}

fn is_suspect(module: Option<&Module>, expr: &Expr) -> bool {
    if let ExprKind::Call(call) = &expr.kind {
        return is_read(call.function_name()) || call.function_name() == "sensitive";
    }
    let has_secret_name = |step: &Step| attribute_name(step).is_some_and(|it| sounds_secret(it));
    match referent(module, expr) {
        Some((module, Symbol::Variable(index))) if !module.variables[index].marks.is_empty() => {
            true
        }
        // Only the provider's schema tells which attributes are sensitive.
        Some((_, Symbol::Resource(_) | Symbol::Call(_))) => true,
        _ => expr.split().1.iter().any(has_secret_name),
    }
}

fn referent<'m>(module: Option<&'m Module>, expr: &Expr) -> Option<(&'m Module, Symbol)> {
    let (Expr { kind: ExprKind::Variable(root), .. }, steps) = expr.split() else { return None };
    module.zip(module?.referent(root, steps))
}
