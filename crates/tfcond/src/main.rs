//! The `tfcond` command: arguments, the disk and report formats. Knows nothing about Terraform's
//! semantics.

mod arguments;
mod baseline;
mod check;
mod disk;
mod eval;
mod explain;
mod fetch;
mod fix;
mod gen_tests;
mod output_file;
mod progress;
mod real_paths;
mod report;
mod scenarios;
mod selection;
mod snippets;
mod terminal;
mod test;

use std::process::ExitCode;
use std::sync::Arc;
use std::{io, thread};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use tfcond_analysis::STACK_BYTES;

use crate::arguments::Command;
use crate::disk::Disk;

/// Evaluation makes many small values, and this is much quicker at that than the system's allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The status when tfcond could not do its job, as opposed to finding a fault.
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    let command = Command::parse();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(command));
    // A panic has already been reported by its hook.
    let outcome = worker.map_err(Into::into).and_then(|it| it.join().unwrap_or(Ok(TROUBLE.into())));
    outcome.unwrap_or_else(|error| {
        terminal::print_error(&format!("{error:#}"));
        TROUBLE.into()
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Fetch { paths, update, no_schemas, scratch } => {
            fetch::run(&paths, update, no_schemas, scratch)
        }
        Command::Eval(arguments) => eval::run(&arguments),
        Command::GenTests { dir, output } => gen_tests::run(&dir, output.as_deref()),
        Command::Scenarios { paths } => scenarios::run(&paths),
        Command::Explain { code } => explain::run(code),
        Command::Lsp { stdio: _ } => {
            // Huge pages speed up a short run, but would add half to the memory of a resident one.
            #[cfg(target_os = "linux")]
            rustix::thread::disable_transparent_huge_pages(true).ok();
            Ok(tfcond_lsp::serve(
                io::stdin(),
                io::stdout(),
                Arc::new(Disk::default()),
                fetch::fetcher(),
            )?)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "tfcond", &mut script);
            terminal::print(|output| output.write_all(&script))?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
