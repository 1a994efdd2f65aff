//! What a provider's own validators, which run under a mock too, are likely to refuse.
//!
//! No schema holds them, so this only keeps a run from being called a pass.

use tfcond_syntax::Block;
use tfcond_value::{Data, Value};

use crate::module::nested_type;
use crate::scenario::run::{Run, Sample};
use crate::{BlockSchema, Resource, ResourceSchema};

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
    let (name, what) = search.in_value("", configured).or_else(blank)?;
    Some(format!("the provider may refuse the {name} of {}, which has {what}", resource.address))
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

/// The type of a block of several optional arguments that all come to nothing. It often needs one.
fn blank_block<'s>(
    resource: &Resource,
    object: &Value,
    schema: &'s BlockSchema,
) -> Option<&'s str> {
    for (name, nested) in &schema.blocks {
        let arguments = &nested.block.attributes;
        let is_choice = arguments.len() > 1 && !arguments.values().any(|it| it.required);
        for block in object.as_entries()?.get(name)?.as_elements().unwrap_or_default() {
            if is_choice && sets_nothing(block) && writes_arguments(&resource.block, name) {
                return Some(name);
            }
            if let Some(inner) = blank_block(resource, block, &nested.block) {
                return Some(inner);
            }
        }
    }
    None
}

fn sets_nothing(block: &Value) -> bool {
    let is_unset = |it: &Value| it.is_null() || it.as_elements().is_some_and(<[_]>::is_empty);
    block.as_entries().is_some_and(|entries| entries.values().all(is_unset))
}

/// Whether a block of the type `name` in `parent` has arguments, and so is not empty on purpose.
fn writes_arguments(parent: &Block, name: &str) -> bool {
    parent.body.blocks.iter().any(|block| {
        let content = block.body.blocks_of("content").next().unwrap_or(block);
        nested_type(block) == name && !content.body.attributes.is_empty()
            || writes_arguments(block, name)
    })
}

/// Whether a made-up string is where a validator looks: at the start, or in the head of an ARN.
/// Further on, the configuration has written the form around it.
fn has_made_up_form(text: &str) -> bool {
    let fields = if text.starts_with("arn:") { 5 } else { 1 };
    text.split(':').take(fields).any(|it| it.starts_with(Sample::SIGN))
}
