//! Turns verdicts and problems into the diagnostics that a person should read.

mod blame;
mod failure;
mod influences;
mod merge;
mod occurrence;
mod refusals;
mod silence;
mod triage;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Code, Evaluation, Fault, Frame, Location, Module, Prediction, Problem, Role, Root, Rule,
    Severity, Verdict,
};

pub use self::merge::diagnostics;
use self::occurrence::Occurrence;
pub(crate) use self::silence::{DIRECTIVE, applies as is_silenced};
use self::triage::{Triage, Weight};
use crate::{Diagnostic, Settings};

/// How many failures of one rule are explained, for each module call and weight in a scenario.
const MOST_EXPLAINED: usize = 200;

/// What all the explanations of one root may spend on evaluating again.
const EXPLANATION_STEPS: usize = 5_000_000;

/// A diagnostic from one instance in one scenario, before it is merged with its like.
pub(crate) struct Finding {
    diagnostic: Diagnostic,
    /// The rule that it is a verdict of.
    rule: Option<Location>,
    /// Which instance and scenario. `None` when it holds whatever the inputs are.
    occurrence: Option<Occurrence>,
}

pub(crate) struct Findings<'a> {
    settings: &'a Settings,
    root: &'a Root,
    findings: Vec<Finding>,
    explanation_steps: usize,
    /// Each limit is reported where it first shows.
    limits: FxHashSet<(Severity, String)>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(settings: &'a Settings, root: &'a Root) -> Findings<'a> {
        let mut findings = Findings::empty(settings, root);
        findings.add_problems(&root.problems);
        findings
    }

    pub(crate) fn empty(settings: &'a Settings, root: &'a Root) -> Findings<'a> {
        Findings {
            settings,
            root,
            findings: Vec::new(),
            explanation_steps: EXPLANATION_STEPS,
            limits: FxHashSet::default(),
        }
    }

    /// Adds what is wrong with a module whatever its inputs are.
    pub(crate) fn add_module(&mut self, module: &Module) {
        self.add_problems(&module.problems_in(self.root.release));
        for rule in &module.rules {
            for diagnostic in refusals::of(rule, module, self.root) {
                self.add(diagnostic, Some(rule), None);
            }
        }
    }

    pub(crate) fn add_scenario(
        &mut self,
        evaluation: &Evaluation,
        verdicts: &[Verdict],
        faults: Vec<Fault>,
        prediction: Option<&Prediction>,
    ) {
        let triage = Triage::new(evaluation, verdicts, &faults, prediction, self.settings);
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for verdict in verdicts.iter().filter(|verdict| verdict.outcome.status().is_bad()) {
            let weight = triage.verdict(verdict);
            if weight == Weight::None {
                continue;
            }
            let call = verdict.frame.instance.caller().map(|(call, _)| call.block.location());
            let count = counts
                .entry((verdict.rule.block.location(), call, weight == Weight::Full))
                .or_default();
            *count += 1;
            self.add_verdict(verdict, weight, *count <= MOST_EXPLAINED);
        }

        for fault in faults {
            if fault.problem.code == Code::LimitExceeded
                && !self.is_new_limit(evaluation, &fault.problem)
            {
                continue;
            }
            let weight = triage.fault(&fault);
            if weight != Weight::None {
                let instance = evaluation.instance(fault.node.instance);
                let mut diagnostic = weight.apply(Diagnostic::from(fault.problem));
                diagnostic.location = blame::outside_installed(instance, diagnostic.location);
                let frame =
                    (!evaluation.is_validation()).then(|| instance.frame(fault.node.symbol));
                self.add(diagnostic, None, frame);
            }
        }
        self.add_problems(prediction.map_or(&[], |prediction| &prediction.problems));
    }

    fn is_new_limit(&mut self, evaluation: &Evaluation, limit: &Problem) -> bool {
        // The validation pass comes last, and would only run away in the same place.
        if evaluation.is_validation()
            && self.limits.iter().any(|(severity, _)| *severity <= limit.severity)
        {
            return false;
        }
        self.limits.insert((limit.severity, limit.detail.clone()))
    }

    pub(crate) fn finish(self) -> Vec<Finding> {
        self.findings
    }

    fn add_verdict(&mut self, verdict: &Verdict, weight: Weight, explain: bool) {
        let allowance = &verdict.frame.instance.evaluation.allowance;
        let diagnostics = allowance.draw_on(&mut self.explanation_steps, || {
            failure::diagnostics(verdict, explain && !allowance.is_spent())
        });
        // What a data file holds is somebody's choice, whichever default it is compared with.
        let blames_data = diagnostics.iter().any(|it| it.location.file.role == Role::Data);
        let weight = if weight == Weight::Defaults && blames_data { Weight::Full } else { weight };
        let frame = verdict.rule.refusal.is_none().then_some(verdict.frame);
        for diagnostic in diagnostics {
            self.add(weight.apply(diagnostic), Some(verdict.rule), frame);
        }
    }

    fn add_problems(&mut self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.add(problem.clone().into(), None, None));
    }

    /// Applies `tfcond.toml` and the comments that silence a place.
    pub(crate) fn add(
        &mut self,
        mut diagnostic: Diagnostic,
        rule: Option<&Rule>,
        frame: Option<Frame>,
    ) {
        let project = &self.root.project;
        match project.severities.get(&diagnostic.code) {
            Some(None) => return,
            // A hint stays one: it was lowered because Terraform would not report it.
            Some(Some(severity)) if diagnostic.severity != Severity::Hint => {
                diagnostic.severity = *severity
            }
            _ => {}
        }
        if !project.excludes(&diagnostic.location.file.path) && !is_silenced(&diagnostic, rule) {
            let occurrence =
                frame.map(|it| Occurrence::new(it, &diagnostic.location, self.settings));
            self.findings.push(Finding {
                diagnostic,
                rule: rule.map(|rule| rule.block.location()),
                occurrence,
            });
        }
    }
}
