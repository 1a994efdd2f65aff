//! `[for ...]` and `{for ...}`.

mod kept;
mod selection;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_syntax::{Expr, For};
use tfcond_value::{Marks, Type, Value};

use crate::Error;
use crate::error::{FirstError, placeholder};
use crate::evaluator::{Evaluator, is_opaque, require, unknown_like};

/// What the rounds have produced so far.
#[derive(Default)]
struct Collected {
    elements: Vec<Value>,
    entries: Vec<(SmolStr, Value)>,
    /// Those of the entries, where each may come only once.
    keys: FxHashSet<SmolStr>,
    size: usize,
    marks: Marks,
    /// Set once a filter or a key is not known, and with it the shape of the result.
    unknown: Option<Value>,
    error: FirstError,
}

impl<'e> Evaluator<'e, '_> {
    pub(crate) fn for_expr(&mut self, it: &'e For) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let collection = error.recover(self.evaluate(&it.collection));
        if let Some(refusal) = not_iterable(&collection, &it.collection) {
            return Err(error.abort(refusal));
        }
        if collection.is_untyped() {
            return error.finish(unknown_like(&collection, Type::Dynamic));
        }
        let filter_marks = match self.check_filter(it) {
            Ok(marks) => marks,
            Err(refusal) => return Err(error.abort(refusal)),
        };
        let marks = collection.marks();
        let Some(pairs) = collection.pairs() else {
            let unknown = unknown_like(&collection, Type::Dynamic);
            return error.finish(unknown.with_marks(marks | filter_marks));
        };
        let mut collected = Collected { marks, ..Collected::default() };
        if let Some(positions) = self.selection(it, &collection) {
            self.rounds(it, positions.into_iter().map(|at| collection.pair_at(at)), &mut collected);
        } else if let Some(result) = self.kept_rounds(it, &collection) {
            return error.finish(self.within_limits(result));
        } else {
            self.rounds(it, pairs.map(|(key, value)| (key, value.clone())), &mut collected);
        }
        let result = error.recover(collected.finish(it).map_err(|it| it.withheld_if(marks)));
        error.finish(self.within_limits(result))
    }

    /// `collected` starts with the marks of the collection.
    fn rounds(
        &mut self,
        it: &'e For,
        pairs: impl Iterator<Item = (Value, Value)>,
        collected: &mut Collected,
    ) {
        let (outer_marks, was_muted) = (self.enclosing_marks, self.is_muted);
        self.enclosing_marks |= collected.marks;
        for (key, value) in pairs {
            self.with_bindings(it, key, value, |this| this.round(it, collected));
            // Only the first error is reported.
            self.is_muted |= collected.error.is_set();
            self.budget.check_size(collected.size);
            if self.budget.exceeded().is_some() {
                break;
            }
        }
        (self.enclosing_marks, self.is_muted) = (outer_marks, was_muted);
    }

    /// Terraform first tries the filter on unknowns, so it can fail even on an empty collection.
    fn check_filter(&mut self, it: &'e For) -> Result<Marks, Error> {
        let Some(filter) = &it.filter else { return Ok(Marks::empty()) };
        let unknown = placeholder(Type::Dynamic);
        let verdict =
            self.with_bindings(it, unknown.clone(), unknown, |this| this.evaluate(filter));
        Ok(as_filter(&verdict?, filter)?.marks())
    }

    fn with_bindings<T>(
        &mut self,
        it: &'e For,
        key: Value,
        value: Value,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.bindings.len();
        self.bindings.extend(it.key_name.as_ref().map(|name| (name.text.as_str(), key)));
        self.bindings.push((&it.value_name.text, value));
        let result = evaluate(self);
        self.bindings.truncate(outer_count);
        result
    }

    fn round(&mut self, it: &'e For, collected: &mut Collected) {
        if let Some(filter) = &it.filter {
            let verdict = collected.error.recover(self.evaluate(filter));
            if collected.admit(verdict, |it| as_filter(it, filter)).as_bool() != Some(true) {
                return;
            }
        }
        let Some(key_expr) = &it.key else {
            let value = collected.error.recover(self.evaluate(&it.value));
            collected.size += value.size();
            return collected.elements.push(value);
        };
        let key = collected.error.recover(self.evaluate(key_expr));
        let key = collected.admit(key, |key| {
            if is_opaque(key) {
                Ok(key.clone())
            } else {
                require(key, &Type::String, key_expr, "Invalid object key", "A key")
            }
        });
        let Some(name) = key.as_smol_str() else { return };
        let value = collected.error.recover(self.evaluate(&it.value));
        collected.size += key.size() + value.size();
        if it.groups || collected.keys.insert(name.clone()) {
            return collected.entries.push((name.clone(), value));
        }
        let detail = format!(
            "Two elements give the key {}. To collect their values in a list, put ... after the value.",
            key.display()
        );
        collected.error.record(Error::new(key_expr.range, "Duplicate object key", detail));
    }
}

impl Collected {
    /// Takes note of a filter's verdict or a key, on which the shape of the result depends.
    fn admit(&mut self, given: Value, check: impl FnOnce(&Value) -> Result<Value, Error>) -> Value {
        self.marks |= if given.is_null() { Marks::empty() } else { given.marks() };
        let value = match check(&given) {
            // Terraform reports no unsuitable key or verdict after an unknown one.
            Err(refusal) if self.unknown.is_some() => refusal.stand_in(),
            checked => self.error.recover(checked),
        };
        if !value.is_known() && self.unknown.is_none() {
            self.unknown = Some(unknown_like(&value, Type::Dynamic));
        }
        value
    }

    fn finish(self, it: &For) -> Result<Value, Error> {
        let result = match self.unknown {
            Some(unknown) => unknown,
            None if it.key.is_none() => Value::tuple(self.elements),
            None if it.groups => {
                let groups = self.entries.into_iter().into_group_map();
                Value::object(groups.into_iter().map(|(key, group)| (key, Value::tuple(group))))
            }
            None => Value::object(self.entries),
        };
        self.error.finish(result.with_marks(self.marks))
    }
}

fn as_filter(value: &Value, filter: &Expr) -> Result<Value, Error> {
    require(value, &Type::Bool, filter, "Invalid 'for' condition", "The condition after if")
}

fn not_iterable(collection: &Value, expr: &Expr) -> Option<Error> {
    if collection.is_null() {
        let detail = "A for expression needs a collection, but this is null.";
        return Some(Error::null(expr.range, "Iteration over null value", detail));
    }
    if collection.values().len() > 0 || !collection.ty().is_primitive() {
        return None;
    }
    let found = collection.describe();
    let detail = format!("A for expression needs a collection, but this is {found}.");
    Some(Error::new(expr.range, "Iteration over non-iterable value", detail))
}
