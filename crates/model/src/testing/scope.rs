//! What the expressions of a test file see outside its assertions.

use smol_str::SmolStr;
use tfcond_eval::{Error, NestedScope, Scope, evaluate};
use tfcond_syntax::{Expr, Step, TextRange};
use tfcond_value::Value;

use crate::Frame;
use crate::module::Table;

/// The variables and runs that an expression reads, which are looked up before it is evaluated.
#[derive(Default)]
pub(super) struct Names {
    pub(super) variables: Table<SmolStr, Value>,
    pub(super) runs: Table<SmolStr, Value>,
}

impl Names {
    /// `frame` lends its files and providers, but none of its names.
    pub(super) fn evaluate(&self, expr: &Expr, frame: Frame) -> Result<Value, Error> {
        evaluate(expr, &TestScope { names: self, frame })
    }
}

struct TestScope<'a> {
    names: &'a Names,
    frame: Frame<'a>,
}

impl NestedScope for TestScope<'_> {
    fn outer(&self) -> &dyn Scope {
        &self.frame
    }

    fn look_up(&self, root: &str, _: &[Step], range: TextRange) -> Result<(Value, usize), Error> {
        let detail = "Outside an assert block, a test reads only var.NAME and run.NAME.OUTPUT.";
        match root {
            "var" => Ok((Value::object(self.names.variables.clone()), 0)),
            "run" => Ok((Value::object(self.names.runs.clone()), 0)),
            _ => Err(Error::new(range, "Invalid reference", detail)),
        }
    }
}
