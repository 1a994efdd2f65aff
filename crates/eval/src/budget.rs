//! Limits on one evaluation. They are counted, not timed, so results do not depend on the machine.

use std::cell::{Cell, OnceCell};

use tfcond_value::{Reason, Type, Value};

const MAX_STEPS: usize = 10_000_000;
/// In the units of [`Value::size`].
const MAX_SIZE: usize = 4_000_000;
const MAX_DEPTH: usize = 256;
/// Visiting this many parts of a value takes about as long as evaluating one expression.
const PARTS_PER_STEP: usize = 4;
const STEPS_PER_ERROR: usize = 50;

/// Once any limit is reached, the whole evaluation is unknown.
#[derive(Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    exceeded: OnceCell<Reason>,
}

impl Budget {
    pub(crate) fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MAX_STEPS {
            self.stop("evaluating it takes more than the limit of 10 million steps");
        }
    }

    pub(crate) fn spent(&self) -> usize {
        self.steps.get()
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
