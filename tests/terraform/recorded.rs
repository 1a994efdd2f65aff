//! Replays answers that Terraform 1.15.5 gave, for the test run that has no Terraform.

mod case;

use serde::de::DeserializeOwned;

#[test]
fn single_calls_and_operators() {
    check(include_str!("recordings/expressions.jsonl"));
}

#[test]
fn generated_cases() {
    check(include_str!("recordings/generated.jsonl"));
}

#[test]
fn cases_that_once_differed() {
    check(include_str!("recordings/regressions.jsonl"));
}

/// Each line holds both a case and its answer.
fn check(recording: &str) {
    case::assert_tfcond_agrees(&read_lines(recording), &read_lines(recording));
}

fn read_lines<T: DeserializeOwned>(recording: &str) -> Vec<T> {
    recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
