//! The modules that a root calls, which the probe holds the root's own rules against.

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
}

/// Empty for a module without rules, since that is not probed.
pub(super) fn find(
    reader: &Reader,
    module: &Arc<Module>,
    dialect: Dialect,
    init: &InitState,
) -> CallTree {
    let resolver = SourceResolver { reader, dialect, init: Some(init) };
    let start = if module.rules.is_empty() { None } else { Some(module.clone()) };
    CallTree::walk(resolver, start, Follow::Certain)
}
