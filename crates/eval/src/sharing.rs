//! Computes a costly expression once for all the instances and rounds in which it reads the same.
//!
//! Rules such as `contains(keys(local.users), each.value.manager)` would otherwise take time in
//! the square of their input.

use std::cell::RefCell;
use std::ptr;

use rustc_hash::FxHashSet;
use tfcond_syntax::{Expr, StepKind};
use tfcond_value::{Exact, Fingerprint, Value};

use crate::access::attribute;
use crate::evaluator::Evaluator;
use crate::expression_budget::ExpressionBudget;
use crate::sections::functions_in;
use crate::{Error, Reference, Scope, references};

/// Looking for a result means going through the expression. It is worth that only if evaluating
/// takes at least these steps, and one more for every two bytes of the expression.
const FEWEST_STEPS: usize = 100;

/// The expressions that have once taken many steps, by their place in memory.
#[derive(Default)]
pub struct CostlyExpressions(RefCell<FxHashSet<usize>>);

/// Stands for `expr` and the values that it names, which with the files and the release are all
/// that its value depends on. `None` if a name in it is refused.
pub fn fingerprint(expr: &Expr, scope: &dyn Scope) -> Option<Fingerprint> {
    let values = Evaluator::new(Some(scope), &ExpressionBudget::default()).fingerprint(expr)?;
    Some(Fingerprint::of((values, functions_in(&[expr], scope))))
}

impl<'e> Evaluator<'e, '_> {
    /// What `evaluate` gives for `expr`, unless the host has that already.
    pub(crate) fn shared(
        &mut self,
        expr: &'e Expr,
        evaluate: impl Fn(&mut Self) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let (Some(CostlyExpressions(costly)), Some(scope)) = (self.costly, self.scope) else {
            return evaluate(self);
        };
        let place = ptr::from_ref(expr).addr();
        if !costly.borrow().contains(&place) {
            let before = self.budget.steps();
            let result = evaluate(self);
            if self.budget.steps() - before >= FEWEST_STEPS + usize::from(expr.range.len()) / 2 {
                costly.borrow_mut().insert(place);
            }
            return result;
        }
        let Some(fingerprint) = self.fingerprint(expr) else { return evaluate(self) };
        let mut fresh = None;
        let shared = scope.host().share(
            Fingerprint::of((place, fingerprint, self.enclosing_marks)),
            &mut || {
                let result = fresh.insert(evaluate(self)).as_ref().ok()?;
                let is_complete = self.undeclared.is_none() && self.budget.exceeded().is_none();
                is_complete.then(|| result.clone())
            },
        );
        fresh.or(shared.map(Ok)).expect("the host gives a result or has it computed")
    }

    fn fingerprint(&self, expr: &Expr) -> Option<Fingerprint> {
        let inputs: Vec<_> =
            references(expr).iter().map(|it| self.part_read_by(it)).collect::<Option<_>>()?;
        let inputs = Fingerprint::of_all(inputs.iter().map(|(part, steps)| (Exact(part), steps)));
        Some(Fingerprint::of((expr, inputs)))
    }

    /// The value that a reference starts from, narrowed by as many of its steps as are attributes
    /// that exist; and the number of those steps.
    pub(crate) fn part_read_by(&self, reference: &Reference) -> Option<(Value, usize)> {
        self.budget.spend(1);
        let Reference { root, steps, expr } = *reference;
        let (mut part, mut taken) = match self.bindings.iter().rfind(|(name, _)| *name == root) {
            Some((_, value)) => (value.clone(), 0),
            None => self.scope?.resolve(root, steps, expr.range).ok()?,
        };
        while let Some(StepKind::Attribute(name)) = steps.get(taken).map(|step| &step.kind)
            && let Some(inner) = attribute(&part, name)
        {
            (part, taken) = (inner, taken + 1);
        }
        Some((part, taken))
    }
}
