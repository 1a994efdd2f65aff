//! Completes the attribute after a dot, going by values where there are any and by types elsewhere.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use tfcond_eval::apply_step;
use tfcond_model::{Cursor, Environment, Frame, Repeat, Site, Symbol, Target};
use tfcond_syntax::{ExprKind, Step, StepKind, is_identifier};
use tfcond_value::{Cause, Reason, Type, Value};

use super::{Completion, CompletionKind};
use crate::descent::{any_cursor_at, cursors_at};
use crate::typing::Fragment;
use crate::wording::type_name;

/// Instances and elements may differ in their attributes, but a few of them show most.
const MOST_SAMPLES: usize = 10;

/// The fragment ends in a traversal, whose last step is the one to complete.
pub(super) fn complete(
    site: &Site,
    fragment: &Fragment,
    frames: &[Frame],
    any_frame: Frame,
) -> Vec<Completion> {
    let whole = |frame| Environment::new(site, frame).at(&fragment.expr);
    let general = any_cursor_at(whole(frames.first().copied().unwrap_or(any_frame)), fragment.tip);
    let samples =
        frames.iter().take(MOST_SAMPLES).flat_map(|&it| cursors_at(whole(it), fragment.tip));
    let samples = samples.map(|(_, cursor)| cursor).take(MOST_SAMPLES);

    let mut attributes: BTreeMap<SmolStr, Type> = written_arguments(&general);
    let values = samples.chain([general.clone()]).filter_map(|cursor| receiver(&cursor));
    for value in values.chain(receiver_by_schema(&general)) {
        let entries = value.as_entries().or_else(|| value.as_unknown()?.known_attributes());
        match (entries, value.ty()) {
            (Some(entries), _) => {
                // The type of a secret may name its keys.
                let ty =
                    |it: &Value| if it.deep_marks().is_empty() { it.ty() } else { Type::Dynamic };
                attributes.extend(entries.iter().map(|(name, it)| (name.clone(), ty(it))));
            }
            (None, Type::Object(object)) => {
                attributes.extend(object.iter().map(|it| (it.name.clone(), it.ty.clone())));
            }
            _ => {}
        }
    }
    let complete = |(name, ty): (SmolStr, Type)| Completion {
        detail: (!ty.is_dynamic()).then(|| type_name(&ty)),
        ..Completion::new(CompletionKind::Attribute, name)
    };
    attributes.into_iter().filter(|(name, _)| is_identifier(name)).map(complete).collect()
}

/// What follows `self.` even when the resource has no instance.
fn written_arguments(cursor: &Cursor) -> BTreeMap<SmolStr, Type> {
    let Frame { instance, owner, .. } = cursor.environment.frame;
    let (source, steps) = cursor.expr.split();
    match (owner, &source.kind, steps) {
        (Symbol::Resource(index), ExprKind::Variable(root), [_]) if root == "self" => {
            let arguments = &instance.module().resources[index].arguments;
            arguments.iter().map(|it| (it.name.text.clone(), Type::Dynamic)).collect()
        }
        _ => BTreeMap::new(),
    }
}

/// What the last step of a traversal applies to. `None` for a secret, whose keys must not show.
fn receiver(cursor: &Cursor) -> Option<Value> {
    let (source, steps) = cursor.expr.split();
    let (mut value, used) = cursor.value_through(0).ok()?;
    let module = cursor.environment.frame.instance.module();
    if let ExprKind::Variable(root) = &source.kind
        && let Ok((Target::Variable(name), _)) = Target::parse(root, steps)
        && !value.marks().is_empty()
    {
        value = any(module.variables.get(name)?.ty());
    }
    through_all_but_last(value, steps.get(used..)?, cursor)
}

/// The same from a resource's schema, which needs no instance and tells no secret.
fn receiver_by_schema(cursor: &Cursor) -> Option<Value> {
    let frame = cursor.environment.frame;
    let (source, steps) = cursor.expr.split();
    let ExprKind::Variable(root) = &source.kind else { return None };
    let (resource, steps) = frame.resource_in(root, steps)?;
    let object = frame.instance.likely_schema(resource).ok()?.block.ty.clone();
    let ty = match resource.repeat {
        Repeat::Count(_) if root != "self" => Type::list(object),
        Repeat::ForEach(_) if root != "self" => Type::map(object),
        _ => object,
    };
    through_all_but_last(any(ty), steps, cursor)
}

fn through_all_but_last(mut value: Value, steps: &[Step], cursor: &Cursor) -> Option<Value> {
    let (last, earlier) = steps.split_last()?;
    for step in earlier {
        let by_type = || apply_step(&any(value.ty()), step, &cursor.environment).ok();
        value = apply_step(&value, step, &cursor.environment).ok().or_else(by_type)?;
        if !value.marks().is_empty() {
            return None;
        }
    }
    match &last.kind {
        _ if !value.marks().is_empty() => None,
        StepKind::Splat(inner) => {
            let element = || any(value.ty().element().cloned().unwrap_or_else(|| value.ty()));
            through_all_but_last(value.element(0).unwrap_or_else(element), inner, cursor)
        }
        StepKind::Attribute(_) | StepKind::Index(_) => Some(value),
    }
}

fn any(ty: Type) -> Value {
    Value::unknown(ty, Reason::new(Cause::Undetermined, "only its type counts"))
}
