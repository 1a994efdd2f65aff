//! Attributes that a variable's type does not have, and that Terraform drops without a word.

use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_value::{MANY_PARTS, PathStep, Type, Value};

use super::Instance;
use crate::{Code, Diagnostic, Location, Origin, Symbol};

const MOST_REPORTED: usize = 20;

impl Instance<'_> {
    pub(super) fn report_dropped_attributes(self, index: usize, given: &Value) {
        let variable = &self.module().variables[index];
        let Some(constraint) = &variable.constraint else { return };
        if !variable.marks.is_empty() {
            return;
        }
        for Dropped { path, name, meant } in dropped_in(given, &constraint.ty) {
            // Finding where it is written takes long, so what cannot be reported is left out first.
            let supplier = self.supplier(index).map(|(_, it)| it.location());
            if meant.is_none() && !supplier.as_ref().is_some_and(|it| may_spell(it, &name)) {
                continue;
            }
            // The same value may come to be written where it can be reported.
            self.evaluation.forbid_reuse();
            let Some(Origin { key: Some(key), is_exact: true, .. }) =
                self.variable_origin(index, &path)
            else {
                continue;
            };
            let is_written_for_it = supplier.is_some_and(|it| it.contains(&key));
            let detail = format!(
                "The type of var.{} has no such attribute, so Terraform drops it silently.",
                variable.name
            );
            let diagnostic =
                Diagnostic::new(Code::DroppedAttribute, key, format!("{name:?} has no effect"))
                    .with_detail(detail)
                    .suggesting(&name, meant.as_deref());
            // A value made elsewhere often has more in it than this variable needs.
            if is_written_for_it || !diagnostic.fixes.is_empty() {
                self.report(Symbol::Variable(index), diagnostic);
            }
        }
    }
}

/// Whether the text at `location` has `name` in it, or an escape that may hide it.
fn may_spell(location: &Location, name: &str) -> bool {
    !name.is_ascii() || location.text().contains(name) || location.text().contains('\\')
}

/// An attribute that an object type does not have.
#[derive(Clone)]
struct Dropped {
    path: Vec<PathStep>,
    name: SmolStr,
    /// The attribute of the type that the value leaves out, and that is spelt much like it.
    meant: Option<SmolStr>,
}

/// The first few.
fn dropped_in(value: &Value, ty: &Type) -> Vec<Dropped> {
    let may_have_objects = ty.element().is_none_or(|element| !element.is_primitive());
    let has_parts = value.depth() > 0;
    if !has_parts || !may_have_objects || ty.is_dynamic() || value.marks().is_secret_to_terraform()
    {
        return Vec::new();
    }
    let find = || {
        let parts = value.values().enumerate();
        let dropped = parts.flat_map(|(position, part)| dropped_at(value, position, part, ty));
        dropped.take(MOST_REPORTED).collect()
    };
    if value.size() < MANY_PARTS { find() } else { value.derived(("dropped", ty), find) }
}

/// Those in `part`, which is at `position` in `value`, or that part itself.
fn dropped_at(value: &Value, position: usize, part: &Value, ty: &Type) -> Vec<Dropped> {
    let mut dropped = match (ty, value.as_entries()) {
        (Type::Object(object), Some(entries)) => {
            let (name, _) = &entries[position];
            match ty.attribute(name) {
                Some(ty) => dropped_in(part, ty),
                None => {
                    let declared = object.iter().map(|it| it.name.as_str());
                    let unset = declared.filter(|name| entries.get(name).is_none());
                    let meant = closest_name(name, unset).map(SmolStr::new);
                    vec![Dropped { path: Vec::new(), name: name.clone(), meant }]
                }
            }
        }
        _ => ty.element().map(|element| dropped_in(part, element)).unwrap_or_default(),
    };
    dropped.iter_mut().for_each(|it| it.path.insert(0, value.key_or_index(position)));
    dropped
}
