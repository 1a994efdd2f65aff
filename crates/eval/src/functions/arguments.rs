//! What the body of a function gets and gives.

use std::ops::Deref;

use tfcond_syntax::FunctionCall;
use tfcond_value::{Data, Marks, Number, NumberError, Reason, Type, Value, convert, unify};

use crate::expression_budget::ExpressionBudget;
use crate::{Basis, ErrorKind, Feature, Scope};

/// Dereferences to the values, converted to the types of their parameters.
pub struct Arguments<'a> {
    pub(super) values: &'a [Value],
    pub(super) call: &'a FunctionCall,
    pub(super) scope: &'a dyn Scope,
    pub(super) budget: &'a ExpressionBudget,
}

pub type CallResult = Result<Value, CallError>;

/// Why a body gives no value.
pub enum CallError {
    /// `message` is a clause, without capital or full stop. It may quote the arguments: the caller
    /// withholds it if any is marked.
    Error { argument: Option<usize>, message: String, kind: ErrorKind },
    /// The result is an unknown of the function's result type.
    Unknown(Reason),
}

impl CallError {
    /// Blames the call as a whole.
    pub fn new(message: impl Into<String>) -> CallError {
        CallError::Error { argument: None, message: message.into(), kind: ErrorKind::Other }
    }

    /// Blames the argument at `index`.
    pub fn at(index: usize, message: impl Into<String>) -> CallError {
        CallError::Error { argument: Some(index), message: message.into(), kind: ErrorKind::Other }
    }

    pub(super) fn null(index: usize) -> CallError {
        CallError::at(index, "it must not be null").with_kind(ErrorKind::Null)
    }

    pub(super) fn with_kind(self, kind: ErrorKind) -> CallError {
        match self {
            CallError::Error { argument, message, .. } => {
                CallError::Error { argument, message, kind }
            }
            CallError::Unknown(_) => self,
        }
    }
}

impl From<NumberError> for CallError {
    fn from(error: NumberError) -> CallError {
        match error {
            NumberError::Limit => CallError::Unknown(Number::limit_reason()),
            _ => CallError::new(error.to_string()),
        }
    }
}

/// The typed readers are for parameters of that type which accept neither null nor unknowns.
impl<'a> Arguments<'a> {
    pub(super) fn string(&self, index: usize) -> &'a str {
        self.values[index].as_str().expect("the parameter is declared as a string")
    }

    pub(super) fn number(&self, index: usize) -> &'a Number {
        self.values[index].as_number().expect("the parameter is declared as a number")
    }

    pub(super) fn integer(&self, index: usize) -> Result<i64, CallError> {
        let number = self.number(index);
        let range = if number.is_integer() { " that fits in 64 bits" } else { "" };
        number.to_i64().ok_or_else(|| self.mismatch(index, &format!("a whole number{range}")))
    }

    pub(super) fn elements(&self, index: usize) -> &'a [Value] {
        self.values[index].as_elements().expect("the parameter is declared as a list or set")
    }

    /// The elements of an argument of any type, which must be a list or tuple.
    pub(super) fn ordered_elements(&self, index: usize) -> Result<&'a [Value], CallError> {
        match self.values[index].data() {
            Data::List(elements) | Data::Tuple(elements) => Ok(elements),
            _ => Err(self.mismatch(index, "a list or tuple")),
        }
    }

    /// The element type of a list, set or map.
    pub(super) fn element_type(&self, index: usize) -> Type {
        self[index].element_type()
    }

    /// The marks on the arguments as wholes.
    pub(super) fn marks(&self) -> Marks {
        self.iter().map(Value::marks).collect()
    }

    /// Unifies types that were taken from the arguments.
    pub(super) fn common_type(
        &self,
        types: impl IntoIterator<Item = Type>,
    ) -> Result<Type, CallError> {
        unify(types).ok_or_else(|| self.no_common_type())
    }

    pub(super) fn no_common_type(&self) -> CallError {
        match self.iter().find_map(Value::first_hidden_type) {
            Some(unknown) => CallError::Unknown(unknown.reason.clone()),
            None => CallError::new("the values that it combines must have a common type"),
        }
    }

    /// Converts every argument to the collection type `ty`, and gives up unless each stays known.
    pub(super) fn converted(&self, ty: &Type) -> Result<Vec<Value>, CallError> {
        let converted = self.iter().enumerate().map(|(index, argument)| {
            let value = convert(argument, ty).map_err(|it| CallError::at(index, it.to_string()))?;
            match value.as_unknown() {
                Some(unknown) => Err(CallError::Unknown(unknown.reason.clone())),
                None => Ok(value),
            }
        });
        converted.collect()
    }

    /// Gives up with an unknown result if any part of any argument is unknown.
    pub(super) fn require_wholly_known(&self) -> Result<(), CallError> {
        match self.iter().find_map(Value::first_unknown) {
            Some(unknown) => Err(CallError::Unknown(unknown.reason.clone())),
            None => Ok(()),
        }
    }

    /// Gives up unless every unknown in the arguments is unknown to Terraform too. For where it
    /// gives a definite answer for an unknown, and another one for its value.
    pub(super) fn require_nothing_hidden(&self) -> Result<(), CallError> {
        match self.iter().find_map(Value::first_hidden) {
            Some(unknown) => Err(CallError::Unknown(unknown.reason.clone())),
            None => Ok(()),
        }
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.scope.release().has(feature)
    }

    /// Says that the argument at `index` breaks `rule`, which `feature` lifts in a later release.
    pub(super) fn refusal_before(&self, feature: Feature, index: usize, rule: &str) -> CallError {
        let release = self.scope.release();
        if release.basis == Basis::Trial {
            return CallError::at(index, rule);
        }
        let Some(first) = release.first_with(feature) else { return CallError::at(index, rule) };
        let judged = release.with_basis();
        CallError::at(index, format!("{rule} before {first}, and the root is judged for {judged}"))
    }

    /// Says that the argument at `index` is not `wanted`, such as `a list or tuple`.
    pub(super) fn mismatch(&self, index: usize, wanted: &str) -> CallError {
        CallError::at(index, format!("{wanted} is required, not {}", self[index].describe()))
    }

    /// Call before building a value of this many parts, where that can far exceed the arguments.
    pub(super) fn reserve(&self, parts: usize) -> Result<(), CallError> {
        self.budget.check_size(parts);
        self.budget.spend(parts);
        self.budget.exceeded().map_or(Ok(()), |reason| Err(CallError::Unknown(reason.clone())))
    }

    /// As [`Arguments::reserve`], for a string.
    pub(super) fn reserve_text(&self, bytes: usize) -> Result<(), CallError> {
        self.reserve(bytes / size_of::<Value>())
    }

    /// Evaluates a template in a scope of its own, on the same budget.
    pub(super) fn evaluate(
        &self,
        expr: &tfcond_syntax::Expr,
        scope: &dyn Scope,
    ) -> Result<Value, crate::Error> {
        crate::evaluator::Evaluator::new(Some(scope), self.budget).run(|it| it.evaluate(expr))
    }
}

impl Deref for Arguments<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.values
    }
}
