//! What a plan still works out after a failure that the test expects.

use rustc_hash::FxHashSet;
use tfcond_eval::{Dialect, Error, Feature, Host, Release, Scope};
use tfcond_syntax::{Step, TextRange};
use tfcond_value::{Cause, Reason, Type, Value};

use super::outputs::first_name;
use crate::scenario::run::State;
use crate::{Frame, Instance, Node, Outcome, Repeat, RuleKind, Symbol, Verdict};

/// The failures in the root module, after which Terraform leaves out all that waits for them.
#[derive(Default)]
pub(super) struct Stops<'e> {
    pub(super) certain: FxHashSet<Node<'e>>,
    /// Includes the certain ones.
    pub(super) possible: FxHashSet<Node<'e>>,
}

#[derive(PartialEq)]
enum Reach {
    Reached,
    Unreached,
    Unsure,
}

impl<'e> Stops<'e> {
    /// What the output `index` of the root module is left with.
    pub(super) fn output(&self, root: Instance<'e>, index: usize) -> Value {
        let release = root.evaluation.root.release;
        let run = root.evaluation.scenario.run();
        let is_first = run.is_some_and(|run| matches!(*run.state, State::Empty));
        match self.reach(root, Symbol::Output(index)) {
            Reach::Reached => root.asserted_output(index),
            Reach::Unreached if release.has(Feature::TestRefusesUnreached) => unreached(),
            Reach::Unreached if release.dialect == Dialect::OpenTofu && is_first => Value::NULL,
            Reach::Unreached | Reach::Unsure => unsure(),
        }
    }

    /// What an assertion gives with only what the plan has reached.
    pub(super) fn judge(&self, assertion: &Verdict<'e>) -> Outcome {
        let root = assertion.frame.instance;
        let mut read =
            assertion.rule.references().filter_map(|it| root.module().referent(it.root, it.steps));
        if root.evaluation.root.release.has(Feature::TestRefusesUnreached)
            && read.any(|it| {
                !self.possible.contains(&root.node(it)) && self.reach(root, it) == Reach::Unreached
            })
        {
            return Outcome::Unknown(unreached_reason());
        }
        assertion.rule.judge(&Stopped { stops: self, frame: assertion.frame })
    }

    fn reach(&self, root: Instance<'e>, symbol: Symbol) -> Reach {
        if matches!(symbol, Symbol::Variable(_)) {
            return Reach::Reached;
        }
        let (node, module) = (root.node(symbol), root.module());
        let mut before = node.prerequisites();
        let mut own_rules = module.rules.iter().filter(|rule| rule.owner == symbol);
        // What fails a postcondition has been planned already.
        let has_postcondition = own_rules.clone().any(|rule| rule.kind == RuleKind::Postcondition);
        if own_rules.any(|rule| rule.kind == RuleKind::Precondition) {
            before.insert(node);
        }
        if before.is_disjoint(&self.possible) {
            return Reach::Reached;
        }
        // We take a module's outputs, and a block's instances, as one. Terraform does not.
        let is_coarse = before.iter().any(|it| matches!(it.symbol, Symbol::Call(_)))
            || matches!(symbol, Symbol::Call(_))
            || self.possible.contains(&node)
                && (has_postcondition || !matches!(module.repeat(symbol), Repeat::Once));
        // OpenTofu reads what it did not reach from the state, or as null.
        let is_left_over = root.evaluation.root.release.dialect == Dialect::OpenTofu
            && matches!(symbol, Symbol::Resource(_));
        if is_coarse || is_left_over || before.is_disjoint(&self.certain) {
            return Reach::Unsure;
        }
        Reach::Unreached
    }
}

struct Stopped<'a> {
    stops: &'a Stops<'a>,
    frame: Frame<'a>,
}

impl Scope for Stopped<'_> {
    fn resolve(
        &self,
        name: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        let root = self.frame.instance;
        if name == "output"
            && let Some(index) =
                first_name(steps).and_then(|it| root.module().outputs.get_index_of(it))
        {
            return Ok((self.stops.output(root, index), 1));
        }
        let (value, used) = self.frame.resolve(name, steps, range)?;
        match root.module().referent(name, steps).map(|it| self.stops.reach(root, it)) {
            Some(Reach::Unreached) => Ok((unreached(), used)),
            Some(Reach::Unsure) => Ok((unsure(), used)),
            Some(Reach::Reached) | None => Ok((value, used)),
        }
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

fn unreached() -> Value {
    Value::unknown(Type::Dynamic, unreached_reason())
}

fn unreached_reason() -> Reason {
    Reason::new(Cause::AfterApply, "the expected failure stops the plan before it has this value")
}

fn unsure() -> Value {
    Value::unknown(
        Type::Dynamic,
        Reason::new(Cause::Undetermined, "an expected failure may stop the plan before it"),
    )
}
