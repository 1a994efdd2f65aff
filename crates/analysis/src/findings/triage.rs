//! Decides which failures deserve a diagnostic, and which only a hint.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Code, Evaluation, Fault, Input, InputSource, InstanceKey, Location, Node, Outcome, Prediction,
    RuleKind, Scenario, Severity, Stage, Status, Supply, Symbol, Verdict,
};
use tfcond_value::{Marks, Value};

use super::influences::Influences;
use crate::{Diagnostic, Settings};

#[derive(Clone, PartialEq)]
pub(super) enum Weight {
    Full,
    /// A hint, since it comes from defaults that a caller is meant to replace.
    Defaults,
    /// With the reason for going easy on it.
    Hint(String),
    None,
}

/// Tells a failure from the others of its scenario: by its instance, and its place.
#[derive(PartialEq, Eq, Hash)]
struct Failure(String, Location);

pub(super) struct Triage<'e> {
    evaluation: &'e Evaluation<'e>,
    prediction: Option<&'e Prediction>,
    /// The user named this module's folder, so the environment is meant for it.
    is_asked_for: bool,
    /// The instances of resources and outputs that fail a precondition.
    unplanned: FxHashSet<(Node, &'e InstanceKey)>,
    /// What fails whatever the workspace is called. Worked out only if some failure reads its name.
    in_any_workspace: OnceCell<FxHashSet<Failure>>,
    influences: FxHashMap<Node, Influences>,
}

impl<'e> Triage<'e> {
    pub(super) fn new(
        evaluation: &'e Evaluation<'e>,
        verdicts: &'e [Verdict<'e>],
        faults: &[Fault],
        prediction: Option<&'e Prediction>,
        settings: &Settings,
    ) -> Triage<'e> {
        let (mut invalid, mut stopped) = (FxHashSet::default(), FxHashSet::default());
        let mut unplanned = FxHashSet::default();
        let mut starts: Vec<Node> = faults.iter().map(|fault| fault.node).collect();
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
        let influences = Influences::of_all(
            evaluation,
            starts,
            |it| invalid.contains(&it),
            |it| stopped.contains(&it),
        );
        Triage {
            evaluation,
            prediction,
            is_asked_for: settings.folders.contains(&evaluation.root.module.dir),
            unplanned,
            in_any_workspace: OnceCell::new(),
            influences,
        }
    }

    pub(super) fn verdict(&self, verdict: &Verdict) -> Weight {
        let (node, kind) = (verdict.node(), verdict.rule.kind);
        let is_crash = verdict.outcome.status() == Status::Error;
        if verdict.rule.refusal.is_some() {
            return Weight::Full;
        }
        if self.prediction.is_some_and(|prediction| prediction.excuses(verdict))
            || kind == RuleKind::Postcondition
                && self.unplanned.contains(&(node, verdict.frame.key()))
        {
            return Weight::None;
        }
        let mut influences = Influences::default();
        for source in verdict.direct_sources() {
            influences.add(&self.influences[&source], node.instance);
        }
        if let Some(earlier) = self.earlier_failure(node, &influences) {
            let has_own_value = kind == RuleKind::Validation
                && self.influences.get(&node).is_none_or(|it| !it.invalid.contains(&earlier));
            let earlier =
                self.evaluation.instance(earlier.instance).frame(earlier.symbol).address();
            return match has_own_value && !is_crash {
                true => Weight::Hint(format!(
                    "Terraform gets to this rule only once {earlier} is valid."
                )),
                false => Weight::None,
            };
        }
        let is_other_resource =
            |it: &&Node| **it != node && matches!(it.symbol, Symbol::Resource(_));
        if let Some(earlier) = influences.stopped.iter().find(is_other_resource) {
            let earlier = verdict.frame.instance.module().address(earlier.symbol);
            let note =
                format!("Terraform gets to this rule only once the conditions of {earlier} hold.");
            return if is_crash { Weight::None } else { Weight::Hint(note) };
        }
        if !is_crash && influences.inputs.is_empty() && self.fails_on_purpose(node) {
            return Weight::Hint("No input changes this, and a test expects it.".to_owned());
        }
        match (kind, &verdict.outcome) {
            // Nobody writes a validation to crash on purpose.
            (RuleKind::Validation, Outcome::Error(_)) => self
                .by_workspace(&influences, || Failure::of_verdict(verdict))
                .unwrap_or(Weight::Full),
            _ => self
                .by_workspace(&influences, || Failure::of_verdict(verdict))
                .unwrap_or_else(|| self.by_inputs(&influences, kind == RuleKind::Validation)),
        }
    }

    /// Whether `node` belongs to a module that is only tested, and a test expects it to fail.
    fn fails_on_purpose(&self, node: Node) -> bool {
        let root = self.evaluation.root;
        let mut runs = root.scenarios.iter().filter_map(Scenario::run);
        self.prediction.is_none()
            && !root.is_evident
            && node.instance == 0
            && runs.any(|run| run.expects_failure_of(node.symbol, &root.module))
    }

    pub(super) fn fault(&self, fault: &Fault) -> Weight {
        if fault.problem.code == Code::InvalidRootOutput {
            return self.as_root(fault);
        }
        let is_value_error =
            matches!(fault.problem.code, Code::EvaluationError | Code::InvalidValue);
        if !is_value_error {
            return Weight::Full;
        }
        let influences = &self.influences[&fault.node];
        let is_blocked = self
            .prediction
            .is_some_and(|prediction| prediction.blocks(self.evaluation, fault.node));
        let is_stopped = |it: &Node| *it != fault.node || self.is_unplanned(*it);
        if is_blocked
            || influences.is_stopped_in_other_module
            || influences.stopped.iter().any(is_stopped)
            || self.earlier_failure(fault.node, influences).is_some()
        {
            return Weight::None;
        }
        self.by_workspace(influences, || Failure::of_fault(self.evaluation, fault))
            .unwrap_or_else(|| self.by_inputs(influences, false))
    }

    /// Goes easy on what is wrong only in a root module, if this may be no root.
    fn as_root(&self, fault: &Fault) -> Weight {
        let (root, scenario) = (self.evaluation.root, self.evaluation.scenario);
        // Whoever declares an output ephemeral means the module to be called.
        let is_ephemeral = matches!(fault.node.symbol, Symbol::Output(index)
            if scenario.module.outputs[index].marks.contains(Marks::EPHEMERAL));
        let is_root = match is_ephemeral {
            true => root.module.is_deployable,
            false => root.is_evident || self.is_asked_for || scenario.run().is_some(),
        };
        if self.prediction.is_some_and(|it| it.blocks(self.evaluation, fault.node))
            || is_ephemeral && !is_root
        {
            return Weight::None;
        }
        match is_root {
            true => Weight::Full,
            false => {
                Weight::Hint("This matters only if the module is planned by itself.".to_owned())
            }
        }
    }

    /// Goes easy on a failure that another workspace may not have, if nobody chose one.
    fn by_workspace(
        &self,
        influences: &Influences,
        failure: impl FnOnce() -> Failure,
    ) -> Option<Weight> {
        let scenario = self.evaluation.scenario;
        let is_assumed = matches!(scenario.stage, Stage::Plan) && scenario.workspace.is_none();
        if !is_assumed || !influences.reads_workspace {
            return None;
        }
        let certain =
            self.in_any_workspace.get_or_init(|| Failure::all(&self.evaluation.in_any_workspace()));
        if certain.contains(&failure()) {
            return None;
        }
        let note =
            "This assumes the default workspace. Set workspace in tfcond.toml to choose another.";
        Some(Weight::Hint(note.to_owned()))
    }

    fn is_unplanned(&self, node: Node) -> bool {
        let mut frames = self.evaluation.instance(node.instance).frames(node.symbol);
        frames.any(|frame| self.unplanned.contains(&(node, frame.key())))
    }

    /// An invalid variable that `node` is made from, unless its validations wait for `node`.
    fn earlier_failure(&self, node: Node, influences: &Influences) -> Option<Node> {
        let module = self.evaluation.instance(node.instance).module();
        let waits = |it: &Node| {
            it.instance == node.instance && module.dependents(node.symbol).contains(&it.symbol)
        };
        influences.invalid.iter().copied().find(|it| *it != node && !waits(it))
    }

    /// Goes easy on a failure that comes from inputs which nobody chose.
    fn by_inputs(&self, influences: &Influences, is_validation: bool) -> Weight {
        let (root, scenario) = (self.evaluation.root_instance(), self.evaluation.scenario);
        if !matches!(scenario.stage, Stage::Plan) {
            return Weight::Full;
        }
        let inputs = &influences.inputs;
        let defaults: Vec<&Value> = inputs
            .iter()
            .filter_map(|&index| root.module().variables[index].default.as_ref())
            .collect();
        let from_environment = |&index: &usize| match root.supply(index) {
            Supply::Input(Input {
                source: source @ (InputSource::Environment | InputSource::CliArgs),
                ..
            }) => Some(source.describe(&root.module().variables[index].name)),
            _ => None,
        };
        if !self.is_asked_for
            && !self.evaluation.root.is_evident
            && let Some(name) = inputs.iter().find_map(from_environment)
        {
            return Weight::Hint(format!(
                "{name} reaches this module only if it is planned by itself."
            ));
        }
        let is_chosen = self.evaluation.root.is_evident
            || inputs.iter().any(|&index| !matches!(root.supply(index), Supply::Default));
        let breaks_own_rule = is_validation
            && inputs.len() == 1
            && !defaults.iter().all(|default| is_placeholder(default));
        if is_chosen || defaults.is_empty() || breaks_own_rule {
            return Weight::Full;
        }
        Weight::Defaults
    }
}

impl Failure {
    fn all(evaluation: &Evaluation) -> FxHashSet<Failure> {
        let verdicts = evaluation.verdicts();
        let failed =
            verdicts.iter().filter(|it| it.outcome.status().is_bad()).map(Failure::of_verdict);
        failed
            .chain(evaluation.faults().iter().map(|it| Failure::of_fault(evaluation, it)))
            .collect()
    }

    fn of_verdict(verdict: &Verdict) -> Failure {
        Failure(verdict.frame.address().to_string(), verdict.rule.block.location())
    }

    fn of_fault(evaluation: &Evaluation, fault: &Fault) -> Failure {
        let frame = evaluation.instance(fault.node.instance).frame(fault.node.symbol);
        Failure(frame.address().to_string(), fault.problem.location.clone())
    }
}

fn is_placeholder(value: &Value) -> bool {
    match value.pairs() {
        Some(mut parts) => {
            parts.all(|(_, part)| value.as_entries().is_some() && is_placeholder(part))
        }
        None => value.is_null() || value.as_str() == Some(""),
    }
}

impl Weight {
    pub(super) fn apply(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.add_line(match self {
            Weight::Defaults => {
                "This is with the module's own defaults, which a caller can replace."
            }
            Weight::Hint(note) => note,
            Weight::Full | Weight::None => return diagnostic,
        });
        diagnostic.severity = Severity::Hint;
        diagnostic
    }
}
