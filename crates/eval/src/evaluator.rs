//! The entry points, the dispatch over kinds of expression, and literals.

use tfcond_syntax::{Expr, ExprKind, ObjectItem, Step, StepKind};
use tfcond_value::{Cause, Marks, Number, NumberError, Reason, Type, Value, convert};

use crate::error::{FirstError, placeholder};
use crate::expression_budget::ExpressionBudget;
use crate::{CostlyExpressions, Error, ErrorKind, Scope};

pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Error> {
    ExpressionBudget::within(scope.host().budget(), |budget| {
        Evaluator::sharing(scope, budget).run(|it| it.evaluate(expr))
    })
}

/// Follows one step of a traversal. `scope` is for the expression inside an index.
pub fn apply_step(value: &Value, step: &Step, scope: &dyn Scope) -> Result<Value, Error> {
    Evaluator::new(Some(scope), &ExpressionBudget::default()).run(|it| it.step(value, step))
}

pub(crate) struct Evaluator<'e, 's> {
    /// Absent in a constant.
    pub(crate) scope: Option<&'s dyn Scope>,
    pub(crate) budget: &'s ExpressionBudget,
    /// Absent unless the host shares results.
    pub(crate) costly: Option<&'s CostlyExpressions>,
    /// The names bound by the enclosing `for` expressions, innermost last.
    pub(crate) bindings: Vec<(&'e str, Value)>,
    /// The marks of the collections that the bindings came out of. The language does not pass
    /// them on to the bindings, but whatever we show must be withheld all the same.
    pub(crate) enclosing_marks: Marks,
    /// Set where errors are discarded, as in `try`, so that no time goes into their messages.
    pub(crate) is_muted: bool,
    /// An error that nothing can catch.
    pub(crate) undeclared: Option<Error>,
}

impl<'e, 's> Evaluator<'e, 's> {
    pub(crate) fn new(scope: Option<&'s dyn Scope>, budget: &'s ExpressionBudget) -> Self {
        Evaluator {
            scope,
            budget,
            costly: None,
            bindings: Vec::new(),
            enclosing_marks: Marks::empty(),
            is_muted: false,
            undeclared: None,
        }
    }

    /// One that shares the results of costly expressions, if the host does.
    pub(crate) fn sharing(scope: &'s dyn Scope, budget: &'s ExpressionBudget) -> Self {
        let costly = scope.host().costly_expressions();
        Evaluator { costly, ..Evaluator::new(Some(scope), budget) }
    }

    /// Does a whole evaluation. A limit reached, or an uncatchable error, replaces its result.
    pub(crate) fn run(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let result = evaluate(self);
        if let Some(error) = self.undeclared.take() {
            return Err(error);
        }
        self.budget.unknown().map_or(result, Ok)
    }

    /// Evaluates an expression whose error, if `is_dropped`, will not be reported.
    pub(crate) fn evaluate_muted(
        &mut self,
        expr: &'e Expr,
        is_dropped: bool,
    ) -> Result<Value, Error> {
        let was_muted = self.is_muted;
        self.is_muted |= is_dropped;
        let result = self.evaluate(expr);
        self.is_muted = was_muted;
        result
    }

    pub(crate) fn evaluate(&mut self, expr: &'e Expr) -> Result<Value, Error> {
        let _level = self.budget.enter();
        if let Some(unknown) = self.budget.unknown() {
            return Ok(unknown);
        }
        match &expr.kind {
            ExprKind::Invalid => Ok(Value::unknown(
                Type::Dynamic,
                Reason::new(Cause::Mistake, "it has a syntax error"),
            )),
            ExprKind::Null => Ok(Value::NULL),
            ExprKind::Bool(value) => Ok(Value::from(*value)),
            ExprKind::Number(digits) => number_or_limit(Number::parse(digits))
                .inspect(|number| self.budget.spend(number.size() - 1))
                .map_err(|_| Error::new(expr.range, "Invalid number", "This is not a number.")),
            ExprKind::String(text) => Ok(Value::string(text.clone())),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Wrapped(inner) => self.evaluate(inner),
            ExprKind::Tuple(elements) => {
                self.tuple(elements, |this, index| this.evaluate(&elements[index]))
            }
            ExprKind::Object(items) => {
                self.object(items, |this, index| this.evaluate(&items[index].value))
            }
            ExprKind::Variable(_) => self.traversal(expr, expr, &[]),
            ExprKind::Traversal { source, steps } if steps.iter().any(is_splat) => {
                self.shared(expr, |this| this.traversal(expr, source, steps))
            }
            ExprKind::Traversal { source, steps } => self.traversal(expr, source, steps),
            ExprKind::Call(call) => {
                self.shared(expr, |this| this.call(call, expr.range)).map_err(|error| {
                    self.budget.spend_on_error(0);
                    error.without_stand_in()
                })
            }
            ExprKind::Unary { op, operand } => self.unary(*op, operand),
            ExprKind::Binary { op, left, right } => self.binary(*op, left, right),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.shared(expr, |this| this.conditional(condition, then, otherwise))
            }
            ExprKind::For(it) => self.shared(expr, |this| this.for_expr(it)),
        }
    }

    /// Passes a value that was just built, unless it is beyond the limits.
    pub(crate) fn within_limits(&self, value: Value) -> Value {
        self.budget.check_value(&value);
        self.budget.unknown().unwrap_or(value)
    }

    /// `value_at` evaluates the element at an index.
    pub(crate) fn tuple(
        &mut self,
        elements: &[Expr],
        value_at: impl Fn(&mut Self, usize) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let tuple = Value::tuple((0..elements.len()).map(|at| error.recover(value_at(self, at))));
        error.finish(self.within_limits(tuple))
    }

    /// `value_at` evaluates the value of the item at an index.
    pub(crate) fn object(
        &mut self,
        items: &'e [ObjectItem],
        value_at: impl Fn(&mut Self, usize) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let mut entries = Vec::with_capacity(items.len());
        let mut marks = Marks::empty();
        let mut unknown = None;
        for (index, item) in items.iter().enumerate() {
            let key = self.object_key(&item.key).map_err(Error::without_stand_in);
            let key = error.recover(key);
            let value = error.recover(value_at(self, index));
            marks |= key.marks();
            match key.as_smol_str() {
                Some(key) => entries.push((key.clone(), value)),
                None => unknown = unknown.or_else(|| Some(unknown_like(&key, Type::Dynamic))),
            }
        }
        let object = unknown.unwrap_or_else(|| Value::object(entries).with_marks(marks));
        error.finish(self.within_limits(object))
    }

    fn object_key(&mut self, key: &'e Expr) -> Result<Value, Error> {
        if is_plain_reference(key) {
            let detail = "Put parentheses around the key to use the value that it refers to, \
                          or quotes to use it as written.";
            return Err(Error::new(key.range, "Ambiguous attribute key", detail));
        }
        require(&self.evaluate(key)?, &Type::String, key, "Invalid object key", "A key")
    }
}

fn is_splat(step: &Step) -> bool {
    matches!(step.kind, StepKind::Splat(_))
}

fn is_plain_reference(expr: &Expr) -> bool {
    let ExprKind::Traversal { source, steps } = &expr.kind else { return false };
    matches!(source.kind, ExprKind::Variable(_)) && steps.iter().all(Step::is_literal)
}

/// Converts the value of `expr` to a primitive type, refusing null. `role` starts a sentence.
pub(crate) fn require(
    value: &Value,
    ty: &Type,
    expr: &Expr,
    summary: &str,
    role: &str,
) -> Result<Value, Error> {
    let converted = convert(value, ty).ok().filter(|it| !it.is_null());
    converted.ok_or_else(|| unsuitable(value, ty, expr, summary, role))
}

pub(crate) fn unsuitable(
    value: &Value,
    ty: &Type,
    expr: &Expr,
    summary: &str,
    role: &str,
) -> Error {
    let (found, kind) = if value.is_null() {
        ("null".to_owned(), ErrorKind::Null)
    } else {
        (value.describe(), ErrorKind::Other)
    };
    let detail = format!("{role} must be {}, but this is {found}.", ty.with_article());
    Error::new(expr.range, summary, detail).with_kind(kind)
}

/// Whether the value is unknown, and would still be once converted to a primitive.
pub(crate) fn is_opaque(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| it.loose_value().is_none())
}

/// An unmarked unknown of the type `ty`, for the reason that `cause` is not wholly known.
pub(crate) fn unknown_like(cause: &Value, ty: Type) -> Value {
    match cause.first_unknown() {
        Some(unknown) => unknown.derive(ty),
        None => placeholder(ty),
    }
}

/// A number beyond our limit is unknown.
pub(crate) fn number_or_limit(result: Result<Number, NumberError>) -> Result<Value, NumberError> {
    match result {
        Err(NumberError::Limit) => Ok(Value::unknown(Type::Number, Number::limit_reason())),
        _ => result.map(Value::from),
    }
}
