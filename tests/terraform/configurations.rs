//! Whole generated configurations, compared with `plan` and `test` of Terraform and OpenTofu.
//!
//! The first has the seed `TFCOND_SEED` and each further one the next, so `TFCOND_COUNT=1` repeats
//! any of them.

mod compare;
mod configuration;
mod expressions;
mod generator;
mod inputs;
mod modules;
mod ours;
mod test_files;
mod theirs;

use std::env;

use itertools::Itertools;
use tfcond_model::pool;

use self::compare::{Comparison, compare};
use self::generator::Generator;

#[test]
#[expect(clippy::print_stderr)]
fn generated_configurations_agree() {
    let setting = |name, default: u64| env::var(name).map_or(default, |it| it.parse().expect(name));
    let (first, count) = (setting("TFCOND_SEED", 1), setting("TFCOND_COUNT", 100));
    let comparisons = pool::map(&(first..first + count).collect_vec(), |&seed| compare_seed(seed));

    let tally = comparisons.iter().flat_map(|it| &it.tally).counts();
    for (what, count) in tally.into_iter().sorted() {
        eprintln!("{count:6} {what}");
    }
    let differing = (first..).zip(&comparisons).filter(|(_, it)| !it.differences.is_empty());
    let seeds = differing.map(|(seed, _)| seed).collect_vec();
    assert!(seeds.is_empty(), "{} of {count} configurations differ: {seeds:?}", seeds.len());
}

#[expect(clippy::print_stderr)]
fn compare_seed(seed: u64) -> Comparison {
    let configuration = Generator::new(seed).configuration();
    let folder = configuration.write();
    let ours = ours::ask(&configuration, folder.path());
    let theirs = theirs::ask(&configuration, folder.path());
    let comparison = compare(&configuration, &theirs, &ours);
    if !comparison.differences.is_empty() {
        let differences =
            comparison.differences.iter().map(|it| format!("seed {seed} differs: {it}")).join("\n");
        let folder = folder.keep();
        eprintln!(
            "==== seed {seed}, kept in {folder:?}\n{configuration}{theirs}{ours}{differences}\n"
        );
    }
    comparison
}
