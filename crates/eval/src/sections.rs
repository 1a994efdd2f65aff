//! Cuts work that is repeated for many items into sections, which a host can keep from one edit to
//! the next. An edit to one item then costs one section, and a pass of hashing.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::ptr;

use rustc_hash::FxBuildHasher;
use tfcond_syntax::{Expr, ExprKind};
use tfcond_value::{Exact, Fingerprint};

use crate::evaluator::Evaluator;
use crate::expression_budget::ExpressionBudget;
use crate::{Reference, Scope, StepBudget, references, resolve_function};

/// With fewer items, finding out what has changed takes about as long as the work.
pub const FEWEST_ITEMS: usize = 8;
/// A section has about this many bytes of expression to evaluate: the longer that is, the fewer
/// items. More sections make each cheaper to do again, and all of them dearer to look up.
const BYTES_PER_SECTION: usize = 2048;
const FEWEST_SECTIONS: usize = 16;

pub struct Section {
    /// The positions of its items.
    pub range: Range<usize>,
    /// Stands for the expressions, and for all the values that they take in these items.
    pub key: Fingerprint,
}

/// The sections in which to evaluate `exprs` for each of `items`; `None` if what they take cannot
/// be told.
///
/// An item is what `item_names` mean in it, with its scope. All other names are those of `outer`.
pub fn sections<'e>(
    exprs: &[&'e Expr],
    item_names: &[&'e str],
    outer: &dyn Scope,
    items: impl ExactSizeIterator<Item = (impl Hash, impl Scope)>,
) -> Option<Vec<Section>> {
    let mut inputs = Inputs { item_names, ..Inputs::default() };
    exprs.iter().for_each(|expr| inputs.collect(expr));

    // The real work may never come to a costly part. So the keys have steps of their own, and no
    // more than the expressions would take if they had nothing costly in them.
    let bytes: usize = exprs.iter().map(|expr| usize::from(expr.range.len())).sum();
    let steps = StepBudget::new(items.len().saturating_mul(bytes));
    ExpressionBudget::within(Some(&steps), |budget| {
        let evaluator = Evaluator::new(Some(outer), budget);
        let starts: Vec<_> =
            inputs.starts.iter().map(|it| evaluator.part_read_by(it)).collect::<Option<_>>()?;
        let common = Fingerprint::of((
            (exprs, item_names, functions_in(exprs, outer)),
            Fingerprint::of_all(starts.iter().map(|(part, steps)| (Exact(part), steps))),
            results(&inputs.common, outer, budget)?,
        ));
        let items = items.map(|(item, scope)| match inputs.lookups.as_slice() {
            [] => Some(Fingerprint::of(item)),
            lookups => Some(Fingerprint::of((item, results(lookups, &scope, budget)?))),
        });
        let items: Vec<_> = items.collect::<Option<_>>()?;
        let length = (BYTES_PER_SECTION / bytes.max(1)).min(items.len() / FEWEST_SECTIONS);
        Some(cut(common, &items, length.next_power_of_two() as u64))
    })
}

/// The items themselves pick the cuts, so that a change to one moves no other.
fn cut(common: Fingerprint, items: &[Fingerprint], usual_length: u64) -> Vec<Section> {
    let is_last = |item: &Fingerprint| FxBuildHasher.hash_one(item).is_multiple_of(usual_length);
    let mut start = 0;
    let section = |items: &[Fingerprint]| {
        let range = start..start + items.len();
        start = range.end;
        Section { range, key: Fingerprint::of((common, items)) }
    };
    items.split_inclusive(is_last).map(section).collect()
}

/// What expressions take from outside the item. The narrower that is, the fewer edits change it.
#[derive(Default)]
struct Inputs<'e, 'n> {
    item_names: &'n [&'e str],
    /// The largest parts that are the same for all items, such as `keys(local.users)`.
    common: Vec<&'e Expr>,
    /// Parts that pick something for the item, such as `module.net[each.key].id`.
    lookups: Vec<&'e Expr>,
    /// References that go on by a name of an inner `for`, so that only their start is known.
    starts: Vec<Reference<'e>>,
    /// The names that the `for` expressions around the current part bind.
    inner_names: Vec<&'e str>,
}

impl<'e> Inputs<'e, '_> {
    fn collect(&mut self, expr: &'e Expr) {
        let read = references(expr);
        if !read.iter().any(|it| self.is_outer(it.root)) {
            return;
        }
        if read.iter().all(|it| self.is_outer(it.root)) {
            return self.common.push(expr);
        }
        let reads_inner_name = read.iter().any(|it| self.inner_names.contains(&it.root));
        if is_lookup(expr) && !reads_inner_name {
            return self.lookups.push(expr);
        }
        let (source, steps) = expr.split();
        match (&expr.kind, &source.kind) {
            (_, ExprKind::Variable(root)) => {
                if self.is_outer(root) {
                    self.starts.push(Reference { root, steps, expr });
                }
                expr.for_each_child_except(source, |child| self.collect(child));
            }
            (ExprKind::For(it), _) => {
                self.collect(&it.collection);
                let outer_count = self.inner_names.len();
                self.inner_names.extend(it.names().map(|name| name.text.as_str()));
                expr.for_each_child_except(&it.collection, |child| self.collect(child));
                self.inner_names.truncate(outer_count);
            }
            _ => expr.for_each_child(&mut |child| self.collect(child)),
        }
    }

    fn is_outer(&self, name: &str) -> bool {
        !self.item_names.contains(&name) && !self.inner_names.contains(&name)
    }
}

fn is_lookup(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) if call.function_name() == "lookup" => {
            call.arguments.first().is_some_and(Expr::is_reference)
        }
        _ => expr.is_reference(),
    }
}

/// Stands for what each of `parts` gives. Of an error that is caught, only the stand-in matters.
fn results(parts: &[&Expr], scope: &dyn Scope, budget: &ExpressionBudget) -> Option<Fingerprint> {
    let mut evaluator = Evaluator::sharing(scope, budget);
    let results: Vec<_> = parts.iter().map(|part| evaluator.evaluate_muted(part, true)).collect();
    if evaluator.undeclared.is_some() || budget.exceeded().is_some() {
        return None;
    }
    Some(Fingerprint::of_all(results.into_iter().map(|result| match result {
        Ok(value) => (true, Fingerprint::of(Exact(&value))),
        Err(error) => (false, Fingerprint::of(Exact(&error.stand_in()))),
    })))
}

/// Stands for the function that each call means. That of a provider depends on the module.
pub(crate) fn functions_in(exprs: &[&Expr], scope: &dyn Scope) -> Fingerprint {
    let mut functions = Vec::new();
    for expr in exprs {
        expr.for_each_call(&mut |call| {
            let function = resolve_function(&call.name, scope).ok();
            functions.push(function.map(|known| known.map(|it| ptr::from_ref(it).addr())));
        });
    }
    Fingerprint::of(functions)
}
