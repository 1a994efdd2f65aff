//! Limits on one evaluation. They are counted, not timed, so results do not depend on the machine.

use std::cell::{Cell, OnceCell};

use tfcond_value::{Reason, Type, Value};

use crate::Allowance;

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
pub(crate) struct Level(());

impl Drop for Level {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}

/// Once any limit is reached, the whole evaluation is unknown.
pub(crate) struct Budget {
    steps: Cell<usize>,
    most_steps: usize,
    exceeded: OnceCell<Reason>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { steps: Cell::new(0), most_steps: MAX_STEPS, exceeded: OnceCell::new() }
    }
}

impl Budget {
    /// Does `work` on a budget that comes out of `allowance`, if there is one.
    pub(crate) fn within<T>(allowance: Option<&Allowance>, work: impl FnOnce(&Budget) -> T) -> T {
        let Some(allowance) = allowance else { return work(&Budget::default()) };
        let budget = Budget { most_steps: allowance.left().min(MAX_STEPS), ..Budget::default() };
        budget.spend(STEPS_PER_START);
        let result = work(&budget);
        allowance.spend(budget.steps.get().min(budget.most_steps));
        result
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > self.most_steps {
            match self.most_steps {
                MAX_STEPS => {
                    self.stop("evaluating it takes more than the limit of 10 million steps")
                }
                _ => _ = self.exceeded.get_or_init(Allowance::spent),
            }
        }
    }

    /// Pays for one expression, which counts as under way until the result is dropped.
    pub(crate) fn enter(&self) -> Level {
        self.spend(1);
        NESTING.set(NESTING.get() + 1);
        if NESTING.get() > MAX_NESTING {
            self.stop("it lies deeper than the limit of 4,000 expressions inside one another");
        }
        Level(())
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
        self.exceeded.get_or_init(|| Reason::limit(why));
    }
}
