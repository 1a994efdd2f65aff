//! What is made from files is kept until one of them changes. Every scenario, the validation pass
//! and each hover would otherwise list and read them all again.
//!
//! A whole attribute is kept, and so is each call in it, for when one of many files is edited.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::{Error, evaluate, find_function, fingerprint};
use tfcond_syntax::{Attribute, Expr};
use tfcond_value::{Fingerprint, Value};

use super::limits::Usage;
use super::{Evaluation, Frame};
use crate::{FileAccess, Located};

/// Stands for some work, all the values that it takes, and the folders that it reads from.
#[derive(PartialEq, Eq, Hash)]
struct Reading(Fingerprint);

impl Evaluation<'_> {
    /// What `compute` gives, or gave for the same `work` if the files are the same. A `None` is
    /// never kept.
    pub(super) fn reading<T: Clone + Send + Sync + 'static>(
        &self,
        work: Fingerprint,
        compute: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let root = self.root;
        // A wrapper's folder has files that are nowhere on disk.
        if root.working_folder.is_some() {
            return compute();
        }
        let folders = (root.module.dir.as_os_str(), root.boundary.as_os_str());
        let key = Reading(Fingerprint::of((work, folders, root.release, self.may_files_be_made())));
        let fits = |earlier: &Option<Arc<(T, Usage)>>| {
            earlier.as_ref().is_some_and(|it| self.can_afford(&it.1))
        };
        let mut is_fresh = false;
        let kept = self.reader.memoize_if(key, fits, |_| {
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
}

impl Frame<'_> {
    pub(super) fn evaluate_or_recall(self, attribute: &Located<Attribute>) -> Result<Value, Error> {
        let expr = &attribute.value;
        if !attribute.site.file.reads_files() || !reads_file(expr) {
            return evaluate(expr, &self);
        }
        let Some(of_expression) = fingerprint(expr, &self) else { return evaluate(expr, &self) };
        let providers = Fingerprint::of_all(self.instance.module().providers.iter().sorted());
        let mut fresh = None;
        let kept =
            self.instance.evaluation.reading(Fingerprint::of((of_expression, providers)), || {
                let value = fresh.insert(evaluate(expr, &self)).as_ref().ok()?;
                let is_cut_short = value.first_unknown().is_some_and(|it| it.reason.is_limit());
                if is_cut_short { None } else { Some(value.clone()) }
            });
        fresh.or(kept.map(Ok)).expect("it is kept or computed")
    }
}

pub(super) fn reads_file(expr: &Expr) -> bool {
    let mut reads = false;
    expr.for_each_call(&mut |call| {
        reads |= find_function(&call.name.text).is_some_and(|it| it.reads_files);
    });
    reads
}
