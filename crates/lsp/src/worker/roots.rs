//! The roots to judge, their latest judgements, and which one to judge next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfcond_analysis::{Changes, Diagnostic, Judgement};

use super::catch_panic;
use crate::snapshot::Snapshot;

#[derive(Default)]
pub(crate) struct Judged {
    /// `None` if judging panicked.
    judgement: Option<Arc<Judgement>>,
    /// The files in which it has diagnostics.
    marked_files: FxHashSet<Arc<Path>>,
}

impl Judged {
    pub(super) fn new(snapshot: &Snapshot, root: &Path) -> Judged {
        let judge = || {
            let judgement = snapshot.analysis.judge(root);
            let diagnostics = tfcond_analysis::diagnostics(slice::from_ref(&judgement));
            let marked_files = diagnostics.iter().map(|it| it.location.file.path.clone()).collect();
            Judged { judgement: Some(judgement), marked_files }
        };
        catch_panic(judge).unwrap_or_default()
    }

    pub(super) fn panicked(&self) -> bool {
        self.judgement.is_none()
    }

    fn is_affected_by(&self, changes: &Changes) -> bool {
        let may_read = |file: &PathBuf| self.judgement.as_ref().is_none_or(|it| it.reads(file));
        changes.rearranged || changes.edited.iter().any(may_read)
    }
}

#[derive(Default)]
pub(super) struct Roots {
    /// Those found in the workspace folders.
    workspace: FxHashSet<Arc<Path>>,
    /// Those of the open files, by file.
    open: BTreeMap<PathBuf, Arc<Path>>,
    judged: BTreeMap<Arc<Path>, Judged>,
    /// Never judged, or judged before a change to what they read.
    outdated: BTreeSet<Arc<Path>>,
}

impl Roots {
    pub(super) fn set_workspace(&mut self, roots: Vec<PathBuf>) {
        self.workspace = roots.into_iter().map(Arc::from).collect();
        self.match_wanted();
    }

    pub(super) fn follow_open_files(&mut self, snapshot: &Snapshot) {
        let with_root = |file: &PathBuf| {
            let root = catch_panic(|| snapshot.analysis.root_of(file))??;
            Some((file.clone(), root.into()))
        };
        let open = snapshot.files.documents.keys().filter_map(with_root).collect();
        if self.open != open {
            self.open = open;
            self.match_wanted();
        }
    }

    pub(super) fn invalidate(&mut self, changes: &Changes) {
        let affected = self.judged.iter().filter(|(_, judged)| judged.is_affected_by(changes));
        self.outdated.extend(affected.map(|(root, _)| root.clone()));
    }

    pub(super) fn store(&mut self, root: Arc<Path>, judged: Judged, changes_since: &Changes) {
        // The root may have gone meanwhile, or have been judged from a later snapshot.
        if !judged.is_affected_by(changes_since) && self.outdated.remove(&root) {
            self.judged.insert(root, judged);
        }
    }

    /// An outdated root that an open file waits for, the active file's first.
    pub(super) fn next_urgent(&self, snapshot: &Snapshot) -> Option<Arc<Path>> {
        let mut files = snapshot.active_file.iter().chain(snapshot.files.documents.keys());
        files.find_map(|file| {
            let own = self.open.get(file).filter(|root| self.outdated.contains(*root));
            let mut earlier = self.outdated_judgements();
            let marks_file = |(_, judged): &(_, &Judged)| judged.marked_files.contains(&**file);
            own.or_else(|| Some(earlier.find(marks_file)?.0)).cloned()
        })
    }

    /// What an edit made outdated comes before what was never judged.
    pub(super) fn next_outdated(&self) -> Option<Arc<Path>> {
        let earlier = self.outdated_judgements().next().map(|(root, _)| root);
        earlier.or(self.outdated.first()).cloned()
    }

    pub(super) fn outdated_count(&self) -> usize {
        self.outdated.len()
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        let current = self.judged.iter().filter(|(root, _)| !self.outdated.contains(*root));
        let judgements: Vec<_> = current.filter_map(|(_, it)| it.judgement.clone()).collect();
        tfcond_analysis::diagnostics(&judgements)
    }

    /// The files that wait for an outdated root. Publishing them now would make their diagnostics
    /// flicker.
    pub(super) fn unsettled_files(&self) -> FxHashSet<&Path> {
        let marked = self.outdated_judgements().flat_map(|(_, judged)| &judged.marked_files);
        let open = self.open.iter().filter(|(_, root)| self.outdated.contains(*root));
        marked.map(|file| &**file).chain(open.map(|(file, _)| file.as_path())).collect()
    }

    fn outdated_judgements(&self) -> impl Iterator<Item = (&Arc<Path>, &Judged)> {
        self.outdated.iter().filter_map(|root| self.judged.get_key_value(root))
    }

    /// Forgets the roots that have gone, and queues the new ones.
    fn match_wanted(&mut self) {
        let wanted: FxHashSet<_> = self.workspace.iter().chain(self.open.values()).collect();
        self.judged.retain(|root, _| wanted.contains(root));
        self.outdated.retain(|root| wanted.contains(root));
        let new = wanted.into_iter().filter(|root| !self.judged.contains_key(*root));
        self.outdated.extend(new.cloned());
    }
}
