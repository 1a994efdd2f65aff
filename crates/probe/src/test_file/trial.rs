//! Predicts what `terraform test` makes of a run, under the mocks of the file that is being written.

use std::iter;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_model::{
    Code, Diagnostic, Evaluation, Input, InputSource, Layer, Location, Prediction, Reader, Role,
    Root, Rule, RuleKind, Scenario, SourceFile, Status, Symbol,
};

use super::arguments::Arguments;
use super::hcl::Body;
use super::leaves::Assignment;
use super::mocks::Mocks;

/// What a run is to show.
#[derive(Clone, Copy)]
pub(super) enum Aim<'a> {
    /// That the module plans.
    Plan,
    Accept(&'a Rule),
    Reject(&'a Rule),
}

impl<'a> Aim<'a> {
    pub(super) fn expected_failure(self) -> Option<Symbol> {
        if let Aim::Reject(rule) = self { Some(rule.owner) } else { None }
    }

    pub(super) fn verdict(self) -> Option<(&'a Rule, Status)> {
        match self {
            Aim::Plan => None,
            Aim::Accept(rule) => Some((rule, Status::Pass)),
            Aim::Reject(rule) => Some((rule, Status::Fail)),
        }
    }
}

pub(super) struct Trial {
    /// Nothing that tfcond can see fails the run.
    pub(super) passes: bool,
    /// The rules and expressions that fail it.
    pub(super) errors: Vec<Location>,
    pub(super) arguments: Arguments,
}

impl Trial {
    pub(super) fn flaws(&self) -> usize {
        self.errors.len() + self.arguments.misfits
    }
}

pub(super) struct Bench<'a> {
    reader: &'a Reader<'a>,
    pub(super) root: &'a Root,
    /// A run with no variables, for each failure that one may expect.
    runs: FxHashMap<Option<Symbol>, Scenario>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(reader: &'a Reader, root: &'a Root, mocks: &Mocks, path: &Path) -> Bench<'a> {
        let owners = validations(root).map(|rule| Some(rule.owner)).unique();
        let expected = iter::once(None).chain(owners).collect_vec();
        let mut file = Body::default();
        mocks.write(&mut file);
        for (index, owner) in expected.iter().enumerate() {
            let address = owner.map(|it| root.module.address(it));
            let body = mocks.run(&Assignment::new(), address.as_deref());
            file.block(&format!("run \"run_{index}\""), &body);
        }
        let draft = SourceFile::draft(path, Role::Test, &format!("{file}\n"));
        let runs = expected.into_iter().zip(root.runs_of_draft(reader, &draft)).collect();
        Bench { reader, root, runs }
    }

    /// Whether a var file that every run loads sets the variable.
    pub(super) fn is_given(&self, name: &str) -> bool {
        with_inputs(&self.runs[&None], &Assignment::new()).input(name).is_some()
    }

    pub(super) fn run(&self, inputs: &Assignment, aim: Aim) -> Trial {
        let scenario = with_inputs(&self.runs[&aim.expected_failure()], inputs);
        let run = scenario.run().expect("a test file's scenarios are runs");
        let evaluation = Evaluation::new(self.reader, self.root, &scenario);
        let (verdicts, faults) = (evaluation.verdicts(), evaluation.faults());
        let prediction = Prediction::new(&evaluation, run, &verdicts, &faults);
        let broken =
            verdicts.iter().filter(|it| it.outcome.status().is_bad() && !prediction.excuses(it));
        // A file that a build would make is missing all the same when the tests run.
        let is_fatal = |it: &Diagnostic| it.is_fatal() || it.code == Code::UnreadableSource;
        let fatal = faults.iter().filter(|(node, it)| is_fatal(it) && !prediction.blocks(*node));
        let broken = broken.map(|it| it.rule.condition_location());
        let fatal = fatal.map(|(_, it)| it.location.clone());
        let is_met = aim.verdict().is_none_or(|(rule, wanted)| status(&evaluation, rule) == wanted);
        Trial {
            passes: is_met && prediction.status != Status::Fail,
            errors: broken.chain(fatal).collect(),
            arguments: Arguments::of(&evaluation, |node| !prediction.blocks(node)),
        }
    }

    /// Judges just these rules, which is far cheaper than a run.
    pub(super) fn statuses(&self, inputs: &Assignment, rules: &[&Rule]) -> Vec<Status> {
        let scenario = with_inputs(&self.runs[&None], inputs);
        let evaluation = Evaluation::new(self.reader, self.root, &scenario);
        rules.iter().map(|rule| status(&evaluation, rule)).collect()
    }
}

fn status(evaluation: &Evaluation, rule: &Rule) -> Status {
    let statuses = evaluation.root_instance().verdicts(rule).map(|it| it.outcome.status());
    statuses.min().unwrap_or(Status::Pass)
}

pub(super) fn validations(root: &Root) -> impl Iterator<Item = &Rule> {
    root.module.rules.iter().filter(|it| it.kind == RuleKind::Validation)
}

/// The scenario with `inputs` over its files. The environment is left out, since the tests will run
/// in another.
pub(super) fn with_inputs(scenario: &Scenario, inputs: &Assignment) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.layers.retain(|layer| layer.file.is_some());
    let inputs = inputs.iter().map(|(name, value)| {
        (name.clone(), Input { value: value.clone(), source: InputSource::Flag })
    });
    scenario.layers.push(Layer::new(None, inputs.collect()).into());
    scenario
}
