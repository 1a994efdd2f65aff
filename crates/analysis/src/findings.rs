//! Turns verdicts and problems into the diagnostics that a person should read.

mod blame;
mod failure;
mod merge;
mod refusals;
mod silence;
mod triage;

use rustc_hash::FxHashMap;
use tfcond_model::{
    Evaluation, Fault, Location, Module, Prediction, Problem, Root, Rule, Severity, Verdict,
};

pub use self::merge::diagnostics;
pub(crate) use self::silence::{DIRECTIVE, applies as is_silenced};
use self::triage::{Triage, Weight};
use crate::wording::occurrence;
use crate::{Diagnostic, Settings};

/// How many failures of one rule in one scenario are traced to the elements at fault.
const MOST_EXPLAINED: usize = 200;

/// A diagnostic from one instance in one scenario, before it is merged with its like.
pub(crate) struct Finding {
    diagnostic: Diagnostic,
    /// The rule that it is a verdict of.
    rule: Option<Location>,
    /// Which instance and scenario. `None` when it holds whatever the inputs are.
    occurrence: Option<String>,
}

pub(crate) struct Findings<'a> {
    settings: &'a Settings,
    root: &'a Root,
    findings: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(settings: &'a Settings, root: &'a Root) -> Findings<'a> {
        let mut findings = Findings::empty(settings, root);
        findings.add_problems(&root.problems);
        findings
    }

    pub(crate) fn empty(settings: &'a Settings, root: &'a Root) -> Findings<'a> {
        Findings { settings, root, findings: Vec::new() }
    }

    /// Adds what is wrong with a module whatever its inputs are.
    pub(crate) fn add_module(&mut self, module: &Module) {
        self.add_problems(&module.problems);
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
        let triage = Triage::new(evaluation, verdicts, prediction);
        let mut explained: FxHashMap<*const Rule, usize> = FxHashMap::default();
        for verdict in verdicts.iter().filter(|verdict| verdict.outcome.status().is_bad()) {
            let weight = triage.verdict(verdict);
            if weight == Weight::None {
                continue;
            }
            let count = explained.entry(verdict.rule).and_modify(|count| *count += 1).or_insert(1);
            let occurrence =
                verdict.rule.refusal.is_none().then(|| occurrence(verdict.frame, self.settings));
            for diagnostic in failure::diagnostics(verdict, *count <= MOST_EXPLAINED) {
                self.add(weight.apply(diagnostic), Some(verdict.rule), occurrence.clone());
            }
        }

        for fault in faults {
            let weight = triage.fault(&fault);
            if weight != Weight::None {
                let instance = evaluation.instance(fault.node.instance);
                let mut diagnostic = weight.apply(Diagnostic::from(fault.problem));
                diagnostic.location = blame::outside_installed(instance, diagnostic.location);
                let occurrence = occurrence(instance.frame(fault.node.symbol), self.settings);
                self.add(diagnostic, None, (!evaluation.is_validation()).then_some(occurrence));
            }
        }
        self.add_problems(prediction.map_or(&[], |prediction| &prediction.problems));
    }

    pub(crate) fn finish(self) -> Vec<Finding> {
        self.findings
    }

    fn add_problems(&mut self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.add(problem.clone().into(), None, None));
    }

    /// Applies `tfcond.toml` and the comments that silence a place.
    pub(crate) fn add(
        &mut self,
        mut diagnostic: Diagnostic,
        rule: Option<&Rule>,
        occurrence: Option<String>,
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
            self.findings.push(Finding {
                diagnostic,
                rule: rule.map(|rule| rule.block.location()),
                occurrence,
            });
        }
    }
}
