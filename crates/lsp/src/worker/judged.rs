//! What the worker knows of one root.

use std::path::Path;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_analysis::{Analysis, Judgement, Mark, mark, pool};

use super::catch_panic;
use crate::snapshot::Snapshot;

pub(crate) struct Judged {
    pub(super) root: Arc<Path>,
    /// `None` if judging panicked.
    pub(super) judgement: Option<Arc<Judgement>>,
    pub(super) marks: Marks,
    /// The probe has yet to run, or its diagnostics have yet to be published.
    pub(super) awaits_probe: bool,
}

/// The diagnostics that a root has in each file.
pub(super) type Marks = FxHashMap<Arc<Path>, FxHashSet<Mark>>;

impl Judged {
    /// Judges `roots` side by side, as far as it gets before the snapshot is obsolete.
    pub(super) fn all(snapshot: &Snapshot, roots: &[Arc<Path>]) -> Vec<Judged> {
        pool::map(roots, |root| Judged::new(snapshot, root)).into_iter().flatten().collect()
    }

    fn new(snapshot: &Snapshot, root: &Arc<Path>) -> Option<Judged> {
        if snapshot.is_obsolete.load(Ordering::Relaxed) {
            return None;
        }
        let judge = || {
            let judgement = snapshot.analysis.judge_until(root, &snapshot.is_obsolete)?;
            let (awaits_probe, marks) = (judgement.awaits_probe(), marks(&judgement));
            Some(Judged { root: root.clone(), judgement: Some(judgement), marks, awaits_probe })
        };
        catch_panic(judge).unwrap_or_else(|| {
            Some(Judged {
                root: root.clone(),
                judgement: None,
                marks: Marks::default(),
                awaits_probe: false,
            })
        })
    }

    pub(super) fn panicked(&self) -> bool {
        self.judgement.is_none()
    }

    /// Its judgement, if that rests on `file`.
    pub(super) fn if_reading(&self, file: &Path) -> Option<Arc<Judgement>> {
        self.judgement.clone().filter(|it| it.reads(file))
    }

    pub(super) fn is_outdated(&self, analysis: &Analysis) -> bool {
        self.judgement.as_ref().is_some_and(|judgement| !analysis.is_current(judgement))
    }
}

pub(super) fn marks(judgement: &Arc<Judgement>) -> Marks {
    let mut marks = Marks::default();
    for it in tfcond_analysis::diagnostics(slice::from_ref(judgement)) {
        marks.entry(it.location.file.path.clone()).or_default().insert(mark(&it));
    }
    marks
}
