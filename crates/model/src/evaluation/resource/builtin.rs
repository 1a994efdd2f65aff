//! `terraform_data`, the one resource type whose schema and behaviour are known.

use smol_str::SmolStr;
use tfcond_value::{Cause, Reason, Type, Value, convert};

use super::computed::{Computed, pending};
use super::unless_ignored;
use crate::module::Table;
use crate::testing::{Prior, as_withheld};
use crate::{Frame, Resource, ResourceMode};

impl Resource {
    pub(crate) fn is_terraform_data(&self) -> bool {
        self.address.mode == ResourceMode::Managed && self.address.kind == "terraform_data"
    }
}

pub(super) fn object(
    frame: Frame,
    resource: &Resource,
    mut attributes: Table<SmolStr, Value>,
    mut prior: Prior,
    computed: Computed,
    reason: Reason,
) -> Value {
    let argument = |name: &str, prior: &Prior| {
        let configured = attributes.get(name).cloned().unwrap_or(Value::NULL);
        unless_ignored(resource, name, configured, prior, &reason)
    };
    let triggers = argument("triggers_replace", &prior);
    if let (Prior::Applied(_), Computed::ByProvider) = (&prior, &computed) {
        prior = match is_unchanged(&prior, "triggers_replace", &triggers) {
            Some(true) => prior,
            Some(false) => Prior::Absent,
            None => Prior::Unknown,
        };
    }
    let input = argument("input", &prior);

    let some_id = |reason: &Reason| Value::unknown(Type::String, reason.clone()).not_null();
    let (id, output) = match computed {
        Computed::ByProvider => {
            let is_apply = frame.instance.evaluation.scenario.run().is_some_and(|it| it.is_apply);
            let id = match prior {
                Prior::Absent if !is_apply => Some(some_id(&after_apply())),
                _ => prior.attribute("id"),
            };
            (id, Some(output(&input, &prior, is_apply, &reason)))
        }
        Computed::Mocked(mock) => {
            let id = mock.value("id").and_then(|id| convert(&id, &Type::String).ok());
            (id, Some(mock.value("output").unwrap_or(Value::NULL)))
        }
        Computed::Pending(_) => {
            let unknown = |ty| Some(Value::unknown(ty, pending(resource)));
            (unknown(Type::String), unknown(Type::Dynamic))
        }
        Computed::Kept(_) => (prior.attribute("id"), prior.attribute("output")),
        Computed::Unknown => (None, None),
    };
    attributes.insert("id".into(), id.unwrap_or_else(|| some_id(&reason)));
    attributes.insert("input".into(), input);
    attributes.insert("triggers_replace".into(), triggers);
    attributes.extend(output.map(|output| ("output".into(), output)));
    Value::open_object(attributes, reason)
}

/// A plan knows the output only if the state has it for the same input.
fn output(input: &Value, prior: &Prior, is_apply: bool, reason: &Reason) -> Value {
    let is_unchanged = is_unchanged(prior, "input", input);
    if is_unchanged == Some(true)
        && let Some(output) = prior.attribute("output")
    {
        return output;
    }
    if input.is_null() || is_apply {
        return as_withheld(input.clone());
    }
    let is_new = matches!(prior, Prior::Absent) || is_unchanged == Some(false);
    if is_new && input.first_hidden().is_none() {
        return Value::unknown(input.ty(), after_apply());
    }
    Value::unknown(input.ty(), reason.clone())
}

fn is_unchanged(prior: &Prior, name: &str, value: &Value) -> Option<bool> {
    prior.attribute(name)?.known_equals(value)
}

fn after_apply() -> Reason {
    Reason::new(Cause::AfterApply, "terraform_data has it only after apply")
}
