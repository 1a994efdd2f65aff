//! Finds the module that a call names.

use std::cell::RefCell;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{Error, NestedScope, Scope, evaluate};
use tfcond_syntax::{Attribute, Step, TextRange};
use tfcond_value::{Cause, Reason, Value};

use super::{Evaluation, Frame, Instance, Node};
use crate::callers::callers_of;
use crate::resolver::{ModuleRequest, ResolvedModule};
use crate::{
    Caveat, Code, Diagnostic, Located, Module, ModuleCall, SourceError, Symbol, System, Target,
    Variable,
};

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

    pub(super) fn report_blocked_moves(self) {
        let Evaluation { reader, root, scenario, .. } = self.evaluation;
        if self.evaluation.is_validation() {
            return;
        }
        for mut problem in self.module().blocked_moves.iter().cloned() {
            // Its callers decide whether it ever has an instance.
            let may_be_child = self.is_root() && !root.is_evident && scenario.run().is_none();
            if may_be_child && !callers_of(reader, &root.dir).is_empty() {
                problem.caveats.push(Caveat::MayBeNoRoot);
            }
            self.report(Symbol::Console, problem);
        }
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
        let outer: Vec<&ModuleCall> =
            self.ancestors().filter_map(|it| Some(it.caller()?.0)).collect();
        let key = outer.into_iter().rev().chain([call]).map(|call| &call.name).join(".");
        let (from, version) = (&self.module().dir, version.as_deref());
        resolver.resolve(&ModuleRequest { from, key: &key, source, version })
    }

    /// The `source` or `version` of a call, which may be made from constant variables.
    fn constant_text(self, call: usize, attribute: &Located<Attribute>) -> Option<SmolStr> {
        if let Some(text) = attribute.value.as_text() {
            return Some(text.into());
        }
        let frame = self.frame(Symbol::Call(call));
        let mut value = frame.compute(attribute);
        if self.evaluation.is_validation() && !value.is_known() {
            value = ConstantScope { frame, known: &RefCell::default(), depth: 0 }
                .evaluate(attribute)?;
        }
        if value.marks().is_secret_to_terraform() {
            return None;
        }
        value.as_smol_str().cloned()
    }
}

/// The validation pass knows no variable, yet Terraform has loaded every module by then. For
/// sources alone, this gives it the values of the default scenario.
struct ConstantScope<'s, 'e> {
    frame: Frame<'e>,
    /// `None` for one that has no value, or is being computed.
    known: &'s RefCell<FxHashMap<Node<'e>, Option<Value>>>,
    depth: usize,
}

impl<'e> ConstantScope<'_, 'e> {
    const MAX_DEPTH: usize = 100;

    /// An error is left for the plan to report.
    fn evaluate(&self, attribute: &Attribute) -> Option<Value> {
        evaluate(&attribute.value, self).ok()
    }

    fn follow(&self, attribute: &Attribute, frame: Frame<'e>) -> Option<Value> {
        if self.depth == Self::MAX_DEPTH {
            return None;
        }
        ConstantScope { frame, depth: self.depth + 1, ..*self }.evaluate(attribute)
    }

    fn value_of(&self, target: &Target) -> Option<Value> {
        let node = self.frame.instance.node(self.frame.instance.module().symbol(target)?);
        if let Some(value) = self.known.borrow().get(&node) {
            return value.clone();
        }
        self.known.borrow_mut().insert(node, None);
        let value = self.compute(node);
        self.known.borrow_mut().insert(node, value.clone());
        value
    }

    fn compute(&self, Node { instance, symbol }: Node<'e>) -> Option<Value> {
        match symbol {
            Symbol::Local(index) => self.follow(&instance.module().locals[index], self.frame),
            Symbol::Variable(index) => self.variable(&instance.module().variables[index]),
            Symbol::Workspace => {
                let workspace = instance.evaluation.scenario.workspace.as_deref();
                Some(Value::string(workspace.unwrap_or("default")))
            }
            _ => None,
        }
    }

    fn variable(&self, variable: &Variable) -> Option<Value> {
        let evaluation = self.frame.instance.evaluation;
        let given = match self.frame.instance.caller() {
            Some((call, frame)) => match call.arguments.get(&variable.name) {
                Some(argument) => Some(self.follow(argument, frame)?),
                None => None,
            },
            None => {
                let default = &evaluation.root.scenarios[0];
                // The memo of this pass then depends on them.
                default.files().for_each(|path| _ = evaluation.reader.read(path));
                default.input(&variable.name).map(|input| input.value.clone())
            }
        };
        variable.accept(given.as_ref().or(variable.default.as_ref())?).ok()
    }
}

impl NestedScope for ConstantScope<'_, '_> {
    fn outer(&self) -> &dyn Scope {
        &self.frame
    }

    fn look_up(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        if let Ok((target, length)) = Target::parse(root, steps)
            && let Some(value) = self.value_of(&target)
        {
            return Ok((value, length));
        }
        self.frame.resolve(root, steps, range)
    }
}
