//! What is said of null and of empty values, against what the rule does with them.

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic, Rule, Status};
use tfcond_syntax::Expr;
use tfcond_value::{PathStep, Type, Value};

use super::unset::only_form;
use super::{Finding, shown, unless_corroborated};
use crate::context::tested_for_null;
use crate::input_tree::is_blank;
use crate::message::{Message, Token, has_any, mentions};
use crate::parts::{Measure, Part, Place, Test};
use crate::trials::{Bench, Given, measuring};

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let part = bench.only_leaf()?;
    let finding = refused_offer(bench, part, message)
        .or_else(|| refused_null(bench, message))
        .or_else(|| accepted_blank(bench, part, message))?;
    Some(finding.report(bench))
}

/// "A CIDR or null", where null is refused.
fn refused_offer<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    message: &Message,
) -> Option<Finding<'m>> {
    // "Empty or FromImage" names two choices.
    let is_choice = |word: &str| {
        part.choices().filter_map(Value::as_str).any(|it| it.eq_ignore_ascii_case(word))
    };
    let offers =
        |word| message.offered_for(word).is_some_and(|it| is_about(it, part)) && !is_choice(word);
    let blank = match part.ty {
        _ if offers("null") => Value::NULL,
        Type::String if offers("empty") && !part.default.as_ref().is_some_and(Value::is_null) => {
            "".into()
        }
        _ => return None,
    };
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: part.uses[0].expr,
        summary: format!("The message allows {}, but the rule refuses it", shown(&blank)),
        witness: bench.trials(part).refused(Some(&blank))?,
        advice: "Let it pass, or take it out of the message.".into(),
        fix: None,
        // "Empty" may be the author's word for a value that is left out.
        caveat: unless_corroborated(blank.is_null() && part.place.path.is_empty()),
    })
}

/// Whether the `subject` of a sentence is the part, and not what holds it.
fn is_about(subject: &[Token], part: &Part) -> bool {
    match part.place.path.last() {
        None => true,
        Some(PathStep::Key(name)) => mentions(subject, name),
        Some(_) => has_any(subject, &["each", "every", "all"]),
    }
}

/// A test of the value's form, where the description or another rule provides for null.
fn refused_null<'m>(bench: &mut Bench<'_, 'm>, message: &Message) -> Option<Finding<'m>> {
    let (slice, part) = (bench.slice, only_form(bench, message)?);
    let variable = slice.variable(part.place.variable);
    let whole = Place { variable: part.place.variable, path: Vec::new() };
    let own = format!("var.{}", variable.name);
    let tests_for_null = |rule: &&Rule| {
        let mut tested =
            rule.condition().into_iter().flat_map(Expr::descendants).filter_map(tested_for_null);
        tested.any(|it| rule.block.site.text(it.range) == own)
    };
    let rules = slice.context.rules_of(slice.rule.owner).iter().copied();
    let providers = rules.filter(tests_for_null).collect_vec();
    let is_described = Message::describing(variable).gives_null_a_meaning();
    let is_provided_for = is_described || !providers.is_empty();
    if !is_provided_for || !variable.is_nullable || tests_for_null(&slice.rule) {
        return None;
    }
    let witness =
        bench.always(&[Given { place: whole, value: Some(Value::NULL) }], Status::Fail)?;
    if providers.iter().any(|it| bench.is_stopped_by(it, &witness)) {
        return None;
    }
    let author = if is_described { "The description" } else { "Another rule" };
    Some(Finding {
        code: Code::WrongUnsetTest,
        at: part.uses[0].expr,
        summary: format!(
            "{author} provides for a null {}, but this rule refuses it",
            variable.name
        ),
        witness,
        advice: format!("Let it pass, as in {own} == null ? true : …"),
        fix: None,
        caveat: (!is_described).then_some(Caveat::MayBeMeant),
    })
}

/// "Must not be empty", where only null is kept out.
fn accepted_blank<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    message: &Message,
) -> Option<Finding<'m>> {
    let blank = measuring(part, Measure::Length, 0)?;
    let is_tested = part.tests().any(Test::is_for_empty);
    // Where empty is the default, a test for it is a guard.
    if !message.forbids_empty() || is_tested && part.default.as_ref().is_some_and(is_blank) {
        return None;
    }
    let is_about_elements = part.is_collection() && !part.tests().all(Test::is_for_presence);
    if is_about_elements {
        return None;
    }
    let given = Given { place: part.place.clone(), value: Some(blank.clone()) };
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: part.uses[0].expr,
        summary: format!(
            "The message forbids an empty value, but the rule accepts {}",
            shown(&blank)
        ),
        witness: bench.always(&[given], Status::Pass)?,
        advice: "Test its length, or take that out of the message.".into(),
        fix: None,
        // By itself, "empty" may be the author's word for null.
        caveat: unless_corroborated(is_tested || message.says(&["null"])),
    })
}
