//! The parts of the inputs that a rule touches, and what it compares each with.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_eval::Pattern;
use tfcond_model::Table;
use tfcond_value::{Defaults, Number, Type, Value};

use super::fact::Risk;
use super::subject::Subject;

const MOST_HINTS: usize = 64;

pub(super) struct Places<'m> {
    /// Starts with the subject's variables, in their order.
    pub(super) all: Vec<Place<'m>>,
    /// Every attribute name in the rule and its locals, for parts that it reaches in other ways.
    pub(super) names: FxHashSet<SmolStr>,
    /// Every hint, for the same parts.
    pub(super) hints: Vec<Hint>,
}

pub(super) struct Place<'m> {
    pub(super) ty: Type,
    /// When it is null.
    pub(super) null: Risk,
    /// The module tests it for null, so a caller may well pass one.
    pub(super) invites_null: bool,
    /// The module tests what kind of value its variable has, so a caller may well pass any.
    pub(super) invites_any_shape: bool,
    pub(super) hints: Vec<Hint>,
    pub(super) parent: Option<usize>,
    pub(super) children: Table<Part, usize>,
    defaults: &'m Defaults,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Attribute(SmolStr),
    Element,
    Key,
}

#[derive(Clone)]
pub(super) enum Hint {
    /// Written in the configuration.
    Text(SmolStr),
    /// Of the form that some function takes.
    Sample(&'static str),
    Pattern(Rc<Pattern>),
    Number(Number),
    Length(usize),
    Bool,
}

impl<'m> Places<'m> {
    pub(super) fn new(subject: &Subject<'m>) -> Places<'m> {
        let root = |position| {
            let variable = subject.variable(position);
            let null = match &variable.default {
                _ if !variable.is_nullable => Risk::Never,
                Some(default) if default.is_null() => Risk::OnOmission,
                _ => Risk::OnExplicitNull,
            };
            match &variable.constraint {
                Some(constraint) => Place::new(constraint.ty.clone(), &constraint.defaults, null),
                None => Place::new(Type::Dynamic, &Defaults::None, Risk::Maybe),
            }
        };
        let all = (0..subject.variables.len()).map(root).collect();
        let mut places = Places { all, names: FxHashSet::default(), hints: Vec::new() };
        for (position, &variable) in subject.variables.iter().enumerate() {
            places.all[position].invites_any_shape = subject.survey.has_shape_test(variable);
            for path in subject.survey.null_tests(variable) {
                let step = |place, name: &SmolStr| places.named(place, name);
                if let Some(tested) = path.iter().try_fold(position, step) {
                    places.all[tested].invites_null = true;
                }
            }
        }
        places
    }

    /// What `.name` or `["name"]` leads to.
    pub(super) fn named(&mut self, place: usize, name: &SmolStr) -> Option<usize> {
        if !matches!(self.all[place].ty, Type::Map(_)) {
            return self.child(place, Part::Attribute(name.clone()));
        }
        let key = self.child(place, Part::Key)?;
        self.hint(&[key], &Hint::Text(name.clone()));
        self.child(place, Part::Element)
    }

    /// All that a `for` over the place can visit.
    pub(super) fn elements(&mut self, place: usize) -> Vec<usize> {
        let parts = match &self.all[place].ty {
            Type::Object(object) => {
                object.iter().map(|it| Part::Attribute(it.name.clone())).collect()
            }
            _ => vec![Part::Element],
        };
        let names = parts.iter().filter_map(|part| match part {
            Part::Attribute(name) => Some(name.clone()),
            _ => None,
        });
        self.names.extend(names);
        parts.into_iter().filter_map(|part| self.child(place, part)).collect()
    }

    /// `None` if the type has no such part.
    pub(super) fn child(&mut self, parent: usize, part: Part) -> Option<usize> {
        if let Some(child) = self.all[parent].child(&part) {
            return Some(child);
        }
        let Place { ty, defaults, .. } = &self.all[parent];
        let child = match (ty, &part) {
            (Type::Object(object), Part::Attribute(name)) => {
                let attribute = object.attribute(name)?;
                let null = match defaults.value_of(name) {
                    Some(default) if default.is_not_null() => Risk::Never,
                    _ if attribute.optional => Risk::OnOmission,
                    _ => Risk::OnExplicitNull,
                };
                Place::new(attribute.ty.clone(), defaults.inside_key(name), null)
            }
            (Type::Map(_) | Type::Dynamic, Part::Key) => {
                Place::new(Type::String, &Defaults::None, Risk::Never)
            }
            (Type::Dynamic, _) | (Type::Tuple(_), Part::Element) => {
                Place::new(Type::Dynamic, &Defaults::None, Risk::Maybe)
            }
            (_, Part::Element) => {
                Place::new(ty.element()?.clone(), defaults.inside_index(0), Risk::OnExplicitNull)
            }
            _ => return None,
        };
        let id = self.all.len();
        let invites_any_shape = self.all[parent].invites_any_shape;
        self.all.push(Place { parent: Some(parent), invites_any_shape, ..child });
        self.all[parent].children.insert(part, id);
        Some(id)
    }

    pub(super) fn hint(&mut self, places: &[usize], hint: &Hint) {
        let add = |hints: &mut Vec<Hint>| {
            if hints.len() < MOST_HINTS {
                hints.push(hint.clone());
            }
        };
        places.iter().for_each(|&place| add(&mut self.all[place].hints));
        add(&mut self.hints);
    }

    /// Notes that the module tests these places for null.
    pub(super) fn invite_null(&mut self, places: &[usize]) {
        for &place in places {
            self.all[place].invites_null = true;
        }
    }

    /// Hints at each string and number in `constant`.
    pub(super) fn hint_at(&mut self, places: &[usize], constant: &Value) {
        let keys = constant.as_entries().into_iter().flat_map(|entries| entries.keys());
        for text in constant.as_smol_str().into_iter().chain(keys).take(MOST_HINTS) {
            self.hint(places, &Hint::Text(text.clone()));
        }
        if let Some(number) = constant.as_number().filter(|number| !number.is_infinite()) {
            self.hint(places, &Hint::Number(number.clone()));
        }
        if constant.as_bool().is_some() {
            self.hint(places, &Hint::Bool);
        }
        for part in constant.values().filter(|part| part.depth() <= 1).take(MOST_HINTS) {
            self.hint_at(places, part);
        }
    }
}

impl<'m> Place<'m> {
    fn new(ty: Type, defaults: &'m Defaults, null: Risk) -> Place<'m> {
        let (hints, children) = Default::default();
        Place {
            ty,
            null,
            invites_null: false,
            invites_any_shape: false,
            hints,
            parent: None,
            children,
            defaults,
        }
    }

    pub(super) fn child(&self, part: &Part) -> Option<usize> {
        self.children.get(part).copied()
    }

    /// Whether only an explicit null makes it null, and the module invites one.
    pub(super) fn takes_explicit_null(&self) -> bool {
        self.invites_null && matches!(self.null, Risk::OnExplicitNull | Risk::Maybe)
    }
}
