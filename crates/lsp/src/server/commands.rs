//! What `workspace/executeCommand` does.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use super::Server;
use crate::fetch::{self, FetchEnd, FetchJob};
use crate::focus::{self, FocusChange, KeptFocus};
use crate::progress::{Progress, without_links};
use crate::test_file::{self, Generated};
use crate::worker::Event;

pub(super) const NAMES: [&str; 4] =
    [focus::COMMAND, test_file::COMMAND, fetch::COMMAND, fetch::CANCEL_COMMAND];

const USAGE: &str = "expected tfcond.focusScenario [NAME [FILE]], tfcond.generateTests URI, \
    tfcond.fetch URI or tfcond.cancelFetch";

impl Server {
    pub(super) async fn execute(&self, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
        use Value::{Null, String as Text};
        match (name, arguments) {
            (focus::COMMAND, [] | [Null]) => return self.focus(None, None).await,
            (focus::COMMAND, [Text(scenario)]) => return self.focus(Some(scenario), None).await,
            (focus::COMMAND, [scenario @ (Null | Text(_)), Text(file)]) => {
                return self.focus(scenario.as_str(), Some(file)).await;
            }
            (test_file::COMMAND, [Text(root)]) => self.generate_tests(root.clone()).await?,
            (fetch::COMMAND, [Text(place)]) => self.fetch(place.clone()).await?,
            (fetch::CANCEL_COMMAND, []) => self.fetches.cancel(None),
            _ => return Err(Error::invalid_params(USAGE)),
        }
        Ok(None)
    }

    /// Answers with what the editor is to keep for the next start.
    async fn focus(&self, scenario: Option<&str>, file: Option<&str>) -> Result<Option<Value>> {
        let (scenario, file) = (scenario.map(str::to_owned), file.map(str::to_owned));
        let published = self.published.clone();
        let change = self
            .answer(move |it| FocusChange::new(it, &published.status, scenario, file.as_deref()));
        match change.await? {
            Ok(mut change) => {
                if let Some(warning) = change.warning.take() {
                    self.warn(warning);
                }
                self.change(|session| session.configure(|config| change.apply(&mut config.focus)));
            }
            Err(why) => self.warn(format!("tfcond cannot focus: {why}")),
        }
        Ok(Some(json!(self.answer(focus::to_keep).await?)))
    }

    pub(super) fn restore_focus(&self, options: Option<&Value>) {
        let Some(kept) = options.and_then(|it| it.get("focus")) else { return };
        let Ok(kept) = KeptFocus::deserialize(kept) else {
            return self.warn("tfcond ignores `focus`: give a scenario for each folder".to_owned());
        };
        let mut session = self.session.lock();
        let focus = focus::restore(&session.snapshot(), kept);
        session.configure(|config| config.focus = focus);
    }

    pub(super) fn remind_of_focus(&self) {
        let snapshot = self.session.lock().snapshot();
        if let Some(reminder) = focus::reminder(&snapshot) {
            self.warn(reminder);
        }
    }

    async fn generate_tests(&self, root: String) -> Result<()> {
        let generated = self.answer(move |snapshot| Generated::new(snapshot, &root)).await?;
        generated.file.iter().for_each(|uri| self.look_at_disk(uri));
        tokio::spawn(generated.show(self.client.clone()));
        Ok(())
    }

    /// Returns once it has started, since Helix gives up on a request long before a download ends.
    async fn fetch(&self, place: String) -> Result<()> {
        let disk = self.disk.clone();
        match self.answer(move |it| FetchJob::new(it, disk.uncached(), &place)).await? {
            Ok(_) if self.fetches.is_running() => {
                self.warn("tfcond is already fetching. Try again once that has ended".to_owned());
            }
            Ok(job) => self.start_fetch(job),
            Err(why) => self.warn(format!("tfcond cannot fetch: {why}")),
        }
        Ok(())
    }

    fn start_fetch(&self, job: FetchJob) {
        let (runtime, client, worker) =
            (Handle::current(), self.client.clone(), self.worker.clone());
        let progress =
            self.shows_progress().then(|| Progress::of_fetching(&runtime, client.clone()));
        self.fetches.start(job, progress, move |job, end| {
            // However it ended, some of it may have arrived.
            worker.send(Event::DiskSuspect(Vec::new()));
            let (level, message) = job.message(&end);
            runtime.spawn(async move {
                if let FetchEnd::Failed(errors) = end {
                    client.log_message(MessageType::ERROR, errors.join("\n\n")).await;
                }
                client.show_message(level, without_links(&message)).await;
            });
        });
    }
}
