//! The `variables` of a test file and of its runs.

use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::{Error, Host, Release, Scope, evaluate};
use tfcond_syntax::{Attribute, Block, Step, TextRange};
use tfcond_value::{Reason, Type, Value};

use crate::module::{Definition, Table};
use crate::{
    Code, Frame, Input, InputSource, Located, Problem, Scenario, Severity, SourceFile, Variable,
    attribute_name,
};

/// What the expressions of a test file see outside its assertions.
pub(super) struct TestScope<'e> {
    /// Lends its files and providers, but none of its names.
    frame: Frame<'e>,
    earlier: &'e Value,
    pub(super) variables: Table<SmolStr, Value>,
}

impl<'e> TestScope<'e> {
    pub(super) fn new(frame: Frame<'e>, earlier: &'e Value) -> TestScope<'e> {
        let inputs = &frame.instance.evaluation.scenario.inputs;
        let variables =
            inputs.iter().map(|(name, input)| (name.clone(), input.value.clone())).collect();
        TestScope { frame, earlier, variables }
    }

    /// The file's variables replace the global ones, and the run's replace both.
    pub(super) fn set_inputs(
        &mut self,
        file: &Arc<SourceFile>,
        run: &Located<Block>,
        scenario: &mut Scenario,
        problems: &mut Vec<Problem>,
    ) {
        self.declare(file, scenario, problems);
        self.set_for_file(file, scenario, problems);
        self.set_for_run(run, scenario, problems);
    }

    /// Applies the `variable` blocks of the test file.
    fn declare(
        &mut self,
        file: &Arc<SourceFile>,
        scenario: &mut Scenario,
        problems: &mut Vec<Problem>,
    ) {
        for block in
            file.blocks().filter(|block| block.kind.text == "variable" && block.labels.len() == 1)
        {
            let variable = Variable::new(&Definition::new(block), problems);
            let given = self.variables.get(&variable.name).or(variable.default.as_ref());
            let value = given
                .and_then(|given| variable.accept(given).ok())
                .unwrap_or_else(|| unset(&variable.name));
            if let Some(default) = variable.default_attribute {
                let input = Input { value: value.clone(), source: InputSource::File(default) };
                scenario.inputs.entry(variable.name.clone()).or_insert(input);
            }
            self.variables.insert(variable.name, value);
        }
    }

    fn set_for_file(
        &mut self,
        file: &Arc<SourceFile>,
        scenario: &mut Scenario,
        problems: &mut Vec<Problem>,
    ) {
        let of_file: Vec<_> = file
            .blocks()
            .filter(|block| block.kind.text == "variables")
            .flat_map(attributes)
            .collect();
        // One may read another that comes later, which must not pass for a global one meanwhile.
        let globals: Vec<_> =
            of_file.iter().map(|it| self.variables.swap_remove(&it.name.text)).collect();
        for (attribute, global) in of_file.into_iter().zip(globals) {
            self.variables.extend(global.map(|value| (attribute.name.text.clone(), value)));
            let value = self.supply(&attribute, scenario, problems);
            self.variables.insert(attribute.name.text.clone(), value);
        }
    }

    fn set_for_run(
        &mut self,
        run: &Located<Block>,
        scenario: &mut Scenario,
        problems: &mut Vec<Problem>,
    ) {
        let of_run: Vec<_> = run.blocks_of("variables").flat_map(attributes).collect();
        let values: Vec<_> = of_run
            .iter()
            .map(|it| (it.name.text.clone(), self.supply(it, scenario, problems)))
            .collect();
        self.variables.extend(values);
        let is_read = |name: &str| run.location().text().contains(&format!("var.{name}"));
        let unused =
            of_run.iter().filter(|it| !is_read(&it.name.text) && !scenario.module.files.is_empty());
        let undeclared = unused.filter_map(|attribute| scenario.module.undeclared_input(attribute));
        problems
            .extend(undeclared.map(|problem| Problem { severity: Severity::Warning, ..problem }));
    }

    fn supply(
        &self,
        attribute: &Located<Attribute>,
        scenario: &mut Scenario,
        problems: &mut Vec<Problem>,
    ) -> Value {
        let value = evaluate(&attribute.value, self).unwrap_or_else(|error| {
            problems.push(Problem::from_error(Code::EvaluationError, &attribute.site, &error));
            unset(&attribute.name.text)
        });
        let input = Input { value: value.clone(), source: InputSource::File(attribute.clone()) };
        scenario.inputs.insert(attribute.name.text.clone(), input);
        value
    }
}

fn attributes(block: Located<Block>) -> Vec<Located<Attribute>> {
    block.attributes().collect()
}

fn unset(name: &str) -> Value {
    Value::unknown(Type::Dynamic, Reason::new(format!("the test has no value for {name}")))
}

impl Scope for TestScope<'_> {
    fn resolve(&self, root: &str, steps: &[Step], _: TextRange) -> Result<(Value, usize), Error> {
        Ok(match (root, steps.first().and_then(attribute_name)) {
            ("run", _) => (self.earlier.clone(), 0),
            ("var", Some(name)) => {
                (self.variables.get(name).cloned().unwrap_or_else(|| unset(name)), 1)
            }
            _ => (unset(root), 0),
        })
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        self.frame.provider_source(local_name)
    }

    fn release(&self) -> Release {
        self.frame.release()
    }

    fn host(&self) -> &dyn Host {
        self.frame.host()
    }
}
