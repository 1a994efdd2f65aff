//! The program that a repository's continuous integration runs.

use std::path::{Path, PathBuf};

use crate::{Reader, Role, System};

const OPENTOFU_SIGNS: [&str; 2] = ["setup-opentofu", "components/opentofu"];
/// A runner may come with Terraform, so its commands count too.
const TERRAFORM_SIGNS: [&str; 3] = ["setup-terraform", "hashicorp/terraform:", "terraform init"];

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
            let shows = |sign: &&str| texts.iter().any(|file| file.text.contains(sign));
            OPENTOFU_SIGNS.iter().any(shows) && !TERRAFORM_SIGNS.iter().any(shows)
        })
    })
}

#[derive(PartialEq, Eq, Hash)]
struct OnlyOpenTofu(PathBuf);
