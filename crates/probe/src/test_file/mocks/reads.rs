//! Gives a value to each attribute that is read from a data source. Left to itself, a mock makes up
//! random strings, which providers refuse, and empty lists, which cannot be indexed.

use std::collections::BTreeMap;
use std::iter;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::{Dialect, references};
use tfcond_model::{Evaluation, Instance, Module, Resource, ResourceMode, Symbol, Target};
use tfcond_syntax::{Body, Expr, ExprKind, Step, StepKind};
use tfcond_value::{Type, Value};

use super::Contents;
use crate::test_file::forms::{Cloud, Name, is_plural, with_variants};
use crate::test_file::leaves::Assignment;

/// What may be read of a data source that is passed around whole, if there is no schema to ask.
const USUAL_ATTRIBUTES: [&str; 3] = ["arn", "id", "json"];
/// Enough for the usual `slice(zones, 0, 3)`.
const LIST_LENGTH: usize = 3;

/// What is read of a value.
#[derive(Default)]
struct Shape {
    attributes: BTreeMap<SmolStr, Shape>,
    element: Option<Box<Shape>>,
    /// Some reference ends here.
    is_taken_whole: bool,
}

pub(super) fn add_defaults(evaluation: &Evaluation, clouds: &[Cloud], contents: &mut Contents) {
    let root = evaluation.root;
    for instance in evaluation.instances() {
        let module = instance.module();
        let mut reads = Reads::default();
        module
            .files
            .iter()
            .flat_map(|file| file.blocks())
            .for_each(|it| reads.add(module, &it.body));
        for (index, resource) in module.resources.values().enumerate() {
            let kind = &resource.address.kind;
            if resource.address.mode != ResourceMode::Data {
                continue;
            }
            let values = values(instance, index, &reads, clouds);
            // No mock stands in for the built-in provider, which would go to the real backend.
            let mocked = if kind == "terraform_remote_state" {
                contents
                    .overrides
                    .entry(("override_data".into(), target(instance, resource)))
                    .or_default()
            } else {
                let Some(name) = resource.provider_name() else { continue };
                let source = module.provider_source(name);
                let mut names = root.module.providers.iter().filter(|(_, it)| **it == source);
                let name = names.next().map_or(name.into(), |(name, _)| name.clone());
                let mock = contents.providers.entry(name).or_default();
                if mock.in_source.contains(kind) {
                    continue;
                }
                mock.data.entry(kind.clone()).or_default()
            };
            for (name, value) in values {
                mocked.entry(name).or_insert(value);
            }
        }
    }
    if root.release.dialect == Dialect::OpenTofu {
        drop_arguments(evaluation, contents);
    }
}

/// OpenTofu refuses a default for what any data source of the type sets itself.
fn drop_arguments(evaluation: &Evaluation, contents: &mut Contents) {
    let resources = evaluation.instances().flat_map(|it| it.module().resources.values());
    for resource in resources.filter(|it| it.address.mode == ResourceMode::Data) {
        let mocks = contents.providers.values_mut();
        for defaults in mocks.filter_map(|it| it.data.get_mut(&resource.address.kind)) {
            defaults.retain(|name, _| resource.argument(name).is_none());
        }
    }
}

/// The address of all the instances of a resource.
fn target(instance: Instance, resource: &Resource) -> String {
    let calls =
        instance.ancestors().filter_map(|it| Some(format!("module.{}", it.caller()?.0.name)));
    calls.collect_vec().into_iter().rev().chain([resource.address.to_string()]).join(".")
}

fn values(instance: Instance, index: usize, reads: &Reads, clouds: &[Cloud]) -> Assignment {
    let resource = &instance.module().resources[index];
    let (kind, blank) = (&resource.address.kind, Shape::default());
    let Some(shape) = reads.shapes.get(&index) else { return Assignment::new() };
    let schema = instance.schema(resource).ok();
    let cloud = Cloud::of(kind);
    let clouds = if cloud.is_some() { cloud.as_slice() } else { clouds };
    let mut wanted: BTreeMap<&SmolStr, &Shape> = shape.attributes.iter().collect();
    if shape.is_taken_whole {
        // It is read through another name, so any attribute that the module names may be meant.
        let is_possible =
            |name: &&SmolStr| schema.is_some() || USUAL_ATTRIBUTES.contains(&name.as_str());
        for name in reads.attribute_names.iter().filter(is_possible) {
            if !Name::new(kind).child(name).texts(clouds).is_empty() {
                wanted.entry(name).or_insert(&blank);
            }
        }
    }
    let mut values = Assignment::new();
    for (name, shape) in wanted.into_iter().filter(|(name, _)| resource.argument(name).is_none()) {
        let ty = match &schema {
            None => &Type::Dynamic,
            Some(schema) => match schema.block.attributes.get(name) {
                Some(attribute) if attribute.computed => &attribute.ty,
                _ => continue,
            },
        };
        let maker =
            Maker { clouds, name: Name::new(kind), is_untyped: kind == "terraform_remote_state" };
        values.extend(maker.attribute(name, shape, ty).map(|value| (name.clone(), value)));
    }
    values
}

/// What one module reads.
#[derive(Default)]
struct Reads {
    /// Of one instance of each resource, by its index.
    shapes: BTreeMap<usize, Shape>,
    /// Of anything.
    attribute_names: Vec<SmolStr>,
}

impl Reads {
    fn add(&mut self, module: &Module, body: &Body) {
        for attribute in body.attributes.iter().filter(|it| it.name.text != "depends_on") {
            for expr in attribute.value.descendants() {
                let steps = flattened(expr.split().1);
                self.attribute_names.extend(steps.into_iter().flatten());
            }
            for reference in references(&attribute.value) {
                let Ok((target, length)) = Target::parse(reference.root, reference.steps) else {
                    continue;
                };
                let Some(symbol @ Symbol::Resource(index)) = module.symbol(&target) else {
                    continue;
                };
                let key = usize::from(module.repeat(symbol).attribute().is_some());
                let path = flattened(&reference.steps[length..]).into_iter().skip(key);
                self.shapes.entry(index).or_default().add(path);
            }
        }
        body.blocks.iter().for_each(|block| self.add(module, &block.body));
    }
}

/// The name that each step reads, or `None` for one that reads an element.
fn flattened(steps: &[Step]) -> Vec<Option<SmolStr>> {
    let of_step = |step: &Step| match &step.kind {
        StepKind::Attribute(name) | StepKind::Index(Expr { kind: ExprKind::String(name), .. }) => {
            vec![Some(name.clone())]
        }
        StepKind::Index(_) => vec![None],
        StepKind::Splat(inner) => iter::once(None).chain(flattened(inner)).collect(),
    };
    steps.iter().flat_map(of_step).collect()
}

impl Shape {
    fn add(&mut self, mut path: impl Iterator<Item = Option<SmolStr>>) {
        match path.next() {
            Some(Some(name)) => self.attributes.entry(name).or_default().add(path),
            Some(None) => self.element.get_or_insert_default().add(path),
            None => self.is_taken_whole = true,
        }
    }
}

/// Makes the value of one part of a data source.
struct Maker<'c> {
    clouds: &'c [Cloud],
    name: Name,
    /// No schema has a type for it, so a guess cannot be refused.
    is_untyped: bool,
}

impl Maker<'_> {
    /// `None` where the mock's own value will do, or where a guess at the type may be wrong.
    fn attribute(&self, name: &str, shape: &Shape, ty: &Type) -> Option<Value> {
        let maker = Maker { name: self.name.child(name), ..*self };
        let is_leaf = shape.attributes.is_empty() && shape.element.is_none();
        if !ty.is_dynamic() || !is_leaf {
            return maker.value(shape, ty);
        }
        if maker.forms().is_empty() && !self.is_untyped && name != "name" {
            return None;
        }
        let ty = if is_plural(name) { Type::list(Type::String) } else { Type::String };
        maker.value(shape, &ty)
    }

    fn value(&self, shape: &Shape, ty: &Type) -> Option<Value> {
        let blank = Shape::default();
        let element = shape.element.as_deref().unwrap_or(&blank);
        match ty {
            Type::Bool | Type::Tuple(_) => None,
            Type::Number => self.name.number().map(Value::from),
            Type::List(ty) | Type::Set(ty) => self.list(element, ty),
            Type::Dynamic if shape.element.is_some() => self.list(element, ty),
            Type::Object(object) => Some(Value::object(object.iter().map(|it| {
                let read = shape.attributes.get(&it.name);
                let value = read.and_then(|shape| self.attribute(&it.name, shape, &it.ty));
                (it.name.clone(), value.unwrap_or(Value::NULL))
            }))),
            Type::Map(_) if shape.attributes.is_empty() => None,
            Type::Map(_) | Type::Dynamic if !shape.attributes.is_empty() => {
                let ty = ty.element().unwrap_or(ty);
                let maker = Maker { name: self.name.clone(), is_untyped: true, ..*self };
                Some(Value::object(shape.attributes.iter().filter_map(|(name, shape)| {
                    Some((name.clone(), maker.attribute(name, shape, ty)?))
                })))
            }
            _ => self.texts().next(),
        }
    }

    fn list(&self, element: &Shape, ty: &Type) -> Option<Value> {
        if *ty == Type::String || ty.is_dynamic() && element.attributes.is_empty() {
            return Some(Value::tuple(self.texts().take(LIST_LENGTH)));
        }
        Some(Value::tuple([self.value(element, ty)?]))
    }

    fn texts(&self) -> impl Iterator<Item = Value> {
        let mut forms = self.forms();
        if forms.is_empty() {
            forms.push("example".to_owned());
        }
        with_variants(forms).into_iter().map(Value::string)
    }

    fn forms(&self) -> Vec<String> {
        self.name.texts(self.clouds)
    }
}
