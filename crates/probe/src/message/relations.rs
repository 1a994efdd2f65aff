//! What a message says of several values together, as in "B is required when A is true".

use super::{CONDITIONS, Message, NEGATIONS, Token, ends_with, has_any};

const SET: &[&str] = &[
    "set",
    "provided",
    "specified",
    "defined",
    "required",
    "given",
    "supplied",
    "passed",
    "configured",
    "mandatory",
    "provide",
    "specify",
    "non-empty",
    "non-null",
    "used",
];
const UNSET: &[&str] = &["null", "empty", "unset", "omitted"];
const ON: &[&str] = &["true", "enabled", "enable", "enabling"];
const OFF: &[&str] = &["false", "disabled", "disable", "disabling"];

/// "If the premise holds, the conclusion must."
pub(crate) struct Implication<'t> {
    pub(crate) premise: Clause<'t>,
    pub(crate) conclusion: Clause<'t>,
}

#[derive(Clone, Copy)]
pub(crate) struct Clause<'t>(pub(crate) &'t [Token]);

/// How many of the values that a message names may be set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quota {
    OneOrMore,
    OneOrNone,
    ExactlyOne,
}

impl Message {
    pub(crate) fn implications(&self) -> Vec<Implication<'_>> {
        self.sentences().filter_map(implication).collect()
    }

    pub(crate) fn quota(&self) -> Option<Quota> {
        let has =
            |phrase| (1..=self.tokens.len()).any(|end| ends_with(&self.tokens[..end], phrase));
        let forbids_both = self.says(&["both", "together"]) && self.says(NEGATIONS);
        // As in "a, or b and c", where some values count as one.
        let has_groups = self.says(&["and"]) && self.says(&["or", "("])
            || self.tokens.iter().any(|it| it.text.contains('/'));
        if self.says(CONDITIONS) || has_groups {
            None
        } else if has("exactly one of") {
            Some(Quota::ExactlyOne)
        } else if has("only one of") || has("at most one of") || has("mutually exclusive") {
            Some(Quota::OneOrNone)
        } else if has("at least one of") {
            Some(Quota::OneOrMore)
        } else if forbids_both && !self.says(UNSET) && !self.says(&["neither"]) {
            Some(Quota::OneOrNone)
        } else {
            None
        }
    }
}

impl Clause<'_> {
    pub(crate) fn is_negated(self) -> bool {
        has_any(self.0, NEGATIONS) != has_any(self.0, &["unless"])
    }

    /// Whether it says that its value is set, or that it is not.
    pub(crate) fn presence(self) -> Option<bool> {
        let is_set = match (self.has(SET), self.has(UNSET)) {
            (_, true) => false,
            (true, false) => true,
            (false, false) => return None,
        };
        Some(is_set != self.is_negated())
    }

    /// Whether it says that its value is true, or that it is false.
    pub(crate) fn truth(self) -> Option<bool> {
        let is_on = match (self.has(ON), self.has(OFF)) {
            (true, false) => true,
            (false, true) => false,
            _ => return None,
        };
        Some(is_on != self.is_negated())
    }

    /// Whether it makes one statement, and hedges nothing.
    pub(crate) fn is_simple(self) -> bool {
        let negations = self.0.iter().filter(|it| it.is_any(NEGATIONS)).count();
        let is_waived = negations > 0 && self.has(&["required", "needed", "mandatory"]);
        let hedges = ["and", "or", "but", "otherwise", "ignored", "optional", "may", "can", "only"];
        negations <= 1 && !is_waived && !has_any(self.0, &hedges)
    }

    /// Quoted or not.
    fn has(self, words: &[&str]) -> bool {
        self.0.iter().any(|it| words.iter().any(|word| it.text.eq_ignore_ascii_case(word)))
    }
}

/// "If A, B", "B when A" or "A requires B".
fn implication(sentence: &[Token]) -> Option<Implication<'_>> {
    let (premise, conclusion) = match sentence.iter().position(|it| it.is_any(CONDITIONS)) {
        Some(at) if ends_with(&sentence[..at], "even") => return None,
        Some(at) => {
            let (before, rest) = sentence.split_at(at);
            let end = rest.iter().position(|it| it.is_any(&[",", "then", "must", "should"]));
            let (premise, after) = rest.split_at(end.unwrap_or(rest.len()));
            (premise, if at < 2 { after } else { before })
        }
        None => {
            let is_verb = |it: &Token| it.is_any(&["requires", "require", "needs", "need"]);
            sentence.split_at(sentence.iter().position(is_verb)?)
        }
    };
    Some(Implication { premise: Clause(premise), conclusion: Clause(conclusion) })
}
