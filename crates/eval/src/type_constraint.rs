//! Reading an expression as a type.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_syntax::{Expr, ExprKind, ObjectItem};
use tfcond_value::{AttributeType, Constraint, Defaults, Type, Value, convert, normalize};

use crate::expression_budget::ExpressionBudget;
use crate::{Error, closest_name, evaluate_constant};

/// A variable's `type`, where a bare `list` or `map` is short for one of `any`.
pub fn type_constraint(expr: &Expr) -> Result<Constraint, Error> {
    match &expr.kind {
        ExprKind::Variable(name) if name == "list" => Ok(Type::list(Type::Dynamic).into()),
        ExprKind::Variable(name) if name == "map" => Ok(Type::map(Type::Dynamic).into()),
        _ => constraint(expr),
    }
}

pub(crate) fn constraint(expr: &Expr) -> Result<Constraint, Error> {
    let (name, arguments) = match &expr.kind {
        ExprKind::Variable(name) => (name.as_str(), None),
        ExprKind::Call(call) => (call.name.text.as_str(), Some(call.arguments.as_slice())),
        ExprKind::Invalid => return Ok(Constraint::ANY),
        ExprKind::String(_) => return Err(invalid(expr, "A type is written without quotes.")),
        _ => {
            return Err(invalid(
                expr,
                "A type looks like string, list(number) or object({ ... }).",
            ));
        }
    };
    match (name, arguments) {
        ("any", None) => Ok(Constraint::ANY),
        ("bool", None) => Ok(Type::Bool.into()),
        ("number", None) => Ok(Type::Number.into()),
        ("string", None) => Ok(Type::String.into()),
        ("list", Some([element])) => collection(Type::list, element),
        ("set", Some([element])) => collection(Type::set, element),
        ("map", Some([element])) => collection(Type::map, element),
        ("tuple", Some([Expr { kind: ExprKind::Tuple(elements), .. }])) => tuple(elements),
        ("object", Some([Expr { kind: ExprKind::Object(items), .. }])) => object(items),
        _ => Err(invalid(expr, misuse(name))),
    }
}

fn misuse(name: &str) -> String {
    const NAMES: [&str; 9] =
        ["any", "bool", "number", "string", "list", "set", "map", "tuple", "object"];
    match name {
        "any" | "bool" | "number" | "string" => format!("The type {name} takes no arguments."),
        "list" | "set" | "map" => format!("Give one element type, as in {name}(string)."),
        "tuple" => "List the element types, as in tuple([string, number]).".to_owned(),
        "object" => "List the attributes, as in object({ name = string }).".to_owned(),
        "optional" => "Only an attribute of an object can be optional, as in \
                       object({ size = optional(number, 1) })."
            .to_owned(),
        _ => match closest_name(name, NAMES) {
            Some(closest) => format!("There is no type named {name}. Did you mean {closest}?"),
            None => format!("There is no type named {name}. The types are {}.", NAMES.join(", ")),
        },
    }
}

fn collection(make: fn(Type) -> Type, element: &Expr) -> Result<Constraint, Error> {
    let Constraint { ty, defaults } = constraint(element)?;
    let defaults = match defaults {
        Defaults::None => Defaults::None,
        _ => Defaults::Collection(Box::new(defaults)),
    };
    Ok(Constraint { ty: make(ty), defaults })
}

fn tuple(elements: &[Expr]) -> Result<Constraint, Error> {
    let elements: Vec<_> = elements.iter().map(constraint).try_collect()?;
    let (types, defaults): (Vec<_>, Vec<_>) =
        elements.into_iter().map(|it| (it.ty, it.defaults)).unzip();
    let has_defaults = defaults.iter().any(|it| *it != Defaults::None);
    let defaults = if has_defaults { Defaults::Tuple(defaults) } else { Defaults::None };
    Ok(Constraint { ty: Type::tuple(types), defaults })
}

fn object(items: &[ObjectItem]) -> Result<Constraint, Error> {
    let (mut attributes, mut values, mut nested) = (Vec::new(), Vec::new(), Vec::new());
    let mut names = FxHashSet::default();
    for ObjectItem { key, value } in items {
        // Only a name without quotes is exactly as long as its source.
        let name = match &key.kind {
            ExprKind::String(name) if name.len() == usize::from(key.range.len()) => {
                normalize(name.clone())
            }
            _ => return Err(invalid(key, "An attribute's name is written without quotes.")),
        };
        if !names.insert(name.clone()) {
            return Err(invalid(key, format!("The attribute {name} is declared twice.")));
        }
        let (ty, optional, default) = match &value.kind {
            ExprKind::Call(call) if call.name.text == "optional" => match &call.arguments[..] {
                [ty] => (ty, true, None),
                [ty, default] => (ty, true, Some(default)),
                _ => {
                    return Err(invalid(value, "Write optional(type) or optional(type, default)."));
                }
            },
            _ => (value, false, None),
        };
        let attribute = constraint(ty)?;
        if let Some(default) = default {
            values.push((name.clone(), default_value(default, &attribute)?));
        }
        let Constraint { ty, defaults } = attribute;
        if defaults != Defaults::None {
            nested.push((name.clone(), defaults));
        }
        attributes.push(AttributeType { name, ty, optional });
    }
    let has_defaults = !values.is_empty() || !nested.is_empty();
    let defaults = if has_defaults { Defaults::Object { values, nested } } else { Defaults::None };
    Ok(Constraint { ty: Type::object_with_optional(attributes), defaults })
}

fn default_value(expr: &Expr, attribute: &Constraint) -> Result<Value, Error> {
    let converted = convert(&evaluate_constant(expr)?, &attribute.ty).map_err(|error| {
        let detail = format!("The default does not fit the attribute's type: {error}.");
        Error::new(expr.range, "Invalid default value for optional attribute", detail)
    })?;
    // Defaults inside defaults multiply.
    let (filled, budget) = (attribute.apply_defaults(&converted), ExpressionBudget::default());
    budget.check_value(&filled);
    Ok(budget.unknown().unwrap_or(filled))
}

fn invalid(expr: &Expr, detail: impl Into<String>) -> Error {
    Error::new(expr.range, "Invalid type specification", detail)
}
