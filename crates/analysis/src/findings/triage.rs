//! Decides which failures deserve a diagnostic, and which only a hint.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Code, Evaluation, Fault, Input, InputSource, InstanceKey, Node, Outcome, Prediction, RuleKind,
    Severity, Stage, Status, Supply, Symbol, Verdict,
};
use tfcond_value::Value;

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

pub(super) struct Triage<'e> {
    evaluation: &'e Evaluation<'e>,
    prediction: Option<&'e Prediction>,
    /// The user named this module's folder, so the environment is meant for it.
    is_asked_for: bool,
    /// The variables that fail a validation, each with its first failure.
    invalid: FxHashMap<Node, &'e Verdict<'e>>,
    /// The resources and outputs that fail a condition.
    stopped: FxHashSet<Node>,
    /// The instances of those that fail a precondition.
    unplanned: FxHashSet<(Node, &'e InstanceKey)>,
}

impl<'e> Triage<'e> {
    pub(super) fn new(
        evaluation: &'e Evaluation<'e>,
        verdicts: &'e [Verdict<'e>],
        prediction: Option<&'e Prediction>,
        settings: &Settings,
    ) -> Triage<'e> {
        let (invalid, stopped, unplanned) = Default::default();
        let is_asked_for = settings.folders.contains(&evaluation.root.module.dir);
        let mut triage =
            Triage { evaluation, prediction, is_asked_for, invalid, stopped, unplanned };
        for verdict in
            verdicts.iter().filter(|it| it.outcome.status().is_bad() && it.rule.refusal.is_none())
        {
            match verdict.rule.kind {
                RuleKind::Validation => _ = triage.invalid.entry(verdict.node()).or_insert(verdict),
                RuleKind::Precondition => {
                    triage.stopped.insert(verdict.node());
                    triage.unplanned.insert((verdict.node(), verdict.frame.key()));
                }
                RuleKind::Postcondition => _ = triage.stopped.insert(verdict.node()),
                RuleKind::Assertion => {}
            }
        }
        triage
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
        let sources = verdict.sources();
        if let Some(earlier) = self.earlier_failure(node, &sources) {
            let has_own_value =
                kind == RuleKind::Validation && !self.evaluation.sources(node).contains(&earlier);
            let earlier =
                self.evaluation.instance(earlier.instance).frame(earlier.symbol).address();
            return match has_own_value && !is_crash {
                true => Weight::Hint(format!(
                    "Terraform gets to this rule only once {earlier} is valid."
                )),
                false => Weight::None,
            };
        }
        let is_stopped_resource = |it: &&Node| {
            **it != node
                && it.instance == node.instance
                && matches!(it.symbol, Symbol::Resource(_))
                && self.stopped.contains(it)
        };
        if let Some(earlier) = sources.iter().filter(is_stopped_resource).min() {
            let earlier = verdict.frame.instance.module().address(earlier.symbol);
            let note =
                format!("Terraform gets to this rule only once the conditions of {earlier} hold.");
            return if is_crash { Weight::None } else { Weight::Hint(note) };
        }
        match (kind, &verdict.outcome) {
            // Nobody writes a validation to crash on purpose.
            (RuleKind::Validation, Outcome::Error(_)) => Weight::Full,
            _ => self.by_inputs(&sources, kind == RuleKind::Validation),
        }
    }

    pub(super) fn fault(&self, fault: &Fault) -> Weight {
        let is_value_error =
            matches!(fault.problem.code, Code::EvaluationError | Code::InvalidValue);
        if !is_value_error {
            return Weight::Full;
        }
        let sources = self.evaluation.sources(fault.node);
        let is_blocked = self
            .prediction
            .is_some_and(|prediction| prediction.blocks(self.evaluation, fault.node));
        let is_stopped =
            |it: &Node| self.stopped.contains(it) && (*it != fault.node || self.is_unplanned(*it));
        if is_blocked
            || sources.iter().any(is_stopped)
            || self.earlier_failure(fault.node, &sources).is_some()
        {
            return Weight::None;
        }
        self.by_inputs(&sources, false)
    }

    fn is_unplanned(&self, node: Node) -> bool {
        let mut frames = self.evaluation.instance(node.instance).frames(node.symbol);
        frames.any(|frame| self.unplanned.contains(&(node, frame.key())))
    }

    /// An invalid variable among `sources`, unless it and `node` wait for each other.
    fn earlier_failure(&self, node: Node, sources: &FxHashSet<Node>) -> Option<Node> {
        const MOST_TRIED: usize = 3;
        let invalid = sources.iter().filter(|&&it| it != node && self.invalid.contains_key(&it));
        invalid
            .copied()
            .k_smallest(MOST_TRIED)
            .find(|it| !self.invalid[it].sources().contains(&node))
    }

    /// Goes easy on a failure that comes from inputs which nobody chose.
    fn by_inputs(&self, sources: &FxHashSet<Node>, is_validation: bool) -> Weight {
        let (root, scenario) = (self.evaluation.root_instance(), self.evaluation.scenario);
        if !matches!(scenario.stage, Stage::Plan) {
            return Weight::Full;
        }
        if scenario.workspace.is_none()
            && sources.iter().any(|source| source.symbol == Symbol::Workspace)
        {
            let note = "This assumes the default workspace. Set workspace in tfcond.toml to choose another.";
            return Weight::Hint(note.to_owned());
        }
        let inputs: Vec<usize> = (sources.iter())
            .filter_map(|source| match (source.instance, source.symbol) {
                (0, Symbol::Variable(index)) => Some(index),
                _ => None,
            })
            .collect();
        let defaults: Vec<&Value> = inputs
            .iter()
            .filter_map(|&index| root.module().variables[index].default.as_ref())
            .collect();
        let is_from_environment = |index: &&usize| {
            matches!(
                root.supply(**index),
                Supply::Input(Input { source: InputSource::Environment, .. })
            )
        };
        if !self.is_asked_for
            && !self.evaluation.root.is_evident
            && let Some(&index) = inputs.iter().find(is_from_environment)
        {
            let name = &root.module().variables[index].name;
            return Weight::Hint(format!(
                "TF_VAR_{name} reaches this module only if it is planned by itself."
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
