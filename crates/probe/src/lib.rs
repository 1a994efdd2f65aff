//! Finds the faults in the rules themselves, with no inputs given. Knows nothing of how, or whether,
//! a diagnostic is shown.
//!
//! Each rule is cut out of its module as a `slice`. `infer` proves what the declared types allow it
//! to, `fuzz` tries inputs on what is left, and `checks` makes diagnostics of both. All of them
//! count steps, not time, so every machine finds the same.

mod checks;
mod context;
mod crash_notes;
mod edited;
mod examples;
mod fact;
mod fixes;
mod fuzz;
mod infer;
mod input_tree;
mod message;
mod parts;
mod pattern_texts;
mod report;
mod required_version;
mod sandbox;
mod slice;
mod test_file;
#[cfg(test)]
mod tests;
mod trials;

use itertools::Itertools;
use tfcond_eval::cached;
use tfcond_model::{Module, Root, Rule, pool};

use crate::context::ModuleContext;
pub use crate::context::tested_for_null;
pub use crate::crash_notes::{eager_message, failed_guard};
pub use crate::report::{RuleReport, diagnostics};
use crate::slice::Slice;
pub use crate::test_file::{MissingRun, TestFile};

/// A report on each of the root module's rules that has a fault. `None` if it is interrupted, but
/// the next call need not start over.
pub fn probe<'r>(
    root: &'r Root,
    is_interrupted: &(dyn Fn() -> bool + Sync),
) -> Option<Vec<(&'r Rule, RuleReport)>> {
    let context = ModuleContext::new(&root.module, root);
    // An editor's keystrokes are answered on the same pool, so one thread is left free for them.
    let threads = (pool::threads() - 1).max(1);
    let rules = &root.module.rules;
    let shares = rules.chunks(rules.len().div_ceil(threads).max(1)).collect_vec();
    let reports = pool::map(&shares, |&share| {
        let mut reports = Vec::new();
        for rule in share {
            if is_interrupted() {
                return None;
            }
            reports.extend(report_on(&context, rule).map(|report| (rule, report)));
        }
        Some(reports)
    });
    let mut reports = reports.into_iter().collect::<Option<Vec<_>>>()?.concat();
    reports.extend(checks::wrappers::check(&context, root, is_interrupted)?);
    Some(reports)
}

/// Inputs that pass and fail `rule`, as the text of a `.tfvars` file. Empty if none are found.
pub fn examples(module: &Module, root: &Root, rule: &Rule) -> String {
    let context = ModuleContext::new(module, root);
    match Slice::new(&context, rule, &[]) {
        Some(slice) if slice.is_self_contained && !slice.variables.is_empty() => {
            cached(("examples", slice.key()), || examples::text(&slice), String::len)
        }
        _ => String::new(),
    }
}

fn report_on(context: &ModuleContext, rule: &Rule) -> Option<RuleReport> {
    let slice = Slice::new(context, rule, &[])?;
    // A report keeps alive the file that its rule was in when it was probed.
    let bytes =
        |report: &Option<RuleReport>| report.as_ref().map_or(0, |it| it.rule.file.text.len());
    let report = cached((slice.key(), checks::key(&slice)), || checks::run(&slice), bytes)?;
    Some(report.moved_to(rule))
}
