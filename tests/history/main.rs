//! Measures how many mistakes the probe finds before their authors fixed them. `README.md` has the
//! commands.

#![expect(clippy::print_stdout, reason = "the figures are the output")]

mod cases;
mod changes;
mod figures;
mod git;
mod rules;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Writes a case for each commit that may fix a condition, into OUTPUT/seen and OUTPUT/held-out
    Collect { output: PathBuf, clones: Vec<PathBuf> },
    /// Checks the labelled cases of one half, before and after their fixes
    Measure { half: PathBuf, labels: PathBuf },
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Collect { output, clones } => cases::collect(&clones, &output),
        Command::Measure { half, labels } => figures::measure(&half, &labels),
    }
}
