//! What the editor has told us so far. Changed in the order of its messages, and read through
//! snapshots.

use std::collections::BTreeMap;
use std::io;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tfcond_analysis::{Analysis, Changes, Settings, System};
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use crate::disk_cache::DiskCache;
use crate::document::{self, Document};
use crate::overlay::Overlay;
use crate::position::Encoding;
use crate::snapshot::Snapshot;

/// The user's settings: the initialization options, and later the `tfcond` section.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    pub(crate) probe: bool,
    pub(crate) hover: bool,
    pub(crate) inlay_hints: bool,
    pub(crate) value_completion: bool,
    pub(crate) name_completion: bool,
    pub(crate) signature_help: bool,
    pub(crate) definition: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            probe: true,
            hover: true,
            inlay_hints: true,
            value_completion: true,
            name_completion: true,
            signature_help: true,
            definition: true,
        }
    }
}

/// Everything but the files. Analysis starts afresh when it changes.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Config {
    pub(crate) encoding: Encoding,
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) options: Options,
    /// The only scenario to judge.
    pub(crate) focus: Option<String>,
}

impl Config {
    pub(crate) fn settings(&self) -> Settings {
        let working_dir = self.folders.first().cloned().or_else(|| std::env::current_dir().ok());
        Settings {
            folders: self.folders.clone(),
            working_dir: working_dir.unwrap_or_default(),
            scenario: self.focus.clone(),
            probe: self.options.probe,
            ..Settings::default()
        }
    }
}

pub(crate) struct Session {
    config: Config,
    files: Overlay,
    /// Counts the changes to the configuration and the files.
    revision: u64,
    /// Made on demand, so that a burst of edits costs one.
    latest: Option<Arc<Snapshot>>,
    since_snapshot: Changes,
    since_worker_looked: Changes,
    /// The buffer that was opened or edited last.
    active_file: Option<PathBuf>,
}

impl Session {
    pub(crate) fn new(disk: Arc<DiskCache>) -> Session {
        Session {
            config: Config::default(),
            files: Overlay { documents: BTreeMap::new(), disk },
            revision: 0,
            latest: None,
            since_snapshot: Changes::default(),
            since_worker_looked: Changes::default(),
            active_file: None,
        }
    }

    pub(crate) fn configure(&mut self, change: impl FnOnce(&mut Config)) {
        let before = self.config.clone();
        change(&mut self.config);
        if self.config != before {
            self.latest = None;
            self.record(&Changes { edited: Vec::new(), rearranged: true });
        }
    }

    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        self.close(&item.uri);
        let Some(path) = document::path_of(&item) else { return };
        let document = Document::new(item.uri, item.version, item.text.into());
        self.record_difference_from_disk(&path, &document);
        self.files.documents.insert(path.clone(), Arc::new(document));
        self.active_file = Some(path);
    }

    pub(crate) fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some((path, document)) = self.files.find(&params.text_document.uri) else { return };
        let version = params.text_document.version;
        let document = document.edited(version, params.content_changes, self.config.encoding);
        let path = path.to_owned();
        self.files.documents.insert(path.clone(), Arc::new(document));
        self.record(&Changes { edited: vec![path.clone()], rearranged: false });
        self.active_file = Some(path);
    }

    pub(crate) fn close(&mut self, uri: &Url) {
        let Some((path, document)) = self.files.find(uri) else { return };
        let (path, document) = (path.to_owned(), document.clone());
        self.files.documents.remove(&path);
        self.record_difference_from_disk(&path, &document);
        self.active_file.take_if(|active| *active == path);
    }

    pub(crate) fn disk_changed(&mut self, mut changes: Changes) {
        changes.edited.retain(|path| !self.files.documents.contains_key(path));
        if changes.rearranged || !changes.edited.is_empty() {
            self.record(&changes);
        }
    }

    pub(crate) fn snapshot(&mut self) -> Arc<Snapshot> {
        if let Some(latest) = self.latest.as_ref().filter(|latest| self.is_current(latest)) {
            return latest.clone();
        }
        let files = Arc::new(self.files.clone());
        let changes = mem::take(&mut self.since_snapshot);
        let analysis = match self.latest.take() {
            Some(earlier) => earlier.analysis.after(files.clone(), &changes),
            None => Analysis::new(files.clone(), self.config.settings()),
        };
        let snapshot = Snapshot {
            analysis,
            files,
            config: self.config.clone(),
            active_file: self.active_file.clone(),
            revision: self.revision,
        };
        self.latest.insert(Arc::new(snapshot)).clone()
    }

    pub(crate) fn is_current(&self, snapshot: &Snapshot) -> bool {
        snapshot.revision == self.revision
    }

    /// The latest snapshot, and what changed since the last call.
    pub(crate) fn catch_up(&mut self) -> (Arc<Snapshot>, Changes) {
        (self.snapshot(), mem::take(&mut self.since_worker_looked))
    }

    fn record_difference_from_disk(&mut self, path: &Path, document: &Document) {
        let mut changes = Changes::default();
        match self.files.disk.read(path) {
            Ok(saved) if saved == document.bytes() => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => changes.rearranged = true,
            _ => changes.edited.push(path.to_owned()),
        }
        self.record(&changes);
    }

    fn record(&mut self, changes: &Changes) {
        self.revision += 1;
        accumulate(&mut self.since_snapshot, changes);
        accumulate(&mut self.since_worker_looked, changes);
    }
}

pub(crate) fn accumulate(all: &mut Changes, more: &Changes) {
    all.rearranged |= more.rearranged;
    all.edited.extend_from_slice(&more.edited);
    all.edited.dedup();
}
