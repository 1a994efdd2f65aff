//! What is certain of a resource's configuration with no provider's schema at hand.

use smol_str::{SmolStr, ToSmolStr};
use tfcond_value::{Data, Marks, Reason, Type, Value, convert};

use super::Attributes;
use super::configured::Configured;
use crate::{Code, Diagnostic, Frame, Resource};

pub(super) fn conform(
    frame: Frame,
    resource: &Resource,
    configured: Configured,
    reason: &Reason,
) -> Attributes {
    let Configured { arguments, blocks } = configured;
    if resource.is_terraform_data() {
        refuse_ephemeral(frame, resource, &arguments);
        return arguments;
    }
    let set = arguments.into_iter().filter(|(_, value)| !value.is_null()).chain(blocks);
    let is_rewritten =
        frame.instance.evaluation.is_text_rewritten && frame.resource_mock(resource).is_none();
    let certain = |value: Value| match is_rewritten {
        true => whatever_the_schema(&without_text(&value, reason), reason),
        false => whatever_the_schema(&value, reason),
    };
    set.map(|(name, value)| (name, certain(value))).collect()
}

fn without_text(value: &Value, reason: &Reason) -> Value {
    let hidden = match value.as_unknown().and_then(|it| it.known_attributes()) {
        Some(entries) => {
            let entries = entries.iter().map(|(name, it)| (name.clone(), without_text(it, reason)));
            Value::open_object(entries, reason.clone())
        }
        None if value.as_str().is_some() => Value::unknown(Type::String, reason.clone()),
        None => value.map_values(|part| without_text(part, reason)),
    };
    hidden.with_marks(value.marks())
}

/// `terraform_data` keeps these two arguments in the state.
fn refuse_ephemeral(frame: Frame, resource: &Resource, values: &Attributes) {
    for argument in &resource.arguments {
        let name = &argument.name.text;
        let is_stored = name == "input" || name == "triggers_replace";
        // Where Terraform knows more of the value, it may drop the mark.
        if let Some(value) = values.get(name).filter(|it| it.first_hidden().is_none())
            && is_stored
            && value.deep_marks().contains(Marks::EPHEMERAL)
        {
            let summary = format!("The {name} of terraform_data cannot be ephemeral");
            let problem = Diagnostic::new(Code::InvalidValue, argument.value_location(), summary);
            frame.report(problem.with_detail("It is stored. Pass it through ephemeralasnull()."));
        }
    }
}

/// What is certain of a configured value once an unknown schema has converted it.
///
/// A number may become a string and the reverse, an object may gain attributes or become a map, a
/// tuple may become a list or a set, and a null may be filled in.
pub(super) fn whatever_the_schema(value: &Value, reason: &Reason) -> Value {
    let convertible = |ty| convert(value, &ty).is_ok();
    let parts = |parts: &mut dyn Iterator<Item = (SmolStr, &Value)>| {
        Value::open_object(
            parts.map(|(key, part)| (key, whatever_the_schema(part, reason))),
            reason.clone(),
        )
    };
    let certain = match value.data() {
        Data::String(_) if !convertible(Type::Number) && !convertible(Type::Bool) => value.clone(),
        Data::String(_) | Data::Number(_) | Data::Bool(_) => {
            Value::loose(value.clone(), reason.clone())
        }
        Data::Map(entries) | Data::Object(entries) => {
            parts(&mut entries.iter().map(|(key, part)| (key.clone(), part)))
        }
        // Only a list can be indexed, and a list keeps its order.
        Data::List(elements) | Data::Tuple(elements) | Data::Set(elements) => {
            parts(&mut elements.iter().enumerate().map(|(index, part)| (index.to_smolstr(), part)))
        }
        Data::Unknown(unknown) => match unknown.known_attributes() {
            Some(entries) => parts(&mut entries.iter().map(|(key, part)| (key.clone(), part))),
            None if unknown.loose_value().is_some() => value.clone(),
            None => unknown.derive(Type::Dynamic),
        },
        Data::Null(_) => Value::unknown(Type::Dynamic, reason.clone()),
    };
    certain.with_marks(value.marks())
}
