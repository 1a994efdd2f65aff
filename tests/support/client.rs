//! An editor, as far as the tests need one.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::folder::{Folder, TFCOND};

/// Only so that a hung server fails its test.
const PATIENCE: Duration = Duration::from_secs(60);

/// The one that Cargo built, unless `TFCOND_BINARY` names another.
pub(crate) fn binary() -> OsString {
    env::var_os("TFCOND_BINARY").unwrap_or(TFCOND.into())
}

pub(crate) struct Client<'a> {
    folder: &'a Folder,
    pub(crate) server: Child,
    messages: mpsc::Receiver<Value>,
    last_id: u64,
    /// Version and text, by name.
    buffers: BTreeMap<String, (i32, String)>,
    /// What the server has sent of its own accord.
    pub(crate) received: Vec<Value>,
}

impl Client<'_> {
    /// A server that has been initialized with `folder` as its workspace.
    pub(crate) fn start(folder: &Folder) -> Client<'_> {
        Client::start_with(folder, json!({}))
    }

    pub(crate) fn start_with(folder: &Folder, overrides: Value) -> Client<'_> {
        let mut client = Client::spawn(folder);
        client.initialize(overrides);
        client
    }

    pub(crate) fn initialize(&mut self, overrides: Value) {
        let mut params = json!({ "capabilities": {}, "rootUri": self.uri("") });
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        self.request("initialize", params);
        self.notify("initialized", json!({}));
    }

    pub(crate) fn spawn(folder: &Folder) -> Client<'_> {
        Client::spawn_with(folder, &[])
    }

    pub(crate) fn spawn_with<'a>(folder: &'a Folder, variables: &[(&str, PathBuf)]) -> Client<'a> {
        let mut command = Command::new(binary());
        command.envs(variables.iter().cloned());
        command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env_remove("TFCOND_TERRAFORM_VERSION").env_remove("TFCOND_OPENTOFU_VERSION");
        command.env("TFCOND_CACHE_DIR", folder.path(".cache"));
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        Client {
            folder,
            server,
            messages,
            last_id: 0,
            buffers: BTreeMap::new(),
            received: Vec::new(),
        }
    }

    /// `name` is a path in the folder, or a whole URI.
    pub(crate) fn uri(&self, name: &str) -> String {
        Url::parse(name).map_or_else(
            |_| Url::from_file_path(self.folder.path(name)).unwrap().into(),
            |_| name.into(),
        )
    }

    pub(crate) fn open(&mut self, name: &str) {
        self.open_with(name, &self.folder.read(name));
    }

    pub(crate) fn open_with(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.to_owned(), (1, text.to_owned()));
        let document =
            json!({ "uri": self.uri(name), "languageId": "terraform", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Replaces the first `old` in a buffer, without saving it.
    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let range = self.range_of(name, old);
        let (_, text) = self.buffers.get_mut(name).unwrap();
        *text = text.replacen(old, new, 1);
        self.change(name, json!([{ "range": range, "text": new }]));
    }

    pub(crate) fn change(&mut self, name: &str, changes: Value) {
        let uri = self.uri(name);
        let (version, _) = self.buffers.get_mut(name).unwrap();
        *version += 1;
        let document = json!({ "uri": uri, "version": version });
        let params = json!({ "textDocument": document, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    pub(crate) fn report_changed(&mut self, names: &[&str]) {
        let changes = names.iter().map(|name| json!({ "uri": self.uri(name), "type": 2 }));
        let params = json!({ "changes": Vec::from_iter(changes) });
        self.notify("workspace/didChangeWatchedFiles", params);
    }

    /// The hover at the last character of the first `text` in a buffer.
    pub(crate) fn hover(&mut self, name: &str, text: &str) -> String {
        let mut position = self.range_of(name, text)["end"].take();
        position["character"] = (position["character"].as_u64().unwrap() - 1).into();
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        let hover = self.request("textDocument/hover", params);
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// In UTF-16.
    pub(crate) fn range_of(&self, name: &str, needle: &str) -> Value {
        let (_, text) = &self.buffers[name];
        let position = |offset: usize| {
            let column = text[..offset].rsplit('\n').next().unwrap().encode_utf16().count();
            json!({ "line": text[..offset].matches('\n').count(), "character": column })
        };
        let start = text.find(needle).unwrap();
        json!({ "start": position(start), "end": position(start + needle.len()) })
    }

    /// What the editor shows in a file once the server has nothing left to do.
    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let last = self.publications(name).pop();
        last.map(|params| params["diagnostics"].as_array().unwrap().clone()).unwrap_or_default()
    }

    pub(crate) fn codes(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
    }

    pub(crate) fn messages(&mut self, name: &str) -> String {
        self.diagnostics(name).iter().map(|it| it["message"].as_str().unwrap()).collect()
    }

    pub(crate) fn publications(&mut self, name: &str) -> Vec<Value> {
        self.wait_until_idle();
        let uri = self.uri(name);
        let all = self.params_of("textDocument/publishDiagnostics");
        all.filter(|params| params["uri"] == uri).cloned().collect()
    }

    pub(crate) fn params_of(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.received.iter().filter(move |it| it["method"] == method).map(|it| &it["params"])
    }

    pub(crate) fn wait_until_idle(&mut self) {
        self.request("tfcond/waitUntilIdle", Value::Null);
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.try_request(method, params);
        assert_eq!(response.get("error"), None, "{method} failed");
        response["result"].take()
    }

    pub(crate) fn try_request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub(crate) fn send(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// The first such message of the server's own accord, which may have come already.
    pub(crate) fn first(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let earlier = self.received.iter().find(|it| is_wanted(it)).cloned();
        earlier.unwrap_or_else(|| self.wait_for(is_wanted))
    }

    /// Meanwhile says yes to whatever the server asks.
    pub(crate) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the server went silent");
            if message.get("method").is_some() {
                self.received.push(message.clone());
                if let Some(id) = message.get("id") {
                    self.send(&json!({ "jsonrpc": "2.0", "id": id, "result": null }).to_string());
                }
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.server.stdin = None;
    }

    /// Waits for the server to end by itself: its input stays open.
    pub(crate) fn exit_status(&mut self) -> Option<i32> {
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        assert_eq!(self.messages.try_recv(), Err(mpsc::TryRecvError::Disconnected));
        let _input = self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let length = header.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    output.lines().next()?.ok()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}
