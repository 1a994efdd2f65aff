//! Limits on one evaluation. They are counted, not timed, so results do not depend on the machine.

use std::cell::{Cell, OnceCell};

use tfcond_value::{Cause, Reason, Type, Value};

use crate::StepBudget;

const MAX_STEPS: usize = 10_000_000;
/// In the units of [`Value::size`].
const MAX_SIZE: usize = 4_000_000;
const MAX_DEPTH: usize = 256;
/// Visiting this many parts of a value takes about as long as evaluating one expression.
const PARTS_PER_STEP: usize = 4;
const STEPS_PER_ERROR: usize = 50;
const STEPS_PER_START: usize = 2;
const MAX_NESTING: usize = 4000;

thread_local! {
    /// How many expressions are under way. A reference starts an evaluation inside another, and they
    /// all take from one stack.
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

/// One expression under way.
pub(crate) struct NestingGuard(());

impl Drop for NestingGuard {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}

/// Once any limit is reached, the whole evaluation is unknown.
#[derive(Default)]
pub(crate) struct ExpressionBudget {
    steps: Cell<usize>,
    shared: Option<StepBudget>,
    /// Below this many steps there is no need to look at the limits.
    surely_allowed: Cell<usize>,
    exceeded: OnceCell<Reason>,
}

impl ExpressionBudget {
    /// Does `work` on a budget that comes out of `shared`, if there is one.
    pub(crate) fn within<T>(
        shared: Option<&StepBudget>,
        work: impl FnOnce(&ExpressionBudget) -> T,
    ) -> T {
        let budget = ExpressionBudget { shared: shared.cloned(), ..ExpressionBudget::default() };
        budget.spend(STEPS_PER_START);
        let result = work(&budget);
        if let Some(shared) = shared {
            shared.spend(budget.steps.get().min(budget.surely_allowed.get()));
        }
        result
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps.get()
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > self.surely_allowed.get() {
            self.check_steps();
        }
    }

    /// Gives back what has been spent since `steps`, for work that is about to be paid for again.
    pub(crate) fn go_back_to(&self, steps: usize) {
        if self.exceeded().is_none() {
            self.steps.set(steps);
        }
    }

    /// The limits grow as the expression reads files.
    fn check_steps(&self) {
        let most = MAX_STEPS + self.shared.as_ref().map_or(0, StepBudget::more_per_expression);
        let left = self.shared.as_ref().map_or(usize::MAX, StepBudget::left);
        self.surely_allowed.set(most.min(left));
        if self.steps.get() > most {
            self.stop("evaluating it takes more than the limit of 10 million steps, plus 200 for each byte of data");
        } else if self.steps.get() > left {
            self.exceeded.get_or_init(StepBudget::spent);
        }
    }

    /// Pays for one expression, which counts as under way until the result is dropped.
    pub(crate) fn enter(&self) -> NestingGuard {
        self.spend(1);
        NESTING.set(NESTING.get() + 1);
        if NESTING.get() > MAX_NESTING {
            self.stop("it is nested deeper than the limit of 4,000 expressions, counted across references");
        }
        NestingGuard(())
    }

    /// Pays for visiting or copying this many parts of values.
    pub(crate) fn spend_on_parts(&self, parts: usize) {
        self.spend(parts / PARTS_PER_STEP);
    }

    /// Pays for putting an error into words, which includes searching these for a similar name.
    pub(crate) fn spend_on_error(&self, names: usize) {
        self.spend(STEPS_PER_ERROR + names);
    }

    /// Call before building a value of this size.
    pub(crate) fn check_size(&self, size: usize) {
        if size > MAX_SIZE {
            self.stop("a value exceeds the limit of 4 million elements or 128 MB of text");
        }
    }

    pub(crate) fn check_text(&self, bytes: usize) {
        self.check_size(bytes / size_of::<Value>());
    }

    pub(crate) fn check_value(&self, value: &Value) {
        self.check_size(value.size());
        if value.depth() > MAX_DEPTH {
            self.stop("a value is nested deeper than the limit of 256 levels");
        }
    }

    pub(crate) fn exceeded(&self) -> Option<&Reason> {
        self.exceeded.get()
    }

    /// The result of everything that is evaluated after a limit was reached.
    pub(crate) fn unknown(&self) -> Option<Value> {
        Some(Value::unknown(Type::Dynamic, self.exceeded()?.clone()))
    }

    #[cold]
    fn stop(&self, why: &str) {
        self.exceeded.get_or_init(|| Reason::new(Cause::Runaway, why));
    }
}
