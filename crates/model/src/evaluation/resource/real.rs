//! What is certain of a real provider's object, given its schema.
//!
//! The provider may give a default to whatever is null or empty, computed or not.

use tfcond_value::{Data, Reason, Value};

use super::fill::prior;
use super::random::drawn;
use super::walk::map_entries;
use crate::scenario::run::Prior;
use crate::{BlockSchema, Frame, Resource, ResourceSchema};

pub(super) struct RealProvider<'a> {
    pub(super) frame: Frame<'a>,
    pub(super) resource: &'a Resource,
    /// Why what is left to it is unknown.
    pub(super) reason: &'a Reason,
}

impl RealProvider<'_> {
    pub(super) fn object(&self, configured: &Value, schema: &ResourceSchema) -> Value {
        let planned = self.plan(configured, &schema.block);
        if !matches!(prior(self.frame, self.resource), Prior::Absent) {
            let is_ignored = |name: &str| self.resource.ignores_changes_to(name);
            return map_entries(&planned, |name, it| {
                if is_ignored(name) { self.hide(it) } else { it.clone() }
            });
        }
        let drawn =
            drawn(self.frame, self.resource, &schema.provider, configured).unwrap_or_default();
        map_entries(&planned, |name, value| {
            drawn.iter().find(|(it, _)| it == name).map_or(value, |(_, it)| it).clone()
        })
    }

    fn plan(&self, configured: &Value, schema: &BlockSchema) -> Value {
        map_entries(configured, |name, value| {
            let is_computed = schema.attributes.get(name).is_some_and(|it| it.computed);
            match schema.nested(name) {
                _ if self.rewrites() && is_computed && !value.ty().is_primitive() => {
                    self.hide(value)
                }
                Some(nested) if value.values().len() > 0 => {
                    nested.map_objects(value, |_, object| self.plan(object, &nested.block))
                }
                _ => self.keep(value),
            }
        })
    }

    fn keep(&self, value: &Value) -> Value {
        match value.data() {
            Data::Bool(_) | Data::Number(_) => value.clone(),
            Data::String(text) if text.is_empty() => self.hide(value),
            Data::String(_) if self.rewrites() => self.hide(value).not_null(),
            Data::String(_) | Data::Unknown(_) => value.clone(),
            Data::Object(_) => value.map_values(|part| self.keep(part)),
            // A provider may drop a null element.
            _ if value.values().len() == 0 || value.values().any(Value::is_null) => {
                self.hide(value)
            }
            _ => value.map_values(|part| self.keep(part)),
        }
    }

    /// Whether it is supposed to rewrite every string, and to add to every collection that it computes.
    fn rewrites(&self) -> bool {
        self.frame.instance.evaluation.is_text_rewritten
    }

    fn hide(&self, value: &Value) -> Value {
        Value::unknown(value.ty(), self.reason.clone()).with_marks(value.deep_marks())
    }
}
