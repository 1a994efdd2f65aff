//! Reduces a condition to the parts that decided it.

mod comparison;
mod counting;
mod crash;
mod naming;

use tfcond_eval::Error;
use tfcond_model::{Cursor, Symbol};
use tfcond_syntax::{BinaryOp, Call, Expr, ExprKind, UnaryOp};
use tfcond_value::Value;

pub(crate) use self::crash::{eager_message, failed_guard};
pub(crate) use self::naming::{Subject, name, subjects};

/// Keeps an explanation quick and readable when thousands of elements fail.
const MOST_CAUSES: usize = 200;

/// How many locals deep an explanation goes. Also ends a cycle of them.
const MOST_LOCALS: usize = 16;

/// One reason for a condition's result.
pub(crate) struct Because<'e> {
    /// A sentence without its full stop.
    text: String,
    /// The values that it is about.
    pub(crate) subjects: Vec<Subject<'e>>,
    /// The allowed value that the subject is nearest to.
    pub(crate) suggestion: Option<Value>,
    /// It only says that a guard let the real test through.
    is_guard: bool,
}

/// Why `condition` is false.
pub(crate) fn causes<'e>(condition: &Cursor<'e>) -> Vec<Because<'e>> {
    let mut explainer = Explainer { causes: Vec::new(), locals: 0 };
    explainer.explain(condition, false);
    let mut causes = explainer.causes;
    if causes.iter().any(|cause| !cause.is_guard) {
        causes.retain(|cause| !cause.is_guard);
    }
    causes
}

struct Explainer<'e> {
    causes: Vec<Because<'e>>,
    locals: usize,
}

impl<'e> Explainer<'e> {
    /// Adds why `cursor` is `truth`.
    fn explain(&mut self, cursor: &Cursor<'e>, truth: bool) {
        if self.causes.len() >= MOST_CAUSES {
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
            ExprKind::Conditional { condition, then, otherwise } => {
                let condition = cursor.at(condition);
                let Some(holds) = condition.truth() else { return self.state(cursor) };
                match (if holds { then } else { otherwise }).unwrapped() {
                    Expr { kind: ExprKind::Bool(_), .. } => self.explain(&condition, holds),
                    branch => self.explain(&cursor.at(branch), truth),
                }
            }
            ExprKind::Call(call) => {
                self.call(cursor, call, truth).unwrap_or_else(|| self.state(cursor))
            }
            _ => match self.enter_local(cursor) {
                Some(definition) if !matches!(definition.expr.kind, ExprKind::Bool(_)) => {
                    self.explain(&definition, truth)
                }
                _ => self.state(cursor),
            },
        }
    }

    fn explain_those_that_are(&mut self, parts: impl IntoIterator<Item = Cursor<'e>>, truth: bool) {
        for part in parts.into_iter().filter(|part| part.truth() == Some(truth)) {
            self.explain(&part, truth);
        }
    }

    /// `None` for a function that there is nothing special to say about.
    fn call(&mut self, cursor: &Cursor<'e>, call: &'e Call, truth: bool) -> Option<()> {
        let before = self.causes.len();
        match (call.function_name(), call.arguments.as_slice()) {
            ("alltrue" | "anytrue", [list]) => {
                let elements = self.elements(&cursor.at(list))?;
                self.explain_those_that_are(elements, truth);
            }
            ("contains", [list, wanted]) => {
                self.membership(&cursor.at(list), &cursor.at(wanted), truth)?
            }
            (function, [tested]) if is_null_test(function) => self.state(&cursor.at(tested)),
            ("can", [attempt]) => {
                self.swallowed(&cursor.at(attempt), &cursor.at(attempt).value().err()?)
            }
            ("try", attempts) => {
                for attempt in attempts.iter().map(|attempt| cursor.at(attempt)) {
                    match attempt.value() {
                        Err(error) => self.swallowed(&attempt, &error),
                        Ok(_) => {
                            self.explain(&attempt, truth);
                            break;
                        }
                    }
                }
            }
            _ => {}
        }
        (self.causes.len() > before).then_some(())
    }

    /// The expression of each element of a list, where they can be told apart.
    fn elements(&mut self, list: &Cursor<'e>) -> Option<Vec<Cursor<'e>>> {
        match &list.expr.unwrapped().kind {
            ExprKind::Tuple(elements) => {
                Some(elements.iter().map(|element| list.at(element)).collect())
            }
            ExprKind::For(it) if it.key.is_none() && is_open(&list.at(&it.collection)) => {
                Some(list.kept_iterations(it).map(|turn| turn.environment.at(&it.value)).collect())
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.elements(&list.at(if list.at(condition).truth()? { then } else { otherwise }))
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
        self.locals += 1;
        let is_followed = self.locals <= MOST_LOCALS
            && cursor.environment.binding(root).is_none()
            && is_open(cursor);
        is_followed
            .then(|| Cursor::attribute(&instance.module().locals[index], instance.frame(symbol)))
    }

    fn swallowed(&mut self, attempt: &Cursor<'e>, error: &Error) {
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
        self.add(format!("{} fails: {detail}", name(attempt)), subjects(attempt));
    }

    /// Says what an expression is, and what the names in it are.
    fn state(&mut self, cursor: &Cursor<'e>) {
        let Ok(value) = cursor.value() else { return };
        let text = format!(
            "{} is {}{}",
            name(cursor),
            crate::values::state(&value),
            naming::inner_values(&[cursor])
        );
        self.add(text, subjects(cursor));
    }

    fn add(&mut self, text: String, subjects: Vec<Subject<'e>>) -> &mut Because<'e> {
        self.causes.push_mut(Because { text, subjects, suggestion: None, is_guard: false })
    }
}

/// Whether even the keys and the size of a value may be shown.
fn is_open(cursor: &Cursor) -> bool {
    cursor.value().is_ok_and(|value| value.marks().is_empty())
}

fn is_null_test(function: &str) -> bool {
    function.ends_with("::null") || function.ends_with("::not_null")
}

impl Because<'_> {
    pub(crate) fn sentence(&self) -> String {
        match &self.suggestion {
            Some(suggestion) => format!("{}. Did you mean {}?", self.text, suggestion.display()),
            None => self.text.clone(),
        }
    }
}
