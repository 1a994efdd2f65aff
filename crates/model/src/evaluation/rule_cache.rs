//! A validation gives the same for the same values, in every instance, scenario and snapshot.

use tfcond_eval::{Cost, cached};
use tfcond_value::{Exact, Fingerprint};

use super::Outcome;
use crate::{Frame, Rule, RuleKind, Symbol};

impl Frame<'_> {
    pub(super) fn judge_through_cache(self, rule: &Rule) -> Outcome {
        let Some(key) = self.all_that_decides(rule) else { return rule.judge(&self) };
        let (reader, budget) = (self.instance.evaluation.reader, &self.instance.evaluation.budget);
        let mut fresh = None;
        let judge = || {
            let ((outcome, cost), reads) = reader.record(|| budget.measure(|| rule.judge(&self)));
            let is_lasting = match fresh.insert(outcome) {
                Outcome::Pass => true,
                Outcome::Unknown(reason) => !reason.is_limit(),
                Outcome::Fail(_) | Outcome::Error(_) => false,
            };
            if !reads.is_empty() {
                reader.depend_on(&reads);
                return None;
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
        let (module, root) = (self.instance.module(), self.instance.evaluation.root);
        // What a name or a provider's function means then depends on the rest of the module.
        let needs_module = !module.problems.is_empty() || rule.text().contains("provider::");
        if rule.kind != RuleKind::Validation || needs_module {
            return None;
        }
        let value_of = |symbol: &Symbol| match *symbol {
            Symbol::Variable(index) => Some(self.variable(index)),
            Symbol::Local(index) => Some(self.instance.local(index)),
            _ => None,
        };
        let values: Vec<_> = rule.reads.iter().map(value_of).collect::<Option<_>>()?;
        let values = Fingerprint::of_all(values.iter().map(Exact));
        // The folders decide what `path.module` and `abspath` give.
        let folders = (module.dir.as_os_str(), root.module.dir.as_os_str());
        Some(Fingerprint::of((rule.text(), values, folders, root.release)))
    }
}
