//! `condition ? then : otherwise`.

use itertools::Itertools;
use tfcond_syntax::Expr;
use tfcond_value::{Data, NumberRange, Type, Value, convert, unify};

use crate::Error;
use crate::error::{FirstError, placeholder};
use crate::evaluator::{Evaluator, is_opaque, require, unknown_like};

const INCONSISTENT: &str = "Inconsistent conditional result types";

impl<'e> Evaluator<'e, '_> {
    /// Both branches are evaluated, since both decide the type and the marks of the result.
    pub(crate) fn conditional(
        &mut self,
        condition: &'e Expr,
        then: &'e Expr,
        otherwise: &'e Expr,
    ) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let test = error.recover(self.evaluate(condition));
        let test = if is_opaque(&test) {
            Ok(test)
        } else {
            require(&test, &Type::Bool, condition, "Invalid condition", "A condition")
        };
        let taken = test.as_ref().ok().and_then(Value::as_bool);
        let mut branch = |expr, side| match self.evaluate_muted(expr, taken != Some(side)) {
            Err(dropped) if taken != Some(side) => dropped.stand_in(),
            result => error.recover(result),
        };
        let (yes, no) = (branch(then, true), branch(otherwise, false));
        let branch_marks = yes.marks() | no.marks();

        let Some(ty) = self.result_type(&yes, &no) else {
            if let Some(hidden) = yes.first_hidden_type().or(no.first_hidden_type()) {
                return error.finish(hidden.derive(Type::Dynamic).with_marks(branch_marks));
            }
            let (yes, no) = (yes.describe(), no.describe());
            let detail = format!("The two results need a common type, but are {yes} and {no}.");
            return Err(error.abort(Error::new(
                then.range.cover(otherwise.range),
                INCONSISTENT,
                detail,
            )));
        };
        let test = match test {
            Ok(test) => test,
            Err(refusal) => return Err(error.abort(refusal).with_stand_in(placeholder(ty))),
        };
        let result = match taken {
            None => either(&test, &yes, &no, ty),
            Some(side) => {
                let (value, other, expr) =
                    if side { (yes, no, then) } else { (no, yes, otherwise) };
                error.recover(fit(&value, &other, &ty).map_err(|refusal| {
                    let detail = format!("This result does not fit the other's type: {refusal}.");
                    Error::new(expr.range, INCONSISTENT, detail).with_stand_in(placeholder(ty))
                }))
            }
        };
        error.finish(result.with_marks(test.marks() | branch_marks))
    }

    fn result_type(&self, yes: &Value, no: &Value) -> Option<Type> {
        if *yes == Value::NULL {
            return Some(no.ty());
        }
        if *no == Value::NULL {
            return Some(yes.ty());
        }
        if yes.is_untyped() || no.is_untyped() {
            return Some(Type::Dynamic);
        }
        let ty = unify([yes.ty(), no.ty()]);
        let converted = [yes, no].into_iter().filter(|it| ty != Some(it.ty()));
        self.budget.spend_on_parts(converted.map(Value::size).sum());
        ty
    }
}

fn fit(value: &Value, other: &Value, ty: &Type) -> Result<Value, String> {
    // Beside a list or map, Terraform does not unify the parts of a value once an untyped one,
    // such as a bare null, has made their common type `any`.
    let part_types = || value.values().map(Value::ty);
    let skips_unifying = match (value.data(), other.ty()) {
        (Data::Tuple(_), Type::List(_)) => ty.element().is_some_and(Type::is_dynamic),
        (Data::Object(_), Type::Map(_)) => ty.element().is_some_and(|element| {
            element.is_dynamic() || unify(part_types()) == Some(Type::Dynamic)
        }),
        _ => false,
    };
    if skips_unifying
        && !part_types().filter(|it| !it.is_dynamic()).all_equal()
        && value.first_hidden_type().is_none()
    {
        return Err("all the elements must have the same type".to_owned());
    }
    convert(value, ty).map_err(|error| error.to_string())
}

/// What is certain about a value that is one of these two.
fn either(test: &Value, yes: &Value, no: &Value, ty: Type) -> Value {
    if yes.is_null() && no.is_null() {
        return Value::null(ty);
    }
    let mut result = unknown_like(test, ty.clone());
    if yes.is_not_null() && no.is_not_null() {
        result = result.not_null();
    }
    if yes.ty() != no.ty() {
        return result;
    }
    if ty == Type::Number {
        let (yes, no) = (yes.bounds(), no.bounds());
        return result
            .with_bounds(NumberRange { min: no.min.min(yes.min), max: yes.max.max(no.max) });
    }
    if ty.element().is_none() {
        return result;
    }
    let lengths = |it: &Value| match it.length_bounds() {
        (min, max) if it.is_null() || (it.is_known() && min != max) => (0, usize::MAX),
        bounds => bounds,
    };
    let (yes, no) = (lengths(yes), lengths(no));
    result.with_length(yes.0.min(no.0), yes.1.max(no.1))
}
