//! The editor's progress indicator.

use tokio::runtime::Handle;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification,
};

/// Shown until it is dropped. Never waits for the client.
pub(crate) struct Progress {
    total: usize,
    percentage: watch::Sender<u32>,
}

impl Progress {
    pub(crate) fn begin(runtime: &Handle, client: Client, total: usize) -> Progress {
        let (percentage, receiver) = watch::channel(0);
        runtime.spawn(show(client, receiver));
        Progress { total, percentage }
    }

    pub(crate) fn report(&self, remaining: usize) {
        let percentage = (100 * self.total.saturating_sub(remaining) / self.total.max(1)) as u32;
        if percentage > *self.percentage.borrow() {
            self.percentage.send_replace(percentage);
        }
    }
}

async fn show(client: Client, mut percentage: watch::Receiver<u32>) {
    let token = ProgressToken::String(format!("tfcond/{}", client.next_request_id()));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        let params = ProgressParams { token: token.clone(), value };
        client.send_notification::<notification::Progress>(params)
    };
    let title = "Checking modules".to_owned();
    let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
    send(WorkDoneProgress::Begin(begin)).await;
    while percentage.changed().await.is_ok() {
        let percentage = Some(*percentage.borrow_and_update());
        let report = WorkDoneProgressReport { percentage, ..Default::default() };
        send(WorkDoneProgress::Report(report)).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
