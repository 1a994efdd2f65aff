//! One instance of a module, and the values of its locals.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::iter;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_value::{Reason, Type, Value};

use super::call::CallState;
use super::expansion::Expansion;
use super::resource::FirmFailures;
use super::slot::Places;
use super::verdict::{SampleOutcomes, Stops};
use super::{Evaluation, Frame, InstanceResult, Node, Slot};
use crate::paths::relative;
use crate::{
    Diagnostic, Module, ModuleAddress, ModuleCache, ModuleCall, Reader, Root, Scenario, Symbol,
};

#[derive(Clone, Copy)]
pub struct Instance<'e> {
    pub evaluation: &'e Evaluation<'e>,
    /// Its place in the evaluation's store, which depends on the order of evaluation.
    pub(super) id: usize,
    pub(super) state: &'e InstanceState,
}

pub(super) struct InstanceState {
    pub(super) placement: Placement,
    pub(super) variables: Places<Slot<Value>>,
    pub(super) resources: Places<Expansion>,
    pub(super) calls: Places<CallState>,
    locals: Places<Slot<Value>>,
    pub(super) outputs: Places<Slot<Value>>,
    /// Only the root of a test has any.
    pub(super) stops: OnceCell<Stops>,
    /// Only the root has these two, which take another evaluation to find.
    pub(super) sample_outcomes: OnceCell<SampleOutcomes>,
    pub(super) firm_failures: OnceCell<FirmFailures>,
    pub(super) provider_doubts: RefCell<Vec<(Symbol, Reason)>>,
    pub(super) result: OnceCell<Arc<InstanceResult>>,
    /// Its result and outputs come from the memo, so the rest has not been computed.
    pub(super) is_reused: Cell<bool>,
}

/// Where an instance stands in the configuration.
#[derive(Clone)]
pub(super) struct Placement {
    pub(super) module: Arc<Module>,
    pub(super) caller: Option<Caller>,
    pub(super) address: ModuleAddress,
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
    pub(super) fn root(reader: &Reader, scenario: &Scenario, root: &Root) -> InstanceState {
        let module = scenario.module.clone();
        let path = relative(&module.dir, &root.module.dir).into();
        // A test run may name a fetched module.
        let is_installed = root.has_downloaded(&module.dir)
            || *module.dir != *root.dir
                && ModuleCache::package_around(reader, &module.dir).is_some();
        let doubt = scenario.run().and_then(|run| run.doubt.clone());
        InstanceState::new(Placement {
            module,
            caller: None,
            address: ModuleAddress::default(),
            path,
            doubt,
            is_installed,
        })
    }

    pub(super) fn new(placement: Placement) -> InstanceState {
        let module = &placement.module;
        InstanceState {
            variables: Places::new(module.variables.len()),
            resources: Places::new(module.resources.len()),
            calls: Places::new(module.calls.len()),
            locals: Places::new(module.locals.len()),
            outputs: Places::new(module.outputs.len()),
            stops: OnceCell::new(),
            sample_outcomes: OnceCell::new(),
            firm_failures: OnceCell::new(),
            provider_doubts: RefCell::default(),
            result: OnceCell::new(),
            is_reused: Cell::new(false),
            placement,
        }
    }

    pub(super) fn has_computed_nothing(&self) -> bool {
        self.has_computed_only_variables()
            && self.result.get().is_none()
            && !self.variables.touched().any(Slot::is_started)
    }

    pub(super) fn has_computed_only_variables(&self) -> bool {
        !self.locals.touched().chain(self.outputs.touched()).any(Slot::is_started)
            && !self.resources.touched().any(|it| it.repetitions.is_started())
            && !self.calls.touched().any(|it| it.expansion.repetitions.is_started())
    }
}

impl PartialEq for Instance<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Instance<'_> {}

impl Hash for Instance<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl PartialOrd for Instance<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Instance<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.address().cmp(other.address())
    }
}

impl<'e> Instance<'e> {
    pub fn module(self) -> &'e Arc<Module> {
        &self.state.placement.module
    }

    pub fn address(self) -> &'e ModuleAddress {
        &self.state.placement.address
    }

    pub fn is_root(self) -> bool {
        self.address().is_root()
    }

    pub fn is_installed(self) -> bool {
        self.state.placement.is_installed
    }

    /// The call that made this instance, and the frame of its arguments.
    pub fn caller(self) -> Option<(&'e ModuleCall, Frame<'e>)> {
        let caller = self.state.placement.caller?;
        let parent = self.evaluation.instance(caller.instance);
        let owner = Symbol::Call(caller.call);
        let repetition = parent.repetitions(owner).get(caller.repetition)?;
        Some((&parent.module().calls[caller.call], parent.frame(owner).repeating(repetition)))
    }

    /// This instance, the one that calls it, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Instance<'e>> {
        iter::successors(Some(self), |it| {
            Some(it.evaluation.instance(it.state.placement.caller?.instance))
        })
    }

    /// The frame in which the parts of `owner` are evaluated, before any count or for_each.
    pub fn frame(self, owner: Symbol) -> Frame<'e> {
        Frame { instance: self, owner, repetition: None, rule: None }
    }

    /// One frame for each instance of `owner`.
    pub fn frames(self, owner: Symbol) -> impl Iterator<Item = Frame<'e>> {
        let frame = self.frame(owner);
        let repeated = self.repetitions(owner).iter().map(move |it| frame.repeating(it));
        let is_single = !matches!(owner, Symbol::Resource(_) | Symbol::Call(_));
        repeated.chain(is_single.then_some(frame))
    }

    pub fn node(self, symbol: Symbol) -> Node<'e> {
        Node { instance: self, symbol }
    }

    pub fn local(self, index: usize) -> Value {
        self.value(&self.state.locals[index], || {
            self.frame(Symbol::Local(index)).compute(&self.module().locals[index])
        })
    }

    pub(super) fn computed_local(self, index: usize) -> Option<&'e Value> {
        self.state.locals[index].value.get()
    }

    /// Computes even what no rule reads, since an error there fails the plan too. The arguments
    /// of a provider's resource are left to the provider, except in a test.
    pub(super) fn evaluate_all(self) {
        self.report_blocked_moves();
        let module = self.module();
        (0..module.locals.len()).for_each(|index| _ = self.local(index));
        let is_test = self.evaluation.scenario.run().is_some();
        for (index, resource) in module.resources.values().enumerate() {
            self.repetitions(Symbol::Resource(index));
            if is_test {
                self.resource(index);
                self.provision(index);
            } else if resource.address.kind == "terraform_data" {
                self.check_arguments_of(index);
            }
        }
        if is_test && self.is_root() {
            self.check_imports();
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
    pub(super) fn report(self, symbol: Symbol, problem: Diagnostic) {
        if self.state.placement.doubt.is_none() {
            self.evaluation.add_fault(self.node(symbol), problem);
        }
    }
}
