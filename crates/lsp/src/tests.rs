//! What only a faulty system can provoke. The rest is tested on the real binary.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, thread};

use serde_json::{Value, json};
use tfcond_analysis::{DirEntry, MemorySystem, System, Walk};
use tower_lsp::lsp_types::Url;

use crate::FetchEnd;
use crate::framing::{self, Incoming};

/// Panics on reading `fatal.tf`.
struct Faulty(MemorySystem);

impl System for Faulty {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        assert!(!path.ends_with("fatal.tf"), "a panic on purpose");
        self.0.read(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        self.0.list(dir)
    }

    fn walk(&self, dir: &Path) -> Walk {
        self.0.walk(dir)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        self.0.env(name)
    }

    fn now(&self) -> SystemTime {
        self.0.now()
    }
}

#[test]
fn a_panic_costs_one_result() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let uri = |name: &str| Url::from_file_path(root.join(name)).unwrap();
    let mut files = MemorySystem::default();
    for (name, text) in [("a/fatal.tf", ""), ("b/main.tf", "locals {")] {
        let path = root.join(name);
        // The server looks on the real disk for whether a path is there.
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        files.write(path, text);
    }
    let ((input, mut to_server), (from_server, output)) =
        (io::pipe().unwrap(), io::pipe().unwrap());
    thread::spawn(|| {
        crate::serve(input, output, Arc::new(Faulty(files)), |_, _, _| FetchEnd::Cancelled)
    });

    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        framing::write(&mut to_server, &message).unwrap();
    };
    let params = json!({ "capabilities": {}, "rootUri": uri("") });
    send(json!({ "id": 1, "method": "initialize", "params": params }));
    for name in ["a/fatal.tf", "a/main.tf"] {
        let text = "locals { a = local.b }";
        let document = json!({ "uri": uri(name), "languageId": "", "version": 1, "text": text });
        send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
    }
    let position = json!({ "line": 0, "character": 19 });
    let params = json!({ "textDocument": { "uri": uri("a/main.tf") }, "position": position });
    send(json!({ "id": 2, "method": "textDocument/hover", "params": params }));
    send(json!({ "id": 3, "method": "tfcond/waitUntilIdle" }));

    let mut from_server = BufReader::new(from_server);
    let (mut failures, mut notifications) = (Vec::new(), String::new());
    while failures.len() < 3 {
        match framing::read(&mut from_server).unwrap() {
            Incoming::Response(response) => {
                failures.push(response.error().map(|it| it.code.code()));
            }
            Incoming::Request(notification) => notifications += &notification.to_string(),
            Incoming::Refused(response) => panic!("{response:?}"),
        }
    }
    failures.sort();
    assert_eq!(failures, [None, None, Some(-32603)]);
    assert!(notifications.contains("failed to judge"), "{notifications}");
    assert!(notifications.contains("syntax-error"), "{notifications}");
}
