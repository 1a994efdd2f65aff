//! `tfcond scenarios`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;

use crate::selection::Selection;
use crate::terminal::{self, printable};

pub(crate) fn run(paths: &[PathBuf]) -> Result<ExitCode> {
    let selection = Selection::new(paths, &[])?;
    let mut listing = String::new();
    for judgement in selection.judge()?.iter().filter(|it| it.is_module()) {
        listing += &format!("{}\n", selection.relative(&judgement.root));
        for scenario in judgement.scenarios() {
            let files = match scenario.files.as_slice() {
                [] => "no files".to_owned(),
                files => files.iter().map(|file| selection.relative(file)).join(", "),
            };
            listing += &format!("  {}: {files}\n", scenario.name);
            for line in &scenario.evidence {
                listing += &format!("    {line}\n");
            }
        }
    }
    terminal::print(|output| output.write_all(printable(&listing).as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
