//! Whether each failure that a run expects comes, and comes in time.

use tfcond_eval::Feature;
use tfcond_value::{Cause, Reason};

use super::Prediction;
use crate::scenario::run::ExpectedFailure;
use crate::{Code, Diagnostic, Evaluation, InstanceKey, Outcome, Status, Symbol, Verdict};

impl<'e> Prediction<'e> {
    /// `plan` is that which the run starts with, if it applies.
    pub(super) fn check_expected(
        &mut self,
        expected: &ExpectedFailure,
        verdicts: &[Verdict<'e>],
        plan: Option<&Evaluation>,
    ) {
        let module = &self.evaluation.scenario.module;
        let Some(symbol) = expected.object.symbol_in(module) else {
            let name = expected.object.name();
            if module.files.is_empty() || module.may_hide(name) {
                return self.doubt(Reason::new(Cause::UnreadableFile, "its module cannot be read"));
            }
            let problem = missing(expected, "does not fail", "The module does not declare it.");
            return self.lack(problem.suggesting(name, expected.object.peers_in(module)));
        };
        let entry = (symbol, expected.key.clone());
        let is_named = |verdict: &&Verdict| {
            let may_be_any = matches!(verdict.frame.key(), InstanceKey::Unknown(_));
            verdict.expectation() == Some(&entry)
                || may_be_any && verdict.node() == self.evaluation.root_instance().node(symbol)
        };
        let named: Vec<&Verdict> = verdicts.iter().filter(is_named).collect();
        // A check's data source can fail too, and nothing here would know.
        let has_data =
            module.resources.values().any(|it| it.check.map(Symbol::Check) == Some(symbol));
        let has_rules = module.rules.iter().any(|rule| rule.owner == symbol);
        let detail = match named.iter().map(|it| it.status_in_terraform()).min() {
            Some(Status::Error) => return,
            Some(Status::Unknown) => {
                for verdict in named {
                    if let Outcome::Unknown(reason) = &verdict.outcome {
                        self.doubt(reason.clone());
                    }
                }
                return;
            }
            Some(Status::Fail) => {
                return self.check_timing(expected, &named, verdicts, plan);
            }
            _ if self.run.doubt.is_some() => return,
            _ if has_data => {
                return self.doubt_because("the data source of a check may fail");
            }
            None if has_rules => "No such instance fails.",
            None => "It has no rule to fail.",
            Some(Status::Pass) if named.iter().any(|it| it.outcome.status() == Status::Unknown) => {
                "Its rules wait for apply, and this run only plans."
            }
            Some(Status::Pass) => "Its rules all pass with this run's inputs.",
        };
        self.lack(missing(expected, "does not fail", detail));
    }

    /// A failure counts only if Terraform gets to it, and not before the last stage of the run.
    fn check_timing(
        &mut self,
        expected: &ExpectedFailure,
        named: &[&Verdict<'e>],
        verdicts: &[Verdict<'e>],
        plan: Option<&Evaluation>,
    ) {
        let node = named[0].node();
        if self.is_left_out(node) {
            let before = node.prerequisites();
            let is_cause =
                |it: &&Verdict| it.outcome.status() == Status::Fail && before.contains(&it.node());
            let Some(cause) = verdicts.iter().find(is_cause) else {
                return self.doubt_because("one expected failure may stop the plan before another");
            };
            let detail = format!(
                "It waits for {}, which fails first. Expect each in a run of its own.",
                cause.frame.address()
            );
            return self.lack(missing(expected, "is never reached", &detail));
        }
        let Some(plan) = plan.filter(|_| !matches!(node.symbol, Symbol::Check(_))) else { return };
        let root = plan.root_instance();
        let rules = root.rules().filter(|rule| rule.owner == node.symbol);
        match rules.flat_map(|rule| root.verdicts(rule)).map(|it| it.status_in_terraform()).min() {
            Some(Status::Pass) => {}
            Some(Status::Fail) => {
                let detail =
                    "The failure ends the plan, so there is nothing to apply. Set command = plan.";
                self.stop_at(missing(expected, "fails too early", detail));
            }
            _ => self.doubt_because("an expected failure may come before the apply"),
        }
    }

    /// Notes an expected failure that does not come.
    fn lack(&mut self, problem: Diagnostic) {
        self.problems.push(problem);
        self.fail();
        self.stops_file |= !(self.run.is_apply
            && self.evaluation.root.release.has(Feature::TestSurvivesMissingFailure));
    }
}

fn missing(expected: &ExpectedFailure, what: &str, detail: &str) -> Diagnostic {
    let summary = format!("{}{} {what}", expected.object, expected.key);
    Diagnostic::new(Code::ExpectedFailureMissing, expected.location.clone(), summary)
        .with_detail(detail)
}
