//! What `tfcond check` says of a configuration.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::configuration::{Configuration, Rule};
use super::theirs::DEFAULT;
use crate::program;

/// Has tfcond judge for the very releases that it is compared with.
static RELEASES: LazyLock<[(String, String); 2]> = LazyLock::new(|| {
    [("TFCOND_TERRAFORM_VERSION", "terraform"), ("TFCOND_OPENTOFU_VERSION", "tofu")].map(
        |(name, program)| {
            let output = program::run(program, Path::new("."), &["version", "-json"]);
            let about: Value = serde_json::from_slice(&output.stdout).unwrap();
            (name.to_owned(), about["terraform_version"].as_str().unwrap().to_owned())
        },
    )
});

#[derive(Default, Deserialize)]
pub(super) struct Ours {
    #[serde(skip)]
    pub(super) exit_status: Option<i32>,
    #[serde(skip)]
    complaint: String,
    pub(super) results: Vec<Verdict>,
    pub(super) runs: Vec<Run>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Deserialize)]
pub(super) struct Verdict {
    pub(super) scenario: String,
    pub(super) address: String,
    filename: String,
    line: usize,
    pub(super) status: String,
    pub(super) message: String,
}

impl Verdict {
    pub(super) fn rule(&self) -> Rule {
        Rule { filename: self.filename.clone(), line: self.line }
    }

    pub(super) fn is_failure(&self) -> bool {
        self.status == "fail" || self.status == "error"
    }
}

#[derive(Deserialize)]
pub(super) struct Run {
    filename: String,
    name: String,
    pub(super) status: String,
    /// Why it is unknown.
    #[serde(default)]
    pub(super) reason: String,
}

impl Run {
    pub(super) fn scenario(&self) -> String {
        format!("{}::{}", self.filename, self.name)
    }
}

#[derive(Deserialize)]
pub(super) struct Diagnostic {
    pub(super) severity: String,
    pub(super) code: String,
    pub(super) summary: String,
    pub(super) range: Range,
}

#[derive(Deserialize)]
pub(super) struct Range {
    pub(super) filename: String,
    pub(super) start: Position,
}

#[derive(Deserialize)]
pub(super) struct Position {
    pub(super) line: usize,
}

pub(super) fn ask(configuration: &Configuration, folder: &Path) -> Ours {
    let options = configuration.options.iter().map(|it| format!("--{it}")).collect_vec();
    // Naming a file keeps the called modules from being judged as roots of their own.
    let mut arguments = vec!["check", "main.tf", "--no-probe", "--format=json"];
    arguments.extend(options.iter().map(String::as_str));
    if options.is_empty() && !configuration.has_tests() {
        arguments.extend(["--scenario", DEFAULT]);
    }
    let environment = [&configuration.environment[..], &RELEASES[..]].concat();
    let output = program::run_with(env!("CARGO_BIN_EXE_tfcond"), folder, &arguments, &environment);
    let report = if output.stdout.is_empty() {
        Ours::default()
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    Ours { exit_status: output.status.code(), complaint, ..report }
}

impl fmt::Display for Ours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "-- ours: exit status {:?} {}", self.exit_status, self.complaint)?;
        for Diagnostic { severity, code, summary, range } in &self.diagnostics {
            writeln!(
                f,
                "{severity} at {}:{}: {code}: {summary}",
                range.filename, range.start.line
            )?;
        }
        let notable = self.results.iter().filter(|it| it.status != "pass");
        for verdict in notable.unique_by(|it| (&it.scenario, &it.filename, it.line, &it.message)) {
            let Verdict { status, address, scenario, message, .. } = verdict;
            writeln!(f, "{status} {address} at {} in {scenario}: {message:?}", verdict.rule())?;
        }
        for run in &self.runs {
            writeln!(f, "{} {} {}", run.status, run.scenario(), run.reason)?;
        }
        Ok(())
    }
}
