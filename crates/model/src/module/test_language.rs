//! What a test file and a mock file may hold.

use tfcond_eval::{Feature, evaluate_constant};
use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{Type, convert};

use crate::Located;
use crate::module::language::{RULE, VARIABLE};
use crate::module::schema::{
    BodySchema, Checker, Field, UNCHECKED, argument, block, naming, refused_argument, refused_block,
};

const IN_A_RUN: &str = "Move it into a run block.";
const IN_A_MOCK: &str = "Move it into a mock_provider block.";
const AT_THE_TOP: &str = "Move it out of the run, to the top level of the file.";

pub(crate) static TEST_FILE: BodySchema = BodySchema::closed(&[
    block("run", &["name"], &RUN),
    block("variables", &[], &VARIABLES).once(),
    block("variable", &["name"], &VARIABLE).needs(Feature::TestVariableBlocks),
    block("provider", &["name"], &PROVIDER),
    block("mock_provider", &["name"], &MOCK_PROVIDER).needs(Feature::TestMocks),
    block("override_resource", &[], &OVERRIDE).needs(Feature::TestMocks),
    block("override_data", &[], &OVERRIDE).needs(Feature::TestMocks),
    block("override_module", &[], &OVERRIDE_MODULE).needs(Feature::TestMocks),
    block("test", &[], &SETTINGS).once().needs(Feature::TestParallel),
    refused_block("assert", IN_A_RUN),
    refused_block("module", IN_A_RUN),
    refused_block("mock_resource", IN_A_MOCK),
    refused_block("mock_data", IN_A_MOCK),
    refused_block("locals", "A test file has no locals. Set the value in a variables block."),
    refused_argument("command", IN_A_RUN),
    refused_argument("expect_failures", IN_A_RUN),
]);

pub(crate) static MOCK_FILE: BodySchema = BodySchema::closed(&[
    block("mock_resource", &["type"], &MOCK),
    block("mock_data", &["type"], &MOCK),
    block("override_resource", &[], &OVERRIDE),
    block("override_data", &[], &OVERRIDE),
]);

// Alpha builds take `backend` and `skip_cleanup`.
static RUN: BodySchema = BodySchema::closed(&[
    naming("command").checked_by(plan_or_apply),
    naming("providers"),
    naming("expect_failures").checked_by(list),
    argument("state_key").needs(Feature::TestStateKey).checked_by(text),
    argument("parallel").needs(Feature::TestParallel).checked_by(flag),
    argument("skip_cleanup").checked_by(flag),
    block("variables", &[], &VARIABLES).once(),
    block("assert", &[], &RULE),
    block("module", &[], &MODULE).once(),
    block("plan_options", &[], &PLAN_OPTIONS).once(),
    block("override_resource", &[], &OVERRIDE).needs(Feature::TestMocks),
    block("override_data", &[], &OVERRIDE).needs(Feature::TestMocks),
    block("override_module", &[], &OVERRIDE_MODULE).needs(Feature::TestMocks),
    block("backend", &["type"], &UNCHECKED).once(),
    refused_block("provider", AT_THE_TOP),
    refused_block("mock_provider", AT_THE_TOP),
    refused_block("run", AT_THE_TOP),
]);

static SETTINGS: BodySchema = BodySchema::closed(&[
    argument("parallel").checked_by(flag),
    argument("skip_cleanup").checked_by(flag),
]);

static VARIABLES: BodySchema = BodySchema::any_arguments(&[]);

static PROVIDER: BodySchema = BodySchema::open(&[argument("alias").checked_by(text)]);

static MODULE: BodySchema = BodySchema::closed(&[
    argument("source").required().checked_by(text),
    argument("version").checked_by(text),
])
.literal();

static PLAN_OPTIONS: BodySchema = BodySchema::closed(&[
    naming("mode").checked_by(planning_mode),
    argument("refresh").checked_by(flag),
    naming("replace").checked_by(list),
    naming("target").checked_by(list),
]);

static MOCK_PROVIDER: BodySchema = BodySchema::closed(&[
    argument("alias").checked_by(text),
    argument("source").needs(Feature::TestMockSource).checked_by(text),
    argument("for_each").needs(Feature::TestMockForEach),
    OVERRIDE_DURING,
    block("mock_resource", &["type"], &MOCK),
    block("mock_data", &["type"], &MOCK),
    block("override_resource", &[], &OVERRIDE).needs(Feature::TestOverrideInMock),
    block("override_data", &[], &OVERRIDE).needs(Feature::TestOverrideInMock),
]);

static MOCK: BodySchema = BodySchema::closed(&[argument("defaults"), OVERRIDE_DURING]);

static OVERRIDE: BodySchema =
    BodySchema::closed(&[naming("target").required(), argument("values"), OVERRIDE_DURING]);

static OVERRIDE_MODULE: BodySchema =
    BodySchema::closed(&[naming("target").required(), argument("outputs"), OVERRIDE_DURING]);

const OVERRIDE_DURING: Field =
    naming("override_during").needs(Feature::TestOverrideDuring).checked_by(plan_or_apply);

pub(crate) fn is_apply(run: &Block) -> bool {
    run.body.attribute("command").is_none() || keyword(run, "command") == Some("apply")
}

/// The bare word that an argument is set to.
pub(crate) fn keyword<'a>(block: &'a Block, name: &str) -> Option<&'a str> {
    match &block.body.attribute(name)?.value.kind {
        ExprKind::Variable(word) => Some(word),
        _ => None,
    }
}

fn plan_or_apply(checker: &mut Checker, attribute: &Located<Attribute>) {
    one_of(checker, attribute, ["plan", "apply"]);
}

fn planning_mode(checker: &mut Checker, attribute: &Located<Attribute>) {
    one_of(checker, attribute, ["normal", "refresh-only"]);
}

fn one_of(checker: &mut Checker, attribute: &Located<Attribute>, words: [&str; 2]) {
    let summary = format!("{} must be {} or {}", attribute.name.text, words[0], words[1]);
    let problem = super::definition::invalid(attribute.value_location(), summary);
    checker.problems.push(match &attribute.value.kind {
        ExprKind::Variable(word) if words.contains(&word.as_str()) => return,
        ExprKind::Variable(word) => problem.suggesting(word, words),
        _ => problem.with_detail("Write the bare word, with no quotes."),
    });
}

fn list(checker: &mut Checker, attribute: &Located<Attribute>) {
    if !matches!(attribute.value.kind, ExprKind::Tuple(_)) {
        let summary = format!("{} must be a list of addresses", attribute.name.text);
        checker.refuse(attribute.value_location(), summary, "Write them out between [ and ].");
    }
}

fn flag(checker: &mut Checker, attribute: &Located<Attribute>) {
    constant(checker, attribute, &Type::Bool, "true or false");
}

fn text(checker: &mut Checker, attribute: &Located<Attribute>) {
    constant(checker, attribute, &Type::String, "a string");
}

fn constant(checker: &mut Checker, attribute: &Located<Attribute>, ty: &Type, needed: &str) {
    if !evaluate_constant(&attribute.value).is_ok_and(|value| convert(&value, ty).is_ok()) {
        let summary = format!("{} must be {needed}", attribute.name.text);
        let detail = "Write the value out, with no reference or function call.";
        checker.refuse(attribute.value_location(), summary, detail);
    }
}
