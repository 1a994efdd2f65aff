//! Patterns whose own form shows that they were meant to be stricter.

use itertools::Itertools;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};
use tfcond_model::wording::excerpt;
use tfcond_model::{Caveat, Code, Diagnostic, Fix};
use tfcond_syntax::Expr;
use tfcond_value::Value;

use super::{Finding, edit, fix, shown};
use crate::message::Message;
use crate::parts::Part;
use crate::pattern_texts::{choices, holds, lengths, readable, text_near};
use crate::trials::{Bench, Witness};

/// With these, a message asks for no more than a piece of the text.
const PIECES: &[&str] = &[
    "contain", "includ", "start", "begin", "end", "suffix", "have", "least", "prefixed", "need",
    "requir", "missing", "first", "last", "mention",
];
/// With these, a message says what the whole text is made of.
const KINDS: &[&str] =
    &["only", "alpha", "letter", "numeric", "number", "digit", "integer", "space", "whitespace"];
const LONGEST_SHOWN: usize = 50;

/// A slip in a pattern, and the texts that it would let through.
struct Slip {
    texts: Vec<String>,
    advice: &'static str,
    /// The pattern without the slip.
    mended: Option<String>,
    caveat: Option<Caveat>,
}

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    for part in bench.parts() {
        for (test, pattern) in part.patterns() {
            let Some(at) = test.constant else { continue };
            let (hir, written) = (&pattern.hir, at.as_text());
            let slips = [
                empty_branch(hir),
                written.and_then(|it| split_anchors(hir, it, message)),
                written.and_then(|it| wide_range(hir, it, message)),
                written.and_then(|it| choices_in_class(hir, it, message)),
                missing_anchors(hir, written, message),
                optional_end(hir),
            ];
            let mut slips = slips.into_iter().flatten().filter(|it| !it.texts.is_empty());
            if let Some(finding) = slips.find_map(|it| it.confirm(bench, part, hir, at)) {
                return Some(finding.report(bench));
            }
        }
    }
    None
}

impl Slip {
    fn confirm<'m>(
        self,
        bench: &mut Bench<'_, 'm>,
        part: &Part<'m>,
        pattern: &Hir,
        at: &'m Expr,
    ) -> Option<Finding<'m>> {
        let mut trials = bench.trials(part);
        // A pattern of what is forbidden errs the other way.
        trials.accepted(&text_near(pattern, 4).into())?;
        let accepted = |text: Value| Some((trials.accepted(&text)?, text));
        let accepted = self.texts.into_iter().map(Value::from).filter_map(accepted).collect_vec();
        let usual = part.default.as_ref().filter(|it| it.as_str().is_some_and(|it| !it.is_empty()));
        let usual = usual.and_then(|it| trials.accepted(it));
        let fix = self.mended.map(|it| rewritten(bench, at, it));
        // The pattern may take a text on purpose, in another of its parts.
        let is_due_to_slip = |(witness, _): &(Witness, Value)| {
            fix.as_ref().is_none_or(|it| !bench.still_passes(&it.edits, witness))
        };
        let (witness, text) = accepted.into_iter().find(is_due_to_slip)?;
        let default_relies_on_it =
            fix.as_ref().zip(usual).is_some_and(|(fix, it)| !bench.still_passes(&fix.edits, &it));
        Some(Finding {
            code: Code::PatternTooLoose,
            at,
            summary: format!("The pattern also accepts {}", shown(&text)),
            witness,
            advice: self.advice.into(),
            fix,
            caveat: if default_relies_on_it { Some(Caveat::MayBeMeant) } else { self.caveat },
        })
    }
}

/// For a slip that lets through no more than a stray mark.
fn unless_listed(message: &Message) -> Option<Caveat> {
    message.alphabet().is_none().then_some(Caveat::UnlikelyInput)
}

/// `^a$|$`
fn empty_branch(pattern: &Hir) -> Option<Slip> {
    if let HirKind::Capture(it) = pattern.kind() {
        return empty_branch(&it.sub);
    }
    let HirKind::Alternation(branches) = pattern.kind() else { return None };
    let matches_anywhere = |it: &Hir| lengths(it).1 == 0 && it.properties().look_set().len() < 2;
    branches.iter().any(matches_anywhere).then(|| Slip {
        texts: vec!["anything".into()],
        advice: "One side of the | is empty, and every text has a match for that. To allow only \
            the empty text there, write ^$.",
        mended: None,
        caveat: None,
    })
}

/// `^a|b$`
fn split_anchors(pattern: &Hir, written: &str, message: &Message) -> Option<Slip> {
    let inner = written.strip_prefix('^')?.strip_suffix('$')?;
    let HirKind::Alternation(branches) = pattern.kind() else { return None };
    let texts = branches.iter().flat_map(|it| surrounded(it, &text_near(it, 0))).collect();
    let inner = if inner.contains("\\$") { inner.to_owned() } else { inner.replace("$|", "|") };
    let mended = Some(format!("^(?:{})$", inner.replace("|^", "|")));
    let advice =
        "Each of ^ and $ belongs to one side of the |. Put the choices in a group, as in ^(a|b)$.";
    // As in "must start with a or end with b".
    let may_be_meant = message.says_stem(&["start", "begin"])
        && message.says_stem(&["end"])
        && branches.len() == 2;
    Some(Slip { texts, advice, mended, caveat: may_be_meant.then_some(Caveat::MayBeMeant) })
}

/// `[A-z]`
fn wide_range(pattern: &Hir, written: &str, message: &Message) -> Option<Slip> {
    if !classes(written).any(|it| it.contains("A-z")) {
        return None;
    }
    Some(Slip {
        texts: ["_", "^"].map(|it| text_near(pattern, 4).replacen('a', it, 1)).into(),
        advice: "The range A-z takes in the six marks between Z and a. Write A-Za-z.",
        mended: Some(written.replace("A-z", "A-Za-z")),
        caveat: unless_listed(message),
    })
}

/// `[dev|prod]`
fn choices_in_class(pattern: &Hir, written: &str, message: &Message) -> Option<Slip> {
    let is_word = |it: &str| !it.is_empty() && it.chars().all(char::is_alphanumeric);
    let class = classes(written).find(|it| it.contains('|') && it.split('|').all(is_word))?;
    let text = text_near(pattern, 0);
    let with_bar =
        |(at, it): (usize, char)| format!("{}|{}", &text[..at], &text[at + it.len_utf8()..]);
    Some(Slip {
        texts: text.char_indices().map(with_bar).collect(),
        advice: "Square brackets match any one of the characters in them. Put choices in ( ).",
        mended: Some(written.replace(&format!("[{class}]"), &format!("({class})"))),
        caveat: if class.split('|').all(|it| it.len() == 1) {
            unless_listed(message)
        } else {
            None
        },
    })
}

/// What stands between each `[` and the next `]`.
fn classes(written: &str) -> impl Iterator<Item = &str> {
    written.split('[').skip(1).filter_map(|it| Some(it.split_once(']')?.0))
}

/// `a|b`, `[0-9]{12}` or `[a-z]*`, which say what the whole text is.
fn missing_anchors(pattern: &Hir, written: Option<&str>, message: &Message) -> Option<Slip> {
    if is_test_for_blank(pattern)
        && !message.says_stem(&["only", "alpha", "letter", "space", "whitespace"])
    {
        return None;
    }
    let (least, most) = lengths(pattern);
    let is_list = choices(pattern).is_some_and(|texts| {
        let is_word = |it: &String| {
            it.starts_with(char::is_alphanumeric) && it.ends_with(char::is_alphanumeric)
        };
        let listed = texts.iter().filter(|it| message.text.contains(*it)).count();
        listed > 1 && listed * 2 > texts.len() && texts.iter().all(is_word)
    });
    let is_counted = match sequence(pattern)[..] {
        [only] => repeated_class(only).is_some() && most > 1,
        // With nothing after it, the most that a class may be repeated limits nothing.
        [.., last] => {
            repeated_class(last).is_some_and(|(_, least, most)| most > Some(least.max(1)))
        }
        [] => false,
    };
    let is_form = message.says(&["form", "format"]) && pattern.properties().look_set().is_empty();
    let is_for_whole =
        least == 0 || (is_list || is_counted || is_form) && !message.says_stem(PIECES);
    if !is_for_whole || most == 0 {
        return None;
    }
    // `^[a-z]+` may be a test of how the text starts, and `[a-z]{1,512}` one for blank text.
    let is_evident = least == 0
        || is_list && message.lists().iter().any(|it| it.items.len() > 1 && it.is_plain_offer())
        || is_counted
            && (least == most
                || message.says_stem(KINDS)
                || i64::try_from(most).is_ok_and(|it| message.has_number(it)));
    let bare = written.map(|it| it.trim_start_matches('^').trim_end_matches('$'));
    let is_split = matches!(pattern.kind(), HirKind::Alternation(_));
    // One character too many is the likelier mistake.
    let longest = text_near(pattern, most);
    let last = longest.chars().last().filter(|_| is_counted && most < LONGEST_SHOWN);
    let overlong = last.map(|it| format!("{longest}{it}"));
    let surrounded = surrounded(pattern, &text_near(pattern, least.max(1)));
    Some(Slip {
        texts: overlong.into_iter().chain(surrounded).collect(),
        advice: "A pattern matches anywhere in the text, unless it starts with ^ and ends with $.",
        mended: bare.map(|it| if is_split { format!("^(?:{it})$") } else { format!("^{it}$") }),
        caveat: (!is_evident).then_some(Caveat::MayBeMeant),
    })
}

/// `^[a-z]?[a-z0-9-]*`, where the class beside the optional one takes what that leaves.
fn optional_end(pattern: &Hir) -> Option<Slip> {
    let parts = sequence(pattern);
    let stray = |outer: &Hir, inner: &Hir| {
        let ((narrow, 0, Some(1)), (wide, _, most)) =
            (repeated_class(outer)?, repeated_class(inner)?)
        else {
            return None;
        };
        let (mut extra, mut own) = (wide.clone(), narrow.clone());
        extra.difference(narrow);
        own.difference(wide);
        if own.ranges().is_empty() && most != Some(1) { readable(&extra) } else { None }
    };
    let mut text = text_near(pattern, 3).chars().collect_vec();
    if let [outer, inner, ..] = parts[..]
        && let Some(it) = stray(outer, inner)
    {
        *text.first_mut()? = it;
    } else if let [.., inner, outer] = parts[..] {
        *text.last_mut()? = stray(outer, inner)?;
    } else {
        return None;
    }
    Some(Slip {
        texts: vec![text.into_iter().collect()],
        advice: "The class at that end is optional, so the one beside it matches in its place. \
            Remove the ?, or make it cover both, as in [a-z]([a-z-]*[a-z])?.",
        mended: None,
        caveat: None,
    })
}

/// Whether it asks for no more than one character of any word, as `\w+` and `\S+` do.
fn is_test_for_blank(pattern: &Hir) -> bool {
    let [only] = sequence(pattern)[..] else { return false };
    let Some((class, 1, None)) = repeated_class(only) else { return false };
    pattern.properties().look_set().is_empty() && "azAZ09_".chars().all(|it| holds(class, it))
}

/// The parts of a pattern in order, without its anchors.
fn sequence(pattern: &Hir) -> Vec<&Hir> {
    match pattern.kind() {
        HirKind::Concat(parts) => parts.iter().flat_map(sequence).collect(),
        HirKind::Capture(it) => sequence(&it.sub),
        HirKind::Look(_) => Vec::new(),
        _ => vec![pattern],
    }
}

/// The class, and the fewest and most times that it stands.
fn repeated_class(pattern: &Hir) -> Option<(&ClassUnicode, u32, Option<u32>)> {
    let HirKind::Repetition(it) = pattern.kind() else { return None };
    let HirKind::Class(Class::Unicode(class)) = it.sub.kind() else { return None };
    Some((class, it.min, it.max))
}

/// `text` with something stray at each end where the pattern neither is anchored nor takes anything.
fn surrounded(pattern: &Hir, text: &str) -> Vec<String> {
    let takes_anything = |part: Option<&&Hir>| {
        let class = part.and_then(|it| repeated_class(it));
        class.is_some_and(|(class, _, most)| {
            most.is_none() && class.iter().any(|it| it.end() == char::MAX)
        })
    };
    let (parts, properties) = (sequence(pattern), pattern.properties());
    let mut texts = Vec::new();
    if !properties.look_set_prefix().contains(Look::Start) && !takes_anything(parts.first()) {
        texts.push(format!("not {text}"));
    }
    if !properties.look_set_suffix().contains(Look::End) && !takes_anything(parts.last()) {
        texts.push(format!("{text} or so"));
    }
    texts
}

fn rewritten(bench: &Bench, written: &Expr, pattern: String) -> Fix {
    let text = Value::from(pattern).display().in_full().to_string();
    let title = format!("Change to {}", excerpt(&text));
    fix(title, vec![edit(bench.slice, written.range, text)])
}
