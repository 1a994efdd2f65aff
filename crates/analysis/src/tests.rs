//! What a user sees for a given workspace.

mod declarations;
mod deployments;
mod explanations;
mod incremental;
mod inputs;
mod keystrokes;
mod limits;
mod noise;
mod releases;
mod repository;
mod resources;
mod rules;
mod runs;
mod scenarios;
mod schemas;
mod secrets;
mod sections;
mod states;
mod units;

use std::fmt::Write;

use expect_test::Expect;

use crate::fixture::{Fixture, render};

fn check(fixture: &str, expected: Expect) {
    expected.assert_eq(&render(&Fixture::new(fixture).diagnostics()));
}

/// The verdicts and test runs of the outermost module.
fn check_results(fixture: &str, expected: Expect) {
    let judgement = Fixture::new(fixture).judgements().remove(0);
    let mut text = String::new();
    for it in judgement.results() {
        let line = format!(
            "{} {}:{} {} {}",
            it.scenario,
            it.address,
            it.rule.line(),
            it.status.name(),
            it.message
        );
        writeln!(text, "{}", line.trim_end()).unwrap();
    }
    for run in &judgement.runs {
        writeln!(text, "run {} {}", run.name, run.status.name()).unwrap();
    }
    expected.assert_eq(&text);
}
