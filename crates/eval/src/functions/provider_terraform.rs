//! The functions of the built-in `terraform` provider.

use tfcond_syntax::{Structure, is_identifier, parse};
use tfcond_value::{Type, Value};

use super::encodings::unknown_encoding;
use super::templates::{failure_in, syntax_failure};
use super::{Arguments, CallError, CallResult, Function, declare};
use crate::Feature;
use crate::evaluate_constant;
use crate::formats::hcl;

declare! {
    /// The object that the text of a variable file stands for.
    decode_tfvars(text: string) -> any = decode_variables;
    /// The value as a Terraform expression.
    encode_expr(value: any [UNKNOWN UNTYPED]) -> string = encode_expression;
    /// The attributes of an object as the text of a variable file.
    encode_tfvars(object: any [UNKNOWN UNTYPED]) -> string = encode_variables;
}

pub(super) fn provided() -> Vec<Function> {
    let provided =
        functions().into_iter().map(|it| it.provided_by("terraform.io/builtin/terraform"));
    provided.map(|it| it.needs(Feature::BuiltInProviderFunctions)).collect()
}

fn decode_variables(arguments: &Arguments<'_>) -> CallResult {
    let text = arguments.string(0);
    arguments.budget.spend_on_parts(text.len());
    let mut variables = Vec::new();
    for item in parse(text).items {
        let start = item.range.start();
        if let Some(error) = item.errors.into_iter().next() {
            return Err(syntax_failure(text, start, error));
        }
        let Some(Structure::Attribute(attribute)) = item.structure else {
            return Err(CallError::at(0, "a variable file has no blocks"));
        };
        let value =
            evaluate_constant(&attribute.value).map_err(|it| failure_in(text, start, &it))?;
        variables.push((attribute.name.text.clone(), value));
    }
    let count = variables.len();
    let object = Value::object(variables);
    if object.values().len() < count {
        return Err(CallError::at(0, "it sets one variable twice"));
    }
    Ok(object)
}

fn encode_expression(arguments: &Arguments<'_>) -> CallResult {
    Ok(unknown_encoding(&arguments[0])
        .unwrap_or_else(|| hcl::encode_expression(&arguments[0]).into()))
}

fn encode_variables(arguments: &Arguments<'_>) -> CallResult {
    if let Some(unknown) = arguments[0].first_unknown() {
        return Ok(unknown.derive(Type::String).not_null());
    }
    let entries =
        arguments[0].as_entries().ok_or_else(|| arguments.mismatch(0, "an object or map"))?;
    match entries.keys().find(|name| !is_identifier(name)) {
        Some(name) => Err(CallError::at(0, format!("{name:?} cannot be the name of a variable"))),
        None => Ok(hcl::encode_attributes(entries).into()),
    }
}
