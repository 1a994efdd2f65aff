//! What the probe found in one rule, and the diagnostics that the reports of a module make.

use std::cmp::Reverse;

use tfcond_model::paths::file_name;
use tfcond_model::{Code, Diagnostic, Location, Module, Related, Rule, Table, Version};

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
    pub(crate) fn of(rule: &Rule, diagnostic: Diagnostic) -> RuleReport {
        RuleReport {
            rule: rule.block.location(),
            diagnostics: vec![diagnostic],
            too_new: Vec::new(),
        }
    }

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

/// Each with the rule that it marks. One line of `required_version` is behind all that is too new
/// for it, so that has one diagnostic. So has a null that crashes several rules of a block. A place
/// that `is_silenced` keeps its own.
pub fn diagnostics<'m>(
    module: &Module,
    reports: Vec<(&'m Rule, RuleReport)>,
    is_silenced: impl Fn(&Rule, &Diagnostic) -> bool,
) -> Vec<(Option<&'m Rule>, Diagnostic)> {
    let (mut diagnostics, mut too_new) = (Vec::new(), Vec::new());
    let mut null_crashes: Table<_, Vec<_>> = Table::default();
    for (rule, report) in reports {
        for diagnostic in report.diagnostics {
            if is_null_crash(&diagnostic) && !is_silenced(rule, &diagnostic) {
                let cause = (rule.owner, diagnostic.summary.clone(), diagnostic.caveats.is_empty());
                null_crashes.entry(cause).or_default().push((rule, diagnostic));
            } else {
                diagnostics.push((Some(rule), diagnostic));
            }
        }
        for (needed, diagnostic) in report.too_new {
            if is_silenced(rule, &diagnostic) {
                diagnostics.push((Some(rule), diagnostic));
            } else {
                too_new.push((needed, diagnostic));
            }
        }
    }
    diagnostics.extend(null_crashes.into_values().filter_map(merged));
    let too_low = RequiredVersion::of(module).and_then(|it| too_low(&it, too_new));
    diagnostics.extend(too_low.map(|it| (None, it)));
    diagnostics
}

fn is_null_crash(diagnostic: &Diagnostic) -> bool {
    diagnostic.code == Code::ConditionCanCrash && diagnostic.summary.ends_with(" is null")
}

/// Tells in full of the first crash, and lists the others. Its guard brings theirs along.
fn merged(crashes: Vec<(&Rule, Diagnostic)>) -> Option<(Option<&Rule>, Diagnostic)> {
    let mut crashes = crashes.into_iter();
    let (rule, mut first) = crashes.next()?;
    match crashes.len() {
        0 => {}
        1 => first.add_line("One more rule of this block crashes in the same way."),
        more => first.add_line(&format!("{more} more rules of this block crash in the same way.")),
    }
    for (_, other) in crashes {
        first.related.push(Related::new(other.location, "This rule crashes too"));
        if let (Some(all), Some(guard)) = (first.fixes.first_mut(), other.fixes.first()) {
            all.edits.extend(guard.edits.iter().cloned());
        }
    }
    Some((Some(rule), first))
}

/// Tells in full of the gravest use, and lists all that its version would mend.
fn too_low(required: &RequiredVersion, mut uses: Vec<(Version, Diagnostic)>) -> Option<Diagnostic> {
    uses.sort_by_key(|(needed, it)| (!it.caveats.is_empty(), Reverse(*needed)));
    let needed = uses.first()?.0;
    uses.retain(|(own, _)| *own <= needed);
    let (_, first) = uses.first()?;
    let (file, line) = (file_name(&first.location.file.path), first.location.line());
    let mut diagnostic = Diagnostic {
        location: required.attribute.value_location(),
        detail: format!("It is in {file}, line {line}. {}", first.detail),
        fixes: Vec::new(),
        fault_count: uses.len(),
        ..first.clone()
    };
    for (_, it) in &uses {
        let need = it.summary.split_once(", but ").map_or(&*it.summary, |(need, _)| need);
        diagnostic.related.push(Related::new(it.location.clone(), need));
    }
    match uses.len() - 1 {
        0 => {}
        1 => diagnostic.add_line("One more place needs a newer release."),
        more => diagnostic.add_line(&format!("{more} more places need a newer release.")),
    }
    let alternative =
        if first.witness.is_some() { "guard with ? : instead" } else { "do without it" };
    if let Some(cap) = required.cap_below(needed) {
        diagnostic
            .add_line(&format!("The bound {cap} rules out newer releases, so {alternative}."));
    } else {
        let constraint = required.raised(needed);
        diagnostic.add_line(&format!("Write required_version = {constraint}, or {alternative}."));
        diagnostic.fixes.push(required.raise(needed));
    }
    let guards = uses.iter().filter_map(|(_, it)| it.fixes.first()).cloned();
    diagnostic.fixes.extend(guards.reduce(|mut all, next| {
        all.edits.extend(next.edits);
        all
    }));
    Some(diagnostic)
}
