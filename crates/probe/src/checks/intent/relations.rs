//! What a message demands of one value because of another, against the rule's table of verdicts.

use itertools::Itertools;
use tfcond_model::{Code, Diagnostic, Status};
use tfcond_value::{Type, Value};

use super::{Finding, shown, unless_corroborated};
use crate::input_tree::is_blank;
use crate::message::relations::{Clause, Implication};
use crate::message::{Message, mentions};
use crate::parts::{Part, Test};
use crate::slice::Slice;
use crate::trials::{Bench, Given, Witness, samples};

/// What a clause says of one part.
pub(super) struct Statement<'p, 'm> {
    pub(super) holds: State<'p, 'm>,
    pub(super) fails: State<'p, 'm>,
}

#[derive(Clone)]
pub(super) struct State<'p, 'm> {
    part: &'p Part<'m>,
    /// `None` leaves it out.
    value: Option<Value>,
    /// Such as "size is not set".
    text: String,
}

pub(super) const ADVICE: &str =
    "Look for a test that is the wrong way round, and for && in place of ||.";

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let [implication] = &message.implications()[..] else { return None };
    if !implication.names_suffice && !implication.conclusion.prescribes() {
        return None;
    }
    let (summary, witness) = broken_implication(bench, implication)?;
    let leaves = bench.leaves();
    let mut clauses = implication.premise.conjuncts();
    clauses.push(implication.conclusion);
    let is_corroborated = leaves.len() == clauses.len()
        && clauses.iter().all(|&clause| leaves.iter().any(|part| is_read_in_full(clause, part)));
    let finding = Finding {
        code: Code::ConditionContradictsMessage,
        at: bench.slice.rule.condition()?,
        summary,
        witness,
        advice: ADVICE.into(),
        fix: None,
        caveat: unless_corroborated(is_corroborated),
    };
    Some(finding.report(bench))
}

/// Whether every word of the clause is the part's name, its value, or one that we know.
fn is_read_in_full(clause: Clause, part: &Part) -> bool {
    clause.has_only(&part.name, part.choices().find_map(Value::as_str))
}

fn broken_implication(bench: &mut Bench, implication: &Implication) -> Option<(String, Witness)> {
    let leaves = bench.leaves();
    let premises =
        implication.premise.conjuncts().into_iter().map(|it| premise(it, implication, &leaves));
    let premises: Vec<Statement> = premises.collect::<Option<_>>()?;
    // The rules of other variables may keep out the very settings in which a further value matters.
    let is_in_view = leaves.len() == premises.len() + 1 || bench.slice.earlier_rules.is_empty();
    let is_new = |part: &Part| premises.iter().all(|it| it.holds.part.place != part.place);
    if !is_in_view || leaves.iter().filter(|it| !is_new(it)).count() < premises.len() {
        return None;
    }
    let conclusion = subject(bench.slice, implication.conclusion, &leaves)
        .filter(|it| is_new(it))
        .and_then(|it| statement(implication.conclusion, implication, it));
    match conclusion {
        Some(conclusion) => broken_conclusion(bench, &premises, &conclusion),
        None if implication.conclusion.is_demand() => misplaced_demand(bench, &premises),
        None => None,
    }
}

/// Whatever the rule demands, it does so only outside the case that the message gives.
fn misplaced_demand(bench: &mut Bench, premises: &[Statement]) -> Option<(String, Witness)> {
    if premises.iter().any(|it| it.holds.part.uses.len() > 1) {
        return None;
    }
    let supposed = || premises.iter().map(|it| it.holds.given()).collect_vec();
    bench.always(&supposed(), Status::Pass)?;
    premises.iter().enumerate().find_map(|(index, premise)| {
        let mut given = supposed();
        given[index] = premise.fails.given();
        let witness = bench.sometimes(&given, Status::Fail)?;
        let (holds, fails) = (&premise.holds.text, &premise.fails.text);
        Some((
            format!("The message is about when {holds}, but the rule applies when {fails}"),
            witness,
        ))
    })
}

fn broken_conclusion(
    bench: &mut Bench,
    premises: &[Statement],
    conclusion: &Statement,
) -> Option<(String, Witness)> {
    let broken = &conclusion.fails;
    let states = premises.iter().map(|it| &it.holds).chain([broken]).collect_vec();
    if let Some(witness) =
        bench.always(&states.iter().map(|it| it.given()).collect_vec(), Status::Pass)
    {
        let case = states.iter().map(|it| &it.text).join(" and ");
        return Some((format!("The rule passes when {case}, which the message forbids"), witness));
    }
    let [premise] = premises else { return None };
    // Another value, or the form of one, may be what is refused.
    let other = &premise.fails;
    if bench.leaves().len() > 2 || !other.is_exhaustive() {
        return None;
    }
    if let Some(witness) = bench.always(&[other.given()], Status::Fail) {
        let summary =
            format!("The rule always fails when {}, which the message allows", other.text);
        return Some((summary, witness));
    }
    let witness = bench.always(&[other.given(), broken.given()], Status::Fail)?;
    let case = format!("{} and {}", other.text, broken.text);
    let summary = format!("The rule fails when {case}, which the message allows");
    (broken.is_exhaustive() && other.part.choices().all(is_blank)).then_some((summary, witness))
}

/// A premise has to be beyond doubt, since all else is read in its light.
fn premise<'p, 'm>(
    clause: Clause,
    implication: &Implication,
    leaves: &[&'p Part<'m>],
) -> Option<Statement<'p, 'm>> {
    let part = named(clause, leaves)?;
    let is_plain = clause.is_bare(&part.name)
        || clause.spells_out(&part.name)
        || !part.choices().all(is_blank);
    statement(clause, implication, part).filter(|_| is_plain)
}

/// The one part that the clause names. A name in full counts for more than its words.
fn named<'p, 'm>(clause: Clause, leaves: &[&'p Part<'m>]) -> Option<&'p Part<'m>> {
    let named = leaves.iter().filter(|it| mentions(clause.0, &it.name));
    let best = named.max_set_by_key(|it| clause.has_name(&it.name));
    best.into_iter().exactly_one().ok().copied()
}

/// The same, or the validated variable for "the value".
fn subject<'p, 'm>(slice: &Slice, clause: Clause, leaves: &[&'p Part<'m>]) -> Option<&'p Part<'m>> {
    if !clause.is_about_the_value() {
        return named(clause, leaves);
    }
    leaves.iter().copied().find(|it| it.is_validated(slice) && it.place.path.is_empty())
}

/// `None` unless the clause plainly says one thing of the part.
fn statement<'p, 'm>(
    clause: Clause,
    implication: &Implication,
    part: &'p Part<'m>,
) -> Option<Statement<'p, 'm>> {
    if !clause.is_simple() {
        return None;
    }
    let equal = |value: Value| State {
        part,
        text: format!("{} is {}", part.name, shown(&value)),
        value: Some(value),
    };
    let is_named = |it: &&Value| it.as_str().is_some_and(|text| mentions(clause.0, text));
    let bare =
        (implication.names_suffice && clause.is_bare(&part.name)).then(|| !clause.is_negated());
    let is_about_presence = part.tests().all(Test::is_for_presence)
        || part.ty != Type::Bool && part.choices().all(is_blank) && clause.is_bare(&part.name);
    let (statement, is_affirmed) = if is_about_presence {
        (presence(part)?, clause.presence().or(bare)?)
    } else if part.ty == Type::Bool {
        let statement = Statement { holds: equal(true.into()), fails: equal(false.into()) };
        (statement, clause.truth().or(bare)?)
    } else {
        let choice = part.choices().unique().exactly_one().ok().filter(is_named)?;
        let other = samples(part).into_iter().rfind(|it| it != choice && !is_blank(it))?;
        (Statement { holds: equal(choice.clone()), fails: equal(other) }, !clause.is_negated())
    };
    let Statement { holds, fails } = statement;
    Some(if is_affirmed {
        Statement { holds, fails }
    } else {
        Statement { holds: fails, fails: holds }
    })
}

/// That the part is set. `None` if leaving it out does not unset it.
pub(super) fn presence<'p, 'm>(part: &'p Part<'m>) -> Option<Statement<'p, 'm>> {
    let default = part.default.as_ref()?;
    if !default.is_null() && !is_blank(default) {
        return None;
    }
    let value = samples(part)
        .into_iter()
        .find(|it| !is_blank(it) || !part.is_collection() && part.ty != Type::String)?;
    Some(Statement {
        holds: State { part, value: Some(value), text: format!("{} is set", part.name) },
        fails: State { part, value: None, text: format!("{} is not set", part.name) },
    })
}

impl State<'_, '_> {
    /// Whether the rule treats alike all the values that its text stands for.
    fn is_exhaustive(&self) -> bool {
        let is_plain = |it: &Test| matches!(it, Test::OneOf(_)) || it.is_for_presence();
        self.value.is_none() || self.part.ty == Type::Bool || self.part.tests().all(is_plain)
    }

    pub(super) fn given(&self) -> Given {
        Given { place: self.part.place.clone(), value: self.value.clone() }
    }
}
