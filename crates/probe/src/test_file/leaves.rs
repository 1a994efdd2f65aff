//! The strings and numbers inside a set of inputs.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use tfcond_model::{Module, Variable};
use tfcond_value::{Data, Type, Value};

use super::forms::Name;

/// What a `variables` block sets.
pub(super) type Assignment = BTreeMap<SmolStr, Value>;

#[derive(Clone)]
pub(super) struct Leaf {
    pub(super) variable: SmolStr,
    /// Of each part on the way to it, among its neighbours.
    pub(super) positions: Vec<usize>,
    /// The innermost attribute around it, or else the variable.
    pub(super) attribute: SmolStr,
    pub(super) name: Name,
    pub(super) value: Value,
}

impl Leaf {
    pub(super) fn all(module: &Module, inputs: &Assignment) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (name, value) in inputs {
            let whole = Leaf {
                variable: name.clone(),
                positions: Vec::new(),
                attribute: name.clone(),
                name: Name::new(name),
                value: value.clone(),
            };
            whole.split(type_of(&module.variables[name]), &mut leaves);
        }
        leaves
    }

    fn split(self, ty: &Type, leaves: &mut Vec<Leaf>) {
        if self.value.as_str().is_some() || self.value.as_number().is_some() {
            return leaves.push(self);
        }
        for (position, value) in self.value.values().enumerate() {
            let mut part = Leaf { value: value.clone(), ..self.clone() };
            part.positions.push(position);
            let key = self.value.as_entries().map(|entries| &entries[position].0);
            if let Some(key) = key
                && ty.element().is_none()
            {
                (part.attribute, part.name) = (key.clone(), self.name.child(key));
            }
            part.split(type_of_part(ty, key), leaves);
        }
    }

    pub(super) fn set(&self, inputs: &mut Assignment, value: Value) {
        let whole = replaced(&inputs[&self.variable], &self.positions, value);
        inputs.insert(self.variable.clone(), whole);
    }
}

fn replaced(whole: &Value, positions: &[usize], value: Value) -> Value {
    let Some((&wanted, rest)) = positions.split_first() else { return value };
    let mut positions = 0..;
    rebuilt(whole, |_, part| {
        if positions.next() == Some(wanted) {
            replaced(part, rest, value.clone())
        } else {
            part.clone()
        }
    })
}

/// A tuple or object with what `change` makes of each part and its key. Unlike those of a list or
/// a set, its parts may differ in type, and keep their order. A primitive stays as it is.
pub(super) fn rebuilt(
    value: &Value,
    mut change: impl FnMut(Option<&SmolStr>, &Value) -> Value,
) -> Value {
    if let Some(entries) = value.as_entries() {
        return Value::object(entries.iter().map(|(key, it)| (key.clone(), change(Some(key), it))));
    }
    match value.as_elements() {
        Some(elements) => Value::tuple(elements.iter().map(|it| change(None, it))),
        None => value.clone(),
    }
}

/// Every string and number in the value, but for keys.
pub(super) fn texts(value: &Value) -> Vec<SmolStr> {
    match value.data() {
        Data::String(text) => vec![text.clone()],
        Data::Number(number) => vec![number.to_string().into()],
        _ => value.values().flat_map(texts).collect(),
    }
}

pub(super) fn is_filled(value: &Value) -> bool {
    !value.is_null()
        && value.as_str() != Some("")
        && (value.ty().is_primitive() || value.values().len() > 0)
}

pub(super) fn type_of(variable: &Variable) -> &Type {
    variable.constraint.as_ref().map_or(&Type::Dynamic, |it| &it.ty)
}

pub(super) fn type_of_part<'t>(ty: &'t Type, key: Option<&SmolStr>) -> &'t Type {
    ty.element().or_else(|| ty.attribute(key?)).unwrap_or(&Type::Dynamic)
}

pub(super) fn overlaid(base: &Assignment, own: &Assignment) -> Assignment {
    base.iter().chain(own).map(|(name, value)| (name.clone(), value.clone())).collect()
}
