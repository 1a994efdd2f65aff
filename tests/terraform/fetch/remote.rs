//! A repository to check, Git repositories that it calls, and a registry that publishes those.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use itertools::Itertools;
use serde_json::{Value, json};
use url::Url;
use walkdir::WalkDir;

use crate::folder::{Folder, TFCOND};

/// The CLI configuration points it to loopback, so it is never looked up.
pub(super) const REGISTRY: &str = "registry.invalid";

pub(super) struct World {
    folder: Folder,
}

impl World {
    /// Its roots are meant for `program`.
    pub(super) fn new(program: &str) -> World {
        which::which(program).expect(program);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let configuration = format!(
            "host \"{REGISTRY}\" {{\n  services = {{ \"modules.v1\" = \"http://{address}/\" }}\n}}\n"
        );
        let dialect = if program == "tofu" { "opentofu" } else { "terraform" };
        let folder = Folder::with(&[
            ("cli.tfrc", &configuration),
            ("git.config", "[user]\nname = Test\nemail = test@example.invalid\n"),
            ("tfcond.toml", &format!("dialect = \"{dialect}\"\n")),
            (".git/HEAD", ""),
        ]);
        let remote = folder.path("remote");
        thread::spawn(move || listener.incoming().flatten().for_each(|it| answer(it, &remote)));
        World { folder }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path(name)
    }

    pub(super) fn write(&self, name: &str, text: &str) {
        self.folder.write(&format!("repo/{name}"), text);
    }

    /// Commits and tags `files`, and returns the source of their repository. The registry has its
    /// folder `published` as `team/NAME/aws`.
    pub(super) fn publish(&self, name: &str, tag: &str, files: &[(&str, &str)]) -> String {
        for (file, text) in files {
            self.folder.write(&format!("remote/{name}/{file}"), text);
        }
        let dir = self.path("remote").join(name);
        for arguments in [&["init"][..], &["add", "."], &["commit", "-m", tag], &["tag", tag]] {
            let output = self.command("git").args(arguments).current_dir(&dir).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        git_source(&dir)
    }

    pub(super) fn tfcond(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(TFCOND);
        command.args(arguments).current_dir(self.path("repo"));
        command.env("TFCOND_CACHE_DIR", self.path("cache"));
        command.env("TF_CLI_CONFIG_FILE", self.path("cli.tfrc"));
        command.env("GIT_TRACE", self.path("git.trace"));
        command
    }

    /// The summary of a fetch that must succeed.
    pub(super) fn fetch(&self, arguments: &[&str]) -> String {
        let output = self.tfcond(&["fetch"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        text(&output.stdout)
    }

    /// Each `FILE:LINE CODE` that `check` reports, sorted.
    pub(super) fn findings(&self) -> Vec<String> {
        let output = self.tfcond(&["check", "--no-probe", "--format=json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let entries = ["diagnostics", "unchecked"].map(|list| report[list].as_array().unwrap());
        let describe = |it: &Value| {
            let (file, line) = (&it["range"]["filename"], &it["range"]["start"]["line"]);
            format!("{file}:{line} {}", it["code"]).replace('"', "")
        };
        entries.into_iter().flatten().map(describe).sorted().collect()
    }

    pub(super) fn clones(&self) -> usize {
        let trace = fs::read_to_string(self.path("git.trace")).unwrap_or_default();
        trace.matches("built-in: git clone").count()
    }

    pub(super) fn files_under(&self, dir: &str) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.path(dir)).sort_by_file_name().into_iter().flatten();
        entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("GIT_CONFIG_GLOBAL", self.path("git.config")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

fn git_source(dir: &Path) -> String {
    format!("git::{}", Url::from_file_path(dir).unwrap())
}

/// Speaks the module registry protocol. A repository's tags are its versions.
fn answer(mut stream: TcpStream, remote: &Path) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head = lines.take_while(|line| !line.is_empty()).collect_vec();
    let path = head.first().and_then(|it| it.split(' ').nth(1)).unwrap_or_default();
    let (status, header, body) = match path.split('/').collect_vec()[..] {
        ["", "team", name, "aws", "versions"] => {
            let tags = fs::read_dir(remote.join(name).join(".git/refs/tags")).unwrap().flatten();
            let versions = tags.map(|it| json!({ "version": it.file_name().to_str() }));
            let body = json!({ "modules": [{ "versions": versions.collect_vec() }] });
            ("200 OK", "Content-Type: application/json".to_owned(), body.to_string())
        }
        ["", "team", name, "aws", version, "download"] => {
            let source = git_source(&remote.join(name));
            let header = format!("X-Terraform-Get: {source}//published?ref={version}");
            ("204 No Content", header, String::new())
        }
        _ => ("404 Not Found", "Content-Type: text/plain".to_owned(), String::new()),
    };
    _ = write!(stream, "HTTP/1.1 {status}\r\n{header}\r\nConnection: close\r\n\r\n{body}");
}
