//! What `terraform init` left in a root module's folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::paths::join;
use crate::version::meets;
use crate::{Reader, Role, System, Version};

#[derive(Default, Hash)]
pub struct Initialized {
    /// The locked release of hashicorp/assert.
    pub assert_version: Option<Version>,
    pub(crate) is_opentofu: bool,
    /// By their call names, joined with dots.
    modules: BTreeMap<String, InstalledModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<InstalledModule>,
}

#[derive(Deserialize, Hash)]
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
        let manifest = reader.read(&dir.join(".terraform/modules/modules.json")).ok();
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
    pub(crate) fn module_dir(
        &self,
        key: &str,
        source: &str,
        version: Option<&str>,
    ) -> Option<PathBuf> {
        let installed = self.modules.get(key)?;
        let is_outdated = (installed.version.as_deref().and_then(Version::parse).zip(version))
            .is_some_and(|(installed, wanted)| !meets(installed, wanted));
        let is_same =
            RemoteSource::parse(source).is_short_for(&RemoteSource::parse(&installed.source));
        (is_same && !is_outdated).then(|| installed.dir.clone())
    }
}

/// A module source without what `terraform init` adds to it or spells otherwise.
struct RemoteSource {
    /// Its host and folders.
    segments: Vec<String>,
    query: BTreeMap<String, String>,
}

impl RemoteSource {
    fn parse(text: &str) -> RemoteSource {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let address = address.split_once("::").map_or(address, |(_getter, rest)| rest);
        let address = address.split_once("://").map_or(address, |(_scheme, rest)| rest);
        let segments = address.split(['/', ':']).filter(|it| !matches!(*it, "" | "."));
        RemoteSource {
            segments: segments.map(|it| it.trim_end_matches(".git").to_lowercase()).collect(),
            query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        }
    }

    /// A registry's address may leave out the host.
    fn is_short_for(&self, recorded: &RemoteSource) -> bool {
        self.query == recorded.query
            && (self.segments == recorded.segments
                || recorded.segments.get(1..) == Some(&self.segments))
    }
}
