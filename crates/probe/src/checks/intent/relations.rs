//! What a message demands of several values together, against the rule's table of verdicts.

use itertools::Itertools;
use tfcond_model::wording::enumerate;
use tfcond_model::{Code, Diagnostic, Status};
use tfcond_value::{Type, Value};

use super::{Finding, shown};
use crate::input_tree::is_blank;
use crate::message::relations::{Clause, Implication, Quota};
use crate::message::{Message, mentions};
use crate::parts::{Part, Test};
use crate::trials::{Bench, Given, Witness, samples};

/// What a clause says of one part.
struct Statement<'p, 'm> {
    holds: State<'p, 'm>,
    fails: State<'p, 'm>,
}

#[derive(Clone)]
struct State<'p, 'm> {
    part: &'p Part<'m>,
    /// `None` leaves it out.
    value: Option<Value>,
    /// Such as "size is not set".
    text: String,
}

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let leaves = bench.leaves();
    if leaves.len() < 2 {
        return None;
    }
    let (summary, witness) = match (&message.implications()[..], message.quota()) {
        ([implication], _) => broken_implication(bench, &leaves, implication)?,
        (_, Some(quota)) => broken_quota(bench, &leaves, message, quota)?,
        _ => return None,
    };
    let finding = Finding {
        code: Code::ConditionContradictsMessage,
        at: bench.slice.rule.condition()?,
        summary,
        witness,
        advice: "Look for a test that is the wrong way round, and for && in place of ||.".into(),
        fix: None,
    };
    Some(finding.report(bench))
}

fn broken_implication(
    bench: &mut Bench,
    leaves: &[&Part],
    implication: &Implication,
) -> Option<(String, Witness)> {
    let premise = statement(implication.premise, leaves)?;
    let conclusion = statement(implication.conclusion, leaves)?;
    if leaves.len() != 2 || premise.holds.part.place == conclusion.holds.part.place {
        return None;
    }
    if let Some(witness) =
        bench.always(&[premise.holds.given(), conclusion.fails.given()], Status::Pass)
    {
        let (premise, broken) = (premise.holds.text, conclusion.fails.text);
        return Some((
            format!("The rule passes when {premise} and {broken}, which the message forbids"),
            witness,
        ));
    }
    let witness = bench.always(&[premise.fails.given()], Status::Fail)?;
    Some((
        format!("The rule always fails when {}, which the message allows", premise.fails.text),
        witness,
    ))
}

fn broken_quota(
    bench: &mut Bench,
    leaves: &[&Part],
    message: &Message,
    quota: Quota,
) -> Option<(String, Witness)> {
    let is_counted =
        |it: &&Part| it.tests().all(Test::is_for_presence) && mentions(&message.tokens, &it.name);
    if !leaves.iter().all(is_counted) {
        return None;
    }
    let states: Vec<Statement> = leaves.iter().map(|it| presence(it)).collect::<Option<_>>()?;
    let mut verdict = |set: &[usize], status| {
        let state = |(index, it): (usize, &Statement)| {
            if set.contains(&index) { it.holds.given() } else { it.fails.given() }
        };
        bench.always(&states.iter().enumerate().map(state).collect_vec(), status)
    };
    let names = |set: &[usize]| enumerate(&set.iter().map(|&it| &leaves[it].name).collect_vec(), 4);
    let all = (0..leaves.len()).collect_vec();
    // Among more than two, some may only go together.
    if leaves.len() == 2
        && let Some((one, witness)) =
            all.iter().find_map(|&it| Some((it, verdict(&[it], Status::Fail)?)))
    {
        return Some((
            format!("The rule refuses {} by itself, which the message allows", names(&[one])),
            witness,
        ));
    }
    if quota != Quota::OneOrMore {
        for pair in all.iter().copied().combinations(2) {
            if let Some(witness) = verdict(&pair, Status::Pass) {
                return Some((
                    format!(
                        "The rule accepts {} together, which the message forbids",
                        names(&pair)
                    ),
                    witness,
                ));
            }
        }
    }
    if quota == Quota::OneOrNone {
        return None;
    }
    let witness = verdict(&[], Status::Pass)?;
    Some((
        format!("The rule passes with none of {}, which the message forbids", names(&all)),
        witness,
    ))
}

/// `None` unless the clause plainly says one thing of one part.
fn statement<'p, 'm>(clause: Clause, leaves: &[&'p Part<'m>]) -> Option<Statement<'p, 'm>> {
    let named = leaves.iter().filter(|it| mentions(clause.0, &it.name));
    let part = *named.exactly_one().ok()?;
    if !clause.is_simple() {
        return None;
    }
    let equal = |value: Value| State {
        part,
        text: format!("{} is {}", part.name, shown(&value)),
        value: Some(value),
    };
    let is_named = |it: &&Value| it.as_str().is_some_and(|text| mentions(clause.0, text));
    let (statement, is_affirmed) = if part.tests().all(Test::is_for_presence) {
        (presence(part)?, clause.presence()?)
    } else if part.ty == Type::Bool {
        (Statement { holds: equal(true.into()), fails: equal(false.into()) }, clause.truth()?)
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
fn presence<'p, 'm>(part: &'p Part<'m>) -> Option<Statement<'p, 'm>> {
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
    fn given(&self) -> Given {
        Given { place: self.part.place.clone(), value: self.value.clone() }
    }
}
