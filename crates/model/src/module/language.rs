//! The blocks and arguments of a configuration file, in either dialect and any release.

use tfcond_eval::Feature;

use super::schema::{
    Entry, Schema, Strings, UNCHECKED, argument, block, refused_argument, refused_block,
};

const NAME: &[&str] = &["name"];
const TYPE: &[&str] = &["type"];
const TYPE_AND_NAME: &[&str] = &["type", "name"];

pub(crate) static CONFIGURATION: Schema = Schema::closed(&[
    block("terraform", &[], &SETTINGS),
    block("language", &[], &LANGUAGE).needs(Feature::Language),
    block("provider", NAME, &PROVIDER),
    block("variable", NAME, &VARIABLE),
    block("locals", &[], &ARGUMENTS),
    block("output", NAME, &OUTPUT),
    block("module", NAME, &CALL),
    block("resource", TYPE_AND_NAME, &RESOURCE),
    block("data", TYPE_AND_NAME, &DATA),
    block("ephemeral", TYPE_AND_NAME, &DATA).needs(Feature::EphemeralResource),
    block("action", TYPE_AND_NAME, &ACTION).needs(Feature::Action),
    block("check", NAME, &CHECK).needs(Feature::Check),
    block("moved", &[], &MOVED).needs(Feature::Moved),
    block("import", &[], &IMPORT).needs(Feature::Import),
    block("removed", &[], &REMOVED).needs(Feature::Removed),
    refused_block("required_providers", IN_SETTINGS),
    refused_block("backend", IN_SETTINGS),
    refused_block("validation", "It belongs inside a variable block."),
    refused_block("assert", "It belongs inside a check block."),
]);

const IN_SETTINGS: &str = "It belongs inside a terraform block.";
const RESERVED: &str = "Terraform keeps the name for itself.";

static ARGUMENTS: Schema = Schema::any_arguments(&[]);
static LITERALS: Schema = Schema::open(&[]).literal();

/// An argument that names something, and that JSON writes without `${…}`.
const fn naming(name: &'static str) -> Entry {
    argument(name).read_as(Strings::Expression)
}

static SETTINGS: Schema = Schema::closed(&[
    argument("required_version"),
    argument("experiments"),
    argument("language"),
    block("required_providers", &[], &REQUIRED_PROVIDERS),
    block("backend", TYPE, &LITERALS),
    block("cloud", &[], &LITERALS).needs(Feature::Cloud),
    block("provider_meta", NAME, &LITERALS),
    block("encryption", &[], &LITERALS).needs(Feature::Encryption),
])
.literal();

static REQUIRED_PROVIDERS: Schema = Schema::any_arguments(&[]).literal();

static LANGUAGE: Schema = Schema::closed(&[
    argument("edition"),
    argument("experiments"),
    block("compatible_with", &[], &LITERALS).once(),
])
.literal();

static PROVIDER: Schema = Schema::open(&[]);

pub(crate) static VARIABLE: Schema = Schema::closed(&[
    naming("type"),
    argument("default"),
    argument("description"),
    argument("sensitive").needs(Feature::SensitiveVariable),
    argument("nullable").needs(Feature::Nullable),
    argument("ephemeral").needs(Feature::EphemeralValue),
    argument("const").needs(Feature::Const),
    argument("deprecated").needs(Feature::Deprecated),
    block("validation", &[], &UNCHECKED).needs(Feature::Validation),
])
.literal();

static OUTPUT: Schema = Schema::open(&[
    block("precondition", &[], &UNCHECKED),
    naming("depends_on"),
    naming("type"),
    argument("description").read_as(Strings::Literal),
]);
static CALL: Schema = Schema::open(&[naming("depends_on"), block("lifecycle", &[], &LIFECYCLE)]);
static RESOURCE: Schema = Schema::open(&[
    naming("depends_on"),
    block("lifecycle", &[], &LIFECYCLE),
    block("provisioner", TYPE, &UNCHECKED),
    block("connection", &[], &UNCHECKED),
    block("dynamic", TYPE, &DYNAMIC),
    refused_block("locals", RESERVED),
]);
static DATA: Schema = Schema::open(&[
    naming("depends_on"),
    block("lifecycle", &[], &LIFECYCLE),
    block("dynamic", TYPE, &DYNAMIC),
]);
static DYNAMIC: Schema = Schema::open(&[naming("iterator"), block("content", &[], &RESOURCE)]);
static LIFECYCLE: Schema = Schema::open(&[
    naming("ignore_changes"),
    block("precondition", &[], &UNCHECKED),
    block("postcondition", &[], &UNCHECKED),
]);
static CHECK: Schema = Schema::closed(&[
    block("data", TYPE_AND_NAME, &DATA),
    block("assert", &[], &UNCHECKED),
    refused_argument("count", RESERVED),
]);
static ACTION: Schema = Schema::open(&[]);
static MOVED: Schema = Schema::open(&[]);
static IMPORT: Schema = Schema::open(&[]);
static REMOVED: Schema = Schema::open(&[]);
