//! Makes one diagnostic of the same failure in many instances, scenarios and roots.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Root, Table};

use super::{Finding, occurrence};
use crate::probe::is_repeated_by;
use crate::{Diagnostic, Judgement};

const MOST_MESSAGES: usize = 3;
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

impl Finding {
    /// What comes from an evaluation has the marks to keep it from showing a secret.
    pub(crate) fn without_secrets_of(self, root: &Root) -> Finding {
        if self.occurrence.is_some() {
            return self;
        }
        Finding { diagnostic: self.diagnostic.without_secrets_of(root), ..self }
    }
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

    let occurrences: Option<Vec<_>> = group.iter().map(|it| it.occurrence.as_ref()).collect();
    let Some(occurrences) = occurrences else { return Some(merged) };
    occurrence::lines(&occurrences).iter().for_each(|line| merged.add_line(line));
    let messages = group.iter().map(|finding| &finding.diagnostic.summary).zip(&occurrences);
    for (message, other) in messages.unique_by(|it| it.0).skip(1).take(MOST_MESSAGES) {
        merged.add_line(&format!("{} it says: {message}", other.beside(occurrences[0])));
    }
    Some(merged)
}
