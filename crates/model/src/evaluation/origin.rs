//! Traces a part of a value back to the text that it was written in.

mod call;
mod reference;

use std::collections::VecDeque;

use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Expr, ExprKind, For};
use tfcond_value::{PathStep, Type, convert};

use crate::{Cursor, Located, Location, Node};

/// Ends the search in a cycle of references.
const MOST_LEADS: usize = 1000;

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
        match &self.key {
            Some(key) if self.value.text().trim_end().contains('\n') => key.clone(),
            _ => self.value.clone(),
        }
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

/// Where the trace goes from the current expression.
enum Lead<'e> {
    /// To this expression, which stands under this key.
    Follow(Cursor<'e>, Option<Location>),
    Found(Origin<'e>),
}

impl<'e> Cursor<'e> {
    /// Where the part of this expression's value at `path` was written.
    pub fn origin(&self, path: &[PathStep]) -> Origin<'e> {
        Tracer { path: path.iter().cloned().collect(), ..Tracer::new(self.clone()) }.run()
    }

    /// Where the first `count` steps of this traversal lead.
    pub fn origin_through(&self, count: usize) -> Origin<'e> {
        let mut tracer = Tracer::new(self.clone());
        match tracer.through_steps(count) {
            Some(Lead::Follow(cursor, key)) => Tracer { cursor, key, ..tracer }.run(),
            Some(Lead::Found(origin)) => origin,
            None => tracer.here(false),
        }
    }
}

impl<'e> Tracer<'e> {
    fn new(cursor: Cursor<'e>) -> Tracer<'e> {
        Tracer { cursor, key: None, path: VecDeque::new(), wants_key: false, variable: None }
    }

    /// Follows leads until there is none, and leaves the cursor at the last expression on the way.
    fn run(&mut self) -> Origin<'e> {
        for _ in 0..MOST_LEADS {
            let is_exact = self.path.is_empty();
            match self.next_lead() {
                Some(Lead::Follow(cursor, key)) => (self.cursor, self.key) = (cursor, key),
                Some(Lead::Found(origin)) => return origin,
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
    fn next_lead(&mut self) -> Option<Lead<'e>> {
        let cursor = self.cursor.clone();
        match &cursor.expr.kind {
            ExprKind::Wrapped(inner) => Some(self.continue_in(inner)),
            ExprKind::Conditional { .. } => Some(self.continue_in(cursor.taken_branch()?.expr)),
            ExprKind::Tuple(elements) => {
                let index = self.take_index()?;
                Some(Lead::Follow(cursor.at(elements.get(index)?), None))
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

    fn through_for(&mut self, it: &'e For) -> Option<Lead<'e>> {
        let Some(key) = &it.key else {
            let turn = self.cursor.kept_iterations(it).nth(self.take_index()?)?;
            return Some(Lead::Follow(turn.environment.at(&it.value), None));
        };
        let name = self.take_name()?;
        let within_group = if it.groups { self.take_index().unwrap_or(0) } else { 0 };
        let turns = self.cursor.kept_iterations(it);
        let mut named = turns.filter(|turn| has_name(&turn.environment.at(key), &name));
        let environment = named.nth(within_group)?.environment;
        Some(self.entry(environment.at(key), environment.at(&it.value)))
    }

    /// Goes on in a sub-expression that yields the same value.
    fn continue_in(&self, expr: &'e Expr) -> Lead<'e> {
        Lead::Follow(self.cursor.at(expr), self.key.clone())
    }

    fn entry(&mut self, key: Cursor<'e>, value: Cursor<'e>) -> Lead<'e> {
        if self.wants_key && self.path.is_empty() {
            self.wants_key = false;
            return Lead::Follow(key, None);
        }
        Lead::Follow(value, Some(key.location()))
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

    fn prepend(&mut self, steps: Vec<PathStep>) {
        for step in steps.into_iter().rev() {
            self.path.push_front(step);
        }
    }
}

fn has_name(key: &Cursor, name: &str) -> bool {
    if let Some(text) = key.expr.as_text() {
        return text == name;
    }
    let Ok(value) = key.value() else { return false };
    convert(&value, &Type::String).is_ok_and(|text| text.as_str() == Some(name))
}
