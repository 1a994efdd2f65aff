//! The roots to judge, their latest judgements, and which one to judge next.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_analysis::{Analysis, Diagnostic, Judgement, Mark};

use super::catch_panic;
use super::judged::{Judged, marks};
use crate::snapshot::Snapshot;
use crate::status::FileRoots;

const SMALLEST_BATCH: usize = 8;

#[derive(Default)]
pub(super) struct Roots {
    /// Those found in the workspace folders.
    workspace: Vec<PathBuf>,
    /// The open files, and the root of each that has one.
    open: BTreeMap<Arc<Path>, Option<Arc<Path>>>,
    /// The roots that read each open file, so that no keystroke has to search for them.
    readers: FxHashMap<Arc<Path>, BTreeMap<Arc<Path>, Arc<Judgement>>>,
    judged: BTreeMap<Arc<Path>, Judged>,
    /// Never judged, or judged before a change to what they read.
    outdated: BTreeSet<Arc<Path>>,
    /// Publishing a file without the diagnostics of an outdated root would make those flicker, so
    /// the file waits for the root. These are the roots that each file waits for.
    awaited: FxHashMap<Arc<Path>, BTreeSet<Arc<Path>>>,
    /// That at which the roots were last checked against each other's secrets.
    secrets_revision: u64,
    /// The files whose diagnostics may differ from those last taken.
    touched_files: FxHashSet<Arc<Path>>,
}

impl Roots {
    pub(super) fn set_workspace(&mut self, roots: Vec<PathBuf>) {
        if self.workspace != roots {
            self.workspace = roots;
            self.match_wanted();
        }
    }

    pub(super) fn follow_open_files(&mut self, snapshot: &Snapshot) {
        let with_root = |file: &PathBuf| {
            let root = catch_panic(|| snapshot.analysis.root_of(file)).flatten();
            (file.as_path().into(), root.map(Arc::from))
        };
        let open = snapshot.files.documents.keys().map(with_root).collect();
        let earlier = mem::replace(&mut self.open, open);
        self.touched_files.extend(earlier.keys().chain(self.open.keys()).cloned());
        if self.open != earlier {
            self.match_wanted();
            self.find_readers_of_new_files();
        }
    }

    fn find_readers_of_new_files(&mut self) {
        self.readers.retain(|file, _| self.open.contains_key(file));
        for file in self.open.keys() {
            self.readers.entry(file.clone()).or_insert_with(|| {
                let reader = |it: &Judged| Some((it.root.clone(), it.if_reading(file)?));
                self.judged.values().filter_map(reader).collect()
            });
        }
    }

    fn note_reads(&mut self, judged: &Judged) {
        for (file, readers) in &mut self.readers {
            match judged.if_reading(file) {
                Some(judgement) => readers.insert(judged.root.clone(), judgement),
                None => readers.remove(&judged.root),
            };
        }
    }

    pub(super) fn of_open_files(&self) -> BTreeMap<Arc<Path>, FileRoots> {
        let latest = |root: &Arc<Path>| self.judged.get(root)?.judgement.clone();
        let with_roots = |(file, own): (&Arc<Path>, &Option<Arc<Path>>)| {
            let readers = self.readers.get(file).into_iter().flatten();
            let others = readers.filter(|(root, _)| Some(*root) != own.as_ref());
            let others = others.map(|(_, judgement)| judgement.clone()).collect();
            (file.clone(), FileRoots { own: own.as_ref().and_then(latest), others })
        };
        self.open.iter().map(with_roots).collect()
    }

    /// Whether a root has yet to be judged, or an open file's has yet to be probed.
    pub(super) fn has_work(&self) -> bool {
        let mut open = self.open.values().flatten().filter_map(|root| self.judged.get(root));
        !self.outdated.is_empty() || open.any(|it| it.awaits_probe)
    }

    /// Queues the roots that a new snapshot has made outdated. One that panicked gets another try.
    pub(super) fn invalidate(&mut self, analysis: &Analysis) {
        self.secrets_revision = analysis.secrets_revision();
        self.outdate(|it| it.panicked() || it.is_outdated(analysis));
    }

    /// Judging one root can outdate another, by telling it of a secret. That is looked for only once
    /// the queue is empty, since it means going through all the roots.
    pub(super) fn invalidate_exposed(&mut self, analysis: &Analysis) {
        if self.outdated.is_empty() && self.secrets_revision != analysis.secrets_revision() {
            self.secrets_revision = analysis.secrets_revision();
            self.outdate(|it| it.is_outdated(analysis));
        }
    }

    fn outdate(&mut self, is_affected: impl Fn(&Judged) -> bool) {
        let affected = self.judged.iter().filter(|(_, judged)| is_affected(judged));
        let newly: Vec<_> = affected
            .map(|(root, _)| root)
            .filter(|root| !self.outdated.contains(*root))
            .cloned()
            .collect();
        for root in &newly {
            for (file, marks) in &self.judged[root].marks {
                if !self.own_root_has(file, marks) {
                    self.awaited.entry(file.clone()).or_default().insert(root.clone());
                }
            }
        }
        self.outdated.extend(newly);
    }

    /// The callers of a module mostly repeat the diagnostics that it has by itself, and a keystroke
    /// in it should not wait for them. So this tells whether an open file's own root has `marks` too.
    fn own_root_has(&self, file: &Path, marks: &FxHashSet<Mark>) -> bool {
        let own =
            self.open.get(file).and_then(|root| self.judged.get(root.as_ref()?)?.marks.get(file));
        own.is_some_and(|own| marks.is_subset(own))
    }

    pub(super) fn store(&mut self, judged: Judged, latest: &Analysis) {
        // The root may have gone meanwhile, or have been judged from a later snapshot.
        if judged.is_outdated(latest) || !self.outdated.remove(&judged.root) {
            return;
        }
        self.touched_files.extend(judged.marks.keys().cloned());
        self.note_reads(&judged);
        if let Some(earlier) = self.judged.insert(judged.root.clone(), judged) {
            self.forget(earlier);
        }
    }

    fn forget(&mut self, judged: Judged) {
        for file in judged.marks.into_keys() {
            if let Some(roots) = self.awaited.get_mut(&file) {
                roots.remove(&judged.root);
            }
            self.touched_files.insert(file);
        }
    }

    /// The outdated roots that an open file waits for, if any does. The active file comes first.
    pub(super) fn next_urgent(&self, snapshot: &Snapshot) -> Option<Vec<Arc<Path>>> {
        let files = snapshot.active_file.iter().chain(snapshot.files.documents.keys());
        let mut batches = files.map(|file| self.awaited_by(file).unique().cloned().collect_vec());
        batches.find(|roots| !roots.is_empty())
    }

    /// The root of the open `file`, if the file waits for more than the plans of that root.
    pub(super) fn root_to_preview(&self, file: &Path) -> Option<&Arc<Path>> {
        let own = self.outdated.get(self.open.get(file)?.as_ref()?)?;
        let has_runs = !self.judged.get(own)?.judgement.as_ref()?.runs.is_empty();
        (has_runs || self.awaited_by(file).any(|root| root != own)).then_some(own)
    }

    /// What an edit made outdated comes before what was never judged.
    pub(super) fn next_outdated(&self) -> Vec<Arc<Path>> {
        let earlier = self.outdated.iter().filter(|root| self.judged.contains_key(*root));
        let new = self.outdated.iter().filter(|root| !self.judged.contains_key(*root));
        earlier.chain(new).take(self.batch_size()).cloned().collect()
    }

    /// Publishing goes through all the roots, so doing it after each would take time in the square
    /// of their number.
    fn batch_size(&self) -> usize {
        ((self.judged.len() + self.outdated.len()) / 16).max(SMALLEST_BATCH)
    }

    /// The latest judgement of each root, even if that is outdated.
    pub(super) fn judgements(&self) -> Arc<[Arc<Judgement>]> {
        self.judged.values().filter_map(|judged| judged.judgement.clone()).collect()
    }

    /// The roots of open files come first. The others wait until all verdicts are in.
    pub(super) fn next_to_probe(&self) -> Vec<Arc<Judgement>> {
        let to_probe = |root: &Arc<Path>| match self.judged.get(root) {
            Some(it) if it.awaits_probe && !self.outdated.contains(root) => it.judgement.clone(),
            _ => None,
        };
        if let Some(open) = self.open.values().flatten().find_map(to_probe) {
            return vec![open];
        }
        if !self.outdated.is_empty() {
            return Vec::new();
        }
        let waiting = self.judged.values().filter(|it| it.awaits_probe);
        waiting.filter_map(|it| it.judgement.clone()).take(self.batch_size()).collect()
    }

    pub(super) fn note_probe(&mut self, probed: &Arc<Judgement>, panicked: bool) {
        let is_same = |judged: &&mut Judged| {
            judged.judgement.as_ref().is_some_and(|it| Arc::ptr_eq(it, probed))
        };
        let Some(judged) = self.judged.get_mut(probed.root.as_path()).filter(is_same) else {
            return;
        };
        if panicked || !probed.awaits_probe() {
            judged.awaits_probe = false;
            if !self.outdated.contains(&judged.root) {
                let earlier = mem::replace(&mut judged.marks, marks(probed));
                self.touched_files.extend(earlier.into_keys().chain(judged.marks.keys().cloned()));
            }
        }
    }

    pub(super) fn outdated_count(&self) -> usize {
        self.outdated.len()
    }

    /// All the diagnostics of each touched file that waits for no outdated root. Publishing one
    /// that still waits would make its diagnostics flicker.
    pub(super) fn take_diagnostics(&mut self) -> BTreeMap<Arc<Path>, Vec<Diagnostic>> {
        let (waiting, settled): (FxHashSet<_>, _) = mem::take(&mut self.touched_files)
            .into_iter()
            .partition(|file| self.awaited_by(file).next().is_some());
        self.touched_files = waiting;
        if settled.is_empty() {
            return BTreeMap::new();
        }
        let marks_any = |it: &&Judged| it.marks.keys().any(|file| settled.contains(file));
        let marking = self.judged.values().filter(marks_any);
        let current = marking.filter(|it| !self.outdated.contains(&it.root));
        let judgements: Vec<_> = current.filter_map(|it| it.judgement.clone()).collect();

        let mut by_file: BTreeMap<_, _> =
            settled.into_iter().map(|file| (file, Vec::new())).collect();
        for diagnostic in tfcond_analysis::diagnostics(&judgements) {
            if let Some(diagnostics) = by_file.get_mut(&diagnostic.location.file.path) {
                diagnostics.push(diagnostic);
            }
        }
        by_file
    }

    /// The outdated roots that `file` must wait for: its own, and those with other diagnostics in it.
    fn awaited_by(&self, file: &Path) -> impl Iterator<Item = &Arc<Path>> {
        let own = self.open.get(file).and_then(|root| self.outdated.get(root.as_ref()?));
        own.into_iter().chain(self.awaited.get(file).into_iter().flatten())
    }

    /// Forgets the roots that have gone, and queues the new ones.
    fn match_wanted(&mut self) {
        let found = self.workspace.iter().map(|root| Arc::from(root.as_path()));
        let wanted: FxHashSet<_> = found.chain(self.open.values().flatten().cloned()).collect();
        self.readers.values_mut().for_each(|it| it.retain(|root, _| wanted.contains(root)));
        let gone = self.judged.extract_if(.., |root, _| !wanted.contains(root)).collect_vec();
        gone.into_iter().for_each(|(_, judged)| self.forget(judged));
        self.outdated.retain(|root| wanted.contains(root));
        self.outdated.extend(wanted.into_iter().filter(|root| !self.judged.contains_key(root)));
    }
}
