//! The results of costly expressions, which the instances of one evaluation share.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfcond_eval::CostlyExpressions;
use tfcond_value::{Fingerprint, Value};

use super::Evaluation;
use super::limits::Usage;
use crate::Reads;

#[derive(Default)]
pub(super) struct SharedResults {
    pub(super) costly: CostlyExpressions,
    /// Most keys come up once, and keeping their results would take as much memory as all the
    /// work. So the first time leaves only a `None`.
    results: RefCell<FxHashMap<Fingerprint, Option<SharedResult>>>,
}

struct SharedResult {
    value: Value,
    /// An instance that takes the value depends on the files behind it.
    reads: Arc<Reads>,
    usage: Usage,
}

impl Evaluation<'_> {
    pub(super) fn shared_result(
        &self,
        key: Fingerprint,
        compute: &mut dyn FnMut() -> Option<Value>,
    ) -> Option<Value> {
        let results = &self.shared.results;
        if let Some(Some(SharedResult { value, reads, usage })) = results.borrow().get(&key) {
            self.reader.depend_on(reads);
            self.count_sizes(usage);
            return Some(value.clone());
        }
        let is_first_time = results.borrow_mut().insert(key, None).is_none();
        if is_first_time {
            return compute();
        }
        let ((value, usage), reads) = self.reader.record(|| self.measure(compute));
        self.reader.depend_on(&reads);
        let result = SharedResult { value: value.clone()?, reads, usage };
        results.borrow_mut().insert(key, Some(result));
        value
    }
}
