//! `tfcond gen-tests`.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use tfcond_analysis::{Analysis, paths};

use crate::selection::Selection;
use crate::terminal::{self, count, one_line};

pub(crate) fn run(dir: &Path, output: Option<&Path>) -> Result<ExitCode> {
    let selection = Selection::new(&[dir.to_owned()], &[])?;
    let root =
        selection.dirs.first().with_context(|| format!("{} is not a folder", dir.display()))?;
    let path = output.map_or_else(
        || Analysis::test_file_path(root),
        |it| paths::join(&selection.settings.working_dir, it),
    );
    let name = selection.relative(&path);
    ensure!(
        fs::symlink_metadata(&path).is_err(),
        "{name} exists already; choose another name with --output"
    );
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
        create(&path, &file.text).with_context(|| format!("cannot write {name}"))?;
    }
    terminal::print(|output| {
        for gap in &file.gaps {
            let place = format!("{}:{}", selection.relative(&gap.rule.file.path), gap.rule.line());
            writeln!(output, "{}", one_line(&format!("{place}: found {}", gap.description)))?;
        }
        match file.runs {
            0 => writeln!(output, "Wrote nothing."),
            runs => writeln!(output, "Wrote {} to {}.", count(runs, "run"), one_line(&name)),
        }
    })?;
    Ok(if file.runs > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let written = fs::File::create_new(path)?.write_all(text.as_bytes());
    // Half a test file would break `terraform test`, and stand in the way of the next attempt.
    written.inspect_err(|_| _ = fs::remove_file(path))
}
