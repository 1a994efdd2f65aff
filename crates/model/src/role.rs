//! What Terraform makes of a file, going by its name.

use std::path::Path;

use tfcond_eval::Dialect;

use crate::DirEntry;
use crate::paths::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Part of a module.
    Configuration,
    Variables,
    Test,
    /// A file of a tool that runs Terraform, such as Terragrunt.
    Wrapper,
    /// Anything else: read as text, and not parsed.
    Data,
}

impl Role {
    pub fn of(path: &Path) -> Role {
        Role::of_name(file_name(path))
    }

    fn of_name(name: &str) -> Role {
        let native = without_json(name);
        let test_suffixes = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];
        if name.starts_with('.') && !native.ends_with(".auto.tfvars") {
            Role::Data
        } else if native.ends_with(".tf") || native.ends_with(".tofu") {
            Role::Configuration
        } else if native.ends_with(".tfvars") {
            Role::Variables
        } else if test_suffixes.iter().any(|suffix| name.ends_with(suffix)) {
            Role::Test
        } else if name.ends_with(".hcl") && !is_mock(name) {
            Role::Wrapper
        } else {
            Role::Data
        }
    }
}

impl DirEntry {
    pub(crate) fn has_role(&self, role: Role) -> bool {
        !self.is_dir && Role::of_name(&self.name) == role
    }
}

/// The files of one folder that only OpenTofu reads, by how much they tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TofuFiles {
    None,
    /// Each takes the place of a file for Terraform.
    Twins,
    Lone,
}

impl TofuFiles {
    pub(crate) fn among(entries: &[DirEntry], role: Role) -> TofuFiles {
        let kind = |own: &DirEntry| {
            let has_it_as_twin = |it: &DirEntry| {
                it.has_role(role) && opentofu_twin(&it.name).as_ref() == Some(&own.name)
            };
            if entries.iter().any(has_it_as_twin) { TofuFiles::Twins } else { TofuFiles::Lone }
        };
        let own = entries.iter().filter(|it| is_opentofu(&it.name) && it.has_role(role));
        own.map(kind).max().unwrap_or(TofuFiles::None)
    }
}

pub(crate) fn is_override(name: &str) -> bool {
    let stem = without_json(name).rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// Whether Terraform loads this var file unasked.
pub fn is_automatic(name: &str) -> bool {
    without_json(name) == "terraform.tfvars" || without_json(name).ends_with(".auto.tfvars")
}

/// Terraform loads those of a lower rank first, and those of one rank by name.
pub(crate) fn automatic_rank(name: &str) -> u8 {
    u8::from(without_json(name) != "terraform.tfvars")
}

/// Whether `dialect` loads the file `name`, which is one of the `names` in a folder.
pub(crate) fn is_loaded_by(dialect: Dialect, name: &str, names: &[String]) -> bool {
    match dialect {
        Dialect::Terraform => !is_opentofu(name),
        Dialect::OpenTofu => opentofu_twin(name).is_none_or(|twin| !names.contains(&twin)),
    }
}

pub(crate) fn is_mock(name: &str) -> bool {
    name.ends_with(".tfmock.hcl") || name.ends_with(".tfmock.json")
}

pub(crate) fn is_opentofu(name: &str) -> bool {
    without_json(name).ends_with(".tofu") || name.contains(".tofutest.")
}

/// The name of the file that OpenTofu would load in place of this one.
fn opentofu_twin(name: &str) -> Option<String> {
    let (stem, suffix) = name.rsplit_once(".tf")?;
    Some(format!("{stem}.tofu{suffix}"))
}

fn without_json(name: &str) -> &str {
    name.strip_suffix(".json").unwrap_or(name)
}
