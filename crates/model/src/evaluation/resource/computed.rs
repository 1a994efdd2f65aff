//! The attributes that a resource's configuration leaves unset.

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_value::{Cause, Reason, Type, Value};

use super::whatever_the_schema;
use crate::module::{Table, nested_type};
use crate::testing::{Mock, Prior};
use crate::{Frame, Resource, ResourceMode, Symbol};

/// Where they come from.
pub(super) enum Computed<'e> {
    ByProvider,
    Mocked(&'e Mock),
    /// The mock takes effect at apply, and this is a plan.
    Pending(&'e Mock),
    /// Terraform's mocks fill in an object once, and then leave it as it is.
    Kept(Value),
    Unknown,
}

impl<'e> Computed<'e> {
    pub(super) fn new(
        frame: Frame<'e>,
        resource: &Resource,
        arguments: &Table<SmolStr, Value>,
        prior: &Prior,
    ) -> Computed<'e> {
        let evaluation = frame.instance.evaluation;
        let Some((run, mock)) = evaluation.scenario.run().zip(frame.resource_mock(resource)) else {
            return Computed::ByProvider;
        };
        match (resource.address.mode, prior) {
            (ResourceMode::Data, _) if !run.is_apply && may_be_put_off(frame, arguments) => {
                Computed::Unknown
            }
            (ResourceMode::Data, _) => Computed::Mocked(mock),
            (ResourceMode::Ephemeral, _) => Computed::Unknown,
            _ if evaluation.root.release.dialect == Dialect::OpenTofu => Computed::Mocked(mock),
            (_, Prior::Absent) if run.is_apply || mock.is_during_plan => Computed::Mocked(mock),
            (_, Prior::Absent) => Computed::Pending(mock),
            (_, Prior::Applied(object)) => Computed::Kept(object.clone()),
            (_, Prior::Unknown) => Computed::Unknown,
        }
    }

    /// Those of them that something can be said of with no schema.
    pub(super) fn attributes(&self, resource: &Resource, reason: &Reason) -> Table<SmolStr, Value> {
        match self {
            Computed::ByProvider | Computed::Unknown => Table::default(),
            Computed::Mocked(mock) => (mock.entries().iter())
                .map(|(name, value)| (name.clone(), whatever_the_schema(value, reason)))
                .collect(),
            Computed::Pending(mock) => {
                // A collection in a mock may stand for nested blocks, whose number is known.
                let primitives = mock.entries().iter().filter(|(_, it)| it.ty().is_primitive());
                let names = primitives.map(|(name, _)| name.clone()).chain(["id".into()]);
                let unknown = Value::unknown(Type::Dynamic, pending(resource));
                names.map(|name| (name, unknown.clone())).collect()
            }
            Computed::Kept(object) => {
                let known = object.as_unknown().and_then(|it| it.known_attributes());
                let kept = known.into_iter().flat_map(|entries| entries.iter());
                kept.filter(|(name, _)| !is_configurable(resource, name)).cloned().collect()
            }
        }
    }
}

pub(super) fn pending(resource: &Resource) -> Reason {
    Reason::new(
        Cause::AfterApply,
        format!("the mock of {} takes effect only at apply", resource.address),
    )
}

fn is_configurable(resource: &Resource, name: &str) -> bool {
    resource.argument(name).is_some()
        || resource.nested_blocks.iter().any(|block| nested_type(block) == name)
}

/// A plan does not read a data source that waits for a change to a managed resource.
fn may_be_put_off(frame: Frame, arguments: &Table<SmolStr, Value>) -> bool {
    let module = frame.instance.module();
    let is_managed = |symbol| match symbol {
        Symbol::Resource(index) => module.resources[index].address.mode == ResourceMode::Managed,
        _ => false,
    };
    module.graph.neighbors(frame.owner).any(is_managed)
        || arguments.values().filter_map(Value::first_unknown).any(|it| it.reason.is_after_apply())
}
