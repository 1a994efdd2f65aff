//! Module calls: making their instances, and reading their outputs.

use std::ops::Range;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::Step;
use tfcond_value::{Cause, Marks, Reason, Type, Value, convert};

use super::expansion::Expansion;
use super::instance::{Caller, InstanceState, Placement};
use super::output::outputs_object;
use super::{Frame, Instance, Repetition, Slot};
use crate::paths::relative;
use crate::reference::attribute_name;
use crate::scenario::run::Mock;
use crate::{Code, Diagnostic, InstanceKey, Module, ModuleCall, Repeat, Symbol};

#[derive(Default)]
pub(super) struct CallState {
    pub(super) expansion: Expansion,
    /// The ids of the instances, one for each repetition; or why the module cannot be had.
    children: Slot<Result<Range<usize>, Reason>>,
}

impl<'e> Instance<'e> {
    pub fn children(self, call: usize) -> impl DoubleEndedIterator<Item = Instance<'e>> {
        self.child_ids(call).unwrap_or_default().map(|id| self.evaluation.instance(id))
    }

    /// The marks that the variable `name` of a called module puts on its argument.
    pub fn argument_marks(self, call: usize, name: &str) -> Marks {
        let callee = self.callee(call).ok();
        callee.and_then(|(module, _)| Some(module.variables.get(name)?.marks)).unwrap_or_default()
    }

    /// Whether some call's module cannot be had, so that its rules go unjudged.
    pub(crate) fn has_missing_child(self) -> bool {
        (0..self.module().calls.len())
            .any(|call| self.child_ids(call).is_err() && !self.skips(call))
    }

    /// The value of `module.NAME`, and how many of the steps after it that used up.
    pub(super) fn call_value(self, index: usize, rest: &[Step]) -> (Value, usize) {
        // Reading one output alone lets two modules feed each other, as Terraform does.
        let repeat = &self.module().calls[index].repeat;
        if let (Repeat::Once, Some(name)) = (repeat, rest.first().and_then(attribute_name))
            && let Some(child) = self.children(index).next()
            && !child.is_overridden()
            && let Some(output) = child.module().outputs.get_index_of(name)
        {
            return (child.output(output), 1);
        }
        let value = self.value(&self.state.calls[index].expansion.value, || {
            let children = self.child_ids(index);
            let all = self.gather(Symbol::Call(index), |position, frame| {
                match (frame.module_override(), &children) {
                    (Some(mock), _) => self.overridden_outputs(index, mock),
                    (None, Ok(ids)) => self.evaluation.instance(ids.start + position).outputs(),
                    (None, Err(reason)) => Value::open_object::<SmolStr>([], reason.clone()),
                }
            });
            self.collection_type(index).and_then(|ty| convert(&all, &ty).ok()).unwrap_or(all)
        });
        (value, 0)
    }

    /// An output that the override leaves out is null, and each keeps the marks that it declares.
    fn overridden_outputs(self, index: usize, mock: &Mock) -> Value {
        let module = match self.callee(index) {
            Ok((module, _)) => module,
            Err(reason) => return Value::open_object(mock.entries().iter().cloned(), reason),
        };
        outputs_object(&module, |index, name| {
            mock.value(name).unwrap_or(Value::NULL).with_marks(module.outputs[index].marks)
        })
    }

    /// Where every output declares its type, Terraform gives a list or map, not a tuple or object.
    fn collection_type(self, index: usize) -> Option<Type> {
        let collection = match self.module().calls[index].repeat {
            _ if self.evaluation.root.release.dialect != Dialect::Terraform => return None,
            Repeat::Count(_) => Type::list,
            Repeat::ForEach(_) => Type::map,
            Repeat::Once | Repeat::Enabled(_) => return None,
        };
        self.child_ids(index).ok()?;
        let module = self.callee(index).ok()?.0;
        let types: Option<Vec<_>> = (module.outputs.iter())
            .map(|(name, it)| Some((name.clone(), it.constraint.as_ref()?.ty.without_optional())))
            .collect();
        let object = Type::object(types?);
        (!object.has_dynamic() && !module.may_hide("output")).then(|| collection(object))
    }

    fn child_ids(self, index: usize) -> Result<Range<usize>, Reason> {
        let repetitions = self.repetitions(Symbol::Call(index));
        self.evaluation
            .fill(&self.state.calls[index].children, || self.instantiate(index, repetitions))?
            .clone()
    }

    fn instantiate(self, index: usize, repetitions: &[Repetition]) -> Result<Range<usize>, Reason> {
        let call = &self.module().calls[index];
        if self.skips(index) {
            let text = format!("module.{} is overridden by the test", call.name);
            return Err(Reason::new(Cause::Undetermined, text));
        }
        let affordable = self.callee(index).and_then(|callee| {
            // Going up the callers takes longer with each level, and so does each address.
            let steps = callee.0.steps_per_instance() + 5 * self.ancestors().count().pow(2);
            self.evaluation.budget.take(repetitions.len() * steps)?;
            Ok(callee)
        });
        let (module, is_installed) = affordable.inspect_err(|reason| {
            self.evaluation.note_limit(self.node(Symbol::Call(index)), reason, || {
                call.block.header_location()
            });
        })?;
        // Validation follows a computed source only as the default scenario has it.
        let is_computed =
            |call: &ModuleCall| call.source.as_ref().is_some_and(|it| it.value.as_text().is_none());
        let mut outer = self.ancestors().filter_map(|it| Some(it.caller()?.0));
        let is_unvalidated =
            !self.evaluation.scenario.is_default() && (is_computed(call) || outer.any(is_computed));
        if is_unvalidated && !is_installed {
            for problem in module.problems_in(self.evaluation.root.release) {
                self.report(Symbol::Call(index), problem);
            }
        }
        if self.evaluation.is_validation() || is_unvalidated {
            for mut problem in check_arguments(call, &module) {
                self.note_moving_source(index, &mut problem);
                self.report(Symbol::Call(index), problem);
            }
        }
        let path: SmolStr = relative(&module.dir, &self.evaluation.root.module.dir).into();
        let instances = &self.evaluation.instances;
        let first = instances.len();
        for (position, repetition) in repetitions.iter().enumerate() {
            let frame = self.frame(Symbol::Call(index)).repeating(repetition);
            let key =
                if self.evaluation.is_validation() { &InstanceKey::Only } else { &repetition.key };
            instances.push(Box::new(InstanceState::new(Placement {
                module: module.clone(),
                caller: Some(Caller { instance: self.id, call: index, repetition: position }),
                address: self.address().child(call.name.clone(), key.clone()),
                path: path.clone(),
                doubt: frame.doubt().cloned(),
                is_installed,
            })));
        }
        Ok(first..instances.len())
    }

    /// Whether a test's `override_module` stands in for this instance.
    pub(crate) fn is_overridden(self) -> bool {
        self.evaluation.scenario.run().is_some()
            && self.caller().is_some_and(|(_, frame)| frame.module_override().is_some())
    }

    /// Whether it has no resources, since it or an instance above it is overridden.
    pub(crate) fn is_under_override(self) -> bool {
        self.evaluation.scenario.run().is_some() && self.ancestors().any(Instance::is_overridden)
    }

    /// Terraform does not enter a call that is overridden as a whole, or any below an override.
    /// OpenTofu enters them all, and leaves out only their resources.
    fn skips(self, index: usize) -> bool {
        self.evaluation.root.release.dialect == Dialect::Terraform
            && (self.is_overridden() || self.frame(Symbol::Call(index)).module_override().is_some())
    }
}

impl<'e> Frame<'e> {
    /// Whether it holds the arguments of an overridden instance, which Terraform does not evaluate.
    pub(super) fn is_of_skipped_arguments(self) -> bool {
        matches!(self.owner, Symbol::Call(_))
            && self.repetition.is_some()
            && self.instance.evaluation.root.release.dialect == Dialect::Terraform
            && self.module_override().is_some()
    }

    /// What stands in for the instance of a module call that this frame is in.
    fn module_override(self) -> Option<&'e Mock> {
        let evaluation = self.instance.evaluation;
        let mocks = &evaluation.scenario.run()?.mocks;
        if !mocks.overrides_modules() {
            return None;
        }
        mocks.override_of(&self.address().as_written()?, None, evaluation.root.release.dialect)
    }
}

/// Arguments that the module does not take, and required ones that the call lacks.
fn check_arguments(call: &ModuleCall, module: &Module) -> Vec<Diagnostic> {
    // Once an override file has touched a call, Terraform passes over what the module does not take.
    let checked = call.arguments.values().filter(|_| !call.is_overridden);
    let label = match call.local_source() {
        Some(dir) => format!("The module in {dir}"),
        None => format!("module.{}", call.name),
    };
    let mut problems = checked.filter_map(|it| module.undeclared_input(it, &label)).collect_vec();
    let corrections = problems.iter().flat_map(|it| &it.fixes).flat_map(|fix| &fix.edits);
    let is_misspelt = |name: &str| corrections.clone().any(|it| it.text == name);
    let missing = (module.variables.values())
        .filter(|variable| variable.default.is_none() && !variable.block.body.has_gaps)
        .map(|variable| variable.name.as_str())
        .filter(|&name| !call.arguments.contains_key(name) && !is_misspelt(name))
        .join(", ");
    if !missing.is_empty() && !call.block.body.has_gaps {
        let location = call.block.header_location();
        let problem = Diagnostic::new(Code::MissingInput, location, "Missing required argument");
        problems.push(problem.with_detail(format!("The module has no default for {missing}.")));
    }
    problems
}
