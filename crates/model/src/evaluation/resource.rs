//! The value of a resource, in three steps.
//!
//! 1. `configured`: its arguments and nested blocks, as written.
//! 2. `typed`: what its schema makes of those; or `conform`, what is left of them under any schema.
//! 3. What a provider adds or keeps: `real` or `mocked` with a schema, and `fill` without one.

mod builtin;
mod configured;
mod conform;
mod fill;
mod imports;
mod mock;
mod mocked;
mod outputs;
mod provisioners;
mod random;
mod real;
mod recorded;
mod rewriting;
mod typed;
mod validators;
mod walk;

use smol_str::SmolStr;
use tfcond_value::{Cause, Marks, Reason, Value};

use self::configured::Configured;
use self::conform::conform;
use self::fill::Filler;
use self::mocked::Mocking;
use self::real::RealProvider;
use self::recorded::Recorded;
pub(super) use self::rewriting::FirmFailures;
use self::typed::typed;
use self::validators::{backend_doubt, provider_doubt, value_doubt};
use super::frame::unknown_because;
use super::{Frame, Instance, Slot};
use crate::module::Table;
use crate::{NoSchema, Resource, ResourceMode, ResourceSchema, Symbol};

type Attributes = Table<SmolStr, Value>;

impl Instance<'_> {
    /// Why a provider's own checks may refuse some of the resources that a test has evaluated.
    pub(crate) fn provider_doubts(self) -> Vec<(Symbol, Reason)> {
        self.state.provider_doubts.borrow().clone()
    }

    pub(super) fn resource(self, index: usize) -> Value {
        self.value(&self.state.resources[index].value, || {
            if self.is_under_override() {
                return unknown_because(Cause::Undetermined, "the test overrides its module");
            }
            self.gather(Symbol::Resource(index), |_, frame| {
                frame.planned_object().unwrap_or(Value::NULL)
            })
        })
    }
}

impl<'e> Frame<'e> {
    /// What holds for the object of this frame's resource instance once it is planned.
    pub(crate) fn planned_object(self) -> Option<Value> {
        self.object(&self.repetition?.planned_object, |frame, resource| {
            let schema = frame.instance.schema(resource);
            let reason = left_to_provider(frame, resource, schema.as_ref().err());
            match schema {
                Err(NoSchema::NoSuchType) => frame.doubt_provider(format!(
                    "the provider's schema has no {}",
                    resource.address.kind
                )),
                Err(NoSchema::Damaged) => frame.doubt_provider(reason.to_string()),
                _ => {}
            }
            let configured = Configured::new(frame, resource, &reason);
            if resource.is_remote_state() && frame.instance.evaluation.scenario.run().is_some() {
                frame.doubt_remote_state(resource, &configured);
            }
            let recorded = Recorded::new(frame, resource, &configured);
            let exact =
                schema.ok().and_then(|it| frame.with_schema(resource, &configured, &it, &reason));
            recorded.complete(exact.unwrap_or_else(|| {
                let filler = Filler::new(frame, resource, &configured, reason.clone());
                let conformed = conform(frame, resource, configured, &reason);
                Value::open_object(filler.fill_in(conformed), reason)
            }))
        })
    }

    /// `None` if the configuration does not fit the schema, which only a test is held to.
    fn with_schema(
        self,
        resource: &'e Resource,
        configured: &Configured,
        schema: &ResourceSchema,
        reason: &Reason,
    ) -> Option<Value> {
        let (evaluation, block) = (self.instance.evaluation, &*schema.block);
        let run = evaluation.scenario.run();
        let typed = match typed(resource, configured, block) {
            Ok(typed) => typed,
            Err(misfit) => {
                if let Some(problem) = run.and_then(|_| misfit.diagnostic(resource)) {
                    self.report(problem);
                }
                return None;
            }
        };
        evaluation.budget.spend(typed.values().len());
        if let Some(doubt) = run.and_then(|run| provider_doubt(run, resource, schema, &typed)) {
            self.doubt_provider(doubt);
        }
        let object = match run.zip(self.resource_mock(resource)) {
            Some((run, mock)) => Mocking { frame: self, resource, run, mock }.object(&typed, block),
            None => RealProvider { frame: self, resource, reason }.object(&typed, schema),
        };
        Some(block.as_stored(&object))
    }

    /// Reports what Terraform's validation finds in the arguments, even with no instance.
    pub(crate) fn validate_arguments(
        self,
        resource: &'e Resource,
        schema: Option<&ResourceSchema>,
    ) {
        let configured = Configured::new(self, resource, &left_to_provider(self, resource, None));
        resource.arguments.iter().for_each(|it| self.validate_outputs_in(it));
        resource.nested_blocks.iter().for_each(|it| self.validate_outputs_in_block(it));
        self.validate_provisioners(resource);
        if let Some(doubt) = backend_doubt(resource, &configured.arguments) {
            self.doubt_provider(doubt);
        }
        let Some(ResourceSchema { block, .. }) = schema else { return };
        match typed(resource, &configured, block) {
            Ok(typed) => {
                if let Some(doubt) = value_doubt(resource, block, &typed) {
                    self.doubt_provider(doubt);
                }
            }
            Err(misfit) => {
                if let Some(problem) = misfit.diagnostic(resource) {
                    self.report(problem);
                }
            }
        }
    }

    fn doubt_remote_state(self, resource: &Resource, configured: &Configured) {
        if let Some(doubt) = backend_doubt(resource, &configured.arguments) {
            self.doubt_provider(doubt);
        } else if self.resource_mock(resource).is_none() {
            self.doubt_provider(format!(
                "{} reads a real state, which may be missing; give it an override_data",
                resource.address
            ));
        }
    }

    fn doubt_provider(self, text: String) {
        let doubt = (self.owner, Reason::new(Cause::Provider, text));
        self.instance.state.provider_doubts.borrow_mut().push(doubt);
    }

    /// The arguments and nested blocks as written: `self` in a precondition.
    pub(super) fn configured_object(self) -> Option<Value> {
        self.object(&self.repetition?.configured_object, |frame, resource| {
            let text = format!("the configuration of {} does not set it", resource.address);
            let reason = Reason::new(Cause::Provider, text);
            Configured::new(frame, resource, &reason).into_object(frame, reason)
        })
    }

    fn object(
        self,
        slot: &Slot<Value>,
        make: impl FnOnce(Frame<'e>, &'e Resource) -> Value,
    ) -> Option<Value> {
        let Symbol::Resource(index) = self.owner else { return None };
        let resource = &self.instance.module().resources[index];
        let is_ephemeral = resource.address.mode == ResourceMode::Ephemeral;
        let marks = if is_ephemeral { Marks::EPHEMERAL } else { Marks::empty() };
        let frame = Frame { rule: None, ..self };
        Some(self.instance.value(slot, || make(frame, resource).with_marks(marks)))
    }
}

fn left_to_provider(frame: Frame, resource: &Resource, lack: Option<&NoSchema>) -> Reason {
    let address = &resource.address;
    let text = match lack {
        Some(NoSchema::NotFetched { provider }) if frame.resource_mock(resource).is_some() => {
            format!("the mock of {address} needs the schema of {provider}, which tfcond fetch gets")
        }
        Some(NoSchema::Damaged) => format!(
            "the cached schema of {} is damaged; delete tfcond's cache folder, and run tfcond fetch",
            address.kind
        ),
        _ => format!("it is for the provider of {address} to decide"),
    };
    Reason::new(Cause::Provider, text)
}
