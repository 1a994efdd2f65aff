//! Traces a part of a value back to the text that it was written in.

mod call;
mod reference;

use std::collections::VecDeque;

use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Expr, ExprKind, For};
use tfcond_value::{PathStep, Type, Value, convert};

use crate::{Cursor, Located, Location, Node};

/// Ends the search in a cycle of references.
const MAX_HOPS: usize = 1000;

#[derive(Clone)]
pub struct Origin<'e> {
    /// The innermost expression or datum that the part was traced to.
    pub value: Location,
    /// The key or argument name that it stands under.
    pub key: Option<Location>,
    /// It is the part itself, and not something that holds it or computes it.
    pub is_exact: bool,
    /// The outermost variable that it came in through.
    pub variable: Option<Node<'e>>,
}

impl<'e> Origin<'e> {
    pub(crate) fn of(attribute: &Located<Attribute>) -> Origin<'e> {
        Origin {
            value: attribute.value_location(),
            key: Some(attribute.name_location()),
            is_exact: true,
            variable: None,
        }
    }

    /// What to underline: the value if it fits on a line, else its key.
    pub fn mark(&self) -> Location {
        self.key
            .as_ref()
            .filter(|_| self.value.text().trim_end().contains('\n'))
            .unwrap_or(&self.value)
            .clone()
    }
}

/// A search under way: the part at `path` in the value of `cursor` is wanted.
struct Tracer<'e> {
    cursor: Cursor<'e>,
    key: Option<Location>,
    path: VecDeque<PathStep>,
    /// It is the last key of the path that is wanted, rather than the value under it.
    wants_key: bool,
    variable: Option<Node<'e>>,
}

/// What a hop leads to.
enum Hop<'e> {
    /// The search goes on here, under this key.
    To(Cursor<'e>, Option<Location>),
    Found(Origin<'e>),
}

impl<'e> Cursor<'e> {
    /// Where the part of this expression's value at `path` was written.
    pub fn origin(&self, path: impl IntoIterator<Item = PathStep>) -> Origin<'e> {
        Tracer { path: path.into_iter().collect(), ..Tracer::new(self.clone()) }.run()
    }

    /// Where the first `count` steps of this traversal lead.
    pub fn origin_through(&self, count: usize) -> Origin<'e> {
        let mut search = Tracer::new(self.clone());
        match search.through_steps(count) {
            Some(Hop::To(cursor, key)) => Tracer { cursor, key, ..search }.run(),
            Some(Hop::Found(origin)) => origin,
            None => search.here(false),
        }
    }
}

impl<'e> Tracer<'e> {
    fn new(cursor: Cursor<'e>) -> Tracer<'e> {
        Tracer { cursor, key: None, path: VecDeque::new(), wants_key: false, variable: None }
    }

    /// Hops as far as it can, and leaves the cursor at the last expression on the way.
    fn run(&mut self) -> Origin<'e> {
        for _ in 0..MAX_HOPS {
            let is_exact = self.path.is_empty();
            match self.hop() {
                Some(Hop::To(cursor, key)) => (self.cursor, self.key) = (cursor, key),
                Some(Hop::Found(origin)) => return origin,
                None => return self.here(is_exact),
            }
        }
        self.here(false)
    }

    fn here(&self, is_exact: bool) -> Origin<'e> {
        Origin {
            value: self.cursor.location(),
            key: self.key.clone(),
            is_exact,
            variable: self.variable,
        }
    }

    /// `None` when the search can go no further.
    fn hop(&mut self) -> Option<Hop<'e>> {
        let cursor = self.cursor.clone();
        match &cursor.expr.kind {
            ExprKind::Wrapped(inner) => Some(self.same(inner)),
            ExprKind::Conditional { condition, then, otherwise } => {
                Some(self.same(if cursor.at(condition).truth()? { then } else { otherwise }))
            }
            ExprKind::Tuple(elements) => {
                let index = self.take_index()?;
                Some(Hop::To(cursor.at(elements.get(index)?), None))
            }
            ExprKind::Object(items) => {
                let name = self.take_name()?;
                let item = items.iter().rfind(|item| has_name(&cursor.at(&item.key), &name))?;
                Some(self.entry(cursor.at(&item.key), cursor.at(&item.value)))
            }
            ExprKind::For(it) => self.through_for(it),
            ExprKind::Variable(_) | ExprKind::Traversal { .. } => self.through_steps(usize::MAX),
            ExprKind::Call(call) => self.through_call(call),
            _ => None,
        }
    }

    fn through_for(&mut self, it: &'e For) -> Option<Hop<'e>> {
        let Some(key) = &it.key else {
            let turn = self.cursor.kept_iterations(it).nth(self.take_index()?)?;
            return Some(Hop::To(turn.environment.at(&it.value), None));
        };
        let name = self.take_name()?;
        let within_group = if it.groups { self.take_index().unwrap_or(0) } else { 0 };
        let turns = self.cursor.kept_iterations(it);
        let mut named = turns.filter(|turn| has_name(&turn.environment.at(key), &name));
        let environment = named.nth(within_group)?.environment;
        Some(self.entry(environment.at(key), environment.at(&it.value)))
    }

    /// Goes on in a sub-expression that yields the same value.
    fn same(&self, expr: &'e Expr) -> Hop<'e> {
        Hop::To(self.cursor.at(expr), self.key.clone())
    }

    fn entry(&mut self, key: Cursor<'e>, value: Cursor<'e>) -> Hop<'e> {
        if self.wants_key && self.path.is_empty() {
            self.wants_key = false;
            return Hop::To(key, None);
        }
        Hop::To(value, Some(key.location()))
    }

    fn take_index(&mut self) -> Option<usize> {
        match self.path.pop_front()? {
            PathStep::Index(index) => Some(index),
            key => key.position_in(&self.cursor.value().ok()?),
        }
    }

    fn take_name(&mut self) -> Option<SmolStr> {
        self.path.pop_front()?.name()
    }

    fn prepend(&mut self, keys: impl IntoIterator<Item = PathStep, IntoIter: DoubleEndedIterator>) {
        keys.into_iter().rev().for_each(|key| self.path.push_front(key));
    }
}

fn has_name(key: &Cursor, name: &str) -> bool {
    let evaluated = || convert(&key.value().ok()?, &Type::String).ok();
    key.expr.as_text().map_or_else(
        || evaluated().as_ref().and_then(Value::as_str) == Some(name),
        |text| text == name,
    )
}
