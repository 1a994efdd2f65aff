//! What a test's plan still works out after a failure that the test expects.
//!
//! Terraform leaves out all that waits for the failure, and then judges the assertions.

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_eval::{Dialect, Feature};
use tfcond_value::{Cause, Reason, Type, Value};

use crate::scenario::run::State;
use crate::{
    Evaluation, Instance, InstanceKey, Location, Node, Repeat, Rule, RuleKind, Status, Symbol,
    Verdict,
};

/// The declarations of the root module that fail as the test expects.
#[derive(Default)]
pub(crate) struct Stops {
    certain: FxHashSet<Symbol>,
    /// Includes the certain ones.
    possible: FxHashSet<Symbol>,
    /// The blocks of which some instance may fail a precondition, each with those that surely do.
    by_precondition: FxHashMap<Symbol, FxHashSet<InstanceKey>>,
}

#[derive(PartialEq)]
pub(crate) enum Reach {
    Reached,
    Unreached,
    Unsure,
}

impl Evaluation<'_> {
    /// Whether an expected failure may end the plan early.
    pub(crate) fn may_stop(&self) -> bool {
        !self.stops().possible.is_empty()
    }

    fn stops(&self) -> &Stops {
        let root = self.root_instance();
        root.state.stops.get_or_init(|| {
            let mut stops = Stops::default();
            let Some(run) = self.scenario.run() else { return stops };
            // A failed check stops nothing.
            let rules = root.module().rules.iter().filter(|it| {
                !matches!(it.owner, Symbol::Check(_))
                    && run.expects_failure_of(it.owner, root.module())
            });
            let verdicts = rules.flat_map(|rule| root.verdicts(rule));
            for verdict in verdicts.filter(|it| it.expectation().is_some()) {
                let status = verdict.status_in_terraform();
                if status != Status::Pass {
                    stops.possible.insert(verdict.rule.owner);
                }
                if status != Status::Pass && verdict.rule.kind == RuleKind::Precondition {
                    let keys = stops.by_precondition.entry(verdict.rule.owner).or_default();
                    keys.extend((status == Status::Fail).then(|| verdict.frame.key().clone()));
                }
                if status == Status::Fail {
                    stops.certain.insert(verdict.rule.owner);
                }
            }
            stops
        })
    }
}

impl<'e> Verdict<'e> {
    /// The entry of `expect_failures` that a failure would meet: that of its instance, or else of any.
    pub(crate) fn expectation(&self) -> Option<&'e (Symbol, InstanceKey)> {
        let (instance, owner) = (self.frame.instance, self.rule.owner);
        if !instance.is_root() {
            return None;
        }
        let expected = &instance.evaluation.scenario.run()?.expected_instances;
        let own = expected.get(&(owner, self.frame.key().clone()));
        own.or_else(|| expected.get(&(owner, InstanceKey::Only)))
    }
}

impl Node<'_> {
    /// Whether it may fail as the test expects.
    pub(crate) fn may_stop(self) -> bool {
        self.instance.is_root() && self.instance.evaluation.stops().possible.contains(&self.symbol)
    }

    /// Whether the plan gets to `place` in this block. Only `count` and its like come before the
    /// preconditions.
    pub(crate) fn reach_of(self, place: &Location) -> Reach {
        let Node { instance, symbol } = self;
        let repeat = instance.module().repeat(symbol).attribute();
        if !instance.is_root() || repeat.is_some_and(|it| it.value_location().contains(place)) {
            return Reach::Reached;
        }
        match instance.evaluation.stops().by_precondition.get(&symbol) {
            None => Reach::Reached,
            Some(keys) if keys.len() == instance.frames(symbol).count() => Reach::Unreached,
            Some(_) => Reach::Unsure,
        }
    }

    /// What an assertion reads in place of its value, if the plan may not get to it.
    pub(crate) fn stand_in(self) -> Option<Value> {
        let evaluation = self.instance.evaluation;
        let release = evaluation.root.release;
        let is_first = matches!(*evaluation.scenario.run()?.state, State::Empty);
        let reason = match (self.reach(), self.symbol) {
            (Reach::Reached, _) => return None,
            (Reach::Unreached, Symbol::Output(_))
                if release.dialect == Dialect::OpenTofu && is_first =>
            {
                return Some(Value::NULL);
            }
            (Reach::Unreached, Symbol::Output(_))
                if !release.has(Feature::TestRefusesUnreached) =>
            {
                unsure()
            }
            (Reach::Unreached, _) => unreached(),
            (Reach::Unsure, _) => unsure(),
        };
        Some(Value::unknown(Type::Dynamic, reason))
    }

    fn reach(self) -> Reach {
        let Node { instance: root, symbol } = self;
        let (evaluation, module) = (root.evaluation, root.module());
        if !evaluation.may_stop() || matches!(symbol, Symbol::Variable(_)) {
            return Reach::Reached;
        }
        let has_rule = |kind| module.rules.iter().any(|it| it.owner == symbol && it.kind == kind);
        let mut before = self.prerequisites();
        // What fails a postcondition has been planned already, though OpenTofu does not keep it.
        let is_opentofu = evaluation.root.release.dialect == Dialect::OpenTofu;
        if has_rule(RuleKind::Precondition) || is_opentofu {
            before.insert(self);
        }
        if !before.iter().any(|it| it.may_stop()) {
            return Reach::Reached;
        }
        let is_certain =
            |it: &Node| it.instance.is_root() && evaluation.stops().certain.contains(&it.symbol);
        let is_plain_plan =
            evaluation.scenario.run().is_some_and(|it| !it.is_apply && it.doubt.is_none());
        // We take a module's outputs, and a block's instances, as one. Terraform does not.
        let is_coarse = before.iter().chain([&self]).any(|it| matches!(it.symbol, Symbol::Call(_)));
        let may_be_partly_done = self.may_stop()
            && (has_rule(RuleKind::Postcondition)
                || !matches!(module.repeat(symbol), Repeat::Once));
        // OpenTofu reads a resource that it did not reach from the state, or as null.
        let is_left_over = is_opentofu && matches!(symbol, Symbol::Resource(_));
        if is_plain_plan
            && before.iter().any(is_certain)
            && !is_coarse
            && !may_be_partly_done
            && !is_left_over
        {
            return Reach::Unreached;
        }
        Reach::Unsure
    }
}

impl Instance<'_> {
    /// Why `assertion` has no verdict, whatever its other values are.
    pub(super) fn obstacle_to(self, assertion: &Rule) -> Option<Reason> {
        let refuses = self.evaluation.root.release.has(Feature::TestRefusesUnreached);
        let read =
            assertion.references().filter_map(|it| self.module().referent(it.root, it.steps));
        let mut obstacle = None;
        for node in read.map(|symbol| self.node(symbol)) {
            match node.reach() {
                Reach::Unreached if refuses && !node.may_stop() => return Some(unreached()),
                Reach::Unsure => obstacle = Some(unsure()),
                Reach::Unreached | Reach::Reached => {}
            }
        }
        obstacle
    }
}

fn unreached() -> Reason {
    Reason::new(Cause::AfterApply, "the expected failure stops the plan before it has this value")
}

fn unsure() -> Reason {
    Reason::new(Cause::Undetermined, "an expected failure may stop the plan before it")
}
