//! Which of a test's mocks stands in for the provider of a resource.

use crate::scenario::run::{Mock, ProviderName, passed_providers};
use crate::{Frame, Instance, Resource};

impl<'e> Frame<'e> {
    /// The mock or override of the resource instance that this frame is in.
    pub(crate) fn resource_mock(self, resource: &Resource) -> Option<&'e Mock> {
        let evaluation = self.instance.evaluation;
        let mocks = &evaluation.scenario.run()?.mocks;
        let name = root_provider(self.instance, resource);
        let provider = name.and_then(|name| mocks.providers.get(&name)).map(|it| &**it);
        let address = self.address().as_written()?;
        if let Some(mock) = mocks.override_of(&address, provider, evaluation.root.release.dialect) {
            return Some(mock);
        }
        let (provider, kind) = (provider?, (resource.address.mode, resource.address.kind.clone()));
        Some(provider.defaults.get(&kind).unwrap_or(&provider.blank))
    }
}

/// The configuration of the root module that serves `resource`; `None` if a child has its own.
fn root_provider(mut instance: Instance, resource: &Resource) -> Option<ProviderName> {
    let mut provider = ProviderName::of_resource(resource)?;
    while let Some((call, caller)) = instance.caller() {
        if instance.module().is_deployable && provider.is_configured_in(instance.module()) {
            return None;
        }
        match passed_providers(&call.block).into_iter().find(|it| it.inner == provider) {
            Some(passed) => provider = passed.outer,
            None if provider.alias.is_some() => return None,
            None => {}
        }
        instance = caller.instance;
    }
    Some(provider)
}
