//! What `terraform init` left in a root module's folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::module::as_text;
use crate::paths::join;
use crate::{Reader, Role, Version};

#[derive(Default)]
pub struct Initialized {
    /// The locked release of hashicorp/assert.
    pub assert_version: Option<Version>,
    pub(crate) is_opentofu: bool,
    /// The folder of each installed module, by its call names joined with dots.
    pub(crate) modules: FxHashMap<String, PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<InstalledModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct InstalledModule {
    key: String,
    dir: String,
}

impl Initialized {
    /// Whatever cannot be read counts as absent: `terraform init` writes it anew.
    pub(crate) fn load(reader: &Reader, dir: &Path) -> Initialized {
        let mut initialized = Initialized::default();
        let manifest = reader.bytes(&dir.join(".terraform/modules/modules.json")).ok();
        if let Some(Manifest { modules }) =
            manifest.and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            initialized.modules =
                modules.into_iter().map(|module| (module.key, join(dir, module.dir))).collect();
        }
        let Ok(lock_file) = reader.file(&dir.join(".terraform.lock.hcl"), Role::Variables) else {
            return initialized;
        };
        for provider in lock_file.blocks() {
            let Some(source) = provider.labels.first() else { continue };
            initialized.is_opentofu |= source.text.starts_with("registry.opentofu.org/");
            if source.text.ends_with("/hashicorp/assert") {
                let version =
                    provider.body.attribute("version").and_then(|version| as_text(&version.value));
                initialized.assert_version = version.and_then(Version::parse);
            }
        }
        initialized
    }
}
