//! The value of a variable in an instance, and who supplies it.

use tfcond_syntax::Attribute;
use tfcond_value::{Cause, PathStep, Reason, Type, Value};

use super::{Frame, Instance};
use crate::{
    Code, ComputedInput, Cursor, Diagnostic, Input, InputSource, Located, Location, Origin,
    Rejection, ScenarioBasis, Stage, Symbol, Variable, Written,
};

/// Who sets a variable.
#[derive(Clone, Copy)]
pub enum VariableSource<'e> {
    /// A var file, a test, an option or the environment.
    Input(&'e Input),
    Argument(&'e Located<Attribute>, Frame<'e>),
    Default,
}

impl<'e> Instance<'e> {
    pub fn variable(self, index: usize) -> Value {
        self.value(&self.state.variables[index], || {
            let variable = &self.module().variables[index];
            let withhold = |value| self.evaluation.root.secrets.withhold_variable(variable, value);
            // The validation pass knows no variable of the root, not even by its default.
            let takes_default = !self.is_root() || !self.evaluation.is_validation();
            let given = match (self.variable_source(index), &variable.default) {
                (VariableSource::Input(input), _) => withhold(input.value.clone()),
                (VariableSource::Argument(attribute, frame), _) => {
                    withhold(frame.argument(attribute, variable))
                }
                (VariableSource::Default, Some(default)) if takes_default => {
                    return withhold(default.clone().with_marks(variable.marks));
                }
                (VariableSource::Default, _) => return self.unset_variable(index),
            };
            self.report_dropped_attributes(index, &given);
            match variable.accept(&given) {
                Ok(accepted) => withhold(accepted),
                Err(rejection) => self.reject(index, &given, &rejection),
            }
        })
    }

    /// Only where the user has said what is planned is a variable with no value a mistake.
    fn report_if_required(self, index: usize) {
        let (scenario, variable) = (self.evaluation.scenario, &self.module().variables[index]);
        let is_stated =
            scenario.basis == ScenarioBasis::Stated && matches!(scenario.stage, Stage::Plan);
        if !is_stated || !self.is_root() || variable.default_attribute.is_some() {
            return;
        }
        let summary = format!("No value for required variable {:?}", variable.name);
        let detail = "Give it one. If the pipeline sets it, list it under `unknown` in a \
            [[scenario]] of tfcond.toml.";
        let problem =
            Diagnostic::new(Code::MissingInput, variable.block.header_location(), summary);
        self.report(Symbol::Variable(index), problem.with_detail(detail));
    }

    fn unset_variable(self, index: usize) -> Value {
        self.report_if_required(index);
        let variable = &self.module().variables[index];
        let cause = match self.evaluation.scenario.stage {
            Stage::Validate | Stage::Console => Cause::Inherent,
            Stage::Plan | Stage::Test(_) => Cause::NoInput,
        };
        let address = self.frame(Symbol::Variable(index)).address();
        let unknown = variable.unknown(Reason::new(cause, format!("{address} is given no value")));
        if variable.is_nullable { unknown } else { unknown.not_null() }
    }

    /// An explicit null counts as setting the variable.
    pub fn variable_source(self, index: usize) -> VariableSource<'e> {
        let name = &self.module().variables[index].name;
        let supply = match self.caller() {
            Some((call, frame)) => {
                call.arguments.get(name).map(|argument| VariableSource::Argument(argument, frame))
            }
            None => self.evaluation.scenario.input(name).map(VariableSource::Input),
        };
        supply.unwrap_or(VariableSource::Default)
    }

    /// The attribute that a variable's value comes from, and a cursor at its expression.
    pub(crate) fn supplier(self, index: usize) -> Option<(&'e Located<Attribute>, Cursor<'e>)> {
        let constant = match self.variable_source(index) {
            VariableSource::Argument(attribute, frame) => {
                return Some((attribute, Cursor::attribute(attribute, frame)));
            }
            VariableSource::Input(Input { source: InputSource::File(attribute), .. }) => attribute,
            VariableSource::Input(_) => return None,
            VariableSource::Default => self.module().variables[index].default_attribute.as_ref()?,
        };
        Some((constant, Cursor::constant(constant, self.frame(Symbol::Variable(index)))))
    }

    /// What a wrapper passes for a variable.
    pub fn computed_input(self, index: usize) -> Option<&'e dyn ComputedInput> {
        match self.variable_source(index) {
            VariableSource::Input(Input { source: InputSource::Computed(input), .. }) => {
                Some(&**input)
            }
            _ => None,
        }
    }

    /// Where a variable is set; its declaration if that is nowhere in a file.
    pub fn variable_location(self, index: usize) -> Location {
        if let Some(input) = self.computed_input(index) {
            return Origin::from(input.entry(self.evaluation.reader)).mark();
        }
        match self.supplier(index) {
            Some((attribute, _)) => Origin::of(attribute).mark(),
            None => self.module().variables[index].block.header_location(),
        }
    }

    /// The origin of a variable's value, followed no further than to where it is set.
    pub fn setting_origin(self, index: usize) -> Origin<'e> {
        let variable = Some(self.node(Symbol::Variable(index)));
        Origin { value: self.variable_location(index), key: None, is_exact: false, variable }
    }

    /// Where the part of a variable's value at `path` was written.
    pub fn variable_origin(self, index: usize, path: &[PathStep]) -> Option<Origin<'e>> {
        if let Some(input) = self.computed_input(index) {
            let variable = Some(self.node(Symbol::Variable(index)));
            return Some(Origin { variable, ..input.origin(self.evaluation.reader, path).into() });
        }
        let (attribute, cursor) = self.supplier(index)?;
        let mut origin = cursor.origin(path);
        if origin.value == cursor.location() {
            origin.key = Some(attribute.name_location());
        }
        Some(origin)
    }

    fn reject(self, index: usize, given: &Value, rejection: &Rejection) -> Value {
        let variable = &self.module().variables[index];
        let origin = match rejection {
            Rejection::Type(error)
                if variable.marks.is_empty()
                    && given.deepest_part(&error.path).marks().is_empty() =>
            {
                self.variable_origin(index, &error.path)
            }
            _ => None,
        };
        let location = origin.map_or_else(|| self.variable_location(index), |origin| origin.mark());
        self.report(Symbol::Variable(index), variable.rejection_problem(rejection, location));
        variable.unknown(Reason::new(
            Cause::Mistake,
            format!("the value given to var.{} is not valid", variable.name),
        ))
    }
}

impl Frame<'_> {
    /// The value of an argument of a module call, which is about to be converted for `variable`.
    fn argument(self, attribute: &Located<Attribute>, variable: &Variable) -> Value {
        const STEPS_PER_PART: usize = 2;
        let (value, evaluation) = (self.compute(attribute), self.instance.evaluation);
        let parts = evaluation.parts_to_convert(&value, variable);
        match evaluation.budget.take(parts * STEPS_PER_PART) {
            Ok(()) => value,
            Err(reason) => {
                self.settle(&attribute.site, attribute, Ok(Value::unknown(Type::Dynamic, reason)))
            }
        }
    }
}

impl From<Written> for Origin<'_> {
    fn from(Written { value, key, is_exact }: Written) -> Self {
        Origin { value, key, is_exact, variable: None }
    }
}
