//! Reduces a condition to the parts that decided it.

mod comparison;
mod counting;
mod naming;

use std::ptr;

use tfcond_eval::Error;
use tfcond_model::{Cursor, Symbol};
use tfcond_syntax::{BinaryOp, ExprKind, FunctionCall, UnaryOp};
use tfcond_value::Value;

use self::naming::inner_values;
pub(crate) use self::naming::{TestedValue, name, tested_values};
use crate::values::state;

/// Keeps an explanation quick and readable when thousands of elements fail.
const MOST_EXPLANATIONS: usize = 200;

/// How many locals deep an explanation goes. Also ends a cycle of them.
const MOST_LOCALS: usize = 16;

/// One reason for a condition's result.
pub(crate) struct Explanation<'e> {
    /// A sentence without its full stop.
    text: String,
    /// The values that it is about.
    pub(crate) values: Vec<TestedValue<'e>>,
    /// The allowed value that the tested one is nearest to.
    pub(crate) suggestion: Option<Value>,
    /// It only says that a guard let the real test through.
    is_guard: bool,
}

/// Why `condition` is false.
pub(crate) fn causes<'e>(condition: &Cursor<'e>) -> Vec<Explanation<'e>> {
    let mut explainer = Explainer { explanations: Vec::new(), locals_entered: 0 };
    explainer.explain(condition, false);
    let mut explanations = explainer.explanations;
    if explanations.iter().any(|it| !it.is_guard) {
        explanations.retain(|it| !it.is_guard);
    }
    explanations
}

/// Its methods that return an `Option<()>` each explain one way of writing a rule, and give `None`
/// for an expression that is not written that way.
struct Explainer<'e> {
    explanations: Vec<Explanation<'e>>,
    locals_entered: usize,
}

impl<'e> Explainer<'e> {
    /// Adds why `cursor` is `truth`.
    fn explain(&mut self, cursor: &Cursor<'e>, truth: bool) {
        if self.explanations.len() >= MOST_EXPLANATIONS {
            return;
        }
        match &cursor.expr.kind {
            ExprKind::Bool(_) => {}
            ExprKind::Wrapped(inner) => self.explain(&cursor.at(inner), truth),
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                self.explain(&cursor.at(operand), !truth)
            }
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
                if truth || self.alternatives(cursor).is_none() {
                    self.explain_those_that_are([cursor.at(left), cursor.at(right)], truth);
                }
            }
            ExprKind::Binary { op, left, right } => {
                self.compare(*op, &cursor.at(left), &cursor.at(right), truth)
            }
            ExprKind::Conditional { condition, then, .. } => match cursor.taken_branch() {
                Some(branch) if matches!(branch.expr.unwrapped().kind, ExprKind::Bool(_)) => {
                    self.explain(&cursor.at(condition), ptr::eq(branch.expr, &**then))
                }
                Some(branch) => self.explain(&branch, truth),
                None => self.state_value(cursor),
            },
            ExprKind::Call(call) => {
                self.call(cursor, call, truth).unwrap_or_else(|| self.state_value(cursor))
            }
            _ => match self.enter_local(cursor) {
                Some(definition) if !matches!(definition.expr.kind, ExprKind::Bool(_)) => {
                    self.explain(&definition, truth)
                }
                _ => self.state_value(cursor),
            },
        }
    }

    fn explain_those_that_are(&mut self, parts: impl IntoIterator<Item = Cursor<'e>>, truth: bool) {
        for part in parts.into_iter().filter(|part| part.truth() == Some(truth)) {
            self.explain(&part, truth);
        }
    }

    fn call(&mut self, cursor: &Cursor<'e>, call: &'e FunctionCall, truth: bool) -> Option<()> {
        let before = self.explanations.len();
        match (call.function_name(), call.arguments.as_slice()) {
            ("alltrue" | "anytrue", [list]) => {
                let elements = self.elements(&cursor.at(list))?;
                self.explain_those_that_are(elements, truth);
            }
            ("contains", [list, wanted]) => {
                self.membership(&cursor.at(list), &cursor.at(wanted), truth)?
            }
            (function, [tested]) if is_null_test(function) => self.state_value(&cursor.at(tested)),
            ("can", [attempt]) => {
                self.caught_error(&cursor.at(attempt), &cursor.at(attempt).value().err()?)
            }
            ("try", attempts) => {
                for attempt in attempts.iter().map(|attempt| cursor.at(attempt)) {
                    match attempt.value() {
                        Err(error) => self.caught_error(&attempt, &error),
                        Ok(_) => {
                            self.explain(&attempt, truth);
                            break;
                        }
                    }
                }
            }
            _ => {}
        }
        (self.explanations.len() > before).then_some(())
    }

    /// The expression of each element of a list, where they can be told apart.
    fn elements(&mut self, list: &Cursor<'e>) -> Option<Vec<Cursor<'e>>> {
        match &list.expr.unwrapped().kind {
            ExprKind::Tuple(elements) => {
                Some(elements.iter().map(|element| list.at(element)).collect())
            }
            ExprKind::For(it) if it.key.is_none() && is_visible(&list.at(&it.collection)) => {
                Some(list.kept_iterations(it).map(|turn| turn.environment.at(&it.value)).collect())
            }
            ExprKind::Conditional { .. } => {
                self.elements(&list.at(list.expr.unwrapped()).taken_branch()?)
            }
            ExprKind::Call(call) if call.function_name() == "concat" && !call.expands_last => {
                let parts: Option<Vec<_>> =
                    call.arguments.iter().map(|part| self.elements(&list.at(part))).collect();
                Some(parts?.concat())
            }
            ExprKind::Call(call) if call.function_name() == "flatten" => {
                self.leaves(list.at(call.arguments.first()?))
            }
            _ => {
                let definition = self.enter_local(list)?;
                self.elements(&definition)
            }
        }
    }

    fn leaves(&mut self, cursor: Cursor<'e>) -> Option<Vec<Cursor<'e>>> {
        if cursor.value().ok()?.as_elements().is_none() {
            return Some(vec![cursor]);
        }
        let leaves: Option<Vec<_>> =
            self.elements(&cursor)?.into_iter().map(|part| self.leaves(part)).collect();
        Some(leaves?.concat())
    }

    /// The definition of the local that `cursor` names, unless it is secret.
    fn enter_local(&mut self, cursor: &Cursor<'e>) -> Option<Cursor<'e>> {
        let (source, steps @ [_]) = cursor.expr.unwrapped().split() else { return None };
        let ExprKind::Variable(root) = &source.kind else { return None };
        let instance = cursor.environment.frame.instance;
        let symbol = instance.module().referent(root, steps)?;
        let Symbol::Local(index) = symbol else { return None };
        self.locals_entered += 1;
        let is_shadowed = cursor.environment.binding(root).is_some();
        if self.locals_entered > MOST_LOCALS || is_shadowed || !is_visible(cursor) {
            return None;
        }
        Some(Cursor::attribute(&instance.module().locals[index], instance.frame(symbol)))
    }

    /// Says what went wrong inside a `can` or a `try`.
    fn caught_error(&mut self, attempt: &Cursor<'e>, error: &Error) {
        let mut detail = error.detail.trim_end_matches('.').to_owned();
        // The sentence starts with the call, so it need not name the function again.
        if let ExprKind::Call(call) = &attempt.expr.unwrapped().kind {
            detail = detail
                .replacen(&format!("The call to {} fails: ", call.name.text), "", 1)
                .replacen(&format!(" of {} is invalid", call.name.text), " is invalid", 1);
        }
        if let Some(first) = detail.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        self.add(format!("{} fails: {detail}", name(attempt)), tested_values(attempt));
    }

    /// Says what an expression is, and what the names in it are.
    fn state_value(&mut self, cursor: &Cursor<'e>) {
        let Ok(value) = cursor.value() else { return };
        let text = format!("{} is {}{}", name(cursor), state(&value), inner_values(&[cursor]));
        self.add(text, tested_values(cursor));
    }

    fn add(&mut self, text: String, values: Vec<TestedValue<'e>>) -> &mut Explanation<'e> {
        self.explanations.push_mut(Explanation { text, values, suggestion: None, is_guard: false })
    }
}

/// Whether even the keys and the size of a value may be shown.
fn is_visible(cursor: &Cursor) -> bool {
    cursor.visible_value().is_some()
}

fn is_null_test(function: &str) -> bool {
    function.ends_with("::null") || function.ends_with("::not_null")
}

impl Explanation<'_> {
    pub(crate) fn sentence(&self) -> String {
        match &self.suggestion {
            Some(suggestion) => format!("{}. Did you mean {}?", self.text, suggestion.display()),
            None => self.text.clone(),
        }
    }
}
