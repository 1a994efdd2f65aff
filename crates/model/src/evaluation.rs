//! One scenario, evaluated lazily: a value is computed when first read, and then kept.

mod call;
mod dependencies;
mod dropped;
mod expansion;
mod frame;
mod host;
mod input;
mod instance;
mod judge;
mod limits;
mod memo;
mod output;
mod recorder;
mod resource;
mod search;
mod source;
mod verdict;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::{FrozenMap, FrozenVec};
use itertools::Itertools;
use tfcond_eval::Allowance;
use tfcond_value::Reason;

pub use self::dependencies::Node;
pub use self::expansion::{InstanceKey, Repetition};
pub use self::frame::Frame;
use self::host::Document;
pub use self::input::Supply;
pub use self::instance::Instance;
use self::instance::InstanceState;
use self::limits::Limits;
pub use self::memo::Memo;
pub use self::verdict::{Outcome, Status, Verdict};
use crate::{Module, Problem, Reader, Root, Scenario, Stage, Symbol};

/// The stack that a thread needs to evaluate any input within the limits.
pub const STACK_BYTES: usize = 64 << 20;

/// How long a chain of references may be.
const MAX_REFERENCE_DEPTH: usize = 500;

pub struct Evaluation<'a> {
    pub reader: &'a Reader<'a>,
    pub root: &'a Root,
    pub scenario: &'a Scenario,
    pub allowance: Allowance,
    instances: FrozenVec<Box<InstanceState>>,
    documents: FrozenMap<PathBuf, Box<Document>>,
    faults: RefCell<Vec<Fault>>,
    limits: Limits,
    is_any_workspace: bool,
    depth: Cell<usize>,
}

/// A problem that arose from this scenario's values.
#[derive(Clone)]
pub struct Fault {
    /// What was being evaluated.
    pub node: Node,
    pub problem: Problem,
}

impl<'a> Evaluation<'a> {
    pub fn new(reader: &'a Reader<'a>, root: &'a Root, scenario: &'a Scenario) -> Evaluation<'a> {
        let instances = FrozenVec::new();
        instances.push(Box::new(InstanceState::root(scenario, &root.module.dir)));
        let (documents, faults, limits, depth) = Default::default();
        let evaluation = Evaluation {
            reader,
            root,
            scenario,
            allowance: Allowance::new(limits::base(reader)),
            instances,
            documents,
            faults,
            limits,
            is_any_workspace: false,
            depth,
        };
        evaluation.count_inputs();
        evaluation
    }

    pub fn root_instance(&self) -> Instance<'_> {
        self.instance(0)
    }

    pub fn instance(&self, id: usize) -> Instance<'_> {
        Instance { evaluation: self, id, state: &self.instances[id] }
    }

    /// Every module instance, each before those that it calls.
    pub fn instances(&self) -> impl Iterator<Item = Instance<'_>> {
        let mut pending = vec![self.root_instance()];
        std::iter::from_fn(move || {
            let instance = pending.pop()?;
            let calls = 0..instance.module().calls.len();
            pending.extend(calls.flat_map(|call| instance.children(call)).rev());
            Some(instance)
        })
    }

    /// Judges every rule, and finds the faults in all else that Terraform would evaluate.
    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        let instances: Vec<Instance> = self.instances().collect();
        let mut verdicts = Vec::new();
        for instance in &instances {
            verdicts.extend(instance.rules().flat_map(|rule| instance.verdicts(rule)));
        }
        // Last, so that the rules are judged even if the rest runs into a limit.
        instances.into_iter().for_each(Instance::evaluate_all);
        if self.is_validation() {
            self.report_cycles_through_calls();
        }
        verdicts
    }

    fn report_cycles_through_calls(&self) {
        for instance in self.instances().unique_by(|instance| &instance.module().dir) {
            let callee = |call| Some(&**instance.children(call).next()?.module());
            for problem in instance.module().cycles_through_calls(callee) {
                instance.report(Symbol::Console, problem);
            }
        }
    }

    /// The same scenario, with nothing known of the workspace's name.
    pub fn in_any_workspace(&self) -> Evaluation<'a> {
        Evaluation {
            is_any_workspace: true,
            ..Evaluation::new(self.reader, self.root, self.scenario)
        }
    }

    /// Whether this is a plain plan with no state, so that every resource is yet to be created.
    pub(crate) fn starts_from_nothing(&self) -> bool {
        matches!(self.scenario.stage, Stage::Plan) && !self.root.may_have_state
    }

    /// The module in `dir`, as the root's dialect loads it.
    pub(crate) fn module(&self, dir: &Path) -> Arc<Module> {
        let module = self.reader.module(dir, self.root.release.dialect);
        self.count_module(&module);
        module
    }

    /// The faults found so far.
    pub fn faults(&self) -> Vec<Fault> {
        self.faults.borrow().clone()
    }

    pub fn is_validation(&self) -> bool {
        matches!(self.scenario.stage, Stage::Validate)
    }

    /// What `slot` holds, computing it first if need be; or why it cannot be had.
    fn fill<'s, T>(&self, slot: &'s Slot<T>, compute: impl FnOnce() -> T) -> Result<&'s T, Reason> {
        if let Some(value) = slot.value.get() {
            return Ok(value);
        }
        if self.depth.get() >= MAX_REFERENCE_DEPTH {
            return Err(Reason::limit(format!(
                "it ends a chain of more than {MAX_REFERENCE_DEPTH} references"
            )));
        }
        if slot.is_started.replace(true) {
            return Err(Reason::new("it is part of a cycle"));
        }
        self.depth.update(|depth| depth + 1);
        let value = compute();
        self.depth.update(|depth| depth - 1);
        Ok(slot.value.get_or_init(|| value))
    }
}

/// The place of something that is computed at most once.
struct Slot<T> {
    value: OnceCell<T>,
    is_started: Cell<bool>,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Slot { value: OnceCell::new(), is_started: Cell::new(false) }
    }
}
