//! Inlay hints, which are read off the latest judgements so that an edit never holds a request up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tfcond_analysis::{InlayHint, Judgement};

use crate::snapshot::Snapshot;
use crate::status::StatusBoard;

#[derive(Default)]
pub(crate) struct Hints {
    judgements: Mutex<Arc<[Arc<Judgement>]>>,
    /// Those of each open file that has any, when the worker last looked.
    labels: Mutex<BTreeMap<PathBuf, Vec<String>>>,
}

impl Hints {
    pub(crate) fn of(
        &self,
        snapshot: &Snapshot,
        board: &StatusBoard,
        file: &Path,
    ) -> Vec<InlayHint> {
        if !snapshot.config.options.inlay_hints {
            return Vec::new();
        }
        let judgements = self.judgements.lock().clone();
        let own_roots = Vec::from_iter(board.roots_of(file).all().cloned());
        let of_focus = snapshot.analysis.focus_hint(file, &own_roots);
        snapshot.analysis.inlay_hints(file, &judgements).into_iter().chain(of_focus).collect()
    }

    pub(crate) fn set_judgements(&self, judgements: Arc<[Arc<Judgement>]>) {
        *self.judgements.lock() = judgements;
    }

    /// Whether the hints of the open files read differently than at the last call.
    pub(crate) fn take_change(&self, snapshot: &Snapshot, board: &StatusBoard) -> bool {
        let labels_of = |file: &PathBuf| {
            let labels: Vec<_> =
                self.of(snapshot, board, file).into_iter().map(|it| it.label).collect();
            (!labels.is_empty()).then(|| (file.clone(), labels))
        };
        let labels = snapshot.files.documents.keys().filter_map(labels_of).collect();
        let mut known = self.labels.lock();
        std::mem::replace(&mut *known, labels) != *known
    }
}
