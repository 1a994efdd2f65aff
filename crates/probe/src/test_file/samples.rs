//! The inputs that people have given the module: in its tests, its examples and its var files.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use tfcond_model::{
    Cursor, Evaluation, Instance, Module, ModuleCall, Reader, Root, Scenario, Symbol, System,
};
use tfcond_syntax::ExprKind;
use tfcond_value::{Cause, Reason, Type, Value};

use super::arguments::arguments;
use super::forms::{Cloud, Name};
use super::leaves::{Assignment, rebuilt, type_of, type_of_part};
use super::secrecy::SecretTexts;
use super::trial::with_inputs;
use crate::fuzz::plainest;

const EXAMPLE_FOLDERS: [&str; 4] = ["examples", "example", "tests", "test"];
/// A module in `modules/NAME` has its examples two folders up.
const FOLDERS_UP: usize = 2;
const MOST_EXAMPLES: usize = 30;
const MOST_SAMPLES: usize = 60;

/// The most trusted first. A part that is secret, or that only a plan would tell, is unknown.
pub(super) fn gather(reader: &Reader, root: &Root, secrets: &mut SecretTexts) -> Vec<Assignment> {
    let module = &*root.module;
    let (runs, plans): (Vec<_>, Vec<_>) = root.scenarios.iter().partition(|it| it.run().is_some());
    let is_valid = |scenario: &&Scenario| {
        let run = scenario.run();
        scenario.module.dir == module.dir
            && run.is_none_or(|it| it.block.attribute("expect_failures").is_none())
    };
    let of_scenarios = |scenarios: Vec<&Scenario>| {
        scenarios.into_iter().filter(is_valid).map(|it| of_scenario(root, it)).collect_vec()
    };
    let mut groups = [of_scenarios(runs), of_examples(reader, root), of_scenarios(plans)];
    for group in &mut groups {
        group.sort_by_key(|sample| sample.values().map(Value::size).sum::<usize>());
    }
    let mut samples: Vec<Assignment> = Vec::new();
    for sample in groups.into_iter().flatten() {
        if !sample.is_empty() && samples.len() < MOST_SAMPLES && !samples.contains(&sample) {
            samples.push(sample);
        }
    }

    for (name, variable) in &module.variables {
        let values = samples.iter_mut().filter_map(|sample| sample.get_mut(name));
        for value in values.chain(&mut variable.default.clone()) {
            let marked = value.clone().with_marks(variable.marks);
            *value = root.secrets.withhold_variable(variable, marked);
            secrets.learn(name, value);
        }
    }
    for sample in &samples {
        let scenario = with_inputs(&root.scenarios[0], sample);
        let arguments = arguments(&Evaluation::new(reader, root, &scenario), |_| true);
        arguments.into_iter().filter(|it| it.is_secret).for_each(|it| secrets.add(it.text));
    }
    for (name, value) in samples.iter_mut().flatten() {
        *value = secrets.removed_from(name, value);
    }
    samples
}

/// Without what every run loads anyway, and without the environment.
fn of_scenario(root: &Root, scenario: &Scenario) -> Assignment {
    let is_own = |file: &Path| !root.scenarios[0].loads(file);
    let layers = scenario.layers.iter().filter(|it| it.file.as_deref().is_some_and(is_own));
    let inputs = layers.flat_map(|layer| &layer.inputs);
    let declared = inputs.filter(|(name, _)| root.module.variables.contains_key(*name));
    let withheld = |name: &str, value: &Value| root.secrets.withhold_input(name, value.clone());
    declared.map(|(name, input)| (name.clone(), withheld(name, &input.value))).collect()
}

fn of_examples(reader: &Reader, root: &Root) -> Vec<Assignment> {
    let mut samples = Vec::new();
    for dir in example_dirs(reader, root) {
        let example = Root::load(reader, &dir, &[], &dir);
        // The last has a var file, if the example comes with any.
        let Some(scenario) = example.scenarios.last() else { continue };
        let scenario = with_inputs(scenario, &Assignment::new());
        let evaluation = Evaluation::new(reader, &example, &scenario);
        for instance in evaluation.instances() {
            for (index, call) in instance.module().calls.values().enumerate() {
                let is_ours = match instance.children(index).next() {
                    Some(child) if !child.is_installed() => child.module().dir == root.module.dir,
                    // An example may name the module by its address in a registry.
                    _ => {
                        dir.starts_with(&root.dir) && instance.is_root() && fits(call, &root.module)
                    }
                };
                if is_ours {
                    samples.extend(of_call(instance, index, &root.module));
                }
            }
        }
    }
    samples
}

fn example_dirs(reader: &Reader, root: &Root) -> Vec<PathBuf> {
    let around = root.dir.ancestors().take(1 + FOLDERS_UP);
    let around = around.take_while(|it| *it == &*root.dir || it.starts_with(&root.boundary));
    let folders = around.flat_map(|dir| EXAMPLE_FOLDERS.map(|name| dir.join(name)));
    let folders = folders.filter(|it| !root.dir.starts_with(it) && reader.list(it).is_ok());
    folders.flat_map(|it| reader.roots_under(&it)).take(MOST_EXAMPLES).collect()
}

fn fits(call: &ModuleCall, module: &Module) -> bool {
    let mut required = module.variables.values().filter(|it| it.default.is_none());
    required.all(|it| call.arguments.contains_key(&it.name))
        && call.arguments.keys().all(|name| module.variables.contains_key(name))
}

fn of_call(caller: Instance, index: usize, module: &Module) -> Option<Assignment> {
    let frame = caller.frames(Symbol::Call(index)).next()?;
    let arguments = caller.module().calls[index].arguments.iter();
    let declared = arguments.filter(|(name, _)| module.variables.contains_key(*name));
    Some(
        declared.map(|(name, it)| (name.clone(), written(&Cursor::attribute(it, frame)))).collect(),
    )
}

/// The value, with the arguments of resources taken as they are written. An error in one part of a
/// tuple or an object costs only that part.
fn written(cursor: &Cursor) -> Value {
    if let Ok(value) = cursor.value() {
        return as_written(&value);
    }
    match &cursor.expr.kind {
        ExprKind::Tuple(elements) => {
            Value::tuple(elements.iter().map(|it| written(&cursor.at(it))))
        }
        ExprKind::Object(items) => Value::object(
            items
                .iter()
                .filter_map(|item| Some((item.key.as_text()?, written(&cursor.at(&item.value))))),
        ),
        _ => Value::unknown(Type::Dynamic, Reason::new(Cause::Mistake, "it has an error")),
    }
}

fn as_written(value: &Value) -> Value {
    let loose = value.as_unknown().and_then(|it| it.loose_value());
    rebuilt(loose.unwrap_or(value), |_, part| as_written(part)).with_marks(value.marks())
}

/// The sample with stand-ins for its unknown parts, and without the nulls that say nothing.
pub(super) fn completed(module: &Module, sample: &Assignment, clouds: &[Cloud]) -> Assignment {
    let mut inputs = sample.clone();
    for (name, value) in &mut inputs {
        *value = completed_value(value, type_of(&module.variables[name]), &Name::new(name), clouds);
    }
    inputs
}

fn completed_value(value: &Value, ty: &Type, name: &Name, clouds: &[Cloud]) -> Value {
    if !value.is_known() {
        return stand_in(ty, name, clouds);
    }
    let Type::Object(object) = ty else {
        return rebuilt(value, |key, it| completed_value(it, type_of_part(ty, key), name, clouds));
    };
    let Some(entries) = value.as_entries() else { return value.clone() };
    Value::object(entries.iter().filter_map(|(key, part)| {
        let attribute = object.attribute(key)?;
        if attribute.optional && part.is_null() {
            return None;
        }
        Some((key.clone(), completed_value(part, &attribute.ty, &name.child(key), clouds)))
    }))
}

/// A value of the type whose strings are yet to be made realistic. Providers tend to refuse an empty
/// list of names, and to want subnets and zones in pairs.
pub(super) fn stand_in(ty: &Type, name: &Name, clouds: &[Cloud]) -> Value {
    match ty {
        Type::List(element) | Type::Set(element) if element.is_primitive() => {
            let length = if name.texts(clouds).is_empty() { 1 } else { 2 };
            Value::tuple(vec![plainest(element); length])
        }
        Type::Object(object) => {
            let required = object.iter().filter(|it| !it.optional);
            Value::object(
                required
                    .map(|it| (it.name.clone(), stand_in(&it.ty, &name.child(&it.name), clouds))),
            )
        }
        _ => plainest(ty),
    }
}
