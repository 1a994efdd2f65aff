//! The blocks and arguments of a configuration file, in either dialect and any release.

use tfcond_eval::Feature;

use super::forms;
use super::schema::{
    BodySchema, Field, UNCHECKED, argument, block, constant, naming, refused_argument,
    refused_block,
};

const NAME: &[&str] = &["name"];
const TYPE: &[&str] = &["type"];
const TYPE_AND_NAME: &[&str] = &["type", "name"];

pub(crate) static CONFIGURATION: BodySchema = BodySchema::closed(&[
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
    STRAY_VALIDATION,
    STRAY_PRECONDITION,
    STRAY_POSTCONDITION,
    STRAY_ASSERT,
]);

const IN_SETTINGS: &str = "It belongs inside a terraform block.";
pub(super) const IN_LIFECYCLE: &str = "It belongs inside a lifecycle block.";
const RESERVED: &str = "Terraform keeps the name for itself.";

static ARGUMENTS: BodySchema = BodySchema::any_arguments(&[]);
static LITERALS: BodySchema = BodySchema::open(&[]).literal();

const fn rule(kind: &'static str) -> Field {
    block(kind, &[], &RULE)
}

const fn dynamic() -> Field {
    block("dynamic", TYPE, &DYNAMIC)
}

/// The block whose arguments go to the provider even if they are named like meta-arguments.
const fn escape() -> Field {
    block("_", &[], &PROVIDED).once()
}

const STRAY_VALIDATION: Field = refused_block("validation", "It belongs inside a variable block.");
const STRAY_ASSERT: Field = refused_block("assert", "It belongs inside a check block.");
const STRAY_PRECONDITION: Field = refused_block(
    "precondition",
    "It belongs inside an output, or the lifecycle block of a resource.",
);
const STRAY_POSTCONDITION: Field =
    refused_block("postcondition", "It belongs inside the lifecycle block of a resource.");

const COUNT: Field = argument("count");
const FOR_EACH: Field = argument("for_each");
const DEPENDS_ON: Field = naming("depends_on").checked_by(forms::depends_on);
const PROVIDED_BY: Field = constant("provider", forms::provider);
const ENABLED: Field = argument("enabled").needs(Feature::Enabled);
const DESCRIPTION: Field = constant("description", forms::text);
const EPHEMERAL: Field = constant("ephemeral", forms::flag).needs(Feature::EphemeralValue);
const DEPRECATED: Field = constant("deprecated", forms::text).needs(Feature::Deprecated);
const PRECONDITION: Field = rule("precondition").needs(Feature::Conditions);
const POSTCONDITION: Field = rule("postcondition").needs(Feature::Conditions);
const LOCALS: Field = refused_block("locals", "It belongs at the top of a file.");

/// A rule that lacks one of these is refused by [`super::Rule`], so that it has a verdict.
pub(crate) static RULE: BodySchema =
    BodySchema::closed(&[argument("condition"), argument("error_message")]);

static SETTINGS: BodySchema = BodySchema::closed(&[
    argument("required_version").checked_by(forms::required_version),
    argument("experiments"),
    argument("language"),
    block("required_providers", &[], &REQUIRED_PROVIDERS),
    block("backend", TYPE, &LITERALS),
    block("cloud", &[], &LITERALS).needs(Feature::Cloud),
    block("state_store", TYPE, &LITERALS).needs(Feature::StateStore),
    block("provider_meta", NAME, &LITERALS),
    block("encryption", &[], &LITERALS).needs(Feature::Encryption),
])
.literal();

static REQUIRED_PROVIDERS: BodySchema = BodySchema::any_arguments(&[]).literal();

static LANGUAGE: BodySchema = BodySchema::closed(&[
    argument("edition"),
    argument("experiments"),
    block("compatible_with", &[], &LITERALS),
])
.literal();

static PROVIDER: BodySchema = BodySchema::open_around(
    &[
        constant("alias", forms::text),
        constant("version", forms::required_version),
        FOR_EACH.needs(Feature::ProviderForEach),
        refused_argument("count", RESERVED),
        refused_argument("depends_on", RESERVED),
        refused_argument("source", "It belongs in required_providers."),
        refused_block("lifecycle", RESERVED),
        LOCALS,
        escape(),
        dynamic(),
    ],
    &PROVIDED,
);

pub(crate) static VARIABLE: BodySchema = BodySchema::closed(&[
    naming("type").checked_by(forms::variable_type),
    argument("default"),
    DESCRIPTION,
    constant("sensitive", forms::flag).needs(Feature::SensitiveVariable),
    constant("nullable", forms::flag).needs(Feature::Nullable),
    constant("const", forms::flag).needs(Feature::Const),
    EPHEMERAL,
    DEPRECATED,
    rule("validation").needs(Feature::Validation),
])
.literal();

pub(super) static OUTPUT: BodySchema = BodySchema::closed(&[
    argument("value").required(),
    naming("type").needs(Feature::OutputType),
    DESCRIPTION,
    constant("sensitive", forms::flag),
    EPHEMERAL,
    DEPRECATED,
    DEPENDS_ON,
    PRECONDITION,
    STRAY_POSTCONDITION,
]);

pub(super) static CALL: BodySchema = BodySchema::any_arguments(&[
    argument("source").required(),
    argument("version").checked_by(forms::version),
    COUNT.needs(Feature::ModuleRepetition),
    FOR_EACH.needs(Feature::ModuleRepetition),
    DEPENDS_ON.needs(Feature::ModuleRepetition),
    constant("providers", forms::providers),
    constant("ignore_nested_deprecations", forms::flag).needs(Feature::IgnoreNestedDeprecations),
    // What is wrong with one depends on the dialect, so it is checked as the call is declared.
    block("lifecycle", &[], &UNCHECKED).once(),
    block("_", &[], &ARGUMENTS).once(),
    refused_block("provider", "To pass a provider, write providers = { … }."),
    refused_block(
        "dynamic",
        "A module takes arguments only. Build the value with a for expression.",
    ),
    LOCALS,
]);

pub(super) static CALL_LIFECYCLE: BodySchema = BodySchema::closed(&[ENABLED]);

pub(super) static RESOURCE: BodySchema = BodySchema::open_around(
    &[
        COUNT,
        FOR_EACH,
        PROVIDED_BY,
        DEPENDS_ON,
        block("lifecycle", &[], &LIFECYCLE).once(),
        refused_argument("lifecycle", "It is a block: write lifecycle { … }, with no =."),
        block("provisioner", TYPE, &PROVISIONER),
        block("connection", &[], &UNCHECKED).once(),
        LOCALS,
        escape(),
        dynamic(),
    ],
    &PROVIDED,
);

static LIFECYCLE: BodySchema = BodySchema::closed(&[
    constant("create_before_destroy", forms::flag),
    argument("prevent_destroy").checked_by(forms::prevent_destroy),
    argument("destroy").needs(Feature::LifecycleDestroy),
    naming("ignore_changes").checked_by(forms::ignore_changes),
    naming("replace_triggered_by")
        .checked_by(forms::replace_triggered_by)
        .needs(Feature::ReplaceTriggeredBy),
    ENABLED,
    PRECONDITION,
    POSTCONDITION,
    block("action_trigger", &[], &ACTION_TRIGGER).needs(Feature::Action),
]);

static PROVISIONER: BodySchema = BodySchema::open(&[
    constant("when", forms::when),
    constant("on_failure", forms::on_failure),
    block("connection", &[], &UNCHECKED).once(),
    refused_block("lifecycle", RESERVED),
    escape(),
]);

/// What a `terraform_data` takes beside the meta-arguments.
pub(super) static TERRAFORM_DATA: BodySchema = BodySchema::closed(&[
    argument("input"),
    argument("triggers_replace"),
    argument("id").checked_by(forms::read_only),
    argument("output").checked_by(forms::read_only),
    block("store", &[], &UNCHECKED).once().needs(Feature::TerraformDataStore),
    block("dynamic", TYPE, &UNCHECKED),
    refused_block("precondition", IN_LIFECYCLE),
    refused_block("postcondition", IN_LIFECYCLE),
]);

/// A data source or an ephemeral resource.
pub(super) static DATA: BodySchema = BodySchema::open_around(
    &[
        COUNT,
        FOR_EACH,
        PROVIDED_BY,
        DEPENDS_ON,
        block("lifecycle", &[], &DATA_LIFECYCLE).once(),
        LOCALS,
        escape(),
        dynamic(),
    ],
    &PROVIDED,
);

static DATA_LIFECYCLE: BodySchema = BodySchema::closed(&[
    ENABLED,
    PRECONDITION,
    POSTCONDITION,
    refused_argument("create_before_destroy", ONLY_MANAGED),
    refused_argument("prevent_destroy", ONLY_MANAGED),
    refused_argument("ignore_changes", ONLY_MANAGED),
    refused_argument("replace_triggered_by", ONLY_MANAGED),
]);

const ONLY_MANAGED: &str = "It is for resource blocks only.";

/// A body that a provider defines.
static PROVIDED: BodySchema = BodySchema::open_around(&[dynamic()], &PROVIDED);

static DYNAMIC: BodySchema = BodySchema::closed(&[
    FOR_EACH.required(),
    naming("iterator").checked_by(forms::iterator),
    argument("labels"),
    block("content", &[], &PROVIDED).required().once(),
]);

static CHECK: BodySchema = BodySchema::closed(&[
    block("data", TYPE_AND_NAME, &CHECK_DATA).once(),
    rule("assert").required(),
    refused_argument("count", ONE_CHECK),
    refused_argument("for_each", ONE_CHECK),
]);

const ONE_CHECK: &str = "A check runs once. Test every element in one condition, with alltrue.";

static CHECK_DATA: BodySchema = BodySchema::open_around(
    &[
        PROVIDED_BY,
        DEPENDS_ON,
        refused_argument("count", ONE_CHECK),
        refused_argument("for_each", ONE_CHECK),
        refused_block("lifecycle", "Write its rules as assert blocks of the check."),
        LOCALS,
        escape(),
        dynamic(),
    ],
    &PROVIDED,
);

static ACTION: BodySchema =
    BodySchema::closed(&[COUNT, FOR_EACH, PROVIDED_BY, block("config", &[], &PROVIDED).once()]);

static ACTION_TRIGGER: BodySchema = BodySchema::closed(&[
    naming("events").required(),
    naming("actions").required(),
    argument("condition"),
    naming("on_failure").needs(Feature::ActionOnFailure),
]);

const FROM: Field = naming("from").required().checked_by(forms::address);

static MOVED: BodySchema =
    BodySchema::closed(&[FROM, naming("to").required().checked_by(forms::address)]);

pub(super) static IMPORT: BodySchema = BodySchema::closed(&[
    naming("to").required().checked_by(forms::import_target),
    argument("id"),
    argument("identity").needs(Feature::ImportIdentity),
    FOR_EACH.needs(Feature::ImportForEach),
    PROVIDED_BY,
]);

static REMOVED: BodySchema = BodySchema::closed(&[
    FROM,
    block("lifecycle", &[], &REMOVED_LIFECYCLE).needs(Feature::RemovedLifecycle),
    block("provisioner", TYPE, &PROVISIONER).needs(Feature::RemovedProvisioner),
    block("connection", &[], &UNCHECKED).once().needs(Feature::RemovedConnection),
]);

static REMOVED_LIFECYCLE: BodySchema = BodySchema::closed(&[constant("destroy", forms::flag)]);
