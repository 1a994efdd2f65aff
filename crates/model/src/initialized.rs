//! What `terraform init` left in a root module's folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::paths::join;
use crate::version::meets;
use crate::{Call, Reader, Role, Version};

#[derive(Default)]
pub struct Initialized {
    /// The locked release of hashicorp/assert.
    pub assert_version: Option<Version>,
    pub(crate) is_opentofu: bool,
    /// By their call names, joined with dots.
    modules: FxHashMap<String, InstalledModule>,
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
    source: String,
    version: Option<String>,
    dir: PathBuf,
}

impl Initialized {
    /// Whatever cannot be read counts as absent: `terraform init` writes it anew.
    pub(crate) fn load(reader: &Reader, dir: &Path) -> Initialized {
        let mut initialized = Initialized::default();
        let manifest = reader.bytes(&dir.join(".terraform/modules/modules.json")).ok();
        if let Some(Manifest { modules }) =
            manifest.and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            let located = |it: InstalledModule| {
                (it.key.clone(), InstalledModule { dir: join(dir, &it.dir), ..it })
            };
            initialized.modules = modules.into_iter().map(located).collect();
        }
        let Ok(lock_file) = reader.file(&dir.join(".terraform.lock.hcl"), Role::Variables) else {
            return initialized;
        };
        for provider in lock_file.blocks() {
            let Some(source) = provider.labels.first() else { continue };
            initialized.is_opentofu |= source.text.starts_with("registry.opentofu.org/");
            if source.text.ends_with("/hashicorp/assert") {
                let version =
                    provider.body.attribute("version").and_then(|version| version.value.as_text());
                initialized.assert_version = version.and_then(Version::parse);
            }
        }
        initialized
    }

    pub(crate) fn has_module_in(&self, dir: &Path) -> bool {
        self.modules.values().any(|module| module.dir == dir)
    }

    /// `None` too if the call has since been pointed at other code, whose rules may differ.
    pub(crate) fn module_dir(&self, key: &str, call: &Call) -> Option<PathBuf> {
        let installed = self.modules.get(key)?;
        let wanted = call.version.as_ref().and_then(|it| it.value.as_text());
        let is_outdated = (installed.version.as_deref().and_then(Version::parse).zip(wanted))
            .is_some_and(|(version, wanted)| !meets(version, wanted));
        let source = call.source.as_ref()?.value.as_text()?;
        (!is_outdated && is_short_for(source, &installed.source)).then(|| installed.dir.clone())
    }
}

/// The manifest spells a source out: it adds hosts and schemes, and escapes and sorts the query.
fn is_short_for(written: &str, recorded: &str) -> bool {
    let recorded = recorded.to_lowercase();
    written.to_lowercase().split('&').all(|part| {
        let mut words = part.split(|it: char| !it.is_ascii_alphanumeric());
        words.try_fold(recorded.as_str(), |rest, word| Some(rest.split_once(word)?.1)).is_some()
    })
}
