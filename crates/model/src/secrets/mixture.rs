//! Tells the secret from the plain in a value that is made of both, such as
//! `"${var.env}-${var.password}"`.

use tfcond_syntax::{Expr, ExprKind, Step};

use super::doubt::sounds_secret;
use super::flow::keeps_shape;
use super::parts::{Part, Path};
use super::reads::is_read;
use crate::{Module, Symbol, attribute_name};

/// How many locals deep an object is looked for.
const MOST_HOPS: usize = 3;

/// The parts of `operands` that explain why their mixture is secret; all of them if none does.
pub(super) fn secret_parts<'e>(
    module: Option<&Module>,
    operands: Vec<&'e Expr>,
) -> Vec<(&'e Expr, Path)> {
    let paths = |operand| suspects(module, operand, MOST_HOPS).into_iter();
    let mut found: Vec<_> =
        operands.iter().flat_map(|&it| paths(it).map(move |path| (it, path))).collect();
    let is_explained = !found.is_empty();
    let is_literal = |expr: &Expr| matches!(expr.kind, ExprKind::String(_) | ExprKind::Number(_));
    let others = operands.into_iter().filter(|it| !is_explained || is_literal(it));
    found.extend(others.map(|operand| (operand, Path::new())));
    found
}

/// The paths of the parts of a value that are likely to be secret.
fn suspects(module: Option<&Module>, expr: &Expr, hops: usize) -> Vec<Path> {
    let within = |expr| suspects(module, expr, hops);
    let under = |part: Part, expr| -> Vec<Path> {
        within(expr).iter().map(|path| part.clone().before(path)).collect()
    };
    match &expr.kind {
        ExprKind::Wrapped(inner) => return within(inner),
        ExprKind::Conditional { then, otherwise, .. } => {
            return [within(then), within(otherwise)].concat();
        }
        ExprKind::Call(call) if keeps_shape(call) && !call.expands_last => {
            return call.arguments.iter().flat_map(within).collect();
        }
        ExprKind::For(it) if !it.groups => return under(Part::Any, &it.value),
        ExprKind::Object(items) => {
            let paths = items.iter().map(|item| match item.key.as_text() {
                Some(name) if sounds_secret(name) => vec![vec![Part::of_key(&item.key)]],
                _ => under(Part::of_key(&item.key), &item.value),
            });
            return paths.flatten().collect();
        }
        _ => {}
    }
    if let (Some(module), Some(Symbol::Local(index)), [_]) =
        (module, referent(module, expr), expr.split().1)
        && hops > 0
        && !is_suspect(Some(module), expr)
    {
        return suspects(Some(module), &module.locals[index].value, hops - 1);
    }
    match expr.descendants().into_iter().any(|it| is_suspect(module, it)) {
        true => vec![Path::new()],
        false => Vec::new(),
    }
}

fn is_suspect(module: Option<&Module>, expr: &Expr) -> bool {
    if let ExprKind::Call(call) = &expr.kind {
        return is_read(call) || call.function_name() == "sensitive";
    }
    let has_secret_name = |step: &Step| attribute_name(step).is_some_and(|it| sounds_secret(it));
    match module.zip(referent(module, expr)) {
        Some((module, Symbol::Variable(index))) if !module.variables[index].marks.is_empty() => {
            true
        }
        // Only the provider's schema tells which attributes are sensitive.
        Some((_, Symbol::Resource(_) | Symbol::Call(_))) => true,
        _ => expr.split().1.iter().any(has_secret_name),
    }
}

fn referent(module: Option<&Module>, expr: &Expr) -> Option<Symbol> {
    let (Expr { kind: ExprKind::Variable(root), .. }, steps) = expr.split() else { return None };
    module?.referent(root, steps)
}
