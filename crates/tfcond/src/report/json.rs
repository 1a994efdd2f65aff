//! Every verdict and diagnostic, for scripts.

use std::io::{self, Write};
use std::rc::Rc;

use itertools::Itertools;
use serde::Serialize;
use serde_json::value::RawValue;
use tfcond_analysis::{self as analysis, Judgement, Location, Silencer, TextSize};

use super::summary::Summary;
use super::{Report, unchecked};

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let runs = report.judgements.iter().flat_map(|judgement| &judgement.runs);
    let document = Document {
        format_version: "1.0",
        results: report.results().map(|(root, it)| RuleResult::new(report, root, it)).collect(),
        runs: runs.map(|run| Run::new(report, run)).collect(),
        diagnostics: report.diagnostics.iter().map(|it| Diagnostic::new(report, it)).collect(),
        unchecked: report.unchecked.iter().map(|it| Unchecked::new(report, it)).collect(),
        silenced: Silenced {
            comments: report.count_silenced(Silencer::Comment),
            settings: report.count_silenced(Silencer::Settings),
            baseline: report.count_silenced(Silencer::Baseline),
        },
        stale_baseline_entries: report.stale_entries,
        summary: report.summary.as_ref(),
    };
    let mut text = serde_json::to_vec(&document)?;
    text.push(b'\n');
    output.write_all(&text)
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    results: Vec<RuleResult<'a>>,
    runs: Vec<Run<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
    unchecked: Vec<Unchecked<'a>>,
    silenced: Silenced,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale_baseline_entries: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a Summary>,
}

#[derive(Serialize)]
struct Silenced {
    comments: usize,
    settings: usize,
    baseline: usize,
}

#[derive(Serialize)]
struct RuleResult<'a> {
    root: Rc<str>,
    scenario: &'a str,
    kind: &'static str,
    address: String,
    filename: Rc<str>,
    line: usize,
    status: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    proviso: Option<&'a str>,
    values: Vec<ReferencedValue<'a>>,
}

#[derive(Serialize)]
struct ReferencedValue<'a> {
    traversal: &'a str,
    statement: &'a str,
}

impl<'a> RuleResult<'a> {
    fn new(report: &Report, judgement: &Judgement, result: &'a analysis::RuleResult) -> Self {
        let values = result.values.iter();
        RuleResult {
            root: report.name(&judgement.root),
            scenario: &result.scenario,
            kind: result.kind.name(),
            address: result.address.to_string(),
            filename: report.name(&result.rule.file.path),
            line: result.rule.line(),
            status: result.status.name(),
            message: &result.message,
            proviso: result.proviso.as_deref(),
            values: values
                .map(|it| ReferencedValue { traversal: &it.traversal, statement: &it.statement })
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct Run<'a> {
    filename: Rc<str>,
    name: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

impl<'a> Run<'a> {
    fn new(report: &Report, run: &'a analysis::RunResult) -> Self {
        let filename = report.name(&run.location.file.path);
        let reason = run.reason.as_ref().map(|reason| reason.as_str());
        Run { filename, name: &run.name, status: run.status.name(), reason }
    }
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    code: &'static str,
    summary: &'a str,
    detail: &'a str,
    range: Range,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scenarios: Vec<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    echo: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    range: Range,
}

impl<'a> Diagnostic<'a> {
    fn new(report: &Report, diagnostic: &'a analysis::Diagnostic) -> Self {
        let related = diagnostic.related.iter();
        let scenarios = diagnostic.occurrences.iter().map(|it| it.within.scenario());
        Diagnostic {
            severity: diagnostic.severity.name(),
            code: diagnostic.code.name(),
            summary: &diagnostic.summary,
            detail: &diagnostic.detail,
            range: Range::new(report, &diagnostic.location),
            related: related
                .map(|it| Related { message: &it.message, range: Range::new(report, &it.location) })
                .collect(),
            scenarios: scenarios.unique().collect(),
            echo: diagnostic.is_echo,
            witness: diagnostic.witness.as_deref().and_then(|json| serde_json::from_str(json).ok()),
        }
    }
}

#[derive(Serialize)]
struct Unchecked<'a> {
    reason: &'static str,
    code: &'static str,
    summary: String,
    detail: &'a str,
    range: Range,
}

impl<'a> Unchecked<'a> {
    fn new(report: &Report, unchecked: &'a unchecked::Unchecked) -> Self {
        Unchecked {
            reason: unchecked.gap.reason(),
            code: unchecked.diagnostic.code.name(),
            summary: unchecked.summary(),
            detail: &unchecked.diagnostic.detail,
            range: Range::new(report, &unchecked.diagnostic.location),
        }
    }
}

#[derive(Serialize)]
struct Range {
    filename: Rc<str>,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
    byte: u32,
}

impl Range {
    fn new(report: &Report, location: &Location) -> Range {
        let Location { file, range } = location;
        let position = |offset: TextSize| {
            let (line, column) = file.line_column(offset);
            Position { line, column, byte: offset.into() }
        };
        let filename = report.file_name(location);
        Range { filename, start: position(range.start()), end: position(range.end()) }
    }
}
