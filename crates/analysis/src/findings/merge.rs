//! Makes one diagnostic of the same failure in many instances, scenarios and roots.

use itertools::Itertools;
use tfcond_model::{Code, Diagnostic, Table};

use super::occurrence;

const MOST_MESSAGES: usize = 3;
const MOST_RELATED: usize = 20;

/// In the order of their places.
pub(crate) fn merge<'a>(diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
    let mut groups: Table<_, Vec<&Diagnostic>> = Table::default();
    for diagnostic in diagnostics.filter(|it| it.silenced_by.is_none()) {
        // A rule's message may differ from one instance to the next.
        let subject = diagnostic.rule.as_ref().ok_or(&diagnostic.summary);
        groups
            .entry((&diagnostic.location, diagnostic.code, subject))
            .or_default()
            .push(diagnostic);
    }
    groups.sort_unstable_keys();
    let merged = groups.into_values().filter_map(merge_alike);
    merged
        .coalesce(|first, second| match foresees(&first, &second) || foresees(&second, &first) {
            true => Ok(graver(first, second)),
            false => Err((first, second)),
        })
        .collect()
}

fn merge_alike(mut group: Vec<&Diagnostic>) -> Option<Diagnostic> {
    let gravest = group.iter().map(|it| it.severity).min()?;
    group.retain(|it| it.severity == gravest);
    let mut merged = group[0].clone();
    merged.is_echo = group.iter().all(|it| it.is_echo);
    let related = group.iter().flat_map(|it| &it.related).unique_by(|related| &related.location);
    merged.related = related.take(MOST_RELATED).cloned().collect();

    let occurrences: Option<Vec<_>> = group.iter().map(|it| it.occurrences.first()).collect();
    merged.occurrences = occurrences.iter().flatten().copied().cloned().collect();
    let Some(occurrences) = occurrences else { return Some(merged) };
    occurrence::lines(&occurrences).iter().for_each(|line| merged.add_line(line));
    let messages = group.iter().map(|it| &it.summary).zip(&occurrences);
    for (message, other) in messages.unique_by(|it| it.0).skip(1).take(MOST_MESSAGES) {
        merged.add_line(&format!(
            "{} it says: {message}",
            occurrence::difference(other, occurrences[0])
        ));
    }
    Some(merged)
}

/// Whether `error`, which some scenario's values raise, is the crash that the probe warns of.
fn foresees(warning: &Diagnostic, error: &Diagnostic) -> bool {
    let overlaps =
        warning.location.contains(&error.location) || error.location.contains(&warning.location);
    let is_about_crash = match warning.code {
        Code::ConditionCanCrash | Code::ImpossiblePath => true,
        Code::RequiresNewerVersion => warning.witness.is_some(),
        _ => false,
    };
    is_about_crash && error.code == Code::ConditionError && overlaps
}

/// Keeps the fixes of both.
fn graver(first: Diagnostic, second: Diagnostic) -> Diagnostic {
    let (mut kept, dropped) =
        if first.severity <= second.severity { (first, second) } else { (second, first) };
    kept.fixes.extend(dropped.fixes);
    kept
}
