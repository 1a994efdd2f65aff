//! Defaults and the values in variable files, where references and calls are errors.

use tfcond_syntax::{Expr, ExprKind, ObjectItem};
use tfcond_value::Value;

use crate::Error;
use crate::evaluator::Evaluator;
use crate::expression_budget::ExpressionBudget;

/// An expression, and the text that its ranges count in.
#[derive(Clone, Copy)]
pub struct Spelt<'a> {
    pub expr: &'a Expr,
    pub text: &'a str,
}

pub fn evaluate_constant(expr: &Expr) -> Result<Value, Error> {
    Evaluator::new(None, &ExpressionBudget::default()).run(|it| it.evaluate(expr))
}

/// The same after an edit. Each part that is written as it was in `old` is shared with `old_value`,
/// and so keeps all that has been worked out from it.
pub fn evaluate_edited_constant(new: Spelt, old: Spelt, old_value: &Value) -> Result<Value, Error> {
    Evaluator::new(None, &ExpressionBudget::default()).run(|it| it.edited(new, old, old_value))
}

impl<'e> Evaluator<'e, '_> {
    fn edited(&mut self, new: Spelt<'e>, old: Spelt, old_value: &Value) -> Result<Value, Error> {
        // An unknown may stand for an error, which has to be found again.
        if old_value.is_wholly_known() && new.source() == old.source() {
            self.budget.spend(old_value.size());
            return Ok(old_value.clone());
        }
        match (&new.expr.kind, &old.expr.kind, old_value.as_elements(), old_value.as_entries()) {
            (ExprKind::Tuple(elements), ExprKind::Tuple(old_elements), Some(old_values), _) => {
                let is_same = |a: &Expr, b: &Expr| new.at(a).source() == old.at(b).source();
                let old_index = alignment(elements, old_elements, is_same);
                self.tuple(elements, |this, index| match old_index(index) {
                    Some(at) => this.edited(
                        new.at(&elements[index]),
                        old.at(&old_elements[at]),
                        &old_values[at],
                    ),
                    None => this.evaluate(&elements[index]),
                })
            }
            // Of two items with one key, the value of the first is lost.
            (ExprKind::Object(items), ExprKind::Object(old_items), _, Some(entries))
                if entries.len() == old_items.len() =>
            {
                let is_same = |a: &ObjectItem, b: &ObjectItem| a.key.as_text() == b.key.as_text();
                let old_index = alignment(items, old_items, is_same);
                let earlier = |index| {
                    let ObjectItem { key, value } = &old_items[old_index(index)?];
                    Some((old.at(value), entries.get(key.as_text()?)?))
                };
                self.object(items, |this, index| match earlier(index) {
                    Some((old, value)) => this.edited(new.at(&items[index].value), old, value),
                    None => this.evaluate(&items[index].value),
                })
            }
            _ => self.evaluate(new.expr),
        }
    }
}

/// For each of `new`, the index in `old` that it most likely had. Those after the first change
/// are counted from the end.
fn alignment<T>(
    new: &[T],
    old: &[T],
    is_same: impl Fn(&T, &T) -> bool,
) -> impl Fn(usize) -> Option<usize> {
    let first_change = new.iter().zip(old).take_while(|(new, old)| is_same(new, old)).count();
    move |index| {
        let is_from_end = index > first_change;
        let at = if is_from_end { (index + old.len()).checked_sub(new.len())? } else { index };
        (at < old.len()).then_some(at)
    }
}

impl<'a> Spelt<'a> {
    fn at<'p>(self, part: &'p Expr) -> Spelt<'p>
    where
        'a: 'p,
    {
        Spelt { expr: part, text: self.text }
    }

    fn source(self) -> &'a str {
        &self.text[self.expr.range]
    }
}
