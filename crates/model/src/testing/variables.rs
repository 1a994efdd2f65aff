//! The `variables` and `variable` blocks of a test file, and the `variables` of its runs.

mod lookup;

use std::mem;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::{Feature, evaluate_constant, references};
use tfcond_syntax::{Attribute, Block, parse_expression};
use tfcond_value::{Cause, Marks, Reason, Type, Value};

use super::outputs::{Outputs, first_name};
use super::report::Report;
use super::scope::Names;
use crate::module::test_language::is_apply;
use crate::module::{Definition, Table};
use crate::scenario::run::{Standing, as_withheld};
use crate::secrets::Secrets;
use crate::{
    Caveat, Code, Diagnostic, Frame, Input, InputSource, Located, Location, Module, SourceFile,
    System, Variable,
};

const MAY_LACK_VALUE: Standing =
    Standing::Uncertain(Cause::NoInput, "it may lack a value for a variable");
const MAY_LOSE_DEFAULT: Standing = Standing::Uncertain(
    Cause::Undetermined,
    "this release may lose the default of an ephemeral variable when a run applies",
);

pub(super) struct FileVariables {
    declared: Table<SmolStr, Arc<Variable>>,
    assigned: Assigned,
    /// Terraform evaluates each once, when a run first needs it.
    settled: FxHashMap<SmolStr, (Input, Standing)>,
    /// Those being evaluated, the outermost first.
    pending: Vec<SmolStr>,
}

impl FileVariables {
    pub(super) fn new(file: &Arc<SourceFile>, report: &mut Report) -> FileVariables {
        let blocks = file.blocks().filter(|block| block.kind.text == "variables");
        let assigned: Assigned = blocks.flat_map(|block| by_name(&block)).collect();
        let mut declared: Table<SmolStr, Arc<Variable>> = Table::default();
        for block in file.blocks().filter(|it| it.kind.text == "variable" && it.labels.len() == 1) {
            let mut problems = Vec::new();
            let variable = Arc::new(Variable::new(&Definition::new(block), &mut problems));
            problems.into_iter().for_each(|problem| report.add(problem));
            let (name, location) = (variable.name.clone(), variable.block.header_location());
            let earlier =
                declared.insert(name.clone(), variable).map(|it| it.block.header_location());
            if let Some(other) = earlier.or_else(|| assigned.get(&name).map(Located::name_location))
            {
                report.duplicate(&format!("variable {name:?}"), location, &other);
            }
        }
        FileVariables { declared, assigned, settled: FxHashMap::default(), pending: Vec::new() }
    }
}

/// Works out the variables of one run.
pub(super) struct RunVariables<'a, 'r> {
    pub(super) file: &'a mut FileVariables,
    pub(super) outputs: &'a Outputs,
    pub(super) module: &'a Module,
    /// In a scenario that has the inputs from outside the test file.
    pub(super) frame: Frame<'a>,
    pub(super) report: &'a mut Report<'r>,
    /// What the run's own `variables` set.
    pub(super) own: Assigned,
    /// Every variable and run that has been looked up.
    pub(super) seen: Names,
}

impl RunVariables<'_, '_> {
    /// The module's inputs, and the other names that the run's assertions read.
    pub(super) fn of_run(mut self, run: &Located<Block>) -> (FxHashMap<SmolStr, Input>, Names) {
        self.own = run.blocks_of("variables").flat_map(|it| by_name(&it)).collect();
        let (module, read) = (self.module, variables_read_by(run));
        let mut inputs = FxHashMap::default();
        for (name, attribute) in self.own.clone() {
            let is_declared = module.variables.contains_key(&name);
            let input = if is_declared {
                self.evaluate(&attribute)
            } else {
                self.evaluate_helper(&attribute)
            };
            if !module.files.is_empty()
                && !read.contains(&name)
                && let Some(problem) = module.undeclared_input(&attribute, "The module under test")
            {
                self.report.add(problem.with_caveat(Caveat::TerraformWarns));
            }
            inputs.insert(name, input);
        }
        for (name, variable) in &module.variables {
            if !inputs.contains_key(name)
                && let Some(input) = self.inherited(variable, run)
            {
                inputs.insert(name.clone(), input);
            }
        }
        for name in read.into_iter().filter(|name| !module.variables.contains_key(name)) {
            if let Some(input) = inputs.get(&name).cloned().or_else(|| self.for_assertion(&name)) {
                let value = self.secrets().withhold_input(&name, input.value);
                self.seen.variables.insert(name, value);
            }
        }
        (inputs, self.seen)
    }

    /// The input for a variable of the module that `run` itself does not set.
    fn inherited(&mut self, variable: &Variable, run: &Located<Block>) -> Option<Input> {
        let name = &variable.name;
        if let Some(input) = self.of_file(name).or_else(|| self.global(name, Some(variable))) {
            return Some(input);
        }
        if variable.default.is_none() && variable.block.location().is_in_broken_item() {
            self.report.lower(MAY_LACK_VALUE);
        } else if variable.default.is_none() {
            self.report_unset(name, run.header_location());
        } else if variable.marks.contains(Marks::EPHEMERAL)
            && is_apply(run)
            && !self.report.release.has(Feature::TestEphemeralDefaults)
        {
            self.report.lower(MAY_LOSE_DEFAULT);
        }
        None
    }

    /// Newer releases evaluate all of a file's variables, whether or not a run needs them.
    pub(super) fn settle_the_rest(&mut self) {
        if self.report.release.has(Feature::TestFileVariableReferences) {
            let names = self.file.declared.keys().chain(self.file.assigned.keys());
            for name in names.cloned().collect::<Vec<_>>() {
                self.of_file(&name);
            }
        }
    }

    fn for_assertion(&mut self, name: &SmolStr) -> Option<Input> {
        match self.file.assigned.get(name).cloned() {
            Some(attribute) if self.report.is_opentofu() => Some(self.evaluate_helper(&attribute)),
            _ => self.of_file(name).or_else(|| self.global(name, None)),
        }
    }

    fn of_file(&mut self, name: &SmolStr) -> Option<Input> {
        if self.report.is_opentofu() {
            // What it reads depends on the run.
            return Some(self.evaluate(&self.file.assigned.get(name)?.clone()));
        }
        let (input, standing) =
            self.file.settled.get(name).cloned().or_else(|| self.settle(name))?;
        self.report.lower(standing);
        Some(input)
    }

    /// Evaluates a variable of the file, and keeps what that means for each run that needs it.
    fn settle(&mut self, name: &SmolStr) -> Option<(Input, Standing)> {
        let of_run = mem::replace(&mut self.report.standing, Standing::Sound);
        self.file.pending.push(name.clone());
        let input = match self.file.assigned.get(name).cloned() {
            Some(attribute) => Some(self.evaluate(&attribute)),
            None => self.file.declared.get(name).cloned().map(|it| self.of_declaration(&it)),
        };
        self.file.pending.pop();
        let mut standing = mem::replace(&mut self.report.standing, of_run);
        if standing == Standing::Refused
            && self.report.release.has(Feature::TestFileVariableReferences)
        {
            // The error is the file's, and the run is skipped.
            standing = MAY_LACK_VALUE;
        }
        let settled = (input?, standing);
        self.file.settled.insert(name.clone(), settled.clone());
        Some(settled)
    }

    /// Terraform converts the value, but neither validates nor marks it.
    fn of_declaration(&mut self, variable: &Variable) -> Input {
        let default = || {
            let source = InputSource::File(variable.default_attribute.clone()?);
            Some(Input { value: variable.default.clone()?, source })
        };
        let Some(Input { value, source }) =
            self.global(&variable.name, Some(variable)).or_else(default)
        else {
            self.report_unset(&variable.name, variable.block.header_location());
            return Input { value: unset(&variable.name), source: InputSource::Environment };
        };
        let value = variable.accept(&value).unwrap_or_else(|rejection| {
            let location = match &source {
                InputSource::File(attribute) => attribute.value_location(),
                _ => variable.block.header_location(),
            };
            self.report.add(variable.rejection_problem(&rejection, location));
            unset(&variable.name)
        });
        Input { value: as_withheld(value), source }
    }

    /// From a var file, an option or the environment, whose text is read as its `declaration` says.
    fn global(&mut self, name: &str, declaration: Option<&Variable>) -> Option<Input> {
        let evaluation = self.frame.instance.evaluation;
        let is_declared = evaluation.root.module.variables.contains_key(name);
        let (text, source) = match evaluation.scenario.input(name) {
            None | Some(Input { source: InputSource::Environment, .. }) => {
                (evaluation.reader.env(&format!("TF_VAR_{name}"))?, InputSource::Environment)
            }
            // The root module had no declaration to read the option's text by.
            Some(Input { value, source }) if source.is_unwritten() && !is_declared => {
                (value.as_str()?.to_owned(), source.clone())
            }
            Some(input) => return Some(input.clone()),
        };
        if let Some(variable) = declaration {
            let (input, problem) = Input::parse(variable, &text, source);
            problem.into_iter().for_each(|problem| self.report.add(problem));
            return Some(input);
        }
        let parsed = parse_expression(&text).ok().and_then(|it| evaluate_constant(&it).ok());
        let value = match parsed {
            Some(value) if self.report.release.has(Feature::TestVariableBlocks) => value,
            _ => Value::string(text),
        };
        // No declaration says whether it is a secret.
        Some(Input { value: value.with_marks(Marks::WITHHELD), source })
    }

    /// As `evaluate`, for a variable that the module does not have: OpenTofu ignores its errors.
    fn evaluate_helper(&mut self, attribute: &Located<Attribute>) -> Input {
        let (reported, standing) = (self.report.problems.len(), self.report.standing);
        let input = self.evaluate(attribute);
        if self.report.is_opentofu() {
            self.report.problems.truncate(reported);
            self.report.standing = standing;
        }
        input
    }

    /// Only a warning, since the command line can still set it.
    fn report_unset(&mut self, name: &str, location: Location) {
        self.report.lower(MAY_LACK_VALUE);
        if location.file.may_hide(name) {
            return;
        }
        let detail = format!(
            "The test fails unless its command line or TF_VAR_{name} sets it. Set it in a variables block."
        );
        let summary = format!("The test has no value for var.{name}");
        let problem = Diagnostic::new(Code::MissingInput, location, summary).with_detail(detail);
        self.report.add(problem.with_caveat(Caveat::MayBeSupplied));
    }

    fn secrets(&self) -> &Secrets {
        &self.frame.instance.evaluation.root.secrets
    }
}

type Assigned = Table<SmolStr, Located<Attribute>>;

fn by_name(block: &Located<Block>) -> Assigned {
    block.attributes().map(|it| (it.name.text.clone(), it)).collect()
}

fn variables_read_by(run: &Block) -> FxHashSet<SmolStr> {
    let attributes = run.body.blocks.iter().flat_map(|block| &block.body.attributes);
    let read = attributes.flat_map(|it| references(&it.value)).filter(|it| it.root == "var");
    read.filter_map(|it| first_name(it.steps)).cloned().collect()
}

fn unset(name: &str) -> Value {
    let reason = Reason::new(Cause::NoInput, format!("the test has no value for {name}"));
    Value::unknown(Type::Dynamic, reason)
}
