//! Compares tfcond with the `terraform` on `PATH`.

mod case;
mod configurations;
mod fetch;
mod fixes;
mod generate;
mod language;
mod mocked;
mod oracle;
mod replay;
mod state;
mod syntax;
mod units;

#[path = "../support/answers.rs"]
mod answers;
#[path = "../support/folder.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod folder;
#[path = "../support/program.rs"]
mod program;
#[path = "../support/cases.rs"]
mod recorded_cases;
