//! What Terraform makes of an input, which reaches it as the text of a `TF_VAR_*` variable.

use tfcond_model::{Diagnostic, Input, InputSource, Variable};
use tfcond_value::{Data, Type, Value};

/// A string is passed as it is, and anything else as JSON.
pub(super) fn as_received(
    variable: &Variable,
    value: &Value,
    source: InputSource,
) -> (Input, Option<Diagnostic>) {
    let is_string = value.ty() == Type::String;
    let text = match value.as_str() {
        Some(text) => Some(text.to_owned()),
        // Reading the JSON would give the same, but lose the parts that are known or not secret.
        None if !variable.takes_text() && !is_string && !has_template(value) => {
            return (Input { value: as_from_json(value), source }, None);
        }
        None => tfcond_eval::to_go_json(&escaped(value)),
    };
    let Some(text) = text else {
        let value = match variable.takes_text() {
            true if is_string => value.clone(),
            true => unknown_like(value, Type::String),
            false => unknown_like(value, Type::Dynamic),
        };
        return (Input { value, source }, None);
    };
    let (input, fault) = Input::parse(variable, &text, source);
    (Input { value: input.value.with_marks(value.deep_marks()), ..input }, fault)
}

fn unknown_like(value: &Value, ty: Type) -> Value {
    match value.first_unknown() {
        Some(unknown) => Value::unknown(ty, unknown.reason.clone()).with_marks(value.deep_marks()),
        None => value.clone(),
    }
}

/// JSON has only tuples and objects.
fn as_from_json(value: &Value) -> Value {
    let plain = match value.data() {
        Data::Null(_) => Value::null(Type::Dynamic),
        // Its unknown elements may turn out to be equal.
        Data::Set(_) if !value.is_wholly_known() => unknown_like(value, Type::Dynamic),
        Data::List(_) | Data::Set(_) | Data::Tuple(_) => {
            Value::tuple(value.values().map(as_from_json))
        }
        Data::Map(entries) | Data::Object(entries) => {
            Value::object(entries.iter().map(|(key, it)| (key.clone(), as_from_json(it))))
        }
        Data::Unknown(_) if !value.ty().is_primitive() => unknown_like(value, Type::Dynamic),
        _ => return value.clone(),
    };
    plain.with_marks(value.marks())
}

/// Whether Terraform would read a part of it as a template, for all that Terragrunt escapes.
fn has_template(value: &Value) -> bool {
    let mut keys = value.as_entries().into_iter().flat_map(|entries| entries.keys());
    value.as_str().is_some_and(|text| text.contains("%{") || text.contains("$${"))
        || keys.any(|key| key.contains("%{") || key.contains("${"))
        || value.values().any(has_template)
}

/// Terragrunt escapes each `${` in a value, unless it looks escaped already.
fn escaped(value: &Value) -> Value {
    match value.as_str() {
        Some(text) => Value::string(text.replace("$${", "${").replace("${", "$${")),
        None => value.map_values(escaped),
    }
}
