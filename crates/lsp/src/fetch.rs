//! The code action that runs `tfcond fetch`. Nothing but its command ever starts one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use serde_json::json;
use tfcond_analysis::{Code, Location, System, paths};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Command, MessageType, NumberOrString,
    ProgressToken, Url,
};

use crate::progress::Progress;
use crate::snapshot::Snapshot;
use crate::status::StatusBoard;
use crate::uri;

/// Takes the URI of a folder in the workspace, or of an open file.
pub(crate) const COMMAND: &str = "tfcond.fetch";

/// For editors that have no way to cancel what shows progress.
pub(crate) const CANCEL_COMMAND: &str = "tfcond.cancelFetch";

/// Of a failure's message. The log has all of it.
const MOST_CHARACTERS: usize = 600;

/// Runs `tfcond fetch`, and tells of each step that it takes. Once `is_cancelled` is set, it ends
/// every process that it started.
pub type Fetcher = fn(&FetchJob, is_cancelled: &AtomicBool, tell: &dyn Fn(&str)) -> FetchEnd;

pub struct FetchJob {
    pub folder: PathBuf,
    pub working_dir: PathBuf,
    /// An open file there whose edits the fetch cannot see.
    unsaved: Option<String>,
}

/// No text in it holds credentials.
pub enum FetchEnd {
    /// With what it printed in sum.
    Done(String),
    Failed(Vec<String>),
    Cancelled,
}

impl FetchJob {
    pub(crate) fn new(
        snapshot: &Snapshot,
        disk: &dyn System,
        given: &str,
    ) -> Result<FetchJob, String> {
        let folder = folder_of(snapshot, given)
            .ok_or("that is neither a folder of the workspace nor an open file of a module")?;
        let workspace = snapshot.config.folders.real().find(|it| folder.starts_with(it));
        // The folder of a stack's unit is yet to be generated.
        let existing = folder.ancestors().find(|it| disk.list(it).is_ok());
        let working_dir = workspace.or(existing).unwrap_or(&folder).to_owned();
        let unsaved = snapshot.files.documents.values().find(|it| {
            it.path.starts_with(&folder) && disk.read(&it.path).ok() != Some(it.bytes())
        });
        let unsaved = unsaved.map(|it| paths::relative(&it.path, &working_dir));
        Ok(FetchJob { folder, working_dir, unsaved })
    }

    /// What to tell the user.
    pub(crate) fn message(&self, end: &FetchEnd) -> (MessageType, String) {
        match (end, &self.unsaved) {
            (FetchEnd::Done(summary), None) => (MessageType::INFO, format!("tfcond: {summary}")),
            (FetchEnd::Done(summary), Some(file)) => {
                let advice = format!("Only saved files count, and {file} has unsaved edits.");
                (MessageType::WARNING, format!("tfcond: {summary} {advice}"))
            }
            (FetchEnd::Failed(errors), _) => (MessageType::ERROR, failure(errors)),
            (FetchEnd::Cancelled, _) => {
                (MessageType::INFO, "tfcond: the fetch is cancelled.".to_owned())
            }
        }
    }
}

fn folder_of(snapshot: &Snapshot, given: &str) -> Option<PathBuf> {
    let (analysis, uri) = (&snapshot.analysis, Url::parse(given).ok()?);
    if let Some((file, _)) = snapshot.files.find(&uri) {
        return Some(snapshot.files.real(analysis.roots_reading(file).first()?));
    }
    let folder = snapshot.files.real(&uri::to_path(&uri)?);
    let mut open_roots = snapshot.files.documents.keys().filter_map(|it| analysis.root_of(it));
    let is_allowed = snapshot.config.folders.real().any(|it| folder.starts_with(it))
        || open_roots.any(|root| snapshot.files.real(&root) == folder);
    is_allowed.then_some(folder)
}

fn failure(errors: &[String]) -> String {
    let mut first = errors.first().cloned().unwrap_or_default().replacen('\n', ": ", 1);
    if let Some((end, _)) = first.char_indices().nth(MOST_CHARACTERS) {
        first.replace_range(end.., "…");
    }
    let more = match errors.len() {
        0 | 1 => String::new(),
        count => format!(" The server's log has all {count} failures."),
    };
    format!("tfcond: {}{more}", first.replace('\n', " "))
}

/// Offered on the line of a source that is not installed, and in a run that waits for a fetch.
pub(crate) fn action(
    snapshot: &Snapshot,
    board: &StatusBoard,
    is_running: bool,
    params: &CodeActionParams,
) -> Option<CodeAction> {
    let (file, start) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let (_, end) = snapshot.locate(&params.text_document.uri, params.range.end)?;
    let is_selected = |place: &Location| {
        let indent = place.line_and_before().1.len();
        let line_start = usize::from(place.range.start()).saturating_sub(indent);
        *place.file.path == *file && line_start <= end.into() && start <= place.range.end()
    };
    let roots = board.roots_of(file);
    let root: &Path = &roots.all().find(|it| it.awaiting_fetch(file).iter().any(is_selected))?.root;
    let command = if is_running {
        Command::new("Cancel tfcond fetch".to_owned(), CANCEL_COMMAND.to_owned(), None)
    } else {
        let title = "Run tfcond fetch to download modules and provider schemas".to_owned();
        Command::new(title, COMMAND.to_owned(), Some(vec![json!(snapshot.uri(root)?)]))
    };
    // Editors put an action that names a diagnostic first, which would be the one that silences it.
    let code = Some(NumberOrString::String(Code::ModuleNotInstalled.name().to_owned()));
    let mended = params.context.diagnostics.iter().filter(|it| it.code == code);
    Some(CodeAction {
        diagnostics: Some(mended.cloned().collect()),
        title: command.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        command: Some(command),
        ..CodeAction::default()
    })
}

/// One fetch at a time, which does not outlive the server.
pub(crate) struct FetchRunner {
    fetcher: Fetcher,
    latest: Mutex<Option<Running>>,
}

struct Running {
    token: Option<ProgressToken>,
    is_cancelled: Arc<AtomicBool>,
    is_over: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl FetchRunner {
    pub(crate) fn new(fetcher: Fetcher) -> FetchRunner {
        FetchRunner { fetcher, latest: Mutex::default() }
    }

    pub(crate) fn is_running(&self) -> bool {
        self.latest.lock().as_ref().is_some_and(|it| !it.is_over.load(Ordering::Relaxed))
    }

    pub(crate) fn start(
        &self,
        job: FetchJob,
        progress: Option<Progress>,
        finish: impl FnOnce(&FetchJob, FetchEnd) + Send + 'static,
    ) {
        let token = progress.as_ref().map(|it| it.token.clone());
        let (is_cancelled, is_over) = <(Arc<AtomicBool>, Arc<AtomicBool>)>::default();
        let (fetcher, cancelled, over) = (self.fetcher, is_cancelled.clone(), is_over.clone());
        let thread = thread::spawn(move || {
            let end =
                fetcher(&job, &cancelled, &|step| progress.iter().for_each(|it| it.say(step)));
            drop(progress);
            over.store(true, Ordering::Relaxed);
            finish(&job, end);
        });
        *self.latest.lock() = Some(Running { token, is_cancelled, is_over, thread });
    }

    /// With a token, only the fetch whose progress has it.
    pub(crate) fn cancel(&self, token: Option<&ProgressToken>) {
        if let Some(running) = &*self.latest.lock()
            && (token.is_none() || token == running.token.as_ref())
        {
            running.is_cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Returns once its processes have ended.
    pub(crate) fn stop(&self) {
        self.cancel(None);
        if let Some(running) = self.latest.lock().take() {
            _ = running.thread.join();
        }
    }
}

impl Drop for FetchRunner {
    fn drop(&mut self) {
        self.stop();
    }
}
