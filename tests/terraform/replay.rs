//! The answers recorded in `tests/cases` are those of the real Terraform, or OpenTofu.
//!
//! `TFCOND_RECORD=1` fills in the rules and runs of a case that has none yet.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;
use tfcond_syntax::{Block, Structure, TextSize};
use walkdir::WalkDir;

use crate::program;
use crate::recorded_cases::{self, Expected, Place, Rule, Run, worst};

const RULE_KINDS: [&str; 4] = ["validation", "precondition", "postcondition", "assert"];

#[test]
fn terraform_gives_the_recorded_answers() {
    replay_all("Terraform 1.15", "terraform");
}

#[test]
fn opentofu_gives_the_recorded_answers() {
    replay_all("OpenTofu", "tofu");
}

fn replay_all(source: &str, program: &str) {
    let cases = recorded_cases::all()
        .into_iter()
        .filter(|(_, expected)| expected.source.starts_with(source))
        .collect_vec();
    assert!(!cases.is_empty());
    for (folder, expected) in cases {
        let case = Case::new(&folder, program, &expected);
        if env::var_os("TFCOND_RECORD").is_some()
            && expected.rules.is_empty()
            && expected.errors.is_empty()
            && expected.exit.is_none()
        {
            let rules = case.rules.iter().map(|(place, _)| case.verdict(place)).collect();
            let recorded = Expected { rules, runs: case.runs(), ..expected };
            fs::write(
                folder.join("expected.json"),
                serde_json::to_string_pretty(&recorded).unwrap() + "\n",
            )
            .unwrap();
        } else {
            case.confirm(&expected);
        }
    }
}

struct Case<'a> {
    folder: &'a Path,
    program: &'a str,
    /// The arguments of the command that the case's source names.
    command: Vec<String>,
    environment: Vec<(String, String)>,
    /// The name and text of each file.
    files: Vec<(String, String)>,
    /// Where each rule is, and its bytes.
    rules: Vec<(Place, Range<usize>)>,
}

impl<'a> Case<'a> {
    fn new(folder: &'a Path, program: &'a str, expected: &Expected) -> Case<'a> {
        let paths = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let name =
            |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
        let files = paths
            .filter(|path| path.is_file())
            .map(|path| (name(&path), fs::read_to_string(path).unwrap()))
            .collect_vec();
        let rules = files.iter().flat_map(|(name, text)| rules_in(name, text)).collect();
        let environment = expected.env.clone().into_iter().collect_vec();
        let command = expected.source.split_once(": ").map_or("", |(_, command)| command);
        let command = command.split_whitespace().skip(1).map(str::to_owned).collect();
        Case { folder, program, command, environment, files, rules }
    }

    fn confirm(&self, expected: &Expected) {
        let folder = self.folder;
        if let Some(exit) = expected.exit.filter(|_| !self.command.is_empty()) {
            let arguments = self.command.iter().map(String::as_str).collect_vec();
            let output = program::run_with(
                self.program,
                self.copy(None).path(),
                &arguments,
                &self.environment,
            );
            assert_eq!(output.status.code(), Some(exit), "{folder:?}: {output:?}");
        }
        for rule in &expected.rules {
            let mut found = self.verdict(&rule.place);
            found.messages.retain(|_| !rule.messages.is_empty());
            assert_eq!(found, *rule, "{folder:?}");
        }
        for Place { filename, line } in &expected.errors {
            let command = if filename.ends_with("test.hcl") { "test" } else { "plan" };
            let messages = self.run(&self.copy(None), &[command, "-json"]);
            let mut ranges = messages.iter().map(|message| &message["diagnostic"]["range"]);
            assert!(
                ranges.any(|it| it["filename"] == *filename && it["start"]["line"] == *line),
                "{folder:?}: {messages:?}"
            );
        }
        if !expected.runs.is_empty() {
            let found = self.runs();
            for run in &expected.runs {
                assert!(
                    found.contains(&Run { or_unknown: false, ..run.clone() }),
                    "{folder:?}: {run:?} in {found:?}"
                );
            }
        }
    }

    /// Plans with just one rule, since Terraform stops at the first failure.
    fn verdict(&self, place: &Place) -> Rule {
        let copy = self.copy(Some(place));
        let output = self.run(&copy, &["plan", "-json", "-out=plan"]);
        let (mut statuses, mut messages) = (Vec::new(), Vec::new());
        for diagnostic in
            output.iter().map(|message| &message["diagnostic"]).filter(|it| it.is_object())
        {
            let (summary, detail) =
                (diagnostic["summary"].as_str().unwrap(), diagnostic["detail"].as_str().unwrap());
            if summary == "Invalid value for variable"
                || summary.ends_with("condition failed")
                || summary.ends_with("assertion failed")
            {
                statuses.push("fail".to_owned());
                messages.push(detail.split("\n\nThis was checked").next().unwrap().to_owned());
            } else if diagnostic["severity"] == "error" {
                statuses.push("error".to_owned());
            }
        }
        if statuses.is_empty() {
            let plan = self.run(&copy, &["show", "-json", "plan"]).remove(0);
            let instances = plan["checks"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| it["instances"].as_array());
            statuses.extend(
                instances.flatten().map(|instance| instance["status"].as_str().unwrap().to_owned()),
            );
        }
        let status = worst(statuses.iter().map(String::as_str));
        let messages = messages.into_iter().filter(|_| status == "fail").sorted().dedup().collect();
        Rule { place: place.clone(), status: status.to_owned(), messages }
    }

    fn runs(&self) -> Vec<Run> {
        let options = self.command.iter().skip(1).map(String::as_str);
        let output =
            self.run(&self.copy(None), &["test", "-json"].into_iter().chain(options).collect_vec());
        let finished = output
            .iter()
            .map(|message| &message["test_run"])
            .filter(|it| it["status"].is_string() && it["status"] != "skip");
        let run = |it: &Value| Run {
            filename: it["path"].as_str().unwrap().to_owned(),
            name: it["run"].as_str().unwrap().to_owned(),
            status: if it["status"] == "pass" { "pass" } else { "fail" }.to_owned(),
            or_unknown: false,
        };
        finished.map(run).collect()
    }

    /// An initialised copy, with every rule but `only` blanked out if that is given.
    fn copy(&self, only: Option<&Place>) -> TempDir {
        let copy = TempDir::new().unwrap();
        for (name, text) in
            self.files.iter().filter(|(name, _)| only.is_none() || !name.ends_with("test.hcl"))
        {
            let mut bytes = text.clone().into_bytes();
            let others = self.rules.iter().filter(|(place, _)| {
                place.filename == *name && only.is_some_and(|only| only != place)
            });
            for (_, range) in others {
                bytes[range.clone()]
                    .iter_mut()
                    .filter(|byte| !b"\r\n".contains(byte))
                    .for_each(|byte| *byte = b' ');
            }
            let path = copy.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, without_empty_checks(String::from_utf8(bytes).unwrap())).unwrap();
        }
        if self.files.iter().any(|(_, text)| text.contains("source ") || text.contains("backend "))
        {
            self.run(&copy, &["init"]);
        }
        copy
    }

    /// The lines of the output that are JSON.
    fn run(&self, copy: &TempDir, arguments: &[&str]) -> Vec<Value> {
        let output = program::run_with(self.program, copy.path(), arguments, &self.environment);
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }
}

fn rules_in(name: &str, text: &str) -> Vec<(Place, Range<usize>)> {
    let is_native = name.ends_with(".tf") || name.ends_with(".tofu");
    let mut rules = Vec::new();
    for (start, block) in top_level_blocks(if is_native { text } else { "" }) {
        let lifecycles =
            block.body.blocks_of("lifecycle").flat_map(|lifecycle| &lifecycle.body.blocks);
        for rule in block
            .body
            .blocks
            .iter()
            .chain(lifecycles)
            .filter(|it| RULE_KINDS.contains(&it.kind.text.as_str()))
        {
            let range = Range::<usize>::from(rule.range + start);
            let line = text[..range.start].matches('\n').count() + 1;
            rules.push((Place { filename: name.to_owned(), line }, range));
        }
    }
    rules
}

/// Terraform refuses a check block with no assertion.
fn without_empty_checks(mut text: String) -> String {
    for (start, block) in top_level_blocks(&text.clone()).into_iter().rev() {
        if block.kind.text == "check" && block.body.blocks_of("assert").next().is_none() {
            let range = Range::<usize>::from(block.range + start);
            let line_ends = "\n".repeat(text[range.clone()].matches('\n').count());
            text.replace_range(range, &line_ends);
        }
    }
    text
}

fn top_level_blocks(text: &str) -> Vec<(TextSize, Arc<Block>)> {
    let items = tfcond_syntax::parse(text).items.into_iter();
    items
        .filter_map(|item| match item.structure? {
            Structure::Block(block) => Some((item.range.start(), block)),
            Structure::Attribute(_) => None,
        })
        .collect()
}
