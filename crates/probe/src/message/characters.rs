//! Which characters a text may have, as in "only letters and hyphens" or "starts with a letter".

use itertools::Itertools;

use super::{
    CONDITIONS, Message, NEGATIONS, Token, TokenKind, excludes, has_any, is_placeholder,
    is_supposed, last_clause,
};

/// The start of each word that names characters, and one character of each kind that it names.
const NAMES: &[(&str, &str)] = &[
    ("alphanum", "aA1"),
    ("alpha-num", "aA1"),
    ("alpha", "aA"),
    ("letter", "aA"),
    ("lower", "a"),
    ("upper", "A"),
    ("capital", "A"),
    ("digit", "1"),
    ("num", "1"),
    ("hyphen", "-"),
    ("dash", "-"),
    ("underscore", "_"),
    ("period", "."),
    ("dot", "."),
    ("space", " "),
    ("whitespace", " "),
    ("slash", "/"),
    ("colon", ":"),
];
/// These may stand between the names.
const LINKS: &[&str] =
    &["a", "an", "or", "and", ",", "either", "case", "character", "characters", "(", ")"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    First,
    Last,
}

/// What a message says of the first or the last character.
pub(crate) struct EndClaim {
    pub(crate) end: End,
    /// One of each kind that may not stand there.
    pub(crate) forbidden: String,
    /// The message names them, and not those that may.
    pub(crate) is_explicit: bool,
}

/// A text must start, or end, with one of these.
pub(crate) struct Affixes<'t> {
    pub(crate) end: End,
    pub(crate) texts: Vec<&'t str>,
}

/// The characters that a text may be made of.
#[derive(Default)]
pub(crate) struct Alphabet {
    /// One of each kind that is certainly allowed.
    pub(crate) allowed: String,
    /// The same for a kind that its words take in, though the author may not have thought of it.
    pub(crate) implied: &'static str,
    /// One of each kind that is certainly not.
    pub(crate) forbidden: String,
}

impl Message {
    pub(crate) fn end_claims(&self) -> Vec<EndClaim> {
        let mut claims = Vec::new();
        for sentence in self.sentences().filter(|it| !has_any(it, CONDITIONS) && !excludes(it)) {
            for (at, token) in sentence.iter().enumerate() {
                let Some(end) = end_named_by(token) else { continue };
                let (before, after) = (&sentence[..at], &sentence[at + 1..]);
                let is_verb = |it: &&Token| it.is_any(&["and", "or"]) || end_named_by(it).is_some();
                let [with, rest @ ..] = &after[after.iter().take_while(is_verb).count()..] else {
                    continue;
                };
                let length = rest.iter().take_while(|it| it.is_any(LINKS) || kinds(it).is_some());
                let (names, rest) = rest.split_at(length.count());
                let named = named_in(names);
                // In "a letter or $", there is more to the list than we understand.
                let is_cut_short = names.last().is_some_and(|it| it.is_any(&["or", "a", "an"]))
                    && !rest.is_empty();
                if !with.is_any(&["with", "in"]) || named.is_empty() {
                    continue;
                }
                let verbs = before.iter().rev().take_while(is_verb).count();
                let clause = last_clause(&before[..before.len() - verbs]);
                if has_any(clause, NEGATIONS) {
                    // In "a hyphen followed by a digit", less is forbidden than the hyphen.
                    if rest.first().is_some_and(|it| it.is_any(&["followed", "preceded", "that"])) {
                        continue;
                    }
                    claims.push(EndClaim { end, forbidden: named, is_explicit: true });
                } else if !is_cut_short && !has_any(clause, &["can", "may", "optionally"]) {
                    claims.push(EndClaim {
                        end,
                        forbidden: without("-_.1A", &named),
                        is_explicit: false,
                    });
                }
            }
        }
        claims
    }

    pub(crate) fn affixes(&self) -> Option<Affixes<'_>> {
        let sentence = self.sentences().next()?;
        let (at, end) =
            sentence.iter().enumerate().find_map(|(at, it)| Some((at, end_named_by(it)?)))?;
        let (before, [_, with, rest @ ..]) = sentence.split_at(at) else { return None };
        let is_plain = !has_any(before, NEGATIONS)
            && !has_any(before, &["or", "either", "may", "can", "contain", "include"]);
        let length = rest
            .iter()
            .take_while(|it| it.kind == TokenKind::Quoted || it.is_any(&["either", "or", ","]))
            .count();
        let (listed, after) = rest.split_at(length);
        let texts: Vec<&str> =
            listed.iter().filter(|it| it.kind == TokenKind::Quoted).map(|it| &*it.text).collect();
        let has_alternative =
            has_any(after, &["or"]) || listed.last()?.is("or") || has_any(sentence, CONDITIONS);
        let is_literal = !texts.is_empty() && !texts.iter().any(|it| is_placeholder(it));
        (with.is("with") && is_plain && is_literal && !has_alternative)
            .then_some(Affixes { end, texts })
    }

    /// The kinds that follow "must not contain", one character of each.
    pub(crate) fn banned_characters(&self) -> String {
        let mut banned = String::new();
        for sentence in self.sentences().filter(|it| !excludes(it) && !has_any(it, CONDITIONS)) {
            let verbs = sentence.iter().positions(|it| it.is_any(&["contain", "include"]));
            for (before, rest) in verbs.map(|at| (&sentence[..at], &sentence[at + 1..])) {
                let is_listed =
                    |it: &&Token| it.is_any(LINKS) || it.is("any") || kinds(it).is_some();
                let (names, after) = rest.split_at(rest.iter().take_while(is_listed).count());
                // In "hyphens at the end", only a place is ruled out.
                if has_any(last_clause(before), NEGATIONS) && after.is_empty() {
                    banned += &named_in(names);
                }
            }
        }
        banned
    }

    pub(crate) fn alphabet(&self) -> Option<Alphabet> {
        let is_complete = |it: &Token| {
            it.is_any(&["only", "form", "formed", "composed", "comprised"])
                || it.has_stem("consist")
                || it.is("be") && self.says(&["alphanumeric"])
        };
        let start_in = |sentence: &[Token]| {
            let is_offer = |(first, second): (&Token, &Token)| {
                first.is_any(&["can", "may"]) && second.is_any(&["contain", "include"])
                    || first.is_any(&["allowed", "valid", "permitted"]) && second.is("characters")
            };
            let offer = || sentence.iter().tuple_windows().position(is_offer);
            sentence.iter().position(is_complete).or_else(offer)
        };
        let (sentence, start) = self.sentences().find_map(|it| Some((it, start_in(it)?)))?;
        let is_closing = |it: &Token| it.is_any(NEGATIONS) || end_named_by(it).is_some();
        let listed = sentence[start..].split(is_closing).next()?;
        let named = named_in(listed);
        if !named.contains(['a', 'A']) || is_supposed(&sentence[..start]) || excludes(listed) {
            return None;
        }
        // "Letters" may well mean those of one case.
        let names_case = |it: &Token| {
            it.has_stem("upper")
                || it.has_stem("lower")
                || it.has_stem("capital")
                || it.text == "a-z"
        };
        let mut offered = offered_kinds(&sentence[start..]);
        // The case may be given apart from the list.
        offered.retain(|it| named.contains(it));
        let allowed = if listed.iter().any(names_case) { offered } else { without(&offered, "aA") };
        let implied = if self.tokens.iter().any(names_case) { "" } else { "A" };
        // A range may be short at either end.
        let allowed = allowed.replace('1', "109").replace('a', "az").replace('A', "AZ");
        if self.says_stem(&["special", "symbol", "punctuation", "printable"])
            || !is_complete(&sentence[start])
        {
            return Some(Alphabet { allowed, implied, forbidden: String::new() });
        }
        // The message may allow more in another place, or by showing the character.
        let mut mentioned = named + &without(&named_in(&self.tokens), "A");
        let is_shown = |it: &&Token| !it.text.contains(char::is_alphanumeric) && !it.is(".");
        mentioned.extend(self.tokens.iter().filter(is_shown).flat_map(|it| it.text.chars()));
        if self.says_stem(&["upper", "capital"]) {
            mentioned.push('A');
        }
        // A mark that the pattern lists is meant, even if the message has not kept up.
        Some(Alphabet { allowed, implied, forbidden: without("!^ A", &mentioned) })
    }
}

/// The kinds in the first unbroken list of them, since later words may name what is not allowed.
fn offered_kinds(tokens: &[Token]) -> String {
    let is_narrower = |it: &Token| {
        it.has_stem("hex") || kinds(it).is_none() && matches!(it.text.as_bytes(), [_, b'-', _])
    };
    if tokens.iter().any(is_narrower) {
        return String::new();
    }
    let is_listed = |it: &&Token| {
        kinds(it).is_some()
            || it.is_any(LINKS)
            || it.is("and/or")
            || !it.text.contains(char::is_alphanumeric)
    };
    let (lead, rest) = tokens.split_at(tokens.iter().take_while(|it| kinds(it).is_none()).count());
    if has_any(lead, NEGATIONS) || lead.iter().any(|it| end_named_by(it).is_some()) {
        return String::new();
    }
    match rest.split_at(rest.iter().take_while(is_listed).count()) {
        // In "digits, hyphens are removed", the last one starts a new clause.
        ([listed @ .., _], [verb, next, ..])
            if verb.is_any(&["is", "are", "will"])
                && !next.is_any(&["allowed", "valid", "permitted"])
                || verb.is_any(NEGATIONS) =>
        {
            named_in(listed)
        }
        (listed, _) => named_in(listed),
    }
}

fn end_named_by(token: &Token) -> Option<End> {
    if token.is_any(&["start", "starts", "starting", "begin", "begins", "beginning"]) {
        Some(End::First)
    } else if token.is_any(&["end", "ends", "ending"]) {
        Some(End::Last)
    } else {
        None
    }
}

fn kinds(token: &Token) -> Option<&str> {
    if token.kind == TokenKind::Quoted && ["-", "_", ".", "/"].contains(&&*token.text) {
        return Some(&token.text);
    }
    match &*token.text {
        "a-z" => return Some("a"),
        "A-Z" => return Some("A"),
        "0-9" => return Some("1"),
        "_" => return Some("_"),
        _ => {}
    }
    NAMES.iter().find(|(stem, _)| token.has_stem(stem)).map(|(_, kinds)| *kinds)
}

/// One character of each kind that `tokens` name.
fn named_in(tokens: &[Token]) -> String {
    let named: String = tokens.iter().filter_map(kinds).collect();
    let says = |stem| tokens.iter().any(|it| it.has_stem(stem));
    match (says("lower"), says("upper") || says("capital")) {
        (true, false) if !tokens.iter().any(|it| it.text == "A-Z") => without(&named, "A"),
        (false, true) => without(&named, "a"),
        _ => named,
    }
}

fn without(all: &str, some: &str) -> String {
    all.chars().filter(|it| !some.contains(*it)).collect()
}
