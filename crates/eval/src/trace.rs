//! Evaluating while keeping every intermediate result, to explain the outcome.

use itertools::Itertools;
use tfcond_syntax::{Expr, ExprKind, For};
use tfcond_value::Value;

use crate::budget::Budget;
use crate::evaluator::Evaluator;
use crate::{Error, Scope};

/// Whatever came out of a marked collection has its marks here, so that it stays withheld.
#[derive(Debug)]
pub struct Trace<'e> {
    pub expr: &'e Expr,
    pub result: Result<Value, Error>,
    /// The direct sub-expressions that were evaluated, in source order, even where their errors
    /// were dropped. A `for` has only its collection here, and a reference lacks its free name.
    pub children: Vec<Trace<'e>>,
    /// The rounds of a `for`. Those after the first 200,000 traces are not kept.
    pub iterations: Vec<Iteration<'e>>,
}

#[derive(Debug)]
pub struct Iteration<'e> {
    pub key: Value,
    pub value: Value,
    pub filter: Option<Trace<'e>>,
    pub key_result: Option<Trace<'e>>,
    pub result: Option<Trace<'e>>,
}

const MAX_TRACES: usize = 200_000;

/// Has the same result as [`evaluate`](crate::evaluate).
pub fn trace<'e>(expr: &'e Expr, scope: &dyn Scope) -> Trace<'e> {
    let budget = Budget::default();
    let mut evaluator = Evaluator::new(Some(scope), &budget);
    evaluator.recorder = Some(Recorder::default());
    let result = evaluator.run(|it| it.compute(expr));
    evaluator.recorder.unwrap_or_default().frame.into_trace(expr, result)
}

#[derive(Default)]
pub(crate) struct Recorder<'e> {
    /// What has been recorded inside the expression being evaluated.
    frame: Frame<'e>,
    count: usize,
}

#[derive(Default)]
struct Frame<'e> {
    children: Vec<Trace<'e>>,
    iterations: Vec<Iteration<'e>>,
}

impl<'e> Frame<'e> {
    fn into_trace(self, expr: &'e Expr, result: Result<Value, Error>) -> Trace<'e> {
        let Frame { mut children, iterations } = self;
        if matches!(expr.kind, ExprKind::Traversal { .. }) {
            // A splat evaluates the indexes after it once for each element.
            children = children.into_iter().unique_by(|it| std::ptr::from_ref(it.expr)).collect();
        }
        Trace { expr, result, children, iterations }
    }
}

impl<'e> Evaluator<'e, '_> {
    #[cold]
    pub(crate) fn compute_and_record(&mut self, expr: &'e Expr) -> Result<Value, Error> {
        let (result, frame) = self.in_new_frame(|it| it.compute(expr));
        let marks = self.enclosing_marks;
        let shown =
            result.clone().map(|it| it.with_marks(marks)).map_err(|it| it.withheld_if(marks));
        if let Some(recorder) = &mut self.recorder {
            recorder.count += 1;
            recorder.frame.children.push(frame.into_trace(expr, shown));
        }
        result
    }

    /// Runs one round of a `for`.
    pub(crate) fn record_iteration(
        &mut self,
        it: &'e For,
        key: &Value,
        value: &Value,
        round: impl FnOnce(&mut Self),
    ) {
        match &self.recorder {
            None => return round(self),
            Some(recorder) if recorder.count >= MAX_TRACES => return self.unrecorded(round),
            Some(_) => {}
        }
        let ((), mut frame) = self.in_new_frame(round);
        let mut take = |expr: &Expr| {
            frame.children.extract_if(.., |child| std::ptr::eq(child.expr, expr)).next()
        };
        let iteration = Iteration {
            key: key.clone().with_marks(self.enclosing_marks),
            value: value.clone().with_marks(self.enclosing_marks),
            filter: it.filter.as_ref().and_then(&mut take),
            key_result: it.key.as_ref().and_then(&mut take),
            result: take(&it.value),
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.frame.iterations.push(iteration);
        }
    }

    pub(crate) fn unrecorded<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let recorder = self.recorder.take();
        let result = evaluate(self);
        self.recorder = recorder;
        result
    }

    fn in_new_frame<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, Frame<'e>) {
        let outer = self.replace_frame(Frame::default());
        let result = evaluate(self);
        (result, self.replace_frame(outer))
    }

    fn replace_frame(&mut self, frame: Frame<'e>) -> Frame<'e> {
        self.recorder.as_mut().map(|it| std::mem::replace(&mut it.frame, frame)).unwrap_or_default()
    }
}
