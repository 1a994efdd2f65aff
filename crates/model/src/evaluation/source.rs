//! Finds the module that a call names.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::Attribute;
use tfcond_value::{Cause, Reason};

use super::Instance;
use crate::paths::{join, real};
use crate::{Call, Code, Diagnostic, Located, Module, Symbol, System};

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
            .ok_or_else(|| because(Cause::NoInput, "has a source that is not known"))?
            .replace('\\', "/");
        let is_local = source.starts_with("./") || source.starts_with("../");
        let dir = match is_local {
            true => self.local_dir(&source),
            false => self
                .installed_dir(index, &source)
                .ok_or_else(|| because(Cause::ModuleNotInstalled, "is not installed"))?,
        };
        if self.ancestors().any(|ancestor| ancestor.module().dir == dir) {
            let detail = "Terraform would nest it without end.";
            refuse(Code::ReferenceCycle, "This module calls itself", detail);
            return Err(because(Cause::Mistake, "calls itself"));
        }
        let module = self.evaluation.module(&dir);
        if !module.files.is_empty() {
            return Ok((module, self.is_installed() || !is_local));
        }
        if is_local && self.evaluation.reader.list(&dir).is_err() {
            let detail = "A local source starts from the calling module's folder.";
            refuse(Code::UnreadableSource, "There is no such folder", detail);
        }
        Err(because(Cause::ModuleNotInstalled, "has no files"))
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

    /// Terraform resolves the links in a called module's folder, so `..` leaves the real one.
    fn local_dir(self, source: &str) -> PathBuf {
        let dir = &self.module().dir;
        if !self.is_root() && source.starts_with("../") {
            return join(&real(self.evaluation.reader, dir), source);
        }
        join(dir, source)
    }

    fn installed_dir(self, index: usize, source: &str) -> Option<PathBuf> {
        let (root, call) = (self.evaluation.root, &self.module().calls[index]);
        // A test may run another module, whose calls the manifest lists under other names.
        if root.module.dir != self.evaluation.scenario.module.dir {
            return None;
        }
        let version = match &call.version {
            Some(attribute) => Some(self.constant_text(index, attribute)?),
            None => None,
        };
        let outer: Vec<&Call> = self.ancestors().filter_map(|it| Some(it.caller()?.0)).collect();
        let key = outer.into_iter().rev().chain([call]).map(|call| &call.name).join(".");
        root.initialized.module_dir(&key, source, version.as_deref())
    }
}
