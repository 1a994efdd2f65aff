//! Makes up inputs from the declared types and the rule's own constants.

use fastrand::Rng;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};
use tfcond_value::{Number, Type, Value};

use super::fact::Risk;
use super::matching::matching_text;
use super::places::{Hint, Part, Place, Places};
use super::subject::Subject;

/// The plainest string.
pub(super) const WORD: &str = "a";
const WORDS: &[&str] = &[WORD, WORD, "example", "A", "1", "a-b", "a b", "-", "a.b/c"];

/// How the inputs of one try are made. Tries in different styles reach more than tries in one.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The chance in 100 that something optional is given, and that a collection has elements.
    pub(super) fullness: u8,
    /// The chance in 100 that a value follows a hint.
    pub(super) obedience: u8,
    /// The most elements in a collection, or tens of characters in a string.
    pub(super) longest: usize,
    /// Null may stand wherever Terraform takes it, invited or not.
    pub(super) has_any_null: bool,
}

pub(super) struct Generator<'g> {
    subject: &'g Subject<'g>,
    places: &'g Places<'g>,
    pub(super) style: Style,
    rng: Rng,
    /// The configuration's text may be what a secret is compared with.
    is_secret: bool,
    /// How many more elements the current variable may get.
    room: usize,
}

/// A part of an input, with the hints that apply to it.
#[derive(Clone, Copy)]
struct Spot<'g> {
    place: Option<&'g Place<'g>>,
    hints: &'g [Hint],
}

impl<'g> Generator<'g> {
    pub(super) fn new(subject: &'g Subject<'g>, places: &'g Places<'g>, style: Style) -> Self {
        Generator { subject, places, style, rng: Rng::with_seed(1), is_secret: false, room: 0 }
    }

    /// For the subject's variable at `position`; `None` leaves it at its default.
    pub(super) fn input(&mut self, position: usize) -> Option<Value> {
        let (variable, place) = (self.subject.variable(position), &self.places.all[position]);
        if variable.default.is_some() && !self.chance(self.style.fullness) {
            return (place.null == Risk::OnOmission).then_some(Value::NULL);
        }
        self.is_secret = self.subject.survey.secrets.is_all_of(variable);
        self.room = self.style.longest + 24;
        Some(self.value(&place.ty, Spot { place: Some(place), hints: &place.hints }))
    }

    fn value(&mut self, ty: &Type, spot: Spot<'g>) -> Value {
        let takes_null = spot.place.is_some_and(|place| {
            place.takes_explicit_null()
                || self.style.has_any_null && place.null == Risk::OnExplicitNull
        });
        if takes_null && !self.chance(self.style.fullness) {
            return Value::NULL;
        }
        let element = self.inside(spot, &Part::Element);
        match ty {
            Type::Bool => self.rng.bool().into(),
            Type::Number => self.number(spot).into(),
            Type::String => self.text(spot).into(),
            Type::List(ty) | Type::Set(ty) => {
                let length = self.length(spot);
                let mut elements =
                    (0..length).map(|index| self.element(ty, element, index)).collect_vec();
                // This serves the rules that ask for distinct elements.
                if length == 2 && self.chance(25) {
                    elements[1] = elements[0].clone();
                }
                Value::tuple(elements)
            }
            Type::Map(ty) => {
                let (key, length) = (self.inside(spot, &Part::Key), self.length(spot));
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
                    let is_read = self.places.names.contains(&name);
                    if is_read && (!attribute.optional || self.chance(self.style.fullness)) {
                        let inside = self.inside(spot, &Part::Attribute(name.clone()));
                        entries.push((name, self.value(&attribute.ty, inside)));
                    } else if !attribute.optional {
                        entries.push((name, plainest(&attribute.ty)));
                    }
                }
                Value::object(entries)
            }
            Type::Dynamic
                if spot.place.is_some_and(|it| it.invites_any_shape) && self.chance(25) =>
            {
                self.text(spot).into()
            }
            Type::Dynamic => self.value(&self.guess_type(spot), spot),
        }
    }

    fn element(&mut self, ty: &Type, spot: Spot<'g>, index: usize) -> Value {
        let value = self.value(ty, spot);
        value.as_smol_str().map_or(value.clone(), |text| distinct(text.clone(), index).into())
    }

    /// For `any`, the type that the rule seems to expect.
    fn guess_type(&self, spot: Spot) -> Type {
        let children = spot.place.iter().flat_map(|place| place.children.keys()).collect_vec();
        let attributes = children.iter().filter_map(|part| match part {
            Part::Attribute(name) => Some((name.clone(), Type::Dynamic)),
            _ => None,
        });
        let attributes = attributes.collect_vec();
        let has = |wanted: Part| children.contains(&&wanted);
        match spot.hints.first() {
            _ if !attributes.is_empty() => Type::object(attributes),
            _ if has(Part::Key) => Type::map(Type::Dynamic),
            _ if has(Part::Element) => Type::list(Type::Dynamic),
            Some(Hint::Number(_)) => Type::Number,
            Some(Hint::Bool) => Type::Bool,
            _ => Type::String,
        }
    }

    /// A part without hints takes those of the whole, as in `contains(var.list, "a")`.
    fn inside(&self, whole: Spot<'g>, part: &Part) -> Spot<'g> {
        let place = whole.place.and_then(|it| it.child(part)).map(|id| &self.places.all[id]);
        let own = place.map(|place| place.hints.as_slice()).filter(|hints| !hints.is_empty());
        let is_reached_otherwise = place.is_none() && matches!(part, Part::Attribute(_));
        let inherited = if is_reached_otherwise { &self.places.hints } else { whole.hints };
        Spot { place, hints: own.unwrap_or(inherited) }
    }

    fn length(&mut self, spot: Spot) -> usize {
        let lengths = spot.hints.iter().filter_map(|hint| match hint {
            Hint::Length(length) if *length < self.style.longest => Some(*length),
            _ => None,
        });
        let length = match self.rng.choice(lengths.collect_vec()) {
            _ if !self.chance(self.style.fullness) => 0,
            Some(length) if self.rng.bool() => (length + self.rng.usize(..3)).saturating_sub(1),
            _ => [1, 1, 1, 2, 2, 3][self.rng.usize(..6)],
        };
        let length = length.min(self.room);
        self.room -= length;
        length
    }

    fn number(&mut self, spot: Spot) -> Number {
        let offset = Number::from([0, 0, -1, 1][self.rng.usize(..4)]);
        match self.hint(spot) {
            Some(Hint::Number(number)) => number.add(&offset).unwrap_or(offset),
            _ => Number::from_f64(
                [1.0, 1.0, 0.0, 2.0, -1.0, 0.5, 10.0, 100_000.0][self.rng.usize(..8)],
            )
            .unwrap_or(offset),
        }
    }

    fn text(&mut self, spot: Spot) -> SmolStr {
        let first = self.piece(spot);
        match self.rng.u8(..12) {
            // These serve prefixes, suffixes and separators.
            0 => format_smolstr!("{first}{}", self.piece(spot)),
            1 => format_smolstr!("{WORD}{first}{}", self.piece(spot)),
            2 => SmolStr::default(),
            _ => first,
        }
    }

    fn piece(&mut self, spot: Spot) -> SmolStr {
        match self.hint(spot) {
            Some(Hint::Text(text)) => text.clone(),
            Some(Hint::Sample(sample)) => SmolStr::new_static(sample),
            Some(Hint::Pattern(pattern)) => matching_text(&pattern.hir, &mut self.rng).into(),
            Some(Hint::Number(_)) => format_smolstr!("{}", self.number(spot)),
            Some(Hint::Length(length)) if *length < self.style.longest * 10 => {
                WORD.repeat((length + self.rng.usize(..3)).saturating_sub(1)).into()
            }
            _ => SmolStr::new_static(WORDS[self.rng.usize(..WORDS.len())]),
        }
    }

    fn hint<'h>(&mut self, spot: Spot<'h>) -> Option<&'h Hint> {
        let is_allowed =
            |hint: &&Hint| !self.is_secret || !matches!(hint, Hint::Text(_) | Hint::Number(_));
        let hint = self.rng.choice(spot.hints).filter(is_allowed);
        hint.filter(|_| self.chance(self.style.obedience))
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}

/// The least that a value of the type can be written as, without a null.
pub(super) fn plainest(ty: &Type) -> Value {
    match ty {
        Type::Bool => false.into(),
        Type::Number => 1.into(),
        Type::String | Type::Dynamic => WORD.into(),
        Type::List(_) | Type::Set(_) => Value::tuple([]),
        Type::Map(_) => Value::object::<SmolStr>([]),
        Type::Tuple(types) => Value::tuple(types.iter().map(plainest)),
        Type::Object(object) => {
            let required = object.iter().filter(|attribute| !attribute.optional);
            Value::object(
                required.map(|attribute| (attribute.name.clone(), plainest(&attribute.ty))),
            )
        }
    }
}

/// A long set or map needs more different strings than the hints give.
fn distinct(text: SmolStr, index: usize) -> SmolStr {
    if index < 3 { text } else { format_smolstr!("{text}{index}") }
}
