//! Compares `tfcond check` with the recorded answers of a case.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use crate::folder::TFCOND;
use crate::recorded_cases::{Expected, worst};

pub(crate) fn differences(folder: &Path, expected: &Expected) -> Vec<String> {
    let check = |format: &str| {
        let mut command = Command::new(TFCOND);
        command.args(["check", "--format", format]).current_dir(folder);
        command
            .envs([("TFCOND_TERRAFORM_VERSION", "1.15.5"), ("TFCOND_OPENTOFU_VERSION", "1.11.5")]);
        command.envs(&expected.env).output().unwrap()
    };
    let output = check("json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let list = |name: &str| report[name].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let codes = |filename: &str, lines: (u64, u64), severities: &[&str]| {
        let is_there = |it: &&Value| {
            let line = it["range"]["start"]["line"].as_u64().unwrap();
            it["range"]["filename"] == filename && (lines.0..=lines.1).contains(&line)
        };
        let is_grave = |it: &&Value| severities.iter().any(|severity| it["severity"] == *severity);
        list("diagnostics")
            .filter(is_there)
            .filter(is_grave)
            .map(|it| text(&it["code"]))
            .collect_vec()
    };

    let mut differences = Vec::new();
    if expected.exit.is_some_and(|exit| output.status.code() != Some(exit)) {
        differences.push(format!("{}, with {}", output.status, report["diagnostics"]));
    }
    for (secret, format) in
        expected.withheld.iter().cartesian_product(["json", "text", "sarif", "github"])
    {
        let output = check(format);
        if String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains(secret) {
            differences.push(format!("the {format} report shows {secret}"));
        }
    }
    for rule in &expected.rules {
        let results = list("results")
            .filter(|it| it["root"] == "." && it["scenario"] == "default")
            .filter(|it| it["filename"] == rule.place.filename && it["line"] == rule.place.line);
        let status = worst(results.clone().map(|it| it["status"].as_str().unwrap()));
        let messages = results
            .filter(|it| it["status"] == "fail")
            .map(|it| text(&it["message"]))
            .sorted()
            .dedup()
            .collect_vec();
        if status != rule.status || !rule.messages.is_empty() && messages != rule.messages {
            differences.push(format!("{rule:?}, but got {status} {messages:?}"));
        }
    }
    for (root, status) in &expected.roots {
        let results = list("results").filter(|it| it["root"] == *root);
        let found = worst(results.map(|it| it["status"].as_str().unwrap()));
        if found != status {
            differences.push(format!("{root} should {status}, but got {found}"));
        }
    }
    for unit in &expected.stopped {
        if codes(&format!("{unit}/terragrunt.hcl"), (1, u64::MAX), &["error"]).is_empty() {
            differences.push(format!("no error in {unit}"));
        }
    }
    for error in &expected.errors {
        if codes(&error.filename, (error.line as u64, error.line as u64), &["error"]).is_empty() {
            differences.push(format!("no error at {error:?}"));
        }
    }
    for finding in &expected.findings {
        let found = codes(&finding.filename, (finding.first, finding.last), &["error", "warning"]);
        if finding.code.as_ref().map_or(!found.is_empty(), |code| !found.contains(code)) {
            differences.push(format!("{finding:?}, but got {found:?}"));
        }
    }
    for run in &expected.runs {
        let found =
            list("runs").find(|it| it["filename"] == run.filename && it["name"] == run.name);
        if !found.is_some_and(|it| {
            it["status"] == run.status || run.or_unknown && it["status"] == "unknown"
        }) {
            differences.push(format!("{run:?}, but got {found:?}"));
        }
    }
    differences
}
