//! The workspace that a var file is named for.

use std::path::Path;

use tfcond_syntax::{Block, Expr, ExprKind};

use crate::layout::stem;
use crate::paths::file_name;
use crate::{Located, Module, Reader, System};

/// `None` unless `module` reads the workspace, and the layout or the module shows that it has this one.
pub(super) fn named_by<'f>(reader: &Reader, file: &'f Path, module: &Module) -> Option<&'f str> {
    if !module.files.iter().any(|it| reads_workspace(&it.text)) {
        return None;
    }
    let named = if stem(file) == "terraform" { file.parent()? } else { file };
    let dir = named.parent()?;
    if file_name(dir).to_lowercase().contains("workspace") {
        return Some(stem(named));
    }
    [stem(named), file_name(dir)].into_iter().find(|name| {
        let mut blocks = module.files.iter().flat_map(|file| file.blocks());
        reader.list(&module.dir.join("terraform.tfstate.d").join(name)).is_ok()
            || blocks.any(|block| has_workspace(&block, name))
    })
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
