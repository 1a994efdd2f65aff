//! Following attributes and indexes through the declared types.

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_model::wording::{enumerate, excerpt};
use tfcond_model::{Code, Diagnostic, Symbol, Target, range_through};
use tfcond_syntax::{Expr, ExprKind, Step, StepKind, TextRange};
use tfcond_value::{PathStep, Type, Value, convert};

use super::{Inferrer, fact_of};
use crate::fact::{Fact, Risk};
use crate::input_tree::Hint;

impl<'m> Inferrer<'m, '_> {
    pub(super) fn traversal(&mut self, expr: &'m Expr) -> Fact {
        let (source, steps) = expr.split();
        let (fact, used) = match &source.kind {
            ExprKind::Variable(root) => self.name(root, steps).unwrap_or((Fact::unknown(), 0)),
            _ => (self.expr(source), 0),
        };
        self.steps(fact, range_through(expr, used), &steps[used..])
    }

    fn name(&self, root: &str, steps: &[Step]) -> Option<(Fact, usize)> {
        if let Some((_, bound)) = self.bindings.iter().rfind(|(name, _)| *name == root) {
            return Some((bound.clone(), 0));
        }
        let (target, used) = Target::parse(root, steps).ok()?;
        let fact = match (&target, self.slice.context.module.symbol(&target)) {
            (Target::EachKey, _) => self.repetition.as_ref()?.0.clone(),
            (Target::EachValue, _) => self.repetition.as_ref()?.1.clone(),
            (_, Some(Symbol::Variable(index))) => {
                self.input(self.slice.variables.iter().position(|&it| it == index)?)
            }
            (_, Some(Symbol::Local(index))) if self.slice.is_constant(index) => {
                fact_of(self.sandbox.constant(index)?.clone())
            }
            (_, Some(Symbol::Local(index))) => self.locals.get(&index)?.clone(),
            _ => return None,
        };
        Some((fact, used))
    }

    fn input(&self, id: usize) -> Fact {
        let node = &self.tree.nodes[id];
        Fact {
            null: node.null,
            nodes: vec![id],
            sources: vec![id],
            is_input: true,
            is_filled: node.ty.element().is_some(),
            ..Fact::of_type(node.ty.without_optional(), Risk::Never)
        }
    }

    /// `so_far` covers the text that gives `fact`.
    fn steps(&mut self, mut fact: Fact, mut so_far: TextRange, steps: &'m [Step]) -> Fact {
        let mut before = None;
        for (position, step) in steps.iter().enumerate() {
            fact = self.with_guards(fact, so_far);
            if self.reads_map_as_object(&fact, so_far, step, steps.get(position + 1)) {
                return Fact::unknown();
            }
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

    /// Whether `step` names an attribute of the elements of a map, where a key is expected.
    fn reads_map_as_object(
        &mut self,
        whole: &Fact,
        so_far: TextRange,
        step: &Step,
        next: Option<&Step>,
    ) -> bool {
        let (Type::Map(element), StepKind::Attribute(name)) = (&whole.ty, &step.kind) else {
            return false;
        };
        // If the next step fits an element, this one is a key after all.
        let is_key = next.is_some_and(
            |it| matches!(&it.kind, StepKind::Attribute(next) if element.attribute(next).is_some()),
        );
        if !self.is_in_rule || whole.nodes.is_empty() || element.attribute(name).is_none() || is_key
        {
            return false;
        }
        let path = excerpt(self.text(so_far));
        let summary = format!("{path} is a map, and \"{name}\" is an attribute of its elements");
        let detail = format!(
            "This reads only an element whose key happens to be \"{name}\". Test each element with \
            a for expression."
        );
        let location = self.locate(so_far.cover(step.range));
        let diagnostic = Diagnostic::new(Code::ImpossiblePath, location, summary);
        self.impossible_paths.push(diagnostic.with_detail(detail));
        true
    }

    fn splat(&mut self, whole: &Fact, so_far: TextRange, step: &Step, inner: &'m [Step]) -> Fact {
        let element = match whole.ty {
            Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Dynamic => self.entries(whole).1,
            _ => Fact { crash: Risk::Never, ..whole.clone() },
        };
        let opener_end = inner.first().map_or(step.range.end(), |first| first.range.start());
        let element = self.steps(element, so_far.cover_offset(opener_end), inner);
        let crash = whole.risk_unless(whole.is_collection()).max(element.crash.min(Risk::Maybe));
        Fact::sequence(element, crash)
    }

    /// What `whole[key]` gives, or `None` if the type rules that out.
    pub(super) fn part(&mut self, whole: &Fact, key: &Fact, is_attribute: bool) -> Option<Fact> {
        let as_type = |ty| key.constant.as_ref().and_then(|key| convert(key, &ty).ok());
        let name = as_type(Type::String).and_then(|name| name.as_smol_str().cloned());
        let index = as_type(Type::Number).and_then(|index| index.as_number()?.to_i64());
        self.tree.names.extend(name.clone());
        if let Some(table) = &whole.constant {
            self.tree.hint_at(&key.sources, table);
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
        let mut nodes = Vec::new();
        for &node in &whole.nodes {
            match (&name, index.and_then(|index| usize::try_from(index).ok())) {
                (_, Some(index)) => {
                    self.tree.hint(&[node], &Hint::Length(index + 1));
                    nodes.extend(self.tree.elements(node));
                }
                (Some(name), None) => nodes.extend(self.tree.named(node, name)),
                (None, None) => nodes.extend(self.tree.elements(node)),
            }
        }
        let is_certain = matches!(whole.ty, Type::Object(_)) && whole.is_exact && name.is_some();
        let crash = whole.risk_unless(is_certain).max(key.crash);
        let elements = whole.constant.as_ref().and_then(Value::as_elements);
        let constant = elements.and_then(|it| it.get(usize::try_from(index?).ok()?)).cloned();
        Some(Fact { crash, constant, ..self.part_at(whole, ty, nodes) })
    }

    /// What holds of the keys and of the values that a `for` visits.
    pub(super) fn entries(&mut self, whole: &Fact) -> (Fact, Fact) {
        let element_type = match &whole.ty {
            Type::Object(object) => object.iter().map(|it| &it.ty).all_equal_value().ok(),
            Type::Tuple(elements) => elements.iter().all_equal_value().ok(),
            ty => ty.element(),
        };
        let element_type = element_type.cloned().unwrap_or(Type::Dynamic);
        let nodes = whole.nodes.iter().flat_map(|&node| self.tree.elements(node)).collect();
        let value = match &whole.element {
            Some(element) => Fact::clone(element),
            None => self.part_at(whole, element_type, nodes),
        };
        if let Some(constant) = &whole.constant {
            self.tree.hint_at(&[], constant);
        }
        let mut key = match whole.ty {
            Type::Set(_) if whole.is_exact => value.clone(),
            Type::Map(_) | Type::Object(_) => Fact::of_type(Type::String, Risk::Never),
            _ => Fact { crash: Risk::Never, ..Fact::unknown() },
        };
        for &node in &whole.nodes {
            if matches!(self.tree.nodes[node].ty, Type::Map(_)) {
                key.sources.extend(self.tree.child(node, PathStep::AnyKey));
            }
        }
        (key, value)
    }

    fn part_at(&self, whole: &Fact, ty: Type, nodes: Vec<usize>) -> Fact {
        let null = match nodes.iter().map(|&node| self.tree.nodes[node].null).max() {
            Some(null) if whole.is_input => null,
            _ => Risk::Maybe,
        };
        Fact {
            null,
            is_exact: whole.is_exact || whole.has_exact_elements,
            is_input: whole.is_input,
            is_filled: whole.is_input && ty.element().is_some(),
            sources: if nodes.is_empty() { whole.sources.clone() } else { nodes.clone() },
            nodes,
            ..Fact::of_type(ty, Risk::Never)
        }
    }

    /// `range` runs from the start of the reference to the step that cannot be taken, and `meant` is
    /// what should probably stand there. For `lookup`, both are just the key.
    pub(super) fn impossible(
        &mut self,
        whole: &Fact,
        key: &Fact,
        whole_range: TextRange,
        range: TextRange,
        meant: Option<String>,
    ) {
        if !self.is_in_rule || whole.nodes.is_empty() {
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
        let advice = match &meant {
            Some(meant) => format!("Did you mean {meant}?"),
            None => "Correct the path or the type.".to_owned(),
        };
        let mut diagnostic = Diagnostic::new(Code::ImpossiblePath, self.locate(range), summary);
        diagnostic.fixes.extend(meant.map(|meant| self.change(range, meant)));
        self.impossible_paths.push(diagnostic.with_detail(format!("{explanation} {advice}")));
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
            // As in `var.disk[0]`, where `var.disk` is already the object.
            let is_needless = key.constant == Some(0.into()) && matches!(whole.ty, Type::Object(_));
            return is_needless.then(|| path.to_owned());
        };
        if let Some(rest) = path_to(&whole.ty, name) {
            return Some(format!("{path}{rest}"));
        }
        if let Some(before) = before
            && let Some(parent) = whole.nodes.first().and_then(|&node| self.tree.nodes[node].parent)
            && let Some(rest) = path_to(&self.tree.nodes[parent].ty, name)
        {
            return Some(format!("{}{rest}", self.text(before)));
        }
        Some(format!("{path}.{}", similar_attribute(&whole.ty, name)?))
    }
}

/// The one shortest way through objects from `ty` to an attribute called `name`.
fn path_to(ty: &Type, name: &str) -> Option<String> {
    let mut level = vec![(ty, String::new())];
    while !level.is_empty() {
        let having = level.iter().filter(|(ty, _)| ty.attribute(name).is_some());
        if let Some((_, path)) = having.at_most_one().ok()? {
            return Some(format!("{path}.{name}"));
        }
        for (ty, path) in std::mem::take(&mut level) {
            let Type::Object(object) = ty else { continue };
            level.extend(object.iter().map(|it| (&it.ty, format!("{path}.{}", it.name))));
        }
    }
    None
}

pub(super) fn similar_attribute<'t>(ty: &'t Type, name: &str) -> Option<&'t str> {
    let Type::Object(object) = ty else { return None };
    let names = || object.iter().map(|attribute| attribute.name.as_str());
    let overlaps = |other: &&str| other.contains(name) || name.contains(other);
    closest_name(name, names()).or_else(|| names().filter(overlaps).exactly_one().ok())
}
