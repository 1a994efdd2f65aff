//! What `terraform test` will make of a run.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Run;
use crate::{
    Code, Evaluation, Fault, Instance, Location, Node, Outcome, Output, Problem, Resource,
    RuleKind, Severity, Status, Supply, Symbol, Variable, Verdict,
};

pub struct Prediction {
    /// Never `Error`.
    pub status: Status,
    /// The run ends in an error, so Terraform skips the rest of its file.
    pub stops_file: bool,
    pub problems: Vec<Problem>,
    expected: FxHashSet<Node>,
    /// Expected failures that happen, or may.
    blockers: FxHashSet<Node>,
    /// By the calls that lead to a declaration: Terraform orders all its instances alike.
    blocked: RefCell<FxHashMap<Vec<Symbol>, bool>>,
}

impl Prediction {
    pub fn new(
        evaluation: &Evaluation,
        run: &Run,
        verdicts: &[Verdict],
        faults: &[Fault],
    ) -> Prediction {
        let mut prediction = Prediction {
            status: Status::Pass,
            stops_file: false,
            problems: Vec::new(),
            expected: FxHashSet::default(),
            blockers: FxHashSet::default(),
            blocked: RefCell::default(),
        };
        let mut is_uncertain = run.doubt.is_some()
            || may_be_refused(evaluation.root_instance())
            || evaluation
                .instances()
                .any(|it| it.has_missing_child() || !it.module().problems.is_empty());
        for address in &run.expected_failures {
            is_uncertain |= !prediction.expect(evaluation, run, address, verdicts);
        }

        let is_error = |fault: &Fault| {
            fault.problem.severity == Severity::Error && !prediction.blocks(evaluation, fault.node)
        };
        let mut fails = !prediction.problems.is_empty() || faults.iter().any(is_error);
        prediction.stops_file |= fails;
        for verdict in verdicts.iter().filter(|verdict| verdict.outcome.status() != Status::Pass) {
            let is_assertion = verdict.rule.owner == Symbol::Run;
            if prediction.excuses(verdict) {
                is_uncertain |= is_assertion;
            } else if verdict.outcome.status().is_bad() {
                fails = true;
                prediction.stops_file |= !is_assertion || verdict.outcome.status() == Status::Error;
            } else if is_assertion && waits_for_apply(verdict) && !is_uncertain {
                (fails, prediction.stops_file) = (true, true);
                prediction.problems.push(unknown_until_apply(verdict));
            } else {
                is_uncertain = true;
            }
        }
        prediction.status = match (fails, is_uncertain) {
            (true, _) => Status::Fail,
            (false, true) => Status::Unknown,
            (false, false) => Status::Pass,
        };
        prediction
    }

    /// Whether the test expects this failure, or an expected one keeps Terraform from reaching it.
    pub fn excuses(&self, verdict: &Verdict) -> bool {
        let evaluation = verdict.frame.instance.evaluation;
        if verdict.outcome.status() != Status::Error && self.expected.contains(&verdict.node()) {
            return true;
        }
        match verdict.rule.owner {
            Symbol::Run => {
                !self.blockers.is_empty() && !self.blockers.is_disjoint(&verdict.sources())
            }
            _ => self.blocks(evaluation, verdict.node()),
        }
    }

    pub fn blocks(&self, evaluation: &Evaluation, node: Node) -> bool {
        if self.blockers.is_empty() {
            return false;
        }
        let callers = evaluation
            .instance(node.instance)
            .ancestors()
            .filter_map(|it| Some(it.caller()?.1.owner));
        let mut blocked = self.blocked.borrow_mut();
        let is_blocked = blocked.entry(callers.chain([node.symbol]).collect());
        *is_blocked.or_insert_with(|| !self.blockers.is_disjoint(&evaluation.prerequisites(node)))
    }

    /// Notes one expected failure. Returns whether its outcome is certain.
    fn expect(
        &mut self,
        evaluation: &Evaluation,
        run: &Run,
        address: &Location,
        verdicts: &[Verdict],
    ) -> bool {
        let text = address.text().replace([' ', '\\'], "");
        let is_named = |verdict: &&Verdict| {
            let instance = verdict.frame.instance;
            instance.id == 0
                && (instance.module().address(verdict.rule.owner) == text
                    || verdict.frame.address().to_string() == text)
        };
        let named: Vec<&Verdict> = verdicts.iter().filter(is_named).collect();
        self.expected.extend(named.iter().map(|verdict| verdict.node()));
        let worst =
            named.iter().map(|verdict| verdict.outcome.status()).min().unwrap_or(Status::Pass);
        let stops_plan = |verdict: &&&Verdict| {
            verdict.outcome.status() != Status::Pass
                && !matches!(verdict.rule.owner, Symbol::Check(_))
        };
        self.blockers.extend(named.iter().filter(stops_plan).map(|verdict| verdict.node()));

        let problem =
            |summary: String| Problem::new(Code::ExpectedFailureMissing, address.clone(), summary);
        let module = &evaluation.scenario.module;
        // A check's data source can fail too, and nothing here would know.
        let has_data = |verdict: &&Verdict| {
            module
                .resources
                .values()
                .any(|it| it.check.map(Symbol::Check) == Some(verdict.rule.owner))
        };
        match (worst, named.first().map(|verdict| verdict.rule.owner)) {
            (Status::Unknown, _) => return false,
            (Status::Pass, _) if run.doubt.is_some() || named.iter().any(has_data) => return false,
            (Status::Pass, _) => {
                let detail = match named.is_empty() {
                    _ if text.starts_with("module.") => {
                        "A test can expect only failures of the module that it runs, not of those that this calls."
                    }
                    true => "It has no rule to fail.",
                    false => "Its rules all pass with this run's inputs.",
                };
                self.problems.push(problem(format!("{text} does not fail")).with_detail(detail));
            }
            (Status::Fail, Some(Symbol::Variable(_) | Symbol::Resource(_) | Symbol::Output(_)))
                if run.is_apply =>
            {
                // What a resource gives may be known while planning, or only while applying.
                let is_early = |verdict: &&Verdict| {
                    verdict.outcome.status() == Status::Fail
                        && (verdict.rule.kind == RuleKind::Validation
                            || resources_behind(verdict).next().is_none())
                };
                if !named.iter().any(is_early) {
                    return false;
                }
                let detail =
                    "The failure ends the plan, so there is nothing to apply. Set command = plan.";
                self.problems.push(problem(format!("{text} fails too early")).with_detail(detail));
            }
            (Status::Fail | Status::Error, _) => {}
        }
        true
    }
}

/// Whether Terraform may stop at an input that only its command line could give, or at an output
/// that is sensitive without saying so.
fn may_be_refused(root: Instance) -> bool {
    let module = root.module();
    let is_unset = |(index, variable): (usize, &Variable)| {
        variable.default.is_none() && matches!(root.supply(index), Supply::Default)
    };
    let is_exposed =
        |(index, output): (usize, &Output)| !output.marks.contains(root.output(index).deep_marks());
    module.variables.values().enumerate().any(is_unset)
        || module.outputs.values().enumerate().any(is_exposed)
}

/// Whether Terraform's plan cannot know the verdict either.
fn waits_for_apply(verdict: &Verdict) -> bool {
    matches!(&verdict.outcome, Outcome::Unknown(reason) if *reason == Run::after_apply())
        && resources_behind(verdict).all(|it| it.address.kind == "terraform_data")
}

fn unknown_until_apply(verdict: &Verdict) -> Problem {
    let detail = "This run only plans, and terraform_data has its id and output only after apply. \
        Test its input, or set command = apply.";
    Problem::new(Code::ConditionError, verdict.rule.condition_location(), "Unknown condition value")
        .with_detail(detail)
}

fn resources_behind<'e>(verdict: &Verdict<'e>) -> impl Iterator<Item = &'e Resource> {
    let evaluation = verdict.frame.instance.evaluation;
    verdict.sources().into_iter().filter_map(|node| match node.symbol {
        Symbol::Resource(index) => {
            Some(&evaluation.instance(node.instance).module().resources[index])
        }
        _ => None,
    })
}
