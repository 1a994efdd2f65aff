//! What a provider's own validators, which run under a mock too, are likely to refuse.
//!
//! No schema holds them, so this only keeps a run from being called a pass.

mod combinations;
mod numbers;

use std::slice;

use tfcond_value::{Data, Value};

use self::combinations::{blank_block, missing_target, rivals};
use self::numbers::may_need_integer;
use super::Attributes;
use crate::scenario::run::{Run, Sample};
use crate::{AttributeSchema, BlockSchema, Resource, ResourceSchema};

/// The last words of the arguments that nearly always take any word.
const FREE_TEXT: [&str; 23] = [
    "ami",
    "bucket",
    "comment",
    "content",
    "description",
    "group",
    "groups",
    "instance",
    "location",
    "name",
    "names",
    "network",
    "password",
    "prefix",
    "project",
    "secret",
    "service",
    "subnets",
    "subnetwork",
    "title",
    "username",
    "value",
    "zone",
];

/// The providers that take any word for an ID, apart from the IDs that follow.
const LAX_WITH_IDS: [&str; 2] = ["/aws", "/google"];
const CHECKED_IDS: [&str; 4] = ["account_id", "catalog_id", "key_id", "owner_id"];

/// Those that `terraform_remote_state` can read.
const BACKENDS: [&str; 13] = [
    "azurerm",
    "consul",
    "cos",
    "gcs",
    "http",
    "inmem",
    "kubernetes",
    "local",
    "oci",
    "oss",
    "pg",
    "remote",
    "s3",
];

pub(super) fn provider_doubt(
    run: &Run,
    resource: &Resource,
    schema: &ResourceSchema,
    configured: &Value,
) -> Option<String> {
    let search =
        Search { provider: &schema.provider, has_signs: run.sample == Some(Sample::Letters) };
    let blank = || {
        Some((blank_block(resource, configured, &schema.block)?, "only null or empty arguments"))
    };
    let unset =
        || find_argument(&resource.address.kind, configured, &schema.block, required_but_blank);
    let address = &resource.address;
    if let Some((name, what)) = search.in_value("", configured).or_else(blank).or_else(unset) {
        return Some(may_refuse(resource, name, what));
    }
    if let Some(doubt) = value_doubt(resource, &schema.block, configured) {
        return Some(doubt);
    }
    if let Some((one, other)) = rivals(configured, &schema.block) {
        return Some(format!(
            "the provider may refuse {address}, which has both {one} and {other}"
        ));
    }
    let names = missing_target(configured, &schema.block)?.join(", ");
    Some(format!("the provider may refuse {address}, which has none of {names}"))
}

/// What is doubtful in a value by itself, and so also in a resource that has no instance.
pub(super) fn value_doubt(
    resource: &Resource,
    schema: &BlockSchema,
    configured: &Value,
) -> Option<String> {
    let (name, what) = find_argument(&resource.address.kind, configured, schema, doubtful_value)?;
    Some(may_refuse(resource, name, what))
}

/// The built-in provider has no schema to list its backends.
pub(super) fn backend_doubt(resource: &Resource, arguments: &Attributes) -> Option<String> {
    let backend = arguments.get("backend")?.as_str()?;
    if !resource.is_remote_state() || BACKENDS.contains(&backend) {
        return None;
    }
    Some(may_refuse(resource, "backend", "a name that is no known backend"))
}

fn may_refuse(resource: &Resource, argument: &str, what: &str) -> String {
    format!("the provider may refuse the {argument} of {}, which has {what}", resource.address)
}

struct Argument<'a> {
    /// The type of the resource or block that it is in.
    owner: &'a str,
    name: &'a str,
    schema: &'a AttributeSchema,
    value: &'a Value,
}

struct Search<'a> {
    provider: &'a str,
    /// Made-up strings show by [`Sample::SIGN`].
    has_signs: bool,
}

impl Search<'_> {
    /// The first doubtful argument in `value`, which is that of the argument `name`.
    fn in_value<'v>(&self, name: &'v str, value: &'v Value) -> Option<(&'v str, &'static str)> {
        match value.data() {
            Data::Object(entries) => entries.iter().find_map(|(name, it)| self.in_value(name, it)),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                if elements.iter().any(Value::is_null) {
                    return Some((name, "a null element"));
                }
                elements.iter().find_map(|it| self.in_value(name, it))
            }
            Data::String(text) if text.is_empty() && !self.takes_any_word(name) => {
                Some((name, "an empty string"))
            }
            Data::String(text)
                if self.has_signs && has_made_up_form(text) && !self.takes_any_word(name) =>
            {
                Some((name, "a string that a mock makes up"))
            }
            Data::String(text) => Some((name, self.wrong_form(name, text)?)),
            _ => None,
        }
    }

    fn wrong_form(&self, name: &str, text: &str) -> Option<&'static str> {
        match name.rsplit_once('_')?.1 {
            "arn" | "arns" if self.provider.ends_with("/aws") && !text.starts_with("arn:") => {
                Some("a string that is no ARN")
            }
            "id" | "ids" if self.provider.ends_with("/azurerm") && !is_azure_id(text) => {
                Some("a string that is no Azure ID")
            }
            _ => None,
        }
    }

    fn takes_any_word(&self, name: &str) -> bool {
        let singular = name.strip_suffix('s').unwrap_or(name);
        match name.rsplit('_').next().unwrap_or(name) {
            "id" | "ids" => {
                LAX_WITH_IDS.iter().any(|it| self.provider.ends_with(it))
                    && !CHECKED_IDS.iter().any(|it| singular.ends_with(it))
            }
            word => FREE_TEXT.contains(&word),
        }
    }
}

/// The first argument in `object`, at any depth of blocks, of which `fault` has something to say.
fn find_argument<'s>(
    owner: &str,
    object: &Value,
    block: &'s BlockSchema,
    fault: fn(&Argument) -> Option<&'static str>,
) -> Option<(&'s str, &'static str)> {
    let entries = object.as_entries()?;
    for (name, schema) in &block.attributes {
        if let Some(what) = fault(&Argument { owner, name, schema, value: entries.get(name)? }) {
            return Some((name, what));
        }
    }
    block.blocks.iter().find_map(|(name, nested)| {
        let value = entries.get(name)?;
        let objects = value.as_elements().unwrap_or(slice::from_ref(value));
        objects.iter().find_map(|object| find_argument(name, object, &nested.block, fault))
    })
}

fn required_but_blank(Argument { schema, value, .. }: &Argument) -> Option<&'static str> {
    match value.as_elements() {
        _ if !schema.required => None,
        Some([]) => Some("no elements, though it is required"),
        _ => value.is_null().then_some("no value, though it is required"),
    }
}

fn doubtful_value(argument: &Argument) -> Option<&'static str> {
    let Argument { schema: AttributeSchema { choices, .. }, value, .. } = *argument;
    let elements = value.as_elements().unwrap_or(slice::from_ref(value));
    let mut texts = elements.iter().filter_map(Value::as_str);
    if !choices.is_empty() && texts.any(|text| choices.iter().all(|it| it != text)) {
        return Some("a value that its schema does not list");
    }
    may_need_integer(argument).then_some("a number that is no integer")
}

/// A path, a URL or a UUID.
fn is_azure_id(text: &str) -> bool {
    text.starts_with('/')
        || text.starts_with("https://")
        || text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Whether a made-up string is where a validator looks: at the start, or in the head of an ARN.
/// Further on, the configuration has written the form around it.
fn has_made_up_form(text: &str) -> bool {
    let fields = if text.starts_with("arn:") { 5 } else { 1 };
    text.split(':').take(fields).any(|it| it.starts_with(Sample::SIGN))
}
