//! A text that one place of the module compares a value with, and that a validation never lets in.

use std::ptr;

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_model::{Caveat, Code, Diagnostic, Rule, Symbol};
use tfcond_value::{PathStep, Value};

use super::{Finding, shown};
use crate::message::Message;
use crate::parts::{Part, Test, Use, parts};
use crate::sandbox::Sandbox;
use crate::slice::Slice;
use crate::trials::{Bench, Witness};

/// Shorter words and codes, such as GRS and ZRS, differ by a letter on purpose.
const SHORTEST_MISSPELT: usize = 7;

pub(super) fn check(bench: &mut Bench, _: &Message) -> Option<Diagnostic> {
    let slice = bench.slice;
    // A rule about one value may refuse again what another does, to give a better message.
    if bench.leaves().len() == 1 {
        return in_module(bench);
    }
    let mut uses = bench.parts().flat_map(|part| part.uses.iter().map(move |it| (part, it)));
    uses.find_map(|(part, test)| in_rule(slice, part, test))
}

/// This rule waits for a text that another refuses.
fn in_rule(slice: &Slice, part: &Part, test: &Use) -> Option<Diagnostic> {
    let Test::OneOf(awaited) = &test.test else { return None };
    if !test.subject.is_reference() || test.test.is_for_empty() {
        return None;
    }
    let variable = slice.variables[part.place.variable];
    let may_refuse = |rule: &&&Rule| {
        let text = rule.text();
        !ptr::eq(**rule, slice.rule)
            && text.contains(&*part.name)
            && awaited.iter().any(|it| !text.contains(&shown(it)))
    };
    let validations = slice.context.rules_of(Symbol::Variable(variable));
    validations.iter().filter(may_refuse).find_map(|rule| {
        let other = Slice::new(slice.context, rule, &[]).filter(|it| it.variables == [variable])?;
        let mut sandbox = Sandbox::new(&other);
        let parts = parts(&sandbox);
        let mut bench = Bench::new(&mut sandbox, &parts);
        let listed = only_list(&bench).filter(|it| it.place.path == part.place.path)?;
        let dead =
            awaited.iter().filter(|it| refusal(&mut bench, listed, it).is_some()).collect_vec();
        let meant =
            |it: &Value| same_but_for_spelling(listed, it).filter(|it| !awaited.contains(it));
        let slip = dead.iter().find_map(|&it| Some((it, meant(it)?)));
        // Beside choices that can occur, one that cannot is only left over.
        let (text, advice) = match slip {
            Some((text, meant)) => {
                (text, format!("It allows {}. Spell it the same way in both.", shown(meant)))
            }
            None if dead.len() == awaited.len() => {
                (*dead.first()?, "Test for a value that it allows.".into())
            }
            None => return None,
        };
        let location = slice.rule.block.site.locate(test.expr.range);
        let summary = format!("{} is never {}", part.name, shown(text));
        let detail = format!("Another rule refuses that value. {advice}");
        let mut diagnostic =
            Diagnostic::new(Code::MistypedChoice, location, summary).with_detail(detail);
        diagnostic.caveats.extend(slip.is_none().then_some(Caveat::MayBeMeant));
        Some(diagnostic)
    })
}

/// This rule refuses a text that the rest of the module provides for.
fn in_module(bench: &mut Bench) -> Option<Diagnostic> {
    let slice = bench.slice;
    let part = only_list(bench).filter(|it| it.is_validated(slice))?;
    let compared = &slice.context.tests[slice.variables[part.place.variable]].for_texts;
    let is_here =
        |path: &[_]| path.iter().cloned().map(PathStep::Key).eq(part.place.path.iter().cloned());
    let texts =
        compared.iter().filter(|(path, _)| is_here(path)).map(|(_, it)| Value::from(it.clone()));
    let dead = texts.filter_map(|it| Some((refusal(bench, part, &it)?, it))).collect_vec();
    let (witness, text) =
        dead.into_iter().find_or_first(|(_, it)| same_but_for_spelling(part, it).is_some())?;
    let (advice, caveat) = match same_but_for_spelling(part, &text) {
        Some(meant) => {
            (format!("The rule has {}. Spell it the same way in both.", shown(meant)), None)
        }
        None => ("Add it to the rule, or remove the code for it.".into(), Some(Caveat::MayBeMeant)),
    };
    let finding = Finding {
        code: Code::MistypedChoice,
        at: part.uses.last()?.expr,
        summary: format!(
            "The module compares {} with {}, which the rule refuses",
            part.name,
            shown(&text)
        ),
        witness,
        advice,
        fix: None,
        caveat,
    };
    Some(finding.report(bench))
}

/// The part, if the rule reads one, and holds it to a list.
fn only_list<'b, 'm>(bench: &Bench<'b, 'm>) -> Option<&'b Part<'m>> {
    let part = bench.only_leaf()?;
    let is_list = part.tests().all(|it| matches!(it, Test::OneOf(_) | Test::Null));
    (is_list && part.choices().count() > 1).then_some(part)
}

/// `None` if `text` is allowed or blank, or is in a list of what is forbidden.
fn refusal<'m>(bench: &mut Bench<'_, 'm>, part: &Part<'m>, text: &Value) -> Option<Witness> {
    if text.as_str()?.is_empty() || part.choices().contains(text) {
        return None;
    }
    bench.trials(part).refused(Some(text))
}

/// The choice that differs from `text` in case or in marks, or is the word that it misspells.
fn same_but_for_spelling<'p>(part: &'p Part, text: &Value) -> Option<&'p Value> {
    let plain = |it: &str| it.to_lowercase().replace([' ', '-', '_'], "");
    let text = text.as_str()?;
    let is_word = text.len() >= SHORTEST_MISSPELT && text.chars().skip(1).all(char::is_lowercase);
    let is_slip =
        |it: &str| is_word && it.get(..2) == text.get(..2) && closest_name(text, [it]).is_some();
    part.choices().find(|it| it.as_str().is_some_and(|it| plain(it) == plain(text) || is_slip(it)))
}
