//! Tells the client what changed since it was last told.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxHashMap;
use tfcond_analysis::{Diagnostic, Judgement};
use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::lsp_types::{MessageType, PublishDiagnosticsParams, notification};

use crate::hints::Hints;
use crate::progress::Progress;
use crate::snapshot::Snapshot;
use crate::status::{FileRoots, NoParams, StatusBoard, StatusChanged};
use crate::test_runs::{TestedRoots, TestsChanged};
use crate::to_protocol::Converter;

/// What the user sees.
#[derive(Default)]
pub(crate) struct Published {
    diagnostics: DashMap<Arc<Path>, Arc<[Diagnostic]>>,
    pub(crate) hints: Hints,
    pub(crate) status: StatusBoard,
    pub(crate) tests: TestedRoots,
}

impl Published {
    pub(crate) fn diagnostics(&self, file: &Path) -> Option<Arc<[Diagnostic]>> {
        self.diagnostics.get(file).map(|entry| entry.clone())
    }
}

pub(crate) struct Publisher {
    client: Client,
    runtime: Handle,
    published: Arc<Published>,
    /// The last message about each file that is open or has diagnostics.
    sent: FxHashMap<Arc<Path>, PublishDiagnosticsParams>,
}

impl Publisher {
    pub(crate) fn new(client: Client, published: Arc<Published>) -> Publisher {
        Publisher { client, runtime: Handle::current(), published, sent: FxHashMap::default() }
    }

    /// Replaces the diagnostics of each file in `by_file`, the active one first.
    ///
    /// Each version of an open file gets a message even if nothing else differs, because clients
    /// drop a message about a version that they have left behind.
    pub(crate) fn publish(
        &mut self,
        snapshot: &Snapshot,
        mut by_file: BTreeMap<Arc<Path>, Vec<Diagnostic>>,
    ) {
        let active = snapshot.active_file.as_deref().and_then(|path| by_file.remove_entry(path));
        let mut converter = Converter::new(snapshot);
        for (path, diagnostics) in active.into_iter().chain(by_file) {
            let earlier = self.sent.remove(&path);
            let version = snapshot.version(&path);
            // A closed buffer is cleared under the name that it had.
            let earlier_uri = earlier.as_ref().filter(|_| version.is_none()).map(|it| &it.uri);
            let Some(uri) = earlier_uri.cloned().or_else(|| snapshot.uri(&path)) else { continue };
            let converted = diagnostics.iter().map(|it| converter.diagnostic(it)).collect();
            let message = PublishDiagnosticsParams::new(uri, converted, version);
            let is_shown = version.is_some() || !diagnostics.is_empty();
            let is_news = earlier.as_ref().map_or(is_shown, |earlier| *earlier != message);
            // The file was opened by another name than the one that its diagnostics went to.
            if let Some(earlier) = earlier.filter(|it| it.uri != message.uri) {
                self.send(PublishDiagnosticsParams::new(earlier.uri, Vec::new(), None));
            }
            if is_shown {
                self.published.diagnostics.insert(path.clone(), diagnostics.into());
                self.sent.insert(path, message.clone());
            } else {
                self.published.diagnostics.remove(&path);
            }
            if is_news {
                self.send(message);
            }
        }
    }

    pub(crate) fn shown(&self, file: &Path) -> Option<Arc<[Diagnostic]>> {
        self.published.diagnostics(file)
    }

    fn send(&self, message: PublishDiagnosticsParams) {
        let sending = self.client.send_notification::<notification::PublishDiagnostics>(message);
        self.runtime.block_on(sending);
    }

    /// Makes `judgements` the source of inlay hints and test runs. With `notify`, a change of
    /// the hints is announced.
    pub(crate) fn publish_hints(
        &self,
        snapshot: &Snapshot,
        judgements: Arc<[Arc<Judgement>]>,
        notify: bool,
    ) {
        if let Some(change) = self.published.tests.update(snapshot, &judgements) {
            self.runtime.block_on(self.client.send_notification::<TestsChanged>(change));
        }
        self.published.hints.set_judgements(judgements);
        if notify && self.published.hints.take_change(snapshot, &self.published.status) {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.inlay_hint_refresh().await });
        }
    }

    /// `settled` is the revision for which all work is done, if it is.
    pub(crate) fn publish_status(
        &self,
        by_file: BTreeMap<Arc<Path>, FileRoots>,
        settled: Option<u64>,
    ) {
        self.published.status.update(by_file, settled);
        self.announce_status();
    }

    pub(crate) fn announce_status(&self) {
        if self.published.status.take_watcher() {
            self.runtime.block_on(self.client.send_notification::<StatusChanged>(NoParams {}));
        }
    }

    pub(crate) fn begin_progress(&self, total: usize) -> Progress {
        Progress::of_checking(&self.runtime, self.client.clone(), total)
    }

    pub(crate) fn log_error(&self, message: String) {
        self.runtime.block_on(self.client.log_message(MessageType::ERROR, message));
    }
}
