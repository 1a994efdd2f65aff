//! Makes one diagnostic of the same failure in many instances, scenarios and roots.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Scenario, Table};

use super::Finding;
use crate::wording::enumerate;
use crate::{Diagnostic, Judgement};

const MOST_NAMED: usize = 6;
const MOST_RELATED: usize = 20;

/// The diagnostics of all the judgements, in the order of their places.
pub fn diagnostics(judgements: &[Arc<Judgement>]) -> Vec<Diagnostic> {
    let mut groups: Table<_, Vec<&Finding>> = Table::default();
    for finding in
        judgements.iter().sorted_by_key(|it| &it.root).flat_map(|judgement| &judgement.findings)
    {
        let Diagnostic { location, code, summary, .. } = &finding.diagnostic;
        // A rule's message may differ from one instance to the next.
        let what = finding.rule.as_ref().ok_or(summary);
        groups.entry((location, code, what)).or_default().push(finding);
    }
    groups.sort_unstable_keys();
    groups.into_values().filter_map(merge).collect()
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
