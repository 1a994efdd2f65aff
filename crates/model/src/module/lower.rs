//! Turns merged blocks into a module's declarations and rules.

use itertools::Itertools;
use tfcond_eval::type_constraint;
use tfcond_syntax::Block;

use super::definition::invalid;
use super::variable::declared_marks;
use super::{Call, Definition, Module, Output, Resource, Rule, RuleKind, Symbol, Variable};
use crate::paths::file_name;
use crate::role::is_override;
use crate::{Located, Problem, ResourceAddress};

pub(super) fn declare(module: &mut Module, definition: &Definition) {
    let name = definition.label(0);
    module.is_opentofu |= definition.lifecycle("enabled").is_some();
    match definition.block.kind.text.as_str() {
        "variable" => {
            let variable = Variable::new(definition, &mut module.problems);
            let symbol = Symbol::Variable(module.variables.insert_full(name, variable).0);
            add_rules(module, symbol, definition.blocks.iter().cloned(), &[RuleKind::Validation]);
        }
        "output" => {
            let output = Output {
                block: definition.block.clone(),
                depends_on: definition.attribute("depends_on").cloned(),
                value: definition.attribute("value").cloned(),
                constraint: definition
                    .attribute("type")
                    .and_then(|it| type_constraint(&it.value).ok()),
                marks: declared_marks(definition, &mut module.problems),
            };
            let symbol = Symbol::Output(module.outputs.insert_full(name, output).0);
            add_rules(module, symbol, definition.blocks.iter().cloned(), &[RuleKind::Precondition]);
        }
        "module" => _ = module.calls.insert(name, Call::new(definition)),
        "check" => {
            let index = module.checks.insert_full(name, definition.block.clone()).0;
            add_rules(
                module,
                Symbol::Check(index),
                definition.blocks.iter().cloned(),
                &[RuleKind::Assertion],
            );
            module.problems.extend(misshapen_check(definition));
            for data in definition.blocks_of("data") {
                declare_resource(module, &Definition::new(data.clone()), Some(index));
            }
        }
        _ => declare_resource(module, definition, None),
    }
}

fn misshapen_check(check: &Definition) -> Option<Problem> {
    if let Some(second) = check.blocks_of("data").nth(1) {
        return Some(invalid(second.header_location(), "A check block takes only one data block"));
    }
    let is_empty = check.blocks_of("assert").next().is_none() && !check.block.body.has_gaps;
    is_empty.then(|| invalid(check.block.header_location(), "A check block needs an assert block"))
}

fn declare_resource(module: &mut Module, definition: &Definition, check: Option<usize>) {
    let Some(address) = ResourceAddress::of_block(&definition.block) else { return };
    let resource = Resource::new(address.clone(), definition, check);
    let symbol = Symbol::Resource(module.resources.insert_full(address, resource).0);
    // A provider may have a block of its own by such a name, but hardly with a message.
    let strays =
        (definition.blocks_of("precondition").chain(definition.blocks_of("postcondition")))
            .filter(|it| it.body.attribute("error_message").is_some());
    module.problems.extend(strays.map(|stray| {
        invalid(stray.header_location(), format!("A {} block is not allowed here", stray.kind.text))
            .with_detail("It belongs inside a lifecycle block.")
    }));
    for lifecycle in
        definition.blocks_of("lifecycle").filter(|it| !is_override(file_name(&it.site.file.path)))
    {
        add_rules(
            module,
            symbol,
            lifecycle.blocks(),
            &[RuleKind::Precondition, RuleKind::Postcondition],
        );
    }
}

fn add_rules(
    module: &mut Module,
    owner: Symbol,
    blocks: impl Iterator<Item = Located<Block>>,
    allowed: &[RuleKind],
) {
    for block in blocks {
        match RuleKind::of_block(&block.kind.text) {
            Some(kind) if allowed.contains(&kind) => {
                module.rules.push(Rule::new(kind, owner, block))
            }
            Some(_) => {
                let summary = format!("A {} block is not allowed here", block.kind.text);
                let detail = format!(
                    "This place takes {} blocks.",
                    allowed.iter().map(|it| it.name()).join(" and ")
                );
                module.problems.push(invalid(block.header_location(), summary).with_detail(detail));
            }
            // Its rules would go unjudged without a word.
            None if block.body.attribute("condition").is_some() => {
                let summary = format!("There is no {} block", block.kind.text);
                let problem = invalid(block.site.locate(block.kind.range), summary);
                module
                    .problems
                    .push(problem.suggesting(&block.kind.text, allowed.iter().map(|it| it.name())));
            }
            None => {}
        }
    }
}
