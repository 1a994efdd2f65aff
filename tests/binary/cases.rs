//! `tfcond check` gives the recorded answers.

#[path = "../support/answers.rs"]
mod answers;

use std::path::PathBuf;

use itertools::Itertools;

use self::answers::differences;
use crate::recorded_cases::{self, Expected};

#[test]
fn every_case_gives_its_recorded_answers() {
    check_all(recorded_cases::all());
}

#[test]
fn every_terragrunt_case_gives_its_recorded_answers() {
    check_all(recorded_cases::in_folder("units"));
}

fn check_all(cases: Vec<(PathBuf, Expected)>) {
    let differences = cases.into_iter().flat_map(|(folder, expected)| {
        let name = folder.file_name().unwrap().to_string_lossy().into_owned();
        differences(&folder, &expected)
            .into_iter()
            .map(move |difference| format!("{name}: {difference}"))
    });
    assert_eq!(differences.collect_vec(), [""; 0]);
}
