//! Makes one diagnostic of the same failure in many instances, scenarios and roots.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Scenario, Table};

use super::Finding;
use crate::probe::is_repeated_by;
use crate::wording::enumerate;
use crate::{Diagnostic, Judgement};

const MOST_NAMED: usize = 6;
const MOST_RELATED: usize = 20;

/// The diagnostics of all the judgements, in the order of their places.
pub fn diagnostics(judgements: &[Arc<Judgement>]) -> Vec<Diagnostic> {
    let mut groups: Table<_, Vec<&Finding>> = Table::default();
    let sorted = judgements.iter().sorted_by_key(|it| &it.root);
    for finding in sorted.flat_map(|it| it.findings.iter().chain(it.probe.findings())) {
        let Diagnostic { location, code, summary, .. } = &finding.diagnostic;
        // A rule's message may differ from one instance to the next.
        let what = finding.rule.as_ref().ok_or(summary);
        groups.entry((location, code, what)).or_default().push(finding);
    }
    groups.sort_unstable_keys();
    let mut merged: Vec<Diagnostic> = Vec::new();
    for diagnostic in groups.into_values().filter_map(merge) {
        let is_same_crash = |last: &mut Diagnostic| {
            is_repeated_by(&diagnostic, last) || is_repeated_by(last, &diagnostic)
        };
        let Some(last) = merged.pop_if(is_same_crash) else {
            merged.push(diagnostic);
            continue;
        };
        // Of a crash that is both seen and foreseen, the graver report stays, with all the fixes.
        let (mut kept, dropped) = if last.severity <= diagnostic.severity {
            (last, diagnostic)
        } else {
            (diagnostic, last)
        };
        kept.fixes.extend(dropped.fixes);
        merged.push(kept);
    }
    merged
}

fn merge(mut group: Vec<&Finding>) -> Option<Diagnostic> {
    let gravest = group.iter().map(|finding| finding.diagnostic.severity).min()?;
    group.retain(|finding| finding.diagnostic.severity == gravest);
    let mut merged = group.first()?.diagnostic.clone();
    merged.is_echo = group.iter().all(|finding| finding.diagnostic.is_echo);
    let related = group
        .iter()
        .flat_map(|finding| &finding.diagnostic.related)
        .unique_by(|related| &related.location);
    merged.related = related.take(MOST_RELATED).cloned().collect();

    let occurrences: Option<Vec<&String>> =
        group.iter().map(|finding| finding.occurrence.as_ref()).unique().collect();
    match occurrences.as_deref() {
        None => {}
        Some([only]) if *only == Scenario::DEFAULT => {}
        Some(all) => merged.add_line(&format!("For {}.", enumerate(all, MOST_NAMED))),
    }
    let others =
        group.iter().unique_by(|finding| &finding.diagnostic.summary).skip(1).take(MOST_NAMED);
    for other in others {
        let occurrence = other.occurrence.as_deref().unwrap_or(Scenario::DEFAULT);
        merged.add_line(&format!("For {occurrence} it says: {}", other.diagnostic.summary));
    }
    Some(merged)
}
