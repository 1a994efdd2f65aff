//! Set operations.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_value::{Equal, Type, Value, convert};

use super::{Arguments, CallError, CallResult, declare};
use crate::evaluator::unknown_like;

declare! {
    /// The elements that all the sets have.
    setintersection(first: set(any), others: set(any) [VARIADIC]) -> set(any)
        = |it| filter_first(it, true), typed_by(set_type);
    /// Every way to take one element from each list or set. It is a list if they all are.
    setproduct(sets: any [VARIADIC UNKNOWN MARKED]) -> any = product;
    /// The elements of the first set that the second lacks.
    setsubtract(first: set(any), second: set(any)) -> set(any)
        = |it| filter_first(it, false), typed_by(set_type);
    /// The elements that any of the sets has.
    setunion(first: set(any), others: set(any) [VARIADIC]) -> set(any) = union, typed_by(set_type);
}

fn set_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    let untyped = Type::set(Type::Dynamic);
    let has_say = |set: &&Value| set.ty() != untyped || set.length_bounds().1 > 0;
    match arguments.iter().filter(has_say).map(Value::ty).collect_vec() {
        types if types.is_empty() => Ok(untyped),
        types => arguments.common_type(types),
    }
}

/// The arguments, all of one type.
fn alike(sets: Vec<Value>, arguments: &Arguments<'_>) -> Result<Vec<Value>, CallError> {
    if sets.iter().map(Value::ty).all_equal() {
        return Ok(sets);
    }
    Err(arguments.no_common_type())
}

fn set_like(model: &Value, elements: impl Iterator<Item = Value>) -> Value {
    Value::set(model.element_type(), elements)
}

fn union(arguments: &Arguments<'_>) -> CallResult {
    let sets = alike(arguments.converted(&set_type(arguments)?)?, arguments)?;
    Ok(set_like(&sets[0], sets.iter().flat_map(Value::values).cloned()))
}

/// Keeps the elements that all the other sets have, or else that none has.
fn filter_first(arguments: &Arguments<'_>, keeps_shared: bool) -> CallResult {
    let sets = arguments.converted(&set_type(arguments)?)?;
    arguments.require_wholly_known()?;
    let sets = alike(sets, arguments)?;
    let others: Vec<FxHashSet<_>> =
        sets[1..].iter().map(|it| it.values().map(Equal).collect()).collect();
    let is_kept =
        |it: &&Value| others.iter().all(|other| other.contains(&Equal(it)) == keeps_shared);
    Ok(set_like(&sets[0], sets[0].values().filter(is_kept).cloned()))
}

fn product(arguments: &Arguments<'_>) -> CallResult {
    if arguments.len() < 2 {
        return Err(CallError::new("it needs at least two lists or sets"));
    }
    let types: Vec<_> = (0..arguments.len()).map(|at| factor_type(arguments, at)).try_collect()?;
    let is_set = arguments.iter().any(|it| matches!(it.ty(), Type::Set(_)));
    let collection = if is_set { Type::set } else { Type::list };
    let row_type = Type::tuple(types.iter().cloned());
    let is_open = |it: &&Value| !it.is_known() || it.length_bounds().0 != it.length_bounds().1;
    if let Some(open) = arguments.iter().find(is_open) {
        let unknown = unknown_like(open, collection(row_type)).with_marks(arguments.marks());
        return Ok(with_product_length(unknown, arguments));
    }
    let count = arguments.iter().fold(1, |count, it| it.values().len().saturating_mul(count));
    arguments.reserve(count.saturating_mul(arguments.len() + 1))?;
    let mut factors = Vec::new();
    for (index, (factor, ty)) in arguments.iter().zip(&types).enumerate() {
        let elements: Result<Vec<_>, _> = factor.values().map(|it| convert(it, ty)).collect();
        factors.push(elements.map_err(|error| CallError::at(index, error.to_string()))?);
    }
    let rows = Value::tuple(factors.into_iter().multi_cartesian_product().map(Value::tuple));
    arguments.reserve(rows.size())?;
    let row_type = match rows.values().map(Value::ty).all_equal_value() {
        Ok(shared) => shared,
        Err(None) => row_type,
        Err(Some(_)) => return Err(arguments.no_common_type()),
    };
    let rows = rows.values().cloned();
    let product = if is_set { Value::set(row_type, rows) } else { Value::list(row_type, rows) };
    Ok(product.with_marks(arguments.marks()))
}

fn factor_type(arguments: &Arguments<'_>, index: usize) -> Result<Type, CallError> {
    match arguments[index].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(&element)),
        Type::Tuple(elements) if elements.is_empty() => Ok(Type::Dynamic),
        Type::Tuple(elements) => arguments.common_type(elements.iter().cloned()),
        _ => Err(arguments.mismatch(index, "a list or set")),
    }
}

/// Terraform only keeps track of the size of small products.
fn with_product_length(unknown: Value, factors: &[Value]) -> Value {
    let max = factors.iter().try_fold(1, |max: usize, factor| {
        let (shortest, longest) = factor.length_bounds();
        let is_bounded = longest <= 1024 && (!factor.is_known() || shortest == longest);
        if !is_bounded || max * longest > 2048 {
            return None;
        }
        Some(max * longest)
    });
    let min = factors.iter().all(|it| it.length_bounds().0 > 0).into();
    match max {
        Some(max) => unknown.with_length(min, max),
        None => unknown,
    }
}
