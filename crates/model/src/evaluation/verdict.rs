//! The verdict of one rule for one instance.

use tfcond_eval::Error;
use tfcond_value::{Cause, Reason};

use super::{Frame, Instance};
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
        self.rule_frames(rule).map(move |frame| {
            let outcome = match (rule.judge(&frame), frame.doubt()) {
                (Outcome::Fail(_) | Outcome::Error(_), Some(reason)) if rule.refusal.is_none() => {
                    let is_gap = !reason.is_inherent() && !reason.is_shortfall();
                    let cause = if is_gap { reason.cause } else { Cause::Undetermined };
                    Outcome::Unknown(Reason::new(
                        cause,
                        format!("it fails only if this instance exists, and {reason}"),
                    ))
                }
                (outcome, _) => outcome,
            };
            if let Outcome::Fail(message) = &outcome {
                self.evaluation.budget.spend(message.len() / 4);
            }
            if let Outcome::Unknown(reason) = &outcome {
                self.evaluation
                    .note_limit(self.node(rule.owner), reason, || rule.condition_location());
            }
            Verdict { frame, rule, outcome }
        })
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

    /// What the rule's expressions see.
    pub fn environment(&self) -> Environment<'e> {
        Environment::new(&self.rule.block.site, self.frame)
    }
}

impl Outcome {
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
