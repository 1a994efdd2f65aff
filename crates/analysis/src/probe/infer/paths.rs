//! Following attributes and indexes through the declared types.

use std::collections::VecDeque;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_model::{Symbol, Target};
use tfcond_syntax::{Expr, ExprKind, Step, StepKind, TextRange};
use tfcond_value::{Type, Value, convert};

use super::Walk;
use crate::probe::fact::{Fact, Risk};
use crate::probe::places::{Hint, Part};
use crate::wording::{enumerate, excerpt};

pub(in crate::probe) struct ImpossiblePath {
    /// From the start of the reference to the step that cannot be taken; for `lookup`, the key.
    pub(in crate::probe) range: TextRange,
    pub(in crate::probe) summary: String,
    pub(in crate::probe) explanation: String,
    /// What was probably meant in place of `range`.
    pub(in crate::probe) meant: Option<String>,
}

impl<'m> Walk<'m, '_> {
    pub(super) fn traversal(&mut self, source: &'m Expr, steps: &'m [Step]) -> Fact {
        let (fact, used) = match &source.kind {
            ExprKind::Variable(root) => self.name(root, steps).unwrap_or((Fact::unknown(), 0)),
            _ => (self.expr(source), 0),
        };
        let start = steps[..used].iter().fold(source.range, |range, step| range.cover(step.range));
        self.steps(fact, start, &steps[used..])
    }

    fn name(&self, root: &str, steps: &[Step]) -> Option<(Fact, usize)> {
        if let Some((_, bound)) = self.bindings.iter().rfind(|(name, _)| *name == root) {
            return Some((bound.clone(), 0));
        }
        let (target, used) = Target::parse(root, steps).ok()?;
        let fact = match (&target, self.subject.survey.module.symbol(&target)) {
            (Target::EachKey, _) => self.repetition.as_ref()?.0.clone(),
            (Target::EachValue, _) => self.repetition.as_ref()?.1.clone(),
            (_, Some(Symbol::Variable(index))) => {
                self.input(self.subject.variables.iter().position(|&it| it == index)?)
            }
            (_, Some(Symbol::Local(index))) if self.subject.is_constant(index) => {
                let value = self.subject.survey.constants.borrow().get(&index)?.clone()?;
                let is_plain = value.is_wholly_known() && value.deep_marks().is_empty();
                is_plain.then(|| Fact::constant(value))?
            }
            (_, Some(Symbol::Local(index))) => self.locals.get(&index)?.clone(),
            _ => return None,
        };
        Some((fact, used))
    }

    fn input(&self, id: usize) -> Fact {
        let place = &self.places.all[id];
        Fact {
            null: place.null,
            places: vec![id],
            sources: vec![id],
            is_input: true,
            is_filled: place.ty.element().is_some(),
            ..Fact::of_type(place.ty.without_optional(), Risk::Never)
        }
    }

    /// `so_far` covers the text that gives `fact`.
    fn steps(&mut self, mut fact: Fact, mut so_far: TextRange, steps: &'m [Step]) -> Fact {
        let mut before = None;
        for step in steps {
            fact = self.with_guards(fact, so_far);
            let key = match &step.kind {
                StepKind::Attribute(name) => Fact::constant(name.clone().into()),
                StepKind::Index(key) => self.expr(key),
                StepKind::Splat(inner) => {
                    fact = self.splat(&fact, so_far, step, inner);
                    (before, so_far) = (None, so_far.cover(step.range));
                    continue;
                }
            };
            let is_attribute = matches!(step.kind, StepKind::Attribute(_));
            let part = self.part(&fact, &key, is_attribute);
            if part.is_none() {
                let meant = self.meant_path(&fact, &key, so_far, before);
                self.impossible(&fact, &key, so_far, so_far.cover(step.range), meant);
            }
            fact = part.unwrap_or(Fact { crash: Risk::Always, ..Fact::unknown() });
            (before, so_far) = (Some(so_far), so_far.cover(step.range));
        }
        self.with_guards(fact, so_far)
    }

    fn splat(&mut self, whole: &Fact, so_far: TextRange, step: &Step, inner: &'m [Step]) -> Fact {
        let element = match whole.ty {
            Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Dynamic => self.entries(whole).1,
            _ => Fact { crash: Risk::Never, ..whole.clone() },
        };
        let opener_end = inner.first().map_or(step.range.end(), |first| first.range.start());
        let element = self.steps(element, so_far.cover_offset(opener_end), inner);
        let crash = whole.risk_unless(whole.is_collection()).max(element.crash.min(Risk::Maybe));
        Fact::sequence(Fact { crash: Risk::Never, ..element }, crash)
    }

    /// What `whole[key]` gives, or `None` if the type rules that out.
    pub(super) fn part(&mut self, whole: &Fact, key: &Fact, is_attribute: bool) -> Option<Fact> {
        let as_type = |ty| key.constant.as_ref().and_then(|key| convert(key, &ty).ok());
        let name = as_type(Type::String).and_then(|name| name.as_smol_str().cloned());
        let index = as_type(Type::Number).and_then(|index| index.as_number()?.to_i64());
        self.places.names.extend(name.clone());
        if let Some(table) = &whole.constant {
            self.places.hint_at(&key.sources, table);
        }

        let ty = match (&whole.ty, &name) {
            (Type::Dynamic, _) | (Type::Object(_), None) => Type::Dynamic,
            (Type::Object(_), Some(name)) => whole.ty.attribute(name)?.clone(),
            (Type::Map(element), _) => Type::clone(element),
            (Type::List(_) | Type::Tuple(_), Some(_)) if is_attribute || index.is_none() => {
                return None;
            }
            (Type::List(element), _) => Type::clone(element),
            (Type::Tuple(elements), _) => match index {
                Some(index) => elements.get(usize::try_from(index).ok()?)?.clone(),
                None => Type::Dynamic,
            },
            (Type::Set(_) | Type::Bool | Type::Number | Type::String, _) => return None,
        };
        let mut places = Vec::new();
        for &place in &whole.places {
            match (&name, index.and_then(|index| usize::try_from(index).ok())) {
                (_, Some(index)) => {
                    self.places.hint(&[place], &Hint::Length(index + 1));
                    places.extend(self.places.elements(place));
                }
                (Some(name), None) => places.extend(self.places.named(place, name)),
                (None, None) => places.extend(self.places.elements(place)),
            }
        }
        let is_certain = matches!(whole.ty, Type::Object(_)) && whole.is_exact && name.is_some();
        let crash = whole.risk_unless(is_certain).max(key.crash);
        Some(Fact { crash, ..self.part_at(whole, ty, places) })
    }

    /// What holds of the keys and of the values that a `for` visits.
    pub(super) fn entries(&mut self, whole: &Fact) -> (Fact, Fact) {
        let element_type = match &whole.ty {
            Type::Object(object) => object.iter().map(|it| &it.ty).all_equal_value().ok(),
            Type::Tuple(elements) => elements.iter().all_equal_value().ok(),
            ty => ty.element(),
        };
        let element_type = element_type.cloned().unwrap_or(Type::Dynamic);
        let places = whole.places.iter().flat_map(|&place| self.places.elements(place)).collect();
        let value = match &whole.element {
            Some(element) => Fact::clone(element),
            None => self.part_at(whole, element_type, places),
        };
        if let Some(constant) = &whole.constant {
            self.places.hint_at(&[], constant);
        }
        let key = match whole.ty {
            Type::Set(_) if whole.is_exact => value.clone(),
            Type::Map(_) | Type::Object(_) => Fact::of_type(Type::String, Risk::Never),
            _ => Fact { crash: Risk::Never, ..Fact::unknown() },
        };
        let maps =
            whole.places.iter().filter(|&&it| matches!(self.places.all[it].ty, Type::Map(_)));
        let keys = maps
            .copied()
            .collect_vec()
            .into_iter()
            .filter_map(|map| self.places.child(map, Part::Key));
        (Fact { sources: key.sources.iter().copied().chain(keys).collect(), ..key }, value)
    }

    fn part_at(&self, whole: &Fact, ty: Type, places: Vec<usize>) -> Fact {
        let nulls = places.iter().map(|&place| self.places.all[place].null);
        Fact {
            null: nulls.max().filter(|_| whole.is_input).unwrap_or(Risk::Maybe),
            is_exact: whole.is_exact,
            is_input: whole.is_input,
            is_filled: whole.is_input && ty.element().is_some(),
            sources: if places.is_empty() { whole.sources.clone() } else { places.clone() },
            places,
            ..Fact::of_type(ty, Risk::Never)
        }
    }

    pub(super) fn impossible(
        &mut self,
        whole: &Fact,
        key: &Fact,
        whole_range: TextRange,
        range: TextRange,
        meant: Option<String>,
    ) {
        if !self.is_in_rule || whole.places.is_empty() {
            return;
        }
        let part = match (key.text(), &key.constant) {
            (Some(name), _) => format!("attribute {}", Value::from(name).display()),
            (None, Some(index)) => format!("element {}", index.display()),
            (None, None) => "indexes".to_owned(),
        };
        let explanation = match &whole.ty {
            Type::Object(object) if !object.is_empty() => {
                let names = object.iter().map(|attribute| &attribute.name).collect_vec();
                format!("It is an object with {}.", enumerate(&names, 8))
            }
            ty => format!("It is {}.", ty.with_article()),
        };
        let summary = format!("{} has no {part}", excerpt(self.text(whole_range)));
        self.impossible_paths.push(ImpossiblePath { range, summary, explanation, meant });
    }

    /// `before` covers the path without the step that gave `whole`.
    fn meant_path(
        &self,
        whole: &Fact,
        key: &Fact,
        so_far: TextRange,
        before: Option<TextRange>,
    ) -> Option<String> {
        let path = self.text(so_far);
        let Some(name) = key.text() else {
            let is_first = key.constant == Some(0.into());
            return (is_first && matches!(whole.ty, Type::Object(_))).then(|| path.to_owned());
        };
        let parent = whole.places.first().and_then(|&place| self.places.all[place].parent);
        let in_parent = parent.zip(before).and_then(|(parent, before)| {
            Some(format!("{}{}", self.text(before), path_to(&self.places.all[parent].ty, name)?))
        });
        let below = path_to(&whole.ty, name).map(|rest| format!("{path}{rest}"));
        below
            .or(in_parent)
            .or_else(|| Some(format!("{path}.{}", similar_attribute(&whole.ty, name)?)))
    }
}

/// The one shortest way through objects from `ty` to an attribute called `name`.
fn path_to(ty: &Type, name: &str) -> Option<String> {
    let mut pending = VecDeque::from([(ty, Vec::<&SmolStr>::new())]);
    let mut found: Vec<Vec<&SmolStr>> = Vec::new();
    while let Some((ty, path)) = pending.pop_front() {
        let Type::Object(object) = ty else { continue };
        for attribute in object.iter() {
            let path = [path.as_slice(), &[&attribute.name]].concat();
            match attribute.name == name {
                true => found.push(path),
                false => pending.push_back((&attribute.ty, path)),
            }
        }
    }
    let shortest = found.iter().min_set_by_key(|path| path.len()).into_iter().exactly_one().ok()?;
    Some(shortest.iter().map(|name| format!(".{name}")).collect())
}

pub(super) fn similar_attribute<'t>(ty: &'t Type, name: &str) -> Option<&'t str> {
    let Type::Object(object) = ty else { return None };
    let names = || object.iter().map(|attribute| attribute.name.as_str());
    let overlaps = |other: &&str| other.contains(name) || name.contains(other);
    closest_name(name, names()).or_else(|| names().filter(overlaps).exactly_one().ok())
}
