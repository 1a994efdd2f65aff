//! `tfcond check`.

use std::mem;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use tfcond_analysis::{Judgement, Severity};

use crate::arguments::{CheckArguments, CheckFormat};
use crate::baseline::Baseline;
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
    let read = |path: &Path| Baseline::read(&selection, path);
    let baseline = arguments.baseline.as_deref().map(read).transpose()?;

    let mut judgements = selection.judge()?;
    for exclusion in selection.exclusions(&selection.analysis()) {
        terminal::print_note(&format!("Not checked: {}.", terminal::one_line(&exclusion)));
    }
    if let Some(name) = &selection.settings.scenario {
        let mut scenarios = judgements.iter().flat_map(|judgement| judgement.scenarios());
        let exists = scenarios.any(|scenario| scenario.name == name);
        ensure!(exists, "no scenario is named {name:?}; `tfcond scenarios` lists them");
    }
    let mut fixer = Fixer::new(&selection);
    let mut fixed = 0;
    if arguments.fix {
        let outcome = fix(&mut fixer, &selection, &mut judgements);
        fixer.tell();
        fixed = outcome?;
    }

    let mut report = Report::new(&selection, &judgements, baseline.as_ref());
    report.fixed = fixed;
    if arguments.summary {
        report.add_summary();
    }
    print(&report, arguments)?;

    let mut has_failed = report.count(Severity::Error) > 0
        || arguments.deny_warnings && report.count(Severity::Warning) > 0
        || arguments.deny_unchecked && !report.unchecked.is_empty();
    if let Some(path) = &arguments.write_baseline {
        Baseline::record(&selection, &judgements, &report::faults(&judgements), path)?;
        has_failed = false;
    }
    // The process is about to end, which frees memory faster than we could.
    mem::forget(report);
    mem::forget(judgements);
    if fixer.has_refused() {
        return Ok(TROUBLE.into());
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print(report: &Report, arguments: &CheckArguments) -> Result<()> {
    let write = match arguments.format {
        CheckFormat::Text => report::text::write,
        CheckFormat::Json => report::json::write,
        CheckFormat::Sarif => report::sarif::write,
        CheckFormat::Github => report::github::write,
    };
    terminal::print(|output| write(report, output))?;
    // SARIF has no place for a table, or for the state of a baseline.
    let has_more_to_say = arguments.summary || arguments.baseline.is_some();
    if matches!(arguments.format, CheckFormat::Sarif) && has_more_to_say {
        terminal::print_note(&report.closing_lines());
    }
    Ok(())
}

/// Returns how many fixes it applied, and leaves the judgements of what is left.
fn fix(
    fixer: &mut Fixer,
    selection: &Selection,
    judgements: &mut Vec<Arc<Judgement>>,
) -> Result<usize> {
    let mut fixed = 0;
    for _ in 0..MAX_FIX_ROUNDS {
        match fixer.apply_safe_fixes(&tfcond_analysis::diagnostics(judgements)) {
            0 => break,
            applied => fixed += applied,
        }
        *judgements = selection.judge()?;
    }
    Ok(fixed)
}
