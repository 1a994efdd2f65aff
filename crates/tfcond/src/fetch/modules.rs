//! Fetches the remote modules that the roots call.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use rayon::ThreadPool;
use rayon::prelude::*;
use tfcond_analysis::Dialect;
use tfcond_model::{Package, pool};

use super::program::Program;
use super::store::Store;
use super::{Outcome, tell};
use crate::selection::Selection;
use crate::terminal::{self, count};

/// A package that a root calls.
struct Need {
    package: Package,
    root: PathBuf,
    dialect: Dialect,
}

/// Packages that one run of a program downloads.
struct Batch {
    program: Program,
    packages: Vec<Package>,
}

pub(super) fn fetch_all(
    selection: &Selection,
    store: &Store,
    threads: &ThreadPool,
) -> Result<Vec<Outcome>> {
    // What a module calls is known only once it is here, so each round goes one level deeper.
    let (mut seen, mut outcomes) = (BTreeSet::new(), Vec::new());
    loop {
        // A stack's units are roots only once they are here.
        let roots = Vec::from_iter(selection.roots(&selection.analysis())?);
        let mut needs = needs_of(selection, &roots);
        needs.retain(|need| seen.insert(need.package.key()));
        if needs.is_empty() {
            break;
        }
        let (cached, missing): (Vec<_>, Vec<_>) =
            needs.into_iter().partition(|need| store.is_fresh(&need.package));
        outcomes.extend(cached.iter().map(|_| Outcome::Cached));
        if missing.is_empty() {
            break;
        }
        let batches = batches(missing)?;
        store.prepare()?;
        let total = batches.iter().map(|batch| batch.packages.len()).sum();
        tell(&format!("Fetching {}", count(total, "module")));
        let downloads = batches.par_iter().with_max_len(1);
        let downloads = downloads.flat_map_iter(|it| fetch(store, &it.program, &it.packages));
        threads.install(|| outcomes.par_extend(downloads));
    }
    Ok(outcomes)
}

fn needs_of(selection: &Selection, roots: &[PathBuf]) -> Vec<Need> {
    let analysis = selection.analysis();
    let needs = pool::map(roots, |root| {
        let (dialect, packages) = analysis.remote_packages(root);
        let need = |package| Need { package, root: root.clone(), dialect };
        packages.into_iter().map(need).collect_vec()
    });
    needs.into_iter().flatten().collect()
}

/// Only a registry knows which constraints come to the same version. Asked for them together, the
/// program downloads that version once.
fn batches(needs: Vec<Need>) -> Result<Vec<Batch>> {
    let groups = needs.into_iter().into_group_map_by(|Need { package, .. }| {
        if package.is_in_registry() { package.location() } else { package.key() }
    });
    let batch = |needs: Vec<Need>| {
        let program = Program::find(needs[0].dialect, &needs[0].root)?;
        Ok(Batch { program, packages: needs.into_iter().map(|need| need.package).collect() })
    };
    let in_order = groups.into_iter().sorted_by(|(a, _), (b, _)| a.cmp(b));
    in_order.map(|(_, needs)| batch(needs)).collect()
}

fn fetch(store: &Store, program: &Program, packages: &[Package]) -> Vec<Outcome> {
    let attempt = store.scratch().and_then(|scratch| program.get(scratch, packages));
    let outcome = |(index, package): (usize, &Package)| {
        let download = match &attempt {
            Ok(attempt) => attempt.download(index).ok_or_else(|| attempt.errors()),
            Err(error) => Err(format!("{error:#}")),
        };
        match download.map(|download| store.add(package, &download)) {
            Ok(Ok(record)) => {
                match record.version {
                    Some(version) if !package.is_pinned() => {
                        tell(&format!("  Fetched {package} as {version}"));
                    }
                    _ => tell(&format!("  Fetched {package}")),
                }
                Outcome::Fetched
            }
            Ok(Err(error)) => fail(package, &format!("{error:#}")),
            // The errors may be another's, which can also have stopped the program early.
            Err(_) if packages.len() > 1 => fetch(store, program, &packages[index..=index])[0],
            Err(errors) => fail(package, &errors),
        }
    };
    packages.iter().enumerate().map(outcome).collect()
}

fn fail(package: &Package, cause: &str) -> Outcome {
    terminal::print_error(&format!("cannot fetch {package}\n{}", package.redact(cause)));
    Outcome::Failed
}
