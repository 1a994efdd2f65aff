//! Parts of a rule that cannot do what they were written for.

use smol_str::SmolStr;
use tfcond_model::wording::excerpt;
use tfcond_model::{Fix, Location};
use tfcond_syntax::{Expr, ExprKind, TextRange};

use super::{Domain, Inferrer};
use crate::context::tested_for_null;

pub(crate) struct Mistake {
    pub(crate) location: Location,
    /// What the part does.
    pub(crate) summary: String,
    /// Why, and what to change.
    pub(crate) explanation: String,
    pub(crate) fix: Option<Fix>,
    pub(crate) harm: Harm,
    /// The inputs for which its result is the same, which may be why that of the whole rule is.
    pub(crate) constant_for: Option<Domain>,
    /// The variable or attribute that a witness has to leave out.
    pub(crate) left_out: Option<SmolStr>,
}

/// When a mistake matters in a rule whose other parts work. Many are only redundant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Harm {
    Never,
    /// If it decides a test. The walk then changes this to `Always`.
    IfItDecides,
    /// If the fix changes the verdict on some input.
    IfFixMatters,
    /// If the fix refuses some input that passes now.
    IfItAccepts,
    /// If some input is refused only because the part always gives this.
    IfItRefuses(bool),
    Always,
}

impl Mistake {
    pub(crate) fn new(
        location: Location,
        summary: impl Into<String>,
        explanation: impl Into<String>,
    ) -> Mistake {
        let (summary, explanation) = (summary.into(), explanation.into());
        let constant_for = Some(Domain::FullInputs);
        Mistake {
            location,
            summary,
            explanation,
            fix: None,
            harm: Harm::Always,
            constant_for,
            left_out: None,
        }
    }

    pub(crate) fn may_matter(&self) -> bool {
        !matches!(self.harm, Harm::Never | Harm::IfItDecides)
    }

    /// It matters only if `fix` changes a verdict.
    pub(crate) fn mended_by(self, fix: Fix) -> Mistake {
        Mistake { fix: Some(fix), harm: Harm::IfFixMatters, ..self }
    }
}

impl Inferrer<'_, '_> {
    pub(super) fn note(&mut self, mistake: Mistake) {
        if self.is_in_rule {
            self.mistakes.push(mistake);
        }
    }

    /// The test at `range` has only constant operands.
    pub(super) fn note_decided(&mut self, range: TextRange) {
        let test = self.locate(range).range;
        for mistake in &mut self.mistakes {
            if mistake.harm == Harm::IfItDecides && test.contains_range(mistake.location.range) {
                mistake.harm = Harm::Always;
            }
        }
    }

    /// An error that every input raises. Unless it is caught, it is reported as a crash.
    pub(super) fn note_error(&mut self, range: TextRange, summary: String, explanation: String) {
        let harm = if self.is_caught { Harm::Always } else { Harm::Never };
        self.note(Mistake { harm, ..Mistake::new(self.locate(range), summary, explanation) });
    }

    /// A fix that writes `text` at `range`.
    pub(super) fn change(&self, range: TextRange, text: String) -> Fix {
        let title = format!("Change to {}", excerpt(&text));
        Fix { title, ..Fix::correction(self.locate(range), text) }
    }

    /// `text`, in the parentheses that an operator needs to take the place of `expr`.
    pub(super) fn operand_for(&self, expr: &Expr, text: &str) -> String {
        let is_whole = self.slice.rule.condition().is_some_and(|it| it.range == expr.range);
        if is_whole && !text.contains('\n') { text.to_owned() } else { format!("({text})") }
    }

    /// A constant test of what the condition goes on to read is only a needless guard.
    pub(super) fn harm_unless_guard(&self, operand: &Expr) -> Harm {
        if self.is_read_elsewhere(operand) { Harm::Never } else { Harm::Always }
    }

    pub(super) fn tests_attribute_for_null(&self, object: &Expr) -> bool {
        let Some(condition) = self.slice.rule.condition().filter(|_| self.is_in_rule) else {
            return false;
        };
        let start = format!("{}.", self.text(object.range));
        let mut tested = condition.descendants().into_iter().filter_map(tested_for_null);
        tested.any(|it| self.text(it.range).starts_with(&start))
    }

    /// Whether the condition reads `operand` or a part of it again, other than to test it for null.
    pub(super) fn is_read_elsewhere(&self, operand: &Expr) -> bool {
        let Some(condition) = self.slice.rule.condition().filter(|_| self.is_in_rule) else {
            return false;
        };
        let parts = condition.descendants();
        let tested: Vec<_> = parts.iter().filter_map(|it| tested_for_null(it)).collect();
        let path = match &operand.kind {
            ExprKind::Call(call) if call.function_name() == "try" => call.arguments.first(),
            _ => None,
        };
        let text = self.text(path.unwrap_or(operand).range);
        parts.iter().any(|part| {
            let rest = self.text(part.range).strip_prefix(text);
            let is_same = rest == Some("") && tested.iter().all(|it| it.range != part.range);
            let is_inside = rest.is_some_and(|it| it.starts_with(['.', '[']));
            !operand.range.contains_range(part.range) && (is_same || is_inside)
        })
    }
}
