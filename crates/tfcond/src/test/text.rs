//! The runs in the layout of `terraform test`, each followed by what decides it.

use std::io::{self, Write};

use annotate_snippets::renderer::AnsiColor;
use itertools::Itertools;
use tfcond_analysis::{Coverage, RunOutcome, Suite, TestedFile};

use super::Totals;
use crate::selection::Selection;
use crate::snippets::Snippets;
use crate::terminal::{count, in_colour, one_line};

pub(super) fn suite(
    suite: &Suite,
    selection: &Selection,
    snippets: &Snippets,
    output: &mut dyn Write,
) -> io::Result<()> {
    for error in &suite.errors {
        writeln!(output, "{}\n", snippets.diagnostic(error))?;
    }
    for file in &suite.files {
        let name = line_start(&selection.relative(&file.path));
        writeln!(output, "{name}... in progress")?;
        for run in &file.runs {
            writeln!(
                output,
                "  run \"{}\"... {}",
                one_line(&run.name),
                status(run.outcome.name())
            )?;
            let explanations = match &run.outcome {
                RunOutcome::Fail(causes) => {
                    causes.iter().map(|it| snippets.diagnostic(it)).collect()
                }
                RunOutcome::Unknown(doubt) => vec![snippets.doubt(doubt)],
                RunOutcome::Pass { .. } | RunOutcome::Skip { .. } => continue,
            };
            writeln!(output, "\n{}\n", explanations.join("\n\n"))?;
        }
        writeln!(output, "{name}... {}", status(file_status(file, suite)))?;
    }
    Ok(())
}

fn file_status(file: &TestedFile, suite: &Suite) -> &'static str {
    let outcomes = || file.runs.iter().map(|run| &run.outcome);
    let has_error = suite.errors.iter().any(|error| error.location.file.path == file.path);
    if has_error || outcomes().any(|it| matches!(it, RunOutcome::Fail(_))) {
        "fail"
    } else if outcomes().any(|it| matches!(it, RunOutcome::Unknown(_))) {
        "unknown"
    } else {
        "pass"
    }
}

fn status(name: &str) -> String {
    match name {
        "pass" => in_colour(name, AnsiColor::Green),
        "fail" => in_colour(name, AnsiColor::Red),
        _ => in_colour(name, AnsiColor::Yellow),
    }
}

/// A CI log would take a line that starts with `::` for a workflow command.
fn line_start(path: &str) -> String {
    let prefix = if path.trim_start().starts_with("::") { "./" } else { "" };
    one_line(&format!("{prefix}{path}"))
}

pub(super) fn coverage(
    coverage: &Coverage,
    selection: &Selection,
    output: &mut dyn Write,
) -> io::Result<()> {
    if coverage.rules.is_empty() {
        return Ok(());
    }
    let uncovered = coverage.rules.iter().filter(|it| it.failed == 0).collect_vec();
    let (all, covered) = (coverage.rules.len(), coverage.rules.len() - uncovered.len());
    let rest = if uncovered.is_empty() { "" } else { " No run makes these fail:" };
    writeln!(output, "\nCoverage: the runs make {covered} of {} fail.{rest}", count(all, "rule"))?;
    for it in uncovered {
        let rule = &it.rule;
        let place = format!("{}:{}", line_start(&selection.relative(&rule.file.path)), rule.line());
        let remark = match (it.hits(), it.unknown) {
            (0, _) => " (no run reaches it)".to_owned(),
            (_, 0) => String::new(),
            (_, unknown) => format!(" (no verdict in {})", count(unknown, "run")),
        };
        writeln!(output, "  {place}: {}{remark}", one_line(&it.name()))?;
    }
    Ok(())
}

/// Such as `Failure! 2 passed, 1 failed, 1 skipped.`
pub(super) fn totals(totals: &Totals, output: &mut dyn Write) -> io::Result<()> {
    let Totals { passed, failed, skipped, unknown, errors, has_providers } = *totals;
    if has_providers {
        writeln!(output, "\n{}", RunOutcome::PROVIDER_CAVEAT)?;
    }
    let verdict = if totals.has_failed() {
        in_colour("Failure!", AnsiColor::Red)
    } else if unknown > 0 {
        in_colour("Undecided!", AnsiColor::Yellow)
    } else {
        in_colour("Success!", AnsiColor::Green)
    };
    write!(output, "\n{verdict} {passed} passed, {failed} failed")?;
    if skipped > 0 {
        write!(output, ", {skipped} skipped")?;
    }
    if unknown > 0 {
        write!(output, ", {unknown} unknown")?;
    }
    if errors > 0 {
        write!(output, ", and {} outside the runs", count(errors, "error"))?;
    }
    writeln!(output, ".")
}
