//! A validation gives the same for the same values, in every instance, scenario and snapshot.

use std::ptr;

use tfcond_eval::{Cost, cached};
use tfcond_value::{Exact, Fingerprint};

use super::Outcome;
use crate::{Frame, Instance, Rule, RuleKind, Symbol};

impl Frame<'_> {
    pub(super) fn judge_through_cache(self, rule: &Rule) -> Outcome {
        let Some(key) = self.all_that_decides(rule) else { return rule.judge(&self) };
        let (reader, budget) = (self.instance.evaluation.reader, &self.instance.evaluation.budget);
        let mut fresh = None;
        let judge = || {
            let ((outcome, cost), reads) = reader.record(|| budget.measure(|| rule.judge(&self)));
            let is_lasting = fresh.insert(outcome).is_lasting() && !reads.ask_anything();
            if !reads.is_empty() {
                reader.depend_on(&reads);
            }
            if is_lasting { fresh.clone().map(|outcome| (outcome, cost)) } else { None }
        };
        let kept: Option<(Outcome, Cost)> = cached(key, judge, |_| size_of::<Outcome>());
        match (fresh, kept) {
            (Some(outcome), _) => outcome,
            (None, Some((outcome, cost))) if budget.covers(cost) => {
                budget.pay(cost);
                outcome
            }
            (None, _) => rule.judge(&self),
        }
    }

    /// `None` unless `rule` is a validation of nothing but variables and locals.
    fn all_that_decides(self, rule: &Rule) -> Option<Fingerprint> {
        let of_rule = self.instance.fingerprint_of(rule)?;
        let value_of = |symbol: &Symbol| match *symbol {
            Symbol::Variable(index) => Some(self.variable(index)),
            Symbol::Local(index) => Some(self.instance.local(index)),
            _ => None,
        };
        let values: Vec<_> = rule.reads.iter().map(value_of).collect::<Option<_>>()?;
        Some(Fingerprint::of((of_rule, Fingerprint::of_all(values.iter().map(Exact)))))
    }
}

impl Instance<'_> {
    /// Stands for all that decides a validation's outcome, apart from the values that it reads.
    fn fingerprint_of(self, rule: &Rule) -> Option<Fingerprint> {
        let (module, root) = (self.module(), self.evaluation.root);
        let compute = || {
            // What a name or a provider's function means then depends on the rest of the module.
            let needs_module = !module.problems.is_empty() || rule.text().contains("provider::");
            // The folders decide what `path.module` and `abspath` give.
            let folders = (module.dir.as_os_str(), root.module.dir.as_os_str());
            let is_cached = rule.kind == RuleKind::Validation && !needs_module;
            is_cached.then(|| Fingerprint::of((rule.text(), folders, root.release)))
        };
        if self.is_root() {
            return compute();
        }
        let mut known = self.evaluation.rule_fingerprints.borrow_mut();
        *known.entry(ptr::from_ref(rule).addr()).or_insert_with(compute)
    }
}
