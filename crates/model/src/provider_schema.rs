//! The schemas of providers, which `tfcond fetch` keeps in the cache.
//!
//! [`Providers`] says which provider and which versions a configuration allows, and finds the
//! [`BlockSchema`] of one resource type without reading any other.

mod block;
mod format;
mod requirement;
mod store;

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::Dialect;

pub use self::block::{AttributeSchema, BlockSchema, NestedSchema, NestingMode};
pub use self::format::PrintedProvider;
pub use self::requirement::ProviderRequirement;
pub use self::store::SchemaRecord;
use crate::resolver::{CallTree, Follow, SourceResolver};
use crate::{InitState, Module, ModuleCache, Reader, Resource, ResourceMode};

/// What a configuration requires, by source. Like Terraform, it has one version of each provider.
#[derive(Default, Hash)]
pub struct Providers(BTreeMap<SmolStr, Arc<ProviderRequirement>>);

#[derive(Clone)]
pub struct ResourceSchema {
    pub block: Arc<BlockSchema>,
    /// Such as `hashicorp/aws`.
    pub provider: SmolStr,
    pub version: SmolStr,
    pub basis: VersionBasis,
}

/// How sure it is that Terraform runs with the version that a schema is of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum VersionBasis {
    /// The lock file or a constraint names it.
    Pinned,
    /// It is the newest that is allowed, and no earlier major version is.
    NewestOfMajor,
    /// It is the newest that is allowed. A caller may choose one that differs in any way.
    Newest,
    /// A module or a file that is not at hand may rule it out.
    Guessed,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NoSchema {
    /// `tfcond fetch` would get it.
    NotFetched { provider: SmolStr },
    /// The provider is built in, its source is half typed, or its lock contradicts its constraints.
    NotFetchable,
    /// The provider's schema has no such type.
    NoSuchType,
    /// The type's file in the cache cannot be decoded.
    Damaged,
    /// Terraform may run with a version of the provider that has another schema.
    UnsureVersion,
}

impl Providers {
    /// For a module that is not loaded as a root. It takes the lock file in its own folder.
    pub fn of_module(reader: &Reader, module: &Arc<Module>, dialect: Dialect) -> Providers {
        let init = InitState::load(reader, &module.dir);
        let resolver = SourceResolver { reader, dialect, init: Some(&init) };
        Providers::find(resolver, &CallTree::walk(resolver, [module.clone()], Follow::Likely))
    }

    pub(crate) fn find(resolver: SourceResolver, tree: &CallTree) -> Providers {
        let requirements = requirement::collect(tree, resolver).into_iter();
        Providers(requirements.map(|(source, it)| (source, Arc::new(it))).collect())
    }

    /// Those that `tfcond fetch` can ask for.
    pub fn requirements(&self) -> impl Iterator<Item = &ProviderRequirement> {
        self.0.values().map(Arc::as_ref)
    }

    /// The schema of a resource of `module`, which is any module of the configuration.
    pub fn schema(
        &self,
        reader: &Reader,
        module: &Module,
        resource: &Resource,
    ) -> Result<ResourceSchema, NoSchema> {
        let address = &resource.address;
        let local_name = resource.provider_name().ok_or(NoSchema::NotFetchable)?;
        self.schema_of_type(
            reader,
            &module.provider_source(local_name),
            address.mode,
            &address.kind,
        )
    }

    /// `source` is as [`Module::provider_source`] gives it.
    pub fn schema_of_type(
        &self,
        reader: &Reader,
        source: &str,
        mode: ResourceMode,
        kind: &str,
    ) -> Result<ResourceSchema, NoSchema> {
        let requirement = self.0.get(source).ok_or(NoSchema::NotFetchable)?;
        reader.memoize((requirement.clone(), mode, SmolStr::new(kind)), |_| {
            if requirement.is_contradictory() {
                return Err(NoSchema::NotFetchable);
            }
            let not_fetched = || NoSchema::NotFetched { provider: source.into() };
            let cache = ModuleCache::find(reader).ok_or_else(not_fetched)?;
            let SchemaRecord { version, .. } =
                cache.usable_schemas(reader, requirement).ok_or_else(not_fetched)?;
            let block = store::load(reader, &cache.schema_dir(source, &version), mode, kind)?;
            let basis = requirement.basis_of(&version);
            Ok(ResourceSchema { block, provider: source.into(), version: version.into(), basis })
        })
    }
}
