//! Compares verdicts and the probe's findings with the `terraform` on `PATH`. `docs/probe.md` lists
//! the environment variables.

mod corpus;
mod excerpt;
mod findings;
mod generated_tests;
mod inputs;
mod oracle;
mod validations;
