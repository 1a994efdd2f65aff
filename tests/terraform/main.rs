//! Compares tfcond with the `terraform` on `PATH`.

mod case;
mod configurations;
mod fixes;
mod generate;
mod language;
mod oracle;
mod replay;
mod syntax;

#[path = "../support/program.rs"]
mod program;
#[path = "../support/cases.rs"]
mod recorded_cases;
