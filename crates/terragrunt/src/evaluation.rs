//! Evaluates the files of one unit or stack. Each attribute is computed when it is first read.

mod export;
mod functions;
mod host;
mod include;
mod inputs;
mod names;
mod origin;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, ptr};

use elsa::FrozenVec;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{ErrorKind, StepBudget, evaluate};
use tfcond_model::paths::file_name;
use tfcond_model::{Caveat, Code, Diagnostic, Located, Reader, Related, Role, Site, SourceFile};
use tfcond_syntax::{Attribute, Expr, ExprKind, ObjectItem};
use tfcond_value::{Cause, Reason, Type, Value, convert};

pub use self::functions::functions;
pub(crate) use self::functions::unset_variable;
use self::include::Include;
use crate::file::{ConfigFile, Section};
use crate::folder::Folder;
use crate::merge::{PartialMap, Strategy};

/// What a scenario puts over the real environment.
pub type Env = Arc<BTreeMap<SmolStr, String>>;

/// How many attributes may wait for each other. Keeps a long chain from overflowing the stack.
const MOST_WAITING: usize = 100;

pub(crate) struct Evaluation<'r> {
    reader: &'r Reader<'r>,
    env: &'r Env,
    defaults: EnvDefaults,
    configs: FrozenVec<Box<Config>>,
    boundary: OnceCell<PathBuf>,
    budget: StepBudget,
    waiting: Cell<usize>,
    problems: RefCell<Vec<Diagnostic>>,
    /// The unset environment variables whose defaults were taken.
    pub(crate) assumed_env: RefCell<Vec<SmolStr>>,
    /// `values` was read, and no stack gives any.
    pub(crate) lacks_values: Cell<bool>,
}

/// What `get_env` gives for a variable that is not set here, but may be in a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EnvDefaults {
    Taken,
    Unknown,
}

/// A file, as it is read for one unit or stack.
struct Config {
    file: Arc<ConfigFile>,
    /// Where Terragrunt sees it.
    path: PathBuf,
    folder: Arc<Folder>,
    usage: Usage,
    includes: OnceCell<Vec<Include>>,
    /// By address. `None` while it is being computed.
    values: RefCell<FxHashMap<usize, Option<Value>>>,
    /// What other files see of it.
    export: OnceCell<Value>,
    progress: Cell<Progress>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct ConfigId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// The unit's or the stack's own file.
    Main,
    IncludedBy(ConfigId),
    /// By `read_terragrunt_config`, or for `values`.
    Read,
    /// By `read_tfvars_file`.
    VarFile,
}

/// Of the evaluation of all that a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    NotStarted,
    UnderWay,
    Done,
}

/// A place in a Terragrunt file, which decides what names and paths mean.
#[derive(Clone, Copy)]
pub struct ConfigFrame<'e> {
    evaluation: &'e Evaluation<'e>,
    id: ConfigId,
    config: &'e Config,
    stage: Stage,
}

/// Terragrunt reads a file in this order, and each stage sees only the names from before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Includes,
    Locals,
    Rest,
}

impl<'r> Evaluation<'r> {
    pub(crate) fn new(reader: &'r Reader<'r>, env: &'r Env, defaults: EnvDefaults) -> Self {
        Evaluation {
            reader,
            env,
            defaults,
            configs: FrozenVec::new(),
            boundary: OnceCell::new(),
            budget: StepBudget::new(StepBudget::BASE),
            waiting: Cell::new(0),
            problems: RefCell::default(),
            assumed_env: RefCell::default(),
            lacks_values: Cell::new(false),
        }
    }

    /// The file at `path`, as the main one of `folder`.
    pub(crate) fn main(&self, folder: &Folder, path: &Path) -> io::Result<ConfigFrame<'_>> {
        self.open(&Arc::new(folder.clone()), path, Usage::Main)
    }

    /// The files that have been opened, in that order.
    pub(crate) fn frames(&self) -> impl Iterator<Item = ConfigFrame<'_>> {
        (0..self.configs.len()).map(|index| self.frame(ConfigId(index)))
    }

    pub(crate) fn files(&self) -> Vec<Arc<SourceFile>> {
        self.frames().map(|it| it.source().clone()).unique_by(|it| it.path.clone()).collect()
    }

    /// A file that is only there to be copied or rendered is not evaluated where it stands, so what it fails
    /// to find there is no mistake.
    pub(crate) fn take_problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.problems.take();
        let is_template = problems.iter().any(|it| it.caveats.contains(&Caveat::InTemplate));
        if is_template || self.lacks_values.get() {
            problems
                .retain(|it| !matches!(it.code, Code::EvaluationError | Code::UnreadableSource));
        }
        problems
    }

    pub(crate) fn report(&self, problem: Diagnostic) {
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    fn open(&self, folder: &Arc<Folder>, path: &Path, usage: Usage) -> io::Result<ConfigFrame<'_>> {
        let is_same = |it: &Config| it.usage == usage && it.path == path && it.folder == *folder;
        if let Some(frame) = self.frames().find(|frame| is_same(frame.config)) {
            return Ok(frame);
        }
        let role = if usage == Usage::VarFile { Role::Variables } else { Role::Wrapper };
        let file = ConfigFile::load(self.reader, &folder.real_path(path), role)?;
        self.budget.add_code(file.source.text.len());
        file.problems.iter().for_each(|problem| self.report(problem.clone()));
        self.configs.push(Box::new(Config {
            file,
            path: path.to_owned(),
            folder: folder.clone(),
            usage,
            includes: OnceCell::new(),
            values: RefCell::default(),
            export: OnceCell::new(),
            progress: Cell::new(Progress::NotStarted),
        }));
        Ok(self.frame(ConfigId(self.configs.len() - 1)))
    }

    fn frame(&self, id: ConfigId) -> ConfigFrame<'_> {
        ConfigFrame { evaluation: self, id, config: &self.configs[id.0], stage: Stage::Rest }
    }
}

impl<'e> ConfigFrame<'e> {
    pub(crate) fn file(self) -> &'e ConfigFile {
        &self.config.file
    }

    pub(crate) fn source(self) -> &'e Arc<SourceFile> {
        &self.file().source
    }

    pub(crate) fn report(self, problem: Diagnostic) {
        self.evaluation.report(problem);
    }

    /// Evaluates all that Terragrunt would, so that every mistake is reported.
    pub(crate) fn check(self) {
        if self.config.progress.get() != Progress::NotStarted {
            return;
        }
        self.config.progress.set(Progress::UnderWay);
        for section in &self.file().sections {
            self.inside(section.kind()).check_section(section);
        }
        for attribute in &self.file().attributes {
            self.value(attribute);
        }
        self.merged_includes().for_each(ConfigFrame::check);
        self.config.progress.set(Progress::Done);
    }

    fn check_section(self, section: &Section) {
        // What a stack passes on in nested blocks is evaluated in the unit.
        if !self.file().is_stack() {
            section.sections.iter().for_each(|inner| self.check_section(inner));
        }
        for attribute in &section.attributes {
            self.value(attribute);
        }
    }

    /// The frame for what is in a top-level block of this kind.
    pub(crate) fn inside(self, kind: &str) -> ConfigFrame<'e> {
        let stage = match kind {
            "include" => Stage::Includes,
            "locals" => Stage::Locals,
            _ => Stage::Rest,
        };
        ConfigFrame { stage, ..self }
    }

    /// An error is reported, and leaves an unknown.
    pub(crate) fn value(self, attribute: &Located<Attribute>) -> Value {
        let (key, waiting) = (ptr::from_ref(&**attribute).addr(), &self.evaluation.waiting);
        let earlier = self.config.values.borrow().get(&key).cloned();
        match earlier {
            Some(Some(value)) => return value,
            Some(None) => return self.cycle_through(attribute),
            None if waiting.get() == MOST_WAITING => {
                let why = format!("it is at the end of a chain of over {MOST_WAITING} references");
                return unknown(Cause::Limit, why);
            }
            None => {}
        }
        self.config.values.borrow_mut().insert(key, None);
        waiting.set(waiting.get() + 1);
        let value = self.compute(&attribute.site, &attribute.value);
        waiting.set(waiting.get() - 1);
        self.config.values.borrow_mut().insert(key, Some(value.clone()));
        value
    }

    fn cycle_through(self, attribute: &Located<Attribute>) -> Value {
        let prefix = if self.stage == Stage::Locals { "local." } else { "" };
        let summary = format!("{prefix}{} depends on itself", attribute.name.text);
        self.report(Diagnostic::new(Code::ReferenceCycle, attribute.name_location(), &summary));
        unknown(Cause::Mistake, summary)
    }

    /// `inputs` holds many values in one expression. One that fails or is unknown must not take
    /// the others with it, so an object or a `merge` is then put together from its parts.
    fn compute(self, site: &Site, expr: &Expr) -> Value {
        let error = match evaluate(expr, &self) {
            Ok(value) if value.as_unknown().is_none_or(|it| it.reason.is_limit()) => return value,
            Ok(value) => return self.compute_by_parts(site, expr).unwrap_or(value),
            Err(error) => error,
        };
        let code = match error.kind {
            ErrorKind::UnknownName => Code::InvalidReference,
            _ => Code::EvaluationError,
        };
        let mut problem = Diagnostic::from_error(code, site, &error);
        if let Some((_, section)) = self.generating_block() {
            let header = section.block.header_location();
            problem
                .related
                .push(Related::new(header, "This block generates it, with these values"));
        }
        self.report(problem);
        self.compute_by_parts(site, expr).unwrap_or_else(|| self.broken())
    }

    fn compute_by_parts(self, site: &Site, expr: &Expr) -> Option<Value> {
        let parts: Vec<Value> = match &expr.unwrapped().kind {
            ExprKind::Object(items) => items.iter().map(|it| self.compute_item(site, it)).collect(),
            ExprKind::Call(call) if call.name.text == "merge" && !call.expands_last => {
                call.arguments.iter().map(|it| self.compute(site, it)).collect()
            }
            _ => return None,
        };
        let mut merged = PartialMap::default();
        for part in &parts {
            merged = merged.merge(PartialMap::new(part)?, Strategy::Shallow, &mut Vec::new());
        }
        Some(merged.into_value())
    }

    /// An object of just this item.
    fn compute_item(self, site: &Site, item: &ObjectItem) -> Value {
        let (key, value) = (self.compute(site, &item.key), self.compute(site, &item.value));
        if let Some(unknown) = key.as_unknown() {
            return unknown.derive(Type::Dynamic);
        }
        match convert(&key, &Type::String).ok().and_then(|it| it.as_smol_str().cloned()) {
            Some(name) => Value::object([(name, value)]).with_marks(key.marks()),
            None => self.broken(),
        }
    }

    /// Stands for what a mistake in this file has cost.
    fn broken(self) -> Value {
        Value::unknown(Type::Dynamic, self.mistake())
    }

    pub(crate) fn mistake(self) -> Reason {
        let name = file_name(&self.config.path);
        if self.file().is_encrypted {
            return Reason::new(Cause::UnreadableFile, format!("{name} is encrypted"));
        }
        Reason::new(Cause::Mistake, format!("{name} has an error"))
    }
}

/// Notes which of `problems` go away if the defaults of `get_env` are not taken.
pub(crate) fn doubt_unless_in(problems: &mut [Diagnostic], certain: &[Diagnostic]) {
    for problem in problems {
        if !certain.iter().any(|it| it.location == problem.location) {
            problem
                .add_line("This rests on the default of an environment variable that is not set.");
            problem.caveats.push(Caveat::MayBeSupplied);
        }
    }
}

fn unknown(cause: Cause, why: impl Into<SmolStr>) -> Value {
    Value::unknown(Type::Dynamic, Reason::new(cause, why))
}
