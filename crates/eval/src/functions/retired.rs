//! Functions that only old releases of Terraform have. Their results are unknown.

use std::sync::LazyLock;

use tfcond_value::{Cause, Reason};

use super::{Arguments, CallError, CallResult, Function, declare};
use crate::{Feature, Release};

declare! {
    /// Write optional(TYPE, DEFAULT) in the variable's type.
    defaults(value: any [NULL UNKNOWN UNTYPED], defaults: any [NULL UNKNOWN UNTYPED]) -> any = unknown, may_be_null();
    /// Write tolist([...]).
    list(elements: any [VARIADIC NULL UNKNOWN UNTYPED]) -> any = unknown;
    /// Write tomap({ ... }).
    map(keys_and_values: any [VARIADIC NULL UNKNOWN UNTYPED]) -> any = unknown;
}

/// Its help says what to write in its place.
pub(super) fn find(name: &str) -> Option<&'static Function> {
    static RETIRED: LazyLock<Vec<Function>> = LazyLock::new(functions);
    RETIRED.iter().find(|it| it.name == name)
}

pub(super) fn is_still_in(function: &Function, release: Release) -> bool {
    match function.name {
        "defaults" => !release.has(Feature::OptionalAttributes),
        _ => !release.has(Feature::NoListOrMap),
    }
}

fn unknown(arguments: &Arguments<'_>) -> CallResult {
    let name = &arguments.call.name.text;
    let reason = format!("tfcond does not compute {name}, which Terraform has since removed");
    Err(CallError::Unknown(Reason::new(Cause::Unsupported, reason)))
}
