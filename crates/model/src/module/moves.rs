//! The `moved`, `removed` and `import` blocks, which must agree with what the module declares.

use tfcond_syntax::{Attribute, Block, ExprKind, Step};

use super::Module;
use super::definition::{invalid, is_in_override};
use super::language::IMPORT;
use super::schema::Checker;
use crate::{Code, Diagnostic, Located, Target};

pub(super) fn read(module: &mut Module, checker: &mut Checker) {
    let blocks_of = |kind| {
        let blocks = module.blocks_of(kind).into_iter();
        blocks.filter(|it| !is_in_override(it) && !it.body.has_gaps).collect::<Vec<_>>()
    };
    let (moves, removals, imports) =
        (blocks_of("moved"), blocks_of("removed"), blocks_of("import"));
    for block in &moves {
        // With a key on either side, only one instance moves, and its block may stay.
        let to = block.attribute("to");
        if to.as_deref().and_then(address).is_some_and(|(_, rest)| rest.is_empty()) {
            module.blocked_moves.extend(still_declared(module, block));
        }
    }
    checker.problems.extend(removals.iter().filter_map(|block| still_declared(module, block)));
    imports.iter().for_each(|block| check_import(module, block, checker));
    (module.imports, module.moves) = (imports, moves);
}

fn still_declared(module: &Module, block: &Located<Block>) -> Option<Diagnostic> {
    let from = block.attribute("from")?;
    let (target, []) = address(&from)? else { return None };
    let summary = format!("{} is still declared", module.address(module.symbol(&target)?));
    let detail = format!("Delete its block, or this {} block.", block.kind.text);
    Some(invalid(from.value_location(), summary).with_detail(detail))
}

fn check_import(module: &Module, block: &Located<Block>, checker: &mut Checker) {
    let has_unknown = block.attributes().any(|it| !IMPORT.has_argument(&it.name.text));
    match (block.attribute("id"), block.attribute("identity")) {
        (Some(_), Some(identity)) => {
            let summary = "An import block takes id or identity, not both";
            checker.refuse(identity.name_location(), summary, "")
        }
        (None, None) if !has_unknown => {
            checker.refuse(block.header_location(), "An import block needs id = …", "")
        }
        _ => {}
    }
    let Some(to) = block.attribute("to") else { return };
    let Some((target, _)) = address(&to) else { return };
    let name = match &target {
        Target::Resource(address) => address.name.as_str(),
        Target::Call(name) => name,
        _ => return,
    };
    if module.symbol(&target).is_none() && !module.may_hide(name) {
        let summary = "There is nothing to import into";
        let detail = "Declare it, or have a plan with -generate-config-out write its block.";
        let problem = Diagnostic::new(Code::InvalidReference, to.value_location(), summary);
        checker.problems.push(problem.with_detail(detail));
    }
}

/// The resource or call of this module that an address starts with, and the steps after it.
fn address(attribute: &Attribute) -> Option<(Target<'_>, &[Step])> {
    let (source, steps) = attribute.value.split();
    let ExprKind::Variable(root) = &source.kind else { return None };
    let (target, length) = Target::parse(root, steps).ok()?;
    matches!(target, Target::Resource(_) | Target::Call(_)).then(|| (target, &steps[length..]))
}
