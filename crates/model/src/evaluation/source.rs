//! Finds the module that a call names.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{Error, NestedScope, Scope, evaluate};
use tfcond_syntax::{Attribute, Step, TextRange};
use tfcond_value::{Cause, Reason, Value};

use super::{Evaluation, Frame, Instance, Node};
use crate::callers::callers_of;
use crate::module::local_path;
use crate::paths::join;
use crate::resolver::{ModuleRequest, Resolution, ResolvedModule};
use crate::{
    Caveat, Code, Diagnostic, Located, Module, ModuleCall, Symbol, System, Target, Variable,
    WorkingFolder,
};

impl Instance<'_> {
    /// The module that a call names, and whether it is an installed one.
    pub(super) fn callee(self, index: usize) -> Result<(Arc<Module>, bool), Reason> {
        let call = &self.module().calls[index];
        let because =
            |cause, what: &str| Reason::new(cause, format!("module.{} {what}", call.name));
        let attribute =
            call.source.as_ref().ok_or_else(|| because(Cause::Mistake, "has no source"))?;
        let Some((source, resolution)) = self.resolve(index) else {
            self.report_unknown_source(index, attribute);
            return Err(because(Cause::NoInput, "has a source or version that is not known"));
        };
        let ResolvedModule { module, is_installed, .. } = match resolution {
            Ok(resolved) => resolved,
            Err(error) => {
                self.report_unfollowed(
                    index,
                    error.diagnostic(&source, attribute.value_location()),
                );
                return Err(because(Cause::ModuleNotInstalled, &error.predicate()));
            }
        };
        if self.ancestors().any(|ancestor| ancestor.module().dir == module.dir) {
            let summary = "This module calls itself";
            let problem =
                Diagnostic::new(Code::ReferenceCycle, attribute.value_location(), summary)
                    .with_detail("Terraform would nest it without end.");
            self.report(Symbol::Call(index), problem);
            return Err(because(Cause::Mistake, "calls itself"));
        }
        self.evaluation.count_module(&module);
        Ok((module, is_installed || self.is_installed()))
    }

    /// The call may be right for what its branch or range of versions holds by now.
    pub(super) fn note_moving_source(self, index: usize, diagnostic: &mut Diagnostic) {
        if let Some((_, Ok(ResolvedModule { fetched: Some(package), .. }))) = self.resolve(index)
            && !package.is_pinned()
        {
            diagnostic.add_line("If the module has changed lately, run tfcond fetch --update.");
        }
    }

    /// Nobody looks inside an installed module, so its calls are reported at the user's own.
    fn report_unfollowed(self, index: usize, mut diagnostic: Diagnostic) {
        let is_refused = self.module().problems.iter().any(|it| it.location == diagnostic.location);
        if is_refused && !self.is_installed() {
            return;
        }
        let outermost = self.ancestors().take_while(|it| it.is_installed()).last();
        if let Some((call, _)) = outermost.and_then(|it| it.caller())
            && let Some(source) = &call.source
        {
            diagnostic.location = source.value_location();
            let inner = &self.module().calls[index].name;
            diagnostic.add_line(&format!("This module calls it, as module.{inner}."));
        }
        self.report(Symbol::Call(index), diagnostic);
    }

    fn report_unknown_source(self, index: usize, source: &Located<Attribute>) {
        let Evaluation { root, scenario, .. } = self.evaluation;
        let has_other_plans = root.scenarios[1..].iter().any(|it| it.run().is_none());
        let has_only_defaults = self.evaluation.is_validation() || scenario.is_default();
        // Another scenario, or a caller, gives the value.
        if has_only_defaults && (has_other_plans || self.evaluation.may_be_of_child()) {
            return;
        }
        let name = &self.module().calls[index].name;
        let summary = format!("The source or version of module.{name} is not known");
        let detail = "Its rules are not judged until a var file or a [[scenario]] gives the value.";
        let diagnostic =
            Diagnostic::new(Code::ModuleNotInstalled, source.value_location(), summary)
                .with_detail(detail)
                .with_caveat(Caveat::MayBeSupplied);
        self.report_unfollowed(index, diagnostic);
    }

    pub(super) fn report_blocked_moves(self) {
        if self.evaluation.is_validation() {
            return;
        }
        for mut problem in self.module().blocked_moves.iter().cloned() {
            // Its callers decide whether it ever has an instance.
            if self.is_root() && self.evaluation.may_be_of_child() {
                problem.caveats.push(Caveat::MayBeNoRoot);
            }
            self.report(Symbol::Console, problem);
        }
    }

    /// The source of a call, and what it leads to. `None` if the source or version is not known.
    pub(super) fn resolve(self, index: usize) -> Option<(SmolStr, Resolution)> {
        let (evaluation, call) = (self.evaluation, &self.module().calls[index]);
        let source = self.constant_text(index, call.source.as_ref()?)?;
        let version = match &call.version {
            Some(version) if local_path(&source).is_none() => {
                Some(self.constant_text(index, version)?)
            }
            _ => None,
        };
        // The manifest lists the calls of a run's own module under other keys.
        let is_module_of_run = evaluation.root.module.dir != evaluation.scenario.module.dir;
        let mut resolver = evaluation.root.resolver(evaluation.reader);
        if is_module_of_run {
            resolver.init = None;
        }
        let outer: Vec<&ModuleCall> =
            self.ancestors().filter_map(|it| Some(it.caller()?.0)).collect();
        let key = outer.into_iter().rev().chain([call]).map(|call| &call.name).join(".");
        let (from, version) = (self.start_of(&source), version.as_deref());
        let resolution =
            resolver.resolve(&ModuleRequest { from, key: &key, source: &source, version });
        Some((source, resolution))
    }

    /// The folder that a local `source` starts from. A wrapper copies folders of its own too.
    fn start_of(&self, source: &str) -> &Path {
        match &self.evaluation.root.working_folder {
            Some(WorkingFolder { own_dir, .. })
                if self.is_root()
                    && source.starts_with("./")
                    && self.evaluation.reader.is_module(&join(own_dir, source)) =>
            {
                own_dir
            }
            _ => &self.module().dir,
        }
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

impl Evaluation<'_> {
    /// Whether other modules call its root, which nobody evidently plans by itself.
    fn may_be_of_child(&self) -> bool {
        !self.root.is_evident
            && self.scenario.run().is_none()
            && !callers_of(self.reader, &self.root.dir).is_empty()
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
