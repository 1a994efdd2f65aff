//! What OpenTofu refuses in a mock, where Terraform passes over it.

use tfcond_eval::Feature;
use tfcond_value::{Type, Value};

use super::Mocking;
use crate::BlockSchema;

impl Mocking<'_> {
    pub(super) fn refuse_for_opentofu(&self, object: &Value, given: &Value, schema: &BlockSchema) {
        if !self.frame.instance.evaluation.root.release.has(Feature::TestRefusesMockOfArgument) {
            return;
        }
        for (name, given) in given.as_entries().into_iter().flat_map(|entries| entries.iter()) {
            let value = object.attribute(name).unwrap_or(Value::NULL);
            let detail = match (schema.attributes.get(name), schema.blocks.get(name)) {
                (None, None) => "The provider has no such attribute, which OpenTofu refuses.",
                (Some(attribute), _) if !attribute.computed || value.is_not_null() => {
                    "OpenTofu mocks only what a provider computes. Remove it from the test's mock or override."
                }
                (Some(_), _) => continue,
                (None, Some(_)) if !matches!(given.ty(), Type::Object(_)) => {
                    "A nested block takes one object, not a list."
                }
                (None, Some(_)) if value.is_known() && value.values().len() == 0 => {
                    "OpenTofu mocks only the blocks that the configuration has."
                }
                (None, Some(nested)) => {
                    for object in nested.objects(&value) {
                        self.refuse_for_opentofu(object, given, &nested.block);
                    }
                    continue;
                }
            };
            self.refuse(std::slice::from_ref(name), detail);
        }
    }
}
