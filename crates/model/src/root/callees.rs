//! The modules that a root calls.

use std::sync::Arc;

use tfcond_eval::Dialect;

use super::Root;
use crate::resolver::{CallTree, Follow, SourceResolver};
use crate::{InitState, Module, Reader};

impl Root {
    /// The module that one of its calls loads, if that is plain without evaluating.
    pub fn callee(&self, call: usize) -> Option<&Module> {
        Some(&self.call_tree.modules[self.call_tree.callee(0, call)?])
    }

    /// Those, and the modules that they call in turn.
    pub fn all_callees(&self) -> &[Arc<Module>] {
        self.call_tree.modules.get(1..).unwrap_or_default()
    }

    /// All that it may load. The walk starts at each module whose variables var files and tests set.
    pub(crate) fn likely_call_tree(&self, reader: &Reader) -> Arc<CallTree> {
        let (resolver, mut roots) = (self.resolver(reader), vec![self.module.clone()]);
        for run in self.test_files.iter().flat_map(|(file, _)| file.blocks()) {
            let blocks = run.body.blocks_of("module");
            let resolved =
                blocks.filter_map(|it| resolver.resolve_for_run(&self.module.dir, it)?.ok());
            roots.extend(resolved.map(|it| it.module));
        }
        let has_same_root =
            matches!(&roots[..], [only] if Arc::ptr_eq(only, &self.call_tree.modules[0]));
        if has_same_root && self.call_tree.is_complete() {
            return self.call_tree.clone();
        }
        Arc::new(CallTree::walk(resolver, roots, Follow::Likely))
    }
}

pub(super) fn find(
    reader: &Reader,
    module: &Arc<Module>,
    dialect: Dialect,
    init: &InitState,
) -> CallTree {
    let resolver = SourceResolver { reader, dialect, init: Some(init) };
    CallTree::walk(resolver, [module.clone()], Follow::Certain)
}
