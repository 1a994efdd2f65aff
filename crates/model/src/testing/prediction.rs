//! What `terraform test` will make of a run.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_eval::{Dialect, Feature, evaluate, references};

use super::expected::Expected;
use super::{Run, Standing};
use crate::{
    Code, Evaluation, Fault, InstanceKey, Node, Outcome, Problem, Scenario, Severity, Stage,
    Status, Symbol, Verdict,
};

pub struct Prediction {
    /// Never `Error`.
    pub status: Status,
    /// The run ends in an error, so Terraform skips the rest of its file.
    pub stops_file: bool,
    pub problems: Vec<Problem>,
    /// What is expected to fail in the root module. `Only` stands for any instance.
    expected: FxHashSet<(Symbol, InstanceKey)>,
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
        let mut prediction = Prediction::expecting(evaluation, run, verdicts);
        let is_incomplete = run.doubt.is_some()
            || evaluation
                .instances()
                .any(|it| it.has_missing_child() || !it.module().problems.is_empty());
        match run.standing {
            Standing::Refused => prediction.stop(),
            Standing::Sound if !is_incomplete => {}
            _ => prediction.doubt(),
        }

        let plan = run.is_apply.then(|| Scenario {
            stage: Stage::Test(Arc::new(run.planning())),
            ..evaluation.scenario.clone()
        });
        let plan = plan.as_ref().map(|it| Evaluation::new(evaluation.reader, evaluation.root, it));
        for expected in &run.expected_failures {
            prediction.check_expected(evaluation, run, expected, verdicts, plan.as_ref());
        }
        for fault in faults.iter().filter(|fault| fault.problem.severity == Severity::Error) {
            match fault.problem.code {
                _ if prediction.blocks(evaluation, fault.node) => {}
                Code::LimitExceeded => prediction.doubt(),
                _ => prediction.stop(),
            }
        }
        if let Some(plan) = &plan {
            prediction.check_expansions(plan, faults);
        }
        for verdict in verdicts {
            prediction.add_verdict(run, verdict);
        }
        prediction
    }

    /// Whether the test expects this failure, or Terraform does not reach it.
    pub fn excuses(&self, verdict: &Verdict) -> bool {
        let evaluation = verdict.frame.instance.evaluation;
        if verdict.outcome.status() != Status::Error && self.expectation_of(verdict).is_some() {
            return true;
        }
        match verdict.rule.owner {
            Symbol::Run => {
                !self.blockers.is_empty() && !self.blockers.is_disjoint(&verdict.sources())
            }
            _ => self.blocks(evaluation, verdict.node()),
        }
    }

    /// Whether an override or an expected failure keeps Terraform from evaluating `node`.
    pub fn blocks(&self, evaluation: &Evaluation, node: Node) -> bool {
        let instance = evaluation.instance(node.instance);
        if evaluation.root.release.dialect == Dialect::Terraform
            && !matches!(node.symbol, Symbol::Variable(_))
            && instance.is_overridden()
        {
            return true;
        }
        if self.blockers.is_empty() {
            return false;
        }
        let callers = instance.ancestors().filter_map(|it| Some(it.caller()?.1.owner));
        let mut blocked = self.blocked.borrow_mut();
        let is_blocked = blocked.entry(callers.chain([node.symbol]).collect());
        *is_blocked.or_insert_with(|| !self.blockers.is_disjoint(&evaluation.prerequisites(node)))
    }

    fn expecting(evaluation: &Evaluation, run: &Run, verdicts: &[Verdict]) -> Prediction {
        let module = &evaluation.scenario.module;
        let expected = run.expected_failures.iter();
        let mut prediction = Prediction {
            status: Status::Pass,
            stops_file: false,
            problems: Vec::new(),
            expected: expected
                .filter_map(|it| Some((it.object.symbol_in(module)?, it.key.clone())))
                .collect(),
            blockers: FxHashSet::default(),
            blocked: RefCell::default(),
        };
        let blockers = verdicts.iter().filter(|verdict| {
            prediction.expectation_of(verdict).is_some()
                && status_in_terraform(verdict) != Status::Pass
                && !matches!(verdict.rule.owner, Symbol::Check(_))
        });
        prediction.blockers = blockers.map(Verdict::node).collect();
        prediction
    }

    /// The entry that a failure of `verdict` would meet: that of its instance, or else of any.
    fn expectation_of(&self, verdict: &Verdict) -> Option<&(Symbol, InstanceKey)> {
        if verdict.frame.instance.id != 0 {
            return None;
        }
        let owner = verdict.rule.owner;
        let own = self.expected.get(&(owner, verdict.frame.key().clone()));
        own.or_else(|| self.expected.get(&(owner, InstanceKey::Only)))
    }

    /// `plan` is that which the run starts with, if it applies.
    fn check_expected(
        &mut self,
        evaluation: &Evaluation,
        run: &Run,
        expected: &Expected,
        verdicts: &[Verdict],
        plan: Option<&Evaluation>,
    ) {
        let module = &evaluation.scenario.module;
        let Some(symbol) = expected.object.symbol_in(module) else {
            let name = expected.object.name();
            if module.files.is_empty() || module.may_hide(name) {
                return self.doubt();
            }
            let problem = missing(expected, "does not fail", "The module does not declare it.");
            return self.lack(
                evaluation,
                run,
                problem.suggesting(name, expected.object.peers_in(module)),
            );
        };
        let entry = (symbol, expected.key.clone());
        let is_named = |verdict: &&Verdict| {
            let may_be_any = matches!(verdict.frame.key(), InstanceKey::Unknown(_));
            self.expectation_of(verdict) == Some(&entry)
                || may_be_any && verdict.node() == evaluation.root_instance().node(symbol)
        };
        let named: Vec<&Verdict> = verdicts.iter().filter(is_named).collect();
        // A check's data source can fail too, and nothing here would know.
        let has_data =
            module.resources.values().any(|it| it.check.map(Symbol::Check) == Some(symbol));
        let has_rules = module.rules.iter().any(|rule| rule.owner == symbol);
        let detail = match named.iter().map(|it| status_in_terraform(it)).min() {
            Some(Status::Error) => return,
            Some(Status::Unknown) => return self.doubt(),
            Some(Status::Fail) => {
                return self.check_timing(evaluation, run, expected, &named, verdicts, plan);
            }
            _ if run.doubt.is_some() || has_data => return self.doubt(),
            None if has_rules => "No such instance fails.",
            None => "It has no rule to fail.",
            Some(Status::Pass) if named.iter().any(|it| it.outcome.status() == Status::Unknown) => {
                "Its rules wait for apply, and this run only plans."
            }
            Some(Status::Pass) => "Its rules all pass with this run's inputs.",
        };
        self.lack(evaluation, run, missing(expected, "does not fail", detail));
    }

    /// A failure counts only if Terraform gets to it, and not before the last stage of the run.
    fn check_timing(
        &mut self,
        evaluation: &Evaluation,
        run: &Run,
        expected: &Expected,
        named: &[&Verdict],
        verdicts: &[Verdict],
        plan: Option<&Evaluation>,
    ) {
        let node = named[0].node();
        if self.blocks(evaluation, node) {
            let before = evaluation.prerequisites(node);
            let is_cause =
                |it: &&Verdict| it.outcome.status() == Status::Fail && before.contains(&it.node());
            let Some(cause) = verdicts.iter().find(is_cause) else { return self.doubt() };
            let detail = format!(
                "It waits for {}, which fails first. Expect each in a run of its own.",
                cause.frame.address()
            );
            return self.lack(evaluation, run, missing(expected, "is never reached", &detail));
        }
        let Some(plan) = plan.filter(|_| !matches!(node.symbol, Symbol::Check(_))) else { return };
        let root = plan.root_instance();
        let rules = root.rules().filter(|rule| rule.owner == node.symbol);
        match rules.flat_map(|rule| root.verdicts(rule)).map(|it| status_in_terraform(&it)).min() {
            Some(Status::Pass) => {}
            Some(Status::Fail) => {
                let detail =
                    "The failure ends the plan, so there is nothing to apply. Set command = plan.";
                self.problems.push(missing(expected, "fails too early", detail));
                self.stop();
            }
            _ => self.doubt(),
        }
    }

    /// An apply knows more than the plan before it, which must count the instances all the same.
    fn check_expansions(&mut self, plan: &Evaluation, known: &[Fault]) {
        for instance in plan.instances() {
            for index in 0..instance.module().resources.len() {
                instance.frames(Symbol::Resource(index)).for_each(drop);
            }
        }
        let mut seen: FxHashSet<_> = known.iter().map(|it| it.problem.location.clone()).collect();
        for Fault { problem, .. } in plan.faults() {
            let is_error =
                problem.severity == Severity::Error && problem.code != Code::LimitExceeded;
            if is_error && self.blockers.is_empty() && seen.insert(problem.location.clone()) {
                self.problems.push(problem);
                self.stop();
            }
        }
    }

    fn add_verdict(&mut self, run: &Run, verdict: &Verdict) {
        let (status, is_assertion) =
            (status_in_terraform(verdict), verdict.rule.owner == Symbol::Run);
        match status {
            Status::Pass => {}
            _ if self.excuses(verdict) => {
                if is_assertion {
                    self.doubt();
                }
            }
            Status::Unknown => self.doubt(),
            _ if verdict.outcome.status() == Status::Unknown && run.doubt.is_some() => self.doubt(),
            _ if verdict.outcome.status() == Status::Unknown => {
                self.problems.extend(unknown_until_apply(verdict));
                self.stop();
            }
            Status::Fail if is_assertion => self.status = Status::Fail,
            Status::Fail | Status::Error => self.stop(),
        }
    }

    /// Notes an expected failure that does not come.
    fn lack(&mut self, evaluation: &Evaluation, run: &Run, problem: Problem) {
        self.problems.push(problem);
        self.status = Status::Fail;
        self.stops_file |=
            !(run.is_apply && evaluation.root.release.has(Feature::TestSurvivesMissingFailure));
    }

    fn doubt(&mut self) {
        self.status = self.status.min(Status::Unknown);
    }

    fn stop(&mut self) {
        (self.status, self.stops_file) = (Status::Fail, true);
    }
}

fn missing(expected: &Expected, what: &str, detail: &str) -> Problem {
    let summary = format!("{}{} {what}", expected.object, expected.key);
    Problem::new(Code::ExpectedFailureMissing, expected.location.clone(), summary)
        .with_detail(detail)
}

/// A plan fails an assertion that it cannot decide, and leaves any other such rule for the apply.
fn status_in_terraform(verdict: &Verdict) -> Status {
    match verdict.rule.owner {
        _ if !waits_for_apply(verdict) => verdict.outcome.status(),
        Symbol::Run | Symbol::Check(_) => Status::Fail,
        _ => Status::Pass,
    }
}

/// Whether Terraform's plan cannot know the verdict either. An unknown has only one reason, so
/// this also makes sure that nothing else in the condition is unknown to us alone.
fn waits_for_apply(verdict: &Verdict) -> bool {
    if !matches!(&verdict.outcome, Outcome::Unknown(reason) if reason.is_after_apply()) {
        return false;
    }
    let is_as_in_terraform =
        |expr| evaluate(expr, &verdict.frame).is_ok_and(|value| value.first_hidden().is_none());
    let read = verdict.rule.condition().map(references).unwrap_or_default();
    let evaluation = verdict.frame.instance.evaluation;
    let is_modelled = |node: &Node| match node.symbol {
        Symbol::Resource(index) => {
            evaluation.instance(node.instance).module().resources[index].is_terraform_data()
        }
        _ => true,
    };
    read.iter().all(|it| is_as_in_terraform(it.expr)) || verdict.sources().iter().all(is_modelled)
}

fn unknown_until_apply(verdict: &Verdict) -> Option<Problem> {
    let Outcome::Unknown(reason) = &verdict.outcome else { return None };
    let detail = format!(
        "This run only plans, and {reason}. Test what the configuration sets, or set command = apply."
    );
    let location = verdict.rule.condition_location();
    Some(
        Problem::new(Code::ConditionError, location, "Unknown condition value").with_detail(detail),
    )
}
