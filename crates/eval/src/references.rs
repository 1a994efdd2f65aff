//! The free names of an expression.

use tfcond_syntax::{Expr, ExprKind, Step};

#[derive(Debug, Clone, Copy)]
pub struct Reference<'e> {
    pub root: &'e str,
    pub steps: &'e [Step],
    /// The name together with its steps.
    pub expr: &'e Expr,
}

/// In source order, repeats included. Names bound by a `for` are not free.
pub fn references(expr: &Expr) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    collect(expr, &mut Vec::new(), &mut found);
    found
}

fn collect<'e>(expr: &'e Expr, bound: &mut Vec<&'e str>, found: &mut Vec<Reference<'e>>) {
    let (source, steps) = expr.split();
    match (&expr.kind, &source.kind) {
        (_, ExprKind::Variable(root)) => {
            if !bound.contains(&root.as_str()) {
                found.push(Reference { root, steps, expr });
            }
            expr.for_each_child_except(source, |child| collect(child, bound, found));
        }
        (ExprKind::For(it), _) => {
            collect(&it.collection, bound, found);
            let outer_count = bound.len();
            bound.extend(it.names().map(|it| it.text.as_str()));
            expr.for_each_child_except(&it.collection, |child| collect(child, bound, found));
            bound.truncate(outer_count);
        }
        // The names in the second argument of `convert` are those of types.
        (ExprKind::Call(call), _)
            if matches!(call.name.text.as_str(), "convert" | "core::convert")
                && call.arguments.len() == 2 =>
        {
            collect(&call.arguments[0], bound, found);
        }
        _ => expr.for_each_child(&mut |child| collect(child, bound, found)),
    }
}
