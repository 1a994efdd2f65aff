//! The value of a resource, in three steps.
//!
//! 1. `configured`: its arguments and nested blocks, as written.
//! 2. `conform`: what is left of those under its schema, as far as we know that.
//! 3. `fill`: what the provider, a mock or the state adds or keeps.

mod builtin;
mod configured;
mod conform;
mod fill;
mod mock;

use smol_str::SmolStr;
use tfcond_value::{Cause, Marks, Reason, Value};

use self::configured::Configured;
use self::conform::conform;
use self::fill::Filler;
use super::frame::unknown_because;
use super::{Frame, Instance, Slot};
use crate::module::Table;
use crate::{Resource, ResourceMode, Symbol};

type Attributes = Table<SmolStr, Value>;

impl Instance<'_> {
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
            let text = format!("it is for the provider of {} to decide", resource.address);
            let reason = Reason::new(Cause::Provider, text);
            let configured = Configured::new(frame, resource, &reason);
            let filler = Filler::new(frame, resource, &configured, reason.clone());
            let conformed = conform(frame, resource, configured, &reason);
            Value::open_object(filler.fill_in(conformed), reason)
        })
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
