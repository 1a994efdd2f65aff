//! Compares verdicts and the probe's findings with the `terraform` on `PATH`. `docs/probe.md` lists
//! the environment variables.

#![expect(clippy::print_stderr, reason = "a long round reports its counts")]

mod corpus;
mod excerpt;
mod findings;
mod generated_tests;
mod inputs;
mod intent;
mod oracle;
mod validations;

#[path = "../support/program.rs"]
mod program;
