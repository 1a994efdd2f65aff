//! Makes up inputs from the declared types and the rule's own constants.

use fastrand::Rng;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};
use tfcond_value::{Number, PathStep, Type, Value};

use super::matching::matching_text;
use super::{Focus, Fuzzer};
use crate::fact::Risk;
use crate::input_tree::{Hint, InputNode, InputTree};

/// The plainest string.
pub(super) const WORD: &str = "a";
const WORDS: &[&str] = &[WORD, WORD, "example", "A", "1", "a-b", "a b", "-", "a.b/c"];

/// The `fill_chance` and `hint_chance` of each style. Tries in several reach more than tries in one.
const STYLES: &[(u8, u8)] =
    &[(100, 100), (80, 80), (50, 80), (100, 30), (90, 90), (25, 50), (70, 30)];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Crash,
    /// A crash on a null, even one that the module never tests for.
    NullCrash,
    /// Asked for one rule at a time, so it can afford more and longer inputs.
    Example,
}

impl Goal {
    /// The most elements in a collection, or tens of characters in a string.
    fn longest(self) -> usize {
        if self == Goal::Example { 300 } else { 8 }
    }
}

/// Makes one input.
struct Generator<'g> {
    tree: &'g InputTree<'g>,
    goal: Goal,
    /// The chance in 100 that something optional is given, and that a collection has elements.
    fill_chance: u8,
    /// The chance in 100 that a value follows a hint.
    hint_chance: u8,
    rng: &'g mut Rng,
    /// The configuration's text may be what a secret is compared with.
    is_secret: bool,
    /// How many more elements the input may get.
    room: usize,
    focus: Option<&'g Focus>,
}

/// What guides the making of one part of an input. It has no node if the rule does not touch it.
#[derive(Clone, Copy)]
struct Guide<'g> {
    node: Option<&'g InputNode<'g>>,
    hints: &'g [Hint],
}

impl Guide<'_> {
    fn is_at(self, node: &InputNode) -> bool {
        self.node.is_some_and(|own| std::ptr::addr_eq(own, node))
    }
}

/// For the slice's variable at `position`; `None` leaves it at its default.
pub(super) fn input(
    fuzzer: &mut Fuzzer,
    position: usize,
    style: usize,
    focus: Option<&Focus>,
) -> Option<Value> {
    let Fuzzer { ref sandbox, tree, goal, ref mut rng, .. } = *fuzzer;
    let (variable, node) = (sandbox.slice.variable(position), &tree.nodes[position]);
    let (fill_chance, hint_chance) = STYLES[style % STYLES.len()];
    let is_secret = sandbox.slice.context.secrets.is_all_of(variable);
    let room = goal.longest() + 24;
    let mut generator =
        Generator { tree, goal, fill_chance, hint_chance, rng, is_secret, room, focus };
    let guide = Guide { node: Some(node), hints: &node.hints };
    if variable.default.is_some() && !generator.gives(guide) {
        return (node.null == Risk::OnOmission).then_some(Value::NULL);
    }
    Some(generator.value(&node.ty, guide))
}

impl<'g> Generator<'g> {
    fn value(&mut self, ty: &Type, guide: Guide<'g>) -> Value {
        if let Some(focus) = self.focus_at(guide) {
            return focus.value.clone().unwrap_or(Value::NULL);
        }
        let takes_null = guide.node.is_some_and(|node| {
            node.takes_explicit_null()
                || self.goal == Goal::NullCrash && node.null == Risk::OnExplicitNull
        });
        if takes_null && !self.gives(guide) {
            return Value::NULL;
        }
        let element = self.inside(guide, &PathStep::AnyElement);
        match ty {
            Type::Bool => self.rng.bool().into(),
            Type::Number => self.number(guide).into(),
            Type::String => self.text(guide).into(),
            Type::List(ty) | Type::Set(ty) => {
                let length = self.length(guide);
                let mut elements =
                    (0..length).map(|index| self.element(ty, element, index)).collect_vec();
                // This serves the rules that ask for distinct elements.
                if length == 2 && self.chance(25) {
                    elements[1] = elements[0].clone();
                }
                Value::tuple(elements)
            }
            Type::Map(ty) => {
                let (key, length) = (self.inside(guide, &PathStep::AnyKey), self.length(guide));
                let entry = |index| (distinct(self.text(key), index), self.value(ty, element));
                Value::object((0..length).map(entry).collect_vec())
            }
            Type::Tuple(types) => {
                Value::tuple(types.iter().map(|ty| self.value(ty, element)).collect_vec())
            }
            Type::Object(object) => {
                let mut entries = Vec::new();
                for attribute in object.iter() {
                    let name = attribute.name.clone();
                    let is_read = self.tree.names.contains(&name);
                    let inside = self.inside(guide, &PathStep::Key(name.clone()));
                    if is_read && (!attribute.optional || self.gives(inside)) {
                        entries.push((name, self.value(&attribute.ty, inside)));
                    } else if !attribute.optional {
                        entries.push((name, plainest(&attribute.ty)));
                    }
                }
                Value::object(entries)
            }
            Type::Dynamic
                if guide.node.is_some_and(|it| it.is_tested_for_shape) && self.chance(25) =>
            {
                self.text(guide).into()
            }
            Type::Dynamic => self.value(&self.guess_type(guide), guide),
        }
    }

    /// Whether to give a part that may be left out, or elements to one that may be empty.
    fn gives(&mut self, guide: Guide) -> bool {
        if let Some(focus) = self.focus_at(guide) {
            return focus.value.is_some();
        }
        let tree = self.tree;
        let mut leading = self.focus.into_iter().flat_map(|it| tree.ancestry(it.node));
        leading.any(|node| guide.is_at(&tree.nodes[node])) || self.chance(self.fill_chance)
    }

    fn focus_at(&self, guide: Guide) -> Option<&'g Focus> {
        self.focus.filter(|it| guide.is_at(&self.tree.nodes[it.node]))
    }

    fn element(&mut self, ty: &Type, guide: Guide<'g>, index: usize) -> Value {
        let value = self.value(ty, guide);
        match value.as_smol_str() {
            Some(text) => distinct(text.clone(), index).into(),
            None => value,
        }
    }

    /// For `any`, the type that the rule seems to expect.
    fn guess_type(&self, guide: Guide) -> Type {
        let steps = guide.node.iter().flat_map(|node| node.children.keys()).collect_vec();
        let attributes =
            steps.iter().filter_map(|it| Some((it.name()?, Type::Dynamic))).collect_vec();
        match guide.hints.first() {
            _ if !attributes.is_empty() => Type::object(attributes),
            _ if steps.contains(&&PathStep::AnyKey) => Type::map(Type::Dynamic),
            _ if steps.contains(&&PathStep::AnyElement) => Type::list(Type::Dynamic),
            Some(Hint::Number(_)) => Type::Number,
            Some(Hint::Bool) => Type::Bool,
            _ => Type::String,
        }
    }

    /// A part without hints takes those of the whole, as in `contains(var.list, "a")`.
    fn inside(&self, whole: Guide<'g>, step: &PathStep) -> Guide<'g> {
        let node = whole.node.and_then(|it| it.children.get(step)).map(|&id| &self.tree.nodes[id]);
        let hints = match node {
            Some(node) if !node.hints.is_empty() => &node.hints,
            // The rule may reach this attribute in a way that inference does not follow.
            None if matches!(step, PathStep::Key(_)) => &self.tree.hints,
            _ => whole.hints,
        };
        Guide { node, hints }
    }

    fn length(&mut self, guide: Guide) -> usize {
        let lengths = guide.hints.iter().filter_map(|hint| match hint {
            Hint::Length(length) if *length < self.goal.longest() => Some(*length),
            _ => None,
        });
        let length = match self.rng.choice(lengths.collect_vec()) {
            _ if !self.gives(guide) => 0,
            Some(length) if self.rng.bool() => (length + self.rng.usize(..3)).saturating_sub(1),
            _ => [1, 1, 1, 2, 2, 3][self.rng.usize(..6)],
        };
        let length = length.min(self.room);
        self.room -= length;
        length
    }

    fn number(&mut self, guide: Guide) -> Number {
        const NUMBERS: &[f64] = &[1.0, 1.0, 0.0, 2.0, -1.0, 0.5, 10.0, 100_000.0];
        let offset = Number::from([0, 0, -1, 1][self.rng.usize(..4)]);
        match self.hint(guide) {
            Some(Hint::Number(number)) => number.add(&offset).unwrap_or(offset),
            _ => Number::from_f64(NUMBERS[self.rng.usize(..NUMBERS.len())]).unwrap_or(offset),
        }
    }

    fn text(&mut self, guide: Guide) -> SmolStr {
        let first = self.piece(guide);
        match self.rng.u8(..12) {
            // These serve prefixes, suffixes and separators.
            0 => format_smolstr!("{first}{}", self.piece(guide)),
            1 => format_smolstr!("{WORD}{first}{}", self.piece(guide)),
            2 => SmolStr::default(),
            _ => first,
        }
    }

    fn piece(&mut self, guide: Guide) -> SmolStr {
        match self.hint(guide) {
            Some(Hint::Text(text)) => text.clone(),
            Some(Hint::Sample(sample)) => SmolStr::new_static(sample),
            Some(Hint::Pattern(pattern)) => matching_text(&pattern.hir, self.rng).into(),
            Some(Hint::Number(_)) => format_smolstr!("{}", self.number(guide)),
            Some(Hint::Length(length)) if *length < self.goal.longest() * 10 => {
                WORD.repeat((length + self.rng.usize(..3)).saturating_sub(1)).into()
            }
            // Equal texts let one input name an element of another.
            _ if self.focus.is_some() && self.chance(self.hint_chance) => SmolStr::new_static(WORD),
            _ => SmolStr::new_static(WORDS[self.rng.usize(..WORDS.len())]),
        }
    }

    fn hint<'h>(&mut self, guide: Guide<'h>) -> Option<&'h Hint> {
        let hint = self.rng.choice(guide.hints)?;
        let may_show_secret = self.is_secret && matches!(hint, Hint::Text(_) | Hint::Number(_));
        if may_show_secret || !self.chance(self.hint_chance) {
            return None;
        }
        Some(hint)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}

/// The least that a value of the type can be written as, without a null.
pub(crate) fn plainest(ty: &Type) -> Value {
    match ty {
        Type::Bool => false.into(),
        Type::Number => 1.into(),
        Type::String | Type::Dynamic => WORD.into(),
        Type::List(_) | Type::Set(_) => Value::tuple([]),
        Type::Map(_) => Value::object::<SmolStr>([]),
        Type::Tuple(types) => Value::tuple(types.iter().map(plainest)),
        Type::Object(object) => {
            let required = object.iter().filter(|attribute| !attribute.optional);
            Value::object(required.map(|it| (it.name.clone(), plainest(&it.ty))))
        }
    }
}

/// A long set or map needs more different strings than the hints give.
fn distinct(text: SmolStr, index: usize) -> SmolStr {
    if index < 3 { text } else { format_smolstr!("{text}{index}") }
}
