//! Attributes that a variable's type does not have, and that Terraform drops without a word.

use smol_str::SmolStr;
use tfcond_value::{PathStep, Type, Value};

use super::Instance;
use crate::{Code, Diagnostic, Origin, Symbol};

impl Instance<'_> {
    pub(super) fn report_dropped_attributes(self, index: usize, given: &Value) {
        const MOST_REPORTED: usize = 20;
        let variable = &self.module().variables[index];
        let Some(constraint) = &variable.constraint else { return };
        if !variable.marks.is_empty() {
            return;
        }
        let mut found = Vec::new();
        find_dropped(given, &constraint.ty, &mut Vec::new(), &mut found);
        for Dropped { path, name, unset } in found.iter().take(MOST_REPORTED) {
            let Some(Origin { key: Some(key), is_exact: true, .. }) =
                self.variable_origin(index, path)
            else {
                continue;
            };
            let is_written_for_it =
                self.supplier(index).is_some_and(|(_, it)| it.location().contains(&key));
            let detail = format!(
                "The type of var.{} has no such attribute, so Terraform drops it silently.",
                variable.name
            );
            let diagnostic =
                Diagnostic::new(Code::DroppedAttribute, key, format!("{name:?} has no effect"))
                    .with_detail(detail)
                    .suggesting(name, unset.iter().map(SmolStr::as_str));
            // A value made elsewhere often has more in it than this variable needs.
            if is_written_for_it || !diagnostic.fixes.is_empty() {
                self.report(Symbol::Variable(index), diagnostic);
            }
        }
    }
}

/// An attribute that an object type does not have.
struct Dropped {
    path: Vec<PathStep>,
    name: SmolStr,
    /// The attributes of the type that the value leaves out.
    unset: Vec<SmolStr>,
}

fn find_dropped(value: &Value, ty: &Type, path: &mut Vec<PathStep>, found: &mut Vec<Dropped>) {
    if value.marks().is_secret_to_terraform() || ty.element().is_some_and(Type::is_primitive) {
        return;
    }
    for (index, part) in value.values().enumerate() {
        path.push(value.key_or_index(index));
        if let (Type::Object(object), Some(entries)) = (ty, value.as_entries()) {
            let (name, _) = &entries[index];
            match ty.attribute(name) {
                Some(ty) => find_dropped(part, ty, path, found),
                None => {
                    let declared = object.iter().map(|it| it.name.clone());
                    let unset = declared.filter(|name| entries.get(name).is_none()).collect();
                    found.push(Dropped { path: path.clone(), name: name.clone(), unset });
                }
            }
        } else if let Some(element) = ty.element() {
            find_dropped(part, element, path, found);
        }
        path.pop();
    }
}
