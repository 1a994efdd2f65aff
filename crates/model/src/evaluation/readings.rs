//! What is made from files is kept until one of them changes. Every scenario, the validation pass
//! and each hover would otherwise list and read them all again.
//!
//! A whole attribute is kept, and so is each call in it, for when one of many files is edited.

use tfcond_eval::{Error, evaluate, find_function, fingerprint};
use tfcond_syntax::{Attribute, Expr};
use tfcond_value::{Fingerprint, Value};

use super::{Evaluation, Frame};
use crate::{FileAccess, Located};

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
        let key = Fingerprint::of((work, folders, root.release, self.may_files_be_made()));
        self.recall(key, |_| true, compute)
    }
}

impl Frame<'_> {
    pub(super) fn evaluate_or_recall(self, attribute: &Located<Attribute>) -> Result<Value, Error> {
        let expr = &attribute.value;
        if !attribute.site.file.reads_files() || !reads_file(expr) {
            return evaluate(expr, &self);
        }
        let Some(of_expression) = fingerprint(expr, &self) else { return evaluate(expr, &self) };
        let mut fresh = None;
        let kept = self.instance.evaluation.reading(of_expression, || {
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
