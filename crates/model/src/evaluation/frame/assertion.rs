//! What the assertions of a test see beyond the names of the module.

use tfcond_eval::Dialect;
use tfcond_syntax::Step;
use tfcond_value::{Cause, Type, Value};

use super::unknown_because;
use crate::{Input, Instance, Symbol, Target, attribute_name};

pub(super) fn resolve(root: Instance, name: &str, steps: &[Step]) -> Option<(Value, usize)> {
    let (run, module) = (root.evaluation.scenario.run()?, root.module());
    if name == "run" {
        return Some((run.earlier.clone(), 0));
    }
    let attribute = attribute_name(steps.first()?)?;
    let value = match name {
        "output" => root.asserted_output(module.outputs.get_index_of(attribute)?),
        "var" if module.variables.contains_key(attribute) => unconverted_variable(root, attribute)?,
        "var" => run.variables.get(attribute)?.clone(),
        _ => {
            let (target, length) = Target::parse(name, steps).ok()?;
            return Some((root.node(module.symbol(&target)?).stand_in()?, length));
        }
    };
    Some((value, 1))
}

/// OpenTofu gives an assertion an input as it was written, with the defaults of its optional
/// attributes, whatever the variable's type is.
fn unconverted_variable(root: Instance, name: &str) -> Option<Value> {
    if root.evaluation.root.release.dialect != Dialect::OpenTofu {
        return None;
    }
    let Input { value: given, source } = root.evaluation.scenario.input(name)?;
    let (index, _, variable) = root.module().variables.get_full(name)?;
    let converted = root.variable(index);
    if source.is_unwritten() && !(variable.takes_text() && converted.ty() == Type::String) {
        let text = "OpenTofu may give an assertion this variable unconverted";
        return Some(unknown_because(Cause::Undetermined, text).with_marks(converted.marks()));
    }
    let constraint = variable.constraint.as_ref().filter(|_| converted.is_known())?;
    let written = constraint.apply_defaults(given).with_marks(variable.marks);
    Some(root.evaluation.root.secrets.withhold_variable(variable, written))
}

impl Instance<'_> {
    /// An output as an assertion sees it.
    pub(crate) fn asserted_output(self, index: usize) -> Value {
        if let Some(stand_in) = self.node(Symbol::Output(index)).stand_in() {
            return stand_in;
        }
        let value = self.output(index);
        let is_pending = value.first_unknown().is_some_and(|it| it.reason.is_after_apply());
        if is_pending && self.evaluation.root.release.dialect == Dialect::OpenTofu {
            let text = "OpenTofu reads an output that its plan does not know as null, or as it was";
            return unknown_because(Cause::Undetermined, text).with_marks(value.deep_marks());
        }
        value
    }
}
