//! Results kept from one keystroke to the next.
//!
//! An entry holds an expression, all that it asked of its scope, and what it gave. It is reused only
//! if the scope still gives the same answers, so nothing has to be invalidated, and an entry that is
//! found under the wrong key does no harm.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tfcond_eval::{Error, Scope, evaluate};
use tfcond_syntax::{Attribute, Block};
use tfcond_value::Value;

use super::recorder::Recording;
use super::{Frame, Outcome};
use crate::Rule;

/// Serves one root module.
#[derive(Default)]
pub struct Memo {
    values: Entries<Attribute, Recording, Result<Value, Error>>,
    outcomes: Entries<Block, Recording, Outcome>,
    /// By the `type` attribute, and the value given.
    conversions: Entries<Attribute, Value, Option<Value>>,
}

struct Entries<Syntax, Input, Output>(Mutex<FxHashMap<EntryKey, Shared<Syntax, Input, Output>>>);

/// The address of the syntax, and a hash of the scenario and the instance.
type EntryKey = (usize, u64);

/// Checking an entry evaluates what it read, so it must be possible without holding the lock.
type Shared<Syntax, Input, Output> = Arc<Entry<Syntax, Input, Output>>;

struct Entry<Syntax, Input, Output> {
    /// Keeps the address from being given to other syntax.
    _syntax: Arc<Syntax>,
    input: Input,
    output: Output,
    is_used: AtomicBool,
}

impl Memo {
    /// Drops the entries that were not used since this was last called.
    pub fn sweep(&self) {
        self.values.sweep();
        self.outcomes.sweep();
        self.conversions.sweep();
    }
}

impl<'e> Frame<'e> {
    pub(super) fn evaluate(self, attribute: &Arc<Attribute>) -> Result<Value, Error> {
        self.recall(self.memo().map(|memo| &memo.values), attribute, |scope| {
            evaluate(&attribute.value, scope)
        })
    }

    pub(super) fn judge(self, rule: &Rule) -> Outcome {
        // A refusal depends on the rest of the module, which no scope is asked about.
        let outcomes = self.memo().filter(|_| rule.refusal.is_none()).map(|memo| &memo.outcomes);
        self.recall(outcomes, &rule.block.node, |scope| rule.judge(scope))
    }

    /// Giving the very same value as last time also makes it quick to check what reads it.
    pub(super) fn convert(
        self,
        ty: &Arc<Attribute>,
        given: &Value,
        convert: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        let Some(memo) = self.memo().filter(|_| given.values().len() > 0) else { return convert() };
        let holds = |earlier: &Value| earlier.is_interchangeable_with(given);
        memo.conversions.get_or_compute(ty, self, holds, || (given.clone(), convert()))
    }

    fn memo(self) -> Option<&'e Memo> {
        self.instance.evaluation.reader.memo
    }

    fn recall<Syntax, Output: Clone>(
        self,
        entries: Option<&Entries<Syntax, Recording, Output>>,
        syntax: &Arc<Syntax>,
        compute: impl FnOnce(&dyn Scope) -> Output,
    ) -> Output {
        let Some(entries) = entries else { return compute(&self) };
        entries.get_or_compute(
            syntax,
            self,
            |earlier| earlier.holds(self),
            || Recording::of(self, compute),
        )
    }
}

impl<Syntax, Input, Output: Clone> Entries<Syntax, Input, Output> {
    fn get_or_compute(
        &self,
        syntax: &Arc<Syntax>,
        frame: Frame,
        holds: impl FnOnce(&Input) -> bool,
        compute: impl FnOnce() -> (Input, Output),
    ) -> Output {
        let evaluation = frame.instance.evaluation;
        let place = (
            &evaluation.scenario.name,
            evaluation.is_validation(),
            evaluation.is_any_workspace,
            frame.instance.prefix(),
            frame.key(),
        );
        let key = (Arc::as_ptr(syntax).addr(), FxBuildHasher.hash_one(place));

        let found = self.0.lock().get(&key).cloned();
        if let Some(entry) = found.filter(|entry| holds(&entry.input)) {
            entry.is_used.store(true, Ordering::Relaxed);
            return entry.output.clone();
        }
        let (input, output) = compute();
        if evaluation.allowance.is_spent() {
            return output;
        }
        let entry = Entry {
            _syntax: syntax.clone(),
            input,
            output: output.clone(),
            is_used: AtomicBool::new(true),
        };
        self.0.lock().insert(key, Arc::new(entry));
        output
    }

    fn sweep(&self) {
        self.0.lock().retain(|_, entry| entry.is_used.swap(false, Ordering::Relaxed));
    }
}

impl<Syntax, Input, Output> Default for Entries<Syntax, Input, Output> {
    fn default() -> Self {
        Entries(Mutex::default())
    }
}
