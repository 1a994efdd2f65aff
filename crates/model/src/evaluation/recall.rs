//! Keeps the results of an evaluation's work in the memo, for other scenarios and later edits.

use std::sync::Arc;

use tfcond_value::Fingerprint;

use super::Evaluation;
use super::limits::Usage;

/// Stands for some work and all that it takes, apart from the files that it reads.
#[derive(PartialEq, Eq, Hash)]
struct Work(Fingerprint);

/// How a result was come by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provenance {
    FromMemo,
    AddedToMemo { steps: usize },
    NotKept,
}

impl Evaluation<'_> {
    /// What `compute` gives, or gave for the same `work` if the files are the same. Either way it
    /// takes the same from the limits. Only a result that `fits` is kept, or taken from the memo.
    pub(super) fn recall<T: Clone + Send + Sync + 'static>(
        &self,
        work: Fingerprint,
        fits: impl Fn(&T) -> bool,
        compute: impl FnOnce() -> T,
    ) -> (T, Provenance) {
        let is_usable = |earlier: &Option<Arc<(T, Usage)>>| {
            earlier.as_ref().is_some_and(|it| fits(&it.0) && self.can_afford(&it.1))
        };
        let mut fresh = None;
        let kept = self.reader.memoize_if(Work(work), is_usable, |_| {
            let forbidden_before = self.reuses_forbidden.get();
            let (result, usage) = self.measure(compute);
            if self.reuses_forbidden.get() != forbidden_before || !fits(&result) {
                fresh = Some((result, Provenance::NotKept));
                return None;
            }
            fresh = Some((result.clone(), Provenance::AddedToMemo { steps: usage.steps() }));
            Some(Arc::new((result, usage)))
        });
        fresh.unwrap_or_else(|| {
            let (result, usage) = &*kept.expect("it is kept or computed");
            self.charge(usage);
            (result.clone(), Provenance::FromMemo)
        })
    }

    /// As `recall`, for the work of some instances.
    pub(super) fn reuse<T: Clone + Send + Sync + 'static>(
        &self,
        work: Fingerprint,
        fits: impl Fn(&T) -> bool,
        compute: impl FnOnce() -> T,
    ) -> (T, Provenance) {
        let (result, provenance) = self.recall(work, fits, compute);
        self.has_reused.update(|it| it || provenance == Provenance::FromMemo);
        (result, provenance)
    }

    /// Keeps all the work that is under way out of the memo.
    pub(super) fn forbid_reuse(&self) {
        self.reuses_forbidden.update(|count| count + 1);
    }

    /// The result of `work` on this evaluation, once it is judged.
    ///
    /// Reused work may cost more steps than it would here, since each evaluation that it comes from
    /// has paid for what its instances share. So only one that reuses nothing may report a runaway.
    pub fn judged<T>(self, work: impl FnOnce(&Evaluation) -> T) -> T {
        self.result();
        let may_have_overpaid = self.has_reused.get() || self.reader.follows_changes();
        if !may_have_overpaid || !self.has_run_away() {
            return work(&self);
        }
        let again = Evaluation { is_from_scratch: true, ..self.sibling(self.scenario) };
        drop(self);
        work(&again)
    }
}
