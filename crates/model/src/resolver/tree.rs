//! The modules that a root calls, as far as that is plain without evaluating.

use std::path::PathBuf;
use std::sync::Arc;

use tfcond_syntax::Attribute;

use super::{ModuleRequest, SourceError, SourceResolver};
use crate::{InitState, Module, ModuleCall, Table};

/// A link to a folder above it gives new paths without end.
const MOST_MODULES: usize = 5000;

/// Has each folder once, however many calls lead to it.
pub(crate) struct CallTree {
    /// Those that the walk started from come first.
    pub(crate) modules: Vec<Arc<Module>>,
    pub(crate) root_count: usize,
    /// The index of the module that each call leads to, by the indexes of its caller and the call.
    calls: Table<(usize, usize), usize>,
    /// The other way round.
    callers: Vec<Vec<(usize, usize)>>,
    /// A walk that follows what is likely may find other modules.
    has_doubtful_call: bool,
}

/// Which calls a walk follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follow {
    Certain,
    /// Also to the source that the defaults of variables make, and to an outdated installation.
    Likely,
}

impl CallTree {
    pub(crate) fn walk(
        resolver: SourceResolver,
        roots: impl IntoIterator<Item = Arc<Module>>,
        follow: Follow,
    ) -> CallTree {
        let roots: Table<PathBuf, Arc<Module>> =
            roots.into_iter().map(|module| (module.dir.clone(), module)).collect();
        // Each folder, with how the keys of its calls start.
        let mut dirs: Table<PathBuf, String> =
            roots.keys().map(|dir| (dir.clone(), String::new())).collect();
        let (root_count, mut modules, mut calls) = (dirs.len(), Vec::new(), Table::default());
        let mut has_doubtful_call = false;
        while let Some((dir, prefix)) = dirs.get_index(modules.len()) {
            let load = || resolver.reader.module(dir, resolver.dialect);
            let (module, prefix) = (roots.get(dir).cloned().unwrap_or_else(load), prefix.clone());
            for (index, call) in module.calls.values().enumerate() {
                let key = format!("{prefix}{}", call.name);
                let found = called_dir(resolver, &module, call, &key, follow);
                // Only a source that is computed, or a version that is not installed, can differ.
                has_doubtful_call |= call.is_computed()
                    || found.is_none() && resolver.init.is_some_and(InitState::has_modules);
                if let Some(dir) = found
                    && dirs.len() < MOST_MODULES
                {
                    let entry = dirs.entry(dir);
                    calls.insert((modules.len(), index), entry.index());
                    entry.or_insert(key + ".");
                }
            }
            modules.push(module);
        }
        let mut callers = vec![Vec::new(); modules.len()];
        for (&call, &callee) in &calls {
            callers[callee].push(call);
        }
        CallTree { modules, root_count, calls, callers, has_doubtful_call }
    }

    /// Whether following what is likely would lead to the same.
    pub(crate) fn is_complete(&self) -> bool {
        !self.has_doubtful_call
    }

    pub(crate) fn root(&self) -> &Module {
        &self.modules[0]
    }

    pub(crate) fn callee(&self, module: usize, call: usize) -> Option<usize> {
        self.calls.get(&(module, call)).copied()
    }

    /// Each calling module, with the index of its call.
    pub(crate) fn callers(&self, module: usize) -> &[(usize, usize)] {
        &self.callers[module]
    }
}

fn called_dir(
    resolver: SourceResolver,
    caller: &Module,
    call: &ModuleCall,
    key: &str,
    follow: Follow,
) -> Option<PathBuf> {
    let text = |attribute: &Attribute| match follow {
        Follow::Certain => attribute.value.as_text().map(str::to_owned),
        Follow::Likely => caller.likely_text(&attribute.value),
    };
    let (source, version) = (text(call.source.as_ref()?)?, call.version.as_deref().and_then(text));
    let request =
        ModuleRequest { from: &caller.dir, key, source: &source, version: version.as_deref() };
    match resolver.resolve(&request) {
        Ok(resolved) => Some(resolved.module.dir.clone()),
        // It may have files for the other dialect.
        Err(SourceError::NoFiles { dir }) => Some(dir),
        Err(SourceError::Outdated { dir, .. }) if follow == Follow::Likely => Some(dir),
        Err(_) => None,
    }
}
