//! Judges a module instance, or reuses what it gave for the same arguments.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_value::{Exact, Fingerprint, Value};

use super::instance::Placement;
use super::limits::Usage;
use super::{Instance, Outcome, Verdict};
use crate::{Address, Location, Module, RuleKind};

/// What a module instance and those that it calls gave. It outlives its evaluation.
#[derive(Default)]
pub struct InstanceResult {
    verdicts: Vec<SavedVerdict>,
    children: Vec<Arc<InstanceResult>>,
}

pub struct SavedVerdict {
    pub address: Address,
    pub kind: RuleKind,
    pub rule: Location,
    pub outcome: Outcome,
}

/// An instance's result in the memo, with its module and all that it leaves behind.
struct Reusable {
    module: Arc<Module>,
    result: Arc<InstanceResult>,
    outputs: Vec<Value>,
    usage: Usage,
}

/// Stands for an instance's address and all that it is given. Scenarios that agree on those share it.
#[derive(PartialEq, Eq, Hash)]
struct InstanceInputs(Fingerprint);

impl Verdict<'_> {
    pub fn save(&self) -> SavedVerdict {
        let (address, rule) = (self.frame.address(), self.rule.block.location());
        SavedVerdict { address, kind: self.rule.kind, rule, outcome: self.outcome.clone() }
    }
}

impl InstanceResult {
    /// Those of an instance come before those of the instances that it calls.
    pub fn verdicts(&self) -> impl Iterator<Item = &SavedVerdict> {
        let mut pending = vec![self];
        let results = std::iter::from_fn(move || {
            let result = pending.pop()?;
            pending.extend(result.children.iter().rev().map(|child| &**child));
            Some(result)
        });
        results.flat_map(|result| &result.verdicts)
    }
}

impl<'e> Instance<'e> {
    /// Judges every rule in and below it, and finds the faults in all else that Terraform evaluates.
    pub(super) fn judge(self) -> &'e Arc<InstanceResult> {
        self.state.result.get_or_init(|| {
            self.evaluation.stop_if_cancelled();
            let variables = (0..self.module().variables.len()).map(|index| self.variable(index));
            let variables: Vec<Value> = variables.collect();
            // What another instance has had it compute was read outside of this one's memo.
            match self.evaluation.root_fingerprint {
                Some(root) if !self.is_root() && self.state.is_untouched() => {
                    self.reuse(&variables, root)
                }
                _ => self.judge_afresh(),
            }
        })
    }

    /// Adds the verdicts in and below it that were not reused, which include all that fail.
    pub(super) fn add_fresh_verdicts(self, verdicts: &mut Vec<Verdict<'e>>) {
        let result = self.judge();
        if self.state.is_reused.get() {
            return;
        }
        let places =
            self.rules().flat_map(|rule| self.rule_frames(rule).map(move |frame| (frame, rule)));
        for ((frame, rule), saved) in places.zip(&result.verdicts) {
            verdicts.push(Verdict { frame, rule, outcome: saved.outcome.clone() });
        }
        self.all_children().for_each(|child| child.add_fresh_verdicts(verdicts));
    }

    pub(super) fn all_children(self) -> impl DoubleEndedIterator<Item = Instance<'e>> {
        (0..self.module().calls.len()).flat_map(move |call| self.children(call))
    }

    fn judge_afresh(self) -> Arc<InstanceResult> {
        // In this order, each is judged before anything reads its outputs.
        for &call in &self.module().call_order {
            self.children(call).for_each(|child| _ = child.judge());
        }
        let mut result = InstanceResult::default();
        for verdict in self.rules().flat_map(|rule| self.verdicts(rule)) {
            // A failure is explained from the values of its instance, which are not kept.
            if verdict.outcome.status().is_bad() {
                self.evaluation.forbid_reuse();
            }
            result.verdicts.push(verdict.save());
        }
        self.evaluate_all();
        result.children = self.all_children().map(|child| child.judge().clone()).collect();
        Arc::new(result)
    }

    fn reuse(self, variables: &[Value], root: Fingerprint) -> Arc<InstanceResult> {
        let evaluation = self.evaluation;
        let Placement { module, address, doubt, is_installed, .. } = &self.state.placement;
        let variables = variables.iter().map(Exact).collect_vec();
        let key = InstanceInputs(Fingerprint::of((root, address, doubt, is_installed, variables)));
        let fits = |earlier: &Option<Arc<Reusable>>| {
            earlier.as_ref().is_some_and(|it| {
                Arc::ptr_eq(&it.module, module) && evaluation.can_afford(&it.usage)
            })
        };
        let mut fresh = None;
        let reusable = evaluation.reader.memoize_if(key, fits, |_| {
            let forbidden_before = evaluation.reuses_forbidden.get();
            let (result, usage) = evaluation.measure(|| self.judge_afresh());
            fresh = Some(result.clone());
            let outputs =
                (0..self.module().outputs.len()).map(|index| self.output(index)).collect();
            let reusable = Reusable { module: module.clone(), result, outputs, usage };
            (evaluation.reuses_forbidden.get() == forbidden_before).then(|| Arc::new(reusable))
        });
        let (None, Some(reused)) = (&fresh, reusable) else { return fresh.unwrap_or_default() };
        evaluation.charge(&reused.usage);
        self.state.is_reused.set(true);
        for (slot, value) in self.state.outputs.iter().zip(&reused.outputs) {
            slot.value.get_or_init(|| value.clone());
        }
        reused.result.clone()
    }
}
