//! Crashes that no input avoids, since the rule mistakes a type or a function.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, find_function};
use tfcond_syntax::{BinaryOp, Expr, ExprKind};

use super::lenient;
use crate::context::called;
use crate::fixes::operator;
use crate::input_tree::InputTree;
use crate::sandbox::Sandbox;

/// Whether it crashes on every value of the declared type that gets so far.
pub(super) fn is_about_types(
    sandbox: &Sandbox,
    tree: &InputTree,
    condition: &Expr,
    error: &Error,
) -> bool {
    let slice = sandbox.slice;
    if is_wrong_call(condition, error) || is_match_as_test(condition, error) {
        return true;
    }
    if sandbox.evaluate(condition).is_ok() {
        // The result is no bool.
        return error.range == condition.range;
    }
    let locals = slice.locals.iter().map(|&index| &slice.context.module.locals[index].value);
    let decodes = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if call.function_name().ends_with("decode"));
    let does_input_choose_types = tree.nodes.iter().any(|node| node.ty.is_dynamic())
        || locals.chain([condition]).flat_map(Expr::descendants).any(decodes);
    if error.kind != ErrorKind::Other || does_input_choose_types {
        return false;
    }
    let path = condition.path_to(error.range).collect_vec();
    let Some((&part, around)) = path.split_last() else { return false };
    if part.range == error.range {
        // Many functions test the type of an argument only once its value is known.
        let wants_collection = around.last().is_some_and(|it| takes_collection(it, part));
        if lenient::crashes_on_types(sandbox, part, &[part])
            || wants_collection && lenient::is_primitive(sandbox, part)
        {
            return true;
        }
    }
    match &part.kind {
        ExprKind::Call(call) => {
            lenient::crashes_on_types(sandbox, part, &call.arguments.iter().collect_vec())
        }
        // Its branches do not convert to one type.
        ExprKind::Conditional { .. } => part.range != error.range,
        _ => false,
    }
}

/// Whether `call` declares no type for `argument`, and is not there to convert it.
fn takes_collection(call: &Expr, argument: &Expr) -> bool {
    let ExprKind::Call(call) = &call.kind else { return false };
    let converts = ["tonumber", "tobool", "parseint", "format", "formatlist", "convert"];
    let index = call.arguments.iter().position(|it| it.range == argument.range);
    let parameter = find_function(&call.name.text).zip(index).and_then(|(it, at)| it.parameter(at));
    !converts.contains(&call.function_name()) && parameter.is_some_and(|it| it.ty.is_dynamic())
}

/// Whether the call has too few or too many arguments as it is written. In `max(var.sizes...)`, the
/// input decides how many there are.
pub(super) fn is_wrong_call(whole: &Expr, error: &Error) -> bool {
    let expands = |it: &Expr| matches!(&it.kind, ExprKind::Call(call) if call.expands_last);
    error.kind == ErrorKind::Arity && !whole.path_to(error.range).any(expands)
}

/// As in `regex("^a", var.s) || …`, where a match is no bool and no match is an error.
fn is_match_as_test(condition: &Expr, error: &Error) -> bool {
    condition.path_to(error.range).tuple_windows().any(|(parent, child)| {
        matches!(operator(parent), Some(BinaryOp::And | BinaryOp::Or))
            && matches!(called(child), Some(("regex", _)))
    })
}
