//! Evaluates a rule's condition and message, as Terraform does.

use tfcond_eval::{Error, Scope, evaluate};
use tfcond_syntax::{Expr, ExprKind, TemplatePart};
use tfcond_value::{Cause, Data, Marks, Reason, Type, Value, convert};

use crate::{Outcome, Rule, RuleKind};

impl Rule {
    /// What the rule gives when its names have the values of `scope`.
    pub fn judge(&self, scope: &dyn Scope) -> Outcome {
        self.try_judge(scope).unwrap_or_else(Outcome::Error)
    }

    fn try_judge(&self, scope: &dyn Scope) -> Result<Outcome, Error> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone());
        }
        let Some(condition) = self.condition() else {
            return Ok(Outcome::Unknown(Reason::new(Cause::Mistake, "it has no condition")));
        };
        let result = evaluate(condition, scope)?;
        // Terraform evaluates the message even when the condition holds.
        let message = self.message().map(|expr| evaluate(expr, scope)).transpose()?;

        let holds = convert(&result, &Type::Bool);
        let mut outcome = match holds.as_ref().unwrap_or(&result).data() {
            Data::Unknown(unknown) => Outcome::Unknown(unknown.reason.clone()),
            Data::Bool(true) => Outcome::Pass,
            Data::Bool(false) => Outcome::Fail(String::new()),
            _ => return Err(not_a_bool(condition, &result)),
        };
        let Some((expr, value)) = self.message().zip(message) else { return Ok(outcome) };
        if let Outcome::Fail(message) = &mut outcome {
            let text = self.as_message(expr, &value)?;
            let text = shown(&text).map_or_else(|gap| with_gaps(expr, scope, gap), str::to_owned);
            *message = text.trim().to_owned();
        } else if self.kind != RuleKind::Validation {
            // Only a validation gets away with a message of the wrong kind for as long as it holds.
            self.as_message(expr, &value)?;
        }
        Ok(outcome)
    }

    fn as_message(&self, expr: &Expr, value: &Value) -> Result<Value, Error> {
        let is_validation = self.kind == RuleKind::Validation;
        let text = match convert(value, &Type::String) {
            Ok(text) if is_validation || !text.is_null() => text,
            _ => {
                let detail = format!("It must be a string, but it is {}.", value.describe());
                return Err(Error::new(expr.range, "Invalid error message", detail));
            }
        };
        if !is_validation || !text.marks().is_secret_to_terraform() || !text.is_known() {
            return Ok(text);
        }
        let is_sensitive = text.marks().contains(Marks::SENSITIVE);
        let (kind, way_out) = if is_sensitive {
            ("sensitive", "nonsensitive")
        } else {
            ("ephemeral", "ephemeralasnull")
        };
        let detail = format!(
            "The condition is false, but Terraform will not show this message. Leave the value out \
            of it, or pass what is safe to show through {way_out}()."
        );
        Err(Error::new(expr.range, format!("Error message refers to {kind} values"), detail))
    }
}

fn not_a_bool(condition: &Expr, result: &Value) -> Error {
    let hint = if result.as_elements().is_some() {
        " To require it of every element, wrap it in alltrue()."
    } else {
        ""
    };
    let detail =
        format!("A condition must be true or false, but this is {}.{hint}", result.describe());
    Error::new(condition.range, "Invalid condition result", detail)
}

/// The text of a string, or what to show in its place.
fn shown(text: &Value) -> Result<&str, &'static str> {
    match text.as_str() {
        _ if !text.marks().is_empty() => Err("(sensitive value)"),
        Some(text) => Ok(text),
        None if text.is_null() => Ok(""),
        None => Err("(unknown)"),
    }
}

/// A message of which only some parts can be shown.
fn with_gaps(message: &Expr, scope: &dyn Scope, gap: &str) -> String {
    let ExprKind::Template(parts) = &message.kind else { return gap.to_owned() };
    let part = |part: &TemplatePart| match part {
        TemplatePart::Text(text) => text.to_string(),
        TemplatePart::Interpolation(expr) | TemplatePart::If(expr) | TemplatePart::For(expr) => {
            let text =
                evaluate(expr, scope).ok().and_then(|value| convert(&value, &Type::String).ok());
            text.as_ref().map_or(gap, |text| shown(text).unwrap_or_else(|gap| gap)).to_owned()
        }
    };
    parts.iter().map(part).collect()
}
