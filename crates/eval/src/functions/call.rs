//! The one caller: handles arity, conversion, null, unknowns and marks for every function.

use tfcond_syntax::{Expr, ExprKind, FunctionCall, TextRange};
use tfcond_value::{Cause, Data, Fingerprint, Marks, Reason, Type, Value, convert};

use super::declaration::Implementation;
use super::{Accepts, Arguments, CallError, CallResult, Function, check_arity, resolve_function};
use crate::error::{FirstError, WITHHELD};
use crate::evaluator::{Evaluator, unknown_like};
use crate::{Error, ErrorKind};

/// What it costs to check and convert arguments, and to allocate a result.
const STEPS_PER_CALL: usize = 6;

impl<'e> Evaluator<'e, '_> {
    pub(crate) fn call(
        &mut self,
        call: &'e FunctionCall,
        range: TextRange,
    ) -> Result<Value, Error> {
        let Some(scope) = self.scope else {
            let detail = "Only constant values can be used here.";
            return Err(Error::new(range, "Function calls not allowed", detail));
        };
        let Some(function) = resolve_function(&call.name, scope)? else {
            return self.call_foreign(call);
        };
        if !call.expands_last {
            check_arity(function, call, call.arguments.len())?;
        }
        let body = match function.body {
            Implementation::Eager(body) => body,
            Implementation::Lazy(body) => return body(self, call),
        };
        let mut error = FirstError::default();
        let mut values = Vec::with_capacity(call.arguments.len());
        for argument in plain_arguments(call) {
            values.push(error.recover(self.evaluate(argument)));
        }
        if let Some(expanded) = self.expanded_argument(call)? {
            if !expanded.is_known() {
                return Ok(unknown_like(&expanded, Type::Dynamic));
            }
            values.extend(expanded.values().map(|it| it.clone().with_marks(expanded.marks())));
            check_arity(function, call, values.len())?;
        }
        let is_secret = function.name == "sensitive";
        error.finish(Value::NULL).map_err(|it| if is_secret { it.withheld() } else { it })?;

        let checked = CheckedCall { function, call, range };
        let moved_marks = checked.prepare(&mut values)?;
        self.budget.spend(STEPS_PER_CALL);
        self.budget.spend_on_parts(checked.cost(&values, moved_marks));
        if let Some(unknown) = self.budget.unknown() {
            return Ok(unknown);
        }
        let arguments = Arguments { values: &values, call, scope, budget: self.budget };
        let marks = values.iter().fold(moved_marks, |marks, it| marks | it.marks());
        let run = || checked.run(body, &arguments, marks | self.enclosing_marks);
        let result = if function.reads_files && (marks | self.enclosing_marks).is_empty() {
            run_or_recall(function, &arguments, run)
        } else {
            run()
        };
        let result =
            result.map_err(|failure| self.naming_file(checked.error(failure, marks), call))?;
        self.budget.spend(result.values().len());
        let result = if function.may_be_null { result } else { result.not_null() };
        Ok(self.within_limits(result.with_marks(moved_marks)))
    }

    /// Says which file holds the faulty text of a call such as `yamldecode(file(path))`.
    fn naming_file(&mut self, error: Error, call: &'e FunctionCall) -> Error {
        let blamed = call.arguments.iter().find(|argument| argument.range == error.range);
        if let Some(ExprKind::Call(reader)) = blamed.map(|argument| &argument.kind)
            && reader.function_name() == "file"
            && let Some(Ok(path)) = reader.arguments.first().map(|path| self.evaluate(path))
        {
            let error = error.with_sentence(&format!("It was read from {}.", path.display()));
            let gives_only_position = matches!(call.function_name(), "jsondecode" | "yamldecode");
            return if gives_only_position { error.discreet() } else { error };
        }
        error
    }

    /// The sequence before `...`, which may be unknown.
    pub(super) fn expanded_argument(
        &mut self,
        call: &'e FunctionCall,
    ) -> Result<Option<Value>, Error> {
        let last = match call.arguments.last() {
            Some(last) if call.expands_last => last,
            _ => return Ok(None),
        };
        let value = self.evaluate(last)?;
        let is_sequence =
            |ty| matches!(ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_));
        if value.as_elements().is_some() || (!value.is_known() && is_sequence(value.ty())) {
            return Ok(Some(value));
        }
        let kind = if value.is_null() { ErrorKind::Null } else { ErrorKind::Other };
        let detail = format!(
            "The argument before ... must be a list, set or tuple, not {}.",
            value.describe()
        );
        Err(Error::new(last.range, "Invalid expanding argument value", detail).with_kind(kind))
    }

    fn call_foreign(&mut self, call: &'e FunctionCall) -> Result<Value, Error> {
        let mut marks = Marks::empty();
        for argument in &call.arguments {
            marks |= self.evaluate(argument)?.deep_marks();
        }
        let reason = Reason::new(
            Cause::Provider,
            format!("only its provider can compute {}", call.name.text),
        );
        Ok(Value::unknown(Type::Dynamic, reason).with_marks(marks))
    }
}

/// For a function that reads files, whose result the host may have kept.
fn run_or_recall(
    function: &Function,
    arguments: &Arguments<'_>,
    run: impl Fn() -> CallResult,
) -> CallResult {
    let (scope, budget) = (arguments.scope, arguments.budget);
    // What a template gives depends on the scope too.
    let paths: Option<Vec<&str>> = arguments.iter().map(Value::as_str).collect();
    let (Some(paths), None) = (paths, scope.enclosing_template()) else { return run() };
    let mut fresh = None;
    let kept = scope.host().recall(Fingerprint::of((function.name, paths)), &mut || {
        let before = budget.steps();
        let value = fresh.insert(run()).as_ref().ok()?;
        if budget.exceeded().is_some() {
            None
        } else {
            Some((value.clone(), budget.steps() - before))
        }
    });
    fresh.unwrap_or_else(|| {
        let (value, steps) = kept.expect("the host gives a result or has it computed");
        budget.spend(steps);
        Ok(value)
    })
}

/// The arguments apart from one followed by `...`.
pub(super) fn plain_arguments(call: &FunctionCall) -> &[Expr] {
    &call.arguments[..call.arguments.len().saturating_sub(call.expands_last.into())]
}

/// Terraform turns a set of uncertain size into an unknown list of the same element type, whatever
/// the parameter wants.
fn keeps_element_type(value: &Value, wanted: &Type) -> bool {
    let (Data::Set(elements), Type::List(wanted)) = (value.data(), wanted) else { return false };
    elements.len() > 1
        && !value.is_wholly_known()
        && value.first_hidden().is_none()
        && !wanted.has_dynamic()
        && value.ty().element() != Some(wanted)
}

/// A call whose number of arguments is right.
struct CheckedCall<'a> {
    function: &'a Function,
    call: &'a FunctionCall,
    range: TextRange,
}

impl CheckedCall<'_> {
    /// Converts the arguments, and returns the marks that move from them to the result.
    fn prepare(&self, values: &mut [Value]) -> Result<Marks, Error> {
        let mut moved = Marks::empty();
        for (index, value) in values.iter_mut().enumerate() {
            let Some(parameter) = self.function.parameter(index) else { break };
            if keeps_element_type(value, &parameter.ty) {
                let message =
                    "Terraform cannot convert the elements of a set that holds an unknown";
                return Err(self.error(CallError::at(index, message), Marks::empty()));
            }
            if !parameter.ty.is_dynamic() {
                *value = convert(value, &parameter.ty).map_err(|error| {
                    self.error(CallError::at(index, error.to_string()), Marks::empty())
                })?;
            }
            if !parameter.accepts.contains(Accepts::MARKED) && !value.deep_marks().is_empty() {
                moved |= value.deep_marks();
                *value = value.clone().deeply_unmarked();
            }
        }
        Ok(moved)
    }

    /// Parameters that accept marks are those whose contents are passed along unread.
    fn cost(&self, values: &[Value], moved_marks: Marks) -> usize {
        // Taking the marks off a list makes a new one, which has to be indexed again.
        let pays_itself = |at| self.accepts(at, Accepts::SEARCHED) && moved_marks.is_empty();
        let is_read = |at| !self.accepts(at, Accepts::MARKED) && !pays_itself(at);
        values.iter().enumerate().filter(|(at, _)| is_read(*at)).map(|(_, it)| it.size()).sum()
    }

    fn run(
        &self,
        body: fn(&Arguments<'_>) -> CallResult,
        arguments: &Arguments<'_>,
        marks: Marks,
    ) -> CallResult {
        let mut unknown = None;
        for (index, value) in arguments.iter().enumerate() {
            if value.is_null() && !self.accepts(index, Accepts::NULL) {
                return Err(CallError::null(index));
            }
            if value.is_untyped() && !self.accepts(index, Accepts::UNTYPED) {
                return Ok(match value.as_unknown() {
                    Some(unknown) => unknown.derive(Type::Dynamic),
                    None => Value::unknown(
                        Type::Dynamic,
                        Reason::new(Cause::Inherent, "a null has no type"),
                    ),
                });
            }
            if unknown.is_none() && !self.accepts(index, Accepts::UNKNOWN) {
                unknown = value.as_unknown();
            }
        }
        let reason = match unknown {
            Some(unknown) => unknown.reason.clone(),
            None => match body(arguments) {
                Err(CallError::Unknown(reason)) => reason,
                outcome => return outcome,
            },
        };
        let ty = match self.function.result_type.map(|result_type| result_type(arguments)) {
            Some(Err(CallError::Unknown(_))) => Type::Dynamic,
            Some(result) => result?,
            None => self.function.returns.clone(),
        };
        // A reason that the body made up may quote a marked argument.
        let is_safe = marks.is_empty()
            || reason.is_shortfall()
            || arguments.iter().filter_map(Value::first_unknown).any(|it| it.reason == reason);
        let withheld = || {
            Reason::new(
                Cause::Undetermined,
                format!("{} gives no result, and {WITHHELD}", self.function.name),
            )
        };
        Ok(Value::unknown(ty, if is_safe { reason } else { withheld() }))
    }

    fn accepts(&self, index: usize, what: Accepts) -> bool {
        self.function.parameter(index).is_some_and(|it| it.accepts.contains(what))
    }

    /// `marks` are those of the arguments, which the message may quote.
    fn error(&self, failure: CallError, marks: Marks) -> Error {
        let (argument, message, kind) = match failure {
            CallError::Error { argument, message, kind } => (argument, message, kind),
            CallError::Unknown(reason) => (None, reason.to_string(), ErrorKind::Other),
        };
        let message = match kind {
            _ if marks.is_empty() => &message,
            ErrorKind::Null => "a value that it needs is null",
            _ => WITHHELD,
        };
        let name = &self.call.name.text;
        let blamed = argument.and_then(|index| {
            let expr = self.call.arguments.get(index).or(self.call.arguments.last())?;
            Some((expr.range, self.function.parameter(index)?.name))
        });
        match blamed {
            Some((range, parameter)) => {
                let detail =
                    format!("The \"{parameter}\" argument of {name} is invalid: {message}.");
                Error::new(range, "Invalid function argument", detail)
            }
            None => {
                let detail = format!("The call to {name} fails: {message}.");
                Error::new(self.range, "Error in function call", detail)
            }
        }
        .with_kind(kind)
    }
}
