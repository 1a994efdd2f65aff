//! The verdict of one rule for one instance.

mod samples;
mod stops;

use tfcond_eval::{Error, evaluate, references};
use tfcond_value::{Cause, Reason};

pub(super) use self::samples::SampleOutcomes;
pub(crate) use self::stops::Reach;
pub(super) use self::stops::Stops;
use super::{Frame, Instance, Node};
use crate::{Environment, Rule, Symbol};

pub struct Verdict<'e> {
    pub frame: Frame<'e>,
    pub rule: &'e Rule,
    pub outcome: Outcome,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Pass,
    /// With the rule's message.
    Fail(String),
    Unknown(Reason),
    Error(Error),
}

/// Ordered from the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Error,
    Fail,
    Unknown,
    Pass,
}

impl<'e> Instance<'e> {
    /// The module's rules and, at the root of a test, the run's assertions.
    pub fn rules(self) -> impl Iterator<Item = &'e Rule> {
        let run = self.evaluation.scenario.run().filter(|_| self.is_root());
        self.module().rules.iter().chain(run.into_iter().flat_map(|run| run.assertions.iter()))
    }

    pub(super) fn rule_frames(self, rule: &'e Rule) -> impl Iterator<Item = Frame<'e>> {
        self.frames(rule.owner).map(|frame| Frame { rule: Some(rule.kind), ..frame })
    }

    /// One verdict for each instance of the rule's owner.
    pub fn verdicts(self, rule: &'e Rule) -> impl Iterator<Item = Verdict<'e>> {
        self.rule_frames(rule).map(move |frame| frame.verdict(rule))
    }
}

impl<'e> Frame<'e> {
    pub(super) fn verdict(self, rule: &'e Rule) -> Verdict<'e> {
        let (outcome, evaluation) = (self.outcome_of(rule), self.instance.evaluation);
        if let Outcome::Fail(message) = &outcome {
            evaluation.budget.spend(message.len() / 4);
        }
        if let Outcome::Unknown(reason) = &outcome {
            let node = self.instance.node(rule.owner);
            evaluation.note_limit(node, reason, || rule.condition_location());
        }
        Verdict { frame: self, rule, outcome }
    }

    fn outcome_of(self, rule: &Rule) -> Outcome {
        if let Some(refusal) = &rule.refusal {
            return Outcome::Error(refusal.clone());
        }
        if self.instance.evaluation.is_validation()
            && let Some(mistake) = rule.expressions().find_map(|it| self.schema_mistake_in(it))
        {
            return Outcome::Error(mistake);
        }
        if rule.owner == Symbol::Run
            && let Some(reason) = self.instance.obstacle_to(rule)
        {
            return Outcome::Unknown(reason);
        }
        let mut outcome = self.judge_through_cache(rule);
        if matches!(&outcome, Outcome::Unknown(reason) if !reason.is_inherent()) {
            outcome = self.outcome_in_samples(rule).unwrap_or(outcome);
        }
        match self.doubt() {
            Some(doubt) if outcome.status().is_bad() => {
                let is_gap = !doubt.is_inherent() && !doubt.is_shortfall();
                let cause = if is_gap { doubt.cause } else { Cause::Undetermined };
                let text = format!("it fails only if this instance exists, and {doubt}");
                Outcome::Unknown(Reason::new(cause, text))
            }
            _ => outcome,
        }
    }
}

impl<'e> Verdict<'e> {
    /// Whether the validation pass refuses this. It judges no condition of a resource or check.
    pub fn fails_validation(&self) -> bool {
        match self.outcome {
            Outcome::Fail(_) => matches!(self.rule.owner, Symbol::Variable(_) | Symbol::Output(_)),
            Outcome::Error(_) => true,
            Outcome::Pass | Outcome::Unknown(_) => false,
        }
    }

    /// A plan fails an assertion that it cannot decide, and leaves any other such rule for the apply.
    pub(crate) fn status_in_terraform(&self) -> Status {
        match self.rule.owner {
            _ if !self.waits_for_apply() => self.outcome.status(),
            Symbol::Run | Symbol::Check(_) => Status::Fail,
            _ => Status::Pass,
        }
    }

    /// Whether Terraform's plan cannot know the verdict either. An unknown has only one reason, so
    /// this also makes sure that nothing else in the condition is unknown to us alone.
    fn waits_for_apply(&self) -> bool {
        if !matches!(&self.outcome, Outcome::Unknown(reason) if reason.is_after_apply()) {
            return false;
        }
        let is_as_in_terraform =
            |expr| evaluate(expr, &self.frame).is_ok_and(|value| value.first_hidden().is_none());
        let read = self.rule.condition().map(references).unwrap_or_default();
        let is_modelled = |node: &Node| match node.symbol {
            Symbol::Resource(index) => node.instance.module().resources[index].is_terraform_data(),
            _ => true,
        };
        read.iter().all(|it| is_as_in_terraform(it.expr)) || self.sources().iter().all(is_modelled)
    }

    /// What the rule's expressions see.
    pub fn environment(&self) -> Environment<'e> {
        Environment::new(&self.rule.block.site, self.frame)
    }
}

impl Outcome {
    /// Whether it may be kept. A failure is explained from values that are not, and a limit depends
    /// on all the work before it.
    pub(super) fn is_lasting(&self) -> bool {
        match self {
            Outcome::Pass => true,
            Outcome::Unknown(reason) => !reason.is_limit(),
            Outcome::Fail(_) | Outcome::Error(_) => false,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Outcome::Pass => Status::Pass,
            Outcome::Fail(_) => Status::Fail,
            Outcome::Unknown(_) => Status::Unknown,
            Outcome::Error(_) => Status::Error,
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Error => "error",
            Status::Fail => "fail",
            Status::Unknown => "unknown",
            Status::Pass => "pass",
        }
    }

    pub fn is_bad(self) -> bool {
        self <= Status::Fail
    }
}
