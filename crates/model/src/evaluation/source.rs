//! Finds the module that a call names.

use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::Attribute;
use tfcond_value::{Cause, Reason};

use super::Instance;
use crate::resolver::{ModuleRequest, ResolvedModule};
use crate::{Call, Code, Diagnostic, Located, Module, SourceError, Symbol};

impl Instance<'_> {
    /// The module that a call names, and whether it is an installed one.
    pub(super) fn callee(self, index: usize) -> Result<(Arc<Module>, bool), Reason> {
        let call = &self.module().calls[index];
        let because =
            |cause, what: &str| Reason::new(cause, format!("module.{} {what}", call.name));
        let attribute =
            call.source.as_ref().ok_or_else(|| because(Cause::Mistake, "has no source"))?;
        let refuse = |code, summary, detail| {
            let problem = Diagnostic::new(code, attribute.value_location(), summary);
            self.report(Symbol::Call(index), problem.with_detail(detail));
        };

        let source = (self.constant_text(index, attribute))
            .ok_or_else(|| because(Cause::NoInput, "has a source that is not known"))?;
        let missing = |what: &str| Err(because(Cause::ModuleNotInstalled, what));
        let ResolvedModule { module, is_installed } = match self.resolve(index, &source) {
            Ok(resolved) => resolved,
            Err(SourceError::NotInstalled { .. }) => return missing("is not installed"),
            Err(SourceError::Outdated { installed, .. }) => {
                return missing(&format!(
                    "is installed in version {installed}, which it no longer allows"
                ));
            }
            Err(SourceError::NoFiles { .. }) => return missing("has no files"),
            Err(SourceError::NoSuchFolder) => {
                let detail = "A local source starts from the calling module's folder.";
                refuse(Code::UnreadableSource, "There is no such folder", detail);
                return missing("has no files");
            }
        };
        if self.ancestors().any(|ancestor| ancestor.module().dir == module.dir) {
            let detail = "Terraform would nest it without end.";
            refuse(Code::ReferenceCycle, "This module calls itself", detail);
            return Err(because(Cause::Mistake, "calls itself"));
        }
        self.evaluation.count_module(&module);
        Ok((module, is_installed || self.is_installed()))
    }

    fn resolve(self, index: usize, source: &str) -> Result<ResolvedModule, SourceError> {
        let (evaluation, call) = (self.evaluation, &self.module().calls[index]);
        let version = call.version.as_ref().and_then(|it| self.constant_text(index, it));
        let is_version_unknown = call.version.is_some() && version.is_none();
        // The manifest lists the calls of a run's own module under other keys.
        let is_module_of_run = evaluation.root.module.dir != evaluation.scenario.module.dir;
        let mut resolver = evaluation.root.resolver(evaluation.reader);
        if is_version_unknown || is_module_of_run {
            resolver.init = None;
        }
        let outer: Vec<&Call> = self.ancestors().filter_map(|it| Some(it.caller()?.0)).collect();
        let key = outer.into_iter().rev().chain([call]).map(|call| &call.name).join(".");
        let (from, version) = (&self.module().dir, version.as_deref());
        resolver.resolve(&ModuleRequest { from, key: &key, source, version })
    }

    /// The `source` or `version` of a call, which may be made from constant variables.
    fn constant_text(self, call: usize, attribute: &Located<Attribute>) -> Option<SmolStr> {
        if let Some(text) = attribute.value.as_text() {
            return Some(text.into());
        }
        let value = self.frame(Symbol::Call(call)).compute(attribute);
        if value.marks().is_secret_to_terraform() {
            return None;
        }
        value.as_smol_str().cloned()
    }
}
