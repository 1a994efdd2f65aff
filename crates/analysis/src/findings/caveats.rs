//! Finds the facts that make a failure matter less: what it follows from, and who chose its inputs.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Address, Caveat, Code, Diagnostic, Evaluation, Input, InputSource, InstanceKey, Location, Node,
    Prediction, RuleKind, Scenario, Stage, Status, Symbol, VariableSource, Verdict,
};
use tfcond_value::{Marks, Value};

use super::influences::Influences;
use crate::Settings;

/// Tells a failure from the others of its scenario.
type Failure = (Address, Location);

pub(super) struct Caveats<'e> {
    evaluation: &'e Evaluation<'e>,
    prediction: Option<&'e Prediction<'e>>,
    /// The user named this module's folder, so the environment is meant for it.
    is_asked_for: bool,
    /// The instances of resources and outputs that fail a precondition.
    unplanned: FxHashSet<(Node<'e>, &'e InstanceKey)>,
    /// What fails whatever the workspace is called. Worked out only if some failure reads its name.
    in_any_workspace: OnceCell<FxHashSet<Failure>>,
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
            is_asked_for: settings.folders.iter().any(|it| **it == *evaluation.root.dir),
            unplanned,
            in_any_workspace: OnceCell::new(),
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
        if !is_crash && influences.inputs.is_empty() && self.fails_on_purpose(node) {
            return Some(Caveat::FailsOnPurpose);
        }
        if self.depends_on_workspace(&influences, || failure_of(verdict)) {
            return Some(Caveat::AssumedWorkspace);
        }
        // Nobody writes a validation to crash on purpose.
        if is_crash && kind == RuleKind::Validation {
            return None;
        }
        self.by_inputs(&influences, kind == RuleKind::Validation)
    }

    pub(super) fn of_fault(&self, node: Node<'e>, fault: &Diagnostic) -> Option<Caveat> {
        if !matches!(
            fault.code,
            Code::EvaluationError | Code::InvalidValue | Code::InvalidRootOutput
        ) {
            return None;
        }
        if self.prediction.is_some_and(|prediction| prediction.blocks(node)) {
            return Some(Caveat::Expected);
        }
        if fault.code == Code::InvalidRootOutput {
            return self.as_root(node);
        }
        let influences = &self.influences[&node];
        let is_stopped = |it: &Node| *it != node || self.is_unplanned(node);
        if influences.is_stopped_in_other_module
            || influences.stopped.iter().any(is_stopped)
            || invalid_source(node, influences).is_some()
        {
            return Some(Caveat::FollowsFromAnother);
        }
        if self
            .depends_on_workspace(influences, || (node.frame().address(), fault.location.clone()))
        {
            return Some(Caveat::AssumedWorkspace);
        }
        self.by_inputs(influences, false)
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

    /// Whether `node` belongs to a module that is only tested, and a test expects it to fail.
    fn fails_on_purpose(&self, node: Node) -> bool {
        let root = self.evaluation.root;
        let mut runs = root.scenarios.iter().filter_map(Scenario::run);
        self.prediction.is_none()
            && !root.is_evident
            && node.instance.is_root()
            && runs.any(|run| run.expects_failure_of(node.symbol, &root.module))
    }

    /// For an output that is wrong only in a root module.
    fn as_root(&self, output: Node) -> Option<Caveat> {
        let (root, scenario) = (self.evaluation.root, self.evaluation.scenario);
        let Symbol::Output(index) = output.symbol else { return None };
        if scenario.module.outputs[index].marks.contains(Marks::EPHEMERAL) {
            return (!root.module.is_deployable).then_some(Caveat::IsNoRoot);
        }
        let is_root = root.is_evident || self.is_asked_for || scenario.run().is_some();
        (!is_root).then_some(Caveat::MayBeNoRoot)
    }

    /// Whether nobody chose a workspace, and another one may not have the failure.
    fn depends_on_workspace(
        &self,
        influences: &Influences,
        failure: impl FnOnce() -> Failure,
    ) -> bool {
        let scenario = self.evaluation.scenario;
        let find_certain = || all_failures(&self.evaluation.in_any_workspace());
        matches!(scenario.stage, Stage::Plan)
            && scenario.workspace.is_none()
            && influences.reads_workspace
            && !self.in_any_workspace.get_or_init(find_certain).contains(&failure())
    }

    fn is_unplanned(&self, node: Node<'e>) -> bool {
        node.instance.frames(node.symbol).any(|frame| self.unplanned.contains(&(node, frame.key())))
    }

    /// For a failure that comes from inputs which nobody chose for this module.
    fn by_inputs(&self, influences: &Influences, is_validation: bool) -> Option<Caveat> {
        let root = self.evaluation.root_instance();
        if !matches!(self.evaluation.scenario.stage, Stage::Plan) || self.evaluation.root.is_evident
        {
            return None;
        }
        let (mut defaults, mut is_chosen): (Vec<&Value>, bool) = (Vec::new(), false);
        for &index in &influences.inputs {
            let variable = &root.module().variables[index];
            match root.variable_source(index) {
                VariableSource::Input(Input {
                    source: source @ (InputSource::Environment | InputSource::CliArgs),
                    ..
                }) if !self.is_asked_for => {
                    return Some(Caveat::ForeignEnvironment(source.describe(&variable.name)));
                }
                VariableSource::Default => defaults.extend(&variable.default),
                _ => is_chosen = true,
            }
        }
        let breaks_own_rule = is_validation
            && influences.inputs.len() == 1
            && !defaults.iter().all(|it| is_blank(it));
        (!is_chosen && !defaults.is_empty() && !breaks_own_rule).then_some(Caveat::OwnDefaults)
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

fn failure_of(verdict: &Verdict) -> Failure {
    (verdict.frame.address(), verdict.rule.block.location())
}

fn all_failures(evaluation: &Evaluation) -> FxHashSet<Failure> {
    let verdicts = evaluation.verdicts();
    let failed = verdicts.iter().filter(|it| it.outcome.status().is_bad()).map(failure_of);
    let faults = evaluation.faults().into_iter();
    failed.chain(faults.map(|(node, fault)| (node.frame().address(), fault.location))).collect()
}

/// Whether a default means "not set yet".
fn is_blank(value: &Value) -> bool {
    match value.pairs() {
        Some(mut parts) => parts.all(|(_, part)| value.as_entries().is_some() && is_blank(part)),
        None => value.is_null() || value.as_str() == Some(""),
    }
}
