//! `tfcond check`.

use std::mem;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use tfcond_analysis::Severity;

use crate::arguments::{CheckArguments, CheckFormat};
use crate::fix::Fixer;
use crate::report::{self, Report};
use crate::selection::Selection;
use crate::{TROUBLE, terminal};

/// A fix can uncover another, and fixes that overlap take a round each.
const MAX_FIX_ROUNDS: usize = 10;

pub(crate) fn run(arguments: &CheckArguments) -> Result<ExitCode> {
    let mut selection = Selection::new(&arguments.paths, &arguments.inputs.0)?;
    selection.settings.scenario =
        arguments.scenario.as_deref().map(|name| selection.scenario_name(name));
    selection.settings.probe = !arguments.no_probe;
    selection.settings.list_values = matches!(arguments.format, CheckFormat::Json);

    let mut report = Report::new(&selection, 0)?;
    if let Some(name) = &selection.settings.scenario {
        let mut scenarios = report.judgements.iter().flat_map(|judgement| judgement.scenarios());
        let exists = scenarios.any(|scenario| scenario.name == name);
        ensure!(exists, "no scenario is named {name:?}; `tfcond scenarios` lists them");
    }
    let mut fixer = Fixer::new(&selection);
    if arguments.fix {
        let fixed = fix(&mut fixer, &selection, report);
        fixer.tell();
        report = fixed?;
    }

    let write = match arguments.format {
        CheckFormat::Text => report::text::write,
        CheckFormat::Json => report::json::write,
        CheckFormat::Sarif => report::sarif::write,
        CheckFormat::Github => report::github::write,
    };
    terminal::print(|output| write(&report, output))?;

    let has_failed = report.count(Severity::Error) > 0
        || arguments.deny_warnings && report.count(Severity::Warning) > 0
        || arguments.deny_unchecked && !report.unchecked.is_empty();
    // The process is about to end, which frees memory faster than we could.
    mem::forget(report);
    if fixer.has_refused() {
        return Ok(TROUBLE.into());
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Returns the report of what is left.
fn fix<'a>(
    fixer: &mut Fixer,
    selection: &'a Selection,
    mut report: Report<'a>,
) -> Result<Report<'a>> {
    for _ in 0..MAX_FIX_ROUNDS {
        match fixer.apply_safe_fixes(&tfcond_analysis::diagnostics(&report.judgements)) {
            0 => break,
            applied => report = Report::new(selection, report.fixed + applied)?,
        }
    }
    Ok(report)
}
