//! What one scenario may spend, and what happens when that is not enough.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::path::Path;
use std::ptr;

use rustc_hash::{FxBuildHasher, FxHashSet};
use tfcond_eval::{Cost, StepBudget};
use tfcond_value::{Cause, Exact, Fingerprint, MANY_PARTS, Reason, Value};

use super::{Evaluation, Node};
use crate::{Caveat, Code, Diagnostic, InputSource, Location, Module, Variable};

const BASE_INSTANCES: usize = 100_000;

/// What is left to a scenario, apart from what its size adds, however many share the steps.
const FEWEST_STEPS: usize = 20_000;

#[derive(Default)]
pub(super) struct Limits {
    /// Each time that a module or a file was used, and those whose size has been added.
    uses: RefCell<Vec<Use>>,
    counted: RefCell<FxHashSet<Use>>,
    instances: Cell<usize>,
    /// The large collections that have been paid for, each with the variable that it was given to.
    converted: RefCell<FxHashSet<Fingerprint>>,
    /// Each limit that was reached, with the position of its fault.
    reported: RefCell<Vec<(Reason, usize)>>,
}

/// The hash of a path, and its size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Code(u64, usize),
    Data(u64, usize),
}

/// What some work did to the limits. Reusing its result does the same, so that the editor and a
/// one-off check reach a limit in the same place.
pub(super) struct Usage {
    cost: Cost,
    instances: usize,
    uses: FxHashSet<Use>,
}

impl Usage {
    pub(super) fn steps(&self) -> usize {
        self.cost.steps()
    }
}

/// The base of steps for scenarios that are evaluated one after another. Each that runs away leaves
/// the next a quarter, so that a runaway module ends soon however many scenarios it has.
#[derive(Clone)]
pub struct SharedSteps(usize);

impl SharedSteps {
    /// What each of `count` scenarios gets when they are evaluated side by side. It is rounded, so
    /// that one more scenario seldom changes it for the others.
    pub fn fair_share(count: usize) -> usize {
        (StepBudget::BASE / count.next_power_of_two()).max(FEWEST_STEPS)
    }

    pub fn left(&self) -> usize {
        self.0
    }

    pub fn note_runaway(&mut self) {
        self.0 = after_runaway(self.0);
    }
}

impl Default for SharedSteps {
    fn default() -> SharedSteps {
        SharedSteps(StepBudget::BASE)
    }
}

fn after_runaway(steps: usize) -> usize {
    (steps / 4).max(FEWEST_STEPS)
}

impl Evaluation<'_> {
    pub fn has_run_away(&self) -> bool {
        self.limits.reported.borrow().iter().any(|(reason, _)| reason.cause == Cause::Runaway)
    }

    /// Adds the root module and the values that it is given.
    pub(super) fn count_inputs(&self) {
        let module = &self.scenario.module;
        self.count_module(module);
        for input in module.variables.keys().filter_map(|name| self.scenario.input(name)) {
            let written = match &input.source {
                InputSource::File(attribute) => attribute.value.range.len().into(),
                _ => 0,
            };
            self.budget.add_data(input.value.size().max(written));
        }
    }

    pub(super) fn count_module(&self, module: &Module) {
        let bytes = module.files.iter().map(|file| file.text.len()).sum();
        self.count(Use::Code(FxBuildHasher.hash_one(&module.dir), bytes));
    }

    pub(super) fn count_data(&self, path: &Path, bytes: usize) {
        self.count(Use::Data(FxBuildHasher.hash_one(path), bytes));
    }

    fn count(&self, used: Use) {
        if self.limits.counted.borrow_mut().insert(used) {
            match used {
                Use::Code(_, bytes) => self.budget.add_code(bytes),
                Use::Data(_, bytes) => self.budget.add_data(bytes),
            }
        }
        self.limits.uses.borrow_mut().push(used);
    }

    /// How many parts converting `value` for `variable` copies. A large collection keeps what it was
    /// converted to, so it counts once however many instances are given it.
    pub(super) fn parts_to_convert(&self, value: &Value, variable: &Variable) -> usize {
        if value.size() < MANY_PARTS {
            return value.size();
        }
        let key = Fingerprint::of((Exact(value), ptr::from_ref(variable).addr()));
        if value.values().len() >= MANY_PARTS && !self.limits.converted.borrow_mut().insert(key) {
            return 1;
        }
        match value.values().len() {
            0 => value.size(),
            _ => 1 + value.values().map(|it| self.parts_to_convert(it, variable)).sum::<usize>(),
        }
    }

    /// Makes room for more instances of resources, modules or dynamic blocks, if there is any.
    pub(super) fn count_instances(&self, more: usize) -> Result<(), Reason> {
        if !self.has_room_for(more) {
            let text = format!(
                "its scenario would have more than {BASE_INSTANCES} instances, plus one for each byte of its data"
            );
            return Err(Reason::new(Cause::Runaway, text));
        }
        self.limits.instances.update(|instances| instances + more);
        Ok(())
    }

    fn has_room_for(&self, instances: usize) -> bool {
        self.limits.instances.get().saturating_add(instances)
            <= BASE_INSTANCES + self.budget.data_bytes()
    }

    pub(super) fn measure<T>(&self, work: impl FnOnce() -> T) -> (T, Usage) {
        let (uses, instances) = (self.limits.uses.borrow().len(), self.limits.instances.get());
        let (result, cost) = self.budget.measure(work);
        let uses = FxHashSet::from_iter(self.limits.uses.borrow()[uses..].iter().copied());
        (result, Usage { cost, instances: self.limits.instances.get() - instances, uses })
    }

    pub(super) fn can_afford(&self, usage: &Usage) -> bool {
        self.budget.covers(usage.cost) && self.has_room_for(usage.instances)
    }

    /// Adds the modules and files that some work used, but not its cost.
    pub(super) fn count_sizes(&self, usage: &Usage) {
        usage.uses.iter().for_each(|&used| self.count(used));
    }

    pub(super) fn charge(&self, usage: &Usage) {
        self.count_sizes(usage);
        self.budget.pay(usage.cost);
        self.limits.instances.update(|instances| instances + usage.instances);
    }

    /// Reports `reason` if it is a limit, which keeps a rule from its verdict.
    pub(super) fn note_limit(
        &self,
        node: Node,
        reason: &Reason,
        location: impl FnOnce() -> Location,
    ) {
        if let Some(position) = self.report_limit(node, reason, location) {
            self.faults.borrow_mut()[position].diagnostic.caveats.clear();
        }
    }

    /// Reports `reason` if it is a limit, where that first shows, as one that has so far only made a
    /// value unknown. Returns the position of its fault.
    pub(super) fn report_limit(
        &self,
        node: Node,
        reason: &Reason,
        location: impl FnOnce() -> Location,
    ) -> Option<usize> {
        if !reason.is_limit() {
            return None;
        }
        self.forbid_reuse();
        let mut reported = self.limits.reported.borrow_mut();
        // One runaway passes several limits on its way.
        let is_runaway = reason.cause == Cause::Runaway;
        let is_same =
            |earlier: &Reason| earlier == reason || is_runaway && earlier.cause == Cause::Runaway;
        if let Some(&(_, position)) = reported.iter().find(|(earlier, _)| is_same(earlier)) {
            return Some(position);
        }
        if is_runaway {
            self.budget.cut_to(after_runaway(self.base_steps) + self.budget.data_bytes());
        }
        let position = self.faults.borrow().len();
        reported.push((reason.clone(), position));
        let limit = Diagnostic::new(Code::LimitExceeded, location(), "A limit was reached")
            .with_detail(format!("This is unknown, because {reason}."));
        self.add_fault(node, limit.with_caveat(Caveat::CostsNoVerdict));
        Some(position)
    }
}
