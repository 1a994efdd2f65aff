//! `tfcond gen-tests`.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use tfcond_analysis::{Analysis, paths};

use crate::selection::Selection;
use crate::terminal::{self, one_line};

pub(crate) fn run(dir: &Path, output: Option<&Path>) -> Result<ExitCode> {
    let selection = Selection::new(&[dir.to_owned()], &[])?;
    let root =
        selection.dirs.first().with_context(|| format!("{} is not a folder", dir.display()))?;
    let path = output.map_or_else(
        || Analysis::test_file_path(root),
        |it| paths::join(&selection.settings.working_dir, it),
    );
    let name = selection.relative(&path);
    // `--output` may name any place, but a link must not choose one.
    let is_inside = |path: &Path| selection.bounds.allow(&*selection.disk, path);
    let is_meant_outside = output.is_some() && !path.ancestors().any(is_inside);
    ensure!(
        is_inside(&path) || is_meant_outside,
        "a link leads {name} out of the repository, or without one the module, to {}; choose another name with --output",
        selection.real(&path).display()
    );

    let file = selection
        .analysis()
        .test_file(root)
        .map_err(|why| anyhow!("cannot generate tests: {why}"))?;
    if file.runs > 0 {
        ensure!(
            fs::symlink_metadata(&path).is_err(),
            "{name} exists already; choose another name with --output"
        );
        Analysis::create_test_file(&path, &file).with_context(|| format!("cannot write {name}"))?;
    }
    terminal::print(|output| {
        for warning in &file.warnings {
            writeln!(output, "{}", one_line(&format!("warning: {warning}")))?;
        }
        for gap in &file.missing_runs {
            let place = format!("{}:{}", selection.relative(&gap.rule.file.path), gap.rule.line());
            writeln!(output, "{}", one_line(&format!("{place}: found {}", gap.description)))?;
        }
        writeln!(output, "{}", one_line(&file.summary(&name)))
    })?;
    Ok(if file.runs > 0 || file.missing_runs.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
