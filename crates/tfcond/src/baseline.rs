//! The diagnostics that a team has accepted for now, so that only new ones fail a check.

mod file;
mod former;
mod identity;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::{Either, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_analysis::{Diagnostic, Judgement, Severity, Sighting, paths};

use self::file::Entry;
use self::former::{AcceptedUses, is_former};
use self::identity::{Identifier, Identity};
use crate::selection::Selection;
use crate::terminal::{self, one_line};

pub(crate) struct Baseline {
    /// The folder that its paths start from.
    base: PathBuf,
    entries: Vec<Entry>,
}

pub(crate) struct Comparison<'a> {
    pub(crate) new: Vec<Sighting<'a>>,
    pub(crate) known: Vec<Sighting<'a>>,
    pub(crate) stale_entries: usize,
}

/// The sightings that one entry would record.
struct Group {
    entry: Entry,
    /// Their indexes.
    members: Vec<usize>,
}

/// What found no match.
struct Leftovers {
    groups: Vec<Group>,
    entries: usize,
}

impl Baseline {
    pub(crate) fn read(selection: &Selection, given: &Path) -> Result<Baseline> {
        let path = paths::join(&selection.settings.working_dir, given);
        let entries = file::read(&path)
            .with_context(|| format!("cannot use the baseline {}", given.display()))?;
        Ok(Baseline { base: base(selection, &path), entries })
    }

    /// Writes a baseline of `faults`, and says so.
    pub(crate) fn record(
        selection: &Selection,
        judgements: &[Arc<Judgement>],
        faults: &[Sighting],
        given: &Path,
    ) -> Result<()> {
        let path = paths::join(&selection.settings.working_dir, given);
        let groups =
            groups(Identifier::new(selection, judgements, &base(selection, &path)), faults);
        let entries = groups.into_iter().map(|group| group.entry).collect_vec();
        file::write(&selection.real(&path), &entries)
            .with_context(|| format!("cannot write the baseline {}", given.display()))?;
        let noun = if entries.len() == 1 { "entry" } else { "entries" };
        let name = one_line(&selection.relative(&path));
        terminal::print_note(&format!("Wrote {} {noun} to the baseline {name}.", entries.len()));
        Ok(())
    }

    pub(crate) fn compare<'a>(
        &self,
        selection: &Selection,
        judgements: &[Arc<Judgement>],
        faults: Vec<Sighting<'a>>,
    ) -> Comparison<'a> {
        let found = groups(Identifier::new(selection, judgements, &self.base), &faults);
        let mut found = found.into_iter().into_group_map_by(|it| it.entry.identity.in_any_order());
        let (former, recorded): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|it| is_former(it));
        let recorded = recorded.into_iter().into_group_map_by(|it| it.identity.in_any_order());

        let (mut new, mut stale_entries) = (Vec::new(), 0);
        for (identity, entries) in recorded {
            let leftovers = match_up(&entries, found.remove(&identity).unwrap_or_default());
            new.extend(leftovers.groups);
            if leftovers.entries > 0 && self.was_looked_for(&identity, selection, judgements) {
                stale_entries += leftovers.entries;
            }
        }
        new.extend(found.into_values().flatten());

        let mut accepted = AcceptedUses::new(&former);
        new.sort_by_key(|group| group.members[0]);
        new.retain(|group| !accepted.take(&group.entry, faults[group.members[0]].diagnostic));
        let unused = former.iter().filter(|it| accepted.is_unused(it));
        stale_entries +=
            unused.filter(|it| self.was_looked_for(&it.identity, selection, judgements)).count();

        let new = new.iter().flat_map(|group| &group.members).copied().collect::<FxHashSet<_>>();
        let new_failures: FxHashSet<_> = new.iter().map(|&index| failure(faults[index])).collect();
        let (new, known) = faults.into_iter().enumerate().partition_map(|(index, it)| {
            let echoes_new = it.diagnostic.is_echo && new_failures.contains(&failure(it));
            if new.contains(&index) || echoes_new { Either::Left(it) } else { Either::Right(it) }
        });
        Comparison { new, known, stale_entries }
    }

    /// A check of one folder or scenario says nothing of the entries for the others.
    fn was_looked_for(
        &self,
        identity: &Identity,
        selection: &Selection,
        judgements: &[Arc<Judgement>],
    ) -> bool {
        let settings = &selection.settings;
        if settings.scenario.is_some() || !settings.inputs.is_empty() || !settings.probe {
            return false;
        }
        let place = paths::join(&self.base, identity.root.as_ref().unwrap_or(&identity.file));
        selection.dirs.iter().any(|dir| place.starts_with(dir))
            || judgements.iter().any(|it| it.root == place || it.reads(&place))
    }
}

/// Takes entries and groups that differ only in severity and in their positions in lists.
fn match_up(entries: &[&Entry], groups: Vec<Group>) -> Leftovers {
    let mut left = entries.iter().map(|entry| entry.count).collect_vec();
    let mut changed: BTreeMap<Severity, Vec<Group>> = BTreeMap::new();
    for group in groups {
        let Entry { identity, severity, count } = &group.entry;
        let same =
            entries.iter().position(|it| it.identity == *identity && it.severity == *severity);
        match same {
            Some(index) if left[index] >= *count => left[index] -= count,
            _ => changed.entry(*severity).or_default().push(group),
        }
    }

    let mut new = Vec::new();
    for (severity, groups) in changed {
        let mut wanted: usize = groups.iter().map(|group| group.entry.count).sum();
        for (entry, left) in entries.iter().zip(&mut left) {
            // An error may have become a warning, but not the reverse.
            if entry.severity <= severity {
                let taken = wanted.min(*left);
                *left -= taken;
                wanted -= taken;
            }
        }
        // There are more than were recorded, and nothing tells the old from the new.
        if wanted > 0 {
            new.extend(groups);
        }
    }
    let unused = entries.iter().zip(left).filter(|(entry, left)| entry.count == *left);
    Leftovers { groups: new, entries: unused.count() }
}

/// What an echo has in common with the diagnostics that it repeats.
fn failure(sighting: Sighting<'_>) -> impl Hash + Eq {
    let occurrence = sighting.occurrence().map(|it| (&it.within, &it.instance));
    (sighting.root_dir(), &sighting.diagnostic.rule, sighting.diagnostic.code, occurrence)
}

/// Sorted. Echoes are in none.
fn groups(mut identifier: Identifier, faults: &[Sighting]) -> Vec<Group> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, &sighting) in faults.iter().enumerate().filter(|(_, it)| !it.diagnostic.is_echo) {
        let key = (identifier.identify(sighting), sighting.diagnostic.severity);
        groups.entry(key).or_default().push(index);
    }
    let groups = groups.into_iter().map(|((identity, severity), members)| {
        // A fault that needs no inputs is seen by every root that reads its file.
        let distinct = members.iter().map(|&index| faults[index]).unique_by(|it| {
            let instance = it.occurrence().map(|it| &it.instance);
            (it.diagnostic.location.range, &it.diagnostic.summary, instance)
        });
        let count = distinct.map(|it| it.diagnostic.fault_count).sum();
        Group { entry: Entry { identity, severity, count }, members }
    });
    groups.collect()
}

/// One for each of `diagnostics`, which come in the order of their places. It is of the part of an
/// entry that all the occurrences of a diagnostic share, with a number for those that are alike.
pub(crate) fn fingerprints(
    selection: &Selection,
    judgements: &[Arc<Judgement>],
    diagnostics: &[&Diagnostic],
) -> Vec<String> {
    let base = repository(selection).unwrap_or(&selection.settings.working_dir);
    let mut identifier = Identifier::new(selection, judgements, base);
    // A merged diagnostic is the first of its sightings, with more said.
    let key = |it: &Diagnostic| (it.location.clone(), it.code, it.rule.clone());
    let sightings = judgements.iter().flat_map(|judgement| judgement.sightings());
    let sightings: FxHashMap<_, _> = sightings.map(|it| (key(it.diagnostic), it)).collect();

    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let fingerprints = diagnostics.iter().map(|diagnostic| {
        let digest = identifier.identify(sightings[&key(diagnostic)]).fingerprint();
        let count = counts.entry(digest.clone()).or_default();
        *count += 1;
        format!("{digest}:{count}")
    });
    fingerprints.collect()
}

/// The folder of the baseline at `path`. One that is kept outside the repository has nothing to do
/// with where that is checked out, so its paths start from the repository.
fn base(selection: &Selection, path: &Path) -> PathBuf {
    let folder = selection.real(path.parent().unwrap_or(path));
    match repository(selection) {
        Some(repository) if !folder.starts_with(repository) => repository.to_owned(),
        _ => folder,
    }
}

fn repository(selection: &Selection) -> Option<&Path> {
    let first = selection.dirs.first().or(selection.files.first())?;
    paths::repository(&*selection.disk, first)
}
