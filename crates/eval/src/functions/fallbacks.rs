//! Coping with errors, nulls and empty values.

use tfcond_syntax::FunctionCall;
use tfcond_value::{Data, Type, Value, convert};

use super::call::plain_arguments;
use super::{Arguments, CallError, CallResult, check_arity, declare, find_function};
use crate::evaluator::{Evaluator, is_opaque, unknown_like};
use crate::{Error, ErrorKind};

declare! {
    /// Whether an expression evaluates without an error. It is true even for a false result.
    can(expression: any) -> bool => can;
    /// The first argument that is neither null nor an empty string.
    coalesce(values: any [VARIADIC NULL UNKNOWN UNTYPED]) -> any = coalesce;
    /// The first list that is not empty.
    coalescelist(lists: any [VARIADIC NULL UNKNOWN UNTYPED]) -> any = coalesce_lists;
    /// The result of the first expression that evaluates without an error.
    try(expressions: any [VARIADIC]) -> any => try_each;
}

fn can<'e>(evaluator: &mut Evaluator<'e, '_>, call: &'e FunctionCall) -> Result<Value, Error> {
    let mut results = Vec::new();
    for argument in plain_arguments(call) {
        let result = evaluator.evaluate_muted(argument, true);
        if !call.expands_last {
            return Ok(succeeded(&result));
        }
        results.push(result);
    }
    let expanded = evaluator.expanded_argument(call)?.unwrap_or(Value::NULL);
    if !expanded.is_known() {
        return Ok(unknown_like(&expanded, Type::Dynamic));
    }
    results.extend(expanded.values().cloned().map(Ok));
    find_function("can").map_or(Ok(()), |can| check_arity(can, call, results.len()))?;
    Ok(succeeded(&results[0]))
}

fn succeeded(result: &Result<Value, Error>) -> Value {
    match result {
        Ok(value) if !is_settled(value) => unknown_like(value, Type::Bool),
        _ => result.is_ok().into(),
    }
}

fn try_each<'e>(evaluator: &mut Evaluator<'e, '_>, call: &'e FunctionCall) -> Result<Value, Error> {
    let settle = |it: Value| if is_settled(&it) { it } else { unknown_like(&it, Type::Dynamic) };
    let expanded = evaluator.expanded_argument(call)?.unwrap_or(Value::NULL);
    if !expanded.is_known() {
        return Ok(unknown_like(&expanded, Type::Dynamic));
    }
    let arguments = plain_arguments(call);
    let mut last_error = None;
    for (index, argument) in arguments.iter().enumerate() {
        match evaluator.evaluate_muted(argument, index + 1 < arguments.len()) {
            Ok(value) => return Ok(settle(value)),
            Err(error) => last_error = Some(error),
        }
    }
    expanded.element(0).map(settle).ok_or_else(|| match last_error {
        Some(last) => {
            let detail =
                format!("Every argument of try fails. The last one fails with: {}", last.detail);
            Error::new(last.range, "Error in function call", detail).with_kind(last.kind)
        }
        None => Error::new(
            call.name.range,
            "Not enough function arguments",
            "try needs at least one argument.",
        )
        .with_kind(ErrorKind::Arity),
    })
}

/// An expression whose result holds an unknown may still fail once that is known.
fn is_settled(value: &Value) -> bool {
    value.is_wholly_known() || (!value.is_known() && !is_opaque(value))
}

fn coalesce(arguments: &Arguments<'_>) -> CallResult {
    if arguments.is_empty() {
        return Err(CallError::new("it needs at least one argument"));
    }
    let ty = arguments.common_type(arguments.iter().map(Value::ty))?;
    // Terraform passes over an argument that does not convert.
    for value in arguments.iter().filter_map(|it| convert(it, &ty).ok()) {
        match value.data() {
            Data::Unknown(unknown) => return Ok(unknown.derive(ty)),
            Data::Null(_) => {}
            Data::String(text) if text.is_empty() && ty == Type::String => {}
            _ => return Ok(value),
        }
    }
    Err(CallError::new("every argument is null or an empty string").with_kind(ErrorKind::Null))
}

fn coalesce_lists(arguments: &Arguments<'_>) -> CallResult {
    let mut known = arguments.iter().take_while(|it| it.is_known());
    if let Some(index) = known.position(|it| !matches!(it.ty(), Type::List(_) | Type::Tuple(_))) {
        return Err(arguments.mismatch(index, "a list or tuple"));
    }
    match arguments.iter().find(|it| !it.is_known() || it.values().len() > 0) {
        Some(list) if list.is_known() => Ok(list.clone()),
        Some(unknown) => Ok(unknown_like(unknown, Type::Dynamic)),
        None => Err(CallError::new("every argument is null or empty")),
    }
}
