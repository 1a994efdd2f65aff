//! Predicts what `terraform test` makes of a run, under the mocks of the file that is being written.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use tfcond_model::{
    Code, Diagnostic, Evaluation, Input, InputSource, Layer, Location, Prediction, Reader, Role,
    Root, Rule, RuleKind, Scenario, SourceFile, Status, Symbol,
};

use super::arguments::{Argument, arguments};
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

#[derive(Default)]
pub(super) struct Trial {
    /// Nothing that tfcond can see fails the run.
    pub(super) passes: bool,
    /// The rules and expressions that fail it, each with what is wrong.
    pub(super) errors: Vec<(Location, String)>,
    /// How many other rules of the variable fail too, and would hide that the aimed one is gone.
    pub(super) bystanders: usize,
}

pub(super) struct Bench<'a> {
    reader: &'a Reader<'a>,
    pub(super) root: &'a Root,
    mocks: &'a Mocks,
    path: PathBuf,
    /// A run that sets no variable.
    blank: Scenario,
}

impl<'a> Bench<'a> {
    /// `path` is that of the test file.
    pub(super) fn new(
        reader: &'a Reader,
        root: &'a Root,
        mocks: &'a Mocks,
        path: PathBuf,
    ) -> Bench<'a> {
        let mut bench = Bench { reader, root, mocks, path, blank: root.scenarios[0].clone() };
        bench.blank = bench.load(&Assignment::new(), Aim::Plan).unwrap_or(bench.blank);
        bench
    }

    /// A reader serves one thread.
    pub(super) fn with_reader<'r>(&'r self, reader: &'r Reader) -> Bench<'r> {
        Bench { reader, path: self.path.clone(), blank: self.blank.clone(), ..*self }
    }

    /// Whether a var file that every run loads sets the variable.
    pub(super) fn is_given(&self, name: &str) -> bool {
        self.blank.input(name).is_some()
    }

    pub(super) fn run(&self, inputs: &Assignment, aim: Aim) -> Trial {
        let scenario = self.load(inputs, aim);
        let Some((scenario, run)) = scenario.as_ref().and_then(|it| Some((it, it.run()?))) else {
            return Trial::default();
        };
        let evaluation = Evaluation::new(self.reader, self.root, scenario);
        let (verdicts, faults) = (evaluation.verdicts(), evaluation.faults());
        let prediction = Prediction::new(&evaluation, run, &verdicts, &faults);

        let broken = verdicts.iter().filter(|it| it.outcome.status().is_bad());
        let (excused, broken): (Vec<_>, Vec<_>) = broken.partition(|it| prediction.excuses(it));
        // A file that a build would make is missing all the same when the tests run.
        let is_fatal = |it: &Diagnostic| it.is_fatal() || it.code == Code::UnreadableSource;
        let fatal =
            faults.iter().filter(|(node, it)| is_fatal(it) && !prediction.may_miss(*node, it));
        let mut errors = broken
            .iter()
            .map(|it| (it.rule.condition_location(), "This rule does not hold".to_owned()))
            .collect_vec();
        errors.extend(fatal.map(|(_, it)| (it.location.clone(), it.summary.clone())));

        let expected = aim.expected_failure().map(|it| evaluation.root_instance().node(it));
        let failures = excused.iter().filter(|it| Some(it.node()) == expected).count();
        let is_met = aim.verdict().is_none_or(|(rule, wanted)| status(&evaluation, rule) == wanted);
        let passes = is_met && prediction.status != Status::Fail;
        Trial { passes, errors, bystanders: failures.saturating_sub(1) }
    }

    /// What the providers get in such a run.
    pub(super) fn arguments(&self, inputs: &Assignment, aim: Aim) -> Vec<Argument> {
        let scenario = with_inputs(&self.blank, inputs);
        let evaluation = Evaluation::new(self.reader, self.root, &scenario);
        let failed = aim.expected_failure().map(|it| evaluation.root_instance().node(it));
        arguments(&evaluation, |node| failed.is_none_or(|it| !node.prerequisites().contains(&it)))
    }

    /// Judges just these rules, which is far cheaper than a run.
    pub(super) fn statuses(&self, inputs: &Assignment, rules: &[&Rule]) -> Vec<Status> {
        let scenario = with_inputs(&self.blank, inputs);
        let evaluation = Evaluation::new(self.reader, self.root, &scenario);
        rules.iter().map(|rule| status(&evaluation, rule)).collect()
    }

    /// The run as it would be read from the file. `None` if it is past a limit of the parser.
    fn load(&self, inputs: &Assignment, aim: Aim) -> Option<Scenario> {
        let expected = aim.expected_failure().map(|it| self.root.module.address(it));
        let mut file = Body::default();
        self.mocks.write(&mut file);
        file.block("run \"trial\"", &self.mocks.run(inputs, expected.as_deref()));
        let draft = SourceFile::draft(&self.path, Role::Test, &format!("{file}\n"));
        let run = self.root.runs_of_draft(self.reader, &draft).pop()?;
        Some(with_inputs(&run, &Assignment::new()))
    }
}

fn status(evaluation: &Evaluation, rule: &Rule) -> Status {
    let statuses = evaluation.root_instance().verdicts(rule).map(|it| it.outcome.status());
    statuses.min().unwrap_or(Status::Pass)
}

/// The names in a rule's condition.
pub(super) fn words(rule: &Rule) -> BTreeSet<&str> {
    let condition = rule.condition().map_or("", |it| rule.block.site.text(it.range));
    condition.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).collect()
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
