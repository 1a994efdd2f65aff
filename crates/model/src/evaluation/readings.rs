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
    /// As [`Evaluation::recall`], for the work of an expression, which may read files.
    pub(super) fn recall_evaluated<T: Clone + Send + Sync + 'static>(
        &self,
        work: Fingerprint,
        fits: impl Fn(&T) -> bool,
        compute: impl FnOnce() -> T,
    ) -> T {
        let root = self.root;
        // A wrapper's folder has files that are nowhere on disk.
        if root.working_folder.is_some() {
            return compute();
        }
        let folders = (root.module.dir.as_os_str(), root.boundary.as_os_str());
        let key = Fingerprint::of((work, folders, root.release, self.may_files_be_made()));
        self.recall(key, fits, compute).0
    }
}

impl Frame<'_> {
    pub(super) fn evaluate_or_recall(self, attribute: &Located<Attribute>) -> Result<Value, Error> {
        let expr = &attribute.value;
        if !attribute.site.file.reads_files() || !reads_file(expr) {
            return evaluate(expr, &self);
        }
        let Some(of_expression) = fingerprint(expr, &self) else { return evaluate(expr, &self) };
        let is_whole = |value: &Value| value.first_unknown().is_none_or(|it| !it.reason.is_limit());
        let fits = |result: &Result<Value, Error>| result.as_ref().is_ok_and(is_whole);
        self.instance.evaluation.recall_evaluated(of_expression, fits, || evaluate(expr, &self))
    }
}

pub(super) fn reads_file(expr: &Expr) -> bool {
    let mut reads = false;
    expr.for_each_call(&mut |call| {
        reads |= find_function(&call.name.text).is_some_and(|it| it.reads_files);
    });
    reads
}
