//! A module with its tests, and what Terraform and tfcond make of each run.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::folder::TFCOND;
use crate::program;

/// The text of each file, by its path.
#[derive(Clone, Default, Serialize)]
pub(super) struct Project(pub(super) BTreeMap<String, String>);

/// By `FILE::RUN`.
pub(super) type Answers = BTreeMap<String, Answer>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    pub(super) status: String,
    pub(super) why: String,
    /// Whether each assertion holds, by the line of its condition. Terraform lists only the others.
    pub(super) conditions: BTreeMap<usize, bool>,
    /// An error kept Terraform from the assertions.
    pub(super) is_stopped_early: bool,
}

impl Project {
    /// Leaves out hidden files, and with them the lock file.
    pub(super) fn read(folder: &Path) -> Project {
        let entries = WalkDir::new(folder).min_depth(1).into_iter();
        let shown = entries.filter_entry(|it| !it.file_name().to_string_lossy().starts_with('.'));
        let files = shown.filter_map(|entry| {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(folder).unwrap().to_string_lossy().into_owned();
            Some((name, fs::read_to_string(&path).ok()?))
        });
        Project(files.collect())
    }

    pub(super) fn write_to(&self, folder: &Path) {
        for (name, text) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub(super) fn write(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        self.write_to(folder.path());
        folder
    }

    /// The runs that `program` starts. It has no network, so no provider can reach a cloud.
    pub(super) fn test_with(&self, program: &str) -> Answers {
        let folder = self.write();
        let run = |command: &str, option: &str| {
            let arguments = ["--map-root-user", "--net", program, command, option];
            program::run("unshare", folder.path(), &arguments)
        };
        let init = run("init", "-no-color");
        let complaint = String::from_utf8_lossy(&init.stderr);
        let is_broken_tool = complaint.contains("unshare") || complaint.contains("Failed to query");
        assert!(!is_broken_tool, "{complaint}");

        let mut answers = Answers::new();
        for line in String::from_utf8_lossy(&run("test", "-json").stdout).lines() {
            let message: Value = serde_json::from_str(line).unwrap();
            let (Some(file), Some(run)) =
                (message["@testfile"].as_str(), message["@testrun"].as_str())
            else {
                continue;
            };
            let answer = answers.entry(format!("{file}::{run}")).or_default();
            if let Some(status) = message["test_run"]["status"].as_str() {
                answer.status = status.replace("error", "fail");
            }
            let diagnostic = &message["diagnostic"];
            if diagnostic["severity"] == "error" {
                answer.why += &format!("{}: {} ", diagnostic["summary"], diagnostic["detail"]);
                let is_of_assertion = diagnostic["snippet"]["code"]
                    .as_str()
                    .is_some_and(|it| it.contains("condition ="));
                match diagnostic["range"]["start"]["line"].as_u64() {
                    Some(line) if is_of_assertion => {
                        _ = answer.conditions.insert(line as usize, false)
                    }
                    _ => answer.is_stopped_early = true,
                }
            }
        }
        answers.retain(|_, answer| answer.status != "skip");
        answers
    }

    pub(super) fn fetch_schemas(&self, cache: &Path) {
        let arguments = ["--map-root-user", "--net", TFCOND, "fetch"];
        // With no network it fails for the remote modules of examples, which no run needs.
        program::run_with("unshare", self.write().path(), &arguments, &settings(cache));
    }

    /// What tfcond says, with the schemas in `cache`.
    pub(super) fn predict(&self, cache: &Path) -> Answers {
        let folder = self.write();
        let check = ["check", "--no-probe", "--format", "json"];
        let output = program::run_with(TFCOND, folder.path(), &check, &settings(cache));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let answer = |run: &Value| {
            let name = format!("{}::{}", text(&run["filename"]), text(&run["name"]));
            let results = report["results"].as_array().unwrap().iter();
            let decided = results.filter(|it| {
                it["scenario"] == name
                    && it["filename"] == run["filename"]
                    && it["status"] != "unknown"
            });
            let condition =
                |it: &Value| (it["line"].as_u64().unwrap() as usize + 1, it["status"] == "pass");
            let conditions = decided.map(condition).collect();
            let (status, why) = (text(&run["status"]), text(&run["reason"]));
            (name, Answer { status, why, conditions, is_stopped_early: false })
        };
        report["runs"].as_array().unwrap().iter().map(answer).collect()
    }
}

fn settings(cache: &Path) -> [(String, String); 3] {
    [
        ("TFCOND_CACHE_DIR", &*cache.to_string_lossy()),
        ("TFCOND_TERRAFORM_VERSION", "1.15.5"),
        ("TFCOND_OPENTOFU_VERSION", "1.11.5"),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()))
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:.300}", self.status, self.why)
    }
}

#[derive(Default)]
pub(super) struct Tally {
    /// The runs that Terraform started.
    pub(super) runs: usize,
    pub(super) failing: usize,
    pub(super) unknown: Vec<String>,
    pub(super) wrong: Vec<String>,
    /// Runs that tfcond calls a pass, and that Terraform never got to.
    pub(super) passed_unstarted: usize,
}

impl Tally {
    pub(super) fn add(&mut self, title: &str, theirs: &Answers, ours: &Answers) {
        for (name, their) in theirs {
            self.runs += 1;
            self.failing += usize::from(their.status == "fail");
            let our = ours.get(name).unwrap_or_else(|| panic!("{title}: tfcond lacks {name}"));
            let list = match our.status.as_str() {
                "unknown" => &mut self.unknown,
                status if status != their.status => &mut self.wrong,
                _ => continue,
            };
            list.push(format!("{title}: {name}: Terraform: {their}; tfcond: {our}"));
        }
        let unstarted = ours.iter().filter(|(name, _)| !theirs.contains_key(*name));
        self.passed_unstarted += unstarted.filter(|(_, our)| our.status == "pass").count();
    }

    pub(super) fn decided(&self) -> usize {
        self.runs - self.unknown.len()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unknown.iter().try_for_each(|it| writeln!(f, "unknown: {it}"))?;
        self.wrong.iter().try_for_each(|it| writeln!(f, "WRONG: {it}"))?;
        let Tally { runs, failing, passed_unstarted, .. } = self;
        write!(
            f,
            "{runs} runs, of which {failing} fail: {} decided, {} wrongly; \
            {passed_unstarted} more are called a pass and were never started",
            self.decided(),
            self.wrong.len()
        )
    }
}
