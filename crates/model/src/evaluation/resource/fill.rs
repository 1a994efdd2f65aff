//! What the provider, a mock or the state adds to a resource's configuration, or keeps of the old.

use tfcond_eval::Dialect;
use tfcond_value::{Reason, Type, Value};

use super::Attributes;
use super::configured::Configured;
use super::conform::whatever_the_schema;
use super::mock::refuse_mocked_arguments;
use super::mocked::pending;
use crate::module::nested_type;
use crate::scenario::run::{Mock, Prior};
use crate::{Frame, Resource, ResourceMode, Symbol};

pub(super) struct Filler<'e> {
    pub(super) resource: &'e Resource,
    pub(super) prior: Prior,
    pub(super) computed: Computed<'e>,
    pub(super) is_apply: bool,
    /// Why what is left to the provider is unknown.
    pub(super) reason: Reason,
}

/// Where the attributes come from that the configuration leaves unset.
pub(super) enum Computed<'e> {
    ByProvider,
    Mocked(&'e Mock),
    /// The mock takes effect at apply, and this is a plan.
    Pending,
    /// Terraform's mocks fill in an object once, and then leave it as it is.
    Kept(Value),
    Unknown,
}

impl<'e> Filler<'e> {
    pub(super) fn new(
        frame: Frame<'e>,
        resource: &'e Resource,
        configured: &Configured,
        reason: Reason,
    ) -> Filler<'e> {
        let evaluation = frame.instance.evaluation;
        let is_apply = evaluation.scenario.run().is_some_and(|run| run.is_apply);
        let prior = prior(frame, resource);
        let computed = match frame.resource_mock(resource) {
            None => Computed::ByProvider,
            Some(mock) => match (resource.address.mode, &prior) {
                (ResourceMode::Data, _)
                    if !is_apply && may_be_put_off(frame, &configured.arguments) =>
                {
                    Computed::Unknown
                }
                (ResourceMode::Data, _) => Computed::Mocked(mock),
                (ResourceMode::Ephemeral, _) => Computed::Unknown,
                _ if evaluation.root.release.dialect == Dialect::OpenTofu => Computed::Mocked(mock),
                (_, Prior::Absent) if is_apply || mock.is_during_plan => Computed::Mocked(mock),
                (_, Prior::Absent) => Computed::Pending,
                (_, Prior::Applied(object)) => Computed::Kept(object.clone()),
                (_, Prior::Unknown) => Computed::Unknown,
            },
        };
        if let Computed::Mocked(mock) = computed {
            refuse_mocked_arguments(frame, resource, mock, &configured.arguments);
        }
        Filler { resource, prior, computed, is_apply, reason }
    }

    pub(super) fn fill_in(mut self, conformed: Attributes) -> Attributes {
        if self.resource.is_terraform_data() {
            return self.fill_in_terraform_data(conformed);
        }
        // A real provider may replace the object, and then nothing of the old one is kept.
        if let (Prior::Applied(_), Computed::ByProvider) = (&self.prior, &self.computed) {
            self.prior = Prior::Unknown;
        }
        let mut attributes = self.computed_attributes();
        for (name, value) in conformed {
            let value = self.unless_ignored(&name, value);
            attributes.insert(name, value);
        }
        attributes
    }

    /// Those that something can be said of with no schema.
    fn computed_attributes(&self) -> Attributes {
        match &self.computed {
            Computed::ByProvider | Computed::Unknown => Attributes::default(),
            Computed::Mocked(mock) => (mock.entries().iter())
                .map(|(name, value)| (name.clone(), whatever_the_schema(value, &self.reason)))
                .collect(),
            // Any other name in the mock may be that of a plain argument, which stays null.
            Computed::Pending => {
                Attributes::from_iter([("id".into(), self.pending(Type::Dynamic))])
            }
            Computed::Kept(object) => {
                let known = object.as_unknown().and_then(|it| it.known_attributes());
                let kept = known.into_iter().flat_map(|entries| entries.iter());
                kept.filter(|(name, _)| !is_configurable(self.resource, name)).cloned().collect()
            }
        }
    }

    /// What an argument is planned as, given that `ignore_changes` keeps what the state has.
    pub(super) fn unless_ignored(&self, name: &str, configured: Value) -> Value {
        if matches!(self.prior, Prior::Absent) || !self.resource.ignores_changes_to(name) {
            return configured;
        }
        // Of a collection, only some parts may be ignored.
        let is_whole = |old: &Value| {
            old.ty().is_primitive()
                || old.as_unknown().is_some_and(|it| it.loose_value().is_some())
                || old.known_equals(&configured) == Some(true)
        };
        match self.prior.attribute(name) {
            Some(old) if is_whole(&old) => old,
            _ => Value::unknown(Type::Dynamic, self.reason.clone()),
        }
    }

    pub(super) fn pending(&self, ty: Type) -> Value {
        Value::unknown(ty, pending(self.resource))
    }
}

/// What the state holds for the resource instance that `frame` is in.
pub(super) fn prior(frame: Frame, resource: &Resource) -> Prior {
    let evaluation = frame.instance.evaluation;
    if resource.address.mode != ResourceMode::Managed || evaluation.starts_from_nothing() {
        return Prior::Absent;
    }
    let Some(run) = evaluation.scenario.run() else { return Prior::Unknown };
    let Some(address) = frame.address().as_written() else { return Prior::Unknown };
    match run.state.prior(&evaluation.scenario.module.dir, &address) {
        Prior::Applied(_) if is_replaced_by_others(resource) => Prior::Unknown,
        prior => prior,
    }
}

fn is_replaced_by_others(resource: &Resource) -> bool {
    let mut lifecycles = resource.block.body.blocks_of("lifecycle");
    lifecycles.any(|it| it.body.attribute("replace_triggered_by").is_some())
}

fn is_configurable(resource: &Resource, name: &str) -> bool {
    resource.argument(name).is_some()
        || resource.nested_blocks.iter().any(|block| nested_type(block) == name)
}

/// A plan does not read a data source that waits for a change to a managed resource.
fn may_be_put_off(frame: Frame, arguments: &Attributes) -> bool {
    let module = frame.instance.module();
    let is_managed = |symbol| match symbol {
        Symbol::Resource(index) => module.resources[index].address.mode == ResourceMode::Managed,
        _ => false,
    };
    module.graph.neighbors(frame.owner).any(is_managed)
        || arguments.values().filter_map(Value::first_unknown).any(|it| it.reason.is_after_apply())
}
