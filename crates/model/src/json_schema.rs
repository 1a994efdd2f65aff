//! Which names are blocks in the JSON syntax, and how their strings are read.

use tfcond_syntax::json::{BlockSchema, BodySchema, Strings};

use crate::Role;

pub(crate) fn of(role: Role) -> &'static BodySchema {
    match role {
        Role::Configuration => &CONFIGURATION,
        Role::Test => &TEST,
        Role::Variables | Role::Data => &LITERALS,
    }
}

const fn block(kind: &'static str, labels: usize, body: &'static BodySchema) -> BlockSchema {
    BlockSchema { kind, labels, body }
}

const fn templates(
    blocks: &'static [BlockSchema],
    exceptions: &'static [(&'static str, Strings)],
) -> BodySchema {
    BodySchema { blocks, strings: Strings::Template, exceptions }
}

static LITERALS: BodySchema =
    BodySchema { blocks: &[], strings: Strings::Literal, exceptions: &[] };

static TEMPLATES: BodySchema = templates(&[], &[]);

static CONFIGURATION: BodySchema = templates(
    &[
        block("terraform", 0, &SETTINGS),
        block("provider", 1, &TEMPLATES),
        block("variable", 1, &VARIABLE),
        block("locals", 0, &TEMPLATES),
        block("output", 1, &OUTPUT),
        block("module", 1, &CALL),
        block("resource", 2, &RESOURCE),
        block("data", 2, &RESOURCE),
        block("ephemeral", 2, &RESOURCE),
        block("check", 1, &CHECK),
    ],
    &[],
);

static SETTINGS: BodySchema = BodySchema {
    blocks: &[
        block("required_providers", 0, &LITERALS),
        block("backend", 1, &LITERALS),
        block("cloud", 0, &LITERALS),
    ],
    strings: Strings::Literal,
    exceptions: &[],
};

static VARIABLE: BodySchema = BodySchema {
    blocks: &[block("validation", 0, &TEMPLATES)],
    strings: Strings::Literal,
    exceptions: &[("type", Strings::Expression)],
};

const DEPENDS_ON: (&str, Strings) = ("depends_on", Strings::Expression);

static OUTPUT: BodySchema = templates(
    &[block("precondition", 0, &TEMPLATES)],
    &[DEPENDS_ON, ("type", Strings::Expression), ("description", Strings::Literal)],
);

static CALL: BodySchema = templates(&[block("lifecycle", 0, &LIFECYCLE)], &[DEPENDS_ON]);

static RESOURCE: BodySchema = templates(
    &[
        block("lifecycle", 0, &LIFECYCLE),
        block("provisioner", 1, &TEMPLATES),
        block("connection", 0, &TEMPLATES),
        block("dynamic", 1, &DYNAMIC),
    ],
    &[DEPENDS_ON],
);

static DYNAMIC: BodySchema =
    templates(&[block("content", 0, &RESOURCE)], &[("iterator", Strings::Expression)]);

static LIFECYCLE: BodySchema = templates(
    &[block("precondition", 0, &TEMPLATES), block("postcondition", 0, &TEMPLATES)],
    &[("ignore_changes", Strings::Expression)],
);

static CHECK: BodySchema =
    templates(&[block("data", 2, &RESOURCE), block("assert", 0, &TEMPLATES)], &[]);

static TEST: BodySchema = templates(
    &[
        block("run", 1, &RUN),
        block("variable", 1, &VARIABLE),
        block("variables", 0, &TEMPLATES),
        block("mock_provider", 1, &MOCK),
        block("override_resource", 0, &MOCK),
        block("override_data", 0, &MOCK),
        block("override_module", 0, &MOCK),
    ],
    &[],
);

static RUN: BodySchema = templates(
    &[
        block("variables", 0, &TEMPLATES),
        block("module", 0, &LITERALS),
        block("plan_options", 0, &LITERALS),
        block("assert", 0, &TEMPLATES),
        block("override_resource", 0, &MOCK),
        block("override_data", 0, &MOCK),
        block("override_module", 0, &MOCK),
    ],
    &[("command", Strings::Expression), ("expect_failures", Strings::Expression)],
);

static MOCK: BodySchema = BodySchema {
    blocks: &[
        block("mock_resource", 1, &MOCK),
        block("mock_data", 1, &MOCK),
        block("override_resource", 0, &MOCK),
        block("override_data", 0, &MOCK),
    ],
    strings: Strings::Literal,
    exceptions: &[("target", Strings::Expression), ("override_during", Strings::Expression)],
};
