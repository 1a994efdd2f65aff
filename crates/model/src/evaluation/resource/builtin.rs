//! `terraform_data`, the one resource type whose schema and behaviour are known.

use tfcond_value::{Cause, Reason, Type, Value, convert};

use super::Attributes;
use super::fill::{Computed, Filler};
use crate::scenario::run::{Prior, as_withheld};
use crate::{Resource, ResourceMode};

impl Resource {
    pub(crate) fn is_terraform_data(&self) -> bool {
        self.address.mode == ResourceMode::Managed && self.address.kind == "terraform_data"
    }
}

impl Filler<'_> {
    pub(super) fn fill_in_terraform_data(mut self, mut attributes: Attributes) -> Attributes {
        let configured = |name: &str| attributes.get(name).cloned().unwrap_or(Value::NULL);
        let triggers = self.unless_ignored("triggers_replace", configured("triggers_replace"));
        if let (Prior::Applied(_), Computed::ByProvider) = (&self.prior, &self.computed) {
            match self.is_unchanged("triggers_replace", &triggers) {
                Some(true) => {}
                Some(false) => self.prior = Prior::Absent,
                None => self.prior = Prior::Unknown,
            }
        }
        let input = self.unless_ignored("input", configured("input"));
        let output = self.output(&input);
        attributes.insert("id".into(), self.id());
        attributes.insert("input".into(), input);
        attributes.insert("triggers_replace".into(), triggers);
        attributes.extend(output.map(|output| ("output".into(), output)));
        attributes
    }

    fn id(&self) -> Value {
        let some_id = |reason| Value::unknown(Type::String, reason).not_null();
        let id = match &self.computed {
            Computed::ByProvider if matches!(self.prior, Prior::Absent) && !self.is_apply => {
                Some(some_id(after_apply()))
            }
            Computed::ByProvider | Computed::Kept(_) => self.prior.attribute("id"),
            Computed::Mocked(mock) => {
                mock.value("id").and_then(|id| convert(&id, &Type::String).ok())
            }
            Computed::Pending => Some(self.pending(Type::String)),
            Computed::Unknown => None,
        };
        id.unwrap_or_else(|| some_id(self.reason.clone()))
    }

    fn output(&self, input: &Value) -> Option<Value> {
        match &self.computed {
            Computed::ByProvider => Some(self.real_output(input)),
            Computed::Mocked(mock) => Some(mock.value("output").unwrap_or(Value::NULL)),
            Computed::Pending => Some(self.pending(Type::Dynamic)),
            Computed::Kept(_) => self.prior.attribute("output"),
            Computed::Unknown => None,
        }
    }

    /// A plan knows the output only if the state has it for the same input.
    fn real_output(&self, input: &Value) -> Value {
        let is_unchanged = self.is_unchanged("input", input);
        if is_unchanged == Some(true)
            && let Some(output) = self.prior.attribute("output")
        {
            return output;
        }
        if input.is_null() || self.is_apply {
            return as_withheld(input.clone());
        }
        let is_new = matches!(self.prior, Prior::Absent) || is_unchanged == Some(false);
        if is_new && input.first_hidden().is_none() {
            return Value::unknown(input.ty(), after_apply());
        }
        Value::unknown(input.ty(), self.reason.clone())
    }

    fn is_unchanged(&self, name: &str, value: &Value) -> Option<bool> {
        self.prior.attribute(name)?.known_equals(value)
    }
}

fn after_apply() -> Reason {
    Reason::new(Cause::AfterApply, "terraform_data has it only after apply")
}
