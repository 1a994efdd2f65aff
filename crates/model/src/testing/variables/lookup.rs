//! Evaluates one variable of a test, with the variables and runs that it may read.

use smol_str::SmolStr;
use tfcond_eval::{Feature, Reference, references};
use tfcond_syntax::{Attribute, StepKind};
use tfcond_value::{Cause, Value};

use super::{RunVariables, unset};
use crate::scenario::run::Standing;
use crate::testing::outputs::first_name;
use crate::testing::scope::Names;
use crate::{Code, Diagnostic, Input, InputSource, Located, Location, Site, range_through};

/// How many of a file's variables may wait for each other.
const MAX_CHAIN: usize = 200;

type Found<T> = Result<T, Box<Diagnostic>>;

impl RunVariables<'_, '_> {
    pub(super) fn evaluate(&mut self, attribute: &Located<Attribute>) -> Input {
        let (site, expr) = (&attribute.site, &attribute.value);
        let mut names = Names::default();
        let looked_up = references(expr).into_iter().map(|it| self.look_up(&it, site, &mut names));
        let mut problems: Vec<_> = looked_up.filter_map(Result::err).map(|it| *it).collect();
        let result = self.secrets().withhold(site, expr, names.evaluate(expr, self.frame));
        match &result {
            // Terraform looks every name up first. OpenTofu only fails on those that it comes to.
            Ok(_) if self.report.is_opentofu() => problems.clear(),
            Err(error) if problems.is_empty() => {
                problems.push(Diagnostic::from_error(Code::EvaluationError, site, error))
            }
            _ => {}
        }
        let value = match result {
            Ok(value) if problems.is_empty() => value,
            _ => unset(&attribute.name.text),
        };
        problems.into_iter().for_each(|problem| self.report.add(problem));
        if self.report.is_opentofu() && value.deep_marks().is_secret_to_terraform() {
            let text = "OpenTofu may refuse a sensitive or ephemeral value in a test's variables";
            self.report.lower(Standing::Uncertain(Cause::Undetermined, text));
            self.report.has_marked_input = true;
        }
        self.seen.variables.extend(names.variables);
        self.seen.runs.extend(names.runs);
        Input { value, source: InputSource::File(attribute.clone()) }
    }

    /// Adds what `reference` reads to `names`.
    fn look_up(&mut self, reference: &Reference, site: &Site, names: &mut Names) -> Found<()> {
        let Some(name) = first_name(reference.steps) else { return Ok(()) };
        let location = site.locate(range_through(reference.expr, 1));
        if reference.root == "var" {
            let value = self.variable(name, location)?;
            names.variables.insert(name.clone(), self.secrets().withhold_input(name, value));
        } else if reference.root == "run" {
            if !self.file.pending.is_empty() {
                self.report.require(Feature::TestFileVariableReferences, location.clone());
            }
            names.runs.insert(name.clone(), self.outputs.of(name, location)?);
            self.check_output(reference, site, name, names)?;
        }
        Ok(())
    }

    /// What `var.NAME` is in another variable's value.
    fn variable(&mut self, name: &SmolStr, at: Location) -> Found<Value> {
        if self.sees_file() && self.file.pending.contains(name) {
            let summary = format!("var.{name} waits for itself");
            let detail = "A variable of the file's variables block cannot read itself. \
                To take a value from outside, declare it in a variable block instead.";
            let problem = Diagnostic::new(Code::ReferenceCycle, at, summary);
            return Err(problem.with_detail(detail).into());
        }
        if self.file.pending.len() >= MAX_CHAIN {
            let problem = Diagnostic::new(Code::LimitExceeded, at, "A limit was reached");
            let detail = format!("This ends a chain of more than {MAX_CHAIN} variables.");
            return Err(problem.with_detail(detail).into());
        }
        let of_file = if self.sees_file() { self.of_file(name) } else { None };
        if let Some(input) = of_file.or_else(|| self.global(name, None)) {
            return Ok(input.value);
        }
        let declaration = self.module.variables.get(name);
        let default = declaration.and_then(|it| it.default.as_ref());
        if let Some(default) = default
            && self.report.is_opentofu()
        {
            return Ok(default.clone());
        }
        if at.file.may_hide(name) {
            return Ok(unset(name));
        }

        let detail = if let Some(why) = self.why_hidden(name, &at) {
            why
        } else if default.is_some() {
            "The module's default does not count here. Set it in the file's variables block.".into()
        } else if declaration.is_some() {
            self.report_unset(name, at);
            return Ok(unset(name));
        } else {
            format!("No var file or TF_VAR_{name} sets it, and nor does this file.")
        };
        let problem =
            Diagnostic::new(Code::InvalidReference, at, format!("var.{name} has no value here"));
        let of_file = self.file.assigned.keys().chain(self.file.declared.keys());
        let visible = of_file.filter(|it| *it != name && self.sees_file()).map(SmolStr::as_str);
        Err(problem.with_detail(detail).suggesting(name, visible).into())
    }

    /// Whether the variable being evaluated can read those of the file.
    fn sees_file(&self) -> bool {
        let is_of_run = self.file.pending.is_empty();
        !self.report.is_opentofu()
            && (is_of_run || self.report.release.has(Feature::TestFileVariableReferences))
    }

    /// Why `name` cannot be read `at` this place, if the test sets it elsewhere.
    fn why_hidden(&self, name: &str, at: &Location) -> Option<String> {
        let is_here = |attribute: &Located<Attribute>| attribute.value_location().contains(at);
        let of_run = if self.own.values().any(is_here) { self.own.get(name) } else { None };
        if is_here(of_run.or(self.file.assigned.get(name))?) {
            return None;
        }
        let release = self.report.release;
        Some(if self.report.is_opentofu() {
            "In OpenTofu a test's variables cannot read each other. Set it in a var file.".into()
        } else if of_run.is_some() {
            "A run's variables cannot read each other. Move it to the file's variables block."
                .into()
        } else {
            let lack = release.lack_of(Feature::TestFileVariableReferences);
            format!("Reading a neighbour {lack}, and this module is judged for {release}.")
        })
    }

    /// Terraform refuses a run's output that is missing or unknown, even inside `try`.
    fn check_output(
        &mut self,
        reference: &Reference,
        site: &Site,
        run: &str,
        names: &Names,
    ) -> Found<()> {
        let is_written_out = reference.steps.iter().all(|step| match &step.kind {
            StepKind::Attribute(_) => true,
            StepKind::Index(key) => references(key).is_empty(),
            StepKind::Splat(_) => false,
        });
        if !is_written_out {
            return Ok(());
        }
        let value = names
            .evaluate(reference.expr, self.frame)
            .map_err(|error| Diagnostic::from_error(Code::EvaluationError, site, &error))?;
        let Some(unknown) = value.first_unknown() else { return Ok(()) };
        if unknown.reason.is_after_apply() {
            let location = site.locate(reference.expr.range);
            let detail = format!(
                "run.{run} does not know it, because {}. Take it from a run that applies.",
                unknown.reason
            );
            let problem =
                Diagnostic::new(Code::EvaluationError, location, "Reference to unknown value");
            return Err(Box::new(problem.with_detail(detail)));
        }
        if !self.outputs.is_applied(run) {
            self.report.lower(Standing::Uncertain(
                Cause::Undetermined,
                "it reads an output that an earlier plan may not know",
            ));
        }
        Ok(())
    }
}
