//! Measures the language server.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::Folder;
use crate::timing::{Samples, timed};

/// A place in a file, within one line, whose text decides a verdict.
pub(crate) struct Edit {
    pub(crate) file: &'static str,
    /// The place is the first `original` after this.
    pub(crate) after: &'static str,
    pub(crate) original: &'static str,
    /// For each round, a text that turns the verdict and one that turns it back.
    pub(crate) texts: fn(usize) -> [String; 2],
}

pub(crate) struct Editor<'a> {
    pub(crate) client: Client<'a>,
    edit: &'a Edit,
    line: usize,
    /// Those of the text that was typed last.
    columns: [usize; 2],
    version: usize,
    failures: usize,
}

impl<'a> Editor<'a> {
    /// Returns once the whole workspace is judged.
    pub(crate) fn open(folder: &'a Folder, edit: &'a Edit) -> Editor<'a> {
        let text = folder.read(edit.file);
        let after = text.find(edit.after).unwrap() + edit.after.len();
        let before = &text[..after + text[after..].find(edit.original).unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let mut client = Client::start(folder);
        client.open(edit.file);
        let failures = failures(&client.diagnostics(edit.file));
        let (line, columns) =
            (before.matches('\n').count(), [column, column + edit.original.len()]);
        Editor { client, edit, line, columns, version: 1, failures }
    }

    /// The times from a change to the diagnostics that show its verdict.
    pub(crate) fn time_edits(&mut self, count: usize) -> Samples {
        Samples::take(count, || {
            self.client.wait_until_idle();
            timed(|| self.edit_and_wait())
        })
    }

    pub(crate) fn edit_and_wait(&mut self) {
        self.type_next();
        let (uri, version, earlier) =
            (self.client.uri(self.edit.file), self.version, self.failures);
        let count =
            |message: &Value| failures(message["params"]["diagnostics"].as_array().unwrap());
        let published = self.client.wait_for(|it| {
            it["params"]["uri"] == uri && it["params"]["version"] == version && count(it) != earlier
        });
        self.failures = count(&published);
        self.client.received.clear();
    }

    pub(crate) fn type_next(&mut self) {
        let edits = self.version - 1;
        let text = &(self.edit.texts)(edits / 2)[edits % 2];
        let [start, end] = self.columns.map(|it| json!({ "line": self.line, "character": it }));
        let range = json!({ "start": start, "end": end });
        self.client.change(self.edit.file, json!([{ "range": range, "text": text }]));
        self.columns[1] = self.columns[0] + text.len();
        self.version += 1;
    }

    /// Asks `method` with the cursor after the first `text`. The answer must not be empty.
    pub(crate) fn time_request(&mut self, method: &str, text: &str, while_typing: bool) -> Samples {
        let position = self.client.range_of(self.edit.file, text)["end"].take();
        // Hints are asked for a screenful, and code actions for the lines around the cursor.
        let [start, end] = [self.line.saturating_sub(30), self.line + 30]
            .map(|line| json!({ "line": line, "character": 0 }));
        let params = json!({
            "textDocument": { "uri": self.client.uri(self.edit.file) },
            "position": position,
            "range": { "start": start, "end": end },
            "context": { "triggerKind": 1, "diagnostics": [] },
        });
        let method = format!("textDocument/{method}");
        Samples::take(50, || {
            self.client.wait_until_idle();
            if while_typing {
                // Twice, so that the verdict ends as it began.
                self.type_next();
                self.type_next();
            }
            let started = Instant::now();
            let answer = self.client.request(&method, params.clone());
            let elapsed = started.elapsed();
            assert!(
                while_typing || !(answer.is_null() || answer == json!([])),
                "{method} is empty"
            );
            elapsed
        })
    }

    /// `VmRSS` is the server's memory now, and `VmHWM` at its highest. Linux only.
    pub(crate) fn megabytes(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.client.server.id()));
        let status = status.unwrap();
        let mut words = status.split_whitespace().skip_while(|it| !it.starts_with(field));
        words.nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    /// Of all the server's threads so far. Linux only.
    pub(crate) fn processor_time(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.client.server.id())).unwrap();
        let counters = threads.flat_map(|it| fs::read_to_string(it?.path().join("schedstat")));
        let nanoseconds = counters.map(|it| it.split(' ').next().unwrap().parse().unwrap());
        nanoseconds.map(Duration::from_nanos).sum()
    }
}

/// From starting the server to the first diagnostics of a file in which a rule fails.
pub(crate) fn time_first_verdict(folder: &Folder, edit: &Edit) -> Samples {
    let text = folder.read(edit.file);
    let (before, rest) = text.split_at(text.find(edit.after).unwrap() + edit.after.len());
    let text = format!("{before}{}", rest.replacen(edit.original, &(edit.texts)(0)[0], 1));
    Samples::take(10, || {
        let started = Instant::now();
        let mut client = Client::start(folder);
        client.open_with(edit.file, &text);
        let uri = client.uri(edit.file);
        client.wait_for(|it| {
            let diagnostics = it["params"]["diagnostics"].as_array();
            it["params"]["uri"] == uri && diagnostics.is_some_and(|it| failures(it) > 0)
        });
        started.elapsed()
    })
}

fn failures(diagnostics: &[Value]) -> usize {
    diagnostics.iter().filter(|it| it["code"].as_str().unwrap().ends_with("-failed")).count()
}
