//! What a mocked object keeps from the run that applied it. A mock never replaces one.

use tfcond_eval::references;
use tfcond_syntax::{Expr, ExprKind};
use tfcond_value::{Cause, Reason, Value};

use super::all_unknown;
use crate::evaluation::resource::walk::map_entries;
use crate::scenario::run::as_withheld;
use crate::{BlockSchema, NestedSchema, NestingMode, Resource};

/// A computed attribute that `object` does not set is as in `old`, and is not made up anew.
pub(super) fn kept(object: &Value, old: &Value, schema: &BlockSchema) -> Value {
    map_entries(object, |name, value| {
        let Some(old) = old.attribute(name) else { return value.clone() };
        match (schema.attributes.get(name), schema.nested(name)) {
            (Some(attribute), _) if attribute.computed && value.is_null() => {
                as_withheld(old).with_marks(value.marks())
            }
            (_, Some(nested)) => kept_in_nested(value, &old, nested),
            (_, None) => value.clone(),
        }
    })
}

fn kept_in_nested(value: &Value, old: &Value, nested: &NestedSchema) -> Value {
    let mut unmatched = nested.objects(old);
    let key = |position: usize| Some(&value.as_entries()?[position].0);
    nested.map_objects(value, |position, object| {
        let partner = match nested.nesting {
            _ if !old.is_known() => return all_unknown(object, &nested.block, &uncertain()),
            NestingMode::Single | NestingMode::Group => Some(old.clone()),
            NestingMode::List => old.element(position),
            NestingMode::Map => key(position).and_then(|key| old.attribute(key)),
            // A member of a set keeps its values only if nothing in it has changed.
            NestingMode::Set => {
                let is_same = |old: &Value| is_unchanged(&kept(object, old, &nested.block), old);
                match unmatched.iter().position(|it| is_same(it) != Some(false)) {
                    Some(at) if is_same(unmatched[at]).is_none() => {
                        return all_unknown(object, &nested.block, &uncertain());
                    }
                    found => found.map(|at| unmatched.remove(at).clone().with_marks(old.marks())),
                }
            }
        };
        partner.map_or_else(|| object.clone(), |old| kept(object, &old, &nested.block))
    })
}

/// `None` if that is not known.
pub(super) fn is_unchanged(new: &Value, old: &Value) -> Option<bool> {
    // A state holds nothing that waits for apply.
    if new.first_unknown().is_some_and(|it| it.reason.is_after_apply()) {
        return Some(false);
    }
    new.known_equals(old)
}

/// `configured`, given that `ignore_changes` keeps what `old` has. That is null if it is not known.
pub(super) fn unless_ignored(resource: &Resource, configured: &Value, old: &Value) -> Value {
    map_entries(configured, |name, value| match old.attribute(name) {
        _ if !resource.ignores_changes_to(name) => value.clone(),
        Some(old) if ignores_all_of(resource, name) => as_withheld(old),
        Some(old) if old.known_equals(value) == Some(true) => value.clone(),
        _ => Value::unknown(value.ty(), uncertain()).with_marks(value.deep_marks()),
    })
}

/// Whether `ignore_changes` names the whole attribute, and not only a part of it.
fn ignores_all_of(resource: &Resource, name: &str) -> bool {
    let is_whole =
        |path: &Expr| references(path).iter().any(|it| it.root == name && it.steps.is_empty());
    let lifecycles = resource.block.body.blocks_of("lifecycle");
    lifecycles.filter_map(|it| it.body.attribute("ignore_changes")).any(|it| match &it.value.kind {
        ExprKind::Tuple(paths) => paths.iter().any(is_whole),
        _ => true,
    })
}

pub(super) fn uncertain() -> Reason {
    Reason::new(Cause::Undetermined, "it rests on what an earlier run left in the state")
}
