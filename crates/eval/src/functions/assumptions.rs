//! OpenTofu's `assume…` functions, which check a known value and refine an unknown one.

use tfcond_value::{Marks, Value, convert};

use super::{Arguments, CallError, CallResult, Function, declare};
use crate::Feature;
use crate::template::settled_prefix;

declare! {
    /// The second value, which the first must turn out to equal.
    assumeequal(actual: any [ANYTHING], assumed: any [ANYTHING]) -> any = equal;
    /// The list, whose length must turn out to be in the range.
    assumelistlength(list: list(any) [NULL UNKNOWN], min: number, max: number) -> list(any)
        = between;
    /// The list, which must turn out to have at most so many elements.
    assumelistlengthmax(list: list(any) [NULL UNKNOWN], max: number) -> list(any) = at_most;
    /// The list, which must turn out to have at least so many elements.
    assumelistlengthmin(list: list(any) [NULL UNKNOWN], min: number) -> list(any) = at_least;
    /// The map, whose length must turn out to be in the range.
    assumemaplength(map: map(any) [NULL UNKNOWN], min: number, max: number) -> map(any) = between;
    /// The map, which must turn out to have at most so many elements.
    assumemaplengthmax(map: map(any) [NULL UNKNOWN], max: number) -> map(any) = at_most;
    /// The map, which must turn out to have at least so many elements.
    assumemaplengthmin(map: map(any) [NULL UNKNOWN], min: number) -> map(any) = at_least;
    /// The value, which must not turn out to be null.
    assumenotnull(value: any [NULL UNKNOWN UNTYPED]) -> any = not_null;
    /// The set, whose length must turn out to be in the range.
    assumesetlength(set: set(any) [NULL UNKNOWN], min: number, max: number) -> set(any) = between;
    /// The set, which must turn out to have at most so many elements.
    assumesetlengthmax(set: set(any) [NULL UNKNOWN], max: number) -> set(any) = at_most;
    /// The set, which must turn out to have at least so many elements.
    assumesetlengthmin(set: set(any) [NULL UNKNOWN], min: number) -> set(any) = at_least;
    /// The string, which must turn out to start with the prefix.
    assumestringprefix(string: string [NULL UNKNOWN], prefix: string) -> string = prefixed;
}

pub(super) fn of_opentofu() -> Vec<Function> {
    functions().into_iter().map(|it| it.needs(Feature::Assumptions).may_be_null()).collect()
}

fn equal(arguments: &Arguments<'_>) -> CallResult {
    let (actual, assumed) = (&arguments[0], &arguments[1]);
    let converted =
        convert(actual, &assumed.ty()).map_err(|it| CallError::at(0, it.to_string()))?;
    if converted.known_equals(assumed) == Some(false) {
        return Err(arguments.mismatch(0, &assumed.describe()));
    }
    // OpenTofu drops the marks of the first value, but the two are the same secret.
    let marks = if actual.deep_marks().is_empty() { Marks::empty() } else { Marks::WITHHELD };
    Ok(assumed.clone().with_marks(marks))
}

fn not_null(arguments: &Arguments<'_>) -> CallResult {
    let value = &arguments[0];
    if value.is_null() {
        return Err(CallError::null(0));
    }
    if value.is_untyped() && value.first_hidden().is_none() {
        return Err(CallError::at(0, "its type is not known; give it one with convert()"));
    }
    Ok(value.clone().not_null())
}

/// OpenTofu compares only as far as both texts go, and not a last letter that an accent could follow.
fn prefixed(arguments: &Arguments<'_>) -> CallResult {
    let (value, prefix) = (&arguments[0], settled_prefix(arguments.string(1)));
    let known = match value.as_unknown() {
        Some(unknown) => unknown.prefix(),
        None => value.as_str().unwrap_or_default(),
    };
    if known.starts_with(&prefix) {
        return Ok(value.clone());
    }
    if !prefix.starts_with(known) {
        return Err(CallError::at(0, format!("it does not start with {}", arguments[1].display())));
    }
    Ok(value.clone().with_prefix(prefix))
}

fn between(arguments: &Arguments<'_>) -> CallResult {
    sized(&arguments[0], arguments.integer(1)?, arguments.integer(2)?)
}

fn at_least(arguments: &Arguments<'_>) -> CallResult {
    sized(&arguments[0], arguments.integer(1)?, i64::MAX)
}

fn at_most(arguments: &Arguments<'_>) -> CallResult {
    sized(&arguments[0], 0, arguments.integer(1)?)
}

fn sized(collection: &Value, min: i64, max: i64) -> CallResult {
    if collection.is_null() {
        return Err(CallError::null(0));
    }
    let (shortest, longest) = collection.length_bounds();
    let min = shortest.max(usize::try_from(min).unwrap_or(0));
    match usize::try_from(max).map(|max| max.min(longest)) {
        Ok(max) if min <= max => Ok(collection.clone().with_length(min, max)),
        _ => Err(CallError::at(0, "its length is not as assumed")),
    }
}
