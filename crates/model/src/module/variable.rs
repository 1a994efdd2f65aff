//! An input variable, and how a given value becomes its final one.

use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::{Error, evaluate_constant, references, type_constraint};
use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{
    Cause, Constraint, ConversionError, Defaults, Marks, Reason, Type, Value, convert,
};

use super::Definition;
use super::definition::invalid;
use super::half_typed::may_start_attribute;
use super::language::VARIABLE;
use super::secrecy;
use crate::{Code, Diagnostic, Located, Location};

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
    /// A module's source may read it.
    pub is_const: bool,
    pub marks: Marks,
    /// A mistake in its declaration may be hiding `sensitive`.
    pub may_be_secret: bool,
    /// It is made from one whole block, and nothing is wrong with its type or default.
    is_sound: bool,
}

/// Why a variable does not take a value.
#[derive(Debug, Clone)]
pub enum Rejection {
    Type(ConversionError),
    Null,
    Ephemeral,
}

impl Variable {
    pub(crate) fn new(definition: &Definition, problems: &mut Vec<Diagnostic>) -> Variable {
        let reported = problems.len();
        let mut variable = Variable {
            name: definition.label(0),
            block: definition.block.clone(),
            constraint: Some(Constraint::ANY),
            type_attribute: None,
            default_attribute: None,
            default: None,
            is_nullable: true,
            is_const: definition.attribute("const").is_some_and(|it| flag(&it) != Some(false)),
            marks: declared_marks(definition),
            may_be_secret: secrecy::is_in_doubt(definition, &VARIABLE),
            is_sound: false,
        };
        if may_start_attribute(&definition.block, "type") {
            variable.constraint = None;
        }
        variable.read_layer(&definition.block, problems);
        if definition.is_overridden() {
            variable.read_overrides(&definition.overrides, problems);
        }
        variable.is_sound = problems.len() == reported
            && !definition.is_overridden()
            && !definition.block.body.has_gaps;
        variable
    }

    /// The same variable at the place of `definition`, if an edit has done no more than move it.
    pub(super) fn moved_to(&self, definition: &Definition) -> Option<Variable> {
        let block = &definition.block;
        let is_same = Arc::ptr_eq(&self.block.node, &block.node) && !definition.is_overridden();
        (self.is_sound && is_same).then(|| Variable {
            name: self.name.clone(),
            block: block.clone(),
            constraint: self.constraint.clone(),
            type_attribute: block.attribute("type"),
            default_attribute: block.attribute("default"),
            default: self.default.clone(),
            may_be_secret: secrecy::is_in_doubt(definition, &VARIABLE),
            ..*self
        })
    }

    /// Takes on the type, default and `nullable` that `layer` sets, and fits the default to them.
    fn read_layer(&mut self, layer: &Located<Block>, problems: &mut Vec<Diagnostic>) {
        if let Some(attribute) = layer.attribute("nullable") {
            self.is_nullable = flag(&attribute).unwrap_or(true);
        }
        if let Some(attribute) = layer.attribute("type") {
            self.constraint = declared_type(&attribute, problems);
            self.type_attribute = Some(attribute);
        }
        if let Some(attribute) = layer.attribute("default") {
            self.default = Some(constant(&attribute, problems));
            self.default_attribute = Some(attribute);
        } else if self.default.is_some() {
            // An inherited default is converted to a new type, but gets none of its defaults.
            self.set_optional_defaults(Defaults::None);
        }
        self.fit_default(problems);
    }

    /// Whatever type an override gives, the defaults of `optional()` stay those of the original.
    fn read_overrides(&mut self, overrides: &[Located<Block>], problems: &mut Vec<Diagnostic>) {
        let original = self.constraint.as_ref().map(|it| it.defaults.clone()).unwrap_or_default();
        for layer in overrides {
            self.set_optional_defaults(Defaults::None);
            self.read_layer(layer, problems);
        }
        self.set_optional_defaults(original);
        self.fit_default(problems);
    }

    fn set_optional_defaults(&mut self, defaults: Defaults) {
        if let Some(constraint) = &mut self.constraint {
            constraint.defaults = defaults;
        }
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
    pub fn unknown(&self, reason: Reason) -> Value {
        Value::unknown(self.ty(), reason).with_marks(self.marks)
    }

    /// Whether the text of an option or an environment variable is its value, and no expression.
    pub fn takes_text(&self) -> bool {
        self.type_attribute.is_none() || self.ty().is_primitive()
    }

    pub fn ty(&self) -> Type {
        self.constraint.as_ref().map_or(Type::Dynamic, |it| it.ty.without_optional())
    }

    pub(crate) fn rejection_problem(
        &self,
        rejection: &Rejection,
        location: Location,
    ) -> Diagnostic {
        let detail = match rejection {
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
        let summary = format!("Invalid value for var.{}", self.name);
        Diagnostic::new(Code::InvalidValue, location, summary).with_detail(detail)
    }

    fn convert(&self, given: &Value) -> Result<Value, ConversionError> {
        let Some(constraint) = &self.constraint else { return Ok(self.invalid_part("type")) };
        // An error is made again from the marked value, so that it quotes no secret.
        let marked = || given.clone().with_marks(self.marks);
        constraint.convert(given).or_else(|_| constraint.convert(&marked()))
    }

    fn invalid_part(&self, part: &str) -> Value {
        let text = format!("the {part} of var.{} is not valid", self.name);
        self.unknown(Reason::new(Cause::Mistake, text))
    }

    fn fit_default(&mut self, problems: &mut Vec<Diagnostic>) {
        let (Some(value), Some(attribute)) = (&self.default, &self.default_attribute) else {
            return;
        };
        let problem = match self.convert(value) {
            Ok(default) if self.is_nullable || !default.is_null() => {
                self.default = Some(default);
                return;
            }
            Ok(_) => invalid(
                attribute.value_location(),
                "A variable with nullable = false cannot default to null",
            ),
            Err(error) => {
                let location = attribute.part_location(&error.path);
                self.rejection_problem(&Rejection::Type(error), location)
            }
        };
        problems.push(problem);
        self.default = Some(self.invalid_part("default"));
    }
}

/// The value of an attribute that may hold no reference or call; unknown if it does.
pub(crate) fn constant(attribute: &Located<Attribute>, problems: &mut Vec<Diagnostic>) -> Value {
    settle_constant(attribute, evaluate_constant(&attribute.value), problems)
}

/// The value that evaluating `attribute` as a constant gave, or an unknown for its error.
pub(crate) fn settle_constant(
    attribute: &Located<Attribute>,
    result: Result<Value, Error>,
    problems: &mut Vec<Diagnostic>,
) -> Value {
    result.unwrap_or_else(|error| {
        let name = &attribute.name.text;
        let problem = match references(&attribute.value).first() {
            Some(reference) => {
                let location = attribute.site.locate(reference.expr.range);
                let summary = format!("Terraform allows no reference in {name:?}");
                let detail = "It reads this before it evaluates anything. Write the value out, \
                    and quote it if it is text.";
                Diagnostic::new(Code::NotConstant, location, summary).with_detail(detail)
            }
            None => Diagnostic::from_error(Code::NotConstant, &attribute.site, &error),
        };
        problems.push(problem);
        let reason = Reason::new(Cause::Mistake, format!("the value of {name} is not a constant"));
        Value::unknown(Type::Dynamic, reason)
    })
}

/// `None` if the type is broken.
pub(super) fn declared_type(
    attribute: &Located<Attribute>,
    problems: &mut Vec<Diagnostic>,
) -> Option<Constraint> {
    if attribute.value.kind == ExprKind::Invalid {
        return None;
    }
    let report = |error| {
        problems.push(Diagnostic::from_error(Code::InvalidDeclaration, &attribute.site, &error))
    };
    type_constraint(&attribute.value).map_err(report).ok()
}

pub(super) fn declared_marks(definition: &Definition) -> Marks {
    let mut marks = Marks::empty();
    // A flag that is being typed must not let the value show meanwhile.
    let is_sensitive = definition.attribute("sensitive").is_some_and(|it| flag(&it) != Some(false));
    let is_ephemeral = definition.attribute("ephemeral").is_some_and(|it| flag(&it) == Some(true));
    marks.set(Marks::SENSITIVE, is_sensitive);
    marks.set(Marks::EPHEMERAL, is_ephemeral);
    marks
}

/// `None` unless it is a constant that is true or false.
pub(super) fn flag(attribute: &Attribute) -> Option<bool> {
    convert(&evaluate_constant(&attribute.value).ok()?, &Type::Bool).ok()?.as_bool()
}
