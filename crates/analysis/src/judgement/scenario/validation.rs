//! What Terraform's validation pass finds and the default scenario does not: faults in blocks that
//! have no instance, and in branches that no scenario takes.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_model::{Address, Evaluation, Location, Reader, Scenario, SharedSteps};

use super::{EXPLANATION_STEPS, Judge, ScenarioJudgement, failure};
use crate::findings::Findings;

impl Judge<'_> {
    pub(in crate::judgement) fn validate(
        &self,
        reader: &Reader,
        default: Option<&ScenarioJudgement>,
        steps: usize,
    ) -> Arc<ScenarioJudgement> {
        if self.is_cancelled() {
            return Arc::default();
        }
        let known = default.map(|it| &it.failures);
        // Most failures of the default scenario are none of this pass, and so change nothing in it.
        let fits = |earlier: &ScenarioJudgement| {
            known.is_none_or(|known| {
                earlier.left_to_default.is_subset(known) && earlier.failures.is_disjoint(known)
            })
        };
        let scenario = self.root.validation_scenario();
        self.memoize(reader, &scenario, (steps, known.is_some()), fits, || {
            self.evaluation(reader, &scenario, steps).judged(|it| self.judge_validation(it, known))
        })
    }

    /// Does the pass while `scenario` is still being judged. Mostly the two have no failure in common,
    /// and then `validate` finds it done.
    pub(in crate::judgement) fn validate_early(&self, reader: &Reader, scenario: &Scenario) {
        if scenario.is_default() {
            let steps = SharedSteps::default().left();
            self.validate(reader, Some(&ScenarioJudgement::default()), steps);
        }
    }

    /// `known` are the failures of the default scenario, if that is judged.
    fn judge_validation(
        &self,
        evaluation: &Evaluation,
        known: Option<&FxHashSet<(Location, Address)>>,
    ) -> ScenarioJudgement {
        let failing = evaluation.verdicts().into_iter().filter(|it| it.fails_validation());
        let (of_default, verdicts): (Vec<_>, Vec<_>) =
            failing.partition(|it| known.is_some_and(|known| known.contains(&failure(it))));
        let mut findings = Findings::new(self.settings, self.root);
        findings.add_scenario(evaluation, &verdicts, evaluation.faults(), None, EXPLANATION_STEPS);
        let own = evaluation.instances().filter(|it| it.is_root() || !it.is_installed());
        let own = own.map(|it| it.module());
        own.unique_by(|module| &module.dir).for_each(|module| findings.add_module(module));

        let listed = verdicts.iter().filter(|_| known.is_some());
        ScenarioJudgement {
            results: listed.clone().map(|it| self.result(it, None)).collect_vec().into(),
            failures: listed.map(failure).collect(),
            left_to_default: of_default.iter().map(failure).collect(),
            diagnostics: findings.diagnostics,
            ..Default::default()
        }
    }
}
