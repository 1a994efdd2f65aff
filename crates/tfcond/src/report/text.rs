//! The report for people.

use std::io::{self, Write};

use super::Report;
use crate::snippets::Snippets;

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let snippets = Snippets::new(report.selection, report.judgements);
    for diagnostic in report.findings() {
        writeln!(output, "{}\n", snippets.diagnostic(diagnostic))?;
    }
    writeln!(output, "{}", report.closing_lines())
}
