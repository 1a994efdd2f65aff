//! String templates.

use tfcond_syntax::{Expr, TemplatePart};
use tfcond_value::{Marks, Type, Value, normalize};
use unicode_segmentation::UnicodeSegmentation;

use crate::Error;
use crate::error::FirstError;
use crate::evaluator::{Evaluator, is_opaque, require, unknown_like};

/// Terraform remembers no more than this of the start of an unknown string.
const MAX_PREFIX_BYTES: usize = 128;

impl<'e> Evaluator<'e, '_> {
    pub(crate) fn template(&mut self, parts: &'e [TemplatePart]) -> Result<Value, Error> {
        let mut error = FirstError::default();
        let mut text = String::new();
        let mut marks = Marks::empty();
        let mut unknown = None;
        for part in parts {
            let value = match part {
                TemplatePart::Text(literal) => {
                    text += if unknown.is_none() { literal } else { "" };
                    continue;
                }
                TemplatePart::Interpolation(expr) | TemplatePart::If(expr) => {
                    let value = error.recover(self.evaluate(expr));
                    self.budget.spend_on_parts(value.size());
                    marks |= if value.is_null() { Marks::empty() } else { value.marks() };
                    interpolated(value, expr).unwrap_or_else(|refusal| {
                        error.record(refusal);
                        Value::from("")
                    })
                }
                TemplatePart::For(expr) => joined(&error.recover(self.evaluate(expr))),
            };
            marks |= value.marks();
            match value.as_str() {
                _ if unknown.is_some() => {}
                Some(piece) => {
                    self.budget.spend(value.size());
                    self.budget.check_text(text.len() + piece.len());
                    text += piece;
                }
                None => unknown = Some(unknown_like(&value, Type::String).not_null()),
            }
        }
        let result = match unknown {
            Some(unknown) if error.is_set() => unknown,
            Some(unknown) => unknown.with_prefix(settled_prefix(&text)),
            None => Value::string(text),
        };
        error.finish(result.with_marks(marks))
    }
}

/// A string, or an unknown of any type: Terraform does not check those.
fn interpolated(value: Value, expr: &Expr) -> Result<Value, Error> {
    if is_opaque(&value) {
        return Ok(value);
    }
    let summary = "Invalid template interpolation value";
    require(&value, &Type::String, expr, summary, "A value in a template")
}

/// The text of a `%{ for }` directive, from the tuple of its rounds.
fn joined(rounds: &Value) -> Value {
    if !rounds.is_wholly_known() {
        let marks = if rounds.is_known() { rounds.marks() } else { Marks::empty() };
        return unknown_like(rounds, Type::String).with_marks(marks);
    }
    let text: String = rounds.values().filter_map(Value::as_str).collect();
    Value::string(text).with_marks(rounds.deep_marks())
}

/// The start of `text` that stays as it is whatever is appended: an accent, for one, would merge
/// with a last letter, but not with punctuation.
pub(crate) fn settled_prefix(text: &str) -> String {
    let text = normalize(&text[..text.floor_char_boundary(MAX_PREFIX_BYTES)]);
    let is_closed =
        |last: &str| last.len() == 1 && "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last);
    match text.grapheme_indices(true).next_back() {
        Some((start, last)) if !is_closed(last) => text[..start].to_owned(),
        _ => text.into(),
    }
}
