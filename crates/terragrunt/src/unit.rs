//! What a unit gives to Terraform, once its includes are merged.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::paths::file_name;
use tfcond_model::{Cursor, Diagnostic, Lead, Location, Origin, Reader, SourceFile};
use tfcond_value::{Cause, PathStep, Reason, Value};

use crate::evaluation::{
    ConfigFrame, Env, EnvDefaults, Evaluation, doubt_unless_in, unset_variable,
};
use crate::file::Section;
use crate::folder::Folder;
use crate::generate::{Generate, Generated};
use crate::setting::Setting;

pub struct Unit {
    pub folder: Folder,
    /// Its `terragrunt.hcl`, where that really is.
    pub file: PathBuf,
    pub included: Vec<PathBuf>,
    /// Every Terragrunt file that was read for it.
    pub files: Vec<Arc<SourceFile>>,
    pub source: Option<Setting>,
    pub generated: Vec<Generate>,
    /// The name of the backend in `remote_state`.
    pub backend: Option<Setting>,
    pub terraform_binary: Option<Setting>,
    /// As Terragrunt has them, before it turns them into text.
    pub inputs: BTreeMap<SmolStr, Value>,
    /// Why any other variable may be set too.
    pub other_inputs: Option<Reason>,
    /// Those that apply to a plan.
    pub extra_arguments: Vec<ExtraArguments>,
    /// An include or some text is lost, so a source, generated files or arguments may be missing.
    pub is_incomplete: bool,
    /// It reads `values` and has none, so it is only there for stacks to copy.
    pub lacks_values: bool,
    /// The environment variables that are not set here, and whose defaults were taken.
    pub assumed_env: Vec<SmolStr>,
    /// The same unit with those variables unknown. What differs from it rests on a guess.
    pub unassumed: Option<Arc<Unit>>,
    pub problems: Vec<Diagnostic>,
    env: Env,
    defaults: EnvDefaults,
}

#[derive(Debug, Clone)]
pub struct ExtraArguments {
    pub name: SmolStr,
    pub arguments: Option<Setting>,
    pub required_var_files: Option<Setting>,
    pub optional_var_files: Option<Setting>,
    pub env_vars: Option<Setting>,
}

impl Unit {
    pub fn read(reader: &Reader, folder: &Folder, env: &Env) -> Arc<Unit> {
        reader.memoize((folder.clone(), env.clone()), |_| {
            let mut unit = Unit::evaluate(reader, folder, env, EnvDefaults::Taken);
            if !unit.assumed_env.is_empty() {
                let unassumed = Unit::evaluate(reader, folder, env, EnvDefaults::Unknown);
                doubt_unless_in(&mut unit.problems, &unassumed.problems);
                unit.unassumed = Some(Arc::new(unassumed));
            }
            Arc::new(unit)
        })
    }

    /// An unset environment variable on whose default the input `name` rests.
    pub fn assumed_env_of(&self, name: &str) -> Option<&SmolStr> {
        let unassumed = self.unassumed.as_ref()?;
        let value = unassumed.inputs.get(name);
        if value == self.inputs.get(name) {
            return None;
        }
        let reason = match value {
            Some(value) => value.first_unknown().map(|it| &it.reason),
            None => unassumed.other_inputs.as_ref(),
        };
        let named = self.assumed_env.iter().find(|it| reason == Some(&unset_variable(it)));
        named.or(self.assumed_env.first())
    }

    /// Where the part at `path` of the input `name` was written, in whichever file.
    pub fn input_origin(
        &self,
        reader: &Reader,
        name: &str,
        path: &[PathStep],
    ) -> Option<Origin<'static>> {
        let mut path = as_written(self.inputs.get(name)?, path);
        path.insert(0, PathStep::Key(name.into()));
        self.evaluate_again(reader, |main| {
            Some(main.input_supplier(&mut path)?.origin(path).detached())
        })
    }

    /// The entry that sets the input `name`. Unlike its origin, it may only refer to the value.
    pub fn input_entry(&self, reader: &Reader, name: &str) -> Option<Origin<'static>> {
        self.inputs.get(name)?;
        let mut path = [PathStep::Key(name.into())];
        self.evaluate_again(reader, |main| {
            Some(main.input_supplier(&mut path)?.entry(path).detached())
        })
    }

    /// Where the part at `path` of one of its settings was written.
    pub fn origin_in(
        &self,
        reader: &Reader,
        setting: &Setting,
        path: &[PathStep],
    ) -> Origin<'static> {
        let origin = self.evaluate_again(reader, |main| {
            let file = &setting.attribute.site.file;
            let frame = main.family().into_iter().find(|it| it.source().path == file.path)?;
            let lead = Lead::into_attribute(&setting.attribute, frame);
            Some(lead.origin(setting.path.iter().chain(path).cloned()).detached())
        });
        origin.unwrap_or_else(|| Origin::of(&setting.attribute))
    }

    /// Gives `look` the attribute around `place` in one of its files, as this unit evaluates it.
    pub fn with_cursor<T>(
        &self,
        reader: &Reader,
        place: &Location,
        look: impl for<'e> FnOnce(Cursor<'e, ConfigFrame<'e>>) -> T,
    ) -> Option<T> {
        self.evaluate_again(reader, |main| main.with_cursor(place, look))
    }

    fn evaluate_again<T>(
        &self,
        reader: &Reader,
        work: impl FnOnce(ConfigFrame) -> Option<T>,
    ) -> Option<T> {
        let evaluation = Evaluation::new(reader, &self.env, self.defaults);
        work(evaluation.main(&self.folder, &self.folder.dir.join(file_name(&self.file))).ok()?)
    }

    fn evaluate(reader: &Reader, folder: &Folder, env: &Env, defaults: EnvDefaults) -> Unit {
        let evaluation = Evaluation::new(reader, env, defaults);
        let path = folder.unit_file_in(reader, &folder.dir);
        let mut unit = Unit::empty(folder, folder.real_path(&path), env, defaults);
        match evaluation.main(folder, &path) {
            Ok(main) => unit.fill(main),
            Err(error) => {
                evaluation.report(Diagnostic::unreadable(&unit.file, &error));
                let why = format!("{} cannot be read", file_name(&path));
                unit.other_inputs = Some(Reason::new(Cause::UnreadableFile, why));
                unit.is_incomplete = true;
            }
        }
        let included = evaluation.frames().filter(|it| it.is_included());
        Unit {
            included: included.map(|it| it.source().path.to_path_buf()).collect(),
            files: evaluation.files(),
            lacks_values: evaluation.lacks_values.get(),
            assumed_env: evaluation.assumed_env.take().into_iter().unique().collect(),
            problems: evaluation.take_problems(),
            ..unit
        }
    }

    fn empty(folder: &Folder, file: PathBuf, env: &Env, defaults: EnvDefaults) -> Unit {
        Unit {
            folder: folder.clone(),
            file,
            included: Vec::new(),
            files: Vec::new(),
            source: None,
            generated: Vec::new(),
            backend: None,
            terraform_binary: None,
            inputs: BTreeMap::new(),
            other_inputs: None,
            extra_arguments: Vec::new(),
            is_incomplete: false,
            lacks_values: false,
            assumed_env: Vec::new(),
            unassumed: None,
            problems: Vec::new(),
            env: env.clone(),
            defaults,
        }
    }

    /// Each file of the family overrides those before it.
    fn fill(&mut self, main: ConfigFrame) {
        main.check();
        let mut generated = Generated::default();
        let mut arguments: Vec<(ConfigFrame, &Section)> = Vec::new();
        for frame in main.family() {
            let file = frame.file();
            let top_level = |name| Setting::new(frame, file.attribute(name));
            let in_block =
                |kind, name| Setting::new(frame, file.section(kind, "")?.attribute(name));
            let backend = in_block("remote_state", "backend")
                .or_else(|| top_level("remote_state")?.part("backend"));
            self.source = in_block("terraform", "source").or(self.source.take());
            self.backend = backend.or(self.backend.take());
            self.terraform_binary = top_level("terraform_binary").or(self.terraform_binary.take());
            generated.add_file(frame);
            let nested = file.sections("terraform").flat_map(|it| &it.sections);
            for section in nested.filter(|it| it.kind() == "extra_arguments") {
                match arguments.iter_mut().find(|(_, earlier)| earlier.name == section.name) {
                    Some(earlier) => *earlier = (frame, section),
                    None => arguments.push((frame, section)),
                }
            }
        }
        let inputs = main.inputs();
        (self.inputs, self.other_inputs) = (inputs.known, inputs.rest);
        self.extra_arguments = arguments
            .into_iter()
            .filter_map(|(frame, it)| ExtraArguments::new(frame, it))
            .collect();
        self.is_incomplete = generated.is_incomplete || main.gap_in_family().is_some();
        self.generated = generated.files;
    }
}

impl ExtraArguments {
    /// `None` if they are not for a plan. If that is not known, neither are they.
    fn new(frame: ConfigFrame, section: &Section) -> Option<ExtraArguments> {
        let commands = frame.value(section.attribute("commands")?);
        let is_for_plan = commands.values().any(|it| it.as_str() == Some("plan"));
        let doubt = if is_for_plan { None } else { Some(commands.first_unknown()?) };
        let setting = |name| {
            let mut setting = Setting::new(frame, section.attribute(name))?;
            if let Some(unknown) = doubt {
                setting.value = unknown.derive(setting.value.ty());
            }
            Some(setting)
        };
        Some(ExtraArguments {
            name: section.name.clone(),
            arguments: setting("arguments"),
            required_var_files: setting("required_var_files"),
            optional_var_files: setting("optional_var_files"),
            env_vars: setting("env_vars"),
        })
    }
}

/// A set reaches Terraform as a list, so a path may count elements that were written in another order.
fn as_written(value: &Value, path: &[PathStep]) -> Vec<PathStep> {
    let mut path = path.to_vec();
    let mut part = value.clone();
    for step in &mut path {
        let Some(position) = step.position_in(&part) else { break };
        *step = part.step_to(position);
        (_, part) = part.pair_at(position);
    }
    path
}
