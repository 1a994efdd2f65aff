//! What the editor has told us so far. Changed in the order of its messages, and read through
//! snapshots.

use std::io;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use tfcond_analysis::{Analysis, Changes, ScenarioFocus, Settings, System, paths};
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use crate::disk_cache::DiskCache;
use crate::document::{self, Document};
use crate::folders::Folders;
use crate::overlay::Overlay;
use crate::position::Encoding;
use crate::snapshot::Snapshot;
use crate::uri;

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
    pub(crate) references: bool,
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
            references: true,
        }
    }
}

/// Everything but the files. Analysis starts afresh when it changes.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Config {
    pub(crate) encoding: Encoding,
    pub(crate) folders: Folders,
    pub(crate) options: Options,
    pub(crate) focus: ScenarioFocus,
}

impl Config {
    pub(crate) fn settings(&self) -> Settings {
        let folders: Vec<_> = self.folders.real().map(Path::to_owned).collect();
        let working_dir = folders.first().cloned().or_else(|| std::env::current_dir().ok());
        Settings {
            folders,
            working_dir: working_dir.unwrap_or_default(),
            focus: self.focus.clone(),
            probe: self.options.probe,
            ..Settings::default()
        }
    }
}

pub(crate) struct Session {
    config: Config,
    disk: Arc<DiskCache>,
    /// The one edited last comes last. Several may hold one file, by way of links.
    buffers: Vec<Arc<Document>>,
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
            disk,
            buffers: Vec::new(),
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
            self.record(&Changes { edited: Vec::new(), rearranged: true });
            self.latest = None;
        }
    }

    pub(crate) fn change_folders(&mut self, added: Vec<Url>, removed: &[Url]) {
        let disk = self.disk.clone();
        self.configure(|config| {
            config.folders.remove(removed);
            config.folders.add(&*disk, added);
        });
        for buffer in &mut self.buffers {
            let Some(path) = uri::to_path(&buffer.uri) else { continue };
            let path = self.config.folders.for_analysis(&*disk, &path);
            *buffer = Arc::new(Document::new(
                buffer.uri.clone(),
                path,
                buffer.version,
                buffer.text.clone(),
            ));
        }
    }

    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        self.close(&item.uri);
        let Some(path) = document::path_of(&item) else { return };
        let path = self.config.folders.for_analysis(&*self.disk, &path);
        let document = Document::new(item.uri, path.clone(), item.version, item.text.into());
        // Opening a file by a second name must not hide the unsaved edits under its first.
        let index = if self.is_saved(&document) { 0 } else { self.buffers.len() };
        self.record_coming_or_going(&document);
        self.buffers.insert(index, Arc::new(document));
        self.active_file = Some(path);
    }

    pub(crate) fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.take_buffer(&params.text_document.uri) else { return };
        let version = params.text_document.version;
        let document = document.edited(version, params.content_changes, self.config.encoding);
        self.record(&Changes { edited: vec![document.path.clone()], rearranged: false });
        self.active_file = Some(document.path.clone());
        self.buffers.push(Arc::new(document));
    }

    pub(crate) fn close(&mut self, uri: &Url) {
        let Some(document) = self.take_buffer(uri) else { return };
        self.record_coming_or_going(&document);
        self.active_file.take_if(|active| *active == document.path);
    }

    pub(crate) fn disk_changed(&mut self, mut changes: Changes) {
        changes.edited.retain(|path| self.buffers.iter().all(|buffer| buffer.path != *path));
        if changes.rearranged || !changes.edited.is_empty() {
            self.record(&changes);
        }
    }

    pub(crate) fn snapshot(&mut self) -> Arc<Snapshot> {
        if let Some(latest) = self.latest.as_ref().filter(|latest| self.is_current(latest)) {
            return latest.clone();
        }
        let changes = mem::take(&mut self.since_snapshot);
        let earlier = self.latest.take();
        let links = match &earlier {
            Some(earlier) if !changes.rearranged => earlier.files.links.clone(),
            _ => Arc::default(),
        };
        let files = Arc::new(Overlay::new(&self.buffers, self.disk.clone(), links));
        let analysis = match earlier {
            Some(earlier) => next_analysis(&earlier.analysis, &files, &changes),
            None => Analysis::new(files.clone(), self.config.settings()),
        };
        let snapshot = Snapshot {
            analysis,
            files,
            config: self.config.clone(),
            active_file: self.active_file.clone(),
            revision: self.revision,
            is_obsolete: AtomicBool::new(false),
        };
        self.latest.insert(Arc::new(snapshot)).clone()
    }

    pub(crate) fn has_buffers(&self) -> bool {
        !self.buffers.is_empty()
    }

    pub(crate) fn is_current(&self, snapshot: &Snapshot) -> bool {
        snapshot.revision == self.revision
    }

    /// The latest snapshot, and what changed since the last call.
    pub(crate) fn catch_up(&mut self) -> (Arc<Snapshot>, Changes) {
        let snapshot = self.snapshot();
        let changes = snapshot.files.widen(&mem::take(&mut self.since_worker_looked));
        (snapshot, changes)
    }

    fn take_buffer(&mut self, uri: &Url) -> Option<Arc<Document>> {
        let index = self.buffers.iter().position(|buffer| buffer.uri == *uri)?;
        Some(self.buffers.remove(index))
    }

    fn is_saved(&self, document: &Document) -> bool {
        self.disk.read(&document.path).is_ok_and(|saved| saved == document.bytes())
    }

    /// `document` is not among the buffers.
    fn record_coming_or_going(&mut self, document: &Document) {
        let real = |it: &Document| paths::real(&*self.disk, &it.path);
        let has_twin = self.buffers.iter().any(|other| real(other) == real(document));
        let mut changes = Changes::default();
        match self.disk.read(&document.path) {
            Ok(saved) if saved == document.bytes() && !has_twin => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => changes.rearranged = true,
            _ => changes.edited.push(document.path.clone()),
        }
        self.record(&changes);
    }

    fn record(&mut self, changes: &Changes) {
        self.revision += 1;
        if let Some(latest) = &self.latest {
            latest.is_obsolete.store(true, Ordering::Relaxed);
        }
        accumulate(&mut self.since_snapshot, changes);
        accumulate(&mut self.since_worker_looked, changes);
    }
}

fn next_analysis(earlier: &Analysis, files: &Arc<Overlay>, changes: &Changes) -> Analysis {
    let known = files.widen(changes);
    let next = earlier.after(files.clone(), &known);
    // Another thread may have read the old text by a new name, just before `after` kept it.
    let all = files.widen(changes);
    if all.edited.len() == known.edited.len() { next } else { next.after(files.clone(), &all) }
}

fn accumulate(all: &mut Changes, more: &Changes) {
    all.rearranged |= more.rearranged;
    all.edited.extend_from_slice(&more.edited);
    all.edited.dedup();
}
