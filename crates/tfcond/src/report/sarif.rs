//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tfcond_analysis::{Code, Diagnostic, Location, Severity, Silencer};

use super::unchecked::Unchecked;
use super::{Report, assumed};
use crate::baseline;

const ASSUMED: &str = "assumed-from-state";

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    // What `tfcond.toml` turns off is as if it had never been looked for.
    let suppressed = report.silenced.iter().filter(|it| it.silenced_by != Some(Silencer::Settings));
    let mut listed = report.findings().chain(suppressed).collect_vec();
    listed.sort_by_key(|it| (report.file_name(&it.location), it.location.range.start()));
    let rules = listed.iter().map(|diagnostic| diagnostic.code).sorted().dedup().map(rule);
    let fingerprints = baseline::fingerprints(report.selection, report.judgements, &listed);
    let results = listed.iter().zip(fingerprints).map(|(it, print)| result(report, it, print));
    let assumed = assumed::passes(report);
    let reasons = report.unchecked.iter().map(|it| it.gap.reason());
    let reasons = reasons.chain(assumed.iter().map(|_| ASSUMED)).sorted().dedup();
    let notifications = report.unchecked.iter().map(|it| notification(report, it));
    let notifications =
        notifications.chain(assumed.iter().map(|(rule, it)| assumption(report, rule, it)));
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

fn result(report: &Report, diagnostic: &Diagnostic, fingerprint: String) -> Value {
    let related = diagnostic.related.iter().enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "physicalLocation": physical_location(report, &related.location),
            "message": message(&related.message),
        })
    });
    let suppressions = match diagnostic.silenced_by {
        None => json!([]),
        Some(Silencer::Comment) => json!([{ "kind": "inSource" }]),
        Some(Silencer::Settings | Silencer::Baseline) => json!([{ "kind": "external" }]),
    };
    json!({
        "ruleId": diagnostic.code.name(),
        "level": level(diagnostic.severity),
        "message": message(&diagnostic.message()),
        "locations": [{ "physicalLocation": physical_location(report, &diagnostic.location) }],
        "relatedLocations": related.collect_vec(),
        "partialFingerprints": { "tfcond/v1": fingerprint },
        "suppressions": suppressions,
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

fn assumption(report: &Report, rule: &Location, proviso: &str) -> Value {
    json!({
        "descriptor": { "id": ASSUMED },
        "level": "note",
        "message": message(&format!("This passes with values {proviso}.")),
        "locations": [{ "physicalLocation": physical_location(report, rule) }],
    })
}

/// In SARIF, `[text](target)` is a link even in plain text.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn physical_location(report: &Report, location: &Location) -> Value {
    let Location { file, range } = location;
    let uri = utf8_percent_encode(&report.file_name(location), ESCAPED_IN_URI).to_string();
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
