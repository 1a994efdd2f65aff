//! What `terraform init` left in a root module's folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use smol_str::SmolStr;

use crate::paths::join;
use crate::{Dialect, Reader, Role, System, Version};

#[derive(Default, Hash)]
pub struct InitState {
    /// The locked release of hashicorp/assert.
    pub assert_version: Option<Version>,
    pub(crate) is_opentofu: bool,
    providers: Vec<LockedProvider>,
    /// By their call names, joined with dots.
    modules: BTreeMap<String, InstalledModule>,
}

/// An entry of the lock file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LockedProvider {
    /// With its host.
    pub address: SmolStr,
    pub version: SmolStr,
    pub file: Arc<Path>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<InstalledModule>,
}

#[derive(Deserialize, Hash)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct InstalledModule {
    key: String,
    source: String,
    version: Option<String>,
    pub(crate) dir: PathBuf,
}

impl InitState {
    /// Whatever cannot be read counts as absent: `terraform init` writes it anew.
    pub(crate) fn load(reader: &Reader, dir: &Path) -> InitState {
        let mut init = InitState::default();
        let manifest = reader.read(&dir.join(".terraform/modules/modules.json")).ok();
        if let Some(Manifest { modules }) =
            manifest.and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            let located = |it: InstalledModule| {
                (it.key.clone(), InstalledModule { dir: join(dir, &it.dir), ..it })
            };
            init.modules = modules.into_iter().map(located).collect();
        }
        let Ok(lock_file) = reader.file(&dir.join(".terraform.lock.hcl"), Role::Variables) else {
            return init;
        };
        for provider in lock_file.blocks() {
            let Some(source) = provider.labels.first() else { continue };
            init.is_opentofu |= source.text.starts_with("registry.opentofu.org/");
            let version = provider.body.attribute("version").and_then(|it| it.value.as_text());
            if source.text.ends_with("/hashicorp/assert") {
                init.assert_version = version.and_then(Version::parse);
            }
            init.providers.push(LockedProvider {
                address: source.text.to_lowercase().into(),
                version: version.unwrap_or_default().into(),
                file: lock_file.path.clone(),
            });
        }
        init
    }

    pub(crate) fn has_locks(&self) -> bool {
        !self.providers.is_empty()
    }

    /// `source` has no host if it is in a public registry. The dialect's own registry comes first.
    pub(crate) fn lock(&self, source: &str, dialect: Dialect) -> Option<&LockedProvider> {
        let prefixes = match dialect {
            Dialect::Terraform => ["", "registry.terraform.io/", "registry.opentofu.org/"],
            Dialect::OpenTofu => ["", "registry.opentofu.org/", "registry.terraform.io/"],
        };
        prefixes.iter().find_map(|prefix| {
            self.providers.iter().find(|it| it.address.strip_prefix(prefix) == Some(source))
        })
    }

    pub(crate) fn has_modules(&self) -> bool {
        !self.modules.is_empty()
    }

    pub(crate) fn has_module_in(&self, dir: &Path) -> bool {
        self.modules.values().any(|module| module.dir == dir)
    }

    /// `None` too if the call has since been pointed at other code.
    pub(crate) fn module(&self, key: &str, source: &str) -> Option<&InstalledModule> {
        let module = self.modules.get(key)?;
        let recorded = RemoteSource::parse(&module.source);
        RemoteSource::parse(source).is_short_for(&recorded).then_some(module)
    }
}

impl InstalledModule {
    pub(crate) fn version(&self) -> Option<Version> {
        Version::parse(self.version.as_deref()?)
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
