//! The inputs from one source, such as a var file or the environment.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::evaluate_constant;
use tfcond_syntax::{Attribute, parse_expression};
use tfcond_value::{Cause, PathStep, Reason, Type, Value};

use crate::paths::file_name;
use crate::{Code, Diagnostic, Located, Location, Reader, SourceFile, Variable};

#[derive(Default)]
pub struct Layer {
    /// `None` for the environment and for options.
    pub file: Option<Arc<Path>>,
    pub inputs: FxHashMap<SmolStr, Input>,
    /// What keeps Terraform from loading it, whatever the module is.
    pub(super) problems: Vec<Diagnostic>,
    /// What is wrong with the text for a variable, which matters only if that text wins.
    pub faults: Vec<(SmolStr, Diagnostic)>,
    lost: Option<Lost>,
}

/// Stands for the inputs in text that cannot be read.
struct Lost {
    input: Input,
    /// `None` if not even the names in it are to be had.
    text: Option<Arc<SourceFile>>,
}

/// A value for a root variable, before conversion.
#[derive(Clone)]
pub struct Input {
    pub value: Value,
    pub source: InputSource,
}

#[derive(Clone)]
pub enum InputSource {
    File(Located<Attribute>),
    /// Where we cannot see: in text that cannot be read, or in a pipeline.
    Unreadable,
    Flag,
    Environment,
    /// A `-var` in `TF_CLI_ARGS` or its like.
    CliArgs,
    /// A wrapper works it out from files in a language of its own.
    Computed(Arc<dyn ComputedInput>),
}

/// Tells how a wrapper came by an input. That may take evaluating, so it is asked only when needed.
pub trait ComputedInput: Send + Sync {
    /// Where it is given its name.
    fn entry(&self, reader: &Reader) -> Written;

    /// Where the part of its value at `path` comes from.
    fn origin(&self, reader: &Reader, path: &[PathStep]) -> Written;

    /// The unset environment variable whose fallback it is made from.
    fn assumption(&self) -> Option<SmolStr>;
}

/// Where a value is written.
pub struct Written {
    pub value: Location,
    pub key: Option<Location>,
    /// It is the value itself, and not something that holds it or computes it.
    pub is_exact: bool,
}

impl Layer {
    pub fn new(file: Option<Arc<Path>>, inputs: FxHashMap<SmolStr, Input>) -> Layer {
        Layer { file, inputs, ..Layer::default() }
    }

    /// The layer of a file that may set any variable that `text` names, or any at all without one.
    pub(super) fn unreadable(path: &Path, text: Option<Arc<SourceFile>>) -> Layer {
        let trouble = if text.is_some() { "has a syntax error" } else { "cannot be read" };
        let reason = Reason::new(Cause::UnreadableFile, format!("{} {trouble}", file_name(path)));
        let input =
            Input { value: Value::unknown(Type::Dynamic, reason), source: InputSource::Unreadable };
        Layer { file: Some(path.into()), lost: Some(Lost { input, text }), ..Layer::default() }
    }

    /// Has it set every variable that it does not name, to a value that is unknown.
    pub fn set_others_unknown(&mut self, reason: Reason) {
        let input =
            Input { value: Value::unknown(Type::Dynamic, reason), source: InputSource::Unreadable };
        self.lost = Some(Lost { input, text: None });
    }

    pub fn get(&self, name: &str) -> Option<&Input> {
        if let Some(input) = self.inputs.get(name) {
            return Some(input);
        }
        let Lost { input, text } = self.lost.as_ref()?;
        text.as_ref().is_none_or(|file| file.may_hide(name)).then_some(input)
    }
}

impl Input {
    /// From the text of an option or an environment variable. Unknown, with the reason, if that
    /// text is not valid.
    pub fn parse(
        variable: &Variable,
        text: &str,
        source: InputSource,
    ) -> (Input, Option<Diagnostic>) {
        if variable.takes_text() {
            return (Input { value: Value::string(text), source }, None);
        }
        let parsed = parse_expression(text).map_err(|error| error.message);
        let message = match parsed
            .and_then(|it| evaluate_constant(&it).map_err(|error| error.summary.clone()))
        {
            Ok(value) => return (Input { value, source }, None),
            Err(message) if variable.marks.is_empty() => message,
            Err(_) => String::new(),
        };
        let name = &variable.name;
        let detail =
            format!("What {} gives is not a constant expression. {message}", source.describe(name));
        let summary = format!("Invalid value for var.{name}");
        let location = match &source {
            InputSource::File(attribute) => attribute.value_location(),
            _ => variable.block.header_location(),
        };
        let problem = Diagnostic::new(Code::InvalidValue, location, summary);
        let reason = Reason::new(Cause::Mistake, format!("the value of var.{name} is not valid"));
        (
            Input { value: variable.unknown(reason), source },
            Some(problem.with_detail(detail.trim_end())),
        )
    }
}

impl InputSource {
    /// Whether it is in no file, and so cannot be marked.
    pub fn is_unwritten(&self) -> bool {
        matches!(self, InputSource::Flag | InputSource::Environment | InputSource::CliArgs)
    }

    pub fn describe(&self, variable: &str) -> String {
        match self {
            InputSource::File(attribute) => file_name(&attribute.site.file.path).to_owned(),
            InputSource::Unreadable => "a var file that cannot be read".to_owned(),
            InputSource::Flag => "--var".to_owned(),
            InputSource::Environment => format!("TF_VAR_{variable}"),
            InputSource::CliArgs => "TF_CLI_ARGS".to_owned(),
            InputSource::Computed(_) => "the input".to_owned(),
        }
    }
}
