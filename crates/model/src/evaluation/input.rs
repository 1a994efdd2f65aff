//! The value of a variable in an instance, and who supplies it.

use tfcond_syntax::Attribute;
use tfcond_value::{Cause, PathStep, Reason, Value};

use super::dropped::drops_attributes;
use super::{Frame, Instance};
use crate::{Cursor, Input, InputSource, Located, Location, Origin, Rejection, Stage, Symbol};

#[derive(Clone, Copy)]
pub enum Supply<'e> {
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
            let given = match (self.supply(index), &variable.default) {
                (Supply::Input(input), _) => input.value.clone(),
                (Supply::Argument(attribute, frame), _) => frame.compute_copy(attribute, 2),
                (Supply::Default, Some(default))
                    if !self.is_root() || !self.evaluation.is_validation() =>
                {
                    return withhold(default.clone().with_marks(variable.marks));
                }
                (Supply::Default, _) => {
                    let text = format!(
                        "{} is given no value",
                        self.frame(Symbol::Variable(index)).address()
                    );
                    let reason = match self.evaluation.scenario.stage {
                        Stage::Validate | Stage::Console => Reason::new(Cause::Inherent, text),
                        Stage::Plan | Stage::Test(_) => Reason::new(Cause::NoInput, text),
                    };
                    let unknown = variable.unknown(reason);
                    return if variable.is_nullable { unknown } else { unknown.not_null() };
                }
            };
            let given = withhold(given);
            let accepted = match self.convert_whole(index, &given) {
                Some(converted) => variable.accept_as(&given, converted),
                None => {
                    self.report_dropped_attributes(index, &given);
                    variable.accept(&given)
                }
            };
            accepted.map_or_else(|rejection| self.reject(index, &given, &rejection), withhold)
        })
    }

    /// `given` as the variable's declared type, if there is nothing to report about that.
    fn convert_whole(self, index: usize, given: &Value) -> Option<Value> {
        let variable = &self.module().variables[index];
        let constraint = variable.constraint.as_ref()?;
        constraint.convert(given).ok().filter(|_| !drops_attributes(given, &constraint.ty))
    }

    /// Who sets a variable. An explicit null counts as setting it.
    pub fn supply(self, index: usize) -> Supply<'e> {
        let name = &self.module().variables[index].name;
        let supply = match self.caller() {
            Some((call, frame)) => {
                call.arguments.get(name).map(|argument| Supply::Argument(argument, frame))
            }
            None => self.evaluation.scenario.input(name).map(Supply::Input),
        };
        supply.unwrap_or(Supply::Default)
    }

    /// The attribute that a variable's value comes from, and a cursor at its expression.
    pub(crate) fn supplier(self, index: usize) -> Option<(&'e Located<Attribute>, Cursor<'e>)> {
        let constant = match self.supply(index) {
            Supply::Argument(attribute, frame) => {
                return Some((attribute, Cursor::attribute(attribute, frame)));
            }
            Supply::Input(Input { source: InputSource::File(attribute), .. }) => attribute,
            Supply::Input(_) => return None,
            Supply::Default => self.module().variables[index].default_attribute.as_ref()?,
        };
        Some((constant, Cursor::constant(constant, self.frame(Symbol::Variable(index)))))
    }

    /// Where a variable is set; its declaration if that is nowhere in a file.
    pub fn supply_location(self, index: usize) -> Location {
        match self.supplier(index) {
            Some((attribute, _)) => Origin::of(attribute).mark(),
            None => self.module().variables[index].block.header_location(),
        }
    }

    /// The origin of a variable's value, followed no further than to where it is set.
    pub fn supply_origin(self, index: usize) -> Origin<'e> {
        let variable = Some(self.node(Symbol::Variable(index)));
        Origin { value: self.supply_location(index), key: None, is_exact: false, variable }
    }

    /// Where the part of a variable's value at `path` was written.
    pub(super) fn variable_origin(self, index: usize, path: &[PathStep]) -> Option<Origin<'e>> {
        let (attribute, cursor) = self.supplier(index)?;
        let origin = cursor.origin(path.iter().cloned());
        Some(if origin.value == cursor.location() {
            Origin { key: Some(attribute.name_location()), ..origin }
        } else {
            origin
        })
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
        let location = origin.map_or_else(|| self.supply_location(index), |origin| origin.mark());
        self.report(Symbol::Variable(index), variable.rejection_problem(rejection, location));
        variable.unknown(Reason::new(
            Cause::Mistake,
            format!("the value given to var.{} is not valid", variable.name),
        ))
    }
}
