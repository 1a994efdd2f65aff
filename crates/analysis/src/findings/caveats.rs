//! Finds the facts that make a failure matter less: what it follows from, and who chose its inputs.

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Caveat, Code, Diagnostic, Evaluation, InstanceKey, Node, Prediction, RuleKind, Status, Symbol,
    Verdict,
};
use tfcond_value::Marks;

use super::deployment::{DeploymentFacts, Trouble};
use super::influences::Influences;
use super::suppositions::Failure;
use crate::Settings;

pub(super) struct Caveats<'e> {
    evaluation: &'e Evaluation<'e>,
    prediction: Option<&'e Prediction<'e>>,
    deployment: DeploymentFacts<'e>,
    /// The instances of resources and outputs that fail a precondition.
    unplanned: FxHashSet<(Node<'e>, &'e InstanceKey)>,
    influences: FxHashMap<Node<'e>, Influences<'e>>,
}

impl<'e> Caveats<'e> {
    pub(super) fn new(
        evaluation: &'e Evaluation<'e>,
        verdicts: &'e [Verdict<'e>],
        faults: &[(Node<'e>, Diagnostic)],
        prediction: Option<&'e Prediction<'e>>,
        settings: &Settings,
    ) -> Caveats<'e> {
        let (mut invalid, mut stopped) = (FxHashSet::default(), FxHashSet::default());
        let mut unplanned = FxHashSet::default();
        let mut starts: Vec<Node> = faults.iter().map(|(node, _)| *node).collect();
        for verdict in
            verdicts.iter().filter(|it| it.outcome.status().is_bad() && it.rule.refusal.is_none())
        {
            starts.extend(verdict.direct_sources());
            match verdict.rule.kind {
                RuleKind::Validation => _ = invalid.insert(verdict.node()),
                RuleKind::Precondition => {
                    stopped.insert(verdict.node());
                    unplanned.insert((verdict.node(), verdict.frame.key()));
                }
                RuleKind::Postcondition => _ = stopped.insert(verdict.node()),
                RuleKind::Assertion => {}
            }
        }
        Caveats {
            evaluation,
            prediction,
            deployment: DeploymentFacts::new(evaluation, settings),
            unplanned,
            influences: Influences::of_all(starts, &invalid, &stopped),
        }
    }

    pub(super) fn of_verdict(&self, verdict: &Verdict<'e>) -> Option<Caveat> {
        let (node, kind) = (verdict.node(), verdict.rule.kind);
        if verdict.rule.refusal.is_some() {
            return None;
        }
        if self.prediction.is_some_and(|prediction| prediction.excuses(verdict)) {
            return Some(Caveat::Expected);
        }
        if kind == RuleKind::Postcondition && self.unplanned.contains(&(node, verdict.frame.key()))
        {
            return Some(Caveat::FollowsFromAnother);
        }
        let mut influences = Influences::default();
        for source in verdict.direct_sources() {
            influences.add(&self.influences[&source], node.instance);
        }
        let is_crash = verdict.outcome.status() == Status::Error;
        if let Some(wait) = self.by_earlier_failure(verdict, &influences) {
            return Some(if is_crash { Caveat::FollowsFromAnother } else { wait });
        }
        if !is_crash && self.fails_on_purpose(node, &influences) {
            return Some(Caveat::FailsOnPurpose);
        }
        let trouble = match (is_crash, kind) {
            (true, RuleKind::Validation) => Trouble::BrokenValidation,
            _ => Trouble::Refusal,
        };
        let caveat = self.deployment.caveat(&Failure::of_verdict(verdict), trouble, &influences);
        caveat.or_else(|| verdict.rests_on_kept_text().then_some(Caveat::MayBeRewritten))
    }

    pub(super) fn of_fault(&self, node: Node<'e>, fault: &Diagnostic) -> Option<Caveat> {
        if !matches!(
            fault.code,
            Code::EvaluationError | Code::InvalidValue | Code::InvalidRootOutput
        ) {
            return None;
        }
        if self.prediction.is_some_and(|prediction| prediction.may_miss(node, fault)) {
            return Some(Caveat::Expected);
        }
        if fault.code == Code::InvalidRootOutput {
            return self.as_root(node);
        }
        let reads_root_path =
            ["path.root", "path.cwd"].iter().any(|it| fault.location.text().contains(it));
        if reads_root_path && !self.evaluation.is_planned_alone() {
            return Some(Caveat::MayBeNoRoot);
        }
        let influences = &self.influences[&node];
        // Validation goes on to a resource's arguments, whatever its preconditions give.
        let goes_on = self.evaluation.is_validation() && matches!(node.symbol, Symbol::Resource(_));
        let is_stopped = |it: &Node| *it != node || self.is_unplanned(node) && !goes_on;
        if influences.is_stopped_in_other_module
            || influences.stopped.iter().any(is_stopped)
            || invalid_source(node, influences).is_some()
        {
            return Some(Caveat::FollowsFromAnother);
        }
        let caveat =
            self.deployment.caveat(&Failure::of_fault(node, fault), Trouble::Other, influences);
        caveat.or_else(|| node.rests_on_kept_text(fault).then_some(Caveat::MayBeRewritten))
    }

    fn by_earlier_failure(
        &self,
        verdict: &Verdict<'e>,
        influences: &Influences<'e>,
    ) -> Option<Caveat> {
        let node = verdict.node();
        if let Some(earlier) = invalid_source(node, influences) {
            let is_made_from_it =
                self.influences.get(&node).is_some_and(|it| it.invalid.contains(&earlier));
            if verdict.rule.kind != RuleKind::Validation || is_made_from_it {
                return Some(Caveat::FollowsFromAnother);
            }
            return Some(Caveat::WaitsForVariable(earlier.frame().address().to_string()));
        }
        let is_other_resource =
            |it: &&Node| **it != node && matches!(it.symbol, Symbol::Resource(_));
        let earlier = influences.stopped.iter().find(is_other_resource)?;
        Some(Caveat::WaitsForResource(node.instance.module().address(earlier.symbol)))
    }

    fn fails_on_purpose(&self, node: Node, influences: &Influences) -> bool {
        self.prediction.is_none()
            && node.instance.is_root()
            && !self.deployment.is_chosen(influences)
            && self.deployment.is_expected_by_test(node.symbol)
    }

    /// For an output that is wrong only in a root module.
    fn as_root(&self, output: Node) -> Option<Caveat> {
        let (root, scenario) = (self.evaluation.root, self.evaluation.scenario);
        let Symbol::Output(index) = output.symbol else { return None };
        if scenario.module.outputs[index].marks.contains(Marks::EPHEMERAL) {
            return (!root.module.is_deployable).then_some(Caveat::IsNoRoot);
        }
        (!self.evaluation.is_planned_alone()).then_some(Caveat::MayBeNoRoot)
    }

    fn is_unplanned(&self, node: Node<'e>) -> bool {
        node.instance.frames(node.symbol).any(|frame| self.unplanned.contains(&(node, frame.key())))
    }
}

/// An invalid variable that `node` is made from, unless its validations wait for `node`.
fn invalid_source<'e>(node: Node<'e>, influences: &Influences<'e>) -> Option<Node<'e>> {
    let waits_for_node = |it: &Node| {
        it.instance == node.instance
            && node.instance.module().dependents(node.symbol).contains(&it.symbol)
    };
    influences.invalid.iter().copied().find(|it| *it != node && !waits_for_node(it))
}
