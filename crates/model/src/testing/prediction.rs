//! What `terraform test` will make of a run.

mod expectations;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_eval::{Dialect, evaluate, references};
use tfcond_value::{Cause, Reason};

use super::reach::Stops;
use super::validated::is_error;
use crate::scenario::run::{Run, Standing};
use crate::{
    Code, Diagnostic, Evaluation, Instance, InstanceKey, Node, Outcome, Role, Scenario, Stage,
    Status, Symbol, Verdict,
};

pub struct Prediction<'e> {
    /// Never `Error`.
    pub status: Status,
    /// The run ends in an error, so Terraform skips the rest of its file.
    pub stops_file: bool,
    /// Why the status is `Unknown`, if it is.
    pub reason: Option<Reason>,
    pub problems: Vec<Diagnostic>,
    /// What is expected to fail in the root module. `Only` stands for any instance.
    expected: FxHashSet<(Symbol, InstanceKey)>,
    /// Expected failures that happen, or may.
    stops: Stops<'e>,
    /// By the calls that lead to a declaration: Terraform orders all its instances alike.
    blocked: RefCell<FxHashMap<Vec<Symbol>, bool>>,
}

impl<'e> Prediction<'e> {
    pub fn new(
        evaluation: &Evaluation,
        run: &Run,
        verdicts: &[Verdict<'e>],
        faults: &[(Node<'e>, Diagnostic)],
    ) -> Prediction<'e> {
        let mut prediction = Prediction::expecting(evaluation, run, verdicts);
        if run.standing == Standing::Refused {
            prediction.stop();
        } else if let Some(reason) = first_doubt(evaluation, run) {
            prediction.doubt(reason);
        }

        let plan = run.is_apply.then(|| Scenario {
            stage: Stage::Test(Arc::new(run.planning())),
            ..evaluation.scenario.clone()
        });
        let plan = plan.as_ref().map(|it| evaluation.sibling(it));
        for expected in &run.expected_failures {
            prediction.check_expected(evaluation, run, expected, verdicts, plan.as_ref());
        }
        for (node, fault) in faults.iter().filter(|(_, fault)| fault.is_fatal()) {
            match fault.code {
                _ if prediction.blocks(*node) => {}
                Code::LimitExceeded => {
                    prediction.doubt(Reason::new(Cause::Limit, "a limit was reached"))
                }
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
    pub fn excuses(&self, verdict: &Verdict<'e>) -> bool {
        if verdict.outcome.status() != Status::Error && self.expectation_of(verdict).is_some() {
            return true;
        }
        match verdict.rule.owner {
            Symbol::Run => {
                !self.stops.possible.is_empty()
                    && !self.stops.possible.is_disjoint(&verdict.sources())
            }
            _ => self.blocks(verdict.node()),
        }
    }

    /// Whether an override or an expected failure keeps Terraform from evaluating `node`.
    pub fn blocks(&self, node: Node<'e>) -> bool {
        let (instance, evaluation) = (node.instance, node.instance.evaluation);
        if evaluation.root.release.dialect == Dialect::Terraform
            && !matches!(node.symbol, Symbol::Variable(_))
            && instance.is_overridden()
        {
            return true;
        }
        if self.stops.possible.is_empty() {
            return false;
        }
        let callers = instance.ancestors().filter_map(|it| Some(it.caller()?.1.owner));
        let mut blocked = self.blocked.borrow_mut();
        let is_blocked = blocked.entry(callers.chain([node.symbol]).collect());
        *is_blocked.or_insert_with(|| !self.stops.possible.is_disjoint(&node.prerequisites()))
    }

    fn expecting(evaluation: &Evaluation, run: &Run, verdicts: &[Verdict<'e>]) -> Prediction<'e> {
        let module = &evaluation.scenario.module;
        let expected = run.expected_failures.iter();
        let mut prediction = Prediction {
            status: Status::Pass,
            stops_file: false,
            reason: None,
            problems: Vec::new(),
            expected: expected
                .filter_map(|it| Some((it.object.symbol_in(module)?, it.key.clone())))
                .collect(),
            stops: Stops::default(),
            blocked: RefCell::default(),
        };
        for verdict in verdicts.iter().filter(|it| !matches!(it.rule.owner, Symbol::Check(_))) {
            if prediction.expectation_of(verdict).is_none() {
                continue;
            }
            let status = status_in_terraform(verdict);
            if status != Status::Pass {
                prediction.stops.possible.insert(verdict.node());
            }
            if status == Status::Fail {
                prediction.stops.certain.insert(verdict.node());
            }
        }
        prediction
    }

    /// The entry that a failure of `verdict` would meet: that of its instance, or else of any.
    fn expectation_of(&self, verdict: &Verdict<'e>) -> Option<&(Symbol, InstanceKey)> {
        if !verdict.frame.instance.is_root() {
            return None;
        }
        let owner = verdict.rule.owner;
        let own = self.expected.get(&(owner, verdict.frame.key().clone()));
        own.or_else(|| self.expected.get(&(owner, InstanceKey::Only)))
    }

    /// An apply knows more than the plan before it, which must count the instances all the same.
    fn check_expansions(&mut self, plan: &Evaluation, known: &[(Node<'e>, Diagnostic)]) {
        for instance in plan.instances() {
            for index in 0..instance.module().resources.len() {
                instance.frames(Symbol::Resource(index)).for_each(drop);
            }
        }
        let mut seen: FxHashSet<_> = known.iter().map(|(_, it)| it.location.clone()).collect();
        for (_, problem) in plan.faults() {
            if is_error(&problem)
                && self.stops.possible.is_empty()
                && seen.insert(problem.location.clone())
            {
                self.problems.push(problem);
                self.stop();
            }
        }
    }

    fn add_verdict(&mut self, run: &Run, verdict: &Verdict<'e>) {
        let is_assertion = verdict.rule.owner == Symbol::Run;
        if is_assertion && verdict.rule.refusal.is_none() && self.excuses(verdict) {
            return self.add_stopped_assertion(run, verdict);
        }
        match (status_in_terraform(verdict), &verdict.outcome) {
            (Status::Pass, _) => {}
            _ if verdict.rule.refusal.is_none() && self.excuses(verdict) => {}
            (Status::Fail, Outcome::Unknown(reason)) if run.doubt.is_none() => {
                let advice = "Test what the configuration sets, or set command = apply.";
                self.refuse_unknown(
                    verdict,
                    format!("This run only plans, and {reason}. {advice}"),
                );
            }
            (_, Outcome::Unknown(reason)) => self.doubt(reason.clone()),
            (Status::Fail, _) if is_assertion => self.fail(),
            _ => self.stop(),
        }
    }

    /// An assertion that reads something downstream of an expected failure.
    fn add_stopped_assertion(&mut self, run: &Run, verdict: &Verdict<'e>) {
        if run.is_apply || run.doubt.is_some() {
            return self.doubt(Reason::new(
                Cause::Undetermined,
                "an expected failure may stop the apply half-way",
            ));
        }
        let rule = verdict.rule;
        match self.stops.judge(verdict) {
            Outcome::Pass => {}
            Outcome::Unknown(reason) if reason.is_after_apply() => {
                let advice = "Make this assertion in a run that expects no failure.";
                self.refuse_unknown(verdict, format!("It is unknown, because {reason}. {advice}"));
            }
            Outcome::Unknown(reason) => self.doubt(reason),
            Outcome::Fail(message) => {
                self.problems.push(Diagnostic::new(
                    Code::AssertionFailed,
                    rule.condition_location(),
                    message,
                ));
                self.fail();
            }
            Outcome::Error(error) => {
                self.problems.push(Diagnostic::from_error(
                    Code::ConditionError,
                    &rule.block.site,
                    &error,
                ));
                self.stop();
            }
        }
    }

    fn refuse_unknown(&mut self, verdict: &Verdict<'e>, detail: String) {
        let location = verdict.rule.condition_location();
        let problem = Diagnostic::new(Code::ConditionError, location, "Unknown condition value");
        self.problems.push(problem.with_detail(detail));
        self.stop();
    }

    fn doubt(&mut self, reason: Reason) {
        if self.status == Status::Pass {
            (self.status, self.reason) = (Status::Unknown, Some(reason));
        }
    }

    fn doubt_verdict(&mut self, verdict: &Verdict<'e>) {
        if let Outcome::Unknown(reason) = &verdict.outcome {
            self.doubt(reason.clone());
        }
    }

    fn fail(&mut self) {
        (self.status, self.reason) = (Status::Fail, None);
    }

    fn stop(&mut self) {
        self.fail();
        self.stops_file = true;
    }
}

/// What keeps us from saying that the run passes, whatever its verdicts are.
fn first_doubt(evaluation: &Evaluation, run: &Run) -> Option<Reason> {
    let stops_loading = |problem: &Diagnostic| {
        let is_in_code = matches!(problem.location.file.role, Role::Test | Role::Configuration);
        let is_of_one_run = matches!(
            problem.code,
            Code::EvaluationError | Code::InvalidReference | Code::InvalidValue
        );
        is_error(problem) && is_in_code && !is_of_one_run
    };
    let breaks_inputs = |problem: &Diagnostic| {
        problem.code == Code::SyntaxError && evaluation.scenario.loads(&problem.location.file.path)
    };
    let text = if run.doubt.is_some() {
        return run.doubt.clone();
    } else if let Standing::Uncertain(text) = run.standing {
        text
    } else if evaluation.root.problems.iter().any(stops_loading) {
        "a test file has an error"
    } else if evaluation.root.problems.iter().any(breaks_inputs) {
        "a var file has an error"
    } else if evaluation.instances().any(|it| !it.module().problems.is_empty()) {
        "a module has an error"
    } else if evaluation.instances().any(Instance::has_missing_child) {
        "a module is not installed"
    } else {
        return None;
    };
    Some(Reason::new(Cause::Undetermined, text))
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
    let is_modelled = |node: &Node| match node.symbol {
        Symbol::Resource(index) => node.instance.module().resources[index].is_terraform_data(),
        _ => true,
    };
    read.iter().all(|it| is_as_in_terraform(it.expr)) || verdict.sources().iter().all(is_modelled)
}
