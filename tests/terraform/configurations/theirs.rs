//! What the real program says of a configuration.

use std::fmt;
use std::path::Path;
use std::process::Output;

use itertools::Itertools;
use serde_json::Value;

use super::configuration::{Configuration, Rule};
use crate::program;

/// The scenario of a plan.
pub(super) const DEFAULT: &str = "default";

#[derive(Default)]
pub(super) struct Theirs {
    pub(super) plan_succeeds: bool,
    /// `None` if there is no test.
    pub(super) tests_succeed: Option<bool>,
    /// What it said as it crashed.
    pub(super) crash: Option<String>,
    /// Why the modules could not be installed.
    installation: String,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The address and status of each instance that has rules, if the plan got that far.
    pub(super) checks: Vec<(String, String)>,
    /// The scenario and status of each run.
    pub(super) runs: Vec<(String, String)>,
}

pub(super) struct Diagnostic {
    /// `None` for one about a whole test file, or about all of them.
    pub(super) scenario: Option<String>,
    pub(super) is_error: bool,
    pub(super) summary: String,
    pub(super) detail: String,
    pub(super) rule: Option<Rule>,
    place: String,
}

impl Diagnostic {
    /// The message, if this says that a condition is false.
    pub(super) fn failure(&self) -> Option<&str> {
        let is_failure = self.summary == "Invalid value for variable"
            || self.summary.ends_with("condition failed")
            || self.summary.ends_with("assertion failed");
        self.detail.split("\n\n").next().filter(|_| is_failure)
    }
}

pub(super) fn ask(configuration: &Configuration, folder: &Path) -> Theirs {
    let program = configuration.program.name();
    let run = |arguments: &[&str]| {
        program::run_with(program, folder, arguments, &configuration.environment)
    };
    let mut theirs = Theirs::default();
    if configuration.has_modules() {
        // Whatever makes this fail makes the commands below fail too.
        let output = program::run(program, folder, &["get", "-no-color"]);
        theirs.note_crash(&output);
        let errors = String::from_utf8_lossy(&output.stderr);
        theirs.installation = errors.lines().filter(|it| it.starts_with("Error")).join("\n");
    }
    let options = configuration.options.iter().map(|it| format!("-{it}")).collect_vec();
    let mut arguments = vec!["plan", "-json", "-input=false", "-lock=false", "-out=plan"];
    arguments.extend(options.iter().map(String::as_str));
    let plan = run(&arguments);
    theirs.read(configuration, &plan, Some(DEFAULT));
    // Terraform 1.15 reports a `-var-file` that does not parse as an error, and may exit with 0.
    theirs.plan_succeeds =
        plan.status.success() && !theirs.diagnostics.iter().any(|it| it.is_error);
    if folder.join("plan").exists() {
        theirs.checks = checks(&program::run(program, folder, &["show", "-json", "plan"]));
    }
    if configuration.has_tests() {
        let test = run(&["test", "-json"]);
        theirs.tests_succeed = Some(test.status.success());
        theirs.read(configuration, &test, None);
    }
    theirs
}

impl Theirs {
    fn note_crash(&mut self, output: &Output) {
        if !matches!(output.status.code(), Some(0 | 1)) {
            let errors = String::from_utf8_lossy(&output.stderr);
            let panic = errors.lines().find(|it| it.starts_with("panic:"));
            self.crash = Some(panic.unwrap_or(&output.status.to_string()).to_owned());
        }
    }

    fn read(&mut self, configuration: &Configuration, output: &Output, scenario: Option<&str>) {
        self.note_crash(output);
        for message in messages(output) {
            let run = message["@testrun"]
                .as_str()
                .map(|run| format!("{}::{run}", text(&message["@testfile"])));
            if let (Some(run), Some(status)) = (&run, message["test_run"]["status"].as_str()) {
                self.runs.push((run.clone(), status.to_owned()));
            }
            if message["diagnostic"].is_object() {
                let scenario = run.or(scenario.map(str::to_owned));
                self.diagnostics.push(diagnostic(configuration, &message["diagnostic"], scenario));
            }
        }
    }
}

fn diagnostic(configuration: &Configuration, json: &Value, scenario: Option<String>) -> Diagnostic {
    let detail = text(&json["detail"]);
    // A failed validation points at the value, and names the rule in its last sentence.
    let place = match detail.split_once("by the validation rule at ") {
        Some((_, place)) => place.split(',').next().unwrap().to_owned(),
        None => format!("{}:{}", text(&json["range"]["filename"]), json["range"]["start"]["line"]),
    };
    let rule = place
        .split_once(':')
        .and_then(|(filename, line)| configuration.rule_at(filename, line.parse().ok()?));
    Diagnostic {
        scenario,
        is_error: json["severity"] == "error",
        summary: text(&json["summary"]),
        detail,
        rule,
        place,
    }
}

fn checks(shown: &Output) -> Vec<(String, String)> {
    let plan = messages(shown).pop().unwrap_or_default();
    let objects = plan["checks"].as_array().into_iter().flatten();
    let instances = objects.filter_map(|it| it["instances"].as_array()).flatten();
    instances.map(|it| (text(&it["address"]["to_display"]), text(&it["status"]))).collect()
}

fn messages(output: &Output) -> Vec<Value> {
    let lines = String::from_utf8_lossy(&output.stdout);
    lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

impl fmt::Display for Theirs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "-- theirs: plan succeeds: {}, tests succeed: {:?}",
            self.plan_succeeds, self.tests_succeed
        )?;
        if !self.installation.is_empty() {
            writeln!(f, "{}", self.installation)?;
        }
        for Diagnostic { scenario, is_error, summary, detail, place, .. } in &self.diagnostics {
            let severity = if *is_error { "error" } else { "warning" };
            let scenario = scenario.as_deref().unwrap_or("tests");
            writeln!(f, "{severity} at {place} in {scenario}: {summary}: {detail:?}")?;
        }
        for (subject, status) in self.checks.iter().chain(&self.runs) {
            writeln!(f, "{status} {subject}")?;
        }
        Ok(())
    }
}
