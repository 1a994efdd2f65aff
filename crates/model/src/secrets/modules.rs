//! The modules that a root and its tests call, each once.

use std::path::PathBuf;
use std::sync::Arc;

use super::reads::plain_text;
use crate::module::local_path;
use crate::paths::join;
use crate::{Module, Reader, Root, SourceFile, Table};

/// A link to a folder above it gives new paths without end.
const MOST_MODULES: usize = 5000;

pub(super) struct Member {
    pub(super) module: Arc<Module>,
    /// The root or a run's module: var files and tests set its variables.
    pub(super) takes_inputs: bool,
    /// The member that each call leads to, unless that is not installed.
    pub(super) callees: Vec<Option<usize>>,
    /// Each calling member, with the index of its call.
    pub(super) callers: Vec<(usize, usize)>,
}

/// The root's own module comes first.
pub(super) fn of(reader: &Reader, root: &Root, tests: &[Arc<SourceFile>]) -> Vec<Member> {
    // Each folder, with the names of the first calls that led to it.
    let mut dirs: Table<PathBuf, String> = Table::default();
    dirs.insert(root.module.dir.clone(), String::new());
    for run in tests.iter().flat_map(SourceFile::blocks) {
        let sources =
            run.blocks_of("module").filter_map(|it| local_path(&*it.attribute("source")?));
        dirs.extend(sources.map(|path| (join(&root.dir, path), String::new())));
    }
    let entries = dirs.len();

    let mut members: Vec<Member> = Vec::new();
    while let Some((dir, prefix)) = dirs.get_index(members.len()) {
        let (module, prefix) = (reader.module(dir, root.release.dialect), prefix.clone());
        let callees = module.calls.values().map(|call| {
            let key = format!("{prefix}{}", call.name);
            let source = plain_text(&module, &call.source.as_ref()?.value)?.replace('\\', "/");
            let dir = match source.starts_with("./") || source.starts_with("../") {
                true => join(&module.dir, source),
                false => root.initialized.module_dir(&key, &source, None)?,
            };
            if dirs.len() >= MOST_MODULES {
                return None;
            }
            let entry = dirs.entry(dir);
            let index = entry.index();
            entry.or_insert(key + ".");
            Some(index)
        });
        let (callees, takes_inputs) = (callees.collect(), members.len() < entries);
        members.push(Member { module, takes_inputs, callees, callers: Vec::new() });
    }
    for caller in 0..members.len() {
        for (call, callee) in members[caller].callees.clone().into_iter().enumerate() {
            if let Some(callee) = callee {
                members[callee].callers.push((caller, call));
            }
        }
    }
    members
}
