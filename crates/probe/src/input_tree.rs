//! A tree of the parts of the inputs that a rule touches, and what it compares each with.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_eval::Pattern;
use tfcond_model::Table;
use tfcond_value::{Data, Defaults, Number, PathStep, Type, Value};

use crate::fact::Risk;
use crate::slice::Slice;

const MOST_HINTS: usize = 64;

pub(crate) struct InputTree<'m> {
    /// Starts with the slice's variables, in their order.
    pub(crate) nodes: Vec<InputNode<'m>>,
    /// Every attribute name in the rule and its locals, for parts that it reaches in other ways.
    pub(crate) names: FxHashSet<SmolStr>,
    /// Every hint, for the same parts.
    pub(crate) hints: Vec<Hint>,
    /// The names of the variables and attributes that are empty unless they are given.
    pub(crate) blank_by_default: FxHashSet<SmolStr>,
}

pub(crate) struct InputNode<'m> {
    pub(crate) ty: Type,
    /// When it is null.
    pub(crate) null: Risk,
    /// The module tests it for null, so a caller may well pass one.
    pub(crate) is_tested_for_null: bool,
    /// The module tests what kind of value its variable has, so a caller may well pass any.
    pub(crate) is_tested_for_shape: bool,
    pub(crate) hints: Vec<Hint>,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Table<PathStep, usize>,
    pub(crate) defaults: &'m Defaults,
}

/// A kind of value that is worth trying.
#[derive(Clone)]
pub(crate) enum Hint {
    /// Written in the configuration.
    Text(SmolStr),
    /// Of the form that some function takes.
    Sample(&'static str),
    Pattern(Rc<Pattern>),
    Number(Number),
    Length(usize),
    Bool,
}

impl<'m> InputTree<'m> {
    pub(crate) fn new(slice: &Slice<'m>) -> InputTree<'m> {
        let root = |position| {
            let variable = slice.variable(position);
            let null = match &variable.default {
                _ if !variable.is_nullable => Risk::Never,
                Some(default) if default.is_null() => Risk::OnOmission,
                _ => Risk::OnExplicitNull,
            };
            match &variable.constraint {
                Some(declared) => InputNode::new(declared.ty.clone(), &declared.defaults, null),
                None => InputNode::new(Type::Dynamic, &Defaults::None, Risk::Maybe),
            }
        };
        let nodes = (0..slice.variables.len()).map(root).collect();
        let variables = (0..slice.variables.len()).map(|position| slice.variable(position));
        let blank = variables.filter(|it| it.default.as_ref().is_some_and(is_blank));
        let blank_by_default = blank.map(|it| it.name.clone()).collect();
        let mut tree =
            InputTree { nodes, names: FxHashSet::default(), hints: Vec::new(), blank_by_default };
        for (position, &variable) in slice.variables.iter().enumerate() {
            let tests = &slice.context.tests[variable];
            tree.nodes[position].is_tested_for_shape = tests.for_shape;
            for path in &tests.for_null {
                let tested = path.iter().try_fold(position, |node, name| tree.named(node, name));
                tree.note_null_test(tested.as_slice());
            }
        }
        tree
    }

    /// What `.name` or `["name"]` leads to.
    pub(crate) fn named(&mut self, node: usize, name: &SmolStr) -> Option<usize> {
        if !matches!(self.nodes[node].ty, Type::Map(_)) {
            return self.child(node, PathStep::Key(name.clone()));
        }
        let key = self.child(node, PathStep::AnyKey)?;
        self.hint(&[key], &Hint::Text(name.clone()));
        self.child(node, PathStep::AnyElement)
    }

    /// All that a `for` over the node can visit.
    pub(crate) fn elements(&mut self, node: usize) -> Vec<usize> {
        let Type::Object(object) = self.nodes[node].ty.clone() else {
            return Vec::from_iter(self.child(node, PathStep::AnyElement));
        };
        let names = || object.iter().map(|attribute| attribute.name.clone());
        self.names.extend(names());
        names().filter_map(|name| self.child(node, PathStep::Key(name))).collect()
    }

    /// `None` if the type has no such part.
    pub(crate) fn child(&mut self, parent: usize, step: PathStep) -> Option<usize> {
        if let Some(&child) = self.nodes[parent].children.get(&step) {
            return Some(child);
        }
        let InputNode { ty, defaults, .. } = &self.nodes[parent];
        let (ty, defaults, null) = match (ty, &step) {
            (Type::Object(object), PathStep::Key(name)) => {
                let attribute = object.attribute(name)?;
                if defaults.value_of(name).is_some_and(is_blank) {
                    self.blank_by_default.insert(name.clone());
                }
                let null = match defaults.value_of(name) {
                    Some(default) if default.is_not_null() => Risk::Never,
                    _ if attribute.optional => Risk::OnOmission,
                    _ => Risk::OnExplicitNull,
                };
                (&attribute.ty, defaults.inside_key(name), null)
            }
            (_, PathStep::AnyKey) => (ty.part(&step)?, &Defaults::None, Risk::Never),
            (Type::Dynamic, _) | (Type::Tuple(_), PathStep::AnyElement) => {
                (&Type::Dynamic, &Defaults::None, Risk::Maybe)
            }
            (_, PathStep::AnyElement) => {
                (ty.element()?, defaults.inside_index(0), Risk::OnExplicitNull)
            }
            _ => return None,
        };
        let child = InputNode::new(ty.clone(), defaults, null);
        let id = self.nodes.len();
        let is_tested_for_shape = self.nodes[parent].is_tested_for_shape;
        self.nodes.push(InputNode { parent: Some(parent), is_tested_for_shape, ..child });
        self.nodes[parent].children.insert(step, id);
        Some(id)
    }

    /// The node, its parent and so on, up to its variable.
    pub(crate) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&it| self.nodes[it].parent)
    }

    /// The parent of `node`, and the step from there to it.
    pub(crate) fn step_to(&self, node: usize) -> Option<(&InputNode<'m>, &PathStep)> {
        let parent = &self.nodes[self.nodes[node].parent?];
        let (step, _) = parent.children.iter().find(|(_, child)| **child == node)?;
        Some((parent, step))
    }

    pub(crate) fn hint(&mut self, nodes: &[usize], hint: &Hint) {
        let add = |hints: &mut Vec<Hint>| {
            if hints.len() < MOST_HINTS {
                hints.push(hint.clone());
            }
        };
        nodes.iter().for_each(|&node| add(&mut self.nodes[node].hints));
        add(&mut self.hints);
    }

    /// Notes that the module tests these nodes for null.
    pub(crate) fn note_null_test(&mut self, nodes: &[usize]) {
        for &node in nodes {
            self.nodes[node].is_tested_for_null = true;
        }
    }

    /// Hints at each string and number in `constant`.
    pub(crate) fn hint_at(&mut self, nodes: &[usize], constant: &Value) {
        let keys = constant.as_entries().into_iter().flat_map(|entries| entries.keys());
        for text in constant.as_smol_str().into_iter().chain(keys).take(MOST_HINTS) {
            self.hint(nodes, &Hint::Text(text.clone()));
        }
        // As in `contains(["a", null], x)`.
        if constant.as_elements().is_some_and(|it| it.iter().any(Value::is_null)) {
            self.note_null_test(nodes);
        }
        match constant.data() {
            Data::Number(it) if !it.is_infinite() => self.hint(nodes, &Hint::Number(it.clone())),
            Data::Bool(_) => self.hint(nodes, &Hint::Bool),
            _ => {}
        }
        for part in constant.values().filter(|part| part.depth() <= 1).take(MOST_HINTS) {
            self.hint_at(nodes, part);
        }
    }
}

impl<'m> InputNode<'m> {
    fn new(ty: Type, defaults: &'m Defaults, null: Risk) -> InputNode<'m> {
        InputNode {
            ty,
            null,
            is_tested_for_null: false,
            is_tested_for_shape: false,
            hints: Vec::new(),
            parent: None,
            children: Table::default(),
            defaults,
        }
    }

    /// Whether only an explicit null makes it null, and the module tests for one.
    pub(crate) fn takes_explicit_null(&self) -> bool {
        self.is_tested_for_null && matches!(self.null, Risk::OnExplicitNull | Risk::Maybe)
    }
}

/// `""`, `[]` or `{}`.
pub(crate) fn is_blank(value: &Value) -> bool {
    value.as_str() == Some("") || is_empty_collection(value)
}

pub(crate) fn is_empty_collection(value: &Value) -> bool {
    let is_collection = value.as_elements().is_some() || value.as_entries().is_some();
    is_collection && value.values().len() == 0
}

/// Whether `value` has an attribute or a key of this name, however deep.
pub(crate) fn has_key(value: &Value, name: &str) -> bool {
    value.as_entries().is_some_and(|it| it.get(name).is_some())
        || value.values().any(|part| has_key(part, name))
}
