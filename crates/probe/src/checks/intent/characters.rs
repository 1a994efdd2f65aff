//! The characters that a message allows, against those that a pattern lets through.

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic};

use super::{Finding, description_of_value, shown, source, unless_corroborated};
use crate::message::Message;
use crate::message::characters::{Affixes, End, EndClaim};
use crate::parts::{Part, Test};
use crate::pattern_texts::{admits, fixed_length};
use crate::trials::{Bench, Trials, Witness};

/// How many places in a text a character is tried at.
const MOST_PLACES: usize = 40;

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let finding = missing_affix(bench, message)
        .or_else(|| in_pattern(bench, message))
        .or_else(|| in_description(bench))?;
    Some(finding.report(bench))
}

fn in_description<'m>(bench: &mut Bench<'_, 'm>) -> Option<Finding<'m>> {
    let alphabet = description_of_value(bench)?.alphabet()?;
    let part = *bench.leaves().first()?;
    let (test, _) = part.patterns().next()?;
    let mut trials = bench.trials(part);
    let passing = trials.passing()?.as_str()?.chars().collect_vec();
    let lacking = lacking(part, &alphabet.allowed);
    let (summary, witness) = refused_character(&mut trials, &passing, &lacking, "description")?;
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary,
        witness,
        advice: "Make the pattern and the description allow the same characters.".into(),
        fix: None,
        caveat: Some(Caveat::MayBeMeant),
    })
}

fn missing_affix<'m>(bench: &mut Bench<'_, 'm>, message: &Message) -> Option<Finding<'m>> {
    let Affixes { end, texts } = message.affixes()?;
    let [part] = bench.leaves()[..] else { return None };
    let test = part.uses.iter().find(|it| matches!(it.test, Test::Matches(_) | Test::Has(_)))?;
    let mut trials = bench.trials(part);
    let passing = trials.passing()?;
    if part.choices().contains(&passing) {
        return None;
    }
    let passing = passing.as_str()?;
    let (verb, moved) = match end {
        End::First => ("start", format!("not-{passing}")),
        End::Last => ("end", format!("{passing}-not")),
    };
    let lacks_affix = |text: &&str| {
        let (text, mut affixes) = (text.to_lowercase(), texts.iter().map(|it| it.to_lowercase()));
        !affixes
            .any(|it| if end == End::First { text.starts_with(&it) } else { text.ends_with(&it) })
    };
    let mut tried = [passing, &moved].into_iter().filter(lacks_affix);
    let witness = tried.find_map(|it| trials.accepted(&it.into()))?;
    let has_bare_dot = |it: &&str| it.contains('.') && source(bench.slice, test.expr).contains(it);
    let (advice, caveat) = if lacks_affix(&passing) && texts.iter().any(has_bare_dot) {
        (
            "In a pattern, a dot matches any character. Write [.].".into(),
            Some(Caveat::UnlikelyInput),
        )
    } else {
        (
            format!("Test for what the message says, with {verb}swith or an anchored pattern."),
            // The rule has the very text, and only leaves its place open.
            unless_corroborated(!lacks_affix(&passing)),
        )
    };
    let affixes = texts.iter().map(|&it| shown(&it.into())).join(" or ");
    Some(Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary: format!("The rule accepts a value that does not {verb} with {affixes}"),
        witness,
        advice,
        fix: None,
        caveat,
    })
}

fn in_pattern<'m>(bench: &mut Bench<'_, 'm>, message: &Message) -> Option<Finding<'m>> {
    let (ends, banned) = (message.end_claims(), message.banned_characters());
    let alphabet = message.alphabet();
    if ends.is_empty() && banned.is_empty() && alphabet.is_none() {
        return None;
    }
    let mut alphabet = alphabet.unwrap_or_default();
    alphabet.forbidden += &banned;
    let part = bench.parts().filter(|it| it.patterns().next().is_some()).exactly_one().ok()?;
    let (test, pattern) = part.patterns().next()?;
    // A text that is trimmed or put in one case may have what the pattern lacks.
    if !test.subject.is_reference() {
        alphabet.forbidden.retain(|it| !" A".contains(it));
    }
    let mut trials = bench.trials(part);
    let passing = trials.passing()?.as_str()?.chars().collect_vec();
    if passing.is_empty() {
        return None;
    }
    // The message may speak of only one piece of a text that has fixed parts.
    let is_one_piece = fixed_length(&pattern.hir) == 0 && part.patterns().count() == 1;
    let (refusable, forbidden) =
        (lacking(part, &alphabet.allowed), alphabet.forbidden.replace('A', ""));
    let finding = |(summary, witness), caveat| Finding {
        code: Code::ConditionContradictsMessage,
        at: test.expr,
        summary,
        witness,
        advice: "Make the pattern and the message allow the same characters.".into(),
        fix: None,
        caveat,
    };
    if let Some(found) = ends.iter().find_map(|claim| wrong_end(&mut trials, &passing, claim)) {
        return Some(finding(found, unless_corroborated(is_one_piece)));
    }
    if let Some(found) = refused_character(&mut trials, &passing, &refusable, "message") {
        let has_all_the_rest = refusable.len() == 1 && !message.is_qualified();
        return Some(finding(found, unless_corroborated(is_one_piece && has_all_the_rest)));
    }
    // What the pattern has no place for gets in only for want of an anchor.
    if let Some(found) = accepted_character(&mut trials, &passing, &lacking(part, &forbidden)) {
        return Some(finding(found, unless_corroborated(part.patterns().count() == 1)));
    }
    if let Some(found) = accepted_character(&mut trials, &passing, &forbidden) {
        return Some(finding(found, Some(Caveat::Uncorroborated)));
    }
    // Messages are often loose about case.
    let capital = if alphabet.forbidden.contains('A') { "A" } else { "" };
    let found =
        refused_character(&mut trials, &passing, &lacking(part, alphabet.implied), "message")
            .or_else(|| accepted_character(&mut trials, &passing, capital))?;
    Some(Finding {
        advice: "Say in the message which case is allowed, or change the pattern.".into(),
        ..finding(found, Some(Caveat::MayBeMeant))
    })
}

/// Those of the `characters` that no pattern of the part has a place for.
fn lacking(part: &Part, characters: &str) -> String {
    let is_lacking = |it: &char| !part.patterns().any(|(_, pattern)| admits(&pattern.hir, *it));
    characters.chars().filter(is_lacking).unique().collect()
}

fn wrong_end(trials: &mut Trials, passing: &[char], claim: &EndClaim) -> Option<(String, Witness)> {
    let (at, verb) = match claim.end {
        End::First => (0, "starts"),
        End::Last => (passing.len() - 1, "ends"),
    };
    // A pattern that has a class of its own for this end says more exactly what the message means.
    let mut is_kept_out = |it| {
        trials.refused(Some(&with(passing, at, it).into())).is_some()
            && (0..passing.len().min(MOST_PLACES))
                .any(|at| trials.accepted(&with(passing, at, it).into()).is_some())
    };
    if !claim.is_explicit && claim.forbidden.chars().any(&mut is_kept_out) {
        return None;
    }
    claim.forbidden.chars().find_map(|it| {
        let witness = trials.accepted(&with(passing, at, it).into())?;
        let what = name(it);
        Some((
            format!("The rule accepts a value that {verb} with {what}, but the message forbids it"),
            witness,
        ))
    })
}

fn refused_character(
    trials: &mut Trials,
    passing: &[char],
    allowed: &str,
    author: &str,
) -> Option<(String, Witness)> {
    let places = || (0..passing.len().min(MOST_PLACES)).rev();
    for it in allowed.chars() {
        let refusals = places().map(|at| trials.refused(Some(&with(passing, at, it).into())));
        // With fewer, there is no middle, where the most is allowed.
        if passing.len() >= 3
            && let Some(refusals) = refusals.collect::<Option<Vec<_>>>()
        {
            let summary = format!("The {author} allows {}, but the rule refuses it", name(it));
            return Some((summary, refusals.into_iter().nth(1)?));
        }
    }
    None
}

fn accepted_character(
    trials: &mut Trials,
    passing: &[char],
    forbidden: &str,
) -> Option<(String, Witness)> {
    // A character that the pattern spells out, as in a prefix, is no slip.
    forbidden.chars().filter(|it| !passing.contains(it)).find_map(|it| {
        let longer = format!("{}{it}", passing.iter().format(""));
        let texts = [with(passing, passing.len() / 2, it), longer];
        let witness = texts.into_iter().find_map(|text| trials.accepted(&text.into()))?;
        Some((format!("The rule accepts {}, but the message does not allow it", name(it)), witness))
    })
}

fn with(text: &[char], at: usize, replacement: char) -> String {
    let mut text = text.to_vec();
    text[at] = replacement;
    text.into_iter().collect()
}

fn name(character: char) -> String {
    match character {
        'A' => "an uppercase letter".into(),
        ' ' => "a space".into(),
        _ => format!("\"{character}\""),
    }
}
