//! What the expressions of a test file see outside its assertions.

use smol_str::SmolStr;
use tfcond_eval::{Error, Host, Release, Scope};
use tfcond_syntax::{Step, TextRange};
use tfcond_value::Value;

use crate::Frame;
use crate::module::Table;

/// Holds the names that one expression reads, which are looked up before it is evaluated.
pub(super) struct TestScope<'e> {
    /// Lends its files and providers, but none of its names.
    frame: Frame<'e>,
    pub(super) variables: Table<SmolStr, Value>,
    pub(super) runs: Table<SmolStr, Value>,
}

impl<'e> TestScope<'e> {
    pub(super) fn new(frame: Frame<'e>) -> TestScope<'e> {
        TestScope { frame, variables: Table::default(), runs: Table::default() }
    }
}

impl Scope for TestScope<'_> {
    fn resolve(&self, root: &str, _: &[Step], range: TextRange) -> Result<(Value, usize), Error> {
        let names = match root {
            "var" => &self.variables,
            "run" => &self.runs,
            _ => {
                let detail =
                    "Outside an assert block, a test reads only var.NAME and run.NAME.OUTPUT.";
                return Err(Error::new(range, "Invalid reference", detail));
            }
        };
        Ok((Value::object(names.clone()), 0))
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
