//! What a state adds to a resource that the configuration leaves as it is.

use tfcond_value::Value;

use super::configured::Configured;
use crate::{Frame, Resource};

pub(super) struct Recorded;

impl Recorded {
    pub(super) fn new<'e>(_: Frame<'e>, _: &'e Resource, _: &Configured) -> Recorded {
        Recorded
    }

    pub(super) fn complete(&self, object: Value) -> Value {
        object
    }
}
