//! Lists of values, as in "must be 'a', 'b' or 'c'".

use itertools::Itertools;

use super::exclusions::is_excluded;
use super::{
    CONDITIONS, Message, NEGATIONS, Token, TokenKind, has_any, is_placeholder, is_supposed,
    last_clause, mentions, unknown_words,
};

const SEPARATORS: &[&str] = &[",", "or", "and", "|", "/"];
/// These stand in a list without being values.
const BLANKS: &[&str] = &[
    "null",
    "empty",
    "unset",
    "omitted",
    "blank",
    "undefined",
    "etc",
    "e.g",
    "i.e",
    "string",
    "both",
    "neither",
    "higher",
    "later",
    "newer",
    "above",
    "lowercase",
    "uppercase",
    "case-sensitive",
    "case-insensitive",
];
const DEMANDS: &[&str] =
    &["must", "should", "valid", "allowed", "supported", "accepted", "possible", "one", "either"];
/// What follows one of these is offered, and is not the end of some phrase.
const OPENERS: &[&str] = &[
    "be", "is", "are", "of", "either", "to", "in", "include", "values", "options", "list", "use",
    "from", ":", "=", "-", "(", "[", "{",
];
/// These may follow a list without changing what it means.
const CLOSERS: &[&str] = &[
    "is",
    "are",
    "allowed",
    "supported",
    "valid",
    "accepted",
    "only",
    "got",
    "received",
    "but",
    "value",
    "values",
    "case",
    "sensitive",
    "the",
    "default",
    "if",
    "set",
    "specified",
    "provided",
];
/// A quoted word before one of these starts a new clause.
const VERBS: &[&str] = &["must", "should", "is", "was", "were", "requires", "needs", "has"];

pub(crate) struct List<'t> {
    pub(crate) items: Vec<&'t str>,
    pub(crate) is_quoted: bool,
    /// The words before it say that these are the values to use.
    pub(crate) is_demanded: bool,
    /// It names the cases of an "if".
    pub(crate) is_supposed: bool,
    /// The word before it shows where it starts.
    pub(crate) is_introduced: bool,
    /// Its sentence goes on with words that may take some of it back.
    pub(crate) is_hedged: bool,
}

impl List<'_> {
    pub(crate) fn is_set_off(&self) -> bool {
        self.is_quoted || self.is_introduced
    }

    pub(crate) fn is_plain_offer(&self) -> bool {
        self.is_introduced && !self.is_hedged
    }
}

impl Message {
    /// Also each word that stands alone, as a list of one.
    pub(crate) fn lists(&self) -> Vec<List<'_>> {
        let mut lists = Vec::new();
        for sentence in self.sentences() {
            let mut start = 0;
            while start < sentence.len() {
                let (before, rest) = sentence.split_at(start);
                let (items, length) = leading_items(rest);
                start += length.max(1);
                let clause = last_clause(before);
                if items.is_empty() || is_forbidding(clause) || refers_to_things(clause) {
                    continue;
                }
                if is_excluded(sentence, before.len()..start) {
                    continue;
                }
                let is_quoted = rest[0].kind == TokenKind::Quoted;
                let is_demanded = has_any(before, DEMANDS) && !has_any(sentence, NEGATIONS);
                let after = &sentence[start..];
                lists.push(List {
                    items,
                    is_quoted,
                    is_demanded,
                    is_supposed: is_supposed(before),
                    is_introduced: before.last().is_some_and(|it| it.is_any(OPENERS)),
                    is_hedged: unknown_words(after, &[CLOSERS, BLANKS, SEPARATORS]) > 0,
                });
            }
        }
        lists
    }

    /// Whether it comes back to `item`, perhaps to say when that is allowed.
    pub(crate) fn repeats(&self, item: &str) -> bool {
        self.tokens.iter().filter(|it| it.text == item).count() > 1
    }

    /// The quoted values after "must not be" or "cannot be one of".
    pub(crate) fn forbidden_values(&self) -> Vec<&str> {
        let Some(sentence) = self.sentences().next() else { return Vec::new() };
        let is_verb = |(not, be): (&Token, &Token)| not.is_any(NEGATIONS) && be.is("be");
        let Some(at) = sentence.iter().tuple_windows().position(is_verb) else { return Vec::new() };
        let fillers = [
            "one",
            "any",
            "of",
            "set",
            "to",
            "the",
            "following",
            "reserved",
            "values",
            "names",
            "words",
            ":",
        ];
        let rest = &sentence[at + 2..];
        let rest = &rest[rest.iter().take_while(|it| it.is_any(&fillers)).count()..];
        let is_quoted = rest.first().is_some_and(|it| it.kind == TokenKind::Quoted);
        if !is_quoted || has_any(sentence, CONDITIONS) {
            return Vec::new();
        }
        leading_items(rest).0
    }

    /// The lists that may name inputs which a demand is about, without the `var.` of each. An item
    /// may be a word of the prose.
    pub(crate) fn lists_of_names(&self) -> Vec<Vec<&str>> {
        let Some(sentence) = self.sentences().next() else { return Vec::new() };
        let names =
            runs(sentence).map(|run| run.iter().filter(|it| !is_link(it)).map(last_name).collect());
        names.filter(|it: &Vec<_>| it.len() > 1).collect()
    }
}

/// Whether one list in `sentence` has all the `names`.
pub(crate) fn lists_together(sentence: &[Token], names: &[&str]) -> bool {
    runs(sentence).any(|run| names.iter().all(|name| mentions(run, name)))
}

/// The stretches of words that commas and conjunctions join.
fn runs(sentence: &[Token]) -> impl Iterator<Item = &[Token]> {
    sentence.chunk_by(|one, next| is_link(one) || is_link(next))
}

fn is_link(token: &Token) -> bool {
    token.is_any(&[",", "or", "and", "nor"])
}

fn last_name(path: &Token) -> &str {
    path.text.rsplit('.').next().unwrap_or_default()
}

/// "Is not one of" describes the failure, and so still lists what is allowed.
fn is_forbidding(clause: &[Token]) -> bool {
    has_any(clause, NEGATIONS) && !has_any(clause, &["is", "valid", "supported"])
        || has_any(clause, &["instead", "rather", "formerly", "previously"])
}

/// After "the ID of" or "must point to" come kinds of thing, and not values.
fn refers_to_things(clause: &[Token]) -> bool {
    const HANDLES: &[&str] = &[
        "id",
        "ids",
        "identifier",
        "arn",
        "arns",
        "url",
        "uri",
        "link",
        "path",
        "address",
        "endpoint",
    ];
    const POINTERS: &[&str] =
        &["refer", "refers", "reference", "point", "points", "belong", "belongs", "link", "path"];
    let fillers = ["of", "for", "to", "either", "one", "any", "a", "an", "the", "following", ":"];
    let Some(at) = clause.iter().rposition(|it| !it.is_any(&fillers)) else { return false };
    let [noun, link, ..] = &clause[at..] else { return false };
    noun.is_any(HANDLES) && link.is_any(&["of", "for"]) || noun.is_any(POINTERS) && link.is("to")
}

/// The items that `tokens` start with, all quoted or all bare, and how many tokens they take.
fn leading_items(tokens: &[Token]) -> (Vec<&str>, usize) {
    let kind = tokens[0].kind;
    let (mut items, mut end) = (Vec::new(), 0);
    let mut next = 0;
    while let Some(item) = tokens.get(next) {
        if item.kind != kind || kind == TokenKind::Punctuation || item.is_any(SEPARATORS) {
            break;
        }
        let after = &tokens[next + 1..];
        let separators = after.iter().take_while(|it| it.is_any(SEPARATORS)).count();
        // In "a, b and must be short", the list ends before "must".
        let goes_on_as_prose = separators == 0
            && after
                .first()
                .is_some_and(|it| it.kind != TokenKind::Punctuation && !it.is_any(CONDITIONS));
        if goes_on_as_prose && (kind == TokenKind::Word || after[0].is_any(VERBS)) {
            break;
        }
        // As in "a, b, got: c".
        if kind == TokenKind::Word && next > 0 && after.first().is_some_and(|it| it.is(":")) {
            break;
        }
        let is_blank = BLANKS.iter().any(|it| item.text.eq_ignore_ascii_case(it));
        if !is_blank && !is_placeholder(&item.text) {
            // A sentence's own mark may stand inside the quotes.
            items.push(item.text.trim_end_matches(['.', ',', ' ']));
        }
        end = next + 1;
        // In "a format and A, B or C", the list starts after "and".
        let precedes_list = kind == TokenKind::Word
            && next == 0
            && matches!(after, [and, _, link, ..] if and.is("and") && link.is_any(&[",", "or"]));
        if separators == 0 || precedes_list {
            break;
        }
        next = end + separators;
    }
    (items, end)
}
