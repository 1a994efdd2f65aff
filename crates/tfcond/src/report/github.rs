//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use itertools::Itertools;
use tfcond_analysis::{Diagnostic, Location, Severity};

use super::Report;
use crate::terminal::printable;

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    for diagnostic in report.findings() {
        let command = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint => "notice",
        };
        let (place, code) = (place(report, &diagnostic.location), diagnostic.code.name());
        let message = escape(&message(report, diagnostic));
        writeln!(output, "::{command} {place},title=tfcond ({code})::{message}")?;
    }
    for unchecked in &report.unchecked {
        let (place, reason) =
            (place(report, &unchecked.diagnostic.location), unchecked.gap.reason());
        let message = escape(&unchecked.message());
        writeln!(output, "::notice {place},title=Not checked by tfcond ({reason})::{message}")?;
    }
    writeln!(output, "{}", report.closing_lines())
}

fn place(report: &Report, location: &Location) -> String {
    let Location { file, range } = location;
    let name = escape(&report.file_name(location)).replace(':', "%3A").replace(',', "%2C");
    let (line, column) = file.line_column(range.start());
    let (end_line, end_column) = file.line_column(range.end());
    let lines = format!("file={name},line={line},endLine={end_line}");
    // GitHub takes columns only within one line.
    if line == end_line { format!("{lines},col={column},endColumn={end_column}") } else { lines }
}

fn message(report: &Report, diagnostic: &Diagnostic) -> String {
    let related = diagnostic.related.iter().map(|related| {
        let (file, line) = (report.file_label(&related.location), related.location.line());
        format!("{file}:{line}: {}", related.message)
    });
    let parts = [diagnostic.summary.clone(), diagnostic.detail.clone()].into_iter().chain(related);
    parts.filter(|part| !part.is_empty()).join("\n")
}

/// On one line, a user's text cannot start a command of its own.
fn escape(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
