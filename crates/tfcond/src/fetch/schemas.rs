//! Fetches the schemas of the providers that the roots require.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use rayon::ThreadPool;
use rayon::prelude::*;
use tfcond_analysis::Dialect;
use tfcond_model::{Package, ProviderRequirement, pool};

use super::program::Program;
use super::store::Store;
use super::{Outcome, tell};
use crate::selection::Selection;
use crate::terminal::{self, count};

/// It has only functions, which tfcond has too.
const ASSERT_PROVIDER: &str = "hashicorp/assert";

/// A provider that a root requires.
struct Need {
    requirement: ProviderRequirement,
    root: PathBuf,
    dialect: Dialect,
}

/// Needs for which `terraform init` takes the same version.
struct Batch {
    program: Program,
    needs: Vec<Need>,
}

pub(super) fn fetch_all(
    selection: &Selection,
    store: &Store,
    threads: &ThreadPool,
) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    let mut groups: BTreeMap<_, Vec<Need>> = BTreeMap::new();
    for need in needs_of(selection)? {
        let requirement = &need.requirement;
        if requirement.is_contradictory() {
            outcomes.push(fail(selection, &need, &contradiction(requirement)));
            continue;
        }
        groups.entry((requirement.source.clone(), requirement.ceiling())).or_default().push(need);
    }

    let mut batches = Vec::new();
    for needs in groups.into_values() {
        if are_fresh(store, &needs) {
            outcomes.push(Outcome::Cached);
        } else {
            batches
                .push(Batch { program: Program::find(needs[0].dialect, &needs[0].root)?, needs });
        }
    }
    if batches.is_empty() {
        return Ok(outcomes);
    }
    store.prepare()?;
    tell(&format!("Fetching {}", count(batches.len(), "provider schema")));
    // The versions of one provider take turns, since one may answer for the next.
    let by_provider = batches
        .par_chunk_by(|one, next| one.requirement().source == next.requirement().source)
        .flat_map_iter(|batches| batches.iter().map(|batch| batch.fetch(selection, store)));
    threads.install(|| outcomes.par_extend(by_provider));
    Ok(outcomes)
}

fn needs_of(selection: &Selection) -> Result<Vec<Need>> {
    let analysis = selection.analysis();
    let roots = Vec::from_iter(selection.roots(&analysis)?);
    let needs = pool::map(&roots, |root| {
        let (dialect, requirements) = analysis.required_providers(root);
        let need = |requirement| Need { requirement, root: root.clone(), dialect };
        requirements.into_iter().map(need).collect_vec()
    });
    Ok(needs.into_iter().flatten().filter(|it| it.requirement.source != ASSERT_PROVIDER).collect())
}

fn are_fresh(store: &Store, needs: &[Need]) -> bool {
    needs.iter().all(|need| store.has_fresh_schemas(&need.requirement))
}

impl Batch {
    fn requirement(&self) -> &ProviderRequirement {
        &self.needs[0].requirement
    }

    fn fetch(&self, selection: &Selection, store: &Store) -> Outcome {
        if are_fresh(store, &self.needs) {
            return Outcome::Cached;
        }
        let version = match self.add_to(store) {
            Ok(version) => version,
            Err(error) => return fail(selection, &self.needs[0], &format!("{error:#}")),
        };
        tell(&format!("  Fetched the schema of {} {version}", self.requirement().source));
        match self.needs.iter().find(|need| !need.requirement.allows(&version)) {
            Some(need) => {
                let cause =
                    format!("No version meets all its constraints. The nearest is {version}.");
                fail(selection, need, &cause)
            }
            None => Outcome::Fetched,
        }
    }

    /// Gives the version that was taken.
    fn add_to(&self, store: &Store) -> Result<String> {
        let requirement = self.requirement();
        let installed = self.program.install(store.scratch()?, requirement)?;
        let version = installed.version()?;
        if !store.has_schemas(&requirement.source, &version) {
            store.add_schemas(&requirement.source, &version, installed.schemas()?)?;
        }
        store.select(requirement, &version)?;
        Ok(version)
    }
}

fn contradiction(requirement: &ProviderRequirement) -> String {
    let constraints = requirement.constraints.iter().join(", ");
    match requirement.lock {
        Some(_) => format!(
            "The locked version does not meet the constraints \"{constraints}\". \
            Run `init -upgrade` there to update the lock file."
        ),
        None => format!("No version meets all of \"{constraints}\"."),
    }
}

fn fail(selection: &Selection, need: &Need, cause: &str) -> Outcome {
    let (requirement, root) = (&need.requirement, selection.relative(&need.root));
    // The address of a mirror or a proxy may hold a password.
    let cause = Package::redact_urls(cause);
    terminal::print_error(&format!(
        "cannot fetch the schema of {requirement} for `{root}`\n{cause}"
    ));
    Outcome::Failed
}
