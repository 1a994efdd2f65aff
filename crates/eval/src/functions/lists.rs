//! Making lists out of lists.

use itertools::Itertools;
use tfcond_value::{Data, Equal, Marks, Type, Value, convert, unify};

use super::{Arguments, CallError, CallResult, declare};
use crate::evaluator::unknown_like;
use crate::{ErrorKind, Feature, Version};

declare! {
    /// Splits a list into lists of a given size; the last may be shorter.
    chunklist(list: list(any) [MARKED], size: number [MARKED]) -> list(list(any))
        = chunk, typed_by(|it| Ok(Type::list(it[0].ty())));
    /// The strings that are neither null nor empty.
    compact(list: list(string)) -> list(string) = compact;
    /// Joins lists end to end.
    concat(lists: any [VARIADIC MARKED]) -> any = concat, typed_by(concatenated_type);
    /// The list without later repeats of an element.
    distinct(list: list(any)) -> list(any) = distinct, typed_by(|it| Ok(it[0].ty()));
    /// The element at an index that wraps around both ends of the list.
    element(list: any [MARKED], index: number) -> any
        = element, typed_by(element_type), may_be_null();
    /// Replaces each list inside a list by its elements, at any depth.
    flatten(list: any [MARKED]) -> any = flatten;
    /// The elements in the opposite order.
    reverse(list: any [MARKED]) -> any = reverse, typed_by(reversed_type);
    /// The elements from a start index up to but not including an end index.
    slice(list: any [MARKED], start: number, end: number) -> any = slice, typed_by(sliced_type);
    /// Sorts strings by their code points, so "10" comes before "9".
    sort(list: list(string) [UNKNOWN]) -> list(string) = sort;
}

fn chunk(arguments: &Arguments<'_>) -> CallResult {
    let size = match usize::try_from(arguments.integer(1)?) {
        Ok(0) => usize::MAX,
        Ok(size) => size,
        Err(_) => return Err(arguments.mismatch(1, "a size that is not negative")),
    };
    let chunks = arguments.elements(0).chunks(size);
    let chunks = chunks.map(|chunk| Value::list(arguments.element_type(0), chunk.to_vec()));
    arguments.reserve(arguments.elements(0).len())?;
    Ok(Value::list(arguments[0].ty(), chunks).with_marks(arguments.marks()))
}

fn compact(arguments: &Arguments<'_>) -> CallResult {
    arguments.require_wholly_known()?;
    let kept = arguments[0].values().filter(|it| it.as_str().is_some_and(|it| !it.is_empty()));
    Ok(Value::list(Type::String, kept.cloned()))
}

/// The type of the result if it is a list, which takes lists that have a common type.
fn concatenated_list_type(arguments: &Arguments<'_>) -> Result<Option<Type>, CallError> {
    if arguments.is_empty() {
        return Err(CallError::new("it needs at least one list"));
    }
    let mut are_lists = true;
    for (index, argument) in arguments.iter().enumerate() {
        match (argument.data(), argument.as_unknown().map(|it| &it.ty)) {
            (Data::List(_), _) | (_, Some(Type::List(_))) => {}
            (Data::Tuple(_), _) | (_, Some(Type::Tuple(_))) => are_lists = false,
            // Terraform looks no further than an unknown list.
            _ if arguments[..index].iter().any(is_unknown_list) => return Ok(None),
            _ => return Err(arguments.mismatch(index, "a list or tuple")),
        }
    }
    if !are_lists {
        return Ok(None);
    }
    Ok(unify(arguments.iter().map(Value::ty)))
}

fn is_unknown_list(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| matches!(it.ty, Type::List(_)))
}

fn concatenated_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    let element_types = |list: &Value| match list.ty() {
        Type::Tuple(elements) => elements.to_vec(),
        _ => list.values().map(Value::ty).collect(),
    };
    Ok(match concatenated_list_type(arguments)? {
        Some(list) => list,
        None if arguments.iter().any(is_unknown_list) => Type::Dynamic,
        None => Type::tuple(arguments.iter().flat_map(element_types)),
    })
}

fn concat(arguments: &Arguments<'_>) -> CallResult {
    arguments.reserve(arguments.iter().map(|it| it.values().len()).sum())?;
    let joined = match concatenated_list_type(arguments)? {
        None => Value::tuple(arguments.iter().flat_map(Value::values).cloned()),
        Some(ty) => {
            let lists = arguments.converted(&ty)?;
            let elements = Value::tuple(lists.iter().flat_map(Value::values).cloned());
            convert(&elements, &ty).map_err(|error| CallError::new(error.to_string()))?
        }
    };
    Ok(joined.with_marks(arguments.marks()))
}

fn distinct(arguments: &Arguments<'_>) -> CallResult {
    arguments.require_wholly_known()?;
    let unique = arguments[0].values().unique_by(|it| Equal(it));
    Ok(Value::list(arguments.element_type(0), unique.cloned()))
}

fn wrapped_index(arguments: &Arguments<'_>, length: usize) -> Result<usize, CallError> {
    let index = arguments.integer(1)?;
    if index < 0 {
        allow_negative_index(arguments, index.checked_rem(length as i64) == Some(0))?;
    }
    let index = index.checked_rem_euclid(length as i64);
    index.map(|it| it as usize).ok_or_else(|| CallError::at(0, "it is empty"))
}

fn allow_negative_index(arguments: &Arguments<'_>, is_first: bool) -> Result<(), CallError> {
    // The fault with tuples spared their first element, and one release had the fix early.
    let is_spared = is_first || arguments.scope.release().version == Version(1, 10, 5);
    let feature = match arguments[0].ty() {
        Type::Tuple(_) if !is_spared => Feature::NegativeTupleElement,
        _ => Feature::NegativeElement,
    };
    if !arguments.has(feature) {
        return Err(arguments.refusal_before(feature, 1, "it must not be negative"));
    }
    Ok(())
}

fn element_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    match arguments[0].ty() {
        Type::List(element) => Ok(Type::clone(&element)),
        Type::Tuple(_) if !arguments[1].is_known() => Ok(Type::Dynamic),
        Type::Tuple(elements) => Ok(elements[wrapped_index(arguments, elements.len())?].clone()),
        _ => Err(arguments.mismatch(0, "a list or tuple")),
    }
}

fn element(arguments: &Arguments<'_>) -> CallResult {
    let elements = arguments.ordered_elements(0)?;
    Ok(elements[wrapped_index(arguments, elements.len())?].clone().with_marks(arguments.marks()))
}

fn flatten(arguments: &Arguments<'_>) -> CallResult {
    let list = &arguments[0];
    // Terraform only checks the type of what is wholly known.
    if list.as_elements().is_none() && list.is_wholly_known() {
        return Err(arguments.mismatch(0, "a list, set or tuple"));
    }
    let mut flat = Flattened::default();
    flat.add_elements_of(list);
    arguments.reserve(flat.visited)?;
    Ok(flat.unknown.unwrap_or_else(|| Value::tuple(flat.elements)).with_marks(flat.marks))
}

#[derive(Default)]
struct Flattened {
    elements: Vec<Value>,
    marks: Marks,
    /// Set if the number of elements is not known.
    unknown: Option<Value>,
    visited: usize,
}

impl Flattened {
    fn add_elements_of(&mut self, list: &Value) {
        self.marks |= list.marks();
        let (min, max) = list.length_bounds();
        if !list.is_known() || min != max {
            self.unknown.get_or_insert_with(|| unknown_like(list, Type::Dynamic));
            return;
        }
        self.visited += max;
        for element in list.values() {
            let may_be_list = element.as_unknown().is_some_and(|it| {
                matches!(it.ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_))
                    && it.loose_value().is_none()
                    && it.known_attributes().is_none()
            });
            // Terraform takes a marked unknown of unknown type for one element.
            let is_overlooked = element.is_untyped()
                && element.marks().is_secret_to_terraform()
                && element.first_hidden().is_none();
            if (may_be_list && !is_overlooked) || element.as_elements().is_some() {
                self.add_elements_of(element);
            } else {
                self.elements.push(element.clone());
            }
        }
    }
}

fn reversed_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    match arguments[0].ty() {
        Type::Tuple(elements) => Ok(Type::tuple(elements.iter().rev().cloned())),
        Type::List(element) | Type::Set(element) => Ok(Type::List(element)),
        _ => Err(arguments.mismatch(0, "a list, set or tuple")),
    }
}

fn reverse(arguments: &Arguments<'_>) -> CallResult {
    match arguments[0].data() {
        // Terraform takes each unknown for a last and distinct element, which it need not be.
        Data::Set(elements) if elements.len() > 1 => arguments.require_nothing_hidden()?,
        Data::Set(_) | Data::List(_) | Data::Tuple(_) => {}
        _ => return Err(arguments.mismatch(0, "a list, set or tuple")),
    }
    Ok(list_like(arguments, arguments.elements(0).iter().rev().cloned().collect()))
}

/// The start and the end, each checked as far as what is known allows.
fn slice_bounds(arguments: &Arguments<'_>) -> Result<Option<(usize, usize)>, CallError> {
    let length = match arguments[0].ty() {
        Type::List(_) | Type::Tuple(_) => arguments[0].length_bounds(),
        _ => return Err(arguments.mismatch(0, "a list or tuple")),
    };
    let limit = if length.0 == length.1 { length.1 } else { usize::MAX };
    let bound = |at: usize| {
        if !arguments[at].is_known() {
            return Ok(None);
        }
        match usize::try_from(arguments.integer(at)?) {
            Ok(index) if index <= limit => Ok(Some(index)),
            Ok(_) => Err(arguments.mismatch(at, &format!("an index of at most {limit}"))),
            Err(_) => Err(arguments.mismatch(at, "an index that is not negative")),
        }
        .map_err(|failure| failure.with_kind(ErrorKind::BadIndex))
    };
    match bound(1)?.zip(bound(2)?) {
        Some((start, end)) if start > end => {
            Err(CallError::at(1, format!("the start, {start}, comes after the end, {end}")))
        }
        bounds => Ok(bounds),
    }
}

fn sliced_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    Ok(match (arguments[0].ty(), slice_bounds(arguments)?) {
        (Type::Tuple(elements), Some((start, end))) => Type::tuple(elements[start..end].to_vec()),
        (Type::Tuple(_), None) => Type::Dynamic,
        (list, _) => list,
    })
}

fn slice(arguments: &Arguments<'_>) -> CallResult {
    let (start, end) = slice_bounds(arguments)?.unwrap_or_default();
    Ok(list_like(arguments, arguments.elements(0)[start..end].to_vec()))
}

/// A tuple if the first argument is one, or else a list; with that argument's marks.
fn list_like(arguments: &Arguments<'_>, elements: Vec<Value>) -> Value {
    match arguments[0].data() {
        Data::Tuple(_) => Value::tuple(elements),
        _ => Value::list(arguments.element_type(0), elements),
    }
    .with_marks(arguments[0].marks())
}

fn sort(arguments: &Arguments<'_>) -> CallResult {
    let list = &arguments[0];
    if !list.is_wholly_known() {
        let (min, max) = list.length_bounds();
        return Ok(unknown_like(list, list.ty()).with_length(min, max));
    }
    if let Some(index) = list.values().position(Value::is_null) {
        return Err(CallError::at(0, format!("element {index} is null")).with_kind(ErrorKind::Null));
    }
    Ok(Value::list(Type::String, list.values().sorted_by_key(|it| it.as_str()).cloned()))
}
