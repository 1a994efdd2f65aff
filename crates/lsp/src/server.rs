//! The methods of the protocol.
//!
//! A notification changes the session through [`Server::change`], and never awaits. A request
//! reads a snapshot through [`Server::answer`].

mod commands;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tfcond_analysis::System;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::{
    DidChangeWatchedFiles, Notification, WorkDoneProgressCancel,
};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use crate::disk_cache::DiskCache;
use crate::fetch::{self, FetchRunner, Fetcher};
use crate::focus::{self, Scenarios};
use crate::position::Encoding;
use crate::progress::without_links;
use crate::publisher::{Published, Publisher};
use crate::requests;
use crate::session::{Options, Session};
use crate::snapshot::Snapshot;
use crate::status::{self, ModuleStatus};
use crate::test_file;
use crate::test_runs::{self, CoverageParams, RuleItem, TestFileItem, TestsParams};
use crate::uri;
use crate::worker::{self, Event, WorkerHandle};

pub(crate) fn service(
    disk: Arc<dyn System>,
    fetcher: Fetcher,
) -> (LspService<Server>, ClientSocket) {
    LspService::build(|client| Server::new(client, disk, fetcher))
        .custom_method("tfcond/scenarios", Server::scenarios)
        .custom_method("tfcond/status", Server::status)
        .custom_method(WorkDoneProgressCancel::METHOD, Server::cancel_progress)
        .custom_method("tfcond/tests", Server::tests)
        .custom_method("tfcond/coverage", Server::coverage)
        .custom_method("tfcond/waitUntilIdle", Server::wait_until_idle)
        .finish()
}

fn capabilities(encoding: Encoding) -> ServerCapabilities {
    let synchronization = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
        ..CodeActionOptions::default()
    };
    let triggers = |characters: [&str; 2]| Some(characters.map(str::to_owned).into());
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(synchronization.into()),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: triggers([".", "\""]),
            ..CompletionOptions::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: triggers(["(", ","]),
            ..SignatureHelpOptions::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(code_actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::NAMES.map(str::to_owned).into(),
            ..ExecuteCommandOptions::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        ..ServerCapabilities::default()
    }
}

pub(crate) struct Server {
    client: Client,
    client_capabilities: OnceLock<ClientCapabilities>,
    session: Arc<Mutex<Session>>,
    published: Arc<Published>,
    disk: Arc<DiskCache>,
    worker: WorkerHandle,
    fetches: FetchRunner,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.worker.send(Event::Stop);
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let encoding = Encoding::negotiate(&params.capabilities);
        let folders = match params.workspace_folders {
            Some(folders) => folder_uris(folders),
            None => params.root_uri.into_iter().collect(),
        };
        let options = self.parse_options(params.initialization_options.as_ref());
        self.session.lock().change_folders(folders, &[]);
        self.session.lock().configure(|config| {
            config.encoding = encoding;
            config.options = options.unwrap_or_default();
        });
        self.restore_focus(params.initialization_options.as_ref());
        self.client_capabilities.get_or_init(|| params.capabilities);
        Ok(InitializeResult {
            capabilities: capabilities(encoding),
            server_info: Some(ServerInfo {
                name: "tfcond".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.supports(|it| it.workspace.as_ref()?.did_change_watched_files?.dynamic_registration)
        {
            self.watch_files();
        }
        if self.supports(|it| it.experimental.as_ref()?.get(test_runs::CAPABILITY)?.as_bool()) {
            self.published.tests.watch();
        }
        if !self.supports(|it| it.experimental.as_ref()?.get("statusItem")?.as_bool()) {
            self.remind_of_focus();
        }
        let shows_progress = self.shows_progress();
        let refreshes_hints = self.refreshes_hints();
        self.worker.send(Event::Initialized { shows_progress, refreshes_hints });
    }

    async fn shutdown(&self) -> Result<()> {
        self.fetches.stop();
        self.worker.send(Event::Stop);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.look_at_disk(&params.text_document.uri);
        self.change(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(|session| session.edit(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.look_at_disk(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.look_at_disk(&params.text_document.uri);
        self.change(|session| session.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|event| uri::to_path(&event.uri));
        self.worker.send(Event::DiskTouched(paths.collect()));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let removed = folder_uris(params.event.removed);
        self.change(|session| session.change_folders(folder_uris(params.event.added), &removed));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(options) = self.parse_options(params.settings.get("tfcond")) {
            self.change(|session| session.configure(|config| config.options = options));
        }
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.execute(&params.command, &params.arguments).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.answer(|snapshot| requests::hover(snapshot, params)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        // Helix asks as it opens a file, and cannot be told to ask again.
        if !self.refreshes_hints() && !self.is_judged(&params.text_document.uri) {
            self.wait_until_idle().await?;
        }
        let published = self.published.clone();
        self.answer(move |snapshot| requests::inlay_hints(snapshot, &published, params)).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.answer(|snapshot| requests::completion(snapshot, params.text_document_position)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let cursor = params.text_document_position_params;
        self.answer(|snapshot| requests::signature_help(snapshot, cursor)).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let cursor = params.text_document_position_params;
        self.answer(|snapshot| requests::definition(snapshot, cursor)).await
    }

    async fn goto_implementation(
        &self,
        params: request::GotoImplementationParams,
    ) -> Result<Option<request::GotoImplementationResponse>> {
        let cursor = params.text_document_position_params;
        self.answer(|snapshot| requests::implementation(snapshot, cursor)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.answer(|snapshot| requests::references(snapshot, params.text_document_position)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let published = self.published.clone();
        let is_fetching = self.fetches.is_running();
        let actions = move |snapshot: &Snapshot| {
            let tests = test_file::action(snapshot, &params);
            let fetch = fetch::action(snapshot, &published.status, is_fetching, &params);
            let mut actions = Vec::from_iter(fetch.map(Into::into));
            actions
                .extend(requests::code_actions(snapshot, &published, params).unwrap_or_default());
            actions.extend(tests.map(Into::into));
            Some(actions)
        };
        self.answer(actions).await
    }
}

impl Server {
    fn new(client: Client, disk: Arc<dyn System>, fetcher: Fetcher) -> Server {
        let disk = Arc::new(DiskCache::new(disk));
        let session = Arc::new(Mutex::new(Session::new(disk.clone())));
        let published = Arc::new(Published::default());
        let publisher = Publisher::new(client.clone(), published.clone());
        let worker = worker::spawn(session.clone(), disk.clone(), publisher);
        let fetches = FetchRunner::new(fetcher);
        Server {
            client,
            client_capabilities: OnceLock::new(),
            session,
            published,
            disk,
            worker,
            fetches,
        }
    }

    async fn scenarios(&self, document: TextDocumentIdentifier) -> Result<Scenarios> {
        let published = self.published.clone();
        self.answer(move |snapshot| focus::scenarios(snapshot, &published.status, document)).await
    }

    async fn status(&self, document: TextDocumentIdentifier) -> Result<ModuleStatus> {
        let published = self.published.clone();
        self.answer(move |snapshot| status::of_module(snapshot, &published.status, document)).await
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.fetches.cancel(Some(&params.token));
    }

    async fn tests(&self, params: TestsParams) -> Result<Vec<TestFileItem>> {
        let published = self.published.clone();
        self.answer(move |snapshot| test_runs::tests(snapshot, &published.tests, params)).await
    }

    async fn coverage(&self, params: CoverageParams) -> Result<Vec<RuleItem>> {
        let published = self.published.clone();
        self.answer(move |snapshot| test_runs::coverage(snapshot, &published.tests, params)).await
    }

    /// Answers once everything is judged and published. For tests and benchmarks.
    async fn wait_until_idle(&self) -> Result<()> {
        let (sender, receiver) = oneshot::channel();
        self.worker.send(Event::TellWhenIdle(sender));
        receiver.await.map_err(|_| Error::request_cancelled())
    }

    fn change(&self, change: impl FnOnce(&mut Session)) {
        change(&mut self.session.lock());
        self.worker.send(Event::SessionChanged);
    }

    /// Runs `request` on a thread of its own, with the edits that came before it and no others.
    async fn answer<T: Send + 'static>(
        &self,
        request: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<T> {
        let _under_way = self.worker.begin_request();
        let snapshot = self.session.lock().snapshot();
        let answer = tokio::task::spawn_blocking(move || request(&snapshot));
        answer.await.map_err(|_panic| Error::internal_error())
    }

    /// Not every client watches files, and none watches outside the workspace. Opening, saving and
    /// closing a file are the moments to catch up.
    fn look_at_disk(&self, uri: &Url) {
        self.worker.send(Event::DiskSuspect(uri::to_path(uri).into_iter().collect()));
    }

    fn watch_files(&self) {
        // `file()` can read a file of any kind.
        let registration = Registration {
            id: "files".to_owned(),
            method: DidChangeWatchedFiles::METHOD.to_owned(),
            register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
        };
        let client = self.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await });
    }

    fn warn(&self, message: String) {
        let (client, message) = (self.client.clone(), without_links(&message));
        tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
    }

    fn shows_progress(&self) -> bool {
        self.supports(|it| it.window.as_ref()?.work_done_progress)
    }

    fn is_judged(&self, uri: &Url) -> bool {
        let snapshot = self.session.lock().snapshot();
        let Some((file, _)) = snapshot.files.find(uri) else { return false };
        self.published.status.roots_of(file).all().next().is_some()
    }

    fn refreshes_hints(&self) -> bool {
        self.supports(|it| it.workspace.as_ref()?.inlay_hint.as_ref()?.refresh_support)
    }

    fn supports(&self, capability: impl FnOnce(&ClientCapabilities) -> Option<bool>) -> bool {
        self.client_capabilities.get().and_then(capability).unwrap_or(false)
    }

    fn parse_options(&self, options: Option<&Value>) -> Option<Options> {
        let warn =
            |error: &serde_json::Error| self.warn(format!("tfcond ignores its settings: {error}"));
        Options::deserialize(options.filter(|options| !options.is_null())?).inspect_err(warn).ok()
    }
}

fn folder_uris(folders: Vec<WorkspaceFolder>) -> Vec<Url> {
    folders.into_iter().map(|folder| folder.uri).collect()
}
