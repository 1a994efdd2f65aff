//! Conversion as far as types alone decide it, and the search for a common type.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::Type;

/// A type that values of all these types can be converted to, chosen as Terraform does.
pub fn unify(types: impl IntoIterator<Item = Type>) -> Option<Type> {
    let mut types = types.into_iter().dedup().collect_vec();
    if types.len() > 2 {
        types = types.into_iter().unique().collect();
    }
    if types.len() < 2 {
        return types.pop();
    }
    let is_list = |ty: &Type| matches!(ty, Type::List(_));
    let is_set = |ty: &Type| matches!(ty, Type::Set(_));
    let is_map = |ty: &Type| matches!(ty, Type::Map(_));
    let is_tuple = |ty: &Type| matches!(ty, Type::Tuple(_));
    let is_object = |ty: &Type| matches!(ty, Type::Object(_));
    let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(|ty| ty.is_dynamic() || test(ty));

    if all(&is_list) || all(&is_set) || all(&is_map) || all(&is_tuple) || all(&is_object) {
        return unify_same_kind(&types);
    }
    let as_collections = if all(&|ty| is_list(ty) || is_tuple(ty)) {
        unify_with_collections(&types, is_tuple, Type::list)
    } else if all(&|ty| is_map(ty) || is_object(ty)) {
        unify_with_collections(&types, is_object, Type::map)
    } else if types.iter().any(is_tuple) && types.iter().any(is_object) {
        return None;
    } else {
        None
    };
    as_collections.or_else(|| most_general(&types))
}

fn unify_same_kind(types: &[Type]) -> Option<Type> {
    if types.contains(&Type::Dynamic) {
        return Some(Type::Dynamic);
    }
    let column = |index| unify(types.iter().filter_map(|ty| part(ty, index).cloned()));
    let (part_by_part, collection): (_, fn(Type) -> Type) = match &types[0] {
        Type::List(_) => return as_collection(types, Type::list),
        Type::Set(_) => return as_collection(types, Type::set),
        Type::Tuple(first) => {
            let is_alike = |ty: &Type| matches!(ty, Type::Tuple(it) if it.len() == first.len());
            if !types.iter().all(is_alike) {
                return as_collection(types, Type::list);
            }
            (Type::tuple((0..first.len()).map(column).collect::<Option<Vec<_>>>()?), Type::list)
        }
        Type::Object(first) => {
            if !types.iter().all(|ty| matches!(ty, Type::Object(it) if it.has_same_names(first))) {
                return as_collection(types, Type::map);
            }
            let columns = (0..first.len()).map(column).collect::<Option<Vec<_>>>()?;
            (Type::object(first.iter().map(|it| it.name.clone()).zip(columns)), Type::map)
        }
        _ => return as_collection(types, Type::map),
    };
    if fits_all(types, &part_by_part) {
        Some(part_by_part)
    } else {
        as_collection(types, collection)
    }
}

/// Turns the tuples into one list, or the objects into one map, and tries again.
fn unify_with_collections(
    types: &[Type],
    is_structural: fn(&Type) -> bool,
    collection: fn(Type) -> Type,
) -> Option<Type> {
    let (structural, others): (Vec<_>, Vec<_>) = types.iter().cloned().partition(is_structural);
    let merged = as_collection(&structural, collection)?;
    unify(others.into_iter().chain([merged])).filter(|ty| !ty.is_dynamic())
}

fn as_collection(types: &[Type], collection: fn(Type) -> Type) -> Option<Type> {
    let unified = collection(unify(types.iter().flat_map(parts).cloned())?);
    fits_all(types, &unified).then_some(unified)
}

fn fits_all(types: &[Type], target: &Type) -> bool {
    types.iter().all(|ty| is_convertible(ty, target))
}

/// The first of the types that fits them all, trying each before any that it is more general than.
fn most_general(types: &[Type]) -> Option<Type> {
    let candidates = types.iter().filter(|candidate| fits_all(types, candidate));
    candidates
        .reduce(|best, next| if generality(next, best).is_gt() { next } else { best })
        .cloned()
}

/// Types that cannot be ranked count as equal.
fn generality(left: &Type, right: &Type) -> Ordering {
    let rank = |ty: &Type| match ty {
        Type::Dynamic => 0,
        Type::Bool | Type::Number | Type::Set(_) => 1,
        Type::Tuple(_) | Type::Object(_) => 2,
        Type::String | Type::List(_) | Type::Map(_) => 3,
    };
    let is_comparable = match (left, right) {
        (Type::Tuple(left), Type::Tuple(right)) => left.len() == right.len(),
        (Type::Object(left), Type::Object(right)) => left.has_same_names(right),
        _ if std::mem::discriminant(left) == std::mem::discriminant(right) => true,
        _ => return rank(left).cmp(&rank(right)),
    };
    let by_part = parts(left).zip(parts(right)).map(|(left, right)| generality(left, right));
    match by_part.filter(|order| order.is_ne()).all_equal_value() {
        Ok(order) if is_comparable => order,
        _ => Ordering::Equal,
    }
}

/// Whether some values of the type `from` can be converted to `to`: `"1"` can become a number.
pub fn is_convertible(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Type::Dynamic, _) | (_, Type::Dynamic) => true,
        (Type::Bool | Type::Number, Type::String) | (Type::String, Type::Bool | Type::Number) => {
            true
        }
        (Type::List(from) | Type::Set(from), Type::List(to) | Type::Set(to))
        | (Type::Map(from), Type::Map(to)) => is_convertible(from, to),
        (Type::Tuple(_), Type::List(element) | Type::Set(element))
        | (Type::Object(_), Type::Map(element)) => element_type_for(from, element)
            .is_some_and(|element| parts(from).all(|part| is_convertible(part, &element))),
        (Type::Tuple(from), Type::Tuple(to)) => {
            from.len() == to.len()
                && from.iter().zip(to.iter()).all(|(from, to)| is_convertible(from, to))
        }
        (Type::Object(_), Type::Object(to)) => to.iter().all(|wanted| {
            from.attribute(&wanted.name)
                .map_or(wanted.optional, |it| is_convertible(it, &wanted.ty))
        }),
        (Type::Map(from), Type::Object(to)) => {
            to.iter().all(|wanted| wanted.optional || is_convertible(from, &wanted.ty))
        }
        _ => false,
    }
}

/// What the parts of a tuple or object become in a collection whose elements should be `wanted`.
pub(crate) fn element_type_for(structure: &Type, wanted: &Type) -> Option<Type> {
    if !wanted.is_dynamic() || part(structure, 0).is_none() {
        return Some(wanted.clone());
    }
    let unified = unify(parts(structure).cloned())?;
    let is_undecided = unified.is_dynamic() && !parts(structure).all(Type::is_dynamic);
    (!is_undecided || matches!(structure, Type::Object(_))).then_some(unified)
}

/// The type that a null or unknown of the type `from` has once converted to `to`.
pub(crate) fn converted_type(from: &Type, to: &Type) -> Type {
    if from.is_dynamic() || !to.has_dynamic() {
        return to.without_optional();
    }
    let element =
        |wanted| converted_type(&unify(parts(from).cloned()).unwrap_or(Type::Dynamic), wanted);
    match to {
        Type::List(wanted) => Type::list(element(wanted)),
        Type::Set(wanted) => Type::set(element(wanted)),
        Type::Map(wanted) => Type::map(element(wanted)),
        Type::Tuple(wanted) => {
            Type::tuple(parts(from).zip(wanted.iter()).map(|(from, to)| converted_type(from, to)))
        }
        Type::Object(wanted) => Type::object(wanted.iter().map(|it| {
            let from = from.attribute(&it.name).or(from.element()).unwrap_or(&Type::Dynamic);
            (it.name.clone(), converted_type(from, &it.ty))
        })),
        _ => from.clone(),
    }
}

fn parts(ty: &Type) -> impl Iterator<Item = &Type> {
    (0..).map_while(|index| part(ty, index))
}

fn part(ty: &Type, index: usize) -> Option<&Type> {
    match ty {
        Type::Tuple(elements) => elements.get(index),
        Type::Object(attributes) => attributes.get(index).map(|it| &it.ty),
        _ if index == 0 => ty.element(),
        _ => None,
    }
}
