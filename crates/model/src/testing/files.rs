//! Which test files belong to a module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_eval::{Dialect, references};
use tfcond_syntax::Block;

use crate::address::{Object, ObjectPath};
use crate::module::local_path;
use crate::paths::{file_name, join};
use crate::scenario::Discovery;
use crate::{Module, Problem, Reader, Role, Scenario, Snapshot, SourceFile};

/// Where Terraform looks unless `-test-directory` names another folder.
const DEFAULT_FOLDER: &str = "tests";

/// How many folders below a module its test files may lie.
const MAX_DEPTH: usize = 4;

/// The folder that `terraform test` is run in for a test file. It may hold no module.
pub(crate) fn root_of(snapshot: &Snapshot, file: &Path) -> Option<PathBuf> {
    owner(&Reader::new(snapshot), file).map(Path::to_owned)
}

/// The nearest module around `file`. A module in a test folder may be a mere helper, though, and
/// then the file goes to whichever it fits better.
fn owner<'p>(reader: &Reader, file: &'p Path) -> Option<&'p Path> {
    let (snapshot, dir) = (reader.snapshot, file.parent()?);
    let project = snapshot.project(dir);
    let is_inside = |it: &&Path| project.repository.as_ref().is_none_or(|top| it.starts_with(top));
    let around: Vec<&Path> = dir.ancestors().take(1 + MAX_DEPTH).take_while(is_inside).collect();
    let above_tests = around.windows(2).find(|it| is_test_folder(it[0])).map(|it| it[1]);
    let Some(nearest) = around.iter().copied().find(|it| snapshot.is_module(it)) else {
        return above_tests.or(Some(dir));
    };
    let outer = match above_tests {
        Some(outer) if outer != nearest && nearest.starts_with(outer) => outer,
        _ => return Some(nearest),
    };
    let Ok(file) = reader.file(file, Role::Test) else { return Some(nearest) };
    let is_default = snapshot.is_module(outer) && dir == outer.join(DEFAULT_FOLDER);
    let candidates = if is_default { [outer, nearest] } else { [nearest, outer] };
    candidates.into_iter().min_by_key(|dir| misfits(reader, &file, dir))
}

fn is_test_folder(dir: &Path) -> bool {
    matches!(file_name(dir), DEFAULT_FOLDER | "test")
}

/// How many of the things that the runs of `file` name are missing, as seen from `dir`.
fn misfits(reader: &Reader, file: &Arc<SourceFile>, dir: &Path) -> usize {
    // OpenTofu loads the files of both dialects.
    let module = reader.module(dir, Dialect::OpenTofu);
    let mut count = 0;
    for block in file.blocks() {
        count += match block.body.blocks_of("module").find_map(|it| it.body.attribute("source")) {
            Some(source) => local_path(source)
                .map_or(0, |path| usize::from(!reader.snapshot.is_module(&join(dir, path)))),
            None => undeclared_names(&block, &module),
        };
    }
    count
}

fn undeclared_names(block: &Block, module: &Module) -> usize {
    let mut named = Vec::new();
    for attribute in &block.body.attributes {
        if block.kind.text == "variables" {
            named.push(Object::Variable(attribute.name.text.clone()));
            continue;
        }
        let paths =
            references(&attribute.value).into_iter().filter_map(|it| ObjectPath::parse(it.expr));
        named.extend(paths.filter_map(|(ObjectPath(parts), _)| Some(parts.into_iter().next()?.0)));
    }
    let nested: usize = block.body.blocks.iter().map(|it| undeclared_names(it, module)).sum();
    nested + named.iter().filter(|it| it.symbol_in(module).is_none()).count()
}

impl Discovery<'_> {
    /// Each test file, with the inputs that its runs start from.
    pub(crate) fn test_files(&mut self, default: &Scenario) -> Vec<(Arc<SourceFile>, Scenario)> {
        let (home, dialect) = (self.module.dir.clone(), self.release.dialect);
        let mut folders = Vec::new();
        find_folders(self.reader.snapshot, &home, &home, 0, &mut folders);

        let mut files = Vec::new();
        for dir in folders {
            let names = self.reader.snapshot.file_names(&dir, Role::Test, dialect);
            let mut paths: Vec<_> = names.into_iter().map(|name| dir.join(name)).collect();
            paths.retain(|it| !self.project.excludes(it) && owner(self.reader, it) == Some(&home));
            if paths.is_empty() {
                continue;
            }
            // The var files of the test folder serve its own files, and in OpenTofu all others too.
            let mut base = default.clone();
            if dir != home {
                self.add_automatic(&mut base, &dir);
            } else if dialect == Dialect::OpenTofu {
                self.add_automatic(&mut base, &home.join(DEFAULT_FOLDER));
            }
            for path in paths {
                match self.reader.file(&path, Role::Test) {
                    Ok(file) => files.push((file, base.clone())),
                    Err(error) => self.problems.push(Problem::unreadable(&path, &error)),
                }
            }
        }
        files
    }
}

/// The folders at or below `dir` that hold test files, which may be those of the module in `home`.
fn find_folders(
    snapshot: &Snapshot,
    home: &Path,
    dir: &Path,
    depth: usize,
    found: &mut Vec<PathBuf>,
) {
    let entries = snapshot.system.list(dir).unwrap_or_default();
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
        find_folders(snapshot, home, &dir.join(&entry.name), depth + 1, found);
    }
}
