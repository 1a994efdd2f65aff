//! A test run is judged again only if an edit has done more than move it.

use std::cell::LazyCell;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Location, Module, Reader, Run, Scenario};
use tfcond_value::Fingerprint;

use super::{Judge, RuleResult, RunResult, ScenarioJudgement};

#[derive(Clone)]
struct JudgedRun {
    /// Stands for the root and the limits. `None` if judging was cut short.
    setting: Option<Fingerprint>,
    fingerprint: Fingerprint,
    module: Arc<Module>,
    run: Arc<Run>,
    judgement: Arc<ScenarioJudgement>,
}

impl Judge<'_> {
    pub(super) fn run(
        &self,
        reader: &Reader,
        scenario: &Scenario,
        run: &Arc<Run>,
        steps: usize,
    ) -> Arc<ScenarioJudgement> {
        let of_root = self.for_runs.get_or_init(|| self.root.fingerprint_for_runs());
        let setting = Fingerprint::of((of_root, steps, self.explanation_steps()));
        let fingerprint = LazyCell::new(|| run.fingerprint(scenario));
        let fits = |earlier: &JudgedRun| {
            // Diagnostics have places in other parts of the file too.
            let can_move = earlier.judgement.diagnostics.is_empty();
            earlier.setting == Some(setting)
                && Arc::ptr_eq(&earlier.module, &scenario.module)
                && (Arc::ptr_eq(&earlier.run, run)
                    || can_move && earlier.fingerprint == *fingerprint)
        };
        let judged =
            reader.memoize_if((self.root.dir.clone(), scenario.name.clone()), fits, |_| {
                self.root.note_own_sources(reader);
                let judgement = Arc::new(
                    self.evaluation(reader, scenario, steps).judged(|it| self.judge_plan(it)),
                );
                let setting = if self.is_cancelled() { None } else { Some(setting) };
                JudgedRun {
                    setting,
                    fingerprint: *fingerprint,
                    module: scenario.module.clone(),
                    run: run.clone(),
                    judgement,
                }
            });
        if Arc::ptr_eq(&judged.run, run) {
            judged.judgement
        } else {
            Arc::new(judged.moved_to(run))
        }
    }
}

impl JudgedRun {
    fn moved_to(&self, run: &Run) -> ScenarioJudgement {
        let (old, new) = (&self.run.block.site, &run.block.site);
        let moved = |location: &Location| {
            if Arc::ptr_eq(&location.file, &old.file) {
                new.locate(location.range - old.start)
            } else {
                location.clone()
            }
        };
        let ScenarioJudgement { failures, run: result, has_run_away, .. } = &*self.judgement;
        let results = self.judgement.results().iter();
        ScenarioJudgement {
            results: results
                .map(|it| RuleResult { rule: moved(&it.rule), ..it.clone() })
                .collect_vec()
                .into(),
            failures: failures.iter().map(|(rule, owner)| (moved(rule), owner.clone())).collect(),
            run: result
                .as_ref()
                .map(|it| RunResult { location: moved(&it.location), ..it.clone() }),
            has_run_away: *has_run_away,
            ..ScenarioJudgement::default()
        }
    }
}
