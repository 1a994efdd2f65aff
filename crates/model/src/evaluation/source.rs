//! Finds the module that a call names.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_value::Reason;

use super::Instance;
use crate::paths::join;
use crate::{Call, Code, Module, Problem, Symbol};

impl Instance<'_> {
    /// The module that a call names, and whether it is an installed one.
    pub(super) fn callee(self, index: usize) -> Result<(Arc<Module>, bool), Reason> {
        let call = &self.module().calls[index];
        let because = |what: &str| Reason::new(format!("module.{} {what}", call.name));
        self.evaluation.count_instances(1)?;
        let local = call.local_source();
        let dir = self.source_dir(index).ok_or_else(|| because("is not installed"))?;
        let module = self.evaluation.module(&dir);
        let source = || {
            call.source
                .as_ref()
                .map_or_else(|| call.block.header_location(), |it| it.value_location())
        };
        if self.ancestors().any(|ancestor| ancestor.module().dir == dir) {
            let problem = Problem::new(Code::ReferenceCycle, source(), "This module calls itself");
            self.report(
                Symbol::Call(index),
                problem.with_detail("Terraform would nest it without end."),
            );
            return Err(because("calls itself"));
        }
        if local.is_some() && self.evaluation.reader.snapshot.system.list(&dir).is_err() {
            let problem = Problem::new(Code::UnreadableSource, source(), "There is no such folder");
            self.report(
                Symbol::Call(index),
                problem.with_detail("A local source starts from the calling module's folder."),
            );
        }
        match module.files.is_empty() {
            true => Err(because("has no files")),
            false => Ok((module, self.is_installed() || local.is_none())),
        }
    }

    fn source_dir(self, index: usize) -> Option<PathBuf> {
        let call = &self.module().calls[index];
        if let Some(path) = call.local_source() {
            return Some(join(&self.module().dir, path));
        }
        let root = self.evaluation.root;
        // A test may run another module, whose calls the manifest lists under other names.
        if !Arc::ptr_eq(&root.module, &self.evaluation.scenario.module) {
            return None;
        }
        let outer: Vec<&Call> = self.ancestors().filter_map(|it| Some(it.caller()?.0)).collect();
        let key = outer.into_iter().rev().chain([call]).map(|call| &call.name).join(".");
        root.initialized.module_dir(&key, call)
    }
}
