//! Makes one diagnostic of the same failure in many instances, scenarios and roots.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_model::{Code, Diagnostic, Occurrence, Related, Role, Root, Table, Within};

use super::occurrence;
use crate::Settings;
use crate::wording::enumerate;

const MOST_MESSAGES: usize = 3;
const MOST_RELATED: usize = 20;
const MOST_ROOTS: usize = 5;

/// A diagnostic as one root found it, in one instance and scenario at most.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub diagnostic: &'a Diagnostic,
    pub(crate) root: &'a Root,
    pub(crate) settings: &'a Settings,
}

impl<'a> Sighting<'a> {
    pub fn root_dir(self) -> &'a Path {
        &self.root.dir
    }

    /// `None` if it holds whatever the inputs are.
    pub fn occurrence(self) -> Option<&'a Occurrence> {
        self.diagnostic.occurrences.first()
    }

    fn root_name(self) -> String {
        self.settings.relative(&self.root.dir)
    }
}

/// In the order of their places. Files to which `real_path` gives the same name count as one, and a
/// diagnostic keeps the name that its first root knows the file by.
pub fn merge<'a>(
    sightings: impl Iterator<Item = Sighting<'a>>,
    real_path: &dyn Fn(&Arc<Path>) -> Arc<Path>,
) -> Vec<Diagnostic> {
    let mut groups: Table<_, Vec<Sighting>> = Table::default();
    let mut first_copies: Table<_, _> = Table::default();
    for sighting in sightings {
        let Diagnostic { location, code, rule, summary, .. } = sighting.diagnostic;
        let (file, range) = (real_path(&location.file.path), location.range);
        // A rule's message may differ from one instance to the next, and roots may each have a copy.
        let rule = rule.as_ref().map(|rule| {
            let first = first_copies.entry((file.clone(), range, rule.text()));
            first.or_insert_with(|| (real_path(&rule.file.path), rule.range.start())).clone()
        });
        // A broken data file is one mistake, however many rules read it.
        let rule = if *code == Code::SyntaxError { None } else { rule };
        let key = (file, range.start(), range.end(), code, rule.ok_or(summary));
        groups.entry(key).or_default().push(sighting);
    }
    groups.sort_unstable_keys();

    let mut merged = Vec::new();
    for (file, groups) in &groups.into_iter().chunk_by(|((file, ..), _)| file.clone()) {
        let in_file = groups.filter_map(|(_, group)| merge_alike(group, &file, real_path));
        merged.extend(with_each_unset_once(without_foreseen(in_file)));
    }
    merged
}

/// Makes one of a crash and the warning of it. `diagnostics` are those of one file, in order.
fn without_foreseen(diagnostics: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    for next in diagnostics {
        match kept.pop_if(|last| foresees(last, &next) || foresees(&next, last)) {
            Some(last) => kept.push(graver(last, next)),
            None => kept.push(next),
        }
    }
    kept
}

/// A new variable is missing from every run of a test file, and one line sets it for them all.
fn with_each_unset_once(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    let mut firsts: Table<String, usize> = Table::default();
    for next in diagnostics {
        if next.code == Code::MissingInput && next.location.file.role == Role::Test {
            let first = *firsts.entry(next.summary.clone()).or_insert(kept.len());
            if let Some(first) = kept.get_mut(first) {
                if first.related.len() < MOST_RELATED {
                    first.related.push(Related::new(next.location, "This run has none either"));
                }
                continue;
            }
        }
        kept.push(next);
    }
    kept
}

fn merge_alike(
    mut group: Vec<Sighting>,
    file: &Path,
    real_path: &dyn Fn(&Arc<Path>) -> Arc<Path>,
) -> Option<Diagnostic> {
    let gravest = group.iter().map(|it| it.diagnostic.severity).min()?;
    group.retain(|it| it.diagnostic.severity == gravest);
    let mut merged = group[0].diagnostic.clone();
    merged.is_echo = group.iter().all(|it| it.diagnostic.is_echo);
    let related = group.iter().flat_map(|it| &it.diagnostic.related);
    let related = related.unique_by(|it| (real_path(&it.location.file.path), it.location.range));
    merged.related = related.take(MOST_RELATED).cloned().collect();

    let occurrences: Option<Vec<_>> = group.iter().map(|it| it.occurrence()).collect();
    let occurrences = occurrences.unwrap_or_default();
    merged.occurrences = occurrences.iter().copied().cloned().collect();
    if merged.code == Code::SyntaxError && merged.location.file.role == Role::Data {
        return Some(merged);
    }
    occurrence::lines(&occurrences).iter().for_each(|line| merged.add_line(line));
    if group.iter().any(|&it| leaves_root_unsaid(it, file)) {
        let roots = group.iter().map(|it| it.root_name()).unique().collect_vec();
        let plural = if roots.len() > 1 { "s" } else { "" };
        merged.add_line(&format!("In root module{plural} {}.", enumerate(&roots, MOST_ROOTS)));
    }
    let others = group.iter().unique_by(|it| &it.diagnostic.summary).skip(1);
    for &other in others.take(MOST_MESSAGES) {
        if let Some(difference) = difference(other, group[0]) {
            merged.add_line(&format!("{difference} it says: {}", other.diagnostic.summary));
        }
    }
    Some(merged)
}

/// Whether neither the marked `file` nor the occurrence tells which root it was found in.
fn leaves_root_unsaid(sighting: Sighting, file: &Path) -> bool {
    if *sighting.diagnostic.location.file.path != *file {
        return true;
    }
    let is_in_scenario =
        sighting.occurrence().is_some_and(|it| matches!(it.within, Within::Scenario(_)));
    let root = sighting.root_dir();
    is_in_scenario && !file.starts_with(root) && root != sighting.settings.working_dir
}

/// What tells `sighting` from `other`, such as `In scenario prod.tfvars`.
fn difference(sighting: Sighting, other: Sighting) -> Option<String> {
    let (own, others) = (sighting.occurrence()?, other.occurrence()?);
    if own.within == others.within && sighting.root_dir() != other.root_dir() {
        return Some(format!("In root module {}", sighting.root_name()));
    }
    Some(occurrence::difference(own, others))
}

/// Whether `error`, which some scenario's values raise, is the crash that the probe warns of.
fn foresees(warning: &Diagnostic, error: &Diagnostic) -> bool {
    let (warned, raised) = (warning.location.range, error.location.range);
    let is_same_crash = match warning.code {
        Code::ConditionCanCrash => warned == raised,
        Code::ImpossiblePath => warned.contains_range(raised) || raised.contains_range(warned),
        _ => false,
    };
    is_same_crash && error.code == Code::ConditionError && !error.is_echo
}

/// Keeps the fixes of both.
fn graver(first: Diagnostic, second: Diagnostic) -> Diagnostic {
    let (mut kept, dropped) =
        if first.severity <= second.severity { (first, second) } else { (second, first) };
    kept.fixes.extend(dropped.fixes);
    kept
}
