//! One scenario, evaluated lazily: a value is computed when first read, and then kept.

mod call;
mod cursor;
mod dependencies;
mod dropped;
mod expansion;
mod frame;
mod help;
mod host;
mod input;
mod instance;
mod judge;
mod limits;
mod origin;
mod output;
mod packages;
mod readings;
mod recall;
mod resource;
mod result;
mod rule_cache;
mod search;
mod sections;
mod shared;
mod slot;
mod source;
mod verdict;

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use elsa::FrozenVec;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_eval::StepBudget;
use tfcond_value::{Cause, Fingerprint, Reason};

pub use self::cursor::{Binding, Cursor, Element, Environment, Iteration};
pub use self::dependencies::Node;
pub use self::expansion::Repetition;
pub use self::frame::Frame;
use self::help::Teamwork;
pub use self::input::VariableSource;
pub use self::instance::Instance;
use self::instance::InstanceState;
use self::limits::Limits;
pub use self::limits::SharedSteps;
pub use self::origin::{Lead, Namespace, Origin, Tracer};
pub use self::result::{InstanceResult, SavedVerdict};
use self::shared::SharedResults;
use self::slot::Slot;
pub(crate) use self::verdict::Reach;
pub use self::verdict::{Outcome, Status, Verdict};
use crate::{Diagnostic, Module, Reader, Root, Scenario, Stage, Symbol};

/// How long a chain of references may be.
const MAX_REFERENCE_DEPTH: usize = 500;

pub struct Evaluation<'a> {
    pub reader: &'a Reader<'a>,
    pub root: &'a Root,
    pub scenario: &'a Scenario,
    pub budget: StepBudget,
    /// What the budget has before the size of the input adds to it.
    base_steps: usize,
    limits: Limits,
    shared: SharedResults,
    instances: FrozenVec<Box<InstanceState>>,
    faults: RefCell<Vec<Fault>>,
    /// Set if the results of module instances go through the memo.
    root_fingerprint: Option<Fingerprint>,
    teamwork: Teamwork<'a>,
    has_reused: Cell<bool>,
    /// It keeps no sections of loops, even in an editor.
    is_from_scratch: bool,
    /// Those of the validations in called modules, by each rule's place in memory.
    rule_fingerprints: RefCell<FxHashMap<usize, Option<Fingerprint>>>,
    /// Counts the events that keep the instances under way from being reused.
    reuses_forbidden: Cell<usize>,
    is_cancelled: Option<&'a AtomicBool>,
    is_any_workspace: bool,
    is_text_rewritten: bool,
    /// For each instance and symbol that has been asked about.
    made_from_provider: Cell<FxHashMap<(usize, Symbol), bool>>,
    depth: Cell<usize>,
}

/// A diagnostic that arose while this symbol of this instance was evaluated.
struct Fault {
    instance: usize,
    symbol: Symbol,
    diagnostic: Diagnostic,
}

impl<'a> Evaluation<'a> {
    pub fn new(reader: &'a Reader<'a>, root: &'a Root, scenario: &'a Scenario) -> Evaluation<'a> {
        Evaluation::with_steps(reader, root, scenario, StepBudget::BASE)
    }

    pub fn with_steps(
        reader: &'a Reader<'a>,
        root: &'a Root,
        scenario: &'a Scenario,
        base_steps: usize,
    ) -> Evaluation<'a> {
        let evaluation = Evaluation {
            reader,
            root,
            scenario,
            budget: StepBudget::new(base_steps),
            base_steps,
            limits: Limits::default(),
            shared: SharedResults::default(),
            instances: vec![Box::new(InstanceState::root(reader, scenario, root))].into(),
            faults: RefCell::default(),
            root_fingerprint: None,
            teamwork: Teamwork::Alone,
            has_reused: Cell::new(false),
            is_from_scratch: false,
            rule_fingerprints: RefCell::default(),
            reuses_forbidden: Cell::new(0),
            is_cancelled: None,
            is_any_workspace: false,
            is_text_rewritten: false,
            made_from_provider: Cell::default(),
            depth: Cell::new(0),
        };
        evaluation.count_inputs();
        evaluation
    }

    fn reusing(self, teamwork: Teamwork<'a>) -> Evaluation<'a> {
        let (root, scenario) = (self.root, self.scenario);
        let of_scenario =
            (&scenario.workspace, scenario.basis, scenario.is_default(), &scenario.state);
        let fingerprint = Fingerprint::of((root.fingerprint_for_children(), of_scenario));
        Evaluation { root_fingerprint: Some(fingerprint), teamwork, ..self }
    }

    /// Has it give up once `is_cancelled` is set. What it gives from then on means nothing.
    pub fn until(self, is_cancelled: &'a AtomicBool) -> Evaluation<'a> {
        Evaluation { is_cancelled: Some(is_cancelled), ..self }
    }

    /// An evaluation of another scenario of the same root, with the same limits.
    pub fn sibling<'s>(&self, scenario: &'s Scenario) -> Evaluation<'s>
    where
        'a: 's,
    {
        let sibling = Evaluation::with_steps(self.reader, self.root, scenario, self.base_steps);
        Evaluation { is_cancelled: self.is_cancelled, ..sibling }
    }

    /// The same scenario, with nothing known of the workspace's name.
    pub fn in_any_workspace(&self) -> Evaluation<'a> {
        Evaluation { is_any_workspace: true, ..self.sibling(self.scenario) }
    }

    /// The same scenario, with nothing known of the text that real providers are given.
    pub fn with_rewritten_text(&self) -> Evaluation<'a> {
        Evaluation { is_text_rewritten: true, ..self.sibling(self.scenario) }
    }

    pub fn root_instance(&self) -> Instance<'_> {
        self.instance(0)
    }

    fn instance(&self, id: usize) -> Instance<'_> {
        Instance { evaluation: self, id, state: &self.instances[id] }
    }

    /// Every module instance, each before those that it calls.
    pub fn instances(&self) -> impl Iterator<Item = Instance<'_>> {
        let mut pending = vec![self.root_instance()];
        std::iter::from_fn(move || {
            let instance = pending.pop()?;
            pending.extend(instance.all_children().rev());
            Some(instance)
        })
    }

    /// Every verdict, in a form that outlives this evaluation.
    pub fn result(&self) -> &Arc<InstanceResult> {
        self.root_instance().judge()
    }

    /// Every verdict, apart from those of reused instances, none of which fails.
    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        let mut verdicts = Vec::new();
        self.root_instance().add_fresh_verdicts(&mut verdicts);
        if self.is_validation() {
            self.report_cycles_through_calls();
        }
        verdicts
    }

    /// What has gone wrong so far outside the rules, each with what was being evaluated.
    pub fn faults(&self) -> Vec<(Node<'_>, Diagnostic)> {
        let with_node =
            |it: &Fault| (self.instance(it.instance).node(it.symbol), it.diagnostic.clone());
        self.faults.borrow().iter().map(with_node).collect()
    }

    pub fn is_validation(&self) -> bool {
        matches!(self.scenario.stage, Stage::Validate)
    }

    /// Whether anything shows that its module is a root, and not only called by others.
    pub fn is_planned_alone(&self) -> bool {
        let is_asked_for = self.reader.folders().iter().any(|it| **it == *self.root.dir);
        self.root.is_evident || is_asked_for || self.scenario.run().is_some()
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

    fn report_cycles_through_calls(&self) {
        for instance in self.instances().unique_by(|instance| &instance.module().dir) {
            let callee = |call| Some(&**instance.children(call).next()?.module());
            for problem in instance.module().cycles_through_calls(callee) {
                instance.report(Symbol::Console, problem);
            }
        }
    }

    fn add_fault(&self, Node { instance, symbol }: Node, diagnostic: Diagnostic) {
        // It may mark text of the caller's, which can move while the arguments stay the same.
        self.forbid_reuse();
        self.faults.borrow_mut().push(Fault { instance: instance.id, symbol, diagnostic });
    }

    /// With no steps left, all that remains is unknown at once.
    fn stop_if_cancelled(&self) {
        if self.is_cancelled.is_some_and(|it| it.load(Ordering::Relaxed)) {
            self.budget.cut_to(0);
            self.forbid_reuse();
        }
    }

    /// What `slot` holds, computing it first if need be; or why it cannot be had.
    fn fill<'s, T>(&self, slot: &'s Slot<T>, compute: impl FnOnce() -> T) -> Result<&'s T, Reason> {
        if let Some(value) = slot.value.get() {
            return Ok(value);
        }
        if self.depth.get() >= MAX_REFERENCE_DEPTH {
            return Err(Reason::new(
                Cause::Limit,
                format!("it ends a chain of more than {MAX_REFERENCE_DEPTH} references"),
            ));
        }
        if slot.is_started.replace(true) {
            return Err(Reason::new(Cause::Mistake, "it is part of a cycle"));
        }
        self.stop_if_cancelled();
        self.depth.update(|depth| depth + 1);
        let value = compute();
        self.depth.update(|depth| depth - 1);
        Ok(slot.value.get_or_init(|| value))
    }
}
