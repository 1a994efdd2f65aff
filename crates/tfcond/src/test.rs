//! `tfcond test`.

mod lcov;
mod search;
mod text;

use std::mem;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use tfcond_analysis::{Coverage, Extent, RunOutcome, Suite, paths};

use self::search::Tests;
use crate::arguments::TestArguments;
use crate::selection::{Selection, judge_roots};
use crate::snippets::Snippets;
use crate::{output_file, terminal};

pub(crate) fn run(arguments: &TestArguments) -> Result<ExitCode> {
    let mut selection = Selection::new(&arguments.paths, &arguments.inputs.0)?;
    let Tests { roots, paths } = Tests::find(&selection, &arguments.filters)?;
    selection.settings.extent = Extent::Tests(paths);
    let analysis = selection.analysis();
    let judgements = judge_roots(&analysis, roots);
    let suites: Vec<Suite> = judgements.iter().map(|it| it.suite()).collect();

    let totals = Totals::of(&suites);
    let given = selection.dirs.iter().chain(&selection.files).map(|it| selection.relative(it));
    ensure!(
        totals.runs() + totals.errors > 0,
        "nothing to test: no .tftest.hcl file with a run block is in `{}`; `tfcond gen-tests` writes one",
        given.format("`, `")
    );
    let coverage = analysis.coverage(&judgements);
    terminal::print(|output| {
        let snippets = Snippets::new(&selection, &judgements);
        suites.iter().try_for_each(|suite| text::suite(suite, &selection, &snippets, output))?;
        text::coverage(&coverage, &selection, output)?;
        text::totals(&totals, output)
    })?;
    if let Some(path) = &arguments.coverage {
        write_coverage(&coverage, &selection, path)?;
    }
    // The process is about to end, which frees memory faster than we could.
    mem::forget((analysis, judgements));
    let is_denied = arguments.deny_unknown && totals.unknown > 0;
    Ok(if totals.has_failed() || is_denied { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn write_coverage(coverage: &Coverage, selection: &Selection, path: &Path) -> Result<()> {
    let target = selection.real(&paths::join(&selection.settings.working_dir, path));
    output_file::replace(&target, &lcov::text(coverage, selection))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[derive(Default)]
struct Totals {
    passed: usize,
    failed: usize,
    skipped: usize,
    unknown: usize,
    /// Those that belong to no run.
    errors: usize,
    /// A provider could still refuse a run that passed.
    has_providers: bool,
}

impl Totals {
    fn of(suites: &[Suite]) -> Totals {
        let errors = suites.iter().map(|suite| suite.errors.len()).sum();
        let mut totals = Totals { errors, ..Totals::default() };
        for run in suites.iter().flat_map(|suite| &suite.files).flat_map(|file| &file.runs) {
            match run.outcome {
                RunOutcome::Pass { has_providers, .. } => {
                    totals.passed += 1;
                    totals.has_providers |= has_providers;
                }
                RunOutcome::Fail(_) => totals.failed += 1,
                RunOutcome::Skip { .. } => totals.skipped += 1,
                RunOutcome::Unknown(_) => totals.unknown += 1,
            }
        }
        totals
    }

    fn runs(&self) -> usize {
        self.passed + self.failed + self.skipped + self.unknown
    }

    fn has_failed(&self) -> bool {
        self.failed + self.errors > 0
    }
}
