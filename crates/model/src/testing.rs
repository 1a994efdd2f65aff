//! `.tftest.hcl` files: each run is a scenario.

mod assertion;
mod expected;
mod loader;
mod mocks;
mod outputs;
mod overrides;
mod prediction;
mod providers;
mod reach;
mod report;
mod scope;
mod state;
mod validated;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::{Attribute, Block, Step};
use tfcond_value::{Cause, Marks, Reason, Type, Value};

use self::expected::Expected;
pub(crate) use self::mocks::Mock;
use self::mocks::Mocks;
use self::outputs::first_name;
pub use self::prediction::Prediction;
use self::report::Standing;
pub(crate) use self::state::Prior;
use self::state::State;
use crate::address::Object;
use crate::module::Table;
use crate::{Code, Diagnostic, Instance, Located, Module, Rule, Symbol};

pub struct Run {
    pub name: SmolStr,
    pub block: Located<Block>,
    pub assertions: Vec<Rule>,
    pub is_apply: bool,
    /// Why the run may leave out some of the module, or not be what it seems.
    pub(crate) doubt: Option<Reason>,
    /// What the runs before it have applied.
    pub(crate) state: Arc<State>,
    mocks: Arc<Mocks>,
    expected_failures: Vec<Expected>,
    standing: Standing,
    /// What `var.*` is, apart from the module's own variables.
    variables: Table<SmolStr, Value>,
    /// The outputs of the earlier runs that it reads.
    earlier: Value,
}

/// Runs with the same key share a state.
#[derive(Clone, PartialEq, Eq, Hash)]
enum StateKey {
    /// By `state_key`. That of the root module is empty.
    Named(SmolStr),
    Module(PathBuf),
}

impl Run {
    /// The names that an assertion sees beyond those of the module.
    pub(crate) fn resolve(
        &self,
        root: Instance,
        name: &str,
        steps: &[Step],
    ) -> Option<(Value, usize)> {
        let attribute = first_name(steps);
        match name {
            "run" => Some((self.earlier.clone(), 0)),
            "output" => {
                Some((asserted_output(root, root.module().outputs.get_index_of(attribute?)?), 1))
            }
            "var" if !root.module().variables.contains_key(attribute?) => {
                Some((self.variables.get(attribute?)?.clone(), 1))
            }
            "var" => Some((unconverted_variable(root, attribute?)?, 1)),
            _ => None,
        }
    }

    /// Whether `expect_failures` names `symbol` of `module`, the module under test.
    pub fn expects_failure_of(&self, symbol: Symbol, module: &Module) -> bool {
        self.expected_failures.iter().any(|it| it.object.symbol_in(module) == Some(symbol))
    }

    /// Whether it gets through all of its module, if it passes. A failed check stops nothing.
    fn completes(&self) -> bool {
        self.doubt.is_none()
            && self.expected_failures.iter().all(|it| matches!(it.object, Object::Check(_)))
    }

    /// The plan that an apply starts with.
    fn planning(&self) -> Run {
        Run {
            name: self.name.clone(),
            block: self.block.clone(),
            assertions: Vec::new(),
            is_apply: false,
            doubt: self.doubt.clone(),
            state: self.state.clone(),
            mocks: self.mocks.clone(),
            expected_failures: Vec::new(),
            standing: self.standing,
            variables: Table::default(),
            earlier: Value::NULL,
        }
    }
}

/// OpenTofu gives an assertion a primitive as it was written, not as the variable's type has it.
fn unconverted_variable(root: Instance, name: &str) -> Option<Value> {
    if root.evaluation.root.release.dialect != Dialect::OpenTofu {
        return None;
    }
    let given = &root.evaluation.scenario.input(name)?.value;
    let converted = root.variable(root.module().variables.get_index_of(name)?);
    let is_primitive = matches!(given.ty(), Type::String | Type::Number | Type::Bool);
    if !is_primitive || given.is_null() || given.ty() == converted.ty() {
        return None;
    }
    let reason = Reason::new(
        Cause::Undetermined,
        "OpenTofu may give an assertion this variable unconverted",
    );
    Some(Value::unknown(Type::Dynamic, reason).with_marks(converted.marks()))
}

/// An output as an assertion sees it.
fn asserted_output(root: Instance, index: usize) -> Value {
    let value = root.output(index);
    let is_pending = value.first_unknown().is_some_and(|it| it.reason.is_after_apply());
    if is_pending && root.evaluation.root.release.dialect == Dialect::OpenTofu {
        let reason = Reason::new(
            Cause::Undetermined,
            "OpenTofu reads an output that its plan does not know as null, or as it was",
        );
        return Value::unknown(Type::Dynamic, reason).with_marks(value.deep_marks());
    }
    value
}

/// For where Terraform drops the marks of a value, which must stay hidden all the same.
pub(crate) fn as_withheld(value: Value) -> Value {
    if value.deep_marks().is_empty() {
        return value;
    }
    value.deeply_unmarked().with_marks(Marks::WITHHELD)
}

fn no_such_folder(source: &Located<Attribute>) -> Diagnostic {
    Diagnostic::new(Code::UnreadableSource, source.value_location(), "There is no such folder")
        .with_detail("In a test file, a path starts from the module under test, not from the file.")
}
