//! Decides which failures deserve a diagnostic, and which only a hint.

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Code, Evaluation, Fault, Node, Outcome, Prediction, RuleKind, Severity, Stage, Status, Supply,
    Symbol, Verdict,
};
use tfcond_value::Value;

use crate::Diagnostic;

#[derive(PartialEq)]
pub(super) enum Weight {
    Full,
    /// With the reason for going easy on it.
    Hint(String),
    None,
}

pub(super) struct Triage<'e> {
    evaluation: &'e Evaluation<'e>,
    prediction: Option<&'e Prediction>,
    /// The variables that fail a validation, each with what the failing rules read.
    invalid: FxHashMap<Node, FxHashSet<Node>>,
    /// The resources and outputs that fail a precondition.
    stopped: FxHashSet<Node>,
}

impl<'e> Triage<'e> {
    pub(super) fn new(
        evaluation: &'e Evaluation<'e>,
        verdicts: &[Verdict],
        prediction: Option<&'e Prediction>,
    ) -> Triage<'e> {
        let mut triage = Triage {
            evaluation,
            prediction,
            invalid: FxHashMap::default(),
            stopped: FxHashSet::default(),
        };
        for verdict in
            verdicts.iter().filter(|it| it.outcome.status().is_bad() && it.rule.refusal.is_none())
        {
            match verdict.rule.kind {
                RuleKind::Validation => {
                    triage.invalid.entry(verdict.node()).or_default().extend(verdict.sources())
                }
                RuleKind::Precondition => _ = triage.stopped.insert(verdict.node()),
                RuleKind::Postcondition | RuleKind::Assertion => {}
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
            || is_crash && kind == RuleKind::Postcondition && self.stopped.contains(&node)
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
        if is_blocked
            || !self.stopped.is_disjoint(&sources)
            || self.earlier_failure(fault.node, &sources).is_some()
        {
            return Weight::None;
        }
        self.by_inputs(&sources, false)
    }

    /// An invalid variable among `sources`, unless it and `node` wait for each other.
    fn earlier_failure(&self, node: Node, sources: &FxHashSet<Node>) -> Option<Node> {
        let is_earlier =
            |source: &Node| self.invalid.get(source).is_some_and(|reads| !reads.contains(&node));
        sources.iter().copied().filter(|&source| source != node).filter(is_earlier).min()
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
        let is_chosen = self.evaluation.root.is_evident
            || inputs.iter().any(|&index| !matches!(root.supply(index), Supply::Default));
        let breaks_own_rule = is_validation
            && inputs.len() == 1
            && !defaults.iter().all(|default| is_placeholder(default));
        if is_chosen || defaults.is_empty() || breaks_own_rule {
            return Weight::Full;
        }
        Weight::Hint(
            "This is with the module's own defaults, which a caller can replace.".to_owned(),
        )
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
        if let Weight::Hint(note) = self {
            diagnostic.severity = Severity::Hint;
            diagnostic.add_line(note);
        }
        diagnostic
    }
}
