//! Shows what the probe finds. A probe takes longer than a keystroke, so until it is done a
//! judgement shows what the last one found, and no warning flickers.

#[cfg(test)]
mod tests;

use std::ptr;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use parking_lot::Mutex;
use tfcond_model::{Diagnostic, Root, Rule};
use tfcond_probe::RuleReport;

use crate::policy;
use crate::settings::Settings;

/// The probe's part of a judgement.
#[derive(Default)]
pub(crate) struct ProbeFindings {
    provisional: Vec<Diagnostic>,
    settled: OnceLock<Vec<Diagnostic>>,
    /// What the last finished probe found. All the judgements of a root share it.
    last: Arc<Mutex<Vec<FaultyRule>>>,
}

struct FaultyRule {
    owner: String,
    /// Which of the owner's rules it is.
    position: usize,
    report: RuleReport,
}

impl ProbeFindings {
    /// Probes nothing, and takes no time unless the root had faults before.
    pub(crate) fn after(earlier: Option<&Self>, settings: &Settings, root: &Root) -> Self {
        if !settings.probe {
            return Self { settled: Vec::new().into(), ..Self::default() };
        }
        let last = earlier.map(|it| it.last.clone()).unwrap_or_default();
        let provisional = shown(root, recall(&last.lock(), root));
        Self { provisional, settled: OnceLock::new(), last }
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        self.settled.get().unwrap_or(&self.provisional)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.settled.get().is_some()
    }

    pub(crate) fn settle(&self, root: &Root, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        let Some(reports) = tfcond_probe::probe(root, is_interrupted) else { return };
        let rules = root.module.rules.iter().into_group_map_by(|rule| rule.owner);
        let remember = |(rule, report): &(&Rule, RuleReport)| FaultyRule {
            owner: root.module.address(rule.owner),
            position: rules[&rule.owner].iter().take_while(|it| !ptr::eq(**it, *rule)).count(),
            report: report.clone(),
        };
        *self.last.lock() = reports.iter().map(remember).collect();
        self.settled.get_or_init(|| shown(root, reports));
    }
}

/// Moves each report to its owner's rule with the same text, or else to the one in its position.
fn recall<'r>(last: &[FaultyRule], root: &'r Root) -> Vec<(&'r Rule, RuleReport)> {
    if last.is_empty() {
        return Vec::new();
    }
    let rules = root.module.rules.iter().into_group_map_by(|rule| root.module.address(rule.owner));
    let recall = |FaultyRule { owner, position, report }: &FaultyRule| {
        let siblings = rules.get(owner)?;
        let rule = *siblings.iter().find(|it| report.is_about(it)).or(siblings.get(*position))?;
        rule.condition().is_some().then(|| (rule, report.moved_to(rule)))
    };
    last.iter().filter_map(recall).collect()
}

fn shown(root: &Root, reports: Vec<(&Rule, RuleReport)>) -> Vec<Diagnostic> {
    let is_silenced = |rule: &Rule, it: &Diagnostic| {
        policy::is_silenced(it, Some(rule)) || root.project.excludes(&it.location.file.path)
    };
    let diagnostics = tfcond_probe::diagnostics(&root.module, reports, is_silenced);
    diagnostics.into_iter().filter_map(|(rule, it)| policy::apply(it, rule, root)).collect()
}
