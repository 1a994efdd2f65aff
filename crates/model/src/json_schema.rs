//! Which names are blocks in the JSON syntax, and how their strings are read.

use tfcond_syntax::json;

use crate::Role;
use crate::module::language::CONFIGURATION;
use crate::module::schema::{Entry, Schema, Strings, UNCHECKED, argument, block};

pub(crate) fn of(role: Role) -> &'static dyn json::Schema {
    match role {
        Role::Configuration => &CONFIGURATION,
        Role::Test => &TEST,
        Role::Variables | Role::Data => &Strings::Literal,
    }
}

const fn expression(name: &'static str) -> Entry {
    argument(name).read_as(Strings::Expression)
}

static LITERALS: Schema = Schema::open(&[]).literal();

static TEST: Schema = Schema::open(&[
    block("run", &["name"], &RUN),
    block("variable", &["name"], &crate::module::language::VARIABLE),
    block("variables", &[], &UNCHECKED),
    block("mock_provider", &["name"], &MOCK),
    block("override_resource", &[], &MOCK),
    block("override_data", &[], &MOCK),
    block("override_module", &[], &MOCK),
]);

static RUN: Schema = Schema::open(&[
    block("variables", &[], &UNCHECKED),
    block("module", &[], &LITERALS),
    block("plan_options", &[], &LITERALS),
    block("assert", &[], &UNCHECKED),
    block("override_resource", &[], &MOCK),
    block("override_data", &[], &MOCK),
    block("override_module", &[], &MOCK),
    expression("command"),
    expression("expect_failures"),
]);

static MOCK: Schema = Schema::open(&[
    block("mock_resource", &["type"], &MOCK),
    block("mock_data", &["type"], &MOCK),
    block("override_resource", &[], &MOCK),
    block("override_data", &[], &MOCK),
    expression("target"),
    expression("override_during"),
])
.literal();
