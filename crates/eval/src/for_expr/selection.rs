//! Skips the rounds that a filter such as `if s.team == each.key` is sure to refuse.
//!
//! The language has no other way to join two collections, so modules do this in each instance.

use tfcond_syntax::{BinaryOp, Expr, ExprKind, For, StepKind, UnaryOp};
use tfcond_value::{MANY_PARTS, Value};

use crate::access::attribute;
use crate::evaluator::Evaluator;
use crate::{Feature, positions, references};

impl<'e> Evaluator<'e, '_> {
    /// The positions in `collection` that may pass the filter; `None` if any may.
    pub(super) fn selection(&mut self, it: &'e For, collection: &Value) -> Option<Vec<usize>> {
        let filter = it.filter.as_ref()?;
        // Even a round that is refused passes on its marks.
        if collection.values().len() < MANY_PARTS || !collection.deep_marks().is_empty() {
            return None;
        }
        let conditions = self.conjuncts(filter);
        if !conditions.iter().all(|it| gives_bool(it)) || !self.reads_no_marks(it, filter) {
            return None;
        }
        let (key, wanted) = conditions.into_iter().find_map(|condition| as_join(it, condition))?;
        let wanted = self.evaluate_muted(wanted, true).ok()?;

        let (ExprKind::Variable(name), steps) = (&key.split().0.kind, key.split().1) else {
            return None;
        };
        let path: Vec<&str> = steps.iter().map_while(|it| attribute_name(&it.kind)).collect();
        let is_of_value = it.value_name.text == *name;
        positions::matching(collection, &wanted, (is_of_value, &path), |position| {
            let (key, value) = collection.pair_at(position);
            let start = if is_of_value { value } else { key };
            path.iter().try_fold(start, |part, name| attribute(&part, name))
        })
    }

    /// The conditions of which any one, if false, refuses a round and drops the others' errors.
    fn conjuncts(&self, filter: &'e Expr) -> Vec<&'e Expr> {
        match &filter.unwrapped().kind {
            ExprKind::Binary { op: BinaryOp::And, left, right }
                if self.release().has(Feature::ShortCircuit) =>
            {
                [self.conjuncts(left), self.conjuncts(right)].concat()
            }
            _ => vec![filter.unwrapped()],
        }
    }

    fn reads_no_marks(&self, it: &For, filter: &Expr) -> bool {
        let is_marking = |expr: &&Expr| matches!(&expr.kind, ExprKind::Call(call) if call.function_name() == "sensitive");
        let mut outer = references(filter).into_iter().filter(|name| !binds(it, name.root));
        !filter.descendants().iter().any(is_marking)
            && outer.all(|name| {
                self.part_read_by(&name).is_some_and(|(part, _)| part.deep_marks().is_empty())
            })
    }
}

/// For `KEY == WANTED` in either order, where the key is the loop's variable or an attribute in
/// it, and what is wanted is the same in every round.
fn as_join<'e>(it: &For, condition: &'e Expr) -> Option<(&'e Expr, &'e Expr)> {
    let ExprKind::Binary { op: BinaryOp::Equal, left, right } = &condition.kind else {
        return None;
    };
    let is_key = |expr: &Expr| {
        let (source, steps) = expr.split();
        matches!(&source.kind, ExprKind::Variable(name) if binds(it, name))
            && steps.iter().all(|step| attribute_name(&step.kind).is_some())
    };
    let is_constant = |expr: &Expr| references(expr).iter().all(|name| !binds(it, name.root));
    let orders = [(&**left, &**right), (&**right, &**left)];
    orders.into_iter().find(|(key, wanted)| is_key(key) && is_constant(wanted))
}

/// `&&` refuses an operand of another type even where the other side is false.
fn gives_bool(condition: &Expr) -> bool {
    use BinaryOp::*;
    match &condition.kind {
        ExprKind::Binary { op, .. } => {
            !matches!(op, Add | Subtract | Multiply | Divide | Remainder)
        }
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        _ => false,
    }
}

fn binds(it: &For, name: &str) -> bool {
    it.names().any(|bound| bound.text == name)
}

fn attribute_name(step: &StepKind) -> Option<&str> {
    if let StepKind::Attribute(name) = step { Some(name) } else { None }
}
