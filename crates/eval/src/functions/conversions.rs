//! Changing a value's type or marks.

use tfcond_syntax::FunctionCall;
use tfcond_value::{Marks, Type, Value, convert};

use super::{Arguments, CallError, CallResult, declare};
use crate::evaluator::{Evaluator, is_opaque, unknown_like};
use crate::type_constraint::constraint;
use crate::{Dialect, Error, Feature};

declare! {
    /// Converts a value to a type, written as for a variable.
    convert(value: any [NULL UNTYPED], type: any) -> any
        => convert_to_constraint, needs(Feature::Convert);
    /// The value with each ephemeral part replaced by null.
    ephemeralasnull(value: any [ANYTHING]) -> any
        = |it| Ok(ephemeral_as_null(&it[0])), needs(Feature::EphemeralAsNull), may_be_null();
    /// Whether the value as a whole is sensitive.
    issensitive(value: any [ANYTHING]) -> bool = is_sensitive,
        needs(Feature::IsSensitive), may_be_null();
    /// The value, no longer sensitive as a whole.
    nonsensitive(value: any [ANYTHING]) -> any = nonsensitive, may_be_null();
    /// The value, marked so that it is not shown.
    sensitive(value: any [ANYTHING]) -> any
        = |it| Ok(it[0].clone().with_marks(Marks::SENSITIVE)), may_be_null();
    /// Converts "true" or "false" to a bool.
    tobool(value: any [ANYTHING]) -> bool = |it| to(it, Type::Bool), may_be_null();
    /// Converts a tuple or set to a list, whose elements all have one type.
    tolist(value: any [ANYTHING]) -> list(any)
        = |it| to(it, Type::list(Type::Dynamic)), may_be_null();
    /// Converts an object to a map, whose values all have one type.
    tomap(value: any [ANYTHING]) -> map(any) = |it| to(it, Type::map(Type::Dynamic)), may_be_null();
    /// Converts a string of decimal digits to a number.
    tonumber(value: any [ANYTHING]) -> number = |it| to(it, Type::Number), may_be_null();
    /// Converts a tuple or list to a set, which has no order and no repeats.
    toset(value: any [ANYTHING]) -> set(any) = |it| to(it, Type::set(Type::Dynamic)), may_be_null();
    /// Converts a number or bool to a string.
    tostring(value: any [ANYTHING]) -> string = |it| to(it, Type::String), may_be_null();
}

fn to(arguments: &Arguments<'_>, ty: Type) -> CallResult {
    let value = &arguments[0];
    arguments.budget.spend_on_parts(value.size());
    let converted = convert(value, &ty).map_err(|error| CallError::at(0, error.to_string()))?;
    // Terraform forgets all that it knew about an unknown, down to its element type.
    Ok(if is_opaque(value) { unknown_like(value, ty).with_marks(value.marks()) } else { converted })
}

/// Unlike for a variable, Terraform fills in the defaults after converting.
fn convert_to_constraint<'e>(
    evaluator: &mut Evaluator<'e, '_>,
    call: &'e FunctionCall,
) -> Result<Value, Error> {
    let ([value_expr, type_expr], false) = (&call.arguments[..], call.expands_last) else {
        let detail = "The second argument of convert must be a type, written out.";
        return Err(Error::new(call.name.range, "Invalid function argument", detail));
    };
    let value = evaluator.evaluate(value_expr)?;
    let constraint = constraint(type_expr)?;
    let marks = value.deep_marks();
    if is_opaque(&value) {
        return Ok(unknown_like(&value, constraint.ty).with_marks(marks));
    }
    evaluator.budget.spend_on_parts(value.size());
    let mut value = value.deeply_unmarked();
    if evaluator.release().dialect == Dialect::OpenTofu {
        value = evaluator.within_limits(constraint.apply_defaults(&value));
    }
    let filled = convert(&value, &constraint.ty).and_then(|converted| {
        let filled = evaluator.within_limits(constraint.apply_defaults(&converted));
        // A default for `any` may leave the elements of a collection without a common type.
        convert(&filled, &constraint.ty).map(|_| filled)
    });
    filled.map(|it| it.with_marks(marks)).map_err(|error| {
        let detail = format!("The value does not fit the type: {error}.");
        Error::new(value_expr.range, "Invalid function argument", detail).withheld_if(marks)
    })
}

fn ephemeral_as_null(value: &Value) -> Value {
    if !value.deep_marks().contains(Marks::EPHEMERAL) {
        return value.clone();
    }
    if !value.marks().contains(Marks::EPHEMERAL) {
        return value.map_values(ephemeral_as_null);
    }
    let ty = value.ty();
    let blank = if value.is_known() { Value::null(ty) } else { unknown_like(value, ty) };
    blank.with_marks(value.marks() & Marks::SENSITIVE)
}

fn nonsensitive(arguments: &Arguments<'_>) -> CallResult {
    let value = &arguments[0];
    let is_plain = value.is_known() && value.marks().is_empty();
    if is_plain && !arguments.has(Feature::NonsensitiveOfPlain) {
        let rule = "it must be sensitive";
        return Err(arguments.refusal_before(Feature::NonsensitiveOfPlain, 0, rule));
    }
    Ok(value.clone().without_marks(Marks::SENSITIVE | Marks::WITHHELD))
}

fn is_sensitive(arguments: &Arguments<'_>) -> CallResult {
    let is_marked = arguments[0].marks().contains(Marks::SENSITIVE);
    Ok(match arguments[0].as_unknown() {
        Some(unknown) if !is_marked => unknown.derive(Type::Bool),
        _ => is_marked.into(),
    })
}
