//! Rules that were copied from a neighbour, and still name it.

use std::ptr;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Code, Diagnostic, Status, Symbol};

use super::{Finding, edit, fix, source, unless_corroborated};
use crate::message::{Message, mentions, words};
use crate::parts::{Part, Test};
use crate::slice::Slice;
use crate::trials::{Bench, Given};

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let [one, other] = bench.leaves()[..] else { return None };
    let mut pairs = [(one, other), (other, one)].into_iter();
    let (meant, stray) =
        pairs.find(|(meant, stray)| is_mixed_up(bench.slice, message, meant, stray))?;
    // A test for when the other is left out, as for "create one unless it exists", is no copy.
    let left_out = Given::left_out(stray);
    if stray.tests().all(Test::is_for_presence)
        && stray.default.is_some()
        && bench.always(&[left_out], Status::Pass).is_none()
    {
        return None;
    }

    let slice = bench.slice;
    let written = |part: &Part| {
        let references = part.uses.iter().flat_map(|it| it.subject.descendants());
        let references = references.filter(|it| it.is_reference());
        references
            .filter(|it| source(slice, it).ends_with(&*part.name))
            .map(|it| it.range)
            .collect_vec()
    };
    let text = |range| slice.rule.block.site.text(range);
    let strays = written(stray);
    let (right, wrong) = (text(*written(meant).first()?), text(*strays.first()?));
    let edits = strays.iter().map(|&range| edit(slice, range, right.to_owned())).collect_vec();
    let witness = [Status::Fail, Status::Pass]
        .into_iter()
        .find_map(|it| bench.changed_by(&edits, it, &[]))?;
    let finding = Finding {
        code: Code::WrongVariable,
        at: stray.uses[0].subject,
        summary: format!("The rule is about {right}, but here it tests {wrong}"),
        witness,
        advice: format!(
            "Test {right} instead, or say in the message what {wrong} has to do with it."
        ),
        fix: Some(fix(format!("Change to {right}"), edits)),
        caveat: None,
    };
    Some(finding.report(bench))
}

fn is_mixed_up(slice: &Slice, message: &Message, meant: &Part, stray: &Part) -> bool {
    let is_owner = |part: &Part| part.place.path.is_empty() && part.is_validated(slice);
    let (own_words, stray_words) =
        (words(&meant.name).collect_vec(), words(&stray.name).collect_vec());
    let (common, telling): (Vec<_>, Vec<_>) =
        stray_words.iter().partition(|it| own_words.contains(it));
    let is_about_meant =
        is_owner(meant) || mentions(&message.tokens, &meant.name) && !is_owner(stray);
    let is_about_stray =
        telling.is_empty() || telling.iter().any(|it| mentions(&message.tokens, it));
    if meant.ty != stray.ty || !is_about_meant || is_about_stray {
        return false;
    }
    let is_guard = |part: &Part| part.tests().all(Test::is_for_presence);
    let is_tested = |part: &Part| {
        part.tests().all(|it| !it.is_for_presence() && !matches!(it, Test::Other))
            && part.choices().count() != 1
    };
    // A guard by another value is common, so there the names have to be a pair.
    let is_pair = telling.len() == 1 && own_words.len() <= common.len() + 1;
    let guards_the_other =
        is_guard(meant) && is_tested(stray) || is_pair && is_guard(stray) && is_tested(meant);
    // The message gives the characters of one, and the only pattern is for the other.
    let has_pattern = |part: &Part| part.patterns().next().is_some();
    let has_its_pattern = is_pair
        && is_tested(meant)
        && has_pattern(stray)
        && !has_pattern(meant)
        && message.alphabet().is_some();
    (guards_the_other || has_its_pattern) && !common.is_empty()
        || is_owner(meant) && is_copy(slice, meant, stray)
}

/// Whether the neighbour has this very rule, apart from the names.
fn is_copy(slice: &Slice, meant: &Part, stray: &Part) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let [own, other] = [meant, stray].map(|it| format!("var.{}", it.name));
    let renamed = squeezed(slice.rule.condition_location().text()).replace(&own, &other);
    let rules = slice.context.rules_of(Symbol::Variable(slice.variables[stray.place.variable]));
    rules
        .iter()
        .any(|it| !ptr::eq(*it, slice.rule) && squeezed(it.condition_location().text()) == renamed)
}

/// A message that sends the reader to a variable that the rule does not read.
pub(super) fn check_message(slice: &Slice, message: &Message) -> Option<Diagnostic> {
    let named = named_in(slice, message)?;
    let Symbol::Variable(owner) = slice.rule.owner else { return None };
    let own = &slice.context.module.variables[owner].name;
    let location = slice.rule.block.site.locate(slice.rule.message()?.range);
    let summary = format!("The message names {named}, but the rule tests {own}");
    let detail =
        format!("A caller who gets {own} wrong is sent to another variable. Name {own} instead.");
    let mut diagnostic =
        Diagnostic::new(Code::WrongVariable, location.clone(), summary).with_detail(detail);
    // "Another must be set when this is" may be just what the caller needs to hear.
    diagnostic.caveats.extend(unless_corroborated(!message.is_qualified()));
    if location.text().matches(&**named).count() == 1 {
        let text = location.text().replace(&**named, own);
        let edits = vec![edit(slice, slice.rule.message()?.range, text)];
        diagnostic.fixes.push(fix(format!("Name {own} in the message"), edits));
    }
    Some(diagnostic)
}

/// The other variable that the message of a validation has as its subject.
pub(super) fn named_in<'m>(slice: &Slice<'m>, message: &Message) -> Option<&'m SmolStr> {
    let variables = &slice.context.module.variables;
    let Symbol::Variable(owner) = slice.rule.owner else { return None };
    let named = message.subject()?.trim_start_matches("var.");
    let own = &variables[owner].name;
    let is_read = slice.rule.condition_location().text().contains(named)
        || slice.locals.iter().any(|&index| {
            let local = &slice.context.module.locals[index];
            local.site.text(local.value.range).contains(named)
        });
    if is_read || message.text.contains(&**own) && !named.contains(&**own) || named == own {
        return None;
    }
    Some(&variables.get(named)?.name)
}
