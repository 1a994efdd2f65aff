//! An `output` block.

use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{Constraint, Marks};

use super::definition::invalid;
use super::language::OUTPUT;
use super::variable::{declared_marks, declared_type};
use super::{Definition, secrecy};
use crate::{Diagnostic, Located};

pub struct Output {
    pub block: Located<Block>,
    pub value: Option<Located<Attribute>>,
    pub(crate) depends_on: Option<Located<Attribute>>,
    /// `None` when there is no `type`, or it is broken.
    pub(crate) constraint: Option<Constraint>,
    pub marks: Marks,
    /// A mistake in its declaration may be hiding `sensitive`.
    pub may_be_secret: bool,
}

impl Output {
    pub(super) fn new(definition: &Definition, problems: &mut Vec<Diagnostic>) -> Output {
        let mut constraint = None;
        for attribute in definition.layers().filter_map(|layer| layer.attribute("type")) {
            constraint = output_type(&attribute, problems);
        }
        Output {
            block: definition.block.clone(),
            value: definition.attribute("value"),
            depends_on: definition.block.attribute("depends_on"),
            constraint,
            marks: declared_marks(definition),
            may_be_secret: secrecy::is_in_doubt(definition, &OUTPUT),
        }
    }
}

fn output_type(
    attribute: &Located<Attribute>,
    problems: &mut Vec<Diagnostic>,
) -> Option<Constraint> {
    match &attribute.value.kind {
        // Only a variable may leave the element type out.
        ExprKind::Variable(name) if name == "list" || name == "map" => {
            let problem = invalid(attribute.value_location(), "Invalid type specification");
            problems.push(problem.with_detail(format!("Give an element type, as in {name}(any).")));
            None
        }
        _ => declared_type(attribute, problems),
    }
}
