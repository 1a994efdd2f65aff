//! Which module a test file belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::{Dialect, references};
use tfcond_syntax::Block;

use crate::address::{ObjectAddress, WrittenAddress};
use crate::paths::file_name;
use crate::resolver::SourceResolver;
use crate::{Module, Reader, Role, SourceError, SourceFile, System};

/// Where Terraform looks unless `-test-directory` names another folder.
pub(crate) const DEFAULT_FOLDER: &str = "tests";

/// How many folders below a module its test files may lie.
const MAX_DEPTH: usize = 4;

/// The folder that `terraform test` is run in for `file`, which may hold no module. That is the
/// nearest module around it. A module in a test folder may be a mere helper, though, and
/// then the file goes to whichever it fits better.
pub(crate) fn owner<'p>(reader: &Reader, file: &'p Path) -> Option<&'p Path> {
    let dir = file.parent()?;
    let project = reader.project(dir);
    let is_inside = |it: &&Path| project.repository.as_ref().is_none_or(|top| it.starts_with(top));
    let around: Vec<&Path> = dir.ancestors().take(1 + MAX_DEPTH).take_while(is_inside).collect();
    let above_tests = around.windows(2).find(|it| is_test_folder(it[0])).map(|it| it[1]);
    let Some(nearest) = around.iter().copied().find(|it| reader.is_module(it)) else {
        return above_tests.or(Some(dir));
    };
    let outer = match above_tests {
        Some(outer) if outer != nearest && nearest.starts_with(outer) => outer,
        _ => return Some(nearest),
    };
    let Ok(file) = reader.file(file, Role::Test) else { return Some(nearest) };
    let is_default = reader.is_module(outer) && dir == outer.join(DEFAULT_FOLDER);
    let candidates = if is_default { [outer, nearest] } else { [nearest, outer] };
    candidates.into_iter().min_by_key(|dir| misfits(reader, &file, dir))
}

fn is_test_folder(dir: &Path) -> bool {
    matches!(file_name(dir), DEFAULT_FOLDER | "test")
}

/// How many of the things that the runs of `file` name are missing, as seen from `dir`.
fn misfits(reader: &Reader, file: &Arc<SourceFile>, dir: &Path) -> usize {
    let module = reader.likely_module(dir);
    // OpenTofu loads the files of both dialects.
    let resolver = SourceResolver { reader, dialect: Dialect::OpenTofu, init: None };
    let is_missing = |block: &Block| {
        matches!(
            resolver.resolve_for_run(dir, block),
            Some(Err(SourceError::NoSuchFolder
                | SourceError::NotMadeYet(_)
                | SourceError::NoFiles { .. }))
        )
    };
    let mut count = 0;
    for block in file.blocks() {
        count += match block.body.blocks_of("module").next() {
            Some(other) => usize::from(is_missing(other)),
            None => undeclared_names(&block, &module),
        };
    }
    count
}

fn undeclared_names(block: &Block, module: &Module) -> usize {
    let mut named = Vec::new();
    for attribute in &block.body.attributes {
        if block.kind.text == "variables" {
            named.push(ObjectAddress::Variable(attribute.name.text.clone()));
            continue;
        }
        let paths = references(&attribute.value)
            .into_iter()
            .filter_map(|it| WrittenAddress::parse(it.expr));
        named.extend(
            paths.filter_map(|(WrittenAddress(parts), _)| Some(parts.into_iter().next()?.0)),
        );
    }
    let nested: usize = block.body.blocks.iter().map(|it| undeclared_names(it, module)).sum();
    nested + named.iter().filter(|it| it.symbol_in(module).is_none()).count()
}

/// The folders at or below `dir` that hold test files, which may be those of the module in `home`.
pub(crate) fn find_folders(
    reader: &Reader,
    home: &Path,
    dir: &Path,
    depth: usize,
    found: &mut Vec<PathBuf>,
) {
    let entries = reader.list(dir).unwrap_or_default();
    let is_in_tests = dir.ancestors().any(|it| it.parent() == Some(home) && is_test_folder(it));
    if depth > 0 && !is_in_tests && entries.iter().any(|it| it.has_role(Role::Configuration)) {
        return;
    }
    if entries.iter().any(|entry| entry.has_role(Role::Test)) {
        found.push(dir.to_owned());
    }
    if depth == MAX_DEPTH {
        return;
    }
    let folders = entries.iter().filter(|entry| entry.is_dir);
    for entry in folders.filter(|it| !it.name.starts_with('.') && it.name != "node_modules") {
        find_folders(reader, home, &dir.join(&entry.name), depth + 1, found);
    }
}
