//! Walking into an expression with the names that each part of it sees.
//!
//! Explanations, hovers and origins all work this way: they evaluate again just the parts that
//! they need, so plain evaluation records nothing.

use std::iter;
use std::rc::Rc;

use tfcond_eval::{Error, NestedScope, Scope, apply_step, evaluate, evaluate_constant};
use tfcond_syntax::{Attribute, Expr, ExprKind, For, Step, TextRange};
use tfcond_value::{Cause, Data, PathStep, Reason, Type, Value, convert};

use crate::{Frame, Located, Location, Namespace, Root, Site};

/// An expression, ready to be evaluated.
#[derive(Clone)]
pub struct Cursor<'e, N = Frame<'e>> {
    pub expr: &'e Expr,
    pub environment: Environment<'e, N>,
}

/// A frame, with the names that enclosing `for` expressions and `dynamic` blocks add to it.
#[derive(Clone)]
pub struct Environment<'e, N = Frame<'e>> {
    pub site: &'e Site,
    pub frame: N,
    /// False in a var file, a default or a test's variables, where the module's names mean nothing.
    pub sees_module: bool,
    innermost: Option<Rc<Binding<'e, N>>>,
}

pub struct Binding<'e, N = Frame<'e>> {
    pub name: &'e str,
    pub value: Value,
    /// `None` when it stands for no element in particular, or is the iterator of a `dynamic` block.
    pub element: Option<Element<'e, N>>,
    outer: Option<Rc<Binding<'e, N>>>,
}

/// The element of a collection that a `for` variable stands for.
#[derive(Clone)]
pub struct Element<'e, N = Frame<'e>> {
    pub collection: Cursor<'e, N>,
    pub key: PathStep,
    /// The variable holds the element's key, not its value.
    pub is_key: bool,
}

/// One turn of a `for` expression.
pub struct Iteration<'e, N = Frame<'e>> {
    pub key: PathStep,
    pub environment: Environment<'e, N>,
}

impl<'e, N: Namespace<'e>> Cursor<'e, N> {
    pub fn attribute(attribute: &'e Located<Attribute>, frame: N) -> Cursor<'e, N> {
        Environment::new(&attribute.site, frame).at(&attribute.value)
    }

    pub(crate) fn constant(attribute: &'e Located<Attribute>, frame: N) -> Cursor<'e, N> {
        Environment { sees_module: false, ..Environment::new(&attribute.site, frame) }
            .at(&attribute.value)
    }

    /// A part of this expression that sees the same names.
    pub fn at(&self, expr: &'e Expr) -> Cursor<'e, N> {
        self.environment.at(expr)
    }

    pub fn value(&self) -> Result<Value, Error> {
        if let Some(value) = self.environment.frame.computed(self.expr) {
            return Ok(value);
        }
        let result = if self.environment.sees_module {
            evaluate(self.expr, &self.environment)
        } else {
            evaluate_constant(self.expr)
        };
        self.environment.frame.withhold(self.environment.site, self.expr, result)
    }

    /// The value, unless it is secret as a whole. Its size and its keys may then be shown.
    pub fn visible_value(&self) -> Option<Value> {
        self.value().ok().filter(|value| value.marks().is_empty())
    }

    /// Whether the part of the value at `path` is secret, or one on the way to it.
    pub fn is_secret_at(&self, path: &[PathStep]) -> bool {
        if let Ok(value) = self.value() {
            return !value.deepest_part(path).marks().is_empty();
        }
        // A traversal that fails may still have gone into a secret.
        let (_, steps) = self.expr.split();
        let reached = (0..steps.len()).rev().find_map(|count| self.value_through(count).ok());
        reached.is_some_and(|(value, _)| !value.marks().is_empty())
    }

    /// The value as a condition, if it is known.
    pub fn truth(&self) -> Option<bool> {
        convert(&self.value().ok()?, &Type::Bool).ok()?.as_bool()
    }

    /// The branch that this conditional takes, if it is one and its condition is known.
    pub fn taken_branch(&self) -> Option<Cursor<'e, N>> {
        let ExprKind::Conditional { condition, then, otherwise } = &self.expr.kind else {
            return None;
        };
        Some(self.at(if self.at(condition).truth()? { then } else { otherwise }))
    }

    /// The value of a traversal after `count` steps, or after more if its name takes more.
    pub fn value_through(&self, count: usize) -> Result<(Value, usize), Error> {
        let result = self.traverse(count);
        let used = result.as_ref().map_or(count, |&(_, used)| used);
        if used < self.expr.split().1.len() {
            return result;
        }
        let (site, value) = (self.environment.site, result.map(|(value, _)| value));
        Ok((self.environment.frame.withhold(site, self.expr, value)?, used))
    }

    fn traverse(&self, count: usize) -> Result<(Value, usize), Error> {
        let (source, steps) = self.expr.split();
        let (mut value, used) = match &source.kind {
            ExprKind::Variable(root) => {
                let name_length = N::name_length(root, steps);
                let is_bound = self.environment.binding(root).is_some();
                let visible = &steps[..if is_bound { count } else { count.max(name_length) }];
                self.environment.resolve(root, visible, self.expr.range)?
            }
            _ => (self.at(source).value()?, 0),
        };
        for step in steps.iter().take(count).skip(used) {
            value = apply_step(&value, step, &self.environment)?;
        }
        Ok((value, count.max(used)))
    }

    /// The turns of a `for` expression, filtered or not. There are none if its collection is unknown.
    pub fn iterations(&self, it: &'e For) -> impl Iterator<Item = Iteration<'e, N>> + use<'e, N> {
        let source = self.at(&it.collection);
        let collection = source.value().unwrap_or(Value::NULL);
        let positions = 0..collection.values().len();
        positions.map(move |position| source.iteration(it, &collection, position))
    }

    /// The same, but first those whose element has `text` in it, which a key is mostly made from.
    pub(super) fn iterations_by_likeness(
        &self,
        it: &'e For,
        text: &str,
    ) -> impl Iterator<Item = Iteration<'e, N>> + use<'e, N> {
        let source = self.at(&it.collection);
        let collection = source.value().unwrap_or(Value::NULL);
        let has_text = |part: &Value| part.as_str().is_some_and(|it| it.contains(text));
        let (mut likely, mut others) = (Vec::new(), Vec::new());
        for (position, (key, value)) in collection.pairs().into_iter().flatten().enumerate() {
            let is_likely = has_text(&key) || has_text(value) || value.values().any(has_text);
            if is_likely { likely.push(position) } else { others.push(position) }
        }
        let positions = likely.into_iter().chain(others);
        positions.map(move |position| source.iteration(it, &collection, position))
    }

    /// For the cursor at the collection of `it`.
    fn iteration(&self, it: &'e For, collection: &Value, position: usize) -> Iteration<'e, N> {
        let key = collection.step_to(position);
        let (key_value, value) = collection.pair_at(position);
        let element = |is_key| Some(Element { collection: self.clone(), key: key.clone(), is_key });
        let mut environment = self.environment.bind(&it.value_name.text, value, element(false));
        if let Some(name) = &it.key_name {
            environment = environment.bind(&name.text, key_value, element(true));
        }
        Iteration { key, environment }
    }

    /// The turns of a `for` expression that its filter lets through.
    pub fn kept_iterations(
        &self,
        it: &'e For,
    ) -> impl Iterator<Item = Iteration<'e, N>> + use<'e, N> {
        self.iterations(it).filter(|turn| turn.is_kept(it))
    }

    /// What any turn of a `for` expression sees, going by its collection's type alone.
    pub fn any_iteration(&self, it: &'e For, collection: &Value) -> Environment<'e, N> {
        let reason = match collection.as_unknown() {
            Some(unknown) => unknown.reason.clone(),
            None => Reason::new(Cause::Undetermined, "it differs from element to element"),
        };
        let unknown = |ty| Value::unknown(ty, reason.clone()).with_marks(collection.marks());
        let element = unknown(collection.element_type());
        let environment = self.environment.bind(&it.value_name.text, element, None);
        match &it.key_name {
            Some(name) => environment.bind(&name.text, unknown(Type::Dynamic), None),
            None => environment,
        }
    }

    pub fn location(&self) -> Location {
        self.environment.site.locate(self.expr.range)
    }

    pub fn text(&self) -> &'e str {
        self.environment.site.text(self.expr.range)
    }
}

impl<'e> Cursor<'e> {
    pub fn root(&self) -> &'e Root {
        self.environment.frame.instance.evaluation.root
    }
}

impl<'e, N: Namespace<'e>> Iteration<'e, N> {
    pub fn is_kept(&self, it: &'e For) -> bool {
        it.filter.as_ref().is_none_or(|filter| self.environment.at(filter).truth() == Some(true))
    }
}

impl<'e, N: Namespace<'e>> Environment<'e, N> {
    pub fn new(site: &'e Site, frame: N) -> Environment<'e, N> {
        Environment { site, frame, sees_module: true, innermost: None }
    }

    pub fn at(&self, expr: &'e Expr) -> Cursor<'e, N> {
        Cursor { expr, environment: self.clone() }
    }

    pub fn binding(&self, name: &str) -> Option<&Binding<'e, N>> {
        iter::successors(self.innermost.as_deref(), |binding| binding.outer.as_deref())
            .find(|it| it.name == name)
    }

    pub fn bind(
        &self,
        name: &'e str,
        value: Value,
        element: Option<Element<'e, N>>,
    ) -> Environment<'e, N> {
        let binding = Binding { name, value, element, outer: self.innermost.clone() };
        Environment { innermost: Some(Rc::new(binding)), ..*self }
    }

    /// What the content of a `dynamic` block sees, for each element of its `for_each`.
    pub fn dynamic_elements(
        &self,
        iterator: &'e str,
        collection: &Value,
    ) -> Result<impl Iterator<Item = Environment<'e, N>>, Reason> {
        let is_countable =
            collection.is_wholly_known() || !matches!(collection.data(), Data::Set(_));
        if collection.pairs().is_none() || !is_countable {
            return Err(match collection.first_unknown() {
                Some(unknown) => unknown.reason.clone(),
                None => Reason::new(
                    Cause::Mistake,
                    "the for_each of a dynamic block is not a collection",
                ),
            });
        }
        Ok((0..collection.values().len()).map(move |position| {
            let (key, value) = collection.pair_at(position);
            self.bind(iterator, Value::object([("key", key), ("value", value)]), None)
        }))
    }
}

impl<'e, N: Namespace<'e>> NestedScope for Environment<'e, N> {
    fn outer(&self) -> &dyn Scope {
        &self.frame
    }

    fn look_up(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        match self.binding(root) {
            Some(binding) => Ok((binding.value.clone(), 0)),
            None => self.frame.resolve(root, steps, range),
        }
    }

    fn is_transparent(&self) -> bool {
        self.innermost.is_none()
    }
}
