//! What the probe found in one rule, and the diagnostics that the reports of a module make.

use tfcond_model::{Diagnostic, Location, Module, Related, Rule, Table, Version};

use crate::required_version::RequiredVersion;

#[derive(Clone)]
pub struct RuleReport {
    /// The block of the rule. Every location in the report is inside it.
    pub(crate) rule: Location,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The uses of something that an allowed release lacks, each with the version that it needs.
    pub(crate) too_new: Vec<(Version, Diagnostic)>,
}

impl RuleReport {
    /// Whether `rule` is, to the letter, the one that was probed.
    pub fn is_about(&self, rule: &Rule) -> bool {
        self.rule.text() == rule.text()
    }

    /// The same report at the place where `rule` stands. If its text has changed, the old ranges
    /// mean nothing, so each diagnostic marks the whole condition and has no fix.
    pub fn moved_to(&self, rule: &Rule) -> RuleReport {
        let mut moved = RuleReport { rule: rule.block.location(), ..self.clone() };
        let shift = |location: &mut Location| {
            let in_rule = location.range - self.rule.range.start();
            *location = moved.rule.file.locate(in_rule + moved.rule.range.start());
        };
        let too_new = moved.too_new.iter_mut().map(|(_, diagnostic)| diagnostic);
        for diagnostic in moved.diagnostics.iter_mut().chain(too_new) {
            if self.is_about(rule) {
                shift(&mut diagnostic.location);
                let edits = diagnostic.fixes.iter_mut().flat_map(|fix| &mut fix.edits);
                edits.for_each(|edit| shift(&mut edit.location));
            } else {
                diagnostic.location = rule.condition_location();
                diagnostic.fixes.clear();
            }
            // In JSON, an expression is inside a string, where the new text would need escapes.
            if moved.rule.file.is_json() {
                diagnostic.fixes.clear();
            }
        }
        moved
    }
}

/// One line of `required_version` is behind all the uses of a feature, so they share a diagnostic.
/// A use that `is_silenced` keeps its own.
pub fn diagnostics<'m>(
    module: &Module,
    reports: Vec<(&'m Rule, RuleReport)>,
    is_silenced: impl Fn(&Rule, &Diagnostic) -> bool,
) -> Vec<(&'m Rule, Diagnostic)> {
    let mut diagnostics = Vec::new();
    let mut by_feature: Table<String, Vec<_>> = Table::default();
    for (rule, report) in reports {
        diagnostics.extend(report.diagnostics.into_iter().map(|it| (rule, it)));
        for (needed, it) in report.too_new {
            if is_silenced(rule, &it) {
                diagnostics.push((rule, it));
            } else {
                by_feature.entry(it.summary.clone()).or_default().push((rule, needed, it));
            }
        }
    }
    let required_version = RequiredVersion::of(module);
    for mut uses in by_feature.into_values() {
        let (rule, needed, mut first) = uses.remove(0);
        first.fault_count += uses.len();
        if let Some(required) = &required_version {
            let location = required.attribute.value_location();
            first.related.push(Related::new(location, "The releases that the module allows"));
            first.fixes.push(required.raise(needed));
        }
        match uses.len() {
            0 => {}
            1 => first.add_line("One more place needs it."),
            more => first.add_line(&format!("{more} more places need it.")),
        }
        for (.., other) in uses {
            first.related.push(Related::new(other.location, "Also needed here"));
        }
        diagnostics.push((rule, first));
    }
    diagnostics
}
