//! Takes the rounds of a long `for` that an edit has left alone from the host.

use itertools::Itertools;
use tfcond_syntax::{Expr, ExprKind, For, Step, TextRange};
use tfcond_value::{Exact, Fingerprint, MANY_PARTS, Marks, Value};

use super::Collected;
use crate::evaluator::Evaluator;
use crate::sections::{Section, sections};
use crate::{Error, NestedScope, Scope};

impl<'e> Evaluator<'e, '_> {
    /// The result over `collection`; `None` if it takes all the rounds in one go.
    pub(super) fn kept_rounds(&mut self, it: &'e For, collection: &Value) -> Option<Value> {
        let scope = self.scope?;
        let is_outermost = self.bindings.is_empty() && self.enclosing_marks.is_empty();
        if collection.values().len() < MANY_PARTS
            || !collection.marks().is_empty()
            || !is_outermost
            || it.groups
            || !builds_values(it)
            || !scope.keeps_sections_of(it)
        {
            return None;
        }
        let steps = self.budget.steps();
        let result = self.joined_sections(it, collection, scope);
        if result.is_none() {
            self.budget.go_back_to(steps);
        }
        result
    }

    fn joined_sections(
        &mut self,
        it: &'e For,
        collection: &Value,
        outer: &dyn Scope,
    ) -> Option<Value> {
        let rounds = collection.pairs()?.map(|(key, value)| Round { outer, it, key, value });
        let rounds = rounds.collect_vec();
        let names = it.names().map(|name| name.text.as_str()).collect_vec();
        let items = rounds.iter().map(|round| (round.bound(), round.clone()));
        let sections = sections(&it.body().collect_vec(), &names, outer, items)?;
        let results: Vec<Value> = (sections.iter())
            .map(|section| self.section(it, collection, section))
            .collect::<Option<_>>()?;

        let joined = match it.key {
            None => Value::tuple(results.iter().flat_map(Value::values).cloned()),
            Some(_) => Value::object(
                results.iter().filter_map(Value::as_entries).flat_map(|it| it.iter().cloned()),
            ),
        };
        let count: usize = results.iter().map(|it| it.values().len()).sum();
        let repeats_a_key = joined.values().len() < count;
        let marks: Marks = results.iter().map(Value::marks).collect();
        if repeats_a_key { None } else { Some(joined.with_marks(marks)) }
    }

    /// What the `for` gives over one section alone; `None` if that is an error or an unknown.
    fn section(&mut self, it: &'e For, collection: &Value, section: &Section) -> Option<Value> {
        let (host, before) = (self.scope?.host(), self.budget.steps());
        let key = Fingerprint::of((section.key, it.key.is_some(), it.filter.is_some()));
        let (value, steps) = host.recall(key, &mut || {
            let mut collected = Collected::default();
            self.rounds(it, section.range.clone().map(|at| collection.pair_at(at)), &mut collected);
            let value = collected.finish(it).ok()?;
            let is_whole =
                value.is_known() && self.undeclared.is_none() && self.budget.exceeded().is_none();
            is_whole.then(|| (value, self.budget.steps() - before))
        })?;
        self.budget.go_back_to(before);
        self.budget.spend(steps);
        Some(value)
    }
}

/// A round that only picks and compares is evaluated about as quickly as its element is hashed.
fn builds_values(it: &For) -> bool {
    let mut parts = it.body().flat_map(Expr::descendants);
    parts.any(|part| {
        matches!(
            part.kind,
            ExprKind::Call(_) | ExprKind::For(_) | ExprKind::Object(_) | ExprKind::Template(_)
        )
    })
}

/// What one round sees.
#[derive(Clone)]
struct Round<'a> {
    outer: &'a dyn Scope,
    it: &'a For,
    key: Value,
    value: &'a Value,
}

impl Round<'_> {
    /// Without a name for the key, an element that has only moved gives the same.
    fn bound(&self) -> (Option<Exact<'_>>, Exact<'_>) {
        (self.it.key_name.as_ref().map(|_| Exact(&self.key)), Exact(self.value))
    }
}

impl NestedScope for Round<'_> {
    fn outer(&self) -> &dyn Scope {
        self.outer
    }

    fn look_up(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        match &self.it.key_name {
            _ if self.it.value_name.text == root => Ok((self.value.clone(), 0)),
            Some(name) if name.text == root => Ok((self.key.clone(), 0)),
            _ => self.outer.resolve(root, steps, range),
        }
    }
}
