//! Keeps the results of an evaluation's work in the memo, for other scenarios and later edits.

use std::sync::Arc;

use tfcond_value::Fingerprint;

use super::Evaluation;
use super::limits::Usage;

/// Stands for some work and all that it takes, apart from the files that it reads.
#[derive(PartialEq, Eq, Hash)]
struct Work(Fingerprint);

impl Evaluation<'_> {
    /// What `compute` gives; or what it gave for the same `work`, if that `fits` and the files are
    /// the same. Either way it takes the same from the limits. A `None` is never kept.
    pub(super) fn recall<T: Clone + Send + Sync + 'static>(
        &self,
        work: Fingerprint,
        fits: impl Fn(&T) -> bool,
        compute: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let fits = |earlier: &Option<Arc<(T, Usage)>>| {
            earlier.as_ref().is_some_and(|it| fits(&it.0) && self.can_afford(&it.1))
        };
        let mut is_fresh = false;
        let kept = self.reader.memoize_if(Work(work), fits, |_| {
            is_fresh = true;
            let (result, usage) = self.measure(compute);
            Some(Arc::new((result?, usage)))
        })?;
        let (result, usage) = &*kept;
        if !is_fresh {
            self.charge(usage);
        }
        Some(result.clone())
    }

    /// The result of `work`, unless something in it has forbidden its reuse.
    pub(super) fn if_reusable<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let forbidden_before = self.reuses_forbidden.get();
        let result = work();
        (self.reuses_forbidden.get() == forbidden_before).then_some(result)
    }

    pub(super) fn forbid_reuse(&self) {
        self.reuses_forbidden.update(|count| count + 1);
    }
}
