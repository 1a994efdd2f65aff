//! Traces a part of a value back to the text that it was written in.

mod call;
mod reference;

use std::collections::VecDeque;

use smol_str::SmolStr;
use tfcond_eval::{Error, Format, Scope};
use tfcond_syntax::{Attribute, Expr, ExprKind, For, FunctionCall, Step};
use tfcond_value::{PathStep, Type, Value, convert};

use super::Iteration;
use crate::state::Recording;
use crate::{Cursor, Document, Frame, Located, Location, Node, Site};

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
    pub fn of(attribute: &Located<Attribute>) -> Origin<'e> {
        Origin {
            value: attribute.value_location(),
            key: Some(attribute.name_location()),
            is_exact: true,
            variable: None,
        }
    }

    /// Without the variable, so that it outlives its evaluation.
    pub fn detached(self) -> Origin<'static> {
        Origin { value: self.value, key: self.key, is_exact: self.is_exact, variable: None }
    }

    /// What to underline: the value if it fits on a line, else its key.
    pub fn mark(&self) -> Location {
        match &self.key {
            Some(key) if self.value.text().trim_end().contains('\n') => key.clone(),
            _ => self.value.clone(),
        }
    }
}

/// What a [`Cursor`] needs to know of the language that its expression is written in.
pub trait Namespace<'e>: Scope + Copy + 'e {
    /// How many of the steps after `root` are a part of the name.
    fn name_length(root: &str, steps: &[Step]) -> usize;

    /// Goes to what defines the free name `root`, and then through the first `count` of `steps`.
    fn follow_name(
        tracer: &mut Tracer<'e, Self>,
        root: &'e str,
        steps: &'e [Step],
        count: usize,
    ) -> Option<Lead<'e, Self>>;

    /// Goes through a function that only this language has.
    fn follow_call(_: &mut Tracer<'e, Self>, _: &'e FunctionCall) -> Option<Lead<'e, Self>> {
        None
    }

    /// The value of `expr`, if the evaluation has kept it.
    fn computed(self, _: &Expr) -> Option<Value> {
        None
    }

    fn document(self, path: &str, format: Format) -> Option<Document>;

    /// Marks what is written in `expr` and ends up in a secret.
    fn withhold(self, _: &Site, _: &Expr, result: Result<Value, Error>) -> Result<Value, Error> {
        result
    }
}

/// A search under way: the part at `path` in the value of `cursor` is wanted.
pub struct Tracer<'e, N = Frame<'e>> {
    pub cursor: Cursor<'e, N>,
    key: Option<Location>,
    pub path: VecDeque<PathStep>,
    /// It is the last key of the path that is wanted, rather than the value under it.
    wants_key: bool,
    variable: Option<Node<'e>>,
    /// Set if the trace has ended at a value that a state supplies.
    recording: Option<&'e Recording>,
}

/// Where the trace goes from the current expression.
pub enum Lead<'e, N = Frame<'e>> {
    /// To this expression, which stands under this key.
    Follow(Cursor<'e, N>, Option<Location>),
    Found(Origin<'e>),
}

impl<'e, N: Namespace<'e>> Lead<'e, N> {
    /// To the value of `attribute`.
    pub fn into_attribute(attribute: &'e Located<Attribute>, frame: N) -> Lead<'e, N> {
        Lead::Follow(Cursor::attribute(attribute, frame), Some(attribute.name_location()))
    }

    /// Where the part at `path` of what it leads to was written.
    pub fn origin(self, path: impl IntoIterator<Item = PathStep>) -> Origin<'e> {
        match self {
            Lead::Follow(cursor, key) => {
                Tracer { key, path: path.into_iter().collect(), ..Tracer::new(cursor) }.run()
            }
            Lead::Found(origin) => origin,
        }
    }

    /// As `origin`, but it stops at the expression under the path's last key.
    pub fn entry(mut self, path: impl IntoIterator<Item = PathStep>) -> Origin<'e> {
        let mut path: VecDeque<PathStep> = path.into_iter().collect();
        for _ in 0..MOST_LEADS {
            let Lead::Follow(cursor, key) = self else { break };
            let mut tracer = Tracer { key, path, ..Tracer::new(cursor) };
            if tracer.path.is_empty() {
                return tracer.here(true);
            }
            let Some(next) = tracer.next_lead() else { return tracer.here(false) };
            (self, path) = (next, tracer.path);
        }
        self.origin(path)
    }
}

impl<'e, N: Namespace<'e>> Cursor<'e, N> {
    /// Where the part of this expression's value at `path` was written.
    pub fn origin(&self, path: &[PathStep]) -> Origin<'e> {
        Lead::Follow(self.clone(), None).origin(path.iter().cloned())
    }

    /// The expression that makes this one's value, past any names and branches on the way.
    pub fn source(&self) -> Cursor<'e, N> {
        let mut tracer = Tracer::new(self.clone());
        tracer.run();
        tracer.cursor
    }

    /// Where the first `count` steps of this traversal lead.
    pub fn origin_through(&self, count: usize) -> Origin<'e> {
        Tracer::new(self.clone()).run_through(count)
    }

    /// The state that the first `count` steps of this traversal lead to, if they lead to one.
    pub fn recording_through(&self, count: usize) -> Option<&'e Recording> {
        let mut tracer = Tracer::new(self.clone());
        tracer.run_through(count);
        tracer.recording
    }
}

impl<'e, N: Namespace<'e>> Tracer<'e, N> {
    fn new(cursor: Cursor<'e, N>) -> Tracer<'e, N> {
        Tracer {
            cursor,
            key: None,
            path: VecDeque::new(),
            wants_key: false,
            variable: None,
            recording: None,
        }
    }

    fn run_through(&mut self, count: usize) -> Origin<'e> {
        match self.through_steps(count) {
            Some(Lead::Follow(cursor, key)) => (self.cursor, self.key) = (cursor, key),
            Some(Lead::Found(origin)) => return origin,
            None => return self.here(false),
        }
        self.run()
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
    fn next_lead(&mut self) -> Option<Lead<'e, N>> {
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
            ExprKind::Call(call) => N::follow_call(self, call).or_else(|| self.through_call(call)),
            _ => None,
        }
    }

    fn through_for(&mut self, it: &'e For) -> Option<Lead<'e, N>> {
        let Some(key) = &it.key else {
            let turn = self.cursor.kept_iterations(it).nth(self.take_index()?)?;
            return Some(Lead::Follow(turn.environment.at(&it.value), None));
        };
        let name = self.take_name()?;
        let gives_name = |turn: &Iteration<'e, N>| {
            turn.is_kept(it) && has_name(&turn.environment.at(key), &name)
        };
        let turn = if it.groups {
            let within_group = self.take_index().unwrap_or(0);
            self.cursor.iterations(it).filter(gives_name).nth(within_group)
        } else {
            self.cursor.iterations_by_likeness(it, &name).find(gives_name)
        };
        let environment = turn?.environment;
        Some(self.entry(environment.at(key), environment.at(&it.value)))
    }

    /// Goes on in a sub-expression that yields the same value.
    fn continue_in(&self, expr: &'e Expr) -> Lead<'e, N> {
        Lead::Follow(self.cursor.at(expr), self.key.clone())
    }

    fn entry(&mut self, key: Cursor<'e, N>, value: Cursor<'e, N>) -> Lead<'e, N> {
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

    pub fn take_name(&mut self) -> Option<SmolStr> {
        self.path.pop_front()?.name()
    }

    fn prepend(&mut self, steps: Vec<PathStep>) {
        for step in steps.into_iter().rev() {
            self.path.push_front(step);
        }
    }
}

fn has_name<'e>(key: &Cursor<'e, impl Namespace<'e>>, name: &str) -> bool {
    if let Some(text) = key.expr.as_text() {
        return text == name;
    }
    let Ok(value) = key.value() else { return false };
    convert(&value, &Type::String).is_ok_and(|text| text.as_str() == Some(name))
}
