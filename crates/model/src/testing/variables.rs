//! The `variables` and `variable` blocks of a test file, and the `variables` of its runs.

use std::mem;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Feature, Reference, evaluate, evaluate_constant, references};
use tfcond_syntax::{Attribute, Block, StepKind, parse_expression};
use tfcond_value::{Cause, Marks, Reason, Type, Value};

use super::outputs::{Outputs, first_name};
use super::report::Report;
use super::scope::TestScope;
use crate::module::test_language::is_apply;
use crate::module::{Definition, Table};
use crate::scenario::run::{Standing, as_withheld};
use crate::secrets::Secrets;
use crate::{
    Caveat, Code, Diagnostic, Frame, Input, InputSource, Located, Location, Module, SourceFile,
    System, Variable, range_through,
};

/// How many of a file's variables may wait for each other.
const MAX_CHAIN: usize = 200;

const MAY_LACK_VALUE: Standing = Standing::Uncertain("it may lack a value for a variable");

pub(super) struct FileVariables {
    declared: Table<SmolStr, Arc<Variable>>,
    assigned: Table<SmolStr, Located<Attribute>>,
    /// Terraform evaluates each once, when a run first needs it.
    settled: FxHashMap<SmolStr, (Input, Standing)>,
    /// Those being evaluated, the outermost first.
    pending: Vec<SmolStr>,
}

impl FileVariables {
    pub(super) fn new(file: &Arc<SourceFile>, report: &mut Report) -> FileVariables {
        let mut assigned = Table::default();
        for block in file.blocks().filter(|block| block.kind.text == "variables") {
            assigned.extend(by_name(&block));
        }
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
    /// Every variable and run that has been looked up.
    pub(super) seen: TestScope<'a>,
}

impl RunVariables<'_, '_> {
    /// The module's inputs. Also looks up what else the run's assertions read.
    pub(super) fn inputs(&mut self, run: &Located<Block>) -> FxHashMap<SmolStr, Input> {
        let own: Table<_, _> = run.blocks_of("variables").flat_map(|it| by_name(&it)).collect();
        let mut inputs = FxHashMap::default();
        for (name, attribute) in &own {
            let input = if self.module.variables.contains_key(name) {
                self.evaluate(attribute, &own)
            } else {
                self.evaluate_helper(attribute, &own)
            };
            inputs.insert(name.clone(), input);
        }
        let loses_ephemeral_defaults =
            is_apply(run) && !self.report.release.has(Feature::TestEphemeralDefaults);
        for variable in self.module.variables.values().filter(|it| !own.contains_key(&it.name)) {
            let input = self.of_file(&variable.name);
            match input.or_else(|| self.global(&variable.name, Some(variable))) {
                Some(input) => _ = inputs.insert(variable.name.clone(), input),
                None if variable.default.is_none() => {
                    self.report_unset(&variable.name, run.header_location());
                }
                None if variable.marks.contains(Marks::EPHEMERAL) && loses_ephemeral_defaults => {
                    self.report.lower(Standing::Uncertain("this release may lose the default of an ephemeral variable when a run applies"));
                }
                None => {}
            }
        }

        let (read, module) = (variables_read_by(run), self.module);
        for name in read.iter().filter(|name| !module.variables.contains_key(*name)) {
            let input = inputs.get(name).cloned().or_else(|| self.for_assertion(name, &own));
            let value = input.map(|it| self.secrets().withhold_input(name, it.value));
            self.seen.variables.extend(value.map(|value| (name.clone(), value)));
        }
        if !self.module.files.is_empty() {
            let unread = own.values().filter(|it| !read.contains(&it.name.text));
            for problem in unread.filter_map(|it| self.module.undeclared_input(it)) {
                self.report.add(problem.with_caveat(Caveat::TerraformWarns));
            }
        }
        inputs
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

    fn for_assertion(&mut self, name: &SmolStr, own: &Assigned) -> Option<Input> {
        match self.file.assigned.get(name) {
            Some(attribute) if self.is_opentofu() => {
                Some(self.evaluate_helper(&attribute.clone(), own))
            }
            _ => self.of_file(name).or_else(|| self.global(name, None)),
        }
    }

    fn of_file(&mut self, name: &SmolStr) -> Option<Input> {
        if let Some((input, standing)) = self.file.settled.get(name) {
            self.report.lower(*standing);
            return Some(input.clone());
        }
        let (attribute, variable) =
            (self.file.assigned.get(name).cloned(), self.file.declared.get(name).cloned());
        if self.is_opentofu() {
            // What it reads depends on the run.
            return Some(self.evaluate(&attribute?, &Table::default()));
        }
        let outer = mem::replace(&mut self.report.standing, Standing::Sound);
        self.file.pending.push(name.clone());
        let input = match (attribute, variable) {
            (Some(attribute), _) => Some(self.evaluate(&attribute, &Table::default())),
            (None, Some(variable)) => Some(self.of_declaration(&variable)),
            (None, None) => None,
        };
        self.file.pending.pop();
        let mut standing = mem::replace(&mut self.report.standing, outer);
        if standing == Standing::Refused
            && self.report.release.has(Feature::TestFileVariableReferences)
        {
            // The error is the file's, and the run is skipped.
            standing = MAY_LACK_VALUE;
        }
        self.report.lower(standing);
        self.file.settled.insert(name.clone(), (input.clone()?, standing));
        input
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

    /// From a var file or the environment, whose text is read as its `declaration` says.
    fn global(&mut self, name: &str, declaration: Option<&Variable>) -> Option<Input> {
        let evaluation = self.frame.instance.evaluation;
        if let Some(input) = evaluation.scenario.input(name)
            && !matches!(input.source, InputSource::Environment)
        {
            return Some(input.clone());
        }
        let text = evaluation.reader.env(&format!("TF_VAR_{name}"))?;
        if let Some(variable) = declaration {
            let (input, problem) = Input::parse(variable, &text, InputSource::Environment);
            problem.into_iter().for_each(|problem| self.report.add(problem));
            return Some(input);
        }
        let parsed = parse_expression(&text).ok().and_then(|it| evaluate_constant(&it).ok());
        let value = match parsed {
            Some(value) if self.report.release.has(Feature::TestVariableBlocks) => value,
            _ => Value::string(text),
        };
        // No declaration says whether it is a secret.
        Some(Input { value: value.with_marks(Marks::WITHHELD), source: InputSource::Environment })
    }

    /// As `evaluate`, for a variable that the module does not have: OpenTofu ignores its errors.
    fn evaluate_helper(&mut self, attribute: &Located<Attribute>, own: &Assigned) -> Input {
        let (reported, standing) = (self.report.problems.len(), self.report.standing);
        let input = self.evaluate(attribute, own);
        if self.is_opentofu() {
            self.report.problems.truncate(reported);
            self.report.standing = standing;
        }
        input
    }

    /// `own` are the variables of the run that `attribute` is in.
    fn evaluate(&mut self, attribute: &Located<Attribute>, own: &Assigned) -> Input {
        let mut scope = TestScope::new(self.frame);
        let mut unbound = Vec::new();
        for reference in references(&attribute.value) {
            let bound = self.bind(attribute, &reference, own, &mut scope);
            unbound.extend(bound.err().map(|problem| *problem));
        }
        // Terraform looks every name up first. OpenTofu only fails on those that it comes to.
        let result = evaluate(&attribute.value, &scope);
        let result = match self.secrets().withhold(&attribute.site, &attribute.value, result) {
            Ok(value) if unbound.is_empty() || self.is_opentofu() => Ok(value),
            Err(error) if unbound.is_empty() => {
                Err(vec![Diagnostic::from_error(Code::EvaluationError, &attribute.site, &error)])
            }
            _ => Err(unbound),
        };
        let value = result.unwrap_or_else(|problems| {
            problems.into_iter().for_each(|problem| self.report.add(problem));
            unset(&attribute.name.text)
        });
        if self.is_opentofu() && value.deep_marks().is_secret_to_terraform() {
            self.report.lower(Standing::Uncertain(
                "OpenTofu may refuse a sensitive or ephemeral value in a test's variables",
            ));
        }
        self.seen.variables.extend(scope.variables);
        self.seen.runs.extend(scope.runs);
        Input { value, source: InputSource::File(attribute.clone()) }
    }

    /// Puts what `reference`, a part of `attribute`, names into `scope`.
    fn bind(
        &mut self,
        attribute: &Located<Attribute>,
        reference: &Reference,
        own: &Assigned,
        scope: &mut TestScope,
    ) -> Result<(), Box<Diagnostic>> {
        let Some(name) = first_name(reference.steps) else { return Ok(()) };
        let location = attribute.site.locate(range_through(reference.expr, 1));
        match reference.root {
            "var" => {
                let value = self.variable(name, location, own)?;
                scope.variables.insert(name.clone(), self.secrets().withhold_input(name, value));
            }
            "run" => {
                if !self.file.pending.is_empty() {
                    self.report.require(Feature::TestFileVariableReferences, location.clone());
                }
                scope.runs.insert(name.clone(), self.outputs.of(name, location)?);
                self.check_output(attribute, reference, name, scope)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// What `var.NAME` is in another variable's value.
    fn variable(
        &mut self,
        name: &SmolStr,
        at: Location,
        own: &Assigned,
    ) -> Result<Value, Box<Diagnostic>> {
        let is_of_file = !self.file.pending.is_empty();
        let sees_file = !self.is_opentofu()
            && (!is_of_file || self.report.release.has(Feature::TestFileVariableReferences));
        if sees_file && self.file.pending.contains(name) {
            let detail = "A variable of the file's variables block cannot read itself. \
                To take a value from outside, declare it in a variable block instead.";
            let problem =
                Diagnostic::new(Code::ReferenceCycle, at, format!("var.{name} waits for itself"));
            return Err(Box::new(problem.with_detail(detail)));
        }
        if self.file.pending.len() >= MAX_CHAIN {
            let problem = Diagnostic::new(Code::LimitExceeded, at, "A limit was reached");
            let detail = format!("This ends a chain of more than {MAX_CHAIN} variables.");
            return Err(Box::new(problem.with_detail(detail)));
        }
        let of_file = if sees_file { self.of_file(name) } else { None };
        if let Some(input) = of_file.or_else(|| self.global(name, None)) {
            return Ok(input.value);
        }

        let in_module = self.module.variables.get(name);
        let default = in_module.and_then(|it| it.default.clone());
        let is_set_here = own.contains_key(name) || self.file.assigned.contains_key(name);
        let is_itself = self
            .file
            .assigned
            .get(name)
            .into_iter()
            .chain(own.get(name))
            .any(|it| it.value_location().contains(&at));
        let detail = match (default, in_module) {
            (Some(default), _) if self.is_opentofu() => return Ok(default),
            _ if at.file.may_hide(name) => return Ok(unset(name)),
            _ if is_set_here && !is_itself => self.why_hidden(own.contains_key(name)),
            (Some(_), _) => {
                "The module's default does not count here. Set it in the file's variables block."
                    .to_owned()
            }
            (None, Some(_)) => {
                self.report_unset(name, at);
                return Ok(unset(name));
            }
            (None, None) => {
                format!("No var file or TF_VAR_{name} sets it, and nor does this file.")
            }
        };
        let problem =
            Diagnostic::new(Code::InvalidReference, at, format!("var.{name} has no value here"));
        let visible = self.file.assigned.keys().chain(self.file.declared.keys());
        let others = visible.filter(|it| *it != name && sees_file).map(SmolStr::as_str);
        Err(Box::new(problem.with_detail(detail).suggesting(name, others)))
    }

    fn why_hidden(&self, is_of_run: bool) -> String {
        let release = self.report.release;
        if self.is_opentofu() {
            "In OpenTofu a test's variables cannot read each other. Set it in a var file."
                .to_owned()
        } else if is_of_run {
            "A run's variables cannot read each other. Move it to the file's variables block."
                .to_owned()
        } else {
            let lack = release.lack_of(Feature::TestFileVariableReferences);
            format!("Reading a neighbour {lack}, and this module is judged for {release}.")
        }
    }

    /// Terraform refuses a run's output that is missing or unknown, even inside `try`.
    fn check_output(
        &mut self,
        attribute: &Located<Attribute>,
        reference: &Reference,
        run: &str,
        scope: &TestScope,
    ) -> Result<(), Box<Diagnostic>> {
        let is_written_out = reference.steps.iter().all(|step| match &step.kind {
            StepKind::Attribute(_) => true,
            StepKind::Index(key) => references(key).is_empty(),
            StepKind::Splat(_) => false,
        });
        if !is_written_out {
            return Ok(());
        }
        let value = evaluate(reference.expr, scope).map_err(|error| {
            Diagnostic::from_error(Code::EvaluationError, &attribute.site, &error)
        })?;
        let Some(unknown) = value.first_unknown() else { return Ok(()) };
        if unknown.reason.is_after_apply() {
            let location = attribute.site.locate(reference.expr.range);
            let detail = format!(
                "run.{run} does not know it, because {}. Take it from a run that applies.",
                unknown.reason
            );
            let problem =
                Diagnostic::new(Code::EvaluationError, location, "Reference to unknown value");
            return Err(Box::new(problem.with_detail(detail)));
        }
        if !self.outputs.is_applied(run) {
            self.report
                .lower(Standing::Uncertain("it reads an output that an earlier plan may not know"));
        }
        Ok(())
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
        self.report.add(
            Diagnostic::new(Code::MissingInput, location, summary)
                .with_detail(detail)
                .with_caveat(Caveat::MayBeSupplied),
        );
    }

    fn secrets(&self) -> &Secrets {
        &self.frame.instance.evaluation.root.secrets
    }

    fn is_opentofu(&self) -> bool {
        self.report.release.dialect == Dialect::OpenTofu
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
    Value::unknown(
        Type::Dynamic,
        Reason::new(Cause::NoInput, format!("the test has no value for {name}")),
    )
}
