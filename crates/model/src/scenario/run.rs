//! One `run` block of a test file, as `testing` has loaded it.

mod fingerprint;
mod mocks;
mod providers;
mod sample;
mod state;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_syntax::Block;
use tfcond_value::{Cause, Marks, Reason, Value};

pub(crate) use self::mocks::{Mock, MockProvider, Mocks, Override, Overrides};
pub(crate) use self::providers::{PassedProvider, ProviderName, listed_aliases, passed_providers};
pub(crate) use self::sample::Sample;
pub(crate) use self::state::{Applied, Prior, State};
use crate::address::ObjectAddress;
use crate::module::Table;
use crate::{InstanceKey, Located, Location, Module, Rule, Scenario, Stage, Symbol};

#[derive(Clone)]
pub struct Run {
    pub name: SmolStr,
    pub block: Located<Block>,
    pub assertions: Arc<[Rule]>,
    pub is_apply: bool,
    /// Why the run may leave out some of the module, or not be what it seems.
    pub(crate) doubt: Option<Reason>,
    /// Why a provider may refuse its module, whichever instances there are.
    pub(crate) provider_doubt: Option<Reason>,
    /// What the runs before it have applied.
    pub(crate) state: Arc<State>,
    pub(crate) mocks: Mocks,
    pub(crate) expected_failures: Vec<ExpectedFailure>,
    /// Those of them that the module declares.
    pub(crate) expected_instances: FxHashSet<(Symbol, InstanceKey)>,
    pub(crate) standing: Standing,
    /// What `var.*` is, apart from the module's own variables.
    pub(crate) variables: Table<SmolStr, Value>,
    /// The outputs of the earlier runs that it reads.
    pub(crate) earlier: Value,
    /// Which strings stand in for those that are made up at random. With none, they are unknown.
    pub(crate) sample: Option<Sample>,
    /// The same run with each sample, if it may have such strings.
    pub(crate) samples: Vec<Scenario>,
}

/// Something in the module under test that must fail.
#[derive(Clone)]
pub(crate) struct ExpectedFailure {
    pub(crate) object: ObjectAddress,
    /// `Only` stands for any instance.
    pub(crate) key: InstanceKey,
    pub(crate) location: Location,
}

/// What can be said of a run before its module is evaluated. Ordered from the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Standing {
    Sound,
    /// Terraform may refuse it, or never get to it. The text says why.
    Uncertain(Cause, &'static str),
    Refused,
}

impl Run {
    /// Whether `expect_failures` names `symbol` of `module`, the module under test.
    pub fn expects_failure_of(&self, symbol: Symbol, module: &Module) -> bool {
        self.expected_failures.iter().any(|it| it.object.symbol_in(module) == Some(symbol))
    }

    /// Whether it gets through all of its module, if it passes. A failed check stops nothing.
    pub(crate) fn completes(&self) -> bool {
        self.doubt.is_none()
            && self.expected_failures.iter().all(|it| matches!(it.object, ObjectAddress::Check(_)))
    }

    /// The plan that an apply starts with.
    pub(crate) fn planning(&self) -> Run {
        let assertions = Arc::default();
        Run { is_apply: false, assertions, samples: Vec::new(), ..self.clone() }
    }

    /// Notes what keeps Terraform from starting any run.
    pub(crate) fn obstruct(&mut self, obstacle: Standing) {
        if self.standing != Standing::Refused {
            self.standing = obstacle;
        }
        for sample in &mut self.samples {
            if let Stage::Test(run) = &mut sample.stage {
                Arc::make_mut(run).obstruct(obstacle);
            }
        }
    }
}

/// For where Terraform drops the marks of a value, which must stay hidden all the same.
pub(crate) fn as_withheld(value: Value) -> Value {
    if value.deep_marks().is_empty() {
        return value;
    }
    value.deeply_unmarked().with_marks(Marks::WITHHELD)
}
