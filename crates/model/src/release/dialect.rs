//! Whether a root is meant for Terraform or for OpenTofu.

use std::path::Path;

use itertools::Itertools;
use tfcond_eval::{Dialect, Feature};

use super::folders::{entries, has_entry};
use super::{Detector, managers, pipelines};
use crate::role::TofuFiles;
use crate::{DirEntry, InitState, Reader, Role, System};

const TEST_FOLDERS: [&str; 2] = ["tests", "test"];
const MAX_TEST_DEPTH: usize = 4;

/// What nobody writes by mistake. A variable in a backend, say, or a function of OpenTofu's is as
/// likely a slip of someone who uses Terraform.
const ONLY_IN_OPENTOFU: [Feature; 5] = [
    Feature::Enabled,
    Feature::Encryption,
    Feature::Language,
    Feature::ProviderForEach,
    Feature::TofuObject,
];

pub(super) enum Evidence {
    Firm(Dialect),
    /// The other program is taken if only that can load the modules.
    Leaning(Dialect),
}

impl Detector<'_> {
    pub(super) fn evidence(&self) -> Evidence {
        if let Some(dialect) = self.project.dialect {
            return Evidence::Firm(dialect);
        }
        let reader = self.reader;
        let configuration = tofu_files(reader, self.module_dir, Role::Configuration);
        let in_folders =
            TEST_FOLDERS.map(|it| tofu_tests_under(reader, &self.module_dir.join(it), 1));
        let test_files =
            in_folders.into_iter().fold(tofu_files(reader, self.module_dir, Role::Test), Ord::max);
        let files = configuration.max(test_files);
        if files == TofuFiles::Lone || self.init.is_opentofu || self.needs_opentofu() {
            return Evidence::Firm(Dialect::OpenTofu);
        }
        // A lock file of its own is by now known to be Terraform's, and outweighs the folders around.
        let outside = if has_lock_file(reader, self.dir) { None } else { self.outside_evidence() };
        match (outside, files) {
            (Some(evidence), _) => evidence,
            (None, TofuFiles::None) => Evidence::Firm(Dialect::Terraform),
            (None, _)
                if test_files == TofuFiles::None
                    && reader.has_only_settings_for_opentofu(self.module_dir) =>
            {
                Evidence::Leaning(Dialect::Terraform)
            }
            (None, _) => Evidence::Leaning(Dialect::OpenTofu),
        }
    }

    /// Whether Terraform could not load some module of the call tree.
    fn needs_opentofu(&self) -> bool {
        self.call_tree(Dialect::Terraform).modules.iter().any(|module| {
            module.features.iter().any(|(feature, _)| ONLY_IN_OPENTOFU.contains(feature))
                || module.files.is_empty()
                    && tofu_files(self.reader, &module.dir, Role::Configuration) == TofuFiles::Lone
        })
    }

    /// From the nearest folder with a version manager's file for just one of the programs, or with
    /// a module of OpenTofu's. Or else from the repository's pipelines.
    fn outside_evidence(&self) -> Option<Evidence> {
        let reader = self.reader;
        let nearest = reader.enclosing(self.dir).find_map(|dir| {
            let pins = managers::pins_in(reader, dir);
            if let Ok(dialect) = pins.iter().map(|(dialect, _)| *dialect).all_equal_value() {
                return Some(Evidence::Firm(dialect));
            }
            let is_opentofu = tofu_files(reader, dir, Role::Configuration) == TofuFiles::Lone
                || has_lock_file(reader, dir) && InitState::load(reader, dir).is_opentofu;
            is_opentofu.then_some(Evidence::Leaning(Dialect::OpenTofu))
        });
        if nearest.is_none() && pipelines::run_only_opentofu(reader, self.dir) {
            return Some(Evidence::Leaning(Dialect::OpenTofu));
        }
        nearest
    }
}

fn has_lock_file(reader: &Reader, dir: &Path) -> bool {
    has_entry(&entries(reader, dir), ".terraform.lock.hcl")
}

fn tofu_tests_under(reader: &Reader, dir: &Path, depth: usize) -> TofuFiles {
    let Ok(entries) = reader.list(dir) else { return TofuFiles::None };
    let is_searched =
        |it: &&DirEntry| it.is_dir && !it.name.starts_with('.') && depth < MAX_TEST_DEPTH;
    let below = entries.iter().filter(is_searched);
    let below = below.map(|it| tofu_tests_under(reader, &dir.join(&it.name), depth + 1));
    below.fold(tofu_files(reader, dir, Role::Test), Ord::max)
}

fn tofu_files(reader: &Reader, dir: &Path, role: Role) -> TofuFiles {
    TofuFiles::among(&entries(reader, dir), role)
}
