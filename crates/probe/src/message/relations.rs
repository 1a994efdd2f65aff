//! What a message says of several values together, as in "B is required when A is true".

use itertools::Itertools;

use super::{
    CONDITIONS, Message, NEGATIONS, Token, TokenKind, ends_with, has_any, has_phrase, words,
};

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
    "using",
    "setting",
];
const UNSET: &[&str] = &["null", "empty", "unset", "omitted", "missing", "blank"];
const ON: &[&str] = &["true", "enabled", "enable", "enabling"];
const OFF: &[&str] = &["false", "disabled", "disable", "disabling"];

/// "If the premise holds, the conclusion must."
pub(crate) struct Implication<'t> {
    pub(crate) premise: Clause<'t>,
    pub(crate) conclusion: Clause<'t>,
    /// A bare name says that the value is set, as in "A requires B".
    pub(crate) names_suffice: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Clause<'t>(pub(crate) &'t [Token]);

/// How many of the values that a message names may be set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quota {
    OneOrMore,
    OneOrNone,
    ExactlyOne,
    /// One, and perhaps no more.
    Either,
    /// One, or perhaps none.
    EitherButNotBoth,
    /// Of two. Among more, it does not say which pairs conflict.
    NotBoth,
    BothOrNeither,
}

impl Message {
    pub(crate) fn implications(&self) -> Vec<Implication<'_>> {
        self.sentences().filter_map(implication).collect()
    }

    /// The subjects of what it demands with no "if", as the A of "A is required and B needs C".
    pub(crate) fn demanded_outright(&self) -> impl Iterator<Item = Clause<'_>> {
        let verbs = ["must", "should", "required", "mandatory", "cannot", "can't"];
        let sentences = self.sentences().filter(|it| !has_any(it, CONDITIONS));
        let statements = sentences.flat_map(|it| it.split(|it| it.is_any(&["and", "but", ","])));
        statements.filter_map(move |statement| {
            if statement.first()?.is_any(&["provide", "specify", "define", "supply"]) {
                return Some(Clause(statement));
            }
            Some(Clause(&statement[..statement.iter().position(|it| it.is_any(&verbs))?]))
        })
    }

    /// Whether it calls the value optional, or says "if set".
    pub(crate) fn supposes_a_value(&self) -> bool {
        let is_if_set =
            |it: &Implication| it.premise.0.len() <= 2 && it.premise.presence() == Some(true);
        self.says(&["optional"]) || self.implications().iter().any(is_if_set)
    }

    /// With the sentence that states it.
    pub(crate) fn quota(&self) -> Option<(Quota, &[Token])> {
        if self.says(CONDITIONS) {
            return None;
        }
        self.sentences().find_map(|it| Some((quota(it)?, it)))
    }
}

fn quota(sentence: &[Token]) -> Option<Quota> {
    let says = |words| has_any(sentence, words);
    let has = |phrase| has_phrase(sentence, phrase);
    let (says_both, is_denied) = (says(&["both", "together"]), says(NEGATIONS));
    let is_paired = has("or neither") || has("or both be") || has("or not at all");
    let is_paired = is_paired && !has("never both") && !has("not both");
    if has("one and only one") {
        return Some(Quota::ExactlyOne);
    }
    if says_both && (is_paired || says(&["together"]) && says(&["must"]) && !is_denied) {
        return Some(Quota::BothOrNeither);
    }
    // As in "a, or b and c", where some values count as one.
    let has_groups =
        says(&["and"]) && says(&["or", "("]) || sentence.iter().any(|it| it.text.contains('/'));
    let conflicts =
        has("conflicts with") || is_denied && (has("used with") || has("combined with"));
    // It may tell of the failure, as in "only one was set", or of the least that will do.
    let is_no_quota = says(&["was", "were", "needed", "without", "just", "separately", "alone"])
        // This counts the values that are left out.
        || says(&["one"]) && says(UNSET) && !says(SET) && !is_denied
        || denies_each(sentence)
        || has("not mutually exclusive")
        || has("only one") && is_denied && !says_both;
    if has_groups || is_no_quota {
        None
    } else if has("exactly one") {
        Some(Quota::ExactlyOne)
    } else if has("only one") || has("at most one") || has("mutually exclusive") {
        Some(Quota::OneOrNone)
    } else if has("at least one of") || says_both && is_denied && says(UNSET) && !says(SET) {
        Some(Quota::OneOrMore)
    } else if says(UNSET) || says(&["neither"]) {
        None
    } else if says(&["either"]) && says(&["must"]) && has("but not both") {
        Some(Quota::EitherButNotBoth)
    } else if says_both && is_denied || conflicts {
        Some(Quota::NotBoth)
    } else {
        (says(&["either"]) && says(&["must"]) && says(SET) && !is_denied).then_some(Quota::Either)
    }
}

/// "Both a and b must not be null" may ask for each of them, unlike "must not both be null".
fn denies_each(sentence: &[Token]) -> bool {
    let Some(at) = sentence.iter().position(|it| it.is_any(NEGATIONS)) else { return false };
    let (before, after) = sentence.split_at(at);
    has_any(before, &["both"]) && (has_any(after, UNSET) || has_any(before, &["required"]))
}

impl<'t> Clause<'t> {
    /// The A and the B of "A and B".
    pub(crate) fn conjuncts(self) -> Vec<Clause<'t>> {
        self.0.split(|it| it.is("and")).map(Clause).collect()
    }

    /// Whether it asks for something, and does not waive it.
    pub(crate) fn is_demand(self) -> bool {
        let hedges = ["otherwise", "ignored", "optional", "may", "can", "only", "but", "else"];
        let is_required = self.has(&["required", "mandatory"]) && !self.is_negated();
        (is_required || has_any(self.0, &["must", "cannot", "can't"])) && !has_any(self.0, &hedges)
    }

    /// Whether it says what has to be. "The key is not set" may say what went wrong.
    pub(crate) fn prescribes(self) -> bool {
        const MODALS: &[&str] = &[
            "must",
            "should",
            "cannot",
            "can't",
            "can",
            "may",
            "required",
            "requires",
            "require",
            "mandatory",
            "need",
            "needs",
            "needed",
            "allowed",
            "provide",
            "specify",
            "please",
            "to",
        ];
        has_any(self.0, MODALS)
    }

    /// Whether it has an "if".
    pub(crate) fn is_condition(self) -> bool {
        has_any(self.0, CONDITIONS)
    }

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
        let is_waived = negations > 0
            && self.has(&["required", "needed", "mandatory", "need", "needs", "does"]);
        let hedges = ["and", "or", "but", "otherwise", "ignored", "optional", "may", "can", "only"];
        let reverses = ["non", "than", "error", "forbidden", "prohibited", "invalid", "illegal"];
        let has_code = self.0.iter().any(|it| it.text.len() > 2 && it.text.contains(['!', '=']));
        let has_aside = has_any(self.0, &["(", "because", "since", "so", "as", "-", "—", ":"]);
        // A "not" or an "empty" in an aside is no part of the statement.
        let may_be_reversed = has_aside && (negations > 0 || self.has(UNSET) || self.has(OFF));
        negations <= 1
            && !is_waived
            && !has_code
            && !has_any(self.0, &reverses)
            && !may_be_reversed
            && !has_any(self.0, &hedges)
    }

    /// Whether it has nothing but `name`, and words that say if it is set.
    pub(crate) fn is_bare(self, name: &str) -> bool {
        self.has_only(name, None)
    }

    /// The same, but it may also have the `value` that it says the name has.
    pub(crate) fn has_only(self, name: &str, value: Option<&str>) -> bool {
        const LINKS: &[&str] = &[
            "is", "are", "be", "must", "should", "also", "to", "a", "an", "the", "then", ",",
            "value", "for", "variable", "requires", "require", "needs", "need", "you",
        ];
        let lists = [LINKS, SET, UNSET, ON, OFF, CONDITIONS, NEGATIONS];
        let is_of_name = |it: &Token| {
            !it.text.contains('_') && words(&it.text).all(|word| words(name).contains(&word))
        };
        self.0.iter().all(|it| {
            let is_known = lists.iter().any(|list| Clause(std::slice::from_ref(it)).has(list));
            it.text.ends_with(name) || is_of_name(it) || is_known || value == Some(&it.text)
        })
    }

    pub(crate) fn has_name(self, name: &str) -> bool {
        self.0.iter().any(|it| it.text.rsplit('.').next() == Some(name))
    }

    /// Whether it starts with "value must" or "the value is", and so names nothing.
    pub(crate) fn is_about_the_value(self) -> bool {
        let mut words =
            self.0.iter().skip_while(|it| it.is_any(&[",", "then", "the", "a", "this"]));
        words.next().is_some_and(|it| it.is("value"))
            && words.next().is_some_and(|it| it.is_any(&["must", "is", "cannot"]))
    }

    /// Whether it has `name` as code, and not as words that may mean something else.
    pub(crate) fn spells_out(self, name: &str) -> bool {
        let is_code = |it: &Token| it.kind == TokenKind::Quoted || it.text.contains(['_', '.']);
        self.0.iter().any(|it| is_code(it) && it.text.contains(name))
    }

    /// Quoted or not.
    fn has(self, words: &[&str]) -> bool {
        self.0.iter().any(|it| words.iter().any(|word| it.text.eq_ignore_ascii_case(word)))
    }
}

/// "If A, B", "B when A", "A only when B" or "A requires B".
fn implication(sentence: &[Token]) -> Option<Implication<'_>> {
    let of = |premise, conclusion, names_suffice| Implication {
        premise: Clause(premise),
        conclusion: Clause(conclusion),
        names_suffice,
    };
    let Some(at) = sentence.iter().position(|it| it.is_any(CONDITIONS)) else {
        let is_verb = |it: &Token| it.is_any(&["requires", "require", "needs", "need"]);
        let (premise, conclusion) = sentence.split_at(sentence.iter().position(is_verb)?);
        // "A needs to be long" is about one value.
        let is_about_one = conclusion.get(1).is_some_and(|it| it.is("to"));
        return (!is_about_one).then(|| of(premise, conclusion, true));
    };
    let (before, rest) = sentence.split_at(at);
    if ends_with(before, "even") {
        return None;
    }
    if let Some(subject) = only_permitted(before) {
        return Some(of(subject, rest, true));
    }
    let end = rest.iter().position(|it| it.is_any(&[",", "then", "must", "should"]));
    let (premise, after) = rest.split_at(end.unwrap_or(rest.len()));
    if at < 2 {
        return Some(of(premise, after, false));
    }
    // In "A when B, or C", there is another way to meet the demand.
    (!has_any(after, &["or", "otherwise"])).then(|| of(premise, before, false))
}

/// The A of "A can only be set" or "A is only valid".
fn only_permitted(clause: &[Token]) -> Option<&[Token]> {
    const VERBS: &[&str] = &["can", "may", "must", "should", "is", "are"];
    const LINKS: &[&str] = &["only", "be", "valid", "allowed", "supported", "enabled", "true"];
    let (subject, rest) = clause.split_at(clause.iter().position(|it| it.is_any(VERBS))?);
    let is_permission = |it: &Token| {
        it.is_any(LINKS) || it.is_any(SET) && !it.is_any(&["required", "mandatory", "used"])
    };
    (has_any(rest, &["only"]) && rest[1..].iter().all(is_permission)).then_some(subject)
}
