//! Chooses the places to underline for a failure: where the offending values were written.

use itertools::Itertools;
use tfcond_eval::references;
use tfcond_model::{
    Cursor, Instance, Location, Node, Origin, Role, RuleKind, Symbol, Target, VariableSource,
    Verdict,
};

use crate::explain::TestedValue;

/// How likely a value is to be the one that should change. The likeliest come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspicion {
    /// Somebody supplied it, and the rule tests it.
    SuppliedAndTested,
    /// Somebody supplied it, and the rule compares the tested value with it.
    Supplied,
    /// A default that the rule tests.
    TestedDefault,
}

pub(super) struct Culprit {
    pub(super) suspicion: Suspicion,
    pub(super) location: Location,
    /// The value's own text, where the location is just that.
    pub(super) literal: Option<Location>,
}

/// The likeliest of `values` that someone outside the rule's module can change.
pub(super) fn culprits(verdict: &Verdict, values: &[TestedValue]) -> Vec<Culprit> {
    let culprits = values.iter().filter_map(|value| culprit(verdict, value));
    let likeliest = culprits.min_set_by_key(|culprit| culprit.suspicion);
    likeliest.into_iter().unique_by(|culprit| culprit.location.clone()).collect()
}

fn culprit(verdict: &Verdict, value: &TestedValue) -> Option<Culprit> {
    let TestedValue { cursor, path } = value;
    let origin =
        if cursor.is_secret_at(path) { secret_origin(cursor)? } else { cursor.origin(path) };
    let is_tested = is_tested_by(verdict, cursor);
    let supplied = if is_tested { Suspicion::SuppliedAndTested } else { Suspicion::Supplied };
    let suspicion = match origin.variable {
        _ if origin.value.file.role == Role::Data => supplied,
        Some(Node { instance, symbol: Symbol::Variable(index) }) => match instance
            .variable_source(index)
        {
            VariableSource::Default if is_tested && verdict.rule.kind == RuleKind::Validation => {
                Suspicion::TestedDefault
            }
            VariableSource::Default => return None,
            VariableSource::Input(_) | VariableSource::Argument(..) => supplied,
        },
        _ => return None,
    };
    let location = to_caller(verdict, origin.mark());
    let literal = (origin.is_exact && location == origin.value).then_some(origin.value);
    Some(Culprit { suspicion, location, literal })
}

/// A secret is followed no further than to where its variable is set, which reports mask.
fn secret_origin<'e>(cursor: &Cursor<'e>) -> Option<Origin<'e>> {
    let instance = cursor.environment.frame.instance;
    let reference = *references(cursor.expr).first()?;
    match instance.module().referent(reference.root, reference.steps)? {
        Symbol::Variable(index) => Some(instance.setting_origin(index)),
        _ => None,
    }
}

/// Whether an expression stands for what the rule tests: a validation's own variable, or else an
/// element that the rule goes through.
fn is_tested_by(verdict: &Verdict, cursor: &Cursor) -> bool {
    let instance = cursor.environment.frame.instance;
    references(cursor.expr).iter().any(|reference| {
        let element =
            cursor.environment.binding(reference.root).and_then(|binding| binding.element.as_ref());
        match (verdict.rule.kind, element) {
            (RuleKind::Validation, Some(element)) => is_tested_by(verdict, &element.collection),
            (RuleKind::Validation, None) => {
                let symbol = instance.module().referent(reference.root, reference.steps);
                symbol.is_some_and(|it| instance.node(it).sources().contains(&verdict.node()))
            }
            (_, Some(_)) => true,
            (_, None) => matches!(
                Target::parse(reference.root, reference.steps),
                Ok((Target::SelfObject | Target::EachKey | Target::EachValue, _))
            ),
        }
    })
}

/// The module argument that sets a validated variable.
pub(super) fn argument(verdict: &Verdict) -> Option<Location> {
    let Symbol::Variable(index) = verdict.rule.owner else { return None };
    let VariableSource::Argument(argument, caller) = verdict.frame.instance.variable_source(index)
    else {
        return None;
    };
    if caller.instance.is_installed() {
        return None;
    }
    Some(argument.site.locate(argument.name.range.cover(argument.value.range)))
}

/// Where a failure goes when no value stands out. `None` leaves it on the rule.
pub(super) fn fallback(verdict: &Verdict) -> Option<Location> {
    let instance = verdict.frame.instance;
    let caller = match instance.caller() {
        Some((call, _)) => Some(call.block.header_location()),
        None => instance.evaluation.scenario.run().map(|run| run.block.header_location()),
    };
    let reads_inputs =
        || verdict.sources().iter().any(|source| matches!(source.symbol, Symbol::Variable(_)));
    let location = match verdict.rule.owner {
        Symbol::Variable(index) => match (instance.variable_source(index), caller) {
            // The default may fail only because of what the caller gave the other variables.
            (VariableSource::Default, Some(caller)) if verdict.rule.reads.len() > 1 => caller,
            _ => instance.variable_location(index),
        },
        Symbol::Run => return None,
        _ if instance.is_installed() || reads_inputs() => caller?,
        _ => return None,
    };
    Some(to_caller(verdict, location))
}

/// Moves a place inside an installed module to the caller's argument, if only one has a part in it.
fn to_caller(verdict: &Verdict, location: Location) -> Location {
    let instance = verdict.frame.instance;
    let Some(outermost) = instance.ancestors().take_while(|it| it.is_installed()).last() else {
        return location;
    };
    let outside = outside_installed(instance, location);
    if outermost.caller().is_none_or(|(call, _)| call.block.header_location() != outside) {
        return outside;
    }
    let is_argument =
        |index| matches!(outermost.variable_source(index), VariableSource::Argument(..));
    let arguments = verdict.sources().into_iter().filter_map(|source| match source.symbol {
        Symbol::Variable(index) if source.instance == outermost && is_argument(index) => {
            Some(index)
        }
        _ => None,
    });
    arguments.exactly_one().map_or(outside, |index| outermost.variable_location(index))
}

/// Moves a place inside an installed module to the call that brings that module in.
pub(super) fn outside_installed(instance: Instance, location: Location) -> Location {
    let installed = || instance.ancestors().take_while(|it| it.is_installed());
    if !installed().any(|it| location.file.path.starts_with(&it.module().dir)) {
        return location;
    }
    match installed().filter_map(Instance::caller).last() {
        Some((call, _)) => call.block.header_location(),
        None => {
            instance.evaluation.scenario.run().map_or(location, |it| it.block.header_location())
        }
    }
}
