//! Finds a misspelt output of a module in the parts of a resource that a plan may never evaluate.

use smol_str::SmolStr;
use tfcond_eval::{evaluate, references};
use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Cause, Reason, Type, Value};

use crate::{Code, Diagnostic, Environment, Frame, Instance, Located, Repeat, Symbol};

impl Frame<'_> {
    /// Terraform evaluates no argument of a dynamic block until it has elements.
    pub(super) fn validate_outputs_in_block(self, block: &Located<Block>) {
        if block.kind.text != "dynamic" {
            block.attributes().for_each(|it| self.validate_outputs_in(&it));
            block.blocks().for_each(|it| self.validate_outputs_in_block(&it));
        }
    }

    pub(super) fn validate_outputs_in(self, argument: &Located<Attribute>) {
        let (instance, expr) = (self.instance, &argument.value);
        let named = references(expr);
        let symbols = named.iter().filter_map(|it| instance.module().referent(it.root, it.steps));
        let calls: Vec<_> = symbols.filter_map(|it| instance.call_before_plan(it)).collect();
        // Any other error is reported as the argument is computed.
        if calls.is_empty() || evaluate(expr, &self).is_err() {
            return;
        }
        let calls = Value::open_object(calls, before_plan());
        let environment = Environment::new(&argument.site, self).bind("module", calls, None);
        let result = evaluate(expr, &environment);
        if let Err(error) = instance.evaluation.root.secrets.withhold(&argument.site, expr, result)
        {
            self.report(Diagnostic::from_error(Code::EvaluationError, &argument.site, &error));
        }
    }
}

impl Instance<'_> {
    /// The name of a call with one instance, and an object of which only the outputs' names are known.
    fn call_before_plan(self, symbol: Symbol) -> Option<(SmolStr, Value)> {
        let Symbol::Call(index) = symbol else { return None };
        let (call, module) = (&self.module().calls[index], self.children(index).next()?.module());
        if !matches!(call.repeat, Repeat::Once) || module.may_hide("output") {
            return None;
        }
        let ty = Type::object(module.outputs.keys().map(|it| (it.clone(), Type::Dynamic)));
        Some((call.name.clone(), Value::unknown(ty, before_plan())))
    }
}

fn before_plan() -> Reason {
    Reason::new(Cause::Inherent, "Terraform validates before it has any outputs")
}
