//! The values of a module instance's outputs, and what Terraform refuses in them.

use itertools::Itertools;
use tfcond_value::{Cause, Marks, Reason, Value};

use super::frame::unknown_because;
use super::{Frame, Instance};
use crate::{Code, Diagnostic, Module, Output, Symbol};

impl Instance<'_> {
    pub(crate) fn output(self, index: usize) -> Value {
        self.value(&self.state.outputs[index], || {
            let output = &self.module().outputs[index];
            let frame = self.frame(Symbol::Output(index));
            let value = frame
                .output_value(output)
                .unwrap_or_else(|| unknown_because(Cause::Mistake, "an output has no valid value"));
            frame.report_marks(output, certain_marks(&value));
            value.with_marks(output.marks)
        })
    }

    /// All the outputs, as an object.
    pub fn outputs(self) -> Value {
        outputs_object(self.module(), |index, _| self.output(index))
    }
}

/// What a caller sees of `module`, given the value of each output.
pub(super) fn outputs_object(module: &Module, value_of: impl Fn(usize, &str) -> Value) -> Value {
    let names = module.outputs.keys().enumerate();
    let outputs = names.map(|(index, name)| (name.clone(), value_of(index, name)));
    if module.may_hide("output") {
        let text = "the module that it comes from has a syntax error";
        return Value::open_object(outputs, Reason::new(Cause::Mistake, text));
    }
    Value::object(outputs)
}

impl Frame<'_> {
    fn output_value(self, output: &Output) -> Option<Value> {
        let attribute = output.value.as_ref()?;
        let value = self.compute(attribute);
        let Some(constraint) = &output.constraint else { return Some(value) };
        // The error is made from the marked value, so that it quotes no secret.
        let converted = (constraint.convert(&value))
            .or_else(|_| constraint.convert(&value.with_marks(output.marks)));
        let error = match converted {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let name = self.instance.module().address(self.owner);
        let summary = format!("The value of {name} does not have its type");
        let detail = format!("{name}{}: {}.", error.path.iter().format(""), error.message);
        let problem = Diagnostic::new(Code::InvalidValue, attribute.value_location(), summary);
        self.report(problem.with_detail(detail));
        None
    }

    fn report_marks(self, output: &Output, marks: Marks) {
        let refuse = |code, summary, detail| {
            let problem = Diagnostic::new(code, output.block.header_location(), summary);
            self.report(problem.with_detail(detail));
        };
        // A declaration that is being typed may be about to say so.
        let undeclared =
            if output.block.body.has_gaps { Marks::empty() } else { marks - output.marks };
        if undeclared.contains(Marks::EPHEMERAL) {
            let detail = "Add ephemeral = true, or pass the value through ephemeralasnull().";
            refuse(Code::InvalidValue, "This output holds an ephemeral value", detail);
        }
        if !self.instance.is_root() {
            return;
        }
        if undeclared.contains(Marks::SENSITIVE) {
            let detail = "In a root module such an output needs sensitive = true. If the value \
                is safe to show, pass it through nonsensitive().";
            refuse(Code::InvalidRootOutput, "Output refers to sensitive values", detail);
        }
        let is_test = self.instance.evaluation.scenario.run().is_some();
        if output.marks.contains(Marks::EPHEMERAL) && !is_test {
            let detail = "Only a module that another calls can have one. Remove the output.";
            refuse(
                Code::InvalidRootOutput,
                "A root module cannot have an ephemeral output",
                detail,
            );
        }
    }
}

/// The marks that Terraform is sure to find too. Where it knows more than we do, it may drop one.
fn certain_marks(value: &Value) -> Marks {
    if value.deep_marks().is_empty() {
        return Marks::empty();
    }
    match value.as_unknown() {
        Some(unknown) if !unknown.reason.is_inherent() && unknown.loose_value().is_none() => {
            Marks::empty()
        }
        _ => value.values().map(certain_marks).fold(value.marks(), Marks::union),
    }
}
