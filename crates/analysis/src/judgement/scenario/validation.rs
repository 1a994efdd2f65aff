//! What Terraform's validation pass finds and the default scenario does not: faults in blocks that
//! have no instance, and in branches that no scenario takes.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Diagnostic, Evaluation, Reader, Scenario, SharedSteps};

use super::{EXPLANATION_STEPS, FailedRule, Judge, RuleResult, ScenarioJudgement, failed_rule};
use crate::findings::Findings;

/// It depends on no scenario, so it can be made beside them.
#[derive(Default)]
struct ValidationPass {
    failures: Vec<ValidationFailure>,
    /// Those of the failures come first.
    diagnostics: Vec<Diagnostic>,
}

struct ValidationFailure {
    rule: FailedRule,
    result: RuleResult,
    diagnostics: Range<usize>,
}

impl Judge<'_> {
    /// Its verdicts are listed only as an addition to those of `default`.
    pub(in crate::judgement) fn validate(
        &self,
        reader: &Reader,
        default: Option<&ScenarioJudgement>,
        steps: usize,
    ) -> Arc<ScenarioJudgement> {
        let pass = self.validation_pass(reader, steps);
        let Some(default) = default else {
            return Arc::new(ScenarioJudgement {
                diagnostics: pass.diagnostics.clone(),
                ..Default::default()
            });
        };
        let own = pass.failures.iter().filter(|it| !default.failures.contains(&it.rule));
        let rest = pass.failures.last().map_or(0, |it| it.diagnostics.end)..pass.diagnostics.len();
        let kept = own.clone().map(|it| it.diagnostics.clone()).chain([rest]);
        Arc::new(ScenarioJudgement {
            results: own.clone().map(|it| it.result.clone()).collect_vec().into(),
            failures: own.map(|it| it.rule.clone()).collect(),
            diagnostics: kept.flat_map(|range| &pass.diagnostics[range]).cloned().collect(),
            ..Default::default()
        })
    }

    /// Does the pass while `scenario` is still being judged, so that `validate` finds it done.
    pub(in crate::judgement) fn validate_early(&self, reader: &Reader, scenario: &Scenario) {
        if scenario.is_default() {
            self.validation_pass(reader, SharedSteps::default().left());
        }
    }

    fn validation_pass(&self, reader: &Reader, steps: usize) -> Arc<ValidationPass> {
        if self.is_cancelled() {
            return Arc::default();
        }
        let scenario = self.root.validation_scenario();
        self.memoize(reader, &scenario, steps, || {
            self.evaluation(reader, &scenario, steps).judged(|it| self.judge_validation(it))
        })
    }

    fn judge_validation(&self, evaluation: &Evaluation) -> ValidationPass {
        let mut verdicts = evaluation.verdicts();
        verdicts.retain(|it| it.fails_validation());
        let mut findings = Findings::new(self.settings, self.root);
        let of_verdicts = findings.add_scenario(
            evaluation,
            &verdicts,
            evaluation.faults(),
            None,
            EXPLANATION_STEPS,
        );
        let own = evaluation.instances().filter(|it| it.is_root() || !it.is_installed());
        let own = own.map(|it| it.module());
        own.unique_by(|module| &module.dir).for_each(|module| findings.add_module(module));

        let failures =
            verdicts.iter().zip(of_verdicts).map(|(verdict, diagnostics)| ValidationFailure {
                rule: failed_rule(verdict),
                result: self.result(verdict, None),
                diagnostics,
            });
        ValidationPass { failures: failures.collect(), diagnostics: findings.diagnostics }
    }
}
