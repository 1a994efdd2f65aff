//! The workspace that a var file is named for.

use std::path::Path;

use tfcond_syntax::{Block, Expr, ExprKind};

use crate::layout::{Deployment, spellings_of, stem};
use crate::paths::file_name;
use crate::{Located, Module, Reader, System};

/// The workspace of each of the `deployments` of `module`, if it reads the workspace at all.
pub(super) fn named_by_each<'d>(
    reader: &Reader,
    deployments: &[&'d Deployment],
    module: &Module,
) -> Vec<Option<&'d str>> {
    if deployments.is_empty() || !module.files.iter().any(|it| reads_workspace(&it.text)) {
        return vec![None; deployments.len()];
    }
    let mut names: Vec<_> =
        deployments.iter().map(|it| named_by(reader, &it.file, module)).collect();
    // If `dev.tfvars` is named for its workspace, so is `prod.tfvars`.
    if names.iter().flatten().any(|name| spellings_of(name).is_some()) {
        for (name, deployment) in names.iter_mut().zip(deployments) {
            *name = name.or_else(|| environment_of(&deployment.file, module));
        }
    }
    names
}

/// `None` too if `module` spells it in another way, which leaves the workspace's name in doubt.
fn environment_of<'f>(file: &'f Path, module: &Module) -> Option<&'f str> {
    [stem(file), file_name(file.parent()?)].into_iter().find(|name| {
        spellings_of(name).is_some_and(|all| !all.iter().any(|it| mentions(module, it)))
    })
}

/// `None` unless the layout or the module shows that it has this one.
fn named_by<'f>(reader: &Reader, file: &'f Path, module: &Module) -> Option<&'f str> {
    let named = if stem(file) == "terraform" { file.parent()? } else { file };
    let dir = named.parent()?;
    if file_name(dir).to_lowercase().contains("workspace") {
        return Some(stem(named));
    }
    [stem(named), file_name(dir)].into_iter().find(|name| {
        reader.list(&module.dir.join("terraform.tfstate.d").join(name)).is_ok()
            || mentions(module, name)
    })
}

fn mentions(module: &Module, workspace: &str) -> bool {
    let mut blocks = module.files.iter().flat_map(|file| file.blocks());
    blocks.any(|block| has_workspace(&block, workspace))
}

fn reads_workspace(text: &str) -> bool {
    text.contains("terraform.workspace") || text.contains("tofu.workspace")
}

/// Whether `name` is a key of a table, or is written next to a reading of the workspace.
fn has_workspace(block: &Located<Block>, name: &str) -> bool {
    let holds_tables = matches!(block.kind.text.as_str(), "locals" | "variable");
    let is_in_attribute = block.attributes().any(|it| {
        holds_tables && has_key(&it.value, name)
            || reads_workspace(it.value_location().text()) && has_text(&it.value, name)
    });
    is_in_attribute || block.blocks().any(|nested| has_workspace(&nested, name))
}

fn has_key(expr: &Expr, name: &str) -> bool {
    any_part(expr, &|part| match &part.kind {
        ExprKind::Object(items) => items.iter().any(|item| item.key.as_text() == Some(name)),
        _ => false,
    })
}

fn has_text(expr: &Expr, name: &str) -> bool {
    any_part(expr, &|part| part.as_text() == Some(name))
}

fn any_part(expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = test(expr);
    expr.for_each_child(&mut |child| found = found || any_part(child, test));
    found
}
