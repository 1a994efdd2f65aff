//! What Terragrunt passes to Terraform: `inputs`, and the `extra_arguments` of a plan.

use std::path::PathBuf;
use std::slice;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_model::paths::join;
use tfcond_model::{
    Caveat, Code, ComputedInput, Diagnostic, Input, InputSource, Layer, Location, Module, Origin,
    PassedInputs, PassedOption, Reader, System, Variable, WorkingFolder, Written, is_automatic,
};
use tfcond_value::{Cause, PathStep, Reason, Value};

use super::encoding::as_received;
use crate::{ExtraArguments, Setting, Unit};

/// A null cannot be the text of an environment variable, so Terragrunt writes it to this file.
const NULLS_FILE: &str = ".terragrunt-null-vars.auto.tfvars.json";

pub(super) fn passed(
    reader: &Reader,
    unit: &Arc<Unit>,
    folder: &WorkingFolder,
    module: &Module,
) -> PassedInputs {
    let mut passing = Passing { reader, unit, folder, module, passed: PassedInputs::default() };
    passing.add_inputs();
    unit.extra_arguments.iter().for_each(|it| passing.add_extra_arguments(it));
    if unit.is_incomplete {
        let reason =
            Reason::new(Cause::Mistake, "a part of the unit's configuration cannot be read");
        passing.passed.under_environment.set_others_unknown(reason);
    }
    passing.passed
}

/// The var files that a unit has Terraform load, but for those that come with its module.
pub(super) fn var_files(reader: &Reader, unit: &Arc<Unit>, folder: &WorkingFolder) -> Vec<PathBuf> {
    let entries = reader.list(&folder.own_dir).unwrap_or_default();
    let own = entries.iter().filter(|it| is_automatic(&it.name));
    let mut files: Vec<_> = own.map(|it| folder.own_dir.join(&it.name)).collect();
    for option in passed(reader, unit, folder, &Module::default()).options {
        if let PassedOption::File(path) = option {
            files.push(folder.real_path(reader, &path));
        }
    }
    files
}

struct Passing<'a> {
    reader: &'a Reader<'a>,
    unit: &'a Arc<Unit>,
    folder: &'a WorkingFolder,
    module: &'a Module,
    passed: PassedInputs,
}

impl Passing<'_> {
    fn add_inputs(&mut self) {
        let (mut texts, mut nulls) = (Layer::default(), Layer::default());
        for (name, value) in &self.unit.inputs {
            let Some(variable) = self.module.variables.get(name) else { continue };
            let place =
                Place::Input { name: name.clone(), variable: variable.block.header_location() };
            let given = Given { unit: self.unit.clone(), place };
            if value.is_null() {
                let source = InputSource::Computed(Arc::new(given));
                nulls.inputs.insert(name.clone(), Input { value: value.clone(), source });
            } else {
                self.add_text(&mut texts, variable, value, given);
            }
        }
        if let Some(reason) = &self.unit.other_inputs {
            texts.set_others_unknown(reason.clone());
        }
        self.passed.under_environment = texts;
        if !nulls.inputs.is_empty() {
            self.passed.automatic.push((NULLS_FILE.to_owned(), nulls));
        }
    }

    fn add_text(&self, layer: &mut Layer, variable: &Variable, value: &Value, given: Given) {
        let given = Arc::new(given);
        let (input, fault) = as_received(variable, value, InputSource::Computed(given.clone()));
        layer.inputs.insert(variable.name.clone(), input);
        let Some(mut fault) = fault else { return };
        let written = match value.deep_marks().is_empty() && variable.marks.is_empty() {
            true => given.origin(self.reader, &[]),
            false => given.entry(self.reader),
        };
        fault.location = Origin::from(written).mark();
        fault.detail = match value.as_str() {
            Some(_) => "Terragrunt passes a string as it is, and for a variable of this type Terraform \
                reads it as an expression, which it is not. To pass a string, wrap it in jsonencode().",
            None => "Terragrunt passes it as JSON, in which Terraform takes %{, and ${ in a key, for the \
                start of a template.",
        }
        .to_owned();
        fault.caveats.extend(given.assumption().map(|it| Caveat::AssumedEnvironment(it.into())));
        layer.faults.push((variable.name.clone(), fault));
    }

    fn add_extra_arguments(&mut self, extra: &ExtraArguments) {
        if let Some(env_vars) = &extra.env_vars {
            let layer = self.environment(env_vars);
            self.passed.over_environment.push(layer);
        }
        if let Some(arguments) = &extra.arguments {
            self.add_arguments(arguments);
        }
        for (setting, is_required) in
            [(&extra.required_var_files, true), (&extra.optional_var_files, false)]
        {
            let Some(setting) = setting else { continue };
            for (index, path) in self.elements(setting).iter().enumerate() {
                match path.as_str() {
                    Some(path) => self.add_var_file(path, is_required.then_some((setting, index))),
                    None => self.add_unknown(path),
                }
            }
        }
    }

    fn environment(&self, env_vars: &Setting) -> Layer {
        let mut layer = Layer::default();
        if let Some(unknown) = env_vars.value.as_unknown() {
            layer.set_others_unknown(unknown.reason.clone());
        }
        for (key, value) in env_vars.value.as_entries().into_iter().flat_map(|it| it.iter()) {
            let variable = key.strip_prefix("TF_VAR_").and_then(|it| self.module.variables.get(it));
            if let Some(variable) = variable {
                let value = value.clone().with_marks(env_vars.value.marks());
                let given = self.part_of(env_vars, PathStep::Key(key.clone()));
                self.add_text(&mut layer, variable, &value, given);
            }
        }
        layer
    }

    fn add_arguments(&mut self, arguments: &Setting) {
        let words = self.elements(arguments);
        let mut words = words.iter().enumerate();
        while let Some((index, word)) = words.next() {
            let Some(text) = word.as_str() else {
                self.add_unknown_argument(word);
                continue;
            };
            let (option, attached) = match text.split_once('=') {
                Some((option, rest)) => {
                    (option, Some(Value::string(rest).with_marks(word.marks())))
                }
                None => (text, None),
            };
            let option = option.trim_start_matches('-');
            if !text.starts_with('-') || !matches!(option, "var" | "var-file") {
                continue;
            }
            let next = || words.next().map(|(index, word)| (index, word.clone()));
            let Some((index, operand)) = attached.map(|it| (index, it)).or_else(next) else {
                return;
            };
            match (option, operand.as_str()) {
                ("var", _) => {
                    self.add_assignment(&operand, self.part_of(arguments, PathStep::Index(index)))
                }
                (_, Some(path)) => self.add_var_file(path, Some((arguments, index))),
                (_, None) => self.add_unknown(&operand),
            }
        }
    }

    /// How it starts may show that it sets no variable, or which one.
    fn add_unknown_argument(&mut self, word: &Value) {
        let start = known_start(word).trim_start_matches('-');
        if let Some((name, _)) = start.strip_prefix("var=").and_then(|it| it.split_once('=')) {
            return self.add_unknown_variable(name, word);
        }
        if start.starts_with("var") || "var".starts_with(start) {
            self.add_unknown(word);
        }
    }

    /// For the `NAME=VALUE` of a `-var`.
    fn add_assignment(&mut self, assignment: &Value, given: Given) {
        let Some(text) = assignment.as_str() else {
            return match known_start(assignment).split_once('=') {
                Some((name, _)) => self.add_unknown_variable(name, assignment),
                None => self.add_unknown(assignment),
            };
        };
        let Some((name, text)) = text.split_once('=') else { return };
        let Some(variable) = self.module.variables.get(name) else { return };
        let mut layer = Layer::default();
        self.add_text(
            &mut layer,
            variable,
            &Value::string(text).with_marks(assignment.marks()),
            given,
        );
        self.passed.options.push(PassedOption::Variables(layer));
    }

    /// `demand` is the element that requires the file to exist.
    fn add_var_file(&mut self, path: &str, demand: Option<(&Setting, usize)>) {
        let path = self.unit.folder.real_path(&join(&self.folder.module_dir, path));
        let real = self.folder.real_path(self.reader, &path);
        if self.folder.generated_at(&path).is_some() || self.reader.canonicalize(&real).is_ok() {
            return self.passed.options.push(PassedOption::File(path));
        }
        let Some((setting, index)) = demand else { return };
        let written = self.part_of(setting, PathStep::Index(index)).entry(self.reader);
        let problem =
            Diagnostic::new(Code::UnreadableSource, written.value, "There is no such var file")
                .with_detail("What it sets is unknown.");
        // A hook or a pipeline often writes it.
        self.passed.problems.push(problem.with_caveat(Caveat::MayBeSupplied));
        let reason = Reason::new(Cause::UnreadableFile, "a var file of the unit does not exist");
        self.add_unknown_because(reason);
    }

    /// None if even their number is unknown, in which case they may set anything.
    fn elements(&mut self, list: &Setting) -> Vec<Value> {
        if !list.value.is_known() {
            self.add_unknown(&list.value);
        }
        list.value.values().map(|it| it.clone().with_marks(list.value.marks())).collect()
    }

    fn add_unknown_variable(&mut self, name: &str, cause: &Value) {
        let (Some(variable), Some(unknown)) = (self.module.variables.get(name), cause.as_unknown())
        else {
            return;
        };
        let input = Input {
            value: variable.unknown(unknown.reason.clone()),
            source: InputSource::Unreadable,
        };
        let layer = Layer::new(None, [(variable.name.clone(), input)].into_iter().collect());
        self.passed.options.push(PassedOption::Variables(layer));
    }

    fn add_unknown(&mut self, cause: &Value) {
        if let Some(unknown) = cause.first_unknown() {
            self.add_unknown_because(unknown.reason.clone());
        }
    }

    fn add_unknown_because(&mut self, reason: Reason) {
        let mut layer = Layer::default();
        layer.set_others_unknown(reason);
        self.passed.options.push(PassedOption::Variables(layer));
    }

    fn part_of(&self, setting: &Setting, step: PathStep) -> Given {
        Given { unit: self.unit.clone(), place: Place::PartOf(setting.clone(), step) }
    }
}

fn known_start(text: &Value) -> &str {
    text.as_unknown().map_or("", |it| it.prefix())
}

/// A value that a unit passes.
struct Given {
    unit: Arc<Unit>,
    place: Place,
}

enum Place {
    /// `variable` stands in if the input cannot be traced.
    Input {
        name: SmolStr,
        variable: Location,
    },
    PartOf(Setting, PathStep),
}

impl ComputedInput for Given {
    fn entry(&self, reader: &Reader) -> Written {
        match &self.place {
            Place::Input { name, variable } => {
                written(self.unit.input_entry(reader, name), variable)
            }
            Place::PartOf(setting, step) => {
                let value = setting.attribute.part_location(slice::from_ref(step));
                Written { value, key: None, is_exact: false }
            }
        }
    }

    fn origin(&self, reader: &Reader, path: &[PathStep]) -> Written {
        match &self.place {
            Place::Input { name, variable } => {
                written(self.unit.input_origin(reader, name, path), variable)
            }
            Place::PartOf(setting, step) => {
                let Origin { value, key, .. } =
                    self.unit.origin_in(reader, setting, slice::from_ref(step));
                Written { value, key, is_exact: false }
            }
        }
    }

    fn assumption(&self) -> Option<SmolStr> {
        match &self.place {
            Place::Input { name, .. } => self.unit.assumed_env_of(name).cloned(),
            Place::PartOf(..) => self.unit.assumed_env.first().cloned(),
        }
    }
}

fn written(origin: Option<Origin>, otherwise: &Location) -> Written {
    match origin {
        Some(Origin { value, key, is_exact, .. }) => Written { value, key, is_exact },
        None => Written { value: otherwise.clone(), key: None, is_exact: false },
    }
}
