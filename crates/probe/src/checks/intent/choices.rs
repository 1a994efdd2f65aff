//! The values that a message lists or gives as examples, against those that the rule accepts.

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_model::{Caveat, Code, Diagnostic, Fix, Status};
use tfcond_syntax::{ExprKind, TextRange};
use tfcond_value::{Type, Value, convert};

use super::{Finding, description, description_of_value, edit, fix, shown, unless_corroborated};
use crate::message::lists::List;
use crate::message::{Message, TokenKind, is_one_word, mentions};
use crate::parts::{Part, Test, Use};
use crate::pattern_texts;
use crate::trials::{Bench, Given};

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let choosers = bench.parts().map(|part| (part, choices(part))).filter(|(_, it)| !it.is_empty());
    let choosers = choosers.collect_vec();
    let finding = in_message(bench, &choosers, message)
        .or_else(|| forbidden_but_accepted(bench, &choosers, message))
        .or_else(|| refused_example(bench, message, "message"))
        .or_else(|| in_description(bench, &choosers))
        .or_else(|| example_in_description(bench))?;
    Some(finding.report(bench))
}

/// A part, with the texts that the rule compares it with.
type Chooser<'p, 'm> = (&'p Part<'m>, Vec<String>);

fn in_message<'m>(
    bench: &mut Bench<'_, 'm>,
    choosers: &[Chooser<'_, 'm>],
    message: &Message,
) -> Option<Finding<'m>> {
    if choosers.is_empty() {
        return None;
    }
    message.lists().iter().find_map(|list| {
        // A list is about the part whose constants it shares most.
        let best = choosers.iter().max_set_by_key(|(_, choices)| shared(list, choices));
        let [(part, choices)] = best[..] else { return None };
        let is_word_of_prose = list.items.len() == 1 && !list.is_quoted;
        let is_alike = shared(list, choices) * 2 >= list.items.len() && !is_word_of_prose;
        if list.is_supposed {
            return if is_alike { missing_case(bench, part, choices, list) } else { None };
        }
        // The message of another rule, copied along with its block.
        let is_foreign = list.is_demanded
            && list.is_set_off()
            && list.items.len() > 1
            && choices.len() > 1
            && part.tests().all(|it| matches!(it, Test::OneOf(_) | Test::Null))
            && bench.leaves().len() == 1
            && !choices.iter().any(|it| mentions(&message.tokens, it));
        if is_alike || is_foreign {
            listed_but_refused(bench, part, choices, list, message, "message")
        } else {
            None
        }
    })
}

fn forbidden_but_accepted<'m>(
    bench: &mut Bench<'_, 'm>,
    choosers: &[Chooser<'_, 'm>],
    message: &Message,
) -> Option<Finding<'m>> {
    let ([(part, choices)], forbidden) = (choosers, message.forbidden_values()) else {
        return None;
    };
    if bench.leaves().len() > 1 || !choices.iter().any(|it| forbidden.contains(&it.as_str())) {
        return None;
    }
    let mut trials = bench.trials(part);
    let mut values = forbidden.iter().filter_map(|it| typed(part, it));
    let (witness, value) = values.find_map(|it| Some((trials.accepted(&it)?, it)))?;
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: main_test(part)?.expr,
        summary: format!("The message forbids {}, but the rule accepts it", shown(&value)),
        witness,
        advice: "Look for a value that the rule lacks, or a test that is the wrong way round."
            .into(),
        fix: None,
        caveat: unless_corroborated(!message.is_qualified() && !message.says(&["and", "with"])),
    })
}

/// A description tells of much else, so only a list that is nearly the rule's own counts.
fn in_description<'m>(
    bench: &mut Bench<'_, 'm>,
    choosers: &[Chooser<'_, 'm>],
) -> Option<Finding<'m>> {
    let [(part, choices)] = choosers else { return None };
    let is_alike = |list: &&List| {
        let shared = shared_exactly(list, choices);
        list.is_demanded && !list.is_supposed && shared >= 2 && shared * 2 >= list.items.len()
    };
    let description = description(bench)?;
    let lists = description.lists();
    lists
        .iter()
        .filter(is_alike)
        .find_map(|it| listed_but_refused(bench, part, choices, it, &description, "description"))
}

/// The texts that the rule compares the part with.
fn choices(part: &Part) -> Vec<String> {
    let written = part.choices().filter_map(|it| convert(it, &Type::String).ok());
    let written = written.filter_map(|it| it.as_str().map(str::to_owned));
    let matched = part.patterns().filter_map(|(_, it)| pattern_texts::choices(&it.hir));
    let matched = matched.filter(|texts| texts.len() > 1).flatten();
    written.chain(matched).filter(|it| !it.is_empty()).unique().collect()
}

fn shared(list: &List, choices: &[String]) -> usize {
    let is_choice = |item: &&&str| choices.iter().any(|it| it.eq_ignore_ascii_case(item));
    list.items.iter().filter(is_choice).count()
}

fn shared_exactly(list: &List, choices: &[String]) -> usize {
    list.items.iter().filter(|item| choices.iter().any(|it| it == *item)).count()
}

fn listed_but_refused<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    choices: &[String],
    list: &List,
    message: &Message,
    author: &str,
) -> Option<Finding<'m>> {
    let test = main_test(part)?;
    // Without quotes, there is no telling where a choice of several words starts or ends.
    if !list.is_quoted && !choices.iter().all(|it| is_one_word(it)) {
        return None;
    }
    let joins_choices = |item: &str| {
        item.contains('/') && item.split('/').all(|word| choices.iter().any(|it| it == word))
    };
    let items = list.items.iter().filter(|it| !is_prose(bench, it, list, choices));
    let items = items.filter(|it| list.is_quoted || !joins_choices(it)).collect_vec();
    let mut trials = bench.trials(part);
    let mut refused = Vec::new();
    for &item in items {
        let Some(value) = typed(part, item) else { continue };
        refused.extend(trials.refused(Some(&value)).map(|witness| (item, value, witness)));
    }
    // A list of what is forbidden has the rule's constants too.
    let is_forbidden = |item: &str| choices.iter().any(|it| it == item);
    let is_reversed = refused.iter().any(|(item, ..)| is_forbidden(item));
    let is_plain = list.is_demanded && list.items.len() > 1 && bench.leaves().len() == 1;
    if is_reversed && !is_plain {
        return None;
    }
    let refusals = refused.len();
    let (item, value, witness) = refused.into_iter().next()?;
    let is_clear = list.is_plain_offer()
        && !message.repeats(item)
        && (list.is_quoted || !is_word_for_unset(item));
    // A description often lists what the cloud offers, of which the module takes a few.
    let is_nearly_the_rules = if author == "description" {
        refusals == 1
    } else {
        shared_exactly(list, choices) > 0 || list.is_quoted && shared(list, choices) > 0
    };
    let unlisted = choices.iter().map(String::as_str).filter(|it| !list.items.contains(it));
    // One number is no misspelling of another.
    let near = closest_name(item, unlisted).filter(|_| item.contains(char::is_alphabetic));
    let (advice, fix) = match near {
        _ if is_forbidden(item) => (
            "The rule has this very value, so its test is reversed or changes the case.".into(),
            None,
        ),
        _ if shared(list, choices) == 0 => {
            ("The rule has none of these values. Was the message copied from another?".into(), None)
        }
        Some(near) => (format!("The rule has {near:?}. Spell it the same way in both."), None),
        None => (
            format!("Add it to the rule, or take it out of the {author}."),
            adding(bench, test, &value),
        ),
    };
    let summary = format!("The {author} allows {}, but the rule refuses it", shown(&value));
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary,
        witness,
        advice,
        fix,
        caveat: unless_corroborated(is_clear && is_nearly_the_rules),
    })
}

fn is_word_for_unset(word: &str) -> bool {
    ["none", "nothing", "default"].iter().any(|it| word.eq_ignore_ascii_case(it))
}

/// "If the kind is A or B", where the rule knows only of A.
fn missing_case<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    choices: &[String],
    list: &List,
) -> Option<Finding<'m>> {
    let test = main_test(part)?;
    let condition = bench.slice.rule.condition_location().text().to_lowercase();
    let is_missing = |it: &&&str| !condition.contains(&format!("\"{}\"", it.to_lowercase()));
    let item =
        list.items.iter().filter(is_missing).find(|it| !is_prose(bench, it, list, choices))?;
    let value = typed(part, item)?;
    let fix = adding(bench, test, &value)?;
    let given = [Given { place: part.place.clone(), value: Some(value.clone()) }];
    let mut statuses = [Status::Pass, Status::Fail].into_iter();
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary: format!(
            "The message names the case {}, but the rule leaves it out",
            shown(&value)
        ),
        witness: statuses.find_map(|it| bench.changed_by(&fix.edits, it, &given))?,
        advice: "Add it to the rule, or take it out of the message.".into(),
        fix: Some(Fix { title: format!("Add {}", shown(&value)), ..fix }),
        caveat: unless_corroborated(
            list.is_quoted && shared_exactly(list, choices) + 1 == list.items.len(),
        ),
    })
}

/// Whether a bare word beside the choices names an input, is in lower case where none of them is,
/// or is a choice that a sentence spells as a proper name.
fn is_prose(bench: &Bench, item: &str, list: &List, choices: &[String]) -> bool {
    if list.is_quoted || choices.iter().any(|it| it == item) {
        return false;
    }
    if choices.iter().any(|it| it.eq_ignore_ascii_case(item)) {
        return !list.is_set_off();
    }
    let is_lower = |text: &str| text.chars().all(char::is_lowercase);
    let has_capitals = |text: &String| text.contains(char::is_uppercase);
    bench.parts().any(|it| it.name == item)
        || is_lower(item) && shared(list, choices) > 0 && choices.iter().all(has_capitals)
}

fn refused_example<'m>(
    bench: &mut Bench<'_, 'm>,
    message: &Message,
    author: &str,
) -> Option<Finding<'m>> {
    let is_text = |it: &&Part| it.ty != Type::Bool && !it.tests().all(Test::is_for_presence);
    let part = bench.leaves().into_iter().filter(is_text).exactly_one().ok()?;
    let (test, pattern) = part.patterns().next()?;
    let examples = message.examples();
    if examples.is_empty() {
        return None;
    }
    let mut trials = bench.trials(part);
    // Beside a pattern of what is forbidden, an example may be a bad one.
    trials.accepted(&pattern_texts::text_near(&pattern.hir, 4).into())?;
    let (example, witness) = examples
        .iter()
        .find_map(|it| Some((it, trials.refused(Some(&it.text.as_str().into()))?)))?;
    // That the others pass shows that they are examples of the whole value.
    let passing =
        examples.iter().filter_map(|it| trials.accepted(&it.text.as_str().into())).count();
    let others_pass = passing > 0 && passing + 1 == examples.len();
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary: format!("The rule refuses the {author}'s own example"),
        witness,
        advice: "Change the pattern to take it, or correct the example.".into(),
        fix: None,
        caveat: unless_corroborated(example.kind == TokenKind::Quoted && others_pass),
    })
}

/// A description has examples of much else, so another from the same list has to pass.
fn example_in_description<'m>(bench: &mut Bench<'_, 'm>) -> Option<Finding<'m>> {
    let (description, part) = (description_of_value(bench)?, *bench.leaves().first()?);
    let mut trials = bench.trials(part);
    description.examples().into_iter().find_map(|it| trials.accepted(&it.text.as_str().into()))?;
    let finding = refused_example(bench, &description, "description")?;
    Some(Finding { caveat: Some(Caveat::MayBeMeant), ..finding })
}

/// The test that has most of the part's choices.
fn main_test<'p, 'm>(part: &'p Part<'m>) -> Option<&'p Use<'m>> {
    part.uses.iter().rev().max_by_key(|it| match &it.test {
        Test::OneOf(values) => values.len(),
        Test::Matches(_) => 2,
        _ => 0,
    })
}

/// `None` if no value of the part is written that way.
fn typed(part: &Part, text: &str) -> Option<Value> {
    let like = part.choices().next().map_or(Type::String, Value::ty);
    let ty = if part.ty.is_dynamic() { &like } else { &part.ty };
    convert(&text.into(), ty).ok()
}

fn adding(bench: &Bench, test: &Use, value: &Value) -> Option<Fix> {
    let ExprKind::Tuple(elements) = &test.constant?.kind else { return None };
    let end = TextRange::empty(elements.last()?.range.end());
    let text = value.display().in_full().to_string();
    Some(fix(format!("Allow {text}"), vec![edit(bench.slice, end, format!(", {text}"))]))
}
