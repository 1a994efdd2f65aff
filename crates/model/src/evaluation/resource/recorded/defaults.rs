//! What no schema tells of some attributes.

use tfcond_value::Value;

use crate::{ResourceAddress, ResourceMode};

/// Each optional argument with its default, in JSON.
type Defaults = &'static [(&'static str, &'static str)];

const RANDOM_TEXT: Defaults = &[
    ("keepers", "null"),
    ("lower", "true"),
    ("min_lower", "0"),
    ("min_numeric", "0"),
    ("min_special", "0"),
    ("min_upper", "0"),
    ("numeric", "true"),
    ("override_special", "null"),
    ("special", "true"),
    ("upper", "true"),
];

/// These resources exist for what they compute, and any removed argument replaces them. `None` for
/// any other; true for an attribute that is no argument.
pub(super) fn is_default(address: &ResourceAddress, name: &str, recorded: &Value) -> Option<bool> {
    if address.mode != ResourceMode::Managed {
        return None;
    }
    let defaults: Defaults = match address.kind.as_str() {
        "random_string" | "random_password" => RANDOM_TEXT,
        "random_bytes" | "random_uuid" | "random_uuid4" | "random_uuid7" => &[("keepers", "null")],
        "random_id" => &[("keepers", "null"), ("prefix", "null")],
        "random_integer" => &[("keepers", "null"), ("seed", "null")],
        "random_pet" => {
            &[("keepers", "null"), ("length", "2"), ("prefix", "null"), ("separator", "\"-\"")]
        }
        "random_shuffle" => &[("keepers", "null"), ("result_count", "null"), ("seed", "null")],
        "null_resource" => &[("triggers", "null")],
        "local_file" => &[("directory_permission", "\"0777\""), ("file_permission", "\"0777\"")],
        "local_sensitive_file" => {
            &[("directory_permission", "\"0700\""), ("file_permission", "\"0700\"")]
        }
        _ => return None,
    };
    let default = defaults.iter().find(|(argument, _)| *argument == name);
    Some(default.is_none_or(|(_, json)| recorded.to_json().as_deref() == Some(json)))
}

/// A default is a short constant in the provider. It is no secret, document or other object's ID.
pub(super) fn is_no_default(recorded: &Value) -> bool {
    const LONGEST_DEFAULT: usize = 32;
    const SHORTEST_ID: usize = 8;
    let Some(text) = recorded.as_str().filter(|it| !it.is_empty()) else { return false };
    let mut hex_runs = text.split(|it: char| !it.is_ascii_hexdigit());
    !recorded.marks().is_empty()
        || text.len() > LONGEST_DEFAULT
        || text.starts_with("arn:")
        || hex_runs.any(|it| it.len() >= SHORTEST_ID)
}

/// By the convention of the cloud providers.
pub(super) fn is_always_an_argument(name: &str) -> bool {
    matches!(name, "tags" | "labels")
}

/// These have the provider's `default_tags` or `default_labels` mixed in, which may have changed.
pub(super) fn follows_provider(name: &str) -> bool {
    matches!(name, "tags_all" | "effective_labels" | "terraform_labels")
}
