//! The program that a repository's continuous integration runs.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{Reader, Role, System};

const OPENTOFU_SIGNS: [&str; 2] = ["setup-opentofu", "components/opentofu"];
const TERRAFORM_SIGNS: [&str; 2] = ["setup-terraform", "hashicorp/terraform:"];
const SUBCOMMANDS: [&str; 6] = ["init", "fmt", "validate", "test", "plan", "apply"];

/// Whether the pipelines around `dir`, on GitHub or GitLab, install OpenTofu and never use Terraform.
pub(super) fn run_only_opentofu(reader: &Reader, dir: &Path) -> bool {
    let top = reader.boundary(dir);
    // The roots then depend on the answer, and not on each workflow.
    reader.memoize(OnlyOpenTofu(top.clone()), |_| {
        reader.distill(move |reader| {
            let workflows = top.join(".github/workflows");
            let entries = reader.list(&workflows).unwrap_or_default();
            let files = entries.iter().map(|it| workflows.join(&it.name));
            let files = files.chain([top.join(".gitlab-ci.yml")]);
            let texts =
                Vec::from_iter(files.filter_map(|path| reader.file(&path, Role::Data).ok()));
            let lines = texts.iter().flat_map(|file| file.text.lines());
            let mut code = lines.filter_map(|line| line.split('#').next());
            code.clone().any(installs_opentofu) && !code.any(uses_terraform)
        })
    })
}

fn installs_opentofu(line: &str) -> bool {
    OPENTOFU_SIGNS.iter().any(|sign| line.contains(sign))
}

/// A runner may come with Terraform, so its commands count too.
fn uses_terraform(line: &str) -> bool {
    let is_command = |(program, next): (&str, &str)| {
        program == "terraform" && (SUBCOMMANDS.contains(&next) || next.starts_with("-chdir"))
    };
    TERRAFORM_SIGNS.iter().any(|sign| line.contains(sign))
        || line.split_whitespace().tuple_windows().any(is_command)
}

#[derive(PartialEq, Eq, Hash)]
struct OnlyOpenTofu(PathBuf);
