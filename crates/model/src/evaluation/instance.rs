//! One instance of a module, and the values of its locals.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_value::{Reason, Type, Value};

use super::call::CallState;
use super::resource::ResourceState;
use super::{Evaluation, Fault, Frame, Node, Repetition, Slot};
use crate::paths::relative;
use crate::{Call, Module, Problem, Scenario, Symbol};

#[derive(Clone, Copy)]
pub struct Instance<'e> {
    pub evaluation: &'e Evaluation<'e>,
    pub id: usize,
    pub(super) state: &'e InstanceState,
}

pub(super) struct InstanceState {
    pub(super) place: Place,
    pub(super) variables: Box<[Slot<Value>]>,
    pub(super) resources: Box<[ResourceState]>,
    pub(super) calls: Box<[CallState]>,
    locals: Box<[Slot<Value>]>,
    pub(super) outputs: Box<[Slot<Value>]>,
}

/// Where an instance stands in the configuration.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) module: Arc<Module>,
    pub(super) caller: Option<Caller>,
    /// Such as `module.net["a"].`, to go before the address of anything inside.
    pub(super) prefix: Arc<str>,
    /// The value of `path.module`.
    pub(super) path: SmolStr,
    /// Why this instance may not exist at all.
    pub(super) doubt: Option<Reason>,
    /// It is code that `terraform init` fetched, which the user does not edit.
    pub(super) is_installed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub(super) instance: usize,
    pub(super) call: usize,
    pub(super) repetition: usize,
}

impl InstanceState {
    pub(super) fn root(scenario: &Scenario, working_dir: &Path) -> InstanceState {
        let module = scenario.module.clone();
        let path = relative(&module.dir, working_dir).into();
        let doubt = scenario.run().and_then(|run| run.doubt.clone());
        InstanceState::new(Place {
            module,
            caller: None,
            prefix: "".into(),
            path,
            doubt,
            is_installed: false,
        })
    }

    pub(super) fn new(place: Place) -> InstanceState {
        fn blank<T: Default>(count: usize) -> Box<[T]> {
            iter::repeat_with(T::default).take(count).collect()
        }
        let module = &place.module;
        InstanceState {
            variables: blank(module.variables.len()),
            resources: blank(module.resources.len()),
            calls: blank(module.calls.len()),
            locals: blank(module.locals.len()),
            outputs: blank(module.outputs.len()),
            place,
        }
    }
}

impl<'e> Instance<'e> {
    pub fn module(self) -> &'e Arc<Module> {
        &self.state.place.module
    }

    /// Such as `module.net["a"].`; empty for the root.
    pub fn prefix(self) -> &'e Arc<str> {
        &self.state.place.prefix
    }

    pub fn is_installed(self) -> bool {
        self.state.place.is_installed
    }

    /// The call that made this instance, and the frame of its arguments.
    pub fn caller(self) -> Option<(&'e Call, Frame<'e>)> {
        let caller = self.state.place.caller?;
        let parent = self.evaluation.instance(caller.instance);
        let repetition = parent.call_repetitions(caller.call).get(caller.repetition)?;
        Some((
            &parent.module().calls[caller.call],
            parent.frame(Symbol::Call(caller.call)).repeating(repetition),
        ))
    }

    /// This instance, the one that calls it, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Instance<'e>> {
        iter::successors(Some(self), |it| {
            Some(it.evaluation.instance(it.state.place.caller?.instance))
        })
    }

    /// The frame in which the parts of `owner` are evaluated, before any count or for_each.
    pub fn frame(self, owner: Symbol) -> Frame<'e> {
        Frame { instance: self, owner, repetition: None, rule: None }
    }

    /// One frame for each instance of `owner`.
    pub fn frames(self, owner: Symbol) -> impl Iterator<Item = Frame<'e>> {
        let repetitions: Option<&[Repetition]> = match owner {
            Symbol::Resource(index) => Some(self.resource_repetitions(index)),
            Symbol::Call(index) => Some(self.call_repetitions(index)),
            _ => None,
        };
        let frame = self.frame(owner);
        let repeated =
            repetitions.into_iter().flatten().map(move |repetition| frame.repeating(repetition));
        repeated.chain(repetitions.is_none().then_some(frame))
    }

    pub fn node(self, symbol: Symbol) -> Node {
        Node { instance: self.id, symbol }
    }

    pub fn local(self, index: usize) -> Value {
        self.value(&self.state.locals[index], || {
            self.frame(Symbol::Local(index)).compute(&self.module().locals[index])
        })
    }

    /// Computes even what no rule reads, since an error there fails the plan too. The arguments
    /// of a provider's resource are left to the provider, except in a test.
    pub(super) fn evaluate_all(self) {
        let module = self.module();
        (0..module.variables.len()).for_each(|index| _ = self.variable(index));
        (0..module.locals.len()).for_each(|index| _ = self.local(index));
        let is_test = self.evaluation.scenario.run().is_some();
        for (index, resource) in module.resources.values().enumerate() {
            self.resource_repetitions(index);
            if is_test || resource.address.kind == "terraform_data" {
                self.resource(index);
            }
        }
        (0..module.outputs.len()).for_each(|index| _ = self.output(index));
    }

    pub(super) fn value(self, slot: &Slot<Value>, compute: impl FnOnce() -> Value) -> Value {
        self.evaluation
            .fill(slot, compute)
            .cloned()
            .unwrap_or_else(|reason| Value::unknown(Type::Dynamic, reason))
    }

    /// Notes a fault of `symbol`, unless this instance may not exist.
    pub(super) fn report(self, symbol: Symbol, problem: Problem) {
        if self.state.place.doubt.is_none() {
            self.evaluation.faults.borrow_mut().push(Fault { node: self.node(symbol), problem });
        }
    }
}
