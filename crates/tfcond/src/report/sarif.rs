//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tfcond_analysis::{Code, Diagnostic, Location, Severity};

use super::Report;
use super::unchecked::Unchecked;

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let rules = report.findings().map(|diagnostic| diagnostic.code).sorted().dedup().map(rule);
    let results = report.findings().map(|diagnostic| result(report, diagnostic));
    let reasons = report.unchecked.iter().map(|it| it.gap.reason()).sorted().dedup();
    let notifications = report.unchecked.iter().map(|it| notification(report, it));
    let driver = json!({
        "name": "tfcond",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect_vec(),
        "notifications": reasons.map(|reason| json!({ "id": reason })).collect_vec(),
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications.collect_vec(),
            }],
            "results": results.collect_vec(),
        }],
    });
    writeln!(output, "{log:#}")
}

fn rule(code: Code) -> Value {
    let explanation = code.explanation();
    let first_paragraph = explanation.lines().take_while(|line| !line.is_empty()).join(" ");
    json!({
        "id": code.name(),
        "shortDescription": { "text": first_paragraph },
        "help": { "text": explanation, "markdown": explanation },
        "defaultConfiguration": { "level": level(code.severity()) },
    })
}

fn result(report: &Report, diagnostic: &Diagnostic) -> Value {
    let related = diagnostic.related.iter().enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "physicalLocation": physical_location(report, &related.location),
            "message": message(&related.message),
        })
    });
    json!({
        "ruleId": diagnostic.code.name(),
        "level": level(diagnostic.severity),
        "message": message(&diagnostic.message()),
        "locations": [{ "physicalLocation": physical_location(report, &diagnostic.location) }],
        "relatedLocations": related.collect_vec(),
    })
}

/// What was not looked at is a fact about the run, and no fault of the code.
fn notification(report: &Report, unchecked: &Unchecked) -> Value {
    let location = physical_location(report, &unchecked.diagnostic.location);
    json!({
        "descriptor": { "id": unchecked.gap.reason() },
        "level": "warning",
        "message": message(&unchecked.message()),
        "locations": [{ "physicalLocation": location }],
    })
}

/// In SARIF, `[text](target)` is a link even in plain text.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn physical_location(report: &Report, Location { file, range }: &Location) -> Value {
    let uri = utf8_percent_encode(&report.name(&file.path), ESCAPED_IN_URI).to_string();
    let (start, end) = (file.line_column(range.start()), file.line_column(range.end()));
    json!({
        "artifactLocation": { "uri": uri },
        "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}
