//! Questions about a collection.

use itertools::{Either, Itertools};
use rustc_hash::FxHashSet;
use tfcond_value::{Cause, Data, Equal, Number, NumberRange, Reason, Type, Value, convert};
use unicode_segmentation::UnicodeSegmentation;

use super::{Arguments, CallError, CallResult, declare};
use crate::evaluator::{is_opaque, unknown_like};
use crate::{ErrorKind, Feature, positions};

declare! {
    /// Whether every element is true; true for an empty list.
    alltrue(list: list(bool)) -> bool = all_true, needs(Feature::AllTrue);
    /// Whether some element is true; false for an empty list.
    anytrue(list: list(bool)) -> bool = any_true, needs(Feature::AllTrue);
    /// Whether a list or set has an element of the same type and value.
    contains(list: any [UNKNOWN SEARCHED], value: any [NULL UNKNOWN UNTYPED]) -> bool = contains;
    /// The position of the first element of the same type and value.
    index(list: any [SEARCHED], value: any) -> number = index;
    /// The number of elements in a collection, or of characters in a string.
    length(value: any [UNKNOWN UNTYPED MARKED]) -> number = length;
    /// The values whose keys, at the same positions in a second list, are among those searched for.
    matchkeys(values: list(any), keys: list(any), searched: list(any)) -> list(any)
        = match_keys, typed_by(|it| key_type(it).map(|_| it[0].ty()));
    /// The only element of a list or set, or null if it is empty.
    one(list: any) -> any = one, typed_by(only_element_type), may_be_null(), needs(Feature::One);
}

/// Stops at the first element that is not true, even if that is unknown and a later one is false.
fn all_true(arguments: &Arguments<'_>) -> CallResult {
    Ok(match arguments.elements(0).iter().find(|it| it.as_bool() != Some(true)) {
        Some(element) if !element.is_known() => unknown_like(element, Type::Bool),
        found => found.is_none().into(),
    })
}

fn any_true(arguments: &Arguments<'_>) -> CallResult {
    if arguments.elements(0).iter().any(|it| it.as_bool() == Some(true)) {
        return Ok(true.into());
    }
    arguments.require_wholly_known()?;
    Ok(false.into())
}

fn contains(arguments: &Arguments<'_>) -> CallResult {
    let wanted = &arguments[1];
    if wanted.is_null() && !arguments.has(Feature::ContainsNull) {
        let refusal = arguments.refusal_before(Feature::ContainsNull, 1, "it must not be null");
        return Err(refusal.with_kind(ErrorKind::Null));
    }
    if wanted.is_null() && wanted.is_untyped() {
        return Ok(Value::unknown(
            Type::Dynamic,
            Reason::new(Cause::Inherent, "a null has no type"),
        ));
    }
    if is_opaque(wanted) && wanted.is_untyped() {
        return Ok(unknown_like(wanted, Type::Dynamic));
    }
    if let Some(unknown) = arguments.iter().find(|it| is_opaque(it)) {
        return Ok(unknown_like(unknown, Type::Bool));
    }
    let elements =
        arguments[0].as_elements().ok_or_else(|| arguments.mismatch(0, "a list, set or tuple"))?;
    let mut undecided = None;
    for element in candidates(arguments, elements).map(|position| &elements[position]) {
        match wanted.known_equals(element) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => undecided = undecided.or(Some(element)),
        }
    }
    Ok(undecided.map_or(false.into(), |element| wanted.equals(element)))
}

fn index(arguments: &Arguments<'_>) -> CallResult {
    let elements = arguments.ordered_elements(0)?;
    let verdict = |position: usize| (position, elements[position].equals(&arguments[1]));
    match candidates(arguments, elements)
        .map(verdict)
        .find(|(_, equal)| equal.as_bool() != Some(false))
    {
        Some((index, equal)) if equal.is_known() => Ok(index.into()),
        Some((_, unknown)) => Ok(unknown_like(&unknown, Type::Number)),
        None => {
            let (list, value) = (arguments[0].display(), arguments[1].describe());
            Err(CallError::new(format!("{value} is not in {list}")))
        }
    }
}

/// The positions among the `elements` of the first argument at which the second may be found.
fn candidates(arguments: &Arguments<'_>, elements: &[Value]) -> impl Iterator<Item = usize> {
    let (list, wanted) = (&arguments[0], &arguments[1]);
    match positions::matching(list, wanted, (), |at| Some(elements[at].clone())) {
        Some(positions) => {
            arguments.budget.spend_on_parts(positions.len());
            Either::Left(positions.into_iter())
        }
        None => {
            arguments.budget.spend_on_parts(list.size());
            Either::Right(0..elements.len())
        }
    }
}

fn length(arguments: &Arguments<'_>) -> CallResult {
    let value = &arguments[0];
    let between = |min: usize, max: Number| {
        unknown_like(value, Type::Number)
            .not_null()
            .with_bounds(NumberRange { min: min.into(), max })
    };
    let length = match value.data() {
        Data::String(text) => {
            arguments.budget.spend(value.size());
            count_characters(text).into()
        }
        Data::Bool(_) | Data::Number(_) => return Err(not_measurable(arguments)),
        Data::Unknown(unknown) if unknown.ty.is_dynamic() => unknown.derive(Type::Number),
        Data::Unknown(unknown) if unknown.ty == Type::String => {
            between(count_characters(unknown.prefix()), Number::infinity())
        }
        Data::Unknown(unknown) if unknown.ty.is_primitive() => {
            return Err(not_measurable(arguments));
        }
        _ => match value.length_bounds() {
            (min, max) if min == max => min.into(),
            (min, max) => between(min, max.into()),
        },
    };
    Ok(length.with_marks(value.marks()))
}

fn not_measurable(arguments: &Arguments<'_>) -> CallError {
    arguments.mismatch(0, "a string or a collection")
}

/// As a reader would count them: an accented letter, a flag and CRLF are one each.
fn count_characters(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\r') { text.len() } else { text.graphemes(true).count() }
}

fn key_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    arguments.common_type(arguments[1..].iter().map(Value::ty))
}

fn match_keys(arguments: &Arguments<'_>) -> CallResult {
    let ty = key_type(arguments)?;
    let as_keys = |at| convert(&arguments[at], &ty).map_err(|it| CallError::at(at, it.to_string()));
    let (values, keys, searched) = (arguments.elements(0), as_keys(1)?, as_keys(2)?);
    if values.len() != keys.values().len() {
        let (values, keys) = (values.len(), keys.values().len());
        return Err(CallError::new(format!(
            "it needs as many keys as values, not {keys} and {values}"
        )));
    }
    if searched.values().len() > 0 && !values.is_empty() {
        if let Some(unknown) = arguments[..2].iter().find_map(Value::first_unknown) {
            return Err(CallError::Unknown(unknown.reason.clone()));
        }
        arguments.require_nothing_hidden()?;
    }
    if !searched.is_wholly_known() {
        // Terraform finds nothing at all once a search meets a key that it cannot rule out.
        arguments.reserve(values.len().saturating_mul(searched.size()))?;
        let is_undecided = |key: &Value| {
            searched.values().map(|it| key.known_equals(it)).find(|it| *it != Some(false))
                == Some(None)
        };
        if keys.values().any(is_undecided) {
            return Ok(Value::list(arguments.element_type(0), []));
        }
    }
    let searched: FxHashSet<_> = searched.values().map(Equal).collect();
    let found = values.iter().zip(keys.values()).filter(|(_, key)| searched.contains(&Equal(key)));
    Ok(Value::list(arguments.element_type(0), found.map(|(value, _)| value.clone())))
}

fn only_element_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    match arguments[0].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(&element)),
        Type::Tuple(elements) if elements.len() <= 1 => {
            Ok(elements.first().cloned().unwrap_or(Type::Dynamic))
        }
        _ => Err(more_than_one(arguments)),
    }
}

fn one(arguments: &Arguments<'_>) -> CallResult {
    let ty = only_element_type(arguments)?;
    match arguments[0].values().at_most_one() {
        Ok(only) => Ok(only.cloned().unwrap_or_else(|| Value::null(ty))),
        Err(_) if arguments[0].length_bounds().0 <= 1 => Ok(unknown_like(&arguments[0], ty)),
        Err(_) => Err(more_than_one(arguments)),
    }
}

fn more_than_one(arguments: &Arguments<'_>) -> CallError {
    arguments.mismatch(0, "a list or set with at most one element")
}
