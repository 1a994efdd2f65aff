//! `tfcond fetch`.

mod for_editor;
mod modules;
mod program;
mod schemas;
mod store;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rayon::ThreadPoolBuilder;
use tfcond_analysis::System;
use tfcond_model::{CACHE_DIR_VARIABLE, ModuleCache};

pub(crate) use self::for_editor::fetcher;
use self::store::Store;
use crate::selection::Selection;
use crate::terminal::{self, count, one_line};

/// They wait for the network, so the number of cores says nothing.
const PARALLEL_DOWNLOADS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Fetched,
    Cached,
    Failed,
}

pub(crate) fn run(
    paths: &[PathBuf],
    update: bool,
    no_schemas: bool,
    scratch: Option<PathBuf>,
) -> Result<ExitCode> {
    let selection = Selection::new(paths, &[])?;
    let store = Store::new(find_cache(&*selection.disk)?, update, scratch);
    let threads = ThreadPoolBuilder::new().num_threads(PARALLEL_DOWNLOADS).build()?;

    let modules = modules::fetch_all(&selection, &store, &threads)?;
    if modules.is_empty() {
        terminal::print(|output| writeln!(output, "There is no remote module to fetch."))?;
    } else {
        print_summary(&modules, "module")?;
    }
    // The modules come first, since they require providers too.
    let schemas =
        if no_schemas { Vec::new() } else { schemas::fetch_all(&selection, &store, &threads)? };
    if !schemas.is_empty() {
        print_summary(&schemas, "provider schema")?;
    }
    let has_failed = modules.contains(&Outcome::Failed) || schemas.contains(&Outcome::Failed);
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn find_cache(disk: &dyn System) -> Result<ModuleCache> {
    ModuleCache::find(disk)
        .with_context(|| format!("cannot find your cache folder; set {CACHE_DIR_VARIABLE}"))
}

fn tell(progress: &str) {
    _ = writeln!(anstream::stderr(), "{}", one_line(progress));
}

fn print_summary(outcomes: &[Outcome], noun: &str) -> io::Result<()> {
    let number = |wanted| outcomes.iter().filter(|&&it| it == wanted).count();
    terminal::print(|output| {
        writeln!(
            output,
            "{}: {} fetched, {} already in the cache, {} failed.",
            count(outcomes.len(), noun),
            number(Outcome::Fetched),
            number(Outcome::Cached),
            number(Outcome::Failed)
        )
    })
}
