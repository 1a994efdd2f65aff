//! The values that `mock_provider` and `override_*` blocks put in place of a provider's.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_value::{Type, Value};

use super::ProviderName;
use crate::address::WrittenAddress;
use crate::{InstanceKey, Location, ResourceMode};

/// What holds for one run.
#[derive(Clone)]
pub(crate) struct Mocks {
    /// The run's, then the file's.
    pub(crate) overrides: [Arc<Overrides>; 2],
    /// What an earlier file has left in force.
    pub(crate) left_over: Arc<Overrides>,
    /// The mock behind each provider configuration of the module under test.
    pub(crate) providers: FxHashMap<ProviderName, Arc<MockProvider>>,
}

#[derive(Default)]
pub(crate) struct MockProvider {
    pub(crate) overrides: Overrides,
    pub(crate) defaults: FxHashMap<(ResourceMode, SmolStr), Mock>,
    /// For a type that has no defaults.
    pub(crate) blank: Mock,
}

/// The `override_*` blocks of one run, file or mock provider.
#[derive(Default)]
pub(crate) struct Overrides {
    /// By their targets without keys.
    pub(crate) by_target: FxHashMap<WrittenAddress, Vec<Override>>,
    pub(crate) has_modules: bool,
}

pub(crate) struct Override {
    pub(crate) target: WrittenAddress,
    pub(crate) mock: Mock,
    pub(crate) location: Location,
}

pub(crate) struct Mock {
    /// An object, or unknown if it has an error.
    pub(crate) values: Value,
    pub(crate) is_during_plan: bool,
    /// Where the values are written.
    pub(crate) location: Option<Location>,
}

impl Mocks {
    pub(crate) fn overrides_modules(&self) -> bool {
        self.layers().any(|it| it.has_modules)
    }

    /// Whether any has `override_during = plan`.
    pub(crate) fn act_during_plan(&self) -> bool {
        let layers = self.layers().chain(self.providers.values().map(|it| &it.overrides));
        let overrides = layers.flat_map(|it| it.by_target.values()).flatten().map(|it| &it.mock);
        let defaults = self.providers.values().flat_map(|it| it.defaults.values());
        overrides.chain(defaults).any(|it| it.is_during_plan)
    }

    /// The override that names the instance most closely; of equals, the run's, then the file's.
    pub(crate) fn override_of<'m>(
        &'m self,
        address: &WrittenAddress,
        provider: Option<&'m MockProvider>,
        dialect: Dialect,
    ) -> Option<&'m Mock> {
        let layers = self.layers().chain(provider.map(|it| &it.overrides));
        let target = address.without_keys();
        let candidates = layers.filter_map(|layer| layer.by_target.get(&target)).flatten();
        let covering = candidates.filter(|it| it.covers(address, dialect));
        covering.min_by_key(|it| Reverse(it.target.key_count())).map(|it| &it.mock)
    }

    fn layers(&self) -> impl Iterator<Item = &Overrides> {
        self.overrides.iter().chain([&self.left_over]).map(Arc::as_ref)
    }
}

impl Override {
    /// Whether the keys fit. In Terraform only the last may be left out.
    fn covers(&self, instance: &WrittenAddress, dialect: Dialect) -> bool {
        let last = instance.0.len() - 1;
        self.target.keys().zip(instance.keys()).enumerate().all(|(index, (written, key))| {
            let is_optional = dialect == Dialect::OpenTofu || index == last;
            written == key || is_optional && *written == InstanceKey::Only
        })
    }
}

impl Mock {
    pub(crate) fn entries(&self) -> &[(SmolStr, Value)] {
        self.values.as_entries().map_or(&[], |entries| entries)
    }

    /// `None` if the mock surely leaves `name` out.
    pub(crate) fn value(&self, name: &str) -> Option<Value> {
        match self.values.as_unknown() {
            Some(unknown) => Some(unknown.derive(Type::Dynamic)),
            None => self.values.attribute(name),
        }
    }
}

impl Default for Mock {
    fn default() -> Mock {
        Mock { values: Value::object::<SmolStr>([]), is_during_plan: false, location: None }
    }
}
