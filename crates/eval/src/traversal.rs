//! Names, and the steps and splats that follow an expression.

use itertools::Itertools;
use tfcond_syntax::{Expr, ExprKind, Step, StepKind, TextRange};
use tfcond_value::{Type, Value, convert};

use crate::access::{attribute, attribute_error, index, index_error};
use crate::error::{FirstError, placeholder};
use crate::evaluator::{Evaluator, unknown_like};
use crate::{Error, ErrorKind};

impl<'e> Evaluator<'e, '_> {
    /// A lone name is its own `source`.
    pub(crate) fn traversal(
        &mut self,
        expr: &'e Expr,
        source: &'e Expr,
        steps: &'e [Step],
    ) -> Result<Value, Error> {
        if let ExprKind::Variable(name) = &source.kind {
            match self.bindings.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) if steps.is_empty() => return Ok(value.clone()),
                Some(_) => {}
                None => {
                    let (value, used) = self.resolve(name, steps, expr.range)?;
                    return self.steps(Ok(value), steps.get(used..).unwrap_or_default());
                }
            }
        }
        let start = self.evaluate(source);
        self.steps(start, steps)
    }

    fn resolve(
        &mut self,
        name: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        let Some(scope) = self.scope else {
            let detail = "Only constant values can be used here. Text needs quotes.";
            return Err(Error::new(range, "Variables not allowed", detail));
        };
        scope.resolve(name, steps, range).inspect_err(|error| {
            if error.kind == ErrorKind::Other {
                self.undeclared.get_or_insert_with(|| error.clone());
            }
        })
    }

    fn steps(&mut self, start: Result<Value, Error>, steps: &'e [Step]) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let mut value = error.recover(start);
        for step in steps {
            if error.is_set() && matches!(step.kind, StepKind::Splat(_)) {
                return error.finish(placeholder(Type::Dynamic));
            }
            value = error.recover(self.step(&value, step));
        }
        error.finish(value)
    }

    pub(crate) fn step(&mut self, value: &Value, step: &'e Step) -> Result<Value, Error> {
        match &step.kind {
            StepKind::Attribute(name) => attribute(value, name).ok_or_else(|| {
                self.step_error(value, step, || attribute_error(value, name, step.range))
            }),
            StepKind::Index(key) => {
                let mut error = FirstError::default();
                let key = error.recover(self.evaluate(key));
                let found = error.recover(index(value, &key).ok_or_else(|| {
                    self.step_error(value, step, || index_error(value, &key, step.range))
                }));
                error.finish(found)
            }
            StepKind::Splat(each) => {
                let (marks, outer_marks) = (value.marks(), self.enclosing_marks);
                self.enclosing_marks |= marks;
                let result = self.splat(&value.clone().unmarked(), each, step.range);
                self.enclosing_marks = outer_marks;
                result.map(|it| it.with_marks(marks)).map_err(|error| {
                    let stand_in = error.stand_in().with_marks(marks);
                    error.with_stand_in(stand_in).withheld_if(marks)
                })
            }
        }
    }

    /// `try(a.b, c)` is common, and wording its error would cost more than all the rest.
    fn step_error(&self, value: &Value, step: &Step, word: impl FnOnce() -> Error) -> Error {
        if self.is_muted {
            return Error::new(step.range, "", "");
        }
        self.budget.spend_on_error(value.values().len());
        word()
    }

    fn splat(
        &mut self,
        source: &Value,
        each: &'e [Step],
        range: TextRange,
    ) -> Result<Value, Error> {
        let ty = source.ty();
        let is_sequence = matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_));
        if source.is_null() && is_sequence {
            let detail = format!("The value is {}, so it has no elements.", source.describe());
            return Err(Error::null(range, "Splat of null value", detail));
        }
        if source.is_null() {
            return Ok(Value::tuple([]));
        }
        if ty.is_dynamic() {
            return Ok(unknown_like(source, Type::Dynamic));
        }
        if !is_sequence {
            let result = self.splat(&Value::tuple([source.clone()]), each, range);
            if source.is_not_null() {
                return result;
            }
            // An unknown that turns out to be null would give no element.
            return result
                .map(|_| unknown_like(source, Type::Dynamic))
                .map_err(Error::without_stand_in);
        }
        let mut error = FirstError::default();
        let Some(elements) = source.as_elements() else {
            let unknown = unknown_like(source, self.splat_type(&ty, each, &mut error)).not_null();
            let (min, max) = source.length_bounds();
            let has_length = ty.element().is_some();
            return error.finish(if has_length { unknown.with_length(min, max) } else { unknown });
        };
        self.budget.spend(elements.len());
        if let Some(unknown) = self.budget.unknown() {
            return Ok(unknown);
        }
        let results = elements.iter().map(|it| error.recover(self.steps(Ok(it.clone()), each)));
        let results = results.collect_vec();
        if error.is_set() {
            let ty = self.splat_type(&ty, each, &mut FirstError::default());
            return error.finish(placeholder(ty));
        }
        if matches!(ty, Type::Tuple(_)) {
            return Ok(Value::tuple(results));
        }
        if results.is_empty() {
            let element = self.splat_type(&ty, each, &mut error).element().cloned();
            return error.finish(Value::list(element.unwrap_or(Type::Dynamic), []));
        }
        list_of_alike(results).ok_or_else(|| {
            let detail = "The elements give results of different types, which cannot form a \
                          list. Use a for expression.";
            Error::new(range, "Invalid nested splat expressions", detail)
        })
    }

    /// The type of a splat over a sequence of this type.
    fn splat_type(&mut self, sequence: &Type, each: &'e [Step], error: &mut FirstError) -> Type {
        let mut result_type = |element: &Type| {
            let start = Ok(placeholder(element.clone()));
            error.recover(self.steps(start, each)).ty()
        };
        match sequence {
            Type::Tuple(elements) => Type::tuple(elements.iter().map(result_type)),
            _ => Type::list(sequence.element().map_or(Type::Dynamic, &mut result_type)),
        }
    }
}

/// A list of values that all have one type, or none.
fn list_of_alike(values: Vec<Value>) -> Option<Value> {
    let types = values.iter().map(Value::ty).filter(|ty| !ty.is_dynamic());
    let element = types.dedup().at_most_one().ok()?.unwrap_or(Type::Dynamic);
    let values: Vec<_> = values.iter().map(|it| convert(it, &element)).try_collect().ok()?;
    Some(Value::list(element, values))
}
