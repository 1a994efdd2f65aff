//! What `terraform test` will make of a run.

mod expectations;
mod samples;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_eval::Dialect;
use tfcond_syntax::ExprKind;
use tfcond_value::{Cause, Reason};

use super::report::is_error;
use crate::evaluation::Reach;
use crate::scenario::run::{Run, Standing};
use crate::{
    Code, Diagnostic, Evaluation, Instance, Node, Outcome, Rule, Scenario, Stage, Status, Symbol,
    Verdict,
};

/// Nothing else stands in the way of the run.
pub(super) const BESIDE_MISTAKE: Standing = Standing::Uncertain(Cause::Mistake, MISTAKE_ELSEWHERE);
const MISTAKE_ELSEWHERE: &str = "the test file has an error elsewhere";

pub struct Prediction<'e> {
    /// Never `Error`.
    pub status: Status,
    /// The run ends in an error, so Terraform skips the rest of its file.
    pub stops_file: bool,
    /// A provider may refuse the run, which would be such an error.
    pub may_stop_file: bool,
    /// Why the status is `Unknown`, if it is.
    pub reason: Option<Reason>,
    pub problems: Vec<Diagnostic>,
    evaluation: &'e Evaluation<'e>,
    run: &'e Run,
    /// By the calls that lead to a declaration: Terraform orders all its instances alike.
    blocked: RefCell<FxHashMap<Vec<Symbol>, bool>>,
}

impl<'e> Prediction<'e> {
    pub fn new(
        evaluation: &'e Evaluation<'e>,
        run: &'e Run,
        verdicts: &[Verdict<'e>],
        faults: &[(Node<'e>, Diagnostic)],
    ) -> Prediction<'e> {
        let mut prediction = Prediction {
            status: Status::Pass,
            stops_file: false,
            may_stop_file: false,
            reason: None,
            problems: Vec::new(),
            blocked: RefCell::default(),
            evaluation,
            run,
        };
        prediction.check_start();
        let plan = run.is_apply.then(|| Scenario {
            stage: Stage::Test(Arc::new(run.planning())),
            ..evaluation.scenario.clone()
        });
        let plan = plan.as_ref().map(|it| evaluation.sibling(it));
        let module = &evaluation.scenario.module;
        let is_half_typed = run.block.location().is_in_broken_item();
        for expected in &run.expected_failures {
            let declaration =
                expected.object.symbol_in(module).and_then(|it| module.declaration(it));
            // What is to fail, or the value that fails it, may be what is being typed.
            if !is_half_typed && !declaration.is_some_and(|it| it.is_in_broken_item()) {
                prediction.check_expected(expected, verdicts, plan.as_ref());
            }
        }
        faults.iter().for_each(|(node, fault)| prediction.add_fault(*node, fault));
        if let Some(plan) = &plan
            && !evaluation.may_stop()
        {
            prediction.check_expansions(plan, faults);
        }
        verdicts.iter().for_each(|verdict| prediction.add_verdict(verdict));
        prediction.check_providers();
        prediction.check_samples(verdicts);
        if run.standing == BESIDE_MISTAKE {
            prediction.doubt(Reason::new(Cause::Mistake, MISTAKE_ELSEWHERE));
        }
        // A run that is being typed says nothing yet about those after it.
        let lacks_argument = |it: &Rule| it.condition().is_none() || it.message().is_none();
        prediction.stops_file &= !is_half_typed && !run.assertions.iter().any(lacks_argument);
        prediction
    }

    /// Whether a run that is unknown for `reason` would pass, but for an error elsewhere in its file.
    pub fn would_pass(reason: &Reason) -> bool {
        reason.as_str() == MISTAKE_ELSEWHERE
    }

    /// Whether the test expects this failure, or Terraform does not reach it.
    pub fn excuses(&self, verdict: &Verdict<'e>) -> bool {
        if verdict.outcome.status() != Status::Error && verdict.expectation().is_some() {
            return true;
        }
        if verdict.rule.owner != Symbol::Run {
            let expected = self.run.block.body.attribute("expect_failures");
            let may_be_expected = expected.is_some_and(|it| it.value.kind == ExprKind::Invalid);
            return may_be_expected || self.is_left_out(verdict.node());
        }
        let is_stopped = |node: Node<'e>| node.may_stop() || self.is_left_out(node);
        self.evaluation.may_stop() && verdict.direct_sources().into_iter().any(is_stopped)
    }

    /// Whether Terraform gets to the rule of `verdict`, for all the overrides and expected failures.
    pub fn reaches(&self, verdict: &Verdict<'e>) -> bool {
        verdict.rule.owner == Symbol::Run || !self.is_left_out(verdict.node())
    }

    /// Whether an override or an expected failure may keep Terraform from a fault of `node`.
    pub fn may_miss(&self, node: Node<'e>, fault: &Diagnostic) -> bool {
        self.blocks(node) || node.reach_of(&fault.location) != Reach::Reached
    }

    /// Whether Terraform never comes to `node`, and so misses an error in it.
    fn blocks(&self, node: Node<'e>) -> bool {
        // An input is converted first, whatever its validations wait for.
        let is_input = node.instance.is_root() && matches!(node.symbol, Symbol::Variable(_));
        !is_input && self.is_left_out(node)
    }

    /// Whether an override or an expected failure keeps Terraform from the rules of `node`.
    fn is_left_out(&self, node: Node<'e>) -> bool {
        let (instance, evaluation) = (node.instance, node.instance.evaluation);
        if evaluation.root.release.dialect == Dialect::Terraform && instance.is_overridden() {
            return true;
        }
        if !evaluation.may_stop() {
            return false;
        }
        let callers = instance.ancestors().filter_map(|it| Some(it.caller()?.1.owner));
        let mut blocked = self.blocked.borrow_mut();
        let is_blocked = blocked.entry(callers.chain([node.symbol]).collect());
        *is_blocked.or_insert_with(|| node.prerequisites().into_iter().any(Node::may_stop))
    }

    /// Notes what keeps the run from passing, whatever its verdicts are.
    fn check_start(&mut self) {
        let instances = || self.evaluation.instances();
        if self.run.standing == Standing::Refused {
            self.stop();
        } else if let Some(reason) = &self.run.doubt {
            self.doubt(reason.clone());
        } else if let Standing::Uncertain(cause, text) = self.run.standing
            && self.run.standing != BESIDE_MISTAKE
        {
            self.doubt(Reason::new(cause, text));
        } else if instances().any(|it| !it.module().problems.is_empty()) {
            self.doubt(Reason::new(Cause::Mistake, "a module has an error"));
        } else if instances().any(Instance::has_missing_child) {
            self.doubt(Reason::new(Cause::ModuleNotInstalled, "a module is not installed"));
        } else if self.evaluation.root.release.dialect == Dialect::OpenTofu
            && instances().any(reads_missing_instances)
        {
            self.doubt_because("a resource has no instances, since the test overrides its module");
        }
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
            if is_error(&problem) && seen.insert(problem.location.clone()) {
                self.stop_at(problem);
            }
        }
    }

    /// A provider validates what it is given, even under a mock.
    fn check_providers(&mut self) {
        for instance in self.evaluation.instances() {
            for (symbol, reason) in instance.provider_doubts() {
                if !self.blocks(instance.node(symbol)) {
                    self.may_stop_file = true;
                    self.doubt(reason);
                }
            }
        }
        if let Some(reason) = &self.run.provider_doubt {
            self.may_stop_file = true;
            self.doubt(reason.clone());
        }
    }

    fn add_fault(&mut self, node: Node<'e>, fault: &Diagnostic) {
        let reach = node.reach_of(&fault.location);
        if !fault.is_fatal() || self.blocks(node) || reach == Reach::Unreached {
            return;
        }
        match fault.code {
            Code::LimitExceeded => self.doubt(Reason::new(Cause::Limit, "a limit was reached")),
            _ if reach == Reach::Unsure => self.doubt_because(&format!(
                "{} has an error, but an expected failure may stop the plan before it",
                node.frame().address()
            )),
            _ if node.rests_on_kept_text(fault) => self.doubt(may_be_rewritten()),
            _ => self.stop(),
        }
    }

    fn add_verdict(&mut self, verdict: &Verdict<'e>) {
        let is_assertion = verdict.rule.owner == Symbol::Run;
        let status = verdict.status_in_terraform();
        if status == Status::Pass && !is_assertion {
            return;
        }
        if verdict.rule.refusal.is_none() && self.excuses(verdict) {
            if is_assertion {
                self.add_stopped_assertion(verdict);
            }
            return;
        }
        match &verdict.outcome {
            Outcome::Pass => {}
            Outcome::Unknown(reason) if status == Status::Fail && self.run.doubt.is_none() => {
                let advice = "Test what the configuration sets, or set command = apply.";
                let detail = format!("This run only plans, and {reason}. {advice}");
                self.refuse_unknown(verdict, detail);
            }
            Outcome::Unknown(reason) => self.doubt(reason.clone()),
            _ if verdict.rests_on_kept_text() => self.doubt(may_be_rewritten()),
            Outcome::Fail(_) if is_assertion => self.fail(),
            Outcome::Fail(_) | Outcome::Error(_) => self.stop(),
        }
    }

    /// An assertion that reads something downstream of an expected failure.
    fn add_stopped_assertion(&mut self, verdict: &Verdict<'e>) {
        if self.run.is_apply || self.run.doubt.is_some() {
            return self.doubt_because("an expected failure may stop the apply half-way");
        }
        let (site, location) = (&verdict.rule.block.site, verdict.rule.condition_location());
        match &verdict.outcome {
            Outcome::Pass => {}
            Outcome::Unknown(reason) if reason.is_after_apply() => {
                let advice = "Make this assertion in a run that expects no failure.";
                self.refuse_unknown(verdict, format!("It is unknown, because {reason}. {advice}"));
            }
            Outcome::Unknown(reason) => self.doubt(reason.clone()),
            Outcome::Fail(message) => {
                self.problems.push(Diagnostic::new(Code::AssertionFailed, location, message));
                self.fail();
            }
            Outcome::Error(error) => {
                self.stop_at(Diagnostic::from_error(Code::ConditionError, site, error))
            }
        }
    }

    fn refuse_unknown(&mut self, verdict: &Verdict<'e>, detail: String) {
        let location = verdict.rule.condition_location();
        let problem = Diagnostic::new(Code::ConditionError, location, "Unknown condition value");
        self.stop_at(problem.with_detail(detail));
    }

    fn doubt(&mut self, reason: Reason) {
        if self.status == Status::Pass {
            (self.status, self.reason) = (Status::Unknown, Some(reason));
        }
    }

    fn doubt_because(&mut self, text: &str) {
        self.doubt(Reason::new(Cause::Undetermined, text));
    }

    fn fail(&mut self) {
        (self.status, self.reason) = (Status::Fail, None);
    }

    fn stop(&mut self) {
        self.fail();
        self.stops_file = true;
    }

    fn stop_at(&mut self, problem: Diagnostic) {
        self.problems.push(problem);
        self.stop();
    }
}

impl Verdict<'_> {
    /// Whether it fails, as its test run says that it must.
    pub fn is_expected_failure(&self) -> bool {
        self.outcome.status() == Status::Fail && self.expectation().is_some()
    }
}

fn may_be_rewritten() -> Reason {
    Reason::new(Cause::Provider, "it fails unless a provider rewrites a value that it is given")
}

/// Under an override OpenTofu still evaluates all but resources. One with `count` or `for_each`
/// is then empty, so that reading one of its instances is an error.
fn reads_missing_instances(instance: Instance) -> bool {
    if !instance.is_under_override() {
        return false;
    }
    let module = instance.module();
    let mut readers = Vec::from_iter((0..module.locals.len()).map(Symbol::Local));
    readers.extend((0..module.calls.len()).map(Symbol::Call));
    if !instance.is_overridden() {
        readers.extend((0..module.outputs.len()).map(Symbol::Output));
    }
    let mut read = readers.into_iter().flat_map(|reader| module.graph.neighbors(reader));
    read.any(|it| matches!(it, Symbol::Resource(_)) && module.repeat(it).attribute().is_some())
}
