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
    pub(crate) token: ProgressToken,
    total: usize,
    latest: watch::Sender<WorkDoneProgressReport>,
}

impl Progress {
    pub(crate) fn of_checking(runtime: &Handle, client: Client, total: usize) -> Progress {
        let title = "Checking modules".to_owned();
        let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
        Progress::begin(runtime, client, begin, total)
    }

    pub(crate) fn of_fetching(runtime: &Handle, client: Client) -> Progress {
        let title = "tfcond fetch".to_owned();
        let begin = WorkDoneProgressBegin { title, cancellable: Some(true), ..Default::default() };
        Progress::begin(runtime, client, begin, 0)
    }

    fn begin(
        runtime: &Handle,
        client: Client,
        begin: WorkDoneProgressBegin,
        total: usize,
    ) -> Progress {
        let token = ProgressToken::String(format!("tfcond/{}", client.next_request_id()));
        let (latest, reports) = watch::channel(WorkDoneProgressReport::default());
        runtime.spawn(show(client, token.clone(), begin, reports));
        Progress { token, total, latest }
    }

    pub(crate) fn report(&self, remaining: usize) {
        let percentage = (100 * self.total.saturating_sub(remaining) / self.total.max(1)) as u32;
        if percentage > self.latest.borrow().percentage.unwrap_or(0) {
            self.latest.send_modify(|report| report.percentage = Some(percentage));
        }
    }

    pub(crate) fn say(&self, message: &str) {
        self.latest.send_modify(|report| report.message = Some(without_links(message)));
    }
}

/// VS Code makes a link, which can run a command, of `[text](target)` in a notification.
pub(crate) fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

async fn show(
    client: Client,
    token: ProgressToken,
    begin: WorkDoneProgressBegin,
    mut reports: watch::Receiver<WorkDoneProgressReport>,
) {
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        let params = ProgressParams { token: token.clone(), value };
        client.send_notification::<notification::Progress>(params)
    };
    send(WorkDoneProgress::Begin(begin)).await;
    while reports.changed().await.is_ok() {
        let report = reports.borrow_and_update().clone();
        send(WorkDoneProgress::Report(report)).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
