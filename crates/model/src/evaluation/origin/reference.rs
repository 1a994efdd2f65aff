//! Follows a reference to the expression that defines it.

use tfcond_eval::{Error, Format};
use tfcond_syntax::{Block, Expr, ExprKind, Step, StepKind};
use tfcond_value::{PathStep, Value};

use super::{Lead, Namespace, Tracer};
use crate::module::nested_type;
use crate::{
    Cursor, Document, Environment, FileAccess, Frame, Instance, InstanceKey, Repeat, Resource,
    Site, Symbol, Target,
};

impl<'e, N: Namespace<'e>> Tracer<'e, N> {
    /// Follows the first `count` steps of the traversal at the cursor.
    pub(super) fn through_steps(&mut self, count: usize) -> Option<Lead<'e, N>> {
        let cursor = self.cursor.clone();
        let (source, steps) = cursor.expr.split();
        let visible = &steps[..count.min(steps.len())];
        let ExprKind::Variable(root) = &source.kind else {
            self.prepend_steps(visible, 0)?;
            return Some(Lead::Follow(cursor.at(source), None));
        };
        if let Some(binding) = cursor.environment.binding(root) {
            let element = binding.element.as_ref()?;
            self.prepend_steps(visible, 0)?;
            self.wants_key |= element.is_key;
            self.path.push_front(element.key.clone());
            return Some(Lead::Follow(element.collection.clone(), None));
        }
        if !cursor.environment.sees_module {
            return None;
        }
        N::follow_name(self, root, steps, visible.len())
    }

    /// Puts the steps of a traversal, but for the first `skipped`, in front of the path.
    pub fn prepend_steps(&mut self, steps: &'e [Step], skipped: usize) -> Option<()> {
        let mut keys = Vec::new();
        let mut pending: Vec<(usize, &Step)> =
            steps.iter().enumerate().skip(skipped).rev().collect();
        while let Some((position, step)) = pending.pop() {
            keys.push(match &step.kind {
                StepKind::Attribute(name) => PathStep::Key(name.clone()),
                StepKind::Index(key) => PathStep::from_value(&self.cursor.at(key).value().ok()?)?,
                // The whole result of a splat is made of the whole collection.
                StepKind::Splat(_) if self.path.is_empty() || !pending.is_empty() => break,
                StepKind::Splat(inner) => {
                    let index = self.take_index()?;
                    let (collection, _) = self.cursor.value_through(position).ok()?;
                    pending.extend(inner.iter().rev().map(|step| (position, step)));
                    let is_outermost = std::ptr::eq(step, &steps[position]);
                    match collection.as_elements() {
                        Some(elements) if is_outermost && index < elements.len() => {
                            collection.step_to(index)
                        }
                        _ => PathStep::Index(index),
                    }
                }
            });
        }
        self.prepend(keys);
        Some(())
    }
}

impl<'e> Namespace<'e> for Frame<'e> {
    fn name_length(root: &str, steps: &[Step]) -> usize {
        Target::parse(root, steps).map_or(0, |(_, length)| length)
    }

    fn follow_name(
        tracer: &mut Tracer<'e>,
        root: &'e str,
        steps: &'e [Step],
        count: usize,
    ) -> Option<Lead<'e>> {
        let (target, length) = Target::parse(root, steps).ok()?;
        tracer.prepend_steps(&steps[..count], length)?;
        tracer.definition(&target, tracer.cursor.environment.frame)
    }

    fn computed(self, expr: &Expr) -> Option<Value> {
        let Symbol::Local(index) = self.owner else { return None };
        if !std::ptr::eq(expr, &self.instance.module().locals[index].value) {
            return None;
        }
        // An unknown may stand for an error.
        self.instance.computed_local(index).filter(|value| value.is_known()).cloned()
    }

    fn document(self, path: &str, format: Format) -> Option<Document> {
        self.instance.evaluation.document(path, format)
    }

    fn withhold(
        self,
        site: &Site,
        expr: &Expr,
        result: Result<Value, Error>,
    ) -> Result<Value, Error> {
        self.instance.evaluation.root.secrets.withhold(site, expr, result)
    }
}

impl<'e> Tracer<'e> {
    fn definition(&mut self, target: &Target, frame: Frame<'e>) -> Option<Lead<'e>> {
        let (instance, module) = (frame.instance, frame.instance.module());
        match (target, module.symbol(target)) {
            (_, Some(symbol @ Symbol::Variable(index))) => {
                self.variable = Some(instance.node(symbol));
                Some(match instance.supplier(index) {
                    Some((attribute, cursor)) => {
                        Lead::Follow(cursor, Some(attribute.name_location()))
                    }
                    None => {
                        let origin = instance.variable_origin(index, self.path.make_contiguous());
                        Lead::Found(origin.unwrap_or_else(|| instance.setting_origin(index)))
                    }
                })
            }
            (_, Some(symbol @ Symbol::Local(index))) => {
                Some(Lead::into_attribute(&module.locals[index], instance.frame(symbol)))
            }
            (_, Some(symbol @ Symbol::Resource(_))) => {
                let frame = self.take_instance(instance, symbol)?.1;
                self.attribute(frame)
            }
            (_, Some(symbol @ Symbol::Call(index))) => {
                let child =
                    instance.children(index).nth(self.take_instance(instance, symbol)?.0)?;
                let (output, _, declaration) =
                    child.module().outputs.get_full(&self.take_name()?)?;
                if child.is_installed() {
                    return None;
                }
                Some(Lead::into_attribute(
                    declaration.value.as_ref()?,
                    child.frame(Symbol::Output(output)),
                ))
            }
            (Target::SelfObject, _) => self.attribute(frame),
            (Target::EachKey | Target::EachValue, _) => {
                let (Repeat::ForEach(attribute), InstanceKey::Name(name)) =
                    (module.repeat(frame.owner), frame.key())
                else {
                    return None;
                };
                let for_each = Cursor::attribute(attribute, instance.frame(frame.owner));
                let value = frame.repetition?.value.as_ref()?;
                let is_set =
                    value.as_str() == Some(name) && for_each.value().ok()?.as_entries().is_none();
                self.wants_key |= !is_set && *target == Target::EachKey;
                self.path.push_front(if is_set {
                    PathStep::Member(value.clone())
                } else {
                    PathStep::Key(name.clone())
                });
                Some(Lead::Follow(for_each, Some(attribute.name_location())))
            }
            _ => None,
        }
    }

    /// The position and frame of the instance of `symbol` that the path goes into.
    fn take_instance(
        &mut self,
        instance: Instance<'e>,
        symbol: Symbol,
    ) -> Option<(usize, Frame<'e>)> {
        let key = match instance.module().repeat(symbol) {
            Repeat::Once | Repeat::Enabled(_) => InstanceKey::Only,
            Repeat::Count(_) => InstanceKey::Index(self.take_name()?.parse().ok()?),
            Repeat::ForEach(_) => InstanceKey::Name(self.take_name()?),
        };
        instance.frames(symbol).enumerate().find(|(_, frame)| *frame.key() == key)
    }

    /// What the configuration does not decide may come from a state.
    fn attribute(&mut self, frame: Frame<'e>) -> Option<Lead<'e>> {
        let Symbol::Resource(index) = frame.owner else { return None };
        let resource = &frame.instance.module().resources[index];
        let name = self.path.front().and_then(PathStep::name);
        let Some(recording) = frame.recording().filter(|it| it.supplies(name.as_deref())) else {
            return self.argument(frame, resource);
        };
        if !name.is_some_and(|it| resource.ignores_all_of(&it))
            && let Some(lead) = self.argument(frame, resource)
        {
            return Some(lead);
        }
        self.recording = Some(recording);
        None
    }

    fn argument(&mut self, frame: Frame<'e>, resource: &'e Resource) -> Option<Lead<'e>> {
        let frame = Frame { rule: None, ..frame };
        let mut name = self.take_name()?;
        if let Some(argument) = resource.argument(&name) {
            return Some(Lead::into_attribute(argument, frame));
        }

        let site = &resource.nested_blocks.iter().find(|block| block.kind.text == name)?.site;
        let mut blocks: Vec<&Block> = resource.nested_blocks.iter().map(|it| &**it).collect();
        loop {
            blocks.retain(|block| *nested_type(block) == name);
            // Positions among nested blocks are certain only while none of them is dynamic.
            if blocks.iter().any(|block| block.kind.text != name) {
                return None;
            }
            let block = match self.path.front() {
                Some(PathStep::Index(_)) => blocks.get(self.take_index()?)?,
                _ => blocks.first()?,
            };
            name = self.take_name()?;
            if let Some(attribute) = block.body.attribute(&name) {
                let cursor = Environment::new(site, frame).at(&attribute.value);
                return Some(Lead::Follow(cursor, Some(site.locate(attribute.name.range))));
            }
            blocks = block.body.blocks.iter().map(|it| &**it).collect();
        }
    }
}
