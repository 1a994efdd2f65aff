//! Compares tfcond with the `terraform` on `PATH`.

mod case;
mod generate;
mod language;
mod oracle;
mod syntax;
