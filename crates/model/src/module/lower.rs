//! Turns definitions into a module's declarations and rules.

use tfcond_eval::{Dialect, Feature, closest_name};
use tfcond_syntax::{Block, ExprKind, is_identifier};
use tfcond_value::Marks;

use super::definition::{duplicate, invalid, lifecycle, nested_type};
use super::language::{CALL, CALL_LIFECYCLE, DATA, IN_LIFECYCLE, RESOURCE, TERRAFORM_DATA};
use super::schema::{BodySchema, Checker};
use super::settings::BUILT_IN_PROVIDER;
use super::{
    Definition, Module, ModuleCall, Output, Resource, Rule, RuleKind, Symbol, Variable, forms,
};
use crate::{Located, ResourceAddress, ResourceMode};

pub(super) fn declare(
    module: &mut Module,
    earlier: &Module,
    definition: &Definition,
    dialect: Dialect,
    checker: &mut Checker,
) {
    check_names(&definition.block, checker);
    match definition.block.kind.text.as_str() {
        "variable" => declare_variable(module, earlier, definition, dialect, checker),
        "output" => {
            let output = Output::new(definition, &mut checker.problems);
            let symbol = Symbol::Output(module.outputs.insert_full(definition.label(0), output).0);
            add_rules(module, symbol, &definition.block, &[RuleKind::Precondition]);
        }
        "module" => {
            for layer in definition.layers() {
                check_meta_arguments(layer, &CALL, checker);
                check_call_lifecycle(layer, dialect, checker);
            }
            module.calls.insert(definition.label(0), ModuleCall::new(definition));
        }
        "check" => {
            let index = module.checks.insert_full(definition.label(0), definition.block.clone()).0;
            add_rules(module, Symbol::Check(index), &definition.block, &[RuleKind::Assertion]);
            for data in definition.block.blocks_of("data") {
                check_names(&data, checker);
                declare_resource(module, &Definition::new(data), Some(index), checker);
            }
        }
        _ => declare_resource(module, definition, None, checker),
    }
}

fn declare_variable(
    module: &mut Module,
    earlier: &Module,
    definition: &Definition,
    dialect: Dialect,
    checker: &mut Checker,
) {
    let moved = earlier.variables.get(&definition.label(0)).and_then(|it| it.moved_to(definition));
    let variable = moved.unwrap_or_else(|| Variable::new(definition, &mut checker.problems));
    let name = variable.name.clone();
    if is_reserved(&name) {
        let summary = format!("A variable cannot be named {name}");
        let detail = "That name has a meaning of its own in a module block.";
        checker.refuse(variable.block.header_location(), summary, detail);
    }
    if dialect == Dialect::Terraform
        && variable.is_const
        && !definition.is_overridden()
        && variable.marks.intersects(Marks::SENSITIVE | Marks::EPHEMERAL)
    {
        let summary = "A const variable cannot be sensitive or ephemeral";
        checker.refuse(variable.block.header_location(), summary, "");
    }
    let symbol = Symbol::Variable(module.variables.insert_full(name, variable).0);
    add_rules(module, symbol, &definition.block, &[RuleKind::Validation]);
}

fn is_reserved(name: &str) -> bool {
    matches!(name, "source" | "version" | "count" | "for_each" | "depends_on" | "providers")
        || matches!(name, "lifecycle" | "locals" | "provider" | "_")
}

fn declare_resource(
    module: &mut Module,
    definition: &Definition,
    check: Option<usize>,
    checker: &mut Checker,
) {
    let Some(address) = ResourceAddress::of_block(&definition.block) else { return };
    if let Some(first) = module.resources.get(&address) {
        let first = first.block.header_location();
        return checker.problems.push(duplicate(definition.block.header_location(), &first));
    }
    let is_managed = address.mode == ResourceMode::Managed;
    for layer in definition.layers() {
        check_meta_arguments(layer, if is_managed { &RESOURCE } else { &DATA }, checker);
    }
    let resource = Resource::new(address.clone(), definition, check);
    if is_terraform_data(module, &resource) {
        check_terraform_data(definition, &resource, checker);
    } else {
        check_provided_blocks(&resource, checker);
    }
    forms::destroy_provisioners(&resource.provisioners, resource.connection.as_ref(), checker);

    let symbol = Symbol::Resource(module.resources.insert_full(address, resource).0);
    for lifecycle in definition.block.blocks_of("lifecycle") {
        add_rules(module, symbol, &lifecycle, &[RuleKind::Precondition, RuleKind::Postcondition]);
    }
}

fn add_rules(module: &mut Module, owner: Symbol, holder: &Located<Block>, kinds: &[RuleKind]) {
    for block in holder.blocks() {
        if let Some(kind) = RuleKind::of_block(&block.kind.text).filter(|it| kinds.contains(it)) {
            module.rules.push(Rule::new(kind, owner, block));
        }
    }
}

fn check_names(block: &Located<Block>, checker: &mut Checker) {
    for label in block.labels.iter().filter(|label| !is_identifier(&label.text)) {
        let detail = "A name has letters, digits, _ and -, and starts with a letter or _.";
        let summary = format!("{:?} is not a valid name", label.text);
        checker.refuse(block.site.locate(label.range), summary, detail);
    }
}

/// What no one field of `schema` can tell.
fn check_meta_arguments(block: &Located<Block>, schema: &BodySchema, checker: &mut Checker) {
    let repeats =
        [block.attribute("count"), block.attribute("for_each"), lifecycle(block, "enabled")];
    let mut repeats = repeats.into_iter().flatten().filter(|it| it.value.kind != ExprKind::Invalid);
    if let (Some(first), Some(second)) = (repeats.next(), repeats.next()) {
        let summary = format!("{} cannot be used with {}", second.name.text, first.name.text);
        let detail = "Each says how many instances there are. Keep one of them.";
        checker.refuse(second.name_location(), summary, detail);
    }
    for escaped in block.blocks_of("_").take(1) {
        for argument in escaped.attributes().filter(|it| !schema.has_argument(&it.name.text)) {
            if let Some(first) = block.attribute(&argument.name.text) {
                checker.problems.push(duplicate(argument.name_location(), &first.name_location()));
            }
        }
    }
}

/// Only OpenTofu has such a block, and only for `enabled`.
fn check_call_lifecycle(call: &Located<Block>, dialect: Dialect, checker: &mut Checker) {
    let Some(block) = call.blocks_of("lifecycle").next() else { return };
    if dialect == Dialect::OpenTofu || block.body.attribute("enabled").is_some() {
        checker.body(&block, &CALL_LIFECYCLE);
    } else if !block.body.has_gaps {
        let detail = "Put a rule in a validation of the module's variable, \
            or in the lifecycle block of a terraform_data resource.";
        checker.refuse(block.header_location(), "A module block takes no lifecycle block", detail);
    }
}

fn is_terraform_data(module: &Module, resource: &Resource) -> bool {
    resource.address.mode == ResourceMode::Managed
        && resource.address.kind == "terraform_data"
        && resource.provider.is_none()
        && module.providers.get("terraform").is_none_or(|source| source == BUILT_IN_PROVIDER)
}

fn check_terraform_data(definition: &Definition, resource: &Resource, checker: &mut Checker) {
    let block = &resource.block;
    checker.uses(Feature::TerraformData, block.site.locate(block.labels[0].range));
    // Terraform passes over the unknown arguments of a block that is overridden.
    if definition.is_overridden() || block.body.has_gaps {
        return;
    }
    checker.parts(resource.arguments.clone(), resource.nested_blocks.clone(), &TERRAFORM_DATA);
}

/// Finds the nested blocks that were hardly meant for the provider.
fn check_provided_blocks(resource: &Resource, checker: &mut Checker) {
    for block in &resource.nested_blocks {
        let (kind, location) = (block.kind.text.as_str(), block.header_location());
        let has_rule = || block.body.blocks.iter().any(|it| is_rule(it));
        if is_rule(block) {
            let summary = format!("A {kind} block is not allowed here");
            checker.refuse(location, summary, IN_LIFECYCLE);
        } else if kind == "dynamic" && nested_type(block) == "lifecycle" {
            let detail = "Terraform reads it before it evaluates anything.";
            checker.refuse(location, "A lifecycle block cannot be dynamic", detail);
        } else if has_rule() && closest_name(kind, ["lifecycle"]).is_some() {
            let problem = invalid(location, format!("There is no {kind} block here"));
            checker.problems.push(problem.suggesting(kind, ["lifecycle"]));
        }
    }
}

/// A provider may have a block of its own by such a name, but hardly with a message.
fn is_rule(block: &Block) -> bool {
    matches!(block.kind.text.as_str(), "precondition" | "postcondition")
        && block.body.attribute("error_message").is_some()
}
