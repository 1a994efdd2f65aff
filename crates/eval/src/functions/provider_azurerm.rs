//! What can be computed of the functions of hashicorp/azurerm without its table of resource types.

use smol_str::SmolStr;
use tfcond_value::{Cause, Reason, Type, Value};

use super::{Arguments, CallError, CallResult, Function, declare};

declare! {
    /// The parts of a resource ID. Unknown unless it is that of a resource group.
    parse_resource_id(id: string) -> any = parse_resource_id;
}

pub(super) fn provided() -> Vec<Function> {
    functions().into_iter().map(|it| it.provided_by("hashicorp/azurerm")).collect()
}

fn parse_resource_id(arguments: &Arguments<'_>) -> CallResult {
    let is_plain = |name: &str| {
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    let segments: Vec<&str> = arguments.string(0).splitn(6, '/').collect();
    match segments[..] {
        ["", "subscriptions", subscription, "resourceGroups", group]
            if is_plain(subscription) && is_plain(group) =>
        {
            Ok(resource_group(subscription, group))
        }
        _ => {
            let text = "only its provider can parse an ID that is not a resource group's";
            Err(CallError::Unknown(Reason::new(Cause::Provider, text)))
        }
    }
}

fn resource_group(subscription: &str, group: &str) -> Value {
    Value::object([
        ("full_resource_type", "/resourceGroups".into()),
        ("parent_resources", Value::map::<SmolStr>(Type::String, [])),
        ("resource_group_name", group.into()),
        ("resource_name", "".into()),
        ("resource_provider", "".into()),
        ("resource_scope", "".into()),
        ("resource_type", "resourceGroups".into()),
        ("subscription_id", subscription.into()),
    ])
}
