//! `format` and `formatlist`.

use itertools::Itertools;
use tfcond_value::{Cause, Data, Reason, Type, Value};

use super::{Arguments, CallError, CallResult, declare};
use crate::formats::printf::{self, FormatError};
use crate::template::settled_prefix;
use crate::{ErrorKind, Feature};

declare! {
    /// Fills the verbs of the format, such as `%s` and `%05d`, with the values.
    format(format: string, values: any [VARIADIC NULL UNKNOWN UNTYPED]) -> string = format;
    /// Formats once for each element of the lists among the values, repeating the other values.
    formatlist(format: string, values: any [VARIADIC NULL UNKNOWN UNTYPED]) -> list(string) =
        format_list;
}

fn format(arguments: &Arguments<'_>) -> CallResult {
    require_typed_nulls(arguments)?;
    let format = arguments.string(0);
    let Some(unknown) = arguments.iter().find_map(Value::first_unknown) else {
        return formatted(format, &arguments[1..]);
    };
    let start = format.split_once('%').map_or("", |(start, _)| start);
    Ok(unknown.derive(Type::String).with_prefix(settled_prefix(start)))
}

fn require_typed_nulls(arguments: &Arguments<'_>) -> Result<(), CallError> {
    let is_bare_null = |it: &Value| it.is_null() && it.is_untyped();
    if arguments.iter().any(is_bare_null) && !arguments.has(Feature::FormatNull) {
        return Err(CallError::Unknown(Reason::new(
            Cause::Undetermined,
            "this release may not format a bare null",
        )));
    }
    Ok(())
}

fn format_list(arguments: &Arguments<'_>) -> CallResult {
    require_typed_nulls(arguments)?;
    let values = &arguments[1..];
    let lengths = values.iter().filter_map(certain_length);
    if let Err(Some((first, second))) = lengths.clone().all_equal_value() {
        return Err(CallError::new(format!("one list has {first} elements, and another {second}")));
    }
    let is_vague = |it: &&Value| match it.data() {
        Data::Unknown(unknown) => {
            matches!(unknown.ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_))
        }
        Data::Set(_) => certain_length(it).is_none(),
        _ => false,
    };
    if let Some(unknown) = values.iter().filter(is_vague).find_map(Value::first_unknown) {
        return Err(CallError::Unknown(unknown.reason.clone()));
    }
    let mut size = 0;
    let row = |index: usize| {
        let pick = |it: &Value| it.as_elements().map_or(it, |elements| &elements[index]).clone();
        let row: Vec<_> = values.iter().map(pick).collect();
        let text = match row.iter().find_map(Value::first_unknown) {
            Some(unknown) => unknown.derive(Type::String).not_null(),
            None => formatted(arguments.string(0), &row)?,
        };
        size += text.size();
        arguments.budget.check_size(size);
        arguments.reserve(text.size() + row.len())?;
        Ok(text)
    };
    let rows: Result<Vec<_>, CallError> = (0..lengths.max().unwrap_or(1)).map(row).collect();
    Ok(Value::list(Type::String, rows?))
}

/// The length of a sequence, if no unknown can change it.
fn certain_length(value: &Value) -> Option<usize> {
    match value.data() {
        Data::Set(elements) => {
            (value.is_wholly_known() || elements.len() == 1).then(|| elements.len())
        }
        Data::Unknown(unknown) => match &unknown.ty {
            Type::Tuple(elements) => Some(elements.len()),
            _ => None,
        },
        _ => value.as_elements().map(<[Value]>::len),
    }
}

fn formatted(format: &str, values: &[Value]) -> CallResult {
    printf::format(format, values).map(Value::from).map_err(|error| match error {
        FormatError::Limit(reason) => CallError::Unknown(reason),
        FormatError::BadFormat(message) => CallError::at(0, message),
        FormatError::Unused(index) => {
            CallError::at(index + 1, "the format has no placeholder for it")
        }
        FormatError::Misfit { index, letter, wanted } => {
            let value = &values[index];
            let kind = if value.is_null() { ErrorKind::Null } else { ErrorKind::Other };
            let message = format!("`%{letter}` needs {wanted}, not {}", value.describe());
            CallError::at(index + 1, message).with_kind(kind)
        }
    })
}
