//! The roots to judge, their latest judgements, and which one to judge next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{mem, slice};

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_analysis::{Analysis, Code, Diagnostic, Judgement, Severity, TextRange};

use super::catch_panic;
use crate::snapshot::Snapshot;

/// What the worker knows of one root.
#[derive(Default)]
pub(crate) struct Judged {
    /// `None` if judging panicked.
    judgement: Option<Arc<Judgement>>,
    marks: Marks,
    /// Publishing a file without the diagnostics of an outdated root would make those flicker, so
    /// the file waits for the root. These are the files that wait for this one.
    awaited_by: FxHashSet<Arc<Path>>,
    /// The probe has yet to run, or its diagnostics have yet to be published.
    awaits_probe: bool,
}

/// The diagnostics that a root has in each file, in just enough detail to compare them.
type Marks = FxHashMap<Arc<Path>, FxHashSet<Mark>>;
type Mark = (TextRange, Code, Severity);

impl Judged {
    pub(super) fn new(snapshot: &Snapshot, root: &Path) -> Judged {
        let judge = || {
            let judgement = snapshot.analysis.judge(root);
            let (awaits_probe, marks) = (judgement.awaits_probe(), marks(&judgement));
            Judged { judgement: Some(judgement), marks, awaits_probe, ..Judged::default() }
        };
        catch_panic(judge).unwrap_or_default()
    }

    pub(super) fn panicked(&self) -> bool {
        self.judgement.is_none()
    }

    fn is_outdated(&self, analysis: &Analysis) -> bool {
        self.judgement.as_ref().is_some_and(|judgement| !analysis.is_current(judgement))
    }
}

fn marks(judgement: &Arc<Judgement>) -> Marks {
    let mut marks = Marks::default();
    for it in tfcond_analysis::diagnostics(slice::from_ref(judgement)) {
        let mark = (it.location.range, it.code, it.severity);
        marks.entry(it.location.file.path.clone()).or_default().insert(mark);
    }
    marks
}

#[derive(Default)]
pub(super) struct Roots {
    /// Those found in the workspace folders.
    workspace: FxHashSet<Arc<Path>>,
    /// The open files, and the root of each that has one.
    open: BTreeMap<Arc<Path>, Option<Arc<Path>>>,
    judged: BTreeMap<Arc<Path>, Judged>,
    /// Never judged, or judged before a change to what they read.
    outdated: BTreeSet<Arc<Path>>,
    /// The files whose diagnostics may differ from those last taken.
    touched_files: FxHashSet<Arc<Path>>,
}

impl Roots {
    pub(super) fn set_workspace(&mut self, roots: Vec<PathBuf>) {
        self.workspace = roots.into_iter().map(Arc::from).collect();
        self.match_wanted();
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
        }
    }

    /// Queues the roots that a new snapshot has made outdated. One that panicked gets another try.
    pub(super) fn invalidate(&mut self, analysis: &Analysis) {
        self.outdate(|it| it.panicked() || it.is_outdated(analysis));
    }

    /// Judging one root can outdate another, by telling it of a secret. That is looked for only once
    /// the queue is empty, since it means going through all the roots.
    pub(super) fn invalidate_exposed(&mut self, analysis: &Analysis) {
        if self.outdated.is_empty() {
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
            let files = self.judged[root].marks.iter();
            let waiting = files.filter(|(file, marks)| !self.own_root_has(file, marks));
            let awaited_by = waiting.map(|(file, _)| file.clone()).collect();
            self.judged.entry(root.clone()).or_default().awaited_by = awaited_by;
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

    pub(super) fn store(&mut self, root: Arc<Path>, judged: Judged, latest: &Analysis) {
        // The root may have gone meanwhile, or have been judged from a later snapshot.
        if !judged.is_outdated(latest) && self.outdated.remove(&root) {
            self.touched_files.extend(judged.marks.keys().cloned());
            let earlier = self.judged.insert(root, judged);
            self.touched_files.extend(earlier.into_iter().flat_map(|it| it.marks.into_keys()));
        }
    }

    /// An outdated root that an open file waits for, the active file's first.
    pub(super) fn next_urgent(&self, snapshot: &Snapshot) -> Option<Arc<Path>> {
        let mut files = snapshot.active_file.iter().chain(snapshot.files.documents.keys());
        files.find_map(|file| self.outdated_root_for(file)).cloned()
    }

    /// What an edit made outdated comes before what was never judged.
    pub(super) fn next_outdated(&self) -> Option<Arc<Path>> {
        let earlier = self.outdated_judgements().next().map(|(root, _)| root);
        earlier.or(self.outdated.first()).cloned()
    }

    /// The latest judgement of each root, even if that is outdated.
    pub(super) fn judgements(&self) -> Arc<[Arc<Judgement>]> {
        self.judged.values().filter_map(|judged| judged.judgement.clone()).collect()
    }

    /// The roots of open files come first. The others wait until all verdicts are in.
    pub(super) fn next_to_probe(&self) -> Option<Arc<Judgement>> {
        let others = self.judged.keys().take_while(|_| self.outdated.is_empty());
        let current =
            self.open.values().flatten().chain(others).filter(|it| !self.outdated.contains(*it));
        current
            .filter_map(|root| self.judged.get(root))
            .find(|it| it.awaits_probe)?
            .judgement
            .clone()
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
            let earlier = mem::replace(&mut judged.marks, marks(probed));
            self.touched_files.extend(earlier.into_keys().chain(judged.marks.keys().cloned()));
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
            .partition(|file| self.outdated_root_for(file).is_some());
        self.touched_files = waiting;
        let current = self
            .judged
            .iter()
            .filter(|(root, _)| !self.outdated.contains(*root))
            .map(|(_, judged)| judged);
        let marking = current.filter(|it| it.marks.keys().any(|file| settled.contains(file)));
        let judgements: Vec<_> = marking.filter_map(|it| it.judgement.clone()).collect();

        let mut by_file: BTreeMap<_, _> =
            settled.into_iter().map(|file| (file, Vec::new())).collect();
        for diagnostic in tfcond_analysis::diagnostics(&judgements) {
            if let Some(diagnostics) = by_file.get_mut(&diagnostic.location.file.path) {
                diagnostics.push(diagnostic);
            }
        }
        by_file
    }

    /// An outdated root that `file` must wait for: its own, or one with other diagnostics in it.
    fn outdated_root_for(&self, file: &Path) -> Option<&Arc<Path>> {
        let own = self.open.get(file).and_then(|root| self.outdated.get(root.as_ref()?));
        let is_awaited = |(_, judged): &(_, &Judged)| judged.awaited_by.contains(file);
        own.or_else(|| Some(self.outdated_judgements().find(is_awaited)?.0))
    }

    fn outdated_judgements(&self) -> impl Iterator<Item = (&Arc<Path>, &Judged)> {
        self.outdated.iter().filter_map(|root| self.judged.get_key_value(root))
    }

    /// Forgets the roots that have gone, and queues the new ones.
    fn match_wanted(&mut self) {
        let wanted: FxHashSet<_> =
            self.workspace.iter().chain(self.open.values().flatten()).collect();
        let gone = self.judged.extract_if(.., |root, _| !wanted.contains(root));
        self.touched_files.extend(gone.flat_map(|(_, judged)| judged.marks.into_keys()));
        self.outdated.retain(|root| wanted.contains(root));
        let new = wanted.into_iter().filter(|root| !self.judged.contains_key(*root));
        self.outdated.extend(new.cloned());
    }
}
