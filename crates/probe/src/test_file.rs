//! Writes a `.tftest.hcl` with the runs that a module's validations lack.
//!
//! `samples` gathers inputs that people have written, and `mocks` stands in for the providers.
//! `shared` and `search` look for the inputs, `realism` makes them fit for a provider, and `trial` keeps
//! only those with which the run is predicted to pass.

mod arguments;
mod forms;
mod hcl;
mod leaves;
mod mocks;
mod realism;
mod runs;
mod samples;
mod search;
mod secrecy;
mod shared;
#[cfg(test)]
mod tests;
mod trial;
mod variations;
mod vocabulary;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use tfcond_model::{Reader, Root, Rule, Status};

use self::hcl::Body;
use self::mocks::{Mocks, write_variables};
use self::realism::Realism;
pub use self::runs::MissingRun;
use self::runs::Runs;
use self::search::Search;
use self::secrecy::SecretTexts;
use self::trial::{Aim, Bench, validations};
use self::vocabulary::Vocabulary;
use crate::context::ModuleContext;

/// Each run is tried on the whole module, so the work grows with the square of this.
const MOST_VALIDATIONS: usize = 500;

#[derive(Default)]
pub struct TestFile {
    pub text: String,
    pub runs: usize,
    /// How many validations the module has.
    validations: usize,
    /// How many of them the existing tests make both pass and fail.
    covered: usize,
    /// How many of them have a run in this file.
    tested: usize,
    pub missing_runs: Vec<MissingRun>,
    /// What was not looked at, with the way to mend that.
    pub warnings: Vec<String>,
}

impl TestFile {
    /// Where the generated tests of the module in `root` go.
    pub fn path_in(root: &Path) -> PathBuf {
        root.join("tests").join("validations.tftest.hcl")
    }

    /// `is_covered` tells whether an existing run gives a rule a status. Fails with a sentence that
    /// says why there can be no such file.
    pub fn generate(
        reader: &Reader,
        root: &Root,
        is_covered: impl Fn(&Rule, Status) -> bool,
    ) -> Result<TestFile, String> {
        let rules = validations(root).collect_vec();
        refuse_unfit(root, rules.len())?;
        let lacking = |rule| {
            [Status::Pass, Status::Fail]
                .into_iter()
                .filter(|&it| !is_covered(rule, it))
                .collect_vec()
        };
        let wanted = rules
            .iter()
            .map(|&rule| (rule, lacking(rule)))
            .filter(|(_, it)| !it.is_empty())
            .collect_vec();
        let covered = rules.len() - wanted.len();
        let mut file = TestFile { validations: rules.len(), covered, ..TestFile::default() };
        if wanted.is_empty() {
            return Ok(file);
        }

        let mut secrets = SecretTexts::default();
        let samples = samples::gather(reader, root, &mut secrets);
        let mocks = Mocks::new(reader, root, &mut secrets)?;
        let bench = Bench::new(reader, root, &mocks, TestFile::path_in(&root.dir));
        let vocabulary = Vocabulary::new(root, &samples, &secrets);
        let realism = Realism { bench: &bench, vocabulary: &vocabulary, clouds: &mocks.clouds };
        let context = ModuleContext::new(&root.module, root);
        let search = Search::new(&context, &realism, &samples);

        let outcomes = reader.in_parallel(&wanted, |reader, &(rule, ref statuses)| {
            let bench = bench.with_reader(reader);
            let realism = Realism { bench: &bench, ..realism };
            let search = search.with_realism(&realism);
            let find = |status: &Status| match status {
                Status::Pass => (Aim::Accept(rule), search.accepted(rule)),
                _ => (Aim::Reject(rule), search.rejected(rule)),
            };
            (rule, statuses.iter().map(find).collect_vec())
        });

        let mut runs = Runs::new(&context, root);
        for (rule, outcome) in outcomes {
            file.tested += usize::from(outcome.iter().any(|(_, found)| found.is_some()));
            for (aim, found) in outcome {
                match found {
                    Some(proposal) => runs.add(rule, aim, proposal),
                    None => file.missing_runs.push(runs.add_gap(rule, aim)),
                }
            }
        }

        let mut body = Body::default();
        body.text("# Written by `tfcond gen-tests`, and yours to edit.");
        mocks.write(&mut body);
        write_variables(&mut body, &search.shared);
        file.runs = runs.write(&mut body, &mocks);
        file.text = format!("{body}\n");
        file.warnings =
            mocks.warnings().iter().unique().cloned().chain(search.obstacle()).collect();
        Ok(file)
    }

    /// A sentence or two on what was written to the file called `name`, or on why nothing was.
    pub fn summary(&self, name: &str) -> String {
        let TestFile { runs, tested, validations, covered, .. } = *self;
        if covered == validations {
            return "Nothing to write: the existing tests make every validation both pass and fail."
                .to_owned();
        }
        let mut summary = if runs == 0 {
            "Wrote nothing: no inputs were found for the runs that are missing.".to_owned()
        } else {
            let noun = if runs == 1 { "run" } else { "runs" };
            format!(
                "Wrote {runs} {noun} to {name}. Validations with a new run: {tested} of {validations}."
            )
        };
        if covered > 0 {
            summary += &format!(" Covered already: {covered}.");
        }
        summary
    }
}

fn refuse_unfit(root: &Root, validations: usize) -> Result<(), String> {
    let module = &root.module;
    if validations == 0 {
        return Err("the module has no validation".to_owned());
    }
    if validations > MOST_VALIDATIONS {
        return Err(format!("the module has more than {MOST_VALIDATIONS} validations"));
    }
    let has_error = module.problems.iter().any(|problem| problem.is_fatal());
    if has_error || module.rules.iter().any(|it| it.refusal.is_some() || it.cycle.is_some()) {
        return Err("Terraform refuses the module as it is; `tfcond check` says why".to_owned());
    }
    Ok(())
}
