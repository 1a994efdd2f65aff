//! Which rules the test runs make pass, and which they make fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Evaluation, Location, Module, Root, RuleKind, Scenario, Status};

use crate::{Analysis, Judgement};

pub struct Coverage {
    /// Every rule of the modules under test and of the local ones that they call, in the order of
    /// their places. The assertions of the tests are not among them.
    pub rules: Vec<RuleCoverage>,
}

/// A run counts once for each status that it gives an instance of the rule.
pub struct RuleCoverage {
    /// The rule's block.
    pub rule: Location,
    pub kind: RuleKind,
    /// Such as `var.name`.
    pub owner: String,
    pub passed: usize,
    /// Whether or not the run expects it.
    pub failed: usize,
    /// The verdict is unknown, or the condition cannot be evaluated.
    pub unknown: usize,
}

impl RuleCoverage {
    /// Such as `validation of var.name`.
    pub fn name(&self) -> String {
        format!("{} of {}", self.kind.name(), self.owner)
    }

    /// Zero if no run gets to it.
    pub fn hits(&self) -> usize {
        self.passed + self.failed + self.unknown
    }
}

impl Analysis {
    pub fn coverage(&self, judgements: &[Arc<Judgement>]) -> Coverage {
        let modules = judgements.iter().flat_map(|it| self.modules_under_test(&it.loaded));
        let mut rules = BTreeMap::new();
        for module in modules.unique_by(|it| it.dir.clone()) {
            for rule in &module.rules {
                let (place, owner) =
                    (rule.block.location().in_real_file(), module.address(rule.owner));
                let uncovered = RuleCoverage {
                    rule: place.clone(),
                    kind: rule.kind,
                    owner,
                    passed: 0,
                    failed: 0,
                    unknown: 0,
                };
                rules.insert(place, uncovered);
            }
        }
        let runs = judgements.iter().flat_map(|it| it.judged_runs());
        for (_, verdicts, _) in runs.filter(|(run, ..)| !run.is_skipped) {
            let reached = verdicts.iter().filter(|it| it.is_reached);
            for (place, status) in reached.map(|it| (&it.rule, it.status)).unique() {
                let Some(rule) = rules.get_mut(place) else { continue };
                match status {
                    Status::Pass => rule.passed += 1,
                    Status::Fail => rule.failed += 1,
                    Status::Unknown | Status::Error => rule.unknown += 1,
                }
            }
        }
        Coverage { rules: rules.into_values().collect() }
    }

    fn modules_under_test(&self, root: &Root) -> Vec<Arc<Module>> {
        let reader = self.snapshot.reader();
        let runs = root.scenarios.iter().filter(|it| it.run().is_some());
        let tested = runs.map(|run| &run.module).collect_vec();
        if tested.is_empty() {
            return Vec::new();
        }
        let mut modules = Vec::new();
        for module in [&root.module].into_iter().chain(tested).unique_by(|it| &it.dir) {
            // The validation pass enters a call even if no run gives it an instance.
            let scenario = Scenario { module: module.clone(), ..root.validation_scenario() };
            let evaluation = Evaluation::new(&reader, root, &scenario);
            let own = evaluation.instances().filter(|it| !it.is_installed());
            modules.extend(own.map(|it| it.module().clone()));
        }
        modules
    }
}
