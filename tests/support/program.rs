//! Runs Terraform or OpenTofu.

use std::path::Path;
use std::process::{Command, Output};

pub(crate) fn run(program: &str, directory: &Path, arguments: &[&str]) -> Output {
    run_with(program, directory, arguments, &[])
}

pub(crate) fn run_with(
    program: &str,
    directory: &Path,
    arguments: &[&str],
    environment: &[(String, String)],
) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(directory).env("CHECKPOINT_DISABLE", "1");
    command.envs(environment.iter().cloned());
    command.output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"))
}
