//! What the status item says of an open file's module. It is read off the latest judgements, so
//! that a request never waits for one.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tfcond_analysis::{Judgement, ModuleStanding, paths};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{TextDocumentIdentifier, Url};

use crate::snapshot::Snapshot;

/// The answer to the last `tfcond/status` may be out of date. It comes once for each such request,
/// so typing floods nobody, and a client that never asks hears nothing.
pub(crate) enum StatusChanged {}

impl Notification for StatusChanged {
    type Params = NoParams;
    const METHOD: &str = "tfcond/statusChanged";
}

#[derive(Serialize, serde::Deserialize)]
pub(crate) struct NoParams {}

/// The latest judgements of the roots that an open file has a part in.
#[derive(Clone, Default)]
pub(crate) struct FileRoots {
    /// The root around it.
    pub(crate) own: Option<Arc<Judgement>>,
    pub(crate) others: Vec<Arc<Judgement>>,
}

impl FileRoots {
    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Judgement>> {
        self.own.iter().chain(&self.others)
    }
}

#[derive(Default)]
pub(crate) struct StatusBoard(Mutex<Board>);

#[derive(Default)]
struct Board {
    by_file: BTreeMap<Arc<Path>, FileRoots>,
    /// The last revision for which all work was done, unless more has turned up since.
    settled: Option<u64>,
    is_watched: bool,
}

impl StatusBoard {
    pub(crate) fn update(&self, by_file: BTreeMap<Arc<Path>, FileRoots>, settled: Option<u64>) {
        let mut board = self.0.lock();
        (board.by_file, board.settled) = (by_file, settled);
    }

    /// Whether the client has asked since the last call.
    pub(crate) fn take_watcher(&self) -> bool {
        mem::take(&mut self.0.lock().is_watched)
    }

    pub(crate) fn roots_of(&self, file: &Path) -> FileRoots {
        self.0.lock().by_file.get(file).cloned().unwrap_or_default()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModuleStatus {
    /// Its folder, from the workspace's. `None` if no module that is judged so far reads the file.
    module: Option<String>,
    scenarios: Vec<String>,
    focus: Vec<String>,
    out_of_focus: usize,
    /// How many roots have a focus, and nothing to do with this file.
    focused_elsewhere: usize,
    passed: usize,
    failed: usize,
    unknown: usize,
    unchecked: usize,
    /// The argument for a fetch that would close some of the gaps.
    to_fetch: Option<Url>,
    working: bool,
}

pub(crate) fn of_module(
    snapshot: &Snapshot,
    board: &StatusBoard,
    document: TextDocumentIdentifier,
) -> ModuleStatus {
    // First, so that no update can fall between what is read here and the watch.
    board.0.lock().is_watched = true;
    let working = board.0.lock().settled.is_none_or(|it| it < snapshot.revision);
    let file = snapshot.files.find(&document.uri).map_or(Path::new(""), |(file, _)| file);
    let roots = board.roots_of(file);

    let standing = ModuleStanding::new(file, roots.own.as_deref(), &roots.others);
    let working_dir = snapshot.config.settings().working_dir;
    let nearest = roots.all().next();
    let lacking = nearest.filter(|it| !it.awaiting_fetch(file).is_empty());
    let focused = snapshot.config.focus.by_root.keys();
    ModuleStatus {
        module: nearest.map(|it| paths::relative(&it.root, &working_dir)),
        scenarios: standing.scenarios.into_iter().map(String::from).collect(),
        focus: standing.focus.into_iter().map(String::from).collect(),
        out_of_focus: standing.out_of_focus,
        focused_elsewhere: focused.filter(|root| roots.all().all(|it| it.root != **root)).count(),
        passed: standing.passed,
        failed: standing.failed,
        unknown: standing.unknown,
        unchecked: standing.unchecked,
        to_fetch: lacking.and_then(|it| snapshot.uri(&it.root)),
        working,
    }
}
