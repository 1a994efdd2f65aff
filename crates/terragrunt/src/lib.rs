//! Terragrunt's language. Knows nothing of rules, and never runs a program.
//!
//! A [`Unit`] is what a `terragrunt.hcl` and the files that it includes give to Terraform. A
//! [`Stack`] lists the units that a `terragrunt.stack.hcl` would generate.

mod evaluation;
mod file;
mod folder;
mod generate;
mod merge;
mod root;
mod setting;
mod stack;
#[cfg(test)]
mod tests;
mod unit;

pub use crate::evaluation::{ConfigFrame, Env, functions};
pub use crate::folder::{Folder, MemberKind, STACK_FILE, UNIT_FILES, VALUES_FILE};
pub use crate::generate::{Generate, IfExists};
pub use crate::root::{load_root, root_of, roots_under, unit_in};
pub use crate::setting::Setting;
pub use crate::stack::{Member, Stack};
pub use crate::unit::{ExtraArguments, Unit};
