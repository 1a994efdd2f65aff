//! An input variable, and how a given value becomes its final one.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::{evaluate_constant, references, type_constraint};
use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{Constraint, ConversionError, Marks, Reason, Type, Value, convert};

use super::Definition;
use super::definition::invalid;
use crate::{Code, Located, Location, Problem, origin};

pub struct Variable {
    pub name: SmolStr,
    pub block: Located<Block>,
    /// `None` when the `type` is broken.
    pub constraint: Option<Constraint>,
    pub type_attribute: Option<Located<Attribute>>,
    pub default_attribute: Option<Located<Attribute>>,
    /// Converted to the type, and without the variable's marks.
    pub default: Option<Value>,
    pub is_nullable: bool,
    pub marks: Marks,
}

/// Why a variable does not take a value.
#[derive(Debug, Clone)]
pub enum Rejection {
    Type(ConversionError),
    Null,
    Ephemeral,
}

impl Variable {
    pub(crate) fn new(definition: &Definition, problems: &mut Vec<Problem>) -> Variable {
        let type_attribute = definition.attribute("type");
        let constraint = type_attribute.map_or(Some(Constraint::ANY), |attribute| {
            if attribute.value.kind == ExprKind::Invalid {
                return None;
            }
            let report = |error| {
                problems.push(Problem::from_error(
                    Code::InvalidDeclaration,
                    &attribute.site,
                    &error,
                ))
            };
            type_constraint(&attribute.value).map_err(report).ok()
        });
        let marks = declared_marks(definition, problems);
        if let Some(description) = definition.attribute("description") {
            constant(description, problems);
        }
        let mut variable = Variable {
            name: definition.label(0),
            block: definition.block.clone(),
            constraint,
            type_attribute: type_attribute.cloned(),
            default_attribute: definition.attribute("default").cloned(),
            default: None,
            is_nullable: flag(definition, "nullable", problems).unwrap_or(true),
            marks,
        };
        variable.default =
            variable.default_attribute.as_ref().map(|it| variable.checked_default(it, problems));
        variable
    }

    /// The final value, when the variable is given `given`.
    pub fn accept(&self, given: &Value) -> Result<Value, Rejection> {
        self.accept_as(given, self.convert(given).map_err(Rejection::Type)?)
    }

    /// The same, for a value that has been converted already.
    pub(crate) fn accept_as(&self, given: &Value, mut value: Value) -> Result<Value, Rejection> {
        if given.deep_marks().contains(Marks::EPHEMERAL) && !self.marks.contains(Marks::EPHEMERAL) {
            return Err(Rejection::Ephemeral);
        }
        if !self.is_nullable {
            value = if value.is_null() {
                self.default.clone().ok_or(Rejection::Null)?
            } else {
                value.not_null()
            };
        }
        Ok(value.with_marks(self.marks))
    }

    /// An unknown of the variable's type.
    pub(crate) fn unknown(&self, reason: Reason) -> Value {
        Value::unknown(self.ty(), reason).with_marks(self.marks)
    }

    pub fn ty(&self) -> Type {
        self.constraint
            .as_ref()
            .map_or(Type::Dynamic, |constraint| constraint.ty.without_optional())
    }

    pub(crate) fn rejection_problem(&self, rejection: &Rejection, location: Location) -> Problem {
        let detail = match rejection {
            Rejection::Type(error) if error.path.is_empty() => {
                format!("var.{}: {}.", self.name, error.message)
            }
            Rejection::Type(error) => {
                format!("var.{}{}: {}.", self.name, error.path.iter().format(""), error.message)
            }
            Rejection::Null => {
                "It cannot be null: it has nullable = false and no default.".to_owned()
            }
            Rejection::Ephemeral => {
                "The value is ephemeral, so the variable needs ephemeral = true.".to_owned()
            }
        };
        Problem::new(Code::InvalidValue, location, format!("Invalid value for var.{}", self.name))
            .with_detail(detail)
    }

    fn convert(&self, given: &Value) -> Result<Value, ConversionError> {
        match &self.constraint {
            // An error is made again from the marked value, so that it quotes no secret.
            Some(constraint) => constraint
                .convert(given)
                .or_else(|_| constraint.convert(&given.clone().with_marks(self.marks))),
            None => {
                Ok(self.unknown(Reason::new(format!("the type of var.{} is not valid", self.name))))
            }
        }
    }

    fn checked_default(
        &self,
        attribute: &Located<Attribute>,
        problems: &mut Vec<Problem>,
    ) -> Value {
        let value = constant(attribute, problems);
        let problem = match self.convert(&value) {
            Ok(default) if self.is_nullable || !default.is_null() => return default,
            Ok(_) => invalid(
                attribute.value_location(),
                "A variable with nullable = false cannot default to null",
            ),
            Err(error) => {
                let location = origin::in_literal(attribute, &error.path);
                self.rejection_problem(&Rejection::Type(error), location)
            }
        };
        problems.push(problem);
        self.unknown(Reason::new(format!("the default of var.{} is not valid", self.name)))
    }
}

/// The value of an attribute that may hold no reference or call; unknown if it does.
pub(crate) fn constant(attribute: &Located<Attribute>, problems: &mut Vec<Problem>) -> Value {
    evaluate_constant(&attribute.value).unwrap_or_else(|error| {
        let name = &attribute.name.text;
        let problem = match references(&attribute.value).first() {
            Some(reference) => {
                let location = attribute.site.locate(reference.expr.range);
                let summary = format!("Terraform allows no reference in {name:?}");
                let detail = "It reads this before it evaluates anything. Write the value out, \
                    and quote it if it is text.";
                Problem::new(Code::NotConstant, location, summary).with_detail(detail)
            }
            None => Problem::from_error(Code::NotConstant, &attribute.site, &error),
        };
        problems.push(problem);
        Value::unknown(Type::Dynamic, Reason::new(format!("the value of {name} is not a constant")))
    })
}

pub(super) fn declared_marks(definition: &Definition, problems: &mut Vec<Problem>) -> Marks {
    let mut marks = Marks::empty();
    // A flag that is being typed must not let the value show meanwhile.
    let is_sensitive = flag(definition, "sensitive", problems);
    marks
        .set(Marks::SENSITIVE, is_sensitive.unwrap_or(definition.attribute("sensitive").is_some()));
    marks.set(Marks::EPHEMERAL, flag(definition, "ephemeral", problems).unwrap_or(false));
    marks
}

fn flag(definition: &Definition, name: &str, problems: &mut Vec<Problem>) -> Option<bool> {
    let attribute = definition.attribute(name)?;
    let value = convert(&constant(attribute, problems), &Type::Bool).inspect_err(|_| {
        problems.push(invalid(attribute.value_location(), format!("{name} must be true or false")));
    });
    value.ok()?.as_bool()
}
