//! Judges a module instance, or reuses what it gave for the same arguments.

use std::sync::Arc;

use tfcond_value::{Exact, Fingerprint, Value};

use super::instance::Placement;
use super::recall::Provenance;
use super::{Instance, Outcome, Verdict};
use crate::{Address, Location, Module, RuleKind};

/// What a module instance and those that it calls gave. It outlives its evaluation.
pub struct InstanceResult {
    pub(super) module: Arc<Module>,
    verdicts: Vec<SavedVerdict>,
    outputs: Vec<Value>,
    children: Vec<Arc<InstanceResult>>,
}

pub struct SavedVerdict {
    pub address: Address,
    pub kind: RuleKind,
    pub rule: Location,
    pub outcome: Outcome,
}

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
                Some(root) if !self.is_root() && self.state.has_computed_only_variables() => {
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

    /// In this order, each is judged before anything reads its outputs.
    pub(super) fn judge_calls(self) {
        self.module().call_order.iter().for_each(|&call| self.judge_children(call));
    }

    fn judge_afresh(self) -> Arc<InstanceResult> {
        let module = self.module().clone();
        self.judge_calls();
        let mut verdicts = Vec::new();
        for verdict in self.rules().flat_map(|rule| self.all_verdicts(rule)) {
            // A failure is explained from the values of its instance, which are not kept.
            if verdict.outcome.status().is_bad() {
                self.evaluation.forbid_reuse();
            }
            verdicts.push(verdict.save());
        }
        self.evaluate_all();
        let outputs = (0..module.outputs.len()).map(|index| self.output(index)).collect();
        let children = self.all_children().map(|child| child.judge().clone()).collect();
        Arc::new(InstanceResult { module, verdicts, outputs, children })
    }

    /// Scenarios that agree on an instance's address and on all that it is given share its result.
    fn reuse(self, variables: &[Value], root: Fingerprint) -> Arc<InstanceResult> {
        let evaluation = self.evaluation;
        let Placement { module, address, doubt, is_installed, .. } = &self.state.placement;
        let variables = Fingerprint::of_all(variables.iter().map(Exact));
        let key = Fingerprint::of((root, address, doubt, is_installed, variables));
        let fits = |earlier: &Arc<InstanceResult>| Arc::ptr_eq(&earlier.module, module);
        match evaluation.reuse(key, fits, || self.judge_afresh()) {
            (result, Provenance::FromMemo) => self.adopt(result),
            (result, _) => result,
        }
    }

    /// Has `result` stand for all that this instance would compute.
    pub(super) fn adopt(self, result: Arc<InstanceResult>) -> Arc<InstanceResult> {
        self.state.is_reused.set(true);
        for (index, value) in result.outputs.iter().enumerate() {
            self.state.outputs[index].value.get_or_init(|| value.clone());
        }
        result
    }
}
