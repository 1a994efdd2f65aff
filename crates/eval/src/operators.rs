//! Unary and binary operators.

use tfcond_syntax::{BinaryOp, Expr, UnaryOp};
use tfcond_value::{Marks, Number, Type, Value, convert};

use crate::error::{FirstError, placeholder};
use crate::evaluator::{Evaluator, number_or_limit, require, unknown_like, unsuitable};
use crate::{Basis, Dialect, Error, Feature, Release};

const SUMMARY: &str = "Invalid operand";

impl<'e> Evaluator<'e, '_> {
    pub(crate) fn unary(&mut self, op: UnaryOp, operand: &'e Expr) -> Result<Value, Error> {
        let (ty, role) = match op {
            UnaryOp::Not => (Type::Bool, "The operand of !"),
            UnaryOp::Negate => (Type::Number, "The operand of -"),
        };
        let value = self
            .evaluate(operand)
            .and_then(|value| require(&value, &ty, operand, SUMMARY, role))
            .map_err(|error| error.with_stand_in(placeholder(ty.clone())))?;
        Ok(match (value.as_bool(), value.as_number()) {
            (Some(it), _) => Value::from(!it).with_marks(value.marks()),
            (_, Some(number)) => Value::from(number.negate()).with_marks(value.marks()),
            // Terraform drops the marks of an unknown here.
            _ => unknown_like(&value, ty).not_null(),
        })
    }

    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        left: &'e Expr,
        right: &'e Expr,
    ) -> Result<Value, Error> {
        use BinaryOp::*;
        match op {
            And | Or if !self.release().has(Feature::ShortCircuit) => self
                .eager_logic(op, left, right)
                .map_err(|it| self.naming_guard(it, op, left, right)),
            And | Or => self.logic(op, left, right),
            Equal | NotEqual => self.equality(op, left, right),
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                self.on_numbers(op, [left, right], Type::Bool, |left, right| {
                    Ok(compare(op, left, right))
                })
            }
            Add | Subtract | Multiply | Divide | Remainder => {
                let range = left.range.cover(right.range);
                self.on_numbers(op, [left, right], Type::Number, |left, right| {
                    arithmetic(op, left, right).ok_or_else(|| {
                        let (left, right) = (left.display(), right.display());
                        let detail = format!("{left} {} {right} is not a number.", op.symbol());
                        Error::new(range, "Operation failed", detail)
                    })
                })
            }
        }
    }

    /// Both sides are evaluated. One that decides the result drops the errors of the other.
    fn logic(&mut self, op: BinaryOp, left: &'e Expr, right: &'e Expr) -> Result<Value, Error> {
        let deciding = op == BinaryOp::Or;
        // Null counts as false for as long as that settles the matter.
        let decides = |it: &Value| it.is_known() && (it.as_bool() == Some(true)) == deciding;
        let (mut left_error, mut right_error) = (FirstError::default(), FirstError::default());
        let left_value = left_error.recover(self.evaluate(left));
        let is_settled = left_value.as_bool() == Some(deciding);
        let right_value = right_error.recover(self.evaluate_muted(right, is_settled));
        let marks = left_value.marks() | right_value.marks();
        let refuse = |error: FirstError, value: &Value, expr| {
            let refusal = operand_error(op, value, &Type::Bool, expr);
            Err(error.abort(refusal).with_stand_in(placeholder(Type::Bool)))
        };
        let Ok(left_value) = convert(&left_value, &Type::Bool) else {
            return refuse(left_error, &left_value, left);
        };
        let Ok(right_value) = convert(&right_value, &Type::Bool) else {
            let error = if is_settled { FirstError::default() } else { right_error };
            return refuse(error, &right_value, right);
        };
        let unknown = |cause| unknown_like(cause, Type::Bool).not_null().with_marks(marks);
        if decides(&left_value) {
            left_error.finish(Value::from(deciding).with_marks(marks))
        } else if decides(&right_value) {
            right_error.finish(Value::from(deciding).with_marks(marks))
        } else if right_value.as_unknown().is_some_and(|it| !it.reason.is_inherent()) {
            // Terraform may know the right side, and that may drop an error on the left.
            let is_left_first = !left_value.is_known() && !left_error.is_set();
            Ok(unknown(if is_left_first { &left_value } else { &right_value }))
        } else if !left_value.is_known() {
            left_error.finish(unknown(&left_value))
        } else if !right_value.is_known() {
            right_error.finish(unknown(&right_value))
        } else if left_value.is_null() {
            refuse(left_error, &left_value, left)
        } else if right_value.is_null() {
            refuse(right_error, &right_value, right)
        } else {
            let result = left_error.finish(left_value).and(right_error.finish(right_value));
            let result = result.map_err(|error| error.with_stand_in(placeholder(Type::Bool)));
            Ok(result?.with_marks(marks))
        }
    }

    fn eager_logic(
        &mut self,
        op: BinaryOp,
        left: &'e Expr,
        right: &'e Expr,
    ) -> Result<Value, Error> {
        let (left_value, right_value) = self.operands([left, right], &Type::Bool, &Type::Bool)?;
        let operand = |value: &Value, expr| {
            let converted = convert(value, &Type::Bool).ok().filter(|it| !it.is_null());
            converted.ok_or_else(|| {
                operand_error(op, value, &Type::Bool, expr).with_stand_in(placeholder(Type::Bool))
            })
        };
        let (left, right) = (operand(&left_value, left)?, operand(&right_value, right)?);
        let result = match left.as_bool().zip(right.as_bool()) {
            Some((left, right)) => {
                Value::from(if op == BinaryOp::Or { left || right } else { left && right })
            }
            None => unknown_like(if left.is_known() { &right } else { &left }, Type::Bool),
        };
        Ok(result.with_marks(left.marks() | right.marks()))
    }

    /// Older releases report an error on the right of `&&` or `||` even when the left side decides.
    /// That surprises, so this adds to such an error which release would drop it.
    fn naming_guard(&mut self, error: Error, op: BinaryOp, left: &'e Expr, right: &Expr) -> Error {
        let release = self.release();
        let is_guarded = release.basis != Basis::Trial
            && right.range.contains_range(error.range)
            && self.evaluate(left).is_ok_and(|it| it.as_bool() == Some(op == BinaryOp::Or));
        let (feature, judged) = (Feature::ShortCircuit, release.with_basis());
        if !is_guarded || error.detail.contains(feature.name()) {
            return error;
        }
        let mut sentence = format!("{} {}", feature.name(), release.lack_of(feature));
        if !error.detail.contains(&judged) {
            sentence += &format!(", and the root is judged for {judged}");
        }
        sentence += ". A conditional, test ? a : b, skips the error in every release.";
        error.with_sentence(&sentence)
    }

    /// A constant belongs to no root module, so it gets the most lenient release.
    pub(crate) fn release(&self) -> Release {
        self.scope.map_or_else(|| Release::newest(Dialect::Terraform), |scope| scope.release())
    }

    fn equality(&mut self, op: BinaryOp, left: &'e Expr, right: &'e Expr) -> Result<Value, Error> {
        let (left, right) = self.operands([left, right], &Type::Dynamic, &Type::Bool)?;
        self.budget.spend_on_parts(left.size().min(right.size()));
        let equal = left.equals(&right);
        let result = match equal.as_bool() {
            Some(equal) => Value::from(equal == (op == BinaryOp::Equal)),
            None => equal,
        };
        let is_null_test = left.is_null() != right.is_null();
        if is_null_test && self.release().has(Feature::PlainNullComparison) {
            return Ok(result.with_marks(left.marks() | right.marks()));
        }
        Ok(result.with_marks(left.deep_marks() | right.deep_marks()))
    }

    fn on_numbers(
        &mut self,
        op: BinaryOp,
        [left, right]: [&'e Expr; 2],
        result_type: Type,
        operate: impl FnOnce(&Value, &Value) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let (left_value, right_value) =
            self.operands([left, right], &Type::Number, &result_type)?;
        let number = |value: Value, expr| match convert(&value, &Type::Number) {
            Ok(number) if !number.is_null() => Ok(number),
            _ => Err(operand_error(op, &value, &Type::Number, expr)),
        };
        let result = number(left_value, left).and_then(|left| {
            let right = number(right_value, right)?;
            Ok(operate(&left, &right)?.with_marks(left.marks() | right.marks()))
        });
        result.map_err(|error| error.with_stand_in(placeholder(result_type)))
    }

    /// Evaluates both sides of an operator that takes `operand` and gives `result`.
    fn operands(
        &mut self,
        [left, right]: [&'e Expr; 2],
        operand: &Type,
        result: &Type,
    ) -> Result<(Value, Value), Error> {
        let mut error = FirstError::default();
        let sides = (error.recover(self.evaluate(left)), error.recover(self.evaluate(right)));
        if error.is_set() {
            let are_suitable = [&sides.0, &sides.1].iter().all(|it| convert(it, operand).is_ok());
            let marks =
                if are_suitable { sides.0.marks() | sides.1.marks() } else { Marks::empty() };
            error.finish(placeholder(result.clone()).with_marks(marks))?;
        }
        Ok(sides)
    }
}

/// The bounds of an unknown may settle a comparison.
fn compare(op: BinaryOp, left: &Value, right: &Value) -> Value {
    let (lesser, greater) = match op {
        BinaryOp::Less | BinaryOp::LessOrEqual => (left, right),
        _ => (right, left),
    };
    let allows_equal = matches!(op, BinaryOp::LessOrEqual | BinaryOp::GreaterOrEqual);
    if let (Some(lesser), Some(greater)) = (lesser.as_number(), greater.as_number()) {
        return Value::from(lesser < greater || (allows_equal && lesser.equals(greater)));
    }
    let (low, high) = (lesser.bounds(), greater.bounds());
    if low.max < high.min {
        return Value::from(true);
    }
    if low.min > high.max && (!allows_equal || left.known_equals(right).is_some()) {
        return Value::from(false);
    }
    unknown_like(if left.is_known() { right } else { left }, Type::Bool).not_null()
}

/// `None` where the result is undefined.
fn arithmetic(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let (Some(left), Some(right)) = (left.as_number(), right.as_number()) else {
        let cause = if left.is_known() { right } else { left };
        return Some(unknown_like(cause, Type::Number).not_null());
    };
    let operate = match op {
        BinaryOp::Add => Number::add,
        BinaryOp::Subtract => Number::subtract,
        BinaryOp::Multiply => Number::multiply,
        BinaryOp::Divide => Number::divide,
        _ => Number::remainder,
    };
    number_or_limit(operate(left, right)).ok()
}

fn operand_error(op: BinaryOp, value: &Value, ty: &Type, expr: &Expr) -> Error {
    let role = format!("Each operand of {}", op.symbol());
    unsuitable(value, ty, expr, SUMMARY, &role)
}
