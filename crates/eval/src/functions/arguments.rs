//! What the body of a function gets and gives.

use std::ops::Deref;

use tfcond_syntax::Call;
use tfcond_value::{Data, Marks, Number, NumberError, Reason, Type, Value, convert, unify};

use crate::expression_budget::ExpressionBudget;
use crate::{Basis, ErrorKind, Feature, Scope};

/// Dereferences to the values, converted to the types of their parameters.
pub(super) struct Arguments<'a> {
    pub(super) values: &'a [Value],
    pub(super) call: &'a Call,
    pub(super) scope: &'a dyn Scope,
    pub(super) budget: &'a ExpressionBudget,
}

pub(super) type Outcome = Result<Value, Failure>;

/// Why a body gives no value.
pub(super) enum Failure {
    /// `message` is a clause, without capital or full stop. It may quote the arguments: the caller
    /// withholds it if any is marked.
    Error { argument: Option<usize>, message: String, kind: ErrorKind },
    /// The result is an unknown of the function's result type.
    Unknown(Reason),
}

impl Failure {
    /// Blames the call as a whole.
    pub(super) fn new(message: impl Into<String>) -> Failure {
        Failure::Error { argument: None, message: message.into(), kind: ErrorKind::Other }
    }

    /// Blames the argument at `index`.
    pub(super) fn at(index: usize, message: impl Into<String>) -> Failure {
        Failure::Error { argument: Some(index), message: message.into(), kind: ErrorKind::Other }
    }

    pub(super) fn null(index: usize) -> Failure {
        Failure::at(index, "it must not be null").with_kind(ErrorKind::Null)
    }

    pub(super) fn with_kind(self, kind: ErrorKind) -> Failure {
        match self {
            Failure::Error { argument, message, .. } => Failure::Error { argument, message, kind },
            Failure::Unknown(_) => self,
        }
    }
}

impl From<NumberError> for Failure {
    fn from(error: NumberError) -> Failure {
        match error {
            NumberError::Limit => Failure::Unknown(Number::limit_reason()),
            _ => Failure::new(error.to_string()),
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

    pub(super) fn integer(&self, index: usize) -> Result<i64, Failure> {
        let number = self.number(index);
        let range = if number.is_integer() { " that fits in 64 bits" } else { "" };
        number.to_i64().ok_or_else(|| self.mismatch(index, &format!("a whole number{range}")))
    }

    pub(super) fn elements(&self, index: usize) -> &'a [Value] {
        self.values[index].as_elements().expect("the parameter is declared as a list or set")
    }

    /// The elements of an argument of any type, which must be a list or tuple.
    pub(super) fn ordered_elements(&self, index: usize) -> Result<&'a [Value], Failure> {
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
    ) -> Result<Type, Failure> {
        unify(types).ok_or_else(|| self.no_common_type())
    }

    pub(super) fn no_common_type(&self) -> Failure {
        match self.iter().find_map(Value::first_hidden_type) {
            Some(unknown) => Failure::Unknown(unknown.reason.clone()),
            None => Failure::new("the values that it combines must have a common type"),
        }
    }

    /// Converts every argument to the collection type `ty`, and gives up unless each stays known.
    pub(super) fn converted(&self, ty: &Type) -> Result<Vec<Value>, Failure> {
        let converted = self.iter().enumerate().map(|(index, argument)| {
            let value = convert(argument, ty).map_err(|it| Failure::at(index, it.to_string()))?;
            match value.as_unknown() {
                Some(unknown) => Err(Failure::Unknown(unknown.reason.clone())),
                None => Ok(value),
            }
        });
        converted.collect()
    }

    /// Gives up with an unknown result if any part of any argument is unknown.
    pub(super) fn require_wholly_known(&self) -> Result<(), Failure> {
        match self.iter().find_map(Value::first_unknown) {
            Some(unknown) => Err(Failure::Unknown(unknown.reason.clone())),
            None => Ok(()),
        }
    }

    /// Gives up unless every unknown in the arguments is unknown to Terraform too. For where it
    /// gives a definite answer for an unknown, and another one for its value.
    pub(super) fn require_nothing_hidden(&self) -> Result<(), Failure> {
        match self.iter().find_map(Value::first_hidden) {
            Some(unknown) => Err(Failure::Unknown(unknown.reason.clone())),
            None => Ok(()),
        }
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.scope.release().has(feature)
    }

    /// Says that the argument at `index` breaks `rule`, which `feature` lifts in a later release.
    pub(super) fn refusal_before(&self, feature: Feature, index: usize, rule: &str) -> Failure {
        let release = self.scope.release();
        let first = release.first_with(feature).filter(|_| release.basis != Basis::Trial);
        let Some(first) = first else { return Failure::at(index, rule) };
        let judged = release.with_basis();
        Failure::at(index, format!("{rule} before {first}, and the root is judged for {judged}"))
    }

    /// Says that the argument at `index` is not `wanted`, such as `a list or tuple`.
    pub(super) fn mismatch(&self, index: usize, wanted: &str) -> Failure {
        Failure::at(index, format!("{wanted} is required, not {}", self[index].describe()))
    }

    /// Call before building a value of this many parts, where that can far exceed the arguments.
    pub(super) fn reserve(&self, parts: usize) -> Result<(), Failure> {
        self.budget.check_size(parts);
        self.budget.spend(parts);
        self.budget.exceeded().map_or(Ok(()), |reason| Err(Failure::Unknown(reason.clone())))
    }

    /// As [`Arguments::reserve`], for a string.
    pub(super) fn reserve_text(&self, bytes: usize) -> Result<(), Failure> {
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
