//! Where schemas are in the cache.
//!
//! Each version of a provider is a folder that never changes, with a file for each resource type.
//! A record in the index says which version answers a requirement.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BlockSchema, NoSchema, PrintedProvider, ProviderRequirement, format};
use crate::{CACHE_DIR_VARIABLE, MemorySystem, ModuleCache, ResourceMode, System, Version, digest};

/// Shows that a folder is there, at less cost than a listing of thousands of types.
const MARKER_FILE: &str = "provider";

#[derive(Serialize, Deserialize)]
pub struct SchemaRecord {
    pub version: String,
    /// In seconds since 1970.
    pub fetched_at: u64,
}

impl ModuleCache {
    pub fn schemas_dir(&self) -> PathBuf {
        self.dir.join("schemas-v1")
    }

    pub fn schema_dir(&self, source: &str, version: &str) -> PathBuf {
        let name = source.rsplit('/').next().unwrap_or(source);
        let label = format!("{name}-{version}").replace(|it| !is_plain(it) && it != '.', "-");
        let digest = digest(format!("{source} {version}").as_bytes());
        self.schemas_dir().join(format!("{label}-{digest}"))
    }

    pub fn has_schemas(&self, system: &dyn System, source: &str, version: &str) -> bool {
        system.read(&self.schema_dir(source, version).join(MARKER_FILE)).is_ok()
    }

    /// `ceiling` is as [`ProviderRequirement::ceiling`] gives it.
    pub fn schema_record_path(&self, source: &str, ceiling: &str) -> PathBuf {
        let key = digest(format!("{source} {ceiling}").as_bytes());
        self.index_dir().join(format!("provider-{key}.json"))
    }

    /// The version that `terraform init` would take, and never an older one that happens to be here.
    pub fn usable_schemas(
        &self,
        system: &dyn System,
        requirement: &ProviderRequirement,
    ) -> Option<SchemaRecord> {
        let source = &requirement.source;
        let usable = |ceiling: &str| {
            let bytes = system.read(&self.schema_record_path(source, ceiling)).ok()?;
            let record: SchemaRecord = serde_json::from_slice(&bytes).ok()?;
            let version = &record.version;
            (requirement.allows(version) && self.has_schemas(system, source, version))
                .then_some(record)
        };
        // The newest of all versions is also the newest in any range that holds it.
        let records = [usable(""), usable(&requirement.ceiling())].into_iter().flatten();
        records.max_by_key(|it| (Version::parse(&it.version), it.fetched_at))
    }
}

impl PrintedProvider {
    /// The name and the contents of each file in its folder.
    pub fn into_files(self, source: &str, version: &str) -> impl Iterator<Item = (String, String)> {
        let types = self.into_kept();
        let types = types.filter_map(|(mode, kind, text)| Some((file_name(mode, &kind)?, text)));
        types.chain([(MARKER_FILE.to_owned(), format!("{source} {version}\n"))])
    }
}

impl MemorySystem {
    /// Fills the cache as a fetch would, if `version` is the provider's newest. `printed` is the
    /// provider's entry in what `terraform providers schema -json` prints.
    pub fn add_schemas(&mut self, source: &str, version: &str, printed: &str) {
        self.env.entry(CACHE_DIR_VARIABLE.to_owned()).or_insert_with(|| "/cache".to_owned());
        let cache = ModuleCache::find(self).expect("its variable is set");
        let printed: PrintedProvider = serde_json::from_str(printed).expect("it is a schema");
        for (name, text) in printed.into_files(source, version) {
            self.write(cache.schema_dir(source, version).join(name), text);
        }
        let record = SchemaRecord { version: version.to_owned(), fetched_at: 0 };
        let record = serde_json::to_vec(&record).expect("it is plain data");
        for ceiling in ["", version] {
            self.write(cache.schema_record_path(source, ceiling), &record);
        }
    }
}

pub(super) fn load(
    system: &dyn System,
    dir: &Path,
    mode: ResourceMode,
    kind: &str,
) -> Result<Arc<BlockSchema>, NoSchema> {
    let kept = file_name(mode, kind).and_then(|name| system.read(&dir.join(name)).ok());
    format::decode(&kept.ok_or(NoSchema::NoSuchType)?).ok_or(NoSchema::Damaged)
}

/// `None` for a type whose name could lead out of the folder.
fn file_name(mode: ResourceMode, kind: &str) -> Option<String> {
    let keyword = match mode {
        ResourceMode::Managed => "resource",
        ResourceMode::Data => "data",
        ResourceMode::Ephemeral => "ephemeral",
    };
    kind.chars().all(is_plain).then(|| format!("{keyword}.{kind}.jsonl"))
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
