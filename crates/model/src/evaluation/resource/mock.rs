//! Which of a test's mocks stands in for the provider of a resource.

use tfcond_eval::Feature;

use super::Attributes;
use crate::scenario::run::{Mock, ProviderName, passed_providers};
use crate::{Code, Diagnostic, Frame, Instance, Resource};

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

/// OpenTofu refuses a mock's value for what the configuration sets, or only it can set.
pub(super) fn refuse_mocked_arguments(
    frame: Frame,
    resource: &Resource,
    mock: &Mock,
    arguments: &Attributes,
) {
    if !frame.instance.evaluation.root.release.has(Feature::TestRefusesMockOfArgument) {
        return;
    }
    for (name, _) in mock.entries() {
        let is_set = arguments.get(name).is_some_and(|it| it.is_known() && !it.is_null());
        let is_builtin =
            resource.is_terraform_data() && (name == "input" || name == "triggers_replace");
        if is_set || is_builtin {
            let summary = format!("A mock cannot give the {name} of {}", resource.address);
            let detail = "OpenTofu mocks only what a provider computes. Remove it from the test's mock or override.";
            let problem =
                Diagnostic::new(Code::InvalidValue, resource.block.header_location(), summary);
            frame.report(problem.with_detail(detail));
        }
    }
}

/// The configuration of the root module that serves `resource`; `None` if a child has its own.
pub(super) fn root_provider(mut instance: Instance, resource: &Resource) -> Option<ProviderName> {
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
