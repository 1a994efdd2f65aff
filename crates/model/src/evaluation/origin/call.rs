//! Follows a value back through a function, into an argument or a data file.

use tfcond_eval::Format;
use tfcond_syntax::{Expr, ExprKind, FunctionCall};
use tfcond_value::{PathStep, Unknown, Value};

use super::{Lead, Namespace, Origin, Tracer};
use crate::Cursor;

/// How deep in an argument an element is looked for. Nested `flatten` inputs are the deepest.
const SEARCH_DEPTH: usize = 3;

impl<'e, N: Namespace<'e>> Tracer<'e, N> {
    pub(super) fn through_call(&mut self, call: &'e FunctionCall) -> Option<Lead<'e, N>> {
        let first = call.arguments.first()?;
        match call.function_name() {
            "yamldecode" => self.through_file(self.cursor.at(first), Format::Yaml),
            "jsondecode" => self.through_file(self.cursor.at(first), Format::Json),
            "tolist" | "toset" | "tomap" | "tostring" | "tonumber" | "tobool" | "sensitive"
            | "nonsensitive" | "convert" => Some(self.continue_in(first)),
            "try" => {
                let succeeds = |it: &&'e Expr| self.cursor.at(it).value().is_ok();
                Some(self.continue_in(call.arguments.iter().find(succeeds)?))
            }
            "lookup" => {
                let key =
                    PathStep::from_value(&self.cursor.at(call.arguments.get(1)?).value().ok()?)?;
                if key.position_in(&self.cursor.at(first).value().ok()?).is_none() {
                    return Some(self.continue_in(call.arguments.get(2)?));
                }
                self.path.push_front(key);
                Some(self.continue_in(first))
            }
            "keys" => {
                let index = self.take_index()?;
                let name = self.cursor.value().ok()?.element(index)?;
                self.path.push_front(PathStep::from_value(&name)?);
                self.wants_key = true;
                Some(self.continue_in(first))
            }
            "merge" if !self.path.is_empty() => self.through_merge(call),
            "coalesce" | "coalescelist" | "element" | "one" | "min" | "max" => {
                self.by_value(call, &self.cursor.value().ok()?, 0)
            }
            "chunklist" | "compact" | "concat" | "distinct" | "flatten" | "matchkeys"
            | "reverse" | "setintersection" | "setsubtract" | "setunion" | "slice" | "sort"
            | "values" | "zipmap" => {
                let result = self.cursor.value().ok()?;
                let position = self.path.pop_front()?.position_in(&result)?;
                let element = result.values().nth(position)?;
                let earlier_twins =
                    result.values().take(position).filter(|&other| other == element).count();
                self.by_value(call, element, earlier_twins)
            }
            _ => None,
        }
    }

    /// The last argument that has the key wins.
    fn through_merge(&mut self, call: &'e FunctionCall) -> Option<Lead<'e, N>> {
        let key = self.path.front()?.clone();
        let name = key.name();
        for (position, argument) in call.arguments.iter().enumerate().rev() {
            // An object with a mistake in one item still shows where the others are.
            if let ExprKind::Object(items) = &argument.kind
                && items
                    .iter()
                    .any(|it| it.key.as_text().is_some_and(|it| Some(it) == name.as_deref()))
            {
                return Some(self.continue_in(argument));
            }
            let Ok(value) = self.cursor.at(argument).value() else { continue };
            if call.expands_last && position + 1 == call.arguments.len() {
                if let Some(index) =
                    value.as_elements()?.iter().rposition(|part| key.position_in(part).is_some())
                {
                    self.path.push_front(value.step_to(index));
                    return Some(self.continue_in(argument));
                }
            } else if has_key(&value, &key) {
                return Some(self.continue_in(argument));
            }
        }
        None
    }

    /// These functions only pick and move elements, so an equal one in an argument is the source.
    fn by_value(
        &mut self,
        call: &'e FunctionCall,
        wanted: &Value,
        skipped: usize,
    ) -> Option<Lead<'e, N>> {
        let mut found = Vec::new();
        for argument in &call.arguments {
            let mut paths = Vec::new();
            find(&self.cursor.at(argument).value().ok()?, wanted, &mut Vec::new(), &mut paths);
            found.extend(paths.into_iter().map(|path| (argument, path)));
        }
        let (argument, path) = found.get(skipped).or(found.first())?.clone();
        self.prepend(path);
        Some(Lead::Follow(self.cursor.at(argument), None))
    }

    fn through_file(&mut self, text: Cursor<'e, N>, format: Format) -> Option<Lead<'e, N>> {
        let reader = text.source();
        let ExprKind::Call(call) = &reader.expr.kind else { return None };
        let ("file", [path, ..]) = (call.function_name(), call.arguments.as_slice()) else {
            return None;
        };
        let path = reader.at(path).value().ok()?;
        let document = reader.environment.frame.document(path.as_str()?, format)?;

        let mut steps = Vec::new();
        let mut part = document.outline.value().clone();
        for key in &self.path {
            let Some(position) = key.position_in(&part) else { break };
            steps.push(part.key_or_index(position));
            (_, part) = part.pair_at(position);
        }
        let found = document.outline.locate(&steps);
        let is_exact = found.steps == self.path.len();
        let value = match found.key {
            Some(key) if self.wants_key && is_exact => key,
            _ => found.value,
        };
        Some(Lead::Found(Origin {
            value: document.file.locate(value),
            key: found.key.map(|key| document.file.locate(key)),
            is_exact,
            variable: self.variable,
        }))
    }
}

fn has_key(value: &Value, key: &PathStep) -> bool {
    match value.as_unknown().and_then(Unknown::known_attributes) {
        Some(known) => key.name().is_some_and(|name| known.get(&name).is_some()),
        None => key.position_in(value).is_some(),
    }
}

/// Adds the path of each part of `value` that could be `wanted`.
fn find(value: &Value, wanted: &Value, path: &mut Vec<PathStep>, found: &mut Vec<Vec<PathStep>>) {
    if is_alike(value, wanted) {
        found.push(path.clone());
    } else if path.len() < SEARCH_DEPTH && (path.is_empty() || value.as_elements().is_some()) {
        for (position, part) in value.values().enumerate() {
            if !may_hold(part, wanted) {
                continue;
            }
            path.push(value.step_to(position));
            find(&value.pair_at(position).1, wanted, path, found);
            path.pop();
        }
    }
}

/// Rules out most parts with nothing copied.
fn may_hold(value: &Value, wanted: &Value) -> bool {
    let elements = value.as_elements().unwrap_or_default();
    is_alike(value, wanted) || elements.iter().any(|element| may_hold(element, wanted))
}

fn is_alike(value: &Value, wanted: &Value) -> bool {
    value.values().len() == wanted.values().len()
        && value.may_convert_to(wanted)
        && wanted.may_convert_to(value)
}
