//! Computes a call whose arguments the types have made constant.

use tfcond_eval::{Error, NestedScope, Scope, evaluate};
use tfcond_syntax::{Step, TextRange, parse_expression};
use tfcond_value::Value;

use crate::fact::Fact;
use crate::sandbox::Sandbox;

/// What rules do with the keys of an object.
const FOLDED: &[&str] = &[
    "concat",
    "distinct",
    "index",
    "join",
    "length",
    "setintersection",
    "setsubtract",
    "setunion",
    "sort",
    "tolist",
    "toset",
];

pub(super) fn fold(function: &str, arguments: &[Fact], sandbox: &Sandbox) -> Option<Value> {
    if !FOLDED.contains(&function) {
        return None;
    }
    let values: Option<Vec<Value>> = arguments.iter().map(|it| it.constant.clone()).collect();
    let scope = WithArguments { sandbox, arguments: Value::tuple(values?) };
    evaluate(&parse_expression(&format!("{function}(arguments...)")).ok()?, &scope).ok()
}

/// Every name stands for the arguments.
struct WithArguments<'s> {
    sandbox: &'s Sandbox<'s>,
    arguments: Value,
}

impl NestedScope for WithArguments<'_> {
    fn outer(&self) -> &dyn Scope {
        self.sandbox
    }

    fn look_up(&self, _: &str, _: &[Step], _: TextRange) -> Result<(Value, usize), Error> {
        Ok((self.arguments.clone(), 0))
    }
}
