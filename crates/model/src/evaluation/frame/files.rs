//! What is made from files is kept until one of them changes. Every scenario, the validation pass
//! and each hover would otherwise list and read them all again.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::{Error, evaluate, find_function, fingerprint};
use tfcond_syntax::{Attribute, Expr};
use tfcond_value::{Fingerprint, Value};

use crate::evaluation::limits::Usage;
use crate::{FileAccess, Frame, Located};

/// Stands for an expression, the values that it names, and the folders that it reads from.
#[derive(PartialEq, Eq, Hash)]
struct Reading(Fingerprint);

impl Frame<'_> {
    pub(super) fn evaluate_or_recall(self, attribute: &Located<Attribute>) -> Result<Value, Error> {
        let (evaluation, expr) = (self.instance.evaluation, &attribute.value);
        let Some(key) = self.reading(attribute) else { return evaluate(expr, &self) };
        let fits = |earlier: &Option<Arc<(Value, Usage)>>| {
            earlier.as_ref().is_some_and(|it| evaluation.can_afford(&it.1))
        };
        let mut fresh = None;
        let kept = evaluation.reader.memoize_if(key, fits, |_| {
            let (result, usage) = evaluation.measure(|| evaluate(expr, &self));
            let value = fresh.insert(result).as_ref().ok()?;
            let is_cut_short = value.first_unknown().is_some_and(|it| it.reason.is_limit());
            if is_cut_short { None } else { Some(Arc::new((value.clone(), usage))) }
        });
        fresh.unwrap_or_else(|| {
            let (value, usage) = &*kept.expect("nothing else fits");
            evaluation.charge(usage);
            Ok(value.clone())
        })
    }

    /// `None` unless `attribute` reads files, and they are where it says.
    fn reading(self, attribute: &Located<Attribute>) -> Option<Reading> {
        let (evaluation, root) = (self.instance.evaluation, self.instance.evaluation.root);
        if !attribute.site.file.reads_files()
            || !reads_file(&attribute.value)
            || root.working_folder.is_some()
        {
            return None;
        }
        let of_expression = fingerprint(&attribute.value, &self)?;
        let folders = [&root.module.dir, &root.boundary, &self.instance.module().dir];
        let folders = folders.map(|it| it.as_os_str());
        let providers = Fingerprint::of_all(self.instance.module().providers.iter().sorted());
        Some(Reading(Fingerprint::of((
            of_expression,
            folders,
            providers,
            root.release,
            evaluation.may_files_be_made(),
        ))))
    }
}

pub(super) fn reads_file(expr: &Expr) -> bool {
    let mut reads = false;
    expr.for_each_call(&mut |call| {
        reads |= find_function(&call.name.text).is_some_and(|it| it.reads_files);
    });
    reads
}
